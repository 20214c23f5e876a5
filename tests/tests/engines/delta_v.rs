//! Delta-v against the reference model, and the solver against warping a copy.

use crate::fixture::*;
use crate::support::{assert_near, get_seeds};
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;
use ullage_reference::delta_v::Rocket;

/// Follows a random part in one seed of three.
fn draw_options(fixture: &mut Fixture, seed: u64) -> DeltaVOptions {
    let parts = fixture.world.parts(fixture.vessel).unwrap();
    let follow = seed.is_multiple_of(3).then(|| parts[seed as usize / 3 % parts.len()]);
    DeltaVOptions { pressure: (seed % 5) as f64 * 0.4, gravity: 1.62, follow, limit_power: false }
}

/// Allows `tolerance` of each figure's greatest value over the stages, and `extra_seconds` of burning.
fn find_mismatch(
    actual: &[StageBurn],
    expected: &[StageBurn],
    tolerance: f64,
    extra_seconds: f64,
) -> bool {
    let list_figures =
        |burn: &StageBurn| [burn.seconds, burn.start_mass, burn.end_mass, burn.delta_v];
    let get_scale =
        |index: usize| expected.iter().map(|burn| list_figures(burn)[index]).fold(0.0, f64::max);
    let max_acceleration = expected.iter().map(|burn| 1.62 * burn.max_twr).fold(0.0, f64::max);
    let rates = [1.0, 200.0, 200.0, max_acceleration];
    let is_close = |(actual, expected): (&StageBurn, &StageBurn)| {
        actual.stage == expected.stage
            && (0..4).all(|index| {
                let error = (list_figures(actual)[index] - list_figures(expected)[index]).abs();
                error <= tolerance * get_scale(index) + extra_seconds * rates[index]
            })
    };
    actual.len() != expected.len() || !actual.iter().zip(expected).all(is_close)
}

#[test]
fn delta_v_of_random_rockets_matches_reference() {
    let mut burn_count = 0;
    for seed in get_seeds(3000) {
        let mut fixture = Fixture::from_seed(seed);
        let options = draw_options(&mut fixture, seed);
        let expected =
            Rocket::from_world(&mut fixture.world, fixture.vessel, &options).compute_delta_v();
        let actual = fixture.compute_burns(&options);
        assert!(
            !find_mismatch(&actual, &expected, 1e-3, 0.0),
            "seed {seed}: {actual:#?} {expected:#?}"
        );
        for (actual, expected) in actual.iter().zip(&expected).filter(|pair| pair.1.seconds > 0.1) {
            assert_near(actual.thrust, expected.thrust, 1e-9);
            assert_near(actual.twr, expected.twr, 2e-3);
            assert_near(actual.max_twr, expected.max_twr, 2e-3);
            burn_count += 1;
        }
    }
    assert!(burn_count > get_seeds(3000).count(), "{burn_count}");
}

/// With nothing but propellant to limit the engines, `limit_power` only changes the method.
#[test]
fn delta_v_by_ticks_of_random_rockets_matches_solver() {
    for seed in get_seeds(150) {
        let mut fixture = Fixture::from_seed(seed);
        fixture.world.set_tick_length(0.002).unwrap();
        let options = draw_options(&mut fixture, seed);
        let expected = fixture.compute_burns(&options);
        let actual = fixture.compute_burns(&DeltaVOptions { limit_power: true, ..options });
        assert!(
            !find_mismatch(&actual, &expected, 2e-3, 0.01),
            "seed {seed}: {actual:#?} {expected:#?}"
        );
    }
}

#[test]
fn delta_v_with_overlapping_tiers_matches_closed_form() {
    // The core's engine draws evenly on both tanks, and the booster's on its own alone. With S the
    // sum, the core's tank holds 1000 (S / 2000)^(1/4), and the booster's is empty when that equals S.
    let mut fixture = Fixture::new();
    let (core, booster) = (fixture.root, fixture.add_decoupler(fixture.root, 0, false));
    fixture.world.set_part_priority(booster, -10).unwrap();
    fixture.world.add_link(&LinkDef::fuel_line(booster, core)).unwrap();
    for (part, rate) in [(core, 1.0), (booster, 3.0)] {
        fixture.add_fuel(part, 1000.0);
        fixture.add_engine(part, None, rate);
    }
    let expected = 2000.0 * (1.0 - 0.5_f64.powf(4.0 / 3.0)) / 4.0;
    assert_near(fixture.compute_burns(&DeltaVOptions::default())[0].seconds, expected, 2e-5);
}

