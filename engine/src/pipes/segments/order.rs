//! Pruning a fluid's edges, and ordering its segments for the solver.

use super::plan::{END_STORE, Edge, SOURCE, TARGET};
use super::topology::Topology;
use crate::model::visit_strong_components;
use crate::storage::{find_root, merge_sets};
use bumpalo::{Bump, collections::Vec as BumpVec};

/// Values grouped by a key, each group in its original order.
pub(super) struct Groups<'a> {
    /// By key, the index of its first value; then the count of values.
    pub(super) starts: &'a [u32],
    pub(super) values: &'a [u32],
}

impl<'a> Groups<'a> {
    pub(super) fn new(
        key_count: usize,
        pairs: impl DoubleEndedIterator<Item = (usize, u32)> + Clone,
        scratch: &'a Bump,
    ) -> Self {
        let starts = scratch.alloc_slice_fill_copy(key_count + 1, 0);
        pairs.clone().for_each(|(key, _)| starts[key] += 1);
        (0..key_count).for_each(|key| starts[key + 1] += starts[key]);
        let values = scratch.alloc_slice_fill_copy(starts[key_count] as usize, 0);
        for (key, value) in pairs.rev() {
            starts[key] -= 1;
            values[starts[key] as usize] = value;
        }
        Self { starts, values }
    }

    pub(super) fn get_values(&self, key: usize) -> &'a [u32] {
        &self.values[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// A system's segments, upstream first.
pub(super) struct Order<'a> {
    /// By a segment's number in the topology, its index in the order.
    pub(super) indices: &'a [u32],
    /// The count of segments in each cluster.
    pub(super) cluster_sizes: BumpVec<'a, u32>,
    /// The count of clusters in each component, and whether it has a cycle of pumps.
    pub(super) components: BumpVec<'a, (u32, bool)>,
}

impl Topology<'_> {
    /// Drops each edge within one segment, and each with no container or pipe end downstream.
    pub(super) fn prune_edges(&mut self, scratch: &Bump) {
        let by_target =
            self.edges.iter().map(|edge| (edge.ends[TARGET] as usize, edge.ends[SOURCE]));
        let sources = Groups::new(self.segment_count, by_target, scratch);
        let ends = self.stores.iter().filter(|store| store.2 == END_STORE).map(|store| store.0);
        let containers = self.containers.iter().map(|container| container.0);
        let mut stack = BumpVec::from_iter_in(ends.chain(containers), scratch);
        let has_outlet = scratch.alloc_slice_fill_copy(self.segment_count, false);
        while let Some(segment) = stack.pop() {
            if !std::mem::replace(&mut has_outlet[segment as usize], true) {
                stack.extend_from_slice_copy(sources.get_values(segment as usize));
            }
        }
        self.edges.retain(|&Edge { ends: [source, target], .. }| {
            source != target && has_outlet[target as usize]
        });
    }

    pub(super) fn compute_order<'a>(&self, scratch: &'a Bump) -> Order<'a> {
        let count = self.segment_count;
        let roots = scratch.alloc_slice_fill_with(count, |segment| segment as u32);
        for valve in self.edges.iter().filter(|edge| edge.is_valve()) {
            merge_sets(roots, valve.ends.map(|end| end as usize));
        }
        (0..count).for_each(|segment| roots[segment] = find_root(roots, segment) as u32);
        let roots = &*roots;
        let members = (0..count).map(|segment| (roots[segment] as usize, segment as u32));
        let members = Groups::new(count, members, scratch);
        let pumps = self.edges.iter().filter(|edge| !edge.is_valve());
        let pumps = pumps.map(|pump| pump.ends.map(|end| roots[end as usize]));
        let targets =
            Groups::new(count, pumps.map(|ends| (ends[SOURCE] as usize, ends[TARGET])), scratch);

        // Components arrive downstream first, so the lists are built backward.
        let (indices, mut next_index) = (scratch.alloc_slice_fill_copy(count, 0), count as u32);
        let (mut cluster_sizes, mut components) =
            (BumpVec::new_in(scratch), BumpVec::new_in(scratch));
        let starts = (0..count).filter(|&segment| roots[segment] as usize == segment);
        let iter_targets = |root| targets.get_values(root).iter().map(|&target| target as usize);
        visit_strong_components((count, starts), iter_targets, scratch, |clusters| {
            for &root in clusters.iter().rev() {
                for &segment in members.get_values(root).iter().rev() {
                    next_index -= 1;
                    indices[segment as usize] = next_index;
                }
                cluster_sizes.push(members.get_values(root).len() as u32);
            }
            let has_loop = iter_targets(clusters[0]).any(|target| target == clusters[0]);
            components.push((clusters.len() as u32, clusters.len() > 1 || has_loop));
        });
        cluster_sizes.reverse();
        components.reverse();
        Order { indices, cluster_sizes, components }
    }
}
