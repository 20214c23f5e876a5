//! Tanks that nothing reaches.

use super::analysis::VesselAnalysis;
use super::batch::ResourceBatch;
use super::finding::{Finding, FindingKind, Subjects};
use super::reach::build_container_filter;
use super::usage::ContainerRef;
use crate::text::{Labelled, format_labels, group_by_key};
use ullage_formats::Scenario;

pub(super) fn collect_findings(vessel: &VesselAnalysis, scenario: &Scenario) -> Vec<Finding> {
    let VesselAnalysis { flow_graph, usage, .. } = vessel;
    let (mut unreached, mut unused) = (Vec::new(), Vec::new());
    for batch in ResourceBatch::split(&usage.resources) {
        let reached = build_container_filter(flow_graph, batch, usage.iter_uses(batch));
        for container @ &ContainerRef { resource, part, .. } in usage.containers(batch) {
            let part = flow_graph.parts[part];
            match () {
                () if reached(container) || usage.is_piped(part, resource) => {}
                () if scenario.has_unmodelled_consumers(resource) => {}
                () if usage.by_resource[&resource].resource_uses.is_empty() => {
                    unused.push((resource, part))
                }
                () => unreached.push((part, resource)),
            }
        }
    }
    let finding = |message, parts, resources| {
        let subjects = Subjects { parts, resources, ..Subjects::default() };
        Finding { kind: FindingKind::UnreachableTank, message, subjects }
    };
    let unreached = group_by_key(unreached).into_iter().map(|(part, resources)| {
        let (resource_names, container) =
            (format_labels(&resources, 3, scenario), part.format_label(scenario));
        finding(
            format!("no request or pipe reaches the {resource_names} in {container}"),
            vec![part],
            resources,
        )
    });
    let unused = group_by_key(unused).into_iter().map(|(resource, parts)| {
        let (resource_names, containers) =
            (resource.format_label(scenario), format_labels(&parts, 3, scenario));
        let message =
            format!("no request uses {resource_names}, and no pipe reaches it in {containers}");
        finding(message, parts, vec![resource])
    });
    unreached.chain(unused).collect()
}
