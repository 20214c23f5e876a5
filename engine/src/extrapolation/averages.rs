//! Extrapolation over cycles that never repeat exactly, such as those of several all-or-nothing
//! requests or of a pump that feeds a trickle.
//!
//! A window of real ticks gives mean rates. A *probe* then extrapolates a copy of the state, runs a
//! second window there, and is rolled back. If the two agree, the step is trusted. Each of these
//! phases can be suspended, so that calls with little `max_work` add up.

use super::extrapolator::{Extrapolator, ExtrapolatorState, Step, StepLimits};
use super::periods::{ControllerState, StepController};
use super::phases::{has_slow_beat, shift_phases};
use super::run::{Progress, Run, RunLimits};
use super::statistics::BLOCKS;
use super::tuning::{
    AVERAGE_TOLERANCE, BACKOFF_FACTOR, FREE_STEP_DIVISOR, INITIAL_BLOCK_WORK, MAX_WINDOW_ATTEMPTS,
    MIN_BLOCKS_REMAINING, MIN_SAVED_WORK, PIPES_PERIOD, PROBE_TO_TICK_WORK,
};
use super::window::{BlockSize, Window, WindowCursor, WindowStatus};

#[derive(Clone, Copy)]
enum Phase {
    /// Exact extrapolations and single ticks, from `start` on, which show how long a block should be.
    Exact { start: Progress },
    /// The first window.
    Measuring(WindowCursor),
    /// The second window, whose state is at `probe_tick`. It has no cursor until it has begun.
    Validating { step: Step, cursor: Option<WindowCursor>, probe_tick: u64 },
    /// The step holds up to `end_tick`, where its second window ended.
    Trusted { step: Step, end_tick: u64 },
}

#[derive(Clone, Copy)]
struct AveragerState {
    phase: Phase,
    block: BlockSize,
    /// Ticks gained less work spent, by all windows so far.
    balance: i64,
    /// At this block size. A rejection counts twice.
    attempt_count: u32,
    /// A step at this block size went as far as an expected change.
    has_reached_change: bool,
    /// Of the latest trend. See [`Window::finish`].
    has_free_flows: bool,
}

/// What a suspended run keeps, besides the bytes of [`Buffers::visit_state`].
#[derive(Clone, Copy)]
pub(super) struct SavedRun {
    pub(super) progress: Progress,
    /// It falls when a total is reached, and the bytes no longer fit.
    pub(super) flow_count: usize,
    controller: ControllerState,
    averager: AveragerState,
    extrapolator: Option<ExtrapolatorState>,
}

/// The memory of the phases after [`Phase::Exact`].
struct Buffers<'a> {
    extrapolator: Extrapolator<'a>,
    window: Window<'a>,
    /// The rollback state of a suspended probe.
    probe: &'a mut [u8],
    /// Scratch, by stock.
    levels: &'a mut [f64],
}

impl<'a> Buffers<'a> {
    fn new(run: &mut Run<'_, 'a>) -> Self {
        let scratch = run.workspace.scratch;
        Self {
            extrapolator: Extrapolator::new(&run.variables, scratch),
            window: Window::new(run),
            probe: scratch.alloc_slice_fill_copy(run.subsystem.count_bytes(run.vessel), 0),
            levels: scratch.alloc_slice_fill_copy(run.variables.stocks.len(), 0.0),
        }
    }

    fn visit_state(&mut self, mut visit: impl FnMut(&mut [u8])) {
        self.extrapolator.visit_state(&mut visit);
        self.window.visit_state(&mut visit);
        visit(self.probe);
    }
}

struct Averager<'a> {
    state: AveragerState,
    controller: StepController<'a>,
}

impl<'a> Averager<'a> {
    fn get_step_limits(&self) -> StepLimits {
        let window_ticks = BLOCKS as u64 * self.state.block.ticks;
        StepLimits {
            period: 1,
            min_ticks: window_ticks,
            validation_ticks: window_ticks,
            tolerance: AVERAGE_TOLERANCE,
            exact: false,
        }
    }

    /// Whether another window is worth its work.
    fn can_attempt(&self, run: &Run) -> bool {
        let AveragerState { block, balance, attempt_count, .. } = self.state;
        let work_budget = (run.limits.horizon / BACKOFF_FACTOR) as i64 + balance;
        attempt_count < MAX_WINDOW_ATTEMPTS
            && work_budget >= (2 * BLOCKS as u64 * block.work) as i64
            && run.count_ticks_to_horizon() / MIN_BLOCKS_REMAINING >= block.ticks
    }

    /// Gives up on this block size.
    fn end_attempts(&mut self, run: &Run) {
        if self.state.has_reached_change {
            self.controller.restart(run);
        } else {
            self.state.block.work = (2 * self.state.block.work).min(1 << 56);
        }
        self.state.phase = Phase::Exact { start: run.progress };
    }

