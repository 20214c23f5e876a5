//! Parts without colliders, and the requests that need their area.

use super::finding::{Finding, FindingKind, Subjects};
use crate::inspect::FlowGraph;
use crate::text::{Labelled, format_labels, format_quantity, select_plural};
use anyhow::Result;
use fxhash::FxHashSet;
use ullage_engine::{PartId, VesselId, World};
use ullage_formats::Scenario;

/// Whether anything asks for a vessel's areas, or suggests that something will.
pub(super) fn uses_exposure(world: &mut World, vessel: VesselId) -> Result<bool> {
    let has_directions = world.directions(vessel)?.next().is_some();
    Ok(has_directions || world.has_table(vessel)? || !world.colliders(vessel)?.is_empty())
}

/// `uncovered_parts` are the parts with no collider that is switched on.
pub(super) fn collect_findings(
    flow_graph: &FlowGraph,
    (uncovered_parts, uses_exposure): (Vec<PartId>, bool),
    scenario: &Scenario,
) -> Result<Vec<Finding>> {
    let (mut findings, uncovered_set) =
        (Vec::new(), FxHashSet::from_iter(uncovered_parts.iter().copied()));
    for (request, part) in
        flow_graph.requests.iter().map(|&(request, part)| (request, flow_graph.parts[part]))
    {
        if uncovered_set.contains(&part)
            && let Some(toward) =
                scenario.world.commands(request)?.find_map(|command| command.per_area_toward)
        {
            let message = format!(
                "{} goes by its area toward {}, which is always 0, as {} has no collider that is switched on",
                request.format_label(scenario),
                toward.format_label(scenario),
                part.format_label(scenario),
            );
            let subjects =
                Subjects { request: Some(request), parts: vec![part], ..Subjects::default() };
            findings.push(Finding { kind: FindingKind::NoArea, message, subjects });
        }
    }
    if uses_exposure && !uncovered_parts.is_empty() {
        let subject = match uncovered_parts.len() {
            all if all > 3 && all == flow_graph.parts.len() => {
                format!("all {}", format_quantity(all, "part"))
            }
            _ => format_labels(&uncovered_parts, 10, scenario),
        };
        let message = format!(
            "{subject} {} no area toward any direction",
            select_plural(&uncovered_parts, "has", "have")
        );
        let subjects = Subjects { parts: uncovered_parts, ..Subjects::default() };
        findings.push(Finding { kind: FindingKind::NoColliders, message, subjects });
    }
    Ok(findings)
}
