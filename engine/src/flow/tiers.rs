//! Drawing from and filling a step's tiers, on the pools' totals alone.
//!
//! Heads, cursors and frontiers only let a step pass over what it would find spent. They never change
//! the arithmetic, so a world that starts without them, as from a save, gives the same bits.

use super::balance::FillState;
use super::fast_path::shortcut;
use super::level_index::{LevelIndex, MAX_LINEAR_SEARCH_LEVELS, get_level_pools};
use super::pools::{Level, Supply, head};
use super::reach::Span;
use super::steps::{Group, Route};
use crate::storage::to_range;
use std::ops::Range;

/// The columns that steps work on, borrowed once for a tick. `FILL` tells producing from consuming.
pub(super) struct Tiers<'a> {
    pub(super) stored: &'a mut [f64],
    pub(super) capacity: &'a [f64],
    pub(super) start: &'a mut [f64],
    pub(super) shortcuts: &'a mut [u32],
    pub(super) fill_state: &'a mut [FillState],
    pub(super) position: &'a [u16],
    pub(super) levels: &'a [Level],
    pub(super) supplies: &'a mut [Supply],
    pub(super) spans: &'a [Span],
    pub(super) level_index: &'a LevelIndex,
    pub(super) heads: &'a mut [u32],
    pub(super) routes: &'a mut [Route],
    pub(super) groups: &'a mut [Group],
    /// The pool in which the last move ended, `head::SPENT` if it fell short, or else `head::UNSET`.
    pub(super) last_pool: u32,
}

/// The runs of `positions`, which are sorted, that lie in `spans`.
#[inline]
pub(super) fn iter_runs_within<'a>(
    positions: &'a [u16],
    spans: &'a [Span],
) -> impl Iterator<Item = Range<usize>> + 'a {
    let before = move |bound: u16| match positions {
        [first, ..] if *first >= bound => 0,
        [.., last] if *last < bound => positions.len(),
        _ => positions.partition_point(|&position| position < bound),
    };
    spans.iter().map(move |span| before(span[0])..before(span[1]))
}

impl<'a> Tiers<'a> {
    /// Visits the runs of pools that make up a route's tier in one level.
    #[inline(always)]
    fn for_each_run(
        &mut self,
        route: &Route,
        level: usize,
        mut visit: impl FnMut(&mut Self, Range<usize>),
    ) {
        let mut pools = to_range(self.levels[level].pools);
        if route.spans[1] == 0 {
            if route.even() {
                pools = get_level_pools(
                    &self.levels[to_range(self.supplies[usize::from(route.supply)].levels)],
                );
            }
            return visit(self, pools);
        }
        let (position, spans): (&'a [u16], &'a [Span]) = (self.position, self.spans);
        for run in iter_runs_within(&position[pools.clone()], &spans[to_range(route.spans)]) {
            visit(self, pools.start + run.start..pools.start + run.end);
        }
    }

    /// `level`, or a later one if the route is known to reach nothing before that.
    #[inline(always)]
    fn skip_unreached_levels(&self, route: &Route, level: u16) -> u16 {
        if route.spans[1] == 0 || route.levels[1].saturating_sub(level) <= MAX_LINEAR_SEARCH_LEVELS
        {
            return level;
        }
        let levels = self.supplies[usize::from(route.supply)].levels;
        let (pools, spans) =
            (get_level_pools(&self.levels[to_range(levels)]), &self.spans[to_range(route.spans)]);
        self.level_index
            .find_next_level(pools, spans, level, level == levels[0])
            .min(route.levels[1])
    }

    /// A tier's stored total, or its room.
    #[inline(always)]
    fn sum_available<const FILL: bool>(&mut self, route: &Route, level: usize) -> f64 {
        let mut sum = 0.0;
        self.for_each_run(route, level, |this, pools| {
            for (pool_stored, capacity) in
                this.stored[pools.clone()].iter().zip(&this.capacity[pools])
            {
                sum += if FILL { capacity - pool_stored } else { *pool_stored };
            }
        });
        sum
    }

    /// How many pools a tier has, and the last of them.
    fn count_pools(&mut self, route: &Route, level: u16) -> (usize, u32) {
        let mut members = (0, 0);
        self.for_each_run(route, level.into(), |_, pools| {
            if !pools.is_empty() {
                members = (members.0 + pools.len(), pools.end as u32 - 1);
            }
        });
        members
    }

