//! Triangle meshes, as immutable assets.

use super::hull;
use super::surface::{Surface, get_corners, has_area};
use crate::error::{Result, check_finite, check_limit, check_number};
use std::sync::{Arc, OnceLock};

/// The most triangles, and the most vertices, in one mesh.
pub const MAX_MESH_TRIANGLES: usize = 1 << 26;

/// Triangles, checked and arranged for casting. A clone shares them. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Mesh(Arc<Asset>);

#[derive(Debug, Default)]
struct Asset {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    surface: Surface,
    hull: OnceLock<Surface>,
}

impl Mesh {
    /// Checks and arranges a mesh. Unused vertices and triangles with no area are kept, but affect
    /// nothing. Allocates.
    pub fn new(vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        check_limit("vertices in a mesh", vertices.len(), MAX_MESH_TRIANGLES)?;
        check_limit("triangles in a mesh", triangles.len(), MAX_MESH_TRIANGLES)?;
        for &value in vertices.as_flattened() {
            check_finite("a mesh's vertex", value)?;
        }
        for &index in triangles.as_flattened() {
            let exists = (index as usize) < vertices.len();
            check_number(
                "a triangle's index",
                index.into(),
                exists,
                "below the number of vertices",
            )?;
        }
        let surface = Surface::new(&vertices, &triangles);
        Ok(Self(Arc::new(Asset { vertices, triangles, surface, hull: OnceLock::new() })))
    }

    /// The vertices, as given.
    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.0.vertices
    }

    /// The triangles, as given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// The triangles of its convex hull, on the same vertices. A flat mesh gives a polygon. Allocates.
    pub fn hull_triangles(&self) -> Vec<[u32; 3]> {
        let mut used = vec![false; self.vertices().len()];
        for triangle in self.triangles() {
            if has_area(get_corners(self.vertices(), triangle)) {
                triangle.iter().for_each(|&index| used[index as usize] = true);
            }
        }
        let used: Vec<u32> =
            (0..).zip(used).filter(|(_, used)| *used).map(|(index, _)| index).collect();
        hull::compute_hull(self.vertices(), &used)
    }

    /// What rays hit. The first call for the hull allocates.
    #[inline]
    pub(super) fn get_surface(&self, convex: bool) -> &Surface {
        if convex {
            self.0.hull.get_or_init(|| Surface::new(self.vertices(), &self.hull_triangles()))
        } else {
            &self.0.surface
        }
    }
}
