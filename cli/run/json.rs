//! What `run --json` prints.

use crate::inspect::get_segment_pump;
use crate::recording::EventLog;
use crate::text::get_side_name;
use anyhow::Result;
use serde::Serialize;
use ullage_engine::{
    Cause, Event, EventKind, FittingKind, Limit, PipeModel, Thrust, VesselId, World,
};
use ullage_formats::{Names, Scenario};

#[derive(Serialize)]
pub struct RunOutput<'a> {
    time: f64,
    vessels: Vec<VesselRecord<'a>>,
    events: Vec<EventRecord<'a>>,
    /// An event reached the repeat limit, so `events` may be incomplete.
    events_repeat: bool,
}

#[derive(Default, Serialize)]
struct VesselRecord<'a> {
    name: &'a str,
    containers: Vec<ContainerRecord<'a>>,
    requests: Vec<RequestRecord<'a>>,
    pipes: Vec<FittingRecord<'a>>,
    pipe_ends: Vec<FittingRecord<'a>>,
    pumps: Vec<FittingRecord<'a>>,
    /// Only for a vessel with an engine.
    #[serde(skip_serializing_if = "Option::is_none")]
    thrust: Option<ThrustRecord>,
}

#[derive(Serialize)]
struct ContainerRecord<'a> {
    part: &'a str,
    resource: &'a str,
    stored: f64,
    capacity: f64,
}

#[derive(Serialize)]
struct RequestRecord<'a> {
    id: &'a str,
    accepted: bool,
    fraction: f64,
    served: f64,
    vented: f64,
    limit: Option<LimitRecord<'a>>,
    /// Only for an engine.
    #[serde(skip_serializing_if = "Option::is_none")]
    thrust: Option<ThrustRecord>,
}

#[derive(Serialize)]
struct ThrustRecord {
    force: [f64; 3],
    torque: [f64; 3],
}

impl ThrustRecord {
    fn from_thrust(Thrust { force, torque }: Thrust) -> Self {
        Self { force, torque }
    }
}

#[derive(Serialize)]
struct LimitRecord<'a> {
    resource: &'a str,
    cause: &'static str,
}

#[derive(Serialize)]
struct FittingRecord<'a> {
    at: [i32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    side: Option<&'static str>,
    /// Only for a docked guest's.
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<u32>,
    /// Only in the pressure model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pressure: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suction: Option<u16>,
    /// Only for a pump or an active end of the segment model.
    #[serde(skip_serializing_if = "Option::is_none")]
    flow_rate: Option<f64>,
    fluids: Vec<FluidRecord<'a>>,
}

#[derive(Serialize)]
struct FluidRecord<'a> {
    resource: &'a str,
    /// An integer, if it is whole.
    amount: serde_json::Value,
}

