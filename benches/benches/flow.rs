//! A tick of flow, against the reference model.

use ullage_bench_data::scenes::VesselKind;
use ullage_benches::runners::{EngineRunner, ReferenceRunner, SIZES, prepare_fleet};
use ullage_benches::{configure_criterion, is_ratio_mode, print_ratio, time_side_by_side};
use ullage_engine::{ResourceId, Verb, VesselId, World};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Load {
    Steady,
    EveryRateChanged,
    HalfStarved,
}

/// Empties containers until half of the requests get less than they ask for, engines among them.
fn starve_half(world: &mut World, vessel: VesselId) {
    let requests = world.requests(vessel).unwrap().to_vec();
    let count_starved = |world: &mut World| {
        world.tick().unwrap();
        let is_starved = |&&id: &&_| {
            let consumes = world.commands(id).unwrap().any(|command| command.verb == Verb::Consume);
            consumes && world.status(id).unwrap().limit.is_some()
        };
        requests.iter().filter(is_starved).count()
    };
    let mut containers = world.containers(vessel).unwrap().to_vec();
    // The outer half of the boosters lose their fuel, and then whole resources go, the last first.
    let mut emptied: Vec<_> = containers.split_off(containers.len() / 4);
    for &container in &emptied {
        world.set_stored(container, 0.0).unwrap();
    }
    emptied.append(&mut containers);
    for resource in (2..world.resources().len() as u16).rev().map(ResourceId) {
        if 2 * count_starved(world) >= requests.len() {
            return;
        }
        for &container in &emptied {
            if world.container(container).unwrap().resource == resource {
                world.set_stored(container, 0.0).unwrap();
            }
        }
        for &request in &requests {
            let command = world.commands(request).unwrap().next().unwrap();
            if command.resource == resource && command.verb == Verb::Produce {
                world.set_rate(request, 0, command.rate / 50.0).unwrap();
            }
        }
    }
    assert!(
        2 * count_starved(world) >= requests.len(),
        "{} of {}",
        count_starved(world),
        requests.len()
    );
}

/// The engine's tick and the reference model's, once they have been seen to agree.
fn build_tick_functions(
    kind: VesselKind,
    parts: usize,
    load: Load,
) -> (impl FnMut(), impl FnMut()) {
    let (mut world, vessel) = prepare_fleet(kind, parts, 1);
    if load == Load::HalfStarved {
        starve_half(&mut world, vessel);
    }
    let full = world.rates(vessel).unwrap().to_vec();
    let throttles =
        [0.9, 1.0].map(|throttle| full.iter().map(|rate| rate * throttle).collect::<Vec<_>>());
    let (mut reference, mut engine) = (ReferenceRunner::new(&mut world), EngineRunner::new(world));
    let changing = load == Load::EveryRateChanged;
    let engine_tick = move |engine: &mut EngineRunner, rates: &[f64]| {
        if changing {
            engine.world.set_rates(vessel, rates).unwrap();
        }
        engine.tick();
    };
    let reference_tick = move |reference: &mut ReferenceRunner, rates: &[f64]| {
        if changing {
            reference.flow.rates.copy_from_slice(rates);
        }
        reference.tick();
    };
    for rates in throttles.iter().cycle().take(if parts > 10_000 { 4 } else { 40 }) {
        engine_tick(&mut engine, rates);
        reference_tick(&mut reference, rates);
    }
    reference.assert_matches(&engine.world);
    let (reference_throttles, mut engine_phase, mut reference_phase) = (throttles.clone(), 0, 0);
    (
        move || {
            engine_phase ^= 1;
            engine_tick(&mut engine, &throttles[engine_phase]);
        },
        move || {
            reference_phase ^= 1;
            reference_tick(&mut reference, &reference_throttles[reference_phase]);
        },
    )
}

fn main() {
    let vessels = [
        ("star", VesselKind::STAR),
        ("asparagus", VesselKind::ASPARAGUS),
        ("station", VesselKind::Station),
    ];
    let rows = [
        (SIZES[0], Load::Steady, 1.0),
        (SIZES[1], Load::Steady, 10.0),
        (SIZES[2], Load::Steady, 100.0),
        (SIZES[3], Load::Steady, 1.0),
        (SIZES[1], Load::EveryRateChanged, 5.0),
        (SIZES[1], Load::HalfStarved, 5.0),
    ];
    let mut criterion = (!is_ratio_mode()).then(configure_criterion);
    for (parts, load, target) in rows {
        for (vessel, kind) in vessels {
            // The reference model takes minutes to list the containers of the largest station.
            if kind == VesselKind::Station && (load != Load::Steady || parts > SIZES[2]) {
                continue;
            }
            // Stations and the largest rockets have no target but to beat the reference model.
            let target = if kind == VesselKind::Station { 1.0 } else { target };
            let (mut engine, mut reference) = build_tick_functions(kind, parts, load);
            let name = format!("flow/{vessel}/{load:?}/{parts}");
            let Some(criterion) = &mut criterion else {
                print_ratio(&name, "reference model", time_side_by_side(engine, reference), target);
                continue;
            };
            criterion
                .bench_function(&format!("{name}/engine"), |bencher| bencher.iter(&mut engine));
            criterion.bench_function(&format!("{name}/reference"), |bencher| {
                bencher.iter(&mut reference)
            });
        }
    }
}
