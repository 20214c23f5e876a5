//! Colliders and occluders.

use crate::error::Result;
use crate::exposure::public::{ColliderDef, Occluder};
use crate::ids::{ColliderId, PartId, VesselId};
use crate::model::Pose;
use crate::vessel::Vessel;
use crate::world::{World, WorldView};

impl World {
    /// Gives a part a collider.
    pub fn add_collider(&mut self, part: PartId, def: &ColliderDef) -> Result<ColliderId> {
        self.simulation.find(part)?;
        self.simulation.assets.check_shape(def.shape)?;
        self.simulation
            .edit(part, |vessel, _, context| vessel.exposure.add_collider(part, def, context))
    }

    /// Removes a collider, and returns it.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<ColliderDef> {
        self.simulation.edit(collider, |vessel, row, context| {
            Ok(vessel.exposure.remove_collider(row, context))
        })
    }

    /// A collider as it is now.
    pub fn collider(&self, collider: ColliderId) -> Result<ColliderDef> {
        let (vessel, row) = self.simulation.locate(collider)?;
        Ok(vessel.exposure.get_collider(row))
    }

    /// The part that a collider belongs to.
    pub fn collider_part(&self, collider: ColliderId) -> Result<PartId> {
        let (vessel, row) = self.simulation.locate(collider)?;
        Ok(vessel.exposure.get_collider_part(row))
    }

    /// A vessel's colliders. Their order changes no result.
    pub fn colliders(&mut self, vessel: VesselId) -> Result<&[ColliderId]> {
        self.view_compacted(vessel)?.colliders(vessel)
    }

    /// Moves a collider in its part's frame, in place.
    pub fn set_collider_pose(&mut self, collider: ColliderId, pose: Pose) -> Result<()> {
        self.simulation.write_exposure(collider, |Vessel { exposure, parts, .. }, row, context| {
            exposure.set_collider_pose((parts, context), row, pose)
        })
    }

    /// Sets a collider's scale, in place. Any change puts its vessel out of date.
    pub fn set_collider_scale(&mut self, collider: ColliderId, scale: [f64; 3]) -> Result<()> {
        self.simulation.write_exposure(collider, |Vessel { exposure, parts, .. }, row, context| {
            exposure.set_collider_scale((parts, context), row, scale)
        })
    }

    /// Switches a collider on or off, in place.
    pub fn set_collider_enabled(&mut self, collider: ColliderId, enabled: bool) -> Result<()> {
        self.simulation.write_exposure(collider, |Vessel { exposure, parts, .. }, row, context| {
            Ok(exposure.set_collider_enabled((parts, context), row, enabled))
        })
    }

    /// Replaces all that shades a vessel besides its own parts. If only poses differ from the last
    /// list, they are written in place, so it may be called on every tick. A vessel that splits off
    /// or undocks has none.
    pub fn set_occluders(&mut self, vessel: VesselId, occluders: &[Occluder]) -> Result<()> {
        self.simulation.set_occluders(vessel, occluders)
    }

    /// All that shades a vessel besides its own parts.
    pub fn occluders(&self, vessel: VesselId) -> Result<impl ExactSizeIterator<Item = Occluder>> {
        Ok(self.simulation.locate(vessel)?.0.exposure.iter_occluders())
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::colliders`].
    pub fn colliders(&self, vessel: VesselId) -> Result<&'a [ColliderId]> {
        Ok(self.locate(vessel)?.0.exposure.get_collider_ids())
    }
}
