//! `ullage check`.

mod analysis;
mod batch;
mod blockers;
mod colliders;
mod containers;
mod finding;
mod fluid_graph;
mod pipe_faults;
mod pipes;
mod pumps;
mod reach;
mod staging;
mod supply;
mod supply_state;
mod unfilled_tanks;
mod usage;

use crate::input::{CommonOptions, Input};
use crate::inspect::{FlowGraph, PipeGraph, find_parts_without_colliders};
use crate::output::{Output, print_json};
use crate::text::{Labelled, format_count, format_labels, format_quantity, print_paragraph};
use analysis::VesselAnalysis;
use anyhow::Result;
use finding::{Finding, FindingKind};
use fluid_graph::{FluidGraph, Gradient};
use serde::Serialize;
use staging::ScheduledFirings;
use supply_state::SupplyState;
use ullage_engine::{Action, Target, VesselId};
use ullage_formats::{Named, Scenario};
use usage::Usage;

/// The maximum findings shown for each kind without `--all`.
const MAX_SHOWN_FINDINGS: usize = 8;

/// Finds what a builder would want to know before flying
#[derive(clap::Args)]
#[command(after_help = "\
Findings are results, so the exit status is 0 with or without any.

Examples:
  ullage check rocket.json
  ullage check fleet.json --vessel lander --json")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The vessel [default: all]
    #[arg(long, value_name = "NAME")]
    vessel: Option<String>,
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let mut scenario = arguments.input.load(common.get_thread_count())?;
    let vessels = match arguments.vessel.as_deref() {
        None => scenario.world.vessels().to_vec(),
        name => vec![arguments.input.find_vessel(&scenario, name)?],
    };
    let (mut findings, mut scheduled_firings) = (Vec::new(), ScheduledFirings::default());
    for (_, action) in scenario.world.scheduled() {
        if let Action::Stage { target: Target::Holding(part), stage } = action {
            scheduled_firings.entry(part).or_default().push(stage);
        }
    }
    for &vessel in &vessels {
        let finding = collect_findings(&mut scenario, vessel, &scheduled_firings)?;
        findings.extend(finding.into_iter().map(|finding| (vessel, finding)));
    }
    findings.sort_by_key(|(_, finding)| finding.kind);
    if common.json {
        let findings = findings
            .iter()
            .map(|(vessel, finding)| FindingRecord::new(*vessel, finding, &scenario));
        return print_json(out, &CheckOutput { findings: findings.collect() });
    }

    let checked = format_labels(&vessels, 3, &scenario);
    match findings.len() {
        0 => print_paragraph(out, &format!("Found nothing amiss in {checked}."))?,
        finding => {
            print_paragraph(out, &format!("{} in {checked}.", format_quantity(finding, "finding")))?
        }
    }
    for group in findings.chunk_by(|a, b| a.1.kind == b.1.kind) {
        print_paragraph(out, &format!("\n{}", group[0].1.kind.get_heading()))?;
        let shown_count =
            if common.all { group.len() } else { group.len().min(MAX_SHOWN_FINDINGS) };
        for (vessel, finding) in &group[..shown_count] {
            let prefix = if vessels.len() > 1 {
                vessel.format_label(&scenario) + ": "
            } else {
                String::new()
            };
            print_paragraph(out, &format!("  - {prefix}{}.", finding.message))?;
        }
        if shown_count < group.len() {
            let more = format_count(group.len() - shown_count);
            print_paragraph(out, &format!("  … and {more} more (--all lists them)"))?;
        }
    }
    Ok(())
}

fn collect_findings(
    scenario: &mut Scenario,
    vessel: VesselId,
    scheduled_firings: &ScheduledFirings,
) -> Result<Vec<Finding>> {
    let flow_graph = FlowGraph::from_world(&mut scenario.world, vessel)?;
    let pipe_graph = PipeGraph::from_world(&mut scenario.world, vessel)?;
    let uncovered_parts = find_parts_without_colliders(&mut scenario.world, vessel)?;
    let uses_exposure = colliders::uses_exposure(&mut scenario.world, vessel)?;
    let usage = Usage::from_graphs(&flow_graph, &pipe_graph, &scenario.world)?;
    let fluid_graph =
        FluidGraph::from_graphs(&pipe_graph, &flow_graph, &scenario.world, Gradient::Followed)?;
    let supply_state = SupplyState::compute(&flow_graph, &usage, &fluid_graph);
    let vessel = VesselAnalysis {
        flow_graph: &flow_graph,
        usage: &usage,
        fluid_graph: &fluid_graph,
        supply_state: &supply_state,
    };
    let mut findings = supply::collect_findings(&vessel, scenario);
    findings.extend(containers::collect_findings(&vessel, scenario));
    findings.extend(pipes::collect_findings(&vessel, scenario));
    findings.extend(pumps::collect_findings(&vessel));
    findings.extend(unfilled_tanks::collect_findings(&vessel, scenario)?);
    findings.extend(staging::collect_findings(&vessel, scheduled_firings, scenario)?);
    findings.extend(colliders::collect_findings(
        &flow_graph,
        (uncovered_parts, uses_exposure),
        scenario,
    )?);
    Ok(findings)
}

#[derive(Serialize)]
struct CheckOutput<'a> {
    findings: Vec<FindingRecord<'a>>,
}

#[derive(Serialize)]
struct FindingRecord<'a> {
    kind: FindingKind,
    vessel: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    joint: Vec<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    cells: &'a [[i32; 3]],
}

impl<'a> FindingRecord<'a> {
    fn new(vessel: VesselId, finding: &'a Finding, scenario: &'a Scenario) -> Self {
        fn get_names<'a>(items: &[impl Named], scenario: &'a Scenario) -> Vec<&'a str> {
            items.iter().map(|&item| scenario.names.of(item)).collect()
        }
        let Finding { kind, message, subjects } = finding;
        Self {
            kind: *kind,
            vessel: scenario.names.of(vessel),
            message,
            request: subjects.request.map(|request| scenario.names.of(request)),
            resources: get_names(&subjects.resources, scenario),
            parts: get_names(&subjects.parts, scenario),
            joint: get_names(&subjects.joint, scenario),
            cells: &subjects.cells,
        }
    }
}
