//! What `run --csv` writes.

use super::samples::{MAX_REQUESTS, MAX_RESOURCES, Recording, RequestSeries};
use crate::csv_writer;
use crate::output::print_diagnostic;
use crate::text::format_count;
use anyhow::Result;
use std::path::Path;
use ullage_formats::Scenario;

impl Recording {
    pub fn write_csv(&self, path: &Path, scenario: &Scenario) -> Result<()> {
        if self.omitted_request_count > 0 {
            let max_count = format_count(MAX_REQUESTS);
            print_diagnostic(
                "warning",
                format_args!("the spreadsheet has only the first {max_count} requests"),
            );
        }
        if self.resources.len() == MAX_RESOURCES {
            print_diagnostic(
                "warning",
                format_args!("the spreadsheet has at most {MAX_RESOURCES} resources"),
            );
        }
        let names = &scenario.names;
        let amounts = self.series.keys().map(|&(resource, holder)| {
            format!("{} in {}", names.of(resource), self.get_holder_name(holder, scenario))
        });
        let fractions = self
            .request_series
            .iter()
            .map(|series| format!("{} fraction", names.of(series.request)));
        csv_writer::write_csv(
            path,
            ["time".into()].into_iter().chain(amounts).chain(fractions),
            |csv_writer| {
                self.times.iter().enumerate().try_for_each(|(sample, time)| {
                    let amounts: Vec<_> =
                        self.series.values().map(|series| series[sample]).collect();
                    let fraction = |RequestSeries { spans, .. }: &RequestSeries| {
                        spans[spans.partition_point(|span| (span.last as usize) < sample)].fraction
                    };
                    csv_writer.write_row((
                        time,
                        amounts,
                        self.request_series.iter().map(fraction).collect::<Vec<_>>(),
                    ))
                })
            },
        )
    }
}
