//! Throttles, nozzles, thrust and stage policies, as state that edits and saves keep.

use crate::fixture::*;
use crate::support::assert_close;
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;
use ullage_formats::{Options, Scenario};

const CURVE: [IspPoint; 2] =
    [IspPoint { pressure: 0.5, isp: 300.0 }, IspPoint { pressure: 1.5, isp: 200.0 }];

fn assert_thrust(actual: Thrust, expected: [[f64; 3]; 2]) {
    let pairs = actual.force.into_iter().chain(actual.torque).zip(expected.as_flattened());
    pairs.for_each(|(component, &expected)| assert_close(component, expected, actual));
}

#[test]
fn compute_thrust_follows_pose_throttle_fraction_and_pressure() {
    let mut fixture = Fixture::new();
    let tank = fixture.add_fuel(fixture.root, 100.0);
    // A quarter turn about z takes +y to −x.
    let pose = Pose { position: [0.0, -2.0, 0.0], rotation: [0.0, 0.0, 1.0, 1.0] };
    let pod =
        fixture.world.add_part(fixture.root, &PartDef { pose, ..PartDef::default() }).unwrap();
    let (main, side) =
        (fixture.add_engine(fixture.root, None, 8.0), fixture.add_engine(pod, None, 2.0));
    let Fixture { mut world, vessel, .. } = fixture;
    assert_eq!(world.compute_vessel_thrust(vessel, 0.0), Ok(Thrust::default()));
    world.set_isp_curve(main, &CURVE).unwrap();
    world.set_throttle(main, 0.5).unwrap();
    world.set_thrust_direction(side, [0.0, 0.5, 0.0]).unwrap();
    world.tick().unwrap();
    for (pressure, isp) in [(0.0, 300.0), (0.75, 275.0), (1.5, 200.0), (90.0, 200.0)] {
        let force = [-EXHAUST_VELOCITY, 4.0 * isp * STANDARD_GRAVITY, 0.0];
        let torque = [0.0, 0.0, -2.0 * EXHAUST_VELOCITY];
        assert_thrust(world.compute_vessel_thrust(vessel, pressure).unwrap(), [force, torque]);
    }
    // A direction longer than 1 adds no thrust, and half of a tick's fuel gives half.
    world.set_thrust_direction(main, [0.0, 0.0, 7.0]).unwrap();
    world.set_stored(tank, 0.04).unwrap();
    let mut thrusts = [Thrust::default(); 2];
    let run_frame = || {
        world.set_throttle(side, 0.9).unwrap();
        world.set_thrust_direction(side, [0.1, 0.9, 0.0]).unwrap();
        world.tick().unwrap();
        world.read_thrusts(vessel, 0.0, &mut thrusts).unwrap();
    };
    assert_eq!(count_allocations(run_frame), 0);
    assert_thrust(thrusts[0], [[0.0, 0.0, 2.0 * EXHAUST_VELOCITY], [0.0; 3]]);
    assert_eq!([world.compute_thrust(main, 0.0).unwrap(), Thrust::default()], thrusts);
}

#[test]
fn compute_thrust_with_ignored_command_counts_only_propellant() {
    let mut fixture = Fixture::new();
    fixture.add_fuel(fixture.root, 100.0);
    let (engine, fuel) = (fixture.add_engine(fixture.root, None, 1.0), fixture.fuel);
    let ignored = Command { ignore_for_isp: true, ..Command::consume(fuel, 40.0) };
    fixture.world.set_commands(engine, &[Command::consume(fuel, 1.0), ignored]).unwrap();
    fixture.world.tick().unwrap();
    let thrust = fixture.world.compute_thrust(engine, 0.0).unwrap();
    assert_thrust(thrust, [[0.0, EXHAUST_VELOCITY, 0.0], [0.0; 3]]);
}

