//! `ullage graph`.

use crate::input::{CommonOptions, Input};
use crate::inspect::{Component, FlowGraph, JointKind};
use crate::output::{Output, print_diagnostic, print_json};
use crate::text::{Labelled, format_labels, format_list, format_number, format_quantity};
use anyhow::Result;
use serde::Serialize;
use std::io::Write;
use ullage_formats::Scenario;

/// Graphviz draws up to about this many parts legibly.
const MAX_PART_NODES: usize = 100;
/// Above this node count, Graphviz takes minutes and its output is illegible.
const MAX_LEGIBLE_NODES: usize = 5000;

/// Prints the flow graph for Graphviz: components, fuel lines and drain order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ullage graph rocket.json | dot -Tsvg -o rocket.svg
  ullage graph rocket.json --nodes components")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The vessel [default: the first]
    #[arg(long, value_name = "NAME")]
    vessel: Option<String>,
    /// What a node stands for [default: parts, if there are at most 100]
    #[arg(long, ignore_case = true)]
    nodes: Option<NodeKind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum NodeKind {
    /// A part, with the joints that pass or block crossfeed
    Parts,
    /// All the parts that reach each other
    Components,
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let mut scenario = arguments.input.load(common.get_thread_count())?;
    let vessel = arguments.input.find_vessel(&scenario, arguments.vessel.as_deref())?;
    let flow_graph = FlowGraph::from_world(&mut scenario.world, vessel)?;
    if common.json {
        return print_json(out, &GraphOutput::new(&flow_graph, &scenario));
    }
    let legend = "blue arrows are fuel lines, and red dashes block crossfeed".into();
    writeln!(out, "digraph flow {{")?;
    writeln!(
        out,
        "  graph [label={}, labelloc=t, rankdir=LR, fontname=Helvetica];",
        quote_label(&[vessel.format_label(&scenario), legend])
    )?;
    writeln!(
        out,
        "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11];"
    )?;
    let by_size = if flow_graph.parts.len() <= MAX_PART_NODES {
        NodeKind::Parts
    } else {
        NodeKind::Components
    };
    let nodes = flow_graph.components.iter().filter(|component| component.affects_flow()).count();
    if arguments.nodes.is_none() && nodes > MAX_LEGIBLE_NODES {
        let nodes = format_quantity(nodes, "component");
        print_diagnostic(
            "warning",
            format_args!("{nodes} are too many to draw; `run --report` summarises them"),
        );
    }
    match arguments.nodes.unwrap_or(by_size) {
        NodeKind::Parts => print_parts(&flow_graph, &scenario, out)?,
        NodeKind::Components => print_components(&flow_graph, &scenario, out)?,
    }
    Ok(writeln!(out, "}}")?)
}

const FUEL_LINE_STYLE: &str = "color=\"#1f6fd0\", penwidth=2";
const CONTAINER_STYLE: &str = ", fillcolor=\"#fdf0cf\"";

/// A quoted label. Graphviz gives a meaning to backslashes and to character entities.
fn quote_label(lines: &[String]) -> String {
    let escape =
        |line: &String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}

/// The label lines of `component`: its parts, contents, drain order and requests.
pub fn describe_component(
    component: &Component,
    flow_graph: &FlowGraph,
    scenario: &Scenario,
) -> Vec<String> {
    let mut lines = vec![format_labels(&component.parts, 1, scenario)];
    if let (Some(&highest), Some(&lowest)) =
        (component.priorities.first(), component.priorities.last())
    {
        let amounts = component.stored.iter();
        let amounts = amounts.map(|(resource, &units)| {
            format!("{} {}", format_number(units), resource.format_label(scenario))
        });
        lines.push(format_list(amounts, 2));
        if component.stored.keys().any(|resource| flow_graph.tiered.contains(resource)) {
            lines.push(flow_graph.format_drain_order(highest, lowest));
        }
    }
    match component.requests[..] {
        [] => {}
        [request] => lines.push(format!("request: {}", request.format_label(scenario))),
        _ => lines.push(format_quantity(component.requests.len(), "request")),
    }
    lines
}

