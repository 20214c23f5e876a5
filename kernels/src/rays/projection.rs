//! Projecting solids into a view, 16 at a time.
//!
//! A round solid is turned about its own axis until the rays have no part along one of its unit
//! directions, called *side*. A ray's position along that is then the same at every depth, and what is
//! left is a problem in a plane.

use super::moments::{Vector, store_vector};
use super::{
    Bounds, Frame, Kind, LANES, Lanes, Outlines, ProjectedSolid, SLACK, Solids, Summary, View,
    splat,
};
use crate::Isa;
use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

/// Half sizes are kept within these, so that their squares and inverses are ordinary numbers.
const HALF_SIZES: (f32, f32) = (1e-9, 1e9);
/// Rays along a face are taken to cross it at this angle, in radians.
const MIN_GRAZING_ANGLE: f32 = 1e-9;

#[inline(always)]
fn scale_vector<S: Simd>(a: Vector<S>, margin: f32x16<S>) -> Vector<S> {
    [a[0] * margin, a[1] * margin, a[2] * margin]
}

/// `a` and `b`, turned in their own plane.
#[inline(always)]
fn rotate_pair<S: Simd>(a: Vector<S>, b: Vector<S>, [cos, sin]: [f32x16<S>; 2]) -> [Vector<S>; 2] {
    let (mut first, mut second) = (a, b);
    for axis in 0..3 {
        first[axis] = a[axis] * cos + b[axis] * sin;
        second[axis] = b[axis] * cos - a[axis] * sin;
    }
    [first, second]
}

/// A batch in the view's coordinates.
struct ViewBatch<S: Simd> {
    centre: Vector<S>,
    /// Of unit length, and never quite across the rays.
    axes: [Vector<S>; 3],
    half: Vector<S>,
    /// The axes times the half sizes.
    arms: [Vector<S>; 3],
}

impl<S: Simd> ViewBatch<S> {
    #[inline(always)]
    fn new(simd: S, solids: &Solids, view: &View) -> Self {
        let zero = [splat(simd, 0.0); 3];
        let mut batch = Self { centre: zero, axes: [zero; 3], half: zero, arms: [zero; 3] };
        let (scale, [x, y, z]) = (view.frame.size.recip(), view.frame.centre);
        for axis in 0..3 {
            let along = view.axes[axis];
            let (mut centre, mut half) = (Lanes::default(), Lanes::default());
            for lane in 0..LANES {
                let offset = (solids.centre[0][lane] - x) * along[0]
                    + (solids.centre[1][lane] - y) * along[1]
                    + (solids.centre[2][lane] - z) * along[2];
                centre.0[lane] = (offset * scale) as f32;
                half.0[lane] = (solids.half[axis][lane] * scale) as f32;
            }
            batch.centre[axis] = centre.load(simd).max(-1e15).min(1e15);
            batch.half[axis] = half.load(simd).max(HALF_SIZES.0).min(HALF_SIZES.1);
            for (own, batch) in solids.axes.iter().zip(&mut batch.axes) {
                batch[axis] = own[0].load(simd) * along[0] as f32
                    + own[1].load(simd) * along[1] as f32
                    + own[2].load(simd) * along[2] as f32;
            }
        }
        let mesh = solids.kind.load(simd).simd_eq(f32::from(Kind::Mesh as u8));
        let growth = mesh.select(zero[0], splat(simd, if view.sealed { SLACK / 2.0 } else { 0.0 }));
        for axis in 0..3 {
            let depth = batch.axes[axis][2];
            batch.axes[axis][2] = depth.abs().max(MIN_GRAZING_ANGLE).copysign(depth);
            batch.half[axis] += growth;
            batch.arms[axis] = scale_vector(batch.axes[axis], batch.half[axis]);
        }
        batch
    }

    /// Tight, except that a mesh has those of its box.
    #[inline(always)]
    fn compute_bounds(&self, simd: S, solids: &Solids) -> Bounds {
        let kind = solids.kind.load(simd);
        let absent = kind.simd_eq(f32::from(Kind::Absent as u8));
        let sphere = kind.simd_eq(f32::from(Kind::Sphere as u8))
            | kind.simd_eq(f32::from(Kind::Capsule as u8));
        let boxed =
            kind.simd_eq(f32::from(Kind::Mesh as u8)) | kind.simd_eq(f32::from(Kind::Box as u8));
        let (one, [bottom, top]) = (splat(simd, 1.0), &solids.radii);
        let length = sphere.select(top.load(simd), one);
        let (bottom, top) =
            (sphere.select(one, bottom.load(simd)), sphere.select(one, top.load(simd)));
        let mut bounds = Bounds::EMPTY;
        for (axis, &centre) in self.centre.iter().enumerate() {
            let (x, y, z) = (self.arms[0][axis], self.arms[1][axis], self.arms[2][axis]);
            let flat = x * x + z * z;
            let radius = boxed.select(x.abs() + z.abs(), sphere.select(flat + y * y, flat).sqrt());
            let y = y * length;
            let low = centre - (bottom * radius + y).max(top * radius - y);
            let high = centre + (bottom * radius - y).max(top * radius + y);
            bounds.low[axis] = Lanes::from_vector(absent.select(splat(simd, f32::MAX), low));
            bounds.high[axis] = Lanes::from_vector(absent.select(splat(simd, f32::MIN), high));
        }
        bounds
    }
}

