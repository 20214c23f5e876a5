//! Queries on groups, and ticking some of them without the rest.

use super::Flow;
use super::balance::FillState;
use super::pools::{Supply, blocks};
use super::requests::RequestRow;
use super::tiers::iter_runs_within;
use crate::ids::ResourceId;
use crate::model::{AreaQueries, ContainerRow, Containers};
use crate::storage::{Table, to_range};
use std::ops::Range;
use ullage_kernels::flow::{LANES, total};

/// The lengths that warp's memory follows.
pub(crate) struct FlowSizes {
    pub(crate) groups: usize,
    pub(crate) supplies: usize,
    pub(crate) pools: usize,
    pub(crate) requests: usize,
    pub(crate) steps: usize,
    /// The most steps that vent.
    pub(crate) vents: usize,
}

impl Flow {
    pub(crate) fn get_sizes(&self) -> FlowSizes {
        FlowSizes {
            groups: self.steps.groups.len(),
            supplies: self.pools.supplies.len(),
            pools: self.pools.stored.len(),
            requests: self.requests.len(),
            steps: self.steps.amount.len(),
            vents: self.steps.vented.len(),
        }
    }

    pub(crate) fn get_request_group(&self, row: RequestRow) -> usize {
        self.steps.group_of[row].into()
    }

    /// The group and the pool of an unlocked container.
    pub(crate) fn locate_container(
        &self,
        containers: &Containers,
        row: ContainerRow,
    ) -> (usize, usize) {
        let block = containers.rows.slot[row] / LANES as u32;
        let supply = self.pools.supply(containers.rows.resource[row]);
        let pool = self.pools.first_block[1..].partition_point(|&end| end <= block);
        (supply.map_or(0, |supply| supply.group.into()), pool)
    }

    /// Whether a group has any request.
    pub(crate) fn has_requests(&self, group: usize) -> bool {
        !to_range(self.steps.groups[group].run_order).is_empty()
    }

    pub(super) fn get_pool_range(&self, supplies: &[Supply]) -> Range<usize> {
        let mut levels =
            supplies.iter().map(|supply| to_range(supply.levels)).filter(|range| !range.is_empty());
        let Some(first) = levels.next() else { return 0..0 };
        let last = levels.next_back().unwrap_or(first.clone());
        let all = &*self.pools.levels;
        to_range([all[first.start].pools[0], all[last.end - 1].pools[1]])
    }

    pub(super) fn get_group_pools(&self, group: u16) -> Range<usize> {
        self.get_pool_range(
            &self.pools.supplies[to_range(self.steps.groups[usize::from(group)].supplies)],
        )
    }

    pub(super) fn get_slot_range(&self, pools: Range<usize>) -> Range<usize> {
        let first = &*self.pools.first_block;
        first[pools.start] as usize * LANES..first[pools.end] as usize * LANES
    }

    /// Each resource that the vessel holds or asks for, with its group and its pools' stocks.
    pub(crate) fn iter_supplies(&self) -> impl Iterator<Item = (ResourceId, usize, &[f64])> {
        let pool_totals = |supply: &Supply| &self.pools.stored[self.get_pool_range(&[*supply])];
        self.pools
            .supplies
            .iter()
            .map(move |supply| (supply.resource, supply.group.into(), pool_totals(supply)))
    }

    /// The runs of pools that a step reaches, in any tier.
    pub(super) fn iter_reached_pools(&self, step: usize) -> impl Iterator<Item = Range<usize>> {
        let route = &self.steps.route[step];
        let (supply, is_whole) =
            (self.pools.supplies[usize::from(route.supply)], route.spans[1] == 0);
        let levels = if is_whole { &[] } else { &self.pools.levels[to_range(supply.levels)] };
        let runs = levels.iter().flat_map(|level| {
            let (pools, spans) = (to_range(level.pools), &self.reach.spans[to_range(route.spans)]);
            iter_runs_within(&self.pools.position[pools.clone()], spans)
                .map(move |run| pools.start + run.start..pools.start + run.end)
        });
        let whole = is_whole.then(|| self.get_pool_range(&[supply]));
        whole.into_iter().chain(runs).filter(|run| !run.is_empty())
    }