#[derive(Serialize)]
struct EventRecord<'a> {
    time: f64,
    vessel: &'a str,
    #[serde(flatten)]
    kind: EventKindRecord<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum EventKindRecord<'a> {
    Starved { request: &'a str, limit: LimitRecord<'a> },
    Stopped { request: &'a str, limit: LimitRecord<'a> },
    Recovered { request: &'a str },
    TotalReached { request: &'a str },
    TierEmpty { resource: &'a str, priority: i32 },
    TierFull { resource: &'a str, priority: i32 },
    Staged { stage: u16 },
    Split { piece: &'a str },
    Merged { guest: &'a str },
    NotDocked { part: &'a str },
    NotUndocked { part: &'a str },
}

impl<'a> RunOutput<'a> {
    /// Thrust is at `pressure`, in atmospheres.
    pub fn from_scenario(
        scenario: &'a mut Scenario,
        event_log: &EventLog,
        pressure: f64,
    ) -> Result<Self> {
        let Scenario { world, names, .. } = scenario;
        let vessels = world
            .vessels()
            .to_vec()
            .into_iter()
            .map(|id| build_vessel_record(world, names, id, pressure));
        Ok(Self {
            vessels: vessels.collect::<Result<_>>()?,
            time: world.time(),
            events: event_log.events.iter().map(|event| build_event_record(event, names)).collect(),
            events_repeat: event_log.has_repeats(),
        })
    }
}

fn build_vessel_record<'a>(
    world: &mut World,
    names: &'a Names,
    id: VesselId,
    pressure: f64,
) -> Result<VesselRecord<'a>> {
    let mut vessel = VesselRecord { name: names.of(id), ..VesselRecord::default() };
    for container in world.containers(id)?.to_vec() {
        let def = world.container(container)?;
        vessel.containers.push(ContainerRecord {
            part: names.of(world.container_part(container)?),
            resource: names.of(def.resource),
            stored: def.stored,
            capacity: def.capacity,
        });
    }
    for request in world.requests(id)?.to_vec() {
        let status = world.status(request)?;
        let thrust = world.request(request)?.isp.map(|_| world.compute_thrust(request, pressure));
        vessel.requests.push(RequestRecord {
            id: names.of(request),
            accepted: status.accepted,
            fraction: status.fraction,
            served: status.served,
            vented: status.vented,
            limit: status.limit.map(|limit| build_limit_record(limit, names)),
            thrust: thrust.transpose()?.map(ThrustRecord::from_thrust),
        });
    }
    if vessel.requests.iter().any(|request| request.thrust.is_some()) {
        vessel.thrust = Some(ThrustRecord::from_thrust(world.compute_vessel_thrust(id, pressure)?));
    }
    for fitting in world.fittings(id)?.to_vec() {
        let (def, head) = (world.fitting(fitting)?, world.head(fitting)?);
        let (list, side) = match def.kind {
            FittingKind::Pipe { .. } => (&mut vessel.pipes, None),
            FittingKind::End { side: open, .. } => {
                (&mut vessel.pipe_ends, Some(get_side_name(open)))
            }
            FittingKind::Pump { .. } => (&mut vessel.pumps, None),
            FittingKind::Tank { .. } => continue,
        };
        let part = world.fitting_part(fitting)?;
        let grid = world.part_place(part)?.grid;
        let head = (world.get_pipe_model(part)? == PipeModel::Pressure).then_some(head);
        let fluids = world.get_fluid_amounts(fitting)?.map(|fluid| FluidRecord {
            resource: names.of(fluid.resource),
            amount: if fluid.amount.fract() == 0.0 {
                (fluid.amount as u32).into()
            } else {
                fluid.amount.into()
            },
        });
        list.push(FittingRecord {
            at: def.at,
            side,
            grid: (grid != 0).then_some(grid),
            pressure: head.map(|head| head.pressure),
            suction: head.map(|head| head.suction),
            flow_rate: get_segment_pump(world, fitting)?.map(|pump| pump.flow_rate),
            fluids: fluids.collect(),
        });
    }
    Ok(vessel)
}

fn build_limit_record(limit: Limit, names: &Names) -> LimitRecord<'_> {
    let cause = match limit.cause {
        Cause::NoneLeft => "none-left",
        Cause::NoRoom => "no-room",
        Cause::NoneReachable => "none-reachable",
        Cause::Total => "total",
    };
    LimitRecord { resource: names.of(limit.resource), cause }
}

fn build_event_record<'a>(event: &Event, names: &'a Names) -> EventRecord<'a> {
    let kind = match event.kind {
        EventKind::Starved { request, limit } => EventKindRecord::Starved {
            request: names.of(request),
            limit: build_limit_record(limit, names),
        },
        EventKind::Stopped { request, limit } => EventKindRecord::Stopped {
            request: names.of(request),
            limit: build_limit_record(limit, names),
        },
        EventKind::Recovered { request } => {
            EventKindRecord::Recovered { request: names.of(request) }
        }
        EventKind::TotalReached { request } => {
            EventKindRecord::TotalReached { request: names.of(request) }
        }
        EventKind::TierEmpty { resource, priority } => {
            EventKindRecord::TierEmpty { resource: names.of(resource), priority }
        }
        EventKind::TierFull { resource, priority } => {
            EventKindRecord::TierFull { resource: names.of(resource), priority }
        }
        EventKind::Staged { stage } => EventKindRecord::Staged { stage },
        EventKind::Split { piece } => EventKindRecord::Split { piece: names.of(piece) },
        EventKind::Merged { guest } => EventKindRecord::Merged { guest: names.of(guest) },
        EventKind::NotDocked { part } => EventKindRecord::NotDocked { part: names.of(part) },
        EventKind::NotUndocked { part } => EventKindRecord::NotUndocked { part: names.of(part) },
    };
    EventRecord { time: event.time, vessel: names.of(event.vessel), kind }
}
