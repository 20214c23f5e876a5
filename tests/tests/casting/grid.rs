//! Grid sampling, ray for ray.

use crate::builder::{VesselBuilder, build_box, draw_directions};
use crate::support::assert_near;
use glam::{DVec2, DVec3};
use ullage_engine::{Pose, Sampling};
use ullage_reference::rays::{Grid, View};

/// The part that a ray meets, or `Err` if a slightly offset ray meets another, or a far surface.
fn find_unambiguous_hit(
    view: &View,
    grid: &Grid,
    ray: DVec2,
) -> Result<Option<(usize, DVec3)>, ()> {
    let (hit, offset) =
        (view.find_first_hit(ray), 2e-5 * grid.step.length() * f64::from(grid.cells[0]));
    let same = |shift: DVec2| match (hit, view.find_first_hit(ray + shift * offset)) {
        (Some((part, point)), Some((other, near))) => {
            part == other && point.distance(near) < 100.0 * offset
        }
        (hit, other) => hit == other,
    };
    [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].into_iter().all(same).then_some(hit).ok_or(())
}

#[test]
fn exposure_image_matches_reference_per_ray() {
    let (mut rays, mut hits) = (0, 0);
    for seed in 0..40 {
        // Counts and sides that fill neither a batch of solids, nor a block or a tile of rays.
        let (mut builder, side) =
            (VesselBuilder::from_seed(seed, 1 + seed as usize, DVec3::ZERO), 30 + seed as u32);
        for toward in draw_directions(seed) {
            let model = builder.build_model();
            let (view, mut grid) = (View::new(&model, toward), model.fit_grid(toward, side, 0.0));
            let square = DVec2::splat(grid.step.max_element());
            grid.first -= (square - grid.step) * f64::from(side - 1) / 2.0;
            grid.step = square;
            let image =
                builder.world.exposure_image(builder.vessel, toward.into(), side as usize).unwrap();
            for (ray, pixel) in grid.iter_rays().zip(image.chunks(side as usize).rev().flatten()) {
                if let Ok(expected) = find_unambiguous_hit(&view, &grid, ray) {
                    let actual = pixel.map(|pixel| usize::from(pixel.part));
                    assert_eq!(actual, expected.map(|hit| hit.0), "seed {seed}, {toward}, {ray}");
                    hits += usize::from(actual.is_some());
                    rays += 1;
                }
            }
        }
    }
    assert!(rays > 300_000 && hits > 60_000, "{hits} of {rays}");
}

/// Checks areas, which must be whole cells, and centres if there are any.
fn assert_counts(
    builder: &mut VesselBuilder,
    grid: &Grid,
    areas: &[f64],
    centres: &[Option<[f64; 3]>],
    tolerance: f64,
) {
    let view = View::new(&builder.build_model(), grid.axes.z_axis);
    let (mut certain_hits, mut ambiguous_count) = (vec![(0.0, DVec3::ZERO); areas.len()], 0.0);
    for ray in grid.iter_rays() {
        match find_unambiguous_hit(&view, grid, ray) {
            Ok(Some((part, point))) => {
                certain_hits[part] = (certain_hits[part].0 + 1.0, certain_hits[part].1 + point)
            }
            Ok(None) => {}
            Err(()) => ambiguous_count += 1.0,
        }
    }
    let mut extra = 0.0;
    for (part, &(hits, sum)) in certain_hits.iter().enumerate() {
        let actual = areas[part] / grid.step.element_product();
        assert!(actual >= hits * (1.0 - tolerance), "part {part}: {actual} rays, not {hits}");
        extra += (actual - hits * (1.0 + tolerance)).max(0.0);
        if let Some(&Some(centre)) = centres.get(part).filter(|_| actual.round() == hits) {
            assert!(DVec3::from(centre).distance(sum / hits) < 1e-3, "part {part}");
        }
    }
    assert!(extra <= ambiguous_count, "{extra} rays too many, with {ambiguous_count} near edges");
}

#[test]
fn grid_cast_far_from_origin_matches_reference() {
    for seed in 0..30 {
        let middle = DVec3::new(3.0, -2.0, 1.0) * [0.0, 1e4, 1e8][seed as usize % 3];
        let mut builder = VesselBuilder::from_seed(100 + seed, 1 + 3 * seed as usize, middle);
        let (rays, min_spacing) = (1 + 3 * seed as u32, [0.0, 0.17][seed as usize % 2]);
        builder.set_sampling(Sampling::Grid { rays, min_spacing });
        for toward in draw_directions(seed) {
            let (areas, centres): (Vec<_>, Vec<_>) =
                builder.cast(toward).iter().map(|part| (part.area, part.centre)).unzip();
            let grid = builder.build_model().fit_grid(toward, rays, min_spacing);
            assert_counts(&mut builder, &grid, &areas, &centres, 1e-5);
        }
    }
}

#[test]
fn grid_cast_of_opposite_pair_matches_reference() {
    let [rocket, station] = VesselBuilder::generate_pair(200);
    for mut builder in [rocket, station, VesselBuilder::from_seed(1, 50, DVec3::ZERO)] {
        for direction in [0, 1, 776, 777] {
            let (toward, areas) =
                builder.set_sampling(Sampling::GRID).read_table_entries(direction);
            let grid = builder.build_model().fit_grid(toward, 100, 0.0);
            assert_counts(&mut builder, &grid, &areas, &[], 1e-3);
        }
    }
}

#[test]
fn grid_cast_with_spacing_dividing_side_keeps_every_ray() {
    let mut builder = VesselBuilder::new();
    builder.add_shape(build_box(0.3, 0.7, 0.1), Pose::default());
    builder.add_shape(build_box(0.02, 0.02, 0.1), Pose::at([0.1, 0.3, 1.0]));
    let areas =
        builder.set_sampling(Sampling::Grid { rays: 100, min_spacing: 0.1 }).cast_areas(DVec3::Z);
    assert_near(areas[0], 0.2, 1e-4);
    assert_near(areas[1], 0.01, 1e-4);
}
