//! Compacting and compiling the vessels that edits have changed.

use super::{Simulation, reset_scratch};
use crate::error::Result;
use crate::extrapolation::count_scratch_bytes;
use crate::storage::{Handle, Row};
use crate::vessel::Vessel;

impl Simulation {
    /// Compiles, and reserves the memory that the schedule needs.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        self.compile_pending()?;
        self.run_past_ceiling(Self::dry_run_schedule)
    }

    /// Whether every read would find its vessel compiled and the schedule in order.
    pub(crate) fn is_prepared(&self) -> bool {
        self.vessels.is_compiled() && self.shared.schedule.is_sorted()
    }

    #[inline]
    pub(crate) fn compile_pending(&mut self) -> Result<()> {
        if self.vessels.is_compiled() { Ok(()) } else { self.compile_admitted(Self::compile_queue) }
    }

    fn compile_queue(&mut self) -> Result<()> {
        while let Some(index) = self.vessels.peek_queue() {
            self.compile_vessel(index)?;
            self.vessels.dequeue();
        }
        self.update_occluders()?;
        let load = self.vessels.get_total_load();
        self.events.list.reserve(load.max_events);
        self.warp_buffers.reserve(load, &mut self.events.list);
        self.shared.schedule.invalidate_reservation();
        self.ceiling.finish_compile();
        Ok(())
    }

    fn compile_vessel(&mut self, index: usize) -> Result<()> {
        if self.vessels[index].id.some().is_none() {
            return Ok(());
        }
        self.compact_rows(index)?;
        let memory = (&self.arena, reset_scratch(&mut self.scratch));
        let shared = (&self.shared.directory, &self.resources, &self.assets);
        self.vessels[index].compile(memory, shared, index, &mut self.workers)?;
        self.vessels.update_load(index);
        self.reserve_for_warp(index);
        self.shared.scheduler.register_compiled(&self.arena, index, &self.vessels[index])
    }

    /// Reserves what a warp of one compiled vessel may need.
    pub(crate) fn reserve_for_warp(&mut self, index: usize) {
        self.workers.reserve_scratch(count_scratch_bytes(&self.vessels[index]));
        self.warp_buffers.reserve_vessel(index, &self.vessels[index]);
    }

    /// Drops a vessel's dead rows and puts the rest in order, if it needs that.
    #[inline]
    pub(crate) fn compact_rows(&mut self, index: usize) -> Result<()> {
        if self.vessels[index].needs_compaction() {
            self.migrate_rows(index)?;
            self.sort_rows(index);
        }
        Ok(())
    }

    pub(super) fn migrate_rows(&mut self, index: usize) -> Result<()> {
        let memory = (&self.arena, reset_scratch(&mut self.scratch));
        self.vessels.migrate_rows(index, memory, &mut self.shared.directory)
    }

    pub(super) fn sort_rows(&mut self, index: usize) {
        let scratch = reset_scratch(&mut self.scratch);
        self.vessels[index].sort_rows(&mut self.shared.directory, index, scratch);
    }

    /// Compiles, then finds the handle's vessel and row.
    #[inline]
    pub(crate) fn find_compiled<H: Handle>(&mut self, handle: H) -> Result<(usize, Row<H::Table>)> {
        self.compile_pending()?;
        self.find(handle)
    }

    /// The handle's vessel and row, with that vessel's rows in their stable order.
    #[inline]
    pub(crate) fn find_compacted<H: Handle>(
        &mut self,
        handle: H,
    ) -> Result<(&mut Vessel, Row<H::Table>)> {
        self.compact_rows(self.find(handle)?.0)?;
        self.locate_mut(handle)
    }
}
