//! Named directions: when they are cast, and what commands and hosts read.

use crate::fixture::*;
use crate::support::{list_thread_setups, read_stored_amounts};
use ullage_bench_data::vessels::{GeneratorResources, VesselConfig, add_station};
use ullage_engine::*;

#[test]
fn tick_with_shaded_panel_produces_less() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    assert_area(fixture.tick(&mut world)?, 4.0);
    let centre = world.exposure(fixture.panel, SUN)?.centre.unwrap();
    assert!((centre[0] + 1.0).abs() < 0.1 && (centre[1] - 0.01).abs() < 1e-3, "{centre:?}");
    world.set_collider_enabled(fixture.shade_collider, false)?;
    assert_area(fixture.tick(&mut world)?, 8.0);
    world.set_collider_enabled(fixture.shade_collider, true)?;
    world.set_collider_pose(fixture.shade_collider, Pose::at([-1.0, 0.0, 0.0]))?;
    assert_area(fixture.tick(&mut world)?, 2.0);
    world.set_collider_scale(fixture.shade_collider, [2.0; 3])?;
    assert_area(fixture.tick(&mut world)?, 0.0);
    assert_eq!(world.exposure(fixture.panel, SUN)?.centre, None);
    world.set_part_pose(fixture.shade, Pose::at([20.0, 1.0, 0.0]))?;
    assert_area(fixture.tick(&mut world)?, 8.0);
    world.set_part_pose(fixture.shade, Pose::at([0.0, 1.0, 0.0]))?;
    world.set_direction(fixture.vessel, SUN, [0.0, -3.0, 0.0])?;
    assert_area(fixture.tick(&mut world)?, 8.0);
    world.set_direction(fixture.vessel, SUN, UP)?;
    assert_area(fixture.tick(&mut world)?, 0.0);
    world.remove_collider(fixture.shade_collider)?;
    assert_area(fixture.tick(&mut world)?, 8.0);
    Ok(())
}

#[test]
fn cast_is_cached_until_rounded_direction_or_vessel_changes() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    let mut after = |edit: &dyn Fn(&mut World) -> Result<()>| {
        count_casts(&mut world, |world| {
            edit(world)?;
            world.tick()?;
            world.exposure(fixture.panel, SUN).map(drop)
        })
    };
    assert_eq!(after(&|_| Ok(()))?, 1);
    assert_eq!(after(&|_| Ok(()))?, 0);
    assert_eq!(after(&|world| world.set_direction(fixture.vessel, SUN, [4e-4, 1.0, 0.0]))?, 0);
    assert_eq!(after(&|world| world.set_direction(fixture.vessel, SUN, [6e-4, 1.0, 0.0]))?, 1);
    assert_eq!(after(&|world| world.set_direction(fixture.vessel, DirectionKey(7), UP))?, 0);
    assert_eq!(
        after(&|world| world.set_collider_pose(fixture.shade_collider, Pose::default()))?,
        0
    );
    assert_eq!(after(&|world| world.set_part_priority(fixture.panel, 3))?, 0);
    assert_eq!(after(&|world| world.invalidate_exposure(fixture.vessel))?, 1);
    assert_eq!(
        after(&|world| world.remove_direction(fixture.vessel, DirectionKey(7)).map(drop))?,
        0
    );
    Ok(())
}

#[test]
fn exposure_with_any_part_selection_gives_same_bits() -> Result<()> {
    for sampling in [Sampling::Adaptive, Sampling::GRID] {
        let (mut world, vessel) = build_station(120, 2)?;
        update_settings(&mut world, vessel, |settings| settings.sampling = sampling)?;
        world.set_direction(vessel, SUN, [0.3, 0.5, -0.8])?;
        let parts = world.parts(vessel)?.to_vec();
        let alone =
            parts.iter().map(|&part| world.exposure(part, SUN)).collect::<Result<Vec<_>>>()?;
        assert!(alone.iter().filter(|reading| reading.area > 0.0).count() > 40);

        let mut together = vec![Reading::default(); parts.len()];
        world.invalidate_exposure(vessel)?;
        world.exposures(vessel, SUN, &mut together)?;
        assert_eq!(alone, together);
        world.exposures_of(&[parts[7], parts[3]], SUN, &mut together[..2])?;
        assert_eq!(together[..2], [alone[7], alone[3]]);

        // A loop over the parts that were read before costs one cast.
        world.invalidate_exposure(vessel)?;
        let read_each_part = |world: &mut World| {
            parts.iter().try_for_each(|&part| world.exposure(part, SUN).map(drop))
        };
        assert_eq!(count_casts(&mut world, read_each_part)?, 1);

        let mut direct = vec![PartArea::default(); parts.len()];
        world.cast(vessel, [310.0, 517.0, -828.0], &mut direct)?;
        for (named, direct) in alone.iter().zip(direct) {
            assert!((named.area - direct.area).abs() <= 1e-3 * named.area, "{named:?} {direct:?}");
        }
    }
    Ok(())
}

