//! The outline of a convex piece, and the span that it covers in each of 16 rows.

use crate::rays::mesh::{Edges, Shell};
use crate::rays::projected_mesh::{ProjectedMesh, dot};
use crate::rays::{Bits, Kind, LANES, Lanes, ProjectedSolid, splat};
use bumpalo::Bump;
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

/// Samples in a row, so that a row is one `u32`.
pub(super) const COLUMNS: usize = 32;
/// The most edges of a shell that has a silhouette.
pub const MAX_SHELL_EDGES: usize = 256;
/// The sine of the angle of a cone's straight sides beyond which they are left out of its outline.
const MAX_WALL_TILT: f32 = 0.999_99;
/// A divisor is at least this far from 0.
const MIN_DIVISOR: f32 = 1e-18;

/// 16 parallel rows of 32 samples. Sample `column` of a row is at `origin` + `row_offsets` ×
/// `row_step` + (`column_offsets` + `column`) × `column_step`.
#[derive(Clone, Copy)]
pub(super) struct Rows<S: Simd> {
    /// A point of the view, near which positions are most precise.
    pub(super) anchor: [f32; 2],
    /// From `anchor`.
    pub(super) origin: [f32; 2],
    pub(super) column_step: [f32; 2],
    pub(super) row_step: [f32; 2],
    pub(super) row_offsets: f32x16<S>,
    pub(super) column_offsets: f32x16<S>,
}

/// The least and greatest multiple of `column_step` in each row. It is empty if they are reversed.
type Span<S> = [f32x16<S>; 2];

impl<S: Simd> Rows<S> {
    /// The x and y, from `anchor`, at `columns` of each row.
    #[inline(always)]
    pub(super) fn locate(&self, columns: f32x16<S>) -> [f32x16<S>; 2] {
        let (rows, columns) = (self.row_offsets, self.column_offsets + columns);
        [
            columns * self.column_step[0] + (rows * self.row_step[0] + self.origin[0]),
            columns * self.column_step[1] + (rows * self.row_step[1] + self.origin[1]),
        ]
    }

    /// The samples within `span`.
    #[inline(always)]
    fn to_mask(self, [low, high]: Span<S>) -> u32x16<S> {
        let (simd, end) = (low.simd, COLUMNS as f32);
        // Truncating rounds down, since both are clamped to 0 or more.
        let from_first: i32x16<S> = (self.column_offsets + end - low).max(0.0).min(end).to_int();
        let to_last: i32x16<S> = (high - self.column_offsets + 1.0).max(0.0).min(end).to_int();
        let count = from_first + to_last - COLUMNS as i32;
        let unused = (i32x16::splat(simd, COLUMNS as i32) - count) & 31;
        let first = (i32x16::splat(simd, COLUMNS as i32) - from_first) & 31;
        let bits =
            (u32x16::splat(simd, u32::MAX) >> unused.cast_unsigned()) << first.cast_unsigned();
        count.simd_gt(0).select(bits, u32x16::splat(simd, 0))
    }
}

/// The intersection of half-planes a·x + b·y + c ≤ 0, where |a| + |b| is 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Polygon<'a> {
    batches: &'a [[Lanes; 3]],
    count: usize,
}

impl Polygon<'_> {
    /// `origin` is that of `rows`, from the piece's centre. Each edge moves outward by `growth`.
    #[inline(always)]
    fn compute_span<S: Simd>(&self, rows: &Rows<S>, origin: [f32; 2], growth: f32) -> Span<S> {
        let simd = rows.row_offsets.simd;
        let (mut low, mut high) = (splat(simd, f32::MIN), splat(simd, f32::MAX));
        for (index, [a, b, c]) in self.batches.iter().enumerate() {
            let (a, b) = (a.load(simd), b.load(simd));
            let by_column = a * rows.column_step[0] + b * rows.column_step[1];
            let scale = splat(simd, -1.0) / by_column.abs().max(MIN_DIVISOR).copysign(by_column);
            let slopes = ((a * rows.row_step[0] + b * rows.row_step[1]) * scale).to_array();
            let offsets = (a * origin[0] + b * origin[1] + (c.load(simd) - growth)) * scale;
            let is_lower = scale.simd_gt(0.0);
            let lower = is_lower.select(offsets, splat(simd, -1e37)).to_array();
            let upper = is_lower.select(splat(simd, 1e37), offsets).to_array();
            for edge in 0..(self.count - index * LANES).min(LANES) {
                let shift = rows.row_offsets * slopes[edge];
                low = low.max(shift + lower[edge]);
                high = high.min(shift + upper[edge]);
            }
        }
        [low, high]
    }
}

/// Collects half-planes in batches.
pub(super) struct PolygonBuilder {
    batches: [[Lanes; 3]; MAX_SHELL_EDGES / LANES],
    count: usize,
}

impl PolygonBuilder {
    pub(super) fn new() -> Self {
        Self { batches: [[Lanes::default(); 3]; _], count: 0 }
    }

    #[inline(always)]
    fn push(&mut self, half_plane: [f32; 3]) {
        let batch = &mut self.batches[self.count / LANES % (MAX_SHELL_EDGES / LANES)];
        (0..3).for_each(|term| batch[term].0[self.count % LANES] = half_plane[term]);
        self.count += 1;
    }