    /// Returns whether the phase is over and a window should begin.
    fn run_exact(&mut self, run: &mut Run<'_, 'a>, start: Progress) -> bool {
        let end_work = start.work + 2 * self.state.block.work;
        self.controller.advance(run, run.limits.ticks, end_work);
        if run.progress.work < end_work || run.progress.stopped {
            return false;
        }
        let multiple = if run.subsystem.has_pipes() { PIPES_PERIOD } else { 1 };
        let ticks = ((run.get_tick() - start.ticks) / 2).max(1).next_multiple_of(multiple);
        self.state.block.ticks = ticks;
        (self.state.attempt_count, self.state.has_reached_change) = (0, false);
        let can_attempt = self.can_attempt(run);
        if !can_attempt {
            self.end_attempts(run);
        }
        can_attempt
    }

    fn measure(
        &mut self,
        run: &mut Run<'_, 'a>,
        buffers: &mut Buffers<'a>,
        mut cursor: WindowCursor,
    ) {
        let (Buffers { extrapolator, window, .. }, size) = (&mut *buffers, self.state.block);
        match window.advance(run, &mut self.controller, (&mut cursor, size)) {
            WindowStatus::Suspended => self.state.phase = Phase::Measuring(cursor),
            WindowStatus::Failed => self.end_attempts(run),
            WindowStatus::Complete => {
                self.state.has_free_flows = window.finish(run, &mut extrapolator.trend, size);
                extrapolator.accept_measurement(run);
                self.plan_step(run, buffers);
            }
        }
    }

    fn plan_step(&mut self, run: &mut Run<'_, 'a>, buffers: &mut Buffers<'a>) {
        let (extrapolator, step_limits) = (&mut buffers.extrapolator, self.get_step_limits());
        if self.state.has_free_flows {
            if has_slow_beat(run, &extrapolator.trend, self.state.block.ticks) {
                return self.end_attempts(run);
            }
            let max_ticks = (step_limits.validation_ticks as f64).powi(2) / FREE_STEP_DIVISOR;
            extrapolator.trend.max_ticks = extrapolator.trend.max_ticks.min(max_ticks);
        }
        // The last block is left to real ticks, which raise each subject's last event.
        let until = run.limits.horizon.saturating_sub(self.state.block.ticks);
        let step = self.can_attempt(run).then(|| extrapolator.plan_step(run, step_limits, until));
        match step {
            Some(Ok(step)) if step.get_end_tick() > run.get_tick() => {
                self.state.phase = Phase::Validating { step, cursor: None, probe_tick: 0 };
            }
            _ => self.end_attempts(run),
        }
    }

    /// Runs the probe for one slice of work. If that is not enough, the real state gets a few ticks.
    fn validate(
        &mut self,
        run: &mut Run<'_, 'a>,
        buffers: &mut Buffers<'a>,
        (step, cursor, probe_tick): (Step, Option<WindowCursor>, u64),
    ) {
        let Buffers { extrapolator, window, probe, levels } = &mut *buffers;
        let (limits, size, step_limits) = (run.limits, self.state.block, self.get_step_limits());
        let tick_work = (limits.slice_work / (PROBE_TO_TICK_WORK + 1)).max(1);
        let max_work = run.progress.work.saturating_add(PROBE_TO_TICK_WORK * tick_work);
        let (max_work, unlimited) = (max_work.min(limits.max_work), u64::MAX / 2);
        let checkpoint = run.begin_checkpoint();
        run.limits = RunLimits { ticks: unlimited, horizon: unlimited, max_work, ..limits };
        let mut cursor = if cursor.is_some() {
            run.subsystem.restore(run.vessel, probe);
            run.progress.ticks = probe_tick;
            cursor
        } else {
            let ticks = step.get_end_tick() - run.get_tick();
            extrapolator.extrapolate_average(run, step, ticks, levels).then(|| {
                if self.state.has_free_flows {
                    let measurement = (&extrapolator.trend, window.get_statistics());
                    shift_phases(run, measurement, (extrapolator.means, ticks as f64), levels);
                }
                window.begin(run, &mut extrapolator.next)
            })
        };
        let status = cursor.as_mut().map_or(WindowStatus::Failed, |cursor| {
            window.advance(run, &mut self.controller, (cursor, size))
        });
        let end_tick = run.get_tick();
        if status == WindowStatus::Suspended {
            run.subsystem.save(run.vessel, probe);
            run.end_checkpoint(checkpoint, false);
            run.limits = limits;
            self.state.phase = Phase::Validating { step, cursor, probe_tick: end_tick };
            run.step(tick_work.min(limits.ticks - run.get_tick()));
            return;
        }
        let is_complete = status == WindowStatus::Complete;
        let has_free_flows = is_complete && window.finish(run, &mut extrapolator.next, size);
        let is_accepted = extrapolator.judge_step(run, step_limits, step, is_complete);
        run.end_checkpoint(checkpoint, false);
        run.limits = limits;
        if is_accepted {
            // With free flows, only a longer window tells more.
            let is_exhausted = self.state.has_free_flows && !step.reached_limit;
            self.state.attempt_count += if is_exhausted { MAX_WINDOW_ATTEMPTS } else { 1 };
            self.state.has_reached_change |= step.reached_limit;
            self.state.has_free_flows = has_free_flows;
            self.state.phase = Phase::Trusted { step, end_tick };
        } else {
            self.state.attempt_count += 2;
            self.plan_step(run, buffers);
        }
    }

