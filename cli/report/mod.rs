//! The page that `run --report` writes. Every view has a bounded size, so the page does too.

mod amounts;
mod axis;
mod exposure;
mod flow;
mod html;
mod pipes;
mod timeline;

use crate::inspect::FlowGraph;
use crate::recording::{EventLog, Recording, SelectedVessel};
use crate::text::{format_duration, format_labels, format_quantity};
use anyhow::Result;
use html::{Escaped, append, write_note, write_table};
use std::path::Path;
use ullage_engine::VesselId;
use ullage_formats::{Scenario, write_atomically};

/// The page may load nothing but its own styles and pictures.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const VIEWS: [&str; 5] = ["Resources", "Requests", "Flow", "Pipes", "Exposure"];
const MAX_LISTED_EVENTS: usize = 500;

pub struct Report<'a> {
    /// The input.
    file: &'a Path,
    selected: Option<SelectedVessel>,
    /// The markup of each of [`VIEWS`].
    views: [String; 5],
    /// The vessels that the page is about, and their size, once they have been drawn.
    subject: Option<String>,
}

impl<'a> Report<'a> {
    /// Draws what needs the world at the end of its run.
    pub fn begin(
        file: &'a Path,
        selected: Option<SelectedVessel>,
        scenario: &mut Scenario,
    ) -> Result<Self> {
        let mut report = Self { file, selected, views: Default::default(), subject: None };
        let vessels = report.list_vessels(scenario);
        let [.., pipes, _] = &mut report.views;
        pipes::draw_view(pipes, &vessels, scenario)?;
        if selected.is_some_and(|selected| selected.splits_at.is_some()) {
            report.subject = Some(report.draw_structure("at the end", scenario)?);
        }
        Ok(report)
    }

    /// Draws the flow graph and exposure of the current state, and returns a description of the
    /// vessels.
    fn draw_structure(&mut self, time_label: &str, scenario: &mut Scenario) -> Result<String> {
        let (vessels, mut parts) = (self.list_vessels(scenario), 0);
        let [_, _, flow, _, exposure] = &mut self.views;
        for &vessel in &vessels {
            parts += scenario.world.parts(vessel)?.len();
        }
        if let Some(&first) = vessels.first() {
            let flow_graph = FlowGraph::from_world(&mut scenario.world, first)?;
            flow::draw_view(flow, first, time_label, &flow_graph, scenario);
        }
        exposure::draw_view(exposure, &vessels, time_label, scenario)?;
        Ok(format!("{}: {}", format_labels(&vessels, 3, scenario), format_quantity(parts, "part")))
    }

    /// Draws the rest, with the world back at the start of its run, and writes the page.
    pub fn finish(
        mut self,
        path: &Path,
        event_log: &EventLog,
        recording: &Recording,
        scenario: &mut Scenario,
    ) -> Result<()> {
        let subject = self
            .subject
            .take()
            .map_or_else(|| self.draw_structure("at the start", scenario), Ok)?;
        let [amounts, requests, ..] = &mut self.views;
        let entries = event_log.group_events();
        amounts::draw_view(amounts, recording, &entries, scenario);
        let groups = event_log.summarize(MAX_LISTED_EVENTS);
        let rows = groups.iter().map(|entry| entry.format_cells(scenario));
        write_table(amounts, "What happened when", [">Time", "Event"], rows, MAX_LISTED_EVENTS);
        timeline::draw_view(requests, recording, &entries, scenario);
        event_log
            .describe_repeats(scenario)
            .into_iter()
            .for_each(|repeats| write_note(requests, repeats));

        let (page, times) = (&mut String::new(), &recording.times);
        let title = Escaped(self.file.file_name().unwrap_or_default().to_string_lossy());
        append!(page, "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">");
        append!(
            page,
            r#"<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">"#
        );
        append!(page, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#);
        append!(
            page,
            "<title>{title} · Ullage</title>\n<style>\n{}</style>\n<h1>{title}</h1>",
            include_str!("style.css")
        );
        let [from, to] = [times[0], times[times.len() - 1]].map(format_duration);
        write_note(page, format!("{subject}, from {from} to {to}."));
        let links = VIEWS.map(|view| format!(r##"<a href="#{}">{view}</a>"##, view.to_lowercase()));
        append!(page, "<nav>{}</nav>\n", links.concat());
        for (view, content) in VIEWS.iter().zip(&self.views) {
            append!(
                page,
                "<section id=\"{}\"><h2>{view}</h2>{content}</section>\n",
                view.to_lowercase()
            );
        }
        page.push_str("</html>\n");
        Ok(write_atomically(path, |file| file.write_all(page.as_bytes()))?)
    }

    fn list_vessels(&self, scenario: &Scenario) -> Vec<VesselId> {
        match self.selected {
            // It may have docked since.
            Some(selected) => {
                scenario.world.vessel(selected.vessel).iter().map(|now| now.id).collect()
            }
            None => scenario.world.vessels().to_vec(),
        }
    }
}
