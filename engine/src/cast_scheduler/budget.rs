//! Casting tables ahead of need, within one budget for the whole world.
//!
//! Work proceeds in rounds. A round selects pairs from one or more vessels, then distributes them
//! over the threads. A budget in directions needs few rounds; one in time sizes each by the last.

use super::{CastBorrows, Execution};
use crate::error::Result;
use crate::jobs::MIN_PARALLEL_NANOSECONDS;
use crate::storage::{Col, Table, plain_state, state};
use crate::vessel::Vessel;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use std::time::{Duration, Instant};

/// The most that the size of a round grows by.
const MAX_ROUND_GROWTH: f64 = 8.0;

/// How much casting one call may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// At most this many directions. They are cast in opposite pairs, so it takes 2 to cast any.
    Directions(usize),
    /// No cast is started after this long, except that any time above 0 allows one on each thread.
    /// How far it gets varies from run to run; no entry and no tick depends on that.
    Time(Duration),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Directions(0)
    }
}

impl Budget {
    /// Only a budget in time reads the system's clock, which some platforms lack.
    pub(crate) fn start_timer(self) -> Option<Instant> {
        matches!(self, Self::Time(_)).then(Instant::now)
    }
}

/// A vessel that has a table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TableQueueEntry {
    /// The queue's `sequence_number` when a pair was last cast for it.
    last_served: u64,
    vessel_index: u32,
    /// Pairs that the current call may still cast for it.
    due_count: u32,
}

/// The arguments of the current call, for the thread that runs it.
#[derive(Clone, Copy, Default)]
struct CastAheadArgs {
    budget: Budget,
    start_time: Option<Instant>,
    /// Whether the first of the queue's entries is served before the others.
    has_priority_entry: bool,
}

plain_state!(CastAheadArgs);

state! {
    pub(super) struct TableQueue {
        entries: Col<TableQueueEntry>,
        /// Counts the rounds that vessels have been served in.
        sequence_number: u64,
        /// The other vessels' share that they have not received yet, in whole budgets.
        budget_deficit: f64,
        args: CastAheadArgs,
    }
}

impl TableQueue {
    fn has_due_pairs(&self, group: &Range<usize>) -> bool {
        self.entries[group.clone()].iter().any(|entry| entry.due_count > 0)
    }
}

/// What a call has used of its budget: pairs, or seconds.
struct BudgetUsage {
    start_time: Option<Instant>,
    thread_count: usize,
    pair_count: usize,
}

impl BudgetUsage {
    fn get_used(&self) -> f64 {
        match self.start_time {
            Some(start_time) if self.pair_count > 0 => start_time.elapsed().as_secs_f64(),
            _ => self.pair_count as f64,
        }
    }

    /// How many pairs the next round may cast within `limit`. `last_round` has the pairs and the
    /// seconds of the round before it.
    fn plan_round(&self, limit: f64, last_round: Option<(usize, f64)>) -> usize {
        let remaining = limit - self.get_used();
        match (self.start_time, last_round) {
            (None, _) => remaining as usize,
            _ if remaining <= 0.0 => 0,
            (_, None) => self.thread_count,
            // Half of what should fit, so that the deadline seldom skips the nearest pairs.
            (_, Some((pair_count, seconds))) => {
                let growth = (0.5 * remaining / seconds).min(MAX_ROUND_GROWTH);
                ((pair_count as f64 * growth) as usize).max(self.thread_count)
            }
        }
    }
}

