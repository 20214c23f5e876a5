//! Choosing each node's slot, so that runs of pipes are contiguous, as are zones.
//!
//! It must not depend on what the pipes hold, or the dry run of a staging would not reserve its memory.

use super::plan::{Span, Zone};
use crate::model::CompileContext;
use crate::pipes::adjacency::Adjacency;
use crate::pipes::defs::Side;
use crate::pipes::table::{FittingRow, Shape};
use crate::storage::{Row, find_root};
use bumpalo::{Bump, collections::Vec as BumpVec};
use ullage_kernels::pipes::BLOCK;

/// Slots at which a zone takes no more networks. Its tick then fits the first-level cache, and the
/// cost of starting it is small.
const ZONE_SLOTS: usize = 1000;

/// The slots and zone of each fitting.
pub(super) struct Layout<'a> {
    /// By row.
    pub(super) slots: &'a [[u32; 6]],
    pub(super) zone: &'a [u16],
    /// With only their slots and networks set.
    pub(super) zones: &'a mut [Zone],
    pub(super) networks: &'a [Span],
    /// Slots in all, with the margins.
    pub(super) len: usize,
}

/// Rows whose stores' nodes connect one to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    /// The networks that share containers with its own.
    group: FittingRow,
    network: FittingRow,
    start: u16,
    end: u16,
}

/// Covers the fittings with runs, greedily. Returns their rows, concatenated, and the runs.
fn find_runs<'a>(
    shapes: &[Shape],
    across: &[[FittingRow; 6]],
    scratch: &'a Bump,
) -> (&'a [FittingRow], &'a mut [Run]) {
    // The sides that can still be linked; none once a fitting is in a run.
    let free = scratch.alloc_slice_fill_iter(shapes.iter().map(|shape| shape.get_store_sides()));
    let is_assigned = scratch.alloc_slice_fill_copy(shapes.len(), false);
    let mut rows = BumpVec::with_capacity_in(shapes.len(), scratch);
    let mut runs = BumpVec::new_in(scratch);
    for seed in (0..shapes.len()).map(FittingRow::new) {
        if is_assigned[seed] || shapes[seed].is_segment() {
            continue;
        }
        let start = rows.len();
        rows.push(seed);
        free[seed] = 0;
        for _direction in 0..2 {
            rows[start..].reverse();
            let mut last = seed;
            while let Some(next) = Side::ALL.into_iter().find_map(|side| {
                let next = across[last][side as usize].some()?;
                let open = shapes[last].get_store_sides() & side.to_bit() != 0;
                (open && free[next] & side.opposite().to_bit() != 0).then_some(next)
            }) {
                (free[next], is_assigned[next], last) = (0, true, next);
                rows.push(next);
            }
        }
        let (start, end) = (start as u16, rows.len() as u16);
        runs.push(Run { group: seed, network: seed, start, end });
    }
    (rows.into_bump_slice(), runs.into_bump_slice_mut())
}

/// Sorts `runs` so that each network and each group is contiguous.
fn group_runs(
    context: &CompileContext,
    adjacency: &Adjacency,
    rows: &[FittingRow],
    runs: &mut [Run],
) {
    let parents = context.scratch.alloc_slice_fill_copy(adjacency.across.len(), 0);
    for run in &*runs {
        let members = &rows[run.start.into()..run.end.into()];
        members.iter().for_each(|&row| parents[row] = run.network.0.into());
    }
    adjacency.merge_connected(parents);
    runs.iter_mut().for_each(|run| run.network = Row::new(find_root(parents, run.network.index())));
    adjacency.merge_container_users(context, parents);
    runs.iter_mut().for_each(|run| run.group = Row::new(find_root(parents, run.group.index())));
    runs.sort_unstable();
}

impl<'a> Layout<'a> {
    pub(super) fn new(
        context: &CompileContext<'a>,
        shapes: &[Shape],
        adjacency: &Adjacency,
    ) -> Self {
        let scratch = context.scratch;
        let (rows, runs) = find_runs(shapes, adjacency.across, scratch);
        group_runs(context, adjacency, rows, runs);

        let slots = scratch.alloc_slice_fill_copy(shapes.len(), [0; 6]);
        let zone = scratch.alloc_slice_fill_copy(shapes.len(), 0);
        let (mut zones, mut networks) = (BumpVec::new_in(scratch), BumpVec::new_in(scratch));
        let (mut next, mut first_slot, mut first_network) = (BLOCK, BLOCK, 0);
        let mut remaining = runs.chunk_by(|a, b| a.network == b.network).peekable();
        while let Some(network) = remaining.next() {
            let start = next;
            for run in network {
                // Each fitting's first node, and after the run the other nodes of pumps and tanks.
                let members = &rows[run.start.into()..run.end.into()];
                let mut others = next + members.len();
                for &row in members {
                    slots[row] = shapes[row].assign_slots(next as u32, others as u32);
                    zone[row] = zones.len() as u16;
                    (next, others) = (next + 1, others + shapes[row].count_nodes() - 1);
                }
                next = others;
            }
            networks.push(Span::new(start, next));
            let (first_run, is_full) = (network[0], next - first_slot >= ZONE_SLOTS);
            let starts_zone = |following: &&[Run]| is_full && following[0].group != first_run.group;
            if remaining.peek().is_none_or(starts_zone) {
                next = next.next_multiple_of(BLOCK);
                zones.push(Zone {
                    slots: Span::new(first_slot, next),
                    networks: Span::new(first_network, networks.len()),
                    ..Zone::default()
                });
                (first_slot, first_network) = (next, networks.len());
            }
        }
        let (zones, networks) = (zones.into_bump_slice_mut(), networks.into_bump_slice());
        Self { slots, zone, zones, networks, len: next + BLOCK }
    }
}
