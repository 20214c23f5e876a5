//! Staging, docking, edits, queries, snapshots and fleets.

use criterion::Criterion;
use std::hint::black_box;
use std::time::{Duration, Instant};
use ullage_bench_data::scenes::VesselKind;
use ullage_benches::runners::{EngineRunner, ReferenceRunner, SIZES, prepare_fleet};
use ullage_benches::{
    compute_median, configure_criterion, is_ratio_mode, print_ratio, time_side_by_side,
};
use ullage_engine::*;

/// Fires the first stage, compiles the outcome and goes back. Returns the time of the first two.
fn time_staging(runner: &mut EngineRunner, vessel: VesselId) -> Duration {
    let world = &mut runner.world;
    let stage = world.next_stage(vessel).unwrap().unwrap();
    let start = Instant::now();
    world.fire_stage(vessel, stage).unwrap();
    world.prepare().unwrap();
    let time = start.elapsed();
    assert!(world.vessels().len() > 1);
    runner.restart();
    time
}

fn build_fleet_tick(count: u64, parts: usize, threads: usize) -> impl FnMut() {
    let mut world = prepare_fleet(VesselKind::STAR, parts, count).0;
    world.set_threads(threads).unwrap();
    let mut runner = EngineRunner::new(world);
    move || runner.tick()
}

fn print_ratios() {
    for parts in SIZES {
        let (mut world, vessel) = prepare_fleet(VesselKind::ASPARAGUS, parts, 1);
        let mut reference = (parts == 1_000).then(|| ReferenceRunner::new(&mut world));
        let mut runner = EngineRunner::new(world);
        let seconds =
            compute_median(&mut [(); 41].map(|()| time_staging(&mut runner, vessel).as_secs_f64()));
        println!(
            "| staging/{parts} | {:.1} µs | {:.0} ns a part | | |",
            seconds * 1e6,
            seconds * 1e9 / parts as f64
        );
        if let Some(reference) = &mut reference {
            let tick = time_side_by_side(|| reference.tick(), || runner.tick()).0;
            print_ratio(
                "staging/1000",
                "4 ticks of the reference model",
                (seconds, 4.0 * tick),
                1.0,
            );
        }
    }
    for (count, parts, target) in [(1_000, 1_000, 1.7), (1_000, 84, 1.7), (1, 84, 1.0)] {
        let times =
            time_side_by_side(build_fleet_tick(count, parts, 2), build_fleet_tick(count, parts, 1));
        print_ratio(&format!("fleet/{count} of {parts}/two threads"), "one thread", times, target);
    }
}

fn bench_edits_and_queries(criterion: &mut Criterion, parts: usize) {
    let (mut world, vessel) = prepare_fleet(VesselKind::ASPARAGUS, parts, 1);
    let (root, last) = (world.parts(vessel).unwrap()[0], world.parts(vessel).unwrap()[parts - 1]);
    let (containers, requests) =
        (world.containers(vessel).unwrap().to_vec(), world.requests(vessel).unwrap().to_vec());
    let commands: Vec<Vec<_>> =
        requests.iter().map(|&id| world.commands(id).unwrap().collect()).collect();
    let (tank, mut amounts) = (containers[containers.len() / 2], vec![0.0; containers.len()]);
    let fuel = world.container(tank).unwrap().resource;
    let port = world.add_vessel(&PartDef::default()).unwrap().1;
    let mut snapshot = world.snapshot().unwrap();
    let mut time = |name: &str, workload: &mut dyn FnMut(&mut World) -> Result<()>| {
        let name = format!("vessels/{name}/{parts}");
        criterion.bench_function(&name, |bencher| bencher.iter(|| workload(&mut world).unwrap()));
    };
    let mut priority = 0;
    time("edit a priority and prepare", &mut |world| {
        priority ^= 1;
        world.set_part_priority(last, priority)?;
        world.prepare()
    });
    time("add and remove a part", &mut |world| {
        let part = world.add_part(root, &PartDef::default())?;
        world.remove_part(part).map(drop)
    });
    time("add and remove a request", &mut |world| {
        let request = world.add_request(root, &RequestDef::default(), &commands[0])?;
        world.remove_request(request).map(drop)
    });
    time("add and remove a fuel line", &mut |world| {
        let link = world.add_link(&LinkDef::fuel_line(last, root))?;
        world.remove_link(link).map(drop)
    });
    time("dock, undock and prepare", &mut |world| {
        world.dock(root, port, Pose::at([0.0, 2.0, 0.0]))?;
        world.undock(port)?;
        world.prepare()
    });
    time("set every request's commands", &mut |world| {
        requests
            .iter()
            .zip(&commands)
            .try_for_each(|(&id, commands)| world.set_commands(id, commands))
    });
    time("read every amount", &mut |world| world.read_stored(vessel, black_box(&mut amounts)));
    time("read every status", &mut |world| {
        requests.iter().try_for_each(|&id| world.status(id).map(|status| _ = black_box(status)))
    });
    time("reachable amount", &mut |world| {
        world.reachable_amount(last, fuel, None).map(|sum| _ = black_box(sum))
    });
    time("mass", &mut |world| world.mass(vessel).map(|mass| assert!(mass.total > mass.dry)));
    time("snapshot and restore", &mut |world| {
        world.snapshot_into(&mut snapshot)?;
        world.restore(&snapshot)
    });
}

