//! Coverage masks: how much of a convex piece other convex pieces leave exposed.
//!
//! A tile over the subject's outline has 16 rows of 32 samples, one bit each, so it is one vector. A
//! convex outline covers one span in each row. The tile starts as the subject's own spans, and those
//! of each piece in front are cleared until none is left. A separating plane says which of two
//! pieces is in front, so only pairs that interpenetrate compare depths sample by sample. Clearing
//! bits is commutative, so no result depends on the order or the shape of the tree.

mod depths;
mod occlusion;
mod pieces;
mod separation;
mod silhouette;

pub use pieces::{Piece, PieceTree, count_piece_scratch_bytes};
pub use separation::Hull;
pub use silhouette::MAX_SHELL_EDGES;

use super::moments::{MomentLanes, Moments, Outputs, Reflection, load_vector};
use super::scatter::hash;
use super::{Bounds, LANES, Lanes, ProjectedSolid, TIE, View};
use crate::Isa;
use bumpalo::Bump;
use bytemuck::Zeroable;
use depths::{Columns, DepthBuffer, SEGMENTS};
use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use pieces::{PieceView, ProjectedTree};
use silhouette::{COLUMNS, Rows};

const JITTER_PATTERNS: usize = 32;

/// For each row: its offset across the rows, its samples' offset along it, and where in a segment
/// its depth is sampled. Irrational steps spread each evenly, and resonate with no regular pattern.
static JITTER: [[Lanes; 3]; JITTER_PATTERNS] = {
    let mut patterns = [[Lanes([0.0; LANES]); 3]; JITTER_PATTERNS];
    let mut index = 0;
    while index < JITTER_PATTERNS * LANES {
        let (pattern, row) = (index / LANES, index % LANES);
        let phase = (pattern as f32 + 0.5) / JITTER_PATTERNS as f32;
        patterns[pattern][0].0[row] = row as f32 + (row as f32 * 0.618_034 + phase) % 1.0;
        patterns[pattern][1].0[row] = (row as f32 * 0.754_878 + 13.0 * phase) % 1.0;
        patterns[pattern][2].0[row] = (row as f32 * 0.569_84 + 7.0 * phase) % 1.0 - 0.5;
        index += 1;
    }
    patterns
};

/// What the samples over one piece found.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleCounts {
    /// Samples within its outline.
    pub inside: u32,
    /// Those that hit it, which are fewer where a tube is seen through.
    pub hits: u32,
    /// Those that hit it first, from the source and from its opposite.
    pub exposed: [u32; 2],
    /// For each of those, the sum of the squared differences between neighbouring rows' counts,
    /// less what the outline explains. The sampling variance is proportional to it.
    pub row_variation: [f32; 2],
    /// With x and y from the piece's centre.
    pub moments: [Moments; 2],
}

/// The buffers for comparing depths.
#[derive(Clone, Copy, Zeroable)]
struct Workspace {
    points: Columns,
    subject: DepthBuffer,
    occluder: DepthBuffer,
}

/// One cast's state. Its caches are in scratch memory.
pub struct CoverageCaster<'a> {
    isa: Isa,
    outputs: Outputs,
    tree: ProjectedTree<'a>,
    workspace: &'a mut Workspace,
}

/// The piece that is being measured.
#[derive(Clone, Copy)]
struct Subject<'a> {
    slot: usize,
    solid: &'a ProjectedSolid,
    view: &'a PieceView<'a>,
    /// Its least and greatest x, y and z, with z widened by a tie.
    bounds: [[f32; 3]; 2],
}

/// One tile over a subject.
struct MaskTile<S: Simd> {
    rows: Rows<S>,
    /// The samples that the source and its opposite still reach.
    lit: [u32x16<S>; 2],
    /// For each source, the samples that a mesh of triangles may occlude.
    unresolved: [u32x16<S>; 2],
    /// An occluder matters only if it reaches above the first z, or below the second.
    depth_limits: [f32; 2],
    /// The columns for which the workspace has points and the subject's depths.
    filled_columns: u32,
}

#[inline(always)]
fn has_bits<S: Simd>(mask: u32x16<S>) -> bool {
    mask.simd_eq(0).any_false()
}

impl<'a> CoverageCaster<'a> {
    /// The most scratch that a cast takes, besides [`count_piece_scratch_bytes`] for each piece.
    pub fn count_scratch_bytes(leaf_count: usize) -> usize {
        ProjectedTree::count_scratch_bytes(leaf_count)
            + size_of::<Workspace>()
            + 4 * size_of::<Lanes>()
    }

