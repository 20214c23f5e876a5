//! The memory ceiling: refusing an edit while there is still memory to compile the earlier ones.
//!
//! An edit that adds a row is admitted only if every column that its vessel uses, compiled ones
//! included, could grow by a few values for each pending edit. That estimate can fall short, as for a recipe of
//! hundreds of ingredients. Work that was accepted then passes the ceiling, since a world that
//! cannot tick or shrink is worse.

use super::Simulation;
use crate::error::Result;
use crate::storage::State;

/// The most values that an ordinary edit adds to one column: a pool is padded to this many.
const VALUES_PER_EDIT: usize = ullage_kernels::flow::LANES;
/// More than the smallest block for each column of a vessel.
const BYTES_PER_VESSEL: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Ceiling {
    is_set: bool,
    /// It was set while edits were pending, so nothing has checked that they fit.
    has_unchecked_edits: bool,
    pending: PendingEdits,
}

/// The edits admitted since the last compile.
#[derive(Clone, Copy, Default)]
struct PendingEdits {
    count: usize,
    /// The latest one's vessel.
    vessel_index: usize,
    /// The most by which compiling may grow that vessel, and those edited before it.
    vessel_bytes: usize,
    earlier_bytes: usize,
}

impl Ceiling {
    pub(super) fn finish_compile(&mut self) {
        (self.has_unchecked_edits, self.pending) = Default::default();
    }
}

impl Simulation {
    pub(crate) fn set_memory_ceiling(&mut self, bytes: Option<usize>) {
        self.arena.set_ceiling(bytes);
        let has_unchecked_edits = !self.vessels.is_compiled();
        self.ceiling =
            Ceiling { is_set: bytes.is_some(), has_unchecked_edits, ..Ceiling::default() };
    }

    /// Whether the next edit of a vessel may add rows. It may compile, which moves rows.
    #[inline]
    pub(super) fn admit_edit(&mut self, index: usize) -> Result<()> {
        if self.ceiling.is_set { self.admit_edit_under_ceiling(index) } else { Ok(()) }
    }

    #[cold]
    fn admit_edit_under_ceiling(&mut self, index: usize) -> Result<()> {
        if self.ceiling.pending.count > 0 && self.reserve_growth(index).is_ok() {
            return Ok(());
        }
        // Compiling replaces the estimate for the pending edits with what they really take.
        self.compile_pending()?;
        self.ceiling.finish_compile();
        self.reserve_growth(index)
    }

    fn reserve_growth(&mut self, index: usize) -> Result<()> {
        let mut pending = self.ceiling.pending;
        if std::mem::replace(&mut pending.vessel_index, index) != index {
            pending.earlier_bytes += pending.vessel_bytes;
        }
        pending.count += 1;
        // A column that grows by doubling may leave as much again behind.
        pending.vessel_bytes =
            2 * self.vessels[index].count_growth_bytes(pending.count * VALUES_PER_EDIT);
        let has_schedule = !self.shared.schedule.is_empty();
        let schedule_bytes =
            if has_schedule { self.estimate_migration_bytes(&[index], 1) } else { 0 };
        self.arena.check_headroom(pending.earlier_bytes + pending.vessel_bytes + schedule_bytes)?;
        self.ceiling.pending = pending;
        Ok(())
    }

    /// Refuses, while nothing has changed yet, a split or merge that the ceiling may not allow.
    pub(super) fn check_migration_headroom(
        &self,
        indices: &[usize],
        new_vessel_count: usize,
    ) -> Result<()> {
        if !self.ceiling.is_set {
            return Ok(());
        }
        self.arena.check_headroom(self.estimate_migration_bytes(indices, new_vessel_count))
    }

    fn estimate_migration_bytes(&self, indices: &[usize], new_vessel_count: usize) -> usize {
        // A column that grows by doubling leaves as much again behind, and may end half empty.
        let bytes: usize = indices.iter().map(|&index| self.vessels[index].bytes()).sum();
        4 * bytes + new_vessel_count * BYTES_PER_VESSEL
    }

    /// Compiles with `compile`, which the ceiling refuses only for edits that it did not admit.
    pub(super) fn compile_admitted(&mut self, compile: fn(&mut Self) -> Result<()>) -> Result<()> {
        if self.ceiling.has_unchecked_edits {
            compile(self)
        } else {
            self.run_past_ceiling(compile)
        }
    }

    /// Runs `work`, which passes the ceiling if it has to.
    pub(super) fn run_past_ceiling<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_suspended = self.ceiling.is_set.then(|| self.arena.suspend_ceiling(true));
        let result = work(self);
        if let Some(was_suspended) = was_suspended {
            self.arena.suspend_ceiling(was_suspended);
        }
        result
    }
}
