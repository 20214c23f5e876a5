//! A *trend* is how fast each variable of a subsystem moves, as measured on real ticks.

use super::mixing;
use super::run::Run;
use super::statistics::WindowStatistics;
use super::tuning::ROUNDINGS_PER_TICK;
use crate::flow::{StockKind, Variables};
use crate::model::{ContainerRow, THOUSANDTHS_PER_UNIT, convert_to_units};
use crate::storage::mix_hash;
use bumpalo::Bump;
use bytemuck::{Pod, Zeroable, bytes_of_mut, cast_slice_mut};

/// What is known of one stock at the end of a measurement.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct VariableRange {
    /// How far below and above its last level it went.
    pub(super) below: f64,
    pub(super) above: f64,
    /// How much of that was oscillation.
    pub(super) swing: f64,
    /// Units a tick by which its rate may be off.
    pub(super) noise: f64,
    /// Its level and spread at the start, until [`Trend::finish`]. See [`mixing`].
    start: f64,
    pub(super) spread: f64,
    pub(super) throughput: f64,
}

pub(super) struct Trend<'a> {
    /// Per tick: the stocks' changes, then the flows.
    pub(super) rates: &'a mut [f64],
    /// By stock.
    pub(super) levels: &'a mut [f64],
    pub(super) ranges: &'a mut [VariableRange],
    /// By supply: the smaller of what goes in and what goes out in a tick.
    pub(super) turnover: &'a mut [f64],
    /// The ticks of a cycle, if it has several.
    pub(super) statistics: Option<WindowStatistics<'a>>,
    /// A hash of all that has to be the same before and after an extrapolation.
    pub(super) signature: u64,
    /// The middle of the measurement, in ticks.
    pub(super) center: f64,
    /// The most ticks for which it can be trusted: 0 if it is not steady.
    pub(super) max_ticks: f64,
}

impl<'a> Trend<'a> {
    pub(super) const BYTES_PER_VARIABLE: usize =
        3 * size_of::<f64>() + size_of::<VariableRange>() + WindowStatistics::BYTES_PER_VARIABLE;

    pub(super) fn new(variables: &Variables, scratch: &'a Bump) -> Self {
        Self {
            rates: scratch
                .alloc_slice_fill_copy(variables.stocks.len() + variables.count_flows(), 0.0),
            levels: scratch.alloc_slice_fill_copy(variables.stocks.len(), 0.0),
            ranges: scratch.alloc_slice_fill_default(variables.stocks.len()),
            turnover: scratch.alloc_slice_fill_copy(variables.demands.len(), 0.0),
            statistics: None,
            signature: 0,
            center: 0.0,
            max_ticks: 0.0,
        }
    }

    /// Starts a measurement.
    pub(super) fn begin(&mut self, run: &mut Run) {
        let (variables, containers) = (&run.variables, &run.vessel.containers);
        run.vessel.read_levels(variables, self.levels);
        for ((range, &start), stock) in
            self.ranges.iter_mut().zip(&*self.levels).zip(variables.stocks)
        {
            let mixes = matches!(stock.kind, StockKind::Pool(_))
                && variables.demands[stock.supply].iter().all(|&units| units > 0.0);
            let spread = if mixes { mixing::compute_spread(stock, start, containers) } else { 0.0 };
            *range = VariableRange { start, spread, ..VariableRange::default() };
        }
        (self.signature, self.center) = (run.compute_pipes_hash(), run.get_tick() as f64);
    }

