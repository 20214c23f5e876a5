//! Extrapolating along a trend, and validating the result.
//!
//! A *step* goes as far as the trend can hold. The subsystem is then measured again on real ticks,
//! and the step stands only if they do what they did before it, at the rates expected. The states in
//! which ticks do one same thing form a convex set, so what holds at both ends has held in between.

use super::conservation::ConservationSolver;
use super::mixing;
use super::run::Run;
use super::step_error::estimate_step_error;
use super::trend::Trend;
use super::tuning::{
    AVERAGE_REACH_SHARE, MAX_SLOPE_REACH, MIN_RETRY_STRIDES, SMOOTH_ERROR, STRIDE_SAFETY_FACTOR,
};
use crate::flow::{StockKind, Variables};
use crate::model::{THOUSANDTHS_PER_UNIT, convert_to_units};
use bumpalo::Bump;
use bytemuck::cast_slice_mut;

/// The limits of the steps of one way to measure.
#[derive(Clone, Copy)]
pub(super) struct StepLimits {
    /// A step is a multiple of this many ticks, and at least `min_ticks`.
    pub(super) period: u64,
    pub(super) min_ticks: u64,
    /// The ticks of a measurement after a step.
    pub(super) validation_ticks: u64,
    /// The share of an amount by which one step may be off.
    pub(super) tolerance: f64,
    /// Its trends are exact, and are not averages.
    pub(super) exact: bool,
}

/// A planned extrapolation, at the rates in [`Extrapolator::means`].
#[derive(Clone, Copy)]
pub(super) struct Step {
    start_tick: u64,
    ticks: u64,
    uses_slopes: bool,
    /// Nothing but an expected change or the time asked for limits it.
    pub(super) reached_limit: bool,
    /// No stock moves, so every period starts from the same state and it needs no validation.
    pub(super) is_at_rest: bool,
}

impl Step {
    pub(super) fn get_end_tick(&self) -> u64 {
        self.start_tick + self.ticks
    }
}

/// What earlier steps have shown.
#[derive(Clone, Copy)]
pub(super) struct ExtrapolatorState {
    /// The tick at which the trend was complete.
    pub(super) measured_tick: Option<u64>,
    /// The ticks over which the slopes were measured, or 0 if they are no guide.
    slope_span: f64,
    /// The longest step that should be accurate enough.
    stride: f64,
    /// A tick by which the trend is known to have ended.
    trend_end: Option<u64>,
    /// By how much the next rejection may cut the stride.
    shrink_factor: f64,
}

impl ExtrapolatorState {
    const INITIAL: Self = Self {
        measured_tick: None,
        slope_span: 0.0,
        stride: f64::INFINITY,
        trend_end: None,
        shrink_factor: 2.0,
    };
}

pub(super) struct Extrapolator<'a> {
    /// Measured before a step, and after it.
    pub(super) trend: Trend<'a>,
    pub(super) next: Trend<'a>,
    conservation: ConservationSolver<'a>,
    /// How fast the rates changed over the last step.
    slopes: &'a mut [f64],
    /// The rates of the planned step.
    pub(super) means: &'a mut [f64],
    pub(super) state: ExtrapolatorState,
}

impl<'a> Extrapolator<'a> {
    pub(super) const BYTES_PER_VARIABLE: usize = 2 * Trend::BYTES_PER_VARIABLE
        + ConservationSolver::BYTES_PER_VARIABLE
        + 2 * size_of::<f64>();

    /// In ticks: what a measurement costs besides its ticks, and what an extrapolation costs.
    pub(super) const MEASUREMENT_WORK: u64 = 2;
    pub(super) const EXTRAPOLATION_WORK: u64 = 4;

    pub(super) fn new(variables: &Variables, scratch: &'a Bump) -> Self {
        let count = variables.stocks.len() + variables.count_flows();
        Self {
            trend: Trend::new(variables, scratch),
            next: Trend::new(variables, scratch),
            conservation: ConservationSolver::new(variables, scratch),
            slopes: scratch.alloc_slice_fill_copy(count, 0.0),
            means: scratch.alloc_slice_fill_copy(count, 0.0),
            state: ExtrapolatorState::INITIAL,
        }
    }