    /// `is_dense` says that most pieces will be visited, which changes the speed and no result.
    pub fn new(
        (source, view): (PieceTree<'a>, View),
        outputs: Outputs,
        is_dense: bool,
        scratch: &'a Bump,
    ) -> Self {
        let (isa, tree) = (Isa::current(), ProjectedTree::new(source, view, scratch));
        if is_dense {
            tree.project_all(isa);
        }
        Self { isa, outputs, tree, workspace: scratch.alloc_with(Workspace::zeroed) }
    }

    /// The piece in `slot`, and half of each side of a parallelogram around it.
    #[inline]
    pub fn get_piece(&self, slot: usize) -> (&'a ProjectedSolid, [[f32; 2]; 2]) {
        let leaf = self.tree.find_leaf(self.isa, slot / LANES);
        (&leaf.solids[slot % LANES], leaf.outlines.get_sides(slot % LANES))
    }

    /// The area within the outline of the piece in `slot`, if it is a shell that has been sampled.
    #[inline]
    pub fn compute_shell_area(&self, slot: usize) -> Option<f32> {
        let shell = self.tree.find_leaf(self.isa, slot / LANES).find_view(slot)?.shell?;
        Some(shell.mesh.compute_hull_area(shell.shell, shell.solid.compute_ray_direction()))
    }

    /// Samples the piece in `slot` with `tile_count` × `tile_count` tiles. `None` if it is a mesh of
    /// triangles or one may occlude it.
    pub fn sample_piece(
        &mut self,
        slot: usize,
        tile_count: u32,
        reflection: Option<Reflection>,
    ) -> Option<SampleCounts> {
        dispatch!(self.isa.0, simd => self.sample_tiles(simd, slot, tile_count, reflection))
    }

    #[inline(always)]
    fn sample_tiles<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        tile_count: u32,
        reflection: Option<Reflection>,
    ) -> Option<SampleCounts> {
        let (leaf, lane) = (self.tree.get_leaf(simd, slot / LANES), slot % LANES);
        let (solid, view) = (&leaf.solids[lane], self.tree.get_view(simd, leaf, slot));
        if view.is_bound {
            return None;
        }
        let Bounds { low, high } = &leaf.outlines.bounds;
        let bounds = [
            [low[0].0[lane], low[1].0[lane], low[2].0[lane] - 2.0 * TIE],
            [high[0].0[lane], high[1].0[lane], high[2].0[lane] + 2.0 * TIE],
        ];
        let subject = Subject { slot, solid, view, bounds };
        let (Piece { solid: solid_index, shell, .. }, scale) =
            (self.tree.source.pieces[slot], (tile_count as f32).recip());
        let [across, up] = leaf.outlines.get_sides(lane).map(|[x, y]| [x * scale, y * scale]);
        // Rows run along the longer side, so that they cross the edges of most shadows on a strut.
        let is_upright = up[0].abs() + up[1].abs() > across[0].abs() + across[1].abs();
        let [across, up] = if is_upright { [up, across] } else { [across, up] };
        let mut counts = SampleCounts::default();
        for (row, column) in
            (0..tile_count).flat_map(|row| (0..tile_count).map(move |column| (row, column)))
        {
            let seed = hash(solid_index.wrapping_add(shell << 28) ^ (row << 20) ^ (column << 12));
            let jitter = &JITTER[seed as usize % JITTER_PATTERNS];
            let [u, v] = [column, row].map(|index| (2 * index) as f32 - tile_count as f32);
            let rows = Rows {
                anchor: [solid.centre[0], solid.centre[1]],
                origin: [across[0] * u + up[0] * v, across[1] * u + up[1] * v],
                column_step: across.map(|half| half * (2.0 / COLUMNS as f32)),
                row_step: up.map(|half| half * (2.0 / LANES as f32)),
                row_offsets: jitter[0].load(simd),
                column_offsets: jitter[1].load(simd),
            };
            let [inside, hit] = view.silhouette.compute_masks(&rows, view.centre, 0.0);
            let (none, is_two_sided) = (u32x16::splat(simd, 0), self.outputs.side_count == 2);
            let mut tile = MaskTile {
                rows,
                lit: [hit, if is_two_sided { hit } else { none }],
                unresolved: [none; 2],
                depth_limits: [
                    bounds[0][2],
                    if is_two_sided { bounds[1][2] } else { f32::NEG_INFINITY },
                ],
                filled_columns: 0,
            };
            if has_bits(hit) {
                self.clear_occluded(simd, &subject, [across, up], &mut tile);
            }
            if has_bits((tile.lit[0] & tile.unresolved[0]) | (tile.lit[1] & tile.unresolved[1])) {
                return None;
            }
            let inside_counts = inside.count_ones();
            let totals = (inside_counts + (hit.count_ones() << 16)).reduce_sum();
            counts.inside += totals & 0xffff;
            counts.hits += totals >> 16;
            for (side, &lit) in tile.lit.iter().enumerate() {
                if !has_bits(lit) {
                    continue;
                }
                let lit_counts = lit.count_ones();
                let exposed = lit_counts.reduce_sum();
                let expected =
                    to_float(inside_counts) * (exposed as f32 / (totals & 0xffff) as f32);
                let residuals = to_float(lit_counts) - expected;
                let steps = residuals.shift_elements_left::<1>(residuals[LANES - 1]) - residuals;
                counts.exposed[side] += exposed;
                counts.row_variation[side] += (steps * steps).reduce_sum();
                if self.outputs.positions {
                    let samples = (&rows, lit, jitter[2].load(simd));
                    let sums = self.sum_moments(simd, &subject, samples, (side, reflection));
                    sums.reduce_into(&mut counts.moments[side], reflection.is_some());
                }
            }
        }
        Some(counts)
    }

