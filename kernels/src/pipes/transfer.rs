//! One tick of moving fluid: budget, then the listed connections in order, then the links and
//! settling in one pass. Where each network has one fluid, only the amounts are touched.

use super::{BLOCK, LAYERS, PLANES, amount_plane, fluid_plane, iter_vector_starts, load, store};
use crate::Isa;
use fearless_simd::{Level, dispatch, prelude::*};

/// Planes of scratch that a [`Transfer`] needs.
pub const SCRATCH_PLANES: usize = 3 + PLANES;

/// Set in a listed connection's sender, it makes [`Transfer::transfer_listed`] stop there, for the caller to
/// serve that connection.
pub const NEEDS_GENERAL_TRANSFER: u32 = 1 << 31;

/// A window of stores, in the middle of a tick.
pub struct Transfer<'a> {
    level: Level,
    /// No network has more different fluids than this, unless it is [`LAYERS`].
    pub(super) depth: usize,
    pub(super) planes: &'a mut [i32],
    pub(super) stride: usize,
    pub(super) share: &'a mut [i32],
    pub(super) free_capacity: &'a mut [i32],
    /// At a depth of 1, each store's amount when the tick began. Otherwise its number of fluids
    /// then, with those that it has since reserved a layer for.
    pub(super) before: &'a mut [i32],
    /// Planes like the stores', in order of arrival. Their amounts are all 0 between ticks.
    pub(super) arrivals: &'a mut [i32],
    pub(super) arrivals_stride: usize,
}

/// A store's share: a third, rounded up.
#[inline(always)]
#[expect(clippy::manual_div_ceil, reason = "`div_ceil` also computes the remainder")]
pub(super) fn compute_share(stored: i32) -> i32 {
    ((stored as u32 + 2) / 3) as i32
}

