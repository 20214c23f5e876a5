//! Dividing one network of fittings into the segments of one fluid.
//!
//! Each fitting has two *ports*, and a segment is a connected set of ports. The front port has the
//! fitting's connections and a pipe's or pump's store. The back port is a pump's inlet, or the store of
//! a tank or an active end.

use super::plan::{END_STORE, Edge, PIPE_STORE, kind};
use crate::ids::ResourceId;
use crate::model::{CompileContext, ContainerRow, PartRow};
use crate::pipes::adjacency::{Adjacency, needs_listing};
use crate::pipes::defs::Side;
use crate::pipes::table::{Filters, FittingRow, Fittings, Shape};
use crate::storage::{find_root, merge_sets};
use bumpalo::collections::Vec as BumpVec;
use std::cmp::Ordering;

/// An unlocked container. Lists of these are sorted.
pub(super) type ContainerKey = (PartRow, ResourceId, ContainerRow);

/// What dividing any network of a vessel reads.
pub(super) struct Inputs<'a, 'b> {
    pub(super) context: &'b CompileContext<'a>,
    pub(super) fittings: &'b Fittings,
    pub(super) filters: Filters<'b>,
    pub(super) adjacency: &'b Adjacency<'a>,
    pub(super) containers: &'b [ContainerKey],
    /// By fitting, its index among the rows of its network.
    pub(super) local_index: &'b [u32],
}

/// The segments of one fluid in one network, numbered from 0. Its buffers are reused.
pub(super) struct Topology<'a> {
    pub(super) segment_count: usize,
    /// Each with the index of its fitting in the network, and [`END_STORE`] or [`PIPE_STORE`].
    pub(super) stores: BumpVec<'a, (u32, usize, usize)>,
    pub(super) containers: BumpVec<'a, (u32, ContainerRow)>,
    pub(super) edges: BumpVec<'a, Edge>,
    /// By port: union-find, and the segment of each root.
    parents: BumpVec<'a, u32>,
    numbers: BumpVec<'a, u32>,
    /// By fitting of the network, whether the fluid may enter it.
    is_open: BumpVec<'a, bool>,
}

impl Inputs<'_, '_> {
    /// The unlocked containers that a fitting has as its store.
    pub(super) fn get_containers(&self, row: FittingRow) -> &[ContainerKey] {
        let Some(part) = self.adjacency.containers_of[row].some() else { return &[] };
        let following = &self.containers[self.containers.partition_point(|key| key.0 < part)..];
        &following[..following.partition_point(|key| key.0 == part)]
    }

    /// Whether a fitting lets `fluid` out of its containers.
    pub(super) fn offers(&self, row: FittingRow, fluid: ResourceId) -> bool {
        self.filters.accepts(row, fluid)
            && (self.filters.by_row[row].is_set() || !needs_listing(self.context, fluid))
    }

    /// The port of the node on one side of a fitting.
    fn get_port(&self, row: FittingRow, side: Side) -> usize {
        2 * self.local_index[row] as usize + usize::from(self.fittings.shape[row].is_inlet(side))
    }
}

impl<'a> Topology<'a> {
    pub(super) fn new(scratch: &'a bumpalo::Bump) -> Self {
        Self {
            segment_count: 0,
            stores: BumpVec::new_in(scratch),
            containers: BumpVec::new_in(scratch),
            edges: BumpVec::new_in(scratch),
            parents: BumpVec::new_in(scratch),
            numbers: BumpVec::new_in(scratch),
            is_open: BumpVec::new_in(scratch),
        }
    }

    /// Becomes the segments of `fluid` in the network of `rows`.
    pub(super) fn build(&mut self, inputs: &Inputs, rows: &[FittingRow], fluid: ResourceId) {
        self.stores.clear();
        self.containers.clear();
        self.edges.clear();
        self.is_open.clear();
        self.parents.clear();
        self.parents.extend(0..2 * rows.len() as u32);
        for (index, &row) in rows.iter().enumerate() {
            let is_open =
                inputs.filters.accepts(row, fluid) && self.add_fitting(inputs, (index, row), fluid);
            self.is_open.push(is_open);
        }
        self.merge_connected_ports(inputs, rows);
        self.number_segments();
    }

