//! After any edits, cached and in-place results equal those of a full rebuild and cast.

use crate::fixture::*;
use crate::support::read_stored_amounts;
use fastrand::Rng;
use ullage_engine::*;

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> Option<T> {
    rng.choice(items).copied()
}

fn draw_nearby_pose(rng: &mut Rng) -> Pose {
    let position = [(); 3].map(|()| 5.0 * (rng.f64() - 0.5));
    Pose { position, rotation: [(); 4].map(|()| rng.f64() - 0.5) }
}

fn add_fixture(world: &mut World) -> Result<()> {
    let vessel = PanelFixture::add_to(world)?.vessel;
    update_settings(world, vessel, |settings| {
        (settings.sampling, settings.table_directions) = (Sampling::GRID, 6)
    })
}

fn apply_random_edit(world: &mut World, rng: &mut Rng) -> Result<()> {
    let Some(vessel) = pick(rng, world.vessels()) else { return add_fixture(world) };
    let other = pick(rng, world.vessels()).unwrap();
    let part = pick(rng, world.parts(vessel)?).unwrap();
    let collider = pick(rng, world.colliders(vessel)?);
    let capsule = Shape::Capsule { radius: 0.7, height: 1.0 };
    match (rng.u8(..17), collider) {
        (0, Some(collider)) => world.set_collider_pose(collider, draw_nearby_pose(rng)),
        (1, Some(collider)) => world.set_collider_enabled(collider, rng.bool()),
        (2, Some(collider)) => world.set_collider_scale(collider, [0.5 + rng.f64(); 3]),
        (3, Some(collider)) => world.remove_collider(collider).map(drop),
        (4, _) => world.set_part_pose(part, draw_nearby_pose(rng)),
        (5, _) => world.set_direction(
            vessel,
            DirectionKey(rng.u32(..2)),
            compute_orbit_direction(rng.f64()),
        ),
        (6, _) => world.fire_stage(vessel, 0).map(drop),
        (7, _) if other != vessel => {
            let guest = pick(rng, world.parts(other)?).unwrap();
            world.dock(part, guest, draw_nearby_pose(rng))
        }
        (8, _) => {
            let docked: Vec<_> = world.dockings(vessel)?.map(|dock| dock.guest_part).collect();
            let once = |part: &PartId| docked.iter().filter(|other| *other == part).count() == 1;
            pick(rng, &docked).filter(once).map_or(Ok(()), |part| world.undock(part).map(drop))
        }
        (9, _) if other != vessel => {
            let bodies = [
                OccluderBody::Vessel(other),
                OccluderBody::Shape { shape: capsule, scale: [1.0; 3] },
            ];
            world.set_occluders(
                vessel,
                &bodies.map(|body| Occluder { body, pose: draw_nearby_pose(rng) }),
            )
        }
        (10 | 11, _) => {
            let moved = |occluder| Occluder { pose: draw_nearby_pose(rng), ..occluder };
            let occluders: Vec<_> = world.occluders(vessel)?.map(moved).collect();
            world.set_occluders(vessel, &occluders)
        }
        (12, _) => world.remove_part(part).map(drop),
        (13, _) if world.vessels().len() < 5 => add_fixture(world),
        (14, _) => world.cast_ahead(Budget::Directions(4)).map(drop),
        (15, _) => world.tick(),
        _ => world
            .add_collider(
                part,
                &ColliderDef { pose: draw_nearby_pose(rng), ..ColliderDef::new(capsule) },
            )
            .map(drop),
    }
}

/// What a tick makes, and every part's area by named direction and by table.
fn collect_results(world: &mut World) -> Result<(Vec<f64>, Vec<Reading>, Vec<f64>)> {
    world.tick()?;
    let (mut readings, mut estimates) = (Vec::new(), Vec::new());
    for vessel in world.vessels().to_vec() {
        for part in world.parts(vessel)?.to_vec() {
            readings.push(world.exposure(part, SUN)?);
            estimates.push(world.estimate_area(part, UP)?.0);
        }
    }
    Ok((read_stored_amounts(world)?, readings, estimates))
}

#[test]
fn cached_areas_after_random_edits_match_recomputed_areas() -> Result<()> {
    let mut lit_count = 0;
    for seed in 0..20 {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        (0..3).try_for_each(|_| add_fixture(&mut world))?;
        for step in 0..60 {
            (0..rng.u8(1..4)).try_for_each(|_| apply_random_edit(&mut world, &mut rng))?;
            let before = world.snapshot()?;
            for vessel in world.vessels().to_vec() {
                let occluders: Vec<_> = world.occluders(vessel)?.collect();
                world.set_occluders(vessel, &[])?;
                world.set_occluders(vessel, &occluders)?;
                world.drop_table(vessel)?;
                update_settings(&mut world, vessel, |settings| settings.tolerance = 1.0)?;
            }
            let expected = collect_results(&mut world)?;
            world.restore(&before)?;
            assert_eq!(collect_results(&mut world)?, expected, "seed {seed}, step {step}");
            lit_count += expected.1.iter().filter(|reading| reading.area > 0.0).count();
        }
    }
    assert!(lit_count > 2500, "{lit_count}");
    Ok(())
}
