//! The engine and the reference model give the same whole numbers, whatever is built and done.

use crate::fixture::*;
use crate::random_editor::RandomEditor;
use crate::support::get_seeds;
use ullage_bench_data::plumbing::{Generator, PlumbingConfig, add_lattice, add_maze, add_rings};
use ullage_engine::*;
use ullage_kernels::Isa;

fn run_at_every_simd_level(test: fn()) {
    for (name, isa) in Isa::available() {
        println!("{name}");
        isa.scope(test);
    }
}

#[test]
fn tick_after_random_edits_matches_reference() {
    run_at_every_simd_level(check_random_plumbing);
}

#[test]
fn tick_on_lines_of_every_length_matches_reference() {
    run_at_every_simd_level(check_lines);
}

fn check_random_plumbing() {
    for seed in get_seeds(200) {
        let mut editor = RandomEditor::new(seed);
        if seed % 50 == 0 {
            editor.add_rings();
        }
        for round in 0..12 {
            let ticks = [1, 2, 7, 40][editor.rng.usize(..4)];
            editor.fixture.run_checked(ticks, &format!("seed {seed}, round {round}"));
            let (mut before, in_place) = (editor.fixture.capture_state(), editor.rng.bool());
            for _ in 0..editor.rng.usize(1..10) {
                if let Ok(Some(touched)) = editor.apply_random_edit(in_place) {
                    before.remove(&touched);
                }
            }
            editor.fixture.world.prepare().unwrap();
            for (fitting, state) in editor.fixture.capture_state() {
                assert_eq!(
                    *before.get(&fitting).unwrap_or(&state),
                    state,
                    "seed {seed}, round {round}"
                );
            }
        }
    }
}

#[test]
fn tick_on_multi_zone_plumbing_matches_reference() {
    let all: Vec<_> = (0..8).map(ResourceId).collect();
    for (kind, generate) in [add_rings as Generator, add_lattice, add_maze].into_iter().enumerate()
    {
        for (pipes, fluids) in [(10, 1), (80, 8), (2500, 1), (1200, 3)] {
            let mut fixture = Fixture::new();
            let power = Power::Request(fixture.add_pump_request(fixture.root, 0.9));
            let config = PlumbingConfig { power, ..PlumbingConfig::new(pipes, 5, &all[..fluids]) };
            generate(&mut fixture.world, fixture.root, &config).unwrap();
            let count = fixture.list_fittings().len();
            assert!((pipes * 3 / 4..pipes * 3 / 2 + 2).contains(&count), "{count} for {pipes}");
            fixture.run_checked(90, &format!("kind {kind}, {pipes} pipes"));
        }
    }
}

fn check_lines() {
    for (length, fluids) in (1..70).flat_map(|length| [(length, 1), (length, 2)]) {
        let (mut fixture, both) =
            (Fixture::new(), [build_fluid(WATER, 230), build_fluid(OIL, 200)]);
        let (from, to) = if length % 2 == 0 {
            (build_pressure(90), build_suction(9))
        } else {
            (build_suction(200), None)
        };
        fixture.add_fitting(FittingDef::end([0, 0, 0], Side::East, from), &both[..fluids]);
        fixture.add_fitting(FittingDef::end([length + 1, 0, 0], Side::West, to), &both[..fluids]);
        fixture.add_line(1..=length);
        fixture.run_checked(2 * length as usize + 20, &format!("length {length}"));
    }
}

#[test]
fn tick_with_transient_fluid_matches_reference() {
    let mut fixture = Fixture::new();
    add_rings(&mut fixture.world, fixture.root, &PlumbingConfig::new(150, 3, &[WATER])).unwrap();
    fixture.run_checked(60, "one fluid");
    let fittings = fixture.list_fittings();
    assert!(fixture.world.fill(fittings[0], build_fluid(OIL, 5)).unwrap() > 0);
    fixture.run_checked(60, "two fluids");
    fittings.iter().for_each(|&fitting| _ = fixture.world.drain(fitting, Some(OIL), 5).unwrap());
    fixture.run_checked(600, "one fluid again");
}

