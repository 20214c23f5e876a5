//! When a vessel's resources will run out or fill up, and its requests starve.

use super::Forecaster;
use super::plan::ForecastPlan;
use super::sandbox::{CopyScope, Sandbox, VESSEL_INDEX};
use crate::error::{Result, check_non_negative};
use crate::extrapolation::journal::EXHAUSTED_PRIORITY;
use crate::ids::{RequestId, ResourceId, VesselId};
use crate::model::{Clock, Event, EventKind, Limit, MAX_WARP_TICKS};
use crate::simulation::Simulation;
use crate::storage::Handle;

/// What will become of one resource in a vessel's unlocked containers. Times are seconds from now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResourceForecast {
    /// The resource.
    pub resource: ResourceId,
    /// When it first runs out: the last of it goes, or a request starves for it with less left than
    /// one tick asks for.
    pub empty_in: Option<f64>,
    /// When it first fills up, in the same sense.
    pub full_in: Option<f64>,
}

/// When a request will first get less than its full rate, and when it will stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RequestForecast {
    /// The request.
    pub request: RequestId,
    /// Seconds from now: 0 if it is held back already.
    pub starves_in: f64,
    /// What holds it back then.
    pub limit: Limit,
    /// When the first run of zeros that raises [`EventKind::Stopped`] begins: 0 if it has begun.
    pub stops_in: Option<f64>,
    /// What it lacks then.
    pub stop_limit: Option<Limit>,
}

/// The result of [`World::forecast`](crate::World::forecast).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast<'a> {
    /// How far it looked. That is short of the horizon only if the vessel had to be stepped for
    /// about a second of the machine's time.
    pub seconds: f64,
    /// Every resource that the vessel holds unlocked or asks for, in order.
    pub resources: &'a [ResourceForecast],
    /// The requests that starve, soonest first.
    pub requests: &'a [RequestForecast],
}

#[derive(Default)]
pub(super) struct DepletionResults {
    resources: Vec<ResourceForecast>,
    requests: Vec<RequestForecast>,
}

impl DepletionResults {
    /// The entry of a resource, which it adds if there is none.
    fn get_resource_mut(&mut self, resource: ResourceId) -> &mut ResourceForecast {
        let index = self.resources.partition_point(|forecast| forecast.resource < resource);
        if self.resources.get(index).is_none_or(|forecast| forecast.resource != resource) {
            self.resources
                .insert(index, ResourceForecast { resource, empty_in: None, full_in: None });
        }
        &mut self.resources[index]
    }

    /// Adds what one event tells of a forecast from `start`. A request gets an entry for each, until they are merged.
    fn add_event(&mut self, event: Event, simulation: &Simulation, start: Clock) {
        let tick = (start.tick_at(event.time) - start.ticks) as f64;
        let time = tick * start.tick;
        let starve = |request, limit| RequestForecast {
            request,
            starves_in: time,
            limit,
            stops_in: None,
            stop_limit: None,
        };
        match event.kind {
            EventKind::TierEmpty { resource, priority: EXHAUSTED_PRIORITY } => {
                self.get_resource_mut(resource).empty_in.get_or_insert(time);
            }
            EventKind::TierFull { resource, priority: EXHAUSTED_PRIORITY } => {
                self.get_resource_mut(resource).full_in.get_or_insert(time);
            }
            EventKind::Starved { request, limit } => self.requests.push(starve(request, limit)),
            EventKind::Stopped { request, limit } => {
                let delay_ticks = simulation.locate(request).map_or(0.0, |(vessel, row)| {
                    vessel.flow.count_ticks_before_stop(row, start.tick)
                });

                let (stops_in, stop_limit) =
                    (Some((tick - delay_ticks).max(0.0) * start.tick), Some(limit));
                self.requests.push(RequestForecast {
                    stops_in,
                    stop_limit,
                    ..starve(request, limit)
                });
            }
            _ => {}
        }
    }

