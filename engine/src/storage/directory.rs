//! Typed handles, and the directory that says where each one's row is now.

use super::{Arena, Col, Row, Table, state};
use crate::error::{Error, Result, check_limit};
use bytemuck::{Pod, Zeroable};
use std::sync::atomic::{AtomicU32, Ordering};

/// Generations are drawn from one counter for the whole process and are never rolled back. So one
/// comparison refuses a removed thing's handle, another world's, and one from before a restore.
static NEXT_GENERATION: AtomicU32 = AtomicU32::new(1);

/// Never 0.
pub(crate) fn allocate_generation() -> u32 {
    NEXT_GENERATION.fetch_add(1, Ordering::Relaxed).max(1)
}

/// A directory slot in the low half and a generation in the high half; 0 is null.
pub(crate) trait Handle: Pod + PartialEq {
    /// The table that holds its rows.
    type Table;
    const NAME: &'static str;
    const KIND: u16 = hash_type_name(Self::NAME);

    #[inline]
    fn bits(self) -> u64 {
        bytemuck::cast(self)
    }

    #[inline]
    fn null() -> Self {
        Self::zeroed()
    }

    /// `None` for the null handle.
    #[inline]
    fn some(self) -> Option<Self> {
        (self.bits() != 0).then_some(self)
    }
}

/// Tells handle types apart by name, since the C interface can pass any bits as any of them.
const fn hash_type_name(name: &str) -> u16 {
    let (mut kind, mut index) = (0_u16, 0);
    while index < name.len() {
        kind = kind.wrapping_mul(31).wrapping_add(name.as_bytes()[index] as u16);
        index += 1;
    }
    kind
}

/// Binds a handle type to the table that holds its rows. `$name` is for error messages.
macro_rules! handle {
    ($handle:ty, $table:ty, $name:literal) => {
        impl $crate::storage::Handle for $handle {
            type Table = $table;
            const NAME: &'static str = $name;
        }

        $crate::storage::plain_state!($handle);
    };
}
pub(crate) use handle;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// 0 while the slot is free.
    generation: u32,
    /// An index into the world's vessels, or while free the next free slot + 1.
    vessel: u32,
    row: u16,
    kind: u16,
}

state! {
    /// Where every live handle's row is. Rows refer to each other by handle, so moving a row means
    /// updating only its entry here.
    pub(crate) struct Directory {
        entries: Col<Entry>,
        /// The first free slot + 1, or 0.
        free: u32,
    }
}

impl Directory {
    /// Reserves capacity for `additional` handles.
    pub(crate) fn reserve(&mut self, arena: &Arena, additional: usize) -> Result<()> {
        check_limit("things in one world", self.entries.len() + additional, u32::MAX as usize - 1)?;
        self.entries.reserve(arena, additional)
    }

    /// Makes a handle, in reserved capacity.
    pub(crate) fn issue<H: Handle>(&mut self, vessel: usize, row: Row<H::Table>) -> H {
        let generation = allocate_generation();
        let entry = Entry { generation, vessel: vessel as u32, row: row.0, kind: H::KIND };
        let slot = match self.free.checked_sub(1) {
            Some(slot) => {
                self.free = std::mem::replace(&mut self.entries[slot as usize], entry).vessel;
                slot
            }
            None => {
                self.entries.push(entry);
                self.entries.len() as u32 - 1
            }
        };
        bytemuck::cast(u64::from(generation) << 32 | u64::from(slot))
    }

    /// Adds the row that `record` makes from its new handle. On an error nothing is added.
    pub(crate) fn insert<H: Handle<Table: Table>>(
        &mut self,
        arena: &Arena,
        vessel: usize,
        table: &mut H::Table,
        record: impl FnOnce(H) -> <H::Table as Table>::Record,
    ) -> Result<H> {
        table.reserve(arena, 1)?;
        self.reserve(arena, 1)?;
        let handle = self.issue(vessel, Row::new(table.len()));
        table.push(record(handle));
        Ok(handle)
    }

    /// Takes the length of another directory and has no free slots, so that it can be given some of
    /// that one's handles with [`Directory::import_handle`], and make its own besides.
    pub(crate) fn mirror_length(&mut self, arena: &Arena, other: &Self) -> Result<()> {
        self.entries.truncate(other.entries.len());
        self.entries.reserve(arena, other.entries.len() - self.entries.len())?;
        (self.entries.len()..other.entries.len()).for_each(|_| self.entries.push(Entry::zeroed()));
        self.free = 0;
        Ok(())
    }

    /// Makes the handle with these bits live, at the row that it has in `other` but in that vessel.
    /// `None` makes it stale.
    pub(crate) fn import_handle(&mut self, bits: u64, from: Option<(&Self, usize)>) {
        let slot = bits as u32 as usize;
        let entry = |(other, vessel): (&Self, usize)| Entry {
            vessel: vessel as u32,
            ..other.entries[slot]
        };
        self.entries[slot] = from.map_or(Entry::zeroed(), entry);
    }

    /// Makes a live handle stale.
    pub(crate) fn retire(&mut self, handle: impl Handle) {
        let slot = handle.bits() as u32;
        self.entries[slot as usize] = Entry { vessel: self.free, ..Entry::zeroed() };
        self.free = slot + 1;
    }

    /// Records that a live handle's row has moved.
    #[inline]
    pub(crate) fn relocate(&mut self, handle: impl Handle, vessel: usize, row: usize) {
        let entry = &mut self.entries[handle.bits() as u32 as usize];
        (entry.vessel, entry.row) = (vessel as u32, row as u16);
    }

    /// The index of the handle's vessel, and its row there.
    #[inline]
    pub(crate) fn find<H: Handle>(&self, handle: H) -> Result<(usize, Row<H::Table>)> {
        let (slot, generation) = (handle.bits() as u32, (handle.bits() >> 32) as u32);
        match self.entries.get(slot as usize) {
            Some(entry) if entry.generation == generation && entry.kind == H::KIND => {
                Ok((entry.vessel as usize, Row::new(entry.row.into())))
            }
            _ => Err(Error::StaleHandle { kind: H::NAME }),
        }
    }

    /// Asserts that each of `handles` is live and leads to its own row of `vessel`.
    pub(crate) fn check_invariants<H: Handle>(&self, vessel: usize, handles: &[H]) {
        for (row, &handle) in handles.iter().enumerate() {
            let actual = self.find_row_in(vessel, handle).map(Row::index);
            assert_eq!(actual, Some(row), "the directory has the wrong row for a {}", H::NAME);
        }
    }

    /// The handle's row if it is live and in that vessel; `None` if it is null, gone or cut off.
    #[inline]
    pub(crate) fn find_row_in<H: Handle>(&self, vessel: usize, handle: H) -> Option<Row<H::Table>> {
        self.find(handle).ok().filter(|location| location.0 == vessel).map(|location| location.1)
    }
}