    #[inline(always)]
    fn finish<'a>(&mut self, scratch: &'a Bump) -> Polygon<'a> {
        let count = std::mem::take(&mut self.count);
        Polygon { batches: scratch.alloc_slice_copy(&self.batches[..count.div_ceil(LANES)]), count }
    }

    /// Adds the projections of the `edges` that border an opening, if `is_hole`, or else of those
    /// between a face toward the source and one away from it.
    #[inline(always)]
    fn add_edges<S: Simd>(
        &mut self,
        simd: S,
        edges: &[Edges],
        mesh: &ProjectedMesh,
        is_hole: bool,
    ) {
        for Edges { normals: [first, second], offsets, lanes, opening_lanes } in edges {
            let [x, y, z] = mesh.normals;
            let (first_z, second_z) = (dot(simd, first, z), dot(simd, second, z));
            let is_silhouette = (first_z.simd_gt(0.0) ^ second_z.simd_gt(0.0)).to_bitmask();
            let selected = if is_hole { *opening_lanes } else { is_silhouette & lanes };
            // Eliminating z from the two faces' inequalities leaves one in x and y.
            let (first_weight, second_weight) =
                (first_z.simd_gt(0.0).select(-second_z, second_z), first_z.abs());
            let a = dot(simd, first, x) * first_weight + dot(simd, second, x) * second_weight;
            let b = dot(simd, first, y) * first_weight + dot(simd, second, y) * second_weight;
            let c = offsets[0].load(simd) * first_weight + offsets[1].load(simd) * second_weight;
            let scale = (a.abs() + b.abs()).max(1e-30).recip();
            let terms = [
                (a * scale).to_array(),
                (b * scale).to_array(),
                (-c * scale).max(-1e9).min(1e9).to_array(),
            ];
            for lane in Bits(selected).map(|lane| lane % LANES) {
                self.push([terms[0][lane], terms[1][lane], terms[2][lane]]);
            }
        }
    }
}

/// The convex hull of two ellipses, in the solid's *side* and *lift* coordinates u and v.
#[derive(Clone, Copy)]
pub(super) struct RoundOutline {
    /// u and v are the products of these with x and y.
    to_local: [[f32; 2]; 2],
    /// The ellipses' half heights over their half widths.
    aspect: f32,
    /// Their centres are at v = ∓ this.
    offset: f32,
    radii: [f32; 2],
    /// The v of the chords between which the outline is straight.
    chords: [f32; 2],
    /// The straight sides are where the first × |u| + the second × v is the mean radius.
    wall: [f32; 2],
}

impl RoundOutline {
    /// `sides` are those of the solid's parallelogram.
    #[inline(always)]
    fn new(solid: &ProjectedSolid, [[a, b], [c, d]]: [[f32; 2]; 2]) -> Self {
        let [cos, sin, mean, taper] = solid.get_cone_terms();
        let (aspect, offset, mean, taper) = match solid.get_kind() {
            Kind::Cylinder => (sin.abs(), mean, 1.0, 0.0),
            Kind::Cone => (sin.abs(), cos, mean, taper),
            _ => (1.0, cos * mean, 1.0, 0.0),
        };
        let scale = clamp_divisor(a * d - b * c, 1e-30).recip();
        let lift_scale = scale * (aspect + offset);
        let slope = -taper / offset.max(MIN_DIVISOR);
        let (tilt, radii) = ((slope * aspect).clamp(-1.0, 1.0), [mean - taper, mean + taper]);
        // Where one ellipse all but holds the other, the straight sides are ill-conditioned.
        let chords = if tilt.abs() < MAX_WALL_TILT {
            [radii[0] * aspect * tilt - offset, radii[1] * aspect * tilt + offset]
        } else {
            [1.0, -1.0]
        };
        Self {
            to_local: [[d * scale, -c * scale], [-b * lift_scale, a * lift_scale]],
            aspect,
            offset,
            radii,
            chords,
            wall: [(1.0 - tilt * tilt).sqrt(), slope.clamp(-1e9, 1e9)],
        }
    }

