//! The depths of one piece at columns of samples.

use super::pieces::PieceView;
use super::silhouette::COLUMNS;
use crate::rays::convex::{TestVisitor, visit_test};
use crate::rays::moments::store_vector;
use crate::rays::projected_mesh::{ProjectedMesh, Seal};
use crate::rays::sinks::Test;
use crate::rays::sizes::Depths;
use crate::rays::{Bits, Lanes, ProjectedSolid, shells};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

/// How many parts a row is split into for its moments, with one sample of depth in each.
pub(super) const SEGMENTS: usize = 4;

/// By column: the x and y of each row's sample, or its nearest and farthest z.
pub(super) type Columns = [[Lanes; 2]; COLUMNS];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DepthBuffer {
    pub(super) depths: Columns,
    /// For the first columns, at the nearest and the farthest z.
    pub(super) normals: [[[Lanes; 3]; 2]; SEGMENTS],
    slabs: Depths,
}

struct ColumnVisitor<'a, S, const NORMALS: bool> {
    simd: S,
    points: &'a Columns,
    columns: u32,
    depths: &'a mut Columns,
    normals: &'a mut [[[Lanes; 3]; 2]; SEGMENTS],
}

impl<S: Simd, const NORMALS: bool> TestVisitor<S> for ColumnVisitor<'_, S, NORMALS> {
    #[inline(always)]
    fn visit(self, test: impl Test<S>) {
        for column in Bits(self.columns.into()).map(|column| column % COLUMNS) {
            let [x, y] = &self.points[column];
            let hits = test(x.load(self.simd), y.load(self.simd));
            self.depths[column] = [Lanes::from_vector(hits.near), Lanes::from_vector(hits.far)];
            if NORMALS {
                self.normals[column % SEGMENTS] =
                    [store_vector(hits.normals[0]), store_vector(hits.normals[1])];
            }
        }
    }
}

impl DepthBuffer {
    /// Writes the depths of a piece, which is `solid` in `view`, at those `columns` of `points`,
    /// which are from `anchor`. They are unspecified outside its silhouette.
    #[inline(never)]
    pub(super) fn fill<S: Simd, const NORMALS: bool>(
        &mut self,
        simd: S,
        (solid, view): (&ProjectedSolid, &PieceView),
        (points, anchor): (&Columns, [f32; 2]),
        columns: u32,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let Self { depths, normals, slabs } = self;
                let visitor =
                    ColumnVisitor::<S, NORMALS> { simd, points, columns, depths, normals };
                let Some(shell) = view.shell else { return visit_test(solid, anchor, visitor) };
                let projected = ProjectedMesh::new(&shell.solid, anchor, Seal::Mesh);
                slabs.fill(simd, &shell.mesh.slabs, &projected);
                visitor.visit(shells::build_test(slabs, shell.shell, &projected));
            },
        );
    }
}
