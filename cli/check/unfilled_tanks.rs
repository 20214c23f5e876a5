//! Tanks that pipes connect to a supply, and that stay empty while others fill.
//!
//! In the pressure model each junction takes a share of the flow, and whole thousandths run out. So
//! the answer comes from running a copy of the pipes, with every pump at full power and no requests.

use super::analysis::VesselAnalysis;
use super::batch::ResourceBatch;
use super::finding::{Finding, FindingKind};
use super::fluid_graph::{FluidGraph, Gradient};
use super::reach::build_container_filter;
use super::usage::{ContainerRef, ResourceUse};
use crate::text::{Labelled, format_labels, group_by_key};
use anyhow::Result;
use fxhash::FxHashMap;
use ullage_engine::{
    ContainerDef, ContainerId, FittingKind, JoinDef, PartDef, PipeModel, Power, Resource,
    ResourceDef, Store, Verb, World,
};
use ullage_formats::Scenario;

/// The ticks of the trial: fluid advances at least one fitting in eight.
const BASE_TICKS: usize = 1000;
const TICKS_PER_FITTING: usize = 8;
/// The limit on ticks × fittings: under a second. A trial that it cuts short reports only the tanks
/// that no pressure gradient leads to.
const MAX_TRIAL_WORK: usize = 1 << 29;

/// An unlocked container of a part that a fitting of the pressure model uses.
struct PipedContainer {
    container: ContainerRef,
    /// The first such fitting.
    fitting: usize,
    /// Units at the start of the trial: full, if a request fills it.
    initial: f64,
    /// It is empty, pipes connect it to a supply, and no other finding covers it.
    is_candidate: bool,
    /// A pressure gradient leads to it from a supply.
    is_reached: bool,
}

pub(super) fn collect_findings(
    vessel: &VesselAnalysis,
    scenario: &Scenario,
) -> Result<Vec<Finding>> {
    let VesselAnalysis { flow_graph, fluid_graph, .. } = vessel;
    let piped = list_piped_containers(vessel, &scenario.world)?;
    if !piped.iter().any(|entry| entry.is_candidate) {
        return Ok(Vec::new());
    }
    let (amounts, is_complete) = run_trial(vessel, &piped, &scenario.world)?;
    let mut network_by_fitting = vec![0; fluid_graph.stores.len()];
    for (index, network) in fluid_graph.pipe_graph.find_networks(|_| true).into_iter().enumerate() {
        network.into_iter().for_each(|fitting| network_by_fitting[fitting] = index);
    }
    let get_key =
        |entry: &PipedContainer| (network_by_fitting[entry.fitting], entry.container.resource);
    let results = || piped.iter().zip(amounts.iter().copied());
    let filled: FxHashMap<_, _> = results()
        .rev()
        .filter(|(entry, amount)| *amount > entry.initial)
        .map(|(entry, _)| (get_key(entry), entry.container.part))
        .collect();
    let unfilled = results()
        .filter(|(entry, amount)| {
            entry.is_candidate && *amount == 0.0 && (is_complete || !entry.is_reached)
        })
        .filter_map(|(entry, _)| {
            Some(((entry.container.resource, *filled.get(&get_key(entry))?), entry))
        });
    let build_finding = |((resource, other), entries): (_, Vec<&PipedContainer>)| {
        let parts: Vec<_> =
            entries.iter().map(|entry| flow_graph.parts[entry.container.part]).collect();
        let fittings: Vec<_> = entries.iter().map(|entry| entry.fitting).collect();
        let other_part: ullage_engine::PartId = flow_graph.parts[other];
        let message = format!(
            "no {} reaches {}, from the {} on, while {} fills: give each a pump or a suction end of its own, or use \"pipe_model\": \"segment\"",
            Labelled::format_label(resource, scenario),
            format_labels(&parts, 3, scenario),
            fluid_graph.format_fitting(fittings[0]),
            other_part.format_label(scenario),
        );
        let mut finding = fluid_graph.build_finding(FindingKind::UnfilledTank, message, &fittings);
        (finding.subjects.parts, finding.subjects.resources) = (parts, vec![resource]);
        finding
    };
    Ok(group_by_key(unfilled).into_iter().map(build_finding).collect())
}

