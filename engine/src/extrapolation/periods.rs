//! Extrapolation over ticks that repeat exactly: each like the last, or in a cycle of some period.
//!
//! Attempts come in *batches*. One that costs more than it saves is followed by enough plain ticks to
//! keep the loss to a twelfth. Between batches it looks for a period, and every second batch tries
//! letting things settle after each extrapolation, which small buffers with much going through them need.

use super::extrapolator::{Extrapolator, StepLimits};
use super::run::{Progress, Run};
use super::statistics::WindowStatistics;
use super::trend::Trend;
use super::tuning::{
    BACKOFF_FACTOR, EXACT_TOLERANCE, INITIAL_BATCH_WORK, MAX_FAILED_ATTEMPTS,
    ONE_WAY_TOLERANCE_FACTOR, PIPES_EXTRAPOLATION_WORK,
};
use crate::storage::mix_hash;
use bumpalo::{Bump, collections::Vec as BumpVec};

/// Finds the period of what ticks do.
pub(super) struct PeriodSearch<'a> {
    hashes: BumpVec<'a, u32>,
    borders: BumpVec<'a, u32>,
}

impl<'a> PeriodSearch<'a> {
    /// The most ticks to look at. A period has to come three times in them.
    const TICKS: usize = 6144;
    pub(super) const BYTES: usize = 2 * Self::TICKS * size_of::<u32>();

    pub(super) fn new(scratch: &'a Bump) -> Self {
        let list = || BumpVec::with_capacity_in(Self::TICKS, scratch);
        Self { hashes: list(), borders: list() }
    }

    /// The period of the latest half or more of the hashes, or else 1. It takes the prefix function
    /// of Knuth, Morris and Pratt, from the end backward.
    fn find_period(&mut self) -> u64 {
        let Self { hashes, borders } = self;
        hashes.reverse();
        borders.clear();
        borders.push(0);
        let mut best_period = 1;
        for (index, hash) in hashes.iter().enumerate().skip(1) {
            let mut border = borders[index - 1] as usize;
            while border > 0 && hashes[border] != *hash {
                border = borders[border - 1] as usize;
            }
            border += usize::from(hashes[border] == *hash);
            borders.push(border as u32);
            let (length, period) = (index + 1, index + 1 - border);
            if 2 * length >= hashes.len() && length >= 3 * period {
                best_period = period;
            }
        }
        best_period as u64
    }
}

/// Runs a tick, reads its flows, and returns a hash of what it did. `None` if the run has ended.
fn run_hashed_tick(run: &mut Run, flows: &mut [f64]) -> Option<u64> {
    run.step(1).then(|| run.vessel.flow.read_flows(&run.variables, flows) ^ run.tier_events)
}

/// Measures one period.
#[derive(Clone, Copy)]
struct Cycle {
    period: u64,
    /// Ticks to run first after an extrapolation: a multiple of the period.
    settling: u64,
    tolerance: f64,
    /// In ticks, what the pipes add to the cost of an extrapolation.
    pipes_work: u64,
}

impl Cycle {
    fn get_step_limits(&self) -> StepLimits {
        let (period, validation_ticks) = (self.period, self.period + self.settling);
        let min_ticks = Extrapolator::EXTRAPOLATION_WORK
            + Extrapolator::MEASUREMENT_WORK
            + self.pipes_work
            + period;
        StepLimits { period, min_ticks, validation_ticks, tolerance: self.tolerance, exact: true }
    }

