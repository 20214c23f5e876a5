//! A vessel's flow for one tick: requests move the pools' totals, then one pass balances the containers.

use super::Flow;
use super::pools::{Pools, blocks};
use super::reach::Reach;
use super::runner::Runner;
use super::steps::{CompiledRequest, Source, Steps};
use super::tiers::Tiers;
use crate::model::{AreaQueries, Containers};
use crate::storage::to_range;
use ullage_kernels::flow::{LANES, accumulate};

/// The columns of the pools and steps that [`Tiers`] does not take.
struct TickColumns<'a> {
    first_block: &'a [u32],
    run_order: &'a [CompiledRequest],
    amounts: &'a mut [f64],
    sources: &'a [Source],
    vented: &'a mut [f64],
}

#[inline(always)]
fn borrow_columns<'a>(
    pools: &'a mut Pools,
    (reach, level_index): (&'a Reach, &'a super::level_index::LevelIndex),
    steps: &'a mut Steps,
) -> (Tiers<'a>, TickColumns<'a>) {
    let Pools {
        supplies, levels, stored, capacity, start, fill_state, position, first_block, ..
    } = pools;
    let Steps {
        groups,
        run_order,
        amount,
        head: heads,
        shortcut: shortcuts,
        route: routes,
        source,
        vented,
        ..
    } = steps;
    let spans = &reach.spans;
    (
        Tiers {
            stored,
            capacity,
            start,
            fill_state,
            position,
            levels,
            supplies,
            spans,
            level_index,
            heads,
            shortcuts,
            routes,
            groups,
            last_pool: super::pools::head::UNSET,
        },
        TickColumns { first_block, run_order, amounts: amount, sources: source, vented },
    )
}

impl Flow {
    #[inline]
    pub(crate) fn tick(
        &mut self,
        containers: &mut Containers,
        area_queries: &mut AreaQueries,
        seconds: f64,
    ) {
        self.apply_writes(containers, area_queries);
        if self.awake {
            self.awake = self.run_groups(
                0..self.steps.groups.len(),
                containers,
                &area_queries.area,
                seconds,
            );
            self.serving =
                self.awake || self.requests.fraction.iter().any(|&fraction| fraction > 0.0);
        }
        self.serve(1.0, seconds);
    }

    /// Notices the amounts and areas that have been written since the last tick.
    #[inline]
    pub(super) fn apply_writes(
        &mut self,
        containers: &mut Containers,
        area_queries: &mut AreaQueries,
    ) {
        if !containers.written.is_empty() {
            self.resum_written_pools(containers);
        }
        if std::mem::take(&mut area_queries.changed) {
            self.invalidate_rates();
        }
    }

    /// Counts `ticks` like the last toward what each request has served and vented.
    #[inline]
    pub(crate) fn serve(&mut self, ticks: f64, seconds: f64) {
        if self.serving {
            let requests = &mut self.requests;
            accumulate(&mut requests.served, &requests.fraction, ticks * seconds);
            if !self.steps.vented.is_empty() {
                accumulate(&mut requests.vented, &requests.venting, ticks);
            }
        }
    }

    /// Runs those of `groups` that are awake, and returns whether any still is.
    pub(super) fn run_groups(
        &mut self,
        groups: impl Iterator<Item = usize>,
        containers: &mut Containers,
        areas: &[f64],
        seconds: f64,
    ) -> bool {
        let (tiers, TickColumns { first_block, run_order, amounts, sources, vented }) =
            borrow_columns(&mut self.pools, (&self.reach, &self.level_index), &mut self.steps);
        let (mut results, cold) = self.requests.split_columns();
        let mut runner = Runner {
            tiers,
            amounts,
            sources,
            vented,
            areas,
            commands: &mut self.commands,
            cold,
            event_buffer: &mut self.event_buffer,
            seconds,
        };
        let (stored, capacity) =
            (containers.stored.as_chunks_mut().0, blocks(&containers.capacity));
        let all_stale = std::mem::take(&mut self.all_stale);
        let mut any_awake = false;
        for index in groups {
            let group = runner.tiers.groups[index];
            if all_stale || group.stale != 0 {
                let (steps, rates) = (to_range(group.steps), &*runner.commands.rate);
                for (amount, source) in
                    runner.amounts[steps.clone()].iter_mut().zip(&runner.sources[steps])
                {
                    *amount = source.units(rates, areas, seconds) * source.share;
                }
            } else if group.awake == 0 {
                continue;
            }
            let mut awake = runner.run(&group, run_order, &mut results);
            for supply in to_range(group.supplies) {
                let supply = runner.tiers.supplies[supply];
                awake |= runner.tiers.balance(
                    &supply,
                    (stored, capacity),
                    first_block,
                    runner.event_buffer,
                );
            }
            let group = &mut runner.tiers.groups[index];
            (group.awake, group.stale) = (awake.into(), 0);
            any_awake |= awake;
        }
        any_awake
    }

    /// Sums again the pools that a host or the pipes have written to, and wakes their groups.
    pub(super) fn resum_written_pools(&mut self, containers: &mut Containers) {
        let Containers { stored, capacity, written, .. } = containers;
        if written.len() == written.capacity() {
            self.pools.sum(0..self.pools.stored.len(), stored, capacity);
            (0..self.pools.supplies.len()).for_each(|supply| self.wake_supply(supply, true));
            return written.clear();
        }
        written.sort_unstable();
        let mut summed_up_to = 0;
        let pooled = self.pools.slot_position.len() as u32;
        for &slot in written.iter().take_while(|&&slot| slot < pooled) {
            let block = slot / LANES as u32;
            if block < summed_up_to {
                continue;
            }
            let pools = &mut self.pools;
            let pool = pools.first_block[1..].partition_point(|&end| end <= block);
            summed_up_to = pools.first_block[pool + 1];
            let open = |pools: &Pools| {
                [pools.stored[pool] > 0.0, pools.stored[pool] < pools.capacity[pool]]
            };
            let before = open(pools);
            pools.sum(pool..pool + 1, stored, capacity);
            let reopened = open(pools).into_iter().zip(before).any(|(now, before)| now && !before);
            let level = pools.levels.partition_point(|level| level.pools[1] as usize <= pool);
            let supply =
                pools.supplies.iter().position(|supply| to_range(supply.levels).contains(&level));
            self.wake_supply(supply.unwrap_or(0), reopened);
        }
        written.clear();
    }

    pub(super) fn wake_supply(&mut self, supply: usize, reopened: bool) {
        self.steps.groups[usize::from(self.pools.supplies[supply].group)].awake = 1;
        self.awake = true;
        if reopened {
            borrow_columns(&mut self.pools, (&self.reach, &self.level_index), &mut self.steps)
                .0
                .reset_search(supply);
        }
    }
}
