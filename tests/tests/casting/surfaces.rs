//! Seams, ties and surfaces that nearly coincide, under both samplings.

use crate::builder::{
    SAMPLINGS, VesselBuilder, build_box, build_patch, build_pose, draw_directions,
};
use crate::support::assert_near;
use glam::{DQuat, DVec3};
use ullage_engine::{Occluder, OccluderBody, Pose, Sampling, Shape};

fn build_square(steps: u32) -> crate::builder::Triangles {
    build_patch(steps, |u, v| DVec3::new(u - 0.5, v - 0.5, 0.0))
}

fn list_rotations() -> [DQuat; 3] {
    [
        DQuat::IDENTITY,
        DQuat::from_rotation_y(1.0),
        DQuat::from_scaled_axis(DVec3::new(0.3, 2.0, -1.1)),
    ]
}

#[test]
fn cast_on_shared_edge_or_corner_is_watertight() {
    // With 20 squares a side, every ray of the grids lies on a diagonal, an edge or a corner.
    let grids = [5, 10, 20, 100, 333].map(|rays| Sampling::Grid { rays, min_spacing: 0.0 });
    for (rotation, part_per_triangle) in
        list_rotations().into_iter().flat_map(|rotation| [(rotation, false), (rotation, true)])
    {
        let (mut builder, (vertices, triangles)) = (VesselBuilder::new(), build_square(20));
        builder.add_shape(
            build_box(0.999, 0.999, 0.0),
            build_pose(rotation * DVec3::Z * -1e-4, rotation),
        );
        for chunk in triangles.chunks(if part_per_triangle { 1 } else { triangles.len() }) {
            let shape = builder.add_mesh((vertices.clone(), chunk.to_vec()), false);
            builder.add_shape(shape, build_pose(DVec3::ZERO, rotation));
        }
        for sampling in grids.into_iter().chain([Sampling::Adaptive]) {
            for toward in [DVec3::Z, DVec3::new(0.3, -0.2, 1.0)] {
                let areas = builder.set_sampling(sampling).cast_areas(rotation * toward);
                assert_eq!(areas[0], 0.0, "{sampling:?}");
                assert!(areas.iter().sum::<f64>() > 0.6);
            }
        }
    }
}

#[test]
fn cast_on_touching_boxes_is_watertight() {
    for as_hulls in [false, true] {
        let mut builder = VesselBuilder::new();
        let corner =
            |index: u32| [index & 1, index >> 1 & 1, index >> 2].map(|bit| 0.1 * f64::from(bit));
        let hull = builder.add_mesh(
            (
                (0..8).map(corner).collect(),
                (0..6).map(|index| [index, index + 1, index + 2]).collect(),
            ),
            true,
        );
        for step in 0..100 {
            let box_pose = Pose::at([step % 10, step / 10, 0].map(|steps| 0.1 * f64::from(steps)));
            builder.add_shape(if as_hulls { hull } else { build_box(0.1, 0.1, 0.1) }, box_pose);
        }
        let areas =
            builder.set_sampling(Sampling::Grid { rays: 5, min_spacing: 0.0 }).cast_areas(DVec3::Z);
        assert_near(areas.iter().sum(), 1.0, 1e-5);
    }
}

/// Shapes whose faces toward +z, at z = 0, cover the middle square metre, and their poses.
fn build_flat_faces(builder: &mut VesselBuilder) -> [(Shape, DVec3, DQuat); 4] {
    let end_on = DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
    [
        (build_box(1.0, 1.0, 0.7), DVec3::Z * -0.35, DQuat::IDENTITY),
        (builder.add_mesh(build_square(3), false), DVec3::ZERO, DQuat::IDENTITY),
        (Shape::Cylinder { radius: 0.8, height: 0.1 }, DVec3::Z * -0.05, end_on),
        (Shape::Cone { radius: 0.1, top_radius: 0.75, height: 0.3 }, DVec3::Z * -0.15, end_on),
    ]
}

#[test]
fn cast_on_coincident_faces_picks_earlier_part_unless_other_is_nearer() {
    for (case, rotation) in
        (0..16).flat_map(|case| list_rotations().map(|rotation| (case, rotation)))
    {
        for (depth_offset, winner) in [(0.0, 0), (1.6e-5, 1), (-1.6e-5, 0)] {
            let mut builder = VesselBuilder::new();
            let faces = build_flat_faces(&mut builder);
            for (face, depth_offset) in [(case / 4, 0.0), (case % 4, depth_offset)] {
                let (shape, middle, local_rotation) = faces[face];
                builder.add_shape(
                    shape,
                    build_pose(
                        rotation * (middle + DVec3::Z * depth_offset) + 5e5,
                        rotation * local_rotation,
                    ),
                );
            }
            let faces = [case / 4, case % 4].map(|face| [1.0, 1.0, 2.0106, 1.7671_f64][face]);
            for sampling in SAMPLINGS {
                let areas = builder.set_sampling(sampling).cast_areas(rotation * DVec3::Z);
                assert_near(areas[winner], faces[winner], 0.02);
                let uncovered = (faces[1 - winner] - faces[winner]).max(0.0);
                // Where two outlines coincide, a grid's ray may fall on the very edge.
                let cell = if sampling == Sampling::Adaptive { 0.0 } else { 3e-4 };
                assert!(
                    (areas[1 - winner] - uncovered).abs() <= 0.1 * uncovered + cell,
                    "{case}: {areas:?}"
                );
            }
        }
    }
}