    #[inline(always)]
    fn compute_span<S: Simd>(&self, rows: &Rows<S>, origin: [f32; 2], growth: f32) -> Span<S> {
        let simd = rows.row_offsets.simd;
        let [[a, b], [c, d]] = self.to_local;
        let to_local = |[x, y]: [f32; 2]| [a * x + b * y, c * x + d * y];
        let (origin, row_step, [du, dv]) =
            (to_local(origin), to_local(rows.row_step), to_local(rows.column_step));
        let u = rows.row_offsets * row_step[0] + origin[0];
        let v = rows.row_offsets * row_step[1] + origin[1];
        let (u_growth, v_growth) = (growth * (a.abs() + b.abs()), growth * (c.abs() + d.abs()));
        let (min, max) = (splat(simd, f32::MIN), splat(simd, f32::MAX));

        let [across, along] = self.wall;
        let radius = 0.5 * (self.radii[0] + self.radii[1]) + u_growth;
        let mut span = [min, max];
        clip_span(&mut span, v - (self.chords[1] + v_growth), dv);
        clip_span(&mut span, -v + (self.chords[0] - v_growth), -dv);
        clip_span(&mut span, v * along + u * across - radius, dv * along + du * across);
        clip_span(&mut span, v * along - u * across - radius, dv * along - du * across);
        let is_crossed = span[0].simd_le(span[1]);
        let (mut low, mut high) =
            (is_crossed.select(span[0], max), is_crossed.select(span[1], min));

        let aspect = self.aspect + v_growth;
        let speed = (aspect * du * (aspect * du) + dv * dv).max(1e-30);
        let inverse = speed.recip();
        for (centre, radius) in [-self.offset, self.offset].into_iter().zip(self.radii) {
            let (v, radius) = (v - centre, radius + u_growth);
            let distance = u * dv - v * du;
            let inside = splat(simd, speed * radius * radius) - distance * distance;
            let middle = u * (-aspect * aspect * du * inverse) - v * (dv * inverse);
            let half = inside.abs().sqrt() * (aspect * inverse);
            low = inside.simd_ge(0.0).select(low.min(middle - half), low);
            high = inside.simd_ge(0.0).select(high.max(middle + half), high);
        }
        [low, high]
    }
}

#[inline(always)]
fn clamp_divisor(value: f32, min: f32) -> f32 {
    (if value.abs() > min { value } else { min }).copysign(value)
}

/// Narrows `span` to where `value` + the column × `slope` is not above 0.
#[inline(always)]
fn clip_span<S: Simd>([low, high]: &mut Span<S>, value: f32x16<S>, slope: f32) {
    let (bound, limit) =
        (value * (-1.0 / clamp_divisor(slope, MIN_DIVISOR)), f32::MAX.copysign(-slope));
    (*low, *high) = (low.max(bound.min(limit)), high.min(bound.max(limit)));
}

/// With x and y from the piece's centre.
#[derive(Clone, Copy)]
pub(super) enum Silhouette<'a> {
    Round(RoundOutline),
    /// An outline, and the hole that is seen through a tube, which has no edges if there is none.
    Polygon([Polygon<'a>; 2]),
}

impl<'a> Silhouette<'a> {
    /// The most scratch for a shell with that many `edge_batches`, or for any solid with 1.
    pub(super) fn count_scratch_bytes(edge_batches: usize) -> usize {
        size_of::<Self>() + 2 * (edge_batches * size_of::<[Lanes; 3]>() + align_of::<Lanes>())
    }

    #[inline(always)]
    pub(super) fn from_round_solid(solid: &ProjectedSolid, sides: [[f32; 2]; 2]) -> Self {
        Self::Round(RoundOutline::new(solid, sides))
    }

    /// `arms` are the x and y of the box's half edges.
    #[inline(always)]
    pub(super) fn from_box(
        arms: [[f32; 2]; 3],
        (builder, scratch): (&mut PolygonBuilder, &'a Bump),
    ) -> Self {
        for [x, y] in arms {
            let length = x.abs() + y.abs();
            let [a, b] = if length > 1e-30 { [y / length, -x / length] } else { [1.0, 0.0] };
            let extent: f32 = arms.iter().map(|arm| (a * arm[0] + b * arm[1]).abs()).sum();
            builder.push([a, b, -extent]);
            builder.push([-a, -b, -extent]);
        }
        Self::Polygon([builder.finish(scratch), Polygon::default()])
    }

    /// x and y are from the centre of `mesh`. Unless `is_opaque`, rays may pass through `shell`.
    #[inline(always)]
    pub(super) fn from_shell<S: Simd>(
        simd: S,
        (shell, mesh): (&Shell, &ProjectedMesh),
        is_opaque: bool,
        (builder, scratch): (&mut PolygonBuilder, &'a Bump),
    ) -> Self {
        builder.add_edges(simd, &shell.edges, mesh, false);
        let mut polygons = [builder.finish(scratch), Polygon::default()];
        if !is_opaque {
            builder.add_edges(simd, &shell.edges, mesh, true);
            polygons[1] = builder.finish(scratch);
        }
        Self::Polygon(polygons)
    }

    /// The samples within its outline, and those of them that hit it. `centre` is the point of the
    /// view that its x and y are from, and `growth` widens it.
    #[inline(always)]
    pub(super) fn compute_masks<S: Simd>(
        &self,
        rows: &Rows<S>,
        centre: [f32; 2],
        growth: f32,
    ) -> [u32x16<S>; 2] {
        let origin = [
            rows.anchor[0] - centre[0] + rows.origin[0],
            rows.anchor[1] - centre[1] + rows.origin[1],
        ];
        match self {
            Self::Round(outline) => [rows.to_mask(outline.compute_span(rows, origin, growth)); 2],
            Self::Polygon([outline, hole]) => {
                let mask = rows.to_mask(outline.compute_span(rows, origin, growth));
                if hole.count == 0 {
                    return [mask; 2];
                }
                [mask, mask & !rows.to_mask(hole.compute_span(rows, origin, -growth))]
            }
        }
    }
}