    pub(super) fn reset(&mut self) {
        self.state = ExtrapolatorState::INITIAL;
    }

    /// Takes `trend` as measured up to the run's tick, with no step before it.
    pub(super) fn accept_measurement(&mut self, run: &Run) {
        self.conservation.balance_rates(&mut self.trend, &run.variables);
        (self.state.measured_tick, self.state.slope_span) = (Some(run.get_tick()), 0.0);
    }

    /// Plans a step from the end of the last measurement that, with its validation, ends by `until`.
    /// If none is worthwhile, the error is the number of ticks to run before another attempt.
    pub(super) fn plan_step(
        &mut self,
        run: &Run,
        step_limits: StepLimits,
        until: u64,
    ) -> Result<Step, u64> {
        let start_tick = self.state.measured_tick.ok_or(0_u64)?;
        let StepLimits { period, min_ticks, exact, .. } = step_limits;
        self.means.copy_from_slice(self.trend.rates);
        let is_at_rest =
            exact && self.means[..run.variables.stocks.len()].iter().all(|&rate| rate == 0.0);
        let validation_ticks = if is_at_rest { 0 } else { step_limits.validation_ticks };
        let round_to_periods = |ticks: f64| ticks as u64 / period * period;
        let compute_reach = |this: &Self| {
            let share = if exact { 1.0 } else { AVERAGE_REACH_SHARE };
            share * this.trend.compute_reach(run, this.means) - (validation_ticks + period) as f64
        };
        let available_ticks =
            compute_reach(self).min(until.saturating_sub(start_tick + validation_ticks) as f64);
        let state = &mut self.state;
        state.trend_end = state.trend_end.filter(|&trend_end| trend_end > start_tick);
        let bisection =
            state.trend_end.map_or(f64::INFINITY, |end| (end - start_tick) as f64 / 2.0);
        let max_ticks = if is_at_rest { f64::INFINITY } else { state.stride.min(bisection) };
        let ticks = round_to_periods(available_ticks.min(max_ticks).min(self.trend.max_ticks));
        let reached_limit = ticks == round_to_periods(available_ticks);
        if ticks < min_ticks {
            state.measured_tick = None;
            state.stride = state.stride.max(MIN_RETRY_STRIDES * min_ticks as f64);
            // If a change is at hand, the next measurement should start after it.
            let ahead =
                if reached_limit { available_ticks + (2 * period) as f64 } else { ticks as f64 };
            let is_steady = self.trend.max_ticks > 0.0;
            return Err(if is_steady { (ahead + validation_ticks as f64) as u64 } else { 0 });
        }
        let step = Step { start_tick, ticks, uses_slopes: false, reached_limit, is_at_rest };
        if !is_at_rest && self.apply_slopes(&run.variables, step) {
            let reach = round_to_periods(compute_reach(self));
            if reach >= min_ticks.max(ticks / 2) {
                return Ok(Step { ticks: ticks.min(reach), uses_slopes: true, ..step });
            }
        }
        self.means.copy_from_slice(self.trend.rates);
        Ok(step)
    }

    /// Moves the means to the middle of a step, along the slopes. Returns false if they are no guide.
    fn apply_slopes(&mut self, variables: &Variables, step: Step) -> bool {
        let ahead = (step.start_tick as f64 + 0.5 * step.ticks as f64) - self.trend.center;
        if ahead > MAX_SLOPE_REACH * self.state.slope_span {
            return false;
        }
        self.means.iter_mut().zip(&*self.slopes).for_each(|(mean, slope)| *mean += slope * ahead);
        let (fractions, vents) =
            self.means[variables.stocks.len()..].split_at(variables.requests.len());
        fractions.iter().all(|fraction| (0.0..=1.0).contains(fraction))
            && vents.iter().all(|&units| units >= 0.0)
    }

