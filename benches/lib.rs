//! What the benchmarks share.

pub mod cast_scene;
pub mod runners;

use std::time::{Duration, Instant};

/// Seconds per call of each of two workloads, as the medians of alternating batches, so that
/// a change in the machine's speed affects both equally.
pub fn time_side_by_side(mut first: impl FnMut(), mut second: impl FnMut()) -> (f64, f64) {
    const ROUNDS: usize = 15;
    let (mut first_times, mut second_times) = ([0.0; ROUNDS], [0.0; ROUNDS]);
    for round in 0..ROUNDS {
        first_times[round] = time_batch(&mut first);
        second_times[round] = time_batch(&mut second);
    }
    (compute_median(&mut first_times), compute_median(&mut second_times))
}

/// Seconds per call, over at least 5 ms.
fn time_batch(workload: &mut impl FnMut()) -> f64 {
    let start = Instant::now();
    let mut calls = 0_u32;
    while start.elapsed() < Duration::from_millis(5) {
        let batch_size = calls / 2 + 1;
        (0..batch_size).for_each(|_| workload());
        calls += batch_size;
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

/// The middle one of `samples`, which it sorts.
pub fn compute_median(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The seed of the generated vessels: `ULLAGE_SEED`, or 1.
pub fn get_seed() -> u64 {
    std::env::var("ULLAGE_SEED")
        .map_or(1, |seed| seed.parse().expect("ULLAGE_SEED is a whole number"))
}

/// Whether to print the speed targets' ratios in place of running criterion.
pub fn is_ratio_mode() -> bool {
    std::env::args().any(|argument| argument == "ratios")
}

/// Prints one row of the speed targets: seconds for the engine and for what it is measured against.
pub fn print_ratio(workload: &str, baseline_name: &str, (engine, other): (f64, f64), target: f64) {
    let ratio = other / engine;
    let outcome = if ratio >= target { "met" } else { "MISSED" };
    let (engine, other) = (engine * 1e6, other * 1e6);
    println!(
        "| {workload} | {engine:.2} µs | {baseline_name}, {other:.2} µs | {ratio:.2}× | {target}× {outcome} |"
    );
}

/// Criterion with times short enough for a whole suite, and the command line's options.
pub fn configure_criterion() -> criterion::Criterion {
    criterion::Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .nresamples(2000)
        .configure_from_args()
}
