//! Following every variable of a subsystem over many ticks.

use super::tuning::NEGLIGIBLE_FRACTION;
use crate::flow::{Flow, Variables};
use crate::vessel::Vessel;
use bumpalo::Bump;
use bytemuck::{Pod, Zeroable, bytes_of_mut, cast_slice_mut};

/// A window has this many blocks of equal length.
pub(super) const BLOCKS: usize = 3;

/// The statistics of one variable. Its *value* is a stock's change since the start, or a flow's sum.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct VariableStatistics {
    pub(super) value: f64,
    /// The value summed over the ticks of each block.
    pub(super) areas: [f64; BLOCKS],
    /// The extremes of a stock's value, or of a flow in one tick.
    pub(super) low: f64,
    pub(super) high: f64,
    /// The distance that a stock has gone, up and down.
    pub(super) travel: f64,
}

impl VariableStatistics {
    const START: Self = Self {
        value: 0.0,
        areas: [0.0; BLOCKS],
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        travel: 0.0,
    };

    /// Its rate over the first two blocks and over the last two.
    pub(super) fn compute_rates(&self, block_ticks: f64) -> [f64; 2] {
        [0, 1]
            .map(|first| (self.areas[first + 1] - self.areas[first]) / (block_ticks * block_ticks))
    }

    /// Of a request: it never ran.
    pub(super) fn is_always_zero(&self) -> bool {
        self.high <= NEGLIGIBLE_FRACTION
    }

    /// Of a request: it was never short.
    pub(super) fn is_always_full(&self) -> bool {
        self.low >= 1.0 - NEGLIGIBLE_FRACTION
    }

    /// Of a flow: it differed between ticks.
    pub(super) fn is_varying(&self) -> bool {
        self.high - self.low > NEGLIGIBLE_FRACTION
    }

    #[inline]
    fn move_to(&mut self, value: f64, block: usize, ticks: f64) {
        self.areas[block] += 0.5 * (self.value + value) * ticks;
        self.travel += (value - self.value).abs();
        self.value = value;
    }

    #[inline]
    fn include_extreme(&mut self, extreme: f64) {
        self.low = if extreme < self.low { extreme } else { self.low };
        self.high = if extreme > self.high { extreme } else { self.high };
    }
}

/// The statistics of the stocks, then of the flows.
pub(super) struct WindowStatistics<'a> {
    pub(super) by_variable: &'a mut [VariableStatistics],
    pub(super) block: usize,
    /// By request: the highest [`Flow::get_stop_progress`], if the run has added the timers.
    pub(super) max_stop_progress: &'a mut [f64],
    /// By stock, its level at the start.
    starts: &'a mut [f64],
    readings: &'a mut [f64],
    /// `by_variable` at the last checkpoint.
    saved: &'a mut [VariableStatistics],
}

impl<'a> WindowStatistics<'a> {
    pub(super) const BYTES_PER_VARIABLE: usize =
        2 * size_of::<VariableStatistics>() + 3 * size_of::<f64>();

    pub(super) fn new(variables: &Variables, scratch: &'a Bump) -> Self {
        let count = variables.stocks.len() + variables.count_flows();
        Self {
            by_variable: scratch.alloc_slice_fill_copy(count, VariableStatistics::START),
            block: 0,
            max_stop_progress: scratch.alloc_slice_fill_copy(variables.requests.len(), 0.0),
            starts: scratch.alloc_slice_fill_copy(variables.stocks.len(), 0.0),
            readings: scratch.alloc_slice_fill_copy(count, 0.0),
            saved: scratch.alloc_slice_fill_copy(count, VariableStatistics::START),
        }
    }

    pub(super) fn restart(&mut self, vessel: &Vessel, variables: &Variables) {
        vessel.read_levels(variables, self.starts);
        self.by_variable.fill(VariableStatistics::START);
        self.by_variable[..variables.stocks.len()]
            .iter_mut()
            .for_each(|variable| variable.include_extreme(0.0));
        self.max_stop_progress.fill(0.0);
        self.block = 0;
    }

    #[inline]
    pub(super) fn get_flow(&self, index: usize) -> &VariableStatistics {
        &self.by_variable[self.starts.len() + index]
    }

    /// The lowest and the highest level of a stock.
    pub(super) fn get_level_range(&self, index: usize) -> [f64; 2] {
        let VariableStatistics { low, high, .. } = self.by_variable[index];
        [self.starts[index] + low, self.starts[index] + high]
    }

    pub(super) fn add_stop_timers(&mut self, flow: &Flow, variables: &Variables) {
        for (max, &row) in self.max_stop_progress.iter_mut().zip(variables.requests) {
            *max = max.max(flow.get_stop_progress(row));
        }
    }

    pub(super) fn visit_state(&mut self, visit: &mut impl FnMut(&mut [u8])) {
        visit(cast_slice_mut(self.by_variable));
        visit(bytes_of_mut(&mut self.block));
        visit(cast_slice_mut(self.max_stop_progress));
        visit(cast_slice_mut(self.starts));
    }

    /// Counts the last tick, and returns a hash of how its requests fared.
    #[inline]
    pub(super) fn add_tick(&mut self, vessel: &Vessel, variables: &Variables) -> u64 {
        self.add_levels(vessel, variables, 1.0);
        let flows = &mut self.readings[variables.stocks.len()..];
        let hash = vessel.flow.read_flows(variables, flows);
        for (variable, &flow) in self.by_variable[variables.stocks.len()..].iter_mut().zip(&*flows)
        {
            variable.move_to(variable.value + flow, self.block, 1.0);
            variable.include_extreme(flow);
        }
        hash
    }

    #[inline]
    fn add_levels(&mut self, vessel: &Vessel, variables: &Variables, ticks: f64) {
        vessel.read_levels(variables, self.readings);
        for ((variable, level), start) in
            self.by_variable.iter_mut().zip(&*self.readings).zip(&*self.starts)
        {
            variable.move_to(level - start, self.block, ticks);
            variable.include_extreme(level - start);
        }
    }

    /// Counts an extrapolation at these mean flows. `cycle` is the statistics and the length of what it repeated.
    pub(super) fn add_extrapolation(
        &mut self,
        (vessel, variables): (&Vessel, &Variables),
        flows: &[f64],
        ticks: f64,
        cycle: Option<(&WindowStatistics, f64)>,
    ) {
        self.add_levels(vessel, variables, ticks);
        for (variable, flow) in self.by_variable[variables.stocks.len()..].iter_mut().zip(flows) {
            variable.move_to(variable.value + flow * ticks, self.block, ticks);
        }
        let Some((cycle, period)) = cycle else { return };
        for (variable, once) in self.by_variable.iter_mut().zip(&*cycle.by_variable) {
            // Within each period, the value strays from the straight line.
            variable.areas[self.block] += (once.areas[0] / period - 0.5 * once.value) * ticks;
            variable.travel += (once.travel - once.value.abs()) / period * ticks;
        }
    }

    pub(super) fn save(&mut self) {
        self.saved.copy_from_slice(self.by_variable);
    }

    pub(super) fn restore(&mut self) {
        self.by_variable.copy_from_slice(self.saved);
    }
}
