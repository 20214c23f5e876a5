//! A *round* takes every vessel from one common tick to a later one.
//!
//! Each vessel runs by itself up to its own next scheduled action, so its cost does not depend on
//! the others' actions. Actions are still done in order of time, and only once no vessel can stop
//! the round before them. A vessel that has run past the round's end, or past an action that turns
//! out to involve it, rolls back and replays.

use crate::error::Result;
use crate::extrapolation::{Pause, RoundSettings, VesselWarp, WarpBuffers, journal};
use crate::jobs::{MIN_PARALLEL_NANOSECONDS, Workers};
use crate::model::EventKind;
use crate::simulation::Simulation;
use crate::storage::{Handle, Scratch};
use crate::vessel::Vessel;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};

/// In ticks, about the least that a busy vessel costs in a round, and what an action costs it.
const MIN_VESSEL_WORK: u64 = 16;
/// Batches of vessels per thread. Their costs differ far more than those of single ticks.
const BATCHES_PER_THREAD: usize = 64;

/// What a round did.
pub(super) struct RoundResult {
    pub(super) ticks: u64,
    /// That of the dearest vessel.
    pub(super) work: u64,
    /// Some vessel ran beyond the end, and replayed.
    pub(super) has_replayed: bool,
}

/// The tick of the first action after `tick` in `action_ticks` that has that `schedule_key`.
fn find_next_action_tick(action_ticks: &[(u32, u64)], schedule_key: u32, tick: u64) -> u64 {
    let next = action_ticks.partition_point(|&action| action <= (schedule_key, tick));
    action_ticks
        .get(next)
        .filter(|action| action.0 == schedule_key)
        .map_or(u64::MAX, |action| action.1)
}

impl Simulation {
    /// Runs a round of a prepared simulation, of at least one tick. It sets `may_roll_back` itself
    /// where an action calls for that. After an error, every vessel is at the failed action's tick.
    pub(super) fn run_round(&mut self, settings: RoundSettings) -> Result<RoundResult> {
        self.warp_buffers.settings = settings;
        let start_tick = settings.clock.ticks;
        let warps = &mut self.warp_buffers.vessels;
        self.vessels.get_live_indices().iter().for_each(|&index| {
            warps[index as usize].begin(start_tick, index);
        });
        self.warp_buffers.has_progress = true;
        self.warp_buffers.paused.clear();
        self.run_actions_at(start_tick)?;
        self.list_action_ticks();
        self.run_on_vessels(Self::run_all_ahead)?;
        let outcome = self.run_later_actions();
        if outcome.is_err() {
            self.warp_buffers.settings.end_tick = self.shared.clock.ticks;
        }
        let end_tick = self.warp_buffers.settings.end_tick;
        let has_replayed = self.iter_warps().any(|warp| warp.is_beyond(end_tick));
        if has_replayed {
            self.run_on_vessels(Self::settle_all)?;
        }
        for position in 0..self.vessels.get_live_indices().len() {
            self.settle_vessel(self.vessels.get_live_indices()[position] as usize, end_tick);
        }
        self.shared.clock.ticks = end_tick;
        let work = self.iter_warps().map(|warp| warp.work).max().unwrap_or(0).max(1);
        outcome.map(|()| RoundResult { ticks: end_tick - start_tick, work, has_replayed })
    }

    fn iter_warps(&self) -> impl Iterator<Item = &VesselWarp> {
        self.vessels
            .get_live_indices()
            .iter()
            .map(|&index| &self.warp_buffers.vessels[index as usize])
    }

    /// Lists the round's actions by the vessels that they name now, which tells each where to pause.
    fn list_action_ticks(&mut self) {
        let has_auto_staging = self.has_auto_staging();
        for position in 0..if has_auto_staging { self.vessels.get_live_ids().len() } else { 0 } {
            self.plan_auto_stage_pause(self.vessels.get_live_indices()[position] as usize);
        }
        let WarpBuffers { action_ticks, settings, vessels: warps, paused, .. } =
            &mut self.warp_buffers;
        paused.clear();
        action_ticks.clear();
        for (time, action) in self.shared.schedule.iter() {
            let tick = settings.clock.tick_at(time);
            if tick >= settings.end_tick {
                break;
            }
            let indices = action.find_vessels(&self.shared.directory).into_iter().flatten();
            action_ticks.extend(indices.map(|index| (index as u32, tick)));
        }
        action_ticks.sort_unstable();
        settings.may_roll_back |= !action_ticks.is_empty() || has_auto_staging;
        for &index in self.vessels.get_live_indices() {
            warps[index as usize].schedule_key = index;
        }
    }

    /// Has a vessel at the clock's tick pause when auto-staging may next be due.
    fn plan_auto_stage_pause(&mut self, index: usize) {
        let ticks = self.count_ticks_before_auto_stage(index).max(1);
        self.warp_buffers.vessels[index].auto_stage_tick =
            self.shared.clock.ticks.saturating_add(ticks);
    }