    fn follow_trusted_step(
        &mut self,
        run: &mut Run<'_, 'a>,
        buffers: &mut Buffers<'a>,
        (step, end_tick): (Step, u64),
    ) {
        let ticks = end_tick.min(run.limits.ticks).saturating_sub(run.get_tick());
        run.progress.work += Extrapolator::EXTRAPOLATION_WORK;
        self.controller.reset_trend();
        if !buffers.extrapolator.extrapolate_average(run, step, ticks, buffers.levels) {
            self.end_attempts(run);
        } else if run.get_tick() >= end_tick {
            self.plan_step(run, buffers);
        }
    }

    fn advance(&mut self, run: &mut Run<'_, 'a>, buffers: &mut Option<Buffers<'a>>) {
        while run.get_tick() < run.limits.ticks && !run.is_halted() {
            let (before, phase) = (run.progress, self.state.phase);
            if let Phase::Exact { start } = phase
                && !self.run_exact(run, start)
            {
                continue;
            }
            let buffers = buffers.get_or_insert_with(|| Buffers::new(run));
            match phase {
                Phase::Exact { .. } => {
                    buffers.extrapolator.reset();
                    let cursor = buffers.window.begin(run, &mut buffers.extrapolator.trend);
                    self.state.phase = Phase::Measuring(cursor);
                    continue;
                }
                Phase::Measuring(cursor) => self.measure(run, buffers, cursor),
                Phase::Validating { step, cursor, probe_tick } => {
                    self.validate(run, buffers, (step, cursor, probe_tick));
                }
                Phase::Trusted { step, end_tick } => {
                    self.follow_trusted_step(run, buffers, (step, end_tick));
                }
            }
            // Following every variable costs about as much again as the ticks themselves.
            self.state.balance += (run.get_tick() - before.ticks) as i64
                - 2 * (run.progress.work - before.work) as i64;
        }
    }
}

/// Takes a run to its limits, by exact extrapolations, and by averages where those are slow. It goes
/// on from `saved`, and saves its own progress if it ends before its horizon.
pub(super) fn advance_run(run: &mut Run, saved: Option<SavedRun>) {
    let index = run.subsystem.index;
    let mut controller = StepController::new(run, saved.map(|saved| saved.controller));
    if !controller.may_cycle {
        controller.advance(run, run.limits.ticks, u64::MAX);
        run.ensure_one_tick();
        return run.workspace.saved_progress.iter_mut().for_each(|saved| saved.remove(index));
    }
    let state = saved.map(|saved| saved.averager).unwrap_or(AveragerState {
        phase: Phase::Exact { start: run.progress },
        block: BlockSize { ticks: 0, work: INITIAL_BLOCK_WORK },
        balance: 0,
        attempt_count: 0,
        has_reached_change: false,
        has_free_flows: false,
    });
    let mut averager = Averager { state, controller };
    let mut buffers = saved.and_then(|saved| saved.extrapolator).map(|state| {
        let mut buffers = Buffers::new(run);
        buffers.extrapolator.state = state;
        if let Some(progress) = &run.workspace.saved_progress {
            buffers.visit_state(progress.read_bytes(index));
        }
        buffers
    });
    averager.advance(run, &mut buffers);
    let is_measuring = matches!(averager.state.phase, Phase::Measuring(_));
    // A tick that a window has not counted would spoil it.
    let is_spoiled = run.ensure_one_tick() && is_measuring;
    let is_worth_saving = run.progress.work >= MIN_SAVED_WORK && run.count_ticks_to_horizon() > 0;
    let Some(progress) = &mut run.workspace.saved_progress else { return };
    if is_spoiled || run.progress.stopped || !is_worth_saving {
        return progress.remove(index);
    }
    let mut buffers = buffers.filter(|_| !matches!(averager.state.phase, Phase::Exact { .. }));
    let saved = SavedRun {
        progress: run.progress,
        flow_count: run.variables.count_flows(),
        controller: averager.controller.state,
        averager: averager.state,
        extrapolator: buffers.as_ref().map(|buffers| buffers.extrapolator.state),
    };
    progress.insert(index, saved, |visit| {
        buffers.iter_mut().for_each(|buffers| buffers.visit_state(&mut *visit));
    });
}
