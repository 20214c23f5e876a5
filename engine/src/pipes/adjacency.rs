//! Finding the connections. Rows are sorted by cell, so a fitting's neighbours along an axis are
//! found by one cursor that only advances.

use super::Pipes;
use super::defs::{PipeModel, Side};
use super::table::{FittingRow, Shape};
use crate::ids::ResourceId;
use crate::model::{CompileContext, Containers, FlowMode, PartRow};
use crate::storage::{Row, Table, merge_sets};
use bumpalo::collections::Vec as BumpVec;

/// Which fittings are connected, in a vessel whose rows are in order.
pub(super) struct Adjacency<'a> {
    /// For each fitting and side, the fitting that it connects to there, or [`Row::NONE`].
    pub(super) across: &'a [[FittingRow; 6]],
    /// Each joined pair in both directions, sorted and without repeats.
    pub(super) joined: &'a [[FittingRow; 2]],
    /// For each fitting, the part whose unlocked containers are its store, or [`Row::NONE`].
    pub(super) containers_of: &'a [PartRow],
}

/// Whether containers offer `resource` only through a fitting that lists it, as they do charge.
pub(super) fn needs_listing(context: &CompileContext, resource: ResourceId) -> bool {
    let def = context.resources.get_plain(resource);
    def.is_ok_and(|def| matches!(def.flow, FlowMode::Vessel | FlowMode::VesselEven))
}

impl Adjacency<'_> {
    /// Merges the sets of connected fittings. `parents` is a union-find by row.
    pub(super) fn merge_connected(&self, parents: &mut [u32]) {
        for (row, across) in self.across.iter().enumerate() {
            for side in [Side::Up, Side::South, Side::East] {
                if let Some(other) = across[side as usize].some()
                    && parents[row] != parents[other]
                {
                    merge_sets(parents, [row, other.index()]);
                }
            }
        }
        self.joined.iter().for_each(|ends| merge_sets(parents, ends.map(Row::index)));
    }

    /// Merges the sets of fittings that use the same part's containers.
    pub(super) fn merge_container_users(&self, context: &CompileContext, parents: &mut [u32]) {
        let last_user =
            context.scratch.alloc_slice_fill_copy(context.parts.len(), FittingRow::NONE);
        for (row, &part) in self.containers_of.iter().enumerate() {
            if let Some(part) = part.some()
                && let Some(other) = std::mem::replace(&mut last_user[part], Row::new(row)).some()
            {
                merge_sets(parents, [row, other.index()]);
            }
        }
    }
}

impl Pipes {
    /// The fittings of the other model have no connections or containers in the result.
    pub(super) fn find_adjacency<'a>(
        &self,
        context: &CompileContext<'a>,
        containers: &Containers,
        model: PipeModel,
    ) -> Adjacency<'a> {
        let (fittings, scratch) = (&self.fittings, context.scratch);
        let has_containers = scratch.alloc_slice_fill_copy(context.parts.len(), false);
        for (&part, &locked) in containers.rows.part.iter().zip(containers.rows.locked.iter()) {
            has_containers[context.find_row(part)] |= locked == 0;
        }
        let (shapes, grids) = (&*fittings.shape, &*context.parts.grid);
        let is_included = |row: usize| shapes[row].is_segment() == (model == PipeModel::Segment);
        let containers_of = fittings.containers_of.iter().enumerate().map(|(row, &part)| {
            let part = context.find_row(part).some();
            part.filter(|&part| has_containers[part] && is_included(row)).unwrap_or(Row::NONE)
        });
        let containers_of = scratch.alloc_slice_fill_iter(containers_of);

        let keys = fittings.cell.iter().zip(fittings.part.iter());
        let keys = &*scratch.alloc_slice_fill_iter(
            keys.map(|(&cell, &part)| (cell, grids[context.find_row(part)])),
        );
        let is_tank = |row: usize| shapes[row].kind == Shape::TANK;
        let open = &*scratch.alloc_slice_fill_with(keys.len(), |row| {
            let is_disconnected = is_tank(row) && containers_of[row] == Row::NONE;
            if is_disconnected || !is_included(row) { 0 } else { shapes[row].get_open_sides() }
        });
        let across = scratch.alloc_slice_fill_copy(keys.len(), [Row::NONE; 6]);
        for side in [Side::Up, Side::South, Side::East] {
            let (back, mut cursor) = (side.opposite(), 0);
            for (row, &(cell, grid)) in keys.iter().enumerate() {
                if open[row] & side.to_bit() == 0 {
                    continue;
                }
                let next = (cell.get_next(side), grid);
                while keys.get(cursor).is_some_and(|&key| key < next) {
                    cursor += 1;
                }
                let mut candidates = (cursor..keys.len()).take_while(|&other| keys[other] == next);
                if let Some(other) = candidates.find(|&other| open[other] & back.to_bit() != 0)
                    && !(is_tank(row) && is_tank(other))
                {
                    across[row][side as usize] = Row::new(other);
                    across[other][back as usize] = Row::new(row);
                }
            }
        }

        let mut joined = BumpVec::with_capacity_in(2 * self.joins.len(), scratch);
        for ends in self.joins.ends.iter() {
            let [first, second] = ends.map(|end| context.find_row(end));
            if is_included(first.index()) {
                joined.extend([[first, second], [second, first]]);
            }
        }
        joined.sort_unstable();
        joined.dedup();
        Adjacency { across, joined: joined.into_bump_slice(), containers_of }
    }
}
