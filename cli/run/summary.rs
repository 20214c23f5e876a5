//! The text output of `run`. The most significant rows come first, and similar rows are merged.

use crate::inspect::{
    ContainerInfo, find_tiered, list_containers, list_priorities, read_routing_by_part,
};
use crate::recording::{EventLog, InitialState};
use crate::text::{
    Labelled, Table, clear_residue, format_duration, format_labels, format_number, format_percent,
    format_quantity, group_by_key, print_paragraph,
};
use anyhow::Result;
use std::collections::BTreeMap;
use std::io::Write;
use ullage_engine::{ResourceId, VesselId};
use ullage_formats::Scenario;

/// Up to this many rows are listed one by one.
pub(super) const MAX_UNMERGED_ROWS: usize = 12;
/// Up to this many vessels each get their own tables.
const MAX_SEPARATE_VESSELS: usize = 3;

pub struct Summary<'a> {
    pub scenario: &'a mut Scenario,
    pub start: &'a InitialState,
    pub all: bool,
}

impl Summary<'_> {
    pub fn print_heading(&self, out: &mut impl Write) -> Result<()> {
        let world = &self.scenario.world;
        let ticks =
            format_quantity((world.clock().ticks - self.start.clock.ticks) as usize, "tick");
        let (from, to) = (format_duration(self.start.clock.time()), format_duration(world.time()));
        Ok(print_paragraph(
            out,
            &format!(
                "Ran {ticks} of {}, from {from} to {to}.",
                format_duration(world.clock().tick)
            ),
        )?)
    }

    pub fn print_events(&self, event_log: &EventLog, out: &mut impl Write) -> Result<()> {
        Table::new(&[">Time", "What happened"], self.all)
            .add_rows(
                event_log.summarize(if self.all { usize::MAX } else { Table::MAX_ROWS }),
                |entry| entry.format_cells(self.scenario),
            )
            .print(out)?;
        if let Some(repeats) = event_log.describe_repeats(self.scenario) {
            print_paragraph(out, &format!("  {repeats}"))?;
        }
        Ok(())
    }

    /// Tables for `selected` that vessel, or else for the first and for the rest.
    pub fn print_vessels(
        &mut self,
        selected: Option<VesselId>,
        out: &mut impl Write,
    ) -> Result<()> {
        let vessels =
            selected.map_or_else(|| self.scenario.world.vessels().to_vec(), |one| vec![one]);
        let separate =
            if self.all || vessels.len() <= MAX_SEPARATE_VESSELS { vessels.len() } else { 1 };
        let (separate, merged) = vessels.split_at(separate);
        for group in separate.chunks(1).chain([merged]).filter(|group| !group.is_empty()) {
            let containers = self.print_totals(group, out)?;
            self.print_containers(group, &containers, out)?;
            self.print_requests(group, out)?;
            self.print_fittings(group, out)?;
        }
        Ok(())
    }

    /// Prints the size of some vessels and what they hold together, and returns their containers.
    pub fn print_totals(
        &mut self,
        vessels: &[VesselId],
        out: &mut impl Write,
    ) -> Result<Vec<ContainerInfo>> {
        let world = &mut self.scenario.world;
        let (mut all_containers, mut parts, mut mass) = (Vec::new(), 0, 0.0);
        // Units at the start, now, at most, and in pipes.
        let mut sums = BTreeMap::<ResourceId, [f64; 4]>::new();
        for &vessel in vessels {
            all_containers.extend(list_containers(world, vessel)?);
            parts += world.parts(vessel)?.len();
            mass += world.mass(vessel)?.total;
            for fitting in world.fittings(vessel)?.to_vec() {
                for fluid in world.get_fluid_amounts(fitting)? {
                    sums.entry(fluid.resource).or_default()[3] += fluid.amount / 1000.0;
                }
            }
        }
        for container in &all_containers {
            let [start, now, capacity, _] = sums.entry(container.def.resource).or_default();
            *start += self.start.stored[&container.id];
            *now += container.get_displayed_units();
            *capacity += container.def.capacity;
        }
        let title = match vessels {
            [vessel] => vessel.format_label(self.scenario),
            _ => format!(
                "{} ({})",
                format_quantity(vessels.len(), "other vessel"),
                format_labels(vessels, 2, self.scenario)
            ),
        };
        let mass = if mass > 0.0 { format!(", {} kg", format_number(mass)) } else { String::new() };
        print_paragraph(out, &format!("\n{title}: {}{mass}", format_quantity(parts, "part")))?;
        Table::new(&["Resource", ">At start", ">Now", ">Capacity", ">Full", ">In pipes"], self.all)
            .add_rows(sums, |(resource, [start, now, capacity, piped])| {
                let held = |text: String| if capacity > 0.0 { text } else { String::new() };
                [
                    resource.format_label(self.scenario),
                    held(format_number(start)),
                    held(format_number(now)),
                    held(format_number(capacity)),
                    held(format_percent(now / capacity)),
                    if piped > 0.0 { format_number(piped) } else { String::new() },
                ]
            })
            .print(out)?;
        Ok(all_containers)
    }

    fn print_containers(
        &mut self,
        vessels: &[VesselId],
        containers: &[ContainerInfo],
        out: &mut impl Write,
    ) -> Result<()> {
        let routing = read_routing_by_part(&mut self.scenario.world, vessels)?;
        let tiered = find_tiered(list_priorities(&mut self.scenario.world, vessels)?.into_iter());
        let (scenario, start) = (&*self.scenario, self.start);
        let should_merge = !self.all && containers.len() > MAX_UNMERGED_ROWS;
        // Up to 10 times `Table::MAX_ROWS` containers, only those of one category merge. Above
        // that, all with the same change do.
        let by_category = should_merge && containers.len() <= 10 * Table::MAX_ROWS;
        let keyed = containers.iter().map(|container| {
            let (before, now) = (start.stored[&container.id], container.get_displayed_units());
            let is_near = |units: f64| clear_residue(now - units, container.def.capacity) == 0.0;
            let change = match () {
                () if is_near(before) => Change::None,
                () if now == 0.0 => Change::Drained,
                () if is_near(container.def.capacity) => Change::Filled,
                () if now < before => Change::Fell,
                () => Change::Rose,
            };
            let category = by_category.then(|| container.part.get_category(scenario));
            let vessel =
                scenario.world.part_place(container.part).map(|part_indices| part_indices.vessel);
            let has_tiers =
                vessel.is_ok_and(|vessel| tiered.contains(&(vessel, container.def.resource)));
            let priority =
                std::cmp::Reverse(has_tiers.then_some(routing[&container.part].priority));
            let unique_key = (!should_merge).then_some(container.id);
            (
                (
                    change,
                    priority,
                    container.def.resource,
                    container.def.locked,
                    category,
                    unique_key,
                ),
                container,
            )
        });
        let mut rows = group_by_key(keyed);
        if should_merge {
            rows.sort_by_key(|((change, priority, ..), _)| (*change, *priority));
        }
        Table::new(
            &["Containers of", "Resource", ">Priority", ">At start", ">Now", ">Capacity", ""],
            self.all,
        )
        .add_rows(rows, |((change, priority, resource, locked, ..), containers)| {
            let sum = |get_units: &dyn Fn(&ContainerInfo) -> f64| {
                format_number(containers.iter().map(|container| get_units(container)).sum())
            };
            [
                format_labels(
                    &containers.iter().map(|container| container.part).collect::<Vec<_>>(),
                    1,
                    scenario,
                ),
                resource.format_label(scenario),
                priority.0.map_or(String::new(), |priority| priority.to_string()),
                sum(&|container| start.stored[&container.id]),
                sum(&ContainerInfo::get_displayed_units),
                sum(&|container| container.def.capacity),
                match change {
                    _ if locked => "locked",
                    Change::Drained => "drained",
                    Change::Filled => "filled",
                    _ => "",
                }
                .into(),
            ]
        })
        .print(out)?;
        Ok(())
    }

    pub fn print_fittings(&mut self, vessels: &[VesselId], out: &mut impl Write) -> Result<()> {
        super::fittings::print_fittings(self.scenario, vessels, self.all, out)
    }
}

/// The change in a container's amount, most significant first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Change {
    Drained,
    Filled,
    Fell,
    Rose,
    None,
}
