//! Finds the joints that block a part from unreachable containers.

use crate::inspect::{FlowGraph, Joint, JointKind};
use std::collections::VecDeque;

/// The path from a container to a part with the fewest obstacles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SupplyPath {
    /// The tank's part.
    pub source: usize,
    /// The obstacle nearest to the part. If it is a fuel line, that runs the wrong way.
    pub blocker: Option<Joint>,
    pub obstacles: u32,
}

/// Each part's neighbours, and the joints to them.
pub struct AdjacencyList(Vec<Vec<(usize, Joint)>>);

impl AdjacencyList {
    pub fn from_graph(flow_graph: &FlowGraph) -> Self {
        let mut lists = vec![Vec::new(); flow_graph.parts.len()];
        for &joint in &flow_graph.joints {
            let [first, second] = joint.ends;
            lists[first].push((second, joint));
            lists[second].push((first, joint));
        }
        Self(lists)
    }

    /// The best path to every part from any of `sources`, by 0-1 breadth-first search on the
    /// obstacle count.
    pub fn find_paths(&self, sources: impl Iterator<Item = usize>) -> Vec<Option<SupplyPath>> {
        let mut paths = vec![None; self.0.len()];
        let mut queue: VecDeque<_> = sources
            .map(|source| (source, SupplyPath { source, blocker: None, obstacles: 0 }))
            .collect();
        let mut next_queue = VecDeque::new();
        while let Some((part, path)) = queue.pop_front() {
            if paths[part].is_none() {
                paths[part] = Some(path);
                for &(next, joint) in self.0[part].iter().filter(|(next, _)| paths[*next].is_none())
                {
                    let blocked = SupplyPath { blocker: Some(joint), ..path };
                    match joint.kind {
                        JointKind::BothWays => queue.push_back((next, path)),
                        JointKind::FuelLine if joint.ends[0] == part => {
                            queue.push_back((next, path))
                        }
                        // Into a closed part and out of it again is one obstacle.
                        JointKind::ClosedPart(closed)
                            if closed == part
                                && path.blocker.is_some_and(|last| last.kind == joint.kind) =>
                        {
                            queue.push_back((next, blocked));
                        }
                        // A reversed fuel line is the most likely mistake, so it is tried first.
                        JointKind::FuelLine => {
                            next_queue.push_front((
                                next,
                                SupplyPath { obstacles: path.obstacles + 1, ..blocked },
                            ));
                        }
                        _ => next_queue.push_back((
                            next,
                            SupplyPath { obstacles: path.obstacles + 1, ..blocked },
                        )),
                    }
                }
            }
            if queue.is_empty() {
                std::mem::swap(&mut queue, &mut next_queue);
            }
        }
        paths
    }
}
