//! `ullage generate`.

use crate::input::{build_count_parser, create_usage_error};
use crate::output::{Output, OutputFormat};
use anyhow::Result;
use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use ullage_bench_data::plumbing::{self, Generator, PlumbingConfig};
use ullage_bench_data::vessels::{
    self, GeneratorResources, PARTS, Role, Staging, VesselConfig, get_direction_name,
};
use ullage_engine::{Action, MAX_FLUIDS, PartDef, PipeModel, ResourceDef, Target, VesselId, World};
use ullage_formats::{Named, Scenario};

/// Writes one of the benchmarks' vessels as a scenario
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ullage generate asparagus --parts 200 --staged --out rocket.json
  ullage generate station --parts 10000 --seed 7 > station.json
  ullage generate rings --pipes 500 --fluids 3 --out rings.json
  ullage generate base --pipes 1000 --fluids 2 --out base.json")]
pub struct Arguments {
    /// What to build
    #[arg(ignore_case = true)]
    kind: VesselKind,
    /// Its parts, or about how many pipes
    #[arg(long, visible_alias = "pipes", value_name = "N", default_value_t = 1000, value_parser = build_size_parser())]
    parts: usize,
    /// Each seed gives another vessel
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Schedules a rocket's stages, each for when it has burnt out
    #[arg(long)]
    staged: bool,
    /// Leaves out the colliders
    #[arg(long)]
    no_colliders: bool,
    /// How many fluids mix in the pipes [default: 1]
    #[arg(long, value_name = "N", value_parser = build_count_parser(1, MAX_FLUIDS))]
    fluids: Option<usize>,
    /// Has the pipes use the segment model
    #[arg(long)]
    segments: bool,
    /// Where to write it [default: standard output]
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
}

