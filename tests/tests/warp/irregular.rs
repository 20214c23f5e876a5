//! Pumped bases and unrelated cycles, whose ticks never repeat exactly.

use crate::compare::{SteppedResult, run_and_check_conservation};
use crate::differential::is_chaotic;
use crate::fixture::*;
use crate::support::{assert_near, collect_result_bits, get_seeds};
use ullage_bench_data::counting::count_allocations;
use ullage_bench_data::long_warp::{
    BaseRates, build_drill_fleet, build_pumped_base, build_unrelated_cycles,
};
use ullage_engine::*;

const YEAR_TICKS: u64 = 1_576_800_000;
const FRAME: &WarpOptions = &WarpOptions { max_work: Some(10_000), stop_at: EventKinds::NONE };
const TRICKLE: BaseRates =
    BaseRates { generator: 10.0, crops: 0.0137, electrolysis: 0.0071, ..BaseRates::SAMPLE };

/// Warps in calls of bounded work, and returns the work of all.
fn warp_in_frames(world: &mut World, mut ticks: u64) -> u64 {
    let mut work = 0;
    while ticks > 0 {
        let warped = world.warp_ticks(ticks, FRAME).unwrap();
        assert!(warped.ticks > 0 && warped.work <= 15_000, "{warped:?}");
        (ticks, work) = (warped.ticks_left, work + warped.work);
    }
    work
}

/// Compares one call and a loop of bounded calls with single ticks. Returns the one call's work.
fn assert_warps_match_ticks(world: &mut World, ticks: u64, label: &str) -> u64 {
    let (stepped, start) = (SteppedResult::new(world, ticks), world.snapshot().unwrap());
    let work = world.warp_ticks(ticks, UNBOUNDED).unwrap().work;
    let mut outcome = stepped.check_world(world);
    if work < ticks / 2 {
        world.restore(&start).unwrap();
        warp_in_frames(world, ticks);
        outcome = outcome.and(stepped.check_world(world));
    }
    if let Err(message) = outcome {
        assert!(is_chaotic(world, &start, &stepped, ticks), "{label}: {message}");
        println!("{label} is chaotic");
    }
    work
}

/// `ULLAGE_TICKS` sets a longer run.
fn get_tick_count(default: u64) -> u64 {
    std::env::var("ULLAGE_TICKS").map_or(default, |text| text.parse().unwrap())
}

#[test]
fn warp_on_pumped_bases_matches_single_ticks() {
    let (ticks, mut extrapolated_count) = (get_tick_count(1_000_000), 0);
    for seed in get_seeds(2) {
        let mut world = build_pumped_base(BaseRates::draw(seed)).unwrap().0;
        let work = assert_warps_match_ticks(&mut world, ticks, &format!("seed {seed}"));
        extrapolated_count += usize::from(work < ticks / 2);
    }
    assert!(2 * extrapolated_count >= get_seeds(2).count(), "most bases were only stepped");
}

#[test]
fn warp_on_unrelated_cycles_matches_single_ticks() {
    let (ticks, mut extrapolated_count) = (get_tick_count(600_000), 0);
    // In seed 17, a request needs exactly what one pulse brings.
    for seed in get_seeds(3).chain([17]) {
        let mut world = build_unrelated_cycles(seed).unwrap();
        let work = assert_warps_match_ticks(&mut world, ticks, &format!("seed {seed}"));
        extrapolated_count += usize::from(work < ticks / 2);
    }
    assert!(extrapolated_count > 0, "every world was only stepped");
}

/// Two resources, each with a weak source and an all-or-nothing consumer of `needs`.
fn add_two_cycles(fixture: &mut Fixture, supplies: [f64; 2], needs: [f64; 2]) -> [ResourceId; 2] {
    [0, 1].map(|index| {
        let resource = fixture.add_stored_resource(0.0, 100.0).0;
        fixture.add_request(0.0, &[Command::produce(resource, supplies[index])]);
        fixture.add_request(1.0, &[Command::consume(resource, needs[index])]);
        resource
    })
}

#[test]
fn warp_with_request_that_needs_rare_coincidence_serves_it() {
    let mut fixture = Fixture::new();
    let [charge, water] = add_two_cycles(&mut fixture, [3.1374, 0.7319], [5.03, 1.207]);
    let electrolyser =
        fixture.add_request(1.0, &[Command::consume(charge, 5.0), Command::consume(water, 1.2)]);
    assert_warps_match_ticks(&mut fixture.world, 1_000_000, "the coincidence");
    assert!(fixture.get_served(electrolyser) > 1.0);
}

