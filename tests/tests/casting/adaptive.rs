//! Adaptive sampling against brute force, on the shapes that are hardest for it.

use crate::builder::{
    VesselBuilder, build_box, build_patch, build_pose, draw_directions, draw_point, revolve_outline,
};
use crate::support::assert_near;
use fastrand::Rng;
use glam::{DQuat, DVec3};
use std::f64::consts::PI;
use ullage_engine::{Pose, Shape};
use ullage_reference::rays::{AreaErrors, Measurement};

#[test]
fn adaptive_cast_on_random_and_generated_vessels_is_within_tolerance() {
    for seed in 0..12 {
        VesselBuilder::from_seed(seed, 1 + 4 * seed as usize, DVec3::splat(1e6))
            .assert_accurate(draw_directions(seed));
    }
    for mut builder in VesselBuilder::generate_pair(300) {
        builder.assert_accurate(draw_directions(1));
    }
}

#[test]
fn adaptive_cast_of_opposite_pair_is_within_tolerance() {
    let mut builder = VesselBuilder::from_seed(5, 150, DVec3::ZERO);
    for direction in [1200, 1201] {
        let ((toward, areas), mut errors) =
            (builder.read_table_entries(direction), AreaErrors::default());
        errors.add_cast(&areas, &builder.measure_reference(toward));
        assert!(errors.is_within_tolerance(), "{errors:?}");
    }
}

#[test]
fn adaptive_cast_on_single_collider_gives_outline_and_centre() {
    for seed in 0..60 {
        let (mut builder, toward) = (
            VesselBuilder::from_seed(seed, 1, DVec3::ZERO),
            draw_directions(seed)[seed as usize % 3],
        );
        let (actual, expected) = (builder.cast(toward)[0], builder.measure_reference(toward)[0]);
        assert_near(actual.area, expected.area, 0.01);
        assert!(expected.centre.distance(actual.centre.unwrap().into()) < 0.03, "seed {seed}");
    }
}

#[test]
fn adaptive_cast_along_cone_wall_and_axis_is_within_tolerance() {
    let mut builder = VesselBuilder::new();
    builder.add_shape(Shape::Cone { radius: 1.0, top_radius: 0.0, height: 1.0 }, Pose::default());
    builder.add_shape(Shape::Sphere { radius: 0.5 }, Pose::at([0.3, 0.0, 0.2]));
    let wall = DVec3::new(1.0, 1.0, 0.0);
    builder.assert_accurate([wall, -wall, wall + DVec3::X * 1e-7, DVec3::Y, DVec3::NEG_Y]);
}

#[test]
fn adaptive_cast_on_thin_strut_of_large_station_is_within_tolerance() {
    let mut builder = VesselBuilder::new();
    builder.add_shape(build_box(200.0, 200.0, 1.0), Pose::default());
    let slant = DQuat::from_rotation_z(0.7);
    builder.add_shape(
        Shape::Cylinder { radius: 0.01, height: 100.0 },
        build_pose(DVec3::new(40.0, 9.0, 2.0), slant),
    );
    builder.add_shape(build_box(0.02, 0.02, 0.02), Pose::at([-99.0, 99.0, 0.51]));
    builder.add_shape(build_box(0.02, 0.02, 0.02), Pose::at([-99.01, 99.0, 0.53]));
    for (area, expected) in builder.cast_areas(DVec3::Z).into_iter().zip([4e4, 2.0, 2e-4, 4e-4]) {
        assert_near(area, expected, 0.05);
    }
}

#[test]
fn adaptive_cast_on_edge_on_plates_is_within_tolerance() {
    let (mut builder, rotation) =
        (VesselBuilder::new(), DQuat::from_scaled_axis(DVec3::new(0.4, 0.1, 0.8)));
    for step in 0..6 {
        let position = rotation
            * DVec3::new(f64::from(step), 0.0004 * f64::from(step), -6.0 * f64::from(step));
        builder.add_shape(build_box(10.0, 0.001, 5.0), build_pose(position, rotation));
    }
    let sheet = builder
        .add_mesh(build_patch(8, |u, v| rotation * DVec3::new(9.0 * u, 1.0, 7.0 * v)), false);
    builder.add_shape(sheet, Pose::default());
    for toward in [0.0, 1e-4, -1e-3].map(|tilt| rotation * DVec3::new(0.2, tilt, 1.0)) {
        // Even those narrower than the rules ask for.
        for (area, reference) in
            builder.cast_areas(toward).into_iter().zip(builder.measure_reference(toward))
        {
            assert!(
                (area - reference.area).abs() <= 0.05 * reference.outline + 1e-9,
                "{area}, {reference:?}"
            );
        }
    }
}

