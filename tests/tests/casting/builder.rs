//! Builds small vessels for the tests, a collider at a time.

use fastrand::Rng;
use glam::{DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use ullage_bench_data::scenes::{VesselKind, build_vessel};
use ullage_bench_data::vessels::VesselConfig;
use ullage_engine::{
    ColliderDef, ExposureSettings, Mesh, PartArea, PartDef, PartId, Pose, Sampling, Shape,
    VesselId, World,
};
use ullage_reference::rays::{AreaErrors, Measurement, Model, View};

pub const SAMPLINGS: [Sampling; 2] = [Sampling::Adaptive, Sampling::GRID];

pub type Triangles = (Vec<[f64; 3]>, Vec<[u32; 3]>);

pub struct VesselBuilder {
    pub world: World,
    pub vessel: VesselId,
    /// The newest part.
    pub part: PartId,
    has_collider: bool,
}

impl VesselBuilder {
    pub fn new() -> Self {
        let mut world = World::new();
        let (vessel, part) = world.add_vessel(&PartDef::default()).unwrap();
        Self { world, vessel, part, has_collider: false }
    }

    /// A generated rocket and a generated station.
    pub fn generate_pair(parts: usize) -> [Self; 2] {
        [VesselKind::ASPARAGUS, VesselKind::Station].map(|kind| {
            let (mut world, vessel) = build_vessel(kind, VesselConfig::new(parts, 7)).unwrap();
            let part = world.parts(vessel).unwrap()[0];
            Self { world, vessel, part, has_collider: true }
        })
    }

    /// Overlapping colliders of every kind, scaled and mirrored, some sharing a part.
    pub fn from_seed(seed: u64, colliders: usize, middle: DVec3) -> Self {
        let (mut builder, mut rng) = (Self::new(), Rng::with_seed(seed));
        let is_square = rng.bool();
        for _ in 0..colliders {
            let [radius, height, other] = [(); 3].map(|()| 0.05 + 2.0 * rng.f64() * rng.f64());
            let shape = match rng.u8(0..11) {
                0 => Shape::Box { size: [radius, height, other] },
                1 => Shape::Sphere { radius },
                2 => Shape::Cylinder { radius, height },
                3 => Shape::Capsule { radius, height },
                4 => Shape::Cone { radius, top_radius: other, height },
                5 => Shape::Cone { radius, top_radius: 0.0, height },
                8.. => {
                    // Tubes, cups, closed barrels and waisted nozzles, with three to nine sides.
                    let (sides, ends) = (rng.u32(3..10), [rng.bool(), rng.bool()]);
                    let mut outline = vec![(radius, -height), (other, 0.0), (radius, height)];
                    outline.splice(..0, ends[0].then_some((0.0, -height)));
                    outline.extend(ends[1].then_some((0.0, height)));
                    builder.add_mesh(revolve_outline(sides, &outline), false)
                }
                kind => {
                    let count = rng.u32(1..40);
                    let vertices = (0..count + 2).map(|_| draw_point(&mut rng).into()).collect();
                    let triangles = (0..count).map(|index| [index, index + 1, index + 2]).collect();
                    builder.add_mesh((vertices, triangles), kind == 7)
                }
            };
            let rotation = if is_square {
                DQuat::from_rotation_x(FRAC_PI_2 * f64::from(rng.u8(0..4)))
            } else {
                DQuat::from_scaled_axis(draw_point(&mut rng) * PI)
            };
            let scale = draw_point(&mut rng).map(|factor| factor + factor.signum() * 0.3);
            let position = middle + draw_point(&mut rng) * (colliders as f64).cbrt();
            builder.has_collider &= rng.u8(0..4) > 0;
            builder.add_collider_def(&ColliderDef {
                pose: build_pose(position, rotation),
                scale: if rng.bool() { scale.into() } else { [1.0; 3] },
                enabled: !builder.has_collider || rng.u8(0..10) > 0,
                ..ColliderDef::new(shape)
            });
        }
        builder
    }

    pub fn add_mesh(&mut self, (vertices, triangles): Triangles, convex: bool) -> Shape {
        let mesh = self.world.add_mesh(Mesh::new(vertices, triangles).unwrap()).unwrap();
        Shape::Mesh { mesh, convex }
    }

    /// Adds a part with one collider.
    pub fn add_collider_def(&mut self, def: &ColliderDef) {
        if std::mem::replace(&mut self.has_collider, true) {
            self.part = self.world.add_part(self.part, &PartDef::default()).unwrap();
        }
        self.world.add_collider(self.part, def).unwrap();
    }

    pub fn add_shape(&mut self, shape: Shape, pose: Pose) {
        self.add_collider_def(&ColliderDef { pose, ..ColliderDef::new(shape) });
    }

    pub fn set_sampling(&mut self, sampling: Sampling) -> &mut Self {
        let settings = ExposureSettings { sampling, ..ExposureSettings::default() };
        self.world.set_exposure_settings(self.vessel, &settings).unwrap();
        self
    }

    pub fn cast(&mut self, toward: DVec3) -> Vec<PartArea> {
        let mut parts = vec![PartArea::default(); self.world.parts(self.vessel).unwrap().len()];
        self.world.cast(self.vessel, toward.into(), &mut parts).unwrap();
        parts
    }

    pub fn cast_areas(&mut self, toward: DVec3) -> Vec<f64> {
        self.cast(toward).iter().map(|part| part.area).collect()
    }

    /// One of the table's directions, and its areas.
    pub fn read_table_entries(&mut self, direction: usize) -> (DVec3, Vec<f64>) {
        let mut areas = vec![0.0; self.world.parts(self.vessel).unwrap().len()];
        self.world.table_entries(self.vessel, direction, &mut areas).unwrap();
        (self.world.table_direction(self.vessel, direction).unwrap().into(), areas)
    }

    pub fn build_model(&mut self) -> Model {
        Model::from_world(&mut self.world, self.vessel).unwrap()
    }

    pub fn measure_reference(&mut self, toward: DVec3) -> Vec<Measurement> {
        View::new(&self.build_model(), toward).measure_parts(1000, 60_000)
    }

    #[track_caller]
    pub fn assert_accurate(&mut self, directions: impl IntoIterator<Item = DVec3>) {
        let mut errors = AreaErrors::default();
        for toward in directions {
            errors.add_cast(&self.cast_areas(toward), &self.measure_reference(toward));
        }
        let actual = [errors.get_quantile(0.95), errors.get_quantile(1.0), errors.total];
        assert!(errors.is_within_tolerance(), "95% of parts, all parts and the total: {actual:?}");
    }
}

/// Within the cube from −1 to 1.
pub fn draw_point(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Along an axis, along a diagonal, and at random.
pub fn draw_directions(seed: u64) -> [DVec3; 3] {
    let mut rng = Rng::with_seed(seed);
    let axis = DVec3::AXES[rng.usize(0..3)];
    [axis * draw_point(&mut rng).x.signum(), 1.0 - axis, draw_point(&mut rng)]
}

pub fn build_pose(position: DVec3, rotation: DQuat) -> Pose {
    Pose { position: position.into(), rotation: rotation.to_array() }
}

pub fn build_box(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box { size: [x, y, z] }
}

/// `steps` × `steps` squares of two triangles, with a vertex at `place(u, v)` for u and v from 0 to 1.
pub fn build_patch(steps: u32, position: impl Fn(f64, f64) -> DVec3) -> Triangles {
    let (row, share) = (steps + 1, |step: u32| f64::from(step) / f64::from(steps));
    let vertices =
        (0..row * row).map(|index| position(share(index % row), share(index / row)).into());
    let corners = (0..steps * steps).map(|is_square| is_square / steps * row + is_square % steps);
    let split_quad =
        |index: u32| [[index, index + 1, index + row + 1], [index, index + row + 1, index + row]];
    (vertices.collect(), corners.flat_map(split_quad).collect())
}

/// An outline of (radius, y), turned about y.
pub fn revolve_outline(sides: u32, outline: &[(f64, f64)]) -> Triangles {
    let rotations =
        (0..sides).map(|side| DQuat::from_rotation_y(TAU * f64::from(side) / f64::from(sides)));
    let ring = |&(radius, y): &(f64, f64)| {
        rotations.clone().map(move |rotation| (rotation * DVec3::X * radius + DVec3::Y * y).into())
    };
    let split_quad = |index: u32| {
        let next = index / sides * sides + (index + 1) % sides;
        [[index, next, next + sides], [index, next + sides, index + sides]]
    };
    let quads = 0..sides * (outline.len() as u32 - 1);
    (outline.iter().flat_map(ring).collect(), quads.flat_map(split_quad).collect())
}

/// Of radius 1.
pub fn build_sphere(steps: u32) -> Triangles {
    build_patch(steps, |u, v| {
        DQuat::from_rotation_y(u * TAU) * DQuat::from_rotation_x(v * PI) * DVec3::Y
    })
}
