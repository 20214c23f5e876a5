//! Shade from other vessels and from static shapes.

use crate::fixture::*;
use ullage_engine::*;

fn build_occluder_above(body: OccluderBody, x: f64) -> [Occluder; 1] {
    [Occluder { body, pose: Pose::at([x, 5.0, 0.0]) }]
}

#[test]
fn shape_occluder_shades_only_its_vessel() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    let other = PanelFixture::add_to(&mut world)?;
    let body = OccluderBody::Shape { shape: PLATE, scale: [0.5, 1.0, 3.0] };
    world.set_occluders(fixture.vessel, &build_occluder_above(body, -2.0))?;
    assert_area(fixture.tick(&mut world)?, 2.0);
    assert_area(other.tick(&mut world)?, 4.0);
    let set_same_occluders = |world: &mut World| {
        world
            .set_occluders(fixture.vessel, &build_occluder_above(body, -2.0))
            .and_then(|()| world.tick())
    };
    assert_eq!(count_casts(&mut world, set_same_occluders)?, 0);
    world.set_occluders(fixture.vessel, &build_occluder_above(body, -0.9))?;
    assert_area(world.exposure(fixture.panel, SUN)?.area, 0.2);
    assert_eq!(
        world.occluders(fixture.vessel)?.collect::<Vec<_>>(),
        build_occluder_above(body, -0.9)
    );
    world.set_occluders(fixture.vessel, &[])?;
    assert_area(fixture.tick(&mut world)?, 4.0);
    Ok(())
}

#[test]
fn vessel_occluder_follows_moves_staging_and_removal() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    let other = PanelFixture::add_to(&mut world)?;
    // Its two plates cover x from -7 to -1.
    world.set_occluders(
        fixture.vessel,
        &build_occluder_above(OccluderBody::Vessel(other.vessel), -5.0),
    )?;
    world.set_occluders(
        other.vessel,
        &build_occluder_above(OccluderBody::Vessel(fixture.vessel), 50.0),
    )?;
    assert_area(fixture.tick(&mut world)?, 2.0);
    assert_eq!(count_casts(&mut world, World::tick)?, 0);
    world.set_collider_pose(other.shade_collider, Pose::at([0.5, 0.0, 0.0]))?;
    assert_area(fixture.tick(&mut world)?, 1.0);
    assert_area(world.estimate_area(fixture.shade, UP)?.0, 8.0);
    world.fire_stage(other.vessel, 0)?;
    assert_area(fixture.tick(&mut world)?, 4.0);
    world.add_collider(other.panel, &ColliderDef::new(Shape::Sphere { radius: 20.0 }))?;
    assert_area(fixture.tick(&mut world)?, 0.0);
    assert_area(world.estimate_area(fixture.shade, UP)?.0, 0.0);
    world.remove_vessel(other.vessel)?;
    assert_area(fixture.tick(&mut world)?, 4.0);
    assert_eq!(world.occluders(fixture.vessel)?.len(), 0);
    Ok(())
}

#[test]
fn dock_with_occluding_vessel_shades_from_docked_pose() -> Result<()> {
    let (mut world, host) = PanelFixture::build_world()?;
    let guest = PanelFixture::add_to(&mut world)?;
    world.set_occluders(
        host.vessel,
        &build_occluder_above(OccluderBody::Vessel(guest.vessel), -3.0),
    )?;
    world.set_occluders(
        guest.vessel,
        &build_occluder_above(OccluderBody::Vessel(host.vessel), -3.0),
    )?;
    assert_area(host.tick(&mut world)?, 0.0);
    world.dock(host.panel, guest.panel, Pose::at([-5.0, 5.0, 0.0]))?;
    assert_area(host.tick(&mut world)?, 2.0);
    world.undock(guest.panel)?;
    assert_area(host.tick(&mut world)?, 4.0);
    assert_area(guest.tick(&mut world)?, 4.0);
    Ok(())
}
