//! Docking, undocking and removing parts.

use crate::fixture::Fixture;
use crate::support::assert_close;
use ullage_engine::*;

const QUARTER_TURN: Pose = Pose { position: [0.0, 10.0, 0.0], rotation: [0.0, 0.0, 1.0, 1.0] };

fn assert_position(world: &World, part: PartId, expected: [f64; 3]) {
    let actual = world.part(part).unwrap().pose.position;
    (0..3).for_each(|axis| assert_close(actual[axis], expected[axis], actual));
}

#[test]
fn undock_restores_guest_handle_root_and_frame() {
    let Fixture { mut world, vessel, core, booster, .. } = Fixture::new();
    world.set_vessel_user_data(vessel, 9).unwrap();
    let (station, port) = world.add_vessel(&PartDef::default()).unwrap();
    world.dock(port, booster, QUARTER_TURN).unwrap();
    assert_eq!((world.vessels(), world.vessel(vessel).unwrap().id), (&[station][..], station));
    assert_eq!(world.events()[0].kind, EventKind::Merged { guest: vessel });
    assert_eq!(world.part_place(booster).unwrap().parent, Some(port));
    assert_position(&world, booster, [0.0, 14.0, 0.0]);

    assert_eq!(world.undock(port), Ok(vessel));
    assert_eq!(
        world.vessel(vessel),
        Ok(VesselInfo { id: vessel, root: core, origin: None, user_data: 9 })
    );
    assert_position(&world, booster, [4.0, 0.0, 0.0]);
    assert_eq!(world.part_place(booster).unwrap().grid, 0);
}

#[test]
fn fire_stage_after_docking_reverses_decoupler_cuts_same_joint() {
    let Fixture { mut world, core, decoupler, booster, .. } = Fixture::new();
    let (station, port) = world.add_vessel(&PartDef::default()).unwrap();
    world.dock(port, booster, Pose::default()).unwrap();
    let piece = world.fire_stage(station, 1).unwrap()[0];
    assert_eq!(world.parts(piece), Ok(&[core][..]));
    assert_eq!(world.parts(station), Ok(&[decoupler, booster, port][..]));
}

#[test]
fn undock_after_nested_docking_restores_three_vessels() {
    let mut world = World::new();
    let [(a, a_root), (b, b_root), (c, c_root)] =
        [(); 3].map(|()| world.add_vessel(&PartDef::default()).unwrap());
    world.dock(a_root, b_root, QUARTER_TURN).unwrap();
    world.dock(c_root, b_root, QUARTER_TURN).unwrap();
    assert_eq!((world.undock(a_root), world.undock(b_root)), (Ok(a), Ok(b)));
    for (vessel, root) in [(a, a_root), (b, b_root), (c, c_root)] {
        assert_eq!(world.parts(vessel), Ok(&[root][..]));
        assert_position(&world, root, [0.0; 3]);
    }
}

#[test]
fn tick_after_docking_runs_requests_in_creation_order() {
    let Fixture { mut world, fuel, core, engine, .. } = Fixture::new();
    let (station, port) = world.add_vessel(&PartDef::default()).unwrap();
    let later =
        world.add_request(port, &RequestDef::default(), &[Command::consume(fuel, 1e6)]).unwrap();
    world.dock(port, core, Pose::default()).unwrap();
    world.tick().unwrap();
    assert_eq!(world.requests(station), Ok(&[engine, later][..]));
    assert_eq!(world.status(engine).unwrap().fraction, 1.0);
}

#[test]
fn remove_part_returns_contents_and_detaches_children() {
    let Fixture { mut world, fuel, vessel, core, decoupler, tanks, engine, .. } = Fixture::new();
    let removed = world.remove_part(core).unwrap();
    assert_eq!(removed.contents, [(fuel, 10.0)]);
    assert_eq!(
        (world.vessels(), world.vessel(removed.pieces[0]).unwrap().root),
        (&removed.pieces[..], decoupler)
    );
    assert!(world.vessel(vessel).is_err() && world.status(engine).is_err());
    assert_eq!(world.container(tanks[1]).unwrap().stored, 5.0);
    assert_eq!(world.remove_vessel(removed.pieces[0]).unwrap().contents, [(fuel, 5.0)]);
    assert!(world.vessels().is_empty() && world.container(tanks[1]).is_err());
}

#[test]
fn scheduled_actions_run_on_their_ticks_in_given_order() {
    let mut fixture = Fixture::new();
    let (world, guest) = (&mut fixture.world, fixture.vessel);
    world.set_active(fixture.engine, false).unwrap();
    let (station, port) = world.add_vessel(&PartDef::default()).unwrap();
    world.schedule(0.2, Action::Undock { part: port }).unwrap();
    world
        .schedule(
            0.104,
            Action::Dock { host_part: port, guest_part: fixture.core, pose: QUARTER_TURN },
        )
        .unwrap();
    world.schedule(0.096, Action::Stage { target: Target::Vessel(station), stage: 1 }).unwrap();
    let events = fixture.run_ticks(20);
    let piece = fixture.world.part_place(fixture.booster).unwrap().vessel;
    let expected = [
        (5, EventKind::Merged { guest }),
        (5, EventKind::Staged { stage: 1 }),
        (5, EventKind::Split { piece }),
        (10, EventKind::Split { piece: guest }),
    ];
    assert_eq!(events, expected);
}

#[test]
fn remove_guest_root_makes_port_the_root() {
    let Fixture { mut world, core, booster, .. } = Fixture::new();
    let (station, port) = world.add_vessel(&PartDef::default()).unwrap();
    world.dock(port, booster, Pose::default()).unwrap();
    world.remove_part(core).unwrap();
    assert_eq!(world.dockings(station).unwrap().next().unwrap().guest_root, booster);
}

#[test]
fn scheduled_dock_or_undock_on_failure_emits_event() {
    let mut fixture = Fixture::new();
    let (host_part, part) = (fixture.core, fixture.booster);
    let dock = Action::Dock { host_part, guest_part: part, pose: Pose::default() };
    fixture.world.schedule(0.02, dock).unwrap();
    fixture.world.schedule(0.04, Action::Undock { part }).unwrap();
    let expected = [(1, EventKind::NotDocked { part }), (2, EventKind::NotUndocked { part })];
    assert_eq!(fixture.run_ticks(3), expected);
}
