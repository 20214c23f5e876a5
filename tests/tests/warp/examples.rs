//! Each kind of case that warp has to extrapolate: correct against single ticks, and cheap for years.

use crate::fixture::*;
use crate::support::assert_near;
use ullage_engine::*;

#[test]
fn warp_with_full_or_empty_battery_balances_producer_and_consumer() {
    for (production, consumption, end) in [(10.0, 1.0, 100.0), (1.0, 10.0, 0.0)] {
        let mut fixture = Fixture::new();
        let (charge, battery) = fixture.add_stored_resource(50.0, 100.0);
        let panel = fixture.add_request(0.0, &[Command::produce(charge, production)]);
        let crew = fixture.add_request(0.0, &[Command::consume(charge, consumption)]);
        fixture.assert_warp_matches_ticks(20_000);
        fixture.assert_warp_within_work(10.0 * YEAR, 200);
        assert_near(fixture.get_served(panel) * production, 10.0 * YEAR, 1e-6);
        assert_near(fixture.get_served(crew) * consumption, 10.0 * YEAR, 1e-6);
        assert!((fixture.get_stored(battery) - end).abs() < 0.3);
    }
}

#[test]
fn warp_with_lossy_converter_loop_and_tiny_buffers_matches_single_ticks() {
    let mut fixture = Fixture::new();
    let (ore, mine) = fixture.add_stored_resource(1e6, 1e6);
    let [a, b, c] =
        [0.003, 0.005, 0.004].map(|capacity| fixture.add_stored_resource(0.0, capacity).0);
    fixture.add_request(0.0, &[Command::consume(ore, 0.01), Command::produce(a, 0.01)]);
    fixture.add_request(0.0, &[Command::consume(a, 1.0), Command::produce(b, 1.0)]);
    fixture.add_request(0.0, &[Command::consume(b, 2.0), Command::produce(c, 1.8)]);
    let last = fixture.add_request(0.0, &[Command::consume(c, 3.0), Command::produce(a, 2.0)]);
    fixture.assert_warp_matches_ticks(50_000);
    fixture.assert_warp_within_work(10.0 * YEAR, 20_000);
    assert_eq!(fixture.get_stored(mine), 0.0);
    assert_near(fixture.get_served(last), 1e6 / 0.4 * 0.9 / 3.0, 1e-5);
}

#[test]
fn warp_with_incommensurate_duty_cycles_matches_single_ticks() {
    let mut fixture = Fixture::new();
    let (ore, hold) = fixture.add_stored_resource(0.0, 1e9);
    let drills = [0.37, 0.5_f64.sqrt(), 0.1 * std::f64::consts::PI].map(|share| {
        let charge = fixture.add_stored_resource(0.0, 5.0).0;
        fixture.add_request(0.0, &[Command::produce(charge, 10.0 * share)]);
        (
            fixture.add_request(1.0, &[Command::consume(charge, 10.0), Command::produce(ore, 1.0)]),
            share,
        )
    });
    assert!(fixture.assert_warp_matches_ticks(400_000) < 100_000);
    fixture.assert_warp_within_work(10.0 * YEAR, 200_000);
    drills.iter().for_each(|&(drill, share)| {
        assert_near(fixture.get_served(drill), share * 10.0 * YEAR, 1e-6)
    });
    assert_near(
        fixture.get_stored(hold),
        drills.iter().map(|drill| drill.1 * 10.0 * YEAR).sum(),
        1e-6,
    );
    assert!(fixture.world.events().len() < 300, "an oscillating request's events must be thinned");
}

#[test]
fn warp_with_rarely_accepted_request_matches_single_ticks() {
    let mut fixture = Fixture::new();
    let charge = fixture.add_stored_resource(0.0, 50.0).0;
    fixture.add_request(0.0, &[Command::produce(charge, 0.012_345_678)]);
    let radio = fixture.add_request(1.0, &[Command::consume(charge, 100.0)]);
    fixture.assert_warp_matches_ticks(200_000);
    fixture.assert_warp_within_work(YEAR, 1_000_000);
    assert_near(fixture.get_served(radio), YEAR * 0.012_345_678 / 100.0, 1e-5);
}

#[test]
fn warp_with_asymptotic_amounts_reaches_limit() {
    let mut fixture = Fixture::new();
    let water = fixture.add_resource(1.0);
    let tanks = [(900.0, 1000.0), (0.0, 3000.0)]
        .map(|(stored, capacity)| fixture.add_tank(water, stored, capacity));
    // A command on one part alone keeps the two tanks in different pools.
    let part = fixture.world.container_part(tanks[0]).unwrap();
    let part_command = Command { flow: Some(FlowMode::Part), ..Command::consume(water, 0.0) };
    fixture.world.add_request(part, &RequestDef::default(), &[part_command]).unwrap();
    fixture.add_request(0.0, &[Command::consume(water, 0.1)]);
    fixture.add_request(0.0, &[Command::produce(water, 0.1)]);
    fixture.assert_warp_matches_ticks(300_000);
    fixture.assert_warp_within_work(100.0 * YEAR, 20_000);
    assert_near(fixture.get_stored(tanks[0]), 225.0, 1e-4);
    assert_near(fixture.get_stored(tanks[1]), 675.0, 1e-4);
}

