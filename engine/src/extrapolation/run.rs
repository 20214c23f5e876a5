//! One run of a subsystem: its limits, single ticks, and checkpoints to roll back to.

use super::statistics::WindowStatistics;
use super::stop_filter::StopFilter;
use super::subsystem::{Subsystem, Workspace};
use crate::flow::Variables;
use crate::model::EventKind;
use crate::storage::mix_hash;
use crate::vessel::Vessel;

/// The limits of one run of a subsystem.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunLimits {
    pub(crate) ticks: u64,
    /// Seconds in a tick.
    pub(crate) seconds: f64,
    /// In ticks of the subsystem.
    pub(crate) max_work: u64,
    /// The ticks that the caller means to run in all, over this run and later ones.
    pub(crate) horizon: u64,
    /// The `max_work` that those runs will have.
    pub(crate) slice_work: u64,
    /// It repeats ticks in which no event stopped it, so only validations heed the filter.
    pub(crate) is_replay: bool,
}

/// How far a subsystem got.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub(crate) ticks: u64,
    pub(crate) work: u64,
    /// An event stopped it.
    pub(crate) stopped: bool,
}

pub(super) struct Run<'r, 'a> {
    pub(crate) vessel: &'r mut Vessel,
    pub(crate) subsystem: Subsystem<'a>,
    pub(crate) workspace: &'r mut Workspace<'a>,
    pub(super) filter: StopFilter<'r>,
    pub(crate) limits: RunLimits,
    pub(crate) progress: Progress,
    /// Empty in a run that only steps.
    pub(crate) variables: Variables<'a>,
    /// While it is open, it counts every tick and extrapolation.
    pub(super) window: Option<WindowStatistics<'a>>,
    /// A hash of the tiers that the last tick emptied or filled.
    pub(crate) tier_events: u64,
    /// The progress of the earlier runs that it continues. Its limits and progress include that.
    origin: Progress,
    /// The number of open checkpoints.
    depth: usize,
}

/// The state that a run can be rolled back to.
pub(crate) struct Checkpoint {
    ticks: u64,
    journal: usize,
    /// Of the state, in a debug build.
    checksum: u64,
}

