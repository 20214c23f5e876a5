//! What a host reads: statuses, events, amounts, rates and mass.

use crate::fixture::Fixture;
use crate::support::{assert_close, get_seeds};
use ullage_bench_data::random_vessel::RandomVessel;
use ullage_engine::*;

#[test]
fn queries_before_first_tick_return_current_state() {
    let Fixture { mut world, fuel, vessel, core, booster, tanks, engine, .. } = Fixture::new();
    let full = |units| Ok(Amount { stored: units, capacity: units });
    assert_eq!(world.reachable_amount(core, fuel, None), full(15.0));
    assert_eq!(world.reachable_amount(booster, fuel, None), full(5.0));
    assert_eq!(world.reachable_amount(core, fuel, Some(FlowMode::Part)), full(10.0));
    assert_eq!(
        (world.crossfeeds(core, booster), world.crossfeeds(booster, core)),
        (Ok(true), Ok(false))
    );
    world.set_locked(tanks[0], true).unwrap();
    assert_eq!(world.reachable_amount(booster, fuel, Some(FlowMode::Vessel)), full(5.0));
    assert_eq!(
        (world.vessel_amount(vessel, fuel), world.part_amount(core, fuel)),
        (full(15.0), full(10.0))
    );
    assert_eq!(world.mass(vessel), Ok(Mass { total: 200.0, dry: 170.0, centre: [2.0, 0.0, 0.0] }));
    assert_eq!(world.part_mass(booster), Ok(100.0));
    let mut masses = [f64::NAN; 3];
    world.read_masses(vessel, &mut masses).unwrap();
    assert_eq!(masses, [100.0, 0.0, 100.0]);
    assert_eq!(world.status(engine), Ok(RequestStatus::default()));
    assert_eq!(world.next_stage(vessel), Ok(Some(1)));
}

#[test]
fn reachable_amount_matches_what_request_consumes() {
    for seed in get_seeds(300) {
        let mut world = World::new();
        let mut generator = RandomVessel::new(&mut world, seed).unwrap();
        let vessel = generator.vessel(&mut world, 30).unwrap();
        let (part, resource) =
            (generator.pick(world.parts(vessel).unwrap()), generator.resources[0]);
        let reached = world.reachable_amount(part, resource, None).unwrap().stored;
        let first = RequestDef { priority: 9.0, ..Default::default() };
        let request = world.add_request(part, &first, &[Command::consume(resource, 1e6)]).unwrap();
        world.tick().unwrap();
        assert_close(world.status(request).unwrap().served * 1e6, reached, seed);
    }
}

#[test]
fn tick_emits_each_tier_starvation_and_recovery_event_once() {
    let mut fixture = Fixture::new();
    let (resource, request) = (fixture.fuel, fixture.engine);
    let limit = Limit { resource, cause: Cause::NoneLeft };
    let expected = [
        (4, EventKind::TierEmpty { resource, priority: 10 }),
        (14, EventKind::TierEmpty { resource, priority: -10 }),
        (15, EventKind::Starved { request, limit }),
    ];
    assert_eq!(fixture.run_ticks(30), expected);
    assert_eq!(fixture.world.status(request).unwrap().limit, Some(limit));
    fixture.world.set_stored(fixture.tanks[1], 5.0).unwrap();
    assert_eq!(fixture.run_ticks(2), [(0, EventKind::Recovered { request })]);
    assert_eq!(fixture.world.flow_rates(fixture.vessel, resource).unwrap().net(), -50.0);

    fixture.world.set_commands(request, &[Command::produce(resource, 50.0)]).unwrap();
    let limit = Limit { resource, cause: Cause::NoRoom };
    let expected = [
        (1, EventKind::TierFull { resource, priority: 10 }),
        (11, EventKind::TierFull { resource, priority: -10 }),
        (12, EventKind::Starved { request, limit }),
    ];
    assert_eq!(fixture.run_ticks(30), expected);
}

#[test]
fn request_with_no_reachable_container_reports_none_reachable() {
    let mut fixture = Fixture::new();
    let commands = [Command::consume(fixture.fuel, 1.0)];
    let request =
        fixture.world.add_request(fixture.decoupler, &RequestDef::default(), &commands).unwrap();
    fixture.run_ticks(1);
    let limit = Some(Limit { resource: fixture.fuel, cause: Cause::NoneReachable });
    assert_eq!(
        fixture.world.status(request),
        Ok(RequestStatus { accepted: true, limit, stalled_seconds: 0.02, ..Default::default() })
    );
}

#[test]
fn set_commands_with_same_total_keeps_remaining_total() {
    let mut fixture = Fixture::new();
    let command = Command { total: Some(2.5), ..Command::consume(fixture.fuel, 50.0) };
    let mut events = Vec::new();
    for _ in 0..10 {
        fixture.world.set_commands(fixture.engine, &[command]).unwrap();
        events.extend(fixture.run_ticks(1));
    }
    assert_eq!(events, [(0, EventKind::TotalReached { request: fixture.engine })]);
    assert_eq!(fixture.world.container(fixture.tanks[1]).unwrap().stored, 2.5);
    fixture.world.set_active(fixture.engine, true).unwrap();
    fixture.run_ticks(10);
    assert_eq!(fixture.world.container(fixture.tanks[1]).unwrap().stored, 0.0);
}