#[test]
fn warp_with_throughput_equalizes_pool_containers() {
    let mut fixture = Fixture::new();
    let water = fixture.add_resource(1.0);
    for (stored, capacity) in [(900.0, 1000.0), (0.0, 3000.0), (40.0, 40.0)] {
        fixture.add_tank(water, stored, capacity);
    }
    fixture.add_request(0.0, &[Command::consume(water, 0.5)]);
    fixture.add_request(0.0, &[Command::produce(water, 0.3)]);
    assert!(fixture.assert_warp_matches_ticks(60_000) < 30);
    assert!(fixture.assert_warp_matches_ticks(200_000) < 30);
}

#[test]
fn warp_with_nearly_full_pool_matches_small_container() {
    let mut fixture = Fixture::new();
    let water = fixture.add_resource(1.0);
    fixture.add_tank(water, 0.0, 0.133);
    fixture.add_tank(water, 2622.0, 2622.0);
    fixture.add_request(0.0, &[Command { total: Some(2.0), ..Command::produce(water, 0.3) }]);
    fixture.add_request(0.0, &[Command::consume(water, 1.3)]);
    assert!(fixture.assert_warp_matches_ticks(20_000) < 2000);
}

#[test]
fn warp_with_rate_below_float_precision_conserves_resource() {
    let mut fixture = Fixture::new();
    let (fuel, tank) = fixture.add_stored_resource(1e12, 1e12);
    let leak = fixture.add_request(0.0, &[Command::consume(fuel, 1e-3)]);
    fixture.assert_warp_within_work(100.0 * YEAR, 100);
    assert_near(fixture.get_served(leak), 100.0 * YEAR, 1e-12);
    assert_near(1e12 - fixture.get_stored(tank), 0.1 * YEAR, 1e-6);
}

#[test]
fn warp_with_hundreds_of_emptying_tanks_times_each_event() {
    let mut fixture = Fixture::new();
    let fuel = fixture.add_resource(1.0);
    let part_command = Command { flow: Some(FlowMode::Part), ..Command::consume(fuel, 1.0) };
    let burners = (0..300).map(|index| {
        let tank = fixture.add_tank(fuel, 1e6 + 1.7 * f64::from(index), 2e6);
        let part = fixture.world.container_part(tank).unwrap();
        (
            fixture.world.add_request(part, &RequestDef::default(), &[part_command]).unwrap(),
            fixture.get_stored(tank),
            tank,
        )
    });
    let burners: Vec<_> = burners.collect();
    fixture.assert_warp_within_work(YEAR, 300 * 25);
    for &(burner, seconds, tank) in &burners {
        assert_near(fixture.get_served(burner), seconds, 1e-9);
        assert_eq!(fixture.get_stored(tank), 0.0);
    }
    let starved =
        fixture.world.events().iter().filter(|event| EventKinds::STARVED.contains(&event.kind));
    assert_eq!(starved.clone().count(), 300);
    starved
        .zip(&burners)
        .for_each(|(event, burner)| assert!((event.time - burner.1).abs() < 0.021));
}

#[test]
fn warp_with_total_stops_exactly_at_total() {
    let mut fixture = Fixture::new();
    let (fuel, tank) = fixture.add_stored_resource(1e6, 1e6);
    let burn = fixture
        .add_request(0.0, &[Command { total: Some(123_456.789), ..Command::consume(fuel, 0.7) }]);
    fixture.assert_warp_within_work(YEAR, 100);
    assert_near(fixture.get_stored(tank), 1e6 - 123_456.789, 1e-12);
    let [Event { time, kind, .. }] = *fixture.world.events() else {
        panic!("{:?}", fixture.world.events())
    };
    assert_eq!(kind, EventKind::TotalReached { request: burn });
    assert!((time - 123_456.789 / 0.7).abs() < 0.02);
}

#[test]
fn warp_with_pump_transfers_until_battery_is_empty() {
    let mut fixture = Fixture::new();
    let (charge, water) = (
        fixture.add_stored_resource(3000.0, 3000.0).0,
        fixture.world.add_resource(ResourceDef::default()).unwrap(),
    );
    let motor = fixture.add_request(0.0, &[Command::consume(charge, 1.0)]);
    let tanks = [(2e4, 0), (0.0, 9)].map(|(stored, x)| {
        let tank = fixture.add_tank(water, stored, 2e4);
        let part = fixture.world.container_part(tank).unwrap();
        fixture.world.add_fitting(part, &FittingDef::tank([x, 0, 0], part)).unwrap();
        tank
    });
    for cell in (1..9).map(|x| [x, 0, 0]) {
        let pump = FittingDef::pump(cell, Side::East, Power::Request(motor));
        fixture
            .world
            .add_fitting(fixture.root, &if cell[0] == 3 { pump } else { FittingDef::pipe(cell) })
            .unwrap();
    }
    assert!(fixture.assert_warp_matches_ticks(300_000) < 10_000);
    fixture.assert_warp_within_work(YEAR, 10_000);
    assert_near(fixture.get_served(motor), 3000.0, 1e-9);
    assert!(fixture.get_stored(tanks[1]) > 4000.0);
}

#[test]
fn warp_with_partial_tick_carries_remainder() {
    let mut world = Fixture::new().world;
    let ticks = [0.03, 0.005, 0.005, 0.06, 1000.019]
        .map(|seconds| world.warp(seconds, UNBOUNDED).unwrap().ticks);
    assert_eq!(ticks, [1, 0, 1, 3, 50_000]);
    assert_near(world.clock().carry, 0.019, 1e-6);
    let clock = world.clock();
    for seconds in [-1.0, f64::NAN, f64::INFINITY, 1e20] {
        assert!(matches!(world.warp(seconds, UNBOUNDED), Err(Error::BadNumber { .. })));
    }
    assert_eq!(world.clock(), clock);
}
