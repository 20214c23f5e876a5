//! `ullage forecast`.

use crate::input::{CommonOptions, Input};
use crate::output::{Output, print_diagnostic, print_json};
use crate::text::{
    Labelled, Table, format_cause, format_duration, format_labels, parse_duration, print_paragraph,
};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::collections::HashMap;
use ullage_engine::{Cause, Limit, RequestForecast, RequestId, ResourceForecast, ResourceId};
use ullage_formats::Scenario;

/// Requests named in one cell of a table.
const MAX_NAMED_REQUESTS: usize = 3;
/// Up to here a count of ticks is exact as a float.
const MAX_TICKS: f64 = (1_u64 << 53) as f64;

/// Forecasts what runs out or fills up, when, and which requests that stops
#[derive(clap::Args)]
#[command(after_help = "\
Scheduled stages, dockings and undockings count. Directions stay as they are.

Examples:
  ullage forecast base.json --seconds 1y
  ullage forecast fleet.json --vessel lander --seconds 30d --json")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// How far to look: seconds, or a duration such as 90min, 12h, 3d or 10y
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = parse_duration)]
    seconds: f64,
    /// The vessel [default: the first]
    #[arg(long, value_name = "NAME")]
    vessel: Option<String>,
}

#[derive(Serialize)]
struct ForecastRecord<'a> {
    seconds: f64,
    resources: Vec<ResourceRecord<'a>>,
    requests: Vec<RequestRecord<'a>>,
}

#[derive(Serialize)]
struct ResourceRecord<'a> {
    resource: &'a str,
    empty_in: Option<f64>,
    full_in: Option<f64>,
}

#[derive(Serialize)]
struct RequestRecord<'a> {
    id: &'a str,
    starves_in: Option<f64>,
    stops_in: Option<f64>,
}

/// A forecast that no longer borrows its world.
struct Forecast {
    seconds: f64,
    resources: Vec<ResourceForecast>,
    requests: Vec<RequestForecast>,
}

fn format_time(seconds: f64) -> String {
    if seconds == 0.0 { "now".to_owned() } else { format_duration(seconds) }
}

impl Forecast {
    /// The requests that starve, soonest first, then those of `all_requests` that do not.
    fn to_record<'a>(
        &self,
        all_requests: &[RequestId],
        scenario: &'a Scenario,
    ) -> ForecastRecord<'a> {
        let resources = self.resources.iter().map(|forecast| ResourceRecord {
            resource: scenario.names.of(forecast.resource),
            empty_in: forecast.empty_in,
            full_in: forecast.full_in,
        });
        let by_id: HashMap<_, _> =
            self.requests.iter().map(|entry| (entry.request, entry)).collect();
        let supplied = all_requests.iter().copied().filter(|id| !by_id.contains_key(id));
        let ids = self.requests.iter().map(|forecast| forecast.request).chain(supplied);
        let requests = ids.map(|id| RequestRecord {
            id: scenario.names.of(id),
            starves_in: by_id.get(&id).map(|forecast| forecast.starves_in),
            stops_in: by_id.get(&id).and_then(|forecast| forecast.stops_in),
        });
        ForecastRecord {
            seconds: self.seconds,
            resources: resources.collect(),
            requests: requests.collect(),
        }
    }

    /// The requests that a lack of a resource, or of room for it, holds back or stops.
    fn list_limited(&self, resource: ResourceId, cause: Cause) -> Vec<RequestId> {
        let limit = Limit { resource, cause };
        let is_limited =
            |entry: &&RequestForecast| entry.limit == limit || entry.stop_limit == Some(limit);
        self.requests.iter().filter(is_limited).map(|entry| entry.request).collect()
    }

    fn print_tables(
        &self,
        name: &str,
        scenario: &Scenario,
        all: bool,
        out: &mut Output,
    ) -> Result<()> {
        let horizon = format_duration(self.seconds);
        let mut changes = Vec::new();
        for forecast in &self.resources {
            let times = [(forecast.empty_in, Cause::NoneLeft), (forecast.full_in, Cause::NoRoom)];
            changes.extend(
                times
                    .into_iter()
                    .filter_map(|(time, cause)| Some((time?, forecast.resource, cause))),
            );
        }
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let stops = self
            .requests
            .iter()
            .filter_map(|entry| Some((entry.stops_in?, entry.request, entry.stop_limit?)));
        let summary = match stops.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((time, request, limit)) => {
                let when = if time == 0.0 {
                    "at once".to_owned()
                } else {
                    format!("in {}", format_duration(time))
                };
                let (request, cause) =
                    (request.format_label(scenario), format_cause(limit, scenario));
                format!(
                    "Over the next {horizon}, the first request of {name} to stop is {request}, {when}: {cause}."
                )
            }
            None if changes.is_empty() && self.requests.is_empty() => {
                format!("Over the next {horizon}, nothing in {name} runs out or fills up.")
            }
            None => format!("Over the next {horizon}, no request of {name} stops."),
        };
        print_paragraph(out, &summary)?;
        if !changes.is_empty() {
            Table::new(&[">When", "Resource", "Is", "Holds back"], all)
                .add_rows(&changes, |&(time, resource, cause)| {
                    let state = if cause == Cause::NoRoom { "full" } else { "empty" };
                    let limited = self.list_limited(resource, cause);
                    let requests = match limited.is_empty() {
                        true => String::new(),
                        false => format_labels(&limited, MAX_NAMED_REQUESTS, scenario),
                    };
                    [format_time(time), resource.format_label(scenario), state.into(), requests]
                })
                .print(out)?;
        }
        if !self.requests.is_empty() {
            Table::new(&["Request", ">Short", "Why", ">Stops", "Why"], all)
                .add_rows(&self.requests, |entry| {
                    [
                        entry.request.format_label(scenario),
                        format_time(entry.starves_in),
                        format_cause(entry.limit, scenario),
                        entry.stops_in.map(format_time).unwrap_or_default(),
                        entry
                            .stop_limit
                            .map(|limit| format_cause(limit, scenario))
                            .unwrap_or_default(),
                    ]
                })
                .print(out)?;
        }
        Ok(())
    }
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let mut scenario = arguments.input.load(common.get_thread_count())?;
    let vessel = arguments.input.find_vessel(&scenario, arguments.vessel.as_deref())?;
    let name = vessel.format_label(&scenario);
    let tick = scenario.world.clock().tick;
    ensure!(
        arguments.seconds < MAX_TICKS * tick,
        "the longest forecast is 2^53 ticks, or {}",
        format_duration(MAX_TICKS * tick)
    );
    let location = || format!("{}: vessel \"{name}\"", arguments.input.get_display_name());
    let forecast = scenario.world.forecast(vessel, arguments.seconds).with_context(location)?;
    let (resources, requests) = (forecast.resources.to_vec(), forecast.requests.to_vec());
    let forecast = Forecast { seconds: forecast.seconds, resources, requests };
    if forecast.seconds + tick <= arguments.seconds {
        let reached = format_duration(forecast.seconds);
        print_diagnostic(
            "warning",
            format_args!(
                "{name} has to be run tick by tick, so the forecast ends after {reached}; `ullage run --seconds` goes further"
            ),
        );
    }
    if common.json {
        let all_requests = scenario.world.requests(vessel)?.to_vec();
        return print_json(out, &forecast.to_record(&all_requests, &scenario));
    }
    forecast.print_tables(&name, &scenario, common.all, out)
}
