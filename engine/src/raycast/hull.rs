//! Convex hulls, by quickhull.
//!
//! Points are first rounded to a fine grid of whole numbers. Every test of sides is then exact, so
//! repeated, collinear and coplanar points need no tolerances and cannot break the hull.

use glam::{DVec3, I64Vec3};

/// Steps along the grid's longest side. Products of three differences then fit an `i128`.
const STEPS: f64 = (1_u64 << 30) as f64;

/// The triangles of the hull of the vertices that are `used`.
pub(super) fn compute_hull(vertices: &[[f64; 3]], used: &[u32]) -> Vec<[u32; 3]> {
    let iter_points = || used.iter().map(|&index| DVec3::from(vertices[index as usize]));
    let (low, high) =
        (iter_points().fold(DVec3::MAX, DVec3::min), iter_points().fold(DVec3::MIN, DVec3::max));
    let size = (high - low).max_element();
    let points: Vec<_> =
        iter_points().map(|point| ((point - low) / size * STEPS).round().as_i64vec3()).collect();
    let triangles = triangulate_hull(points).unwrap_or_default();
    triangles.into_iter().map(|triangle| triangle.map(|point| used[point as usize])).collect()
}

/// `None` if the points lie on one line.
fn triangulate_hull(mut points: Vec<I64Vec3>) -> Option<Vec<[u32; 3]>> {
    let count = points.len() as u32;
    let best = |score: &dyn Fn(I64Vec3) -> i128| {
        (0..count).max_by_key(|&point| score(points[point as usize]))
    };
    let a = best(&|point| point.x.into())?;
    let origin = points[a as usize];
    let b = best(&|point| (point - origin).length_squared().into())?;
    let edge = points[b as usize] - origin;
    let c = best(&|point| edge.cross(point - origin).abs().max_element().into())?;
    let normal = edge.cross(points[c as usize] - origin);
    if normal == I64Vec3::ZERO {
        return None;
    }
    let mut d = best(&|point| compute_height(normal, point - origin).abs())?;
    if compute_height(normal, points[d as usize] - origin) == 0 {
        // A flat hull is the base of a pyramid on any point off its plane.
        d = count;
        points.push(origin + I64Vec3::AXES[normal.abs().max_position()]);
    }
    let above = compute_height(normal, points[d as usize] - origin) > 0;
    let mut hull = Hull::from_tetrahedron(points, if above { [a, c, b, d] } else { [a, b, c, d] });
    hull.grow();
    let faces = hull.faces.iter().filter(|face| face.alive && !face.corners.contains(&count));
    Some(faces.map(|face| face.corners).collect())
}

fn compute_height(normal: I64Vec3, offset: I64Vec3) -> i128 {
    (0..3).map(|axis| i128::from(normal[axis]) * i128::from(offset[axis])).sum()
}

struct Face {
    /// Anticlockwise from outside.
    corners: [u32; 3],
    /// The face across the edge from each corner to the next.
    neighbours: [usize; 3],
    normal: I64Vec3,
    /// Points above it that no other face has taken.
    outside: Vec<u32>,
    alive: bool,
}

struct Hull {
    points: Vec<I64Vec3>,
    faces: Vec<Face>,
    /// For each point on the horizon, the new face whose first edge starts there.
    starting_at: Vec<usize>,
}

impl Hull {
    /// `d` is below the face `a`, `b`, `c`.
    fn from_tetrahedron(points: Vec<I64Vec3>, [a, b, c, d]: [u32; 4]) -> Self {
        let count = points.len();
        let mut hull = Self { points, faces: Vec::new(), starting_at: vec![0; count] };
        hull.add_face([a, b, c], [1, 2, 3]);
        hull.add_face([b, a, d], [0, 3, 2]);
        hull.add_face([c, b, d], [0, 1, 3]);
        hull.add_face([a, c, d], [0, 2, 1]);
        hull.assign_points(0..count as u32, 0);
        hull
    }

    fn add_face(&mut self, corners: [u32; 3], neighbours: [usize; 3]) {
        let [a, b, c] = corners.map(|corner| self.points[corner as usize]);
        let normal = (b - a).cross(c - a);
        self.faces.push(Face { corners, neighbours, normal, outside: Vec::new(), alive: true });
    }

    fn compute_height(&self, face: usize, point: u32) -> i128 {
        let face = &self.faces[face];
        compute_height(
            face.normal,
            self.points[point as usize] - self.points[face.corners[0] as usize],
        )
    }

    /// Gives each point to a face from `first` on that it is above, if there is one.
    fn assign_points(&mut self, points: impl Iterator<Item = u32>, first: usize) {
        for point in points {
            if let Some(face) =
                (first..self.faces.len()).find(|&face| self.compute_height(face, point) > 0)
            {
                self.faces[face].outside.push(point);
            }
        }
    }

    fn grow(&mut self) {
        let (mut visible_faces, mut next) = (Vec::new(), 0);
        while next < self.faces.len() {
            let outside = self.faces[next].outside.iter().copied();
            if let Some(apex) = outside.max_by_key(|&point| self.compute_height(next, point)) {
                self.add_point(apex, next, &mut visible_faces);
            }
            next += 1;
        }
    }

    /// Replaces the faces that `apex` sees, from `start` outward, with a fan from their horizon.
    fn add_point(&mut self, apex: u32, start: usize, visible_faces: &mut Vec<usize>) {
        let first_new = self.faces.len();
        self.faces[start].alive = false;
        visible_faces.clear();
        visible_faces.push(start);
        let mut visited = 0;
        while let Some(&face) = visible_faces.get(visited) {
            visited += 1;
            let Face { corners, neighbours, .. } = self.faces[face];
            for (edge, beyond) in neighbours.into_iter().enumerate() {
                if !self.faces[beyond].alive {
                    continue;
                }
                if self.compute_height(beyond, apex) > 0 {
                    self.faces[beyond].alive = false;
                    visible_faces.push(beyond);
                    continue;
                }
                let (from, to, new) = (corners[edge], corners[(edge + 1) % 3], self.faces.len());
                self.starting_at[from as usize] = new;
                self.add_face([from, to, apex], [beyond; 3]);
                let Face { corners, neighbours, .. } = &mut self.faces[beyond];
                (0..3).filter(|&edge| corners[edge] == to).for_each(|edge| neighbours[edge] = new);
            }
        }
        for new in first_new..self.faces.len() {
            let following = self.starting_at[self.faces[new].corners[1] as usize];
            self.faces[new].neighbours[1] = following;
            self.faces[following].neighbours[2] = new;
        }
        for &face in visible_faces.iter() {
            let orphans = std::mem::take(&mut self.faces[face].outside);
            self.assign_points(orphans.into_iter(), first_new);
        }
    }
}
