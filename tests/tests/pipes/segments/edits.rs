//! Edits, docking and invalid input.

use super::*;
use crate::fixture::*;
use crate::support::assert_close;
use ullage_bench_data::counting::count_allocations;

#[track_caller]
fn assert_rejected<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("the call must fail").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn dock_across_models_keeps_each_model_and_rejects_joins() {
    let mut fixture = Fixture::new();
    let host_end = fixture.add_fitting(
        FittingDef::end([0; 3], Side::East, build_pressure(9)),
        &[build_fluid(WATER, 300)],
    );
    let host_pipe = fixture.add_line([1])[0];
    let world = &mut fixture.world;
    let (guest, guest_root) = world.add_vessel(&PartDef::default()).unwrap();
    world.set_pipe_model(guest, PipeModel::Segment).unwrap();
    let guest_ends = [(0, Side::East), (1, Side::West)].map(|(x, side)| {
        world.add_fitting(guest_root, &FittingDef::end([x, 0, 0], side, None)).unwrap()
    });
    world.fill(guest_ends[0], build_fluid(OIL, 301)).unwrap();
    world.dock(fixture.root, guest_root, Pose::default()).unwrap();
    let join = JoinDef { ends: [host_end, guest_ends[0]], user_data: 0 };
    assert_rejected(world.add_join(&join), "cannot join the pressure model to the segment model");
    let added_part = world.add_part(guest_root, &PartDef::default()).unwrap();
    assert_eq!(
        [fixture.root, added_part].map(|part| world.get_pipe_model(part).unwrap()),
        [PipeModel::Pressure, PipeModel::Segment]
    );

    let [mut world, mut copy] = save_and_load(fixture.world);
    [&mut world, &mut copy].into_iter().for_each(|world| world.tick().unwrap());
    assert_eq!(collect_pipe_bits(&mut copy), collect_pipe_bits(&mut world));
    assert_eq!(*world.fluids(host_pipe).unwrap(), [build_fluid(WATER, 100)]);
    assert_close(
        world.get_fluid_amounts(guest_ends[1]).unwrap().next().unwrap().amount,
        150.5,
        "levelled",
    );
    assert_eq!(world.connections(fixture.vessel).unwrap().len(), 2);

    world.set_grid_pipe_model(added_part, PipeModel::Pressure).unwrap();
    assert_eq!(guest_ends.map(|end| world.fluids(end).unwrap().total()), [150, 151]);
    world.add_join(&join).unwrap();
    assert_rejected(world.set_grid_pipe_model(guest_root, PipeModel::Segment), "cannot join");
    world.set_pipe_model(fixture.vessel, PipeModel::Segment).unwrap();
    world.undock(guest_root).unwrap();
    assert_eq!(world.get_pipe_model(guest_root), Ok(PipeModel::Segment));
}

#[test]
fn set_pipe_model_with_overfull_pipes_uses_containers_or_changes_nothing() {
    let mut fixture = build_fixture();
    let pipe = fixture
        .add_fitting(FittingDef::pipe([0; 3]), &[build_fluid(WATER, 400), build_fluid(OIL, 400)]);
    assert_rejected(
        fixture.world.set_pipe_model(fixture.vessel, PipeModel::Pressure),
        "drain it first",
    );
    assert_eq!(fixture.world.get_pipe_model(fixture.root), Ok(PipeModel::Segment));
    let tank = fixture.add_container_part(&[(OIL, 0.0, 1.0)]);
    fixture.world.set_pipe_model(fixture.vessel, PipeModel::Pressure).unwrap();
    assert_eq!(fixture.get_fluids(pipe), [build_fluid(WATER, 400), build_fluid(OIL, 100)]);
    assert_eq!(fixture.get_stored(tank, OIL), 0.3);
}