    /// Measures from now on, after settling if it is `after_extrapolation`. Returns false if the
    /// ticks did not repeat, or the run ended.
    fn measure<'a>(
        &self,
        run: &mut Run<'_, 'a>,
        trend: &mut Trend<'a>,
        after_extrapolation: bool,
    ) -> bool {
        run.progress.work += self.period / 2
            + if after_extrapolation { self.pipes_work } else { self.pipes_work / 4 };
        // Settling must not hide that the extrapolation went too far, so it has to do as the rest.
        let (mut settled, stocks) = (None, run.variables.stocks.len());
        for _ in 0..if after_extrapolation { self.settling / self.period } else { 0 } {
            let (mut hash, pipes) = (0, settled.is_none().then(|| run.compute_pipes_hash()));
            for _ in 0..self.period {
                let Some(tick) = run_hashed_tick(run, &mut trend.rates[stocks..]) else {
                    return false;
                };
                hash = mix_hash(hash, tick);
            }
            if *settled.get_or_insert(hash) != hash
                || pipes.is_some_and(|start| start != run.compute_pipes_hash())
            {
                return false;
            }
        }
        let finish = |run: &mut Run, trend: &mut Trend, hash| {
            settled.is_none_or(|settled| settled == hash) && trend.finish(run, hash)
        };
        trend.begin(run);
        if self.period == 1 {
            let hash = run_hashed_tick(run, &mut trend.rates[stocks..]);
            return hash.is_some_and(|hash| finish(run, trend, mix_hash(0, hash)));
        }
        let mut statistics = trend
            .statistics
            .take()
            .unwrap_or_else(|| WindowStatistics::new(&run.variables, run.workspace.scratch));
        statistics.restart(run.vessel, &run.variables);
        let (mut hash, requests) = (0, run.variables.requests);
        // Until they are set, the flows' rates hold the stop timers at the start.
        for (timer, &row) in trend.rates[stocks..].iter_mut().zip(requests) {
            *timer = run.vessel.flow.get_stop_progress(row);
        }
        let complete = (0..self.period).all(|_| {
            let is_running = run.step(1);
            hash =
                mix_hash(hash, statistics.add_tick(run.vessel, &run.variables) ^ run.tier_events);
            is_running
        });
        let do_timers_repeat = requests.iter().enumerate().all(|(index, &row)| {
            statistics.get_flow(index).is_always_zero()
                || trend.rates[stocks + index] == run.vessel.flow.get_stop_progress(row)
        });
        for (rate, variable) in trend.rates.iter_mut().zip(&*statistics.by_variable).skip(stocks) {
            *rate = (variable.value / self.period as f64).clamp(variable.low, variable.high);
        }
        trend.record_extremes(&statistics);
        trend.statistics = Some(statistics);
        complete && do_timers_repeat && finish(run, trend, hash)
    }
}

/// The result of one attempt at a step.
#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    Accepted {
        reached_limit: bool,
    },
    Rejected,
    /// No step is worth trying until this many ticks have been run.
    Wait(u64),
}

/// What a [`StepController`] has learnt, and where it is in its batches.
#[derive(Clone, Copy)]
pub(super) struct ControllerState {
    cycle: Cycle,
    /// The settling that has done best, and the ticks per unit of work of its last batch.
    best: (u64, f64),
    /// This batch tries a longer settling.
    is_probing: bool,
    /// The work of a batch that keeps paying.
    batch_work: u64,
    /// The work that this batch may yet lose, and what it has done so far.
    work_budget: i64,
    attempt_batch: Progress,
    /// What has to come before the next batch: plain ticks, then a search for a period.
    backoff_ticks: u64,
    needs_search: bool,
}

/// Advances a subsystem by exact extrapolations where they pay, and by single ticks elsewhere.
pub(super) struct StepController<'a> {
    /// If not, it has no periods to find and nothing that settles.
    pub(super) may_cycle: bool,
    extrapolator: Extrapolator<'a>,
    flows: &'a mut [f64],
    pub(super) state: ControllerState,
}

