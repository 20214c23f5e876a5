//! The direction of each link, and whether its rank in the transfer order matters.
//!
//! A connection that is its sender's only output and its receiver's only input transfers the lesser
//! of the share and the free capacity, whatever its rank. Only the others, which are *contested*,
//! have to be served in order.

use super::{BLOCK, Head, iter_vector_starts, load, store};
use crate::Isa;
use fearless_simd::{dispatch, prelude::*};

/// A slot's flag: its store sends by a listed connection.
pub const SENDS: i32 = 1;
/// A slot's flag: its store receives by a listed connection, or may reject a fluid.
pub const RECEIVES: i32 = 2;

/// Sets each slot's slope: 1 if its link runs down the gradient to the next slot, −1 if it runs back, and 0
/// if it is level, absent or contested. A contested link instead sets a byte of `marks`: the one
/// that `ranks` names for its slot, forward or backward.
///
/// `raw` is scratch of the window's length.
pub fn find_slopes(
    heads: &[Head],
    linked: &[i32],
    flags: &[i32],
    (slopes, raw): (&mut [i32], &mut [i32]),
    (ranks, marks): (&[[u32; 2]], &mut [u8]),
) {
    let len = heads.len();
    let (linked, flags, ranks) = (&linked[..len], &flags[..len], &ranks[..len]);
    let (slopes, raw) = (&mut slopes[..len], &mut raw[..len]);
    dispatch!(Isa::current().0, simd => {
        compute_raw_slopes(heads, linked, raw);
        mark_contested(simd, raw, flags, slopes, ranks, marks);
    });
}

/// Visits the index of each byte that is 255, in order, and clears them all.
#[inline]
pub fn drain_marks(marks: &mut [[u8; 64]], mut visit: impl FnMut(usize)) {
    for (line, marks) in marks.iter_mut().enumerate() {
        let quarters: [wide::u8x16; 4] = bytemuck::cast(std::mem::replace(marks, [0; 64]));
        let mut bits =
            quarters.iter().rfold(0, |bits, quarter| bits << 16 | u64::from(quarter.to_bitmask()));
        while bits != 0 {
            visit(64 * line + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

#[inline(always)]
fn compute_raw_slopes(heads: &[Head], linked: &[i32], raw: &mut [i32]) {
    let effective = |head: &Head| i32::from(head[0] - head[1]);
    let pairs = heads[BLOCK - 1..].iter().zip(&heads[BLOCK..]);
    let slots = raw[BLOCK - 1..].iter_mut().zip(&linked[BLOCK - 1..]);
    for ((slope, linked), (current, next)) in slots.zip(pairs) {
        *slope = (effective(current) - effective(next)).clamp(-1, 1) & linked;
    }
}

#[inline(always)]
fn mark_contested<S: Simd>(
    simd: S,
    raw: &[i32],
    flags: &[i32],
    slopes: &mut [i32],
    ranks: &[[u32; 2]],
    marks: &mut [u8],
) {
    for index in iter_vector_starts(raw.len(), S::i32s::LEN) {
        let slope = load(simd, raw, index);
        let opposed = (load(simd, raw, index - 1) + slope).simd_eq(0)
            | (load(simd, raw, index + 1) + slope).simd_eq(0);
        let (current, next) = (load(simd, flags, index), load(simd, flags, index + 1));
        let forward = slope.simd_gt(0);
        let conflicts =
            (forward.select(current, next) & SENDS) | (forward.select(next, current) & RECEIVES);
        let contested = (opposed | conflicts.simd_ne(0)) & slope.simd_ne(0);
        store::<S>(contested.select(S::i32s::splat(simd, 0), slope), slopes, index);
        let mut lanes = contested.to_bitmask();
        while lanes != 0 {
            let slot = index + lanes.trailing_zeros() as usize;
            marks[ranks[slot][usize::from(raw[slot] < 0)] as usize] = u8::MAX;
            lanes &= lanes - 1;
        }
    }
}
