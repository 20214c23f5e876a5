//! Finding the pieces that overlap a tile, and clearing the samples that they occlude.

use super::pieces::{Leaf, PieceTree, PieceView};
use super::separation::find_separation;
use super::silhouette::{COLUMNS, Rows};
use super::{CoverageCaster, MaskTile, Subject, has_bits};
use crate::rays::{Bits, Bounds, LANES, Lanes, Outlines, ProjectedSolid, SLACK, TIE, splat};
use fearless_simd::{prelude::*, u32x16};
use std::cmp::Ordering;

/// How far occluders are widened, so that rounding leaves no sample lit behind an equal outline or
/// a seam. It is small, because it also thickens the shadows of the thinnest struts.
const OCCLUDER_GROWTH: f32 = 1.5e-7;
/// The most occluders that wait to be applied to a tile.
const QUEUE_LENGTH: usize = 64;
/// Occluders after which the search is narrowed to the samples that are still lit.
const TIGHTEN_INTERVAL: usize = 48;

impl<'a> CoverageCaster<'a> {
    /// Clears the samples of `tile`, which has these half `sides`, that other pieces occlude.
    #[inline(always)]
    pub(super) fn clear_occluded<S: Simd>(
        &mut self,
        simd: S,
        subject: &Subject,
        sides: [[f32; 2]; 2],
        tile: &mut MaskTile<S>,
    ) {
        let Rows { anchor, origin, .. } = tile.rows;
        let (mut middle, mut rectangle) = ([0.0; 2], [[0.0; 2]; 2]);
        for axis in 0..2 {
            middle[axis] = anchor[axis] + (origin[axis] + sides[0][axis] + sides[1][axis]);
            let half = sides[0][axis].abs() + sides[1][axis].abs();
            let (low, high) = (subject.bounds[0][axis], subject.bounds[1][axis]);
            rectangle[0][axis] =
                (if middle[axis] - half > low { middle[axis] - half } else { low }) - 2.0 * SLACK;
            rectangle[1][axis] =
                (if middle[axis] + half < high { middle[axis] + half } else { high }) + 2.0 * SLACK;
        }
        // The subject's own leaf comes first, since its neighbours are the likeliest to hide it.
        let (PieceTree { tree, nodes, .. }, own_index) = (self.tree.source, subject.slot / LANES);
        let (mut walk, mut index) = (tree.walk(nodes), own_index);
        let mut allowed = !(1 << (subject.slot % LANES));
        // Occluders that are too small to hide the subject wait until the others have left it lit.
        let (mut queue, mut large_count, mut first_small) = ([0; QUEUE_LENGTH], 0, QUEUE_LENGTH);
        let (mut is_done, mut applied_count) = (false, 0);
        while !is_done {
            let outlines = &self.tree.get_leaf(simd, index).outlines;
            let nearby =
                allowed & outlines.bounds.find_overlapping(simd, rectangle, tile.depth_limits);
            if nearby != 0 {
                let [crossing, large] = find_crossing(simd, outlines, middle, sides);
                for lane in Bits(nearby & crossing) {
                    let is_large = (large >> lane & 1) as usize;
                    let slot = (index * LANES + lane) as u32;
                    (queue[large_count % QUEUE_LENGTH], queue[(first_small - 1) % QUEUE_LENGTH]) =
                        (slot, slot);
                    (large_count, first_small) =
                        (large_count + is_large, first_small + is_large - 1);
                }
            }
            let next = walk.next_by_index(
                #[inline(always)]
                |node| {
                    self.tree.get_node(simd, node).find_overlapping(
                        simd,
                        rectangle,
                        tile.depth_limits,
                    )
                },
            );
            (index, is_done) = (next.unwrap_or(0), next.is_none());
            allowed = if index == own_index { 0 } else { u64::MAX };
            if is_done || first_small < LANES {
                queue.copy_within(first_small.., large_count);
                (large_count, first_small) =
                    (large_count + QUEUE_LENGTH - first_small, QUEUE_LENGTH);
            }
            for &slot in &queue[..std::mem::take(&mut large_count)] {
                let leaf = self.tree.get_leaf(simd, slot as usize / LANES);
                if !self.apply_occluder(simd, subject, (leaf, slot as usize), tile) {
                    return;
                }
                applied_count += 1;
            }
            if applied_count >= TIGHTEN_INTERVAL && !is_done {
                (rectangle, applied_count) = (self.tighten_bounds(simd, subject, tile), 0);
            }
        }
    }

