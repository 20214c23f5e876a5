//! Vessels that several tests start from.

use ullage_bench_data::vessels::{GeneratorResources, Staging, VesselConfig, add_rocket};
use ullage_engine::*;

/// A core with 10 units of fuel and an engine that burns 50 a second, fed by a booster of 5 units
/// behind a decoupler of stage 1.
pub struct Fixture {
    pub world: World,
    pub fuel: ResourceId,
    pub vessel: VesselId,
    pub core: PartId,
    pub decoupler: PartId,
    pub booster: PartId,
    pub tanks: [ContainerId; 2],
    pub engine: RequestId,
}

impl Fixture {
    pub fn new() -> Self {
        let mut world = World::new();
        let fuel = world.add_resource(ResourceDef { density: 2.0, ..Default::default() }).unwrap();
        let (vessel, core) =
            world.add_vessel(&PartDef { mass: 80.0, ..Default::default() }).unwrap();
        let decoupler = PartDef { decoupler_stage: Some(1), ..Default::default() };
        let decoupler = world.add_part(core, &decoupler).unwrap();
        let booster = PartDef { mass: 90.0, pose: Pose::at([4.0, 0.0, 0.0]), ..Default::default() };
        let booster = world.add_part(decoupler, &booster).unwrap();
        let tanks = [(core, 10.0), (booster, 5.0)].map(|(part, units)| {
            world.add_container(part, &ContainerDef::full(fuel, units)).unwrap()
        });
        world.add_link(&LinkDef::fuel_line(booster, core)).unwrap();
        let engine = world
            .add_request(core, &RequestDef::default(), &[Command::consume(fuel, 50.0)])
            .unwrap();
        Self { world, fuel, vessel, core, decoupler, booster, tanks, engine }
    }

    /// Ticks, and returns each event with the count of ticks before it.
    pub fn run_ticks(&mut self, ticks: u64) -> Vec<(u64, EventKind)> {
        let mut events = Vec::new();
        for tick in 0..ticks {
            self.world.tick().unwrap();
            events.extend(self.world.events().iter().map(|event| (tick, event.kind)));
        }
        events
    }
}

pub fn build_rockets(count: u64, parts: usize) -> World {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world).unwrap();
    for seed in 0..count {
        let staging = [Staging::Asparagus, Staging::Star][seed as usize % 2];
        add_rocket(&mut world, &supplies, staging, VesselConfig::new(parts, seed)).unwrap();
    }
    world
}
