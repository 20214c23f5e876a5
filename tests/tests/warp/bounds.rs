//! Warps that end early, their events, and the same bits every time.

use crate::compare::SteppedResult;
use crate::fixture::*;
use crate::support::{assert_near, collect_result_bits};
use ullage_bench_data::vessels::{GeneratorResources, Staging, VesselConfig, add_rocket};
use ullage_bench_data::warp_scenario::build_warp_scenario;
use ullage_engine::*;

#[test]
fn warp_with_stop_at_ends_at_first_event_of_any_vessel() {
    let mut fixture = Fixture::new();
    let heaters = [9000.0, 700.01, 4000.0].map(|stored| {
        (fixture.vessel, fixture.root) = fixture.world.add_vessel(&PartDef::default()).unwrap();
        let charge = fixture.add_stored_resource(stored, 1e4).0;
        fixture.add_request(0.0, &[Command::consume(charge, 1.0)])
    });
    let options = WarpOptions { stop_at: EventKinds::STARVED, ..*UNBOUNDED };
    let warped = fixture.world.warp(YEAR, &options).unwrap();
    let event = warped.stopped_by.unwrap();
    assert!(matches!(event.kind, EventKind::Starved { request, .. } if request == heaters[1]));
    assert_eq!((warped.ticks, event.time), (35_001, 700.0));
    assert!(fixture.world.events().iter().all(|other| other.time == event.time));
    assert_near(fixture.get_served(heaters[0]), 700.02, 1e-12);
    assert_near(fixture.get_served(heaters[2]), 700.02, 1e-12);
    let next = fixture.world.warp_ticks(warped.ticks_left, &options).unwrap().stopped_by.unwrap();
    assert!((next.time - 4000.0).abs() < 0.021);
}

#[test]
fn warp_with_stop_at_staged_ends_after_staging_tick() {
    let mut fixture = Fixture::new();
    let action = Action::Stage { target: Target::Vessel(fixture.vessel), stage: 3 };
    fixture.world.schedule(5000.0, action).unwrap();
    let warped = fixture
        .world
        .warp(YEAR, &WarpOptions { stop_at: EventKinds::STAGED, ..*UNBOUNDED })
        .unwrap();
    assert_eq!((warped.ticks, warped.stopped_by.unwrap().time), (250_001, 5000.0));
}

#[test]
fn warp_with_max_work_respects_limit_and_matches_single_ticks() {
    for seed in 0..40 {
        let (mut world, work_limit) =
            (build_warp_scenario(seed, 20_000).unwrap(), [0, 1, 50, 300, 2000][seed as usize % 5]);
        let start = world.snapshot().unwrap();
        let warped = world
            .warp_ticks(20_000, &WarpOptions { max_work: Some(work_limit), ..*UNBOUNDED })
            .unwrap();
        assert!(
            warped.ticks >= (work_limit / 4).max(1) && warped.work <= 2 * work_limit + 1,
            "seed {seed}: {warped:?}"
        );
        let end = world.snapshot().unwrap();
        world.restore(&start).unwrap();
        let stepped = SteppedResult::new(&mut world, warped.ticks);
        world.restore(&end).unwrap();
        assert_eq!(stepped.check_world(&mut world), Ok(()), "seed {seed}");
    }
}

#[test]
fn warp_on_rocket_emits_events_at_single_tick_times() {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world).unwrap();
    let vessel = add_rocket(
        &mut world,
        &supplies,
        Staging::Asparagus,
        VesselConfig::new(200, 3).without_colliders(),
    )
    .unwrap();
    let stage = world.next_stage(vessel).unwrap().unwrap();
    world.schedule(60.0, Action::Stage { target: Target::Vessel(vessel), stage }).unwrap();
    let stepped = SteppedResult::new(&mut world, 30_000);
    world.warp_ticks(30_000, UNBOUNDED).unwrap();
    let is_compared = |event: &&Event| {
        matches!(event.kind, EventKind::TierEmpty { resource, .. } if resource == supplies.oxidizer)
            || EventKinds::STAGED.contains(&event.kind)
    };
    let times = |events: &[Event]| {
        events.iter().filter(is_compared).map(|event| event.time).collect::<Vec<_>>()
    };
    let (warped, expected) = (times(world.events()), times(&stepped.events));
    assert!(warped.len() == expected.len() && warped.len() > 5, "{warped:?} against {expected:?}");
    warped
        .iter()
        .zip(&expected)
        .for_each(|(time, expected)| assert!((time - expected).abs() < 0.021 + 1e-3 * expected));
    assert_eq!(stepped.check_world(&mut world), Ok(()));
}

#[test]
fn warp_with_oscillating_request_keeps_first_and_last_events() {
    let mut fixture = Fixture::new();
    let (fuel, charge) =
        (fixture.add_stored_resource(1e6, 1e6).0, fixture.add_stored_resource(0.0, 5.0).0);
    fixture.add_request(0.0, &[Command::consume(fuel, 1.0), Command::produce(charge, 3.7)]);
    let drill = fixture.add_request(1.0, &[Command::consume(charge, 10.0)]);
    fixture.world.warp(YEAR, UNBOUNDED).unwrap();
    let request_events = fixture.world.events().iter().filter_map(|event| match event.kind {
        EventKind::Starved { request, .. } if request == drill => Some((event.time, false)),
        EventKind::Recovered { request } if request == drill => Some((event.time, true)),
        _ => None,
    });
    let request_events: Vec<_> = request_events.collect();
    assert_eq!(request_events[..2], [(0.0, false), (0.04, true)]);
    let (time, recovered) = request_events[request_events.len() - 1];
    assert!(
        !recovered && (time - 1e6).abs() < 0.1 && request_events.len() < 9,
        "{request_events:?}"
    );
}

/// A world that was loaded from a save has the same state, and none of the history.
#[test]
fn warp_with_recompile_between_calls_gives_same_bits() {
    for seed in 0..60 {
        let [cached, recompiled] = [false, true].map(|recompile| {
            let mut world = build_warp_scenario(seed, 30_000).unwrap();
            for (ticks, max_work) in [(700, None), (9000, Some(4000)), (20_000, None)] {
                world.warp_ticks(ticks, &WarpOptions { max_work, ..*UNBOUNDED }).unwrap();
                for vessel in world.vessels().to_vec().into_iter().filter(|_| recompile) {
                    let Some(&container) = world.containers(vessel).unwrap().first() else {
                        continue;
                    };
                    let locked = world.container(container).unwrap().locked;
                    [!locked, locked]
                        .into_iter()
                        .for_each(|to| world.set_locked(container, to).unwrap());
                }
            }
            collect_result_bits(&mut world)
        });
        assert_eq!(cached, recompiled, "seed {seed}");
    }
}

#[cfg(feature = "rayon")]
#[test]
fn warp_on_threads_gives_same_bits_and_events() {
    let [one, three] = [1, 3].map(|threads| {
        let mut world = World::new();
        let mut generator =
            ullage_bench_data::random_vessel::RandomVessel::new(&mut world, 5).unwrap();
        (0..500).for_each(|_| _ = generator.vessel(&mut world, 20).unwrap());
        world.set_threads(threads).unwrap();
        world.warp(50.0, UNBOUNDED).unwrap();
        let find_vessel_index =
            |event: &Event| world.vessels().iter().position(|&vessel| vessel == event.vessel);
        let events = world.events().iter().map(|entry| {
            (entry.time, find_vessel_index(entry), std::mem::discriminant(&entry.kind))
        });
        (events.collect::<Vec<_>>(), collect_result_bits(&mut world))
    });
    assert!(one == three && one.0.len() > 500);
}
