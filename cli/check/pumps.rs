//! Pumps that cannot deliver: blocked by another's pressure, or bypassed within one segment.

use super::analysis::VesselAnalysis;
use super::batch::ResourceBatch;
use super::finding::{Finding, FindingKind};
use super::fluid_graph::FluidGraph;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use ullage_engine::{FittingKind, Port};

/// By store, as flags: fluid runs from it to a sink, and to a sink that receives nothing.
const REACHES_SINK: u64 = 1;
const REACHES_DRY_SINK: u64 = 2;

pub(super) fn collect_findings(vessel: &VesselAnalysis) -> Vec<Finding> {
    let mut findings = vessel.fluid_graph.find_blocked_pumps(vessel);
    findings.extend(vessel.fluid_graph.find_bypassed_pumps());
    findings
}

impl FluidGraph<'_> {
    fn find_bypassed_pumps(&self) -> impl Iterator<Item = Finding> {
        self.pipe_graph.bypassed_pumps.iter().map(|&pump| {
            let message = format!(
                "the {} moves nothing, as its two sides are one segment: close the way round it with a solid cover or a check valve",
                self.format_fitting(pump)
            );
            self.build_finding(FindingKind::BypassedPump, message, &[pump])
        })
    }

    /// The pairs of pumps or active ends whose pressures meet, each with the fitting where they do.
    fn find_pressure_boundaries(&self) -> Vec<([usize; 2], usize)> {
        let defs = &self.pipe_graph.defs;
        let mut sources = vec![None; defs.len()];
        let get_source =
            |sources: &[Option<usize>], fitting: usize, port: Port| match defs[fitting].kind {
                FittingKind::Pump { .. } | FittingKind::End { head: Some(_), .. } => {
                    (port.settled.pressure > 0).then_some(fitting)
                }
                FittingKind::Tank { .. } => None,
                _ => sources[fitting],
            };
        let connections = self.pipe_graph.connections.iter();
        let mut directed: Vec<_> = connections
            .flat_map(|(ends, connection)| {
                [[0, 1], [1, 0]].map(|order| order.map(|end| (ends[end], connection.ports[end])))
            })
            .filter(|[from, _]| from.1.settled.pressure > 0)
            .collect();
        directed.sort_by_key(|[from, _]| Reverse(from.1.settled.pressure));
        for &[from, to] in &directed {
            if to.1.settled.pressure + 1 == from.1.settled.pressure {
                sources[to.0] = sources[to.0].or(get_source(&sources, from.0, from.1));
            }
        }
        let find_boundary = |&[from, to]: &[(usize, Port); 2]| {
            let pair = [get_source(&sources, from.0, from.1)?, get_source(&sources, to.0, to.1)?];
            (pair[0] != pair[1]).then_some((pair, from.0))
        };
        directed.iter().filter_map(find_boundary).collect()
    }

    /// A pump that gets fluid is blocked if it reaches no sink while its neighbour does, or if its
    /// neighbour is dry and holds the way to a sink. A sink is containers, a pump or a terminal end.
    fn find_blocked_pumps(
        &self,
        &VesselAnalysis { usage, supply_state, .. }: &VesselAnalysis,
    ) -> Vec<Finding> {
        let (boundaries, defs) = (self.find_pressure_boundaries(), &self.pipe_graph.defs);
        if boundaries.is_empty() {
            return Vec::new();
        }
        let mut is_wet = vec![false; self.outlets.len()];
        for batch in ResourceBatch::split(&usage.resources) {
            let reach =
                self.trace_fluids(batch, usage, |container| supply_state.is_stocked(container));
            is_wet.iter_mut().zip(reach.arrives).for_each(|(is_wet, bits)| *is_wet |= bits != 0);
        }
        let mut flags = vec![0; self.outlets.len()];
        for edge in &self.edges {
            let ([from, to], receiver) = (edge.stores, edge.fittings[1]);
            let is_sink = match defs[receiver].kind {
                FittingKind::Pipe { .. } => false,
                FittingKind::End { .. } => to != receiver || self.outlets[to].is_empty(),
                FittingKind::Pump { .. } | FittingKind::Tank { .. } => true,
            };
            if is_sink {
                flags[from] |=
                    if is_wet[from] { REACHES_SINK } else { REACHES_SINK | REACHES_DRY_SINK };
            }
        }
        self.propagate_bits(&mut flags, &vec![u64::MAX; self.edges.len()], false);

        let mut findings = BTreeMap::new();
        for ([pump, blocker], boundary) in boundaries {
            let Some(blocker_store) = self.stores[blocker] else { continue };
            let is_cut_off = flags[pump] == 0 && flags[blocker_store] != 0;
            let is_main_blocked =
                !is_wet[blocker_store] && flags[blocker_store] & REACHES_DRY_SINK != 0;
            if matches!(defs[pump].kind, FittingKind::Pump { .. })
                && is_wet[pump]
                && (is_cut_off || is_main_blocked)
            {
                let [pump_name, blocker_name, boundary_name] =
                    [pump, blocker, boundary].map(|fitting| self.format_fitting(fitting));
                let message = format!(
                    "the fluid of the {pump_name} gets no further than the {boundary_name}, against the pressure of the {blocker_name}: \
                     give the upstream one more pressure or the other less, or use \"pipe_model\": \"segment\""
                );
                let finding = self.build_finding(
                    FindingKind::BlockedPump,
                    message,
                    &[pump, boundary, blocker],
                );
                findings.entry(pump).or_insert(finding);
            }
        }
        findings.into_values().collect()
    }
}
