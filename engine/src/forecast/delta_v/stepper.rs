//! One stage's burn by warping a copy, for vessels that the solver cannot express.
//!
//! An engine counts as burning if it will run again without staging, which a warp ahead tells. The
//! copy advances in steps, and one in which the next stage came due is undone and halved, down to
//! one tick. So is a long step in which an engine stopped.

use super::{Flight, check_dry_mass};
use crate::error::{Error, Result};
use crate::flow::RequestRow;
use crate::forecast::sandbox::{Sandbox, VESSEL_INDEX};
use crate::ids::{PartId, RequestId};
use crate::jobs::lock;
use crate::simulation::public::Snapshot;
use crate::simulation::{MIN_BURNING_FRACTION, NextStage, Simulation, StagingBlocker};
use crate::storage::to_range;
use crate::vessel::{Draw, IGNITED, SupplyUse, TankLayout, Vessel};
use crate::warp::public::WarpOptions;
use bumpalo::{Bump, collections::Vec as BumpVec};
use glam::DVec3;

/// Ticks: over 5,000 years of 0.02 s. An engine that burns for this long never stops.
const ENDLESS_TICKS: u64 = 1 << 43;
/// The share of the mass that a step aims to burn. One that burns twice as much is undone.
const MASS_SHARE_PER_STEP: f64 = 0.04;
/// The most that a step in which an engine stops may burn, as a share of the mass.
const MASS_SHARE_AT_STOP: f64 = 0.0025;
/// The share of the estimated wait that a long step takes, since falling short is cheap.
const APPROACH_SHARE: f64 = 0.97;
/// The most that a step is longer than the one before it.
const MAX_STEP_GROWTH: f64 = 1024.0;
/// Each warp ahead is this much longer than the one before it.
const LOOKAHEAD_GROWTH: u64 = 16;
/// A forecast may do this many times the work of one pass, since it undoes steps and looks ahead.
const PASS_COUNT: u64 = 2;
/// Without `limit_power`, the ticks that a look ahead covers: enough for pipes to start delivering.
const SHORT_LOOKAHEAD_TICKS: u64 = 256;
/// A step may always be this fraction of the burn so far, so that a mass that cycles cannot stall it.
const MIN_STEP_DIVISOR: u64 = 16;
/// Ticks of work after which a warp ahead counts the engines that have not run as stopped.
const MAX_LOOKAHEAD_WORK: u64 = 1 << 16;
/// Ticks of work that a step's copies of the state stand for.
const STEP_WORK: u64 = 16;

/// Ticks of work, over all stages of one forecast.
pub(super) struct WorkBudget {
    used: u64,
    limit: u64,
}

impl WorkBudget {
    pub(super) fn from_sandbox(sandbox: &Sandbox) -> Self {
        Self { used: 0, limit: PASS_COUNT * sandbox.get_max_work() }
    }

    /// Warps by `ticks` with at most `max_work`, and returns whether it got there.
    fn warp_ticks(
        &mut self,
        simulation: &mut Simulation,
        ticks: u64,
        max_work: u64,
    ) -> Result<bool> {
        // A warp may end once it has done over half of its bound.
        let options = WarpOptions { max_work: Some(2 * max_work), ..WarpOptions::default() };
        let warped = simulation.warp_ticks(ticks, &options)?;
        self.used += warped.work + STEP_WORK;
        if self.used >= self.limit {
            let what = "ticks that a delta-v forecast has to run singly";
            return Err(Error::Limit { what, limit: self.limit as usize });
        }
        Ok(warped.ticks_left == 0)
    }
}

#[derive(Clone, Copy)]
struct BurningEngine {
    row: RequestRow,
    /// Newtons at a fraction of 1.
    force: DVec3,
    /// Seconds of service at the start of the step.
    served: f64,
}

