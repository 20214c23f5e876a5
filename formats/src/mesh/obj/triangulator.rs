//! Triangulation of convex and concave faces.

use glam::{DVec2, DVec3};

/// Keeps its buffers from one face to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    projected: Vec<DVec2>,
    earcut: earcut::Earcut<f64>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// Appends the triangles of a face, which is at least three indices into `vertices`.
    pub(super) fn triangulate(
        &mut self,
        face: &[u32],
        vertices: &[[f64; 3]],
        out: &mut Vec<[u32; 3]>,
    ) {
        if face.len() == 3 || self.project(face, vertices) {
            out.extend(face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
        } else {
            self.earcut.earcut(self.projected.iter().map(DVec2::to_array), &[], &mut self.corners);
            let triangles = self.corners.as_chunks::<3>().0.iter();
            out.extend(triangles.map(|triangle| triangle.map(|corner| face[corner as usize])));
        }
    }

    /// Projects the face onto its best-fitting plane. Returns whether a fan from its first corner
    /// is valid, which it is if none of the fan's triangles is flipped.
    fn project(&mut self, face: &[u32], vertices: &[[f64; 3]]) -> bool {
        let origin = DVec3::from(vertices[face[0] as usize]);
        let get_offset = |index: u32| DVec3::from(vertices[index as usize]) - origin;
        let fan_normals =
            || face.windows(2).map(|edge| get_offset(edge[0]).cross(get_offset(edge[1])));
        let Some(normal) = fan_normals().sum::<DVec3>().try_normalize() else { return true };
        if fan_normals().all(|fan_normal| fan_normal.dot(normal) >= 0.0) {
            return true;
        }
        // Dropping an axis is exact, so collinear corners stay collinear.
        let dropped_axis = normal.abs().max_position();
        let projected =
            |point: DVec3| DVec2::new(point[(dropped_axis + 1) % 3], point[(dropped_axis + 2) % 3]);
        self.projected.clear();
        self.projected.extend(face.iter().map(|&index| projected(vertices[index as usize].into())));
        false
    }
}