impl<'a> StepController<'a> {
    pub(super) fn new(run: &Run<'_, 'a>, saved: Option<ControllerState>) -> Self {
        let pipes_work = if run.subsystem.has_pipes() { PIPES_EXTRAPOLATION_WORK } else { 0 };
        let may_cycle = run.subsystem.has_pipes() || !run.variables.are_one_way();
        // Where all moves one way, nothing feeds an error back.
        let tolerance =
            if may_cycle { EXACT_TOLERANCE } else { ONE_WAY_TOLERANCE_FACTOR * EXACT_TOLERANCE };
        let mut controller = Self {
            may_cycle,
            extrapolator: Extrapolator::new(&run.variables, run.workspace.scratch),
            flows: run.workspace.scratch.alloc_slice_fill_copy(run.variables.count_flows(), 0.0),
            state: saved.unwrap_or(ControllerState {
                cycle: Cycle { period: 1, settling: 0, tolerance, pipes_work },
                best: (0, 0.0),
                is_probing: false,
                batch_work: INITIAL_BATCH_WORK,
                work_budget: 0,
                attempt_batch: Progress::default(),
                backoff_ticks: 0,
                needs_search: false,
            }),
        };
        if saved.is_none() {
            controller.begin_batch(run);
        }
        controller
    }

    /// The subsystem has come to a change, and what was learnt before it may not hold.
    pub(super) fn restart(&mut self, run: &Run) {
        let state = &mut self.state;
        (state.best, state.is_probing, state.batch_work) = ((0, 0.0), false, INITIAL_BATCH_WORK);
        (state.backoff_ticks, state.needs_search) = (0, false);
        self.begin_batch(run);
    }

    /// Something else has moved the subsystem.
    pub(super) fn reset_trend(&mut self) {
        self.extrapolator.reset();
    }

    /// The most work of one attempt.
    fn get_attempt_work(&self) -> u64 {
        let Cycle { period, settling, pipes_work, .. } = self.state.cycle;
        2 * Extrapolator::EXTRAPOLATION_WORK
            + Extrapolator::MEASUREMENT_WORK
            + pipes_work
            + 2 * period
            + settling
    }

    fn begin_batch(&mut self, run: &Run) {
        let state = &mut self.state;
        let settling = if state.is_probing { state.batch_work / 24 } else { state.best.0 };
        state.cycle.settling = settling.next_multiple_of(state.cycle.period);
        let max_wasted_work = MAX_FAILED_ATTEMPTS * self.get_attempt_work();
        let affordable_work =
            (run.count_ticks_to_horizon() / (2 * BACKOFF_FACTOR)).min(run.limits.slice_work / 4);
        self.state.work_budget = max_wasted_work.min(affordable_work) as i64;
        self.state.attempt_batch = Progress::default();
    }

    fn end_batch(&mut self, run: &Run) {
        let state = &mut self.state;
        let Progress { ticks, work, .. } = state.attempt_batch;
        let ticks_per_work = ticks as f64 / work as f64;
        if !state.is_probing {
            state.best.1 = ticks_per_work;
        } else {
            if ticks_per_work > 2.0 * state.best.1 {
                state.best.0 = state.cycle.settling;
            }
            state.batch_work = state.batch_work.saturating_mul(2);
        }
        state.is_probing = self.may_cycle && !state.is_probing;
        (state.backoff_ticks, state.needs_search) =
            (BACKOFF_FACTOR * work.saturating_sub(ticks), state.is_probing);
        if state.work_budget < 0 && self.may_cycle {
            self.extrapolator.reset();
        }
        self.begin_batch(run);
    }

    /// Runs some ticks, and takes their period for the next batch's.
    fn find_period(&mut self, run: &mut Run, until: u64) {
        // In halves of a tick, the cost of hashing one.
        let cost = if run.subsystem.has_pipes() { 6 } else { 1 };
        let ticks = (self.state.batch_work / 2)
            .min(PeriodSearch::TICKS as u64)
            .min(run.count_ticks_to_horizon() / (8 * cost))
            .min(until - run.get_tick())
            .min(run.limits.slice_work / (2 + cost) * 2);
        if run.suspend_for(ticks + ticks * cost / 2) {
            return;
        }
        self.state.needs_search = false;
        run.workspace.search.hashes.clear();
        for _ in 0..ticks {
            let Some(hash) = run_hashed_tick(run, self.flows) else { return };
            let hash = mix_hash(hash, run.compute_pipes_hash());
            run.workspace.search.hashes.push((hash >> 32) as u32);
        }
        self.state.cycle.period = run.workspace.search.find_period();
        self.extrapolator.reset();
        self.begin_batch(run);
        run.progress.work += ticks * cost / 2;
        self.state.attempt_batch.work = ticks * cost / 2;
    }

