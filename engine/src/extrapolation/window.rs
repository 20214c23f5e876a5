//! Measuring a trend over cycles that never repeat exactly.
//!
//! A *window* is three blocks of ticks, run as single ticks and exact extrapolations. A variable's
//! rate is the difference between its means over two blocks. Where cycles stood at the window's ends
//! hardly affects that, so its error falls with the square of the length and not with the length.

use super::availability::AvailabilityAnalysis;
use super::periods::StepController;
use super::pipe_drift::PipeDrift;
use super::run::Run;
use super::statistics::{BLOCKS, WindowStatistics};
use super::trend::Trend;
use super::tuning::{
    DRIFT_PER_CYCLE, LEVEL_TOLERANCE, MAX_APPARENT_DRIFT, MAX_BLOCK_WORK_FACTOR,
    MAX_FREE_STOP_PROGRESS, MAX_RATE_DISAGREEMENT, NOISE_PER_DRIFT, PIPED_BOUND_DISTANCE,
    SIGNIFICANT_NOISE_MULTIPLE, SWING_TOLERANCE,
};
use crate::flow::Variables;
use crate::storage::mix_hash;
use std::cell::Cell;

/// The length of a window's blocks.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockSize {
    pub(super) ticks: u64,
    /// The work that those ticks took before.
    pub(super) work: u64,
}

/// How far a window has got.
#[derive(Clone, Copy, Default)]
pub(super) struct WindowCursor {
    start_tick: u64,
    block: usize,
    /// In this block.
    sample_count: u64,
    work: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WindowStatus {
    /// It reached a limit of the run, and can go on.
    Suspended,
    /// An event stopped it, or its ticks have become much dearer.
    Failed,
    Complete,
}

pub(super) struct Window<'a> {
    /// The run holds it while the window advances.
    statistics: Option<WindowStatistics<'a>>,
    pipe_drift: PipeDrift<'a>,
    /// Scratch, by term, by flow and by supply.
    always_met: &'a [Cell<Option<bool>>],
    is_free: &'a mut [bool],
    unknown_counts: &'a mut [u32],
}

impl<'a> Window<'a> {
    pub(super) fn new(run: &mut Run<'_, 'a>) -> Self {
        let (variables, scratch) = (&run.variables, run.workspace.scratch);
        let pipes = run.subsystem.has_pipes().then_some(&mut run.vessel.pipes);
        Self {
            statistics: Some(WindowStatistics::new(variables, scratch)),
            pipe_drift: PipeDrift::new(pipes, scratch),
            always_met: scratch.alloc_slice_fill_default(variables.terms.len()),
            is_free: scratch.alloc_slice_fill_default(variables.count_flows()),
            unknown_counts: scratch.alloc_slice_fill_default(variables.demands.len()),
        }
    }