/// A box around each of `solids`, along the vessel's axes, with the origin and unit of `frame`.
pub fn compute_bounds(isa: Isa, solids: &Solids, frame: Frame) -> Bounds {
    let view =
        View { frame, axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], sealed: false };
    dispatch!(isa.0, simd => ViewBatch::new(simd, solids, &view).compute_bounds(simd, solids))
}

/// A tight parallelogram around boxes' outlines, and how much of it is covered: the largest face's
/// edges, lengthened to take in the third edge. `faces` are the areas across each arm, in the view.
#[inline(always)]
pub(super) fn compute_box_outline<S: Simd>(
    arms: &[Vector<S>; 3],
    faces: Vector<S>,
) -> ([[f32x16<S>; 2]; 2], f32x16<S>) {
    let largest = faces[0].max(faces[1]).max(faces[2]);
    let (is_x, is_z) = (faces[0].simd_eq(largest), faces[2].simd_eq(largest));
    let is_z = is_z & !is_x;
    let inverse = largest.recip();
    let first = is_x.select(faces[1], faces[0]) * inverse + 1.0;
    let second = is_z.select(faces[1], faces[2]) * inverse + 1.0;
    let mut sides = [[first; 2]; 2];
    for axis in 0..2 {
        sides[0][axis] = is_x.select(arms[1][axis], arms[0][axis]) * first;
        sides[1][axis] = is_z.select(arms[1][axis], arms[2][axis]) * second;
    }
    (sides, (first + second - 1.0) / (first * second))
}

/// Writes the outlines and the projected solids of batches of solids. `projected_solids` has 16 for each batch.
pub fn project(
    isa: Isa,
    solids: &[Solids],
    view: &View,
    outlines: &mut [Outlines],
    projected_solids: &mut [ProjectedSolid],
) -> Summary {
    dispatch!(isa.0, simd => project_all(simd, solids, view, outlines, projected_solids))
}

#[inline(always)]
fn project_all<S: Simd>(
    simd: S,
    solids: &[Solids],
    view: &View,
    outlines: &mut [Outlines],
    projected_solids: &mut [ProjectedSolid],
) -> Summary {
    let lowest = splat(simd, f32::MIN);
    let (mut extent, mut convex_extent, mut area) = ([lowest; 4], [lowest; 4], splat(simd, 0.0));
    let batches = solids.iter().zip(outlines).zip(projected_solids.as_chunks_mut().0);
    for (index, ((solids, outlines), projected_solids)) in batches.enumerate() {
        project_batch(simd, solids, view, outlines, projected_solids);
        for (lane, solid) in outlines.solid.iter_mut().enumerate() {
            *solid = (index * LANES + lane) as u32;
        }
        let fill = solids.fill.load(simd);
        let counts = fill.simd_gt(0.0);
        let convex = counts & !solids.kind.load(simd).simd_eq(f32::from(Kind::Mesh as u8));
        let Bounds { low, high } = &outlines.bounds;
        let edges =
            [-low[0].load(simd), -low[1].load(simd), high[0].load(simd), high[1].load(simd)];
        for (edge, value) in edges.into_iter().enumerate() {
            extent[edge] = extent[edge].max(counts.select(value, lowest));
            convex_extent[edge] = convex_extent[edge].max(convex.select(value, lowest));
        }
        let [[a, b], [c, d]] = &outlines.sides;
        let quarter = (a.load(simd) * d.load(simd) - b.load(simd) * c.load(simd)).abs();
        area += counts.select(quarter * fill, splat(simd, 0.0));
    }
    let mut summary =
        Summary { extent: [0.0; 4], convex_extent: [0.0; 4], area: 4.0 * area.reduce_sum() };
    for edge in 0..4 {
        // Adding 0 turns −0 into 0, between which `max` may choose either.
        summary.extent[edge] = extent[edge].reduce_max() + 0.0;
        summary.convex_extent[edge] = convex_extent[edge].reduce_max() + 0.0;
    }
    summary
}