#[test]
fn cast_on_part_without_colliders_reports_no_area() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    world.add_part(fixture.panel, &PartDef::default())?;
    world.add_collider(fixture.panel, &ColliderDef::new(Shape::Sphere { radius: 0.1 }))?;
    let mut areas = [PartArea::default(); 3];
    world.cast(fixture.vessel, UP, &mut areas)?;
    assert_eq!(areas.map(|part| part.colliders), [2, 1, 0]);
    assert_eq!(areas[2], PartArea::default());

    let pixels = world.exposure_image(fixture.vessel, UP, 64)?;
    let count_pixels =
        |part| pixels.iter().flatten().filter(|pixel| pixel.part == part).count() as f64;
    assert!((count_pixels(1) / count_pixels(0) - 2.0).abs() < 0.3 && count_pixels(2) == 0.0);

    let (empty_vessel, root) = world.add_vessel(&PartDef::default())?;
    world.set_direction(empty_vessel, SUN, UP)?;
    assert_eq!(world.exposure(root, SUN)?, Reading::default());
    assert_eq!(world.estimate_area(root, UP)?.0, 0.0);
    assert_eq!(world.exposure_image(empty_vessel, UP, 2)?, [None; 4]);
    Ok(())
}

#[test]
fn moves_within_tolerance_accumulate_from_last_invalidation() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    update_settings(&mut world, fixture.vessel, |settings| settings.tolerance = 0.5)?;
    world.tick()?;
    let mut move_and_count_casts = |pose| {
        count_casts(&mut world, |world| {
            world.set_collider_pose(fixture.shade_collider, pose)?;
            world.tick()
        })
    };
    for (x, expected) in [(0.4, 0), (-0.4, 0), (0.3, 0), (0.6, 1), (0.9, 0), (1.2, 1)] {
        assert_eq!(move_and_count_casts(Pose::at([x, 0.0, 0.0]))?, expected, "at {x}");
    }
    // The plate's corners are 2.24 m from its middle.
    for (radians, expected) in [(0.2_f64, 0), (0.24, 1)] {
        let rotation = [0.0, (radians / 2.0).sin(), 0.0, (radians / 2.0).cos()];
        assert_eq!(move_and_count_casts(Pose { position: [1.2, 0.0, 0.0], rotation })?, expected);
    }
    Ok(())
}

#[test]
fn tick_with_cast_limit_serves_oldest_first() -> Result<()> {
    let mut world = World::new();
    set_cast_limit(&mut world, 2)?;
    let fixtures = [(); 5].map(|()| PanelFixture::add_to(&mut world).unwrap());
    world.tick()?;
    let never_cast = Freshness { out_of_date: true, age: f64::INFINITY };
    assert_eq!(
        world.exposure(fixtures[4].panel, SUN)?,
        Reading { freshness: never_cast, ..Reading::default() }
    );
    for tick in 1..30 {
        for fixture in fixtures {
            world.set_direction(
                fixture.vessel,
                SUN,
                compute_orbit_direction(0.002 * f64::from(tick)),
            )?;
        }
        assert_eq!(count_casts(&mut world, World::tick)?, 2);
        let readings = fixtures.map(|fixture| world.exposure(fixture.panel, SUN).unwrap());
        assert_eq!(readings.iter().filter(|reading| reading.freshness.out_of_date).count(), 3);
        for Reading { area, freshness, .. } in readings.into_iter().filter(|_| tick > 2) {
            assert_area(area, 4.0);
            assert!(freshness.age < 0.081 && freshness.out_of_date == (freshness.age > 0.0));
        }
    }
    assert_eq!(count_casts(&mut world, |world| (0..5).try_for_each(|_| world.tick()))?, 3);
    assert_eq!(world.casts_left(), Some(2));
    Ok(())
}

#[test]
fn exposure_read_before_limit_or_tolerance_does_not_affect_later_reads() -> Result<()> {
    for capped in [true, false] {
        let [read, unread] = [true, false].map(|read| -> Result<_> {
            let (mut world, fixture) = PanelFixture::build_world()?;
            let other = PanelFixture::add_to(&mut world)?;
            if read {
                world.exposure(fixture.shade, SUN)?;
                world.exposure(other.panel, SUN)?;
            }
            match capped {
                true => set_cast_limit(&mut world, 1)?,
                false => update_settings(&mut world, fixture.vessel, |settings| {
                    settings.tolerance = 2.0
                })?,
            }
            world.set_direction(fixture.vessel, SUN, compute_orbit_direction(0.01))?;
            world.set_direction(other.vessel, SUN, compute_orbit_direction(0.01))?;
            world.exposure(fixture.panel, SUN)?;
            world.set_collider_pose(fixture.shade_collider, Pose::at([1.0, 0.0, 0.0]))?;
            let readings = [world.exposure(fixture.shade, SUN)?, world.exposure(other.panel, SUN)?];
            assert_area(readings[1].area, 4.0);
            Ok(readings)
        });
        assert_eq!(read?, unread?);
    }
    Ok(())
}

