//! Delta-v forecasts, against the reference model's event-by-event one.

use std::hint::black_box;
use std::path::Path;
use ullage_bench_data::scenes::{VesselKind, build_vessel};
use ullage_bench_data::vessels::VesselConfig;
use ullage_benches::{get_seed, time_side_by_side};
use ullage_engine::*;
use ullage_formats::{Options, Scenario};
use ullage_reference::delta_v::Rocket;

/// Real craft, which are timed if the directory exists. `ULLAGE_CRAFT` names another.
const CRAFT_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/real/ksp1/craft");

/// Builds a rocket out of stacks, each with some tanks of two propellants and an engine.
struct RocketBuilder {
    world: World,
    vessel: VesselId,
    root: PartId,
    propellants: [ResourceId; 2],
}

impl RocketBuilder {
    fn new() -> Result<Self> {
        let mut world = World::new();
        let def = ResourceDef { flow: FlowMode::Crossfeed, density: 5.0 };
        let propellants = [world.add_resource(def)?, world.add_resource(def)?];
        let (vessel, root) = world.add_vessel(&PartDef { mass: 800.0, ..PartDef::default() })?;
        Ok(Self { world, vessel, root, propellants })
    }

    /// Adds a decoupler, tanks and an engine, and returns the last tank.
    fn add_stack(
        &mut self,
        parent: PartId,
        [drop_stage, ignition_stage]: [u16; 2],
        tank_count: usize,
    ) -> Result<PartId> {
        let (world, def) = (&mut self.world, PartDef { mass: 250.0, ..PartDef::default() });
        let mut part =
            world.add_part(parent, &PartDef { decoupler_stage: Some(drop_stage), ..def })?;
        let mixture = [(self.propellants[0], 0.9), (self.propellants[1], 1.1)];
        for _ in 0..tank_count {
            part = world.add_part(part, &def)?;
            for (resource, share) in mixture {
                world.add_container(part, &ContainerDef::full(resource, 200.0 * share))?;
            }
        }
        let (nozzle, ignition_stage) = (world.add_part(part, &def)?, Some(ignition_stage));
        let engine = RequestDef { isp: Some(310.0), ignition_stage, ..RequestDef::default() };
        world.add_request(
            nozzle,
            &engine,
            &mixture.map(|(resource, share)| Command::consume(resource, 7.0 * share)),
        )?;
        Ok(part)
    }
}

/// Stacks one below another, each of which burns alone.
fn build_serial_rocket(stage_count: u16, tank_count: usize) -> Result<(World, VesselId)> {
    let mut builder = RocketBuilder::new()?;
    let mut parent = builder.root;
    for stage in 0..stage_count {
        parent = builder.add_stack(parent, [stage, stage + 1], tank_count)?;
    }
    Ok((builder.world, builder.vessel))
}

/// A core with pairs of boosters, each of which feeds the next. All engines burn from the start.
fn build_asparagus_rocket(pair_count: u16) -> Result<(World, VesselId)> {
    let mut builder = RocketBuilder::new()?;
    let core = builder.add_stack(builder.root, [0, pair_count + 1], 2)?;
    let mut fed_tanks = [core; 2];
    for stage in 1..=pair_count {
        for fed_tank in &mut fed_tanks {
            let tank = builder.add_stack(core, [stage, pair_count + 1], 2)?;
            builder.world.add_link(&LinkDef::fuel_line(tank, std::mem::replace(fed_tank, tank)))?;
        }
    }
    Ok((builder.world, builder.vessel))
}

/// Checks the forecast against the reference, and prints its times. An argument selects rows by name.
fn print_row(
    name: &str,
    (mut world, vessel): (World, VesselId),
    options: &DeltaVOptions,
) -> Result<()> {
    let mut filters = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    if filters.next().is_some_and(|filter| filter != "ratios" && !name.contains(&filter)) {
        return Ok(());
    }
    let reference = Rocket::from_world(&mut world, vessel, options);
    let (actual, expected) = (
        world.compute_delta_v(vessel, options)?.stages.to_vec(),
        reference.clone().compute_delta_v(),
    );
    assert_eq!(actual.len(), expected.len(), "{name}");
    for (actual, expected) in actual.iter().zip(&expected) {
        let error = (actual.delta_v - expected.delta_v).abs();
        assert!(
            error <= 0.5 + 2e-3 * expected.delta_v,
            "{name}: {actual:?}, expected {expected:?}"
        );
    }
    let compute =
        |world: &mut World| _ = black_box(world.compute_delta_v(vessel, options).unwrap());
    let run_reference = || drop(black_box(reference.clone().compute_delta_v()));
    let (seconds, reference_seconds) = time_side_by_side(|| compute(&mut world), run_reference);
    // A change of priority makes flow compile the whole vessel again.
    let root = world.vessel(vessel)?.root;
    let priority = world.part(root)?.priority;
    let edit_and_compute = || {
        [priority + 1, priority]
            .into_iter()
            .for_each(|value| world.set_part_priority(root, value).unwrap());
        compute(&mut world);
    };
    let edited_seconds = time_side_by_side(edit_and_compute, || ()).0;
    println!(
        "| {name} | {} | {} | {:.2} | {:.2} | {:.1} | {:.1}× |",
        world.parts(vessel)?.len(),
        actual.len(),
        seconds * 1e6,
        edited_seconds * 1e6,
        reference_seconds * 1e6,
        reference_seconds / seconds,
    );
    Ok(())
}

fn print_craft_rows(directory: &Path) -> Result<()> {
    let Ok(entries) = std::fs::read_dir(directory) else { return Ok(()) };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        match Scenario::load(&path, &Options::default()) {
            Ok(Scenario { world, .. }) => {
                let vessel = world.vessels()[0];
                print_row(&name, (world, vessel), &DeltaVOptions::default())?;
            }
            Err(_) => eprintln!("{name} is skipped: it does not load with stock parts alone"),
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    println!(
        "| Vessel | Parts | Stages | Forecast (µs) | After an edit (µs) | Reference (µs) | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let options = &DeltaVOptions::default();
    let directory = std::env::var_os("ULLAGE_CRAFT").unwrap_or(CRAFT_DIRECTORY.into());
    print_craft_rows(Path::new(&directory))?;
    for (stage_count, tank_count) in
        [(4, 2), (16, 2), (64, 2), (256, 2), (4, 60), (4, 250), (4, 1000)]
    {
        let name = format!("{stage_count} serial stacks of {tank_count} tanks");
        print_row(&name, build_serial_rocket(stage_count, tank_count)?, options)?;
    }
    for pair_count in [4, 8, 16, 31, 62] {
        print_row(
            &format!("{pair_count} booster pairs"),
            build_asparagus_rocket(pair_count)?,
            options,
        )?;
    }
    let design = VesselConfig::new(1000, get_seed()).without_colliders();
    print_row("Generated asparagus rocket", build_vessel(VesselKind::ASPARAGUS, design)?, options)?;
    let by_ticks = &DeltaVOptions { limit_power: true, ..*options };
    print_row("4 booster pairs, `limit_power`", build_asparagus_rocket(4)?, by_ticks)?;
    print_row(
        "Generated rocket, `limit_power`",
        build_vessel(VesselKind::ASPARAGUS, design)?,
        by_ticks,
    )
}
