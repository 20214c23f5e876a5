//! The directed graph of fluid flow between stores, at the steady-state pressures with every pump
//! at full power. In the segment model, fluid passes wherever a pump does not oppose it.

use super::batch::ResourceBatch;
use super::usage::{ContainerRef, Usage};
use crate::inspect::{FlowGraph, PipeGraph, format_fitting};
use anyhow::Result;
use ullage_engine::{FittingKind, FlowMode, PipeModel, Port, Resource, ResourceId, Side, World};

/// Whether fluid in the pressure model runs only down the pressure gradient.
#[derive(Clone, Copy, PartialEq)]
pub enum Gradient {
    Followed,
    Ignored,
}

/// Whether fluid may leave and enter a fitting by `port`, whatever the pressures around it.
pub fn get_port_directions(kind: FittingKind, model: PipeModel, port: Port) -> [bool; 2] {
    match kind {
        FittingKind::Pump { facing, .. } => [port.side == facing, port.side != facing],
        FittingKind::End { head: Some(head), .. } if model == PipeModel::Segment => {
            [head.effective() > 0, head.effective() < 0]
        }
        _ => [true; 2],
    }
}

/// A connection that fluid will run along.
pub struct FluidEdge {
    /// The sender and the receiver.
    pub fittings: [usize; 2],
    /// Their store indices. A fitting's own store has the fitting's index; parts' containers
    /// follow.
    pub stores: [usize; 2],
    /// Sorts a store's outlets in the order that they are served.
    pub service_order: (bool, Side),
}

pub struct FluidGraph<'a> {
    pub pipe_graph: &'a PipeGraph,
    pub edges: Vec<FluidEdge>,
    /// By store, the indices of its outgoing and incoming edges.
    pub outlets: Vec<Vec<usize>>,
    pub inlets: Vec<Vec<usize>>,
    /// By fitting. One that is cut off from its containers has none.
    pub stores: Vec<Option<usize>>,
    /// By fitting, the only fluids that it takes, if it has a list.
    pub accepts: Vec<Option<&'a [ResourceId]>>,
    /// The fluids that are in fittings' own stores now.
    contents: Vec<(usize, ResourceId)>,
    resources: &'a [Resource],
}

/// The stores that the fluids of a batch reach, with one bit per fluid.
pub struct FluidReach {
    /// By store, the fluids that arrive, and those that it has containers for.
    pub arrives: Vec<u64>,
    pub containers: Vec<u64>,
    /// By edge, the fluids that pass.
    pub passes: Vec<u64>,
}

impl<'a> FluidGraph<'a> {
    pub fn from_graphs(
        pipe_graph: &'a PipeGraph,
        flow_graph: &FlowGraph,
        world: &'a World,
        gradient: Gradient,
    ) -> Result<Self> {
        let fitting_count = pipe_graph.fittings.len();
        let (mut stores, mut accepts, mut contents) = (Vec::new(), Vec::new(), Vec::new());
        for (fitting_index, (&fitting, def)) in
            pipe_graph.fittings.iter().zip(&pipe_graph.defs).enumerate()
        {
            let containers =
                def.containers_of().map(|part| fitting_count + flow_graph.part_indices[&part]);
            stores.push(def.capacity().map(|_| fitting_index).or(containers));
            accepts.push(world.accepts(fitting)?);
            contents.extend(
                world.get_fluid_amounts(fitting)?.map(|fluid| (fitting_index, fluid.resource)),
            );
        }
        let mut edges = Vec::new();
        for (ends, connection) in &pipe_graph.connections {
            let heads = connection.ports.map(|port| port.settled.effective());
            let model = pipe_graph.models[ends[0]];
            let directions = [0, 1].map(|end| {
                get_port_directions(pipe_graph.defs[ends[end]].kind, model, connection.ports[end])
            });
            let needs_gradient = model == PipeModel::Pressure && gradient == Gradient::Followed;
            for [sender, receiver] in [[0, 1], [1, 0]] {
                let fittings = [ends[sender], ends[receiver]];
                if let [Some(from), Some(to)] = fittings.map(|fitting| stores[fitting])
                    && (heads[sender] > heads[receiver] || !needs_gradient)
                    && directions[sender][0]
                    && directions[receiver][1]
                    && from != to
                {
                    let service_order = (!connection.internal, connection.ports[sender].side);
                    edges.push(FluidEdge { fittings, stores: [from, to], service_order });
                }
            }
        }
        edges.sort_by_key(|edge| edge.service_order);
        let [outlets, inlets] = [0, 1].map(|end| {
            let mut lists = vec![Vec::new(); fitting_count + flow_graph.parts.len()];
            edges.iter().enumerate().for_each(|(index, edge)| lists[edge.stores[end]].push(index));
            lists
        });
        Ok(Self {
            pipe_graph,
            edges,
            outlets,
            inlets,
            stores,
            accepts,
            contents,
            resources: world.resources(),
        })
    }

