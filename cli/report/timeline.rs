//! A timeline of the requests. Requests with equal histories share a row.

use super::axis::Axis;
use super::html::{append, write_label, write_legend, write_note};
use crate::colour::Colour;
use crate::recording::{EventGroup, Recording, RequestSeries, Restriction};
use crate::text::{
    deduplicate, format_cause, format_duration, format_labels, format_quantity, group_by_key,
};
use ullage_engine::Cause;
use ullage_formats::Scenario;

const MAX_ROWS: usize = 48;
/// Quantization steps in pixels, for time and height. The finest that gives at most `MAX_ROWS` rows
/// is used.
const RESOLUTIONS: [(f64, f32); 6] =
    [(1.0, 1.0), (4.0, 1.0), (8.0, 2.0), (16.0, 2.0), (32.0, 2.0), (64.0, 7.0)];
/// Pixels.
const WIDTH: f64 = 1120.0;
/// Of the names on the left, and of the bars.
const NAMES_WIDTH: f64 = 290.0;
const BARS_WIDTH: f64 = 560.0;
const TOP: f64 = 20.0;
const ROW_HEIGHT: f64 = 20.0;
const BAR_HEIGHT: u8 = 14;

const SERVED: Colour = Colour([84, 172, 112]);
const OFF: Colour = Colour([232, 235, 239]);
const CAUSES: [(Cause, Colour, &str); 4] = [
    (Cause::NoneLeft, Colour([214, 84, 74]), "none left"),
    (Cause::NoRoom, Colour([243, 205, 120]), "no room"),
    (Cause::NoneReachable, Colour([150, 100, 200]), "none reachable"),
    (Cause::Total, Colour([110, 160, 220]), "total reached"),
];

/// An interval of a row, in whole pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Interval {
    right: u16,
    /// Of the part that was served.
    height: u8,
    restriction: Option<Restriction>,
}

impl Interval {
    fn get_cause(&self) -> Option<Cause> {
        match self.restriction? {
            Restriction::Limited(limit) => Some(limit.cause),
            Restriction::Idle(_) => None,
        }
    }
}

pub fn draw_view(
    page: &mut String,
    recording: &Recording,
    entries: &[EventGroup],
    scenario: &Scenario,
) {
    if recording.request_series.is_empty() {
        return write_note(page, "There are no requests.");
    }
    let axis = Axis::new(recording, NAMES_WIDTH, BARS_WIDTH);
    let mut rows = Vec::new();
    for resolution in RESOLUTIONS {
        let row = |series| {
            (
                (
                    build_intervals(series, recording, &axis, resolution),
                    get_final_restriction(series),
                ),
                series,
            )
        };
        rows = group_by_key(recording.request_series.iter().map(row));
        if rows.len() <= MAX_ROWS {
            break;
        }
    }
    // Shortages come first, the earliest at the top, and what never ran comes last.
    rows.sort_by_cached_key(|((row, _), _)| {
        let is_shortage =
            |interval: &Interval| interval.get_cause().is_some_and(|cause| cause != Cause::NoRoom);
        let first_shortage = row
            .iter()
            .position(is_shortage)
            .map(|index| index.checked_sub(1).map(|before| row[before].right));
        (first_shortage.is_none(), first_shortage, row.iter().all(|interval| interval.height == 0))
    });
    let omitted_count = rows.iter().skip(MAX_ROWS).map(|row| row.1.len()).sum::<usize>()
        + recording.omitted_request_count;
    rows.truncate(MAX_ROWS);

    write_note(
        page,
        "The green of a bar is the share of its rate that a request got, and the rest is what held it back. Requests that fared alike share a row.",
    );
    write_legend(
        page,
        [(SERVED, "served"), (OFF, "off or idle")]
            .into_iter()
            .chain(CAUSES.map(|style| (style.1, style.2))),
    );
    let bottom = TOP + ROW_HEIGHT * rows.len() as f64;
    append!(
        page,
        r#"<svg viewBox="0 0 {WIDTH} {}" role="img" aria-label="Requests over time">"#,
        bottom + 22.0
    );
    for (row_index, ((row, _), request_series)) in rows.iter().enumerate() {
        let top = TOP + ROW_HEIGHT * row_index as f64 + 3.0;
        let requests: Vec<_> = request_series.iter().map(|series| series.request).collect();
        let names = format_labels(&requests, 1, scenario);
        write_label(page, [NAMES_WIDTH - 8.0, top + 11.0], "end name", &names, NAMES_WIDTH - 8.0);
        draw_row(page, row, axis.left as u16, top);
        let (left, description) = (
            NAMES_WIDTH + BARS_WIDTH + 8.0,
            describe_restriction(row, request_series, recording, scenario),
        );
        write_label(page, [left, top + 11.0], "", &description, WIDTH - left);
    }
    axis.draw(page, entries, TOP, bottom);
    page.push_str("</svg>");
    if omitted_count > 0 {
        write_note(page, format!("Not shown: {}.", format_quantity(omitted_count, "more request")));
    }
}