struct Stepper<'a> {
    simulation: &'a mut Simulation,
    budget: &'a mut WorkBudget,
    layout: TankLayout<'a>,
    supply_uses: &'a [SupplyUse],
    next: Option<NextStage>,
    /// By request row: it will run again, as far as the last look ahead could tell.
    is_burning: &'a mut [bool],
    /// By tank: the next stage may be waiting for it to empty, and nothing refills it.
    is_watched: &'a mut [bool],
    /// The engines that a look ahead has yet to see run.
    undecided: BumpVec<'a, RequestRow>,
    /// By request row: seconds of service at the start of a look ahead.
    start_served: &'a mut [f64],
    lookahead_snapshot: &'a mut Snapshot,
    lookahead_ticks: u64,
}

impl Stepper<'_> {
    fn get_vessel(&self) -> &Vessel {
        &self.simulation.vessels[VESSEL_INDEX]
    }

    fn compute_mass(&self) -> f64 {
        let Simulation { shared, resources, .. } = &*self.simulation;
        self.get_vessel().compute_mass(&shared.directory, resources).total
    }

    /// Finds which of `engines` will run again, and returns whether the next stage has to wait. After
    /// a step, one that has just run and has propellant needs no look ahead: at worst it is a tick late.
    fn update_burning(&mut self, engines: &[BurningEngine], has_stepped: bool) -> Result<bool> {
        self.is_burning.fill(false);
        self.undecided.clear();
        self.undecided.extend(engines.iter().map(|engine| engine.row));
        self.discard_depleted_engines();
        let fractions = self.simulation.vessels[VESSEL_INDEX].flow.fractions();
        self.undecided.retain(|&row| {
            self.is_burning[row] = has_stepped && fractions[row] > MIN_BURNING_FRACTION;
            !self.is_burning[row]
        });
        if !self.undecided.is_empty() {
            self.look_ahead()?;
        }
        let simulation = &*self.simulation;
        let (vessel, mut scratch) = (&simulation.vessels[VESSEL_INDEX], lock(&simulation.scratch));
        let context = simulation.make_context(VESSEL_INDEX, scratch.reset());
        let feed = vessel.list_engine_feed(&context, self.layout);
        let burning = feed.consumers.iter().filter(|engine| self.is_burning[engine.row]);
        let holds_propellant =
            |tank| vessel.sum_usable_units(&self.layout.tanks[tank as usize]) > 0.0;
        let blocker = match self.next {
            Some(next) => next.find_blocker(&feed, burning.clone(), holds_propellant),
            None => burning.clone().next().map(|_| StagingBlocker::AnyEngine),
        };
        let Some(blocker) = blocker else { return Ok(false) };
        for (index, (tank, is_watched)) in
            (0..).zip(self.layout.tanks.iter().zip(&mut *self.is_watched))
        {
            let is_reached = || burning.clone().any(|engine| feed.reaches(engine, index));
            *is_watched = !self.supply_uses[usize::from(tank.supply)].is_refilled()
                && match blocker {
                    StagingBlocker::AnyEngine => is_reached(),
                    StagingBlocker::Engine(engine) => feed.reaches(engine, index),
                    StagingBlocker::Tank(_, blocking_tank) => {
                        tank.drop_stage == self.layout.tanks[blocking_tank as usize].drop_stage
                            && is_reached()
                    }
                };
        }
        Ok(true)
    }

    /// Removes from `undecided` the engines that lack a propellant which nothing refills.
    fn discard_depleted_engines(&mut self) {
        let simulation = &*self.simulation;
        let (vessel, mut scratch) = (&simulation.vessels[VESSEL_INDEX], lock(&simulation.scratch));
        let context = simulation.make_context(VESSEL_INDEX, scratch.reset());
        let feed = vessel.list_feed(&context, self.layout, self.undecided.iter().copied());
        let is_supplied = |draw: &Draw| {
            self.supply_uses[usize::from(draw.supply)].is_refilled()
                || feed.iter_reached_tanks(draw).any(|tank| vessel.sum_usable_units(tank) > 0.0)
        };
        let supplied =
            feed.consumers.iter().filter(|engine| feed.get_draws(engine).iter().all(is_supplied));
        self.undecided.clear();
        self.undecided.extend(supplied.map(|engine| engine.row));
    }

    /// Sets `is_burning` for each undecided engine that runs in a warp, which it then undoes.
    fn look_ahead(&mut self) -> Result<()> {
        self.simulation.save_state(self.lookahead_snapshot)?;
        self.start_served.copy_from_slice(self.simulation.vessels[VESSEL_INDEX].flow.get_served());
        let min_service = MIN_BURNING_FRACTION * self.simulation.shared.clock.tick;
        let (mut ticks, work_limit) = (1, self.budget.used + MAX_LOOKAHEAD_WORK);
        while !self.undecided.is_empty()
            && ticks <= self.lookahead_ticks
            && self.budget.used < work_limit
        {
            self.budget.warp_ticks(self.simulation, ticks, work_limit - self.budget.used)?;
            let served = self.simulation.vessels[VESSEL_INDEX].flow.get_served();
            self.undecided.retain(|&row| {
                self.is_burning[row] = served[row] - self.start_served[row] > min_service;
                !self.is_burning[row]
            });
            self.discard_depleted_engines();
            ticks *= LOOKAHEAD_GROWTH;
        }
        self.simulation.restore_state(self.lookahead_snapshot)
    }

    /// Updates each tank's `units` after a step, and estimates how many more such steps the next
    /// stage waits: until the last watched tank of some supply is empty.
    fn update_tank_units(&self, units: &mut [f64]) -> f64 {
        let mut estimate = f64::INFINITY;
        for &range in self.layout.supplies {
            let mut supply_steps = None;
            for tank in to_range(range) {
                let now = self.get_vessel().sum_usable_units(&self.layout.tanks[tank]);
                let before = std::mem::replace(&mut units[tank], now);
                if self.is_watched[tank] && before > now && now > 0.0 {
                    supply_steps =
                        Some(f64::max(supply_steps.unwrap_or(0.0), now / (before - now)));
                }
            }
            estimate = estimate.min(supply_steps.unwrap_or(f64::INFINITY));
        }
        estimate
    }
}

