//! A vessel as the peers take it: triangles in `f32`, and the engine's own rays.

use glam::{DVec2, DVec3, Vec3};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use ullage_engine::Shape;
use ullage_reference::rays::{Body, Model};

/// Rays along each side of the grid.
pub const SIDE: usize = 100;
/// Round solids become prisms of this many sides, which gives a cylinder 48 triangles.
const SIDES: usize = 12;

pub struct Soup {
    pub triangles: Vec<[[f32; 3]; 3]>,
    /// Each triangle's part.
    pub parts: Vec<u32>,
}

impl Soup {
    pub fn new(model: &Model) -> Self {
        let mut soup = Self { triangles: Vec::new(), parts: Vec::new() };
        for &(part, body) in &model.bodies {
            let triangles = match body {
                Body::Triangle(corners) => vec![corners],
                Body::Solid(shape, transform) => {
                    let placed = |corners: [DVec3; 3]| {
                        corners.map(|point| transform.transform_point3(point))
                    };
                    tessellate(shape).into_iter().map(placed).collect()
                }
            };
            soup.triangles
                .extend(triangles.iter().map(|face| face.map(|point| point.as_vec3().into())));
            soup.parts.resize(soup.triangles.len(), part as u32);
        }
        soup
    }
}

fn tessellate(shape: Shape) -> Vec<[DVec3; 3]> {
    let rounded = |radius: f64, rise: f64| {
        let slant = radius * FRAC_1_SQRT_2;
        let upper = [(radius, rise), (slant, rise + slant), (0.0, rise + radius)];
        let mut outline: Vec<_> = upper.iter().rev().map(|&(r, y)| (r, -y)).chain(upper).collect();
        outline.dedup();
        outline
    };
    let capped = |bottom, top, height: f64| {
        vec![
            (0.0, -height / 2.0),
            (bottom, -height / 2.0),
            (top, height / 2.0),
            (0.0, height / 2.0),
        ]
    };
    let outline = match shape {
        Shape::Box { size } => return tessellate_box(DVec3::from(size) / 2.0),
        Shape::Sphere { radius } => rounded(radius, 0.0),
        Shape::Capsule { radius, height } => rounded(radius, height / 2.0),
        Shape::Cylinder { radius, height } => capped(radius, radius, height),
        Shape::Cone { radius, top_radius, height } => capped(radius, top_radius, height),
        Shape::Mesh { .. } => unreachable!("a mesh is its triangles"),
    };
    let point = |(radius, y): (f64, f64), side: usize| {
        let rim = DVec2::from_angle(TAU * (side % SIDES) as f64 / SIDES as f64) * radius;
        DVec3::new(rim.x, y, rim.y)
    };
    let quads = outline.windows(2).flat_map(|ring| {
        (0..SIDES)
            .map(|side| [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(up, on)| point(ring[up], side + on)))
    });
    quads.flat_map(split_quad).filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

fn tessellate_box(half: DVec3) -> Vec<[DVec3; 3]> {
    let face = |face: usize| {
        let [out, across, up] =
            [0, 1, 2].map(|axis_offset| DVec3::AXES[(face + axis_offset) % 3] * half);
        let out = if face < 3 { out } else { -out };
        [out - across - up, out + across - up, out + across + up, out - across + up]
    };
    (0..6).map(face).flat_map(split_quad).collect()
}

fn split_quad([a, b, c, d]: [DVec3; 4]) -> [[DVec3; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// The grid that the engine casts toward one source.
pub struct Rays {
    pub toward: [f64; 3],
    pub cell_area: f64,
    /// From the source.
    pub direction: Vec3,
    first: Vec3,
    across: Vec3,
    up: Vec3,
}

impl Rays {
    pub fn new(model: &Model, toward: [f64; 3]) -> Self {
        let grid = model.fit_grid(toward.into(), SIDE as u32, 0.0);
        Self {
            toward,
            cell_area: grid.step.element_product(),
            direction: -grid.axes.z_axis.as_vec3(),
            first: (grid.axes * grid.first.extend(grid.front + grid.step.length())).as_vec3(),
            across: (grid.axes.x_axis * grid.step.x).as_vec3(),
            up: (grid.axes.y_axis * grid.step.y).as_vec3(),
        }
    }

    #[inline]
    pub fn origin(&self, column: usize, row: usize) -> Vec3 {
        self.first + self.across * column as f32 + self.up * row as f32
    }

    pub fn origins(&self) -> impl Iterator<Item = Vec3> {
        (0..SIDE).flat_map(move |row| (0..SIDE).map(move |column| self.origin(column, row)))
    }
}

/// One way of casting a grid, which reports the triangle that each ray meets first.
pub struct Mode<'a> {
    pub name: String,
    pub cast: Box<Cast<'a>>,
}

pub type Cast<'a> = dyn Fn(&Rays, &mut Hits) + 'a;

/// Rays by the part that they meet first.
pub struct Hits<'a> {
    pub soup: &'a Soup,
    pub counts: Vec<u32>,
}

impl Hits<'_> {
    /// Any number past the last triangle is a miss.
    #[inline]
    pub fn record_hit(&mut self, triangle: u32) {
        if let Some(&part) = self.soup.parts.get(triangle as usize) {
            self.counts[part as usize] += 1;
        }
    }
}