pub fn build_size_parser() -> impl clap::builder::TypedValueParser<Value = usize> {
    build_count_parser(*PARTS.start(), *PARTS.end())
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum VesselKind {
    /// A rocket whose boosters feed each other in turn
    #[value(alias = "rocket")]
    Asparagus,
    /// A rocket whose boosters all feed the core
    Star,
    /// A sprawling station with solar panels and life support
    Station,
    /// Separate pumped rings of pipes
    Rings,
    /// Solid slabs of pipes with pumps between them
    Lattice,
    /// A flat maze of pipes, fed from a reservoir
    Maze,
    /// Wells, reservoirs and machines along mains, in the segment model
    Base,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let &Arguments { kind, parts, seed, staged, no_colliders, fluids, segments, .. } = arguments;
    if staged && !matches!(kind, VesselKind::Asparagus | VesselKind::Star) {
        return Err(create_usage_error("--staged is for the rockets: asparagus and star"));
    }
    let has_pipes = matches!(
        kind,
        VesselKind::Rings | VesselKind::Lattice | VesselKind::Maze | VesselKind::Base
    );
    for (option, is_set) in [("--fluids", fluids.is_some()), ("--segments", segments)] {
        if is_set && !has_pipes {
            return Err(create_usage_error(&format!(
                "{option} is for the pipes: rings, lattice, maze and base"
            )));
        }
    }
    arguments.out.iter().try_for_each(|path| OutputFormat::Json.check_extension("--out", path))?;
    let design = VesselConfig { parts, seed, colliders: !no_colliders };
    let mut scenario = build_scenario(kind, design, fluids.unwrap_or(1))?;
    let vessel = scenario.world.vessels()[0];
    if segments {
        scenario.world.set_pipe_model(vessel, PipeModel::Segment)?;
    }
    if staged {
        schedule_stages(&mut scenario.world, vessel)?;
    }
    match &arguments.out {
        Some(path) => Ok(scenario.save(path)?),
        None => Ok(out.write_all(scenario.to_text()?.as_bytes())?),
    }
}

/// A world of one vessel, in which everything is named for what it is.
pub fn build_scenario(kind: VesselKind, design: VesselConfig, fluids: usize) -> Result<Scenario> {
    let staging = match kind {
        VesselKind::Rings => return build_pipes("rings", plumbing::add_rings, design, fluids),
        VesselKind::Lattice => {
            return build_pipes("lattice", plumbing::add_lattice, design, fluids);
        }
        VesselKind::Maze => return build_pipes("maze", plumbing::add_maze, design, fluids),
        VesselKind::Base => return build_pipes("base", plumbing::build_base, design, fluids),
        VesselKind::Asparagus => Some(Staging::Asparagus),
        VesselKind::Star => Some(Staging::Star),
        VesselKind::Station => None,
    };
    let mut scenario = Scenario::default();
    let world = &mut scenario.world;
    let supplies = GeneratorResources::add_to(world)?;
    let vessel = match staging {
        Some(staging) => vessels::add_rocket(world, &supplies, staging, design)?,
        None => vessels::add_station(world, &supplies, design)?,
    };
    supplies
        .names()
        .into_iter()
        .try_for_each(|(resource, name)| scenario.set_name(resource, name))?;
    let directions: Vec<_> = scenario.world.directions(vessel)?.collect();
    for (key, _) in directions {
        get_direction_name(key).map(|name| scenario.set_name(key, name)).transpose()?;
    }
    let (parts, requests) =
        (scenario.world.parts(vessel)?.to_vec(), scenario.world.requests(vessel)?.to_vec());
    scenario
        .set_name(vessel, if staging.is_some() { Role::Rocket } else { Role::Station }.label())?;
    name_by_role(&mut scenario, &parts, |world, part| Ok(world.part(part)?.user_data))?;
    name_by_role(&mut scenario, &requests, |world, request| Ok(world.request(request)?.user_data))?;
    scenario.update_names()?;
    Ok(scenario)
}

/// `tank-1`, `tank-2` and so on.
fn name_by_role<T: Named>(
    scenario: &mut Scenario,
    items: &[T],
    user_data: impl Fn(&World, T) -> Result<u64>,
) -> Result<()> {
    let mut counts = HashMap::<Role, usize>::new();
    for &item in items {
        if let Some(role) = Role::from_user_data(user_data(&scenario.world, item)?) {
            let number = counts.entry(role).or_default();
            *number += 1;
            scenario.set_name(item, &format!("{}-{number}", role.label()))?;
        }
    }
    Ok(())
}

fn build_pipes(
    name: &str,
    generator: Generator,
    design: VesselConfig,
    fluids: usize,
) -> Result<Scenario> {
    const FLUIDS: [&str; MAX_FLUIDS] =
        ["Water", "Oil", "Brine", "Glycol", "Ammonia", "Acid", "Slurry", "Lye"];
    let (mut scenario, mut resources) = (Scenario::default(), Vec::new());
    for fluid in &FLUIDS[..fluids] {
        let resource = scenario.world.add_resource(ResourceDef::default())?;
        scenario.set_name(resource, fluid)?;
        resources.push(resource);
    }
    let (vessel, frame) = scenario.world.add_vessel(&PartDef::default())?;
    generator(
        &mut scenario.world,
        frame,
        &PlumbingConfig::new(design.parts, design.seed, &resources),
    )?;
    scenario.set_name(vessel, name)?;
    scenario.set_name(frame, "frame")?;
    scenario.update_names()?;
    Ok(scenario)
}

/// Has each stage fire when the forecast says, and returns the seconds of the whole flight.
pub fn schedule_stages(world: &mut World, vessel: VesselId) -> Result<f64> {
    let (highest, mut time) = (world.next_stage(vessel)?, world.time());
    for burn in world.delta_v(vessel)?.stages.to_vec() {
        // What burns before the first firing is listed as a stage above the highest.
        if let Some(stage) = u16::try_from(burn.stage).ok().filter(|&stage| Some(stage) <= highest)
        {
            world.schedule(time, Action::Stage { target: Target::Vessel(vessel), stage })?;
        }
        time += burn.seconds;
    }
    Ok(time)
}