#[test]
fn warp_with_slowly_beating_cycles_matches_single_ticks() {
    let mut fixture = Fixture::new();
    let supply = 0.5_f64.sqrt();
    let pulses = [(supply, 1.0), (supply * (1.0 + 1e-6), 1.0)].map(|(supply, need)| {
        let [input, pulse] = [(); 2].map(|()| fixture.add_stored_resource(0.0, 100.0).0);
        fixture.add_request(0.0, &[Command::produce(input, supply)]);
        fixture.add_request(1.0, &[Command::consume(input, need), Command::produce(pulse, 1.0)]);
        pulse
    });
    // It runs in 71% of the ticks while the two are in phase, and in 41% while they are not.
    fixture.add_request(1.0, &pulses.map(|pulse| Command::consume(pulse, 1.0)));
    pulses
        .into_iter()
        .for_each(|pulse| _ = fixture.add_request(0.0, &[Command::consume(pulse, 2.0)]));
    fixture.world.warp_ticks(600_000, UNBOUNDED).unwrap();
    assert_warps_match_ticks(&mut fixture.world, 1_000_000, "the beat");
}

#[test]
fn warp_with_request_that_can_never_run_extrapolates() {
    for duty in [0.137_731, 0.993_117_3] {
        let mut fixture = Fixture::new();
        let [charge, _] = add_two_cycles(&mut fixture, [duty * 5.0, 0.7319], [5.0, 1.207]);
        let twin = fixture.add_request(1.0, &[Command::consume(charge, 5.0)]);
        fixture.assert_warp_within_work(YEAR, 300_000);
        assert_eq!(fixture.get_served(twin), 0.0);
    }
}

#[test]
fn warp_with_trickle_behind_pump_serves_whole_year() {
    let (mut world, [life_support, _, _, crops, ..]) = build_pumped_base(TRICKLE).unwrap();
    let outcome = run_and_check_conservation(&mut world, |world| {
        assert!(world.warp(YEAR, UNBOUNDED).unwrap().work < 500_000);
    });
    assert_eq!(outcome, Ok(()));
    for request in [life_support, crops] {
        assert_near(world.status(request).unwrap().served, YEAR, 1e-6);
    }
}

#[test]
fn warp_with_trickle_drains_well_to_exactly_zero() {
    let (mut world, requests) = build_pumped_base(BaseRates { spring: 0.0, ..TRICKLE }).unwrap();
    assert_warps_match_ticks(&mut world, 500_000, "the trickle");
    world.warp(YEAR, UNBOUNDED).unwrap();
    assert!(world.status(requests[3]).unwrap().stopped);
    let well = world.parts(world.vessels()[0]).unwrap()[1];
    let well = world.find_container(well, ResourceId(0)).unwrap().unwrap();
    assert_eq!(world.container(well).unwrap().stored, 0.0);
}

#[test]
fn warp_in_bounded_calls_takes_at_most_twice_the_work_of_one() {
    for vessel_count in [1, 5] {
        let (mut world, drills) = build_drill_fleet(vessel_count).unwrap();
        let start = world.snapshot().unwrap();
        let unbounded_work = world.warp_ticks(YEAR_TICKS, UNBOUNDED).unwrap().work;
        world.restore(&start).unwrap();
        let mut work = 0;
        assert_eq!(count_allocations(|| work = warp_in_frames(&mut world, YEAR_TICKS)), 0);
        assert!(work <= 2 * unbounded_work, "{work} against {unbounded_work}");
        for (drill, share) in drills {
            assert_near(world.status(drill).unwrap().served, share * YEAR, 1e-6);
        }
    }
}

#[test]
fn snapshot_between_bounded_calls_replays_to_same_bits() {
    for call_count in 1..8 {
        let mut world = build_drill_fleet(2).unwrap().0;
        let mut ticks_left = YEAR_TICKS;
        for _ in 0..call_count {
            ticks_left = world.warp_ticks(ticks_left, FRAME).unwrap().ticks_left;
        }
        let snapshot = world.snapshot().unwrap();
        let [first, second] = [(); 2].map(|()| {
            let result = (warp_in_frames(&mut world, ticks_left), collect_result_bits(&mut world));
            world.restore(&snapshot).unwrap();
            result
        });
        assert_eq!(first, second, "after {call_count} calls");
    }
}

#[test]
fn edit_between_bounded_calls_discards_measured_rates() {
    for call_count in 1..8 {
        let (mut world, drills) = build_drill_fleet(1).unwrap();
        for _ in 0..call_count {
            world.warp_ticks(YEAR_TICKS, FRAME).unwrap();
        }
        let (vessel, (drill, share)) = (world.vessels()[0], drills[0]);
        let mut rates = world.rates(vessel).unwrap().to_vec();
        rates[0] *= 0.5;
        world.set_rates(vessel, &rates).unwrap();
        let served = world.status(drill).unwrap().served;
        warp_in_frames(&mut world, YEAR_TICKS);
        assert_near(world.status(drill).unwrap().served - served, 0.5 * share * YEAR, 1e-6);
    }
}
