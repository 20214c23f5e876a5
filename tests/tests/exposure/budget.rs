//! One budget for the whole world.

use crate::fixture::*;
use crate::support::list_thread_setups;
use std::time::Duration;
use ullage_engine::*;

/// A vessel that has staged a fairing of 29 pieces. All have tables, and it is the active one.
fn build_staged_fairing(directions: u32) -> Result<(World, Vec<VesselId>)> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    update_settings(&mut world, fixture.vessel, |settings| settings.table_directions = directions)?;
    for _ in 0..28 {
        let piece = world.add_part(fixture.panel, &world.part(fixture.shade)?)?;
        world.add_collider(piece, &ColliderDef::new(PLATE))?;
    }
    world.fire_stage(fixture.vessel, 0)?;
    let vessels = world.vessels().to_vec();
    assert_eq!(vessels.len(), 30);
    vessels.iter().rev().try_for_each(|&vessel| world.keep_table(vessel))?;
    world.set_cast_policy(&CastPolicy {
        active_vessel: Some(fixture.vessel),
        ..CastPolicy::default()
    })?;
    Ok((world, vessels))
}

fn read_progress(world: &mut World, vessels: &[VesselId]) -> Result<Vec<usize>> {
    vessels.iter().map(|&vessel| Ok(world.table_status(vessel)?.up_to_date)).collect()
}

#[test]
fn cast_ahead_with_thirty_vessels_favours_active_and_starves_none() -> Result<()> {
    for budget in [2, 10, 64] {
        let (mut world, vessels) = build_staged_fairing(200)?;
        let (mut total, mut active_done_at) = (0, None);
        while total < 30 * 200 {
            let cast = world.cast_ahead(Budget::Directions(budget))?;
            let done = read_progress(&mut world, &vessels)?;
            assert_eq!(cast, budget.min(30 * 200 - total));
            total += cast;
            assert_eq!(done.iter().sum::<usize>(), total);
            let (min_count, max_count) =
                (done[1..].iter().min().unwrap(), done[1..].iter().max().unwrap());
            assert!(max_count - min_count <= 4, "the others take turns: {done:?}");
            if done[0] < 200 {
                let others = (total - done[0]) as f64;
                assert!((others - 0.25 * total as f64).abs() <= 2.0, "{others} of {total}");
            } else {
                active_done_at.get_or_insert((*min_count, *max_count));
            }
        }
        let (min_count, max_count) = active_done_at.unwrap();
        assert!(
            min_count >= 2 && max_count < 20,
            "{min_count} to {max_count} when the active vessel finished"
        );
        assert_eq!(world.cast_ahead(UNLIMITED_BUDGET)?, 0);
    }
    Ok(())
}

#[test]
fn cast_ahead_with_always_stale_active_vessel_starves_none() -> Result<()> {
    for budget in [Budget::Directions(2), Budget::Time(Duration::from_nanos(1))] {
        let (mut world, vessels) = build_staged_fairing(6)?;
        let mut calls = 0;
        while read_progress(&mut world, &vessels[1..])? != [6; 29] {
            world.invalidate_exposure(vessels[0])?;
            assert_eq!(world.cast_ahead(budget)?, 2);
            calls += 1;
            assert!(calls <= 4 * 3 * 29 + 8, "{budget:?}");
        }
        assert!(calls > 3 * 3 * 29, "the active vessel had its share of {budget:?}");
    }
    Ok(())
}

#[test]
fn cast_ahead_with_time_budget_stops_early_or_finishes() -> Result<()> {
    for set_up_threads in list_thread_setups() {
        let (mut world, vessels) = build_staged_fairing(100)?;
        set_up_threads(&mut world)?;
        assert_eq!(world.cast_ahead(Budget::Time(Duration::ZERO))?, 0);
        let cast_count = world.cast_ahead(Budget::Time(Duration::from_micros(20)))?;
        assert!((2..1500).contains(&cast_count));
        assert_eq!(world.cast_ahead(Budget::Time(Duration::MAX))?, 3000 - cast_count);
        assert_eq!(read_progress(&mut world, &vessels)?, [100; 30]);
    }
    Ok(())
}

#[test]
fn estimate_on_slowly_rotating_vessel_casts_nothing_after_first_ticks() -> Result<()> {
    let (mut world, vessel) = build_station(12, 1)?;
    let mut areas = [0.0; 12];
    for tick in 0..150 {
        let estimate = |world: &mut World| {
            world
                .estimate_areas(
                    vessel,
                    compute_orbit_direction(1.0 + 0.004 * f64::from(tick)),
                    &mut areas,
                )
                .map(drop)
        };
        let cast = count_casts(&mut world, estimate)?;
        // The budget takes a few ticks to cast the directions around the first look-up.
        assert!(cast <= (tick < 5).into() && (cast > 0 || tick > 0), "{cast} casts on tick {tick}");
        world.tick()?;
        assert_eq!(world.cast_ahead(Budget::Directions(4))?, 4);
    }
    // It turned through 35°, with less than a third of the table cast.
    assert!(world.table_status(vessel)?.up_to_date < 2000 / 3);
    Ok(())
}

#[test]
fn tick_with_rotating_panel_casts_once() -> Result<()> {
    let (mut world, fixture) = PanelFixture::build_world()?;
    world.keep_table(fixture.vessel)?;
    for tick in 1..50 {
        let half = 0.01 * f64::from(tick);
        let pose = Pose { position: [0.0; 3], rotation: [half.sin(), 0.0, 0.0, half.cos()] };
        let frame = |world: &mut World| {
            world.set_part_pose(fixture.panel, pose)?;
            assert_area(fixture.tick(world)?, 4.0 * (2.0 * half).cos());
            world.cast_ahead(Budget::Directions(100)).map(drop)
        };
        assert_eq!(count_casts(&mut world, frame)?, 1);
    }
    world.tick()?;
    assert_eq!(world.cast_ahead(Budget::Directions(100))?, 100);
    Ok(())
}
