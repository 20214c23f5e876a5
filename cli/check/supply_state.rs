//! Which containers will ever hold something, and so which requests can never run.

use super::batch::ResourceBatch;
use super::fluid_graph::FluidGraph;
use super::reach::{build_container_filter, build_use_filter};
use super::usage::{ContainerRef, ResourceUse, Usage};
use crate::inspect::FlowGraph;
use fxhash::FxHashSet;
use ullage_engine::{RequestId, Verb};

/// A stalled producer can stall its consumers. Each step of such a chain costs one pass over the
/// vessel, so passes are limited. The limit can omit a finding but never add one.
const MAX_PASSES: usize = 8;

pub struct SupplyState {
    /// By container, whether it holds something, or a request or a pipe puts something in it.
    stocked: Vec<bool>,
    /// The producers that never receive one of their inputs.
    pub stalled: FxHashSet<RequestId>,
}

impl SupplyState {
    pub fn compute(flow_graph: &FlowGraph, usage: &Usage, fluid_graph: &FluidGraph) -> Self {
        let stocked = vec![false; flow_graph.containers.len()];
        let mut supply_state = Self { stocked, stalled: FxHashSet::default() };
        let resource_uses = usage.by_resource.values().flat_map(|uses| &uses.resource_uses);
        let producers: FxHashSet<_> = resource_uses
            .filter(|resource_use| resource_use.verb != Verb::Consume)
            .map(|resource_use| resource_use.request)
            .collect();
        for _ in 0..MAX_PASSES {
            let stalled_count = supply_state.stalled.len();
            for batch in ResourceBatch::split(&usage.resources) {
                supply_state.mark_stocked(batch, flow_graph, usage, fluid_graph);
                let stocked =
                    usage.containers(batch).filter(|container| supply_state.is_stocked(container));
                let supplied = build_use_filter(flow_graph, batch, stocked);
                let stalls = |resource_use: &&ResourceUse| {
                    resource_use.verb == Verb::Consume
                        && resource_use.rate > 0.0
                        && !supplied(resource_use)
                };
                let stalled =
                    usage.iter_uses(batch).filter(stalls).map(|resource_use| resource_use.request);
                let stalled: Vec<_> =
                    stalled.filter(|request| producers.contains(request)).collect();
                drop(supplied);
                supply_state.stalled.extend(stalled);
            }
            if supply_state.stalled.len() == stalled_count {
                break;
            }
        }
        supply_state
    }

    pub fn is_stocked(&self, container: &ContainerRef) -> bool {
        self.stocked[container.index]
    }

    fn mark_stocked(
        &mut self,
        batch: ResourceBatch,
        flow_graph: &FlowGraph,
        usage: &Usage,
        fluid_graph: &FluidGraph,
    ) {
        let produces = |resource_use: &&ResourceUse| {
            resource_use.verb != Verb::Consume && !self.stalled.contains(&resource_use.request)
        };
        let filled =
            build_container_filter(flow_graph, batch, usage.iter_uses(batch).filter(produces));
        for container in usage.containers(batch) {
            self.stocked[container.index] =
                flow_graph.containers[container.index].def.stored > 0.0 || filled(container);
        }
        if !fluid_graph.edges.is_empty()
            && !usage.containers(batch).all(|container| self.is_stocked(container))
        {
            let arrives = fluid_graph
                .trace_fluids(batch, usage, |container| self.is_stocked(container))
                .arrives;
            for container in usage.containers(batch) {
                self.stocked[container.index] = arrives[fluid_graph.get_part_store(container.part)]
                    & batch.get_bit(container.resource)
                    != 0;
            }
        }
    }
}
