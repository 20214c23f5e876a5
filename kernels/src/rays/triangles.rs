//! Blocks of rays against a mesh's triangles.
//!
//! Triangles are projected 16 at a time, and most are dropped there because no ray lies within their
//! bounds. The rest hit a block at a time. Each edge is moved outward by more than rounding can move
//! it, so no ray slips between two triangles, even of different meshes.

use super::mesh::{Cluster, MeshJob};
use super::projected_mesh::{ProjectedMesh, dot};
use super::sinks::{Hits, Sink};
use super::tile::Layout;
use super::{Bits, LANES, Lanes, Tile, Tree, splat};
use fearless_simd::{f32x16, prelude::*};

/// Radians. A triangle nearer than this to edge-on is left to its neighbours' widened edges.
const EDGE_ON: f32 = 1e-7;
/// A triangle whose bounds touch more blocks than this first drops those outside its edges.
const FEW_BLOCKS: u32 = 4;

/// 16 projected triangles. Each function of a ray is the factors of its x and y, and a constant.
struct Facets {
    /// None of these is below 0 inside the triangle.
    edges: [[Lanes; 3]; 3],
    depth: [Lanes; 3],
    /// The least and greatest z.
    depths: [Lanes; 2],
}

impl Facets {
    /// Also gives the triangles that are neither edge-on nor out of the sink's depths.
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        cluster: &Cluster,
        projected: &ProjectedMesh,
        sink: &impl Sink,
    ) -> (u64, Self) {
        let x = projected.get_coordinate(0).map_corners(simd, &cluster.corners);
        let y = projected.get_coordinate(1).map_corners(simd, &cluster.corners);
        let z = projected.get_coordinate(2).map_corners(simd, &cluster.corners);
        let (low, high) = (z[0].min(z[1]).min(z[2]), z[0].max(z[1]).max(z[2]));
        let normal_x = dot(simd, &cluster.normal, projected.normals[0]);
        let normal_y = dot(simd, &cluster.normal, projected.normals[1]);
        let normal_z = dot(simd, &cluster.normal, projected.normals[2]);
        let facing = normal_z.abs().simd_gt((normal_x.abs() + normal_y.abs()) * EDGE_ON);
        let steepness = splat(simd, -1.0) / normal_z;
        let (slope_x, slope_y) = (normal_x * steepness, normal_y * steepness);
        let depth = z[0] - (slope_x * x[0] + slope_y * y[0]);
        let area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        let winding = splat(simd, 1.0).copysign(area);
        let mut edges = [[Lanes::default(); 3]; 3];
        for (from, edge) in edges.iter_mut().enumerate() {
            let to = (from + 1) % 3;
            let (a, b) = ((y[from] - y[to]) * winding, (x[to] - x[from]) * winding);
            let constant = (a.abs() + b.abs()) * projected.widening - (a * x[from] + b * y[from]);
            *edge = [Lanes::from_vector(a), Lanes::from_vector(b), Lanes::from_vector(constant)];
        }
        let depth =
            [Lanes::from_vector(slope_x), Lanes::from_vector(slope_y), Lanes::from_vector(depth)];
        let selected = (facing & sink.within_depths(low, high)).to_bitmask();
        (
            selected,
            Self { edges, depth, depths: [Lanes::from_vector(low), Lanes::from_vector(high)] },
        )
    }

    /// The blocks that are not wholly outside one of a triangle's edges.
    #[inline(always)]
    fn find_covered_blocks<S: Simd>(&self, simd: S, lane: usize, layout: &Layout) -> u64 {
        let [a, b, c] = &self.edges;
        let edge = |[a, b, c]: &[Lanes; 3]| [a.0[lane], b.0[lane], c.0[lane]];
        layout.find_blocks_within(simd, [edge(a), edge(b), edge(c)])
    }

    #[inline(always)]
    fn intersect<S: Simd>(&self, lane: usize, x: f32x16<S>, y: f32x16<S>) -> Hits<S> {
        let mut values = [x; 4];
        let [first, second, third] = &self.edges;
        for (value, [a, b, c]) in values.iter_mut().zip([first, second, third, &self.depth]) {
            *value = x * a.0[lane] + y * b.0[lane] + c.0[lane];
        }
        let depth = values[3].max(self.depths[0].0[lane]).min(self.depths[1].0[lane]);
        let [a, b, _] = &self.depth;
        let normal = [splat(x.simd, a.0[lane]), splat(x.simd, b.0[lane]), splat(x.simd, -1.0)];
        let mask = values[0].min(values[1]).min(values[2]).simd_ge(0.0);
        Hits { mask, near: depth, far: depth, normals: [normal; 2] }
    }
}

#[inline(always)]
pub(super) fn cast<S: Simd>(simd: S, job: MeshJob, tile: &mut Tile, sink: &mut impl Sink) {
    let Tile { layout, blocks: rays, .. } = tile;
    let projected = ProjectedMesh::new(job.projected_solid, layout.anchor, job.seal);
    let cull = projected.build_culler(layout);
    let (lone, single) = (Tree::from_leaf_count(1), job.only.map(|triangle| triangle as usize));
    let mut walk = if single.is_some() { &lone } else { &job.mesh.tree }.walk(&job.mesh.nodes);
    let (start, chosen) = single.map_or((0, u64::MAX), |only| (only / LANES, 1 << (only % LANES)));
    while let Some(leaf) = walk.next(
        #[inline(always)]
        |boxes| cull.cull_boxes(simd, boxes, sink).0,
    ) {
        let cluster = &job.mesh.clusters[start + leaf];
        let (touched, spans) = cull.cull_triangles(simd, &cluster.corners);
        if touched & chosen == 0 {
            continue;
        }
        sink.refresh_bounds(simd);
        let (selected, facets) = Facets::new(simd, cluster, &projected, sink);
        for lane in Bits(touched & chosen & selected) {
            let lane = lane % LANES;
            if !sink.start_member(((start + leaf) * LANES + lane) as u32) {
                continue;
            }
            let [low, high] = &facets.depths;
            let mut blocks = spans.get_blocks(lane) & sink.get_blocks(low.0[lane], high.0[lane]);
            if spans.get_blocks(lane).count_ones() > FEW_BLOCKS {
                blocks &= facets.find_covered_blocks(simd, lane, layout);
            }
            sink.add_hits(
                simd,
                rays,
                blocks,
                #[inline(always)]
                |x, y| facets.intersect(lane, x, y),
            );
        }
    }
}