fn print_components(flow_graph: &FlowGraph, scenario: &Scenario, out: &mut Output) -> Result<()> {
    for (index, component) in
        flow_graph.components.iter().enumerate().filter(|entry| entry.1.affects_flow())
    {
        let fill = if component.stored.is_empty() { "" } else { CONTAINER_STYLE };
        writeln!(
            out,
            "  c{index} [label={}{fill}];",
            quote_label(&describe_component(component, flow_graph, scenario))
        )?;
    }
    for [from, to] in flow_graph.fuel_line_counts.keys() {
        writeln!(out, "  c{from} -> c{to} [{FUEL_LINE_STYLE}];")?;
    }
    Ok(())
}

fn print_parts(flow_graph: &FlowGraph, scenario: &Scenario, out: &mut Output) -> Result<()> {
    let single_part_component = |&part| Component { parts: vec![part], ..Component::default() };
    let mut singles: Vec<_> = flow_graph.parts.iter().map(single_part_component).collect();
    for container in flow_graph.containers.iter().filter(|container| !container.def.locked) {
        let part = flow_graph.part_indices[&container.part];
        singles[part].stored.insert(container.def.resource, container.get_displayed_units());
        singles[part].priorities.push(flow_graph.routing[part].priority);
    }
    flow_graph.requests.iter().for_each(|&(request, part)| singles[part].requests.push(request));

    for (index, component) in flow_graph.components.iter().enumerate() {
        let cluster = if component.parts.len() > 1 { "cluster_" } else { "" };
        writeln!(out, "  subgraph {cluster}c{index} {{")?;
        writeln!(out, "    graph [label=\"\", style=filled, color=\"#eef1f5\"];")?;
        for part in component.parts.iter().map(|part| flow_graph.part_indices[part]) {
            let mut lines = describe_component(&singles[part], flow_graph, scenario);
            lines.extend(
                flow_graph.defs[part]
                    .decoupler_stage
                    .map(|stage| format!("decouples at stage {stage}")),
            );
            let fill = if singles[part].stored.is_empty() { "" } else { CONTAINER_STYLE };
            writeln!(out, "    p{part} [label={}{fill}];", quote_label(&lines))?;
        }
        writeln!(out, "  }}")?;
    }
    for joint in &flow_graph.joints {
        let [first, second] = joint.ends;
        // Joints point toward the root, as fuel lines mostly do, so that the two lay out alike.
        let (from, to, style) = match joint.kind {
            JointKind::FuelLine => (first, second, FUEL_LINE_STYLE),
            JointKind::BothWays => (second, first, "dir=none"),
            _ => (second, first, "dir=none, style=dashed, color=\"#c8372d\""),
        };
        writeln!(out, "  p{from} -> p{to} [{style}];")?;
    }
    Ok(())
}

#[derive(Serialize)]
struct GraphOutput<'a> {
    components: Vec<ComponentRecord<'a>>,
    fuel_lines: Vec<FuelLineRecord>,
    drain_order: &'a [i32],
}

#[derive(Serialize)]
struct ComponentRecord<'a> {
    parts: Vec<&'a str>,
    priorities: Vec<i32>,
}

#[derive(Serialize)]
struct FuelLineRecord {
    from: usize,
    to: usize,
}

impl<'a> GraphOutput<'a> {
    fn new(flow_graph: &'a FlowGraph, scenario: &'a Scenario) -> Self {
        let members = |component: &Component| {
            let mut priorities = component.priorities.clone();
            priorities.dedup();
            ComponentRecord {
                parts: component.parts.iter().map(|&part| scenario.names.of(part)).collect(),
                priorities,
            }
        };
        Self {
            components: flow_graph.components.iter().map(members).collect(),
            fuel_lines: flow_graph
                .fuel_line_counts
                .keys()
                .map(|&[from, to]| FuelLineRecord { from, to })
                .collect(),
            drain_order: &flow_graph.tiers,
        }
    }
}
