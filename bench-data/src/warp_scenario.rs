//! Random worlds for time warp: random vessels with long-lasting stores, pipes, panels and a schedule.

use crate::random_vessel::RandomVessel;
use ullage_engine::{
    Action, ColliderDef, Command, ContainerDef, DirectionKey, FittingDef, PartId, Power,
    RequestDef, Result, Shape, Side, Target, VesselId, World,
};

const SUN: DirectionKey = DirectionKey(0);

/// A prepared world of one or two random vessels, whose state keeps changing for about that
/// many ticks.
pub fn build_warp_scenario(seed: u64, ticks: u64) -> Result<World> {
    let mut world = World::new();
    let mut generator = RandomVessel::new(&mut world, seed)?;
    let seconds = ticks as f64 * world.clock().tick;
    for _ in 0..1 + u32::from(generator.draw_one_in(6)) {
        let max_parts = generator.pick(&[3, 6, 12, 24]);
        let vessel = generator.vessel(&mut world, max_parts)?;
        let parts = world.parts(vessel)?.to_vec();
        if generator.draw_one_in(3) {
            add_duty_cycles(&mut world, &mut generator, &parts)?;
        }
        scale_capacities(&mut world, &mut generator, vessel, seconds)?;
        for row in 0..generator.pick(&[0, 0, 0, 0, 1, 1, 2]) {
            add_pipeline(&mut world, &mut generator, vessel, &parts, 2 * row)?;
        }
        if generator.draw_one_in(4) {
            add_solar_panel(&mut world, &mut generator, vessel, &parts)?;
        }
        for stage in 0..4 {
            if generator.draw_one_in(3) {
                let action = Action::Stage { target: Target::Vessel(vessel), stage };
                world.schedule(seconds * generator.random.f64(), action)?;
            }
        }
    }
    world.prepare()?;
    Ok(world)
}

/// A weak source, and all-or-nothing requests that compete for its output.
fn add_duty_cycles(
    world: &mut World,
    generator: &mut RandomVessel,
    parts: &[PartId],
) -> Result<()> {
    let (resources, part) = (generator.resources.clone(), generator.pick(parts));
    let scarce_resource = generator.pick(&resources);
    if world.find_container(part, scarce_resource)?.is_none() {
        world.add_container(
            part,
            &ContainerDef::empty(scarce_resource, generator.draw_number(0.5, 5.0)),
        )?;
    }
    world.add_request(
        part,
        &RequestDef::default(),
        &[Command::produce(scarce_resource, generator.draw_number(0.02, 5.0))],
    )?;
    for _ in 0..generator.random.usize(1..=3) {
        let def = RequestDef { minimum: generator.pick(&[0.4, 1.0, 1.0]), ..RequestDef::default() };
        let output =
            Command::produce(generator.pick(&resources), generator.draw_number(0.01, 10.0));
        let commands =
            [Command::consume(scarce_resource, generator.draw_number(2.0, 30.0)), output];
        world.add_request(part, &def, &commands[..generator.random.usize(1..=2)])?;
    }
    Ok(())
}

/// Scales some of the containers and totals up, to last a share of `seconds`.
fn scale_capacities(
    world: &mut World,
    generator: &mut RandomVessel,
    vessel: VesselId,
    seconds: f64,
) -> Result<()> {
    let (odds, max_scale) = (generator.pick(&[1, 2, 2, 4]), seconds.max(2.0));
    for container in world.containers(vessel)?.to_vec() {
        if generator.draw_one_in(odds) {
            let (def, scale) = (
                world.container(container)?,
                generator.draw_number((max_scale / 300.0).max(1.0), max_scale),
            );
            world.set_capacity(container, def.capacity * scale)?;
            world.set_stored(container, def.stored * scale)?;
        }
    }
    for request in world.requests(vessel)?.to_vec() {
        let commands = world.commands(request)?.len();
        for command in 0..commands {
            if let Some(remaining) = world.total_left(request, command)? {
                world.set_total_left(
                    request,
                    command,
                    remaining * generator.draw_number(1.0, max_scale),
                )?;
            }
        }
    }
    Ok(())
}

/// A line of pipes with a pump in it, from one part's containers to another's.
fn add_pipeline(
    world: &mut World,
    generator: &mut RandomVessel,
    vessel: VesselId,
    parts: &[PartId],
    y: i32,
) -> Result<()> {
    let (ends, length) =
        ([generator.pick(parts), generator.pick(parts)], generator.random.i32(2..9));
    let fluid = generator.pick(&generator.resources.clone());
    for (part, x) in ends.into_iter().zip([0, length]) {
        if world.find_container(part, fluid)?.is_none() {
            let capacity = generator.draw_number(5.0, 5000.0);
            let stored = capacity * generator.random.f64();
            world.add_container(
                part,
                &ContainerDef { stored, ..ContainerDef::empty(fluid, capacity) },
            )?;
        }
        world.add_fitting(part, &FittingDef::tank([x, y, 0], part))?;
    }
    let pump_request = generator.pick(world.requests(vessel)?);
    let power = if generator.draw_one_in(2) { Power::Request(pump_request) } else { Power::Always };
    let (owner, pump) = (generator.pick(&ends), generator.random.i32(1..length));
    for cell in (1..length).map(|x| [x, y, 0]) {
        let def = if cell[0] == pump {
            FittingDef::pump(cell, Side::East, power)
        } else {
            FittingDef::pipe(cell)
        };
        world.add_fitting(owner, &def)?;
    }
    Ok(())
}

/// A solar panel, partly in the shade of a part that may leave.
fn add_solar_panel(
    world: &mut World,
    generator: &mut RandomVessel,
    vessel: VesselId,
    parts: &[PartId],
) -> Result<()> {
    let (part, output) = (generator.pick(parts), generator.pick(&generator.resources.clone()));
    world.set_direction(vessel, SUN, [0.0, 1.0, 0.0])?;
    for (part, width) in [(part, 4.0), (generator.pick(parts), 8.0)] {
        world.add_collider(part, &ColliderDef::new(Shape::Box { size: [width, 0.1, width] }))?;
    }
    let command = Command {
        per_area_toward: Some(SUN),
        ..Command::produce(output, generator.draw_number(0.01, 1.0))
    };
    world.add_request(part, &RequestDef::default(), &[command]).map(drop)
}
