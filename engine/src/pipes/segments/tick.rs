//! One tick of the segment model: read the stores, solve the flows, and write the stores level.

use super::plan::{END_STORE, PIPE_STORE, SOURCE, System, TARGET, kind};
use super::solver::{Node, ROUNDING, Solver};
use super::{SegmentModel, Stores};
use crate::model::{ContainerRow, Containers, THOUSANDTHS_PER_UNIT, convert_to_units};
use crate::pipes::table::Fittings;
use crate::storage::to_range;

/// The relative difference up to which a store of an unchanged segment counts as level. Rewriting it
/// would only add rounding error, and wake the requests that use it.
const LEVEL_TOLERANCE: f64 = 1e-13;

/// The stores of one segment.
struct SegmentStores<'a> {
    rows: &'a [[ContainerRow; 2]],
    containers: &'a mut Containers,
    /// Thousandths, at [`END_STORE`] and [`PIPE_STORE`].
    amounts: &'a mut [f64; 2],
    capacities: [f64; 2],
}

impl SegmentStores<'_> {
    #[inline]
    fn read(&self, node: &mut Node) {
        let get_own = |store: usize| {
            let (amount, capacity) = (self.amounts[store], self.capacities[store]);
            [amount, capacity - amount, capacity].map(convert_to_units)
        };
        let [mut stored, mut free, mut capacity] = get_own(END_STORE);
        for &[row, _] in self.rows {
            let amount = self.containers.get_amount(row);
            stored += amount.stored;
            free += amount.capacity - amount.stored;
            capacity += amount.capacity;
        }
        let [pipe_stored, pipe_free, pipe_capacity] = get_own(PIPE_STORE);
        (node.container_stored, node.container_free) = (stored, free);
        (node.available, node.capacity) =
            ([stored + pipe_stored, free + pipe_free], [capacity, pipe_capacity]);
    }

    /// Adds the node's net flow. The containers fill first, all to the same fraction.
    #[inline]
    fn write(&mut self, node: &Node) {
        let (pipe_amount, pipe_capacity) = (self.amounts[PIPE_STORE], self.capacities[PIPE_STORE]);
        let arrival = convert_to_units(pipe_amount) + node.net_flow;
        let (total, new_pipe_amount) = if node.compute_violation(SOURCE) >= -node.tolerance {
            (0.0, 0.0)
        } else if node.compute_violation(TARGET) >= -node.tolerance {
            (node.capacity[0], pipe_capacity)
        } else if arrival < node.container_free - node.tolerance {
            (node.container_stored + arrival, 0.0)
        } else if arrival <= node.container_free + node.tolerance {
            (node.capacity[0], 0.0)
        } else {
            let change = (node.net_flow - node.container_free) * THOUSANDTHS_PER_UNIT;
            (node.capacity[0], (pipe_amount + change).clamp(0.0, pipe_capacity))
        };
        self.amounts[PIPE_STORE] = new_pipe_amount;

        let (is_full, is_unchanged) = (total >= node.capacity[0], total == node.container_stored);
        let compute_amount = |stored: f64, capacity: f64| {
            let level = (total * (capacity / node.capacity[0])).min(capacity);
            match () {
                () if is_full => capacity,
                () if is_unchanged && (stored - level).abs() <= LEVEL_TOLERANCE * level => stored,
                () => level,
            }
        };
        for &[row, _] in self.rows {
            let amount = self.containers.get_amount(row);
            self.containers.set_stored(row, compute_amount(amount.stored, amount.capacity));
        }
        if self.capacities[END_STORE] > 0.0 {
            let [stored, capacity] =
                [self.amounts[END_STORE], self.capacities[END_STORE]].map(convert_to_units);
            let amount = compute_amount(stored, capacity);
            if amount != stored || is_full {
                self.amounts[END_STORE] = amount / capacity * self.capacities[END_STORE];
            }
        }
    }
}

impl Node {
    /// The units by which it would end below 0 (`SOURCE`) or above its capacity (`TARGET`).
    #[inline]
    pub(super) fn compute_violation(&self, side: usize) -> f64 {
        (if side == SOURCE { -self.net_flow } else { self.net_flow }) - self.available[side]
    }
}