#[test]
fn adaptive_cast_through_slats_of_any_pitch_does_not_alias() {
    for slats in 3..50 {
        let (mut builder, rotation) =
            (VesselBuilder::new(), DQuat::from_rotation_z(PI / 8.0 * f64::from(slats % 3)));
        builder.add_shape(build_box(1.0, 1.0, 0.1), Pose::default());
        // So that the panel is a small part, and starts with the fewest rays.
        builder.add_shape(build_box(100.0, 100.0, 0.1), Pose::at([0.0, 0.0, -1.0]));
        let pitch = 1.0 / f64::from(slats);
        for step in -slats..slats {
            let position = rotation * DVec3::new(f64::from(step) * pitch, 0.0, 1.0);
            builder.add_shape(build_box(pitch / 2.0, 2.0, 0.01), build_pose(position, rotation));
        }
        assert_near(builder.cast_areas(DVec3::Z)[0], 0.5, 0.2);
    }
}

#[test]
fn adaptive_cast_behind_fine_screen_is_within_tolerance() {
    for pitch in [0.013, 0.11, 0.37] {
        let (mut builder, slant) = (VesselBuilder::new(), DQuat::from_rotation_z(0.5));
        for step in 0..400 {
            builder.add_shape(
                build_box(1.0, 1.0, 0.1),
                Pose::at([step % 20, step / 20, 0].map(|index| f64::from(index) - 9.5)),
            );
        }
        let slats = (16.0 / pitch) as i32;
        for step in -slats..slats {
            let position = slant * DVec3::new(f64::from(step) * pitch, 0.0, 1.0);
            builder.add_shape(build_box(pitch / 2.0, 40.0, 0.01), build_pose(position, slant));
        }
        let measure_lit_area = |step: i32| {
            let corner = DVec3::new(f64::from(step % 20 - 10), f64::from(step / 20 - 10), 0.0);
            let rays = (0..10_000)
                .map(|ray| DVec3::new(f64::from(ray % 100) + 0.5, f64::from(ray / 100) + 0.5, 0.0));
            let across = slant * DVec3::X / pitch;
            let phases = rays.map(|ray| (corner + ray / 100.0).dot(across) + 1e4 + 0.25);
            let area = phases.filter(|&phase| (2.0 * phase) as u32 % 2 == 1).count() as f64 / 1e4;
            Measurement { area, outline: 1.0, ..Measurement::default() }
        };
        let mut errors = AreaErrors::default();
        errors.add_cast(
            &builder.cast_areas(DVec3::Z)[..400],
            &(0..400).map(measure_lit_area).collect::<Vec<_>>(),
        );
        assert!(
            errors.is_within_tolerance(),
            "{pitch}: {}, {}",
            errors.get_quantile(0.95),
            errors.get_quantile(1.0)
        );
    }
}

#[test]
fn adaptive_cast_on_open_tubes_is_within_tolerance() {
    let (mut builder, mut vertices, mut triangles) = (VesselBuilder::new(), Vec::new(), Vec::new());
    for corner in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
        let (new_vertices, faces) = revolve_outline(5, &[(0.1, -3.0), (0.1, 3.0)]);
        triangles.extend(faces.iter().map(|face| face.map(|index| index + vertices.len() as u32)));
        vertices.extend(new_vertices.iter().map(|&[x, y, z]| [x + corner[0], y, z + corner[1]]));
    }
    let frame = builder.add_mesh((vertices, triangles), false);
    builder.add_shape(frame, Pose::default());
    builder.add_shape(build_box(2.0, 0.5, 3.0), Pose::at([1.0, 0.0, 0.0]));
    builder.assert_accurate([1e-3, 0.02, 0.5, 100.0].map(|tilt| DVec3::new(tilt, 1.0, 0.3 * tilt)));
    assert_eq!(builder.cast_areas(DVec3::Y)[0], 0.0);
}

#[test]
fn adaptive_cast_on_sparse_mesh_is_within_tolerance() {
    let mut rng = Rng::with_seed(4);
    for (pieces, length) in [(2, 0.02), (40, 0.02), (3, 100.0), (200, 100.0)] {
        let (mut builder, mut vertices, mut triangles) =
            (VesselBuilder::new(), Vec::new(), Vec::new());
        for _ in 0..pieces {
            let (start, rotation) =
                (draw_point(&mut rng) * 60.0, DQuat::from_scaled_axis(draw_point(&mut rng) * PI));
            let (new_vertices, faces) = build_patch(3, |u, v| {
                start
                    + rotation
                        * DQuat::from_rotation_y(2.0 * PI * u)
                        * DVec3::new(0.01, v * length, 0.0)
            });
            let first = vertices.len() as u32;
            // Each face twice, as files with two-sided surfaces have them.
            triangles
                .extend(faces.iter().chain(&faces).map(|face| face.map(|index| index + first)));
            vertices.extend(new_vertices);
        }
        let wires = builder.add_mesh((vertices, triangles), false);
        builder.add_shape(wires, Pose::default());
        for toward in draw_directions(pieces) {
            assert_near(
                builder.cast_areas(toward)[0],
                builder.measure_reference(toward)[0].area,
                0.01,
            );
        }
        builder.add_shape(Shape::Sphere { radius: 30.0 }, Pose::default());
        builder.assert_accurate(draw_directions(pieces));
    }
}
