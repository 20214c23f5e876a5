//! Finding what each pump moves in one tick.
//!
//! Each segment has two *scales* from 0 to 1. The source scale is below 1 only if its stored amount and
//! inflow cannot feed its outgoing pumps, and the target scale only if its free capacity and outflow
//! cannot absorb its incoming ones. A pump moves its limit × the lesser of the scales at its two ends.
//!
//! The two sides are mirror images, solved alternately: source scales downstream, target scales
//! upstream. From round to round the first only rise and the second only fall, so they converge.

use super::plan::{Component, Edge, Plan, SOURCE, Segment, System, TARGET};
use crate::error::Result;
use crate::storage::{Arena, Col, state, to_range};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// The relative error that rounding may leave in a sum of flows or amounts.
pub(super) const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The relative change in a scale below which it has converged.
const CONVERGENCE: f64 = 4.0 * f64::EPSILON;
/// The most rounds over a system, and the most sweeps of a cycle in each. They bound a tick's cost.
/// If the flows have not converged by then, the excess is cut to what the stores allow.
const MAX_ROUNDS: usize = 64;
const MAX_SWEEPS: usize = 64;

/// One segment during a tick. Amounts are in units.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// By side: its stored amount and its free capacity, in all its stores.
    pub(super) available: [f64; 2],
    pub(super) scale: [f64; 2],
    /// Of its containers with its pipe ends' stores, and of its pipes and pumps.
    pub(super) capacity: [f64; 2],
    /// Likewise, of the set of segments that it is the root of.
    pub(super) set_capacity: [f64; 2],
    pub(super) container_stored: f64,
    pub(super) container_free: f64,
    /// Inflow less outflow.
    pub(super) net_flow: f64,
    /// The largest `imbalance` or error in `net_flow` that counts as rounding.
    pub(super) tolerance: f64,
    /// Its scale before the last sweep of its cycle, and before this round.
    sweep_start: f64,
    round_start: f64,
    /// Within a cluster: what it has before any valve opens, and the rounding in its valves' flows.
    pub(super) supply: f64,
    pub(super) valve_tolerance: f64,
    /// For routing: a surplus above 0, a deficit below.
    pub(super) imbalance: f64,
    /// The edge by which the last search reached it.
    pub(super) via: u32,
    /// The start of its block in `Buffers::members`.
    pub(super) block: u32,
}

state! {
    /// No tick reads what an earlier one left in these.
    pub(super) struct Buffers {
        /// By segment, as are the three lists of indices.
        pub(super) nodes: Col<Node>,
        members: Col<u32>,
        block_ends: Col<u32>,
        queue: Col<u32>,
        /// By edge, in units: the most that it may move, which is 0 for a valve, and what it moves.
        pub(super) limits: Col<f64>,
        pub(super) flows: Col<f64> => rollback,
    }
}

impl Buffers {
    pub(super) fn resize(&mut self, arena: &Arena, plan: &Plan) -> Result<()> {
        self.nodes.reset(arena, plan.segments.len(), Node::zeroed())?;
        for indices in [&mut self.members, &mut self.block_ends, &mut self.queue] {
            indices.reset(arena, plan.segments.len(), 0)?;
        }
        self.limits.reset(arena, plan.edges.len(), 0.0)?;
        self.flows.reset(arena, plan.edges.len(), 0.0)
    }
}

/// The plan and the buffers, borrowed once for a tick.
pub(super) struct Solver<'a> {
    components: &'a [Component],
    pub(super) clusters: &'a [[u32; 2]],
    pub(super) segments: &'a [Segment],
    pub(super) edges: &'a [Edge],
    incident: &'a [u32],
    pub(super) nodes: &'a mut [Node],
    /// The segments of a cluster, arranged in blocks, and by a block's start, its end.
    pub(super) members: &'a mut [u32],
    pub(super) block_ends: &'a mut [u32],
    pub(super) queue: &'a mut [u32],
    pub(super) limits: &'a mut [f64],
    pub(super) flows: &'a mut [f64],
}

fn has_converged(before: f64, after: f64) -> bool {
    (before - after).abs() <= CONVERGENCE * before
}

impl<'a> Solver<'a> {
    pub(super) fn new(plan: &'a Plan, buffers: &'a mut Buffers) -> Self {
        let Plan { components, clusters, segments, edges, incident, .. } = plan;
        let Buffers { nodes, members, block_ends, queue, limits, flows } = buffers;
        Self {
            components,
            clusters,
            segments,
            edges,
            incident,
            nodes,
            members,
            block_ends,
            queue,
            limits,
            flows,
        }
    }

