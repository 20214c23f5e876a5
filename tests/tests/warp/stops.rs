//! `Stopped` under warp, and narrowing `stop_at`.

use crate::compare::SteppedResult;
use crate::fixture::*;
use ullage_engine::*;

const AT_STOP: &WarpOptions = &WarpOptions { max_work: None, stop_at: EventKinds::STOPPED };

/// A crew that is short of food from the start, and runs out of oxygen after `seconds`.
fn add_crew(fixture: &mut Fixture, seconds: f64, stop_delay: f64) -> RequestId {
    let (oxygen, food) = (
        fixture.add_stored_resource(0.5 * seconds, 1e7).0,
        fixture.add_stored_resource(0.0, 10.0).0,
    );
    fixture
        .add_request(0.0, &[Command { verb: Verb::ProduceAndVent, ..Command::produce(food, 0.5) }]);
    let commands = [Command::consume(food, 1.0), Command::consume(oxygen, 1.0)];
    let def = RequestDef { stop_delay, ..RequestDef::default() };
    fixture.world.add_request(fixture.root, &def, &commands).unwrap()
}

fn list_stop_times(events: &[Event]) -> Vec<f64> {
    let stops = events.iter().filter(|event| EventKinds::STOPPED.contains(&event.kind));
    stops.map(|event| event.time).collect()
}

#[test]
fn warp_raises_stopped_on_the_tick_of_single_ticks() {
    for stop_delay in [0.0, 0.03, 1.0, 777.7] {
        let mut fixture = Fixture::new();
        let crew = add_crew(&mut fixture, 100.005, stop_delay);
        let expected = list_stop_times(&SteppedResult::new(&mut fixture.world, 50_000).events);
        let start = fixture.world.snapshot().unwrap();
        assert!(fixture.world.warp(YEAR, UNBOUNDED).unwrap().work < 300);
        assert_eq!(list_stop_times(fixture.world.events()), expected);
        assert!(expected.len() == 1 && fixture.world.status(crew).unwrap().stopped);

        fixture.world.restore(&start).unwrap();
        let event = fixture.world.warp(YEAR, AT_STOP).unwrap().stopped_by.unwrap();
        assert!(matches!(event.kind, EventKind::Stopped { request, .. } if request == crew));
        assert_eq!(event.time, expected[0]);
        crate::support::assert_near(fixture.world.time(), event.time + 0.02, 1e-12);
    }
}

#[test]
fn warp_with_pauses_shorter_than_stop_delay_raises_no_stop() {
    let mut fixture = Fixture::new();
    let (fuel, charge) =
        (fixture.add_stored_resource(1e6, 1e6).0, fixture.add_stored_resource(0.0, 5.0).0);
    fixture.add_request(0.0, &[Command::consume(fuel, 1.0), Command::produce(charge, 0.271_828)]);
    let drill = fixture.add_request(1.0, &[Command::consume(charge, 10.0)]);
    let scope = StopScope::Requests(&[drill]);
    let warped = fixture.world.warp_scoped(YEAR, AT_STOP, scope).unwrap();
    // It pauses for 0.72 s at a time, until the fuel is gone.
    assert!((warped.stopped_by.unwrap().time - 1e6 - 0.6).abs() < 0.5, "{warped:?}");
    assert!(warped.work < 1_000_000, "{warped:?}");
}

#[test]
fn warp_with_scope_ignores_other_vessels_and_requests() {
    let mut fixture = Fixture::new();
    let [first, second] = [100.005, 200.005].map(|seconds| add_crew(&mut fixture, seconds, 1.0));
    (fixture.vessel, fixture.root) = fixture.world.add_vessel(&PartDef::default()).unwrap();
    let third = add_crew(&mut fixture, 300.005, 1.0);
    let (start, world) = (fixture.world.snapshot().unwrap(), &mut fixture.world);
    for (scope, expected) in [
        (StopScope::All, Some(101.0)),
        (StopScope::Requests(&[third, second]), Some(201.0)),
        (StopScope::Vessel(fixture.vessel), Some(301.0)),
        (StopScope::Requests(&[]), None),
    ] {
        world.restore(&start).unwrap();
        let warped = world.warp_scoped(YEAR, AT_STOP, scope).unwrap();
        assert_eq!(warped.stopped_by.map(|event| event.time.round()), expected, "{scope:?}");
        assert!(world.status(first).unwrap().stopped);
    }
    let clock = world.clock();
    for scope in
        [StopScope::Vessel(VesselId::default()), StopScope::Requests(&[RequestId::default()])]
    {
        let result = world.warp_ticks_scoped(1000, AT_STOP, scope);
        assert!(matches!(result, Err(Error::StaleHandle { .. })) && world.clock() == clock);
    }
}

#[test]
fn forecast_reports_start_of_first_stop() {
    let mut fixture = Fixture::new();
    let crew = add_crew(&mut fixture, 1e6 + 0.005, 60.0);
    let forecast_stop = |fixture: &mut Fixture, horizon| {
        let forecast = fixture.world.forecast(fixture.vessel, horizon).unwrap().requests[0];
        assert_eq!((forecast.request, forecast.starves_in), (crew, 0.0));
        forecast.stops_in.map(|seconds| (seconds / 0.02).round())
    };
    assert_eq!(forecast_stop(&mut fixture, YEAR), Some(50_000_001.0));
    assert_eq!(forecast_stop(&mut fixture, 86_400.0), None);
    // Half way through the delay, and then after it.
    for (seconds, horizon) in [(1e6 + 30.0, 40.0), (100.0, 0.1)] {
        fixture.world.warp(seconds, UNBOUNDED).unwrap();
        assert_eq!(forecast_stop(&mut fixture, horizon), Some(0.0));
    }
}