    /// Sums over the `lit` samples of `rows`. Each byte of a row has its exact mean x and y, and the
    /// depth and normal of one point, which `jitter` places among its lit samples.
    #[inline(always)]
    fn sum_moments<S: Simd>(
        &mut self,
        simd: S,
        subject: &Subject,
        (rows, lit, jitter): (&Rows<S>, u32x16<S>, f32x16<S>),
        (side, reflection): (usize, Option<Reflection>),
    ) -> MomentLanes<S> {
        // For each group of 2, 4 and then 8 bits: how many are set, and the sum of their indices.
        let (mut counts, mut index_sums) = (lit, u32x16::splat(simd, 0));
        for (level, mask) in [(0_u32, 0x5555_5555_u32), (1, 0x3333_3333), (2, 0x0f0f_0f0f)] {
            let upper_counts = (counts >> (1_u32 << level)) & mask;
            index_sums = (index_sums & mask)
                + ((index_sums >> (1_u32 << level)) & mask)
                + (upper_counts << level);
            counts = (counts & mask) + upper_counts;
        }
        let Workspace { points, subject: buffer, .. } = &mut *self.workspace;
        let (mut weights, mut means) = ([jitter; SEGMENTS], [jitter; SEGMENTS]);
        for segment in 0..SEGMENTS {
            let first_column = (segment * COLUMNS / SEGMENTS) as u32;
            weights[segment] = to_float((counts >> first_column) & 0xff);
            means[segment] = to_float((index_sums >> first_column) & 0xff)
                / weights[segment].max(1.0)
                + first_column as f32;
            let [x, y] = rows.locate(means[segment] + jitter * (weights[segment] - 1.0));
            points[segment] = [Lanes::from_vector(x), Lanes::from_vector(y)];
        }
        let (piece, segments) = ((subject.solid, subject.view), (1 << SEGMENTS) - 1);
        if reflection.is_some() {
            buffer.fill::<S, true>(simd, piece, (points, rows.anchor), segments);
        } else {
            buffer.fill::<S, false>(simd, piece, (points, rows.anchor), segments);
        }
        let mut sums = MomentLanes::new(simd);
        for segment in 0..SEGMENTS {
            // On a face along the rays, rounding can put a sample's depth far outside the piece.
            let z = buffer.depths[segment][side]
                .load(simd)
                .max(subject.bounds[0][2])
                .min(subject.bounds[1][2]);
            let [x, y] = rows.locate(means[segment]);
            sums.add_positions([x, y, z], weights[segment]);
            if let Some(reflection) = reflection {
                let point = [points[segment][0].load(simd), points[segment][1].load(simd), z];
                let normal = load_vector(simd, &buffer.normals[segment][side]);
                sums.add_reflections([point, normal], (side, reflection), weights[segment]);
            }
        }
        sums
    }
}

#[inline(always)]
fn to_float<S: Simd>(counts: u32x16<S>) -> f32x16<S> {
    counts.cast_signed().to_float()
}
