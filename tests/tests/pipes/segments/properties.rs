//! Properties of random networks.

use super::network::NetworkSpec;
use super::*;
use crate::fixture::*;
use crate::support::{get_seeds, read_stored_amounts};
use fastrand::Rng;
use ullage_bench_data::counting::count_allocations;
use ullage_bench_data::plumbing::{PlumbingConfig, PumpLayout, build_base, build_pump_network};

#[test]
fn tick_on_random_graphs_obeys_every_rule_and_conserves_fluid() {
    for seed in get_seeds(400) {
        let mut network = NetworkSpec::draw(seed).build(0);
        let expected = sum_fluids(&mut network.fixture.world);
        for tick in 0..40 {
            network.tick_checked(&format!("seed {seed}, tick {tick}"));
            // Later checks see the states in which the network ends up.
            network.fixture.run_ticks(tick / 4);
        }
        assert_conserved(&mut network.fixture.world, &expected, &format!("seed {seed}"));
    }
}

#[test]
fn tick_after_any_order_of_building_gives_same_bits() {
    for seed in get_seeds(100) {
        let [first, second] = [1, 2].map(|order_seed| {
            let mut network = NetworkSpec::draw(seed).build(order_seed);
            network.fixture.run_ticks(50);
            collect_pipe_bits(&mut network.fixture.world)
        });
        assert_eq!(first, second, "seed {seed}");
    }
}

#[test]
fn tick_of_half_the_length_differs_by_less_than_one_tick_of_flow() {
    for seed in get_seeds(200) {
        let spec = NetworkSpec::draw(seed);
        let [mut whole, mut half] = [0.02, 0.01].map(|seconds| {
            let mut network = spec.build(0);
            network.fixture.world.set_tick_length(seconds).unwrap();
            network
        });
        // One tick's flow is what all the edges moved in the busiest tick.
        let mut max_flow = 1e-9_f64;
        for _ in 0..100 {
            whole.fixture.run_ticks(1);
            half.fixture.run_ticks(2);
            max_flow = max_flow.max(0.02 * whole.read_flow_rates().iter().sum::<f64>());
            for (a, b) in whole.read_amounts().into_iter().zip(half.read_amounts()) {
                assert!(
                    (a[0] + a[1] - b[0] - b[1]).abs() < max_flow,
                    "seed {seed}: {a:?} and {b:?}"
                );
            }
        }
    }
}

#[test]
fn warp_on_random_graphs_with_requests_matches_ticks() {
    const TICKS: u64 = 20_000;
    for seed in get_seeds(30) {
        let [mut stepped, mut warped] = [(); 2].map(|()| {
            let (mut spec, rng) = (NetworkSpec::draw(seed), &mut Rng::with_seed(seed));
            spec.edges
                .iter_mut()
                .filter_map(|edge| edge.rate.as_mut())
                .for_each(|rate| *rate *= 0.02);
            let mut network = spec.build(0);
            for &part in &network.parts {
                let command =
                    [Command::consume, Command::produce][rng.usize(..2)](WATER, 0.05 * rng.f64());
                if rng.bool() {
                    network
                        .fixture
                        .world
                        .add_request(part, &RequestDef::default(), &[command])
                        .unwrap();
                }
            }
            network
        });
        stepped.fixture.run_ticks(TICKS as usize);
        warped.fixture.world.warp_ticks(TICKS, &WarpOptions::default()).unwrap();
        let [expected, actual] = [&mut stepped, &mut warped].map(|network| {
            let mut values = network.read_amounts().into_flattened();
            values.extend(network.fixture.world.served(network.fixture.vessel).unwrap());
            values
        });
        for (actual, expected) in actual.into_iter().zip(expected) {
            assert!(
                (actual - expected).abs() <= 1e-3 * (1.0 + expected),
                "seed {seed}: {actual}, expected {expected}"
            );
        }
    }
}

