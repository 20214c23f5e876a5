//! Ruling out what a window has not seen.
//!
//! That a request never ran in a window does not show that it never will: a rare coincidence of
//! other cycles may let it. So an average is trusted only if each such request has an instruction
//! that cannot be met even when every cycle is at its best for it at once. The bound comes from
//! taking the most that the instruction could find through one tick, in interval arithmetic.
//!
//! An instruction's *availability* is the stock that it reaches if it draws, and the room if it fills.

use super::statistics::{VariableStatistics, WindowStatistics};
use super::trend::VariableRange;
use super::tuning::{FIXED_POINT_ITERATIONS, MIN_UNSEEN_SWINGS, NEGLIGIBLE_FRACTION, SEEN_CYCLES};
use crate::flow::{Flow, Term, Variables};
use crate::storage::mix_hash;
use std::cell::Cell;

/// The availability of one instruction at the ends of a window's ticks, in units.
#[derive(Default)]
struct Observation {
    low: f64,
    high: f64,
    capacity: f64,
    /// How far beyond `low` and `high` cycles that have not yet coincided could take it.
    margin: f64,
    /// Pipes also write it.
    is_piped: bool,
}

/// How the containers of another instruction lie relative to those of the one being bounded.
#[derive(Clone, Copy)]
struct Overlap {
    is_subset: bool,
    is_superset: bool,
}

pub(super) struct AvailabilityAnalysis<'s> {
    pub(super) flow: &'s Flow,
    pub(super) variables: &'s Variables<'s>,
    pub(super) statistics: &'s WindowStatistics<'s>,
    pub(super) ranges: &'s [VariableRange],
    /// By term, a cache of [`AvailabilityAnalysis::is_always_met`]. It starts as `None`.
    pub(super) always_met: &'s [Cell<Option<bool>>],
}

