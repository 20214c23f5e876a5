//! Many vessels, on threads.

use crate::fixture::build_rockets;
use crate::support::{ScopedThreads, collect_result_bits};
use std::sync::atomic::Ordering;
use ullage_engine::World;

fn run_simulation(set_up: impl FnOnce(&mut World)) -> (Vec<u64>, usize) {
    let mut world = build_rockets(500, 1_000);
    set_up(&mut world);
    world.set_tick_length(10.0).unwrap();
    let tick = |_| world.tick().map(|()| world.events().len()).unwrap();
    let events = (0..30).map(tick).sum();
    (collect_result_bits(&mut world), events)
}

#[test]
fn tick_fleet_on_any_threads_gives_same_bits() {
    let (expected, executor) = (run_simulation(|_| ()), ScopedThreads::default());
    assert!(
        run_simulation(|world| world.set_executor(3, Box::new(executor.clone())).unwrap())
            == expected
    );
    assert_eq!(executor.job_count.load(Ordering::Relaxed), 90);
    #[cfg(feature = "rayon")]
    for threads in [2, 5] {
        assert!(run_simulation(|world| world.set_threads(threads).unwrap()) == expected);
    }
}