#[test]
fn restore_exposure_memory_with_huge_area_succeeds() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    world.add_collider(fixture.panel, &ColliderDef::new(Shape::Sphere { radius: 1e20 }))?;
    set_cast_limit(&mut world, 1)?;
    let memory = world.exposure_memory(fixture.vessel)?;
    assert!(memory.areas[0].area > MAX_NUMBER);
    world.restore_exposure_memory(fixture.vessel, &memory)
}

#[test]
fn tick_fleet_on_any_threads_gives_same_bits() -> Result<()> {
    let mut outcomes = Vec::new();
    for set_up_threads in list_thread_setups() {
        let mut world = World::new();
        set_up_threads(&mut world)?;
        let supplies = GeneratorResources::add_to(&mut world)?;
        for seed in 0..24 {
            add_station(&mut world, &supplies, VesselConfig::new(40, seed))?;
        }
        for tick in 0..4 {
            for vessel in world.vessels().to_vec() {
                world.set_direction(vessel, SUN, compute_orbit_direction(tick.into()))?;
            }
            assert_eq!(count_casts(&mut world, World::tick)?, 24);
        }
        outcomes.push(read_stored_amounts(&mut world)?);
    }
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
    Ok(())
}

/// Builds three probes under a cap and a tolerance, posed as they are at the end of `tick`.
fn build_moving_fixtures(tick: u32) -> Result<(World, [PanelFixture; 3])> {
    let mut world = World::new();
    let fixtures = [(); 3].map(|()| PanelFixture::add_to(&mut world).unwrap());
    set_cast_limit(&mut world, 1)?;
    for fixture in fixtures {
        update_settings(&mut world, fixture.vessel, |settings| settings.tolerance = 0.45)?;
    }
    move_fixtures(&mut world, fixtures, tick)?;
    Ok((world, fixtures))
}

fn move_fixtures(world: &mut World, fixtures: [PanelFixture; 3], tick: u32) -> Result<()> {
    let x = f64::from(tick);
    world.set_collider_pose(fixtures[0].shade_collider, Pose::at([0.06 * x, 0.0, 0.0]))?;
    world.set_direction(
        fixtures[1].vessel,
        SUN,
        compute_orbit_direction(0.05 * f64::from(tick / 2)),
    )?;
    let body = OccluderBody::Shape { shape: PLATE, scale: [1.0; 3] };
    world.set_occluders(
        fixtures[2].vessel,
        &[Occluder { body, pose: Pose::at([-0.1 * x, 3.0, 0.0]) }],
    )
}

#[test]
fn restore_exposure_memory_in_rebuilt_world_gives_same_bits() -> Result<()> {
    let run = |world: &mut World, fixtures, ticks: std::ops::Range<u32>| {
        ticks
            .into_iter()
            .try_for_each(|tick| move_fixtures(world, fixtures, tick).and_then(|()| world.tick()))
    };
    for saved_at in 1..12 {
        let (mut world, fixtures) = build_moving_fixtures(0)?;
        run(&mut world, fixtures, 0..saved_at)?;
        let [with_memory, without_memory] = [true, false].map(|restore_memory| -> Result<_> {
            let (mut loaded, loaded_fixtures) = build_moving_fixtures(saved_at - 1)?;
            loaded.set_clock(world.clock())?;
            for (fixture, loaded_fixture) in fixtures.into_iter().zip(loaded_fixtures) {
                loaded
                    .set_stored(loaded_fixture.battery, world.container(fixture.battery)?.stored)?;
                let mut memory = world.exposure_memory(fixture.vessel)?;
                memory.areas.iter_mut().for_each(|area| area.part = loaded_fixture.panel);
                memory
                    .collider_anchors
                    .iter_mut()
                    .for_each(|anchor| anchor.0 = loaded_fixture.shade_collider);
                if restore_memory {
                    loaded.restore_exposure_memory(loaded_fixture.vessel, &memory)?;
                }
            }
            run(&mut loaded, loaded_fixtures, saved_at..30)?;
            read_stored_amounts(&mut loaded)
        });
        run(&mut world, fixtures, saved_at..30)?;
        assert_eq!(with_memory?, read_stored_amounts(&mut world)?, "saved at {saved_at}");
        assert_ne!(without_memory?, read_stored_amounts(&mut world)?);
    }
    let (mut world, fixture) = PanelFixture::build_world()?;
    world.tick()?;
    assert_eq!(world.exposure_memory(fixture.vessel)?, ExposureMemory::default());
    Ok(())
}
