//! Auto-staging, by ticks and under warp, against the delta-v forecast.

use crate::fixture::*;
use crate::support::{assert_close, get_seeds};
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;

fn record_firings(world: &World, firings: &mut Vec<(u16, f64)>) {
    for event in world.events() {
        if let EventKind::Staged { stage } = event.kind {
            firings.push((stage, event.time));
        }
    }
}

/// Each stage that fires within `tick_count` ticks, with its time. Running allocates nothing.
fn run_for_firings(world: &mut World, tick_count: u64, is_warp: bool) -> Vec<(u16, f64)> {
    let mut firings = Vec::with_capacity(16);
    world.prepare().unwrap();
    let allocation_count = count_allocations(|| {
        if is_warp {
            world.warp_ticks(tick_count, &WarpOptions::default()).unwrap();
            return record_firings(world, &mut firings);
        }
        for _ in 0..tick_count {
            world.tick().unwrap();
            record_firings(world, &mut firings);
        }
    });
    assert_eq!(allocation_count, 0);
    firings
}

#[track_caller]
fn assert_firings(actual: &[(u16, f64)], expected: &[(u16, f64)], tolerance: f64, seed: u64) {
    let is_close =
        |(a, b): (&(u16, f64), &(u16, f64))| a.0 == b.0 && (a.1 - b.1).abs() <= tolerance;
    let is_same = actual.len() == expected.len() && actual.iter().zip(expected).all(is_close);
    assert!(is_same, "seed {seed}: {actual:?}, expected {expected:?}");
}

#[test]
fn auto_stage_on_random_rockets_fires_when_forecast_by_ticks_and_by_warp() {
    for seed in get_seeds(120) {
        let mut fixture = Fixture::from_seed(seed);
        let highest_stage = fixture.world.next_stage(fixture.vessel).unwrap();
        let (mut expected, mut time) = (Vec::new(), 0.0);
        for burn in fixture.compute_burns(&DeltaVOptions::default()) {
            if Some(burn.stage as u16) <= highest_stage {
                expected.push((burn.stage as u16, time));
            }
            time += burn.seconds;
        }
        let (world, tick_count) = (&mut fixture.world, (time / 0.02) as u64 + 500);
        world.set_auto_stage(fixture.vessel, true).unwrap();
        let start = world.snapshot().unwrap();
        let ticked = run_for_firings(world, tick_count, false);
        assert_firings(&ticked, &expected, 0.2 + 1e-3 * time, seed);
        world.restore(&start).unwrap();
        assert_firings(&run_for_firings(world, tick_count, true), &ticked, 0.021, seed);
    }
}

#[test]
fn auto_stage_with_closed_throttle_waits_at_little_cost() {
    let (Fixture { mut world, vessel, .. }, [lower_engine, _]) = Fixture::with_two_stages();
    world.set_auto_stage(vessel, true).unwrap();
    world.set_throttle(lower_engine, 0.0).unwrap();
    let warped = world.warp(1e6, &WarpOptions::default()).unwrap();
    assert!(warped.work < 1000, "{warped:?}");
    assert_eq!(world.next_stage(vessel), Ok(Some(1)));
    world.set_throttle(lower_engine, 0.5).unwrap();
    let firings = run_for_firings(&mut world, 1 << 30, true);
    assert_firings(&firings, &[(1, 1e6 + 120.0), (0, 1e6 + 320.0)], 1e-6, 0);
}

#[test]
fn auto_stage_with_minimum_leaves_residue_and_fires() {
    for is_warp in [false, true] {
        let (Fixture { mut world, vessel, .. }, [lower_engine, _]) = Fixture::with_two_stages();
        world.set_rate(lower_engine, 0, 49.0).unwrap();
        world.set_minimum(lower_engine, 1.0).unwrap();
        world.set_auto_stage(vessel, true).unwrap();
        assert_firings(
            &run_for_firings(&mut world, 4000, is_warp),
            &[(2, 0.0), (1, 61.22)],
            1e-6,
            0,
        );
    }
}

#[test]
fn auto_stage_with_converter_fed_engine_waits_until_it_stops() {
    for is_warp in [false, true] {
        let mut fixture = Fixture::new();
        let Fixture { root, vessel, fuel, charge, .. } = fixture;
        fixture.add_decoupler(root, 0, false);
        let engine = fixture.add_engine(root, None, 2.0);
        let world = &mut fixture.world;
        world.add_container(root, &ContainerDef::empty(fuel, 1.0)).unwrap();
        world.add_container(root, &ContainerDef::full(charge, 30.0)).unwrap();
        let def = RequestDef { priority: 1.0, ..RequestDef::default() };
        let commands = [Command::consume(charge, 1.0), Command::produce(fuel, 1.0)];
        world.add_request(root, &def, &commands).unwrap();
        world.set_auto_stage(vessel, true).unwrap();
        assert_firings(&run_for_firings(world, 3000, is_warp), &[(0, 31.0)], 0.05, 0);
        assert_close(world.status(engine).unwrap().served, 15.0, is_warp);
    }
}
