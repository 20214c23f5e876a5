//! Forces, torques and view areas by named direction and by table.

use crate::fixture::*;
use glam::DVec3;
use ullage_bench_data::counting::count_allocations;
use ullage_engine::*;

const KEY: DirectionKey = DirectionKey(7);
const MIRROR: Reflectance = Reflectance { specular: 1.0, diffuse: 0.0 };

#[test]
fn named_load_is_cached_until_direction_or_reflectance_changes() -> Result<()> {
    let (mut world, PanelFixture { vessel, panel, .. }) = PanelFixture::build_world()?;
    world.set_direction(vessel, KEY, UP)?;
    let (absorbed, cast_count) = (world.part_loads(vessel, KEY)?[0], world.cast_count());
    assert_area(-absorbed.force[1], 4.0);
    let mut direct = [SurfaceLoad::default(); 2];
    let total = world.vessel_load(vessel, KEY)?;
    assert_eq!(world.cast_count(), cast_count);
    assert_eq!(world.cast_loads(vessel, UP, &mut direct)?, total);

    world.set_reflectance(panel, MIRROR)?;
    assert_area(-world.part_loads(vessel, KEY)?[0].force[1], 8.0);
    let allocation_count = count_allocations(|| {
        world.set_direction(vessel, KEY, [0.0, -1.0, 0.0]).unwrap();
        assert_area(world.part_loads(vessel, KEY).unwrap()[0].force[1], 16.0);
    });
    assert_eq!(allocation_count, 0);
    Ok(())
}

#[test]
fn load_table_matches_direct_casts_and_follows_reflectance() -> Result<()> {
    for sampling in [Sampling::Adaptive, Sampling::GRID] {
        let (mut world, vessel) = build_station(37, 5)?;
        update_settings(&mut world, vessel, |settings| {
            (settings.sampling, settings.table_directions) = (sampling, 14);
        })?;
        world.keep_load_table(vessel)?;
        let mut loads = [SurfaceLoad::default(); 37];
        for reflectance in [Reflectance::default(), Reflectance { specular: 0.5, diffuse: 0.3 }] {
            for part in world.parts(vessel)?.to_vec() {
                world.set_reflectance(part, reflectance)?;
            }
            assert_eq!(world.table_status(vessel)?.to_cast, 14);
            world.cast_table(vessel, UNLIMITED_BUDGET)?;
            for direction in 0..14 {
                let toward = world.table_direction(vessel, direction)?;
                let actual = world.estimate_load(vessel, toward)?.0;
                let expected = world.cast_loads(vessel, toward, &mut loads)?;
                let force_error = DVec3::from(actual.force).distance(expected.force.into());
                let torque_error = DVec3::from(actual.torque).distance(expected.torque.into());
                assert!(force_error < 0.02 * expected.area && torque_error < 0.2 * expected.area);
            }
        }
    }
    Ok(())
}

#[test]
fn reflectance_out_of_range_is_rejected_and_valid_one_survives_staging() -> Result<()> {
    let (mut world, PanelFixture { vessel, shade, .. }) = PanelFixture::build_world()?;
    world.set_reflectance(shade, MIRROR)?;
    for (specular, diffuse) in [(-0.1, 0.0), (0.0, f64::NAN), (0.6, 0.5)] {
        assert!(world.set_reflectance(shade, Reflectance { specular, diffuse }).is_err());
    }
    world.set_decoupler_stage(shade, Some(0))?;
    world.fire_stage(vessel, 0)?;
    assert_ne!(world.part_place(shade)?.vessel, vessel);
    assert_eq!(world.reflectance(shade)?, MIRROR);
    Ok(())
}

#[test]
fn view_area_of_plate_matches_closed_form() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    world.set_collider_enabled(fixture.shade_collider, false)?;
    let (mut cast, mut estimated) = ([0.0; 2], [0.0; 2]);
    world.cast_table(fixture.vessel, UNLIMITED_BUDGET)?;
    let tilted = [0.6, 0.8, 0.0];
    for (toward, degrees, mean_cosine) in
        [(tilted, 0.0, 0.8), (tilted, 10.0, 0.7939), (UP, 70.0, 0.671), (tilted, 180.0_f64, 0.5)]
    {
        world.cast_view_areas(fixture.vessel, toward, degrees.to_radians(), &mut cast)?;
        world.estimate_view_areas(fixture.vessel, toward, degrees.to_radians(), &mut estimated)?;
        for area in [cast[0], estimated[0]] {
            assert!((area / (8.0 * mean_cosine) - 1.0).abs() < 0.02, "{degrees}°: {area}");
        }
    }
    assert!(world.cast_view_areas(fixture.vessel, UP, 70.0, &mut cast).is_err());
    Ok(())
}