    /// Whether the resource of `step` limited the request in `row` in the last tick.
    pub(crate) fn is_short_of(&self, row: RequestRow, step: usize) -> bool {
        let limit = self.get_status(row).limit;
        limit.is_some_and(|limit| limit.resource == self.steps.route[step].resource)
    }

    /// Units that a step moves in one tick at the full rate, whether or not its group is stale.
    pub(super) fn compute_step_amount(&self, step: usize, areas: &[f64], seconds: f64) -> f64 {
        let source = &self.steps.source[step];
        source.units(&self.commands.rate, areas, seconds) * source.share
    }

    /// Takes in what has been written since the last tick, so that groups can run alone.
    pub(crate) fn apply_pending_writes(
        &mut self,
        containers: &mut Containers,
        area_queries: &mut AreaQueries,
    ) {
        self.apply_writes(containers, area_queries);
        if std::mem::take(&mut self.all_stale) {
            self.steps.groups.iter_mut().for_each(|group| group.stale = 1);
        }
    }

    /// Has some groups fall asleep on the same tick as they would in a world just loaded.
    pub(crate) fn reset_fill_states(&mut self, groups: &[u16]) {
        for &group in groups {
            let pools = self.get_group_pools(group);
            self.pools.fill_state[pools].fill(FillState::NONE);
        }
    }

    /// Whether further ticks would change nothing but what has been served and vented.
    pub(crate) fn is_asleep(&self) -> bool {
        !self.awake
    }

    /// Like [`Flow::is_asleep`], for some groups.
    pub(crate) fn are_asleep(&self, groups: &[u16]) -> bool {
        groups.iter().all(|&group| self.steps.groups[usize::from(group)].awake == 0)
    }

    /// One tick of some groups alone.
    #[inline]
    pub(crate) fn tick_groups(
        &mut self,
        groups: &[u16],
        (containers, areas): (&mut Containers, &[f64]),
        seconds: f64,
    ) {
        let groups_run = groups.iter().map(|&group| usize::from(group));
        self.awake |= self.run_groups(groups_run, containers, areas, seconds);
        self.serve_groups(groups, 1.0, seconds);
    }

    /// Counts `ticks` more like the last toward what some groups have served and vented.
    #[inline]
    pub(crate) fn serve_groups(&mut self, groups: &[u16], ticks: f64, seconds: f64) {
        self.serving = true;
        let requests = &mut self.requests;
        let (served, fractions) = (&mut *requests.served, &*requests.fraction);
        for &group in groups {
            let run_order =
                &self.steps.run_order[to_range(self.steps.groups[usize::from(group)].run_order)];
            if run_order.len() == served.len() {
                return self.serve(ticks, seconds);
            }
            run_order.iter().for_each(|request| {
                served[request.row] += fractions[request.row] * (ticks * seconds)
            });
            if !self.steps.vented.is_empty() {
                let (vented, venting) = (&mut *requests.vented, &*requests.venting);
                run_order
                    .iter()
                    .for_each(|request| vented[request.row] += venting[request.row] * ticks);
            }
        }
    }

    /// Sums some groups' pools again, and wakes them.
    pub(super) fn resum_pools(&mut self, groups: &[u16], containers: &Containers) {
        for group in groups.iter().map(|&group| usize::from(group)) {
            (self.steps.groups[group].awake, self.awake) = (1, true);
            for supply in to_range(self.steps.groups[group].supplies) {
                let pools = self.get_pool_range(&self.pools.supplies[supply..=supply]);
                let (stored, ends) =
                    (blocks(&containers.stored), &self.pools.first_block[pools.start..]);
                let before = self.pools.stored[pools.clone()]
                    .iter()
                    .zip(&self.pools.capacity[pools.clone()]);
                let reopened =
                    before.zip(ends.windows(2)).any(|((&pool_stored, &capacity), ends)| {
                        (pool_stored <= 0.0 || pool_stored >= capacity)
                            && total(&stored[to_range([ends[0], ends[1]])]) != pool_stored
                    });
                self.pools.sum(pools, &containers.stored, &containers.capacity);
                self.wake_supply(supply, reopened);
            }
        }
    }
}
