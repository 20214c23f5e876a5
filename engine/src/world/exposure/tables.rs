//! Tables of areas by direction.

use crate::cast_scheduler::public::Budget;
use crate::error::{Result, check_length};
use crate::exposure::normalize_direction;
use crate::exposure::public::{Freshness, TableStatus};
use crate::ids::{PartId, VesselId};
use crate::storage::Table;
use crate::world::World;

impl World {
    /// Gives a vessel a table, with nothing cast yet, unless it has one. Allocates 2 bytes for each
    /// part and direction. The first look-up does the same; a vessel that splits off has none.
    pub fn keep_table(&mut self, vessel: VesselId) -> Result<()> {
        self.simulation.begin_table_lookup(vessel, || Ok(())).map(drop)
    }

    /// Frees a vessel's table, if it has one.
    pub fn drop_table(&mut self, vessel: VesselId) -> Result<()> {
        let index = self.simulation.find(vessel)?.0;
        self.simulation.borrow_for_cast().drop_table(index);
        Ok(())
    }

    /// Whether a vessel has a table.
    pub fn has_table(&self, vessel: VesselId) -> Result<bool> {
        Ok(self.simulation.locate(vessel)?.0.exposure.has_table())
    }

    /// How complete a vessel's table is. All is 0 if it has none.
    pub fn table_status(&mut self, vessel: VesselId) -> Result<TableStatus> {
        let lookup = self.simulation.begin_lookup(vessel)?.0;
        Ok(lookup.exposure.get_table_status(lookup.context.time))
    }

    /// The unit vector of one of a table's directions, counted from 0. Each odd one is the opposite
    /// of the one before.
    pub fn table_direction(&mut self, vessel: VesselId, direction: usize) -> Result<[f64; 3]> {
        self.simulation.locate(vessel)?.0.exposure.check_table_direction(direction)?;
        Ok(self
            .simulation
            .begin_table_lookup(vessel, || Ok(()))?
            .0
            .exposure
            .get_table_direction(direction))
    }

    /// Every part's area in m² for one of a table's directions, uninterpolated and in the order of
    /// [`World::parts`]. It is cast if it has to be. Entries are within 0.1% of what was cast.
    pub fn table_entries(
        &mut self,
        vessel: VesselId,
        direction: usize,
        areas: &mut [f64],
    ) -> Result<Freshness> {
        let target = self.simulation.locate(vessel)?.0;
        check_length(target.parts.len(), areas.len())?;
        target.exposure.check_table_direction(direction)?;
        Ok(self
            .simulation
            .begin_table_lookup(vessel, || Ok(()))?
            .0
            .read_table_entries(direction, areas))
    }

    /// An estimate of a part's area in m² toward any direction, interpolated between the three
    /// around it in its vessel's table. It blurs shadows narrower than the table's spacing. If those
    /// are out of date it makes one cast. Once there is a table it allocates nothing.
    #[inline]
    pub fn estimate_area(&mut self, part: PartId, toward: [f64; 3]) -> Result<(f64, Freshness)> {
        let check_direction = || normalize_direction(toward).map(drop);
        let (mut lookup, row) = self.simulation.begin_table_lookup(part, check_direction)?;
        lookup.estimate_area(row, toward)
    }

    /// Like [`World::estimate_area`] for every part, in the order of [`World::parts`].
    pub fn estimate_areas(
        &mut self,
        vessel: VesselId,
        toward: [f64; 3],
        areas: &mut [f64],
    ) -> Result<Freshness> {
        check_length(self.simulation.locate(vessel)?.0.parts.len(), areas.len())?;
        let check_direction = || normalize_direction(toward).map(drop);
        self.simulation.begin_table_lookup(vessel, check_direction)?.0.estimate_areas(toward, areas)
    }

    /// Spends a budget on the tables of the whole world, and returns how many directions it cast.
    ///
    /// The active vessel comes first, less the share that is reserved for the others, which are served round-robin.
    /// Within a table, directions go nearest first to the vessel's named directions and latest
    /// look-ups. A vessel whose colliders moved beyond tolerance in the last tick gets none. It uses
    /// the world's threads, ignores the cap, and allocates nothing on a prepared world.
    pub fn cast_ahead(&mut self, budget: Budget) -> Result<usize> {
        self.simulation.cast_tables(budget, None)
    }

    /// Spends a budget on one vessel's table alone, even if it is moving, and makes the table if
    /// there is none. `Budget::Directions(usize::MAX)` completes it; less lets a caller show progress.
    pub fn cast_table(&mut self, vessel: VesselId, budget: Budget) -> Result<TableStatus> {
        self.simulation.cast_tables(budget, Some(vessel))?;
        self.table_status(vessel)
    }
}
