//! Flies a two-stage rocket, and drops the first stage when it runs dry.

use ullage_engine::*;

fn main() -> Result<()> {
    let mut world = World::new();
    let fuel = world.add_resource(ResourceDef { density: 1000.0, ..Default::default() })?;

    let weighing = |mass| PartDef { mass, ..Default::default() };
    let (rocket, upper) = world.add_vessel(&weighing(1000.0))?;
    let decoupler =
        world.add_part(upper, &PartDef { decoupler_stage: Some(0), ..weighing(50.0) })?;
    let lower = world.add_part(decoupler, &weighing(2000.0))?;

    // Stage 1 lights the lower engine. Stage 0 drops it and lights the upper one.
    for (part, tonnes, per_second, stage) in [(lower, 12.0, 0.2, 1), (upper, 3.0, 0.025, 0)] {
        world.add_container(part, &ContainerDef::full(fuel, tonnes))?;
        let engine = RequestDef { ignition_stage: Some(stage), ..Default::default() };
        world.add_request(part, &engine, &[Command::consume(fuel, per_second)])?;
    }

    while let Some(stage) = world.next_stage(rocket)? {
        world.fire_stage(rocket, stage)?;
        let starved = |event: &Event| matches!(event.kind, EventKind::Starved { .. });
        loop {
            world.tick()?; // 20 ms
            if world.events().iter().any(starved) {
                break;
            }
        }
        let mass = world.mass(rocket)?.total;
        println!("stage {stage} ran dry after {:.0} s, at {mass:.0} kg", world.time());
    }
    Ok(())
}
