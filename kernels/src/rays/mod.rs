//! Blocks of parallel rays against boxes, round solids and triangles.
//!
//! All rays of a cast run along the view's z axis, with the source at +z. So [`project`] turns each
//! solid into a few affine functions of a ray's x and y, once, and a test of 16 rays is a handful of
//! multiplications. Rays come in [`Tile`]s small enough for the first-level cache. Every test gives
//! both the nearest and the farthest hit, so one pass serves two opposite sources. Where all
//! solids are convex, [`CoverageCaster`] finds the same from their outlines, with few such tests.
//!
//! Lengths are in units of the scene's size, from its centre (see [`Frame`]). Vectors always have 16
//! lanes and no multiply-add is fused, so every instruction set gives the same bits.

mod convex;
mod coverage;
mod mesh;
mod moments;
mod projected_mesh;
mod projection;
mod scatter;
mod shells;
mod sinks;
mod sizes;
mod solids;
mod sweep;
mod tile;
mod tree;
mod triangles;

pub use coverage::{
    CoverageCaster, Hull, MAX_SHELL_EDGES, Piece, PieceTree, SampleCounts,
    count_piece_scratch_bytes,
};
pub use mesh::{Cluster, Edges, Mesh, Shell, Slabs};
pub use moments::{Moments, Outputs, Reflection, compute_reflections};
pub use projection::{compute_bounds, project};
pub use shells::ShellWindows;
pub use sizes::MAX_SLABS;
pub use solids::{
    Frame, Kind, Outlines, ProjectedSolid, Solid, Solids, Summary, View, compute_area_tensor,
};
pub use sweep::{Exposed, HitCounts, Member, SceneTree, Subject};
pub use tile::{Block, Tile, Window};
pub use tree::{Bounds, Tree};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

/// Rays in a block, solids in a batch, triangles in a cluster and children of a node.
pub const LANES: usize = 16;

/// Surfaces closer than this in depth are tied: well above rounding, and well below 1e-5.
const TIE: f32 = 2e-6;

/// More than rounding can move an outline. Outlines grow by this where a gap must not open.
const SLACK: f32 = 4e-7;

/// One value for each lane, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn from_vector<S: Simd>(values: f32x16<S>) -> Self {
        Self(values.to_array())
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, value: f32) -> f32x16<S> {
    f32x16::splat(simd, value)
}

/// The positions of a mask's set bits, lowest first.
#[derive(Clone, Copy)]
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let index = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(index)
    }
}