    /// Leaves one entry for each request, soonest first and otherwise in the order of `source`.
    fn merge_requests(&mut self, source: &Simulation) {
        self.requests.sort_unstable_by(|a, b| {
            let by_time = a.starves_in.total_cmp(&b.starves_in);
            let by_kind = a.stops_in.is_some().cmp(&b.stops_in.is_some());
            a.request.bits().cmp(&b.request.bits()).then(by_time).then(by_kind)
        });
        self.requests.dedup_by(|later, first| {
            if later.request == first.request && first.stops_in.is_none() {
                (first.stops_in, first.stop_limit) = (later.stops_in, later.stop_limit);
            }
            later.request == first.request
        });
        let get_order = |forecast: &RequestForecast| {
            let (vessel, row) = source.locate(forecast.request).ok()?;
            Some((vessel.parts.order.first().copied(), row.0))
        };
        self.requests.sort_unstable_by(|a, b| {
            a.starves_in.total_cmp(&b.starves_in).then_with(|| get_order(a).cmp(&get_order(b)))
        });
    }

    /// Warps the sandbox from one of the plan's actions to the next, and follows `vessel` through
    /// them. Returns how many ticks it got through.
    fn compute(
        &mut self,
        sandbox: &mut Sandbox,
        plan: &ForecastPlan,
        (vessel, ticks): (VesselId, u64),
    ) -> Result<u64> {
        self.resources.clear();
        self.requests.clear();
        let (mut work_left, mut followed) = (sandbox.get_max_work(), vessel);
        let start = sandbox.simulation.shared.clock;
        let actions = plan.get_actions().iter().map(|&(tick, action)| (tick, Some(action)));
        for (tick, action) in actions.chain([(ticks, None)]) {
            let end_tick = start.ticks + tick;
            let simulation = &mut sandbox.simulation;
            // A guest's handle goes stale if staging cuts its docking joint.
            let index = simulation.find(vessel).or_else(|_| simulation.find(followed))?.0;
            followed = simulation.vessels[index].id;
            for (resource, ..) in simulation.vessels[index].flow.iter_supplies() {
                self.get_resource_mut(resource);
            }
            let interval_ticks = end_tick - simulation.shared.clock.ticks;
            if interval_ticks > 0 && work_left > 0 {
                simulation.vessels[index].flow.rearm_shortage_events();
                simulation.events.clear();
                // A warp may end once it has done over half of its bound.
                let warped = simulation.advance_ticks(interval_ticks, Some(2 * work_left), true)?;
                work_left = work_left.saturating_sub(warped.work);
                let events = simulation.events.list.iter().filter(|event| event.vessel == followed);
                events.for_each(|&event| self.add_event(event, simulation, start));
            }
            let Some(action) = action.filter(|_| simulation.shared.clock.ticks == end_tick) else {
                break;
            };
            if matches!(plan.get_scope(), CopyScope::Vessels(_)) {
                simulation.run_action(action)?;
            } else if action.find_vessels(&simulation.shared.directory) == Ok([VESSEL_INDEX; 2]) {
                simulation.run_action(action)?;
                sandbox.close_pieces();
            }
            sandbox.simulation.compile_pending()?;
        }
        Ok(sandbox.simulation.shared.clock.ticks - start.ticks)
    }
}

impl Forecaster {
    pub(crate) fn forecast(
        &mut self,
        simulation: &mut Simulation,
        vessel: VesselId,
        horizon: f64,
    ) -> Result<Forecast<'_>> {
        let (horizon, clock) =
            (check_non_negative("a forecast's horizon", horizon)?, simulation.shared.clock);
        let ticks = (clock.count_whole_ticks(horizon) as u64).min(MAX_WARP_TICKS);
        let Self { plan, depletion: results, .. } = self;
        plan.update(simulation, vessel, ticks)?;
        let cache = match plan.get_scope() {
            CopyScope::Vessels(_) => &mut self.fleet_sandbox,
            _ => &mut self.sandbox,
        };
        let simulated_ticks =
            Sandbox::run_on_scope(cache, (simulation, plan.get_scope()), |sandbox| {
                results.compute(sandbox, plan, (vessel, ticks))
            })?;
        results.merge_requests(simulation);
        let DepletionResults { resources, requests } = results;
        Ok(Forecast { seconds: simulated_ticks as f64 * clock.tick, resources, requests })
    }
}
