//! A growable slice of plain values in one block of the arena.

use super::{Arena, State};
use crate::error::Result;
use bytemuck::Pod;
use bytes::BytesMut;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

/// Like a `Vec`, but it grows only in the calls that take the arena.
///
/// Each dereference checks a length and an alignment, so hot loops take the slice once.
pub(crate) struct Col<T> {
    block: BytesMut,
    len: usize,
    owner: Option<Arena>,
    values: PhantomData<T>,
}

impl<T> Default for Col<T> {
    fn default() -> Self {
        Self { block: BytesMut::new(), len: 0, owner: None, values: PhantomData }
    }
}

impl<T> Drop for Col<T> {
    fn drop(&mut self) {
        if let Some(arena) = &self.owner {
            arena.free_block(std::mem::take(&mut self.block));
        }
    }
}

impl<T: Pod> Col<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.block.len() / size_of::<T>()
    }

    /// Reserves capacity for `additional` values beyond the present ones.
    #[inline]
    pub(crate) fn reserve(&mut self, arena: &Arena, additional: usize) -> Result<()> {
        if additional > self.capacity() - self.len {
            self.reallocate(
                arena,
                self.len.saturating_add(additional).saturating_mul(size_of::<T>()),
            )?;
        }
        Ok(())
    }

    fn reallocate(&mut self, arena: &Arena, bytes: usize) -> Result<()> {
        let mut block = arena.allocate_block(bytes)?;
        let used = self.len * size_of::<T>();
        block[..used].copy_from_slice(&self.block[..used]);
        *self = Self { block, len: self.len, owner: Some(arena.clone()), values: PhantomData };
        Ok(())
    }

    /// Appends into reserved capacity.
    #[inline]
    pub(crate) fn push(&mut self, value: T) {
        let start = self.len * size_of::<T>();
        self.block[start..start + size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        self.len += 1;
    }

    /// Appends, growing if need be.
    #[inline]
    pub(crate) fn append(&mut self, arena: &Arena, value: T) -> Result<()> {
        self.reserve(arena, 1)?;
        self.push(value);
        Ok(())
    }

    /// Appends a slice, growing if need be.
    pub(crate) fn extend(&mut self, arena: &Arena, values: &[T]) -> Result<()> {
        self.reserve(arena, values.len())?;
        let start = self.len;
        self.len += values.len();
        self[start..].copy_from_slice(values);
        Ok(())
    }

    /// Replaces the contents with a copy of `values`.
    pub(crate) fn assign(&mut self, arena: &Arena, values: &[T]) -> Result<()> {
        self.clear();
        self.extend(arena, values)
    }

    /// Replaces the contents with `len` copies of `value`.
    pub(crate) fn reset(&mut self, arena: &Arena, len: usize, value: T) -> Result<()> {
        self.resize_unfilled(arena, len)?;
        self.fill(value);
        Ok(())
    }

    /// Replaces the contents with `len` values of whatever its block holds, without touching them.
    pub(crate) fn resize_unfilled(&mut self, arena: &Arena, len: usize) -> Result<()> {
        self.clear();
        self.reserve(arena, len)?;
        self.len = len;
        Ok(())
    }

    /// Keeps, in order, the values that `keep` passes, and returns whether any were dropped.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) -> bool {
        let values = &mut **self;
        let mut len = 0;
        for index in 0..values.len() {
            if keep(&values[index]) {
                values[len] = values[index];
                len += 1;
            }
        }
        std::mem::replace(&mut self.len, len) != len
    }

    /// Visits the bytes of each of `ranges` that lies within the column.
    #[inline]
    pub(crate) fn visit_ranges(
        &mut self,
        ranges: impl Iterator<Item = Range<usize>>,
        visit: &mut impl FnMut(&mut [u8]),
    ) {
        let values = &mut **self;
        for range in ranges {
            if let Some(values) = values.get_mut(range) {
                visit(bytemuck::cast_slice_mut(values));
            }
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.len -= 1;
        Some(last)
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }
}

// The casts fail only for a column with no block, whose dangling pointer is not aligned.
impl<T: Pod> Deref for Col<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::try_cast_slice(&self.block[..self.len * size_of::<T>()]).unwrap_or_default()
    }
}

impl<T: Pod> DerefMut for Col<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes = self.len * size_of::<T>();
        bytemuck::try_cast_slice_mut(&mut self.block[..bytes]).unwrap_or_default()
    }
}

impl<T: Pod> State for Col<T> {
    fn release_mismatched_blocks(&mut self, other: &Self) {
        if self.block.len() != other.block.len() {
            *self = Self::default();
        }
    }

    fn copy_from(&mut self, other: &Self, arena: &Arena) -> Result<()> {
        self.clear();
        if self.block.len() < other.block.len() {
            self.reallocate(arena, other.block.len())?;
        }
        self.extend(arena, other)
    }

    fn bytes(&self) -> usize {
        self.block.len()
    }

    fn count_growth_bytes(&self, additional: usize) -> usize {
        let bytes = (self.len + additional) * size_of::<T>();
        // Most columns belong to systems that the vessel does not use, and would swamp the estimate.
        let is_in_use = self.len > 0;
        if is_in_use && bytes > self.block.len() { super::arena::get_block_size(bytes) } else { 0 }
    }

    fn compute_checksum(&self) -> u64 {
        fxhash::hash64(bytemuck::cast_slice::<T, u8>(self))
    }
}