impl<'a> Transfer<'a> {
    /// Fixes each store's share and free capacity.
    ///
    /// `capacity` has the window's length, and `planes` begin at the window's first slot. `scratch` is
    /// [`SCRATCH_PLANES`] planes at least as long. It must be 0 at first, and only its first three
    /// planes may be used for anything else between ticks.
    #[inline]
    pub fn begin(
        depth: usize,
        (planes, stride): (&'a mut [i32], usize),
        capacity: &[i32],
        scratch: &'a mut [i32],
    ) -> Self {
        let level = Isa::current().0;
        let (len, arrivals_stride) = (capacity.len(), scratch.len() / SCRATCH_PLANES);
        let (share, scratch) = scratch.split_at_mut(arrivals_stride);
        let (free_capacity, scratch) = scratch.split_at_mut(arrivals_stride);
        let (before, arrivals) = scratch.split_at_mut(arrivals_stride);
        let [share, free_capacity, before] =
            [share, free_capacity, before].map(|plane| &mut plane[..len]);
        let mut current = Self {
            level,
            depth,
            planes,
            stride,
            share,
            free_capacity,
            before,
            arrivals,
            arrivals_stride,
        };
        if depth == 1 {
            let Self { planes, share, free_capacity, before, .. } = &mut current;
            dispatch!(level, _ => compute_budgets(planes, capacity, share, free_capacity, before));
        } else {
            dispatch!(level, simd => current.compute_mixed_budgets(simd, capacity));
        }
        current
    }

    /// Serves listed connections, as sender and receiver, up to the first that is marked [`NEEDS_GENERAL_TRANSFER`].
    /// Returns how many it served. Their receivers must take any fluid that may come.
    #[inline]
    pub fn transfer_listed(&mut self, listed: &[[u32; 2]]) -> usize {
        if self.depth == 1 {
            transfer_listed_pure(listed, self.share, self.planes, self.free_capacity)
        } else {
            self.transfer_listed_mixed(listed)
        }
    }

    /// Serves the links that have a slope, and settles every store. Returns `false` only if every
    /// store is as it was, but for what [`Transfer::remove_fluid`] took at a depth above 1.
    #[inline]
    pub fn finish(mut self, slopes: &[i32], capacity: &[i32]) -> bool {
        let level = self.level;
        match self.depth {
            1 => dispatch!(level, simd => self.finish_pure(simd, slopes, capacity)),
            2 => dispatch!(level, simd => self.finish_mixed::<_, 2>(simd, slopes)),
            3 => dispatch!(level, simd => self.finish_mixed::<_, 3>(simd, slopes)),
            4 => dispatch!(level, simd => self.finish_mixed::<_, 4>(simd, slopes)),
            _ => dispatch!(level, simd => self.finish_mixed::<_, LAYERS>(simd, slopes)),
        }
    }

    /// The most that one connection carries out of a store.
    #[inline]
    pub fn get_share(&self, slot: usize) -> i32 {
        self.share[slot]
    }

    /// A store's fluid of one age, and how much of it is left.
    #[inline(always)]
    pub fn get_layer(&self, slot: usize, age: usize) -> (i32, i32) {
        let read = |plane| self.planes[plane * self.stride + slot];
        (read(fluid_plane(age)), read(amount_plane(age)))
    }

    /// Takes some of what is left of a store's fluid of one age.
    #[inline(always)]
    pub fn remove_fluid(&mut self, slot: usize, age: usize, amount: i32) {
        self.planes[amount_plane(age) * self.stride + slot] -= amount;
    }

    /// The free capacity that a store has left for a fluid: none if it would be a ninth.
    #[inline]
    pub fn get_free_capacity(&self, slot: usize, fluid: i32) -> i32 {
        let full = self.depth == LAYERS && self.before[slot] == LAYERS as i32;
        if full && !self.has_layer(slot, fluid) { 0 } else { self.free_capacity[slot] }
    }

    fn has_layer(&self, slot: usize, fluid: i32) -> bool {
        (0..self.before[slot] as usize).any(|age| self.get_layer(slot, age).0 == fluid)
    }

    /// Has a store receive an amount above 0, and at most [`Transfer::get_free_capacity`] that fluid.
    #[inline]
    pub fn add_fluid(&mut self, slot: usize, fluid: i32, amount: i32) {
        self.free_capacity[slot] -= amount;
        if self.depth == LAYERS && !self.has_layer(slot, fluid) {
            self.planes[fluid_plane(self.before[slot] as usize) * self.stride + slot] = fluid;
            self.before[slot] += 1;
        }
        if self.depth > 1 {
            self.record_arrival(slot, fluid, amount);
        }
    }

    #[inline(always)]
    fn finish_pure<S: Simd>(&mut self, simd: S, slopes: &[i32], capacity: &[i32]) -> bool {
        let len = capacity.len();
        let (share, free_capacity, before) =
            (&self.share[..len], &self.free_capacity[..len], &self.before[..len]);
        let (stored, slopes) = (&mut self.planes[..len], &slopes[..len]);
        let zero = S::i32s::splat(simd, 0);
        let (mut changes, mut last) = (zero, zero);
        for index in iter_vector_starts(len, S::i32s::LEN) {
            let (slope, remaining_capacity) =
                (load(simd, slopes, index), load(simd, free_capacity, index));
            let forward = load(simd, share, index).min(load(simd, free_capacity, index + 1));
            let backward = load(simd, share, index + 1).min(remaining_capacity);
            let net_forward =
                slope.simd_gt(0).select(forward, zero) - slope.simd_lt(0).select(backward, zero);
            let from_behind = shift_lanes::<S>(last, net_forward);
            last = net_forward;
            let initial = load(simd, before, index);
            let listed_in = load(simd, capacity, index) - initial - remaining_capacity;
            let updated = load(simd, stored, index) + listed_in + from_behind - net_forward;
            changes |= updated ^ initial;
            store::<S>(updated, stored, index);
        }
        changes.simd_ne(0).any_true()
    }
}

/// The last lane of `last`, then all but the last of `current`.
#[inline(always)]
fn shift_lanes<S: Simd>(last: S::i32s, current: S::i32s) -> S::i32s {
    match S::i32s::LEN {
        4 => last.slide::<3>(current),
        8 => last.slide::<7>(current),
        _ => last.slide::<{ BLOCK - 1 }>(current),
    }
}

/// It is left to the compiler to vectorise, as no portable operation divides by three.
#[inline(always)]
fn compute_budgets(
    stored: &[i32],
    capacity: &[i32],
    share: &mut [i32],
    free_capacity: &mut [i32],
    before: &mut [i32],
) {
    let outputs = share.iter_mut().zip(free_capacity).zip(before);
    for (((share, free_capacity), before), (&stored, capacity)) in
        outputs.zip(stored.iter().zip(capacity))
    {
        (*share, *free_capacity, *before) = (compute_share(stored), capacity - stored, stored);
    }
}

fn transfer_listed_pure(
    listed: &[[u32; 2]],
    share: &[i32],
    stored: &mut [i32],
    free_capacity: &mut [i32],
) -> usize {
    let (stored, free_capacity) = (&mut stored[..share.len()], &mut free_capacity[..share.len()]);
    for (served, &[from, to]) in listed.iter().enumerate() {
        let (from, to) = (from as usize, to as usize);
        // The bounds check is also the check for `NEEDS_GENERAL_TRANSFER`.
        let Some(&share) = share.get(from) else { return served };
        let amount = share.min(stored[from]).min(free_capacity[to]);
        stored[from] -= amount;
        free_capacity[to] -= amount;
    }
    listed.len()
}
