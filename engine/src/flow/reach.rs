//! Which parts each part reaches by crossfeed and fuel lines.
//!
//! Parts that reach each other form a component. Parts are given positions so that what a component
//! reaches is a few spans of positions: just one along any chain or tree of fuel lines, however long.

use super::links::Links;
use crate::error::{Result, check_limit};
use crate::model::{CompileContext, PartRow, Tree, visit_strong_components};
use crate::storage::{Col, Table, state};
use bumpalo::{Bump, collections::Vec as BumpVec};
use std::cmp::Reverse;

/// The most spans in a vessel. Only a dense web of thousands of fuel lines comes near it.
pub(super) const MAX_SPANS: usize = 1 << 24;
pub(super) const SPANS: &str = "separate branches in one vessel's web of fuel lines";

/// Positions from the first up to the second.
pub(super) type Span = [u16; 2];

/// Whether one of `spans`, which are sorted, has `position`.
pub(super) fn spans_contain(spans: &[Span], position: u16) -> bool {
    let index = spans.partition_point(|span| span[1] <= position);
    spans.get(index).is_some_and(|span| span[0] <= position)
}

state! {
    pub(super) struct Reach {
        /// By part.
        pub(super) position: Col<u16>,
        pub(super) component: Col<u16>,
        /// By component, where its `spans` start, and then where the last one's end.
        first_span: Col<u32>,
        /// Each component's are sorted and do not touch. Routes add their own after them.
        pub(super) spans: Col<Span>,
    }
}

/// Each node's edges, side by side.
struct Graph<'a> {
    first_edge: &'a [u32],
    edges: &'a [(u16, u16)],
}

impl<'a> Graph<'a> {
    /// `edges` must be sorted by the node that they leave.
    fn new(nodes: usize, edges: &'a [(u16, u16)], scratch: &'a Bump) -> Self {
        let first_edge = scratch.alloc_slice_fill_copy(nodes + 1, 0);
        edges.iter().for_each(|edge| first_edge[usize::from(edge.0) + 1] += 1);
        (0..nodes).for_each(|node| first_edge[node + 1] += first_edge[node]);
        Self { first_edge, edges }
    }

    fn count_nodes(&self) -> usize {
        self.first_edge.len() - 1
    }

    fn iter_targets(&self, node: usize) -> impl Iterator<Item = usize> + use<'a> {
        let edges = self.first_edge[node] as usize..self.first_edge[node + 1] as usize;
        self.edges[edges].iter().map(|edge| edge.1.into())
    }

    /// Numbers the strongly connected components in the order of their visits, and counts them.
    fn label_components(
        &self,
        starts: impl Iterator<Item = usize>,
        scratch: &'a Bump,
    ) -> (&'a [u16], usize) {
        let (component, mut count) = (scratch.alloc_slice_fill_copy(self.count_nodes(), 0), 0);
        let iter_targets = |node| self.iter_targets(node);
        visit_strong_components((self.count_nodes(), starts), iter_targets, scratch, |members| {
            members.iter().for_each(|&member| component[member] = count);
            count += 1;
        });
        (component, count.into())
    }

    /// The edges between different groups of nodes, sorted.
    fn collect_edges_between(&self, group: &[u16], scratch: &'a Bump) -> &'a mut [(u16, u16)] {
        let ends = |&(from, to): &(u16, u16)| (group[usize::from(from)], group[usize::from(to)]);
        collect_sorted_edges(self.edges.iter().map(ends), scratch)
    }
}

fn collect_sorted_edges(
    edges: impl Iterator<Item = (u16, u16)>,
    scratch: &Bump,
) -> &mut [(u16, u16)] {
    let mut edges = BumpVec::from_iter_in(edges.filter(|edge| edge.0 != edge.1), scratch);
    edges.sort_unstable_by_key(|&(from, to)| u32::from(from) << 16 | u32::from(to));
    edges.dedup();
    edges.into_bump_slice_mut()
}

/// The parts joined by crossfeed along the tree, numbered by their topmost parts, and their count.
fn label_joint_groups<'a>(context: &CompileContext<'a>, tree: &Tree) -> (&'a [u16], usize) {
    let (allows, joint) = (&*context.parts.crossfeed, &*context.parts.joint_crossfeed);
    let joint_group = context.scratch.alloc_slice_fill_copy(allows.len(), 0);
    let mut count = 0;
    for &part in tree.topological_order {
        match tree.parent[part]
            .some()
            .filter(|&above| allows[above] & allows[part] & joint[part] != 0)
        {
            Some(above) => joint_group[part] = joint_group[above],
            None => (joint_group[part], count) = (count, count + 1),
        }
    }
    (joint_group, count.into())
}

