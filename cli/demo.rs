//! `ullage demo`.

use crate::bench::{self, WorldTimings};
use crate::generate::{self, VesselKind};
use crate::input::CommonOptions;
use crate::inspect::cast_all_parts;
use crate::output::{Output, print_json};
use crate::recording::{EventLog, InitialState};
use crate::run::{RunOutput, Summary};
use crate::text::{Table, format_duration, format_number, format_quantity, print_paragraph};
use anyhow::Result;
use serde::Serialize;
use ullage_bench_data::plumbing::{self, PlumbingConfig};
use ullage_bench_data::vessels::{Role, SUN, VesselConfig};
use ullage_engine::{Command, Power, RequestDef, VesselId};
use ullage_formats::Scenario;

const PARTS: usize = 1000;
const PIPES: usize = 1000;
const SEED: u64 = 1;
/// The panels whose power follows their area toward the sun.
const TRACKED_PANELS: usize = 4;

#[derive(Serialize)]
struct Results<'a> {
    #[serde(flatten)]
    outcome: RunOutput<'a>,
    costs: WorldTimings,
}

pub fn run(common: &CommonOptions, out: &mut Output) -> Result<()> {
    let (scenario, rocket) = &mut build_scenario()?;
    let (start, rocket) = (InitialState::from_scenario(scenario)?, *rocket);
    let world = &mut scenario.world;
    world.set_threads(common.get_thread_count())?;
    let ticks = (generate::schedule_stages(world, rocket)? / world.clock().tick) as usize + 10;
    let costs = bench::measure_world("Cost of each tick", world, ticks, bench::rotate_directions)?;

    let (mut event_log, mut stagings) = (EventLog::default(), Vec::new());
    for _ in 0..ticks {
        bench::rotate_directions(world)?;
        world.tick()?;
        event_log.record(world.events());
        for event in world.events().to_vec() {
            if let ullage_engine::EventKind::Staged { stage } = event.kind {
                let areas = cast_all_parts(world, rocket, world.direction(rocket, SUN)?)?;
                let sunlit: f64 = areas.iter().map(|part| part.area).sum();
                stagings.push((event.time, stage, areas.len(), world.mass(rocket)?.total, sunlit));
            }
        }
    }
    scenario.update_vessel_names()?;
    if common.json {
        return print_json(
            out,
            &Results { outcome: RunOutput::from_scenario(scenario, &event_log, 0.0)?, costs },
        );
    }

    print_paragraph(
        out,
        &format!(
            "A rocket of {} flies for {}. Its boosters feed each other (flow), a pump\n\
         drives coolant round {} (pipes), and it rolls in sunlight (exposure).",
            format_quantity(PARTS, "part"),
            format_duration(scenario.world.time()),
            format_quantity(PIPES, "pipe")
        ),
    )?;
    Table::new(&[">Time", ">Stage fired", ">Parts left", ">Mass (kg)", ">Sunlit area (m²)"], true)
        .add_rows(stagings, |(time, stage, parts, mass, sunlit)| {
            [
                format_duration(time),
                stage.to_string(),
                format_number(parts as f64),
                format_number(mass),
                format_number(sunlit),
            ]
        })
        .print(out)?;
    let mut summary = Summary { scenario, start: &start, all: common.all };
    summary.print_totals(&[rocket], out)?;
    summary.print_fittings(&[rocket], out)?;
    costs.print(out)?;
    Ok(print_paragraph(
        out,
        "\nNext, `ullage --help` shows how to generate a vessel of your own and plot its flight.",
    )?)
}

/// A generated rocket, with coolant loops and panels that track the sun.
fn build_scenario() -> Result<(Scenario, VesselId)> {
    let mut scenario =
        generate::build_scenario(VesselKind::Asparagus, VesselConfig::new(PARTS, SEED), 1)?;
    let (charge, water) = (scenario.names.find("Charge")?, scenario.names.find("Water")?);
    let world = &mut scenario.world;
    let rocket = world.vessels()[0];
    let pod = world.vessel(rocket)?.root;

    let motor = world.add_request(pod, &RequestDef::default(), &[Command::consume(charge, 0.1)])?;
    let fluids = [water];
    let coolant = PlumbingConfig {
        power: Power::Request(motor),
        ..PlumbingConfig::new(PIPES, SEED, &fluids)
    };
    plumbing::add_rings(world, pod, &coolant)?;

    world.set_direction(rocket, SUN, [1.0, 0.0, 0.0])?;
    let mut panels = world.requests(rocket)?.to_vec();
    panels.retain(|&request| {
        world.request(request).is_ok_and(|def| def.user_data == Role::SolarPanel.user_data())
    });
    for &panel in panels.iter().take(TRACKED_PANELS) {
        let sunlit = Command { per_area_toward: Some(SUN), ..Command::produce(charge, 2.0) };
        world.set_commands(panel, &[sunlit])?;
    }
    scenario.set_name(motor, "coolant-pump")?;
    scenario.set_name(SUN, "sun")?;
    Ok((scenario, rocket))
}