    /// Runs `job`, on the workers if the fleet is large enough.
    fn run_on_vessels(&mut self, job: fn(&mut Self) -> Result<()>) -> Result<()> {
        if self.is_round_parallel() { self.run_with_workers(job) } else { job(self) }
    }

    fn is_round_parallel(&self) -> bool {
        let RoundSettings { clock, end_tick, max_work, .. } = self.warp_buffers.settings;
        // A long round may be cheap, but then waking the threads is a small share of its worth.
        let work = ((end_tick - clock.ticks) / 1024).max(MIN_VESSEL_WORK).min(max_work);
        let nanoseconds = self.vessels.get_total_load().estimated_nanoseconds as u64;
        self.workers.count() > 1
            && self.vessels.get_live_ids().len() > 1
            && nanoseconds.saturating_mul(work) > MIN_PARALLEL_NANOSECONDS as u64
    }

    fn run_all_ahead(&mut self) -> Result<()> {
        let is_parallel = self.is_round_parallel();
        let WarpBuffers { vessels: warps, settings, stop, action_ticks, paused, .. } =
            &mut self.warp_buffers;
        let (end_tick, context) =
            (AtomicU64::new(settings.end_tick), (&*settings, &*stop, &self.shared.directory));
        let run_ahead = |vessel: &mut Vessel, warp: &mut VesselWarp, scratch: &mut Scratch| {
            let next_action_tick =
                find_next_action_tick(action_ticks, warp.schedule_key, warp.tick);
            if warp.run_ahead((vessel, scratch.reset()), context, next_action_tick) {
                end_tick.fetch_min(warp.tick, Ordering::Relaxed);
            }
        };
        for_each_vessel((&mut self.vessels, warps), (&self.workers, is_parallel), run_ahead);
        settings.end_tick = end_tick.into_inner();
        let ticks = self
            .vessels
            .get_live_indices()
            .iter()
            .map(|&index| (warps[index as usize].tick, index));
        let ticks = ticks.filter(|&(tick, _)| tick < settings.end_tick);
        paused.extend(ticks.map(|(tick, index)| Pause::new(tick, index as usize, &self.vessels)));
        Ok(())
    }

    fn settle_all(&mut self) -> Result<()> {
        let is_parallel = self.is_round_parallel();
        let WarpBuffers { vessels: warps, settings, stop, .. } = &mut self.warp_buffers;
        let context = (&*settings, &*stop, &self.shared.directory);
        let settle = |vessel: &mut Vessel, warp: &mut VesselWarp, scratch: &mut Scratch| {
            warp.settle((vessel, scratch.reset()), context, settings.end_tick);
        };
        for_each_vessel((&mut self.vessels, warps), (&self.workers, is_parallel), settle);
        Ok(())
    }

    /// Brings one vessel to `tick`, and lists its events.
    fn settle_vessel(&mut self, index: usize, tick: u64) {
        let WarpBuffers { vessels: warps, settings, stop, order, thinning_threshold, .. } =
            &mut self.warp_buffers;
        let (warp, events) = (&mut warps[index], &mut self.events.list);
        let context = (&*settings, &*stop, &self.shared.directory);
        warp.settle((&mut self.vessels[index], self.workers.lock_scratch().reset()), context, tick);
        events.extend(warp.drain_events());
        journal::thin_events_above(events, order, thinning_threshold);
    }

    /// Does the actions after the round's first tick, and continues the vessels that paused for them.
    fn run_later_actions(&mut self) -> Result<()> {
        loop {
            let end_tick = self.warp_buffers.settings.end_tick;
            let due_tick = self.get_next_due_tick().map_or(end_tick, |due| due.min(end_tick));
            match self.warp_buffers.paused.peek() {
                Some(&Reverse(Pause { tick, index, .. })) if tick < due_tick => {
                    self.warp_buffers.paused.pop();
                    self.continue_vessel(index, tick)?;
                }
                _ if due_tick < end_tick => self.run_actions_at(due_tick)?,
                _ => return Ok(()),
            }
        }
    }

    /// Runs a vessel that paused at `tick` ahead again, unless it has docked to another since.
    fn continue_vessel(&mut self, index: usize, tick: u64) -> Result<()> {
        if self.vessels[index].id.some().is_none() || self.warp_buffers.vessels[index].tick != tick
        {
            return Ok(());
        }
        self.settle_vessel(index, tick);
        if self.vessels[index].propulsion.stages.state.auto_stage {
            self.shared.clock.ticks = tick;
            self.change_vessels(|this| this.run_auto_stages(Some(index)))?;
            self.plan_auto_stage_pause(index);
        }
        let WarpBuffers { vessels: warps, settings, stop, action_ticks, paused, .. } =
            &mut self.warp_buffers;
        let (warp, mut scratch) = (&mut warps[index], self.workers.lock_scratch());
        let next_action_tick = find_next_action_tick(action_ticks, warp.schedule_key, tick);
        let context = (&*settings, &*stop, &self.shared.directory);
        if warp.run_ahead((&mut self.vessels[index], scratch.reset()), context, next_action_tick) {
            settings.end_tick = warp.tick;
        } else if warp.tick < settings.end_tick {
            paused.push(Pause::new(warp.tick, index, &self.vessels));
        }
        Ok(())
    }

