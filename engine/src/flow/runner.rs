//! Running one request after another.

use super::commands::{Commands, Verb};
use super::events::EventBuffer;
use super::fast_path::shortcut;
use super::pools::head;
use super::requests::{RequestRow, Requests};
use super::status::Outcome;
use super::steps::{CompiledRequest, Group, NO_QUERY, Route, Source, form};
use super::tiers::Tiers;
use crate::model::{Cause, Limit};
use crate::storage::{Col, to_range};

/// How far short of a fraction still counts as meeting it.
const TOLERANCE: f64 = 1e-9;
/// Of a limited request's demand: many roundings' worth, and far inside conservation's 1e-9.
const ROUNDING_RESIDUE: f64 = 1e-14;
/// Of a step's demand in one tick: more is worth keeping, however large its tanks.
const MAX_ROUNDING_RESIDUE: f64 = 1e-3;

/// A tick's view of a vessel.
pub(super) struct Runner<'a> {
    pub(super) tiers: Tiers<'a>,
    /// By step.
    pub(super) amounts: &'a mut [f64],
    pub(super) sources: &'a [Source],
    pub(super) vented: &'a mut [f64],
    pub(super) areas: &'a [f64],
    pub(super) commands: &'a mut Commands,
    /// Without the columns that [`Runner::run`] takes.
    pub(super) cold: ColdColumns<'a>,
    pub(super) event_buffer: &'a mut EventBuffer,
    pub(super) seconds: f64,
}

/// The requests' columns that only the general path needs.
pub(super) struct ColdColumns<'a> {
    minimum: &'a [f64],
    active: &'a mut Col<u8>,
    venting: &'a mut Col<f64>,
    pub(super) stop_delay: &'a Col<f64>,
    pub(super) stalled_seconds: &'a mut Col<f64>,
}

/// The requests' columns that every request needs.
pub(super) struct HotColumns<'a> {
    runs: &'a mut [u8],
    fraction: &'a mut [f64],
    outcome: &'a mut [u32],
}

impl Requests {
    #[inline]
    pub(super) fn split_columns(&mut self) -> (HotColumns<'_>, ColdColumns<'_>) {
        let Self {
            runs,
            fraction,
            outcome,
            minimum,
            active,
            venting,
            stop_delay,
            stalled_seconds,
            ..
        } = self;
        (
            HotColumns { runs, fraction, outcome },
            ColdColumns { minimum, active, venting, stop_delay, stalled_seconds },
        )
    }
}

impl Source {
    /// Units of its command in one tick at the full rate.
    #[inline(always)]
    pub(super) fn units(&self, rates: &[f64], areas: &[f64], seconds: f64) -> f64 {
        let units = rates[usize::from(self.command)] * seconds;
        if self.query == NO_QUERY { units } else { units * areas[usize::from(self.query)] }
    }
}

