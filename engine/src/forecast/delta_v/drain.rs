//! Tanks that drain in continuous time, by the tiers of flow.
//!
//! A draw splits over its tier in proportion to the amounts. Those proportions stay constant unless
//! two draws' tiers overlap without being equal, so most steps are linear and end when a tank is empty.

use crate::storage::to_range;
use crate::vessel::{Consumer, Draw, Feed, Tank};
use bumpalo::{Bump, collections::Vec as BumpVec};

/// The most that a linear step may shift the time at which a tank empties, as a share of the burn.
const MAX_LINEAR_ERROR: f64 = 1e-6;
/// Tanks that empty within this share of a step's length empty together.
const SIMULTANEITY: f64 = 1e-12;
/// How many earlier shared tiers are searched for an equal one: an engine has a few propellants.
const MERGE_DISTANCE: usize = 4;
/// Tanks in a level up to which a scan is faster than a binary search.
const MAX_SCAN_LENGTH: usize = 8;

#[derive(Clone, Copy, Default)]
struct TankState {
    units: f64,
    /// Units per second, from the draws whose tier is this tank alone, and from all draws.
    sole_outflow: f64,
    outflow: f64,
    is_draining: bool,
}

/// Draws on a tier of several tanks: those in the range `tanks` that `draw` reaches.
struct SharedTier<'a> {
    draw: Draw<'a>,
    tanks: [u32; 2],
}

pub(super) struct Drain<'a> {
    feed: &'a Feed<'a>,
    states: &'a mut [TankState],
    /// By draw: the range of tanks that holds its tier. All that it reaches before them is empty.
    tiers: &'a mut [[u32; 2]],
    /// By supply: its tanks before this index are empty.
    frontiers: &'a mut [u32],
    /// The tanks and shared tiers of the consumers that have been added since the last step.
    draining: BumpVec<'a, u32>,
    shared_tiers: BumpVec<'a, SharedTier<'a>>,
    /// By entry of `draining`: its units before a Runge-Kutta step, and its weighted outflows.
    samples: BumpVec<'a, [f64; 2]>,
}

impl SharedTier<'_> {
    fn iter_members<'a>(&'a self, tanks: &'a [Tank]) -> impl Iterator<Item = usize> + Clone + 'a {
        let has_gaps = self.draw.spans.len() > 1;
        to_range(self.tanks).filter(move |&tank| !has_gaps || self.draw.reaches(&tanks[tank]))
    }
}

impl<'a> Drain<'a> {
    /// `stored` has the containers' units by slot.
    pub(super) fn new(feed: &'a Feed<'a>, stored: &[f64], scratch: &'a Bump) -> Self {
        let make_state = |tank: &Tank| TankState {
            units: stored[to_range(tank.slots)].iter().sum(),
            ..TankState::default()
        };
        Self {
            feed,
            states: scratch.alloc_slice_fill_iter(feed.layout.tanks.iter().map(make_state)),
            tiers: scratch.alloc_slice_fill_copy(feed.draws.len(), [0; 2]),
            frontiers: scratch
                .alloc_slice_fill_iter(feed.layout.supplies.iter().map(|range| range[0])),
            draining: BumpVec::with_capacity_in(feed.layout.tanks.len(), scratch),
            shared_tiers: BumpVec::new_in(scratch),
            samples: BumpVec::new_in(scratch),
        }
    }

    #[inline]
    pub(super) fn get_units(&self, tank: u32) -> f64 {
        self.states[tank as usize].units
    }

    /// Empties a tank that a stage drops, and returns the units that it held.
    pub(super) fn take_units(&mut self, tank: u32) -> f64 {
        std::mem::take(&mut self.states[tank as usize].units)
    }

    /// Moves each of a consumer's draws to its first tier that is not empty. Returns whether all have one.
    #[inline]
    pub(super) fn select_tiers(&mut self, consumer: &Consumer) -> bool {
        to_range(consumer.draws).all(|draw| {
            // A tier starts at a tank that its draw reaches.
            let [first, end] = self.tiers[draw];
            first < end && self.get_units(first) > 0.0 || self.select_next_tier(draw)
        })
    }

    fn select_next_tier(&mut self, draw_index: usize) -> bool {
        let (draw, tanks) = (&self.feed.draws[draw_index], self.feed.layout.tanks);
        let (supply, states) = (usize::from(draw.supply), &*self.states);
        let (frontier, end) = (&mut self.frontiers[supply], self.feed.layout.supplies[supply][1]);
        while *frontier < end && states[*frontier as usize].units <= 0.0 {
            *frontier += 1;
        }
        let (lowest, past_highest) = (draw.spans[0][0], draw.spans[draw.spans.len() - 1][1]);
        let mut start = self.tiers[draw_index][0].max(*frontier) as usize;
        while let Some(tank) = tanks[..end as usize].get(start)
            && tank.later_positions[0] < past_highest
            && tank.later_positions[1] >= lowest
        {
            let level_end = if draw.is_even { end } else { tank.level_end } as usize;
            // An even draw reaches every position, so it does not matter that its level is unsorted.
            let level = &tanks[start..level_end];
            let mut first = start;
            if level.len() > MAX_SCAN_LENGTH {
                first += level.partition_point(|tank| tank.position < lowest);
            }
            while first < level_end && tanks[first].position < past_highest {
                if states[first].units > 0.0 && draw.reaches(&tanks[first]) {
                    let later = tanks[first + 1..level_end].iter();
                    let last =
                        first + later.take_while(|tank| tank.position < past_highest).count();
                    self.tiers[draw_index] = [first as u32, last as u32 + 1];
                    return true;
                }
                first += 1;
            }
            start = level_end;
        }
        false
    }