#[test]
fn engine_setters_with_invalid_values_change_nothing() {
    let (Fixture { mut world, vessel, .. }, [engine, _]) = Fixture::with_two_stages();
    world.set_isp_curve(engine, &CURVE).unwrap();
    let make_policy = |when| StagePolicy { stage: 1, when };
    world.set_stage_policies(vessel, &[make_policy(StageTrigger::Burnout)]).unwrap();
    let long_curve = (0..17).map(|index| IspPoint { pressure: index.into(), isp: 1.0 });
    let results = [
        (world.set_throttle(engine, 1.01), "throttle"),
        (world.set_throttle(engine, f64::NAN), "throttle"),
        (world.set_thrust_direction(engine, [0.0, f64::NAN, 0.0]), "thrust direction"),
        (world.set_isp_curve(engine, &[]), "isp above 0"),
        (world.set_isp_curve(engine, &[CURVE[1], CURVE[0]]), "rising pressure"),
        (world.set_isp_curve(engine, &[IspPoint { pressure: 0.0, isp: -1.0 }]), "isp"),
        (world.set_isp_curve(engine, &long_curve.collect::<Vec<_>>()), "limit is 16"),
        (world.compute_thrust(engine, -1.0).map(drop), "pressure"),
        (world.set_stage_policies(vessel, &[make_policy(StageTrigger::After(-1.0))]), "delay"),
        (world.set_stage_policies(vessel, &[make_policy(StageTrigger::Auto); 2]), "listed"),
    ];
    for (result, expected) in results {
        assert!(result.unwrap_err().to_string().contains(expected), "{result:?}");
    }
    assert_eq!(world.get_isp_curve(engine), Ok(&CURVE[..]));
    assert_eq!(world.request(engine).unwrap().throttle, 1.0);
    assert!(world.get_stage_policies(vessel).unwrap().eq([make_policy(StageTrigger::Burnout)]));
    world.set_isp(engine, Some(100.0)).unwrap();
    assert_eq!(world.get_isp_curve(engine), Ok(&[][..]));
}

#[test]
fn nozzles_and_policies_survive_removal_staging_docking_and_saves() {
    let (mut fixture, [lower_engine, upper_engine]) = Fixture::with_two_stages();
    let lower = fixture.world.request_part(lower_engine).unwrap();
    fixture.add_decoupler(lower, 0, false);
    let removed = fixture.add_engine(fixture.root, None, 1.0);
    let Fixture { mut world, vessel, root, .. } = fixture;
    let engines = [(removed, 0.1), (upper_engine, 0.2), (lower_engine, 0.3)];
    for (engine, x) in engines {
        world.set_thrust_direction(engine, [x, 0.9, 0.0]).unwrap();
        world.set_throttle(engine, x).unwrap();
    }
    world.set_isp_curve(lower_engine, &CURVE).unwrap();
    let policies =
        [(5, StageTrigger::Auto), (1, StageTrigger::Burnout), (0, StageTrigger::After(3.0))]
            .map(|(stage, when)| StagePolicy { stage, when });
    world.set_stage_policies(vessel, &policies).unwrap();
    assert_eq!(world.next_stage(vessel), Ok(Some(5)));

    world.remove_request(removed).unwrap();
    let piece = world.fire_stage(vessel, 1).unwrap()[0];
    assert!(world.get_stage_policies(vessel).unwrap().eq([policies[0], policies[2]]));
    assert!(world.get_stage_policies(piece).unwrap().eq([policies[2]]));
    world.dock(lower, root, Pose::default()).unwrap();
    world.set_auto_stage(piece, true).unwrap();
    for (engine, x) in &engines[1..] {
        assert_eq!(world.get_thrust_direction(*engine), Ok([*x, 0.9, 0.0]));
    }

    let text = Scenario::new(world).unwrap().to_text().unwrap();
    let mut world = Scenario::from_text(&text, &Options::default()).unwrap().world;
    let vessel = world.vessels()[0];
    let engine = world.requests(vessel).unwrap()[0];
    assert_eq!(world.get_isp_curve(engine), Ok(&CURVE[..]));
    assert_eq!(world.get_thrust_direction(engine), Ok([0.3, 0.9, 0.0]));
    assert_eq!(world.request(engine).unwrap().throttle, 0.3);
    assert!(world.get_stage_policies(vessel).unwrap().eq([policies[0], policies[2]]));
    let expected = StagingState { auto_stage: true, staged_at: Some(0.0) };
    assert_eq!(world.get_staging_state(vessel), Ok(expected));
}