    /// Brings a vessel that is about to change to `tick`, and has it continue from there.
    fn interrupt_vessel(&mut self, index: usize, tick: u64) {
        if self.warp_buffers.vessels[index].tick != tick {
            self.warp_buffers.paused.retain(|entry| entry.0.index != index);
            self.warp_buffers.paused.push(Pause::new(tick, index, &self.vessels));
        }
        self.settle_vessel(index, tick);
        self.warp_buffers.vessels[index].discard_progress();
    }

    /// Does what a tick does before its flow: the actions that are due, and the casts.
    fn run_actions_at(&mut self, tick: u64) -> Result<()> {
        self.shared.clock.ticks = tick;
        let (clock, mut position) = (self.shared.clock, 0);
        while let Some((_, action)) =
            self.shared.schedule.get(position).filter(|entry| clock.tick_at(entry.0) <= tick)
        {
            for index in action.find_vessels(&self.shared.directory).into_iter().flatten() {
                self.interrupt_vessel(index, tick);
                self.warp_buffers.vessels[index].work += MIN_VESSEL_WORK / 2;
            }
            position += 1;
        }
        // Later in the round, a vessel fires its automatic stages when it continues.
        let is_first_tick = tick == self.warp_buffers.settings.clock.ticks;
        self.change_vessels(|this| {
            this.run_due_actions()?;
            if is_first_tick { this.run_auto_stages(None) } else { Ok(()) }
        })
    }

    /// Runs `change`, which stages or docks vessels that are at the clock's tick, then the casts.
    fn change_vessels(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (first_event, tick) = (self.events.list.len(), self.shared.clock.ticks);
        let outcome = change(self);
        let is_stopped = self.follow_action_events(first_event, tick);
        outcome?;
        self.update_occluders()?;
        let mut position = 0;
        while let Some(index) = self.shared.scheduler.get_pending_vessel(position) {
            self.interrupt_vessel(index, tick);
            position += 1;
        }
        self.update_areas()?;
        // Under a cap on casts, areas may change again in the next tick.
        if is_stopped || !self.areas_are_final() {
            self.warp_buffers.settings.end_tick = tick + 1;
        }
        Ok(())
    }

    /// Starts the vessels that actions have split off, and returns whether one of the events from
    /// `first_event` on ends the warp.
    fn follow_action_events(&mut self, first_event: usize, tick: u64) -> bool {
        let WarpBuffers { vessels: warps, paused, stop, .. } = &mut self.warp_buffers;
        let (events, directory) = (&self.events.list[first_event..], &self.shared.directory);
        // After an error, a piece may not have been compiled.
        warps.resize_with(warps.len().max(self.vessels.get_index_count()), VesselWarp::default);
        for event in events {
            if let EventKind::Split { piece } = event.kind
                && let (Ok((index, _)), Ok((parent, _))) =
                    (directory.find(piece), directory.find(event.vessel))
            {
                let (schedule_key, work) = (warps[parent].schedule_key, warps[parent].work);
                warps[index].begin(tick, schedule_key);
                warps[index].discard_progress();
                warps[index].work = work;
                paused.push(Pause::new(tick, index, &self.vessels));
            }
        }
        events.iter().any(|event| stop.matches(event, directory))
    }
}

/// Does `job` on each live vessel. On several threads, call it inside `run_with_workers`.
fn for_each_vessel(
    (vessels, warps): (&mut [Vessel], &mut [VesselWarp]),
    (workers, is_parallel): (&Workers, bool),
    job: impl Fn(&mut Vessel, &mut VesselWarp, &mut Scratch) + Sync,
) {
    let run_batch = |(vessels, warps): (&mut [Vessel], &mut [VesselWarp]),
                     scratch: &mut Scratch| {
        let live = vessels.iter_mut().zip(warps).filter(|(vessel, _)| vessel.id.some().is_some());
        live.for_each(|(vessel, warp)| job(vessel, warp, scratch));
    };
    if is_parallel {
        let batch_size = vessels.len().div_ceil(workers.count() * BATCHES_PER_THREAD);
        workers
            .for_each(vessels.chunks_mut(batch_size).zip(warps.chunks_mut(batch_size)), run_batch);
    } else {
        run_batch((vessels, warps), &mut workers.lock_scratch());
    }
}
