//! Each system's tick, on 1,000 parts or pipes.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use ullage_bench_data::plumbing::{Generator, PlumbingConfig, add_lattice, add_rings};
use ullage_bench_data::scenes::{VesselKind, build_vessel};
use ullage_bench_data::vessels::{SUN, VesselConfig};
use ullage_engine::{ExposureSettings, PartArea, PartDef, ResourceDef, Sampling, World};

const SIZE: usize = 1_000;

/// Past the first ticks, in which requests find their tiers and pressure spreads.
pub fn build_running_world(mut world: World) -> World {
    (0..200).for_each(|_| world.tick().unwrap());
    world
}

fn build_running_vessel(kind: VesselKind, design: VesselConfig) -> World {
    build_running_world(build_vessel(kind, design).unwrap().0)
}

pub fn build_flow_world(kind: VesselKind) -> World {
    build_running_vessel(kind, VesselConfig::new(SIZE, 1).without_colliders())
}

pub fn build_pipe_world(generator: Generator, fluids: usize) -> World {
    let mut world = World::new();
    let fluids: Vec<_> =
        (0..fluids).map(|_| world.add_resource(ResourceDef::default()).unwrap()).collect();
    let root = world.add_vessel(&PartDef::default()).unwrap().1;
    generator(&mut world, root, &PlumbingConfig::new(SIZE, 1, &fluids)).unwrap();
    build_running_world(world)
}

fn build_exposure_world(kind: VesselKind, sampling: Sampling) -> (World, Vec<PartArea>) {
    let (mut world, mut areas) =
        (build_running_vessel(kind, VesselConfig::new(SIZE, 1)), vec![PartArea::default(); SIZE]);
    let (vessel, settings) =
        (world.vessels()[0], ExposureSettings { sampling, ..Default::default() });
    world.set_exposure_settings(vessel, &settings).unwrap();
    world.cast(vessel, [1.0, 0.0, 0.0], &mut areas).unwrap();
    (world, areas)
}

// Each benchmark returns its world, so that dropping it is not counted.
#[library_benchmark]
#[bench::star(build_flow_world(VesselKind::STAR))]
#[bench::asparagus(build_flow_world(VesselKind::ASPARAGUS))]
#[bench::sprawling_station(build_flow_world(VesselKind::Station))]
#[bench::pure_rings(build_pipe_world(add_rings, 1))]
#[bench::mixed_rings(build_pipe_world(add_rings, 3))]
#[bench::pure_lattice(build_pipe_world(add_lattice, 1))]
fn tick(mut world: World) -> World {
    world.tick().unwrap();
    world
}

#[library_benchmark]
#[bench::sprawling_station(build_exposure_world(VesselKind::Station, Sampling::Adaptive).0)]
fn tick_with_a_moving_sun(mut world: World) -> World {
    let casts = world.cast_count();
    world.set_direction(world.vessels()[0], SUN, [0.48, 0.6, 0.64]).unwrap();
    world.tick().unwrap();
    assert!(world.cast_count() > casts);
    world
}

#[library_benchmark]
#[bench::rocket_grid(build_exposure_world(VesselKind::STAR, Sampling::GRID))]
#[bench::rocket_adaptive(build_exposure_world(VesselKind::STAR, Sampling::Adaptive))]
#[bench::station_grid(build_exposure_world(VesselKind::Station, Sampling::GRID))]
#[bench::station_adaptive(build_exposure_world(VesselKind::Station, Sampling::Adaptive))]
fn cast(mut scene: (World, Vec<PartArea>)) -> (World, Vec<PartArea>) {
    let (world, areas) = &mut scene;
    world.cast(world.vessels()[0], [0.48, 0.6, 0.64], areas).unwrap();
    assert!(areas.iter().any(|part| part.area > 0.0));
    scene
}

library_benchmark_group!(name = system_ticks; benchmarks = tick, tick_with_a_moving_sun, cast);
