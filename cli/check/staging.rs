//! Requests that a stage drops before they are lit, and engines that it drops as it lights them.

use super::analysis::VesselAnalysis;
use super::finding::{Finding, FindingKind, Subjects};
use super::usage::ResourceUse;
use crate::inspect::FlowGraph;
use crate::text::{
    Labelled, deduplicate, format_duration, format_labels, group_by_key, select_plural,
};
use anyhow::Result;
use fxhash::{FxHashMap, FxHashSet};
use ullage_engine::{FlowMode, PartId, RequestId, Resource, ResourceId, Verb, World};
use ullage_formats::Scenario;

/// A separation motor burns for at most these seconds, or else its propellant weighs at most this
/// share of the dry mass that it pushes away.
const MAX_SEPARATION_SECONDS: f64 = 10.0;
const MAX_SEPARATION_MASS_RATIO: f64 = 0.1;

/// The stages that events fire on whichever vessel holds a part by then.
pub type ScheduledFirings = FxHashMap<PartId, Vec<u16>>;

/// The subtrees that separate when stages fire in descending order, identified by decoupler index.
struct StagePieces {
    /// By part, the piece that it leaves in.
    piece_by_part: Vec<Option<usize>>,
    /// By piece, in kilograms.
    dry_mass: Vec<f64>,
    /// The stages that events fire on a piece after it has left.
    firings: FxHashSet<(usize, u16)>,
}

impl StagePieces {
    fn new(
        flow_graph: &FlowGraph,
        scheduled_firings: &ScheduledFirings,
        world: &World,
    ) -> Result<Self> {
        let count = flow_graph.parts.len();
        let (mut piece_by_part, mut children) = (vec![None; count], vec![Vec::new(); count]);
        let mut pending = Vec::new();
        for (part, &id) in flow_graph.parts.iter().enumerate() {
            let part_place = world.part_place(id)?;
            part_place
                .parent
                .map_or(&mut pending, |parent| &mut children[flow_graph.part_indices[&parent]])
                .push(part);
            let below = part_place.cuts.map_or(part, |child| flow_graph.part_indices[&child]);
            let has_joint =
                part_place.cuts.map_or(part_place.parent.is_some(), |child| child != id);
            let stage = flow_graph.defs[part].decoupler_stage.filter(|_| has_joint);
            if stage.map(i32::from) == Some(flow_graph.routing[below].stage) {
                piece_by_part[below] = Some(part);
            }
        }
        let (mut dry_mass, mut firings) = (vec![0.0; count], FxHashSet::default());
        while let Some(part) = pending.pop() {
            if let Some(piece) = piece_by_part[part] {
                dry_mass[piece] += flow_graph.defs[part].mass;
                let stages = scheduled_firings.get(&flow_graph.parts[part]).into_iter().flatten();
                let afterward = stages.filter(|&&piece_by_part| {
                    i32::from(piece_by_part) < flow_graph.routing[part].stage
                });
                firings.extend(afterward.map(|&stage| (piece, stage)));
            }
            for &child in &children[part] {
                piece_by_part[child] = piece_by_part[child].or(piece_by_part[part]);
                pending.push(child);
            }
        }
        Ok(Self { piece_by_part, dry_mass, firings })
    }
}

/// What is wrong with an engine that leaves as it is lit.
#[derive(Clone, Copy)]
enum IgnitionFault {
    /// Its piece holds none of this resource.
    NoPropellant(ResourceId),
    /// It burns for this many seconds after separation.
    WastedBurn(f64),
}

pub(super) fn collect_findings(
    vessel: &VesselAnalysis,
    scheduled_firings: &ScheduledFirings,
    scenario: &Scenario,
) -> Result<Vec<Finding>> {
    let (flow_graph, world) = (vessel.flow_graph, &scenario.world);
    let mut candidates = Vec::new();
    for &(request, part) in &flow_graph.requests {
        let (def, drop_stage) = (world.request(request)?, flow_graph.routing[part].stage);
        let ignition = def.ignition_stage.filter(|&ignition| i32::from(ignition) <= drop_stage);
        let unlit = ignition.map(i32::from) != Some(drop_stage);
        candidates.extend(
            ignition
                .filter(|_| unlit || def.isp.is_some())
                .map(|ignition| (request, part, ignition)),
        );
    }
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let pieces = StagePieces::new(flow_graph, scheduled_firings, world)?;
    let (mut unlit, mut engines) = (Vec::new(), Vec::new());
    for (request, part, ignition) in candidates {
        let Some(piece) = pieces.piece_by_part[part] else { continue };
        if i32::from(ignition) == flow_graph.routing[part].stage {
            engines.push((request, part, piece, ignition));
        } else if !pieces.firings.contains(&(piece, ignition)) {
            unlit.push(((piece, flow_graph.routing[part].stage), (request, part, ignition)));
        }
    }

    let mut findings = Vec::new();
    for ((piece, drop_stage), members) in group_by_key(unlit) {
        let (request, part, ignition) = members[0];
        let requests: Vec<_> = members.iter().map(|member| member.0).collect();
        let (decoupler, first) = (flow_graph.parts[piece], request.format_label(scenario));
        let message = format!(
            "stage {drop_stage} fires {} and drops {} before {} lit: {first} waits for stage {ignition}, and stages fire from the highest down",
            decoupler.format_label(scenario),
            format_labels(&requests, 3, scenario),
            select_plural(&requests, "it is", "they are"),
        );
        let subjects = build_subjects(request, decoupler, flow_graph.parts[part]);
        findings.push(Finding { kind: FindingKind::DroppedUnlit, message, subjects });
    }
    let faults = find_ignition_faults(
        vessel,
        &pieces,
        &engines.iter().map(|engine| engine.0).collect(),
        world,
    );
    for (request, part, piece, ignition) in engines {
        let result = match faults.get(&request) {
            None => continue,
            Some(IgnitionFault::NoPropellant(entry)) => {
                format!("with no {} to burn", entry.format_label(scenario))
            }
            Some(&IgnitionFault::WastedBurn(seconds)) => {
                format!("with {} still to burn", format_duration(seconds))
            }
        };
        let decoupler = flow_graph.parts[piece];
        let message = format!(
            "stage {ignition} lights {} and also fires {}, which drops it {result}",
            request.format_label(scenario),
            decoupler.format_label(scenario),
        );
        let subjects = build_subjects(request, decoupler, flow_graph.parts[part]);
        findings.push(Finding { kind: FindingKind::DroppedAtIgnition, message, subjects });
    }
    Ok(findings)
}

