//! Simulated time.

use crate::error::{Result, check_finite, check_non_negative, check_number};

/// The most ticks that a clock counts.
pub(crate) const MAX_CLOCK_TICKS: u64 = 1 << 62;
/// The most ticks in one warp or forecast. Up to here a count of ticks is exact as a float.
pub(crate) const MAX_WARP_TICKS: u64 = 1 << 53;

/// A world's time, counted in ticks so that it does not drift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// Seconds in one tick.
    pub tick: f64,
    /// Ticks run so far.
    pub ticks: u64,
    /// The time less `ticks × tick`, in seconds: 0 unless the tick's length has changed.
    pub offset: f64,
    /// Seconds short of a whole tick that the last warp left for the next.
    pub carry: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self { tick: 0.02, ticks: 0, offset: 0.0, carry: 0.0 }
    }
}

crate::storage::plain_state!(Clock);

impl Clock {
    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.offset + self.ticks as f64 * self.tick
    }

    /// The tick, counted from 0, at whose start something due at `time` happens.
    pub(crate) fn tick_at(&self, time: f64) -> u64 {
        ((time - self.offset) / self.tick).round() as u64
    }

    /// The whole ticks in `seconds`. One that is short by no more than rounding counts.
    pub(crate) fn count_whole_ticks(&self, seconds: f64) -> f64 {
        (seconds / self.tick + 1e-6).floor()
    }

    /// The same time, with ticks of `tick` seconds from now on.
    pub(crate) fn with_tick_length(self, tick: f64) -> Self {
        Self { tick, offset: self.offset + self.ticks as f64 * (self.tick - tick), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_valid = (1e-9..=1e9).contains(&self.tick);
        check_number("the tick's length", self.tick, is_valid, "from 1e-9 to 1e9 seconds")?;
        let is_valid = self.ticks <= MAX_CLOCK_TICKS;
        check_number("the tick count", self.ticks as f64, is_valid, "at most 2^62")?;
        check_finite("the clock's offset", self.offset)?;
        check_non_negative("the time carried over", self.carry).map(drop)
    }
}
