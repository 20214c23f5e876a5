//! Lending the simulation's state to exposure and its scheduler, and entering the thread pool for them.

use super::Simulation;
use crate::cast_scheduler::public::{Budget, CastPolicy};
use crate::cast_scheduler::{CastBorrows, Execution};
use crate::error::Result;
use crate::exposure::public::Occluder;
use crate::exposure::{Assets, CastContext, Invalidation, Lookup};
use crate::ids::VesselId;
use crate::storage::{Handle, Row, Table};
use crate::vessel::Vessel;

impl Simulation {
    #[inline]
    fn borrow_with_assets(&mut self) -> (CastBorrows<'_>, &Assets) {
        let Self { arena, shared, vessels, assets, workers, .. } = self;
        let context = CastContext {
            arena,
            directory: &shared.directory,
            meshes: assets.get_meshes(),
            time: shared.clock.time(),
            ticks: shared.clock.ticks,
        };
        (CastBorrows { context, vessels, workers, scheduler: &mut shared.scheduler }, assets)
    }

    #[inline]
    pub(crate) fn borrow_for_cast(&mut self) -> CastBorrows<'_> {
        self.borrow_with_assets().0
    }

    /// Runs a write in place on the handle's vessel and row, and schedules what it invalidates.
    #[inline]
    pub(crate) fn write_exposure<H: Handle>(
        &mut self,
        handle: H,
        write: impl FnOnce(&mut Vessel, Row<H::Table>, CastContext) -> Result<Invalidation>,
    ) -> Result<()> {
        let (index, row) = self.find(handle)?;
        let CastBorrows { context, vessels, scheduler, .. } = self.borrow_for_cast();
        let invalidation = write(&mut vessels[index], row, context)?;
        scheduler.notify(index, &vessels[index], invalidation);
        Ok(())
    }

    /// The world is compiled.
    #[inline]
    pub(crate) fn update_occluders(&mut self) -> Result<()> {
        let have_moved = self.shared.scheduler.have_occluders_moved();
        if have_moved { self.borrow_for_cast().update_occluders() } else { Ok(()) }
    }

    /// Compiles, and brings occluded vessels up to date.
    #[inline]
    pub(crate) fn prepare_to_cast(&mut self) -> Result<()> {
        self.compile_pending()?;
        self.update_occluders()
    }

    /// Prepares to cast, then finds the handle's vessel and row.
    #[inline]
    pub(crate) fn find_castable<H: Handle>(&mut self, handle: H) -> Result<(usize, Row<H::Table>)> {
        self.prepare_to_cast()?;
        self.find(handle)
    }

    /// Prepares to cast, and borrows the handle's vessel for a read.
    #[inline]
    pub(crate) fn begin_lookup<H: Handle>(
        &mut self,
        handle: H,
    ) -> Result<(Lookup<'_>, Row<H::Table>)> {
        let (index, row) = self.find_castable(handle)?;
        Ok((self.borrow_for_cast().into_lookup(index), row))
    }

    /// Like [`Simulation::begin_lookup`], and gives the vessel a table if it has none. In that case
    /// `check_arguments` runs first, so that a call which will be refused allocates no table.
    #[inline]
    pub(crate) fn begin_table_lookup<H: Handle>(
        &mut self,
        handle: H,
        check_arguments: impl FnOnce() -> Result<()>,
    ) -> Result<(Lookup<'_>, Row<H::Table>)> {
        let (index, row) = self.find_castable(handle)?;
        if !self.vessels[index].exposure.has_table() {
            check_arguments()?;
            self.borrow_for_cast().create_table(index)?;
            // A scheduled staging now has a table to resize.
            self.shared.schedule.invalidate_reservation();
        }
        Ok((self.borrow_for_cast().into_lookup(index), row))
    }

    /// Like [`Simulation::begin_table_lookup`], and the table has loads.
    pub(crate) fn begin_load_table_lookup(
        &mut self,
        vessel: VesselId,
        check_arguments: impl Fn() -> Result<()>,
    ) -> Result<Lookup<'_>> {
        let index = self.begin_table_lookup(vessel, &check_arguments)?.0.vessel_index;
        if !self.vessels[index].exposure.has_load_table() {
            check_arguments()?;
            self.vessels[index].exposure.enable_table_loads(&self.arena)?;
            self.shared.schedule.invalidate_reservation();
        }
        Ok(self.borrow_for_cast().into_lookup(index))
    }

    /// Like [`Simulation::begin_lookup`], and gives the vessel a cache of loads if it has none.
    pub(crate) fn begin_load_lookup(&mut self, vessel: VesselId) -> Result<Lookup<'_>> {
        let index = self.find_castable(vessel)?.0;
        let Vessel { exposure, parts, .. } = &mut self.vessels[index];
        if !exposure.has_load_cache() {
            exposure.create_load_cache(&self.arena, parts.len())?;
            self.shared.schedule.invalidate_reservation();
        }
        Ok(self.borrow_for_cast().into_lookup(index))
    }

    pub(crate) fn set_occluders(&mut self, vessel: VesselId, occluders: &[Occluder]) -> Result<()> {
        let index = self.find(vessel)?.0;
        let (mut borrows, assets) = self.borrow_with_assets();
        borrows.set_occluders(index, occluders, assets)
    }

    pub(crate) fn set_cast_policy(&mut self, policy: &CastPolicy) -> Result<()> {
        // A cap keeps old areas in use, but a save from before it has none of them. So it starts
        // from areas that follow from the description alone.
        if self.shared.scheduler.check_policy(policy, &self.shared.directory)? {
            self.compile_pending()?;
            self.borrow_for_cast().reset_caches();
            self.update_areas()?;
        }
        self.shared.scheduler.set_policy(policy);
        Ok(())
    }

    /// The exposure step of a tick: writes every vessel's `area_queries`.
    #[inline]
    pub(crate) fn update_areas(&mut self) -> Result<()> {
        self.shared.scheduler.begin_tick();
        if self.areas_are_final() { Ok(()) } else { self.cast_pending_areas() }
    }

    fn cast_pending_areas(&mut self) -> Result<()> {
        self.update_occluders()?;
        match self.borrow_for_cast().plan_tick() {
            Execution::Skip => {}
            Execution::Serial => self.borrow_for_cast().write_queried_areas(Execution::Serial),
            Execution::Parallel => self.run_with_workers(|simulation| {
                simulation.borrow_for_cast().write_queried_areas(Execution::Parallel);
                Ok(())
            })?,
        }
        Ok(())
    }

    /// Whether, in a compiled world, ticks will leave every vessel's `area_queries` unchanged until
    /// the next edit or scheduled action.
    #[inline]
    pub(crate) fn areas_are_final(&self) -> bool {
        self.shared.scheduler.are_areas_final()
    }

    /// Reads the area that each of a compiled vessel's `area_queries` would get with no cap.
    pub(crate) fn read_queried_areas(&mut self, index: usize, areas: &mut [f64]) -> Result<()> {
        self.update_occluders()?;
        self.borrow_for_cast().read_queried_areas(index, areas);
        Ok(())
    }

    /// Spends `budget` on the table of `only_vessel`, which is created if missing, or else on all
    /// tables. Returns how many directions it cast.
    pub(crate) fn cast_tables(
        &mut self,
        budget: Budget,
        only_vessel: Option<VesselId>,
    ) -> Result<usize> {
        let start_time = budget.start_timer();
        self.prepare_to_cast()?;
        let only_index = match only_vessel {
            Some(vessel) => Some(self.begin_table_lookup(vessel, || Ok(()))?.0.vessel_index),
            None => None,
        };
        let casts_before = self.shared.scheduler.get_counter().get_total();
        match self.borrow_for_cast().plan_budget((budget, start_time), only_index) {
            Execution::Skip => {}
            Execution::Serial => self.borrow_for_cast().spend_budget(Execution::Serial),
            Execution::Parallel => self.run_with_workers(|simulation| {
                simulation.borrow_for_cast().spend_budget(Execution::Parallel);
                Ok(())
            })?,
        }
        Ok(2 * (self.shared.scheduler.get_counter().get_total() - casts_before) as usize)
    }
}
