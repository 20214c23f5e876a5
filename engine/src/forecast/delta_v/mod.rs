//! Each stage's burn and delta-v.
//!
//! Where requests only drain tanks at constant rates, `solver` goes from one empty tank to the next
//! on the compiled vessel. Otherwise `stepper` warps a copy. A copy is also compiled again after a
//! stage that changes the routes among the parts that stay.

mod drain;
mod solver;
mod stage_table;
mod stepper;

use super::Forecaster;
use super::sandbox::{Sandbox, VESSEL_INDEX};
use crate::error::{Error, Result, check_positive, require};
use crate::ids::{PartId, RequestId, VesselId};
use crate::model::{Change, CompileContext};
use crate::propulsion::check_pressure;
use crate::propulsion::public::STANDARD_GRAVITY;
use crate::simulation::public::Snapshot;
use crate::simulation::{Simulation, reset_scratch};
use crate::storage::{Row, Scratch, to_range};
use crate::vessel::{Consumer, Feed, Vessel};
use bumpalo::Bump;
use glam::DVec3;
use stage_table::StageTable;
use std::sync::Mutex;

/// The conditions of a delta-v forecast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeltaVOptions {
    /// The ambient pressure in atmospheres: 0 unless set.
    pub pressure: f64,
    /// Metres per second squared, for thrust-to-weight ratios: standard gravity unless set.
    pub gravity: f64,
    /// The part whose vessel is followed through the stages: the root unless set.
    pub follow: Option<PartId>,
    /// All that an engine consumes or produces limits it, and not only its propellants.
    pub limit_power: bool,
}

impl Default for DeltaVOptions {
    fn default() -> Self {
        Self { pressure: 0.0, gravity: STANDARD_GRAVITY, follow: None, limit_power: false }
    }
}

/// One stage, from its firing to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct StageBurn {
    /// Its number. A burn before the first firing is listed as the stage above.
    pub stage: u32,
    /// How long it lasts.
    pub seconds: f64,
    /// Kilograms just after it fires.
    pub start_mass: f64,
    /// Kilograms just before the next fires.
    pub end_mass: f64,
    /// Newtons at its start, as the length of the engines' sum. It is 0 if the next stage fires at once.
    pub thrust: f64,
    /// Metres per second.
    pub delta_v: f64,
    /// The thrust-to-weight ratio at its start.
    pub twr: f64,
    /// The highest thrust-to-weight ratio during it.
    pub max_twr: f64,
}

/// The result of [`World::delta_v`](crate::World::delta_v).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeltaV<'a> {
    /// In the order that they fire.
    pub stages: &'a [StageBurn],
    /// An engine that never stops. The last stage listed is then cut off after 2^43 ticks, and later
    /// ones never fire.
    pub endless: Option<RequestId>,
}

impl DeltaV<'_> {
    /// Metres per second, over all stages.
    pub fn total(&self) -> f64 {
        self.stages.iter().fold(0.0, |sum, stage| sum + stage.delta_v)
    }
}

/// The memory that forecasts reuse.
#[derive(Default)]
pub(super) struct Buffers {
    stages: Vec<StageBurn>,
    /// It is never locked. The mutex keeps the world `Sync`.
    scratch: Mutex<Scratch>,
    snapshots: [Snapshot; 2],
}

/// The stages so far. The last is in progress.
struct Flight<'a> {
    options: &'a DeltaVOptions,
    stages: &'a mut Vec<StageBurn>,
    /// The number of the stage in progress, or `None` before the first firing.
    fired_stage: Option<u16>,
    /// Seconds since the last stage fired.
    elapsed_seconds: f64,
}

/// The mean of 1 / x as x goes linearly from one positive number to another.
fn compute_mean_inverse(start: f64, end: f64) -> f64 {
    let is_flat = (start - end).abs() <= 1e-4 * start;
    if is_flat { 2.0 / (start + end) } else { libm::log(start / end) / (start - end) }
}

