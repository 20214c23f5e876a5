//! Casting: each part's exposed area, from one vessel's colliders and a direction.

mod accuracy;
mod grid;
mod hull;
mod masks;
mod mesh;
mod pieces;
mod projected_scene;
mod scene;
mod shape;
mod shells;
mod sums;
mod surface;
mod view_frame;
mod windows;

pub use mesh::{MAX_MESH_TRIANGLES, Mesh};
pub(crate) use scene::{Cast, CastRequest, Instance, Scene};
pub use shape::{MAX_GRID_RAYS, Sampling, Shape};
pub(crate) use shape::{PackedShape, check_scale};
pub(crate) use sums::PartResult;
pub use sums::SurfaceLoad;

impl Shape {
    /// Metres from the shape's origin to its farthest point, at most, before it is scaled.
    pub(crate) fn compute_bounding_radius(&self, meshes: &[Mesh]) -> f64 {
        let length = |point: [f64; 3]| glam::DVec3::from(point).length();
        match *self {
            Self::Box { size } => length(size) / 2.0,
            Self::Sphere { radius } => radius,
            Self::Cylinder { radius, height } => length([radius, height / 2.0, 0.0]),
            Self::Capsule { radius, height } => radius + height / 2.0,
            Self::Cone { radius, top_radius, height } => {
                length([radius.max(top_radius), height / 2.0, 0.0])
            }
            Self::Mesh { mesh, .. } => meshes[mesh.slot()].get_surface(false).radius,
        }
    }
}
