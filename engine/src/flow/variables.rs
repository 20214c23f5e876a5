//! Some groups as a list of variables, which extrapolation reads and advances.

use super::Flow;
use super::groups::FlowSizes;
use super::requests::RequestRow;
use super::status::Outcome;
use crate::ids::ResourceId;
use crate::model::Containers;
use crate::storage::{finalize_hash, to_range};
use bumpalo::{Bump, collections::Vec as BumpVec};
use std::ops::Range;

/// Fractions up to here may be no more than rounding.
pub(crate) const NEGLIGIBLE_FRACTION: f64 = 1e-9;

/// An amount that is one variable: a pool, one container of a pool that the pressure model uses, or
/// an own store of the segment model.
#[derive(Clone)]
pub(crate) struct StockVariable {
    pub(crate) slots: Range<usize>,
    pub(crate) capacity: f64,
    /// An index into [`Variables::demands`].
    pub(crate) supply: usize,
    /// Pipes write it.
    pub(crate) is_piped: bool,
    pub(crate) kind: StockKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StockKind {
    Pool(u32),
    Container,
    /// An index into the segment model's linear stores. These come last, and have no slots.
    PipeStore(u32),
}

impl StockVariable {
    pub(crate) fn is_one_container(&self) -> bool {
        self.kind == StockKind::Container
    }
}

/// What one flow adds to one supply in a tick, per unit of that flow.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub(crate) units: f64,
    pub(crate) flow: u32,
    pub(crate) supply: u32,
    pub(crate) step: u32,
    /// Its step throws away what does not fit, and so never limits its request.
    pub(crate) vents: bool,
}

/// A command with a total, which falls by `units` in a tick at the full rate.
#[derive(Clone, Copy)]
struct Total {
    units: f64,
    flow: usize,
    command: usize,
}

/// Some groups as variables. The *flows* are each running request's fraction, then the units that
/// each venting step throws away in a tick.
#[derive(Default)]
pub(crate) struct Variables<'a> {
    pub(crate) stocks: &'a [StockVariable],
    pub(crate) requests: &'a [RequestRow],
    vents: &'a [(u32, RequestRow)],
    pub(crate) terms: &'a [Term],
    /// By request, where its terms start, and then where the last one's end.
    first_terms: &'a [u32],
    totals: &'a [Total],
    /// By supply: units drawn and units filled in a tick, if every request had its full rate.
    pub(crate) demands: &'a [[f64; 2]],
}

impl Variables<'_> {
    /// The most scratch that the variables of all of a vessel's groups take, with that many
    /// containers in pools that pipes use. A list that grows leaves up to three times its size behind.
    pub(crate) fn count_max_bytes(sizes: &FlowSizes, piped: usize) -> usize {
        let per_step =
            2 * size_of::<Term>() + size_of::<(u32, RequestRow)>() + 4 * size_of::<Total>();
        4 * (sizes.pools + piped + 4 * sizes.groups) * size_of::<StockVariable>()
            + sizes.steps * per_step
            + (sizes.requests + sizes.groups + 1) * (size_of::<RequestRow>() + size_of::<u32>())
            + sizes.supplies * size_of::<[f64; 2]>()
    }

    /// Whether no resource is both drawn and filled, so that every amount moves one way.
    pub(crate) fn are_one_way(&self) -> bool {
        self.demands.iter().all(|demand| demand.contains(&0.0))
    }

    /// Whether a term is a request's instruction, and not what one throws away.
    pub(crate) fn is_instruction(&self, term: &Term) -> bool {
        (term.flow as usize) < self.requests.len()
    }

    /// The indices of the terms that can limit the request whose flow has that index.
    pub(crate) fn iter_limiting_terms(&self, flow: usize) -> impl Iterator<Item = usize> + Clone {
        let indices = self.first_terms[flow] as usize..self.first_terms[flow + 1] as usize;
        indices.filter(|&index| !self.terms[index].vents && self.terms[index].units != 0.0)
    }

    /// The units that a limiting term has to find: its own, and those of its request's narrower
    /// instructions on the same resource in the same direction.
    pub(crate) fn sum_need(&self, index: usize) -> f64 {
        let term = &self.terms[index];
        let earlier = self.iter_limiting_terms(term.flow as usize).filter(|&other| other <= index);
        let is_alike =
            |other: &&Term| other.supply == term.supply && other.units * term.units > 0.0;
        earlier
            .map(|other| &self.terms[other])
            .filter(is_alike)
            .map(|other| other.units.abs())
            .sum()
    }

    /// The runs of stocks that a term's step reaches.
    pub(crate) fn iter_reached(
        &self,
        flow: &Flow,
        term: &Term,
    ) -> impl Iterator<Item = Range<usize>> {
        let find_stock =
            |slot: usize| self.stocks.partition_point(|stock| stock.slots.start < slot);
        let runs =
            flow.iter_reached_pools(term.step as usize).map(|pools| flow.get_slot_range(pools));
        runs.map(move |slots| find_stock(slots.start)..find_stock(slots.end))
    }

    pub(crate) fn count_flows(&self) -> usize {
        self.requests.len() + self.vents.len()
    }
}

