//! Finding a part's request by a key of the host's.
//!
//! A part's keyed requests form a digital search tree: at each depth, the next bit of the key chooses
//! the branch. So no search passes more than 65 requests, and the tree needs no balancing.

use super::Flow;
use super::requests::RequestRow;
use crate::error::Result;
use crate::ids::RequestId;
use crate::model::{PartRow, Parts};
use crate::storage::{Directory, Handle};

/// Where the tree holds a request, or could.
#[derive(Clone, Copy)]
pub(crate) enum TreeSlot {
    Root(PartRow),
    Branch(RequestRow, usize),
}

impl Flow {
    /// The slot that holds a part's request with that key, or else the empty one where it belongs.
    pub(crate) fn find_slot(
        &self,
        (parts, part_row): (&Parts, PartRow),
        key: u64,
        directory: &Directory,
    ) -> Result<(TreeSlot, Option<RequestId>)> {
        let (requests, mut bits) = (&self.requests, key);
        let (mut slot, mut held) = (TreeSlot::Root(part_row), parts.keyed_requests[part_row]);
        while let Some(request) = held.some() {
            let (row, side) = (directory.find(request)?.1, (bits & 1) as usize);
            if requests.key[row] == key {
                break;
            }
            (slot, held, bits) =
                (TreeSlot::Branch(row, side), requests.branches[row][side], bits >> 1);
        }
        Ok((slot, held.some()))
    }

    pub(super) fn set_slot(&mut self, parts: &mut Parts, slot: TreeSlot, request: RequestId) {
        match slot {
            TreeSlot::Root(part) => parts.keyed_requests[part] = request,
            TreeSlot::Branch(row, side) => self.requests.branches[row][side] = request,
        }
    }

    /// Takes a request out of its part's tree. Any leaf below it can replace it.
    pub(super) fn remove_key(
        &mut self,
        row: RequestRow,
        parts: &mut Parts,
        directory: &Directory,
    ) -> Result<()> {
        let part_row = directory.find(self.requests.part[row])?.1;
        let slot = self.find_slot((parts, part_row), self.requests.key[row], directory)?.0;
        let (mut leaf_row, mut leaf_slot) = (row, slot);
        let branches = &self.requests.branches;
        while let Some(side) = branches[leaf_row].iter().position(|child| child.some().is_some()) {
            leaf_slot = TreeSlot::Branch(leaf_row, side);
            leaf_row = directory.find(branches[leaf_row][side])?.1;
        }
        self.set_slot(parts, leaf_slot, RequestId::null());
        if leaf_row != row {
            self.requests.branches[leaf_row] = self.requests.branches[row];
            self.set_slot(parts, slot, self.requests.id[leaf_row]);
        }
        Ok(())
    }
}