impl Runner<'_> {
    /// Runs a group's requests, and returns whether a total or a stop timer advanced, which keeps
    /// it awake.
    #[inline]
    pub(super) fn run(
        &mut self,
        group: &Group,
        run_order: &[CompiledRequest],
        results: &mut HotColumns,
    ) -> bool {
        let (mut steps, mut counting) = (to_range(group.steps), false);
        if steps.is_empty() {
            run_order[to_range(group.run_order)]
                .iter()
                .for_each(|compiled| counting |= self.run_request(compiled, results));
        }
        while !steps.is_empty() {
            let (mut step, mut before) = (steps.start, 0.0);
            if self.tiers.shortcuts[step] != shortcut::NONE {
                (step, before) =
                    self.tiers.run_fast_path(steps.clone(), self.amounts, self.tiers.last_pool);
                if step == steps.end {
                    break;
                }
            }
            let compiled = &run_order[usize::from(self.sources[step].compiled)];
            // If a request's second draw fell short, its first has to be taken back.
            let first = self.tiers.shortcuts[compiled.steps[0] as usize];
            if step != compiled.steps[0] as usize && first != shortcut::IDLE {
                self.tiers.stored[first as usize] = before;
            }
            counting |= self.run_request(compiled, results);
            steps.start = compiled.steps[1] as usize;
        }
        counting
    }

    /// Runs one request in full, and leaves it shortcuts if it can. Returns whether a total or a stop
    /// timer advanced.
    #[inline]
    fn run_request(&mut self, compiled: &CompiledRequest, results: &mut HotColumns) -> bool {
        let (row, mut counted) = (compiled.row, false);
        self.tiers.last_pool = head::UNSET;
        let (fraction, outcome) = if results.runs[row] == 0 {
            self.stop_venting(compiled);
            (0.0, Outcome::IDLE)
        } else if compiled.form == form::FILL_ONE {
            self.run_single_step::<true>(compiled)
        } else if compiled.form == form::DRAW_ONE {
            self.run_single_step::<false>(compiled)
        } else if let Some(empty_step) = self.find_empty_draw(compiled) {
            self.make_outcome(row, 0.0, empty_step, false)
        } else {
            let outcome = self.run_general(compiled, &mut counted);
            results.runs[row] = self.cold.active[row];
            outcome
        };
        results.fraction[row] = fraction;
        if results.outcome[row] != outcome.0 {
            let stored = self.change_outcome(compiled, Outcome(results.outcome[row]), outcome);
            results.outcome[row] = stored.0;
            counted |= stored.is_timing();
        }
        let Tiers { shortcuts, heads, last_pool, .. } = &mut self.tiers;
        let fills = if compiled.form == form::FILL_ONE { shortcut::FILLS } else { 0 };
        for step in to_range(compiled.steps) {
            let follows = compiled.shares_route != 0 && *last_pool != head::UNSET;
            shortcuts[step] = if outcome == Outcome::IDLE {
                shortcut::IDLE
            } else if follows && fraction == 0.0 && !counted && *last_pool == head::SPENT {
                shortcut::FOLLOWS | head::SPENT
            } else if fraction != 1.0 || compiled.form >= form::GENERAL {
                shortcut::NONE
            } else if follows && *last_pool != heads[step] && *last_pool != head::SPENT {
                shortcut::FOLLOWS | fills | *last_pool
            } else if heads[step] >= head::FIRST_POOL {
                fills | heads[step]
            } else {
                // This sentinel holds nothing, which is enough for a rate of 0.
                head::UNSET
            };
        }
        counted
    }

    /// Raises the events of an outcome that differs from the stored one, and returns what to store.
    #[cold]
    fn change_outcome(
        &mut self,
        compiled: &CompiledRequest,
        old: Outcome,
        new: Outcome,
    ) -> Outcome {
        if old.without_stop_state() != new.without_stop_state() {
            self.event_buffer.push_outcome_change(compiled.row, old, new);
            let is_spent = |limit: Limit| matches!(limit.cause, Cause::NoneLeft | Cause::NoRoom);
            if to_range(compiled.steps).len() > 1 && new.limit().is_some_and(is_spent) {
                self.clear_rounding_residues(compiled);
            }
        }
        self.update_stop_timer(compiled.row, old, new)
    }

    /// Tanks that match a request's mix should run out together, but over a long burn their sums
    /// round apart. When one has stopped the request, this spends what rounding has left in the others.
    #[cold]
    fn clear_rounding_residues(&mut self, compiled: &CompiledRequest) {
        for step in to_range(compiled.steps) {
            let (route, max_units) =
                (self.tiers.routes[step], self.amounts[step] * MAX_ROUNDING_RESIDUE);
            if max_units > 0.0 && !route.vents() {
                match route.fills() {
                    true => self.tiers.clear_rounding_residue::<true>(step, max_units),
                    false => self.tiers.clear_rounding_residue::<false>(step, max_units),
                }
            }
        }
    }

    /// The step that stops a request of two draws, if that is plain from their heads.
    #[inline(always)]
    fn find_empty_draw(&self, compiled: &CompiledRequest) -> Option<usize> {
        let Tiers { stored: pool_stored, heads, .. } = &self.tiers;
        let empty_step = |step: usize| {
            matches!(heads[step], head::SPENT | head::NOTHING) && self.amounts[step] > 0.0
        };
        let first = compiled.steps[0] as usize;
        if compiled.form != form::DRAW_TWO {
            None
        } else if empty_step(first) {
            Some(first)
        } else {
            (empty_step(first + 1) && pool_stored[heads[first] as usize] >= self.amounts[first])
                .then_some(first + 1)
        }
    }

    /// A request of one step, which with no minimum can simply move what it finds.
    #[inline]
    fn run_single_step<const FILL: bool>(&mut self, compiled: &CompiledRequest) -> (f64, Outcome) {
        let step = compiled.steps[0] as usize;
        let amount = self.amounts[step];
        if amount == 0.0 {
            return (1.0, Outcome::FULL);
        }
        let minimum = self.cold.minimum[compiled.row] - TOLERANCE;
        let spent = matches!(self.tiers.heads[step], head::SPENT | head::NOTHING);
        if spent {
            self.tiers.last_pool = head::SPENT;
        }
        let fraction = if spent
            || minimum > 0.0 && self.tiers.get_available::<FILL>(step, amount) / amount < minimum
        {
            0.0
        } else {
            (amount - self.tiers.move_units::<FILL>(step, amount, 0.0)) / amount
        };
        // Having moved anything, it is past its minimum, whichever way the two sums rounded.
        self.make_outcome(compiled.row, fraction, step, fraction > 0.0)
    }

    /// The fraction and outcome of a request that `step` allows `fraction`.
    #[inline(always)]
    fn make_outcome(
        &self,
        row: RequestRow,
        fraction: f64,
        step: usize,
        waived: bool,
    ) -> (f64, Outcome) {
        if fraction >= 1.0 - TOLERANCE {
            return (fraction, Outcome::FULL);
        }
        let route = &self.tiers.routes[step];
        let cause = match (self.tiers.reaches_any(step), route.fills()) {
            (false, _) => Cause::NoneReachable,
            (true, false) => Cause::NoneLeft,
            (true, true) => Cause::NoRoom,
        };
        let accepted = waived || fraction >= self.cold.minimum[row] - TOLERANCE;
        let limit = Limit { resource: route.resource, cause };
        let fraction = if accepted { fraction } else { 0.0 };
        (fraction, Outcome::new(accepted, fraction, Some(limit)))
    }

    /// The largest fraction that the containers allow a request, and the step that limits it.
    fn find_limiting_step(&mut self, compiled: &CompiledRequest) -> (f64, usize) {
        let (mut fraction, mut limiting_step) = (1.0, 0);
        let (mut need, mut previous) = (0.0, None);
        for step in to_range(compiled.steps) {
            let (Route { resource, verb, .. }, amount) =
                (self.tiers.routes[step], self.amounts[step]);
            if amount == 0.0 || verb == Verb::ProduceAndVent as u8 {
                continue;
            }
            // Modes nest and come narrowest first, so each has to hold the demand so far.
            let same = previous.replace((resource, verb)) == Some((resource, verb));
            need = if same { need + amount } else { amount };
            let available = match verb != Verb::Consume as u8 {
                true => self.tiers.get_available::<true>(step, need),
                false => self.tiers.get_available::<false>(step, need),
            };
            if available < need && available / need < fraction {
                (fraction, limiting_step) = (available / need, step);
            }
        }
        (fraction, limiting_step)
    }

    /// Any request. Sets `counted` if it counts toward a total.
    #[inline(never)]
    fn run_general(&mut self, compiled: &CompiledRequest, counted: &mut bool) -> (f64, Outcome) {
        let (allowed, limiting_step) = self.find_limiting_step(compiled);
        let (mut fraction, mut outcome) =
            self.make_outcome(compiled.row, allowed, limiting_step, false);
        self.stop_venting(compiled);
        if compiled.form == form::COUNTED {
            *counted = self.count_totals(compiled, allowed, &mut fraction, &mut outcome);
        }
        if fraction == 0.0 {
            return (fraction, outcome);
        }
        let (mut demand, mut previous) = (0.0, None);
        for step in to_range(compiled.steps) {
            let (route, amount) = (self.tiers.routes[step], fraction * self.amounts[step]);
            if amount == 0.0 {
                continue;
            }
            demand = if previous.replace(route.resource) == Some(route.resource) {
                demand + amount
            } else {
                amount
            };
            let slack = if fraction < 1.0 { demand * ROUNDING_RESIDUE } else { 0.0 };
            let unmoved = match route.fills() {
                true => self.tiers.move_units::<true>(step, amount, slack),
                false => self.tiers.move_units::<false>(step, amount, slack),
            };
            if route.vents() {
                self.vented[step] = unmoved;
                self.cold.venting[compiled.row] += unmoved;
            }
        }
        (fraction, outcome)
    }

    fn stop_venting(&mut self, compiled: &CompiledRequest) {
        if let Some(vented) = self.vented.get_mut(to_range(compiled.steps)) {
            vented.fill(0.0);
            self.cold.venting[compiled.row] = 0.0;
        }
    }

    /// Caps a request by what is left of its totals and counts this tick toward them. Returns whether
    /// any has moved on.
    fn count_totals(
        &mut self,
        compiled: &CompiledRequest,
        allowed: f64,
        fraction: &mut f64,
        outcome: &mut Outcome,
    ) -> bool {
        let counters =
            self.sources[to_range(compiled.steps)].iter().filter(|source| source.counts != 0);
        let Commands { rate, left, shape, .. } = &mut *self.commands;
        let units = |source: &Source| {
            (usize::from(source.command), source.units(rate, self.areas, self.seconds))
        };
        let counters = counters.map(units).filter(|counter| counter.1 > 0.0);
        let caps = counters.clone().map(|(command, units)| (left[command] / units, command));
        let Some((cap, command)) = caps.min_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
        let reached = cap <= allowed * (1.0 + TOLERANCE);
        if reached {
            *fraction = cap.min(allowed);
            let limit = Limit { resource: shape[command].resource, cause: Cause::Total };
            *outcome = Outcome::new(true, *fraction, Some(limit));
            (self.cold.active[compiled.row], left[command]) = (0, 0.0);
            self.event_buffer.push_total_reached(compiled.row);
        }
        counters.for_each(|(command, units)| {
            left[command] = (left[command] - *fraction * units).max(0.0)
        });
        reached || *fraction > 0.0
    }
}