impl Reach {
    /// The range of `spans` that a part reaches.
    pub(super) fn get_spans(&self, part: PartRow) -> [u32; 2] {
        let component = usize::from(self.component[part]);
        [self.first_span[component], self.first_span[component + 1]]
    }

    pub(super) fn compile(
        &mut self,
        context: &CompileContext,
        tree: &Tree,
        links: &Links,
    ) -> Result<()> {
        let (scratch, allows) = (context.scratch, &*context.parts.crossfeed);
        let (joint_group, joint_group_count) = label_joint_groups(context, tree);
        let mut edges = BumpVec::with_capacity_in(2 * links.len(), scratch);
        for ((&from, &to), &fuel_line) in links.from.iter().zip(&*links.to).zip(&*links.fuel_line) {
            let (from, to) = (context.find_row(from), context.find_row(to));
            if fuel_line != 0 {
                edges.push((joint_group[to], joint_group[from]));
            } else if allows[from] & allows[to] != 0 {
                edges.extend([
                    (joint_group[to], joint_group[from]),
                    (joint_group[from], joint_group[to]),
                ]);
            }
        }
        let graph = Graph::new(
            joint_group_count,
            collect_sorted_edges(edges.into_iter(), scratch),
            scratch,
        );
        let (cycle, cycle_count) = graph.label_components(0..joint_group_count, scratch);

        // Number the components again along the longest chains first, which keeps each in one span.
        let edges = graph.collect_edges_between(cycle, scratch);
        let depth = scratch.alloc_slice_fill_copy(cycle_count, 0_u16);
        for &(from, to) in &*edges {
            depth[usize::from(from)] = depth[usize::from(from)].max(depth[usize::from(to)] + 1);
        }
        edges.sort_unstable_by_key(|&(from, to)| (from, Reverse(depth[usize::from(to)]), to));
        let starts = scratch.alloc_slice_fill_iter(0..cycle_count);
        starts.sort_unstable_by_key(|&start| (Reverse(depth[start]), start));
        let graph = Graph::new(cycle_count, edges, scratch);
        let (number, _) = graph.label_components(starts.iter().copied(), scratch);

        self.component.reset(context.arena, joint_group.len(), 0)?;
        let next_position = scratch.alloc_slice_fill_copy(cycle_count + 1, 0_u16);
        for (component, &joint_group) in self.component.iter_mut().zip(joint_group) {
            *component = number[usize::from(cycle[usize::from(joint_group)])];
            next_position[usize::from(*component) + 1] += 1;
        }
        (0..cycle_count)
            .for_each(|component| next_position[component + 1] += next_position[component]);
        let graph = Graph::new(cycle_count, graph.collect_edges_between(number, scratch), scratch);
        self.find_spans(context, &graph, next_position)?;
        self.position.reset(context.arena, joint_group.len(), 0)?;
        for (position, &component) in self.position.iter_mut().zip(&*self.component) {
            *position = next_position[usize::from(component)];
            next_position[usize::from(component)] += 1;
        }
        Ok(())
    }

    fn find_spans(
        &mut self,
        context: &CompileContext,
        graph: &Graph,
        first_position: &[u16],
    ) -> Result<()> {
        self.first_span.reset(context.arena, graph.count_nodes() + 1, 0)?;
        self.spans.clear();
        self.spans.reserve(context.arena, graph.count_nodes())?;
        let first_span = &mut *self.first_span;
        let mut spans = BumpVec::<Span>::new_in(context.scratch);
        for component in 0..graph.count_nodes() {
            spans.clear();
            for source in graph.iter_targets(component) {
                let source_spans = first_span[source] as usize..first_span[source + 1] as usize;
                spans.extend_from_slice_copy(&self.spans[source_spans]);
            }
            spans.sort_unstable();
            spans.push([first_position[component], first_position[component + 1]]);
            spans.dedup_by(|next, last| {
                let touches = next[0] <= last[1];
                if touches {
                    last[1] = last[1].max(next[1]);
                }
                touches
            });
            check_limit(SPANS, self.spans.len() + spans.len(), MAX_SPANS)?;
            self.spans.extend(context.arena, &spans)?;
            first_span[component + 1] = self.spans.len() as u32;
        }
        Ok(())
    }
}
