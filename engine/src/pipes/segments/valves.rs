//! Solving a cluster of segments that check valves connect.
//!
//! Scales and levels obey the same rule: the value behind a valve never exceeds the value ahead, and the
//! valve carries fluid only if they are equal. That is isotonic regression, solved by partitioning. A
//! *block* of segments is given one value, and its surpluses are routed to its deficits. If a deficit
//! remains, the segments that can reach it belong lower than the rest, and the block is split there.

use super::plan::{SOURCE, System};
use super::routing::{Search, UNREACHED};
use super::solver::{Node, ROUNDING, Solver};
use crate::storage::{find_root, merge_sets, to_range};
use std::ops::Range;

/// Routing phases that alternate direction. Later ones only push, which is certain to terminate.
const ALTERNATING_PHASES: usize = 64;

impl Node {
    /// Its part of `total`, if that is level over segments with these summed capacities.
    fn compute_level_amount(&self, total: f64, [containers, pipes]: [f64; 2]) -> f64 {
        let get_fill = |amount: f64, capacity: f64| match capacity > 0.0 {
            true => (amount / capacity).clamp(0.0, 1.0),
            false => 0.0,
        };
        get_fill(total, containers) * self.capacity[0]
            + get_fill(total - containers, pipes) * self.capacity[1]
    }
}

impl Solver<'_> {
    /// Writes the scales of one side in a cluster.
    pub(super) fn share_through_valves<const SIDE: usize>(&mut self, segments: Range<usize>) {
        // A supply beyond every pump's limit changes nothing, and would widen the tolerance.
        let pumps = segments.clone().flat_map(|segment| self.iter_pumps(segment, SIDE));
        let total_limit: f64 = pumps.map(|pump| self.limits[pump]).sum();
        for segment in segments.clone() {
            self.nodes[segment].supply = self.compute_supply::<SIDE>(segment).min(total_limit);
        }
        self.partition_cluster(segments, SIDE, |solver, block, supply| {
            let scale = solver.compute_scale::<SIDE>(&solver.members[block.clone()], supply);
            for index in block {
                let segment = solver.members[index] as usize;
                let flows = solver.iter_pumps(segment, SIDE).map(|pump| {
                    solver.limits[pump] * scale.min(solver.get_end_scale(pump, 1 - SIDE))
                });
                let demand: f64 = flows.sum();
                let node = &mut solver.nodes[segment];
                (node.scale[SIDE], node.imbalance) = (scale, node.supply - demand);
            }
        });
    }

    /// Writes the flows of a system's valves, given the net flows of its pumps alone.
    pub(super) fn level_clusters(&mut self, system: &System) {
        let clusters = self.clusters[to_range(system.clusters)].iter().map(|&span| to_range(span));
        for segments in clusters.filter(|segments| segments.len() > 1) {
            for node in &mut self.nodes[segments.clone()] {
                node.supply = node.available[SOURCE] + node.net_flow;
            }
            self.partition_cluster(segments, SOURCE, |solver, block, supply| {
                let members =
                    || solver.members[block.clone()].iter().map(|&member| member as usize);
                let capacity = [0, 1]
                    .map(|tier| members().map(|member| solver.nodes[member].capacity[tier]).sum());
                for member in members() {
                    let node = &mut solver.nodes[member];
                    node.imbalance = node.supply - node.compute_level_amount(supply, capacity);
                }
            });
        }
    }

    /// Writes the net flows that level each set of segments that valves with a flow connect.
    pub(super) fn level_open_valves(&mut self, system: &System) {
        for segment in to_range(system.segments) {
            let node = &mut self.nodes[segment];
            (node.supply, node.set_capacity, node.tolerance) = (0.0, [0.0; 2], 0.0);
            self.members[segment] = segment as u32;
        }
        for edge in to_range(system.edges)
            .filter(|&edge| self.edges[edge].is_valve() && self.flows[edge] > 0.0)
        {
            merge_sets(self.members, self.edges[edge].ends.map(|end| end as usize));
        }
        for segment in to_range(system.segments) {
            let Node { available, capacity, .. } = self.nodes[segment];
            let root = &mut self.nodes[find_root(self.members, segment)];
            root.supply += available[SOURCE];
            root.set_capacity = [0, 1].map(|tier| root.set_capacity[tier] + capacity[tier]);
        }
        for segment in to_range(system.segments) {
            let Node { supply, set_capacity, .. } = self.nodes[find_root(self.members, segment)];
            let node = &mut self.nodes[segment];
            let change = node.compute_level_amount(supply, set_capacity) - node.available[SOURCE];
            node.net_flow =
                if change.abs() > ROUNDING * node.available[SOURCE] { change } else { 0.0 };
        }
    }

    /// Splits a cluster into blocks of equal value, and leaves the flows in its valves. A surplus
    /// passes a valve from its end `free_end`. `equalize` gets a block, as a range of `members`, with
    /// its total supply, and writes each member's imbalance at the block's common value.
    fn partition_cluster(
        &mut self,
        segments: Range<usize>,
        free_end: usize,
        equalize: impl Fn(&mut Self, Range<usize>, f64),
    ) {
        segments.clone().for_each(|segment| self.members[segment] = segment as u32);
        self.assign_block(segments.clone());
        let mut start = segments.start;
        while start < segments.end {
            let block = start..self.block_ends[start] as usize;
            let (mut supply, mut magnitude) = (0.0, 0.0);
            for &member in &self.members[block.clone()] {
                supply += self.nodes[member as usize].supply;
                magnitude += self.nodes[member as usize].supply.abs();
            }
            equalize(self, block.clone(), supply);
            for index in block.clone() {
                let segment = self.members[index] as usize;
                let node = &mut self.nodes[segment];
                (node.tolerance, node.valve_tolerance) =
                    (ROUNDING * magnitude, ROUNDING * magnitude);
                self.iter_edges(segment, 2..3).for_each(|valve| self.flows[valve] = 0.0);
            }
            let middle = self.route_block(block.clone(), free_end);
            if middle == block.start || middle == block.end {
                start = block.end;
            } else {
                self.assign_block(block.start..middle);
                self.assign_block(middle..block.end);
            }
        }
    }

    /// Makes a range of `members` one block.
    pub(super) fn assign_block(&mut self, block: Range<usize>) {
        self.block_ends[block.start] = block.end as u32;
        for &member in &self.members[block.clone()] {
            self.nodes[member as usize].block = block.start as u32;
        }
    }

    /// Routes all the surplus that can reach a deficit. Then moves the members that can reach a
    /// remaining deficit to the front of the block, and returns the index after them.
    fn route_block(&mut self, block: Range<usize>, free_end: usize) -> usize {
        let push = Search { sign: 1.0, free_end, includes_pumps: false };
        let pull = Search { sign: -1.0, free_end: 1 - free_end, ..push };
        for phase in 0.. {
            // Pulling merges deficits and pushing merges surpluses, so a chain takes few phases.
            if phase < ALTERNATING_PHASES {
                self.route_imbalances(block.clone(), pull);
            }
            if !self.route_imbalances(block.clone(), push) {
                break;
            }
        }
        let mut middle = block.start;
        for index in block {
            if self.nodes[self.members[index] as usize].via != UNREACHED {
                self.members.swap(index, middle);
                middle += 1;
            }
        }
        middle
    }
}
