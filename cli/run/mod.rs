//! `ullage run`.

mod fittings;
mod json;
mod requests;
mod summary;

pub use json::RunOutput;
pub use summary::Summary;

use crate::input::{CommonOptions, Input, build_count_parser};
use crate::output::{Output, OutputFormat, Progress, check_output_paths, print_json};
use crate::recording::{AdvanceMode, Driver, EventLog, InitialState, Recording, VesselSelector};
use crate::report::Report;
use crate::stages::parse_pressure;
use crate::text::parse_duration;
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;
use ullage_formats::Scenario;

/// Advances time, and tells what happened
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("length").required(true), after_help = "\
Examples:
  ullage run rocket.json --ticks 4000
  ullage run rocket.craft --seconds 10min --auto-stage
  ullage run base.json --seconds 10y --report base.html --csv base.csv
  ullage run base.json --seconds 90min --save later.json
  ullage run export.json --ticks 1 --resources mods.json --json")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Runs this many single ticks, each in full
    #[arg(long, group = "length", value_name = "N", allow_negative_numbers = true)]
    ticks: Option<u64>,
    /// Advances by time warp: seconds, or a duration such as 90min, 12h, 3d or 10y
    #[arg(long, group = "length", value_name = "S", allow_hyphen_values = true, value_parser = parse_duration)]
    seconds: Option<f64>,
    /// Fires each vessel's stages by the rule that `stages` follows
    #[arg(long)]
    auto_stage: bool,
    /// Ambient pressure in atmospheres, for the thrust in the JSON output
    #[arg(long, value_name = "ATM", default_value_t = 0.0, allow_negative_numbers = true, value_parser = parse_pressure)]
    pressure: f64,
    /// Writes the final state, as a scenario that carries on from there
    #[arg(long, value_name = "OUT.json")]
    save: Option<PathBuf>,
    /// Writes a page of plots, which works offline
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Writes amounts and requests over time, for a spreadsheet
    #[arg(long, value_name = "OUT.csv")]
    csv: Option<PathBuf>,
    /// Even steps of time in the page and the spreadsheet; the moments of events are added
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = build_count_parser(1, 2000))]
    samples: usize,
    /// Shows only this vessel in the tables, the page and the spreadsheet, even one that has yet to split off; all still run
    #[arg(long, value_name = "NAME")]
    vessel: Option<String>,
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let Arguments { input, save, report, csv, .. } = arguments;
    let scenario = &mut input.load(common.get_thread_count())?;
    let targets = [
        ("--save", OutputFormat::Json, save),
        ("--report", OutputFormat::Html, report),
        ("--csv", OutputFormat::Csv, csv),
    ];
    check_output_paths(scenario, &targets)?;
    if arguments.auto_stage {
        for vessel in scenario.world.vessels().to_vec() {
            scenario.world.set_auto_stage(vessel, true)?;
        }
    }
    let ticks = arguments.count_ticks(scenario);
    let selector =
        arguments.vessel.as_deref().map(|name| VesselSelector::from_name(name, ticks, scenario));
    let selector = selector.transpose().with_context(|| input.get_display_name())?;
    let start = InitialState::from_scenario(scenario)?;
    let initial_snapshot =
        (report.is_some() || csv.is_some()).then(|| scenario.world.snapshot()).transpose()?;

    let event_log = arguments.advance(scenario).with_context(|| input.get_display_name())?;
    scenario.update_vessel_names()?;
    if let Some(path) = save {
        scenario.save(path)?;
    }
    let selected = selector.map(|selector| selector.resolve(&start, scenario));
    let selected = selected.transpose().with_context(|| input.get_display_name())?;
    // Files are written before anything is printed, so that a closed pipe loses none of them.
    let mut results = Vec::new();
    if common.json {
        print_json(
            &mut results,
            &RunOutput::from_scenario(scenario, &event_log, arguments.pressure)?,
        )?;
    } else {
        let now = selected.map(|selected| scenario.world.vessel(selected.vessel)).transpose()?;
        let mut summary = Summary { scenario, start: &start, all: common.all };
        summary.print_heading(&mut results)?;
        summary.print_events(&event_log, &mut results)?;
        summary.print_vessels(now.map(|vessel| vessel.id), &mut results)?;
    }
    // Sampling would change a warp's result bits, so samples come from a replay. Everything that
    // needs the final state is read first, which avoids a third copy of the world.
    if let Some(initial_snapshot) = initial_snapshot {
        let mut recording =
            Recording::plan(&mut scenario.world, &start, selected, &event_log, arguments.samples)?;
        let page =
            report.as_ref().map(|_| Report::begin(&input.file, selected, scenario)).transpose()?;
        recording.replay(&mut scenario.world, &initial_snapshot, arguments.get_advance_mode())?;
        if let Some(path) = csv {
            recording.write_csv(path, scenario)?;
        }
        if let Some((path, page)) = report.as_ref().zip(page) {
            scenario.world.restore(&initial_snapshot)?;
            page.finish(path, &event_log, &recording, scenario)?;
        }
    }
    Ok(out.write_all(&results)?)
}

impl Arguments {
    fn get_advance_mode(&self) -> AdvanceMode {
        if self.ticks.is_some() { AdvanceMode::Ticks } else { AdvanceMode::Warp }
    }

    /// The tick count of the run.
    fn count_ticks(&self, scenario: &Scenario) -> f64 {
        let clock = scenario.world.clock();
        let warped = |seconds: f64| ((seconds + clock.carry) / clock.tick + 1e-6).floor();
        self.seconds.map_or(self.ticks.unwrap_or(0) as f64, warped)
    }

    fn advance(&self, scenario: &mut Scenario) -> Result<EventLog> {
        let (world, mut event_log) = (&mut scenario.world, EventLog::default());
        event_log.record_tiers(world)?;
        let mut driver = Driver::new(world, self.get_advance_mode(), Progress::new("Running"))?;
        let remaining_ticks = match self.seconds {
            Some(seconds) => {
                driver.begin_warp(world, seconds, |events| event_log.record(events))?
            }
            None => self.ticks.unwrap_or(0),
        };
        let end = world.clock().ticks.saturating_add(remaining_ticks);
        driver.advance(world, end, end, |events| event_log.record(events))?;
        event_log.record_tiers(world)?;
        Ok(event_log)
    }
}
