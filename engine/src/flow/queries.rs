//! Queries about what a vessel holds, reaches and uses.

use super::Flow;
use super::pools::Level;
use super::reach::{Span, spans_contain};
use super::tiers::iter_runs_within;
use crate::error::{Result, check_length};
use crate::ids::ResourceId;
use crate::model::{Amount, Containers, FlowMode, PartRow, Parts, compute_container_priority};
use crate::storage::{Directory, Row, Table, to_range};
use std::ops::Range;
use ullage_kernels::flow::LANES;

const WHOLE_VESSEL: Span = [0, u16::MAX];

/// Units per second that a vessel's requests move of one resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct FlowRates {
    /// Made, with what was then thrown away.
    pub produced: f64,
    /// Used.
    pub consumed: f64,
    /// Thrown away.
    pub vented: f64,
}

impl FlowRates {
    /// How fast the requests raise what is stored.
    pub fn net(&self) -> f64 {
        self.produced - self.consumed - self.vented
    }
}

/// How resources get to and from a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Routing {
    /// Parts that reach each other have the same number, and reach only those of lower numbers.
    pub component: u32,
    /// The stage with which it leaves the root, or −1 if it never does.
    pub stage: i32,
    /// Its containers' priority: the highest drains and fills first.
    pub priority: i32,
}

impl Flow {
    /// The runs of slots of a resource's unlocked containers that are laid out within `spans`.
    fn iter_slot_runs<'a>(
        &'a self,
        resource: ResourceId,
        spans: &'a [Span],
    ) -> impl Iterator<Item = Range<usize>> {
        let pools = &self.pools;
        let levels = pools.supply(resource).map_or(&[][..], |supply| pools.get_levels(supply));
        levels.iter().flat_map(move |&Level { pools: [first, end], .. }| {
            let first = pools.first_block[first as usize] as usize * LANES;
            let end = pools.first_block[end as usize] as usize * LANES;
            iter_runs_within(&pools.slot_position[first..end], spans)
                .map(move |run| first + run.start..first + run.end)
        })
    }

    /// Whether `from` reaches `to` by crossfeed and fuel lines.
    pub(crate) fn crossfeeds(&self, from: PartRow, to: PartRow) -> bool {
        spans_contain(
            &self.reach.spans[to_range(self.reach.get_spans(from))],
            self.reach.position[to],
        )
    }

    /// What all containers hold of a resource, locked or not.
    pub(crate) fn sum_vessel_amount(
        &self,
        containers: &Containers,
        resource: ResourceId,
    ) -> Amount {
        let rows = &containers.rows;
        let any_locked = containers.stored.len() > self.pools.slot_position.len();
        let locked = (0..if any_locked { rows.len() } else { 0 })
            .filter(|&row| rows.locked[row] != 0 && rows.resource[row] == resource)
            .map(|row| containers.get_amount(Row::new(row)));
        locked.chain([sum_slots(containers, self.iter_slot_runs(resource, &[WHOLE_VESSEL]))]).sum()
    }

    /// What a request on the part in `row` would reach of a resource in `mode`.
    pub(crate) fn sum_reachable_amount(
        &self,
        (parts, row): (&Parts, PartRow),
        (containers, directory): (&Containers, &Directory),
        (resource, mode): (ResourceId, FlowMode),
    ) -> Amount {
        let groups = &self.pools.container_groups;
        if mode == FlowMode::Part && groups.members.is_empty() {
            let own = containers.find_row(parts.containers[row], resource, directory);
            let unlocked = own.filter(|&row| containers.rows.locked[row] == 0);
            return unlocked.map(|row| containers.get_amount(row)).unwrap_or_default();
        }
        let position = self.reach.position[row];
        let spans = match mode {
            FlowMode::Part => &[[position, position + 1]][..],
            FlowMode::Crossfeed => &self.reach.spans[to_range(self.reach.get_spans(row))],
            FlowMode::Vessel | FlowMode::VesselEven => &[WHOLE_VESSEL],
        };
        let sum_within =
            |spans: &[Span]| sum_slots(containers, self.iter_slot_runs(resource, spans));
        let others = groups.iter_reached_positions(resource, spans);
        others
            .map(|position| sum_within(&[[position, position + 1]]))
            .chain([sum_within(spans)])
            .sum()
    }

    /// `stages` is the stage with which each part leaves.
    pub(crate) fn read_routing(
        &self,
        parts: &Parts,
        stages: &[i32],
        routing: &mut [Routing],
    ) -> Result<()> {
        check_length(parts.len(), routing.len())?;
        for (row, routing) in routing.iter_mut().enumerate() {
            let (component, stage) = (self.reach.component[row].into(), stages[row]);
            let priority = compute_container_priority(stage, parts.priority[row]);
            *routing = Routing { component, stage, priority };
        }
        Ok(())
    }

    pub(crate) fn sum_flow_rates(
        &self,
        resource: ResourceId,
        areas: &[f64],
        tick_seconds: f64,
    ) -> FlowRates {
        let (steps, mut rates) = (&self.steps, FlowRates::default());
        let Some(supply) = self.pools.supply(resource) else { return rates };
        let (routes, sources, fractions) = (&*steps.route, &*steps.source, self.fractions());
        for compiled in
            &steps.run_order[to_range(steps.groups[usize::from(supply.group)].run_order)]
        {
            for step in to_range(compiled.steps).filter(|&step| routes[step].resource == resource) {
                let full_rate =
                    sources[step].units(&self.commands.rate, areas, 1.0) * sources[step].share;
                let sum =
                    if routes[step].fills() { &mut rates.produced } else { &mut rates.consumed };
                *sum += fractions[compiled.row] * full_rate;
                rates.vented += steps.vented.get(step).map_or(0.0, |units| units / tick_seconds);
            }
        }
        rates
    }
}

fn sum_slots(containers: &Containers, slots: impl Iterator<Item = Range<usize>>) -> Amount {
    let run = |run: Range<usize>| Amount {
        stored: containers.stored[run.clone()].iter().sum(),
        capacity: containers.capacity[run].iter().sum(),
    };
    slots.map(run).sum()
}
