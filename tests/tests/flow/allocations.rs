//! What must not allocate.

use crate::fixture::{Fixture, build_rockets};
use crate::support::collect_result_bits;
use std::hint::black_box;
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;

#[test]
fn count_allocations_with_one_box_returns_one() {
    assert_eq!(count_allocations(|| drop(black_box(Box::new(1)))), 1);
}

#[test]
fn tick_with_emptying_tanks_and_rejected_requests_allocates_nothing() {
    for parts in [1_000, 10_000] {
        let mut world = build_rockets(2, parts);
        let requests = world.requests(world.vessels()[0]).unwrap().to_vec();
        requests.iter().step_by(2).for_each(|&request| world.set_minimum(request, 1.0).unwrap());
        world.set_tick_length(5.0).unwrap();
        world.prepare().unwrap();
        let mut empty_count = 0;
        let count = count_allocations(|| {
            for _ in 0..200 {
                world.tick().unwrap();
                empty_count += world
                    .events()
                    .iter()
                    .filter(|event| matches!(event.kind, EventKind::TierEmpty { .. }))
                    .count();
            }
        });
        assert_eq!(count, 0);
        let rejected = |status: RequestStatus| !status.accepted && status.limit.is_some();
        assert!(
            empty_count > 16
                && requests.iter().any(|&request| rejected(world.status(request).unwrap()))
        );
    }
}

#[test]
fn host_frame_allocates_nothing() {
    let mut world = build_rockets(1, 1_000);
    let vessel = world.vessels()[0];
    let (parts, requests) =
        (world.parts(vessel).unwrap().to_vec(), world.requests(vessel).unwrap().to_vec());
    let mut commands: Vec<Vec<_>> =
        requests.iter().map(|&id| world.commands(id).unwrap().collect()).collect();
    let (containers, rates) =
        (world.containers(vessel).unwrap().to_vec(), world.rates(vessel).unwrap().to_vec());
    let (mut amounts, mut accepted) = (vec![0.0; containers.len()], vec![false; requests.len()]);
    let resource = world.container(containers[0]).unwrap().resource;
    world.prepare().unwrap();
    let count = count_allocations(|| {
        for frame in 0..20 {
            world.set_rates(vessel, &rates).unwrap();
            for (&request, commands) in requests.iter().zip(&mut commands) {
                commands[0].rate *= [1.0, 0.9][frame % 2];
                world.set_commands(request, commands).unwrap();
                world.set_active(request, frame % 5 != 0).unwrap();
            }
            world.set_stored(containers[frame], 0.0).unwrap();
            world.tick().unwrap();
            world.read_stored(vessel, &mut amounts).unwrap();
            world.read_capacities(vessel, &mut amounts).unwrap();
            world.read_accepted(vessel, &mut accepted).unwrap();
            requests.iter().for_each(|&request| _ = black_box(world.status(request).unwrap()));
            for &part in &parts {
                black_box(
                    world.reachable_amount(part, resource, Some(FlowMode::Crossfeed)).unwrap(),
                );
                black_box((
                    world.part_amount(part, resource).unwrap(),
                    world.part_mass(part).unwrap(),
                ));
            }
            black_box((
                world.vessel_amount(vessel, resource).unwrap(),
                world.mass(vessel).unwrap(),
            ));
            black_box((world.flow_rates(vessel, resource).unwrap(), world.events()));
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn scheduled_staging_and_restore_allocate_nothing() {
    let mut world = build_rockets(2, 1_000);
    for vessel in world.vessels().to_vec() {
        let last = world.next_stage(vessel).unwrap().unwrap();
        for stage in 0..=last {
            let action = Action::Stage { target: Target::Vessel(vessel), stage };
            world.schedule(0.04 * f64::from(last - stage), action).unwrap();
        }
    }
    let mut snapshot = world.snapshot().unwrap();
    let run_simulation = |world: &mut World| (0..40).for_each(|_| world.tick().unwrap());
    assert_eq!(count_allocations(|| run_simulation(&mut world)), 0);
    assert!(world.vessels().len() > 180);
    let expected = collect_result_bits(&mut world);

    assert_eq!(count_allocations(|| world.restore(&snapshot).unwrap()), 0);
    assert_eq!(count_allocations(|| world.snapshot_into(&mut snapshot).unwrap()), 0);
    assert_eq!(count_allocations(|| run_simulation(&mut world)), 0);
    assert_eq!(collect_result_bits(&mut world), expected);
}

#[test]
fn repeated_docking_keeps_memory_constant() {
    let Fixture { mut world, booster, .. } = Fixture::new();
    let port = world.add_vessel(&PartDef::default()).unwrap().1;
    let dock_and_undock = |world: &mut World, ticking: bool| {
        world.dock(port, booster, Pose::at([1.0, 2.0, 3.0])).unwrap();
        ticking.then(|| world.tick().unwrap());
        world.undock(port).unwrap();
    };
    (0..1_200).for_each(|round| dock_and_undock(&mut world, round % 600 < 2));
    let reserved = world.memory().reserved;
    assert_eq!(
        count_allocations(
            || (0..10_000).for_each(|round| dock_and_undock(&mut world, round < 5_000))
        ),
        0
    );
    assert_eq!(world.memory().reserved, reserved);
}
