//! The numeric factors of extrapolation, each with its unit and reason. *Work* is in ticks of the
//! subsystem.

pub(super) use crate::flow::NEGLIGIBLE_FRACTION;

// Intervals

/// Ticks. In fewer, an extrapolation cannot recover the cost of attempting it.
pub(crate) const MIN_INTERVAL_TICKS: u64 = 128;
/// Ticks after which a subsystem that changes nothing is asleep, whatever came before.
pub(super) const TICKS_TO_SLEEP: u64 = 2;
/// Ticks. Over more, changes too small to wake a subsystem could add up to a visible amount.
pub(super) const MAX_SLEEP_TICKS: u64 = 1 << 20;

// Work

/// Single ticks run for each unit of wasted work, which bounds the overhead at a twelfth.
pub(super) const BACKOFF_FACTOR: u64 = 12;
/// Work of the first batch of attempts: enough for a few extrapolations and their validation.
pub(super) const INITIAL_BATCH_WORK: u64 = 256;
/// Attempts that a batch may waste: enough to bisect down to a change 4,096 times nearer.
pub(super) const MAX_FAILED_ATTEMPTS: u64 = 12;
/// Work that saving, hashing and waking the pipes adds to an extrapolation.
pub(super) const PIPES_EXTRAPOLATION_WORK: u64 = 16;
/// Work below which a suspended run is cheaper to repeat than to save.
pub(super) const MIN_SAVED_WORK: u64 = 64;
/// A suspended probe's work for each real tick. More would hold back the other subsystems, which
/// all advance as far as the slowest.
pub(super) const PROBE_TO_TICK_WORK: u64 = 3;

// Step size

/// Share of the stride that the error estimate allows, so that the next step is seldom rejected.
pub(super) const STRIDE_SAFETY_FACTOR: f64 = 0.8;
/// Shortest worthwhile steps in the stride after a wait, so that it can grow again.
pub(super) const MIN_RETRY_STRIDES: f64 = 4.0;
/// Share of the allowed error below which a step is linear, so a rejection meant a sudden change.
pub(super) const SMOOTH_ERROR: f64 = 1e-3;
/// Spans of the last step over which its slopes still predict the rates.
pub(super) const MAX_SLOPE_REACH: f64 = 4.0;

// Tolerances

/// Share of an amount by which one exact step may be off: a thousand steps stay within the bound.
pub(super) const EXACT_TOLERANCE: f64 = 2e-6;
/// Ticks' worth of error that any step may have, so that short steps are not rejected for rounding.
pub(super) const MIN_TICK_ERROR: f64 = 0.003;
/// Share of a container's capacity by which one step may misplace units within its pool.
pub(super) const MIXING_TOLERANCE: f64 = 1e-3;
/// Per share of capacity. The throughput measured from a spread under a millionth is mostly noise.
pub(super) const SPREAD_WEIGHT: f64 = 1e6;
/// Share of a pool's capacity. Containers that differ by less are equally full.
pub(super) const MIN_SPREAD: f64 = 1e-11;
/// Multiple of the tolerance where every stock moves one way, so that no error feeds back.
pub(super) const ONE_WAY_TOLERANCE_FACTOR: f64 = 10.0;
/// Multiple of the tolerance for `served`, which no tick reads.
pub(super) const SERVED_TOLERANCE_FACTOR: f64 = 10.0;
/// Share of `served` by which one step may be off: a tenth of the documented bound.
pub(super) const MAX_SERVED_TOLERANCE: f64 = 5e-4;
/// Share of a stock's capacity that one step may put down to rounding.
pub(super) const MAX_NOISE_ERROR: f64 = 1e-4;

// Rounding and conservation

/// Roundings that an amount goes through in a tick, besides one for each instruction.
pub(super) const ROUNDINGS_PER_TICK: f64 = 16.0;
/// Multiple of the noise above which a change is real: four times [`ROUNDINGS_PER_TICK`].
pub(super) const SIGNIFICANT_NOISE_MULTIPLE: f64 = 64.0;
/// Share of a tick's demand. A rate that only approaches 0 must not keep steps short for ever.
pub(super) const NEGLIGIBLE_RATE: f64 = 1e-24;
/// Share of the units moved that is no more than rounding.
pub(super) const ROUNDING: f64 = 1e-13;
/// Share of the units moved and stored that one step may leave unbalanced: a thousandth of the
/// documented bound.
pub(super) const MAX_IMBALANCE: f64 = 1e-12;
/// Share of [`ROUNDING`] at which conjugate gradients stop, so that the result passes as balanced.
pub(super) const SOLVER_TOLERANCE: f64 = 0.01;
/// Share of a flow's distance from its bounds. A larger imbalance is no measurement error.
pub(super) const MAX_ADJUSTMENT: f64 = 0.02;

