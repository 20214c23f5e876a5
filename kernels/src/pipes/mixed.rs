//! Moving mixed fluids. Each lane is a store and each vector one age of its fluids, so removing the
//! oldest, compacting and merging are all done without a branch per store.

use super::transfer::{Transfer, compute_share};
use super::{amount_plane, fluid_plane, iter_vector_starts, load, store};
use fearless_simd::prelude::*;

impl Transfer<'_> {
    #[inline(always)]
    pub(super) fn compute_mixed_budgets<S: Simd>(&mut self, simd: S, capacity: &[i32]) {
        for index in iter_vector_starts(capacity.len(), S::i32s::LEN) {
            let [mut stored, mut fluids] = [S::i32s::splat(simd, 0); 2];
            for age in 0..self.depth {
                let amount = load(simd, self.planes, amount_plane(age) * self.stride + index);
                stored += amount;
                fluids += amount.min(1);
            }
            store::<S>(stored, self.share, index);
            store::<S>(load(simd, capacity, index) - stored, self.free_capacity, index);
            store::<S>(fluids, self.before, index);
        }
        // The margins hold stale values, which may be negative.
        self.share.iter_mut().for_each(|stored| *stored = compute_share(*stored & i32::MAX));
    }

    pub(super) fn transfer_listed_mixed(&mut self, listed: &[[u32; 2]]) -> usize {
        for (served, &[from, to]) in listed.iter().enumerate() {
            let (from, to) = (from as usize, to as usize);
            let Some(&share) = self.share.get(from) else { return served };
            let limit = share.min(self.free_capacity[to]);
            let mut remaining = limit;
            for age in 0..self.depth {
                if remaining == 0 {
                    break;
                }
                let (fluid, available) = self.get_layer(from, age);
                if available > 0 {
                    let amount = available.min(remaining);
                    remaining -= amount;
                    self.remove_fluid(from, age, amount);
                    self.record_arrival(to, fluid, amount);
                }
            }
            self.free_capacity[to] -= limit - remaining;
        }
        listed.len()
    }

    #[inline(always)]
    pub(super) fn record_arrival(&mut self, slot: usize, fluid: i32, amount: i32) {
        for age in 0..self.depth {
            let [amount_index, fluid_index] = [amount_plane(age), fluid_plane(age)]
                .map(|plane| plane * self.arrivals_stride + slot);
            if self.arrivals[amount_index] == 0 || self.arrivals[fluid_index] == fluid {
                self.arrivals[amount_index] += amount;
                self.arrivals[fluid_index] = fluid;
                return;
            }
        }
    }

    #[inline(always)]
    pub(super) fn finish_mixed<S: Simd, const DEPTH: usize>(
        &mut self,
        simd: S,
        slopes: &[i32],
    ) -> bool {
        let len = self.share.len();
        let mut pass = Pass::<DEPTH> {
            slopes: &slopes[..len],
            share: &self.share[..len],
            free_capacity: &self.free_capacity[..len],
            stores: split_layers(self.planes, self.stride, len),
            arrivals: split_layers(self.arrivals, self.arrivals_stride, len),
        };
        for index in iter_vector_starts(len, S::i32s::LEN) {
            pass.receive_by_links(simd, index);
        }
        let mut moved = false;
        for index in iter_vector_starts(len, S::i32s::LEN) {
            moved |= pass.update_stores(simd, index);
        }
        moved
    }
}

/// One age of a window's stores.
#[derive(Default)]
struct Layer<'a> {
    amounts: &'a mut [i32],
    fluids: &'a mut [i32],
}

/// Slices planes to one length, so that one bounds check serves them all.
#[inline(always)]
fn split_layers<const DEPTH: usize>(
    mut planes: &mut [i32],
    stride: usize,
    len: usize,
) -> [Layer<'_>; DEPTH] {
    let mut next = || {
        let remaining = std::mem::take(&mut planes);
        let (plane, remaining) = remaining.split_at_mut(stride.min(remaining.len()));
        planes = remaining;
        &mut plane[..len]
    };
    // `from_fn` may not be inlined, so lengths assigned inside it would be hidden from the optimizer.
    let mut layers: [Layer; DEPTH] = std::array::from_fn(|_| Layer::default());
    for layer in &mut layers {
        *layer = Layer { amounts: next(), fluids: next() };
    }
    layers
}