    /// The edges of `segment` in some of its lists: 0 is outgoing pumps, 1 incoming pumps, 2 valves.
    #[inline]
    pub(super) fn iter_edges(
        &self,
        segment: usize,
        lists: Range<usize>,
    ) -> impl ExactSizeIterator<Item = usize> + use<'a> {
        let bounds = &self.segments[segment].incident;
        let edges = &self.incident[to_range([bounds[lists.start], bounds[lists.end]])];
        edges.iter().map(|&edge| edge as usize)
    }

    /// The pumps that have `segment` at their end `side`.
    #[inline]
    pub(super) fn iter_pumps(
        &self,
        segment: usize,
        side: usize,
    ) -> impl ExactSizeIterator<Item = usize> + use<'a> {
        self.iter_edges(segment, side..side + 1)
    }

    /// The scale that the segment at end `side` of a pump imposes on it.
    #[inline]
    pub(super) fn get_end_scale(&self, edge: usize, side: usize) -> f64 {
        self.nodes[self.edges[edge].ends[side] as usize].scale[side]
    }

    /// Writes the flow of each pump of a system, from the limits and the available amounts.
    pub(super) fn solve_pumps(&mut self, system: &System) {
        let (segments, components) =
            (to_range(system.segments), &self.components[to_range(system.components)]);
        self.nodes[segments.clone()].iter_mut().for_each(|node| node.scale = [1.0; 2]);
        for _ in 0..MAX_ROUNDS {
            components.iter().for_each(|component| self.solve_component::<SOURCE>(component));
            for node in &mut self.nodes[segments.clone()] {
                node.round_start = node.scale[TARGET];
            }
            components.iter().rev().for_each(|component| self.solve_component::<TARGET>(component));
            let nodes = &self.nodes[segments.clone()];
            if nodes.iter().all(|node| has_converged(node.round_start, node.scale[TARGET])) {
                break;
            }
        }
        for edge in to_range(system.edges) {
            let scale = self.get_end_scale(edge, SOURCE).min(self.get_end_scale(edge, TARGET));
            self.flows[edge] = self.limits[edge] * scale;
        }
    }

    #[inline]
    fn solve_component<const SIDE: usize>(&mut self, component: &Component) {
        let clusters = &self.clusters[to_range(component.clusters)];
        if component.is_cyclic == 0 {
            self.solve_cluster::<SIDE>(to_range(clusters[0]));
        } else {
            self.solve_cycle::<SIDE>(clusters);
        }
    }

    /// Finds the greatest consistent scales of a cycle, by sweeping down from 1.
    ///
    /// A cycle that recirculates most of its flow converges geometrically and slowly. Once two sweeps
    /// in a row show the same ratio, the rest of the series is added at once (Aitken's method).
    fn solve_cycle<const SIDE: usize>(&mut self, clusters: &[[u32; 2]]) {
        let segments = to_range([clusters[0][0], clusters[clusters.len() - 1][1]]);
        if SIDE == SOURCE {
            self.mark_wet_segments(segments.clone());
        } else {
            self.nodes[segments.clone()].iter_mut().for_each(|node| node.scale[SIDE] = 1.0);
        }
        let (mut last_change, mut last_ratio) = (f64::NAN, f64::NAN);
        for _ in 0..MAX_SWEEPS {
            for node in &mut self.nodes[segments.clone()] {
                node.sweep_start = node.scale[SIDE];
            }
            for index in 0..clusters.len() {
                let index = if SIDE == SOURCE { index } else { clusters.len() - 1 - index };
                self.solve_cluster::<SIDE>(to_range(clusters[index]));
            }
            let nodes = &mut self.nodes[segments.clone()];
            if nodes.iter().all(|node| has_converged(node.sweep_start, node.scale[SIDE])) {
                return;
            }
            let change: f64 = nodes.iter().map(|node| node.scale[SIDE] - node.sweep_start).sum();
            let ratio = change / last_change;
            if ratio > 0.0 && (ratio - last_ratio).abs() <= 0.01 * (1.0 - ratio).abs() + 1e-9 {
                add_remaining_sweeps::<SIDE>(nodes, ratio);
                (last_change, last_ratio) = (f64::NAN, f64::NAN);
            } else {
                (last_change, last_ratio) = (change, ratio);
            }
        }
    }

    /// Sets the source scale to 1 in each segment of a cycle that fluid can reach in this tick, and to
    /// 0 in the others. Any circulation is consistent in a dry cycle, so sweeps cannot tell.
    fn mark_wet_segments(&mut self, segments: Range<usize>) {
        self.nodes[segments.clone()].iter_mut().for_each(|node| node.scale[SOURCE] = 0.0);
        let mut length = 0;
        for segment in segments.clone() {
            if self.compute_supply::<SOURCE>(segment) > 0.0 {
                self.nodes[segment].scale[SOURCE] = 1.0;
                self.queue[length] = segment as u32;
                length += 1;
            }
        }
        while length > 0 {
            length -= 1;
            let segment = self.queue[length];
            for index in self.iter_edges(segment as usize, 0..3) {
                let edge = &self.edges[index];
                let target = edge.ends[TARGET] as usize;
                if (edge.is_valve() || self.limits[index] > 0.0)
                    && segments.contains(&target)
                    && std::mem::replace(&mut self.nodes[target].scale[SOURCE], 1.0) == 0.0
                {
                    self.queue[length] = target as u32;
                    length += 1;
                }
            }
        }
    }

    #[inline]
    fn solve_cluster<const SIDE: usize>(&mut self, segments: Range<usize>) {
        if segments.len() > 1 {
            return self.share_through_valves::<SIDE>(segments);
        }
        let segment = segments.start;
        let (supply, mut pumps) =
            (self.compute_supply::<SIDE>(segment), self.iter_pumps(segment, SIDE));
        // A lone pump gets the whole supply. Ignoring its other end saves a round for each such pump.
        self.nodes[segment].scale[SIDE] = match (pumps.next(), pumps.len()) {
            (None, _) => 1.0,
            (Some(pump), 0) if supply >= self.limits[pump] => 1.0,
            (Some(pump), 0) => supply / self.limits[pump],
            _ => self.compute_scale::<SIDE>(&[segment as u32], supply),
        };
    }

    /// What the pumps on one side of a segment can share: what it has available, and what the pumps on
    /// its other side can bring or take away.
    #[inline]
    pub(super) fn compute_supply<const SIDE: usize>(&self, segment: usize) -> f64 {
        let pumps = self.iter_pumps(segment, 1 - SIDE);
        let offers = pumps.map(|pump| self.limits[pump] * self.get_end_scale(pump, SIDE));
        offers.fold(self.nodes[segment].available[SIDE], |sum, offer| sum + offer)
    }

    /// The scale at which the pumps on one side of `segments` use up `supply`, or 1 if they cannot.
    /// What a pump cannot use, because of its other end, goes to the others.
    pub(super) fn compute_scale<const SIDE: usize>(&self, segments: &[u32], supply: f64) -> f64 {
        let mut scale = 0.0;
        loop {
            let (mut capped_flow, mut uncapped_limit) = (0.0, 0.0);
            for pump in segments.iter().flat_map(|&segment| self.iter_pumps(segment as usize, SIDE))
            {
                match self.get_end_scale(pump, 1 - SIDE) {
                    cap if cap <= scale => capped_flow += self.limits[pump] * cap,
                    _ => uncapped_limit += self.limits[pump],
                }
            }
            if uncapped_limit == 0.0 || supply - capped_flow >= uncapped_limit {
                return 1.0;
            }
            let next_scale = (supply - capped_flow) / uncapped_limit;
            if next_scale <= scale {
                return scale;
            }
            scale = next_scale;
        }
    }
}

/// Repeats the last sweep's change for all the sweeps of a series with `ratio`, or until a scale
/// reaches 0 or 1.
fn add_remaining_sweeps<const SIDE: usize>(nodes: &mut [Node], ratio: f64) {
    let mut multiple = if ratio < 1.0 { ratio / (1.0 - ratio) } else { f64::MAX };
    for node in nodes.iter().filter(|node| !has_converged(node.sweep_start, node.scale[SIDE])) {
        let (scale, change) = (node.scale[SIDE], node.scale[SIDE] - node.sweep_start);
        multiple = multiple.min(if change < 0.0 { -scale } else { 1.0 - scale } / change);
    }
    for node in nodes {
        let scale = &mut node.scale[SIDE];
        *scale = (*scale + multiple * (*scale - node.sweep_start)).clamp(0.0, 1.0);
    }
}
