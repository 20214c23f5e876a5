//! Pipes with no pressure, lines that will clog and crowded junctions, all judged at the pressures
//! that settle with every pump at full power.

use super::analysis::VesselAnalysis;
use super::batch::ResourceBatch;
use super::finding::{Finding, FindingKind, Subjects};
use super::fluid_graph::{FluidGraph, FluidReach};
use crate::text::{
    format_labels, format_list, format_quantity, get_side_name, group_by_key, select_plural,
};
use ullage_engine::{FittingKind, Head, ResourceId};
use ullage_formats::Scenario;

/// A store sends a third of what it holds by each outlet.
const MAX_SUPPLIED_OUTLETS: usize = 3;

pub(super) fn collect_findings(vessel: &VesselAnalysis, scenario: &Scenario) -> Vec<Finding> {
    let mut findings = vessel.fluid_graph.find_unpressurized_pipes();
    findings.extend(vessel.fluid_graph.find_clogs(vessel, scenario));
    findings.extend(vessel.fluid_graph.find_crowded_junctions());
    findings
}

impl FluidGraph<'_> {
    pub(super) fn build_finding(
        &self,
        kind: FindingKind,
        message: String,
        fittings: &[usize],
    ) -> Finding {
        let cells = fittings.iter().map(|&fitting| self.pipe_graph.defs[fitting].at).collect();
        Finding { kind, message, subjects: Subjects { cells, ..Subjects::default() } }
    }

    fn find_unpressurized_pipes(&self) -> Vec<Finding> {
        let mut driven = vec![false; self.pipe_graph.fittings.len()];
        for (ends, connection) in &self.pipe_graph.connections {
            for (&fitting, port) in ends.iter().zip(connection.ports) {
                driven[fitting] |= port.settled != Head::default();
            }
        }
        for fitting in self.edges.iter().flat_map(|network| network.fittings) {
            // An end needs only an inlet or an outlet; a pipe needs both.
            let is_end = matches!(self.pipe_graph.defs[fitting].kind, FittingKind::End { .. });
            driven[fitting] |=
                is_end || !(self.inlets[fitting].is_empty() || self.outlets[fitting].is_empty());
        }
        let is_unpressurized = |fitting: usize| {
            let kind = self.pipe_graph.defs[fitting].kind;
            !driven[fitting]
                && self.uses_pressure(fitting)
                && matches!(kind, FittingKind::Pipe { .. } | FittingKind::End { head: None, .. })
        };
        let finding = |network: Vec<usize>| {
            let subject = match network[..] {
                [first, .., last] => {
                    format!(
                        "{}, from the {} to the {}",
                        format_quantity(network.len(), "fitting"),
                        self.format_fitting(first),
                        self.format_fitting(last)
                    )
                }
                _ => format!("the {}", self.format_fitting(network[0])),
            };
            self.build_finding(
                FindingKind::NoPressure,
                format!("no pressure or suction reaches {subject}"),
                &network,
            )
        };
        self.pipe_graph.find_networks(is_unpressurized).into_iter().map(finding).collect()
    }

    fn find_crowded_junctions(&self) -> Vec<Finding> {
        let junctions = self.outlets[..self.pipe_graph.fittings.len()].iter().enumerate();
        let finding = |(fitting, outlets): (usize, &Vec<usize>)| {
            let last = &outlets[MAX_SUPPLIED_OUTLETS..];
            let names = last.iter().map(|&index| {
                let edge = &self.edges[index];
                format!(
                    "{} to the {}",
                    get_side_name(edge.service_order.1),
                    self.format_fitting(edge.fittings[1])
                )
            });
            let message = format!(
                "the {} has {} outlets, and the last ({}) {} only what the first three leave",
                self.format_fitting(fitting),
                outlets.len(),
                format_list(names, 3),
                select_plural(last, "gets", "get"),
            );
            self.build_finding(FindingKind::CrowdedJunction, message, &[fitting])
        };
        junctions
            .filter(|&(fitting, outlets)| {
                outlets.len() > MAX_SUPPLIED_OUTLETS && self.uses_pressure(fitting)
            })
            .map(finding)
            .collect()
    }

    /// A fluid clogs a store if it arrives, an outlet rejects it, and it has no other path to
    /// containers or to a terminal pipe end.
    fn find_clogs(
        &self,
        &VesselAnalysis { usage, supply_state, .. }: &VesselAnalysis,
        scenario: &Scenario,
    ) -> Vec<Finding> {
        let (fitting_count, mut blocked_fluids) = (self.pipe_graph.fittings.len(), Vec::new());
        for batch in ResourceBatch::split(&usage.resources).filter(|_| !self.edges.is_empty()) {
            let FluidReach { arrives, containers: mut drains, passes } =
                self.trace_fluids(batch, usage, |container| supply_state.is_stocked(container));
            for (store, def) in self.pipe_graph.defs.iter().enumerate() {
                if matches!(def.kind, FittingKind::End { .. }) && self.outlets[store].is_empty() {
                    drains[store] = u64::MAX;
                }
            }
            self.propagate_bits(&mut drains, &passes, false);
            for (edge, passes) in self.edges.iter().zip(passes).filter(|(edge, _)| {
                edge.stores[0] < fitting_count && self.uses_pressure(edge.fittings[0])
            }) {
                let bits = arrives[edge.stores[0]] & !drains[edge.stores[0]] & !passes;
                if bits != 0 {
                    blocked_fluids
                        .extend(batch.iter_resources(bits).map(|fluid| (edge.fittings, fluid)));
                }
            }
        }
        let finding = |(fittings @ [line, receiver], resources): ([usize; 2], Vec<ResourceId>)| {
            let resource_names = format_labels(&resources, 3, scenario);
            let (line, receiver, pronoun) = (
                self.format_fitting(line),
                self.format_fitting(receiver),
                select_plural(&resources, "it", "them"),
            );
            let message = format!(
                "{resource_names} will collect in the {line}, as the {receiver} does not take {pronoun}"
            );
            let mut finding = self.build_finding(FindingKind::Clog, message, &fittings);
            finding.subjects.resources = resources;
            finding
        };
        group_by_key(blocked_fluids).into_iter().map(finding).collect()
    }
}
