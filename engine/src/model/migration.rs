//! Moving rows: after their parts to other vessels, out of a table, and into order.

use crate::error::Result;
use crate::ids::PartId;
use crate::storage::{Arena, Directory, Handle, Row, Table};
use bumpalo::{Bump, collections::Vec as BumpVec};
use std::ops::Range;

/// A table whose rows each belong to a part, and leave or go with it.
///
/// To remove a row, retire its handle, set its `part` to null and return a `Change` that needs
/// compaction. The row
/// stays, dead, until the next [`RowMigration::migrate_table`].
pub(crate) trait PartOwned: Table {
    fn get_owners(&self) -> &[PartId];

    /// Tells the directory that `rows` are now in `vessel`, from row `first` on.
    fn relocate(&self, _: &mut Directory, _rows: Range<usize>, _vessel: usize, _first: usize) {}

    fn retire(&self, _: &mut Directory, _rows: Range<usize>) {}
}

/// Implements [`PartOwned`], given the column of owners and, if its rows have handles, theirs.
macro_rules! part_owned {
    ($table:ty, $owner:ident $(, $id:ident)?) => {
        impl $crate::model::PartOwned for $table {
            fn get_owners(&self) -> &[$crate::ids::PartId] {
                &self.$owner
            }

            $(fn relocate(
                &self,
                directory: &mut $crate::storage::Directory,
                rows: std::ops::Range<usize>,
                vessel: usize,
                first: usize,
            ) {
                for (offset, &id) in self.$id[rows].iter().enumerate() {
                    directory.relocate(id, vessel, first + offset);
                }
            }

            fn retire(
                &self,
                directory: &mut $crate::storage::Directory,
                rows: std::ops::Range<usize>,
            ) {
                for (&id, &owner) in self.$id[rows.clone()].iter().zip(&self.$owner[rows]) {
                    if $crate::storage::Handle::some(owner).is_some() {
                        directory.retire(id);
                    }
                }
            })?
        }
    };
}
pub(crate) use part_owned;

/// Sends one vessel's rows after their parts, which the directory already has in their new vessels.
/// Staging, docking, undocking, removing a part and dropping dead rows are all this one step.
pub(crate) struct RowMigration<'a, V> {
    pub(crate) arena: &'a Arena,
    pub(crate) directory: &'a mut Directory,
    pub(crate) scratch: &'a Bump,
    /// The index of the vessel whose rows are moved. Its entry in `vessels` is empty meanwhile.
    pub(crate) source: usize,
    pub(crate) vessels: &'a mut [V],
}

impl<V> RowMigration<'_, V> {
    /// The index of the vessel that holds `part`, or `None` if it is gone.
    #[inline]
    pub(crate) fn find_vessel(&self, part: PartId) -> Option<usize> {
        self.directory.find(part.some()?).ok().map(|location| location.0)
    }

    /// Appends each row of `table` whose part has left to the same table of that part's vessel,
    /// which `select_table` finds. Drops dead rows and those of removed parts. Order is kept. Returns
    /// whether `table` lost any.
    pub(crate) fn migrate_table<System, T: PartOwned>(
        &mut self,
        table: &mut T,
        select_table: fn(&mut System) -> &mut T,
    ) -> Result<bool>
    where
        V: AsMut<System>,
    {
        let mut runs = BumpVec::<(Option<usize>, Range<usize>)>::new_in(self.scratch);
        for (row, &owner) in table.get_owners().iter().enumerate() {
            let vessel_index = self.find_vessel(owner);
            match runs.last_mut() {
                Some((last, rows)) if *last == vessel_index => rows.end += 1,
                _ => runs.push((vessel_index, row..row + 1)),
            }
        }
        let mut kept = BumpVec::with_capacity_in(runs.len(), self.scratch);
        let mut len = 0;
        for (vessel_index, rows) in runs {
            match vessel_index {
                None => table.retire(self.directory, rows),
                Some(vessel_index) if vessel_index == self.source => {
                    if rows.start != len {
                        table.relocate(self.directory, rows.clone(), vessel_index, len);
                    }
                    len += rows.len();
                    kept.push(rows);
                }
                Some(vessel_index) => {
                    let target = select_table(self.vessels[vessel_index].as_mut());
                    let first = target.len();
                    target.extend_from(self.arena, table, rows.clone())?;
                    table.relocate(self.directory, rows, vessel_index, first);
                }
            }
        }
        let lost = len != table.len();
        if lost {
            table.keep(&kept, self.scratch);
        }
        Ok(lost)
    }
}

/// Sorts a table with no dead rows by `key`, keeping the order of equals. Returns whether any moved.
pub(crate) fn sort_rows<T: PartOwned, K: Ord>(
    table: &mut T,
    directory: &mut Directory,
    vessel: usize,
    scratch: &Bump,
    key: impl Fn(&T, &Directory, Row<T>) -> K,
) -> bool {
    let key = |row| (key(table, directory, Row::new(row)), row);
    if (0..table.len()).map(key).is_sorted() {
        return false;
    }
    let order = scratch.alloc_slice_fill_with(table.len(), key);
    order.sort_unstable();
    let runs = order.chunk_by(|a, b| a.1 + 1 == b.1).map(|run| run[0].1..run[0].1 + run.len());
    table.keep(&BumpVec::from_iter_in(runs, scratch), scratch);
    table.relocate(directory, 0..table.len(), vessel, 0);
    true
}
