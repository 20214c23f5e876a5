//! Pressure and fluid along runs of pipes that are contiguous in memory.
//!
//! The kernels work on a *window* of slots: a whole number of [`BLOCK`]s, of which the first and
//! the last are margins that may be read but are never changed. A slot may be *linked* to the next
//! one, and links are served by stencils. Any other connection is listed, and served on its own.

mod mixed;
mod pressure;
mod slopes;
#[cfg(test)]
mod tests;
mod transfer;

pub use pressure::{FADE, Head, relax};
pub use slopes::{RECEIVES, SENDS, drain_marks, find_slopes};
pub use transfer::{NEEDS_GENERAL_TRANSFER, SCRATCH_PLANES, Transfer};

use fearless_simd::prelude::*;

/// The most fluids in one store.
pub const LAYERS: usize = 8;
/// Planes of a set of stores: for each age, the amounts and the fluids' numbers.
pub const PLANES: usize = 2 * LAYERS;
/// Slots in the widest vector.
pub const BLOCK: usize = 16;

/// The plane with the amounts of one age.
#[inline(always)]
pub const fn amount_plane(age: usize) -> usize {
    2 * age
}

/// The plane with the fluids' numbers of one age.
#[inline(always)]
pub const fn fluid_plane(age: usize) -> usize {
    2 * age + 1
}

/// The first index of each vector of `lanes`, between the margins of a window of `len` slots.
#[inline(always)]
fn iter_vector_starts(len: usize, lanes: usize) -> impl Iterator<Item = usize> {
    assert!(len >= 2 * BLOCK && len.is_multiple_of(BLOCK), "a window is whole blocks");
    let mut next = BLOCK;
    std::iter::from_fn(move || {
        next += lanes;
        (next <= len - BLOCK).then(|| next - lanes)
    })
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[i32], index: usize) -> S::i32s {
    S::i32s::from_slice(simd, &values[index..index + S::i32s::LEN])
}

#[inline(always)]
fn store<S: Simd>(vector: S::i32s, values: &mut [i32], index: usize) {
    vector.store_slice(&mut values[index..index + S::i32s::LEN]);
}