#[test]
fn cast_on_identical_parts_gives_all_area_to_earlier_part() {
    let round = [
        Shape::Sphere { radius: 1.0 },
        Shape::Capsule { radius: 0.5, height: 2.0 },
        Shape::Cone { radius: 1.0, top_radius: 0.3, height: 2.0 },
    ];
    for (shape, rotation) in round.into_iter().zip(list_rotations()) {
        let mut builder = VesselBuilder::new();
        (0..2).for_each(|_| builder.add_shape(shape, build_pose(DVec3::X, rotation)));
        for (sampling, direction) in
            SAMPLINGS.into_iter().flat_map(|sampling| [(sampling, 500), (sampling, 501)])
        {
            let (_, areas) = builder.set_sampling(sampling).read_table_entries(direction);
            assert!(areas[0] > 0.7 && areas[1] == 0.0, "{shape:?}: {areas:?}");
        }
    }
}

#[test]
fn cast_on_part_behind_same_outline_gives_exactly_zero() {
    for rotation in list_rotations() {
        let mut builder = VesselBuilder::new();
        for step in 0..600 {
            let stack = DVec3::new(f64::from(step / 2) * 3.0, f64::from(step % 2), 0.0);
            let shape = [Shape::Cylinder { radius: 0.1, height: 1.0 }, build_box(0.2, 1.0, 0.3)];
            builder.add_shape(shape[step as usize / 2 % 2], build_pose(rotation * stack, rotation));
        }
        for (side, toward) in [DVec3::Y, DVec3::NEG_Y].into_iter().enumerate() {
            for stack in builder.cast_areas(rotation * toward).chunks(2) {
                assert!(stack[side] == 0.0 && stack[1 - side] > 0.03, "{stack:?}");
            }
        }
    }
}

#[test]
fn cast_on_edge_on_sheet_gives_zero() {
    for sampling in SAMPLINGS {
        for kind in 0..3 {
            let mut builder = VesselBuilder::new();
            let flat = builder.add_mesh(build_square(4), false);
            let disc = Shape::Cylinder { radius: 1.0, height: 0.0 };
            builder.add_shape([flat, disc, build_box(1.0, 2.0, 0.0)][kind], Pose::default());
            assert_eq!(builder.set_sampling(sampling).cast_areas(DVec3::X), [0.0]);
        }
    }
}

#[test]
fn cast_at_any_scale_gives_proportional_areas() {
    for (sampling, toward) in
        SAMPLINGS.into_iter().flat_map(|sampling| draw_directions(3).map(|to| (sampling, to)))
    {
        let [expected, tiny, huge] = [1.0, 1e-20, 1e25].map(|metre| {
            let mut builder = VesselBuilder::new();
            builder.add_shape(Shape::Sphere { radius: metre }, Pose::default());
            builder.add_shape(
                build_box(metre, 3.0 * metre, metre),
                Pose::at([0.9 * metre, 0.0, 0.8 * metre]),
            );
            builder.set_sampling(sampling).cast_areas(toward)[0] / (metre * metre)
        });
        assert_near(tiny, expected, 2e-3);
        assert_near(huge, expected, 2e-3);
    }
}

#[test]
fn cast_with_distant_occluder_keeps_resolution() {
    for sampling in SAMPLINGS {
        let mut builder = VesselBuilder::new();
        builder.add_shape(build_box(2.0, 2.0, 0.1), Pose::default());
        builder.add_shape(build_box(1.0, 2.0, 0.1), Pose::at([-0.5, 0.0, 1e-4]));
        let body = OccluderBody::Shape { shape: Shape::Sphere { radius: 2e4 }, scale: [1.0; 3] };
        let moon = Occluder { body, pose: Pose::at([0.0, 2e4, 1e7]) };
        builder.world.set_occluders(builder.vessel, &[moon]).unwrap();
        for area in builder.set_sampling(sampling).cast_areas(DVec3::Z) {
            assert_near(area, 1.0, 0.02);
        }
    }
}
