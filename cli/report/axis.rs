//! The axis of time that the plots share.

use super::html::{append, write_label};
use crate::recording::{EventGroup, Recording};
use crate::text::{DAY, HOUR, MINUTE, YEAR, format_duration, format_number};

/// The width of a tick label in pixels.
const TICK_LABEL_WIDTH: f64 = 52.0;

pub struct Axis {
    first: f64,
    length: f64,
    /// If it is logarithmic, the seconds below which it is nearly linear.
    linear_threshold: Option<f64>,
    /// Pixels.
    pub left: f64,
    pub width: f64,
}

/// A round step that divides `length` into about `step_count` intervals.
pub fn choose_tick_step(length: f64, step_count: f64) -> f64 {
    let decade = 10f64.powf((length / step_count).log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|step| step * decade * step_count >= length).unwrap_or(10.0)
        * decade
}

impl Axis {
    pub fn new(recording: &Recording, left: f64, width: f64) -> Self {
        let (first, last) = (recording.times[0], recording.times[recording.times.len() - 1]);
        let length = if last > first { last - first } else { 1.0 };
        Self {
            first,
            length,
            linear_threshold: recording.log_scale_seconds.map(|seconds| seconds / 2.0),
            left,
            width,
        }
    }

    pub fn get_x(&self, time: f64) -> f64 {
        let scale = |seconds: f64| {
            self.linear_threshold
                .map_or(seconds, |linear_threshold| (seconds / linear_threshold).ln_1p())
        };
        self.left + self.width * scale((time - self.first).max(0.0)) / scale(self.length)
    }

    /// The tick times and their labels. On a logarithmic axis they are relative to the start.
    fn list_ticks(&self) -> Vec<(f64, String)> {
        if self.linear_threshold.is_some() {
            let spans = [
                0.0,
                1.0,
                10.0,
                MINUTE,
                10.0 * MINUTE,
                HOUR,
                6.0 * HOUR,
                DAY,
                10.0 * DAY,
                100.0 * DAY,
            ];
            let spans = spans.into_iter().chain((0..8).map(|power| YEAR * 10f64.powi(power)));
            let sign = if self.first > 0.0 { "+" } else { "" };
            let named = |span| (self.first + span, format!("{sign}{}", format_duration(span)));
            return spans.filter(|&span| span <= self.length).map(named).collect();
        }
        let units = [(YEAR, "y"), (DAY, "d"), (HOUR, "h"), (MINUTE, "min")];
        let (size, unit) = units
            .into_iter()
            .find(|unit| self.length >= 4.0 * unit.0 && self.length >= 900.0)
            .unwrap_or((1.0, "s"));
        let step = choose_tick_step(self.length / size, self.width / 75.0);
        // Far from time 0, four digits cannot distinguish the ticks, so labels are relative.
        let (origin, sign) =
            if self.first > 20.0 * self.length { (self.first, "+") } else { (0.0, "") };
        let steps = ((self.first - origin) / size / step).ceil() as u64..;
        steps
            .map(|index| {
                (
                    origin + index as f64 * step * size,
                    format!("{sign}{} {unit}", format_number(index as f64 * step)),
                )
            })
            .take_while(|(time, _)| time - self.first <= self.length * 1.000_001)
            .take(40)
            .collect()
    }

    /// Draws the grid and the stagings from `top` to `bottom`, with times below and stages above.
    pub fn draw(&self, page: &mut String, entries: &[EventGroup], top: f64, bottom: f64) {
        let mut next_free_x = f64::MIN;
        for (x, name) in self.list_ticks().into_iter().map(|(time, name)| (self.get_x(time), name))
        {
            if x >= next_free_x {
                append!(page, r#"<path class="grid" d="M{x:.1} {top}V{bottom}"/>"#);
                write_label(page, [x, bottom + 15.0], "middle", &name, 2.0 * TICK_LABEL_WIDTH);
                next_free_x = x + TICK_LABEL_WIDTH;
            }
        }
        let (mut next_free_x, mut next_label_x) = (f64::MIN, f64::MIN);
        for (x, stage) in entries
            .iter()
            .filter_map(|entry| Some((self.get_x(entry.get_time()), entry.get_stage()?)))
        {
            if x >= next_free_x {
                append!(page, r#"<path class="staging" d="M{x:.1} {top}V{bottom}"/>"#);
                next_free_x = x + 6.0;
                if x >= next_label_x {
                    write_label(
                        page,
                        [x, top - 4.0],
                        "middle",
                        &stage.to_string(),
                        TICK_LABEL_WIDTH,
                    );
                    next_label_x = x + 22.0;
                }
            }
        }
    }
}