    /// Returns whether a step stands, given `next` if `is_measured`, and sets the next step's limits.
    /// The run is at the end of that measurement.
    pub(super) fn judge_step(
        &mut self,
        run: &Run,
        step_limits: StepLimits,
        step: Step,
        is_measured: bool,
    ) -> bool {
        let (state, ticks) = (&mut self.state, step.ticks as f64);
        let is_comparable =
            is_measured && self.next.signature == self.trend.signature && self.next.max_ticks > 0.0;
        let step_error = is_comparable.then(|| {
            self.conservation.balance_rates(&mut self.next, &run.variables);
            let rates = (&self.trend, &*self.means, &self.next);
            estimate_step_error(rates, &run.variables, step_limits, step.start_tick as f64, ticks)
        });
        let scale = step_error.as_ref().map_or(0.0, |step_error| {
            let error = step_error.error;
            let root = if step.uses_slopes { libm::cbrt(error) } else { error.sqrt() };
            (STRIDE_SAFETY_FACTOR / root).min(step_error.reversal)
        });
        let Some(step_error) = step_error.filter(|error| error.error <= 1.0 && !error.overshot)
        else {
            state.stride = ticks * scale.max(1.0 / state.shrink_factor);
            state.trend_end = Some(run.get_tick().max(step.get_end_tick()));
            state.shrink_factor *= state.shrink_factor;
            return false;
        };
        let keeps_stride = scale >= 1.0 && step.reached_limit;
        state.stride = (ticks * scale).max(if keeps_stride { state.stride } else { 0.0 });
        // Steady curvature, and no sudden change, is what rejected the longer step.
        state.trend_end = state.trend_end.filter(|_| step_error.error < SMOOTH_ERROR);
        let center_distance = self.next.center - self.trend.center;
        for ((slope, next), last) in
            self.slopes.iter_mut().zip(&*self.next.rates).zip(&*self.trend.rates)
        {
            *slope = (next - last) / center_distance;
        }
        state.slope_span = if step_error.reversal.is_finite() { 0.0 } else { center_distance };
        std::mem::swap(&mut self.trend, &mut self.next);
        (state.measured_tick, state.shrink_factor) = (Some(run.get_tick()), 2.0);
        true
    }

    /// Takes an exact step. The run is at its start.
    pub(super) fn extrapolate(&mut self, run: &mut Run, step: Step, period: u64) {
        let (length, stocks) = (step.ticks as f64, run.variables.stocks);
        let (rates, flows) = self.means.split_at(stocks.len());
        let targets = self.next.levels.iter_mut().zip(&*self.trend.levels).zip(rates).zip(stocks);
        for (((target, level), rate), stock) in targets {
            *target = (level + rate * length).clamp(0.0, stock.capacity);
        }
        self.apply(run, self.trend.levels, flows, step.ticks);
        if let Some(window) = &mut run.window {
            let cycle = self.trend.statistics.as_ref().filter(|_| period > 1);
            let cycle = cycle.map(|cycle| (cycle, period as f64));
            window.add_extrapolation((run.vessel, &run.variables), flows, length, cycle);
        }
    }

    /// Takes the next `ticks` of an averaged step, from wherever in it the run is. Returns false, and
    /// does nothing, if that would pass a bound. `levels` is scratch, by stock.
    pub(super) fn extrapolate_average(
        &mut self,
        run: &mut Run,
        step: Step,
        ticks: u64,
        levels: &mut [f64],
    ) -> bool {
        let (variables, length) = (&run.variables, ticks as f64);
        let offset = (run.get_tick() - step.start_tick) as f64 + 0.5 * (length - step.ticks as f64);
        let offset = if self.state.slope_span > 0.0 { offset } else { 0.0 };
        for ((rate, mean), slope) in self.next.rates.iter_mut().zip(&*self.means).zip(&*self.slopes)
        {
            *rate = mean + slope * offset;
        }
        let (rates, flows) = self.next.rates.split_at(levels.len());
        run.vessel.read_levels(variables, levels);
        for ((target, level), rate) in self.next.levels.iter_mut().zip(&*levels).zip(rates) {
            *target = level + rate * length;
        }
        round_piped_changes(run, levels, self.next.levels);
        let mut targets = self.next.levels.iter().zip(variables.stocks);
        let is_in_bounds = targets.all(|(target, stock)| (0.0..=stock.capacity).contains(target))
            && length
                <= run.vessel.flow.compute_counter_reach(variables, flows, run.limits.seconds);
        if is_in_bounds {
            self.apply(run, levels, flows, ticks);
        }
        is_in_bounds
    }

