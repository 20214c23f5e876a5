//! Firing stages by the staging rule as a vessel runs.
//!
//! An engine counts as burning while it has propellant, whatever its throttle and its other inputs,
//! so that coasting or a flat battery fires nothing.

use super::Simulation;
use super::staging_policy::{NextStage, StagingBlocker};
use crate::error::Result;
use crate::ids::VesselId;
use crate::jobs::lock;
use crate::model::{Change, CompileContext};
use crate::propulsion::public::StagingState;
use crate::vessel::{Consumer, Draw, Feed, IGNITED, SupplyUse, TankLayout, Vessel};
use bumpalo::Bump;
use std::cell::LazyCell;

/// An engine that can get no more than this share of one tick's propellant has run out.
pub(crate) const MIN_BURNING_FRACTION: f64 = 1e-6;

/// One vessel's engines and tanks at the start of a tick.
struct BurnState<'a> {
    vessel: &'a Vessel,
    feed: Feed<'a>,
    tick_seconds: f64,
}

impl Vessel {
    /// `layout` is of the vessel as it is now.
    pub(crate) fn describe_next_stage(&self, layout: TankLayout) -> Option<NextStage> {
        let stage = self.find_next_stage()?;
        let drops_parts = layout.drop_stages.contains(&stage.into());
        Some(NextStage { stage, trigger: self.propulsion.stages.get_trigger(stage), drops_parts })
    }
}

impl BurnState<'_> {
    /// Units that a draw has to reach for its engine to run.
    fn compute_min_units(&self, engine: &Consumer, draw: &Draw) -> f64 {
        let flow = &self.vessel.flow;
        // Just under the minimum, which flow applies with a tolerance.
        let fraction = flow.get_minimum(engine.row) * flow.get_throttles()[engine.row];
        (fraction - MIN_BURNING_FRACTION).max(MIN_BURNING_FRACTION) * draw.rate * self.tick_seconds
    }

    fn iter_reached_units(&self, draw: &Draw) -> impl Iterator<Item = f64> {
        self.feed.iter_reached_tanks(draw).map(|tank| self.vessel.sum_usable_units(tank).max(0.0))
    }

    /// A propellant that pipes or other requests refill has run out only once its engine has stopped.
    fn is_burning(&self, engine: &Consumer, is_refilled: impl Fn(&Draw) -> bool) -> bool {
        let has_propellant = |draw: &Draw| {
            let mut missing_units = self.compute_min_units(engine, draw);
            self.iter_reached_units(draw).any(|units| {
                missing_units -= units;
                missing_units < 0.0
            }) || !self.vessel.flow.get_status(engine.row).stopped && is_refilled(draw)
        };
        engine.ignition_stage == IGNITED && self.feed.get_draws(engine).iter().all(has_propellant)
    }

    /// A lower bound on the ticks for which a supply keeps some of `spare_units`.
    fn count_safe_ticks(&self, spare_units: f64, supply: &SupplyUse) -> u64 {
        match (supply.is_piped, supply.max_demand > 0.0) {
            (true, _) => 0,
            (false, false) => u64::MAX,
            // Short by a thousandth, for the error of a warp.
            (false, true) => (0.999 * spare_units / (supply.max_demand * self.tick_seconds)) as u64,
        }
    }

    /// A lower bound on the ticks for which a burning engine goes on burning.
    fn count_burning_ticks(&self, engine: &Consumer, uses: &[SupplyUse]) -> u64 {
        let count_draw_ticks = |draw: &Draw| {
            let units = self.iter_reached_units(draw).sum::<f64>();
            let spare_units = units - self.compute_min_units(engine, draw);
            self.count_safe_ticks(spare_units, &uses[usize::from(draw.supply)])
        };
        let ticks = self.feed.get_draws(engine).iter().map(count_draw_ticks).min();
        ticks.filter(|_| !engine.has_total).unwrap_or(0)
    }
}

impl Simulation {
    pub(crate) fn set_auto_stage(&mut self, vessel: VesselId, auto_stage: bool) -> Result<()> {
        let staged_at = self.locate(vessel)?.0.propulsion.stages.state.staged_at;
        let staged_at = staged_at.or(auto_stage.then(|| self.shared.clock.time()));
        self.restore_staging_state(vessel, StagingState { auto_stage, staged_at })
    }

