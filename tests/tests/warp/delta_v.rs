//! Stages' burns, against the rocket equation and against single ticks.

use crate::fixture::*;
use crate::support::assert_near;
use ullage_bench_data::vessels::{GeneratorResources, Staging, VesselConfig, add_rocket};
use ullage_engine::*;

const GRAVITY: f64 = 9.80665;

fn add_engine(
    fixture: &mut Fixture,
    part: PartId,
    ignition_stage: Option<u16>,
    command: Command,
) -> RequestId {
    let def = RequestDef { isp: Some(300.0), ignition_stage, ..RequestDef::default() };
    fixture.world.add_request(part, &def, &[command]).unwrap()
}

#[test]
fn delta_v_of_two_stages_matches_rocket_equation() {
    let mut fixture = Fixture::new();
    let fuel =
        fixture.world.add_resource(ResourceDef { density: 2.0, ..ResourceDef::default() }).unwrap();
    let decoupler = PartDef { decoupler_stage: Some(4), mass: 500.0, ..PartDef::default() };
    let (upper, lower) = (fixture.root, fixture.world.add_part(fixture.root, &decoupler).unwrap());
    for (part, units, rate, ignition_stage) in [(upper, 1000.0, 5.0, 4), (lower, 3000.0, 50.0, 7)] {
        fixture.world.add_container(part, &ContainerDef::full(fuel, units)).unwrap();
        add_engine(&mut fixture, part, Some(ignition_stage), Command::consume(fuel, rate));
    }
    let forecast = fixture.world.delta_v(fixture.vessel).unwrap();
    assert_eq!((forecast.stages.len(), forecast.endless), (2, None));
    for (burn, (stage, seconds, start, end)) in
        forecast.stages.iter().zip([(7, 60.0, 9500.0, 3500.0), (4, 200.0, 3000.0, 1000.0)])
    {
        assert_eq!(burn.stage, stage);
        assert_near(burn.seconds, seconds, 1e-9);
        assert_near(burn.start_mass, start, 1e-9);
        assert_near(burn.end_mass, end, 1e-9);
        assert_near(burn.thrust, 300.0 * GRAVITY * (start - end) / seconds, 1e-9);
        assert_near(burn.delta_v, 300.0 * GRAVITY * f64::ln(start / end), 1e-8);
    }
    assert_eq!((fixture.world.vessels().len(), fixture.world.time()), (1, 0.0));
}

#[test]
fn delta_v_reports_missing_input_and_endless_engine() {
    let mut fixture = Fixture::new();
    let (root, get_error) = (fixture.root, |fixture: &mut Fixture| {
        fixture.world.delta_v(fixture.vessel).unwrap_err().to_string()
    });
    assert!(get_error(&mut fixture).contains("no engine"));
    let charge = fixture.add_stored_resource(5.0, 5.0).0;
    let fan = add_engine(&mut fixture, root, None, Command::consume(charge, 1.0));
    assert!(get_error(&mut fixture).contains("density"));
    let air = fixture.add_resource(1.0);
    fixture.add_tank(air, 1.0, 1.0);
    fixture.add_request(0.0, &[Command::produce(air, 3.0)]);
    let jet = add_engine(&mut fixture, root, None, Command::consume(air, 2.0));
    assert_eq!(fixture.world.delta_v(fixture.vessel), Err(Error::NoPropellant { engine: fan }));
    fixture.world.remove_request(fan).unwrap();
    assert_eq!(fixture.world.delta_v(fixture.vessel).unwrap().endless, Some(jet));

    (fixture.vessel, fixture.root) = fixture.world.add_vessel(&PartDef::default()).unwrap();
    let root = fixture.root;
    add_engine(&mut fixture, root, None, Command::consume(air, 2.0));
    assert!(get_error(&mut fixture).contains("no masses"));
}

/// Steps through the stages for as long as forecast, and integrates thrust over mass tick by tick.
#[test]
fn delta_v_of_generated_rockets_matches_single_ticks() {
    for (staging, seed) in [(Staging::Asparagus, 1), (Staging::Star, 2), (Staging::Asparagus, 3)] {
        let mut world = World::new();
        let supplies = GeneratorResources::add_to(&mut world).unwrap();
        let vessel = add_rocket(
            &mut world,
            &supplies,
            staging,
            VesselConfig::new(120, seed).without_colliders(),
        )
        .unwrap();
        let stages = world.delta_v(vessel).unwrap().stages.to_vec();
        assert!(stages.len() > 5);
        let fuel =
            |world: &mut World, vessel| world.vessel_amount(vessel, supplies.oxidizer).unwrap();
        for (index, burn) in stages.iter().enumerate() {
            if index > 0 {
                for piece in world.fire_stage(vessel, burn.stage as u16).unwrap().to_vec() {
                    let Amount { stored, capacity } = fuel(&mut world, piece);
                    assert!(stored <= 0.003 * capacity, "stage {} dropped {stored} t", burn.stage);
                }
            }
            assert_near(world.mass(vessel).unwrap().total, burn.start_mass, 1e-3);
            let mut delta_v = 0.0;
            for _ in 0..(burn.seconds / 0.02).round() as u64 {
                world.tick().unwrap();
                let mass = world.mass(vessel).unwrap().total;
                for request in world.requests(vessel).unwrap().to_vec() {
                    let Some(isp) = world.request(request).unwrap().isp else { continue };
                    let tonnes =
                        world.commands(request).unwrap().map(|command| command.rate).sum::<f64>();
                    delta_v += isp
                        * GRAVITY
                        * 1000.0
                        * tonnes
                        * world.status(request).unwrap().fraction
                        * 0.02
                        / mass;
                }
            }
            assert_near(delta_v, burn.delta_v, 2e-3);
            assert_near(world.mass(vessel).unwrap().total, burn.end_mass, 1e-3);
        }
    }
}

#[test]
fn delta_v_with_rounding_residue_does_not_delay_staging() {
    for units in [3000.0, 1234.0, 70.0, 999.0] {
        let mut fixture = Fixture::new();
        let (root, fuel) = (fixture.root, fixture.add_resource(1.0));
        fixture.add_tank(fuel, 500.0, 500.0);
        let booster = PartDef { decoupler_stage: Some(0), ..PartDef::default() };
        let booster = fixture.world.add_part(root, &booster).unwrap();
        fixture.world.add_container(booster, &ContainerDef::full(fuel, units)).unwrap();
        [0.3, 0.7].into_iter().for_each(|rate| {
            _ = add_engine(&mut fixture, root, None, Command::consume(fuel, rate))
        });
        assert_near(fixture.world.delta_v(fixture.vessel).unwrap().stages[0].seconds, units, 1e-9);
    }
}

#[test]
fn delta_v_with_zero_rate_engine_ignores_it() {
    let mut fixture = Fixture::new();
    let (root, fuel) = (fixture.root, fixture.add_resource(1.0));
    fixture.add_tank(fuel, 1000.0, 1000.0);
    let lower = PartDef { decoupler_stage: Some(0), ..PartDef::default() };
    let lower = fixture.world.add_part(root, &lower).unwrap();
    fixture.world.add_container(lower, &ContainerDef::full(fuel, 500.0)).unwrap();
    add_engine(&mut fixture, lower, None, Command::consume(fuel, 0.0));
    add_engine(&mut fixture, root, Some(0), Command::consume(fuel, 10.0));
    let forecast = fixture.world.delta_v(fixture.vessel).unwrap();
    assert_eq!((forecast.stages.len(), forecast.endless), (1, None));
    assert_near(forecast.total(), 300.0 * GRAVITY * f64::ln(2.0), 1e-8);
}