    /// Whether containers offer `fluid` only through a fitting that lists it.
    pub fn needs_listing(&self, fluid: ResourceId) -> bool {
        let resource = &self.resources[usize::from(fluid.0)];
        matches!(resource, Resource::Plain(def) if matches!(def.flow, FlowMode::Vessel | FlowMode::VesselEven))
    }

    pub fn uses_pressure(&self, fitting: usize) -> bool {
        self.pipe_graph.models[fitting] == PipeModel::Pressure
    }

    /// The store index of the containers of `part`.
    pub fn get_part_store(&self, part: usize) -> usize {
        self.pipe_graph.fittings.len() + part
    }

    pub fn format_fitting(&self, fitting: usize) -> String {
        format_fitting(&self.pipe_graph.defs[fitting])
    }

    /// Follows fluids from the pipes that hold them and from the `stocked` containers.
    pub(super) fn trace_fluids(
        &self,
        batch: ResourceBatch,
        usage: &Usage,
        stocked: impl Fn(&ContainerRef) -> bool,
    ) -> FluidReach {
        let [mut arrives, mut containers] = [(); 2].map(|()| vec![0; self.outlets.len()]);
        self.contents.iter().for_each(|&(store, fluid)| arrives[store] |= batch.get_bit(fluid));
        for container in usage.containers(batch) {
            let (store, bit) =
                (self.get_part_store(container.part), batch.get_bit(container.resource));
            containers[store] |= bit;
            arrives[store] |= if stocked(container) { bit } else { 0 };
        }
        let bits = |fluids: &[ResourceId]| {
            fluids.iter().fold(0, |bits, &fluid| bits | batch.get_bit(fluid))
        };
        let accepted: Vec<_> =
            self.accepts.iter().map(|list| list.map_or(u64::MAX, bits)).collect();
        let unlisted = batch.0.iter().filter(|&&fluid| !self.needs_listing(fluid));
        let unlisted = unlisted.fold(0, |bits, &fluid| bits | batch.get_bit(fluid));
        let passes =
            |&FluidEdge { fittings: [sender, receiver], stores: [from, to], .. }: &FluidEdge| {
                let offered = match self.accepts[sender] {
                    _ if from == sender => u64::MAX,
                    Some(_) => accepted[sender],
                    None => unlisted,
                };
                let fits = if to == receiver { u64::MAX } else { containers[to] };
                offered & accepted[receiver] & fits
            };
        let passes: Vec<_> = self.edges.iter().map(passes).collect();
        self.propagate_bits(&mut arrives, &passes, true);
        FluidReach { arrives, containers, passes }
    }

    /// Propagates `bits` along the edges whose `passes` mask allows them, `downstream` or upstream.
    pub fn propagate_bits(&self, bits: &mut [u64], passes: &[u64], downstream: bool) {
        let (lists, far_end) = if downstream { (&self.outlets, 1) } else { (&self.inlets, 0) };
        let mut changed: Vec<_> = (0..bits.len()).filter(|&store| bits[store] != 0).collect();
        while let Some(store) = changed.pop() {
            for &edge in &lists[store] {
                let (next, carried) =
                    (self.edges[edge].stores[far_end], bits[store] & passes[edge]);
                if carried & !bits[next] != 0 {
                    bits[next] |= carried;
                    changed.push(next);
                }
            }
        }
    }
}