#[test]
fn edits_in_place_take_effect_and_allocate_nothing() {
    let mut fixture = build_fixture();
    let tank = fixture.add_container_part(&[(WATER, 0.0, 10.0)]);
    fixture.add_fitting(FittingDef::tank([1, 0, 0], tank), &[]);
    let end = fixture.add_fitting(FittingDef::end([0; 3], Side::East, build_pressure(5)), &[]);
    let world = &mut fixture.world;
    world.prepare().unwrap();
    let run = || {
        for tick in 0..10 {
            assert_eq!(world.fill(end, build_fluid(WATER, 30)), Ok(30));
            assert_eq!(world.drain(end, None, 10).unwrap().total(), 10);
            world.set_pump_rate(end, 0.5).unwrap();
            world.set_head(end, build_pressure(tick + 1)).unwrap();
            assert!(world.get_view().is_some());
            world.tick().unwrap();
        }
    };
    assert_eq!(count_allocations(run), 0);
    assert_close(fixture.get_stored(tank, WATER), 0.1, "pumped");
    fixture.world.set_head(end, build_suction(1)).unwrap();
    fixture.run_ticks(5);
    assert_close(fixture.get_stored(tank, WATER), 0.05, "reversed");
}

#[test]
fn is_pump_bypassed_with_a_way_round_is_true_until_it_is_closed() {
    let mut fixture = build_fixture();
    let tank = fixture.add_container_part(&[(WATER, 5.0, 10.0)]);
    let pump = fixture.add_fitting(FittingDef::pump([1, 0, 0], Side::East, Power::Always), &[]);
    let tanks = [0, 2].map(|x| fixture.add_fitting(FittingDef::tank([x, 0, 0], tank), &[]));
    fixture.run_ticks(1);
    assert_eq!(
        (fixture.world.is_pump_bypassed(pump), fixture.world.get_pump(pump).unwrap().flow_rate),
        (Ok(true), 0.0)
    );
    fixture.world.remove_fitting(tanks[1]).unwrap();
    assert_eq!(fixture.world.is_pump_bypassed(pump), Ok(false));
}

#[test]
fn calls_with_invalid_input_name_the_cause() {
    let mut fixture = Fixture::new();
    let pipe = fixture.add_line([0])[0];
    let [valve, unpowered] = [(1, Power::Always), (2, Power::CutOff)]
        .map(|(x, power)| fixture.add_fitting(FittingDef::pump([x, 0, 0], Side::East, power), &[]));
    let (world, build_amounts) =
        (&mut fixture.world, |amount| [FluidAmount { resource: WATER, amount }]);
    assert_rejected(world.set_check_valve(valve, true), "use the segment model");
    assert_rejected(world.set_fluid_amounts(pipe, &build_amounts(0.5)), "a whole number");
    assert_rejected(world.restore_flow_rate(valve, 1.0), "of the segment model");
    world.set_pipe_model(fixture.vessel, PipeModel::Segment).unwrap();
    for number in [-1.0, f64::NAN, f64::INFINITY] {
        assert_rejected(world.set_pump_rate(valve, number), "a pump's rate");
        assert_rejected(world.restore_flow_rate(valve, number), "a flow rate");
        assert_rejected(
            world.set_fluid_amounts(pipe, &build_amounts(number)),
            "from 0 to the store's capacity",
        );
    }
    assert_rejected(world.set_fluid_amounts(pipe, &build_amounts(500.5)), "capacity");
    assert_rejected(world.set_fluids(pipe, &[build_fluid(OIL, 1); 2]), "twice");
    assert_rejected(world.set_pump_rate(pipe, 1.0), "only a pump or a pipe end");
    assert_rejected(world.get_pump(pipe), "only a pump or a pipe end");
    assert_rejected(world.set_check_valve(pipe, true), "only a pump");
    assert_rejected(world.set_check_valve(unpowered, true), "needs no power");
    world.set_check_valve(valve, true).unwrap();
    assert_rejected(world.set_pump_rate(valve, 1.0), "has no rate");
    assert_rejected(world.set_power(valve, Power::CutOff), "needs no power");
    assert_rejected(world.set_pipe_model(fixture.vessel, PipeModel::Pressure), "no check valves");
}
