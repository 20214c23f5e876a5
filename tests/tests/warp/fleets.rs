//! Fleets whose vessels stage, dock and shade each other at their own times.

use crate::compare::SteppedResult;
use crate::fixture::*;
use crate::support::assert_near;
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;

const SUN: DirectionKey = DirectionKey(0);

/// A vessel with a battery of 2,000 units and a radio that draws 1 a second.
struct Probe {
    vessel: VesselId,
    root: PartId,
    radio: RequestId,
}

fn add_probe(world: &mut World, charge: ResourceId, stored: f64) -> Probe {
    let (vessel, root) = world.add_vessel(&PartDef::default()).unwrap();
    world
        .add_container(root, &ContainerDef { stored, ..ContainerDef::empty(charge, 2000.0) })
        .unwrap();
    let radio = world.add_request(root, &RequestDef::default(), &[Command::consume(charge, 1.0)]);
    Probe { vessel, root, radio: radio.unwrap() }
}

fn create_world() -> (World, ResourceId) {
    let mut fixture = Fixture::new();
    let charge = fixture.add_resource(0.0);
    (fixture.world, charge)
}

/// Gives a probe a panel of 4 m² that makes 8 units a second in full sunlight.
fn add_panel(world: &mut World, probe: &Probe, charge: ResourceId) {
    world.set_direction(probe.vessel, SUN, [0.0, 1.0, 0.0]).unwrap();
    world
        .add_collider(probe.root, &ColliderDef::new(Shape::Box { size: [2.0, 0.02, 2.0] }))
        .unwrap();
    let command = Command { per_area_toward: Some(SUN), ..Command::produce(charge, 2.0) };
    world.add_request(probe.root, &RequestDef::default(), &[command]).unwrap();
}

/// Gives a probe a fairing 1 m above it, which leaves at `time`.
fn add_fairing(world: &mut World, probe: &Probe, time: f64) {
    let pose = Pose { position: [0.0, 1.0, 0.0], ..Pose::default() };
    let def = PartDef { decoupler_stage: Some(0), pose, ..PartDef::default() };
    let fairing = world.add_part(probe.root, &def).unwrap();
    world.add_collider(fairing, &ColliderDef::new(Shape::Box { size: [3.0, 0.02, 3.0] })).unwrap();
    world.schedule(time, Action::Stage { target: Target::Vessel(probe.vessel), stage: 0 }).unwrap();
}

/// When a forecast says that the probe's radio starves, and that its battery is full.
fn forecast_probe(world: &mut World, probe: &Probe) -> [Option<f64>; 2] {
    (0..2).for_each(|_| _ = world.forecast(probe.vessel, 86_400.0).unwrap());
    assert_eq!(count_allocations(|| _ = world.forecast(probe.vessel, 86_400.0).unwrap()), 0);
    let forecast = world.forecast(probe.vessel, 86_400.0).unwrap();
    assert_eq!(forecast.seconds, 86_400.0);
    let radio = forecast.requests.iter().find(|entry| entry.request == probe.radio);
    [radio.map(|entry| entry.starves_in), forecast.resources[0].full_in]
        .map(|time| time.map(f64::round))
}

#[test]
fn forecast_counts_shade_that_staging_removes() {
    for is_own_fairing in [true, false] {
        let (mut world, charge) = create_world();
        let [probe, other] = [700.0, 0.0].map(|stored| add_probe(&mut world, charge, stored));
        add_panel(&mut world, &probe, charge);
        add_fairing(&mut world, if is_own_fairing { &probe } else { &other }, 100.0);
        let occluder = Occluder { body: OccluderBody::Vessel(other.vessel), pose: Pose::default() };
        world.set_occluders(probe.vessel, &[occluder][usize::from(is_own_fairing)..]).unwrap();
        let [starves_in, full_in] = forecast_probe(&mut world, &probe);
        assert_eq!(starves_in, None);
        assert_near(full_in.unwrap(), 300.0, 0.01);

        let stepped = SteppedResult::new(&mut world, 10_000);
        world.warp_ticks(10_000, UNBOUNDED).unwrap();
        assert_eq!(stepped.check_world(&mut world), Ok(()));
    }
}

#[test]
fn forecast_counts_scheduled_undocking() {
    let (mut world, charge) = create_world();
    let [host, guest] = [102.0, 938.0].map(|stored| add_probe(&mut world, charge, stored));
    world.dock(host.root, guest.root, Pose::default()).unwrap();
    world.schedule(10.0, Action::Undock { part: guest.root }).unwrap();
    // While docked, both radios draw on the two batteries in proportion to their charge.
    assert_eq!(forecast_probe(&mut world, &host)[0], Some(110.0));
    assert_eq!(forecast_probe(&mut world, &guest)[0], Some(930.0));
}

#[test]
fn forecast_counts_scheduled_docking() {
    let (mut world, charge) = create_world();
    let [host, _, tanker] =
        [100.0, 5.0, 1000.0].map(|stored| add_probe(&mut world, charge, stored));
    let action =
        Action::Dock { host_part: host.root, guest_part: tanker.root, pose: Pose::default() };
    world.schedule(50.0, action).unwrap();
    for probe in [&host, &tanker] {
        assert_eq!(forecast_probe(&mut world, probe)[0], Some(550.0));
    }
}