    /// Moves the stocks from `levels` to those in `next`, and counts `ticks` at these mean flows.
    fn apply(&self, run: &mut Run, levels: &[f64], flows: &[f64], ticks: u64) {
        let (variables, vessel, length) = (&run.variables, &mut *run.vessel, ticks as f64);
        let moves = levels.iter().zip(&*self.next.levels).zip(&*self.trend.ranges);
        for (((&from, &to), range), stock) in moves.zip(variables.stocks) {
            match stock.kind {
                StockKind::PipeStore(index) => {
                    vessel.pipes.segments.set_linear_store(index as usize, to)
                }
                _ => mixing::move_stock(
                    stock,
                    [from, to],
                    range.throughput,
                    length,
                    &mut vessel.containers,
                ),
            }
        }
        if run.subsystem.has_pipes() {
            vessel.pipes.segments.level_open_valves(&mut vessel.containers);
        }
        let subsystem = (run.subsystem.groups, variables);
        vessel.flow.extrapolate(subsystem, &vessel.containers, flows, length, run.limits.seconds);
        run.progress.ticks += ticks;
    }

    pub(super) fn visit_state(&mut self, visit: &mut impl FnMut(&mut [u8])) {
        self.trend.visit_state(visit);
        self.next.visit_state(visit);
        visit(cast_slice_mut(self.slopes));
        visit(cast_slice_mut(self.means));
    }
}

/// Pipes move whole thousandths, so a tank that only they use has to change by whole ones, or it
/// could never run quite empty or full. Another container of the resource takes the difference.
fn round_piped_changes(run: &Run, levels: &[f64], targets: &mut [f64]) {
    let (variables, flow) = (&run.variables, &run.vessel.flow);
    let is_reached = |index: usize| {
        let supply = variables.stocks[index].supply;
        let mut terms = variables
            .terms
            .iter()
            .filter(|term| term.supply as usize == supply && term.units != 0.0);
        terms.any(|term| variables.iter_reached(flow, term).any(|run| run.contains(&index)))
    };
    let mut start = 0;
    for stocks in variables.stocks.chunk_by(|a, b| a.supply == b.supply) {
        let (indices, mut remainder, mut last_rounded) = (start..start + stocks.len(), 0.0, None);
        start = indices.end;
        for (index, stock) in indices.clone().zip(stocks) {
            if stock.is_one_container() && targets[index] != levels[index] && !is_reached(index) {
                let change = targets[index] - levels[index] + remainder;
                let rounded = convert_to_units((change * THOUSANDTHS_PER_UNIT).round());
                (targets[index], remainder) = (levels[index] + rounded, change - rounded);
                last_rounded = Some(index);
            }
        }
        let Some(last_rounded) = last_rounded else { continue };
        let has_capacity = |&index: &usize| {
            let range = 0.0..=variables.stocks[index].capacity;
            range.contains(&(targets[index] + remainder)) && is_reached(index)
        };
        // One that is held at a bound would spend the difference at once, like a step that went too far.
        let get_slack =
            |&index: &usize| targets[index].min(variables.stocks[index].capacity - targets[index]);
        let candidates = indices.clone().filter(has_capacity);
        let absorbing =
            candidates.max_by(|a, b| get_slack(a).total_cmp(&get_slack(b))).unwrap_or(last_rounded);
        targets[absorbing] += remainder;
    }
}