impl CastBorrows<'_> {
    /// The vessel at `index` is compiled, and has no table.
    pub(crate) fn create_table(&mut self, index: usize) -> Result<()> {
        let Vessel { exposure, parts, .. } = &mut self.vessels[index];
        let entries = &mut self.scheduler.tables.entries;
        entries.reserve(self.context.arena, 1)?;
        exposure.create_table(self.context.arena, parts.len(), self.workers)?;
        entries.push(TableQueueEntry { vessel_index: index as u32, ..Zeroable::zeroed() });
        Ok(())
    }

    pub(crate) fn drop_table(&mut self, index: usize) {
        if self.vessels[index].exposure.drop_table() {
            self.scheduler.tables.entries.retain(|entry| entry.vessel_index as usize != index);
        }
    }

    /// Plans to spend `budget` on the table of the vessel at `only_index`, or else on those of all
    /// vessels that are not moving, the active one first.
    pub(crate) fn plan_budget(
        &mut self,
        (budget, start_time): (Budget, Option<Instant>),
        only_index: Option<usize>,
    ) -> Execution {
        let Self { context, vessels, workers, scheduler } = self;
        let find_active = || Some(context.directory.find(scheduler.policy.active_vessel?).ok()?.0);
        let priority_index = only_index.or_else(find_active);
        let TableQueue { entries, args, .. } = &mut scheduler.tables;
        let position =
            entries.iter().position(|entry| Some(entry.vessel_index as usize) == priority_index);
        if let Some(position) = position {
            entries.swap(0, position);
        }
        *args = CastAheadArgs { budget, start_time, has_priority_entry: position.is_some() };
        let (max_pairs, max_nanoseconds) = match budget {
            Budget::Directions(directions) => (directions / 2, f64::INFINITY),
            Budget::Time(time) => (usize::MAX, time.as_secs_f64() * 1e9),
        };
        let (mut pair_count, mut nanoseconds) = (0, 0.0);
        for entry in entries.iter_mut() {
            let index = entry.vessel_index as usize;
            let exposure = &mut vessels[index].exposure;
            let is_included =
                only_index.map_or_else(|| !exposure.is_moving(context.ticks), |only| only == index);
            let due_count = if is_included { exposure.count_due_pairs(context.time) } else { 0 };
            entry.due_count = due_count as u32;
            let planned_count = due_count.min(max_pairs - pair_count);
            pair_count += planned_count;
            nanoseconds += planned_count as f64 * exposure.estimate_pair_nanoseconds() as f64;
        }
        let is_long = nanoseconds.min(max_nanoseconds) > MIN_PARALLEL_NANOSECONDS as f64;
        match pair_count {
            0 => Execution::Skip,
            2.. if workers.count() > 1 && is_long => Execution::Parallel,
            _ => Execution::Serial,
        }
    }

    /// Casts what [`CastBorrows::plan_budget`] planned.
    pub(crate) fn spend_budget(&mut self, execution: Execution) {
        let thread_count = if execution == Execution::Parallel { self.workers.count() } else { 1 };
        let queue = &self.scheduler.tables;
        let CastAheadArgs { budget, start_time, has_priority_entry } = queue.args;
        let total = match budget {
            Budget::Directions(directions) => (directions / 2) as f64,
            Budget::Time(time) => time.as_secs_f64(),
        };
        let first = 0..has_priority_entry.into();
        let others = first.end..queue.entries.len();
        let usage = &mut BudgetUsage { start_time, thread_count, pair_count: 0 };
        if total > 0.0 && queue.has_due_pairs(&first) && queue.has_due_pairs(&others) {
            // A share smaller than one cast accumulates over calls, and an overrun is subtracted.
            let deficit = (queue.budget_deficit + self.scheduler.policy.others_share).min(1.0);
            self.cast_group(&first, total * (1.0 - deficit.max(0.0)), usage);
            let (used_before, pairs_before) = (usage.get_used(), usage.pair_count);
            let is_contended = self.scheduler.tables.has_due_pairs(&first);
            if deficit > 0.0 || !is_contended {
                self.cast_group(&others, total, usage);
            }
            let used = if usage.pair_count > pairs_before { usage.get_used() } else { used_before };
            let received = (used - used_before) / used.max(total);
            self.scheduler.tables.budget_deficit =
                if is_contended { deficit - received } else { 0.0 };
        }
        self.cast_group(&first, total, usage);
        self.cast_group(&others, total, usage);
    }

    /// Casts for a `group` of the queue, least recently served first, until `usage` reaches `limit`.
    fn cast_group(&mut self, group: &Range<usize>, limit: f64, usage: &mut BudgetUsage) {
        let mut last_round = None;
        loop {
            let entries = &mut self.scheduler.tables.entries[group.clone()];
            let pair_count = usage.plan_round(limit, last_round);
            let vessel_count =
                entries.iter().filter(|entry| entry.due_count > 0).count().min(pair_count);
            if vessel_count == 0 {
                return;
            }
            entries.select_nth_unstable_by_key(vessel_count - 1, |entry| {
                (entry.due_count == 0, entry.last_served, entry.vessel_index)
            });
            entries[..vessel_count].sort_unstable_by_key(|entry| entry.vessel_index);
            let timer = usage.start_time.filter(|_| pair_count > usage.thread_count);
            let deadline = timer.map(|start_time| (start_time, limit));
            let round_start = usage.start_time.map(|_| Instant::now());
            let served = group.start..group.start + vessel_count;
            let cast_count = self.cast_round(served, pair_count / vessel_count, deadline);
            usage.pair_count += cast_count;
            last_round = round_start.map(|start| (cast_count, start.elapsed().as_secs_f64()));
        }
    }

    /// Casts up to `pairs_per_vessel` for the `served` entries, which are in order of vessel index,
    /// and returns how many in all. It starts none once `deadline`'s seconds have elapsed.
    fn cast_round(
        &mut self,
        served: Range<usize>,
        pairs_per_vessel: usize,
        deadline: Option<(Instant, f64)>,
    ) -> usize {
        let Self { context, vessels, workers, scheduler } = self;
        let TableQueue { entries, sequence_number, .. } = &mut scheduler.tables;
        let (entries, context) = (&mut entries[served], *context);
        let has_time =
            || deadline.is_none_or(|(start, limit)| start.elapsed().as_secs_f64() < limit);
        let mut selected_count = 0;
        for entry in entries.iter().take_while(|_| has_time()) {
            let Vessel { exposure, parts, .. } = &mut vessels[entry.vessel_index as usize];
            exposure.select_pairs((parts, context), pairs_per_vessel, &mut workers.lock_scratch());
            selected_count += 1;
        }
        let entries = &mut entries[..selected_count];
        let (mut remaining_vessels, mut next_index) = (vessels.iter_mut(), 0);
        let jobs = entries
            .iter()
            .map(|entry| entry.vessel_index as usize)
            .filter_map(|index| {
                remaining_vessels.nth(index - std::mem::replace(&mut next_index, index + 1))
            })
            .flat_map(|Vessel { exposure, parts, .. }| {
                exposure.iter_selected_jobs((parts, context.meshes))
            });
        workers.for_each(jobs.take_while(|_| has_time()), |job, scratch| {
            job.run(scratch, context.time);
        });

        entries.sort_unstable_by_key(|entry| (entry.last_served, entry.vessel_index));
        let mut cast_count = 0;
        for entry in entries {
            let exposure = &mut vessels[entry.vessel_index as usize].exposure;
            let due_count = exposure.recount_due_pairs(context.time) as u32;
            if due_count < entry.due_count {
                cast_count += (entry.due_count - due_count) as usize;
                *sequence_number += 1;
                (entry.last_served, entry.due_count) = (*sequence_number, due_count);
            }
        }
        scheduler.counter.add_uncapped(cast_count as u64);
        cast_count
    }
}
