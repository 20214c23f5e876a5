//! Structures of columns, with the code for snapshots and rollback derived from their fields.
//!
//! A column of [`state!`] or `table!` may carry a marker after its type:
//! - `=> rollback`: ticks write it, so a warp saves and restores it.
//! - `=> handle`: it holds its rows' own handles, which a copy of the vessel has to import.

use super::Arena;
use crate::error::Result;
use std::ops::Range;

/// Simulation state: columns and plain values, and nothing that lives outside the arena.
pub(crate) trait State: Default {
    /// Frees each block whose size differs from its counterpart's in `other`. Done over the whole
    /// world before any copying, it frees every block that the copy will ask for.
    fn release_mismatched_blocks(&mut self, other: &Self);

    /// Becomes a copy of `other`, with at least the same capacity.
    fn copy_from(&mut self, other: &Self, arena: &Arena) -> Result<()>;

    /// The size of its blocks.
    fn bytes(&self) -> usize;

    /// The size of the new blocks that it would take if each non-empty column gained `additional` values.
    fn count_growth_bytes(&self, _additional: usize) -> usize {
        0
    }

    /// A hash of all its columns, for checking a rollback.
    fn compute_checksum(&self) -> u64 {
        0
    }

    /// Visits the bits of every handle in a column marked `handle`, at any depth.
    fn for_each_handle(&self, _visit: &mut impl FnMut(u64)) {}
}

/// The columns marked `rollback` among a structure's own fields. They share one kind of index.
pub(crate) trait Rollback {
    /// Visits the bytes of `ranges` in each of those columns.
    fn visit_rollback_ranges(
        &mut self,
        ranges: impl Iterator<Item = Range<usize>> + Clone,
        visit: &mut impl FnMut(&mut [u8]),
    );

    /// The bytes in those columns.
    fn count_rollback_bytes(&self) -> usize;
}

/// Expands to the statement if the two markers are the same.
macro_rules! if_marked {
    (rollback, rollback, $statement:stmt) => {
        $statement
    };
    (handle, handle, $statement:stmt) => {
        $statement
    };
    (rollback, handle, $statement:stmt) => {};
    (handle, rollback, $statement:stmt) => {};
}
pub(crate) use if_marked;

/// Makes `Copy + Default` types usable as fields of a [`state!`] struct.
macro_rules! plain_state {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::storage::State for $type {
            fn release_mismatched_blocks(&mut self, _: &Self) {}

            fn copy_from(
                &mut self,
                other: &Self,
                _: &$crate::storage::Arena,
            ) -> $crate::error::Result<()> {
                *self = *other;
                Ok(())
            }

            fn bytes(&self) -> usize {
                0
            }
        }
    )*};
}
pub(crate) use plain_state;

plain_state!(bool, u8, u16, u32, u64, usize, i32, i64, f32, f64);

impl<T: State, const N: usize> State for [T; N]
where
    Self: Default,
{
    fn release_mismatched_blocks(&mut self, other: &Self) {
        self.iter_mut()
            .zip(other)
            .for_each(|(target, source)| target.release_mismatched_blocks(source));
    }

    fn copy_from(&mut self, other: &Self, arena: &Arena) -> Result<()> {
        self.iter_mut().zip(other).try_for_each(|(target, source)| target.copy_from(source, arena))
    }

    fn bytes(&self) -> usize {
        self.iter().map(T::bytes).sum()
    }

    fn count_growth_bytes(&self, additional: usize) -> usize {
        self.iter().map(|item| item.count_growth_bytes(additional)).sum()
    }
}

/// Declares a struct whose fields are all [`State`], and makes it `State` too.
macro_rules! state {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty $(=> $marker:ident)?),*
            $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Default)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        impl $crate::storage::State for $name {
            fn release_mismatched_blocks(&mut self, other: &Self) {
                $($crate::storage::State::release_mismatched_blocks(&mut self.$field, &other.$field);)*
            }

            fn copy_from(
                &mut self,
                other: &Self,
                arena: &$crate::storage::Arena,
            ) -> $crate::error::Result<()> {
                $($crate::storage::State::copy_from(&mut self.$field, &other.$field, arena)?;)*
                Ok(())
            }

            fn bytes(&self) -> usize {
                0 $(+ $crate::storage::State::bytes(&self.$field))*
            }

            fn count_growth_bytes(&self, additional: usize) -> usize {
                0 $(+ $crate::storage::State::count_growth_bytes(&self.$field, additional))*
            }

            fn compute_checksum(&self) -> u64 {
                let checksums = [$($crate::storage::State::compute_checksum(&self.$field)),*];
                checksums.into_iter().fold(0, $crate::storage::mix_hash)
            }

            fn for_each_handle(&self, visit: &mut impl FnMut(u64)) {
                $(
                    $crate::storage::State::for_each_handle(&self.$field, visit);
                    $($crate::storage::if_marked!(
                        handle, $marker, self.$field.iter().for_each(|id| visit(id.to_bits()))
                    );)?
                )*
            }
        }

        #[allow(unused_variables, unused_mut, reason = "most structures mark no column")]
        impl $crate::storage::Rollback for $name {
            #[inline]
            fn visit_rollback_ranges(
                &mut self,
                ranges: impl Iterator<Item = std::ops::Range<usize>> + Clone,
                visit: &mut impl FnMut(&mut [u8]),
            ) {
                $($($crate::storage::if_marked!(
                    rollback, $marker, self.$field.visit_ranges(ranges.clone(), visit)
                );)?)*
            }

            fn count_rollback_bytes(&self) -> usize {
                let mut bytes = 0;
                $($($crate::storage::if_marked!(
                    rollback, $marker, bytes += size_of_val(&*self.$field)
                );)?)*
                bytes
            }
        }
    };
}
pub(crate) use state;
