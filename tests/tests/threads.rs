//! Alone in its program, since it counts the allocations of every thread.
#![cfg(feature = "rayon")]

use ullage_bench_data::counting::{CountingAllocator, count_allocations_on_all_threads};
use ullage_bench_data::scenes::{VesselKind, build_fleet};
use ullage_bench_data::vessels::VesselConfig;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn tick_on_two_threads_allocates_nothing() {
    let design = VesselConfig::new(1_000, 0).without_colliders();
    let (mut world, _) = build_fleet(VesselKind::STAR, design, 500).unwrap();
    world.set_threads(2).unwrap();
    world.prepare().unwrap();
    assert_eq!(
        count_allocations_on_all_threads(|| (0..1_000).for_each(|_| world.tick().unwrap())),
        0
    );
    let allocate_on_new_thread = || std::thread::scope(|scope| drop(scope.spawn(|| vec![1])));
    assert!(count_allocations_on_all_threads(allocate_on_new_thread) > 0);
}
