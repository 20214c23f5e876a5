//! Random worlds, warped and stepped.

use crate::compare::{SteppedResult, run_and_check_conservation};
use crate::fixture::YEAR;
use crate::support::get_seeds;
use fastrand::Rng;
use ullage_bench_data::warp_scenario::build_warp_scenario;
use ullage_engine::*;

/// Warps in intervals of random lengths, some of them cut short by a bound or an event.
pub fn warp_in_intervals(world: &mut World, mut ticks: u64, random: &mut Rng) {
    let intervals = random.u64(2..12);
    let longest = 2 * ticks / intervals;
    while ticks > 0 {
        let max_work = (random.u8(..3) == 0).then(|| 1 << random.u32(..17));
        let stop_at = EventKinds::from_bits(if random.u8(..3) == 0 {
            random.u32(..=EventKinds::ALL.to_bits())
        } else {
            0
        })
        .unwrap();
        let requested = random.u64(1..=longest).min(ticks);
        let warped = world.warp_ticks(requested, &WarpOptions { max_work, stop_at }).unwrap();
        assert!(warped.ticks > 0 && warped.ticks + warped.ticks_left == requested);
        assert!(world.events().is_sorted_by(|a, b| a.time <= b.time));
        ticks -= warped.ticks;
    }
}

/// Whether single ticks miss their own result when the rates change in their last digits. A world that
/// chaotic has no one answer for a warp to match.
pub fn is_chaotic(
    world: &mut World,
    start: &Snapshot,
    stepped: &SteppedResult,
    ticks: u64,
) -> bool {
    // Fewer perturbations of a longer run.
    (0..(20_000_000 / ticks).clamp(4, 64)).any(|perturbation_seed| {
        let mut random = Rng::with_seed(perturbation_seed);
        world.restore(start).unwrap();
        for vessel in world.vessels().to_vec() {
            let perturb = |rate: &f64| rate * (1.0 + 1e-14 * (random.f64() - 0.5));
            let rates: Vec<f64> = world.rates(vessel).unwrap().iter().map(perturb).collect();
            world.set_rates(vessel, &rates).unwrap();
        }
        (0..ticks).for_each(|_| world.tick().unwrap());
        stepped.check_world(world).is_err()
    })
}

#[test]
fn warp_on_random_worlds_matches_single_ticks() {
    let (mut failures, mut stepped_ticks, mut work) = (Vec::new(), 0, 0);
    let mut chaotic = 0;
    for seed in get_seeds(60) {
        let mut random = Rng::with_seed(seed);
        let ticks =
            [300, 3_000, 30_000, 30_000, 100_000, 300_000][random.usize(..6)] + random.u64(..100);
        let mut world = build_warp_scenario(seed, ticks).unwrap();
        let (stepped, start) = (SteppedResult::new(&mut world, ticks), world.snapshot().unwrap());
        work += world.warp_ticks(ticks, &WarpOptions::default()).unwrap().work;
        stepped_ticks += ticks;
        let whole = stepped.check_world(&mut world);
        world.restore(&start).unwrap();
        warp_in_intervals(&mut world, ticks, &mut random);
        let intervals = stepped.check_world(&mut world);
        if (whole.is_err() || intervals.is_err()) && is_chaotic(&mut world, &start, &stepped, ticks)
        {
            println!("seed {seed} is chaotic");
            chaotic += 1;
            continue;
        }
        for (mode, outcome) in [("one call", whole), ("intervals", intervals)] {
            failures.extend(
                outcome
                    .err()
                    .map(|message| format!("seed {seed}, {ticks} ticks in {mode}: {message}")),
            );
        }
    }
    println!("{work} ticks' work for {stepped_ticks} ticks");
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
    assert!(
        chaotic <= 1 + get_seeds(60).count() / 500,
        "{chaotic} chaotic worlds exceed the allowance"
    );
    assert!(work < stepped_ticks / 3, "too few ticks were extrapolated to test extrapolation");
}

#[test]
fn warp_for_a_year_conserves_every_resource() {
    const YEAR_TICKS: u64 = 1_576_800_000;
    const DEFAULT_SEED_COUNT: u64 = 60;
    /// A supply stays as small as rounding error, while the request that needs it oscillates.
    const REGRESSION_SEED: u64 = 341;
    /// A year of each of these costs over 4 million ticks of work, as warp trusts few of its averages.
    const SLOW_SEEDS: [u64; 8] = [0, 5, 18, 37, 38, 40, 42, 48];
    for seed in get_seeds(DEFAULT_SEED_COUNT).chain([REGRESSION_SEED]) {
        // Slow seeds, and further ones of unknown cost, run until `max_work` ends the warp.
        let must_finish =
            seed == REGRESSION_SEED || (seed < DEFAULT_SEED_COUNT && !SLOW_SEEDS.contains(&seed));
        let max_work = if must_finish { 4_000_000 } else { 200_000 };
        let options = WarpOptions { max_work: Some(max_work), ..WarpOptions::default() };
        let mut world = build_warp_scenario(seed, YEAR_TICKS).unwrap();
        let outcome = run_and_check_conservation(&mut world, |world| {
            let warped = world.warp(YEAR, &options).unwrap();
            assert_eq!(warped.ticks + warped.ticks_left, YEAR_TICKS, "seed {seed}");
            assert_eq!(world.clock().ticks, warped.ticks, "seed {seed}");
            if must_finish || warped.ticks_left == 0 {
                assert_eq!(world.time(), YEAR, "seed {seed}: {warped:?}");
            } else {
                assert!(warped.ticks.min(warped.work) >= max_work / 2, "seed {seed}: {warped:?}");
            }
        });
        assert_eq!(outcome, Ok(()), "seed {seed}");
    }
}
