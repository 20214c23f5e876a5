//! A plot of each resource over time.

use super::axis::{Axis, choose_tick_step};
use super::html::{Escaped, append, estimate_text_width, write_label, write_legend, write_note};
use crate::colour::Colour;
use crate::recording::{EventGroup, Holder, Recording};
use crate::text::{Labelled, format_number, format_quantity, group_by_key, truncate_middle};
use ullage_engine::ResourceId;
use ullage_formats::Scenario;

const MAX_PLOTS: usize = 40;
const MAX_LINES: usize = 120;
/// Pixels.
const SIZE: [f64; 2] = [540.0, 190.0];
const TOP: f64 = 20.0;
const BOTTOM: f64 = SIZE[1] - 22.0;

type Line<'a> = (Holder, &'a [f64]);

pub fn draw_view(
    page: &mut String,
    recording: &Recording,
    entries: &[EventGroup],
    scenario: &Scenario,
) {
    let series = recording.series.iter();
    let mut plots =
        group_by_key(series.map(|(&(resource, holder), units)| (resource, (holder, &units[..]))));
    if plots.is_empty() {
        return write_note(page, "No container or pipe holds any resource.");
    }
    let is_constant =
        |lines: &[Line]| lines.iter().all(|(_, units)| units.iter().all(|&now| now == units[0]));
    plots.sort_by_cached_key(|(_, lines)| is_constant(lines));
    let scale = if recording.log_scale_seconds.is_some() {
        " Time is logarithmic, since most happens early."
    } else {
        ""
    };
    write_note(
        page,
        format!(
            "Units held. A dashed line is a staging, with its number, and a red triangle is where requests starved.{scale}"
        ),
    );

    page.push_str(r#"<div class="pair">"#);
    let mut lines = 0;
    let fits = |(_, plot_lines): &&(_, Vec<Line>)| {
        lines += plot_lines.len();
        lines <= MAX_LINES
    };
    let shown: Vec<_> = plots.iter().take(MAX_PLOTS).take_while(fits).collect();
    let plotter = Plotter { recording, entries, scenario };
    shown.iter().for_each(|(resource, lines)| plotter.draw_plot(page, *resource, lines));
    page.push_str("</div>");
    if shown.len() < plots.len() {
        write_note(
            page,
            format!(
                "Not shown: {}, which --csv has.",
                format_quantity(plots.len() - shown.len(), "more resource")
            ),
        );
    }
}

struct Plotter<'a> {
    recording: &'a Recording,
    entries: &'a [EventGroup<'a>],
    scenario: &'a Scenario,
}

impl Plotter<'_> {
    fn draw_plot(&self, page: &mut String, resource: ResourceId, lines: &[Line]) {
        let Self { recording, entries, scenario } = self;
        let total = |index: usize| lines.iter().map(|line| line.1[index]).sum();
        let [first, last] = [0, recording.times.len() - 1]
            .map(|index| format_number(recording.clear_residue(resource, total(index))));
        let (name, total_suffix) = (
            Escaped(resource.format_label(scenario)),
            if lines.len() > 1 { " in all" } else { "" },
        );
        append!(
            page,
            "<figure><figcaption>{name} <small>{first} → {last}{total_suffix}</small></figcaption>"
        );
        append!(
            page,
            r#"<svg viewBox="0 0 {} {}" role="img" aria-label="{name} over time">"#,
            SIZE[0],
            SIZE[1]
        );

        let maximum = lines
            .iter()
            .flat_map(|line| line.1)
            .fold(0.0, |maximum: f64, &units| maximum.max(units));
        let maximum = recording.clear_residue(resource, maximum);
        let step = choose_tick_step(if maximum > 1e-300 { maximum } else { 1.0 }, 4.0);
        let steps = (maximum / step - 1e-6).ceil().max(1.0);
        let y = |units: f64| BOTTOM - (BOTTOM - TOP) * units / (steps * step);
        let tick_values = (0..=steps as usize).map(|index| index as f64 * step);
        let left = tick_values
            .clone()
            .map(|units| estimate_text_width(&format_number(units)) + 7.0)
            .fold(62.0, f64::max)
            .ceil();
        let axis = Axis::new(recording, left, SIZE[0] - 24.0 - left);
        for units in tick_values {
            append!(
                page,
                r#"<path class="grid" d="M{} {:.1}h{}"/>"#,
                axis.left,
                y(units),
                axis.width
            );
            write_label(
                page,
                [axis.left - 6.0, y(units) + 4.0],
                "end",
                &format_number(units),
                left,
            );
        }
        axis.draw(page, entries, TOP, BOTTOM);

        for &(holder, units) in lines.iter().rev() {
            let points = recording
                .times
                .iter()
                .zip(units)
                .map(|(&time, &units)| [axis.get_x(time), y(units)]);
            append!(
                page,
                r#"<path class="line" stroke="{}" d="{}"/>"#,
                get_holder_colour(holder),
                format_polyline(points)
            );
        }
        let mut next_free_x = f64::MIN;
        for entry in entries.iter().filter(|entry| entry.get_starved_resource() == Some(resource)) {
            let x = axis.get_x(entry.get_time());
            if x >= next_free_x {
                let tooltip = Escaped(entry.format_cells(scenario).join(": "));
                append!(
                    page,
                    r##"<path class="starved" fill="#c8372d" d="M{x:.1} {}l5 9h-10z"><title>{tooltip}</title></path>"##,
                    BOTTOM - 6.0
                );
                next_free_x = x + 10.0;
            }
        }
        page.push_str("</svg>");
        let legend_entry = |&(holder, _): &Line| {
            (
                get_holder_colour(holder),
                format!("in {}", truncate_middle(recording.get_holder_name(holder, scenario), 40)),
            )
        };
        write_legend(page, lines.iter().map(legend_entry));
        page.push_str("</figure>");
    }
}

fn get_holder_colour(holder: Holder) -> Colour {
    match holder {
        Holder::Vessel(index) => Colour::from_index(index),
        Holder::Others => Colour([165, 172, 183]),
        Holder::Pipes => Colour([20, 160, 150]),
    }
}

/// A path through the points, with only the highest and the lowest of those in one column of pixels.
fn format_polyline(points: impl Iterator<Item = [f64; 2]>) -> String {
    let points: Vec<_> = points.collect();
    let mut path = String::from("M");
    for column in points.chunk_by(|a, b| a[0].floor() == b[0].floor()) {
        let by_height = |&a: &usize, &b: &usize| column[a][1].total_cmp(&column[b][1]);
        let indices = 0..column.len();
        let mut extreme_indices: Vec<_> = indices
            .clone()
            .min_by(by_height)
            .into_iter()
            .chain(indices.max_by(by_height))
            .collect();
        extreme_indices.sort_unstable();
        extreme_indices.dedup();
        extreme_indices
            .into_iter()
            .for_each(|index| append!(path, "{:.1} {:.1} ", column[index][0], column[index][1]));
    }
    path
}
