//! Casts, look-ups, budgets and moves on a prepared world allocate nothing.

use crate::fixture::*;
use std::time::Duration;
use ullage_bench_data::counting::count_allocations;
use ullage_bench_data::vessels::Role;
use ullage_engine::*;

#[track_caller]
fn assert_no_allocations(context: &str, operation: impl FnOnce() -> Result<()>) {
    assert_eq!(count_allocations(|| operation().unwrap()), 0, "{context}");
}

#[test]
fn cast_on_prepared_world_allocates_nothing() -> Result<()> {
    for (count, sampling) in
        [(1000, Sampling::Adaptive), (10_000, Sampling::Adaptive), (10_000, Sampling::GRID)]
    {
        let (mut world, vessel) = build_station(count, 6)?;
        let occluding_fixture = PanelFixture::add_to(&mut world)?;
        let body = OccluderBody::Vessel(occluding_fixture.vessel);
        let build_occluders = |x| [Occluder { body, pose: Pose::at([x, 30.0, 0.0]) }];
        world.set_occluders(vessel, &build_occluders(0.0))?;
        update_settings(&mut world, vessel, |settings| settings.sampling = sampling)?;
        world.keep_table(vessel)?;
        let (parts, colliders) = (world.parts(vessel)?.to_vec(), world.colliders(vessel)?.to_vec());
        let (mut direct, mut areas) = (vec![PartArea::default(); count], vec![0.0; count]);
        let mut readings = vec![Reading::default(); count];
        world.prepare()?;
        let memory = world.memory();
        for round in [1.0, 2.0] {
            assert_no_allocations("a tick", || {
                world.set_direction(vessel, SUN, compute_orbit_direction(round))?;
                (0..2).try_for_each(|_| world.tick())
            });
            assert_no_allocations("a direct cast", || {
                world.cast(vessel, compute_orbit_direction(round), &mut direct)
            });
            assert_no_allocations("named directions", || {
                world.exposure(parts[5], SUN)?;
                world.exposures(vessel, SUN, &mut readings)
            });
            assert_no_allocations("estimates", || {
                world.estimate_area(parts[5], compute_orbit_direction(round))?;
                world.estimate_areas(vessel, compute_orbit_direction(round), &mut areas).map(drop)
            });
            assert_no_allocations("the budget", || {
                assert_eq!(world.cast_ahead(Budget::Directions(2))?, 2);
                world.cast_ahead(Budget::Time(Duration::from_micros(100))).map(drop)
            });
            assert_no_allocations("moves", || {
                world.set_part_pose(parts[1], Pose::at([900.0 * round, 0.0, 0.0]))?;
                world.set_collider_pose(colliders[7], Pose::at([0.0, round, 0.0]))?;
                world.set_collider_scale(colliders[8], [40.0 * round; 3])?;
                world.set_collider_enabled(colliders[9], round > 1.0)?;
                world.set_collider_pose(occluding_fixture.shade_collider, Pose::at([round; 3]))?;
                world.set_occluders(vessel, &build_occluders(round))?;
                world.tick()
            });
        }
        assert_eq!(world.memory(), memory);
        assert!(direct.iter().any(|part| part.area > 0.0) && areas.iter().any(|&area| area > 0.0));
    }
    Ok(())
}

#[test]
fn scheduled_staging_and_docking_with_panels_allocate_nothing() -> Result<()> {
    let (mut world, vessel) = build_station(400, 7)?;
    let parts = world.parts(vessel)?.to_vec();
    let is_truss = |part: &PartId| world.part(*part).unwrap().user_data == Role::Truss.user_data();
    let trusses: Vec<_> = parts.iter().copied().filter(is_truss).collect();
    for (&truss, stage) in trusses.iter().rev().step_by(5).zip([0, 1].into_iter().cycle()) {
        world.set_decoupler_stage(truss, Some(stage))?;
    }
    let [guest, shaded_fixture] =
        [PanelFixture::add_to(&mut world)?, PanelFixture::add_to(&mut world)?];
    world.set_direction(guest.vessel, DirectionKey(3), UP)?;
    let body = OccluderBody::Vessel(vessel);
    world.set_occluders(
        shaded_fixture.vessel,
        &[Occluder { body, pose: Pose::at([0.0, 99.0, 0.0]) }],
    )?;
    world.keep_table(vessel)?;
    let (target, pose) = (Target::Vessel(vessel), Pose::at([0.0, 0.0, 8.0]));
    world.schedule(0.04, Action::Dock { host_part: parts[0], guest_part: guest.panel, pose })?;
    world.schedule(0.08, Action::Stage { target, stage: 1 })?;
    world.schedule(0.12, Action::Undock { part: guest.panel })?;
    world.schedule(0.12, Action::Stage { target, stage: 0 })?;
    world.prepare()?;
    let mut readings = vec![Reading::default(); 402];
    for tick in 0..9 {
        assert_no_allocations(&format!("tick {tick}"), || {
            world.set_direction(vessel, SUN, compute_orbit_direction(tick.into()))?;
            world.tick()?;
            let count = world.parts(vessel)?.len();
            world.exposures(vessel, SUN, &mut readings[..count])?;
            world.cast_ahead(Budget::Directions(2)).map(drop)
        });
    }
    assert!(world.vessels().len() > 6);
    Ok(())
}
