//! Small vessels whose ticks never repeat exactly: pumped bases, and all-or-nothing requests on
//! unrelated cycles.

use fastrand::Rng;
use ullage_engine::{
    Command, ContainerDef, FittingDef, FittingKind, FlowMode, PartDef, Power, RequestDef,
    RequestId, ResourceDef, ResourceId, Result, Side, Store, World,
};

/// A number from `low` to `high`, even in its logarithm, with as many digits as people type.
fn draw_rate(random: &mut Rng, low: f64, high: f64) -> f64 {
    let rate = low * (high / low).powf(random.f64());
    let scale = 10_f64.powi(random.i32(1..=4) - rate.log10().floor() as i32);
    (rate * scale).round() / scale
}

fn add_resource(world: &mut World, flow: FlowMode) -> Result<ResourceId> {
    world.add_resource(ResourceDef { flow, ..ResourceDef::default() })
}

/// The rates of a pumped base, in units a second.
#[derive(Clone, Copy, Debug)]
pub struct BaseRates {
    /// Charge produced.
    pub generator: f64,
    /// Water produced in the well.
    pub spring: f64,
    /// Water consumed in the greenhouse.
    pub crops: f64,
    /// Water consumed in the electrolyser.
    pub electrolysis: f64,
    /// The `minimum` of the pump's motor.
    pub pump_minimum: f64,
}

impl BaseRates {
    /// Those of `samples/base.json`, with a spring.
    pub const SAMPLE: Self =
        Self { generator: 4.0, spring: 1.0, crops: 0.3, electrolysis: 0.2, pump_minimum: 0.0 };

    /// Random rates, from a surplus to a shortage of both charge and water.
    pub fn draw(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        Self {
            generator: draw_rate(random, 1.5, 12.0),
            spring: draw_rate(random, 0.02, 2.0),
            crops: draw_rate(random, 0.005, 0.8),
            electrolysis: draw_rate(random, 0.005, 0.5),
            pump_minimum: [0.0, 0.0, 1.0][random.usize(..3)],
        }
    }
}

/// A prepared world with the base of `samples/base.json` and a spring in its well. Its requests are
/// life support, generator, pump motor, crops, electrolysis and spring.
pub fn build_pumped_base(rates: BaseRates) -> Result<(World, [RequestId; 6])> {
    let mut world = World::new();
    let water = add_resource(&mut world, FlowMode::Part)?;
    let oxygen = add_resource(&mut world, FlowMode::Vessel)?;
    let charge = add_resource(&mut world, FlowMode::Vessel)?;
    let habitat = world.add_vessel(&PartDef::default())?.1;
    world.add_container(habitat, &ContainerDef::full(charge, 600.0))?;
    world.add_container(
        habitat,
        &ContainerDef { stored: 20.0, ..ContainerDef::empty(oxygen, 80.0) },
    )?;
    let mut add_tank = |stored, capacity| {
        let part = world.add_part(habitat, &PartDef::default())?;
        world.add_container(
            part,
            &ContainerDef { stored, ..ContainerDef::empty(water, capacity) },
        )?;
        Ok(part)
    };
    let [well, greenhouse, electrolyser] =
        [add_tank(400.0, 400.0)?, add_tank(0.0, 60.0)?, add_tank(0.0, 20.0)?];
    let mut add_request = |part, priority, minimum, commands: &[Command]| {
        world.add_request(
            part,
            &RequestDef { priority, minimum, ..RequestDef::default() },
            commands,
        )
    };
    let (consume, produce) = (Command::consume, Command::produce);
    let electrolysis =
        [consume(water, rates.electrolysis), consume(charge, 3.0), produce(oxygen, 0.17)];
    let requests = [
        add_request(habitat, 1.0, 0.0, &[consume(oxygen, 0.05), consume(charge, 1.0)])?,
        add_request(habitat, 2.0, 0.0, &[produce(charge, rates.generator)])?,
        add_request(well, 0.0, rates.pump_minimum, &[consume(charge, 2.0)])?,
        add_request(greenhouse, 0.0, 0.0, &[consume(water, rates.crops)])?,
        add_request(electrolyser, 0.0, 0.0, &electrolysis)?,
        add_request(well, 0.0, 0.0, &[produce(water, rates.spring)])?,
    ];
    let main = [1].into_iter().chain(3..=9).map(|x| [x, 0, 6]);
    let pipes = main.chain((3..=5).map(|z| [7, 0, z])).map(FittingDef::pipe);
    let build_end = |cell, side, part| {
        FittingDef::new(cell, FittingKind::End { side, head: None, store: Store::Containers(part) })
    };
    let others = [
        FittingDef::tank([0, 0, 6], well),
        FittingDef::pump([2, 0, 6], Side::East, Power::Request(requests[2])),
        build_end([7, 0, 2], Side::South, greenhouse),
        build_end([10, 0, 6], Side::West, electrolyser),
    ];
    for fitting in pipes.chain(others) {
        world.add_fitting(habitat, &fitting)?;
    }
    world.prepare()?;
    Ok((world, requests))
}

