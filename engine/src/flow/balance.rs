//! Bringing containers into line with what a tick did to their pools.

use super::events::EventBuffer;
use super::pools::Supply;
use super::tiers::Tiers;
use crate::storage::to_range;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use ullage_kernels::flow::{Block, Change, balance, drain_pools};

/// The fills of a pool in this tick. Draws only lower its stored total, and are worked in afterwards.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FillState {
    /// Its stored total after the last fill; negative before the first.
    mark: f64,
    /// How much of each container's own amount counted in `mark`, per unit of the room then left.
    /// A fill scales that share and the room alike, so fills in a row leave this as it is.
    weight: f64,
    /// The share of its capacity that every container holds if they are known to be alike, else NaN.
    uniform: f64,
}

impl FillState {
    pub(super) const NONE: Self = Self { mark: -1.0, weight: 0.0, uniform: f64::NAN };

    /// Notes a fill from `pool_stored`, which leaves room, to `to`. The tick began at `start`.
    #[inline(always)]
    pub(super) fn fill(&mut self, start: f64, pool_stored: f64, to: f64, capacity: f64) {
        if pool_stored != self.mark {
            let (keep, mark) = self.get_mark_state(start, capacity);
            // Since the mark, draws have scaled each container by total / mark.
            let per_room = pool_stored / (mark * (capacity - pool_stored));
            self.weight = if per_room < 1e250 { keep * per_room } else { 0.0 };
        }
        self.mark = to;
    }

    /// How much of each container's own amount counted at the mark, and the stored total there.
    #[inline(always)]
    fn get_mark_state(&self, start: f64, capacity: f64) -> (f64, f64) {
        if self.mark < 0.0 {
            (1.0, start)
        } else {
            (self.weight * (capacity - self.mark), self.mark)
        }
    }

    /// What each container keeps of its amount and gains of its capacity, for a total of `pool_stored`.
    #[inline(always)]
    fn compute_keep_and_fill(&self, start: f64, pool_stored: f64, capacity: f64) -> (f64, f64) {
        let (keep, mark) = self.get_mark_state(start, capacity);
        let drawn = if pool_stored > 0.0 { pool_stored / mark } else { 0.0 };
        let filled = mark - keep * start;
        (keep * drawn, if filled > 0.0 { filled / capacity * drawn } else { 0.0 })
    }
}

impl Tiers<'_> {
    /// Balances a supply's containers, and returns whether any changed. The pools' totals are then
    /// summed from the containers, so that they cannot drift.
    #[inline(never)]
    pub(super) fn balance(
        &mut self,
        supply: &Supply,
        (stored, capacity): (&mut [Block], &[Block]),
        first_block: &[u32],
        event_buffer: &mut EventBuffer,
    ) -> bool {
        let mut changed = false;
        let touched = supply.frontier[0].max(supply.frontier[1]).max(supply.levels[0]);
        for level in &self.levels[to_range([supply.levels[0], touched])] {
            let pools = to_range(level.pools);
            let change = if supply.frontier[1] == 0 {
                let (pool_stored, start) =
                    (&mut self.stored[pools.clone()], &mut self.start[pools.clone()]);
                drain_pools(pool_stored, start, &first_block[pools.start..=pools.end], stored)
            } else {
                self.balance_pools(pools.clone(), first_block, stored, capacity)
            };
            changed |= change.any;
            if change.spent {
                let pool_totals = &self.stored[pools.clone()];
                let full = *pool_totals == self.capacity[pools];
                if full || pool_totals.iter().all(|&pool_stored| pool_stored == 0.0) {
                    event_buffer.push_tier_spent(supply.resource, level.priority, full);
                }
            }
        }
        changed
    }

    fn balance_pools(
        &mut self,
        pools: Range<usize>,
        first_block: &[u32],
        stored: &mut [Block],
        capacity: &[Block],
    ) -> Change {
        let mut change = Change::default();
        for pool in pools {
            let (start, pool_capacity) = (self.start[pool], self.capacity[pool]);
            let (pool_stored, fill_state) = (&mut self.stored[pool], &mut self.fill_state[pool]);
            if fill_state.mark < 0.0 && *pool_stored == start {
                continue;
            }
            let (keep, fill) = fill_state.compute_keep_and_fill(start, *pool_stored, pool_capacity);
            (*pool_stored, fill_state.mark) = (start, FillState::NONE.mark);
            if (keep, fill) != (0.0, fill_state.uniform) && (keep, fill) != (1.0, 0.0) {
                let own = to_range([first_block[pool], first_block[pool + 1]]);
                *pool_stored = balance(&mut stored[own.clone()], &capacity[own], keep, fill);
                fill_state.uniform = if keep == 0.0 { fill } else { f64::NAN };
                self.start[pool] = *pool_stored;
                change.any = true;
                change.spent |=
                    *pool_stored != start && (*pool_stored == 0.0 || *pool_stored == pool_capacity);
            }
        }
        change
    }
}
