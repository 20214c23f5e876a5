//! Ordering the directed connections (*transfers*) as the rules do, and classifying connections as
//! links or crossings. A transfer's *rank* is its index in its zone's order.

use super::layout::Layout;
use super::plan::{Plan, Span};
use crate::error::Result;
use crate::model::CompileContext;
use crate::pipes::adjacency::Adjacency;
use crate::pipes::defs::Side;
use crate::pipes::table::{FittingRow, Shape};
use crate::storage::Row;
use bumpalo::collections::Vec as BumpVec;

/// A node, as its fitting and a side that it is on.
type Node = (FittingRow, Side);

/// The rules' groups of connections: the internal ones, then one for each side.
const GROUPS: usize = 7;
const INTERNAL: usize = 0;

/// A vessel's connections and where their nodes are.
pub(super) struct TransferOrderBuilder<'a, 'b> {
    pub(super) context: &'b CompileContext<'a>,
    pub(super) shapes: &'b [Shape],
    pub(super) adjacency: &'b Adjacency<'a>,
    pub(super) layout: &'b mut Layout<'a>,
}

/// Each transfer's rank: by sender and side, and like [`Adjacency::joined`].
struct Ranks<'a> {
    by_face: &'a mut [[u32; 6]],
    by_join: BumpVec<'a, u32>,
}