    /// Ends a measurement with each stock's mean rate over all of it. `hash` is of what its requests
    /// did. Returns whether the pipes are back in the state that they started in.
    pub(super) fn finish(&mut self, run: &mut Run, hash: u64) -> bool {
        let (variables, containers) = (&run.variables, &run.vessel.containers);
        let ticks = run.get_tick() as f64 - self.center;
        run.vessel.read_levels(variables, self.levels);
        let stocks =
            self.ranges.iter_mut().zip(&mut *self.rates).zip(&*self.levels).zip(variables.stocks);
        for (((range, rate), &level), stock) in stocks {
            let mut change = level - range.start;
            range.noise = f64::EPSILON * level.max(range.start);
            // Pipes move whole thousandths, and a tank has to be left with whole ones.
            let whole = if stock.is_one_container() {
                convert_to_units((change * THOUSANDTHS_PER_UNIT).round())
            } else {
                0.0
            };
            if (change - whole).abs() <= ROUNDINGS_PER_TICK * range.noise {
                change = whole;
            }
            *rate = change / ticks;
            if range.spread > 0.0 {
                let spreads = [range.spread, mixing::compute_spread(stock, level, containers)];
                range.throughput =
                    mixing::estimate_throughput(stock, [range.start, level], spreads, ticks);
            }
        }
        let repeats = self.signature == run.compute_pipes_hash();
        self.signature = mix_hash(self.signature, hash);
        (self.center, self.max_ticks) = (self.center + 0.5 * ticks, f64::INFINITY);
        repeats
    }

    /// Notes how far each stock strayed in the statistics of the measurement.
    pub(super) fn record_extremes(&mut self, statistics: &WindowStatistics) {
        for (range, variable) in self.ranges.iter_mut().zip(&*statistics.by_variable) {
            (range.below, range.above) =
                (variable.value - variable.low, variable.high - variable.value);
            range.swing =
                (variable.high - variable.low).min(0.5 * (variable.travel - variable.value.abs()));
        }
    }

    /// Ticks at these rates until a stock nears empty or full, a total runs out or a request stops.
    pub(super) fn compute_reach(&self, run: &Run, rates: &[f64]) -> f64 {
        let (variables, mut reach) = (&run.variables, f64::INFINITY);
        let stocks = variables.stocks.iter().zip(&*self.ranges).zip(&*self.levels).zip(rates);
        for (((stock, range), &level), &rate) in stocks.filter(|(_, rate)| **rate != 0.0) {
            let distance =
                if rate < 0.0 { level - range.below } else { stock.capacity - level - range.above };
            // Within a tick it may go as much nearer as goes in and out.
            let margin = self.turnover[stock.supply];
            reach = reach.min(
                if distance > 2.0 * margin { distance - margin } else { distance } / rate.abs(),
            );
        }
        if run.subsystem.has_pipes() {
            reach = reach.min(self.compute_valve_reach(run, rates));
        }
        let flows = &rates[variables.stocks.len()..];
        reach.min(run.vessel.flow.compute_counter_reach(variables, flows, run.limits.seconds))
    }

    /// Ticks at these rates until the levels on the two sides of a closed check valve meet. Without
    /// it, only a series of rejected steps would find that tick.
    fn compute_valve_reach(&self, run: &Run, rates: &[f64]) -> f64 {
        let (stocks, slots) = (run.variables.stocks, &*run.vessel.containers.rows.slot);
        // A container's stock: its level, rate and noise, as shares of its capacity.
        let get_fill = |row: ContainerRow| {
            let index = stocks.partition_point(|stock| stock.slots.end <= slots[row] as usize);
            let stock = stocks.get(index).filter(|stock| stock.capacity > 0.0)?;
            Some(
                [self.levels[index], rates[index], self.ranges[index].noise]
                    .map(|units| units / stock.capacity),
            )
        };
        let compute_ticks = |[behind, ahead]: [ContainerRow; 2]| {
            let (behind, ahead) = (get_fill(behind)?, get_fill(ahead)?);
            let (gap, closing_rate) = (ahead[0] - behind[0], behind[1] - ahead[1]);
            let noise = ROUNDINGS_PER_TICK * (behind[2] + ahead[2]);
            (gap > noise && closing_rate > noise).then(|| gap / (closing_rate + noise))
        };
        let valves = run.vessel.pipes.segments.iter_closed_valves();
        valves.filter_map(compute_ticks).fold(f64::INFINITY, f64::min)
    }

    /// Visits all but `statistics`.
    pub(super) fn visit_state(&mut self, visit: &mut impl FnMut(&mut [u8])) {
        for column in [&mut self.rates, &mut self.levels, &mut self.turnover] {
            visit(cast_slice_mut(column));
        }
        visit(cast_slice_mut(self.ranges));
        visit(bytes_of_mut(&mut self.signature));
        visit(bytes_of_mut(&mut self.center));
        visit(bytes_of_mut(&mut self.max_ticks));
    }
}
