//! A *subsystem* is a part of a vessel that nothing outside it affects between two scheduled actions:
//! one group of requests, or the pipes with every group that they touch. Each warps by itself.

use super::journal::{EXHAUSTED_PRIORITY, Journal};
use super::periods::PeriodSearch;
use super::saved_progress::SavedProgress;
use crate::flow::Flow;
use crate::model::EventKind;
use crate::vessel::Vessel;
use bumpalo::Bump;

#[derive(Clone, Copy)]
pub(crate) struct Subsystem<'a> {
    /// Its position among its vessel's subsystems.
    pub(crate) index: usize,
    pub(crate) groups: &'a [u16],
    /// By pool, whether the pressure model uses it. Empty if the pipes are not part of the subsystem.
    pub(crate) piped: &'a [bool],
}

impl Subsystem<'_> {
    #[inline]
    pub(crate) fn has_pipes(&self) -> bool {
        !self.piped.is_empty()
    }

    fn visit_rollback_state(&self, vessel: &mut Vessel, mut visit: impl FnMut(&mut [u8])) {
        vessel.flow.visit_rollback_state(self.groups, &mut vessel.containers, &mut visit);
        if self.has_pipes() {
            vessel.pipes.visit_segment_rollback_state(&mut visit);
            vessel.pipes.visit_rollback_state(visit);
        }
    }

    /// The bytes that [`Subsystem::save`] writes.
    pub(super) fn count_bytes(&self, vessel: &mut Vessel) -> usize {
        let mut byte_count = 0;
        self.visit_rollback_state(vessel, |bytes| byte_count += bytes.len());
        byte_count
    }

    /// Copies out all that its ticks can change, and returns how many bytes that is.
    pub(crate) fn save(&self, vessel: &mut Vessel, to: &mut [u8]) -> usize {
        let mut end = 0;
        self.visit_rollback_state(vessel, |bytes| {
            to[end..end + bytes.len()].copy_from_slice(bytes);
            end += bytes.len();
        });
        end
    }

    pub(crate) fn restore(&self, vessel: &mut Vessel, mut from: &[u8]) {
        self.visit_rollback_state(vessel, |bytes| {
            let own;
            (own, from) = from.split_at(bytes.len());
            bytes.copy_from_slice(own);
        });
        vessel.flow.reset_caches(self.groups, &vessel.containers);
        vessel.flow.check_pool_totals(&vessel.containers);
        if self.has_pipes() {
            vessel.pipes.reset_caches();
        }
    }
}

/// A vessel's subsystems.
#[derive(Clone, Copy)]
pub(crate) struct Subsystems<'a> {
    /// The pipes, and the groups that they touch.
    tied: Subsystem<'a>,
    others: &'a [u16],
}

impl<'a> Subsystems<'a> {
    pub(crate) fn from_vessel(vessel: &mut Vessel, scratch: &'a Bump) -> Self {
        vessel.flow.apply_pending_writes(&mut vessel.containers, &mut vessel.area_queries);
        let Vessel { flow, pipes, containers, .. } = &*vessel;
        let sizes = flow.get_sizes();
        let tied = scratch.alloc_slice_fill_copy(sizes.groups, false);
        let piped =
            scratch.alloc_slice_fill_copy(if !pipes.is_empty() { sizes.pools } else { 0 }, false);
        pipes.for_each_pump_request(|row| tied[flow.get_request_group(row)] = true);
        pipes.for_each_container(|row| tied[flow.locate_container(containers, row).0] = true);
        // A segment's containers stay level, and so remain one variable.
        pipes.for_each_pressure_container(|row| {
            piped[flow.locate_container(containers, row).1] = true
        });
        let groups = 0..sizes.groups;
        let mut order = bumpalo::collections::Vec::with_capacity_in(sizes.groups, scratch);
        order.extend(groups.clone().filter(|&group| tied[group]).map(|group| group as u16));
        let count = order.len();
        order.extend(
            groups
                .filter(|&group| !tied[group] && flow.has_requests(group))
                .map(|group| group as u16),
        );
        let (groups, others) = order.into_bump_slice().split_at(count);
        Self { tied: Subsystem { index: 0, groups, piped }, others }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Subsystem<'a>> {
        let tied = (self.tied.has_pipes() || !self.tied.groups.is_empty()).then_some(self.tied);
        let others = self.others.chunks(1).zip(usize::from(tied.is_some())..);
        tied.into_iter().chain(others.map(|(groups, index)| Subsystem {
            index,
            groups,
            piped: &[],
        }))
    }
}