/// The restriction on a request at the end of the run.
fn get_final_restriction(series: &RequestSeries) -> Option<Restriction> {
    series.spans.last()?.restriction
}

/// Describes the final restriction on a row's requests, or else the earlier ones and their end
/// time.
fn describe_restriction(
    row: &[Interval],
    request_series: &[&RequestSeries],
    recording: &Recording,
    scenario: &Scenario,
) -> String {
    let reason = |restriction| match restriction {
        Restriction::Limited(limit) => format_cause(limit, scenario),
        Restriction::Idle(idle) => format!("idle: {}", idle.describe(scenario)),
    };
    let restrictions = deduplicate(row.iter().filter_map(|interval| interval.restriction));
    if let Some(restriction) = get_final_restriction(request_series[0]) {
        let varied = restrictions.iter().any(|&earlier| earlier != restriction);
        return reason(restriction) + if varied { " at the end" } else { "" };
    }
    let spans = request_series.iter().flat_map(|series| &series.spans);
    let visible = spans.filter(|span| {
        span.restriction.is_some_and(|restriction| restrictions.contains(&restriction))
    });
    let Some(last) = visible.map(|span| span.last).max() else { return String::new() };
    let resource = |restriction: &Restriction| match restriction {
        Restriction::Limited(limit) => Some(limit.resource),
        Restriction::Idle(_) => None,
    };
    let description =
        match (&restrictions[..], &deduplicate(restrictions.iter().filter_map(resource))[..]) {
            (&[restriction], _) | (&[restriction, ..], []) => reason(restriction),
            (_, resources) => format!("limited by {}", format_labels(resources, 1, scenario)),
        };
    format!("{description} until {}", format_duration(recording.times[last as usize]))
}

fn build_intervals(
    series: &RequestSeries,
    recording: &Recording,
    axis: &Axis,
    (x_step, y_step): (f64, f32),
) -> Vec<Interval> {
    let (mut row, mut previous_right) = (Vec::<Interval>::new(), axis.left as u16);
    for span in &series.spans {
        let offset = axis.get_x(recording.times[span.last as usize]) - axis.left;
        let right = (axis.left + (offset / x_step).round() * x_step) as u16;
        let fraction = if matches!(span.restriction, Some(Restriction::Idle(_))) {
            0.0
        } else {
            span.fraction
        };
        let height = ((fraction * f32::from(BAR_HEIGHT) / y_step).round() * y_step) as u8;
        let interval = Interval { right, height, restriction: span.restriction };
        match row.last_mut() {
            _ if right == previous_right => {}
            Some(open)
                if (open.height, open.restriction) == (interval.height, interval.restriction) =>
            {
                *open = interval
            }
            _ => row.push(interval),
        }
        previous_right = right;
    }
    row
}

fn draw_row(page: &mut String, row: &[Interval], mut left: u16, top: f64) {
    let mut shapes = Vec::new();
    for interval @ &Interval { right, height, .. } in row {
        let restriction = CAUSES.iter().find(|style| Some(style.0) == interval.get_cause());
        for (colour, from, rect_height) in [
            (restriction.map_or(OFF, |style| style.1), 0, BAR_HEIGHT - height),
            (SERVED, BAR_HEIGHT - height, height),
        ] {
            let top = top + f64::from(from);
            shapes.extend(
                (rect_height > 0)
                    .then(|| (colour, format!("M{left} {top}H{right}v{rect_height}H{left}"))),
            );
        }
        left = right;
    }
    for (colour, shapes) in group_by_key(shapes) {
        append!(page, r#"<path fill="{colour}" d="{}"/>"#, shapes.concat());
    }
}
