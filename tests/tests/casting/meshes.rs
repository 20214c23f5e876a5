//! Meshes as assets, and their hulls.

use crate::builder::{
    SAMPLINGS, VesselBuilder, build_box, build_sphere, draw_directions, draw_point,
};
use crate::support::assert_near;
use fastrand::Rng;
use glam::DVec3;
use std::collections::HashSet;
use std::f64::consts::PI;
use ullage_engine::{ColliderDef, ExposureSettings, MAX_GRID_RAYS, Mesh, Pose, Sampling, Shape};

#[test]
fn invalid_mesh_shape_or_sampling_is_rejected_with_cause() {
    let rejection = |vertices, triangles| Mesh::new(vertices, triangles).unwrap_err().to_string();
    assert!(rejection(vec![[0.0; 3]; 3], vec![[0, 1, 3]]).contains("index"));
    assert!(rejection(vec![[0.0, f64::NAN, 0.0]], vec![]).contains("vertex"));
    let mut builder = VesselBuilder::new();
    for (shape, cause) in [
        (build_box(1.0, -1.0, 1.0), "box"),
        (build_box(0.0, 0.0, 1.0), "box"),
        (Shape::Sphere { radius: 0.0 }, "radius"),
        (Shape::Capsule { radius: 1.0, height: f64::INFINITY }, "height"),
        (Shape::Cone { radius: 0.0, top_radius: 0.0, height: 1.0 }, "radii"),
    ] {
        let rejection =
            builder.world.add_collider(builder.part, &ColliderDef::new(shape)).unwrap_err();
        assert!(rejection.to_string().contains(cause), "{rejection}");
    }
    for (rays, min_spacing) in [(0, 0.0), (MAX_GRID_RAYS + 1, 0.0), (10, -1.0)] {
        let sampling = Sampling::Grid { rays, min_spacing };
        let settings = ExposureSettings { sampling, ..ExposureSettings::default() };
        let rejection = builder.world.set_exposure_settings(builder.vessel, &settings).unwrap_err();
        assert!(rejection.to_string().contains("ray"), "{rejection}");
    }
}

#[test]
fn cast_with_unused_vertices_and_degenerate_triangles_gives_same_bits() {
    for (sampling, convex) in
        SAMPLINGS.into_iter().flat_map(|sampling| [(sampling, false), (sampling, true)])
    {
        let [clean, padded] = [false, true].map(|add_unused| {
            let (mut builder, (mut vertices, mut triangles)) =
                (VesselBuilder::new(), build_sphere(9));
            let far = vertices.len() as u32;
            if add_unused {
                vertices.extend([0.1, 0.2, 0.7, -9.0].map(|step| [1e4 * step, 3e3 * step, step]));
                triangles.splice(..0, [[far, far, 0], [far, far + 1, far + 2]]);
            }
            let shape = builder.add_mesh((vertices, triangles), convex);
            builder.add_shape(shape, Pose::default());
            builder.set_sampling(sampling).cast(draw_directions(2)[2])
        });
        assert_eq!(clean, padded);
    }
}

#[test]
fn cast_on_zero_area_mesh_gives_zero() {
    for convex in [false, true] {
        let mut builder = VesselBuilder::new();
        let line = builder.add_mesh((vec![[0.0; 3], [1.0; 3], [2.0; 3]], vec![[0, 1, 2]]), convex);
        builder.add_shape(line, Pose::default());
        assert_eq!(builder.cast_areas(DVec3::X), [0.0]);
    }
}

/// Every point is used by a triangle that has an area, almost surely.
fn build_point_cloud(points: Vec<DVec3>, rng: &mut Rng) -> Mesh {
    let count = points.len() as u32;
    let triangles =
        (0..8 * count).map(|index| [index % count, rng.u32(0..count), rng.u32(0..count)]);
    Mesh::new(points.iter().map(DVec3::to_array).collect(), triangles.collect()).unwrap()
}

#[test]
fn hull_of_repeated_or_coplanar_points_is_closed_and_contains_all() {
    let mut rng = Rng::with_seed(9);
    for case in 0..60 {
        let shape =
            [|point| point, DVec3::normalize, |point: DVec3| (point * 2.0).round()][case % 3];
        let points: Vec<_> = (0..12 + 5 * case).map(|_| shape(draw_point(&mut rng))).collect();
        let hull = build_point_cloud(points.clone(), &mut rng).hull_triangles();
        let edges: HashSet<_> =
            hull.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(hull.len() >= 4 && edges.len() == 3 * hull.len());
        assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
        for face in hull {
            let [a, b, c] = face.map(|corner| points[corner as usize]);
            assert!(
                points.iter().all(|&point| (b - a).cross(c - a).dot(point - a) < 1e-7),
                "case {case}"
            );
        }
    }
}

#[test]
fn hull_of_flat_mesh_is_polygon() {
    let mut rng = Rng::with_seed(2);
    for across in [DVec3::X, DVec3::new(0.6, 0.0, 0.8)] {
        let corners = [0.0, 1.0, 2.0, 3.0]
            .map(|index: f64| DVec3::new(index % 2.0, (index / 2.0).floor(), 0.0));
        let inside: Vec<_> = (0..30).map(|_| draw_point(&mut rng).abs()).collect();
        let points =
            inside.iter().chain(&corners).map(|point| across * point.x + DVec3::Y * point.y);
        let (mut builder, mesh) =
            (VesselBuilder::new(), build_point_cloud(points.collect(), &mut rng));
        let mesh = builder.world.add_mesh(mesh).unwrap();
        builder.add_shape(Shape::Mesh { mesh, convex: true }, Pose::default());
        assert_near(builder.cast_areas(across.cross(DVec3::Y))[0], 1.0, 0.01);
    }
}

#[test]
fn cast_on_slightly_folded_sheet_gives_its_outline() {
    for fold in [1e-7, 1e-6, 1e-5, 1e-3, 0.3] {
        let mut builder = VesselBuilder::new();
        let corners =
            vec![[0.0, 0.0, 0.0], [1.0, 0.0, 1.0], [1.0, 1.0, 1.0 + fold], [0.0, 1.0, 0.0]];
        let sheet = builder.add_mesh((corners, vec![[0, 1, 2], [0, 2, 3]]), false);
        builder.add_shape(sheet, Pose::default());
        builder.add_shape(build_box(3.0, 3.0, 0.1), Pose::at([0.0, 0.0, -2.0]));
        builder.assert_accurate([DVec3::new(0.3, 0.2, 1.0)]);
    }
}

#[test]
fn cast_on_fine_sphere_mesh_or_hull_matches_sphere() {
    for convex in [false, true] {
        let mut builder = VesselBuilder::new();
        let shape = builder.add_mesh(build_sphere(150), convex);
        builder.add_shape(shape, Pose::default());
        builder.add_shape(build_box(3.0, 3.0, 0.1), Pose::at([0.0, 0.0, -2.0]));
        builder.add_shape(Shape::Sphere { radius: 0.99 }, Pose::default());
        for sampling in SAMPLINGS {
            let areas = builder.set_sampling(sampling).cast_areas(DVec3::Z);
            assert_near(areas[0], PI, 0.01);
            assert_near(areas[1], 9.0 - PI, 0.01);
            assert_eq!(areas[2], 0.0);
        }
    }
}