impl AvailabilityAnalysis<'_> {
    /// A hash of the instructions that block the requests that never ran, or `None` if one of those
    /// might yet run. With `rules_out_shortages`, also `None` if one that was never short might be.
    pub(super) fn find_blockers(&self, rules_out_shortages: bool) -> Option<u64> {
        let mut hash = 0;
        for (flow, &row) in self.variables.requests.iter().enumerate() {
            let fractions = self.statistics.get_flow(flow);
            let mut terms = self.variables.iter_limiting_terms(flow);
            if fractions.is_always_zero() && self.flow.is_running(row) {
                hash = mix_hash(hash, terms.find(|&term| self.is_never_met(term))? as u64);
            } else if rules_out_shortages && fractions.is_always_full() {
                terms.all(|term| self.is_always_met(term)).then_some(())?;
            }
        }
        Some(hash)
    }

    fn get_fractions(&self, term: &Term) -> &VariableStatistics {
        self.statistics.get_flow(term.flow as usize)
    }

    /// The availability below which `term` keeps its request from running at all, per unit of need.
    fn get_minimum(&self, term: &Term) -> f64 {
        let minimum = self.flow.get_minimum(self.variables.requests[term.flow as usize]);
        // As in a tick, a request that misses its minimum by no more than rounding runs.
        if term.vents { 0.0 } else { (minimum - NEGLIGIBLE_FRACTION).max(0.0) }
    }

    /// The instructions of requests that ran, in order, that share a container with `target`.
    fn iter_overlapping<'t>(
        &'t self,
        target: &'t Term,
    ) -> impl Iterator<Item = (&'t Term, Overlap)> {
        let count_stocks = |term| self.variables.iter_reached(self.flow, term).map(|run| run.len());
        let target_count: usize = count_stocks(target).sum();
        let candidates = self.variables.terms.iter().filter(|term| {
            term.supply == target.supply
                && self.variables.is_instruction(term)
                && !self.get_fractions(term).is_always_zero()
        });
        candidates.filter_map(move |term| {
            let mut shared_count = 0;
            for run in self.variables.iter_reached(self.flow, term) {
                for other in self.variables.iter_reached(self.flow, target) {
                    shared_count += (run.start.max(other.start)..run.end.min(other.end)).len();
                }
            }
            let is_subset = shared_count == count_stocks(term).sum();
            let overlap = Overlap { is_subset, is_superset: shared_count == target_count };
            (shared_count > 0).then_some((term, overlap))
        })
    }

    fn observe(&self, target: &Term) -> Observation {
        let (mut observation, mut swing) = (Observation::default(), 0.0);
        for index in self.variables.iter_reached(self.flow, target).flatten() {
            let (stock, [low, high]) =
                (&self.variables.stocks[index], self.statistics.get_level_range(index));
            let [low, high] = match target.units > 0.0 {
                true => [stock.capacity - high, stock.capacity - low],
                false => [low, high],
            };
            observation.low += low;
            observation.high += high;
            observation.capacity += stock.capacity;
            observation.is_piped |= stock.is_piped;
            swing += self.ranges[index].swing;
        }
        if swing > 0.0 {
            let overlapping = self.iter_overlapping(target);
            let varying = overlapping.filter(|(term, _)| self.get_fractions(term).is_varying());
            let cycle_count = varying.count() + usize::from(observation.is_piped);
            let unseen_cycles = (cycle_count as f64 - SEEN_CYCLES).max(0.0);
            observation.margin = swing * (unseen_cycles + MIN_UNSEEN_SWINGS);
        }
        observation
    }

    /// Whether the instruction finds its whole need in every tick.
    fn is_always_met(&self, index: usize) -> bool {
        self.always_met[index].get().unwrap_or_else(|| {
            let target = &self.variables.terms[index];
            let observation = self.observe(target);
            let need = self.variables.sum_need(index) * (1.0 - NEGLIGIBLE_FRACTION);
            let mut low = (observation.low - observation.margin).max(0.0);
            let demand = self.variables.demands[target.supply as usize];
            if low < demand[usize::from(target.units > 0.0)] {
                let overlapping = self.iter_overlapping(target);
                for (term, overlap) in overlapping.take_while(|(term, _)| term.flow < target.flow) {
                    let (units, fractions) = (term.units.abs(), self.get_fractions(term));
                    if (term.units > 0.0) == (target.units > 0.0) {
                        low = (low - units * fractions.high).max(0.0);
                    } else if overlap.is_subset {
                        low = (low + units * fractions.low).min(observation.capacity);
                    }
                }
            }
            self.always_met[index].set(Some(low >= need));
            low >= need
        })
    }

    /// Whether nothing but `term` can keep its request from running in full.
    fn is_sole_limit(&self, term: &Term) -> bool {
        self.variables.iter_limiting_terms(term.flow as usize).all(|index| {
            let other = &self.variables.terms[index];
            let is_independent =
                other.supply != term.supply || self.get_fractions(term).is_always_full();
            other.step == term.step || is_independent && self.is_always_met(index)
        })
    }

    /// The most that is available to `target` at its turn and at the end of a tick that starts with
    /// at most `high`.
    fn bound_tick(&self, target: &Term, mut high: f64, capacity: f64) -> [f64; 2] {
        let mut at_turn = None;
        for (term, overlap) in self.iter_overlapping(target) {
            if term.flow > target.flow {
                at_turn.get_or_insert(high);
            }
            let units = term.units.abs();
            if (term.units > 0.0) != (target.units > 0.0) {
                let fractions = self.get_fractions(term);
                let max_fraction = if fractions.is_varying() { 1.0 } else { fractions.high };
                high = (high + units * max_fraction).min(capacity);
            } else if self.is_sole_limit(term) {
                // It is refused only below its minimum, and otherwise takes its need or all there is.
                let refused = high.min(self.get_minimum(term) * units);
                let is_full = self.get_fractions(term).high >= 1.0 - NEGLIGIBLE_FRACTION;
                if overlap.is_subset && overlap.is_superset {
                    high = (high - units).max(refused);
                } else if overlap.is_superset && !is_full && !term.vents {
                    high = refused;
                } else if overlap.is_subset && !term.vents {
                    high = (high - units * self.get_fractions(term).low).max(0.0);
                }
            }
        }
        [at_turn.unwrap_or(high), high]
    }

    /// Whether the instruction blocked its request in the last tick, and no cycle affects it.
    fn is_steady_blocker(&self, index: usize) -> bool {
        let target = &self.variables.terms[index];
        let row = self.variables.requests[target.flow as usize];
        let is_steady = |target: &Term| {
            self.observe(target).margin == 0.0
                && self.iter_overlapping(target).all(|(term, _)| {
                    let (fractions, is_gain) =
                        (self.get_fractions(term), term.units * target.units < 0.0);
                    let may_pause = fractions.is_always_full() && !self.is_sole_limit(term);
                    !fractions.is_varying() && (is_gain || !may_pause)
                })
        };
        // A status names the resource that was short, and not which of the request's steps.
        let terms = self.variables.iter_limiting_terms(target.flow as usize);
        let mut terms = terms.map(|index| &self.variables.terms[index]);
        self.flow.is_short_of(row, target.step as usize)
            && terms.all(|term| term.supply != target.supply || is_steady(term))
    }

    /// Whether the instruction finds too little for its request to run, in every tick.
    fn is_never_met(&self, index: usize) -> bool {
        let target = &self.variables.terms[index];
        let Observation { high, capacity, margin, is_piped, .. } = self.observe(target);
        if margin == 0.0 && self.is_steady_blocker(index) {
            return true;
        }
        let threshold =
            self.variables.sum_need(index) * self.get_minimum(target).max(NEGLIGIBLE_FRACTION);
        if self.bound_tick(target, (high + margin).min(capacity), capacity)[0] <= threshold {
            return true;
        }
        // A level that no tick can end above, if it starts below it, needs no margin.
        let mut invariant = high;
        for _ in 0..if is_piped { 0 } else { FIXED_POINT_ITERATIONS } {
            let [at_turn, at_end] = self.bound_tick(target, invariant, capacity);
            if at_end <= invariant {
                return at_turn <= threshold;
            }
            invariant = at_end;
        }
        false
    }
}
