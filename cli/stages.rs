//! `ullage stages`.

use crate::input::{CommonOptions, Input};
use crate::output::{Output, print_diagnostic, print_json};
use crate::text::{
    Labelled, Table, clear_residue, format_duration, format_number, print_paragraph,
};
use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use ullage_engine::{
    DeltaVOptions, Error, MAX_NUMBER, RequestId, STANDARD_GRAVITY, StageBurn, VesselId,
};
use ullage_formats::Scenario;

/// Atmospheres.
const SEA_LEVEL: f64 = 1.0;

/// Forecasts each stage's masses, burn time, thrust-to-weight ratio and delta-v
#[derive(clap::Args)]
#[command(after_help = "\
A scenario needs a `mass` on parts, a `density` on propellants and an `isp` on engines.

Examples:
  ullage stages rocket.craft
  ullage stages lander.json --gravity 1.62 --pressure 0.006
  ullage stages fleet.json --vessel tug --follow satellite --json")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The vessel [default: the first]
    #[arg(long, value_name = "NAME")]
    vessel: Option<String>,
    /// Ambient pressure in atmospheres [default: 0; the table also shows sea level]
    #[arg(long, value_name = "ATM", allow_negative_numbers = true, value_parser = parse_pressure)]
    pressure: Option<f64>,
    /// Gravity for the thrust-to-weight ratios
    #[arg(long, value_name = "M_PER_S2", default_value_t = STANDARD_GRAVITY, allow_negative_numbers = true)]
    gravity: f64,
    /// Follows this part's vessel through the stages, in place of the root's
    #[arg(long, value_name = "PART")]
    follow: Option<String>,
    /// Lets charge, air and room for products limit the engines, and not only their propellants
    #[arg(long)]
    limit_power: bool,
}

/// Parses atmospheres.
pub fn parse_pressure(text: &str) -> Result<f64, &'static str> {
    let pressure = text.parse().ok().filter(|pressure| (0.0..=MAX_NUMBER).contains(pressure));
    pressure.ok_or("expected a number of atmospheres from 0 to 1e30")
}

#[derive(Serialize)]
struct ForecastRecord<'a> {
    stages: Vec<StageRecord>,
    /// An engine that never stops.
    endless: Option<&'a str>,
}

#[derive(Serialize)]
struct StageRecord {
    stage: u32,
    seconds: f64,
    start_mass: f64,
    end_mass: f64,
    thrust: f64,
    delta_v: f64,
    twr: f64,
    max_twr: f64,
}

impl StageRecord {
    fn from_burn(burn: StageBurn) -> Self {
        let StageBurn { stage, seconds, start_mass, end_mass, thrust, delta_v, twr, max_twr } =
            burn;
        Self { stage, seconds, start_mass, end_mass, thrust, delta_v, twr, max_twr }
    }
}

impl Arguments {
    /// Each stage's burn at `pressure`, and an engine that never stops.
    fn compute_burns(
        &self,
        scenario: &mut Scenario,
        vessel: VesselId,
        pressure: f64,
    ) -> Result<(Vec<StageBurn>, Option<RequestId>)> {
        let follow = self.follow.as_deref().map(|name| scenario.names.find(name)).transpose();
        let (gravity, limit_power) = (self.gravity, self.limit_power);
        let options =
            DeltaVOptions { pressure, gravity, follow: follow.context("--follow")?, limit_power };
        match scenario.world.compute_delta_v(vessel, &options) {
            Ok(forecast) => Ok((forecast.stages.to_vec(), forecast.endless)),
            Err(error @ Error::NoPropellant { engine }) => {
                Err(anyhow!("request \"{}\": {error}", engine.format_label(scenario)))
            }
            Err(error) => Err(error.into()),
        }
    }
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let scenario = &mut arguments.input.load(common.get_thread_count())?;
    let vessel = arguments.input.find_vessel(scenario, arguments.vessel.as_deref())?;
    let name = vessel.format_label(scenario).to_string();
    let location = || format!("{}: vessel \"{name}\"", arguments.input.get_display_name());
    let pressure = arguments.pressure.unwrap_or(if common.json { 0.0 } else { SEA_LEVEL });
    let (burns, endless) =
        arguments.compute_burns(scenario, vessel, pressure).with_context(location)?;
    if let Some(engine) = endless {
        let engine = engine.format_label(scenario);
        print_diagnostic(
            "warning",
            format_args!("{engine} never stops, so the last stage listed is cut short"),
        );
    }
    if common.json {
        let stages = burns.into_iter().map(StageRecord::from_burn).collect();
        let endless = endless.map(|engine| scenario.names.of(engine));
        return print_json(out, &ForecastRecord { stages, endless });
    }
    // Pressure changes thrust and not flow, so both forecasts have the same stages.
    let vacuum_burns = arguments.compute_burns(scenario, vessel, 0.0).with_context(location)?.0;
    print_table(out, &name, [&vacuum_burns, &burns], pressure, common.all)
}

