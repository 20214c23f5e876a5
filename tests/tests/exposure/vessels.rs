//! Colliders, directions and meshes through staging, docking and restoring.

use crate::fixture::*;
use crate::support::read_stored_amounts;
use std::f64::consts::FRAC_1_SQRT_2;
use ullage_engine::*;

#[test]
fn fire_stage_moves_colliders_and_copies_directions_and_settings() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    let battery = add_solar_request(&mut world, fixture.shade, ResourceId(0))?;
    update_settings(&mut world, fixture.vessel, |settings| settings.sampling = Sampling::GRID)?;
    assert_area(world.estimate_area(fixture.panel, UP)?.0, 4.0);
    let piece = world.fire_stage(fixture.vessel, 0)?[0];
    assert_area(fixture.tick(&mut world)?, 8.0);
    assert_area(tick_and_measure_area(&mut world, battery)?, 8.0);
    assert_area(world.estimate_area(fixture.panel, UP)?.0, 8.0);
    assert_eq!(world.colliders(piece)?, [fixture.shade_collider]);
    assert_eq!(world.exposure_settings(piece)?.sampling, Sampling::GRID);
    assert!(!world.has_table(piece)?);

    world.set_direction(piece, SUN, [0.0, 0.5, 0.75_f64.sqrt()])?;
    assert_area(tick_and_measure_area(&mut world, battery)?, 4.0);
    assert_eq!(world.direction(fixture.vessel, SUN)?, UP);
    world.remove_part(fixture.shade)?;
    assert!(world.collider(fixture.shade_collider).is_err());
    Ok(())
}

#[test]
fn fire_stage_with_cast_limit_keeps_last_areas() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    let battery = add_solar_request(&mut world, fixture.shade, ResourceId(0))?;
    set_cast_limit(&mut world, 1)?;
    world.tick()?;
    world.fire_stage(fixture.vessel, 0)?;
    assert_area(tick_and_measure_area(&mut world, battery)?, 8.0);
    assert!(world.exposure(fixture.shade, SUN)?.freshness.out_of_date);
    Ok(())
}

#[test]
fn dock_and_undock_transform_colliders_and_directions() -> Result<()> {
    const AIR: DirectionKey = DirectionKey(9);
    let (mut world, host) = PanelFixture::build_world()?;
    let guest = PanelFixture::add_to(&mut world)?;
    world.set_direction(guest.vessel, AIR, UP)?;
    world.keep_table(guest.vessel)?;
    assert_area(guest.tick(&mut world)?, 4.0);

    // A quarter turn about z stands the guest's plates on edge, facing -x.
    let rotation = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
    world.dock(host.panel, guest.panel, Pose { position: [0.0, 0.0, 9.0], rotation })?;
    assert_area(guest.tick(&mut world)?, 0.04);
    assert_area(host.tick(&mut world)?, 4.0);
    assert_area(world.exposure(guest.panel, AIR)?.area, 4.0);
    assert!((world.direction(host.vessel, AIR)?[0] + 1.0).abs() < 1e-12);
    assert_eq!(world.cast_ahead(UNLIMITED_BUDGET)?, 0);

    world.set_direction(host.vessel, SUN, [1.0, 0.0, 0.0])?;
    world.undock(guest.panel)?;
    assert!((world.direction(guest.vessel, SUN)?[1] + 1.0).abs() < 1e-12);
    assert_area(guest.tick(&mut world)?, 8.0);
    assert_area(world.exposure(guest.panel, AIR)?.area, 4.0);
    assert_eq!(world.colliders(host.vessel)?.len(), 2);
    Ok(())
}

#[test]
fn restore_snapshot_repeats_results() -> Result<()> {
    let (mut world, vessel) = build_station(60, 4)?;
    update_settings(&mut world, vessel, |settings| {
        (settings.tolerance, settings.table_directions) = (0.2, 100)
    })?;
    let (panel, root) = (world.parts(vessel)?[1], world.parts(vessel)?[0]);
    world.set_decoupler_stage(panel, Some(0))?;
    world.schedule(0.1, Action::Stage { target: Target::Vessel(vessel), stage: 0 })?;
    set_cast_limit(&mut world, 2)?;
    world.tick()?;
    world.cast_table(vessel, Budget::Directions(30))?;
    let snapshot = world.snapshot()?;
    let [first, second] = [(); 2].map(|()| -> Result<_> {
        let mut history = Vec::new();
        for tick in 0..12 {
            world.set_part_pose(root, Pose::at([0.07 * f64::from(tick), 0.0, 0.0]))?;
            world.set_direction(vessel, SUN, compute_orbit_direction(f64::from(tick / 4)))?;
            world.tick()?;
            let estimate = world.estimate_area(root, compute_orbit_direction(tick.into()))?;
            history.push((
                estimate,
                world.cast_ahead(Budget::Directions(8))?,
                read_stored_amounts(&mut world)?,
            ));
        }
        assert_eq!(world.vessels().len(), 2);
        world.restore(&snapshot)?;
        Ok(history)
    });
    assert_eq!(first?, second?);
    Ok(())
}

#[test]
fn restore_after_mesh_removal_restores_mesh() -> Result<()> {
    let triangle =
        |side| Mesh::new(vec![[0.0; 3], [side, 0.0, 0.0], [0.0, 0.0, side]], vec![[0, 1, 2]]);
    let mut world = World::new();
    let (vessel, root) = world.add_vessel(&PartDef::default())?;
    world.set_direction(vessel, SUN, UP)?;
    let mesh = world.add_mesh(triangle(4.0)?)?;
    let collider =
        world.add_collider(root, &ColliderDef::new(Shape::Mesh { mesh, convex: false }))?;
    let snapshot = world.snapshot()?;
    assert!(world.remove_mesh(mesh).is_err());

    world.remove_collider(collider)?;
    assert_eq!(world.remove_mesh(mesh)?.triangles(), [[0, 1, 2]]);
    let later = world.add_mesh(triangle(1.0)?)?;
    assert!(world.mesh(mesh).is_err());
    let body =
        OccluderBody::Shape { shape: Shape::Mesh { mesh: later, convex: false }, scale: [1.0; 3] };
    world.set_occluders(vessel, &[Occluder { body, pose: Pose::default() }])?;
    world.add_mesh(triangle(2.0)?)?;
    assert_eq!(world.remove_unused_meshes()?, 1);
    assert_eq!(world.meshes().collect::<Vec<_>>(), [later]);

    world.restore(&snapshot)?;
    assert_area(world.exposure(root, SUN)?.area, 8.0);
    assert!(world.mesh(later).is_err());
    Ok(())
}