impl<'r, 'a> Run<'r, 'a> {
    pub(crate) fn new(
        vessel: &'r mut Vessel,
        (subsystem, workspace): (Subsystem<'a>, &'r mut Workspace<'a>),
        filter: StopFilter<'r>,
        limits: RunLimits,
    ) -> Self {
        let (progress, variables) = Default::default();
        Self {
            vessel,
            subsystem,
            workspace,
            filter,
            limits,
            progress,
            variables,
            window: None,
            tier_events: 0,
            origin: Progress::default(),
            depth: 0,
        }
    }

    #[inline]
    pub(crate) fn get_tick(&self) -> u64 {
        self.progress.ticks
    }

    /// Continues earlier runs that had come to `origin`.
    pub(super) fn resume_from(&mut self, origin: Progress) {
        (self.origin, self.progress) = (origin, origin);
        self.limits.ticks += origin.ticks;
        self.limits.horizon += origin.ticks;
        self.limits.max_work = self.limits.max_work.saturating_add(origin.work);
    }

    /// Its progress, without that of earlier runs.
    pub(super) fn get_own_progress(&self) -> Progress {
        let Progress { ticks, work, stopped } = self.progress;
        Progress { ticks: ticks - self.origin.ticks, work: work - self.origin.work, stopped }
    }

    #[inline]
    pub(super) fn count_ticks_to_horizon(&self) -> u64 {
        self.limits.horizon.saturating_sub(self.progress.ticks)
    }

    /// Halts the run, and returns true, if `work` that cannot be suspended would be cut short here
    /// but would fit the next run.
    pub(super) fn suspend_for(&mut self, work: u64) -> bool {
        let is_cut_short = self.progress.work.saturating_add(work) > self.limits.max_work;
        let has_begun = self.progress.work > self.origin.work + self.limits.slice_work / 8;
        let suspends = is_cut_short && has_begun && work <= self.limits.slice_work;
        if suspends {
            self.limits.max_work = self.progress.work;
        }
        suspends
    }

    /// Runs one tick whatever its limits, if it has advanced none. Returns whether it did.
    pub(super) fn ensure_one_tick(&mut self) -> bool {
        let needs_tick = self.progress.ticks == self.origin.ticks && !self.progress.stopped;
        if needs_tick {
            self.tick();
        }
        needs_tick
    }

    /// Whether an event or its bound on work has ended it.
    #[inline]
    pub(crate) fn is_halted(&self) -> bool {
        self.progress.stopped || self.progress.work >= self.limits.max_work
    }

    /// Runs single ticks, and returns whether it ran them all and may go on.
    pub(crate) fn step(&mut self, ticks: u64) -> bool {
        for _ in 0..ticks {
            if self.is_halted() {
                return false;
            }
            self.tick();
        }
        !self.progress.stopped
    }

    #[inline]
    fn tick(&mut self) {
        let Vessel { flow, pipes, containers, area_queries, .. } = &mut *self.vessel;
        flow.tick_groups(
            self.subsystem.groups,
            (containers, &area_queries.area),
            self.limits.seconds,
        );
        self.tier_events = 0;
        if flow.has_events() {
            for (subject, kind) in flow.events_by_subject() {
                if matches!(kind, EventKind::TierEmpty { .. } | EventKind::TierFull { .. }) {
                    self.tier_events = mix_hash(self.tier_events, subject as u64 + 1);
                }
                let tick = self.progress.ticks - self.origin.ticks;
                self.workspace.record_event(flow, tick, subject, kind);
                let is_heeded = self.depth > 0 || !self.limits.is_replay;
                self.progress.stopped |= is_heeded && self.filter.matches(&kind);
            }
            flow.clear_events();
        }
        if self.subsystem.has_pipes() {
            pipes.tick(containers, |row| flow.get_pump_power(row), self.limits.seconds);
            flow.apply_pending_writes(containers, area_queries);
        }
        self.progress.ticks += 1;
        self.progress.work += 1;
        if let Some(window) = &mut self.window {
            window.add_tick(self.vessel, &self.variables);
            if self.filter.needs_shortages() {
                window.add_stop_timers(&self.vessel.flow, &self.variables);
            }
        }
    }

    /// A hash of the pipes' own state, if they are part of the subsystem.
    pub(crate) fn compute_pipes_hash(&mut self) -> u64 {
        if self.subsystem.has_pipes() { self.vessel.pipes.compute_state_hash() } else { 0 }
    }

    /// In a debug build, a hash of all state, whether or not it is marked for rollback.
    fn compute_checksum(&mut self) -> u64 {
        if !cfg!(debug_assertions) {
            return 0;
        }
        self.compute_pipes_hash() ^ self.vessel.flow.compute_state_checksum(&self.vessel.containers)
    }

    pub(crate) fn begin_checkpoint(&mut self) -> Checkpoint {
        self.subsystem.save(self.vessel, self.workspace.get_checkpoint_mut(self.depth));
        self.depth += 1;
        Checkpoint {
            ticks: self.get_tick(),
            journal: self.workspace.journal.begin_checkpoint(),
            checksum: self.compute_checksum(),
        }
    }

    pub(crate) fn end_checkpoint(&mut self, checkpoint: Checkpoint, keep: bool) {
        self.depth -= 1;
        self.workspace.journal.end_checkpoint(checkpoint.journal, keep);
        if !keep {
            self.subsystem.restore(self.vessel, self.workspace.get_checkpoint_mut(self.depth));
            debug_assert_eq!(
                self.compute_checksum(),
                checkpoint.checksum,
                "rollback missed a column"
            );
            (self.progress.ticks, self.progress.stopped) = (checkpoint.ticks, false);
        }
    }
}