#[test]
fn warp_of_a_base_for_a_year_takes_little_work_and_conserves_fluid() {
    for seed in get_seeds(4) {
        let Fixture { mut world, vessel, root } = Fixture::new();
        build_base(&mut world, root, &PlumbingConfig::new(1000, seed, &[WATER])).unwrap();
        let before = sum_fluids(&mut world)[&WATER];
        let options = WarpOptions { max_work: Some(20_000), ..WarpOptions::default() };
        world.warp(31_557_600.0, &options).unwrap();
        assert_eq!(world.time(), 31_557_600.0, "seed {seed}");
        let (mut gain, mut turnover) = (0.0, 0.0);
        for request in world.requests(vessel).unwrap().to_vec() {
            let command = world.commands(request).unwrap().next().unwrap();
            let units = command.rate * world.status(request).unwrap().served;
            gain += if command.verb == Verb::Consume { -units } else { units };
            turnover += units;
        }
        let error = sum_fluids(&mut world)[&WATER] - before - gain;
        assert!(error.abs() <= 1e-9 * turnover, "seed {seed}: {error} of {turnover}");
    }
}

/// A block of cells with every kind of fitting, filter and cover, on parts that stages cut off.
fn build_random_grid(rng: &mut Rng) -> Fixture {
    const FLUIDS: [ResourceId; 3] = [WATER, OIL, VESSEL_WIDE];
    let mut fixture = build_fixture();
    let mut parts = vec![fixture.root];
    for stage in 0..5 {
        let def =
            PartDef { decoupler_stage: rng.bool().then_some(stage % 2), ..PartDef::default() };
        parts.push(fixture.world.add_part(parts[rng.usize(..parts.len())], &def).unwrap());
        for resource in FLUIDS {
            let capacity = 5.0 * rng.f64();
            let def = ContainerDef {
                stored: capacity * [0.0, 1.0, rng.f64()][rng.usize(..3)],
                ..ContainerDef::empty(resource, capacity)
            };
            if rng.bool() {
                fixture.world.add_container(parts[parts.len() - 1], &def).unwrap();
            }
        }
    }
    for cell in (0..48).map(|index| [index % 6, index / 6 % 4, index / 24]) {
        let (side, part) = (Side::ALL[rng.usize(..6)], parts[rng.usize(..parts.len())]);
        let head = [None, build_pressure(9), build_suction(9)][rng.usize(..3)];
        let mut def = match rng.u8(..10) {
            0..4 => FittingDef::pipe(cell),
            4..7 => FittingDef::pump(cell, side, Power::Always),
            7 => FittingDef::end(cell, side, head),
            8 => FittingDef::new(
                cell,
                FittingKind::End { side, head, store: Store::Containers(part) },
            ),
            _ => FittingDef::tank(cell, part),
        };
        if matches!(def.kind, FittingKind::Pipe { .. }) {
            def.covers =
                [(); 6].map(|()| if rng.u8(..3) == 0 { Cover::Solid } else { Cover::None });
        }
        let world = &mut fixture.world;
        let fitting = world.add_fitting(parts[rng.usize(..parts.len())], &def).unwrap();
        if let Some(capacity) = def.capacity() {
            world.fill(fitting, build_fluid(FLUIDS[rng.usize(..3)], rng.u32(..=capacity))).unwrap();
        }
        if rng.u8(..5) == 0 {
            world.set_accepts(fitting, Some(&FLUIDS[rng.usize(..3)..])).unwrap();
        }
        if matches!(def.kind, FittingKind::Pump { .. }) {
            world.set_check_valve(fitting, rng.u8(..3) == 0).unwrap();
        }
    }
    fixture
}

