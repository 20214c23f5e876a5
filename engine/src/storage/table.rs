//! Struct-of-arrays tables and their typed rows.

use super::Arena;
use crate::error::{Result, check_limit};
use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// The most rows in one table of one vessel: parts, containers, requests, pipes and so on.
pub const MAX_ROWS: usize = u16::MAX as usize;

/// A row of the table `T`.
pub(crate) type Row<T> = TaggedRow<PhantomData<fn() -> T>>;

/// The tag is a parameter of its own so that `Pod` can be derived whatever the table is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct TaggedRow<Tag>(pub(crate) u16, PhantomData<Tag>);

impl<T> Row<T> {
    pub(crate) const NONE: Self = Self(u16::MAX, PhantomData);

    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        debug_assert!(index <= MAX_ROWS);
        Self(index as u16, PhantomData)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    /// `None` for [`Row::NONE`].
    #[inline]
    pub(crate) fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl<T, V> Index<Row<T>> for [V] {
    type Output = V;

    #[inline(always)]
    fn index(&self, row: Row<T>) -> &V {
        &self[usize::from(row.0)]
    }
}

impl<T, V> IndexMut<Row<T>> for [V] {
    #[inline(always)]
    fn index_mut(&mut self, row: Row<T>) -> &mut V {
        &mut self[usize::from(row.0)]
    }
}

/// Columns of equal length. Declare one with [`table!`].
pub(crate) trait Table: Sized {
    /// One row's values.
    type Record: Copy;

    /// What its rows are, for the error when there are too many.
    const ROWS: &'static str;

    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Reserves capacity for `additional` rows, or names the limit that they would pass.
    fn reserve(&mut self, arena: &Arena, additional: usize) -> Result<()>;

    /// Refuses a docking after which the two tables together would pass the row limit.
    fn check_merge(&self, other: &Self) -> Result<()> {
        check_limit(Self::ROWS, self.len() + other.len(), MAX_ROWS)
    }

    /// Appends into reserved capacity.
    fn push(&mut self, record: Self::Record) -> Row<Self>;

    fn get(&self, row: Row<Self>) -> Self::Record;

    fn truncate(&mut self, len: usize);

    /// Appends `rows` of another table.
    fn extend_from(&mut self, arena: &Arena, other: &Self, rows: Range<usize>) -> Result<()>;

    /// Keeps only these runs of rows, in this order. No row may be in two of them.
    fn keep(&mut self, runs: &[Range<usize>], scratch: &Bump);
}

/// Declares a table, with a column per field, and the record that holds one row of it.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident($record:ident, $rows:literal) {
            $(#[$first_meta:meta])* $first:ident: $first_type:ty $(=> $first_marker:ident)?
            $(, $(#[$field_meta:meta])* $field:ident: $type:ty $(=> $marker:ident)?)* $(,)?
        }
    ) => {
        $crate::storage::state! {
            $(#[$meta])*
            $vis struct $name {
                $(#[$first_meta])* $vis $first: $crate::storage::Col<$first_type>
                    $(=> $first_marker)?
                $(, $(#[$field_meta])* $vis $field: $crate::storage::Col<$type> $(=> $marker)?)*
            }
        }

        #[derive(Clone, Copy)]
        $vis struct $record {
            $vis $first: $first_type
            $(, $vis $field: $type)*
        }

        impl $crate::storage::Table for $name {
            type Record = $record;
            const ROWS: &'static str = $rows;

            #[inline]
            fn len(&self) -> usize {
                self.$first.len()
            }

            fn reserve(
                &mut self,
                arena: &$crate::storage::Arena,
                additional: usize,
            ) -> $crate::error::Result<()> {
                let rows = self.$first.len().saturating_add(additional);
                $crate::error::check_limit($rows, rows, $crate::storage::MAX_ROWS)?;
                $(self.$field.reserve(arena, additional)?;)*
                self.$first.reserve(arena, additional)
            }

            #[inline]
            fn push(&mut self, record: $record) -> $crate::storage::Row<Self> {
                $(self.$field.push(record.$field);)*
                self.$first.push(record.$first);
                $crate::storage::Row::new(self.$first.len() - 1)
            }

            #[inline]
            fn get(&self, row: $crate::storage::Row<Self>) -> $record {
                $record { $first: self.$first[row] $(, $field: self.$field[row])* }
            }

            fn truncate(&mut self, len: usize) {
                self.$first.truncate(len);
                $(self.$field.truncate(len);)*
            }

            fn extend_from(
                &mut self,
                arena: &$crate::storage::Arena,
                other: &Self,
                rows: std::ops::Range<usize>,
            ) -> $crate::error::Result<()> {
                self.reserve(arena, rows.len())?;
                $(self.$field.extend(arena, &other.$field[rows.clone()])?;)*
                self.$first.extend(arena, &other.$first[rows])
            }

            fn keep(&mut self, runs: &[std::ops::Range<usize>], scratch: &bumpalo::Bump) {
                self.$first.keep(runs, scratch);
                $(self.$field.keep(runs, scratch);)*
            }
        }
    };
}
pub(crate) use table;

impl<T: Pod> super::Col<T> {
    /// Keeps only these runs of values, in this order. No value may be in two of them.
    pub(crate) fn keep(&mut self, runs: &[Range<usize>], scratch: &Bump) {
        let values = &mut **self;
        let mut len = 0;
        if runs.is_sorted_by_key(|run| run.start) {
            for run in runs {
                if run.start != len {
                    values.copy_within(run.clone(), len);
                }
                len += run.len();
            }
        } else {
            let before = scratch.alloc_slice_copy(values);
            for run in runs {
                values[len..len + run.len()].copy_from_slice(&before[run.clone()]);
                len += run.len();
            }
        }
        self.truncate(len);
    }
}