/// Probes that stage, dock, undock and run out, at random times within 1,000 s.
fn build_busy_fleet(seed: u64, probe_count: usize) -> World {
    let ((mut world, charge), mut random) = (create_world(), fastrand::Rng::with_seed(seed));
    let probes = Vec::from_iter(
        (0..probe_count).map(|_| add_probe(&mut world, charge, 1500.0 * random.f64())),
    );
    for probe in &probes {
        let (time, other) =
            (f64::from(random.u32(..100)) * 10.0, &probes[random.usize(..probe_count)]);
        if random.bool() {
            add_fairing(&mut world, probe, time);
        }
        if other.root != probe.root && random.u8(..3) == 0 {
            add_panel(&mut world, probe, charge);
            let occluder =
                Occluder { body: OccluderBody::Vessel(other.vessel), pose: Pose::default() };
            world.set_occluders(probe.vessel, &[occluder]).unwrap();
        } else if other.root != probe.root && random.bool() {
            let action = Action::Dock {
                host_part: other.root,
                guest_part: probe.root,
                pose: Pose::default(),
            };
            world.schedule(time, action).unwrap();
            world
                .schedule(time + 300.0 * random.f64(), Action::Undock { part: probe.root })
                .unwrap();
        }
    }
    world.prepare().unwrap();
    world
}

/// Each event's tick and kind.
fn list_event_ticks(events: &[Event]) -> Vec<(f64, std::mem::Discriminant<EventKind>)> {
    events
        .iter()
        .map(|event| ((event.time / 0.02).round(), std::mem::discriminant(&event.kind)))
        .collect()
}

#[test]
fn warp_on_busy_fleet_matches_single_ticks_and_their_actions() {
    const TICKS: u64 = 50_000;
    let structural = EventKinds::STAGED | EventKinds::SPLIT | EventKinds::MERGED;
    for seed in crate::support::get_seeds(8) {
        let mut world = build_busy_fleet(seed, 8);
        let (stepped, start) = (SteppedResult::new(&mut world, TICKS), world.snapshot().unwrap());
        let stops = [EventKinds::NONE, EventKinds::STARVED, structural];
        for (stop_at, max_work) in
            stops.into_iter().flat_map(|kinds| [(kinds, None), (kinds, Some(300))])
        {
            world.restore(&start).unwrap();
            let (mut ticks_left, mut events) = (TICKS, Vec::with_capacity(10_000));
            let allocation_count = count_allocations(|| {
                while ticks_left > 0 {
                    let warped =
                        world.warp_ticks(ticks_left, &WarpOptions { max_work, stop_at }).unwrap();
                    let first_stop =
                        world.events().iter().find(|event| stop_at.contains(&event.kind));
                    assert_eq!(warped.stopped_by.as_ref(), first_stop);
                    assert!(first_stop.is_none_or(|event| world.time() - event.time < 0.021));
                    events.extend(
                        world.events().iter().filter(|event| structural.contains(&event.kind)),
                    );
                    ticks_left = warped.ticks_left;
                }
            });
            let label = format!("seed {seed}, {stop_at:?}, {max_work:?}");
            assert_eq!((stepped.check_world(&mut world), allocation_count), (Ok(()), 0), "{label}");
            let expected = stepped.events.iter().filter(|event| structural.contains(&event.kind));
            assert_eq!(
                list_event_ticks(&events),
                list_event_ticks(&Vec::from_iter(expected.copied())),
                "{label}"
            );
        }
    }
}

#[test]
fn warp_work_does_not_grow_with_other_vessels_actions() {
    for stop_at in [EventKinds::NONE, EventKinds::TOTAL_REACHED] {
        let [few, many] = [10, 300].map(|probe_count| {
            let (mut world, charge) = create_world();
            for index in 0..probe_count {
                let probe = add_probe(&mut world, charge, 1900.0);
                add_fairing(
                    &mut world,
                    &probe,
                    1000.0 * f64::from(index + 1) / f64::from(probe_count + 1),
                );
            }
            let warped = world.warp(1000.0, &WarpOptions { stop_at, ..*UNBOUNDED }).unwrap();
            assert_eq!((warped.ticks_left, world.vessels().len() as u32), (0, 1 + 2 * probe_count));
            warped.work
        });
        assert!(many < 300 && many < 4 * few, "{many} against {few}");
    }
}

#[cfg(feature = "rayon")]
#[test]
fn bounded_warp_on_threads_gives_same_bits_and_events() {
    let [one, three] = [1, 3].map(|thread_count| {
        let (mut world, mut calls) = (build_busy_fleet(1, 300), Vec::new());
        world.set_threads(thread_count).unwrap();
        let options = WarpOptions { max_work: Some(5000), stop_at: EventKinds::STARVED };
        for _ in 0..20 {
            let warped = world.warp(YEAR, &options).unwrap();
            calls.push((warped.ticks, warped.work, list_event_ticks(world.events())));
        }
        (calls, crate::support::collect_result_bits(&mut world))
    });
    assert!(one == three && one.0.iter().all(|call| !call.2.is_empty()));
}
