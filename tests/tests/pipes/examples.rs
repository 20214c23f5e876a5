//! The rules, on cases small enough to work out on paper.

use crate::fixture::*;
use ullage_engine::Side::*;
use ullage_engine::*;

fn build_end(cell: [i32; 3], side: Side, head: Option<Head>, store: Store) -> FittingDef {
    FittingDef::new(cell, FittingKind::End { side, head, store })
}

fn read_amounts(fixture: &Fixture, fittings: &[FittingId]) -> Vec<u32> {
    fittings.iter().map(|&fitting| fixture.world.fluids(fitting).unwrap().total()).collect()
}

#[test]
fn tick_spreads_pressure_one_pipe_and_delivers_all_fluid() {
    let mut fixture = Fixture::new();
    fixture.add_fitting(
        build_end([0; 3], East, build_pressure(20), Store::Own(3000)),
        &[build_fluid(WATER, 3000)],
    );
    let line = fixture.add_line(1..=6);
    let sink =
        fixture.add_fitting(build_end([7, 0, 0], West, build_suction(10), Store::Own(8000)), &[]);
    let heads = |fixture: &Fixture| {
        Vec::from_iter(line.iter().map(|&pipe| fixture.world.head(pipe).unwrap().effective()))
    };
    fixture.run_checked(1, "");
    assert_eq!(heads(&fixture), [19, 0, 0, 0, 0, -8]);
    fixture.run_checked(9, "");
    assert_eq!(heads(&fixture), [19, 18, 15, 12, 9, 6]);
    assert_eq!(read_amounts(&fixture, &line), [375, 365, 326, 242, 140, 61]);
    fixture.run_checked(190, "");
    assert_eq!(fixture.get_fluids(sink), [build_fluid(WATER, 3000)]);
}

#[test]
fn transfer_serves_tank_first_then_sides_in_order() {
    let mut fixture = Fixture::new();
    let container_part = fixture.add_container_part(&[(WATER, 0.0, 1.0)]);
    let middle = fixture.add_fitting(FittingDef::pipe([0; 3]), &[build_fluid(WATER, 100)]);
    fixture.world.set_cover(middle, Up, Cover::Solid).unwrap();
    fixture.world.set_cover(middle, North, Cover::Hollow).unwrap();
    fixture.add_fitting(FittingDef::tank(East.of([0; 3]), container_part), &[]);
    let ends = [Down, Up, North, South, West].map(|side| {
        let head = build_pressure(if side == Down { 9 } else { 0 });
        fixture.add_fitting(FittingDef::end(side.of([0; 3]), side.opposite(), head), &[])
    });
    fixture.run_checked(1, "");
    assert_eq!(fixture.get_stored(container_part, WATER), 0.034);
    assert_eq!(read_amounts(&fixture, &ends), [0, 0, 34, 32, 0]);
}

#[test]
fn transfer_sends_oldest_fluid_first_and_skips_rejected_fluid() {
    let mut fixture = Fixture::new();
    fixture.add_fitting(FittingDef::end([0; 3], East, build_pressure(20)), &[]);
    let first = fixture
        .add_fitting(FittingDef::pipe([1, 0, 0]), &[build_fluid(OIL, 5), build_fluid(WATER, 145)]);
    let narrow = FittingDef::new([2, 0, 0], FittingKind::Pipe { capacity: 100 });
    let narrow = fixture.add_fitting(narrow, &[build_fluid(WATER, 90)]);
    let pipe_end = fixture.add_fitting(FittingDef::end([3, 0, 0], West, build_suction(9)), &[]);
    fixture.world.set_accepts(pipe_end, Some(&[WATER])).unwrap();
    fixture.run_checked(1, "");
    assert_eq!(fixture.get_fluids(first), [build_fluid(WATER, 140)]);
    assert_eq!(fixture.get_fluids(narrow), [build_fluid(WATER, 65), build_fluid(OIL, 5)]);
    fixture.run_checked(99, "");
    assert_eq!(
        [fixture.get_fluids(narrow), fixture.get_fluids(pipe_end)],
        [[build_fluid(OIL, 5)], [build_fluid(WATER, 235)]]
    );
}