#[test]
fn edits_on_random_grids_conserve_fluids_and_survive_saves_and_snapshots() {
    for seed in get_seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let Fixture { mut world, vessel, root } = build_random_grid(rng);
        let mut expected = sum_fluids(&mut world);
        for step in 0..8 {
            let fittings = list_fittings(&mut world);
            let fitting = fittings[rng.usize(..fittings.len())];
            match step {
                2 | 4 => _ = world.fire_stage(vessel, step / 4).unwrap(),
                5 if let Some(&piece) = world.vessels().get(1) => {
                    world.dock(root, world.vessel(piece).unwrap().root, Pose::default()).unwrap();
                }
                1 => {
                    for fluid in world.get_fluid_amounts(fitting).unwrap() {
                        *expected.get_mut(&fluid.resource).unwrap() -= fluid.amount / 1000.0;
                    }
                    world.remove_fitting(fitting).unwrap();
                }
                _ if world.fitting(fitting).unwrap().capacity().is_some() => {
                    for fluid in world.drain(fitting, None, 50).unwrap().iter() {
                        *expected.get_mut(&fluid.resource).unwrap() -=
                            f64::from(fluid.amount) / 1000.0;
                    }
                    let added = world.fill(fitting, build_fluid(ResourceId(step), 70)).unwrap();
                    *expected.entry(ResourceId(step)).or_default() += f64::from(added) / 1000.0;
                }
                _ => {}
            }
            let (label, mut copy);
            (label, [world, copy]) = (format!("seed {seed}, step {step}"), save_and_load(world));
            let snapshot = world.snapshot().unwrap();
            let run = |world: &mut World| {
                (0..15).for_each(|_| world.tick().unwrap());
                collect_pipe_bits(world)
            };
            let bits = run(&mut world);
            assert_eq!(run(&mut copy), bits, "{label}");
            world.restore(&snapshot).unwrap();
            assert_eq!(run(&mut world), bits, "{label}");
            assert_conserved(&mut world, &expected, &label);
        }
    }
}

#[test]
fn set_pipe_model_on_random_grids_loses_no_fluid() {
    let (seeds, mut switch_count) = (get_seeds(60), 0);
    for seed in seeds.clone() {
        let Fixture { mut world, vessel, .. } = build_random_grid(&mut Rng::with_seed(seed));
        list_fittings(&mut world)
            .into_iter()
            .for_each(|fitting| _ = world.set_check_valve(fitting, false));
        let expected = sum_fluids(&mut world);
        for model in [PipeModel::Pressure, PipeModel::Segment, PipeModel::Pressure] {
            (0..7).for_each(|_| world.tick().unwrap());
            let before = collect_pipe_bits(&mut world);
            match world.set_pipe_model(vessel, model) {
                Ok(()) => switch_count += 1,
                Err(error) => {
                    assert!(error.to_string().contains("drain it first"), "{error}");
                    assert_eq!(collect_pipe_bits(&mut world), before);
                }
            }
            assert_conserved(&mut world, &expected, &format!("seed {seed}, {model:?}"));
        }
    }
    assert!(switch_count > 2 * seeds.count(), "only {switch_count} switches succeeded");
}

#[test]
fn tick_with_thousands_of_pumps_carries_the_first_rate_and_allocates_nothing() {
    for layout in [PumpLayout::Chain, PumpLayout::Tree, PumpLayout::Ring] {
        let Fixture { mut world, root, .. } = Fixture::new();
        let pumps =
            build_pump_network(&mut world, root, &PlumbingConfig::new(2047, 1, &[WATER]), layout)
                .unwrap();
        pumps
            .iter()
            .skip(5)
            .step_by(7)
            .filter(|_| layout != PumpLayout::Tree)
            .for_each(|&pump| world.set_check_valve(pump, true).unwrap());
        world.prepare().unwrap();
        let before = read_stored_amounts(&mut world).unwrap();
        assert_eq!(count_allocations(|| (0..50).for_each(|_| world.tick().unwrap())), 0);
        let last = if layout == PumpLayout::Tree { &pumps[1023..] } else { &pumps[2046..] };
        let delivered: f64 = last.iter().map(|&pump| world.get_pump(pump).unwrap().flow_rate).sum();
        assert!((delivered - 1.0).abs() < 1e-4, "{layout:?}: {delivered}, from {before:?}");
    }
}

#[test]
fn scheduled_staging_and_warp_with_segments_allocate_nothing() {
    for seed in get_seeds(10) {
        let Fixture { mut world, vessel, .. } = build_random_grid(&mut Rng::with_seed(seed));
        world.schedule(0.1, Action::Stage { target: Target::Vessel(vessel), stage: 0 }).unwrap();
        world.prepare().unwrap();
        let run = || {
            (0..10).for_each(|_| world.tick().unwrap());
            world.warp(100.0, &WarpOptions::default()).unwrap();
        };
        assert_eq!(count_allocations(run), 0, "seed {seed}");
    }
}
