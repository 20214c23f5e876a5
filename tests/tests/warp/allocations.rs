//! Warp on a prepared world, and a repeated forecast, allocate nothing.

use crate::fixture::*;
use crate::support::get_seeds;
use ullage_bench_data::counting::count_allocations;
use ullage_bench_data::vessels::{
    GeneratorResources, Staging, VesselConfig, add_rocket, add_station,
};
use ullage_bench_data::warp_scenario::build_warp_scenario;
use ullage_engine::*;

const BOUNDED: &WarpOptions = &WarpOptions { max_work: Some(60_000), stop_at: EventKinds::SPLIT };

#[test]
fn warp_on_random_worlds_allocates_nothing() {
    for seed in get_seeds(40).chain([280, 419]) {
        let (ticks, options) = [(100_000, UNBOUNDED), (1 << 30, BOUNDED)][seed as usize % 2];
        let mut world = build_warp_scenario(seed, ticks).unwrap();
        assert_eq!(
            count_allocations(|| _ = world.warp_ticks(ticks, options).unwrap()),
            0,
            "seed {seed}"
        );
    }
}

#[test]
fn warp_and_forecast_on_large_vessels_allocate_nothing() {
    let mut world = World::new();
    let (supplies, design) =
        (GeneratorResources::add_to(&mut world).unwrap(), VesselConfig::new(1000, 2));
    let rocket = add_rocket(&mut world, &supplies, Staging::Asparagus, design).unwrap();
    let station = add_station(&mut world, &supplies, design).unwrap();
    for stage in 0..10 {
        let action = Action::Stage { target: Target::Vessel(rocket), stage };
        world.schedule(30.0 * f64::from(10 - stage), action).unwrap();
    }
    let forecast = |world: &mut World| {
        assert!(world.delta_v(rocket).unwrap().total() > 1000.0);
        assert!(!world.forecast(rocket, YEAR).unwrap().requests.is_empty());
        assert!(!world.forecast(station, 1e5).unwrap().resources.is_empty());
    };
    (0..2).for_each(|_| forecast(&mut world));
    assert_eq!(count_allocations(|| forecast(&mut world)), 0);
    world.prepare().unwrap();
    assert_eq!(count_allocations(|| _ = world.warp(100.0, BOUNDED).unwrap()), 0);
    assert_eq!(count_allocations(|| _ = world.warp(1e5, UNBOUNDED).unwrap()), 0);
    assert!(world.vessels().len() > 80);
}