/// Prints the stages in vacuum, and at `pressure` unless that is 0.
fn print_table(
    out: &mut Output,
    vessel_name: &str,
    [vacuum_burns, ambient_burns]: [&[StageBurn]; 2],
    pressure: f64,
    lists_all_rows: bool,
) -> Result<()> {
    let sum_burns = |burns: &[StageBurn]| {
        burns.iter().fold(StageBurn::default(), |total, burn| StageBurn {
            seconds: total.seconds + burn.seconds,
            delta_v: total.delta_v + burn.delta_v,
            ..total
        })
    };
    let (vacuum_total, ambient_total) = (sum_burns(vacuum_burns), sum_burns(ambient_burns));
    let ambient_name = match pressure {
        SEA_LEVEL => "sea level".to_owned(),
        _ => format!("{} atm", format_number(pressure)),
    };
    let if_ambient = |text: String| if pressure > 0.0 { text } else { String::new() };
    let summary = format!(
        "{vessel_name} has {} m/s of delta-v in vacuum{}, over {} of burning.",
        format_number(vacuum_total.delta_v),
        if_ambient(format!(" and {} m/s at {ambient_name}", format_number(ambient_total.delta_v))),
        format_duration(vacuum_total.seconds),
    );
    print_paragraph(out, &summary)?;

    let format_cells = |label: String, vacuum: &StageBurn, ambient: &StageBurn| {
        let format_nonzero =
            |value: f64| if value > 0.0 { format_number(value) } else { String::new() };
        let format_twr = |twr: f64| if twr > 0.0 { format!("{twr:.2}") } else { String::new() };
        [
            label,
            format_nonzero(vacuum.start_mass),
            format_nonzero(vacuum.end_mass),
            format_duration(clear_residue(vacuum.seconds, vacuum_total.seconds)),
            format_nonzero(vacuum.thrust / 1000.0),
            format_twr(vacuum.twr),
            format_twr(vacuum.max_twr),
            if_ambient(format_twr(ambient.twr)),
            format_number(clear_residue(vacuum.delta_v, vacuum_total.delta_v)),
            if_ambient(format_number(clear_residue(ambient.delta_v, ambient_total.delta_v))),
        ]
    };
    let headings = [
        ">Stage",
        ">Start (kg)",
        ">End (kg)",
        ">Burn",
        ">Thrust (kN)",
        ">TWR",
        ">Max TWR",
        &format!(">TWR at {ambient_name}"),
        ">Vacuum (m/s)",
        &format!(">At {ambient_name} (m/s)"),
    ];
    let stage_rows = vacuum_burns.iter().zip(ambient_burns);
    let stage_rows =
        stage_rows.map(|(vacuum, ambient)| (vacuum.stage.to_string(), vacuum, ambient));
    let total_row = ("Total".to_owned(), &vacuum_total, &ambient_total);
    let rows = stage_rows.chain((vacuum_burns.len() > 1).then_some(total_row));
    Table::new(&headings, lists_all_rows)
        .add_rows(rows, |(label, vacuum, ambient)| format_cells(label, vacuum, ambient))
        .print(out)?;
    Ok(())
}
