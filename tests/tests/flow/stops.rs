//! The `Stopped` event, by single ticks.

use crate::support::get_seeds;
use ullage_bench_data::random_vessel::RandomVessel;
use ullage_engine::*;
use ullage_formats::Scenario;

struct Cabin {
    world: World,
    oxygen: ResourceId,
    oxygen_tank: ContainerId,
    crew: RequestId,
}

/// The crew gets half its charge from the start, and its oxygen runs out after 100 ticks.
fn build_cabin(def: RequestDef) -> Result<Cabin> {
    let mut world = World::new();
    let [charge, oxygen] = [(); 2].map(|()| world.add_resource(ResourceDef::default()).unwrap());
    let cabin = world.add_vessel(&PartDef::default())?.1;
    world.add_container(cabin, &ContainerDef::empty(charge, 10.0))?;
    let oxygen_tank = world.add_container(cabin, &ContainerDef::full(oxygen, 1.0))?;
    world.add_request(cabin, &RequestDef::default(), &[Command::produce(charge, 0.5)])?;
    let commands = [charge, oxygen].map(|resource| Command::consume(resource, 1.0));
    let crew = world.add_request(cabin, &def, &commands)?;
    Ok(Cabin { world, oxygen, oxygen_tank, crew })
}

/// The index of each tick that raises `Stopped`, with the resource that it names.
fn collect_stops(world: &mut World, tick_count: u64) -> Result<Vec<(u64, ResourceId)>> {
    let mut stops = Vec::new();
    for _ in 0..tick_count {
        let tick = world.clock().ticks;
        world.tick()?;
        for event in world.events() {
            if let EventKind::Stopped { limit, .. } = event.kind {
                stops.push((tick, limit.resource));
            }
        }
    }
    Ok(stops)
}

#[test]
fn short_request_out_of_second_resource_stops_once_after_delay() -> Result<()> {
    for (stop_delay, expected_tick) in [(1.0, 149), (0.0, 100), (0.05, 102), (7.0, 449)] {
        let Cabin { mut world, oxygen, crew, .. } =
            build_cabin(RequestDef { stop_delay, ..Default::default() })?;
        assert_eq!(collect_stops(&mut world, 1000)?, [(expected_tick, oxygen)]);
        assert!(world.status(crew)?.stopped);
    }
    Ok(())
}

#[test]
fn supply_within_delay_restarts_timer() -> Result<()> {
    let Cabin { mut world, oxygen, oxygen_tank, crew } = build_cabin(RequestDef::default())?;
    assert_eq!(collect_stops(&mut world, 140)?, []);
    assert!((world.status(crew)?.stalled_seconds - 0.8).abs() < 1e-9);
    world.set_stored(oxygen_tank, 0.005)?;
    assert_eq!(collect_stops(&mut world, 100)?, [(190, oxygen)]);
    world.set_stored(oxygen_tank, 0.005)?;
    assert_eq!(collect_stops(&mut world, 100)?, [(290, oxygen)]);
    Ok(())
}

#[test]
fn request_switched_off_or_throttled_does_not_stop() -> Result<()> {
    type Disable = fn(&mut World, RequestId) -> Result<()>;
    let disablers: [Disable; 2] =
        [|world, crew| world.set_active(crew, false), |world, crew| world.set_throttle(crew, 0.0)];
    for disable in disablers {
        let Cabin { mut world, crew, .. } = build_cabin(RequestDef::default())?;
        assert_eq!(collect_stops(&mut world, 120)?, []);
        disable(&mut world, crew)?;
        assert_eq!(collect_stops(&mut world, 200)?, []);
    }
    Ok(())
}

#[test]
fn save_while_timing_or_stopped_raises_same_events() -> Result<()> {
    for (ticks_before_save, expected_tick) in [(130, Some(199)), (210, None)] {
        let Cabin { mut world, oxygen, crew, .. } = build_cabin(RequestDef::default())?;
        world.set_stop_delay(crew, 2.0)?;
        collect_stops(&mut world, ticks_before_save)?;
        let text = Scenario::new(world).unwrap().to_text().unwrap();
        let mut loaded = Scenario::from_text(&text, &Default::default()).unwrap().world;
        let expected = Vec::from_iter(expected_tick.map(|tick| (tick, oxygen)));
        assert_eq!(collect_stops(&mut loaded, 300)?, expected);
    }
    Ok(())
}

#[test]
fn set_stop_delay_with_invalid_number_is_rejected() -> Result<()> {
    let Cabin { mut world, crew, .. } = build_cabin(RequestDef::default())?;
    for seconds in [-1.0, f64::NAN, f64::INFINITY] {
        let error = world.set_stop_delay(crew, seconds).unwrap_err();
        assert!(error.to_string().contains("stop_delay"), "{error}");
    }
    assert_eq!(world.request(crew)?.stop_delay, 1.0);
    Ok(())
}

#[test]
fn stops_on_random_vessels_match_runs_of_zero_fractions() -> Result<()> {
    let mut stop_count = 0;
    for seed in get_seeds(100) {
        let mut world = World::new();
        let vessel = RandomVessel::new(&mut world, seed)?.vessel(&mut world, 12)?;
        let requests = world.requests(vessel)?.to_vec();
        let mut zero_counts = vec![0; requests.len()];
        for _ in 0..300 {
            world.tick()?;
            for (&request, zero_count) in requests.iter().zip(&mut zero_counts) {
                let RequestStatus { fraction, limit, stopped, .. } = world.status(request)?;
                let shortage =
                    limit.filter(|limit| limit.cause != Cause::Total && fraction <= 1e-9);
                *zero_count = if shortage.is_some() { *zero_count + 1 } else { 0 };
                let expected = shortage.map(|limit| EventKind::Stopped { request, limit });
                let actual = world.events().iter().map(|event| event.kind).find(
                    |kind| matches!(kind, EventKind::Stopped { request: other, .. } if *other == request),
                );
                assert_eq!(actual, expected.filter(|_| *zero_count == 50), "seed {seed}");
                assert_eq!(stopped, *zero_count >= 50, "seed {seed}");
                stop_count += usize::from(actual.is_some());
            }
        }
    }
    assert!(stop_count > 50, "only {stop_count} stops");
    Ok(())
}
