//! When resources run out and requests starve.

use crate::compare::SteppedResult;
use crate::fixture::*;
use crate::support::collect_result_bits;
use ullage_bench_data::warp_scenario::build_warp_scenario;
use ullage_engine::*;

#[test]
fn forecast_reports_when_each_resource_empties_or_fills() {
    let mut fixture = Fixture::new();
    let [oxygen, waste, charge, spare] = [(500.0, 500.0), (0.0, 100.0), (10.003, 20.0), (1.0, 2.0)]
        .map(|entry| fixture.add_stored_resource(entry.0, entry.1).0);
    let crew = fixture.add_request(0.0, &[Command::consume(oxygen, 0.001)]);
    let sink = fixture.add_request(0.0, &[Command::produce(waste, 0.01)]);
    let radio = fixture.add_request(1.0, &[Command::consume(charge, 1.0)]);
    let forecast = fixture.world.forecast(fixture.vessel, YEAR).unwrap();
    assert_eq!(forecast.seconds, YEAR);
    let round_time = |time: Option<f64>| time.map(f64::round);
    let resources: Vec<_> = forecast
        .resources
        .iter()
        .map(|entry| (entry.resource, round_time(entry.empty_in), round_time(entry.full_in)))
        .collect();
    assert_eq!(
        resources,
        [
            (oxygen, Some(5e5), None),
            (waste, None, Some(1e4)),
            (charge, Some(10.0), None),
            (spare, None, None)
        ]
    );
    let requests: Vec<_> = forecast
        .requests
        .iter()
        .map(|entry| (entry.request, entry.starves_in.round(), entry.limit.cause))
        .collect();
    assert_eq!(
        requests,
        [(radio, 10.0, Cause::NoneLeft), (sink, 1e4, Cause::NoRoom), (crew, 5e5, Cause::NoneLeft)]
    );

    assert_eq!(fixture.world.forecast(fixture.vessel, 100.0).unwrap().requests.len(), 1);
    fixture.world.warp(60.0, UNBOUNDED).unwrap();
    assert_eq!(fixture.world.forecast(fixture.vessel, 100.0).unwrap().requests[0].starves_in, 0.0);
    assert!(fixture.world.forecast(fixture.vessel, -1.0).is_err());
    assert!(fixture.world.forecast(VesselId::default(), 1.0).is_err());
}

#[test]
fn forecast_matches_single_ticks_and_leaves_world_unchanged() {
    let mut compared = 0;
    for seed in 0..80 {
        let mut world = build_warp_scenario(seed, 5000).unwrap();
        let vessel = world.vessels()[0];
        let stepped = SteppedResult::new(&mut world, 5000);
        let predicted = world.forecast(vessel, 100.0).unwrap().requests.to_vec();
        let first = |request| {
            stepped.events.iter().find(|event| matches!(event.kind, EventKind::Starved { request: entry, .. } if entry == request))
        };
        for request in world.requests(vessel).unwrap().to_vec() {
            let time = predicted
                .iter()
                .find(|entry| entry.request == request)
                .map(|entry| entry.starves_in);
            let expected =
                first(request).filter(|event| event.vessel == vessel).map(|event| event.time);
            let near = time.zip(expected).is_some_and(|(a, b)| (a - b).abs() <= 0.021 + 0.005 * b);
            assert!(near || time == expected, "seed {seed}: {time:?} against {expected:?}");
            compared += u32::from(time > Some(1.0));
        }

        let mut control_world = build_warp_scenario(seed, 5000).unwrap();
        for ticks in [1, 2000, 3000] {
            [&mut world, &mut control_world]
                .into_iter()
                .for_each(|world| _ = world.warp_ticks(ticks, UNBOUNDED).unwrap());
            let events = world.events().to_vec();
            world.forecast(vessel, 100.0).unwrap();
            _ = world.delta_v(vessel);
            assert_eq!(
                (world.events(), world.vessels().len()),
                (&events[..], control_world.vessels().len())
            );
            assert_eq!(
                collect_result_bits(&mut world),
                collect_result_bits(&mut control_world),
                "seed {seed}"
            );
        }
    }
    assert!(compared > 30);
}