    /// Clears the samples that the piece in `slot` of `leaf` occludes. Returns whether any is left.
    #[inline(always)]
    fn apply_occluder<S: Simd>(
        &mut self,
        simd: S,
        subject: &Subject,
        (leaf, slot): (&Leaf<'a>, usize),
        tile: &mut MaskTile<S>,
    ) -> bool {
        let (view, lane) = (self.tree.get_view(simd, leaf, slot), slot % LANES);
        let [_, mask] = view.silhouette.compute_masks(&tile.rows, view.centre, OCCLUDER_GROWTH);
        let overlap = mask & (tile.lit[0] | tile.lit[1]);
        if !has_bits(overlap) {
            return true;
        }
        let (Bounds { low, high }, pieces) = (&leaf.outlines.bounds, self.tree.source.pieces);
        let mut is_beyond =
            [low[2].0[lane] > subject.bounds[1][2], high[2].0[lane] < subject.bounds[0][2]];
        let (own, other) = (pieces[subject.slot], pieces[slot]);
        if is_beyond == [false; 2] {
            // Faces in contact can tie only if the later solid can show the face that is turned away.
            let contact_normals = match other.solid.cmp(&own.solid) {
                _ if view.is_bound => Some(0),
                Ordering::Less => subject.view.contact_axes,
                Ordering::Equal => None,
                Ordering::Greater => view.contact_axes.map(|axes| axes << 3),
            };
            let contact_normals = contact_normals.map_or(u64::MAX, u64::from);
            is_beyond = find_separation(simd, [&subject.view.hull, &view.hull], contact_normals);
        }
        if is_beyond == [true; 2] {
            return true;
        } else if view.is_bound {
            (0..2)
                .filter(|&side| !is_beyond[1 - side])
                .for_each(|side| tile.unresolved[side] |= mask);
            return true;
        } else if is_beyond == [false; 2] {
            let wins_tie = (other.solid, other.shell) < (own.solid, own.shell);
            let occluder = (&leaf.solids[lane], view);
            self.compare_depths(
                simd,
                subject,
                occluder,
                (overlap, if wins_tie { -TIE } else { TIE }),
                tile,
            );
        } else {
            let none = u32x16::splat(simd, 0);
            tile.lit[0] &= !(if is_beyond[0] { mask } else { none });
            tile.lit[1] &= !(if is_beyond[1] { mask } else { none });
        }
        let is_lit = [has_bits(tile.lit[0]), has_bits(tile.lit[1])];
        tile.depth_limits[0] = if is_lit[0] { tile.depth_limits[0] } else { f32::INFINITY };
        tile.depth_limits[1] = if is_lit[1] { tile.depth_limits[1] } else { f32::NEG_INFINITY };
        is_lit[0] | is_lit[1]
    }

    /// Makes sure that the workspace has the columns that hold `samples`, and returns those.
    #[inline(always)]
    fn fill_subject_depths<S: Simd>(
        &mut self,
        simd: S,
        subject: &Subject,
        samples: u32x16<S>,
        tile: &mut MaskTile<S>,
    ) -> u32 {
        let columns = samples.to_array().into_iter().fold(0, |columns, row| columns | row);
        let (workspace, missing) = (&mut *self.workspace, columns & !tile.filled_columns);
        if missing != 0 {
            for column in Bits(missing.into()) {
                let [x, y] = tile.rows.locate(splat(simd, column as f32));
                workspace.points[column % COLUMNS] = [Lanes::from_vector(x), Lanes::from_vector(y)];
            }
            let points = (&workspace.points, tile.rows.anchor);
            workspace.subject.fill::<S, false>(
                simd,
                (subject.solid, subject.view),
                points,
                missing,
            );
            tile.filled_columns |= missing;
        }
        columns
    }

    /// Narrows the depth limits of `tile` to its lit samples, and returns a rectangle around those.
    #[inline(always)]
    fn tighten_bounds<S: Simd>(
        &mut self,
        simd: S,
        subject: &Subject,
        tile: &mut MaskTile<S>,
    ) -> [[f32; 2]; 2] {
        let ([front, back], any) = (tile.lit, tile.lit[0] | tile.lit[1]);
        let columns = self.fill_subject_depths(simd, subject, any, tile);
        // The least x, y, −x, −y, nearest z and −farthest z.
        let mut minima = [splat(simd, f32::MAX); 6];
        for column in Bits(columns.into()).map(|column| column % COLUMNS) {
            let ([x, y], [near, far]) =
                (&self.workspace.points[column], &self.workspace.subject.depths[column]);
            let (x, y) = (x.load(simd), y.load(simd));
            let values = [
                (x, any),
                (y, any),
                (-x, any),
                (-y, any),
                (near.load(simd), front),
                (-far.load(simd), back),
            ];
            for (min, (value, lit)) in minima.iter_mut().zip(values) {
                *min = (lit & (1_u32 << column)).simd_eq(0).select(*min, min.min(value));
            }
        }
        let mut limits = [0.0; 6];
        for (limit, min) in limits.iter_mut().zip(minima) {
            *limit = min.reduce_min() - 2.0 * TIE;
        }
        let ([left, bottom, right, top, floor, ceiling], [x, y]) = (limits, tile.rows.anchor);
        tile.depth_limits = [tile.depth_limits[0].max(floor), tile.depth_limits[1].min(-ceiling)];
        [[x + left, y + bottom], [x - right, y - top]]
    }

    /// Clears the samples in `overlap` at which `occluder` is more than `bias` beyond the subject.
    #[inline(always)]
    fn compare_depths<S: Simd>(
        &mut self,
        simd: S,
        subject: &Subject,
        occluder: (&ProjectedSolid, &PieceView),
        (overlap, bias): (u32x16<S>, f32),
        tile: &mut MaskTile<S>,
    ) {
        let columns = self.fill_subject_depths(simd, subject, overlap, tile);
        let workspace = &mut *self.workspace;
        workspace.occluder.fill::<S, false>(
            simd,
            occluder,
            (&workspace.points, tile.rows.anchor),
            columns,
        );
        let none = u32x16::splat(simd, 0);
        let mut occluded = [none; 2];
        for column in Bits(columns.into()).map(|column| column % COLUMNS) {
            let ([near, far], [other_near, other_far]) =
                (&workspace.subject.depths[column], &workspace.occluder.depths[column]);
            let bit = u32x16::splat(simd, 1 << column);
            occluded[0] |= other_near.load(simd).simd_gt(near.load(simd) + bias).select(bit, none);
            occluded[1] |= other_far.load(simd).simd_lt(far.load(simd) - bias).select(bit, none);
        }
        tile.lit[0] &= !(occluded[0] & overlap);
        tile.lit[1] &= !(occluded[1] & overlap);
    }
}

/// The `outlines` whose parallelograms no side separates from the one with that `middle` and those
/// half `sides`, and those whose parallelograms are at least about as large.
#[inline(always)]
fn find_crossing<S: Simd>(
    simd: S,
    outlines: &Outlines,
    middle: [f32; 2],
    sides: [[f32; 2]; 2],
) -> [u64; 2] {
    let [x, y] =
        [outlines.centre[0].load(simd) - middle[0], outlines.centre[1].load(simd) - middle[1]];
    let [[a, b], [c, d]] = &outlines.sides;
    let others = [[a.load(simd), b.load(simd)], [c.load(simd), d.load(simd)]];
    let own_area = (sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0]).abs();
    let other_area = (others[0][0] * others[1][1] - others[0][1] * others[1][0]).abs();
    let mut crosses = [[x; 2]; 2];
    for (own, other) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        crosses[own][other] =
            (others[other][1] * sides[own][0] - others[other][0] * sides[own][1]).abs();
    }
    let mut is_crossing = u64::MAX;
    for side in 0..2 {
        let [p, q] = sides[side];
        let limit =
            crosses[side][0] + crosses[side][1] + (own_area + (p.abs() + q.abs()) * (2.0 * SLACK));
        let own_test = (y * p - x * q).abs().simd_le(limit);
        let [p, q] = others[side];
        let limit = crosses[0][side]
            + crosses[1][side]
            + (other_area + (p.abs() + q.abs()) * (2.0 * SLACK));
        is_crossing &= (own_test & (y * p - x * q).abs().simd_le(limit)).to_bitmask();
    }
    [is_crossing, other_area.simd_ge(0.7 * own_area).to_bitmask()]
}