    /// Adds a fitting's store and edge, by port. Returns whether `fluid` can pass into it.
    fn add_fitting(
        &mut self,
        inputs: &Inputs,
        (index, row): (usize, FittingRow),
        fluid: ResourceId,
    ) -> bool {
        let (fittings, [front, back]) = (inputs.fittings, [2 * index as u32, 2 * index as u32 + 1]);
        let shape = fittings.shape[row];
        let mut add_edge = |ends, kind| {
            let request = inputs.context.find_row(fittings.powered_by[row]).0;
            self.edges.push(Edge { ends, fitting: row, request, kind, padding: 0 });
        };
        let pump_kind = if shape.powered == 0 { kind::PUMP } else { kind::POWERED_PUMP };
        if matches!(shape.kind, Shape::PIPE | Shape::PUMP) {
            if shape.kind == Shape::PUMP {
                add_edge(
                    [back, front],
                    if shape.check_valve == 0 { pump_kind } else { kind::CHECK_VALVE },
                );
            }
            self.stores.push((front, index, PIPE_STORE));
            return true;
        }
        let containers = inputs.get_containers(row);
        let offers = match containers.binary_search_by_key(&fluid, |key| key.1) {
            Ok(position) => {
                self.containers.push((back, containers[position].2));
                inputs.offers(row, fluid)
            }
            Err(_) if shape.has_own_store() => {
                self.stores.push((back, index, END_STORE));
                true
            }
            // Only its containers connect the sides of a tank.
            Err(_) => return shape.kind == Shape::END,
        };
        match (shape.active != 0).then(|| fittings.head[row].effective().cmp(&0)) {
            None if offers => merge_sets(&mut self.parents, [front as usize, back as usize]),
            None => add_edge([front, back], kind::CONTAINER_INLET),
            Some(Ordering::Greater) if offers => add_edge([back, front], pump_kind),
            Some(Ordering::Less) => add_edge([front, back], pump_kind),
            Some(_) => {}
        }
        true
    }

    fn merge_connected_ports(&mut self, inputs: &Inputs, rows: &[FittingRow]) {
        let is_open = |row: FittingRow| self.is_open[inputs.local_index[row] as usize];
        let Adjacency { across, joined, .. } = *inputs.adjacency;
        for &row in rows.iter().filter(|&&row| is_open(row)) {
            for side in [Side::Up, Side::South, Side::East] {
                if let Some(other) =
                    across[row][side as usize].some().filter(|&other| is_open(other))
                {
                    let ports =
                        [inputs.get_port(row, side), inputs.get_port(other, side.opposite())];
                    merge_sets(&mut self.parents, ports);
                }
            }
            let joins = &joined[joined.partition_point(|ends| ends[0] < row)..];
            for ends in
                joins.iter().take_while(|ends| ends[0] == row).filter(|ends| is_open(ends[1]))
            {
                merge_sets(&mut self.parents, ends.map(|end| 2 * inputs.local_index[end] as usize));
            }
        }
        self.containers.sort_unstable_by_key(|&(port, container)| (container, port));
        for pair in self.containers.windows(2).filter(|pair| pair[0].1 == pair[1].1) {
            merge_sets(&mut self.parents, [pair[0].0 as usize, pair[1].0 as usize]);
        }
        self.containers.dedup_by_key(|entry| entry.1);
    }

    /// Replaces each port in the lists with its segment.
    fn number_segments(&mut self) {
        self.numbers.clear();
        self.numbers.resize(self.parents.len(), u32::MAX);
        self.segment_count = 0;
        let stores = self.stores.iter_mut().map(|store| &mut store.0);
        let containers = self.containers.iter_mut().map(|container| &mut container.0);
        let ends = self.edges.iter_mut().flat_map(|edge| &mut edge.ends);
        // Edges come first, so that the order in which parts were created does not affect the solver.
        for port in ends.chain(stores).chain(containers) {
            let number = &mut self.numbers[find_root(&mut self.parents, *port as usize)];
            if *number == u32::MAX {
                *number = self.segment_count as u32;
                self.segment_count += 1;
            }
            *port = *number;
        }
    }
}
