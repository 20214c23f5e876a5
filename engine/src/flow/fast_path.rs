//! The fast path: steps that met their whole demand from one pool in the last tick, and do again.
//!
//! It does the same arithmetic as [`super::tiers`] and writes no results, since they have not changed.

use super::pools::head;
use super::tiers::Tiers;
use shortcut::{FILLS, FOLLOWS, IDLE};
use std::ops::Range;

/// A step's shortcut is the pool that it draws from, or has one of these marks.
pub(super) mod shortcut {
    /// With the pool that it fills.
    pub(in crate::flow) const FILLS: u32 = 1 << 31;
    /// With a pool after its first, or `head::SPENT`. It holds only if the step just before it, which
    /// has the same route, ended there in this tick: that shows that the earlier tiers are spent.
    pub(in crate::flow) const FOLLOWS: u32 = 1 << 30;
    /// Its request has to run in full.
    pub(in crate::flow) const NONE: u32 = u32::MAX;
    /// Its request does not run.
    pub(in crate::flow) const IDLE: u32 = u32::MAX - 1;
}

const POOL: u32 = FOLLOWS - 1;

impl Tiers<'_> {
    /// Takes the shortcuts of some steps, up to the first that has none or whose pool falls short.
    /// Returns that step, and what the last draw's pool held before it. `last_pool` is where the step
    /// before the first ended.
    #[inline(never)]
    pub(super) fn run_fast_path(
        &mut self,
        steps: Range<usize>,
        amounts: &[f64],
        mut last_pool: u32,
    ) -> (usize, f64) {
        let (shortcuts, amounts) = (&self.shortcuts[..steps.end], &amounts[..steps.end]);
        let (pool_totals, mut before) = (&mut *self.stored, 0.0);
        let mut step = steps.start;
        loop {
            // Draws from one pool after another, as engines make them.
            while step < steps.end
                && shortcuts[step] != last_pool
                && let Some(pool_stored) = pool_totals.get_mut(shortcuts[step] as usize)
            {
                if amounts[step] > *pool_stored {
                    return (step, before);
                }
                (before, last_pool) = (*pool_stored, shortcuts[step]);
                *pool_stored -= amounts[step];
                step += 1;
            }
            let Some(&next) = shortcuts.get(step) else { return (step, before) };
            let pool = next & POOL;
            if next == IDLE {
                (step, last_pool) = (step + 1, head::UNSET);
                continue;
            } else if next & FOLLOWS != 0 && pool != last_pool {
                return (step, before);
            } else if next == FOLLOWS | head::SPENT {
                let pairs = shortcuts[step..].iter().zip(&amounts[step..]);
                let starved =
                    pairs.take_while(|&(&other, &amount)| other == next && amount > 0.0).count();
                if starved == 0 {
                    return (step, before);
                }
                step += starved;
                continue;
            }
            // Steps in a row on one pool keep its stored total in a register: through memory, each would
            // wait four times as long for the last.
            let (pool_stored, fill_state) =
                (&mut pool_totals[pool as usize], &mut self.fill_state[pool as usize]);
            let (start, capacity) = (self.start[pool as usize], self.capacity[pool as usize]);
            let mut held = *pool_stored;
            while step < steps.end && shortcuts[step] & POOL == pool {
                let amount = amounts[step];
                if shortcuts[step] & FILLS == 0 {
                    if amount > held {
                        return (step, before);
                    }
                    (before, held) = (held, held - amount);
                } else {
                    let to = held + amount;
                    if amount >= capacity - held || to > capacity {
                        return (step, before);
                    }
                    if amount > 0.0 {
                        fill_state.fill(start, held, to, capacity);
                    }
                    held = to;
                }
                *pool_stored = held;
                step += 1;
            }
            last_pool = pool;
        }
    }
}