/// Returns each solid's axes times its half sizes.
#[inline(always)]
pub(super) fn project_batch<S: Simd>(
    simd: S,
    solids: &Solids,
    view: &View,
    outlines: &mut Outlines,
    projected_solids: &mut [ProjectedSolid; LANES],
) -> [[Lanes; 3]; 3] {
    use std::f32::consts::FRAC_PI_4;
    let batch = ViewBatch::new(simd, solids, view);
    let ViewBatch { centre, axes, half, arms } = &batch;
    let kind = solids.kind.load(simd);
    let cylinder = kind.simd_eq(f32::from(Kind::Cylinder as u8));
    let sphere =
        kind.simd_eq(f32::from(Kind::Sphere as u8)) | kind.simd_eq(f32::from(Kind::Capsule as u8));
    let mesh = kind.simd_eq(f32::from(Kind::Mesh as u8));
    let boxed = mesh | kind.simd_eq(f32::from(Kind::Box as u8));
    let (bottom, top) = (solids.radii[0].load(simd), solids.radii[1].load(simd));

    outlines.bounds = batch.compute_bounds(simd, solids);

    // The unit shape's coordinates of a point of the view are its products with these.
    let x = scale_vector(axes[0], half[0].recip());
    let y = scale_vector(axes[1], half[1].recip());
    let z = scale_vector(axes[2], half[2].recip());
    let level_squared = x[2] * x[2] + z[2] * z[2];
    let level = level_squared.sqrt();
    let (tube_depth, depth) = (level.recip(), (level_squared + y[2] * y[2]).sqrt().recip());
    let heading = [x[2] * tube_depth, z[2] * tube_depth];
    let [cos, sin] = [level * depth, y[2] * depth];
    let [ahead, side] = rotate_pair(x, z, heading);
    let [along, lift] = rotate_pair(ahead, y, [cos, sin]);

    let [ahead_arm, side_arm] = rotate_pair(arms[0], arms[2], heading);
    let [_, lift_arm] = rotate_pair(ahead_arm, arms[1], [cos, sin]);
    // The outline wraps two ellipses of this aspect, at ± this offset.
    let (aspect, offset) =
        (sphere.select(splat(simd, 1.0), sin.abs()), sphere.select(cos * top, cos));
    let height = offset + aspect;
    let faces = [
        half[1] * half[2] * axes[0][2].abs(),
        half[2] * half[0] * axes[1][2].abs(),
        half[0] * half[1] * axes[2][2].abs(),
    ];
    let (box_sides, box_cover) = compute_box_outline(arms, faces);
    for axis in 0..2 {
        outlines.centre[axis] = Lanes::from_vector(centre[axis]);
        outlines.sides[0][axis] =
            Lanes::from_vector(boxed.select(box_sides[0][axis], side_arm[axis]));
        let round = lift_arm[axis] * height;
        outlines.sides[1][axis] = Lanes::from_vector(boxed.select(box_sides[1][axis], round));
    }
    let cover = (offset + aspect * FRAC_PI_4) / height;
    let cover = boxed.select(mesh.select(box_cover * solids.fill.load(simd), box_cover), cover);

    let mut rows = [f32x16::from_bits(kind.to_int::<u32x16<S>>()); LANES];
    rows[..3].copy_from_slice(centre);
    let round_slopes = [scale_vector(along, -depth), lift, side];
    let round_terms = [depth, cos, sin];
    for axis in 0..3 {
        let steepness = axes[axis][2].recip();
        let slab = scale_vector(axes[axis], -steepness);
        let slab_depth = half[axis] * steepness.abs();
        let (tube, tube_term) = match axis {
            0 => (scale_vector(ahead, -tube_depth), tube_depth),
            1 => (slab, slab_depth),
            _ => (side, sin),
        };
        for part in 0..2 {
            let flat = mesh.select(arms[axis][part], slab[part]);
            let round = cylinder.select(tube[part], round_slopes[axis][part]);
            rows[3 + 2 * axis + part] = boxed.select(flat, round);
        }
        let flat = mesh.select(arms[axis][2], slab_depth);
        rows[9 + axis] = boxed.select(flat, cylinder.select(tube_term, round_terms[axis]));
    }
    rows[12] = cylinder.select(cos, (top + bottom) * 0.5);
    rows[13] = (top - bottom) * 0.5;
    rows[14] = cover;
    for (projected_solid, row) in projected_solids.iter_mut().zip(transpose(rows)) {
        *projected_solid = bytemuck::cast(row.to_array());
    }
    [store_vector(arms[0]), store_vector(arms[1]), store_vector(arms[2])]
}

#[inline(always)]
fn transpose<S: Simd>(mut rows: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    for _ in 0..LANES.ilog2() {
        let before = rows;
        for row in 0..LANES / 2 {
            (rows[2 * row], rows[2 * row + 1]) = before[row].interleave(before[row + LANES / 2]);
        }
    }
    rows
}
