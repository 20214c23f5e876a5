//! What edits, staging and docking keep, cut and hand back.

use crate::fixture::*;
use ullage_engine::Side::*;
use ullage_engine::*;

#[test]
fn fitting_returns_definition_as_added() {
    let mut fixture = Fixture::new();
    let (part, pump_request, head) = (
        fixture.root,
        fixture.add_pump_request(fixture.root, 1.0),
        Head { pressure: 3, suction: MAX_PRESSURE },
    );
    let kinds = [
        FittingKind::Pipe { capacity: MAX_PIPE_CAPACITY },
        FittingKind::End { side: North, head: None, store: Store::Own(0) },
        FittingKind::End { side: Up, head: Some(head), store: Store::Containers(part) },
        FittingKind::End { side: East, head: build_pressure(0), store: Store::CutOff },
        FittingKind::Pump { facing: Down, head, capacity: 7, power: Power::Request(pump_request) },
        FittingKind::Pump { facing: West, head, capacity: 7, power: Power::CutOff },
        FittingKind::Tank {
            sides: [true, false, false, true, true, false],
            containers_of: Some(part),
        },
        FittingKind::Tank { sides: [true; 6], containers_of: None },
    ];
    for (kind, index) in kinds.into_iter().zip(0..) {
        let mut def =
            FittingDef { user_data: 9, ..FittingDef::new([MAX_CELL, -MAX_CELL, -index], kind) };
        if !matches!(kind, FittingKind::Tank { .. }) {
            (def.covers[1], def.covers[4]) = (Cover::Solid, Cover::Hollow);
        }
        let fitting = fixture.add_fitting(def, &[]);
        fixture.run_checked(2, "");
        assert_eq!(
            (fixture.world.fitting(fitting), fixture.world.fitting_part(fitting)),
            (Ok(def), Ok(part))
        );
    }
}

#[test]
fn fill_and_drain_respect_capacity_age_and_filter() {
    let mut fixture = Fixture::new();
    let pipe = fixture
        .add_fitting(FittingDef::pipe([0; 3]), &[build_fluid(OIL, 100), build_fluid(CHARGE, 0)]);
    let world = &mut fixture.world;
    assert_eq!(world.fill(pipe, build_fluid(WATER, 50)), Ok(50));
    assert_eq!(world.fill(pipe, build_fluid(OIL, u32::MAX)), Ok(350));
    assert_eq!(*world.drain(pipe, Some(WATER), 10).unwrap(), [build_fluid(WATER, 10)]);
    assert_eq!(
        *world.drain(pipe, None, 460).unwrap(),
        [build_fluid(OIL, 450), build_fluid(WATER, 10)]
    );
    world.set_accepts(pipe, Some(&[CHARGE, OIL])).unwrap();
    assert_eq!(world.accepts(pipe), Ok(Some(&[OIL, CHARGE][..])));
    assert_eq!([WATER, OIL].map(|id| world.fill(pipe, build_fluid(id, 5))), [Ok(0), Ok(5)]);
    assert!((world.mass(fixture.vessel).unwrap().total - 0.035 * 700.0).abs() < 1e-9);
    assert_eq!(*world.remove_fitting(pipe).unwrap(), [build_fluid(WATER, 30), build_fluid(OIL, 5)]);
    assert_eq!(world.mass(fixture.vessel).unwrap().total, 0.0);
    fixture.add_fitting(FittingDef::pipe([0; 3]), &[build_fluid(OIL, 250)]);
    assert_eq!(fixture.world.remove_part(fixture.root).unwrap().contents, [(OIL, 0.25)]);
}

#[test]
fn set_head_to_passive_decays_pressure() {
    let mut fixture = Fixture::new();
    let pipe_end = fixture.add_fitting(FittingDef::end([0; 3], East, build_pressure(20)), &[]);
    let pipe = fixture.add_line([1])[0];
    fixture.run_ticks(5);
    fixture.world.set_head(pipe_end, None).unwrap();
    fixture.run_checked(1, "");
    assert_eq!(
        [pipe_end, pipe].map(|id| fixture.world.head(id).ok()),
        [build_pressure(18), build_pressure(19)]
    );
    fixture.run_checked(19, "");
    assert_eq!(fixture.world.head(pipe).ok(), build_pressure(0));
}