impl Flight<'_> {
    /// Starts the burn that `next_stage` ends, at `mass` kilograms.
    fn begin_burn(&self, next_stage: Option<u16>, mass: f64) -> StageBurn {
        let stage_above = next_stage.map_or(0, |stage| u32::from(stage) + 1);
        let stage = self.fired_stage.map_or(stage_above, u32::from);
        StageBurn { stage, start_mass: mass, end_mass: mass, ..StageBurn::default() }
    }

    /// Adds `seconds` of `thrust` newtons, over which the mass goes linearly to `end_mass`.
    fn extend_burn(&mut self, burn: &mut StageBurn, seconds: f64, thrust: f64, end_mass: f64) {
        let start_mass = std::mem::replace(&mut burn.end_mass, end_mass);
        if burn.delta_v == 0.0 {
            (burn.thrust, burn.twr) = (thrust, thrust / (start_mass * self.options.gravity));
        }
        burn.max_twr = burn.max_twr.max(thrust / (start_mass.min(end_mass) * self.options.gravity));
        burn.delta_v += thrust * seconds * compute_mean_inverse(start_mass, end_mass);
        burn.seconds += seconds;
        self.elapsed_seconds += seconds;
    }

    /// Lists a burn, and notes that `next_stage` fires.
    fn end_burn(&mut self, burn: StageBurn, next_stage: Option<u16>) {
        if self.fired_stage.is_some() || burn.seconds > 0.0 {
            self.stages.push(burn);
        }
        (self.fired_stage, self.elapsed_seconds) = (next_stage, 0.0);
    }

    /// A consumer's force in newtons at full throttle, which is 0 if it is no engine.
    fn compute_force(&self, vessel: &Vessel, consumer: &Consumer) -> DVec3 {
        vessel.flow.find_engine(consumer.row).map_or(DVec3::ZERO, |engine| {
            let pose = &vessel.parts.pose[consumer.part];
            vessel.compute_exhaust_velocity(&engine, pose, self.options.pressure)
                * consumer.mass_flow
        })
    }
}

fn check_dry_mass(dry_mass: f64) -> Result<()> {
    require(dry_mass > 0.0, "a stage burns with no dry mass: give the parts that are left a mass")
}

/// A compiled vessel, as the solver needs it.
struct VesselConfig<'a> {
    vessel: &'a Vessel,
    context: CompileContext<'a>,
    feed: Feed<'a>,
}

impl<'a> VesselConfig<'a> {
    fn from_part(simulation: &'a Simulation, followed: PartId, scratch: &'a Bump) -> Result<Self> {
        let (index, followed) = simulation.find(followed)?;
        let (vessel, context) =
            (&simulation.vessels[index], simulation.make_context(index, scratch));
        let rows = (0..vessel.flow.get_request_ids().len()).map(Row::new);
        let feed = vessel.list_feed(&context, vessel.list_tanks(&context, followed, scratch), rows);
        Ok(Self { vessel, context, feed })
    }

    /// Says what the vessel lacks for a forecast.
    fn check(&self) -> Result<()> {
        let Vessel { parts, flow, .. } = self.vessel;
        let has_engine = flow.iter_engines().next().is_some();
        let message =
            "the vessel has no engine: a rocket engine, or in a scenario a request with an isp";
        require(has_engine, message)?;
        let has_mass = parts.mass.iter().any(|&mass| mass > 0.0);
        require(has_mass, "the vessel has no masses: give its parts a mass")?;
        let engine = self.feed.massless_engine.map(|row| flow.get_request_ids()[row]);
        engine.map_or(Ok(()), |engine| Err(Error::NoPropellant { engine }))
    }

    /// Whether pipes move a resource that is consumed, or may move mass from one stage to another.
    /// A coolant loop does neither.
    fn do_pipes_matter(&self) -> bool {
        let Self { vessel: Vessel { pipes, containers, flow, .. }, context, feed } = self;
        if pipes.is_empty() {
            return false;
        }
        let is_drawn = context.scratch.alloc_slice_fill_copy(context.resources.all().len(), false);
        for draw in feed.draws {
            is_drawn[flow.get_supply_resource(draw.supply).index()] = true;
        }
        let get_drop_stage = |part: PartId| feed.layout.drop_stages[context.find_row(part)];
        let fitting_rows = (0..pipes.get_fitting_ids().len()).map(Row::new);
        let mut stages = fitting_rows.map(|row| get_drop_stage(pipes.get_fitting_part(row)));
        let first_stage = stages.next();
        let mut spans_stages = stages.any(|stage| Some(stage) != first_stage);
        let (mut has_mass, mut has_drawn_resource) = (false, false);
        pipes.for_each_fluid(|_, resource, _| {
            has_mass |= context.resources.get_density(resource) > 0.0
        });
        pipes.for_each_container(|row| {
            let resource = containers.rows.resource[row];
            has_mass |= context.resources.get_density(resource) > 0.0;
            has_drawn_resource |= is_drawn[resource.index()];
            spans_stages |= Some(get_drop_stage(containers.rows.part[row])) != first_stage;
        });
        has_drawn_resource || has_mass && spans_stages
    }

