//! The flow graph, in rows from the components that drain first down to those that drain last.

use super::html::{append, write_label, write_note, write_table};
use crate::graph::describe_component;
use crate::inspect::{Component, FlowGraph};
use crate::text::{
    Labelled, format_count, format_labels, format_list, format_ordinal, format_quantity,
    group_by_key,
};
use std::collections::{BTreeMap, BTreeSet};
use ullage_engine::VesselId;
use ullage_formats::Scenario;

/// Past these, neighbouring rows are merged, and so are the components of a row.
const MAX_ROWS: usize = 14;
const MAX_NODES_PER_ROW: usize = 4;
const MAX_LISTED_TIERS: usize = 200;
/// Pixels.
const WIDTH: f64 = 1120.0;
const GAP: [f64; 2] = [16.0, 34.0];
const LINE_HEIGHT: f64 = 15.0;
const HEIGHT: f64 = 4.0 * LINE_HEIGHT + 12.0;
/// Fuel lines that skip rows run down the right, this far apart.
const LANE_WIDTH: f64 = 9.0;
const LANE_COUNT: usize = 6;

struct Node {
    row: usize,
    left: f64,
    width: f64,
}

impl Node {
    fn get_top(&self) -> f64 {
        GAP[1] / 2.0 + self.row as f64 * (HEIGHT + GAP[1])
    }

    fn get_centre_x(&self) -> f64 {
        self.left + self.width / 2.0
    }
}

