//! The timers of the `Stopped` event, across an extrapolation and in a forecast.

use super::Flow;
use super::fast_path::shortcut;
use super::requests::RequestRow;
use super::status::Outcome;
use super::stops::DELAY_TOLERANCE;

impl Flow {
    /// Whether a shortage keeps a request at 0 and its `stop_delay` has yet to pass.
    #[inline]
    pub(crate) fn is_timing_stop(&self, row: RequestRow) -> bool {
        Outcome(self.requests.outcome[row]).is_timing()
    }

    /// Seconds until the request raises `Stopped`, if its fraction stays 0.
    pub(crate) fn get_seconds_to_stop(&self, row: RequestRow) -> f64 {
        self.requests.stop_delay[row] - self.requests.stalled_seconds[row]
    }

    /// The share of its `stop_delay` that has passed, or infinity once the request has stopped.
    #[inline]
    pub(crate) fn get_stop_progress(&self, row: RequestRow) -> f64 {
        match Outcome(self.requests.outcome[row]) {
            outcome if outcome.is_timing() => {
                self.requests.stalled_seconds[row] / self.requests.stop_delay[row]
            }
            outcome if outcome.is_stalled() => f64::INFINITY,
            _ => 0.0,
        }
    }

    /// Counts `seconds` more at a fraction of 0, fewer than [`Flow::get_seconds_to_stop`].
    pub(super) fn advance_stop_timer(&mut self, row: RequestRow, seconds: f64) {
        self.requests.stalled_seconds[row] += seconds;
    }

    /// The ticks at a fraction of 0 before the one that raises `Stopped`.
    pub(crate) fn count_ticks_before_stop(&self, row: RequestRow, tick_seconds: f64) -> f64 {
        (self.requests.stop_delay[row] / tick_seconds - DELAY_TOLERANCE).ceil().max(1.0) - 1.0
    }

    /// Has each request that is short raise `Starved` again in the next tick, and each that has
    /// stopped raise `Stopped` again. Timers that are running go on.
    pub(crate) fn rearm_shortage_events(&mut self) {
        let requests = &mut self.requests;
        for row in 0..requests.id.len() {
            let outcome = std::mem::replace(&mut requests.outcome[row], Outcome::IDLE.0);
            if requests.runs[row] == 0 {
                requests.stalled_seconds[row] = 0.0;
            } else if Outcome(outcome).is_stopped() {
                requests.stalled_seconds[row] = requests.stop_delay[row];
            }
        }
        self.steps.shortcut.fill(shortcut::NONE);
        self.invalidate_rates();
    }
}
