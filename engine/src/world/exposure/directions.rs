//! Named directions, direct casts, and how a vessel is cast.

use crate::error::{Result, check_length};
use crate::exposure::public::{ExposureMemory, ExposureSettings, PartArea, Pixel, Reading};
use crate::ids::{DirectionKey, PartId, VesselId};
use crate::storage::Table;
use crate::vessel::Vessel;
use crate::world::World;

impl World {
    /// Points a vessel's named direction toward the source, in the vessel's frame and with any
    /// length. A new key is a change of structure. After that it is written in place and may be set
    /// on every tick: nothing is cast again until its unit vector, rounded to 1/1024, changes.
    pub fn set_direction(
        &mut self,
        vessel: VesselId,
        key: DirectionKey,
        toward: [f64; 3],
    ) -> Result<()> {
        if self.simulation.locate(vessel)?.0.exposure.has_direction(key) {
            self.simulation.write_exposure(vessel, |vessel, _, _| {
                vessel.exposure.update_direction(key, toward)
            })
        } else {
            self.simulation.update(vessel, |vessel, _, context| {
                vessel.exposure.add_direction(context.arena, key, toward)
            })
        }
    }

    /// A named direction, as it was set.
    pub fn direction(&self, vessel: VesselId, key: DirectionKey) -> Result<[f64; 3]> {
        self.simulation.locate(vessel)?.0.exposure.get_direction(key)
    }

    /// A vessel's named directions as they were set, in order of key.
    pub fn directions(
        &self,
        vessel: VesselId,
    ) -> Result<impl ExactSizeIterator<Item = (DirectionKey, [f64; 3])>> {
        Ok(self.simulation.locate(vessel)?.0.exposure.iter_directions())
    }

    /// Removes a named direction that none of the vessel's commands uses, and returns it.
    pub fn remove_direction(&mut self, vessel: VesselId, key: DirectionKey) -> Result<[f64; 3]> {
        self.simulation.compile_pending()?;
        self.simulation.edit(vessel, |vessel, _, _| {
            vessel.exposure.remove_direction(key, &vessel.area_queries)
        })
    }

    /// A part's exposure toward one of its vessel's named directions. It is cast if it has to be,
    /// and cached. Allocates nothing on a prepared world.
    pub fn exposure(&mut self, part: PartId, key: DirectionKey) -> Result<Reading> {
        let (mut lookup, row) = self.simulation.begin_lookup(part)?;
        lookup.read_area(key, row)
    }

    /// Like [`World::exposure`] for some parts of one vessel, with one cast at most.
    pub fn exposures_of(
        &mut self,
        parts: &[PartId],
        key: DirectionKey,
        readings: &mut [Reading],
    ) -> Result<()> {
        check_length(parts.len(), readings.len())?;
        let Some(&first) = parts.first() else { return Ok(()) };
        self.simulation.begin_lookup(first)?.0.read_part_areas(key, parts, readings)
    }

    /// Like [`World::exposure`] for every part, in the order of [`World::parts`].
    pub fn exposures(
        &mut self,
        vessel: VesselId,
        key: DirectionKey,
        readings: &mut [Reading],
    ) -> Result<()> {
        self.simulation.begin_lookup(vessel)?.0.read_all_areas(key, readings)
    }

    /// Casts any direction, unrounded and whatever the cap, for every part in the order of
    /// [`World::parts`]. Allocates nothing on a prepared world.
    pub fn cast(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
        areas: &mut [PartArea],
    ) -> Result<()> {
        self.simulation.begin_lookup(vessel)?.0.cast_areas(toward, areas)
    }

    /// The vessel as the source sees it: `side` × `side` pixels that just hold it, row by row from
    /// the top, with `None` where a ray meets none of its parts first. Allocates.
    pub fn exposure_image(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
        side: usize,
    ) -> Result<Vec<Option<Pixel>>> {
        self.simulation.begin_lookup(vessel)?.0.render_image(toward, side)
    }

    /// Puts all of a vessel's cached areas out of date, and those of the vessels that it shades.
    pub fn invalidate_exposure(&mut self, vessel: VesselId) -> Result<()> {
        self.simulation
            .write_exposure(vessel, |vessel, _, _| Ok(vessel.exposure.invalidate_areas()))
    }

    /// How a vessel is cast.
    pub fn exposure_settings(&self, vessel: VesselId) -> Result<ExposureSettings> {
        Ok(self.simulation.locate(vessel)?.0.exposure.get_settings())
    }

    /// Sets how a vessel is cast. A new sampling or tolerance puts it out of date, and a new number
    /// of directions empties its table.
    pub fn set_exposure_settings(
        &mut self,
        vessel: VesselId,
        settings: &ExposureSettings,
    ) -> Result<()> {
        self.simulation.update(vessel, |vessel, _, _| {
            vessel.exposure.set_settings(settings, vessel.parts.len())
        })
    }

    /// What a save has to keep of a vessel's exposure, besides its settings, colliders, directions
    /// and occluders, to continue with the same bits. Allocates.
    pub fn exposure_memory(&mut self, vessel: VesselId) -> Result<ExposureMemory> {
        let index = self.simulation.find_castable(vessel)?.0;
        Ok(self.simulation.borrow_for_cast().save_memory(index))
    }

    /// Gives a vessel what [`World::exposure_memory`] returned. It is for loading a save, after
    /// every vessel's parts, colliders, settings, directions and occluders.
    pub fn restore_exposure_memory(
        &mut self,
        vessel: VesselId,
        memory: &ExposureMemory,
    ) -> Result<()> {
        let index = self.simulation.find_castable(vessel)?.0;
        self.simulation.write_exposure(vessel, |Vessel { exposure, parts, .. }, _, context| {
            exposure.restore_memory((parts, context.directory, index), memory)
        })
    }
}
