//! The segment model's speed targets, each with its answer checked.

use ullage_bench_data::counting::{CountingAllocator, count_allocations};
use ullage_bench_data::plumbing::{
    PlumbingConfig, PumpLayout, build_base, build_pump_network, build_segment_ring,
};
use ullage_benches::{compute_median, get_seed, print_ratio, time_side_by_side};
use ullage_engine::*;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const WATER: ResourceId = ResourceId(0);
const YEAR_SECONDS: f64 = 31_557_600.0;

fn build_empty_world() -> Result<(World, VesselId, PartId)> {
    let mut world = World::new();
    world.add_resource(ResourceDef { density: 1.0, ..ResourceDef::default() })?;
    let (vessel, root) = world.add_vessel(&PartDef::default())?;
    Ok((world, vessel, root))
}

/// A ring of 100 segments, run until its pressures have settled.
fn build_running_ring(pipe_count: usize, model: PipeModel) -> Result<World> {
    let (mut world, vessel, root) = build_empty_world()?;
    build_segment_ring(
        &mut world,
        root,
        &PlumbingConfig::new(pipe_count, get_seed(), &[WATER]),
        100,
    )?;
    world.set_pipe_model(vessel, model)?;
    (0..1000).try_for_each(|_| world.tick())?;
    Ok(world)
}

/// Asserts that a ring's fluid still moves: at the full rate, in the segment model.
fn check_ring(world: &mut World, model: PipeModel) -> Result<()> {
    let fittings = world.fittings(world.vessels()[0])?.to_vec();
    let read_fluids = |world: &World| {
        fittings.iter().map(|&fitting| world.fluids(fitting)).collect::<Result<Vec<_>>>()
    };
    let before = read_fluids(world)?;
    world.tick()?;
    if model == PipeModel::Pressure {
        assert!(read_fluids(world)? != before, "the pressure model has gone to sleep");
    } else {
        let total: f64 = fittings
            .iter()
            .filter_map(|&fitting| world.get_pump(fitting).ok())
            .map(|pump| pump.flow_rate)
            .sum();
        assert_eq!(total, 100.0 * FittingDef::PUMP_RATE);
    }
    Ok(())
}

fn bench_pipe_counts() -> Result<()> {
    let mut large = build_running_ring(60_000, PipeModel::Segment)?;
    for (name, pipe_count, model, target) in [
        ("1,000 pipes", 1000, PipeModel::Segment, 0.5),
        ("pressure model", 60_000, PipeModel::Pressure, 10.0),
    ] {
        let mut baseline = build_running_ring(pipe_count, model)?;
        // Each restore keeps the pressure model from reaching a steady stream, in which it would sleep.
        let (snapshot, mut samples) = (baseline.snapshot()?, [[0.0; 15]; 2]);
        for round in 0..15 {
            baseline.restore(&snapshot)?;
            for (world, times) in [&mut large, &mut baseline].into_iter().zip(&mut samples) {
                let start = std::time::Instant::now();
                (0..200).try_for_each(|_| world.tick())?;
                times[round] = start.elapsed().as_secs_f64() / 200.0;
            }
        }
        check_ring(&mut large, PipeModel::Segment)?;
        check_ring(&mut baseline, model)?;
        let times = samples.map(|mut times| compute_median(&mut times));
        print_ratio("Tick, 60,000 pipes in 100 segments", name, times.into(), target);
    }
    Ok(())
}

fn bench_pump_counts() -> Result<()> {
    for layout in [PumpLayout::Chain, PumpLayout::Tree, PumpLayout::Ring] {
        let [large, small] = [10_000, 1000].map(|pump_count| -> Result<_> {
            let (mut world, _, root) = build_empty_world()?;
            let pumps = build_pump_network(
                &mut world,
                root,
                &PlumbingConfig::new(pump_count, get_seed(), &[WATER]),
                layout,
            )?;
            world.prepare()?;
            assert_eq!(count_allocations(|| world.tick().unwrap()), 0);
            let last = if layout == PumpLayout::Tree { pump_count / 2 } else { pump_count - 1 };
            let delivered = pumps[last..]
                .iter()
                .map(|&pump| Ok(world.get_pump(pump)?.flow_rate))
                .sum::<Result<f64>>()?;
            assert!(
                (delivered - 1.0).abs() < 1e-9,
                "{layout:?} delivers {delivered} units per second"
            );
            Ok(world)
        });
        let (mut large, mut small) = (large?, small?);
        let times = time_side_by_side(
            || large.tick().unwrap(),
            || (0..10).for_each(|_| small.tick().unwrap()),
        );
        print_ratio(&format!("Tick, 10,000 pumps, {layout:?}"), "10 ticks of 1,000", times, 0.5);
    }
    Ok(())
}

fn bench_year() -> Result<()> {
    let (mut world, vessel, root) = build_empty_world()?;
    build_base(&mut world, root, &PlumbingConfig::new(1000, get_seed(), &[WATER]))?;
    let (snapshot, initial_mass) = (world.snapshot()?, world.mass(vessel)?.total);
    let mut samples = [0.0; 9];
    for seconds in &mut samples {
        world.restore(&snapshot)?;
        let start = std::time::Instant::now();
        world.warp(YEAR_SECONDS, &WarpOptions::default())?;
        *seconds = start.elapsed().as_secs_f64();
    }
    let (mut gain, mut machine_count, mut demand, mut consumed) = (0.0, 0, 0.0, 0.0);
    for request in world.requests(vessel)?.to_vec() {
        let (command, served) =
            (world.commands(request)?.next().unwrap(), world.status(request)?.served);
        if command.verb == Verb::Consume {
            (demand, consumed) =
                (demand + command.rate * YEAR_SECONDS, consumed + command.rate * served);
        }
        machine_count += usize::from(command.verb == Verb::Consume);
        gain += command.rate * if command.verb == Verb::Consume { -served } else { served };
    }
    // Each well yields at least 90% of its main's demand. The last machines bear all of a shortage.
    assert!(consumed >= 0.9 * demand, "the machines consumed {consumed} of {demand} units");
    assert_eq!((world.time(), machine_count), (YEAR_SECONDS, 50));
    assert!((world.mass(vessel)?.total - initial_mass - gain).abs() < 1e-9 * YEAR_SECONDS);
    print_ratio(
        "A year, 1,000 pipes and 50 machines",
        "the target",
        (compute_median(&mut samples), 0.02),
        1.0,
    );
    Ok(())
}

fn main() -> Result<()> {
    bench_pipe_counts()?;
    bench_pump_counts()?;
    bench_year()
}