/// Builds the first vessel's fittings again in a random order, with their state, as loading does.
fn reinsert_fittings(editor: &mut RandomEditor) {
    let fixture = &mut editor.fixture;
    let joins = fixture.world.pipe_joins(fixture.vessel).unwrap().to_vec();
    let mut joins: Vec<_> =
        joins.into_iter().map(|join| fixture.world.pipe_join(join).unwrap()).collect();
    let mut saved = Vec::new();
    for old in fixture.list_fittings() {
        let world = &fixture.world;
        let accepts = world.accepts(old).unwrap().map(<[_]>::to_vec);
        saved.push((
            old,
            world.fitting_part(old).unwrap(),
            world.fitting(old).unwrap(),
            accepts,
            fixture.get_fitting_state(old),
        ));
        fixture.world.remove_fitting(old).unwrap();
    }
    editor.rng.shuffle(&mut saved);
    editor.rng.shuffle(&mut joins);
    for (old, part, def, accepts, (heads, fluids)) in saved {
        let new = fixture.world.add_fitting(part, &def).unwrap();
        fixture.world.set_accepts(new, accepts.as_deref()).unwrap();
        fixture.world.set_fluids(new, &fluids).unwrap();
        Side::ALL.into_iter().for_each(|side| {
            fixture.world.restore_head_at(new, side, heads[side as usize]).unwrap()
        });
        joins
            .iter_mut()
            .flat_map(|join| &mut join.ends)
            .filter(|end| **end == old)
            .for_each(|end| *end = new);
    }
    for mut join in joins {
        join.ends.reverse();
        fixture.world.add_join(&join).unwrap();
    }
}

/// Every whole column of the first vessel, and its mass.
fn read_columns(fixture: &mut Fixture) -> (Vec<Head>, Vec<Fluids>, Vec<f64>, Mass) {
    let (world, vessel) = (&mut fixture.world, fixture.vessel);
    let (fittings, containers) =
        (world.fittings(vessel).unwrap().len(), world.containers(vessel).unwrap().len());
    let (mut heads, mut fluids, mut stored) =
        (vec![Head::default(); fittings], vec![Fluids::default(); fittings], vec![0.0; containers]);
    world.read_heads(vessel, &mut heads).unwrap();
    world.read_fluids(vessel, &mut fluids).unwrap();
    world.read_stored(vessel, &mut stored).unwrap();
    for (row, fitting) in world.fittings(vessel).unwrap().to_vec().into_iter().enumerate() {
        assert_eq!(
            (heads[row], fluids[row]),
            (world.head(fitting).unwrap(), world.fluids(fitting).unwrap())
        );
    }
    (heads, fluids, stored, world.mass(vessel).unwrap())
}

#[test]
fn tick_with_any_insertion_order_gives_same_state() {
    for seed in get_seeds(100) {
        let [mut first, mut second] = [seed; 2].map(RandomEditor::new);
        for ticks in [4, 30] {
            reinsert_fittings(&mut second);
            first.fixture.run_ticks(ticks);
            second.fixture.run_ticks(ticks);
            assert_eq!(
                read_columns(&mut first.fixture),
                read_columns(&mut second.fixture),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn restore_snapshot_repeats_results() {
    for seed in get_seeds(40) {
        let mut editor = RandomEditor::new(seed);
        editor.fixture.run_ticks(5);
        let snapshot = editor.fixture.world.snapshot().unwrap();
        editor.fixture.run_ticks(20);
        let first = read_columns(&mut editor.fixture);
        (0..30).for_each(|_| _ = editor.apply_random_edit(false));
        editor.fixture.run_ticks(3);
        editor.fixture.world.restore(&snapshot).unwrap();
        editor.fixture.run_ticks(20);
        assert_eq!(read_columns(&mut editor.fixture), first, "seed {seed}");
    }
}

#[test]
fn connections_predict_settled_heads() {
    for seed in get_seeds(40) {
        let mut fixture = RandomEditor::new(seed).fixture;
        for fitting in fixture.list_fittings() {
            _ = fixture.world.set_power(fitting, Power::Always);
        }
        let connections = fixture.world.connections(fixture.vessel).unwrap();
        fixture.run_ticks(250);
        for port in connections.iter().flat_map(|connection| connection.ports) {
            assert_eq!(
                fixture.world.head_at(port.fitting, port.side).unwrap(),
                port.settled,
                "seed {seed}"
            );
        }
    }
}
