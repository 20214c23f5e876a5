//! Small networks whose answers are worked out by hand.

use super::network::{EdgeSpec, NetworkSpec, SegmentSpec};
use super::*;
use crate::fixture::*;
use crate::support::assert_close;

const LARGE_TANK: SegmentSpec = SegmentSpec { container: Some([50.0, 100.0]), pipe: [0, 500] };
const EMPTY_PIPE: SegmentSpec = SegmentSpec { container: None, pipe: [0, 500] };

/// The flow rates of the first tick. Each edge is its two ends and its rate, or 0 for a valve.
#[track_caller]
fn assert_flow_rates(segments: &[SegmentSpec], edges: &[(usize, usize, f64)], expected: &[f64]) {
    let build_edge =
        |&(from, to, rate)| EdgeSpec { ends: [from, to], rate: (rate > 0.0).then_some(rate) };
    let mut network =
        NetworkSpec { segments: segments.to_vec(), edges: edges.iter().map(build_edge).collect() }
            .build(0);
    network.tick_checked("");
    let actual = network.read_flow_rates();
    actual
        .iter()
        .zip(expected)
        .for_each(|(&flow, &expected)| assert_close(flow, expected, &actual));
}

#[test]
fn ring_with_one_drop_circulates_at_its_slowest_rate_and_a_dry_one_stands() {
    let edges = [(0, 1, 5.0), (1, 2, 3.0), (2, 0, 4.0)];
    let build_tank = |stored| SegmentSpec { container: Some([stored, 1.0]), pipe: [0, 500] };
    assert_flow_rates(&[build_tank(1e-6), EMPTY_PIPE, EMPTY_PIPE], &edges, &[3.0 + 5e-5, 3.0, 3.0]);
    assert_flow_rates(&[build_tank(0.0), EMPTY_PIPE, EMPTY_PIPE], &edges, &[0.0; 3]);
    let full = SegmentSpec { container: Some([1.0, 1.0]), pipe: [500, 500] };
    assert_flow_rates(&[full; 3], &edges, &[3.0; 3]);
}

#[test]
fn fast_ring_with_slow_outlets_shares_its_inflow_by_rate() {
    let segments = [LARGE_TANK, EMPTY_PIPE, EMPTY_PIPE, LARGE_TANK, LARGE_TANK];
    let edges = [(0, 1, 0.02), (1, 2, 1000.0), (2, 1, 1000.0), (2, 3, 0.01), (2, 4, 0.03)];
    assert_flow_rates(&segments, &edges, &[0.02, 500.02, 500.0, 0.005, 0.015]);
}

#[test]
fn pumps_behind_separate_valves_share_a_shortage_by_rate() {
    let segments = [LARGE_TANK, EMPTY_PIPE, EMPTY_PIPE, EMPTY_PIPE, LARGE_TANK];
    let edges = [(0, 1, 2.0), (1, 2, 0.0), (1, 3, 0.0), (2, 4, 1.0), (3, 4, 3.0)];
    assert_flow_rates(&segments, &edges, &[2.0, 0.5, 1.5, 0.5, 1.5]);
}

#[test]
fn valve_to_a_fuller_tank_takes_nothing_from_a_starved_pump() {
    let segments = [LARGE_TANK, EMPTY_PIPE, LARGE_TANK, LARGE_TANK];
    assert_flow_rates(&segments, &[(0, 1, 1.0), (1, 2, 0.0), (1, 3, 2.0)], &[1.0, 0.0, 1.0]);
}

/// Tanks at x = 0 and x = 2 with `middle` between them.
fn connect_tanks(fixture: &mut Fixture, parts: [PartId; 2], middle: FittingDef) -> [FittingId; 3] {
    [FittingDef::tank([0; 3], parts[0]), middle, FittingDef::tank([2, 0, 0], parts[1])]
        .map(|def| fixture.add_fitting(def, &[]))
}

