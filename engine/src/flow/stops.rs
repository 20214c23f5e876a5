//! The `Stopped` event: timing how long a shortage has kept a request's fraction at 0.
//!
//! A request is *stalled* while that is so. Its stored outcome has the `TIMING` bit until its
//! `stop_delay` has passed. A new outcome never has that bit, so the two differ, and the runner comes
//! here on each of those ticks. Once the request has stopped, it costs a tick nothing.

use super::Flow;
use super::requests::RequestRow;
use super::runner::Runner;
use super::status::Outcome;
use crate::error::{Result, check_non_negative};

/// Of a tick: more than the rounding in a sum of days of ticks.
pub(super) const DELAY_TOLERANCE: f64 = 1e-3;

pub(super) fn check_stop_delay(seconds: f64) -> Result<f64> {
    check_non_negative("a request's stop_delay", seconds)
}

impl Runner<'_> {
    /// Advances or resets a request's timer for a tick whose outcome is `new` and whose stored
    /// outcome was `old`. Returns the outcome to store.
    pub(super) fn update_stop_timer(
        &mut self,
        row: RequestRow,
        old: Outcome,
        new: Outcome,
    ) -> Outcome {
        let stalled_seconds = &mut self.cold.stalled_seconds[row];
        if new.is_stalled() && !old.is_stopped() {
            *stalled_seconds += self.seconds;
            if *stalled_seconds < self.cold.stop_delay[row] - DELAY_TOLERANCE * self.seconds {
                return new.with_timing();
            }
            self.event_buffer.push_stopped(row);
        }
        *stalled_seconds = 0.0;
        new
    }
}

impl Flow {
    /// A request that has stopped already stays so. One that is being timed goes by the new delay.
    pub(crate) fn set_stop_delay(&mut self, row: RequestRow, seconds: f64) -> Result<()> {
        self.requests.stop_delay[row] = check_stop_delay(seconds)?;
        Ok(())
    }
}
