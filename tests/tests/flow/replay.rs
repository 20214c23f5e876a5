//! The schedule and the events across edits, removals and snapshots.

use crate::fixture::Fixture;
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;

#[test]
fn restore_after_fire_stage_replays_its_events_once() -> Result<()> {
    let mut fixture = Fixture::new();
    fixture.run_ticks(1);
    fixture.world.fire_stage(fixture.vessel, 1)?;
    let snapshot = fixture.world.snapshot()?;
    let expected = fixture.run_ticks(20);
    let staged = expected.iter().filter(|(_, kind)| *kind == EventKind::Staged { stage: 1 });
    assert_eq!(staged.count(), 1);
    assert_eq!(count_allocations(|| fixture.world.restore(&snapshot).unwrap()), 0);
    assert_eq!(fixture.run_ticks(20), expected);
    Ok(())
}

#[test]
fn restore_after_tick_does_not_list_its_events_again() -> Result<()> {
    let mut fixture = Fixture::new();
    fixture.world.fire_stage(fixture.vessel, 1)?;
    assert_eq!(fixture.run_ticks(1).len(), 2);
    let snapshot = fixture.world.snapshot()?;
    fixture.world.restore(&snapshot)?;
    assert_eq!(fixture.run_ticks(1), []);
    Ok(())
}

#[test]
fn removal_drops_scheduled_actions_of_vessel_part_and_guest() -> Result<()> {
    let Fixture { mut world, vessel, core, booster, .. } = Fixture::new();
    let (other, other_root) = world.add_vessel(&PartDef::default())?;
    let (guest, guest_root) = world.add_vessel(&PartDef::default())?;
    world.dock(booster, guest_root, Pose::default())?;
    let make_stage = |target| Action::Stage { target, stage: 0 };
    let kept = make_stage(Target::Vessel(other));
    for action in [
        make_stage(Target::Vessel(guest)),
        Action::Undock { part: booster },
        make_stage(Target::Vessel(vessel)),
        make_stage(Target::Holding(core)),
        Action::Dock { host_part: other_root, guest_part: core, pose: Pose::default() },
        kept,
    ] {
        world.schedule(10.0, action)?;
    }
    world.remove_part(booster)?;
    assert_eq!(world.scheduled().count(), 4);
    world.remove_vessel(vessel)?;
    assert_eq!(world.scheduled().collect::<Vec<_>>(), [(10.0, kept)]);
    Ok(())
}

#[test]
fn ticks_after_first_with_edit_and_scheduled_stage_allocate_nothing() -> Result<()> {
    let Fixture { mut world, vessel, booster, fuel, .. } = Fixture::new();
    world.schedule(0.2, Action::Stage { target: Target::Vessel(vessel), stage: 1 })?;
    world.tick()?;
    for _ in 0..3000 {
        let part = world.add_part(booster, &PartDef::default())?;
        world.add_container(part, &ContainerDef::full(fuel, 1.0))?;
    }
    world.tick()?;
    assert_eq!(count_allocations(|| (0..20).for_each(|_| world.tick().unwrap())), 0);
    assert_eq!(world.vessels().len(), 2);
    Ok(())
}
