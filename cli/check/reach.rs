//! Which commands reach which containers, for a batch of resources at once.

use super::batch::ResourceBatch;
use super::usage::{ContainerRef, ResourceUse};
use crate::inspect::FlowGraph;
use fxhash::FxHashMap;
use ullage_engine::FlowMode;

/// A bit for each resource of a batch, at each of the scopes that a flow mode has.
struct ScopeMasks<'a> {
    flow_graph: &'a FlowGraph,
    batch: ResourceBatch<'a>,
    vessel: u64,
    components: Vec<u64>,
    parts: FxHashMap<usize, u64>,
}

impl<'a> ScopeMasks<'a> {
    fn new(flow_graph: &'a FlowGraph, batch: ResourceBatch<'a>) -> Self {
        let components = vec![0; flow_graph.components.len()];
        Self { flow_graph, batch, vessel: 0, components, parts: FxHashMap::default() }
    }

    fn get_mask_mut(&mut self, mode: FlowMode, part: usize) -> &mut u64 {
        match mode {
            FlowMode::Part => self.parts.entry(part).or_default(),
            FlowMode::Crossfeed => &mut self.components[self.flow_graph.get_component_index(part)],
            _ => &mut self.vessel,
        }
    }

    fn get_mask(&self, mode: FlowMode, part: usize) -> u64 {
        match mode {
            FlowMode::Part => self.parts.get(&part).copied().unwrap_or(0),
            FlowMode::Crossfeed => self.components[self.flow_graph.get_component_index(part)],
            _ => self.vessel,
        }
    }
}

const SCOPES: [FlowMode; 3] = [FlowMode::Part, FlowMode::Crossfeed, FlowMode::Vessel];

/// Returns a predicate: whether a command reaches any of `containers`.
pub(super) fn build_use_filter<'a, 'b>(
    flow_graph: &'a FlowGraph,
    batch: ResourceBatch<'a>,
    containers: impl Iterator<Item = &'b ContainerRef>,
) -> impl Fn(&ResourceUse) -> bool {
    let mut masks = ScopeMasks::new(flow_graph, batch);
    for container in containers {
        let bit = batch.get_bit(container.resource);
        SCOPES.into_iter().for_each(|mode| *masks.get_mask_mut(mode, container.part) |= bit);
    }
    for &[from, to] in flow_graph.fuel_line_counts.keys() {
        masks.components[to] |= masks.components[from];
    }
    move |resource_use| {
        masks.get_mask(resource_use.mode, resource_use.part)
            & masks.batch.get_bit(resource_use.resource)
            != 0
    }
}

/// Returns a predicate: whether any of `resource_uses` reaches a container.
pub(super) fn build_container_filter<'a, 'b>(
    flow_graph: &'a FlowGraph,
    batch: ResourceBatch<'a>,
    resource_uses: impl Iterator<Item = &'b ResourceUse>,
) -> impl Fn(&ContainerRef) -> bool {
    let mut masks = ScopeMasks::new(flow_graph, batch);
    resource_uses.for_each(|resource_use| {
        *masks.get_mask_mut(resource_use.mode, resource_use.part) |=
            batch.get_bit(resource_use.resource)
    });
    for &[from, to] in flow_graph.fuel_line_counts.keys().rev() {
        masks.components[from] |= masks.components[to];
    }
    move |container| {
        let bit = masks.batch.get_bit(container.resource);
        SCOPES.into_iter().any(|mode| masks.get_mask(mode, container.part) & bit != 0)
    }
}
