//! Time warp: all vessels, in rounds that end at a common tick.

mod options;
mod round;

/// What the crate exports.
pub(crate) mod public {
    pub use super::options::{StopScope, WarpOptions, Warped};
}

use crate::error::{Result, check_non_negative, check_number, require};
use crate::extrapolation::{FEW_EVENTS, MIN_INTERVAL_TICKS, RoundSettings, StopTarget, journal};
use crate::model::{EventKinds, MAX_CLOCK_TICKS, MAX_WARP_TICKS};
use crate::simulation::Simulation;
use options::{StopScope, WarpOptions, Warped};

/// Work of the first round under `stop_at`, so that no vessel goes far beyond the event that another
/// is about to stop at. It grows by the factor after each round.
const INITIAL_ROUND_WORK: u64 = 1024;
const ROUND_WORK_GROWTH: u64 = 4;
/// Share of a round's work that its length is planned to take, so that every vessel gets to its end.
const PLANNED_WORK_SHARE: f64 = 0.75;

impl Simulation {
    pub(crate) fn warp(
        &mut self,
        seconds: f64,
        options: &WarpOptions,
        scope: StopScope,
    ) -> Result<Warped> {
        let clock = self.shared.clock;
        let seconds = check_non_negative("a duration", seconds)? + clock.carry;
        let ticks = clock.count_whole_ticks(seconds);
        let warped = self.warp_ticks_scoped(ticks as u64, options, scope)?;
        self.shared.clock.carry = (seconds - ticks * clock.tick).max(0.0);
        Ok(warped)
    }

    pub(crate) fn warp_ticks(&mut self, ticks: u64, options: &WarpOptions) -> Result<Warped> {
        self.warp_ticks_scoped(ticks, options, StopScope::All)
    }

    pub(crate) fn warp_ticks_scoped(
        &mut self,
        ticks: u64,
        options: &WarpOptions,
        scope: StopScope,
    ) -> Result<Warped> {
        check_number("a warp's ticks", ticks as f64, ticks <= MAX_WARP_TICKS, "at most 2^53")?;
        let fits_clock = self.shared.clock.ticks + ticks <= MAX_CLOCK_TICKS;
        require(fits_clock, "the clock counts at most 2^62 ticks")?;
        self.prepare_to_run()?;
        self.set_stop_condition(options.stop_at, scope)?;
        self.events.begin_tick();
        let warped = self.advance_ticks(ticks, options.max_work, false);
        self.events.end_tick();
        warped
    }

    fn set_stop_condition(&mut self, kinds: EventKinds, scope: StopScope) -> Result<()> {
        let (target, requests) = match scope {
            StopScope::All => (StopTarget::All, &[][..]),
            StopScope::Vessel(vessel) => {
                (self.find(vessel).map(|_| StopTarget::Vessel(vessel))?, &[][..])
            }
            StopScope::Requests(requests) => (StopTarget::Requests, requests),
        };
        requests.iter().try_for_each(|&request| self.find(request).map(drop))?;
        let stop = &mut self.warp_buffers.stop;
        (stop.kinds, stop.target) = (kinds, target);
        stop.set_requests(requests);
        Ok(())
    }

    /// Advances a compiled simulation under the stop condition in its buffers, and adds to its events.
    pub(crate) fn advance_ticks(
        &mut self,
        ticks: u64,
        max_work: Option<u64>,
        is_forecast: bool,
    ) -> Result<Warped> {
        let tick_seconds = self.shared.clock.tick;
        // So that its bits follow from the state alone, which is all that a save holds.
        if max_work.is_none() {
            self.warp_buffers.discard_progress();
        }
        self.warp_buffers.resume_progress(&mut self.vessels, tick_seconds);
        self.warp_buffers.thinning_threshold = FEW_EVENTS;
        let warped =
            self.run_rounds(ticks, max_work.map_or(u64::MAX, |work| work.max(1)), is_forecast);
        match warped {
            Ok(Warped { ticks_left: 1.., stopped_by: None, .. }) => {
                self.warp_buffers.suspend_progress(&mut self.vessels, tick_seconds);
            }
            _ => self.warp_buffers.discard_progress(),
        }
        warped
    }

    fn run_rounds(&mut self, ticks: u64, max_work: u64, is_forecast: bool) -> Result<Warped> {
        let mut warped = Warped { ticks_left: ticks, ..Warped::default() };
        let initial_event_count = self.events.list.len();
        let has_stop = self.warp_buffers.stop.kinds != EventKinds::NONE;
        let mut round_work = if has_stop { INITIAL_ROUND_WORK } else { u64::MAX };
        while warped.ticks_left > 0 && warped.work < max_work && warped.stopped_by.is_none() {
            let start_time = self.shared.clock.time();
            // Half of `max_work` is kept for the vessels that have to replay.
            let settings = self.plan_round(warped.ticks_left, round_work.min(max_work / 2));
            let is_round = is_forecast || warped.ticks_left.min(max_work) >= MIN_INTERVAL_TICKS;
            let (ticks, work) = if !is_round {
                self.step(|_| ())?;
                (1, 1)
            } else if warped.work >= max_work - max_work / 4 {
                break;
            } else {
                let may_roll_back = has_stop || max_work != u64::MAX;
                let round =
                    self.run_round(RoundSettings { may_roll_back, is_forecast, ..settings })?;
                let pace = &mut self.warp_buffers.ticks_per_work;
                let is_bounded = max_work != u64::MAX && settings.max_work == max_work / 2;
                if is_bounded && (round.has_replayed || pace.is_some()) {
                    *pace = Some(round.ticks as f64 / round.work as f64);
                }
                round_work = round_work.saturating_mul(ROUND_WORK_GROWTH);
                (round.ticks, round.work)
            };
            warped.ticks += ticks;
            warped.ticks_left -= ticks;
            warped.work += work;
            if self.events.list.len() > initial_event_count {
                let (buffers, directory) = (&mut self.warp_buffers, &self.shared.directory);
                let events = &mut self.events.list[initial_event_count..];
                let first_new = events.partition_point(|event| event.time < start_time);
                let events = &mut events[first_new..];
                if is_round {
                    journal::sort_events(events, &mut buffers.order, (directory, &self.vessels));
                }
                let is_stop = |event: &&_| has_stop && buffers.stop.matches(event, directory);
                warped.stopped_by = events.iter().find(is_stop).copied();
                let (order, threshold) = (&mut buffers.order, &mut buffers.thinning_threshold);
                journal::thin_events_above(&mut self.events.list, order, threshold);
            }
        }
        Ok(warped)
    }

    /// The round that starts now, in which each vessel may do `max_work`.
    fn plan_round(&self, ticks_left: u64, max_work: u64) -> RoundSettings {
        let clock = self.shared.clock;
        let pace = self.warp_buffers.ticks_per_work.filter(|_| max_work < u64::MAX / 2);
        let planned_ticks = pace.map_or(u64::MAX, |ticks_per_work| {
            ((ticks_per_work * PLANNED_WORK_SHARE * max_work as f64) as u64).max(MIN_INTERVAL_TICKS)
        });
        let end_tick = clock.ticks + ticks_left.min(planned_ticks);
        let horizon = clock.ticks + ticks_left;
        RoundSettings { clock, end_tick, horizon, max_work, ..RoundSettings::default() }
    }
}
