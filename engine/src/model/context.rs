//! What a system needs from outside its own tables, to edit them and to compile them.

use super::{Parts, Resources};
use crate::error::Result;
use crate::storage::{Arena, Directory, Handle, Row, Table};
use bumpalo::Bump;

/// For compiling one vessel, which has no dead rows.
pub(crate) struct CompileContext<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) scratch: &'a Bump,
    pub(crate) directory: &'a Directory,
    pub(crate) resources: &'a Resources,
    pub(crate) vessel_index: usize,
    pub(crate) parts: &'a Parts,
}

impl<'a> CompileContext<'a> {
    pub(crate) fn new(
        (arena, scratch): (&'a Arena, &'a Bump),
        (directory, resources): (&'a Directory, &'a Resources),
        vessel_index: usize,
        parts: &'a Parts,
    ) -> Self {
        Self { arena, scratch, directory, resources, vessel_index, parts }
    }

    /// The handle's row in this vessel, or [`Row::NONE`] if it is null, removed or in another.
    #[inline]
    pub(crate) fn find_row<H: Handle>(&self, handle: H) -> Row<H::Table> {
        self.directory.find_row_in(self.vessel_index, handle).unwrap_or(Row::NONE)
    }
}

/// For one edit of one vessel.
pub(crate) struct EditContext<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) directory: &'a mut Directory,
    pub(crate) resources: &'a Resources,
    pub(crate) vessel_index: usize,
    /// The position, in the world's order of creation, of the next part or request.
    pub(crate) next_order: &'a mut u64,
    /// The memory ceiling's refusal, if this edit may add no rows.
    pub(crate) admission: Result<()>,
}

impl EditContext<'_> {
    /// Adds the row that `make_record` builds from its new handle. On an error nothing is added.
    pub(crate) fn insert_row<H: Handle<Table: Table>>(
        &mut self,
        table: &mut H::Table,
        make_record: impl FnOnce(H) -> <H::Table as Table>::Record,
    ) -> Result<H> {
        self.admission?;
        self.directory.insert(self.arena, self.vessel_index, table, make_record)
    }

    /// Marks a position in the order of creation as used.
    pub(crate) fn claim_order(&mut self, order: u64) {
        *self.next_order = order.saturating_add(1).max(*self.next_order);
    }
}
