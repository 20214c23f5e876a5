//! What a vessel's requests, containers and pipes do with each resource.

use super::batch::ResourceBatch;
use crate::inspect::{FlowGraph, PipeGraph};
use anyhow::Result;
use fxhash::FxHashSet;
use std::collections::BTreeMap;
use ullage_engine::{FlowMode, Ingredient, PartId, RequestId, Resource, ResourceId, Verb, World};

/// One command's use of one plain resource.
#[derive(Clone, Copy)]
pub struct ResourceUse {
    pub request: RequestId,
    pub resource: ResourceId,
    /// The index of the request's part.
    pub part: usize,
    pub mode: FlowMode,
    pub verb: Verb,
    /// Units per second, or 0 where that depends on an area.
    pub rate: f64,
    /// Seconds at the full rate until the command has moved its total, if it has one.
    pub duration: Option<f64>,
}

/// An unlocked container.
#[derive(Clone, Copy)]
pub struct ContainerRef {
    pub resource: ResourceId,
    /// The index of its part.
    pub part: usize,
    /// Its index among the vessel's containers.
    pub index: usize,
}

#[derive(Default)]
pub struct ResourceUsage {
    pub resource_uses: Vec<ResourceUse>,
    /// In the order of their parts.
    pub containers: Vec<ContainerRef>,
    pub has_locked: bool,
}

pub struct Usage {
    /// Every resource that a request moves, or that a container or a pipe holds.
    pub by_resource: BTreeMap<ResourceId, ResourceUsage>,
    /// The same resources, in order.
    pub resources: Vec<ResourceId>,
    /// The parts that a connected fitting has as its store, and the only fluids that pass, if any.
    piped: FxHashSet<(PartId, Option<ResourceId>)>,
}

impl Usage {
    pub fn from_graphs(
        flow_graph: &FlowGraph,
        pipe_graph: &PipeGraph,
        world: &World,
    ) -> Result<Self> {
        let mut by_resource = BTreeMap::<_, ResourceUsage>::new();
        for &(request, part) in &flow_graph.requests {
            for resource_use in list_uses(request, part, world)? {
                by_resource
                    .entry(resource_use.resource)
                    .or_default()
                    .resource_uses
                    .push(resource_use);
            }
        }
        for (index, container) in flow_graph.containers.iter().enumerate() {
            let (resource, part) =
                (container.def.resource, flow_graph.part_indices[&container.part]);
            let uses = by_resource.entry(resource).or_default();
            uses.has_locked |= container.def.locked;
            uses.containers.extend((!container.def.locked).then_some(ContainerRef {
                resource,
                part,
                index,
            }));
        }
        for &fitting in &pipe_graph.fittings {
            for fluid in world.get_fluid_amounts(fitting)? {
                by_resource.entry(fluid.resource).or_default();
            }
        }
        let mut piped = FxHashSet::default();
        for fitting in pipe_graph.connections.iter().flat_map(|(ends, _)| *ends) {
            if let Some(part) = pipe_graph.defs[fitting].containers_of() {
                match world.accepts(pipe_graph.fittings[fitting])? {
                    Some(fluids) => piped.extend(fluids.iter().map(|&fluid| (part, Some(fluid)))),
                    None => piped.extend([(part, None)]),
                }
            }
        }
        Ok(Self { resources: by_resource.keys().copied().collect(), by_resource, piped })
    }

    pub fn is_piped(&self, part: PartId, resource: ResourceId) -> bool {
        [None, Some(resource)].iter().any(|&fluid| self.piped.contains(&(part, fluid)))
    }

    pub(super) fn iter_uses(&self, batch: ResourceBatch) -> impl Iterator<Item = &ResourceUse> {
        batch.0.iter().flat_map(|resource| &self.by_resource[resource].resource_uses)
    }

    pub(super) fn containers(&self, batch: ResourceBatch) -> impl Iterator<Item = &ContainerRef> {
        batch.0.iter().flat_map(|resource| &self.by_resource[resource].containers)
    }
}

fn list_uses(request: RequestId, part: usize, world: &World) -> Result<Vec<ResourceUse>> {
    let mut resource_uses = Vec::new();
    for (index, command) in world.commands(request)?.enumerate() {
        let whole = [Ingredient { resource: command.resource, share: 1.0 }];
        let ingredients = match &world.resources()[usize::from(command.resource.0)] {
            Resource::Plain(_) => &whole[..],
            Resource::Recipe(entry) => entry,
        };
        let changes: Vec<_> = world.ingredient_overrides(request, index)?.collect();
        for &Ingredient { resource, share } in ingredients {
            let change = changes.iter().find(|change| change.resource == resource);
            let share = change.and_then(|change| change.share).unwrap_or(share);
            if let Resource::Plain(def) = world.resources()[usize::from(resource.0)]
                && share > 0.0
            {
                resource_uses.push(ResourceUse {
                    request,
                    resource,
                    part,
                    mode: change
                        .and_then(|change| change.flow)
                        .or(command.flow)
                        .unwrap_or(def.flow),
                    verb: command.verb,
                    rate: command.per_area_toward.map_or(command.rate * share, |_| 0.0),
                    duration: command.total.map(|total| total / command.rate),
                });
            }
        }
    }
    Ok(resource_uses)
}