    #[inline]
    fn mark_draining(&mut self, tank: usize) {
        if !std::mem::replace(&mut self.states[tank].is_draining, true) {
            self.draining.push(tank as u32);
        }
    }

    /// Has a consumer draw in the next step. It has passed [`Drain::select_tiers`].
    #[inline]
    pub(super) fn add_consumer(&mut self, consumer: &Consumer) {
        for index in to_range(consumer.draws) {
            let (draw, tanks) = (&self.feed.draws[index], self.tiers[index]);
            if tanks[1] - tanks[0] == 1 {
                self.states[tanks[0] as usize].sole_outflow += draw.rate;
                self.mark_draining(tanks[0] as usize);
            } else {
                self.add_shared_tier(SharedTier { draw: *draw, tanks });
            }
        }
    }

    fn add_shared_tier(&mut self, tier: SharedTier<'a>) {
        let mut recent = self.shared_tiers.iter_mut().rev().take(MERGE_DISTANCE);
        match recent.find(|other| other.tanks == tier.tanks && other.draw.spans == tier.draw.spans)
        {
            Some(equal) => equal.draw.rate += tier.draw.rate,
            None => {
                for tank in tier.iter_members(self.feed.layout.tanks) {
                    if self.states[tank].units > 0.0 {
                        self.mark_draining(tank);
                    }
                }
                self.shared_tiers.push(tier);
            }
        }
    }

    fn update_outflows(&mut self) {
        let states = &mut *self.states;
        for &tank in &self.draining {
            states[tank as usize].outflow = states[tank as usize].sole_outflow;
        }
        for tier in &self.shared_tiers {
            let members = tier.iter_members(self.feed.layout.tanks);
            let units: f64 = members.clone().map(|tank| states[tank].units).sum();
            if units > 0.0 {
                members.for_each(|tank| {
                    states[tank].outflow += tier.draw.rate * (states[tank].units / units)
                });
            }
        }
    }

    /// Per second: the fastest that any shared tier's proportions change.
    fn compute_max_drift(&self) -> f64 {
        let compute_drift = |tier: &SharedTier| {
            let members = tier.iter_members(self.feed.layout.tanks).map(|tank| &self.states[tank]);
            let units: f64 = members.clone().map(|state| state.units).sum();
            let outflow: f64 = members.clone().map(|state| state.outflow).sum();
            let deviations = members.map(|state| state.outflow - outflow * (state.units / units));
            deviations.map(f64::abs).sum::<f64>() / units
        };
        self.shared_tiers.iter().map(compute_drift).fold(0.0, f64::max)
    }

    /// Drains the tanks for the added consumers until one is empty, or for `max_seconds` if that is
    /// sooner, and returns the seconds. `burn_seconds` is the length of the burn so far.
    pub(super) fn advance(&mut self, max_seconds: f64, burn_seconds: f64) -> f64 {
        let mut seconds = 0.0;
        let (step, is_cut_short) = loop {
            self.update_outflows();
            let states = self.draining.iter().map(|&tank| &self.states[tank as usize]);
            let empty_in = states.map(|state| state.units / state.outflow).fold(f64::MAX, f64::min);
            let step = empty_in.min(max_seconds - seconds);
            let max_error = MAX_LINEAR_ERROR * (burn_seconds + seconds + step);
            // False for NaN, so that extreme amounts end the loop too.
            let is_curved = step * (step * self.compute_max_drift()) > max_error;
            if !is_curved {
                break (step, step < empty_in);
            }
            let step = step.min(empty_in / 2.0);
            self.integrate_step(step);
            seconds += step;
        };
        for &tank in &self.draining {
            let TankState { units, outflow, .. } = self.states[tank as usize];
            let is_empty = units / outflow <= step * (1.0 + SIMULTANEITY);
            let units = if is_empty { 0.0 } else { (units - outflow * step).max(0.0) };
            self.states[tank as usize] = TankState { units, ..TankState::default() };
        }
        self.draining.clear();
        self.shared_tiers.clear();
        if is_cut_short { max_seconds } else { seconds + step }
    }

    /// One fourth-order Runge-Kutta step from the present outflows. It conserves each resource.
    fn integrate_step(&mut self, seconds: f64) {
        self.samples.clear();
        self.samples
            .extend(self.draining.iter().map(|&tank| [self.states[tank as usize].units, 0.0]));
        for (weight, offset) in [(1.0, Some(0.5)), (2.0, Some(0.5)), (2.0, Some(1.0)), (1.0, None)]
        {
            for (&tank, [start_units, outflow_sum]) in self.draining.iter().zip(&mut self.samples) {
                let state = &mut self.states[tank as usize];
                *outflow_sum += weight * state.outflow;
                let outflow = offset.map_or(*outflow_sum / 6.0, |offset| offset * state.outflow);
                state.units = (*start_units - seconds * outflow).max(0.0);
            }
            if offset.is_some() {
                self.update_outflows();
            }
        }
    }
}