#[test]
fn fire_stage_before_tick_appears_in_that_ticks_events() {
    let mut fixture = Fixture::new();
    fixture.run_ticks(1);
    let piece = fixture.world.fire_stage(fixture.vessel, 1).unwrap()[0];
    assert_eq!(
        fixture.run_ticks(2),
        [(0, EventKind::Staged { stage: 1 }), (0, EventKind::Split { piece })]
    );
    assert_eq!(fixture.world.vessel(piece).unwrap().origin, Some(fixture.decoupler));
    assert_eq!(fixture.world.container(fixture.tanks[1]).unwrap().stored, 4.0);
}

#[test]
fn request_by_key_after_staging_finds_same_request() {
    let Fixture { mut world, vessel, booster, core, .. } = Fixture::new();
    let request = world.request_by_key(booster, 7).unwrap();
    assert_ne!(world.request_by_key(core, 7), Ok(request));
    let piece = world.fire_stage(vessel, 1).unwrap()[0];
    assert_eq!(world.request_by_key(booster, 7), Ok(request));
    assert_eq!(world.requests(piece), Ok(&[request][..]));
}

#[test]
fn tick_on_long_fuel_line_chain_drains_in_order_in_linear_memory() {
    let mut world = World::new();
    let fuel = world.add_resource(ResourceDef::default()).unwrap();
    let (vessel, mut last) = world.add_vessel(&PartDef::default()).unwrap();
    let mut tanks = Vec::new();
    for link in 0..60_000 {
        let def = PartDef { crossfeed: Some(false), priority: -link / 3, ..Default::default() };
        let part = world.add_part(last, &def).unwrap();
        tanks.push(world.add_container(part, &ContainerDef::full(fuel, 1.0)).unwrap());
        world.add_link(&LinkDef::fuel_line(last, part)).unwrap();
        if link % 60 == 59 {
            world
                .add_request(part, &RequestDef::default(), &[Command::consume(fuel, 0.15)])
                .unwrap();
        }
        last = part;
    }
    (0..10).for_each(|_| world.tick().unwrap());
    assert_close(world.vessel_amount(vessel, fuel).unwrap().stored, 59_970.0, "fuel");
    assert_close(world.container(tanks[29]).unwrap().stored, 0.0, "the last tank drained");
    assert_close(world.container(tanks[30]).unwrap().stored, 1.0, "the next");
    assert!(world.memory().in_use < 64 << 20, "{:?}", world.memory());
}

#[test]
fn find_request_after_random_adds_and_removals_matches_hash_map() {
    let Fixture { mut world, core, .. } = Fixture::new();
    let (mut random, mut expected_requests) =
        (fastrand::Rng::with_seed(1), std::collections::HashMap::new());
    // Keys that differ only in their highest bits make the deepest tree.
    let keys: Vec<u64> = (0..2000).flat_map(|key| [key, key << 53]).collect();
    for round in 0..20_000 {
        let key = keys[random.usize(..keys.len())];
        assert_eq!(world.find_request(core, key), Ok(expected_requests.get(&key).copied()));
        match expected_requests.remove(&key) {
            Some(request) => assert_eq!(world.remove_request(request).unwrap().key, Some(key)),
            None => _ = expected_requests.insert(key, world.request_by_key(core, key).unwrap()),
        }
        if round % 1000 == 0 {
            world.prepare().unwrap();
        }
    }
}

#[test]
fn tick_with_tanks_matching_mix_empties_or_fills_them_together() {
    for (units, rate) in [(800.0, 7.3), (1234.5, 11.0), (90.0, 0.9), (400.0, 25.0), (70.0, 3.0)] {
        for verb in [Verb::Consume, Verb::Produce] {
            let mut fixture = Fixture::new();
            fixture.world.remove_request(fixture.engine).unwrap();
            let fills = verb == Verb::Produce;
            let mix = [0.45, 0.55].map(|share| {
                let resource = fixture.world.add_resource(ResourceDef::default()).unwrap();
                let def = if fills { ContainerDef::empty } else { ContainerDef::full };
                let tank = fixture.world.add_container(fixture.core, &def(resource, share * units));
                (Command { verb, ..Command::consume(resource, share * rate) }, tank.unwrap())
            });
            fixture
                .world
                .add_request(fixture.core, &RequestDef::default(), &mix.map(|entry| entry.0))
                .unwrap();
            let events = fixture.run_ticks((units / rate / 0.02) as u64 + 5);
            for (Command { resource, .. }, tank) in mix {
                let tank = fixture.world.container(tank).unwrap();
                let (end, event) = match fills {
                    true => (tank.capacity, EventKind::TierFull { resource, priority: -10 }),
                    false => (0.0, EventKind::TierEmpty { resource, priority: -10 }),
                };
                assert_eq!(tank.stored, end, "{units} units");
                assert_eq!(events.iter().filter(|entry| entry.1 == event).count(), 1, "{events:?}");
            }
        }
    }
}

#[test]
fn tick_with_remainder_above_rounding_error_keeps_it() {
    let mut fixture = Fixture::new();
    let air = fixture.world.add_resource(ResourceDef::default()).unwrap();
    let tank =
        fixture.world.add_container(fixture.core, &ContainerDef::full(air, 15.000_001)).unwrap();
    let commands = [fixture.fuel, air].map(|resource| Command::consume(resource, 50.0));
    fixture.world.set_commands(fixture.engine, &commands).unwrap();
    fixture.run_ticks(20);
    assert_close(fixture.world.container(tank).unwrap().stored, 1e-6, "air");
}