fn list_piped_containers(vessel: &VesselAnalysis, world: &World) -> Result<Vec<PipedContainer>> {
    let VesselAnalysis { flow_graph, usage, fluid_graph, supply_state } = vessel;
    let pipe_graph = fluid_graph.pipe_graph;
    let defs = pipe_graph.defs.iter().enumerate().rev();
    let fitting_by_part: FxHashMap<_, _> = defs
        .filter(|&(fitting, _)| pipe_graph.models[fitting] == PipeModel::Pressure)
        .filter_map(|(fitting, def)| {
            Some((flow_graph.part_indices[&def.containers_of()?], fitting))
        })
        .collect();
    let mut piped = Vec::new();
    if fitting_by_part.is_empty() {
        return Ok(piped);
    }
    let connected = FluidGraph::from_graphs(pipe_graph, flow_graph, world, Gradient::Ignored)?;
    for batch in ResourceBatch::split(&usage.resources) {
        let consumes = |resource_use: &&ResourceUse| resource_use.verb == Verb::Consume;
        let producers = usage.iter_uses(batch).filter(|resource_use| {
            !consumes(resource_use) && !supply_state.stalled.contains(&resource_use.request)
        });
        let is_filled = build_container_filter(flow_graph, batch, producers);
        let is_consumed =
            build_container_filter(flow_graph, batch, usage.iter_uses(batch).filter(consumes));
        let arrives = connected
            .trace_fluids(batch, usage, |container| supply_state.is_stocked(container))
            .arrives;
        for container in usage.containers(batch) {
            let Some(&fitting) = fitting_by_part.get(&container.part) else { continue };
            let def = flow_graph.containers[container.index].def;
            let initial =
                if is_filled(container) && def.stored == 0.0 { def.capacity } else { def.stored };
            let is_connected = arrives[connected.get_part_store(container.part)]
                & batch.get_bit(container.resource)
                != 0;
            let is_reached = supply_state.is_stocked(container);
            // A request that never gets its fluid has a finding of its own.
            let is_candidate = initial == 0.0
                && def.capacity > 0.0
                && is_connected
                && (is_reached || !is_consumed(container));
            piped.push(PipedContainer {
                container: *container,
                fitting,
                initial,
                is_candidate,
                is_reached,
            });
        }
    }
    piped.sort_by_key(|entry| entry.container.index);
    Ok(piped)
}

/// Returns the final units in each of `piped`, and whether the trial ran its full length.
fn run_trial(
    vessel: &VesselAnalysis,
    piped: &[PipedContainer],
    source: &World,
) -> Result<(Vec<f64>, bool)> {
    let (mut world, containers) = copy_pipes(vessel, piped, source)?;
    let fitting_count = vessel.fluid_graph.stores.len();
    let (needed_ticks, max_ticks) =
        (BASE_TICKS + TICKS_PER_FITTING * fitting_count, MAX_TRIAL_WORK / fitting_count);
    let mut empty: Vec<_> =
        containers.iter().zip(piped).filter(|(_, entry)| entry.is_candidate).collect();
    for _ in 0..needed_ticks.min(max_ticks) {
        world.tick()?;
        while let Some((id, _)) = empty.last()
            && world.container(**id)?.stored > 0.0
        {
            empty.pop();
        }
        if empty.is_empty() {
            return Ok((vec![f64::INFINITY; piped.len()], true));
        }
    }
    let amounts = containers.iter().map(|&id| Ok(world.container(id)?.stored));
    Ok((amounts.collect::<Result<_>>()?, needed_ticks <= max_ticks))
}

/// A world with the fittings of the pressure model and the `piped` containers alone.
fn copy_pipes(
    vessel: &VesselAnalysis,
    piped: &[PipedContainer],
    source: &World,
) -> Result<(World, Vec<ContainerId>)> {
    let (flow_graph, pipe_graph, mut world) =
        (vessel.flow_graph, vessel.fluid_graph.pipe_graph, World::new());
    for resource in source.resources() {
        world.add_resource(if let Resource::Plain(def) = resource {
            *def
        } else {
            ResourceDef::default()
        })?;
    }
    let mut parts = vec![world.add_vessel(&PartDef::default())?.1];
    while parts.len() < flow_graph.parts.len() {
        parts.push(world.add_part(parts[0], &PartDef::default())?);
    }
    for (&part, &original) in parts.iter().zip(&flow_graph.parts) {
        world.restore_part_place(part, None, source.part_place(original)?.grid)?;
    }
    let mut containers = Vec::new();
    for PipedContainer { container, initial, .. } in piped {
        let def = ContainerDef { stored: *initial, ..flow_graph.containers[container.index].def };
        containers.push(world.add_container(parts[container.part], &def)?);
    }
    let get_part = |original| parts[flow_graph.part_indices[&original]];
    let mut fittings = FxHashMap::default();
    for (index, &original) in pipe_graph.fittings.iter().enumerate() {
        let mut def = pipe_graph.defs[index];
        match &mut def.kind {
            _ if pipe_graph.models[index] != PipeModel::Pressure => continue,
            FittingKind::Pump { power: power @ Power::Request(_), .. } => *power = Power::Always,
            FittingKind::End { store: Store::Containers(part), .. }
            | FittingKind::Tank { containers_of: Some(part), .. } => *part = get_part(*part),
            _ => {}
        }
        let fitting = world.add_fitting(get_part(source.fitting_part(original)?), &def)?;
        world.set_accepts(fitting, source.accepts(original)?)?;
        world.set_fluids(fitting, &source.fluids(original)?)?;
        fittings.insert(index, fitting);
    }
    for (ends, _) in pipe_graph.connections.iter().filter(|(_, connection)| connection.joined) {
        if let [Some(&first), Some(&second)] = ends.map(|end| fittings.get(&end)) {
            world.add_join(&JoinDef { ends: [first, second], user_data: 0 })?;
        }
    }
    Ok((world, containers))
}
