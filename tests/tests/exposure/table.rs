//! The table's entries, and estimates from them.

use crate::fixture::*;
use crate::support::list_thread_setups;
use glam::DVec3;
use ullage_engine::*;

fn read_all_entries(world: &mut World, vessel: VesselId) -> Result<Vec<Vec<f64>>> {
    let directions = world.exposure_settings(vessel)?.table_directions as usize;
    let mut rows = vec![vec![0.0; world.parts(vessel)?.len()]; directions];
    for (direction, row) in rows.iter_mut().enumerate().rev() {
        assert!(!world.table_entries(vessel, direction, row)?.out_of_date);
    }
    Ok(rows)
}

fn build_small_table(sampling: Sampling) -> Result<(World, VesselId)> {
    let (mut world, vessel) = build_station(37, 5)?;
    update_settings(&mut world, vessel, |settings| {
        (settings.sampling, settings.table_directions) = (sampling, 120)
    })?;
    Ok((world, vessel))
}

#[test]
fn table_entry_by_any_cast_path_has_same_bits() -> Result<()> {
    for sampling in [Sampling::Adaptive, Sampling::GRID] {
        let (mut world, vessel) = build_small_table(sampling)?;
        let expected = read_all_entries(&mut world, vessel)?;
        assert!(expected.iter().all(|row| row.iter().sum::<f64>() > 10.0));
        for set_up_threads in list_thread_setups() {
            let (mut world, vessel) = build_small_table(sampling)?;
            set_up_threads(&mut world)?;
            // A part moves away and back, so that the scene is rewritten and not rebuilt.
            let part = world.parts(vessel)?[9];
            let pose = world.part(part)?.pose;
            world.set_part_pose(part, Pose::at([50.0; 3]))?;
            world.estimate_area(part, UP)?;
            world.set_part_pose(part, pose)?;
            (0..2).try_for_each(|_| world.tick())?;

            world.estimate_area(part, compute_orbit_direction(2.0))?;
            assert_eq!(world.cast_ahead(Budget::Directions(41))?, 40);
            assert!(world.cast_ahead(Budget::Time(std::time::Duration::from_micros(500)))? > 0);
            assert_eq!(world.cast_table(vessel, UNLIMITED_BUDGET)?.up_to_date, 120);
            let before = world.cast_count();
            assert_eq!(read_all_entries(&mut world, vessel)?, expected);
            assert_eq!(world.cast_count(), before);
        }
    }
    Ok(())
}

#[test]
fn table_entries_at_any_scale_match_direct_casts() -> Result<()> {
    for scale in [1e-5, 1.0, 1e6] {
        let (mut world, fixture) = PanelFixture::build_world()?;
        update_settings(&mut world, fixture.vessel, |settings| settings.table_directions = 40)?;
        world.set_part_pose(fixture.shade, Pose::at([2.0 * scale, scale, 0.0]))?;
        for collider in world.colliders(fixture.vessel)?.to_vec() {
            world.set_collider_scale(collider, [scale; 3])?;
        }
        let mut direct = [PartArea::default(); 2];
        for (direction, row) in read_all_entries(&mut world, fixture.vessel)?.iter().enumerate() {
            let toward = world.table_direction(fixture.vessel, direction)?;
            let opposite = world.table_direction(fixture.vessel, direction ^ 1)?;
            assert_eq!(toward, opposite.map(|component| -component));
            world.cast(fixture.vessel, toward, &mut direct)?;
            for (&entry, PartArea { area, .. }) in row.iter().zip(direct) {
                // The second of a pair comes from the first's rays.
                let tolerance = if direction % 2 == 0 { 1e-3 * area } else { 0.4 * scale * scale };
                assert!((entry - area).abs() <= tolerance, "{entry}, not {area}");
            }
        }
    }
    Ok(())
}

#[test]
fn estimate_is_exact_on_axes_and_between_nearby_entries_elsewhere() -> Result<()> {
    let (mut world, vessel) = build_small_table(Sampling::Adaptive)?;
    let (rows, parts) = (read_all_entries(&mut world, vessel)?, world.parts(vessel)?.to_vec());
    let directions: Vec<DVec3> =
        (0..rows.len()).map(|index| world.table_direction(vessel, index).unwrap().into()).collect();
    let (mut rng, mut estimates) = (fastrand::Rng::with_seed(3), vec![0.0; parts.len()]);
    for _ in 0..200 {
        let toward = [(); 3].map(|()| rng.f64() - 0.5);
        world.estimate_areas(vessel, toward, &mut estimates)?;
        for (row, &part) in parts.iter().enumerate() {
            let nearby = directions
                .iter()
                .zip(&rows)
                .filter(|pair| pair.0.angle_between(toward.into()) < 0.6);
            let mut entries = nearby.map(|(_, entries)| entries[row]);
            assert!(entries.clone().any(|entry| entry <= estimates[row] * 1.000_01));
            assert!(entries.any(|entry| entry >= estimates[row] * 0.999_99));
            assert_eq!(world.estimate_area(part, toward)?.0, estimates[row]);
        }
    }
    for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        world.estimate_areas(vessel, axis.into(), &mut estimates)?;
        assert_eq!(estimates, rows[directions.iter().position(|&other| other == axis).unwrap()]);
    }
    Ok(())
}

