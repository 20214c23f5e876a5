//! Hashing of integers, with the same result on every platform.

/// Spreads the bits of `value`.
#[inline]
pub(crate) fn finalize_hash(value: u64) -> u64 {
    let product = value.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 29
}

/// Folds `value` into `hash`.
#[inline]
pub(crate) fn mix_hash(hash: u64, value: u64) -> u64 {
    finalize_hash((hash ^ value).wrapping_add(1))
}
