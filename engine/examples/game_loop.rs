//! A small game loop: build a vessel, throttle, stage, pump water, turn toward the sun and warp.
//!
//! The C and C# examples under `bindings/` make the same calls and print the same bits.

use ullage_engine::*;

const SUN: DirectionKey = DirectionKey(0);

fn show(what: &str, value: f64) {
    println!("{what:<18}{value:>10.2}  {:016x}", value.to_bits());
}

fn part(mass: f64, x: f64, y: f64) -> PartDef {
    PartDef { mass, pose: Pose::at([x, y, 0.0]), ..PartDef::default() }
}

fn main() -> Result<()> {
    let mut world = World::new();
    let fuel = world.add_resource(ResourceDef { flow: FlowMode::Crossfeed, density: 5.0 })?;
    let charge = world.add_resource(ResourceDef { flow: FlowMode::Vessel, density: 0.0 })?;
    let water = world.add_resource(ResourceDef { flow: FlowMode::Part, density: 1.0 })?;

    // A core with an engine, on a booster that stage 1 drops.
    let (vessel, core) = world.add_vessel(&part(1000.0, 0.0, 0.0))?;
    let decoupler = PartDef { decoupler_stage: Some(1), ..part(50.0, 0.0, -2.0) };
    let decoupler = world.add_part(core, &decoupler)?;
    let booster = world.add_part(decoupler, &part(300.0, 0.0, -4.0))?;
    let core_tank = world.add_container(core, &ContainerDef::full(fuel, 400.0))?;
    world.add_container(booster, &ContainerDef::full(fuel, 100.0))?;
    let motor = RequestDef { isp: Some(320.0), ..RequestDef::default() };
    let engine = world.add_request(core, &motor, &[Command::consume(fuel, 2.0)])?;
    let booster_engine = world.add_request(booster, &motor, &[Command::consume(fuel, 10.0)])?;

    // A solar panel, which the core can shade, charges a battery.
    let panel = world.add_part(core, &part(20.0, 3.0, 0.0))?;
    world.add_collider(core, &ColliderDef::new(Shape::Cylinder { radius: 1.25, height: 4.0 }))?;
    world.add_collider(panel, &ColliderDef::new(Shape::Box { size: [3.0, 0.05, 1.0] }))?;
    world.set_direction(vessel, SUN, [-1.0, 0.0, 0.0])?;
    let battery = world.add_container(core, &ContainerDef::empty(charge, 5000.0))?;
    let sunlight = Command { per_area_toward: Some(SUN), ..Command::produce(charge, 0.5) };
    world.add_request(panel, &RequestDef::default(), &[sunlight])?;

    // An electric pump sends water down three pipes, from a cistern to the galley.
    let water_tank = world.add_part(core, &part(30.0, 0.0, 2.0))?;
    let galley = world.add_part(core, &part(80.0, 0.0, 3.0))?;
    world.add_container(water_tank, &ContainerDef::full(water, 200.0))?;
    let sink = world.add_container(galley, &ContainerDef::empty(water, 120.0))?;
    let power =
        world.add_request(core, &RequestDef::default(), &[Command::consume(charge, 0.4)])?;
    world.add_fitting(core, &FittingDef::tank([0, 0, 0], water_tank))?;
    world.add_fitting(core, &FittingDef::pump([1, 0, 0], Side::East, Power::Request(power)))?;
    for x in 2..5 {
        world.add_fitting(core, &FittingDef::pipe([x, 0, 0]))?;
    }
    world.add_fitting(core, &FittingDef::tank([5, 0, 0], galley))?;

    show("delta-v", world.delta_v(vessel)?.stages.iter().map(|stage| stage.delta_v).sum());

    for frame in 0..1000 {
        let throttle = f64::from(frame.min(100)) / 100.0;
        world.set_rate(engine, 0, 2.0 * throttle)?;
        world.set_direction(vessel, SUN, [f64::from(frame - 1000), f64::from(frame), 0.0])?;
        world.tick()?;
        let burnt_out = world.events().iter().any(|event| {
            matches!(event.kind, EventKind::Starved { request, .. } if request == booster_engine)
        });
        if burnt_out && world.next_stage(vessel)? == Some(1) {
            world.fire_stage(vessel, 1)?;
            show("staged at", world.time());
        }
    }
    show("fuel", world.container(core_tank)?.stored);
    show("sunlit area", world.exposure(panel, SUN)?.area);
    show("water pumped", world.container(sink)?.stored);

    world.set_active(engine, false)?;
    world.warp(3600.0, &WarpOptions::default())?;
    show("warped to", world.time());
    show("charge", world.container(battery)?.stored);
    show("water pumped", world.container(sink)?.stored);
    show("mass", world.mass(vessel)?.total);
    Ok(())
}
