//! STL, as text or binary. It is one part.

mod binary;
mod text;

use super::geometry::{Geometry, GeometryCounts};
use crate::disk::decode;
use crate::error::Result;
use std::collections::HashMap;

pub(super) fn read(bytes: &[u8], counts: &mut GeometryCounts) -> Result<Geometry> {
    if is_text(bytes) { text::read(&decode(bytes).0, counts) } else { binary::read(bytes, counts) }
}

/// A binary header may begin with "solid" too, but then the size matches the triangle count, or
/// there are NUL bytes.
fn is_text(bytes: &[u8]) -> bool {
    let start = decode(&bytes[..bytes.len().min(4096)]).0.to_ascii_lowercase();
    start.trim_start().starts_with("solid")
        && !start.chars().take(2 * binary::HEADER_BYTES).any(|character| character == '\0')
        && !binary::has_declared_size(bytes)
}

/// Collects triangles, and stores each distinct vertex once.
#[derive(Default)]
struct VertexWelder {
    geometry: Geometry,
    indices: HashMap<[u32; 3], u32>,
}

impl VertexWelder {
    fn add_triangle(&mut self, corners: [[f32; 3]; 3], counts: &mut GeometryCounts) -> Result<()> {
        let Geometry { vertices, triangles } = &mut self.geometry;
        let previous_count = vertices.len();
        triangles.push(corners.map(|corner| {
            *self.indices.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner.map(f64::from));
                vertices.len() as u32 - 1
            })
        }));
        counts.add_vertices(vertices.len() - previous_count)
    }
}
