//! One vessel's part in a round of a warp.
//!
//! The vessel *runs ahead*: each subsystem goes as far as it can, by itself. Once it is known how far
//! the vessel may go, it *settles*: subsystems that went further roll back and replay up to there.

use super::journal::KEPT;
use super::pipe_drift::PipeDrift;
use super::saved_progress::SavedProgress;
use super::stop_filter::{StopCondition, StopFilter};
use super::subsystem::{Subsystem, Subsystems, Workspace};
use super::tuning::{MAX_SLEEP_TICKS, TICKS_TO_SLEEP};
use super::{Progress, RunLimits, advance_subsystem};
use crate::model::{Clock, Event};
use crate::storage::Directory;
use crate::vessel::Vessel;
use bumpalo::Bump;

/// What all vessels have in common in one round.
#[derive(Clone, Copy, Default)]
pub(crate) struct RoundSettings {
    /// At the round's start.
    pub(crate) clock: Clock,
    /// The tick at which the round ends. It falls when a vessel stops short of it.
    pub(crate) end_tick: u64,
    /// The tick at which the whole warp is to end.
    pub(crate) horizon: u64,
    /// For each vessel.
    pub(crate) max_work: u64,
    /// The round may end, or an action may need a vessel, before the tick that a vessel runs to.
    pub(crate) may_roll_back: bool,
    /// Exhaustions are recorded, and the first shortage of each request is needed.
    pub(crate) is_forecast: bool,
}

/// Where one subsystem's checkpoint starts, and the tick that it has run ahead to.
struct SubsystemRun {
    offset: usize,
    end_tick: u64,
}

#[derive(Default)]
pub(crate) struct VesselWarp {
    /// The world's tick at which it last settled.
    settled_tick: u64,
    /// The tick that all its subsystems have reached.
    pub(crate) tick: u64,
    /// The tick of its next action, or the warp's horizon.
    horizon: u64,
    /// In this round.
    pub(crate) work: u64,
    /// The index, at the round's start, of the vessel whose actions it expects.
    pub(crate) schedule_key: u32,
    /// The tick by which auto-staging has to look at it again.
    pub(crate) auto_stage_tick: u64,
    /// It is asleep, and will count its ticks when it settles.
    is_deferred: bool,
    runs: Vec<SubsystemRun>,
    checkpoint: Vec<u8>,
    /// Since it last settled, each with the index of its subsystem.
    events: Vec<(usize, Event)>,
    pub(super) progress: SavedProgress,
    progress_checkpoint: SavedProgress,
}

impl VesselWarp {
    /// Reserves what a warp of a compiled vessel may need.
    pub(super) fn reserve(&mut self, vessel: &Vessel) {
        /// More than `averages` saves for one variable, and for one subsystem besides.
        const SAVED_BYTES_PER_VARIABLE: usize = 256;
        let (subsystem_count, rollback_bytes) =
            (vessel.flow.get_sizes().groups + 1, vessel.count_rollback_bytes());
        let saved_bytes = (super::buffers::count_variables(vessel) + subsystem_count)
            * SAVED_BYTES_PER_VARIABLE
            + rollback_bytes
            + PipeDrift::BYTES_PER_BYTE * vessel.pipes.count_rollback_bytes();
        self.runs.reserve(subsystem_count.saturating_sub(self.runs.len()));
        self.checkpoint.reserve(rollback_bytes.saturating_sub(self.checkpoint.len()));
        let event_count = KEPT * Workspace::count_subjects(&vessel.flow);
        self.events.reserve(event_count.saturating_sub(self.events.len()));
        self.progress.reserve(subsystem_count, saved_bytes);
        self.progress_checkpoint.reserve(subsystem_count, saved_bytes);
    }

    /// Starts a vessel that is at `tick`.
    pub(crate) fn begin(&mut self, tick: u64, schedule_key: u32) {
        (self.settled_tick, self.tick, self.work) = (tick, tick, 0);
        (self.schedule_key, self.auto_stage_tick) = (schedule_key, u64::MAX);
    }

    /// An action or a cast has changed the vessel.
    pub(crate) fn discard_progress(&mut self) {
        self.progress.clear();
    }

    pub(crate) fn has_progress(&self) -> bool {
        !self.progress.is_empty()
    }

    /// Whether settling at `tick` takes a replay.
    pub(crate) fn is_beyond(&self, tick: u64) -> bool {
        self.runs.first().is_some_and(|run| run.end_tick > tick)
    }

