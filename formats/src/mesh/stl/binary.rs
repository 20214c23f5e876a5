//! Binary STL: an 80-byte title, a triangle count, and one record for each triangle.

use super::VertexWelder;
use crate::error::{Context, Result, bail};
use crate::mesh::geometry::{Geometry, GeometryCounts, check_vertex};

const TITLE_BYTES: usize = 80;
pub(super) const HEADER_BYTES: usize = TITLE_BYTES + 4;
/// A normal and three vertices of three `f32` each, and two attribute bytes.
const RECORD_BYTES: usize = 50;

fn get_declared_count(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(TITLE_BYTES..)?.first_chunk()?))
}

pub(super) fn has_declared_size(bytes: &[u8]) -> bool {
    get_declared_count(bytes).is_some_and(|count| {
        u64::from(count) * RECORD_BYTES as u64 == (bytes.len() - HEADER_BYTES) as u64
    })
}

pub(super) fn read(bytes: &[u8], counts: &mut GeometryCounts) -> Result<Geometry> {
    let Some(declared) = get_declared_count(bytes).map(|count| count as usize) else {
        bail!("the file is cut off, or is no STL: it has only {} bytes", bytes.len());
    };
    counts.add_triangles(declared)?;
    let records = bytes[HEADER_BYTES..].as_chunks::<RECORD_BYTES>().0;
    let actual = records.len();
    if actual != declared {
        let cause = if actual < declared { "the file is cut off" } else { "the count is wrong" };
        bail!("{cause}: its header claims {declared} triangles, and it holds {actual}");
    }
    let mut welder = VertexWelder::default();
    for (index, record) in records.iter().enumerate() {
        let vectors = record.as_chunks::<4>().0.as_chunks::<3>().0;
        let corners = [1, 2, 3].map(|vector| vectors[vector].map(f32::from_le_bytes));
        for corner in corners {
            check_vertex(corner.map(f64::from)).with_context(|| format!("triangle {index}"))?;
        }
        welder.add_triangle(corners, counts)?;
    }
    Ok(welder.geometry)
}
