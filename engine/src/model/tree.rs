//! A vessel's tree of parts by row, walked without recursion.

use super::{PartRow, Parts};
use crate::storage::{Directory, Handle, Row, Table};
use bumpalo::{Bump, collections::Vec as BumpVec};

pub(crate) struct Tree<'a> {
    /// [`Row::NONE`] for a part with no parent in the vessel.
    pub(crate) parent: &'a [PartRow],
    /// Every part, each after its parent.
    pub(crate) topological_order: &'a [PartRow],
}

impl<'a> Tree<'a> {
    pub(crate) fn new(
        parts: &Parts,
        directory: &Directory,
        vessel: usize,
        scratch: &'a Bump,
    ) -> Self {
        let rows =
            parts.parent.iter().map(|&id| directory.find_row_in(vessel, id).unwrap_or(Row::NONE));
        let parent = &*scratch.alloc_slice_fill_iter(rows);
        let visited = scratch.alloc_slice_fill_copy(parts.len(), false);
        let mut topological_order = BumpVec::with_capacity_in(parts.len(), scratch);
        for mut part in (0..parts.len()).map(Row::new) {
            let start = topological_order.len();
            while part != Row::NONE && !std::mem::replace(&mut visited[part], true) {
                topological_order.push(part);
                part = parent[part];
            }
            topological_order[start..].reverse();
        }
        Self { parent, topological_order: topological_order.into_bump_slice() }
    }

    /// The stage with which each part leaves the root, or `NO_STAGE`.
    pub(crate) fn compute_stages(
        &self,
        parts: &Parts,
        directory: &Directory,
        vessel: usize,
        scratch: &'a Bump,
    ) -> &'a [i32] {
        let stages = scratch.alloc_slice_fill_copy(parts.len(), super::parts::NO_STAGE);
        for (decoupler, below, stage) in parts.iter_decouplers(directory, vessel) {
            if below != decoupler || parts.cuts[decoupler].some().is_none() {
                stages[below] = stages[below].max(stage);
            }
        }
        for &part in self.topological_order {
            if let Some(parent) = self.parent[part].some() {
                stages[part] = stages[part].max(stages[parent]);
            }
        }
        stages
    }
}

impl Parts {
    /// Each decoupler, the part just below the joint that it cuts, and its stage.
    pub(crate) fn iter_decouplers(
        &self,
        directory: &Directory,
        vessel: usize,
    ) -> impl Iterator<Item = (PartRow, PartRow, i32)> {
        let staged = self.stage.iter().enumerate().filter(|(_, stage)| **stage >= 0);
        staged.map(move |(row, &stage)| {
            let row = Row::new(row);
            (row, directory.find_row_in(vessel, self.cuts[row]).unwrap_or(row), stage)
        })
    }
}