struct Pass<'a, const DEPTH: usize> {
    slopes: &'a [i32],
    share: &'a [i32],
    free_capacity: &'a [i32],
    stores: [Layer<'a>; DEPTH],
    arrivals: [Layer<'a>; DEPTH],
}

impl<const DEPTH: usize> Pass<'_, DEPTH> {
    /// Records the arrivals from the neighbours. A store that a link feeds has no other arrivals.
    #[inline(always)]
    fn receive_by_links<S: Simd>(&mut self, simd: S, index: usize) {
        let from_behind = load(simd, self.slopes, index - 1).simd_gt(0);
        let is_receiving = from_behind | load(simd, self.slopes, index).simd_lt(0);
        let share = load_from_sender(simd, from_behind, self.share, index);
        let mut remaining = is_receiving
            .select(share.min(load(simd, self.free_capacity, index)), S::i32s::splat(simd, 0));
        for (stores, arrivals) in self.stores.iter().zip(&mut self.arrivals) {
            if DEPTH > 4 && !remaining.simd_gt(0).any_true() {
                break;
            }
            let fluid = load_from_sender(simd, from_behind, stores.fluids, index);
            let amount = load_from_sender(simd, from_behind, stores.amounts, index).min(remaining);
            remaining -= amount;
            store::<S>(
                is_receiving.select(fluid, load(simd, arrivals.fluids, index)),
                arrivals.fluids,
                index,
            );
            store::<S>(load(simd, arrivals.amounts, index) + amount, arrivals.amounts, index);
        }
    }

    /// Subtracts what leaves by a link, drops empty layers and adds the arrivals. Returns whether
    /// there were any.
    #[inline(always)]
    fn update_stores<S: Simd>(&mut self, simd: S, index: usize) -> bool {
        let zero = S::i32s::splat(simd, 0);
        let free_capacity = load(simd, self.slopes, index).simd_gt(0).select(
            load(simd, self.free_capacity, index + 1),
            load(simd, self.slopes, index - 1)
                .simd_lt(0)
                .select(load(simd, self.free_capacity, index - 1), zero),
        );
        let mut remaining = free_capacity.min(load(simd, self.share, index));
        let (mut amounts, mut fluids) = ([zero; DEPTH], [zero; DEPTH]);
        for (age, stores) in self.stores.iter().enumerate() {
            let stored = load(simd, stores.amounts, index);
            let leaving = stored.min(remaining);
            remaining -= leaving;
            (amounts[age], fluids[age]) = (stored - leaving, load(simd, stores.fluids, index));
        }
        for gap in (0..DEPTH - 1).rev() {
            let empty = amounts[gap].simd_eq(0);
            for age in gap..DEPTH - 1 {
                amounts[age] = empty.select(amounts[age + 1], amounts[age]);
                fluids[age] = empty.select(fluids[age + 1], fluids[age]);
            }
            amounts[DEPTH - 1] = empty.select(zero, amounts[DEPTH - 1]);
        }
        let mut moved = false;
        for arrivals in &mut self.arrivals {
            let mut pending = load(simd, arrivals.amounts, index);
            let any = pending.simd_gt(0).any_true();
            // With few layers, processing all costs less than a mispredicted branch.
            if DEPTH > 4 && !any {
                break;
            }
            moved |= any;
            store::<S>(zero, arrivals.amounts, index);
            let fluid = load(simd, arrivals.fluids, index);
            for age in 0..DEPTH {
                let matches = amounts[age].simd_eq(0) | fluids[age].simd_eq(fluid);
                fluids[age] = matches.select(fluid, fluids[age]);
                amounts[age] += matches.select(pending, zero);
                pending = matches.select(zero, pending);
            }
        }
        for (age, stores) in self.stores.iter_mut().enumerate() {
            store::<S>(amounts[age], stores.amounts, index);
            store::<S>(fluids[age], stores.fluids, index);
        }
        moved
    }
}

/// Each lane's neighbour behind, where `from_behind` is set, and otherwise its neighbour ahead.
#[inline(always)]
fn load_from_sender<S: Simd>(
    simd: S,
    from_behind: S::mask32s,
    values: &[i32],
    index: usize,
) -> S::i32s {
    from_behind.select(load(simd, values, index - 1), load(simd, values, index + 1))
}