pub fn draw_view(
    page: &mut String,
    vessel: VesselId,
    time_label: &str,
    flow_graph: &FlowGraph,
    scenario: &Scenario,
) {
    let (rows, name) = (build_rows(flow_graph), vessel.format_label(scenario));
    if rows.is_empty() {
        return write_note(page, format!("{name} has no containers, requests or fuel lines."));
    }
    write_note(
        page,
        format!(
            "{name} {time_label}. A box is a component: parts that all reach each other by crossfeed. Arrows are fuel lines, and what drains first is at the top."
        ),
    );
    let height = rows.len() as f64 * (HEIGHT + GAP[1]);
    append!(page, r#"<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="Flow graph">"#);
    page.push_str(r##"<marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path fill="#1f6fd0" d="M0 0L8 4L0 8z"/></marker>"##);
    let max_width = WIDTH - LANE_WIDTH * (LANE_COUNT + 1) as f64;
    let (mut nodes, mut node_by_component) = (Vec::new(), vec![0; flow_graph.components.len()]);
    for (row, members) in rows.iter().enumerate() {
        let boxes =
            members.chunks(if members.len() > MAX_NODES_PER_ROW { members.len() } else { 1 });
        let width = (max_width / boxes.len() as f64 - GAP[0]).min(420.0);
        let margin = (max_width - boxes.len() as f64 * (width + GAP[0]) + GAP[0]) / 2.0;
        for (column, members) in boxes.enumerate() {
            let node = Node { row, left: margin + column as f64 * (width + GAP[0]), width };
            draw_node(page, &node, members, flow_graph, scenario);
            members.iter().for_each(|&component| node_by_component[component] = nodes.len());
            nodes.push(node);
        }
    }
    let mut fuel_line_counts = BTreeMap::<_, usize>::new();
    for (ends, lines) in &flow_graph.fuel_line_counts {
        *fuel_line_counts.entry(ends.map(|component| node_by_component[component])).or_default() +=
            lines;
    }
    for (&[from, to], &lines) in fuel_line_counts.iter().filter(|([from, to], _)| from != to) {
        draw_fuel_line(
            page,
            [&nodes[from], &nodes[to]],
            max_width + LANE_WIDTH * (to % LANE_COUNT) as f64,
            lines,
        );
    }
    page.push_str("</svg>");
    if !flow_graph.tiered.is_empty() {
        list_tiers(page, flow_graph, scenario);
    }
}

/// The components that affect flow, grouped by drain rank. Those without containers come last.
fn build_rows(flow_graph: &FlowGraph) -> Vec<Vec<usize>> {
    let mut by_rank = BTreeMap::<_, Vec<_>>::new();
    for (component_index, component) in
        flow_graph.components.iter().enumerate().filter(|entry| entry.1.affects_flow())
    {
        let rank = component
            .priorities
            .first()
            .map_or(usize::MAX, |&highest| flow_graph.get_drain_rank(highest));
        by_rank.entry(rank).or_default().push(component_index);
    }
    let rows: Vec<_> = by_rank.into_values().collect();
    if rows.len() <= MAX_ROWS {
        return rows;
    }
    // The first rows and the last stay as they are, and those between them become one.
    let (first, last) = (MAX_ROWS / 2, rows.len() - (MAX_ROWS - 1) / 2);
    [&rows[..first], &[rows[first..last].concat()], &rows[last..]].concat()
}

fn draw_node(
    page: &mut String,
    node: &Node,
    members: &[usize],
    flow_graph: &FlowGraph,
    scenario: &Scenario,
) {
    let mut merged = Component::default();
    for component in members.iter().map(|&component_index| &flow_graph.components[component_index])
    {
        merged.parts.extend(&component.parts);
        merged.priorities.extend(&component.priorities);
        merged.requests.extend(&component.requests);
        component
            .stored
            .iter()
            .for_each(|(&resource, units)| *merged.stored.entry(resource).or_default() += units);
    }
    merged.priorities.sort_unstable_by(|a, b| b.cmp(a));
    let mut lines = describe_component(&merged, flow_graph, scenario);
    if members.len() > 1 {
        lines[0] = format!("{}: {}", format_quantity(members.len(), "component"), lines[0]);
    }
    let (class, &Node { left, width, .. }, top) =
        (if merged.stored.is_empty() { "box" } else { "holds" }, node, node.get_top());
    append!(
        page,
        r#"<rect class="{class}" x="{left:.0}" y="{top}" width="{width:.0}" height="{HEIGHT}" rx="6"/>"#
    );
    let first = top + (HEIGHT - LINE_HEIGHT * lines.len() as f64) / 2.0 + 11.0;
    for (index, line) in lines.iter().enumerate() {
        // Bold letters are wider.
        let (class, max_width) =
            if index == 0 { ("middle title", width / 1.15) } else { ("middle", width) };
        write_label(
            page,
            [node.get_centre_x(), first + LINE_HEIGHT * index as f64],
            class,
            line,
            max_width,
        );
    }
}

fn draw_fuel_line(page: &mut String, [from, to]: [&Node; 2], lane: f64, lines: usize) {
    let (start_x, below) = (from.get_centre_x(), from.get_top() + HEIGHT);
    let (end_x, above) = (to.get_centre_x(), to.get_top());
    if to.row == from.row + 1 {
        let end_x = end_x + (start_x - end_x).clamp(-to.width * 0.4, to.width * 0.4);
        append!(page, r#"<path class="feed" d="M{start_x:.0} {below}L{end_x:.0} {above}"/>"#);
    } else {
        let end_x = end_x + to.width * 0.45;
        append!(
            page,
            r#"<path class="feed" d="M{start_x:.0} {below}v9H{lane}V{}H{end_x:.0}V{above}"/>"#,
            above - 14.0
        );
    }
    if lines > 1 {
        write_label(
            page,
            [start_x - 8.0, below + 16.0],
            "end",
            &format!("{} ×", format_count(lines)),
            100.0,
        );
    }
}

fn list_tiers(page: &mut String, flow_graph: &FlowGraph, scenario: &Scenario) {
    let unlocked = flow_graph.containers.iter().filter(|container| !container.def.locked);
    let mut tiers = group_by_key(unlocked.map(|container| {
        (flow_graph.routing[flow_graph.part_indices[&container.part]].priority, container)
    }));
    tiers.sort_by_key(|tier| std::cmp::Reverse(tier.0));
    let rows = tiers.iter().map(|(priority, containers)| {
        let resources: BTreeSet<_> =
            containers.iter().map(|container| container.def.resource).collect();
        let mut parts: Vec<_> = containers.iter().map(|container| container.part).collect();
        parts.dedup();
        let resources =
            format_list(resources.iter().map(|resource| resource.format_label(scenario)), 4);
        [
            format_ordinal(flow_graph.get_drain_rank(*priority)),
            priority.to_string(),
            resources,
            format_labels(&parts, 3, scenario),
        ]
    });
    write_table(
        page,
        "Drain order",
        [">Drains", ">Priority", "Resources", "Parts"],
        rows,
        MAX_LISTED_TIERS,
    );
}