fn build_subjects(request: RequestId, decoupler: PartId, part: PartId) -> Subjects {
    let parts = deduplicate([part, decoupler]);
    Subjects { request: Some(request), parts, ..Subjects::default() }
}

/// The faults of `engines`, except separation motors and engines of a piece that is staged later.
fn find_ignition_faults(
    &VesselAnalysis { flow_graph, usage, .. }: &VesselAnalysis,
    pieces: &StagePieces,
    engines: &FxHashSet<RequestId>,
    world: &World,
) -> FxHashMap<RequestId, IgnitionFault> {
    // The containers within a piece that a mode reaches. Fuel lines are taken to reach them all.
    let pool = |mode, part: usize| {
        let component = flow_graph.get_component_index(part);
        let scope = match mode {
            FlowMode::Part => (FlowMode::Part, part),
            FlowMode::Crossfeed if !flow_graph.components[component].has_fuel_lines => {
                (mode, component)
            }
            _ => (FlowMode::Vessel, 0),
        };
        (pieces.piece_by_part[part], scope.0 as u8, scope.1)
    };
    let staged_pieces: FxHashSet<_> = pieces.firings.iter().map(|firing| firing.0).collect();
    let mut faults = FxHashMap::default();
    // By engine: its piece, the seconds that it burns, and the kilograms that it burns in a second.
    let mut burns = FxHashMap::<RequestId, (usize, f64, f64)>::default();
    for (&resource, uses) in &usage.by_resource {
        let is_consumed = |resource_use: &&ResourceUse| {
            resource_use.verb == Verb::Consume
                && resource_use.rate > 0.0
                && engines.contains(&resource_use.request)
        };
        // By pool, the units that it holds and that those engines draw from it in a second.
        let mut pools = FxHashMap::<_, [f64; 2]>::default();
        for resource_use in uses.resource_uses.iter().filter(is_consumed) {
            pools.entry(pool(resource_use.mode, resource_use.part)).or_default()[1] +=
                resource_use.rate;
        }
        for container in &uses.containers {
            let modes = [FlowMode::Part, FlowMode::Crossfeed, FlowMode::Vessel];
            let mut keys = modes.map(|mode| pool(mode, container.part)).to_vec();
            keys.dedup();
            for key in keys {
                pools.entry(key).and_modify(|piece_by_part| {
                    piece_by_part[0] += flow_graph.containers[container.index].def.stored
                });
            }
        }
        for resource_use in uses.resource_uses.iter().filter(is_consumed) {
            let [units, rate] = pools[&pool(resource_use.mode, resource_use.part)];
            if units == 0.0 {
                faults.entry(resource_use.request).or_insert(IgnitionFault::NoPropellant(resource));
            } else if let Some(piece) = pieces.piece_by_part[resource_use.part]
                && let Resource::Plain(def) = world.resources()[usize::from(resource.0)]
            {
                let burn = burns.entry(resource_use.request).or_insert((piece, f64::INFINITY, 0.0));
                burn.1 =
                    burn.1.min(units / rate).min(resource_use.duration.unwrap_or(f64::INFINITY));
                burn.2 += resource_use.rate * def.density;
            }
        }
    }
    for (request, (piece, seconds, mass_rate)) in burns {
        let kilograms = seconds * mass_rate;
        let is_light =
            kilograms > 0.0 && kilograms <= MAX_SEPARATION_MASS_RATIO * pieces.dry_mass[piece];
        if seconds > MAX_SEPARATION_SECONDS && !is_light && !staged_pieces.contains(&piece) {
            faults.entry(request).or_insert(IgnitionFault::WastedBurn(seconds));
        }
    }
    faults
}