#[test]
fn delta_v_with_fuel_cell_uses_its_mass_and_ignores_charge() {
    let mut fixture = Fixture::new();
    let Fixture { root, fuel, charge, .. } = fixture;
    fixture.add_fuel(root, 1000.0);
    let engine = fixture.add_engine(root, Some(0), 9.0);
    let world = &mut fixture.world;
    let ingredients = [fuel, charge].map(|resource| Ingredient { resource, share: 1.0 });
    let mixture = world.add_recipe(&ingredients).unwrap();
    world.set_commands(engine, &[Command::consume(mixture, 9.0)]).unwrap();
    world.set_throttle(engine, 0.0).unwrap();
    let output = Command { verb: Verb::ProduceAndVent, ..Command::produce(charge, 1.0) };
    world
        .add_request(root, &RequestDef::default(), &[Command::consume(fuel, 1.0), output])
        .unwrap();
    let burn = fixture.compute_burns(&DeltaVOptions::default())[0];
    assert_near(burn.seconds, 100.0, 1e-3);
    assert_near(burn.thrust, 9.0 * EXHAUST_VELOCITY, 1e-9);
    assert_near(burn.delta_v, 0.9 * EXHAUST_VELOCITY * f64::ln(2.0), 1e-3);
    // With no battery, the engine gets no charge.
    let options = DeltaVOptions { limit_power: true, ..DeltaVOptions::default() };
    assert_eq!(fixture.compute_burns(&options)[0].delta_v, 0.0);
}

#[test]
fn delta_v_of_pipe_fed_engine_waits_for_the_pipes() {
    let mut fixture = Fixture::new();
    let (root, fuel) = (fixture.root, fixture.fuel);
    let def = PartDef { crossfeed: Some(false), ..PartDef::default() };
    let nozzle = fixture.world.add_part(root, &def).unwrap();
    fixture.add_fuel(root, 200.0);
    fixture.add_engine(nozzle, Some(0), 1.0);
    let world = &mut fixture.world;
    world.add_container(nozzle, &ContainerDef::empty(fuel, 1.0)).unwrap();
    world.add_fitting(root, &FittingDef::tank([0, 0, 0], root)).unwrap();
    world.add_fitting(root, &FittingDef::pump([1, 0, 0], Side::East, Power::Always)).unwrap();
    world.add_fitting(root, &FittingDef::pipe([2, 0, 0])).unwrap();
    world.add_fitting(root, &FittingDef::tank([3, 0, 0], nozzle)).unwrap();
    let burn = fixture.compute_burns(&DeltaVOptions::default())[0];
    assert_near(burn.delta_v, EXHAUST_VELOCITY * f64::ln(1.2), 1e-3);
    assert_near(burn.seconds, 200.0, 5e-3);
}

#[test]
fn delta_v_with_coolant_in_pipes_carries_its_mass() {
    let (mut fixture, _) = Fixture::with_two_stages();
    let (root, world) = (fixture.root, &mut fixture.world);
    let coolant =
        world.add_resource(ResourceDef { density: 200.0, ..ResourceDef::default() }).unwrap();
    let pipe = world.add_fitting(root, &FittingDef::pipe([0, 0, 0])).unwrap();
    world.set_fluids(pipe, &[Fluid { resource: coolant, amount: 500 }]).unwrap();
    let burn = fixture.compute_burns(&DeltaVOptions::default())[1];
    assert_near(burn.delta_v, EXHAUST_VELOCITY * f64::ln(2600.0 / 1600.0), 1e-12);
}

#[test]
fn delta_v_in_flight_counts_delay_from_last_stage() {
    let (mut fixture, _) = Fixture::with_two_stages();
    let policy = StagePolicy { stage: 1, when: StageTrigger::After(25.0) };
    fixture.world.set_stage_policies(fixture.vessel, &[policy]).unwrap();
    fixture.world.warp(7.0, &WarpOptions::default()).unwrap();
    fixture.world.fire_stage(fixture.vessel, 2).unwrap();
    fixture.world.warp(10.0, &WarpOptions::default()).unwrap();
    for limit_power in [false, true] {
        let burn =
            fixture.compute_burns(&DeltaVOptions { limit_power, ..DeltaVOptions::default() })[0];
        assert_eq!(burn.stage, 2);
        assert_near(burn.seconds, 15.0, 1e-9);
    }
}

#[test]
fn delta_v_with_invalid_options_names_them() {
    let (Fixture { mut world, vessel, .. }, _) = Fixture::with_two_stages();
    let (follow, valid) =
        (Some(world.add_vessel(&PartDef::default()).unwrap().1), DeltaVOptions::default());
    for (options, expected) in [
        (DeltaVOptions { pressure: -1.0, ..valid }, "pressure"),
        (DeltaVOptions { gravity: 0.0, ..valid }, "gravity"),
        (DeltaVOptions { follow, ..valid }, "another vessel"),
    ] {
        assert!(
            world.compute_delta_v(vessel, &options).unwrap_err().to_string().contains(expected)
        );
    }
}

#[test]
fn delta_v_when_repeated_allocates_nothing() {
    for seed in get_seeds(60) {
        let mut fixture = Fixture::from_seed(seed);
        let options =
            DeltaVOptions { limit_power: seed % 4 == 0, ..draw_options(&mut fixture, seed) };
        let mut compute = || _ = fixture.world.compute_delta_v(fixture.vessel, &options).unwrap();
        (0..3).for_each(|_| compute());
        assert_eq!(count_allocations(compute), 0, "seed {seed}");
    }
}
