//! Balancing pools of containers.
//!
//! Drawing from a tier scales every container, and filling it moves each the same share of the way
//! to its capacity. So whatever a tick does to a pool comes to `stored ← keep·stored + fill·capacity`.

use wide::f64x4;

/// Containers in one [`Block`].
pub const LANES: usize = 4;

/// Some containers of a pool. The last block of a pool is padded with zeros.
pub type Block = [f64; LANES];

/// The order of this sum is part of every result, and does not follow the machine's vector width.
#[inline(always)]
fn sum_lanes(lanes: f64x4) -> f64 {
    let [a, b, c, d] = lanes.to_array();
    (a + c) + (b + d)
}

/// The sum of a pool, with the same bits as [`drain_pools`] and [`balance`] return for it.
#[inline]
pub fn total(blocks: &[Block]) -> f64 {
    sum_lanes(blocks.iter().fold(f64x4::ZERO, |sum, &block| sum + f64x4::from(block)))
}

/// What balancing did to some pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// Some container was written.
    pub any: bool,
    /// Some pool has just become empty or full.
    pub spent: bool,
}

/// Scales each pool's containers from their sum, `start`, down to its `stock`, and writes their new
/// sum to both. Pool `n` has the blocks from `first_block[n]` up to `first_block[n + 1]`.
#[inline]
pub fn drain_pools(
    stock: &mut [f64],
    start: &mut [f64],
    first_block: &[u32],
    stored: &mut [Block],
) -> Change {
    let (mut any, mut min_sum) = (false, f64::INFINITY);
    for ((stock, start), ends) in stock.iter_mut().zip(start).zip(first_block.windows(2)) {
        if *stock < *start {
            let (keep, mut sum) = (f64x4::splat(*stock / *start), f64x4::splat(-0.0));
            let mut scale = |block: &mut Block| {
                let remaining = f64x4::from(*block) * keep;
                *block = remaining.to_array();
                sum += remaining;
            };
            // Most pools are one block, and skip the loop.
            scale(&mut stored[ends[0] as usize]);
            if ends[0] + 1 != ends[1] {
                stored[ends[0] as usize + 1..ends[1] as usize].iter_mut().for_each(scale);
            }
            let sum = sum_lanes(sum);
            (*stock, *start, any) = (sum, sum, true);
            min_sum = if sum < min_sum { sum } else { min_sum };
        }
    }
    Change { any, spent: min_sum == 0.0 }
}

/// Sets each container to `keep·stored + fill·capacity`, at most its capacity, and returns the sum.
#[inline]
pub fn balance(stored: &mut [Block], capacity: &[Block], keep: f64, fill: f64) -> f64 {
    let (keep, fill, mut sum) = (f64x4::splat(keep), f64x4::splat(fill), f64x4::ZERO);
    for (block, &capacity) in stored.iter_mut().zip(capacity) {
        let capacity = f64x4::from(capacity);
        let amount = (f64x4::from(*block) * keep + capacity * fill).fast_min(capacity);
        *block = amount.to_array();
        sum += amount;
    }
    sum_lanes(sum)
}

/// How far a pool's containers are, in all, from each holding `share` of its capacity.
#[inline]
pub fn unevenness(stored: &[Block], capacity: &[Block], share: f64) -> f64 {
    let share = f64x4::splat(share);
    let deviations = stored
        .iter()
        .zip(capacity)
        .map(|(&amount, &limit)| f64x4::from(amount) - f64x4::from(limit) * share);
    sum_lanes(deviations.fold(f64x4::ZERO, |sum, deviation| sum + deviation.abs()))
}

/// Adds `scale` × each of `rates` to its sum.
#[inline]
pub fn accumulate(sums: &mut [f64], rates: &[f64], scale: f64) {
    let len = sums.len().min(rates.len());
    let (sums, last_sums) = sums[..len].as_chunks_mut::<LANES>();
    let (rates, last_rates) = rates[..len].as_chunks::<LANES>();
    for (sum, &rate) in sums.iter_mut().zip(rates) {
        *sum = (f64x4::from(*sum) + f64x4::from(rate) * f64x4::splat(scale)).to_array();
    }
    last_sums.iter_mut().zip(last_rates).for_each(|(sum, rate)| *sum += rate * scale);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pad_to_blocks(values: &[f64]) -> Vec<Block> {
        let block = |chunk: &[f64]| std::array::from_fn(|lane| *chunk.get(lane).unwrap_or(&0.0));
        values.chunks(LANES).map(block).collect()
    }

    #[test]
    fn kernels_at_every_length_match_scalar_arithmetic() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..23 {
            let capacity: Vec<f64> = (0..len).map(|_| 100.0 * random.f64()).collect();
            let stored: Vec<f64> = capacity.iter().map(|limit| limit * random.f64()).collect();
            let pairs = || stored.iter().zip(&capacity);

            let mut pool = pad_to_blocks(&stored);
            let sum = balance(&mut pool, &pad_to_blocks(&capacity), 0.7, 0.45);
            let expected: Vec<f64> = pairs().map(|(s, &c)| (s * 0.7 + c * 0.45).min(c)).collect();
            assert_eq!(pool, pad_to_blocks(&expected));
            assert_eq!(sum, total(&pool));
            assert!((sum - expected.iter().sum::<f64>()).abs() < 1e-10);

            // Three pools: one untouched, one halved and one emptied.
            let blocks = pad_to_blocks(&stored).len() as u32;
            let mut pools = pad_to_blocks(&stored).repeat(3);
            let mut start = [total(&pad_to_blocks(&stored)); 3];
            let mut stock = [start[0], start[0] / 2.0, 0.0];
            let change =
                drain_pools(&mut stock, &mut start, &[0, 1, 2, 3].map(|n| n * blocks), &mut pools);
            let scaled = [1.0, 0.5, 0.0]
                .map(|keep| pad_to_blocks(&stored.iter().map(|s| s * keep).collect::<Vec<_>>()));
            assert_eq!(pools, scaled.concat());
            assert_eq!([stock, start], [scaled.map(|pool| total(&pool)); 2]);
            assert_eq!(change, Change { any: len > 0, spent: len > 0 });

            let mut sums = stored.clone();
            accumulate(&mut sums, &capacity, 0.02);
            assert_eq!(sums, pairs().map(|(s, c)| s + c * 0.02).collect::<Vec<_>>());
        }
    }
}