    /// `None` if the solver cannot express the vessel.
    fn list_stages(&self, options: &DeltaVOptions) -> Option<StageTable<'a>> {
        let is_solvable =
            self.feed.has_constant_draws && !options.limit_power && !self.do_pipes_matter();
        is_solvable.then(|| StageTable::from_design(self))
    }
}

/// Fires the stages of a copy down to `last_stage`, and discards what leaves the followed part.
fn fire_stages(simulation: &mut Simulation, followed: PartId, last_stage: u16) -> Result<()> {
    while let Some(stage) = simulation.vessels[VESSEL_INDEX].find_next_stage()
        && stage >= last_stage
    {
        let directory = &simulation.shared.directory;
        simulation.vessels[VESSEL_INDEX].reroot_before_stage(followed, stage, directory);
        simulation.fire_stage(VESSEL_INDEX, stage)?;
        simulation.events.clear();
        while let [_, .., piece] = *simulation.vessels.get_live_indices() {
            simulation.close_vessel(piece as usize);
        }
    }
    Ok(())
}

/// Burns the sandbox's copy through all its stages. Returns an engine that never stops.
fn burn_copy(
    sandbox: &mut Sandbox,
    followed: PartId,
    flight: &mut Flight,
    (scratch, snapshots): (&mut Mutex<Scratch>, &mut [Snapshot; 2]),
) -> Result<Option<RequestId>> {
    let (options, mut work_budget) = (flight.options, stepper::WorkBudget::from_sandbox(sandbox));
    let simulation = &mut sandbox.simulation;
    let Vessel { flow, area_queries, propulsion, .. } = &mut simulation.vessels[VESSEL_INDEX];
    flow.configure_for_delta_v(&area_queries.area, !options.limit_power);
    propulsion.stages.state.auto_stage = false;
    loop {
        simulation.vessels.apply_change(VESSEL_INDEX, Change::Requests { needs_compaction: false });
        simulation.compile_pending()?;
        let scratch = reset_scratch(scratch);
        let design = VesselConfig::from_part(simulation, followed, scratch)?;
        if let Some(table) = design.list_stages(options) {
            let remaining_units = solver::solve_stages(&design, &table, flight)?;
            let tanks = design.feed.layout.tanks.iter().map(|tank| tank.slots);
            let tanks = &*scratch.alloc_slice_fill_iter(tanks.zip(remaining_units));
            for &(slots, units) in tanks {
                let stored =
                    &mut simulation.vessels[VESSEL_INDEX].containers.stored[to_range(slots)];
                let share = (units / stored.iter().sum::<f64>()).min(1.0);
                stored.iter_mut().for_each(|stored| *stored *= share);
            }
        } else {
            let memory = (scratch, &mut *snapshots);
            let endless =
                stepper::step_stage(simulation, followed, flight, &mut work_budget, memory)?;
            if endless.is_some() {
                return Ok(endless);
            }
        }
        let Some(stage) = flight.fired_stage else { return Ok(None) };
        fire_stages(simulation, followed, stage)?;
    }
}

impl Forecaster {
    pub(crate) fn compute_delta_v(
        &mut self,
        simulation: &mut Simulation,
        vessel: VesselId,
        options: &DeltaVOptions,
    ) -> Result<DeltaV<'_>> {
        check_pressure(options.pressure)?;
        check_positive("gravity", options.gravity)?;
        let index = simulation.find_compiled(vessel)?.0;
        let followed = options.follow.unwrap_or(simulation.vessels[index].root);
        require(simulation.find(followed)?.0 == index, "the part to follow is in another vessel")?;
        let staged_at = simulation.vessels[index].propulsion.stages.state.staged_at;
        let elapsed_seconds = staged_at.map_or(0.0, |time| simulation.shared.clock.time() - time);

        let Buffers { stages, scratch, snapshots } = &mut self.delta_v;
        stages.clear();
        let flight = &mut Flight { options, stages, fired_stage: None, elapsed_seconds };
        let design = VesselConfig::from_part(simulation, followed, reset_scratch(scratch))?;
        design.check()?;
        let endless = match design.list_stages(options) {
            Some(table) if table.rerouting_stage.is_none() => {
                _ = solver::solve_stages(&design, &table, flight)?;
                None
            }
            _ => Sandbox::run_on_copy(&mut self.sandbox, (simulation, index), |sandbox| {
                burn_copy(sandbox, followed, flight, (scratch, snapshots))
            })?,
        };
        Ok(DeltaV { stages: &self.delta_v.stages, endless })
    }
}