#[test]
fn request_on_a_small_container_reaches_its_whole_segment_in_every_mode() {
    for flow in [FlowMode::Part, FlowMode::Crossfeed] {
        let mut fixture = build_fixture();
        let [tank, other, inlet] = [(80.0, 99.9), (7.0, 7.0), (0.0, 0.1)]
            .map(|(stored, capacity)| fixture.add_container_part(&[(WATER, stored, capacity)]));
        let [_, pipe, _] = connect_tanks(&mut fixture, [tank, inlet], FittingDef::pipe([1, 0, 0]));
        let world = &mut fixture.world;
        [tank, other].into_iter().for_each(|part| world.set_parent_crossfeed(part, false).unwrap());
        world.set_part_priority(inlet, 5).unwrap();
        let command = Command { flow: Some(flow), ..Command::consume(WATER, 1000.0) };
        let request = world
            .add_request(inlet, &RequestDef { minimum: 1.0, ..RequestDef::default() }, &[command])
            .unwrap();
        assert_eq!(
            world.reachable_amount(inlet, WATER, Some(flow)),
            Ok(Amount { stored: 80.0, capacity: 100.0 })
        );
        world.tick().unwrap();
        assert_eq!((world.status(request).unwrap().fraction, world.events()), (1.0, &[][..]));
        [(tank, 59.94), (other, 7.0), (inlet, 0.06)].into_iter().for_each(|(part, expected)| {
            assert_close(fixture.get_stored(part, WATER), expected, flow)
        });
        fixture.world.remove_fitting(pipe).unwrap();
        fixture.run_ticks(1);
        assert!(!fixture.world.status(request).unwrap().accepted);
    }
}

#[test]
fn vessel_wide_resource_leaves_only_through_a_fitting_that_lists_it() {
    for (listed, expected) in
        [([false; 2], 8.0), ([true, false], 5.0), ([false, true], 8.0), ([true; 2], 5.0)]
    {
        let mut fixture = build_fixture();
        let parts =
            [8.0, 2.0].map(|stored| fixture.add_container_part(&[(VESSEL_WIDE, stored, 10.0)]));
        let [first, _, second] = connect_tanks(&mut fixture, parts, FittingDef::pipe([1, 0, 0]));
        for (tank, _) in [first, second].into_iter().zip(listed).filter(|entry| entry.1) {
            fixture.world.set_accepts(tank, Some(&[VESSEL_WIDE])).unwrap();
        }
        fixture.run_ticks(1);
        assert_close(fixture.get_stored(parts[0], VESSEL_WIDE), expected, listed);
    }
}

#[test]
fn pump_with_ten_fluids_moves_its_rate_of_each() {
    let mut fixture = build_fixture();
    let fluids = || (3..13).map(ResourceId);
    let parts = [(9.0, 9.0), (0.0, 0.5)].map(|(stored, capacity)| {
        fixture.add_container_part(&Vec::from_iter(fluids().map(|fluid| (fluid, stored, capacity))))
    });
    let [_, pump, _] =
        connect_tanks(&mut fixture, parts, FittingDef::pump([1, 0, 0], Side::East, Power::Always));
    fixture.run_ticks(1);
    assert_close(fixture.world.get_pump(pump).unwrap().flow_rate, 20.0, "flow rate");
    fixture.run_ticks(50);
    let amounts: Vec<_> = fixture.world.get_fluid_amounts(pump).unwrap().collect();
    assert_eq!(
        amounts,
        Vec::from_iter(fluids().map(|resource| FluidAmount { resource, amount: 125.0 }))
    );
    assert_eq!(fixture.get_fluids(pump).len(), MAX_FLUIDS);
    assert_close(fixture.world.mass(fixture.vessel).unwrap().total, 90.0 * 700.0, "mass");
}

#[test]
fn power_of_a_pump_or_an_end_is_fraction_times_throttle_in_both_models() {
    for model in [PipeModel::Pressure, PipeModel::Segment] {
        let mut fixture = Fixture::new();
        fixture.world.set_pipe_model(fixture.vessel, model).unwrap();
        let parts = [9.0, 0.0].map(|stored| fixture.add_container_part(&[(WATER, stored, 9.0)]));
        let request = fixture.add_pump_request(fixture.root, 0.25);
        let [_, pump, _] = connect_tanks(
            &mut fixture,
            parts,
            FittingDef::pump([1, 0, 0], Side::East, Power::Request(request)),
        );
        let end =
            fixture.add_fitting(FittingDef::end([0, 1, 0], Side::Down, build_suction(40)), &[]);
        fixture.world.set_power(end, Power::Request(request)).unwrap();
        // The supply of charge covers a quarter of the full rate, and so all of this one.
        fixture.world.set_throttle(request, 0.2).unwrap();
        fixture.run_ticks(2);
        let [mut world, mut copy] = save_and_load(fixture.world);
        let actual = [pump, end].map(|fitting| {
            (world.head(fitting).unwrap().suction, world.get_pump(fitting).unwrap().flow_rate)
        });
        assert_eq!(
            actual,
            if model == PipeModel::Pressure { [(10, 0.0), (8, 0.0)] } else { [(0, 0.4); 2] }
        );
        for _ in 0..2 {
            assert_eq!(collect_pipe_bits(&mut copy), collect_pipe_bits(&mut world));
            [&mut world, &mut copy].into_iter().for_each(|world| world.tick().unwrap());
        }
    }
}
