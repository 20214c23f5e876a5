//! Random sequences of calls across all three systems. `ULLAGE_SEEDS=FIRST..END` runs other seeds,
//! which makes this the engine's fuzzer.

mod random_caller;
#[path = "../support/mod.rs"]
mod support;

use random_caller::RandomCaller;
use std::collections::HashMap;
use ullage_bench_data::counting::count_allocations;
use ullage_engine::{Fluids, World};
use ullage_formats::{Options, Scenario};
use ullage_reference::{description::Description, flow::Flow, pipes::ReferencePipes};

/// Runs `test` on the selected seeds and on `regression_seeds`.
fn run_seeds(default_count: u64, regression_seeds: &[u64], test: fn(u64)) {
    let seeds = support::get_seeds(default_count).chain(regression_seeds.iter().copied());
    let failed: Vec<u64> = seeds
        .filter(|&seed| std::panic::catch_unwind(|| test(seed)).is_err())
        .inspect(|seed| eprintln!("seed {seed} failed"))
        .take(5)
        .collect();
    assert!(failed.is_empty(), "seeds {failed:?} failed");
}

/// The world as a save, with regenerated names so that they do not depend on its history.
fn save_to_text(world: &mut World) -> String {
    let mut scenario = Scenario::new(std::mem::take(world)).unwrap();
    let text = scenario.to_text().unwrap();
    *world = scenario.world;
    text
}

#[track_caller]
fn assert_same_text(actual: &str, expected: &str, context: &str) {
    let differing =
        actual.lines().zip(expected.lines()).find(|(actual, expected)| actual != expected);
    assert!(actual == expected, "{context}: {differing:#?}");
}

fn sum_units_by_resource(world: &mut World) -> HashMap<u16, f64> {
    let mut units = HashMap::new();
    for vessel in world.vessels().to_vec() {
        for container in world.containers(vessel).unwrap().to_vec() {
            let def = world.container(container).unwrap();
            *units.entry(def.resource.0).or_default() += def.stored;
        }
        let mut fluids = vec![Fluids::default(); world.fittings(vessel).unwrap().len()];
        world.read_fluids(vessel, &mut fluids).unwrap();
        for fluid in fluids.iter().flat_map(|fluids| fluids.iter()) {
            *units.entry(fluid.resource.0).or_default() += f64::from(fluid.amount) / 1000.0;
        }
    }
    units
}

/// Ticks the engine and the reference models of flow and pipes from the same state.
fn tick_and_compare_with_reference(world: &mut World) {
    let model = Description::from_world(world);
    let mut flow = Flow::new(&model);
    let commands = model
        .requests
        .iter()
        .flat_map(|request| request.commands.iter().map(|command| (request.part, command.0)));
    for (rate, (part, command)) in flow.rates.iter_mut().zip(commands) {
        *rate *= command.per_area_toward.map_or(1.0, |key| world.exposure(part, key).unwrap().area);
    }
    let vessels = world.vessels().to_vec();
    let pipes: Vec<_> =
        vessels.iter().map(|&vessel| ReferencePipes::new(world, vessel).unwrap()).collect();
    world.tick().unwrap();
    flow.tick();
    for (request, fraction) in model.requests.iter().zip(&flow.fractions) {
        assert!(
            (world.status(request.id).unwrap().fraction - fraction).abs() < 1e-9,
            "{request:?}"
        );
    }
    let mut first = 0;
    for (vessel, mut pipes) in vessels.into_iter().zip(pipes) {
        let container_range = first..first + world.containers(vessel).unwrap().len();
        first = container_range.end;
        pipes.tick(
            &mut flow.stored[container_range.clone()],
            &flow.capacity[container_range],
            world.fractions(vessel).unwrap(),
        );
        assert_eq!(pipes.find_difference(world), Ok(None));
    }
    for ((id, ..), stored) in model.containers.iter().zip(&flow.stored) {
        assert!((world.container(*id).unwrap().stored - stored).abs() < 1e-9);
    }
}

#[test]
fn tick_after_random_calls_matches_reference_and_conserves_resources() {
    run_seeds(40, &[], |seed| {
        let (mut caller, mut world) = RandomCaller::from_seed(seed, false);
        for _ in 0..30 {
            (0..4).for_each(|_| _ = caller.make_random_call(&mut world));
            let before = sum_units_by_resource(&mut world);
            let _ = caller.edit_topology(&mut world);
            let after = sum_units_by_resource(&mut world);
            assert!(before.iter().all(|(resource, units)| (after[resource] - units).abs() < 1e-9));
            world.clear_schedule();
            (0..3).for_each(|_| tick_and_compare_with_reference(&mut world));
        }
    });
}

#[test]
fn load_or_restore_continues_with_same_bits() {
    run_seeds(40, &[], |seed| {
        let (mut caller, mut world) = RandomCaller::from_seed(seed, seed % 2 == 1);
        for _ in 0..8 {
            (0..6).for_each(|_| _ = caller.make_random_call(&mut world));
            let (saved, snapshot) = (save_to_text(&mut world), world.snapshot().unwrap());
            let random = caller.generator.random.clone();
            let mut continue_run = |world: &mut World| {
                caller.generator.random = random.clone();
                for _ in 0..8 {
                    let _ = caller.make_random_call(world);
                    (0..2).for_each(|_| world.tick().unwrap());
                }
                save_to_text(world)
            };
            let expected = continue_run(&mut world);
            let mut loaded = Scenario::from_text(&saved, &Options::default()).unwrap().world;
            assert_same_text(&continue_run(&mut loaded), &expected, "loaded");
            assert_eq!(count_allocations(|| world.restore(&snapshot).unwrap()), 0);
            assert_same_text(&continue_run(&mut world), &expected, "restored");
        }
    });
}

#[test]
fn invalid_calls_never_panic_and_rejected_calls_change_nothing() {
    run_seeds(30, &[929, 2775, 3343, 3704, 4015, 7153, 7479], |seed| {
        let (mut caller, mut world) = RandomCaller::from_seed(seed, true);
        for _ in 0..25 {
            world.remove_unused_meshes().unwrap();
            let before = save_to_text(&mut world);
            if let Err(error) = caller.make_random_call(&mut world) {
                // A rejected collider leaves behind the mesh that was added for it.
                world.remove_unused_meshes().unwrap();
                assert_same_text(&save_to_text(&mut world), &before, &error.to_string());
            }
            (0..5).for_each(|_| _ = caller.make_random_call(&mut world));
            world.prepare().unwrap();
            assert_eq!(count_allocations(|| (0..4).for_each(|_| world.tick().unwrap())), 0);
            for (id, _, def) in Description::from_world(&mut world).containers {
                assert!((0.0..=def.capacity).contains(&def.stored), "{id:?}: {def:?}");
            }
        }
    });
}
