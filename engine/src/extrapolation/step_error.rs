//! The error of a step, from the rates measured at its two ends.

use super::extrapolator::StepLimits;
use super::mixing;
use super::trend::Trend;
use super::tuning::{
    MAX_NOISE_ERROR, MAX_RANGE_GROWTH, MAX_SERVED_TOLERANCE, MIN_TICK_ERROR, MIXING_TOLERANCE,
    ROUNDINGS_PER_TICK, SERVED_TOLERANCE_FACTOR, SIGNIFICANT_NOISE_MULTIPLE, SPREAD_WEIGHT,
};
use crate::flow::Variables;

pub(super) struct StepError {
    /// The step's largest error, over what is allowed.
    pub(super) error: f64,
    /// The share of the step after which the first stock reversed, or infinity.
    pub(super) reversal: f64,
    /// A stock has reversed and gained speed, as when a step overshoots an equilibrium.
    pub(super) overshot: bool,
}

/// Compares the `means` of a step of `ticks` from tick `start` with the rates measured at its two ends.
pub(super) fn estimate_step_error(
    (last, means, next): (&Trend, &[f64], &Trend),
    variables: &Variables,
    step_limits: StepLimits,
    start: f64,
    ticks: f64,
) -> StepError {
    let middle = (start + 0.5 * ticks - last.center) / (next.center - last.center);
    let mut step_error = StepError { error: 0.0, reversal: f64::INFINITY, overshot: false };
    for (index, stock) in variables.stocks.iter().enumerate() {
        let (before, after) = (&last.ranges[index], &next.ranges[index]);
        // Throughput is measured from the spread, so a slight one tells little and matters little.
        let weight = (SPREAD_WEIGHT * before.spread.min(after.spread) / stock.capacity).min(1.0);
        if after.spread > 0.0 && before.throughput != after.throughput {
            let levels = [last.levels[index], next.levels[index]];
            let error_estimate =
                mixing::estimate_error(stock, levels, [before.throughput, after.throughput], ticks);
            step_error.error = step_error.error.max(weight * error_estimate / MIXING_TOLERANCE);
        }
    }
    if !step_limits.exact {
        // A step that went too far shows as a rapid return, which averages would all but hide.
        for ((stock, last), next) in variables.stocks.iter().zip(&*last.ranges).zip(&*next.ranges) {
            let max_range = MAX_RANGE_GROWTH * (last.below + last.above)
                + step_limits.tolerance * stock.capacity;
            step_error.error =
                if next.below + next.above > max_range { f64::INFINITY } else { step_error.error };
        }
    }
    let rates = last.rates.iter().zip(&*next.rates).zip(means);
    for (index, ((&from, &to), &mean)) in
        rates.enumerate().filter(|(_, ((a, b), c))| a != b || a != c)
    {
        let deviation = (from + (to - from) * middle - mean).abs() * ticks;
        let speed = from.abs().max(to.abs());
        let distance = speed * (start + ticks);
        let allowed = if let Some(stock) = variables.stocks.get(index) {
            let (level, range) = (next.levels[index], &next.ranges[index]);
            let noise = range.noise.max(last.ranges[index].noise);
            if from * to < 0.0 && (from - to).abs() > SIGNIFICANT_NOISE_MULTIPLE * noise {
                step_error.reversal = step_error.reversal.min(from / (from - to));
                step_error.overshot |= to.abs() > from.abs();
            }
            // An error in a level is an error in when it runs empty or full.
            let [draws, fills] = variables.demands[stock.supply];
            let scale = level.min(stock.capacity - level) + distance + draws.max(fills);
            step_limits.tolerance * scale.min(stock.capacity)
                + (ROUNDINGS_PER_TICK * noise * ticks).min(MAX_NOISE_ERROR * stock.capacity)
                + MIN_TICK_ERROR * (speed.min(stock.capacity) + range.swing)
        } else if index < variables.stocks.len() + variables.requests.len() {
            (SERVED_TOLERANCE_FACTOR * step_limits.tolerance).min(MAX_SERVED_TOLERANCE) * distance
                + MIN_TICK_ERROR
        } else {
            // What is vented follows from the rest.
            continue;
        };
        step_error.error = step_error.error.max(deviation / allowed);
    }
    step_error
}