    pub(crate) fn restore_staging_state(
        &mut self,
        vessel: VesselId,
        state: StagingState,
    ) -> Result<()> {
        self.update(vessel, |vessel, _, _| {
            let was_automatic = vessel.propulsion.stages.state.auto_stage;
            vessel.propulsion.stages.restore_state(state)?;
            let is_same = was_automatic == state.auto_stage;
            Ok(if is_same { Change::None } else { Change::Routing { needs_compaction: false } })
        })
    }

    #[inline]
    pub(crate) fn has_auto_staging(&self) -> bool {
        self.vessels.get_total_load().auto_staged > 0
    }

    /// For reading a compiled vessel with the help of `scratch`.
    pub(crate) fn make_context<'a>(
        &'a self,
        index: usize,
        scratch: &'a Bump,
    ) -> CompileContext<'a> {
        let shared = (&self.shared.directory, &self.resources);
        CompileContext::new((&self.arena, scratch), shared, index, &self.vessels[index].parts)
    }

    /// The next stage of a compiled vessel under auto-staging, and a lower bound on the ticks before
    /// it fires, which is 0 only if it fires now. Without `is_bound_needed` that is at most 1.
    fn plan_auto_stage(&self, index: usize, is_bound_needed: bool) -> Option<(u16, u64)> {
        let (vessel, clock) = (&self.vessels[index], &self.shared.clock);
        let StagingState { auto_stage, staged_at } = vessel.propulsion.stages.state;
        let layout = auto_stage.then(|| vessel.get_stored_layout())?;
        let next = vessel.describe_next_stage(layout)?;
        let due_tick = clock.tick_at(staged_at.unwrap_or(0.0) + next.get_delay());
        let mut scratch = lock(&self.scratch);
        let context = self.make_context(index, scratch.reset());
        let feed = vessel.list_engine_feed(&context, layout);
        let state = &BurnState { vessel, feed, tick_seconds: clock.tick };

        let uses = LazyCell::new(|| vessel.list_supply_uses(&context));
        let is_refilled = |draw: &Draw| uses[usize::from(draw.supply)].is_refilled();
        let engines = state.feed.consumers.iter();
        let burning = engines.clone().filter(|engine| state.is_burning(engine, is_refilled));
        let get_units = |tank: u32| vessel.sum_usable_units(&layout.tanks[tank as usize]);
        let blocker = next.find_blocker(&state.feed, burning.clone(), |tank| get_units(tank) > 0.0);
        let (Some(blocker), true) = (blocker, due_tick > clock.ticks) else {
            return Some((next.stage, 0));
        };
        let may_restart = |engine: &Consumer| {
            engine.ignition_stage == IGNITED
                && state.feed.get_draws(engine).iter().any(is_refilled)
                && !state.is_burning(engine, is_refilled)
        };
        let ticks = match blocker {
            _ if !is_bound_needed => 0,
            StagingBlocker::AnyEngine if engines.clone().any(may_restart) => 0,
            StagingBlocker::AnyEngine => {
                burning.map(|engine| state.count_burning_ticks(engine, &uses)).max().unwrap_or(0)
            }
            StagingBlocker::Engine(engine) => state.count_burning_ticks(engine, &uses),
            StagingBlocker::Tank(engine, tank) => {
                let supply = &uses[usize::from(layout.tanks[tank as usize].supply)];
                let tank_ticks = state.count_safe_ticks(get_units(tank), supply);
                tank_ticks.min(state.count_burning_ticks(engine, &uses))
            }
        };
        Some((next.stage, ticks.clamp(1, due_tick - clock.ticks)))
    }

    /// A lower bound on the ticks that a compiled vessel runs before auto-staging fires a stage.
    pub(crate) fn count_ticks_before_auto_stage(&self, index: usize) -> u64 {
        self.plan_auto_stage(index, true).map_or(u64::MAX, |(_, ticks)| ticks)
    }

    /// Fires the stages that are due under auto-staging, or in a dry run all that are pending, and
    /// compiles the outcome.
    pub(super) fn fire_auto_stages(&mut self, is_dry_run: bool) -> Result<()> {
        (0..self.vessels.get_live_indices().len()).try_for_each(|position| {
            let index = self.vessels.get_live_indices()[position] as usize;
            self.fire_vessel_auto_stages(index, is_dry_run)
        })
    }

    /// Like [`Simulation::fire_auto_stages`], for one vessel.
    pub(super) fn fire_vessel_auto_stages(&mut self, index: usize, is_dry_run: bool) -> Result<()> {
        while let Some((stage, ticks)) = self.plan_auto_stage(index, is_dry_run)
            && (ticks == 0 || is_dry_run)
        {
            self.fire_stage(index, stage)?;
            self.compile_pending()?;
        }
        Ok(())
    }
}
