//! Forces and torques from a source, and areas toward a cone.

use crate::error::{Result, check_length};
use crate::exposure::public::{Freshness, SurfaceLoad};
use crate::exposure::{Cone, normalize_direction};
use crate::ids::{DirectionKey, PartId, VesselId};
use crate::model::Reflectance;
use crate::storage::Table;
use crate::world::World;

impl World {
    /// How a part reflects.
    pub fn reflectance(&self, part: PartId) -> Result<Reflectance> {
        let (vessel, row) = self.simulation.locate(part)?;
        Ok(vessel.parts.reflectance[row])
    }

    /// Sets how a part reflects, in place. It changes loads, and no area.
    pub fn set_reflectance(&mut self, part: PartId, reflectance: Reflectance) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(part)?;
        vessel.exposure.set_reflectance(&mut vessel.parts, row, reflectance)
    }

    /// Like [`World::cast`], for every part's load. Returns their sum.
    pub fn cast_loads(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
        loads: &mut [SurfaceLoad],
    ) -> Result<SurfaceLoad> {
        self.simulation.begin_lookup(vessel)?.0.cast_loads(toward, loads)
    }

    /// A vessel's load from one of its named directions. It is cast if it has to be, whatever the
    /// cap, and cached. Only the first such read for a vessel allocates.
    pub fn vessel_load(&mut self, vessel: VesselId, key: DirectionKey) -> Result<SurfaceLoad> {
        Ok(self.simulation.begin_load_lookup(vessel)?.read_loads(key)?.0)
    }

    /// Like [`World::vessel_load`] for every part, in the order of [`World::parts`].
    pub fn part_loads(&mut self, vessel: VesselId, key: DirectionKey) -> Result<&[SurfaceLoad]> {
        Ok(self.simulation.begin_load_lookup(vessel)?.read_loads(key)?.1)
    }

    /// Like [`World::keep_table`], and the table also holds the vessel's load for each direction, in
    /// 56 bytes. A table that had no loads is emptied.
    pub fn keep_load_table(&mut self, vessel: VesselId) -> Result<()> {
        self.simulation.begin_load_table_lookup(vessel, || Ok(())).map(drop)
    }

    /// Like [`World::estimate_area`] for a vessel's load. The first calls [`World::keep_load_table`].
    pub fn estimate_load(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
    ) -> Result<(SurfaceLoad, Freshness)> {
        let check_direction = || normalize_direction(toward).map(drop);
        self.simulation.begin_load_table_lookup(vessel, check_direction)?.estimate_load(toward)
    }

    /// Every part's area in m², averaged evenly in solid angle over the directions within
    /// `cone_angle` radians of `toward`, in the order of [`World::parts`]. It makes up to 192 direct
    /// casts, fewer for a narrow cone. Allocates nothing on a prepared world.
    pub fn cast_view_areas(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
        cone_angle: f64,
        areas: &mut [f64],
    ) -> Result<()> {
        let cone = Cone::new(toward, cone_angle)?;
        self.simulation.begin_lookup(vessel)?.0.cast_view_areas(cone, areas)
    }

    /// Like [`World::cast_view_areas`], with a look-up in the vessel's table in place of each cast.
    pub fn estimate_view_areas(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
        cone_angle: f64,
        areas: &mut [f64],
    ) -> Result<Freshness> {
        let cone = Cone::new(toward, cone_angle)?;
        check_length(self.simulation.locate(vessel)?.0.parts.len(), areas.len())?;
        Ok(self
            .simulation
            .begin_table_lookup(vessel, || Ok(()))?
            .0
            .estimate_view_areas(cone, areas))
    }
}
