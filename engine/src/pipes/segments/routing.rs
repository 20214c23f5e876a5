//! Moving surpluses to deficits along edges: the maximum-flow step that valves and repair share.

use super::plan::{SOURCE, System, TARGET};
use super::solver::Solver;
use crate::storage::to_range;
use std::ops::Range;

/// Values of `Node::via` that are no edge.
pub(super) const UNREACHED: u32 = u32::MAX;
const SINK: u32 = u32::MAX - 1;

/// What one phase of routing moves, and by which edges.
#[derive(Clone, Copy)]
pub(super) struct Search {
    /// 1 moves surpluses toward deficits, and −1 deficits toward surpluses.
    pub(super) sign: f64,
    /// From this end it passes a valve without limit. From the other, it cancels an edge's flow.
    pub(super) free_end: usize,
    pub(super) includes_pumps: bool,
}

impl Solver<'_> {
    /// One phase: finds each member's shortest path to an imbalance of the opposite sign, and moves
    /// the imbalances along those paths. Returns whether any above its tolerance had a path.
    pub(super) fn route_imbalances(&mut self, block: Range<usize>, search: Search) -> bool {
        let Search { sign, free_end, includes_pumps } = search;
        let (mut next, mut length) = (0, 0);
        for &member in &self.members[block.clone()] {
            let node = &mut self.nodes[member as usize];
            node.via = if sign * node.imbalance < -node.tolerance { SINK } else { UNREACHED };
            self.queue[length] = member;
            length += usize::from(node.via == SINK);
        }
        let (sink_count, mut has_path) = (length, false);
        while next < length {
            let segment = self.queue[next];
            next += 1;
            for index in self.iter_edges(segment as usize, if includes_pumps { 0..3 } else { 2..3 })
            {
                let edge = &self.edges[index];
                let far_end = usize::from(edge.ends[SOURCE] == segment);
                let is_passable =
                    if far_end == free_end { edge.is_valve() } else { self.flows[index] > 0.0 };
                let node = &mut self.nodes[edge.ends[far_end] as usize];
                if is_passable && node.via == UNREACHED && node.block == block.start as u32 {
                    node.via = index as u32;
                    has_path |= sign * node.imbalance > node.tolerance;
                    self.queue[length] = edge.ends[far_end];
                    length += 1;
                }
            }
        }
        for &segment in self.queue[sink_count..length].iter().rev().filter(|_| has_path) {
            let node = &self.nodes[segment as usize];
            let (index, mut amount) = (node.via as usize, (sign * node.imbalance).max(0.0));
            let ends = self.edges[index].ends;
            let own_end = usize::from(ends[TARGET] == segment);
            if own_end == free_end {
                self.flows[index] += amount;
            } else {
                amount = amount.min(self.flows[index]);
                self.flows[index] -= amount;
            }
            self.nodes[segment as usize].imbalance -= sign * amount;
            self.nodes[ends[1 - own_end] as usize].imbalance += sign * amount;
        }
        has_path
    }

    /// Cuts the flows of a system until no segment ends below 0 (`SOURCE`) or above its capacity
    /// (`TARGET`). It is needed only where the solver has not converged.
    #[cold]
    pub(super) fn repair_flows(&mut self, system: &System, side: usize) {
        let segments = to_range(system.segments);
        for segment in segments.clone() {
            self.members[segment] = segment as u32;
            self.nodes[segment].imbalance = self.nodes[segment].compute_violation(side);
        }
        self.assign_block(segments.clone());
        let search = Search { sign: 1.0, free_end: 1 - side, includes_pumps: true };
        while self.route_imbalances(segments.clone(), search) {}
    }
}
