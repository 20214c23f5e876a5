//! A mesh instance in the view, and which of its pieces a tile's rays can hit.

use super::sinks::Sink;
use super::tile::{Layout, Spans};
use super::{Bounds, Lanes, ProjectedSolid, SLACK, splat};
use fearless_simd::{f32x16, prelude::*};

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, points: &[Lanes; 3], row: [f32; 3]) -> f32x16<S> {
    points[0].load(simd) * row[0] + points[1].load(simd) * row[1] + points[2].load(simd) * row[2]
}

/// An affine function of a point of the unit cube.
#[derive(Clone, Copy)]
pub(super) struct AffineMap {
    pub(super) row: [f32; 3],
    pub(super) offset: f32,
}

impl AffineMap {
    #[inline(always)]
    pub(super) fn map_corners<S: Simd>(&self, simd: S, corners: &Corners) -> [f32x16<S>; 3] {
        let [a, b, c] = corners;
        [
            dot(simd, a, self.row) + self.offset,
            dot(simd, b, self.row) + self.offset,
            dot(simd, c, self.row) + self.offset,
        ]
    }

    /// The least and greatest value over each triangle, widened.
    #[inline(always)]
    pub(super) fn bound_triangles<S: Simd>(
        &self,
        simd: S,
        corners: &Corners,
        margin: f32,
    ) -> [f32x16<S>; 2] {
        let [a, b, c] = corners;
        let (a, b, c) = (dot(simd, a, self.row), dot(simd, b, self.row), dot(simd, c, self.row));
        [a.min(b).min(c) + (self.offset - margin), a.max(b).max(c) + (self.offset + margin)]
    }

    /// The same over each box.
    #[inline(always)]
    pub(super) fn bound_boxes<S: Simd>(
        &self,
        simd: S,
        boxes: &Bounds,
        margin: f32,
    ) -> [f32x16<S>; 2] {
        let (mut min, mut max) =
            (splat(simd, self.offset - margin), splat(simd, self.offset + margin));
        for axis in 0..3 {
            let low = boxes.low[axis].load(simd) * self.row[axis];
            let high = boxes.high[axis].load(simd) * self.row[axis];
            min += low.min(high);
            max += low.max(high);
        }
        [min, max]
    }
}

/// Which gaps a mesh's edges are widened to close.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seal {
    /// None: triangles that are measured one by one must not shade their neighbours.
    Open,
    /// Those between its own triangles.
    Mesh,
    /// Also those between it and other solids.
    Scene,
}

/// One mesh instance, in the view.
pub(super) struct ProjectedMesh {
    /// With x and y from the tile's anchor.
    pub(super) centre: [f32; 3],
    /// What takes a point of the unit cube to the view.
    rows: [[f32; 3]; 3],
    /// What takes a normal there.
    pub(super) normals: [[f32; 3]; 3],
    /// More than rounding moves a corner.
    slack: f32,
    /// How far edges move outward.
    pub(super) widening: f32,
}

impl ProjectedMesh {
    #[inline(always)]
    pub(super) fn new(projected_solid: &ProjectedSolid, anchor: [f32; 2], seal: Seal) -> Self {
        let (rows, [x, y, z]) = (projected_solid.get_rows(), projected_solid.centre);
        let (mut normals, mut radius) = (rows, 0.0);
        for axis in 0..3 {
            let [x, y, z] = [rows[0][axis], rows[1][axis], rows[2][axis]];
            let squared = x * x + y * y + z * z;
            let inverse = squared.recip();
            radius += squared;
            normals.iter_mut().for_each(|row| row[axis] *= inverse);
        }
        let slack =
            if seal == Seal::Scene && radius < 1.0 { SLACK } else { SLACK * f32::sqrt(radius) };
        let widening = if seal == Seal::Open { 0.0 } else { slack };
        let centre = [x - anchor[0], y - anchor[1], z];
        Self { centre, rows, normals, slack, widening }
    }

    /// A point's x or y from the anchor, or its z.
    #[inline(always)]
    pub(super) fn get_coordinate(&self, axis: usize) -> AffineMap {
        AffineMap { row: self.rows[axis], offset: self.centre[axis] }
    }

    #[inline(always)]
    pub(super) fn build_culler<'a>(&self, layout: &'a Layout) -> Culler<'a> {
        let (x, y) = (self.centre[0] - layout.first[0], self.centre[1] - layout.first[1]);
        let mut cells = [self.get_coordinate(2); 2];
        for (cells, [a, b]) in cells.iter_mut().zip(layout.inverse) {
            cells.offset = a * x + b * y;
            for (axis, factor) in cells.row.iter_mut().enumerate() {
                *factor = a * self.rows[0][axis] + b * self.rows[1][axis];
            }
        }
        let margins = layout.compute_margins(self.slack);
        Culler { layout, cells, margins, depth: self.get_coordinate(2), slack: self.slack }
    }
}

/// Finds which pieces of a mesh instance have any of a tile's rays within their bounds.
pub(super) struct Culler<'a> {
    layout: &'a Layout,
    /// To the tile's columns and rows.
    cells: [AffineMap; 2],
    margins: [f32; 2],
    depth: AffineMap,
    slack: f32,
}

impl Culler<'_> {
    /// The boxes that can matter to a sink, with their blocks and their least and greatest z.
    #[inline(always)]
    pub(super) fn cull_boxes<S: Simd>(
        &self,
        simd: S,
        boxes: &Bounds,
        sink: &impl Sink,
    ) -> (u64, Spans, [f32x16<S>; 2]) {
        let columns = self.cells[0].bound_boxes(simd, boxes, self.margins[0]);
        let rows = self.cells[1].bound_boxes(simd, boxes, self.margins[1]);
        let [low, high] = self.depth.bound_boxes(simd, boxes, self.slack);
        let (touched, spans) = self.layout.find_touched([columns, rows]);
        (touched & sink.within_depths(low, high).to_bitmask(), spans, [low, high])
    }

    /// The triangles that have a ray within their bounds, with their blocks.
    #[inline(always)]
    pub(super) fn cull_triangles<S: Simd>(&self, simd: S, corners: &Corners) -> (u64, Spans) {
        let columns = self.cells[0].bound_triangles(simd, corners, self.margins[0]);
        let rows = self.cells[1].bound_triangles(simd, corners, self.margins[1]);
        self.layout.find_touched([columns, rows])
    }
}

/// The x, y and z of each corner of 16 triangles.
pub(super) type Corners = [[Lanes; 3]; 3];
