//! Seeds, tolerances, result bits, executors and the counting allocator, for every test program.

#![allow(dead_code, reason = "each test program uses a subset")]

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use ullage_bench_data::counting::CountingAllocator;
use ullage_engine::{Executor, Result, World};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// The seeds to run: `ULLAGE_SEEDS`, as a count or a range such as `7..9`, or else `0..default_count`.
pub fn get_seeds(default_count: u64) -> Range<u64> {
    let Ok(text) = std::env::var("ULLAGE_SEEDS") else { return 0..default_count };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let parse = |bound: &str| bound.parse().expect("ULLAGE_SEEDS must be COUNT or FIRST..END");
    parse(first)..parse(end)
}

/// Allows only rounding error: 1e-9, relative to `expected` where that is over 1.
#[track_caller]
pub fn assert_close(actual: f64, expected: f64, context: impl Debug) {
    let tolerance = 1e-9 * expected.abs().max(1.0);
    assert!((actual - expected).abs() <= tolerance, "{context:?}: {actual}, expected {expected}");
}

/// Allows an error of `relative_tolerance` × `expected`.
#[track_caller]
pub fn assert_near(actual: f64, expected: f64, relative_tolerance: f64) {
    let tolerance = relative_tolerance * expected.abs();
    assert!((actual - expected).abs() <= tolerance, "{actual}, expected {expected}");
}

/// The stored amount of every container, vessel by vessel.
pub fn read_stored_amounts(world: &mut World) -> Result<Vec<f64>> {
    let mut amounts = Vec::new();
    for vessel in world.vessels().to_vec() {
        let start = amounts.len();
        amounts.resize(start + world.containers(vessel)?.len(), 0.0);
        world.read_stored(vessel, &mut amounts[start..])?;
    }
    Ok(amounts)
}

/// The bits of the time, of every stored amount and of every request's status.
pub fn collect_result_bits(world: &mut World) -> Vec<u64> {
    let mut values = read_stored_amounts(world).unwrap();
    values.push(world.time());
    for vessel in world.vessels().to_vec() {
        values.extend(world.fractions(vessel).unwrap());
        values.extend(world.served(vessel).unwrap());
        for request in world.requests(vessel).unwrap().to_vec() {
            let status = world.status(request).unwrap();
            values.extend([status.fraction, status.served, status.vented]);
        }
    }
    values.into_iter().map(f64::to_bits).collect()
}

/// A host's job system, which spawns a thread for each job.
#[derive(Clone, Default)]
pub struct ScopedThreads {
    /// The jobs run so far, by this executor and its clones.
    pub job_count: Arc<AtomicUsize>,
}

impl Executor for ScopedThreads {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        self.job_count.fetch_add(count, Ordering::Relaxed);
        std::thread::scope(|scope| {
            (0..count).for_each(|index| drop(scope.spawn(move || job(index))))
        });
    }
}

/// Functions that select one thread, a host's executor and, with `rayon`, the engine's own pool.
pub fn list_thread_setups() -> Vec<fn(&mut World) -> Result<()>> {
    let mut setups: Vec<fn(&mut World) -> Result<()>> =
        vec![|_| Ok(()), |world| world.set_executor(3, Box::new(ScopedThreads::default()))];
    if cfg!(feature = "rayon") {
        setups.push(|world| world.set_threads(2));
    }
    setups
}
