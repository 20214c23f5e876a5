//! A mesh within the unit cube.

use super::projected_mesh::{AffineMap, Seal};
use super::{Bounds, Lanes, ProjectedSolid, Tree, splat};
use crate::Isa;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};
use std::ops::Range;

/// 16 triangles within the unit cube.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cluster {
    /// The x, y and z of each corner.
    pub corners: [[Lanes; 3]; 3],
    /// Of about unit length, or 0 in a spare lane. A sliver's rounded corners would give it badly.
    pub normal: [Lanes; 3],
}

impl Cluster {
    /// A box around each triangle.
    pub fn compute_bounds(&self) -> Bounds {
        let [a, b, c] = &self.corners;
        let pick = |combine: fn(f32, f32) -> f32| {
            let one = |axis: usize, lane: usize| {
                combine(combine(a[axis].0[lane], b[axis].0[lane]), c[axis].0[lane])
            };
            [0, 1, 2].map(|axis| Lanes(std::array::from_fn(|lane| one(axis, lane))))
        };
        Bounds { low: pick(f32::min), high: pick(f32::max) }
    }
}

/// 16 slabs: the points of the unit cube whose products with a normal are within a range.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Slabs {
    /// Of unit length.
    pub normal: [Lanes; 3],
    /// The least and the greatest product. A side that is no face lies well outside the cube.
    pub range: [Lanes; 2],
    /// The area of the faces on both sides.
    pub area: Lanes,
    /// 1 if its faces are openings, and 0 if they are walls.
    pub open: Lanes,
}

/// 16 edges of a shell, each between two faces where a point's product with a normal is an offset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edges {
    /// Outward. Where one of the faces is an opening, it is the first.
    pub normals: [[Lanes; 3]; 2],
    /// In the unit cube.
    pub offsets: [Lanes; 2],
    /// A bit for each lane in use.
    pub lanes: u64,
    /// A bit for each edge of an opening.
    pub opening_lanes: u64,
}

/// One convex shell of a mesh. It has at most two openings, which share no edge.
#[derive(Clone, Debug)]
pub struct Shell {
    /// Those whose faces rays stop at.
    pub walls: Range<usize>,
    /// Those whose faces rays pass through.
    pub openings: Range<usize>,
    /// Whether it has two openings, so that a ray may pass through it.
    pub is_tube: bool,
    /// A bit for each of the axes x, y and z that is the normal of one of its walls.
    pub wall_axes: u8,
    /// At most [`super::MAX_SHELL_EDGES`].
    pub edges: Vec<Edges>,
    /// Of a cylinder about y that holds it, where its own box is the unit cube.
    pub radius: f32,
}

/// A mesh, as its owner has arranged it.
#[derive(Debug, Default)]
pub struct Mesh {
    /// Its triangles, as the leaves of a tree.
    pub clusters: Vec<Cluster>,
    /// The tree's shape.
    pub tree: Tree,
    /// The tree's boxes.
    pub nodes: Vec<Bounds>,
    /// The same surface as up to 16 convex shells, or none if it is not that simple.
    pub shells: Vec<Shell>,
    /// A box around each shell.
    pub shell_boxes: Bounds,
    /// The shells' slabs.
    pub slabs: Vec<Slabs>,
}

impl Mesh {
    /// The greatest product of `row` with any corner, or `lower_bound` if that is greater.
    pub fn find_support(&self, isa: Isa, row: [f32; 3], lower_bound: f32) -> f32 {
        dispatch!(isa.0, simd => self.search(simd, AffineMap { row, offset: 0.0 }, lower_bound))
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, map: AffineMap, mut best: f32) -> f32 {
        // The most promising leaf comes first, so that it rules out most of the others.
        for greedy in [true, false] {
            let mut walk = self.tree.walk(&self.nodes);
            while let Some(leaf) = walk.next(
                #[inline(always)]
                |boxes| {
                    let real = boxes.low[0].load(simd).simd_le(1.5);
                    let max = real.select(map.bound_boxes(simd, boxes, 0.0)[1], splat(simd, best));
                    let threshold = if greedy { max.reduce_max() } else { best };
                    (max.simd_ge(threshold) & max.simd_gt(best)).to_bitmask()
                },
            ) {
                let [_, max] = map.bound_triangles(simd, &self.clusters[leaf].corners, 0.0);
                best = best.max(max.reduce_max());
                if greedy {
                    break;
                }
            }
        }
        best + 0.0
    }
}

/// Which of a mesh's triangles to cast, and how.
#[derive(Clone, Copy)]
pub(super) struct MeshJob<'a> {
    pub(super) projected_solid: &'a ProjectedSolid,
    pub(super) mesh: &'a Mesh,
    /// No other block can matter.
    pub(super) blocks: u64,
    /// Whether to cast its triangles even if it has shells.
    pub(super) by_triangle: bool,
    /// One shell or triangle, or all.
    pub(super) only: Option<u32>,
    pub(super) seal: Seal,
}

impl<'a> MeshJob<'a> {
    /// All of a mesh, among other solids.
    #[inline(always)]
    pub(super) fn for_whole_mesh(
        projected_solid: &'a ProjectedSolid,
        mesh: &'a Mesh,
        blocks: u64,
    ) -> Self {
        Self { projected_solid, mesh, blocks, by_triangle: false, only: None, seal: Seal::Scene }
    }
}
