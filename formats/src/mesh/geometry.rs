//! Triangle geometry between a file and the engine.

use crate::error::{Result, add_within_limit, bail};
use crate::limits::{MAX_TRIANGLES, MAX_VERTICES};
use glam::{DAffine3, DVec3};
use ullage_engine::{MAX_NUMBER, Mesh};

/// The triangles and vertices of one load, checked against the limits.
#[derive(Clone, Copy, Default)]
pub(crate) struct GeometryCounts {
    triangles: usize,
    vertices: usize,
}

impl GeometryCounts {
    pub(crate) fn add_triangles(&mut self, count: usize) -> Result<()> {
        add_within_limit("triangles", &mut self.triangles, count, MAX_TRIANGLES)
    }

    pub(crate) fn add_vertices(&mut self, count: usize) -> Result<()> {
        add_within_limit("vertices", &mut self.vertices, count, MAX_VERTICES)
    }

    pub(crate) fn add(&mut self, geometry: &Geometry) -> Result<()> {
        self.add_triangles(geometry.triangles.len())?;
        self.add_vertices(geometry.vertices.len())
    }

    pub(super) fn get_remaining_triangles(&self) -> usize {
        MAX_TRIANGLES - self.triangles
    }
}

#[derive(Clone, Default)]
pub(crate) struct Geometry {
    pub(crate) vertices: Vec<[f64; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Geometry {
    /// Adds a copy of `other`, transformed by `transform`.
    pub(super) fn append(&mut self, other: &Self, transform: &DAffine3) {
        let first = self.vertices.len() as u32;
        let transform_vertex = |&vertex| transform.transform_point3(DVec3::from(vertex)).to_array();
        self.vertices.extend(other.vertices.iter().map(transform_vertex));
        self.triangles
            .extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }

    /// Reports the index of an invalid vertex or triangle, which the engine's error omits.
    pub(crate) fn into_mesh(self) -> Result<Mesh> {
        for (index, vertex) in self.vertices.iter().enumerate() {
            check_vertex(*vertex)
                .map_err(|error| error.add_context(format_args!("vertex {index}")))?;
        }
        let count = self.vertices.len();
        for (triangle_index, triangle) in self.triangles.iter().enumerate() {
            if let Some(index) = triangle.iter().find(|&&index| index as usize >= count) {
                bail!(
                    "triangle {triangle_index}: the index {index} is out of range: there are {count} \
                     vertices, counted from 0"
                );
            }
        }
        Ok(Mesh::new(self.vertices, self.triangles)?)
    }
}

pub(super) fn check_vertex(vertex: [f64; 3]) -> Result<()> {
    if !vertex.iter().all(|coordinate| coordinate.abs() <= MAX_NUMBER) {
        bail!("a vertex must be finite, from -1e30 to 1e30, not {vertex:?}");
    }
    Ok(())
}