    /// Tries one step that, with its validation, ends by `until`.
    fn attempt_step(&mut self, run: &mut Run<'_, 'a>, until: u64) -> Attempt {
        let (extrapolator, cycle) = (&mut self.extrapolator, self.state.cycle);
        if extrapolator.state.measured_tick != Some(run.get_tick()) {
            extrapolator.state.measured_tick = None;
            run.progress.work += Extrapolator::MEASUREMENT_WORK;
            if !cycle.measure(run, &mut extrapolator.trend, false) {
                return Attempt::Wait(0);
            }
            extrapolator.accept_measurement(run);
        }
        let step = match extrapolator.plan_step(run, cycle.get_step_limits(), until) {
            Ok(step) => step,
            Err(ticks) => return Attempt::Wait(ticks),
        };
        run.progress.work += Extrapolator::EXTRAPOLATION_WORK;
        if step.is_at_rest {
            extrapolator.extrapolate(run, step, cycle.period);
            return Attempt::Accepted { reached_limit: step.reached_limit };
        }
        let checkpoint = run.begin_checkpoint();
        run.window.iter_mut().for_each(|window| window.save());
        extrapolator.extrapolate(run, step, cycle.period);
        run.progress.work += Extrapolator::MEASUREMENT_WORK;
        let is_measured = cycle.measure(run, &mut extrapolator.next, true);
        let is_accepted = extrapolator.judge_step(run, cycle.get_step_limits(), step, is_measured);
        run.end_checkpoint(checkpoint, is_accepted);
        if is_accepted {
            return Attempt::Accepted { reached_limit: step.reached_limit };
        }
        run.window.iter_mut().for_each(|window| window.restore());
        run.progress.work += Extrapolator::EXTRAPOLATION_WORK;
        Attempt::Rejected
    }

    /// Goes on until tick `until`, or until the run's work has come to `max_work`.
    pub(super) fn advance(&mut self, run: &mut Run<'_, 'a>, until: u64, max_work: u64) {
        while run.get_tick() < until && run.progress.work < max_work && !run.is_halted() {
            let (before, ticks_left) = (run.progress, until - run.get_tick());
            let validation_ticks = self.state.cycle.period + self.state.cycle.settling;
            let is_near_end = ticks_left < 2 * validation_ticks
                || run.count_ticks_to_horizon() < 8 * validation_ticks;
            if self.state.backoff_ticks == 0 && is_near_end {
                self.state.backoff_ticks = ticks_left;
            }
            if self.state.backoff_ticks > 0 {
                run.step(self.state.backoff_ticks.min(ticks_left).min(max_work - before.work));
                self.state.backoff_ticks -= run.get_tick() - before.ticks;
                continue;
            }
            if self.state.needs_search {
                self.find_period(run, until);
                continue;
            }
            if run.suspend_for(self.get_attempt_work() + self.state.cycle.period) {
                return;
            }
            let attempt = self.attempt_step(run, until);
            if let Attempt::Wait(ticks) = attempt {
                run.step(ticks.min(until - run.get_tick()));
            }
            let (ticks, work) = (run.get_tick() - before.ticks, run.progress.work - before.work);
            let max_budget = 8 * MAX_FAILED_ATTEMPTS * self.get_attempt_work();
            let state = &mut self.state;
            state.attempt_batch.ticks += ticks;
            state.attempt_batch.work += work;
            state.work_budget =
                (state.work_budget + ticks as i64 - work as i64).min(max_budget as i64);
            let reached_change = attempt == Attempt::Accepted { reached_limit: true }
                && run.get_tick() + validation_ticks < until;
            if reached_change && ticks / 16 >= state.batch_work {
                self.restart(run);
            } else if state.work_budget < 0 || state.attempt_batch.work >= state.batch_work {
                self.end_batch(run);
            }
        }
    }
}
