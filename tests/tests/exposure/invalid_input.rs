//! Invalid calls are rejected with their cause, and change nothing.

use crate::fixture::*;
use std::fmt::Debug;
use ullage_engine::*;

#[track_caller]
fn assert_rejected(result: Result<impl Debug>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not name {cause:?}");
}

#[test]
fn call_with_invalid_argument_fails_and_changes_nothing() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    let PanelFixture { vessel, panel, shade_collider, .. } = fixture;
    let other = PanelFixture::add_to(&mut world)?;
    let foreign = World::new().add_mesh(Mesh::default())?;
    world.tick()?;
    let (before, memory) = (world.cast_count(), world.memory());

    let (areas, direct) = (&mut [0.0; 2], &mut [PartArea::default(); 2]);
    for (toward, cause) in
        [([0.0; 3], "zero"), ([1.0, f64::NAN, 0.0], "finite"), ([f64::INFINITY; 3], "finite")]
    {
        assert_rejected(world.set_direction(vessel, SUN, toward), cause);
        assert_rejected(world.cast(vessel, toward, direct), cause);
        assert_rejected(world.estimate_area(panel, toward), cause);
        assert_rejected(world.estimate_areas(vessel, toward, areas), cause);
        assert_rejected(world.exposure_image(vessel, toward, 8), cause);
    }
    assert_rejected(world.cast(vessel, UP, &mut direct[..1]), "2 are needed");
    assert_rejected(world.estimate_areas(vessel, UP, &mut []), "2 are needed");
    assert_rejected(world.table_entries(vessel, 0, &mut []), "2 are needed");
    assert_rejected(world.exposures(vessel, SUN, &mut []), "2 are needed");
    assert_rejected(
        world.exposures_of(&[panel, other.panel], SUN, &mut [Reading::default(); 2]),
        "one vessel",
    );
    assert_rejected(world.exposure(panel, DirectionKey(1)), "no direction");
    assert_rejected(world.remove_direction(vessel, SUN), "per_area_toward");
    assert_rejected(world.table_direction(vessel, 2000), "table's direction");
    assert_rejected(world.exposure_image(vessel, UP, 0), "pixel");
    assert_rejected(world.exposure_image(vessel, UP, MAX_IMAGE_SIDE + 1), "limit is 8192");

    let plate = ColliderDef::new(PLATE);
    let zero_rotation = Pose { position: [0.0; 3], rotation: [0.0; 4] };
    for (def, cause) in [
        (ColliderDef::new(Shape::Sphere { radius: -1.0 }), "radius"),
        (ColliderDef::new(Shape::Mesh { mesh: foreign, convex: false }), "no such mesh"),
        (ColliderDef::new(Shape::Mesh { mesh: MeshId::default(), convex: true }), "no such mesh"),
        (ColliderDef { scale: [1.0, 0.0, 1.0], ..plate }, "scale"),
        (ColliderDef { pose: zero_rotation, ..plate }, "rotation"),
    ] {
        assert_rejected(world.add_collider(panel, &def), cause);
        let body = OccluderBody::Shape { shape: def.shape, scale: def.scale };
        assert_rejected(world.set_occluders(vessel, &[Occluder { body, pose: def.pose }]), cause);
    }
    assert_rejected(world.set_collider_pose(shade_collider, Pose::at([f64::NAN; 3])), "position");
    assert_rejected(world.set_collider_scale(shade_collider, [f64::NAN; 3]), "scale");
    assert_rejected(world.set_collider_enabled(ColliderId::default(), false), "no such collider");
    for (occluding_vessel, cause) in
        [(vessel, "its own occluder"), (VesselId::default(), "no such vessel")]
    {
        let occluder =
            Occluder { body: OccluderBody::Vessel(occluding_vessel), pose: Pose::default() };
        assert_rejected(world.set_occluders(vessel, &[occluder]), cause);
    }

    assert_rejected(
        update_settings(&mut world, vessel, |settings| settings.table_directions = 501),
        "even",
    );
    assert_rejected(
        update_settings(&mut world, vessel, |settings| settings.table_directions = 4),
        "at least 6",
    );
    assert_rejected(
        update_settings(&mut world, vessel, |settings| settings.table_directions = u32::MAX),
        "limit is 65536",
    );
    assert_rejected(
        update_settings(&mut world, vessel, |settings| settings.tolerance = -1.0),
        "tolerance",
    );
    assert_rejected(
        update_settings(&mut world, vessel, |settings| settings.recast_interval = f64::NAN),
        "interval",
    );
    assert_rejected(set_cast_limit(&mut world, 0), "at least 1");
    assert_rejected(
        world.set_cast_policy(&CastPolicy { others_share: 1.5, ..CastPolicy::default() }),
        "share",
    );
    let collider_anchors = vec![(other.shade_collider, Pose::default())];
    let foreign_memory = ExposureMemory { collider_anchors, ..ExposureMemory::default() };
    assert_rejected(world.restore_exposure_memory(vessel, &foreign_memory), "in its vessel");

    assert_area(fixture.tick(&mut world)?, 4.0);
    assert_eq!((world.cast_count(), world.memory()), (before, memory));
    assert_eq!(world.collider(shade_collider)?, plate);
    Ok(())
}

#[test]
fn call_past_limit_names_limit() -> Result<()> {
    let (mut world, host) = PanelFixture::build_world()?;
    let guest = PanelFixture::add_to(&mut world)?;
    for key in 1..MAX_NAMED_DIRECTIONS as u32 {
        world.set_direction(host.vessel, DirectionKey(key), UP)?;
    }
    assert_rejected(world.set_direction(host.vessel, DirectionKey(99), UP), "named directions");
    world.set_direction(guest.vessel, DirectionKey(99), UP)?;
    assert_rejected(world.dock(host.panel, guest.panel, Pose::default()), "named directions");

    for _ in 2..MAX_ROWS {
        world.add_collider(guest.panel, &ColliderDef::new(PLATE))?;
    }
    assert_rejected(
        world.add_collider(guest.panel, &ColliderDef::new(PLATE)),
        "colliders in one vessel",
    );
    world.remove_collider(guest.shade_collider)?;
    world.add_collider(guest.panel, &ColliderDef::new(PLATE))?;

    let (mut world, vessel) = build_station(9000, 1)?;
    update_settings(&mut world, vessel, |settings| {
        settings.table_directions = MAX_TABLE_DIRECTIONS
    })?;
    assert_rejected(world.keep_table(vessel), "parts × directions");
    update_settings(&mut world, vessel, |settings| settings.table_directions = 2000)?;
    world.prepare()?;
    world.set_memory_ceiling(Some(world.memory().reserved));
    assert_rejected(world.keep_table(vessel), "ceiling");
    assert!(!world.has_table(vessel)?);
    world.tick()
}