#[test]
fn fluid_emptied_and_refilled_in_one_tick_becomes_youngest() {
    let mut fixture = Fixture::new();
    fixture.add_fitting(FittingDef::end([0; 3], East, build_pressure(20)), &[build_fluid(OIL, 30)]);
    let pipe = fixture
        .add_fitting(FittingDef::pipe([1, 0, 0]), &[build_fluid(OIL, 1), build_fluid(WATER, 29)]);
    fixture.add_fitting(FittingDef::end([2, 0, 0], West, build_pressure(0)), &[]);
    fixture.run_checked(1, "");
    assert_eq!(fixture.get_fluids(pipe), [build_fluid(WATER, 20), build_fluid(OIL, 10)]);
}

#[test]
fn transfer_of_ninth_fluid_waits_for_free_slot() {
    let (mut fixture, ninth) = (Fixture::new(), ResourceId(8));
    let eight: Vec<_> = (0..8).map(|id| build_fluid(ResourceId(id), 1)).collect();
    let source = fixture
        .add_fitting(FittingDef::end([0; 3], East, build_pressure(20)), &[build_fluid(ninth, 3)]);
    let pipe = fixture.add_fitting(FittingDef::pipe([1, 0, 0]), &eight);
    fixture.add_fitting(FittingDef::end([2, 0, 0], West, build_pressure(0)), &[]);
    assert_eq!(fixture.world.fill(pipe, build_fluid(ninth, 1)), Ok(0));
    fixture.run_checked(1, "");
    assert_eq!(
        (fixture.get_fluids(source), fixture.get_fluids(pipe)),
        (vec![build_fluid(ninth, 3)], eight[3..].to_vec())
    );
    fixture.run_checked(1, "");
    assert_eq!(fixture.get_fluids(pipe), [&eight[5..], &[build_fluid(ninth, 1)]].concat());
}

#[test]
fn pump_at_half_power_rounds_head_up() {
    let mut fixture = Fixture::new();
    let power = Power::Request(fixture.add_pump_request(fixture.root, 0.5));
    let pump = fixture.add_fitting(FittingDef::pump([0; 3], East, power), &[]);
    fixture.world.set_head(pump, Some(Head { pressure: 25, suction: 9 })).unwrap();
    let [behind, ahead] = fixture.add_line([-1, 1]).try_into().unwrap();
    fixture.run_checked(1, "");
    assert_eq!(fixture.world.head(pump), Ok(Head { pressure: 13, suction: 5 }));
    assert_eq!(
        [behind, ahead].map(|pipe| fixture.world.head(pipe).ok()),
        [build_suction(3), build_pressure(12)]
    );
}

/// Two container parts with a pump between their tanks.
fn build_pumped_tanks(
    containers: [&[(ResourceId, f64, f64)]; 2],
) -> (Fixture, [PartId; 2], [FittingId; 3]) {
    let mut fixture = Fixture::new();
    let [from, to] = containers.map(|containers| fixture.add_container_part(containers));
    let pump = FittingDef::pump([1, 0, 0], East, Power::Always);
    let defs = [FittingDef::tank([0; 3], from), pump, FittingDef::tank([2, 0, 0], to)];
    let fittings = defs.map(|def| fixture.add_fitting(def, &[]));
    (fixture, [from, to], fittings)
}

#[test]
fn tank_with_filter_shares_third_of_total_but_offers_only_accepted_fluids() {
    let (mut fixture, [from, to], [tank, pump, _]) = build_pumped_tanks([
        &[(OIL, 0.1, 0.1), (WATER, 0.2, 0.2)],
        &[(OIL, 0.0, 5.0), (WATER, 0.0, 5.0)],
    ]);
    fixture.world.set_accepts(tank, Some(&[WATER])).unwrap();
    fixture.run_checked(1, "");
    assert_eq!(fixture.get_fluids(pump), [build_fluid(WATER, 100)]);
    fixture.run_checked(99, "");
    assert_eq!(
        [OIL, WATER].map(|item| [fixture.get_stored(from, item), fixture.get_stored(to, item)]),
        [[0.1, 0.0], [0.0, 0.2]]
    );
}