    /// Finds a step's first tier. If nothing moves the resource the other way, a spent tier stays
    /// spent, and the step leaves it behind for good.
    #[cold]
    fn find_head<const FILL: bool>(&mut self, step: usize) {
        let mut route = self.routes[step];
        let supply = &mut self.supplies[usize::from(route.supply)];
        supply.searched[usize::from(FILL)] = 1;
        let one_way = supply.frontier[usize::from(!FILL)] == 0;
        let head = loop {
            let next = self.skip_unreached_levels(&route, route.cursor);
            if route.levels[0] == route.cursor {
                route.levels[0] = next;
            }
            route.cursor = next;
            if route.cursor >= route.levels[1] {
                break if route.levels[0] >= route.levels[1] { head::NOTHING } else { head::SPENT };
            }
            let (count, pool) = self.count_pools(&route, route.cursor);
            if count > 0
                && (!one_way || self.sum_available::<FILL>(&route, route.cursor.into()) > 0.0)
            {
                self.extend_frontier::<FILL>(&route, route.cursor);
                break if count == 1 { pool } else { head::SEVERAL };
            }
            route.levels[0] += u16::from(count == 0 && route.levels[0] == route.cursor);
            route.cursor += 1;
        };
        (self.routes[step], self.heads[step]) = (route, head);
    }

    /// Notes that a step may move the resource in that level.
    #[inline(always)]
    fn extend_frontier<const FILL: bool>(&mut self, route: &Route, level: u16) {
        let index = usize::from(route.supply);
        let supply = &mut self.supplies[index];
        let end = if route.even() { supply.levels[1] } else { level + 1 };
        let frontier = &mut supply.frontier[usize::from(FILL)];
        let is_first = end > *frontier && std::mem::replace(frontier, end) == 0;
        if is_first && supply.searched[usize::from(!FILL)] != 0 {
            self.reset_heads(index, |other| other.fills() != FILL);
        }
    }

    /// Has some of a supply's steps look for their tiers from the top again.
    #[cold]
    fn reset_heads(&mut self, supply: usize, which: impl Fn(&Route) -> bool) {
        let steps = to_range(self.groups[usize::from(self.supplies[supply].group)].steps);
        for step in steps {
            let route = &mut self.routes[step];
            if usize::from(route.supply) == supply && which(route) {
                (route.cursor, self.heads[step]) = (route.levels[0], head::UNSET);
                self.shortcuts[step] = shortcut::NONE;
            }
        }
    }

    /// Forgets what was spent, after something other than a step has reopened a pool.
    pub(super) fn reset_search(&mut self, supply: usize) {
        let Supply { searched, frontier, spent, levels, .. } = &mut self.supplies[supply];
        if std::mem::take(searched) != [0; 2] {
            (*frontier, *spent) = Default::default();
            // Draws with no fills among them do not keep `FillState` up to date.
            self.fill_state[get_level_pools(&self.levels[to_range(*levels)])].fill(FillState::NONE);
            self.reset_heads(supply, |_| true);
        }
    }

    /// A step's route, and the levels in which it may find something.
    #[inline(always)]
    fn get_route_levels<const FILL: bool>(&mut self, step: usize) -> (Route, Range<u16>) {
        if self.heads[step] == head::UNSET {
            self.find_head::<FILL>(step);
        }
        let route = self.routes[step];
        (route, route.cursor..route.levels[1])
    }

    /// The next level in which a step may find something.
    #[inline(always)]
    fn get_next_level<const FILL: bool>(&self, route: &Route, level: u16) -> u16 {
        let Supply { frontier, spent, .. } = &self.supplies[usize::from(route.supply)];
        let undisturbed = level + 1 >= frontier[usize::from(!FILL)];
        self.skip_unreached_levels(
            route,
            (level + 1).max(if undisturbed { spent[usize::from(FILL)] } else { 0 }),
        )
    }

    /// Has a step move on next time, if its first tier is spent for good.
    #[inline(always)]
    fn invalidate_head<const FILL: bool>(&mut self, step: usize, route: &Route) {
        let one_way = self.supplies[usize::from(route.supply)].frontier[usize::from(!FILL)] == 0;
        if one_way && route.cursor < route.levels[1] {
            self.heads[step] = head::UNSET;
        }
    }

    /// The stored total or room that a step reaches, or as much of it as shows that `need` is met.
    #[inline(always)]
    pub(super) fn get_available<const FILL: bool>(&mut self, step: usize, need: f64) -> f64 {
        let open = self.get_available_at_head::<FILL>(step);
        if open >= need { open } else { self.search_available::<FILL>(step, need) }
    }

    #[inline(always)]
    fn get_available_at_head<const FILL: bool>(&self, step: usize) -> f64 {
        let pool = self.heads[step] as usize;
        if FILL { self.capacity[pool] - self.stored[pool] } else { self.stored[pool] }
    }

    #[inline(never)]
    fn search_available<const FILL: bool>(&mut self, step: usize, need: f64) -> f64 {
        let (route, Range { start: mut level, end }) = self.get_route_levels::<FILL>(step);
        let mut sum = 0.0;
        while level < end {
            sum += self.sum_available::<FILL>(&route, level.into());
            if sum >= need {
                return sum;
            }
            level = self.get_next_level::<FILL>(&route, level);
        }
        if sum == 0.0 {
            self.invalidate_head::<FILL>(step, &route);
        }
        sum
    }