/// Compiling and ticking vessels that no generator makes.
fn bench_worst_case_topologies(criterion: &mut Criterion, parts: usize) {
    let (mut priorities, vessel) = prepare_fleet(VesselKind::STAR, parts, 1);
    for (index, part) in priorities.parts(vessel).unwrap().to_vec().into_iter().enumerate() {
        priorities.set_part_priority(part, (index * 7_919 % parts) as i32).unwrap();
    }
    let topologies = [
        ("a priority on every tank", priorities),
        ("a chain of fuel lines", build_fuel_line_chain(parts, 1)),
        ("200 resources", build_fuel_line_chain(parts, 200)),
    ];
    for (name, mut world) in topologies {
        let root = world.vessel(world.vessels()[0]).unwrap().root;
        let mut priority = 0;
        criterion.bench_function(
            &format!("worst case/{name}/prepare and first tick/{parts}"),
            |bencher| {
                bencher.iter(|| {
                    priority ^= 1;
                    world.set_part_priority(root, priority).and_then(|()| world.tick()).unwrap();
                });
            },
        );
        world.tick().unwrap();
        assert!(world.fractions(world.vessels()[0]).unwrap().contains(&1.0));
        let mut runner = EngineRunner::new(world);
        criterion.bench_function(&format!("worst case/{name}/tick/{parts}"), |bencher| {
            bencher.iter(|| runner.tick())
        });
    }
}

/// Tanks joined only by fuel lines, three to a priority, with an engine on one in sixty.
fn build_fuel_line_chain(parts: usize, resources: usize) -> World {
    let mut world = World::new();
    let fuels: Vec<_> =
        (0..resources).map(|_| world.add_resource(ResourceDef::default()).unwrap()).collect();
    let mut last = world.add_vessel(&PartDef::default()).unwrap().1;
    for index in 1..parts {
        let def =
            PartDef { crossfeed: Some(false), priority: index as i32 / 3, ..PartDef::default() };
        let (part, fuel) = (world.add_part(last, &def).unwrap(), fuels[index / 7 % resources]);
        world.add_container(part, &ContainerDef::full(fuel, 1e3)).unwrap();
        world.add_link(&LinkDef::fuel_line(last, part)).unwrap();
        if index % 60 == 0 {
            world
                .add_request(part, &RequestDef::default(), &[Command::consume(fuel, 0.01)])
                .unwrap();
        }
        last = part;
    }
    world
}

fn main() {
    if is_ratio_mode() {
        return print_ratios();
    }
    let criterion = &mut configure_criterion();
    for parts in SIZES {
        let (world, vessel) = prepare_fleet(VesselKind::ASPARAGUS, parts, 1);
        let mut runner = EngineRunner::new(world);
        criterion.bench_function(&format!("vessels/stage and prepare/{parts}"), |bencher| {
            bencher
                .iter_custom(|count| (0..count).map(|_| time_staging(&mut runner, vessel)).sum());
        });
        bench_edits_and_queries(criterion, parts);
        bench_worst_case_topologies(criterion, parts);
    }
    let mut busy = build_fleet_tick(10_000, 10, 1);
    criterion.bench_function("fleet/10000 of 10/busy", |bencher| bencher.iter(&mut busy));
    let mut world = prepare_fleet(VesselKind::STAR, 10, 10_000).0;
    for vessel in world.vessels().to_vec() {
        let requests = world.requests(vessel).unwrap().to_vec();
        requests.into_iter().for_each(|request| world.set_active(request, false).unwrap());
    }
    criterion
        .bench_function("fleet/10000 of 10/idle", |bencher| bencher.iter(|| world.tick().unwrap()));
}