/// Working memory that a vessel's subsystems use one after another.
pub(crate) struct Workspace<'a> {
    pub(crate) scratch: &'a Bump,
    pub(crate) journal: Journal<'a>,
    pub(super) search: PeriodSearch<'a>,
    /// Where runs that end before their horizon keep their progress.
    pub(super) saved_progress: Option<&'a mut SavedProgress>,
    /// See [`Flow::sum_demands`]. Empty unless exhaustions are recorded.
    demands: &'a [f64],
    /// Saved states, as a stack.
    saved: bumpalo::collections::Vec<'a, u8>,
    /// The most bytes in one of them.
    max_checkpoint_bytes: usize,
}

impl<'a> Workspace<'a> {
    /// Saved states at once: for a probe, and an exact step within its window.
    const DEPTH: usize = 2;

    pub(crate) fn count_bytes(vessel: &Vessel) -> usize {
        Journal::count_bytes(Self::count_subjects(&vessel.flow))
            + 2 * vessel.flow.get_sizes().supplies * size_of::<f64>()
            + PeriodSearch::BYTES
            + Self::DEPTH * vessel.count_rollback_bytes()
    }

    pub(crate) fn new(vessel: &Vessel, scratch: &'a Bump) -> Self {
        let max_checkpoint_bytes = vessel.count_rollback_bytes();
        Self {
            scratch,
            journal: Journal::new(Self::count_subjects(&vessel.flow), scratch),
            search: PeriodSearch::new(scratch),
            saved_progress: None,
            demands: &[],
            saved: bumpalo::collections::Vec::with_capacity_in(
                Self::DEPTH * max_checkpoint_bytes,
                scratch,
            ),
            max_checkpoint_bytes,
        }
    }

    /// The journal's subjects: the flow's own, then each request's stop, then each exhaustion.
    pub(super) fn count_subjects(flow: &Flow) -> usize {
        let sizes = flow.get_sizes();
        flow.count_event_subjects() + sizes.requests + 2 * sizes.supplies
    }

    /// Has the journal note when a whole resource first runs out or fills up, as an event of the
    /// tier [`EXHAUSTED_PRIORITY`].
    pub(super) fn record_exhaustions(&mut self, vessel: &Vessel, tick_seconds: f64) {
        let demands = self.scratch.alloc_slice_fill_copy(2 * vessel.flow.get_sizes().supplies, 0.0);
        vessel.flow.sum_demands(&vessel.area_queries.area, tick_seconds, demands);
        self.demands = demands;
    }

    /// Records an event of the last tick, whose `subject` is as the flow numbers them.
    #[inline]
    pub(super) fn record_event(&mut self, flow: &Flow, tick: u64, subject: usize, kind: EventKind) {
        let is_stop = matches!(kind, EventKind::Stopped { .. });
        let offset = if is_stop { flow.count_event_subjects() } else { 0 };
        self.journal.record(tick, offset + subject, kind);
        if !self.demands.is_empty()
            && let Some(shortage) = flow.find_shortage(&kind)
            && let subject = Self::count_subjects(flow) - self.demands.len() + shortage.index
            && !self.journal.has_subject(subject)
            && flow.is_exhausted(shortage, self.demands)
        {
            let (resource, priority) = (shortage.resource, EXHAUSTED_PRIORITY);
            let kind = match shortage.is_full {
                true => EventKind::TierFull { resource, priority },
                false => EventKind::TierEmpty { resource, priority },
            };
            self.journal.record(tick, subject, kind);
        }
    }

    /// The buffer of the checkpoint at `depth`.
    pub(crate) fn get_checkpoint_mut(&mut self, depth: usize) -> &mut [u8] {
        let end = (depth + 1) * self.max_checkpoint_bytes;
        if self.saved.len() < end {
            self.saved.resize(end, 0);
        }
        &mut self.saved[end - self.max_checkpoint_bytes..end]
    }
}
