//! Casting on the engine's threads allocates on none of them. It counts the whole process's
//! allocations, so it is a program of its own.
#![cfg(feature = "rayon")]

use std::time::Duration;
use ullage_bench_data::counting::{CountingAllocator, count_allocations_on_all_threads};
use ullage_bench_data::vessels::{GeneratorResources, SUN, VesselConfig, add_station};
use ullage_engine::{Budget, Result, World};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn cast_on_two_threads_allocates_nothing() -> Result<()> {
    let mut world = World::new();
    world.set_threads(2)?;
    let supplies = GeneratorResources::add_to(&mut world)?;
    let mut vessels = Vec::new();
    for seed in 0..20 {
        vessels.push(add_station(&mut world, &supplies, VesselConfig::new(20, seed))?);
        world.keep_table(vessels[seed as usize])?;
    }
    world.prepare()?;
    let mut frame = |tick: u32| -> Result<()> {
        for &vessel in &vessels {
            world.set_direction(vessel, SUN, [tick.into(), 50.0, 1.0])?;
        }
        world.tick()?;
        assert_eq!(world.cast_ahead(Budget::Directions(40))?, 40);
        world.cast_ahead(Budget::Time(Duration::from_micros(400))).map(drop)
    };
    assert_eq!(count_allocations_on_all_threads(|| (0..70).try_for_each(&mut frame).unwrap()), 0);
    Ok(())
}