    pub(super) fn get_statistics(&self) -> &WindowStatistics<'a> {
        self.statistics.as_ref().expect("only `advance` lends the statistics")
    }

    pub(super) fn begin(&mut self, run: &mut Run<'_, 'a>, trend: &mut Trend) -> WindowCursor {
        self.statistics.iter_mut().for_each(|window| window.restart(run.vessel, &run.variables));
        self.pipe_drift.restart();
        trend.begin(run);
        WindowCursor { start_tick: run.get_tick(), ..WindowCursor::default() }
    }

    /// Runs the window on, up to the run's limits.
    pub(super) fn advance(
        &mut self,
        run: &mut Run<'_, 'a>,
        controller: &mut StepController<'a>,
        (cursor, size): (&mut WindowCursor, BlockSize),
    ) -> WindowStatus {
        run.window = self.statistics.take();
        // Its last measurement may not be in these statistics.
        controller.reset_trend();
        let status = self.run_blocks(run, controller, (cursor, size));
        controller.reset_trend();
        self.statistics = run.window.take();
        status
    }

    fn run_blocks(
        &mut self,
        run: &mut Run<'_, 'a>,
        controller: &mut StepController<'a>,
        (cursor, size): (&mut WindowCursor, BlockSize),
    ) -> WindowStatus {
        while cursor.block < BLOCKS {
            let has_sample = cursor.sample_count < self.pipe_drift.count_samples(cursor.block);
            let offset = match has_sample {
                true => PipeDrift::get_sample_offset(cursor.sample_count, cursor.block, size.ticks),
                false => size.ticks,
            };
            let until = cursor.start_tick + cursor.block as u64 * size.ticks + offset;
            let (start_work, max_work) = (run.progress.work, MAX_BLOCK_WORK_FACTOR * size.work);
            run.window.iter_mut().for_each(|window| window.block = cursor.block);
            let work_limit = start_work + max_work.saturating_sub(cursor.work);
            controller.advance(run, until.min(run.limits.ticks), work_limit);
            cursor.work += run.progress.work - start_work;
            if run.progress.stopped || run.get_tick() < until && cursor.work >= max_work {
                return WindowStatus::Failed;
            } else if run.get_tick() < until {
                return WindowStatus::Suspended;
            } else if has_sample {
                self.pipe_drift.add_sample(&mut run.vessel.pipes, cursor.block);
                cursor.sample_count += 1;
            } else {
                (cursor.block, cursor.sample_count, cursor.work) = (cursor.block + 1, 0, 0);
            }
        }
        WindowStatus::Complete
    }

    /// Sets `trend` from a complete window. Its `max_ticks` is 0 if it cannot be trusted. Returns
    /// whether some flow is *free*: not fixed by conservation, and so dependent on the cycles' phases.
    pub(super) fn finish(
        &mut self,
        run: &mut Run<'_, 'a>,
        trend: &mut Trend,
        size: BlockSize,
    ) -> bool {
        trend.finish(run, 0);
        trend.record_extremes(self.get_statistics());
        self.set_mean_rates(&run.variables, trend, size.ticks as f64);
        let has_free_flows = self.find_free_flows(&run.variables, trend);
        let is_steady = trend.max_ticks > 0.0 && !self.pipe_drift.is_drifting();
        match is_steady.then(|| self.compute_signature(run, trend)).flatten() {
            Some(signature) => trend.signature = signature,
            None => trend.max_ticks = 0.0,
        }
        has_free_flows
    }

    /// A hash of what has to be the same at both ends of an extrapolation, or `None` if something
    /// that the window has not seen could happen in between.
    fn compute_signature(&self, run: &Run, trend: &Trend) -> Option<u64> {
        let (variables, statistics) = (&run.variables, self.get_statistics());
        self.always_met.iter().for_each(|entry| entry.set(None));
        let (flow, ranges, always_met) = (&run.vessel.flow, &*trend.ranges, self.always_met);
        let analysis = AvailabilityAnalysis { flow, variables, statistics, ranges, always_met };
        let mut hash = analysis.find_blockers(run.filter.needs_shortages())?;
        for (index, &stop_progress) in statistics.max_stop_progress.iter().enumerate() {
            let (fractions, has_stopped) =
                (statistics.get_flow(index), stop_progress.is_infinite());
            let is_near_stop = stop_progress > MAX_FREE_STOP_PROGRESS && !has_stopped;
            if is_near_stop && self.is_free[index] && run.filter.needs_shortages() {
                return None;
            }
            let flags = [fractions.is_always_full(), fractions.is_always_zero(), has_stopped];
            hash = flags.into_iter().fold(hash, |hash, flag| mix_hash(hash, u64::from(flag) + 1));
        }
        Some(hash)
    }

    /// Sets a trend's rates from the statistics, and shortens it to what their noise allows.
    fn set_mean_rates(&self, variables: &Variables, trend: &mut Trend, block_ticks: f64) {
        let by_variable = &*self.get_statistics().by_variable;
        for (index, (rate, variable)) in trend.rates.iter_mut().zip(by_variable).enumerate() {
            let [early, late] = variable.compute_rates(block_ticks);
            let (mean, error_estimate) = (0.5 * (early + late), (early - late).abs());
            let Some(stock) = variables.stocks.get(index) else {
                *rate = mean.clamp(variable.low, variable.high);
                let is_request = index < variables.stocks.len() + variables.requests.len();
                let is_noisy = error_estimate >= MAX_RATE_DISAGREEMENT * mean;
                if is_request && is_noisy && !variable.is_always_zero() {
                    trend.max_ticks = 0.0;
                }
                continue;
            };
            let (level, range) = (trend.levels[index], &mut trend.ranges[index]);
            let swing = range.swing;
            if swing <= SIGNIFICANT_NOISE_MULTIPLE * range.noise && *rate == 0.0 {
                continue;
            }
            // The drift over one block that its cycles could produce without a real trend.
            let cycle_count = variable.travel / (2.0 * BLOCKS as f64 * swing);
            let apparent_drift = (DRIFT_PER_CYCLE * swing / cycle_count)
                .max(2.0 * error_estimate * block_ticks)
                .min(MAX_APPARENT_DRIFT * swing);
            let [draws, fills] = variables.demands[stock.supply];
            let [min_level, min_room] = match stock.is_one_container() {
                // Pipes take a third of a store, so it holds three ticks' supply.
                true => [3.0 * (draws + fills) + PIPED_BOUND_DISTANCE; 2],
                false => [draws, fills],
            };
            let is_bounded = level - range.below <= min_level + swing
                || stock.capacity - level - range.above <= min_room + swing;
            range.noise += error_estimate.max(NOISE_PER_DRIFT * apparent_drift / block_ticks);
            let is_stationary = is_bounded && mean.abs() * block_ticks <= apparent_drift;
            *rate = if is_stationary { 0.0 } else { mean };
            if !is_stationary {
                let max_error = LEVEL_TOLERANCE * stock.capacity + SWING_TOLERANCE * swing;
                trend.max_ticks = trend.max_ticks.min(max_error / error_estimate);
            }
        }
    }

    /// A varying flow is fixed if it is the only unknown of a supply whose stocks are all stationary.
    fn find_free_flows(&mut self, variables: &Variables, trend: &Trend) -> bool {
        for index in 0..self.is_free.len() {
            self.is_free[index] = self.get_statistics().get_flow(index).is_varying();
        }
        loop {
            self.unknown_counts.fill(0);
            for (stock, &rate) in variables.stocks.iter().zip(&*trend.rates) {
                self.unknown_counts[stock.supply] += u32::from(rate != 0.0);
            }
            let terms = || variables.terms.iter().filter(|term| term.units != 0.0);
            for term in terms().filter(|term| self.is_free[term.flow as usize]) {
                self.unknown_counts[term.supply as usize] += 1;
            }
            let mut has_changed = false;
            for term in terms().filter(|term| self.unknown_counts[term.supply as usize] == 1) {
                has_changed |= std::mem::take(&mut self.is_free[term.flow as usize]);
            }
            if !has_changed {
                return self.is_free.contains(&true);
            }
        }
    }

    pub(super) fn visit_state(&mut self, visit: &mut impl FnMut(&mut [u8])) {
        self.statistics.iter_mut().for_each(|statistics| statistics.visit_state(visit));
        self.pipe_drift.visit_state(visit);
    }
}