impl Flow {
    /// Lists the variables of some groups. `piped` is by pool, or empty. `pipe_stores` has the
    /// resource and capacity of each linear store.
    pub(crate) fn list_variables<'a>(
        &self,
        groups: &[u16],
        (containers, areas): (&Containers, &[f64]),
        (piped, pipe_stores): (&[bool], impl ExactSizeIterator<Item = (ResourceId, f64)>),
        seconds: f64,
        scratch: &'a Bump,
    ) -> Variables<'a> {
        let (steps, pools) = (&self.steps, &self.pools);
        let groups = groups.iter().map(|&group| steps.groups[usize::from(group)]);
        let (routes, sources) = (&*steps.route, &*steps.source);
        let (runs, capacities) = (&*self.requests.runs, &*pools.capacity);

        let supplies = groups.clone().flat_map(|group| to_range(group.supplies));
        // A last supply stands for the fluids that only pipes hold.
        let supply_count = supplies.clone().count();
        let demands = scratch
            .alloc_slice_fill_copy(supply_count + usize::from(pipe_stores.len() > 0), [0.0; 2]);
        let mut stocks = BumpVec::new_in(scratch);
        for (supply, index) in supplies.clone().enumerate() {
            let supply_pools = self.get_pool_range(&pools.supplies[index..=index]);
            stocks.reserve(supply_pools.len());
            for pool in supply_pools {
                let slots = self.get_slot_range(pool..pool + 1);
                if piped.get(pool) == Some(&true) {
                    let singles = slots.map(|slot| (slot..slot + 1, containers.capacity[slot]));
                    let singles = singles.filter(|&(_, capacity)| capacity > 0.0);
                    stocks.extend(singles.map(|(slots, capacity)| StockVariable {
                        slots,
                        capacity,
                        supply,
                        is_piped: true,
                        kind: StockKind::Container,
                    }));
                } else {
                    let capacity = capacities[pool];
                    let is_piped = pools
                        .container_groups
                        .has_pool(pools.supplies[index].resource, pools.position[pool]);
                    stocks.push(StockVariable {
                        slots,
                        capacity,
                        supply,
                        is_piped,
                        kind: StockKind::Pool(pool as u32),
                    });
                }
            }
        }
        stocks.extend(pipe_stores.zip(0..).map(|((resource, capacity), index)| {
            let supply =
                supplies.clone().position(|supply| pools.supplies[supply].resource == resource);
            let (slots, supply) = (usize::MAX..usize::MAX, supply.unwrap_or(supply_count));
            StockVariable {
                slots,
                capacity,
                supply,
                is_piped: true,
                kind: StockKind::PipeStore(index),
            }
        }));

        let run_order =
            groups.clone().flat_map(|group| &steps.run_order[to_range(group.run_order)]);
        let running = run_order.filter(|compiled| runs[compiled.row] != 0).count();
        let max_steps: usize = groups.clone().map(|group| to_range(group.steps).len()).sum();
        let max_vents = if steps.vented.is_empty() { 0 } else { max_steps };
        let mut requests = BumpVec::with_capacity_in(running, scratch);
        let mut first_terms = BumpVec::with_capacity_in(running + 1, scratch);
        let mut terms = BumpVec::with_capacity_in(max_steps + max_vents, scratch);
        let mut vents = BumpVec::with_capacity_in(max_vents, scratch);
        let (mut totals, mut first_supply) = (BumpVec::new_in(scratch), 0);
        for group in groups {
            for compiled in steps.run_order[to_range(group.run_order)]
                .iter()
                .filter(|request| runs[request.row] != 0)
            {
                let flow = requests.len();
                requests.push(compiled.row);
                first_terms.push(terms.len() as u32);
                for step in to_range(compiled.steps) {
                    let (route, source) = (&routes[step], &sources[step]);
                    let amount = self.compute_step_amount(step, areas, seconds);
                    let supply = first_supply + u32::from(route.supply - group.supplies[0]);
                    demands[supply as usize][usize::from(route.fills())] += amount;
                    let units = if route.fills() { amount } else { -amount };
                    let term = Term {
                        units,
                        flow: flow as u32,
                        supply,
                        step: step as u32,
                        vents: route.vents(),
                    };
                    terms.push(term);
                    if route.vents() {
                        terms.push(Term {
                            units: -1.0,
                            flow: (running + vents.len()) as u32,
                            ..term
                        });
                        vents.push((step as u32, compiled.row));
                    }
                    if source.counts != 0 {
                        let units = source.units(&self.commands.rate, areas, seconds);
                        totals.push(Total { units, flow, command: source.command.into() });
                    }
                }
            }
            first_supply += to_range(group.supplies).len() as u32;
        }
        first_terms.push(terms.len() as u32);
        Variables {
            first_terms: first_terms.into_bump_slice(),
            stocks: stocks.into_bump_slice(),
            requests: requests.into_bump_slice(),
            vents: vents.into_bump_slice(),
            terms: terms.into_bump_slice(),
            totals: totals.into_bump_slice(),
            demands,
        }
    }

    /// Reads the units in each stock. `get_pipe_store` gives those in a linear store.
    #[inline]
    pub(crate) fn read_levels(
        &self,
        variables: &Variables,
        (containers, get_pipe_store): (&Containers, impl Fn(usize) -> f64),
        levels: &mut [f64],
    ) {
        let (pool_stored, stored) = (&*self.pools.stored, &*containers.stored);
        for (level, stock) in levels.iter_mut().zip(variables.stocks) {
            *level = match stock.kind {
                StockKind::Pool(pool) => pool_stored[pool as usize],
                StockKind::Container => stored[stock.slots.start],
                StockKind::PipeStore(index) => get_pipe_store(index as usize),
            };
        }
    }

    /// Reads the flows of the last tick. Returns a hash of which requests ran in full, which in part,
    /// and what stopped the rest.
    #[inline]
    pub(crate) fn read_flows(&self, variables: &Variables, flows: &mut [f64]) -> u64 {
        let (fractions, outcomes) = (&*self.requests.fraction, &*self.requests.outcome);
        let (requests, vents) = flows.split_at_mut(variables.requests.len());
        let mut hash = 0_u64;
        for (flow, &row) in requests.iter_mut().zip(variables.requests) {
            *flow = fractions[row];
            let outcome = Outcome(outcomes[row]);
            let partial = outcome.accepted() && outcome != Outcome::FULL;
            let class =
                if partial { 2 + u32::from(*flow > NEGLIGIBLE_FRACTION) } else { outcome.0 };
            hash = hash.wrapping_add(finalize_hash(u64::from(row.0) << 32 | u64::from(class)));
        }
        let vented = &*self.steps.vented;
        vents
            .iter_mut()
            .zip(variables.vents)
            .for_each(|(flow, vent)| *flow = vented[vent.0 as usize]);
        hash
    }

    /// Ticks at these mean flows until the last before a total is reached or a request stops.
    pub(crate) fn compute_counter_reach(
        &self,
        variables: &Variables,
        flows: &[f64],
        seconds: f64,
    ) -> f64 {
        let totals = variables.totals.iter().filter(|total| flows[total.flow] * total.units > 0.0);
        let total_reaches = totals.map(|total| {
            (self.commands.left[total.command] - total.units) / (flows[total.flow] * total.units)
        });
        let stalled = variables.requests.iter().zip(flows).filter(|&(&row, &fraction)| {
            fraction <= NEGLIGIBLE_FRACTION && self.is_timing_stop(row)
        });
        let stop_reaches = stalled.map(|(&row, _)| self.get_seconds_to_stop(row) / seconds - 1.0);
        total_reaches.chain(stop_reaches).fold(f64::INFINITY, f64::min)
    }

    /// Counts `ticks` at these mean flows toward what has been served, vented and totalled, and takes
    /// in the containers, which the caller has moved to match.
    pub(crate) fn extrapolate(
        &mut self,
        (groups, variables): (&[u16], &Variables),
        containers: &Containers,
        flows: &[f64],
        ticks: f64,
        seconds: f64,
    ) {
        let (served, vented) = (&mut *self.requests.served, &mut *self.requests.vented);
        let (fractions, vents) = flows.split_at(variables.requests.len());
        variables
            .requests
            .iter()
            .zip(fractions)
            .for_each(|(&row, fraction)| served[row] += fraction * (ticks * seconds));
        variables.vents.iter().zip(vents).for_each(|(vent, units)| vented[vent.1] += units * ticks);
        for (&row, &fraction) in variables.requests.iter().zip(fractions) {
            if fraction <= NEGLIGIBLE_FRACTION && self.is_timing_stop(row) {
                self.advance_stop_timer(row, ticks * seconds);
            }
        }
        for total in variables.totals {
            self.commands.left[total.command] -= flows[total.flow] * total.units * ticks;
        }
        self.resum_pools(groups, containers);
    }
}