    /// Spends the first tier that is open to a step, if it has no more than `max_units` left, and no more
    /// than rounding could account for. What other steps renew is left, or the loss would add up.
    pub(super) fn clear_rounding_residue<const FILL: bool>(&mut self, step: usize, max_units: f64) {
        /// Of a tier's capacity: a million ticks' rounding, and a tenth of conservation's 1e-9.
        const ROUNDING: f64 = 1e-10;
        let (route, Range { start: mut level, end }) = self.get_route_levels::<FILL>(step);
        while level < end {
            let open = self.sum_available::<FILL>(&route, level.into());
            if open > 0.0 {
                let mut capacity = 0.0;
                self.for_each_run(&route, level.into(), |this, pools| {
                    this.capacity[pools].iter().for_each(|units| capacity += units);
                });
                if open <= max_units.min(ROUNDING * capacity) && self.is_one_way(&route) {
                    self.move_through_tiers::<FILL>(step, open, 0.0);
                }
                return;
            }
            level = self.get_next_level::<FILL>(&route, level);
        }
    }

    /// Whether no step moves a route's resource the other way.
    fn is_one_way(&self, route: &Route) -> bool {
        let group = self.supplies[usize::from(route.supply)].group;
        let others = &self.routes[to_range(self.groups[usize::from(group)].steps)];
        others.iter().all(|other| other.supply != route.supply || other.fills() == route.fills())
    }

    /// Whether a step that has just come up short reaches any container at all.
    pub(super) fn reaches_any(&self, step: usize) -> bool {
        self.routes[step].levels[0] < self.routes[step].levels[1]
    }

    /// Moves `amount` through a step's tiers, and returns what it could not. A tier that would be
    /// left within `slack` of spent is spent, so that rounding leaves no residue.
    #[inline(always)]
    pub(super) fn move_units<const FILL: bool>(
        &mut self,
        step: usize,
        amount: f64,
        slack: f64,
    ) -> f64 {
        let open = self.get_available_at_head::<FILL>(step);
        if amount >= open - slack {
            return self.move_through_tiers::<FILL>(step, amount, slack);
        }
        self.last_pool = self.heads[step];
        self.move_in_pool::<FILL>(self.last_pool as usize, amount, open, false);
        0.0
    }

    #[inline(never)]
    fn move_through_tiers<const FILL: bool>(
        &mut self,
        step: usize,
        mut amount: f64,
        slack: f64,
    ) -> f64 {
        let (route, Range { start: mut level, end }) = self.get_route_levels::<FILL>(step);
        while level < end {
            let open = self.sum_available::<FILL>(&route, level.into());
            if open > 0.0 {
                self.extend_frontier::<FILL>(&route, level);
                let (all, mut first) = (amount >= open - slack, true);
                self.for_each_run(&route, level.into(), |this, pools| {
                    if !pools.is_empty() {
                        let alone = std::mem::replace(&mut first, false) && pools.len() == 1;
                        this.last_pool = if alone { pools.start as u32 } else { head::UNSET };
                    }
                    pools.for_each(|pool| this.move_in_pool::<FILL>(pool, amount, open, all));
                });
                amount -= open;
                if amount <= 0.0 || !all {
                    return 0.0;
                }
            }
            self.invalidate_head::<FILL>(step, &route);
            if route.spans[1] == 0 {
                let spent = &mut self.supplies[usize::from(route.supply)].spent[usize::from(FILL)];
                *spent = (level + 1).max(*spent);
            }
            level = self.get_next_level::<FILL>(&route, level);
        }
        self.invalidate_head::<FILL>(step, &route);
        self.last_pool = head::SPENT;

        amount
    }

    /// Gives a pool its part of `amount`. One that is alone in its tier gets exactly `amount`, as it
    /// does on a request's fast path.
    #[inline(always)]
    fn move_in_pool<const FILL: bool>(&mut self, pool: usize, amount: f64, open: f64, all: bool) {
        let (pool_stored, capacity) = (&mut self.stored[pool], self.capacity[pool]);
        let own = if FILL { capacity - *pool_stored } else { *pool_stored };
        let part = if own == open { amount } else { own * (amount / open) };
        if !FILL {
            *pool_stored = if all { 0.0 } else { (own - part).max(0.0) };
        } else if own > 0.0 {
            let to = if all { capacity } else { (*pool_stored + part).min(capacity) };
            self.fill_state[pool].fill(
                self.start[pool],
                std::mem::replace(pool_stored, to),
                to,
                capacity,
            );
        }
    }
}