#[test]
fn long_transfer_leaves_no_rounding_error() {
    let (mut fixture, [from, to], _) =
        build_pumped_tanks([&[(WATER, 2000.123, 3000.0)], &[(WATER, 1e6, 2e6)]]);
    fixture.run_ticks(70_000);
    assert_eq!(
        [fixture.get_stored(from, WATER), fixture.get_stored(to, WATER)],
        [0.0, 1_002_000.123]
    );
}

#[test]
fn transfer_leaves_less_than_a_thousandth_in_container() {
    let (mut fixture, [from, to], _) =
        build_pumped_tanks([&[(WATER, 0.0104, 1.0)], &[(WATER, 0.0, 1.0)]]);
    fixture.run_ticks(50);
    assert!((fixture.get_stored(from, WATER) - 0.0004).abs() < 1e-15);
    assert_eq!(fixture.get_stored(to, WATER), 0.01);
}

#[test]
fn transfer_with_largest_containers_does_not_overflow() {
    let fluids = Vec::from_iter((0..12).map(|id| (ResourceId(id), MAX_NUMBER, MAX_NUMBER)));
    let mut fixture = Fixture::new();
    let (from, to) = (
        fixture.add_container_part(&fluids),
        fixture.add_container_part(&[(WATER, 0.0, MAX_NUMBER)]),
    );
    fixture.add_fitting(build_end([0; 3], East, build_pressure(9), Store::Containers(from)), &[]);
    fixture.add_fitting(FittingDef::tank([1, 0, 0], to), &[]);
    fixture.run_ticks(2);
    assert_eq!(
        [fixture.get_stored(from, WATER), fixture.get_stored(to, WATER)],
        [MAX_NUMBER, 2e10]
    );
}

#[test]
fn idle_pipes_resume_when_container_changes() {
    let (mut fixture, [from, to], [_, pump, _]) =
        build_pumped_tanks([&[(WATER, 0.0, 1.0)], &[(WATER, 1.0, 1.0)]]);
    let [source, sink] =
        [from, to].map(|part| fixture.world.find_container(part, WATER).unwrap().unwrap());
    fixture.run_checked(20, "");
    fixture.world.set_stored(source, 0.05).unwrap();
    fixture.run_checked(40, "");
    assert_eq!(fixture.get_fluids(pump), [build_fluid(WATER, 50)]);
    fixture.world.add_request(to, &RequestDef::default(), &[Command::consume(WATER, 0.1)]).unwrap();
    fixture.run_ticks(100);
    assert_eq!(fixture.get_fluids(pump), []);
    assert!((fixture.world.container(sink).unwrap().stored - 0.85).abs() < 1e-9);
}

#[test]
fn pressure_crosses_join_but_not_tank() {
    let mut fixture = Fixture::new();
    let container_part = fixture.add_container_part(&[(WATER, 0.0, 2.0)]);
    fixture.add_fitting(FittingDef::end([0; 3], East, build_pressure(20)), &[]);
    let [_, beyond] = fixture.add_line([1, 3]).try_into().unwrap();
    fixture.add_fitting(FittingDef::tank([2, 0, 0], container_part), &[]);
    fixture.add_fitting(FittingDef::tank([1, 0, 1], fixture.root), &[]);
    let ends =
        [Down, Up].map(|side| fixture.add_fitting(FittingDef::end([1, 1, 0], side, None), &[]));
    (0..2).for_each(|_| _ = fixture.world.add_join(&JoinDef { ends, user_data: 0 }).unwrap());
    fixture.run_checked(5, "");
    assert_eq!(
        [beyond, ends[1]].map(|item| fixture.world.head(item).ok()),
        [build_pressure(0), build_pressure(17)]
    );
    let connections = fixture.world.connections(fixture.vessel).unwrap();
    let count = |item: fn(&&Connection) -> bool| connections.iter().filter(item).count();
    assert_eq!(
        [count(|_| true), count(|item| item.internal), count(|item| item.joined)],
        [5, 3, 1]
    );
}