impl Solver<'_> {
    /// Writes every flow of a system, and each segment's net flow.
    fn solve_system(&mut self, system: &System) {
        if system.edges[0] == system.edges[1] {
            return self.sum_flows(system);
        }
        self.solve_pumps(system);
        self.complete_flows(system);
        let is_violated = |node: &Node| {
            node.compute_violation(SOURCE).max(node.compute_violation(TARGET)) > node.tolerance
        };
        if self.nodes[to_range(system.segments)].iter().any(is_violated) {
            for side in [SOURCE, TARGET] {
                self.repair_flows(system, side);
                self.sum_flows(system);
            }
            let valves = to_range(system.edges).filter(|&edge| self.edges[edge].is_valve());
            valves.for_each(|valve| self.flows[valve] = 0.0);
            self.complete_flows(system);
        }
    }

    /// Adds the valves' flows, which are 0, to those of the pumps.
    fn complete_flows(&mut self, system: &System) {
        self.sum_flows(system);
        if to_range(system.clusters).len() < to_range(system.segments).len() {
            self.level_clusters(system);
            self.sum_flows(system);
        }
    }

    fn sum_flows(&mut self, system: &System) {
        for node in &mut self.nodes[to_range(system.segments)] {
            (node.net_flow, node.tolerance) = (0.0, 0.0);
        }
        let edges =
            self.edges[to_range(system.edges)].iter().zip(&self.flows[to_range(system.edges)]);
        for (edge, &flow) in edges.filter(|(_, flow)| **flow > 0.0) {
            for (end, change) in edge.ends.into_iter().zip([-flow, flow]) {
                let node = &mut self.nodes[end as usize];
                node.net_flow += change;
                node.tolerance += ROUNDING * flow;
                if edge.is_valve() {
                    node.tolerance = node.tolerance.max(node.valve_tolerance);
                }
            }
        }
    }
}

impl SegmentModel {
    /// `get_power` gives this tick's power, from 0 to 1, of a request's row.
    #[inline]
    pub(in crate::pipes) fn tick(
        &mut self,
        (fittings, containers): (&mut Fittings, &mut Containers),
        get_power: impl Fn(usize) -> f64,
        seconds: f64,
    ) {
        if self.plan.systems.is_empty() {
            return;
        }
        let rates = &*fittings.rate;
        for (limit, edge) in self.buffers.limits.iter_mut().zip(self.plan.edges.iter()) {
            *limit = match edge.kind {
                kind::PUMP => rates[edge.fitting] * seconds,
                kind::POWERED_PUMP => {
                    rates[edge.fitting] * get_power(edge.request.into()) * seconds
                }
                _ => 0.0,
            };
        }
        self.move_fluids(containers, |solver, system| solver.solve_system(system));
        let flow_rates = &mut *fittings.flow_rate;
        self.plan.pumps.iter().for_each(|&row| flow_rates[row] = 0.0);
        let edges = self.plan.edges.iter().zip(self.buffers.flows.iter());
        for (edge, flow) in edges.filter(|(edge, _)| edge.kind != kind::CONTAINER_INLET) {
            flow_rates[edge.fitting] += flow / seconds;
        }
    }

    /// Levels the two sides of each valve that was open in the last tick. An extrapolation moves them
    /// separately, and the rounding error between them would close the valve or cause a surge.
    pub(crate) fn level_open_valves(&mut self, containers: &mut Containers) {
        if self.plan.clusters.len() < self.plan.segments.len() {
            self.move_fluids(containers, |solver, system| solver.level_open_valves(system));
        }
    }

    /// Reads each system's stores, has `solve` write its net flows, and applies them.
    fn move_fluids(&mut self, containers: &mut Containers, solve: impl Fn(&mut Solver, &System)) {
        let (mut solver, rows) =
            (Solver::new(&self.plan, &mut self.buffers), &*self.plan.containers);
        let Stores { amount, capacity } = &mut self.stores;
        let (amounts, capacities) = (amount.as_chunks_mut().0, capacity.as_chunks().0);
        for system in self.plan.systems.iter() {
            for is_solved in [false, true] {
                for segment in to_range(system.segments) {
                    let mut stores = SegmentStores {
                        rows: &rows[to_range(solver.segments[segment].containers)],
                        containers,
                        amounts: &mut amounts[segment],
                        capacities: capacities[segment],
                    };
                    let node = &mut solver.nodes[segment];
                    if is_solved { stores.write(node) } else { stores.read(node) }
                }
                if !is_solved {
                    solve(&mut solver, system);
                }
            }
        }
    }
}