impl<'a> TransferOrderBuilder<'a, '_> {
    /// Fills in the plan's transfer order, links and crossings, and the zones' spans of them.
    pub(super) fn compile(mut self, plan: &mut Plan) -> Result<()> {
        let (next, total) = self.count_transfers();
        plan.transfer_order.reset(self.context.arena, total, [0; 2])?;
        plan.listed.reset(self.context.arena, total / 2, [0; 2])?;
        let ranks = self.assign_ranks(next, &mut plan.transfer_order);
        self.classify_connections(&ranks, plan)
    }

    fn iter_rows(&self) -> impl Iterator<Item = FittingRow> + use<> {
        (0..self.shapes.len()).map(Row::new)
    }

    fn get_zone(&self, row: FittingRow) -> usize {
        self.layout.zone[row].into()
    }

    fn get_store_node(&self, row: FittingRow) -> Node {
        (row, self.shapes[row].get_side())
    }

    fn get_slot(&self, (row, side): Node) -> u32 {
        self.layout.slots[row][side as usize]
    }

    /// Visits a fitting's connections through its faces, each as its group, sender and receiver.
    #[inline(always)]
    fn for_each_face(&self, row: FittingRow, mut visit: impl FnMut(usize, Node, Node)) {
        for (side, other) in Side::ALL.into_iter().zip(self.adjacency.across[row]) {
            if other != Row::NONE {
                let internal = [row, other].iter().any(|&end| self.shapes[end].kind == Shape::TANK);
                let group = if internal { INTERNAL } else { side as usize + 1 };
                visit(group, (row, side), (other, side.opposite()));
            }
        }
    }

    /// Returns the first index of each group of each zone, and the number of transfers.
    fn count_transfers(&mut self) -> (&'a mut [[u32; GROUPS]], usize) {
        let counts =
            self.context.scratch.alloc_slice_fill_copy(self.layout.zones.len(), [0; GROUPS]);
        for row in self.iter_rows() {
            let counts = &mut counts[self.get_zone(row)];
            self.for_each_face(row, |group, _, _| counts[group] += 1);
        }
        self.adjacency.joined.iter().for_each(|ends| counts[self.get_zone(ends[0])][INTERNAL] += 1);
        let mut total = 0;
        for (zone, counts) in self.layout.zones.iter_mut().zip(counts.iter_mut()) {
            let start = total;
            counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
            zone.transfer_order = Span { start, end: total };
            zone.listed = Span { start: start / 2, end: start / 2 };
        }
        (counts, total as usize)
    }

    /// Assigns a transfer its group's next rank, and records its stores there if it has two.
    #[inline(always)]
    fn assign_order(
        &self,
        (next, stores): (&mut [[u32; GROUPS]], &mut [[u32; 2]]),
        group: usize,
        ends: [Node; 2],
    ) -> u32 {
        let (index, parts) = (self.get_zone(ends[0].0), self.adjacency.containers_of);
        let (zone, position) = (&self.layout.zones[index], next[index][group]);
        next[index][group] += 1;
        let store = |node @ (row, _): Node| match self.shapes[row].has_own_store() {
            true => Some(self.get_slot(self.get_store_node(row))),
            false => parts[row].some().map(|_| self.get_slot(node)),
        };
        let is_shared = parts[ends[0].0].some() == Some(parts[ends[1].0]);
        let [sender, receiver] = ends.map(|(row, side)| (self.shapes[row], side));
        let is_closed =
            is_shared || sender.0.is_inlet(sender.1) || receiver.0.is_outlet(receiver.1);
        if let (Some(from), Some(to), false) = (store(ends[0]), store(ends[1]), is_closed) {
            stores[position as usize] =
                [from, to].map(|slot| slot - zone.get_window().start as u32);
        }
        position - zone.transfer_order.start
    }

    /// Rows are in the order of the rules, so one pass assigns the ranks of every group.
    fn assign_ranks(&self, next: &mut [[u32; GROUPS]], stores: &mut [[u32; 2]]) -> Ranks<'a> {
        let (joined, scratch) = (self.adjacency.joined, self.context.scratch);
        let by_face = scratch.alloc_slice_fill_copy(self.shapes.len(), [0; 6]);
        let mut by_join = BumpVec::with_capacity_in(joined.len(), scratch);
        // Only an end has joins, and it has one face, so its transfers are ordered by receiver.
        let mut assign_joins_before = |limit: [FittingRow; 2], next: &mut _, stores: &mut _| {
            for ends in joined[by_join.len()..].iter().take_while(|&&ends| ends < limit) {
                by_join.push(self.assign_order(
                    (next, stores),
                    INTERNAL,
                    ends.map(|row| self.get_store_node(row)),
                ));
            }
        };
        for row in self.iter_rows() {
            self.for_each_face(row, |group, from, to| {
                if group == INTERNAL {
                    assign_joins_before([row, to.0], next, stores);
                }
                by_face[row][from.1 as usize] =
                    self.assign_order((next, stores), group, [from, to]);
            });
        }
        assign_joins_before([Row::NONE; 2], next, stores);
        Ranks { by_face, by_join }
    }

    /// A connection is a link if its nodes hold their own stores and are in adjacent slots.
    fn classify_connections(self, ranks: &Ranks, plan: &mut Plan) -> Result<()> {
        let (linked, link_ranks) = (&mut *plan.linked, &mut *plan.link_ranks);
        let mut crossings = BumpVec::new_in(self.context.scratch);
        let is_store_node =
            |(row, side): Node| self.shapes[row].get_store_sides() & side.to_bit() != 0;
        let get_rank = |(row, side): Node| ranks.by_face[row][side as usize];
        for row in self.iter_rows() {
            for side in [Side::Up, Side::South, Side::East] {
                let Some(other) = self.adjacency.across[row][side as usize].some() else {
                    continue;
                };
                let (near_node, far_node) = ((row, side), (other, side.opposite()));
                let (ends, rank_pair) = (
                    [self.get_slot(near_node), self.get_slot(far_node)],
                    [get_rank(near_node), get_rank(far_node)],
                );
                if ends[0].abs_diff(ends[1]) == 1
                    && is_store_node(near_node)
                    && is_store_node(far_node)
                {
                    let lower = usize::from(ends[1] < ends[0]);
                    linked[ends[lower] as usize] = -1;
                    link_ranks[ends[lower] as usize] = [rank_pair[lower], rank_pair[1 - lower]];
                } else {
                    crossings.push((self.get_zone(row), ends, rank_pair));
                }
            }
        }
        let joined = self.adjacency.joined;
        for (&[first, second], &forward) in joined.iter().zip(&ranks.by_join) {
            if first < second {
                let backward =
                    ranks.by_join[joined.partition_point(|&ends| ends < [second, first])];
                let ends = [first, second].map(|row| self.get_slot(self.get_store_node(row)));
                crossings.push((self.get_zone(first), ends, [forward, backward]));
            }
        }

        let (zones, mut start) = (&mut *self.layout.zones, 0);
        crossings.iter().for_each(|crossing| zones[crossing.0].crossings.end += 1);
        for zone in zones.iter_mut() {
            start += std::mem::replace(&mut zone.crossings, Span { start, end: start }).end;
        }
        plan.crossings.reset(self.context.arena, crossings.len(), [0; 2])?;
        plan.crossing_ranks.reset(self.context.arena, crossings.len(), [0; 2])?;
        let (all_ends, all_rank_pairs) = (&mut *plan.crossings, &mut *plan.crossing_ranks);
        for (zone, ends, rank_pair) in crossings {
            let zone = &mut zones[zone];
            let index = zone.crossings.end as usize;
            all_ends[index] = ends.map(|slot| slot - zone.get_window().start as u32);
            all_rank_pairs[index] = rank_pair;
            zone.crossings.end += 1;
        }
        Ok(())
    }
}