#[test]
fn estimate_in_out_of_date_table_makes_one_cast_and_fills_table_in_time() -> Result<()> {
    let (mut world, vessel) = build_small_table(Sampling::Adaptive)?;
    let (mut direct, mut estimates) = ([PartArea::default(); 37], [0.0; 37]);
    let mut rng = fastrand::Rng::with_seed(4);
    for index in 0..1000 {
        let (toward, cast_count) = ([(); 3].map(|()| rng.f64() - 0.5), world.cast_count());
        assert!(!world.estimate_areas(vessel, toward, &mut estimates)?.out_of_date);
        assert!(world.cast_count() - cast_count <= 1);
        if index < 4 {
            world.estimate_areas(vessel, toward, &mut estimates)?;
            assert_eq!(world.cast_count() - cast_count, 1);
            world.cast(vessel, toward, &mut direct)?;
            assert!(estimates.iter().zip(direct).all(|(a, b)| (a - b.area).abs() <= 1e-3 * b.area));
        }
    }
    assert_eq!(world.table_status(vessel)?.up_to_date, 120);
    Ok(())
}

#[test]
fn keep_table_allocates_two_bytes_per_entry_on_request_only() -> Result<()> {
    for parts in [1000, 1100, 1900] {
        let (mut world, vessel) = build_station(parts, 1)?;
        world.tick()?;
        assert_eq!(world.cast_ahead(UNLIMITED_BUDGET)?, 0);
        assert_eq!(world.table_status(vessel)?, TableStatus::default());
        let without = world.memory().in_use;
        world.keep_table(vessel)?;
        let bytes = (world.memory().in_use - without) as f64 / (2000 * parts) as f64;
        assert!((2.0..2.1).contains(&bytes), "{bytes} bytes an entry with {parts} parts");
        world.drop_table(vessel)?;
        assert!(!world.has_table(vessel)? && world.memory().in_use <= without + 64);
    }
    Ok(())
}

#[test]
fn estimate_with_cast_limit_reports_age() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    world.tick()?;
    set_cast_limit(&mut world, 1)?;
    world.set_casts_left(0);
    let missing = Freshness { out_of_date: true, age: f64::INFINITY };
    assert_eq!(world.estimate_area(fixture.panel, UP)?, (0.0, missing));
    world.cast_table(fixture.vessel, Budget::Directions(2))?;
    let (whole, freshness) = world.estimate_area(fixture.panel, UP)?;
    assert_area(whole, 4.0);
    assert_eq!(freshness, Freshness::default());

    world.set_collider_enabled(fixture.shade_collider, false)?;
    world.tick()?;
    let stale = Freshness { out_of_date: true, age: 0.02 };
    assert_eq!(world.estimate_area(fixture.panel, UP)?, (whole, stale));
    world.set_casts_left(1);
    assert_area(world.estimate_area(fixture.panel, UP)?.0, 8.0);
    Ok(())
}

#[test]
fn complete_table_after_recast_interval_is_recast_and_stays_readable() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    update_settings(&mut world, fixture.vessel, |settings| {
        (settings.table_directions, settings.tolerance) = (200, 5.0)
    })?;
    let advance_clock = |world: &mut World, seconds| {
        world.set_clock(Clock { offset: world.clock().offset + seconds, ..world.clock() })
    };
    advance_clock(&mut world, 100.0)?;
    world.cast_table(fixture.vessel, UNLIMITED_BUDGET)?;
    let before = world.estimate_area(fixture.panel, UP)?;
    world.set_collider_pose(fixture.shade_collider, Pose::at([4.0, 0.0, 0.0]))?;
    advance_clock(&mut world, 179.0)?;
    assert_eq!(world.cast_ahead(UNLIMITED_BUDGET)?, 0);
    advance_clock(&mut world, 1.0)?;
    let status = TableStatus { directions: 200, up_to_date: 200, to_cast: 200 };
    assert_eq!(world.table_status(fixture.vessel)?, status);
    assert_eq!(world.estimate_area(fixture.panel, UP)?, before);
    assert_eq!(world.cast_ahead(UNLIMITED_BUDGET)?, 200);
    assert_area(world.estimate_area(fixture.panel, UP)?.0, 8.0);

    update_settings(&mut world, fixture.vessel, |settings| settings.recast_interval = 0.0)?;
    advance_clock(&mut world, 1e6)?;
    assert_eq!(world.cast_ahead(UNLIMITED_BUDGET)?, 0);
    Ok(())
}