// Averages

/// Work of one block at first. It doubles until the averages are accurate enough.
pub(super) const INITIAL_BLOCK_WORK: u64 = 2048;
/// Share of an amount by which one averaged step may be off.
pub(super) const AVERAGE_TOLERANCE: f64 = 5e-5;
/// Share of a request's rate by which a window's halves may differ: a tenth of the documented bound.
pub(super) const MAX_RATE_DISAGREEMENT: f64 = 5e-4;
/// Ticks. Every period of pipes up to 8 divides it.
pub(super) const PIPES_PERIOD: u64 = 840;
/// Attempts at one block length, after which a longer one may do better.
pub(super) const MAX_WINDOW_ATTEMPTS: u32 = 8;
/// Blocks that must remain for two windows and a step as long as both.
pub(super) const MIN_BLOCKS_REMAINING: u64 = 12;
/// Swings. The drift that one incomplete cycle can add to a block's mean, times its cycles.
pub(super) const DRIFT_PER_CYCLE: f64 = 4.0;
/// Share of a swing. A larger drift in one block is real, however few the cycles.
pub(super) const MAX_APPARENT_DRIFT: f64 = 0.02;
/// Share of the apparent drift that counts as noise, for halves that agree by chance.
pub(super) const NOISE_PER_DRIFT: f64 = 0.1;
/// Share of a swing by which an averaged step may be off, as any point of a cycle is right.
pub(super) const SWING_TOLERANCE: f64 = 0.01;
/// Multiple of a stock's range. A wider range after a step is its return from an overshoot.
pub(super) const MAX_RANGE_GROWTH: f64 = 1.25;
/// Share of a stock's capacity by which the noise of its rate may move it in one averaged step.
pub(super) const LEVEL_TOLERANCE: f64 = 2e-4;
/// Multiple of a block's expected work, beyond which the subsystem has changed under the window.
pub(super) const MAX_BLOCK_WORK_FACTOR: u64 = 4;
/// Share of the ticks to an expected change that one averaged step covers. The rest allows for the
/// error of its rates, so that the validation does not meet the change.
pub(super) const AVERAGE_REACH_SHARE: f64 = 0.999;
/// Ticks. With free flows, a step is at most the square of its window's length over this, so a
/// longer warp looks longer for slow changes of pattern.
pub(super) const FREE_STEP_DIVISOR: f64 = 1.0;
/// Units from empty or full within which pipes can hold a container: six ticks of a full pipe.
pub(super) const PIPED_BOUND_DISTANCE: f64 = 1.0;
/// Samples of the pipes in a block. Two sets of a stationary value miss each other 3 times in 10^9.
pub(super) const PIPE_SAMPLES: u64 = 16;
/// Share of a request's amount in one tick. A stock that swings by less does not time that request.
pub(super) const MIN_PHASE_SWING: f64 = 0.5;

// Ruling out coincidences

/// The largest multiple of a cycle's rate in a beat. One of orders p and q moves a rate by about
/// 1 / (p·q·π²), which beyond this is inside the documented bound.
pub(super) const MAX_BEAT_ORDER: u8 = 6;
/// Beats in a block. With fewer, the halves of a window can agree and both be unrepresentative.
pub(super) const MIN_BEATS_PER_BLOCK: f64 = 2.0;
/// Beats per tick. Cycles whose rates differ by less are locked, as far as rounding can tell.
pub(super) const LOCKED_BEAT: f64 = 1e-12;
/// Cycles on one stock whose joint extremes a window comes near: one that fills and one that draws.
pub(super) const SEEN_CYCLES: f64 = 2.0;
/// Swings by which a stock may pass its extremes in a window, even with no further cycles.
pub(super) const MIN_UNSEEN_SWINGS: f64 = 0.25;
/// Ticks of interval arithmetic. From the observed extreme, an invariant shows after one or two.
pub(super) const FIXED_POINT_ITERATIONS: usize = 4;
/// Share of `stop_delay`. A free flow that has stalled for longer may stop on a coincidence.
pub(super) const MAX_FREE_STOP_PROGRESS: f64 = 0.5;
