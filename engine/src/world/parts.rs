//! Parts.

use super::{World, WorldView};
use crate::error::Result;
use crate::ids::{PartId, VesselId};
use crate::model::{PartDef, PartPlace, Pose};
use crate::simulation::public::Removed;

impl World {
    /// Adds a part below `parent`.
    pub fn add_part(&mut self, parent: PartId, def: &PartDef) -> Result<PartId> {
        self.simulation
            .edit(parent, |vessel, row, context| vessel.parts.add(Some(row), def, context))
    }

    /// Removes a part with all that it owns. Each of its children becomes the root of a new vessel.
    /// If it was the root, its own vessel is gone. Allocates what it returns.
    pub fn remove_part(&mut self, part: PartId) -> Result<Removed> {
        self.simulation.remove_part(part)
    }

    /// Moves a part, with all below it, to another parent in the same vessel. Poses, links and pipes
    /// stay. If that undoes a docking joint, the guest can no longer be undocked.
    pub fn reattach_part(&mut self, part: PartId, parent: PartId) -> Result<()> {
        self.simulation.reattach_part(part, parent)
    }

    /// A part as it is now, with `crossfeed` and `order` set.
    pub fn part(&self, part: PartId) -> Result<PartDef> {
        let (vessel, row) = self.simulation.locate(part)?;
        Ok(vessel.parts.get_def(row))
    }

    /// A part's vessel and parent.
    pub fn part_place(&self, part: PartId) -> Result<PartPlace> {
        let (vessel, row) = self.simulation.locate(part)?;
        Ok(vessel.parts.get_location(row, vessel.id))
    }

    /// A vessel's parts in order of creation, which is the order of every column by part.
    pub fn parts(&mut self, vessel: VesselId) -> Result<&[PartId]> {
        self.view_compacted(vessel)?.parts(vessel)
    }

    /// Sets a part's dry mass in kilograms, in place.
    pub fn set_part_mass(&mut self, part: PartId, mass: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(part)?;
        vessel.parts.set_mass(row, mass)
    }

    /// Moves a part and its colliders in the vessel's frame, in place. Its children stay.
    pub fn set_part_pose(&mut self, part: PartId, pose: Pose) -> Result<()> {
        self.simulation.write_exposure(part, |vessel, row, context| {
            vessel.exposure.set_part_pose((&mut vessel.parts, context), row, pose)
        })
    }

    /// Sets whether resources pass through a part.
    pub fn set_crossfeed(&mut self, part: PartId, allow: bool) -> Result<()> {
        self.simulation.update(part, |vessel, row, _| Ok(vessel.parts.set_crossfeed(row, allow)))
    }

    /// Sets whether the joint to a part's parent allows crossfeed.
    pub fn set_parent_crossfeed(&mut self, part: PartId, allow: bool) -> Result<()> {
        self.simulation
            .update(part, |vessel, row, _| Ok(vessel.parts.set_joint_crossfeed(row, allow)))
    }

    /// Sets the offset to the priority of a part's containers.
    pub fn set_part_priority(&mut self, part: PartId, priority: i32) -> Result<()> {
        self.simulation.update(part, |vessel, row, _| vessel.parts.set_priority(row, priority))
    }

    /// Makes a part a decoupler of that stage, or no decoupler. Its crossfeed stays as it is.
    pub fn set_decoupler_stage(&mut self, part: PartId, stage: Option<u16>) -> Result<()> {
        self.simulation
            .update(part, |vessel, row, _| Ok(vessel.parts.set_decoupler_stage(row, stage)))
    }

    /// Sets [`PartPlace::cuts`] and [`PartPlace::grid`] as docking left them. It is for loading a
    /// save, after the vessel's parts and before its pipes.
    pub fn restore_part_place(
        &mut self,
        part: PartId,
        cuts: Option<PartId>,
        grid: u32,
    ) -> Result<()> {
        self.simulation.update(part, |vessel, row, context| {
            vessel.parts.restore_location(row, (cuts, grid), !vessel.pipes.is_empty(), context)
        })
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::parts`].
    pub fn parts(&self, vessel: VesselId) -> Result<&'a [PartId]> {
        Ok(&self.locate(vessel)?.0.parts.id)
    }
}
