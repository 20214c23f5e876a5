//! The phases of all-or-nothing cycles, on which free flows depend.
//!
//! An average leaves a cycling stock where it was, so a validation from there would repeat the
//! same ticks, and miss two cycles that drift slowly past each other. But an all-or-nothing request
//! runs a whole number of times. What its mean count has beyond that is left in its stock, as its phase.

use super::mixing;
use super::run::Run;
use super::statistics::WindowStatistics;
use super::trend::Trend;
use super::tuning::{
    LOCKED_BEAT, MAX_BEAT_ORDER, MIN_BEATS_PER_BLOCK, MIN_PHASE_SWING, NEGLIGIBLE_FRACTION,
};
use crate::flow::Term;

/// Whether two all-or-nothing requests drift past each other too slowly for blocks of `block_ticks`
/// to have seen every relative phase. The cycles of rates f and g beat at p·f ± q·g, modulo 1.
pub(super) fn has_slow_beat(run: &Run, trend: &Trend, block_ticks: u64) -> bool {
    let (variables, flow) = (&run.variables, &run.vessel.flow);
    let requests = variables.requests.iter().zip(&trend.rates[variables.stocks.len()..]);
    let mut rates = requests.filter_map(|(&row, &rate)| {
        let is_cycling = (NEGLIGIBLE_FRACTION..1.0 - NEGLIGIBLE_FRACTION).contains(&rate);
        (is_cycling && flow.get_minimum(row) >= 1.0 - NEGLIGIBLE_FRACTION).then_some(rate)
    });
    let slow_beats = LOCKED_BEAT..MIN_BEATS_PER_BLOCK / block_ticks as f64;
    let orders = || (1..=MAX_BEAT_ORDER).map(f64::from);
    while let Some(first) = rates.next() {
        let sums = rates.clone().flat_map(|second| [second, -second]);
        let sums = sums.flat_map(|second| orders().map(move |order| order * second));
        let mut beats =
            sums.flat_map(|multiple| orders().map(move |order| order * first + multiple));
        if beats.any(|beat| slow_beats.contains(&(beat - beat.round()).abs())) {
            return true;
        }
    }
    false
}

/// Shifts the stocks after an extrapolation of `ticks` at `means`. It does not conserve resources,
/// so the state has to be rolled back. `levels` is scratch, by stock.
pub(super) fn shift_phases(
    run: &mut Run,
    (trend, statistics): (&Trend, &WindowStatistics),
    (means, ticks): (&[f64], f64),
    levels: &mut [f64],
) {
    let (variables, vessel) = (&run.variables, &mut *run.vessel);
    vessel.read_levels(variables, levels);
    let flow = &vessel.flow;
    // The stationary stock that cycles with the term's request.
    let find_stock = |term: &Term| {
        let reached = variables.iter_reached(flow, term).flatten();
        let stationary = reached.filter(|&index| trend.rates[index] == 0.0);
        let get_swing = |index: usize| trend.ranges[index].swing;
        let widest = stationary.max_by(|&a, &b| get_swing(a).total_cmp(&get_swing(b)));
        widest.filter(|&index| get_swing(index) >= MIN_PHASE_SWING * term.units.abs())
    };
    let clamp_to_cycle = |index: usize, level: f64| {
        let (range, last_level) = (&trend.ranges[index], trend.levels[index]);
        level.min(last_level + range.above).max(last_level - range.below)
    };
    for (index, &row) in variables.requests.iter().enumerate() {
        let is_all_or_nothing = flow.get_minimum(row) >= 1.0 - NEGLIGIBLE_FRACTION;
        if !is_all_or_nothing || !statistics.get_flow(index).is_varying() {
            continue;
        }
        let terms = || {
            let terms = variables.iter_limiting_terms(index).map(|term| &variables.terms[term]);
            terms.filter_map(|term| Some((find_stock(term)?, term.units)))
        };
        let compute_misfit = |runs: f64| {
            let misfits = terms().map(|(stock, units)| {
                let level = levels[stock] + runs * units;
                ((level - clamp_to_cycle(stock, level)) / units).abs()
            });
            misfits.sum::<f64>()
        };
        let excess = (means[variables.stocks.len() + index] * ticks).fract();
        let is_rounded_down = compute_misfit(-excess) <= compute_misfit(1.0 - excess);
        let runs = if is_rounded_down { -excess } else { 1.0 - excess };
        for (stock, units) in terms() {
            let (variable, from) = (&variables.stocks[stock], levels[stock]);
            levels[stock] =
                clamp_to_cycle(stock, from + runs * units).clamp(0.0, variable.capacity);
            mixing::move_stock(variable, [from, levels[stock]], 0.0, 1.0, &mut vessel.containers);
        }
    }
    vessel.flow.reset_caches(run.subsystem.groups, &vessel.containers);
}