    /// Runs a settled vessel up to the round's end, or to `next_action_tick` if that is sooner.
    /// Returns whether an event or the bound on work stopped it, at [`VesselWarp::tick`].
    pub(crate) fn run_ahead(
        &mut self,
        (vessel, scratch): (&mut Vessel, &Bump),
        (settings, stop, directory): (&RoundSettings, &StopCondition, &Directory),
        next_action_tick: u64,
    ) -> bool {
        let next_action_tick = next_action_tick.min(self.auto_stage_tick);
        let end_tick = settings.end_tick.min(next_action_tick);
        (self.tick, self.horizon) = (end_tick, settings.horizon.min(next_action_tick));
        if self.progress.tick != self.settled_tick {
            self.progress.clear();
        }
        vessel.flow.apply_pending_writes(&mut vessel.containers, &mut vessel.area_queries);
        let ticks = end_tick - self.settled_tick;
        self.is_deferred =
            vessel.flow.is_asleep() && vessel.pipes.is_empty() && ticks <= MAX_SLEEP_TICKS;
        if self.is_deferred && !self.has_progress() {
            self.work += TICKS_TO_SLEEP;
            return false;
        }
        self.is_deferred = false;
        if settings.may_roll_back {
            self.checkpoint.resize(self.checkpoint.len().max(vessel.count_rollback_bytes()), 0);
            self.progress_checkpoint.copy_from(&self.progress);
        }
        let mut limits = self.get_limits(settings, ticks);
        limits.max_work = settings.max_work.saturating_sub(self.work).max(1);
        let filter = stop.get_filter(vessel.id, directory);
        let mut runner = Runner::new(vessel, scratch, settings, &mut self.progress);
        let (mut offset, mut work, mut is_stopped) = (0, 0, false);
        for subsystem in Subsystems::from_vessel(vessel, scratch).iter() {
            let byte_count = match settings.may_roll_back {
                true => subsystem.save(vessel, &mut self.checkpoint[offset..]),
                false => 0,
            };
            let output = (self.settled_tick, &mut self.events);
            let progress = runner.run(vessel, subsystem, (filter, limits), output);
            self.runs.push(SubsystemRun { offset, end_tick: self.settled_tick + progress.ticks });
            (offset, work) = (offset + byte_count, work.max(progress.work));
            is_stopped |= progress.stopped || progress.ticks < limits.ticks;
            limits.ticks = progress.ticks;
        }
        (self.tick, self.work) = (self.settled_tick + limits.ticks, self.work + work);
        is_stopped
    }

    fn get_limits(&self, settings: &RoundSettings, ticks: u64) -> RunLimits {
        RunLimits {
            ticks,
            seconds: settings.clock.tick,
            max_work: u64::MAX,
            horizon: self.horizon - self.settled_tick,
            slice_work: settings.max_work,
            is_replay: false,
        }
    }

    /// Brings all its subsystems to `tick`, which is not past [`VesselWarp::tick`].
    pub(crate) fn settle(
        &mut self,
        (vessel, scratch): (&mut Vessel, &Bump),
        (settings, stop, directory): (&RoundSettings, &StopCondition, &Directory),
        tick: u64,
    ) {
        let ticks = tick - self.settled_tick;
        if std::mem::take(&mut self.is_deferred) {
            // The same sums as its subsystems would make, for less.
            let stepped_ticks = TICKS_TO_SLEEP.min(ticks);
            (0..stepped_ticks).for_each(|_| vessel.flow.serve(1.0, settings.clock.tick));
            vessel.flow.serve((ticks - stepped_ticks) as f64, settings.clock.tick);
        } else if self.is_beyond(tick) {
            debug_assert!(settings.may_roll_back, "the vessel has no checkpoint");
            // Each subsystem ran no further than the one before it.
            let overrun_count = self.runs.partition_point(|run| run.end_tick > tick);
            self.events.retain(|&(subsystem, _)| subsystem >= overrun_count);
            for subsystem in 0..overrun_count {
                self.progress.roll_back(subsystem, &self.progress_checkpoint);
            }
            let limits = RunLimits { is_replay: true, ..self.get_limits(settings, ticks) };
            let (filter, mut work) = (stop.get_filter(vessel.id, directory), 0);
            let subsystems = Subsystems::from_vessel(vessel, scratch);
            for (subsystem, run) in subsystems.iter().zip(&self.runs[..overrun_count]) {
                subsystem.restore(vessel, &self.checkpoint[run.offset..]);
            }
            let mut runner = Runner::new(vessel, scratch, settings, &mut self.progress);
            for subsystem in subsystems.iter().take(overrun_count).filter(|_| ticks > 0) {
                let output = (self.settled_tick, &mut self.events);
                work = work.max(runner.run(vessel, subsystem, (filter, limits), output).work);
            }
            self.work += work;
        }
        self.runs.clear();
        (self.settled_tick, self.tick, self.progress.tick) = (tick, tick, tick);
    }

    /// The events of a settled vessel. Those of one subject are in order of time.
    pub(crate) fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        self.events.drain(..).map(|(_, event)| event)
    }
}

/// Runs one vessel's subsystems, one after another.
struct Runner<'a> {
    workspace: Workspace<'a>,
    settings: &'a RoundSettings,
}

impl<'a> Runner<'a> {
    fn new(
        vessel: &Vessel,
        scratch: &'a Bump,
        settings: &'a RoundSettings,
        progress: &'a mut SavedProgress,
    ) -> Self {
        let mut workspace = Workspace::new(vessel, scratch);
        workspace.saved_progress = Some(progress);
        if settings.is_forecast {
            workspace.record_exhaustions(vessel, settings.clock.tick);
        }
        Self { workspace, settings }
    }

    /// Runs a subsystem from the world's tick `start_tick`, and adds its events to `events`.
    fn run(
        &mut self,
        vessel: &mut Vessel,
        subsystem: Subsystem<'a>,
        (mut filter, limits): (StopFilter, RunLimits),
        (start_tick, events): (u64, &mut Vec<(usize, Event)>),
    ) -> Progress {
        filter.is_forecast = self.settings.is_forecast;
        let progress = advance_subsystem(vessel, (subsystem, &mut self.workspace), filter, limits);
        events.extend(self.workspace.journal.drain().map(|(tick, kind)| {
            let time = Clock { ticks: start_tick + tick, ..self.settings.clock }.time();
            (subsystem.index, Event { time, vessel: vessel.id, kind })
        }));
        progress
    }
}