#[test]
fn dock_after_staging_keeps_references_cut() {
    let mut fixture = Fixture::new();
    let (root, container_part) = (fixture.root, fixture.add_container_part(&[(WATER, 1.0, 1.0)]));
    let power = Power::Request(fixture.add_pump_request(root, 1.0));
    let near = fixture.add_fitting(FittingDef::end([9; 3], Up, None), &[]);
    let world = &mut fixture.world;
    let booster =
        world.add_part(root, &PartDef { decoupler_stage: Some(0), ..PartDef::default() }).unwrap();
    let store = Store::Containers(container_part);
    let [tank, pump, far] = [
        FittingDef::tank([0; 3], container_part),
        FittingDef::pump([1, 0, 0], East, power),
        FittingDef::new([2, 0, 0], FittingKind::End { side: West, head: None, store }),
    ]
    .map(|def| world.add_fitting(booster, &def).unwrap());
    let join = world.add_join(&JoinDef { ends: [near, far], user_data: 0 }).unwrap();
    fixture.run_checked(10, "");
    let before = fixture.capture_state();
    fixture.world.fire_stage(fixture.vessel, 0).unwrap();
    fixture.world.dock(root, booster, Pose::default()).unwrap();
    assert_eq!(fixture.capture_state(), before);
    let kind = |fitting| fixture.world.fitting(fitting).unwrap().kind;
    assert!(matches!(kind(tank), FittingKind::Tank { containers_of: None, .. }));
    assert!(matches!(kind(pump), FittingKind::Pump { power: Power::CutOff, .. }));
    assert!(matches!(kind(far), FittingKind::End { store: Store::CutOff, .. }));
    assert!(fixture.world.pipe_join(join).is_err());
    fixture.run_checked(60, "");
    assert_eq!([pump, far].map(|id| fixture.world.head(id).ok()), [build_pressure(0); 2]);
    assert_eq!(fixture.world.fluids(pump), Ok(before[&pump].1));
}

#[test]
fn remove_request_or_end_cuts_dependents_immediately() {
    let mut fixture = Fixture::new();
    let pump_request = fixture.add_pump_request(fixture.root, 1.0);
    let pump =
        fixture.add_fitting(FittingDef::pump([0; 3], East, Power::Request(pump_request)), &[]);
    let ends = [Up, Down].map(|side| fixture.add_fitting(FittingDef::end([5; 3], side, None), &[]));
    let join = fixture.world.add_join(&JoinDef { ends, user_data: 0 }).unwrap();
    fixture.run_ticks(1);
    assert_eq!(fixture.world.head(pump), Ok(FittingDef::PUMP_HEAD));
    fixture.world.remove_request(pump_request).unwrap();
    fixture.world.remove_fitting(ends[1]).unwrap();
    assert_eq!(fixture.world.fitting(pump), Ok(FittingDef::pump([0; 3], East, Power::CutOff)));
    assert!(fixture.world.remove_join(join).is_err());
    fixture.run_ticks(1);
    assert_eq!(
        (fixture.world.head(pump).ok(), fixture.world.pipe_joins(fixture.vessel)),
        (build_pressure(0), Ok(&[][..]))
    );
}

#[test]
fn dock_keeps_guest_grid_separate_except_at_joins() {
    let mut fixture = Fixture::new();
    let source = fixture
        .add_fitting(FittingDef::end([0; 3], East, build_pressure(20)), &[build_fluid(WATER, 90)]);
    let world = &mut fixture.world;
    let guest = world.add_vessel(&PartDef::default()).unwrap().1;
    let inlet = world.add_fitting(guest, &FittingDef::end([0; 3], East, None)).unwrap();
    let pipe = world.add_fitting(guest, &FittingDef::pipe([1, 0, 0])).unwrap();
    world.dock(fixture.root, guest, Pose::default()).unwrap();
    assert!(world.add_fitting(guest, &FittingDef::pipe([1, 0, 0])).is_err());
    let same_cell = world.add_fitting(fixture.root, &FittingDef::pipe([1, 0, 0])).unwrap();
    world.remove_fitting(same_cell).unwrap();
    fixture.run_checked(30, "");
    assert_eq!(fixture.get_fluids(pipe), []);
    fixture.world.add_join(&JoinDef { ends: [source, inlet], user_data: 0 }).unwrap();
    fixture.run_checked(30, "");
    let vessel = fixture.world.undock(guest).unwrap();
    assert_eq!(fixture.world.fittings(vessel).unwrap(), [inlet, pipe]);
    assert_eq!(fixture.get_fluids(pipe), [build_fluid(WATER, 90)]);
}

#[test]
fn repeated_edits_keep_memory_constant() {
    let mut fixture = Fixture::new();
    let mut line = fixture.add_line(0..100);
    let mut in_use = Vec::new();
    for round in 0..2000 {
        let index = round % 100;
        fixture.world.remove_fitting(line[index]).unwrap();
        line[index] = fixture.add_line([index as i32])[0];
        fixture.world.set_accepts(line[index], Some(&[WATER, OIL])).unwrap();
        fixture.run_ticks(1);
        in_use.push(fixture.world.memory().reserved);
    }
    assert_eq!(in_use[200], in_use[1999]);
}