/// A prepared world with two or three resources, each with a weak source and an all-or-nothing
/// consumer, and further requests that need the leftovers or the outputs of several at once.
pub fn build_unrelated_cycles(seed: u64) -> Result<World> {
    let (mut world, random) = (World::new(), &mut Rng::with_seed(seed));
    let part = world.add_vessel(&PartDef::default())?.1;
    let add_stock = |world: &mut World, capacity| {
        let resource = add_resource(world, FlowMode::Vessel)?;
        world.add_container(part, &ContainerDef::empty(resource, capacity)).map(|_| resource)
    };
    let add_request = |world: &mut World, minimum, commands: &[Command]| {
        world.add_request(part, &RequestDef { minimum, ..RequestDef::default() }, commands)
    };
    let (product, mut duty) = (add_stock(&mut world, draw_rate(random, 20.0, 1e7))?, 0.0);
    // What the further requests may draw on, each with its most per second.
    let (mut inputs, mut pulses) = (Vec::new(), Vec::new());
    for cycle in 0..random.usize(2..=3) {
        // Cycles of almost the same length drift slowly past each other.
        let is_beating = cycle > 0 && random.u8(..4) == 0;
        duty = match is_beating {
            true => duty * (1.0 + draw_rate(random, 1e-7, 1e-4)),
            false => draw_rate(random, 0.02, 0.95) + 1e-5 * random.f64(),
        };
        let (resource, need) = (add_stock(&mut world, 100.0)?, draw_rate(random, 0.5, 20.0));
        add_request(&mut world, 0.0, &[Command::produce(resource, duty * need)])?;
        if random.u8(..3) == 0 {
            let pulse = add_stock(&mut world, 100.0)?;
            add_request(
                &mut world,
                1.0,
                &[Command::consume(resource, need), Command::produce(pulse, 1.0)],
            )?;
            inputs.push((pulse, 1.0));
            pulses.push(pulse);
        } else {
            add_request(&mut world, 1.0, &[Command::consume(resource, need)])?;
            inputs.push((resource, need));
        }
    }
    for _ in 0..random.usize(1..=2) {
        random.shuffle(&mut inputs);
        let mut commands = vec![Command::produce(product, 1.0)];
        for &(resource, max_rate) in
            &inputs[..random.usize(1..=inputs.len()).max(random.usize(1..=2))]
        {
            let shares = [1.0 - draw_rate(random, 1e-3, 0.7), 1.0, 1.1];
            commands.push(Command::consume(
                resource,
                max_rate * shares[random.usize(..12).saturating_sub(9)],
            ));
        }
        add_request(&mut world, 1.0, &commands)?;
    }
    for pulse in pulses {
        add_request(&mut world, 0.0, &[Command::consume(pulse, 2.0)])?;
    }
    world.prepare()?;
    Ok(world)
}

/// A prepared world of vessels with three all-or-nothing drills each, on unrelated cycles, that
/// fill one hold. It returns each drill with the share of the time that it runs.
pub fn build_drill_fleet(vessel_count: u32) -> Result<(World, Vec<(RequestId, f64)>)> {
    let (mut world, mut drills) = (World::new(), Vec::new());
    for vessel in 0..vessel_count {
        let part = world.add_vessel(&PartDef::default())?.1;
        let ore = add_resource(&mut world, FlowMode::Vessel)?;
        world.add_container(part, &ContainerDef::empty(ore, 1e9))?;
        for share in [0.37, 0.5_f64.sqrt(), 0.1 * std::f64::consts::PI] {
            let (share, charge) =
                (share / f64::from(1 + vessel), add_resource(&mut world, FlowMode::Vessel)?);
            world.add_container(part, &ContainerDef::empty(charge, 5.0))?;
            world.add_request(
                part,
                &RequestDef::default(),
                &[Command::produce(charge, 10.0 * share)],
            )?;
            let def = RequestDef { minimum: 1.0, ..RequestDef::default() };
            let commands = [Command::consume(charge, 10.0), Command::produce(ore, 1.0)];
            drills.push((world.add_request(part, &def, &commands)?, share));
        }
    }
    world.prepare()?;
    Ok((world, drills))
}
