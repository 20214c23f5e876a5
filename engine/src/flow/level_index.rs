//! Finding the next level in which a route reaches anything, for supplies with very many levels.
//!
//! Trying each level in turn costs routes × levels where, say, every tank has a priority of its own.

use super::pools::{Level, Pools};
use super::reach::Span;
use super::tiers::iter_runs_within;
use crate::error::Result;
use crate::model::CompileContext;
use crate::storage::{Col, state, to_range};
use bumpalo::collections::Vec as BumpVec;
use std::ops::Range;

/// Levels in a supply up to which trying each is quicker.
pub(super) const MAX_LINEAR_SEARCH_LEVELS: u16 = 32;
/// Pools that one entry of `LevelIndex::block_minimum` covers.
const BLOCK: usize = 64;

state! {
    /// The pools again, each supply's in order of position. Empty if no supply has many levels.
    pub(super) struct LevelIndex {
        position: Col<u16>,
        level: Col<u16>,
        /// The first level among each block of them.
        block_minimum: Col<u16>,
    }
}

/// All the pools of some levels.
pub(super) fn get_level_pools(levels: &[Level]) -> Range<usize> {
    levels
        .first()
        .zip(levels.last())
        .map_or(0..0, |(first, last)| to_range([first.pools[0], last.pools[1]]))
}

impl LevelIndex {
    pub(super) fn compile(&mut self, context: &CompileContext, pools: &Pools) -> Result<()> {
        self.position.clear();
        if pools
            .supplies
            .iter()
            .all(|supply| supply.levels[1] - supply.levels[0] <= MAX_LINEAR_SEARCH_LEVELS)
        {
            return Ok(());
        }
        self.position.reset(context.arena, pools.position.len(), 0)?;
        self.level.reset(context.arena, pools.position.len(), 0)?;
        let mut sorted = BumpVec::with_capacity_in(pools.position.len(), context.scratch);
        for supply in pools.supplies.iter() {
            sorted.clear();
            for level in to_range(supply.levels) {
                let positions = &pools.position[to_range(pools.levels[level].pools)];
                sorted.extend(positions.iter().map(|&position| (position, level as u16)));
            }
            sorted.sort_unstable();
            for (pool, &entry) in get_level_pools(pools.get_levels(supply)).zip(&sorted) {
                (self.position[pool], self.level[pool]) = entry;
            }
        }
        self.block_minimum.clear();
        let mut block_minimum =
            self.level.chunks(BLOCK).map(|block| block.iter().copied().min().unwrap_or(0));
        block_minimum.try_for_each(|level| self.block_minimum.append(context.arena, level))
    }

    /// A level no earlier than `from`, and no later than the first from there in which `spans` reach
    /// one of the supply's `pools`. `at_top` says that the supply has none before `from`.
    #[cold]
    pub(super) fn find_next_level(
        &self,
        pools: Range<usize>,
        spans: &[Span],
        from: u16,
        at_top: bool,
    ) -> u16 {
        let mut next = u16::MAX;
        for run in iter_runs_within(&self.position[pools.clone()], spans) {
            let run = pools.start + run.start..pools.start + run.end;
            let (mut ends, mut blocks) = ([run.clone(), 0..0], 0..0);
            if run.len() > 2 * BLOCK {
                if !at_top {
                    return from;
                }
                blocks = run.start.div_ceil(BLOCK)..run.end / BLOCK;
                ends = [run.start..blocks.start * BLOCK, blocks.end * BLOCK..run.end];
            }
            let levels = ends
                .into_iter()
                .flat_map(|end| &self.level[end])
                .chain(&self.block_minimum[blocks]);
            next =
                levels.filter(|&&level| level >= from).fold(next, |next, &level| next.min(level));
        }
        next
    }
}