/// Burns the compiled copy until its next stage is due. Returns an engine that never stops.
pub(super) fn step_stage(
    simulation: &mut Simulation,
    followed: PartId,
    flight: &mut Flight,
    budget: &mut WorkBudget,
    (scratch, [step_snapshot, lookahead_snapshot]): (&Bump, &mut [Snapshot; 2]),
) -> Result<Option<RequestId>> {
    if !flight.options.limit_power {
        simulation.vessels[VESSEL_INDEX].flow.exempt_non_propellants(&simulation.resources);
    }
    let (vessel, tick_seconds) = (&simulation.vessels[VESSEL_INDEX], simulation.shared.clock.tick);
    let context = simulation.make_context(VESSEL_INDEX, scratch);
    let layout = vessel.list_tanks(&context, context.find_row(followed), scratch);
    let consumers = vessel.list_engine_feed(&context, layout).consumers.iter();
    let ignited = consumers.filter(|engine| engine.ignition_stage == IGNITED).map(|engine| {
        let (force, served) = (flight.compute_force(vessel, engine), vessel.flow.get_served());
        BurningEngine { row: engine.row, force, served: served[engine.row] }
    });
    let mut engines = BumpVec::from_iter_in(ignited, scratch);
    let mass = vessel.compute_mass(context.directory, context.resources);
    let next = vessel.describe_next_stage(layout);
    let supply_uses = scratch.alloc_slice_copy(vessel.list_supply_uses(&context));
    let is_burning = scratch.alloc_slice_fill_copy(vessel.flow.get_request_ids().len(), false);
    let undecided = BumpVec::with_capacity_in(engines.len(), scratch);
    let mut stepper = Stepper {
        simulation,
        budget,
        layout,
        supply_uses,
        next,
        start_served: scratch.alloc_slice_fill_copy(is_burning.len(), 0.0),
        is_burning,
        is_watched: scratch.alloc_slice_fill_copy(layout.tanks.len(), false),
        undecided,
        lookahead_snapshot,
        lookahead_ticks: if flight.options.limit_power {
            ENDLESS_TICKS
        } else {
            SHORT_LOOKAHEAD_TICKS
        },
    };
    let tank_units = scratch.alloc_slice_fill_copy(layout.tanks.len(), 0.0);
    stepper.update_tank_units(tank_units);

    let next_stage = next.map(|next| next.stage);
    let mut burn = flight.begin_burn(next_stage, mass.total);
    let delay = next.map_or(f64::INFINITY, |next| next.get_delay()) - flight.elapsed_seconds;
    let end_tick = ((delay / tick_seconds).round() as u64).min(ENDLESS_TICKS);
    let mut is_blocked = stepper.update_burning(&engines, false)?;
    // `undone_tick` is the end of the last step that was undone.
    let (mut tick, mut step_ticks, mut undone_tick) = (0, 1, 0_u64);
    engines.retain(|engine| stepper.is_burning[engine.row]);
    while is_blocked && tick < end_tick {
        check_dry_mass(mass.dry)?;
        if undone_tick > tick {
            step_ticks = step_ticks.min((undone_tick - tick).div_ceil(2));
        }
        step_ticks = step_ticks.min(end_tick - tick);
        stepper.simulation.save_state(step_snapshot)?;
        let max_work = stepper.budget.limit;
        stepper.budget.warp_ticks(stepper.simulation, step_ticks, max_work)?;
        let end_mass = stepper.compute_mass();
        let mass_share = (end_mass / burn.end_mass - 1.0).abs();
        let is_still_blocked = stepper.update_burning(&engines, true)?;
        let has_stop = engines.iter().any(|engine| !stepper.is_burning[engine.row]);
        let max_mass_share = match has_stop {
            true => MASS_SHARE_AT_STOP,
            false if step_ticks <= tick / MIN_STEP_DIVISOR => f64::INFINITY,
            false => 2.0 * MASS_SHARE_PER_STEP,
        };
        if step_ticks > 1 && (!is_still_blocked || mass_share > max_mass_share) {
            stepper.simulation.restore_state(step_snapshot)?;
            undone_tick = tick + step_ticks;
            continue;
        }
        let (served, mut impulse) = (stepper.get_vessel().flow.get_served(), DVec3::ZERO);
        for engine in &mut engines {
            impulse += engine.force * (served[engine.row] - engine.served);
            engine.served = served[engine.row];
        }
        let seconds = step_ticks as f64 * tick_seconds;
        flight.extend_burn(&mut burn, seconds, impulse.length() / seconds, end_mass);
        engines.retain(|engine| stepper.is_burning[engine.row]);
        (tick, is_blocked) = (tick + step_ticks, is_still_blocked);
        // The next step ends just short of the estimated staging, which saves the halving.
        let scale_step = |growth: f64| (step_ticks as f64 * growth.min(MAX_STEP_GROWTH)) as u64;
        let approach_ticks = scale_step(APPROACH_SHARE * stepper.update_tank_units(tank_units));
        let mass_ticks = scale_step(MASS_SHARE_PER_STEP / mass_share).max(tick / MIN_STEP_DIVISOR);
        step_ticks = approach_ticks.min(mass_ticks).max(1);
    }
    flight.end_burn(burn, next_stage);
    let endless = engines.first().filter(|_| is_blocked && tick == ENDLESS_TICKS);
    Ok(endless.map(|engine| stepper.get_vessel().flow.get_request_ids()[engine.row]))
}
