//! A warp, an edit with the tick after it, and a fleet's tick.

use crate::systems::{build_flow_world, build_pipe_world, build_running_world};
use iai_callgrind::{library_benchmark, library_benchmark_group};
use ullage_bench_data::plumbing::add_rings;
use ullage_bench_data::scenes::{VesselKind, build_fleet};
use ullage_bench_data::vessels::VesselConfig;
use ullage_engine::{ContainerDef, PartDef, WarpOptions, World};

fn build_running_fleet(vessel_count: u64) -> World {
    let design = VesselConfig::new(84, 0).without_colliders();
    build_running_world(build_fleet(VesselKind::ASPARAGUS, design, vessel_count).unwrap().0)
}

fn change_rate(world: &mut World) {
    let vessel = world.vessels()[0];
    let request = world.requests(vessel).unwrap()[0];
    world.set_rate(request, 0, 0.01).unwrap();
}

fn add_tank(world: &mut World) {
    let vessel = world.vessels()[0];
    let (root, container) = (world.parts(vessel).unwrap()[0], world.containers(vessel).unwrap()[0]);
    let resource = world.container(container).unwrap().resource;
    let part = world.add_part(root, &PartDef::default()).unwrap();
    world.add_container(part, &ContainerDef::full(resource, 10.0)).unwrap();
}

fn fire_next_stage(world: &mut World) {
    let vessel = world.vessels()[0];
    let stage = world.next_stage(vessel).unwrap().unwrap();
    assert!(!world.fire_stage(vessel, stage).unwrap().is_empty());
}

fn remove_pipe(world: &mut World) {
    let vessel = world.vessels()[0];
    let fitting = world.fittings(vessel).unwrap()[500];
    world.remove_fitting(fitting).unwrap();
}

#[library_benchmark]
#[bench::asparagus(build_flow_world(VesselKind::ASPARAGUS))]
#[bench::sprawling_station(build_flow_world(VesselKind::Station))]
fn warp_ten_minutes(mut world: World) -> World {
    assert_eq!(world.warp_ticks(30_000, &WarpOptions::default()).unwrap().ticks, 30_000);
    world
}

#[library_benchmark]
#[bench::rate(build_flow_world(VesselKind::ASPARAGUS), change_rate)]
#[bench::tank(build_flow_world(VesselKind::ASPARAGUS), add_tank)]
#[bench::staging(build_flow_world(VesselKind::ASPARAGUS), fire_next_stage)]
#[bench::pipe(build_pipe_world(add_rings, 1), remove_pipe)]
fn edit_and_tick(mut world: World, edit: fn(&mut World)) -> World {
    edit(&mut world);
    world.tick().unwrap();
    world
}

#[library_benchmark]
#[bench::hundred_rockets(build_running_fleet(100))]
fn tick_fleet(mut world: World) -> World {
    world.tick().unwrap();
    world
}

library_benchmark_group!(
    name = world_operations;
    benchmarks = warp_ten_minutes, edit_and_tick, tick_fleet
);
