//! A tree of convex pieces, projected into a view only as far as a cast visits it.

use super::separation::{Hull, ProjectedHull};
use super::silhouette::{PolygonBuilder, Silhouette};
use crate::Isa;
use crate::rays::projected_mesh::{ProjectedMesh, Seal};
use crate::rays::projection::project_batch;
use crate::rays::{
    Bounds, Kind, LANES, Lanes, Mesh, Outlines, ProjectedSolid, Shell, Solids, TIE, Tree, View,
    splat,
};
use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};
use std::cell::{Cell, RefCell};

/// More than rounding moves a node's box, relative to its size and its distance from the origin.
const NODE_SLACK: f32 = 2e-6;

/// A convex solid, one shell of a mesh, or the box around a mesh of triangles.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    /// Its solid's index. On a tie in depth the lower solid wins, and then the lower shell.
    pub solid: u32,
    /// Its index among its mesh's shells, or [`Piece::WHOLE`].
    pub shell: u32,
    /// In its own unit cube.
    pub hull: Hull,
}

impl Piece {
    /// The `shell` of a piece that is a whole solid.
    pub const WHOLE: u32 = u32::MAX;
}

/// Pieces in spatial order, which does not depend on the view.
#[derive(Clone, Copy)]
pub struct PieceTree<'a> {
    /// The leaves. A shell is the box around it, of kind [`Kind::Mesh`].
    pub batches: &'a [Solids],
    /// By slot: 16 × its leaf + its lane.
    pub pieces: &'a [Piece],
    /// The tree's shape.
    pub tree: Tree,
    /// The tree's boxes, along the vessel's axes, with the view's origin and unit.
    pub nodes: &'a [Bounds],
    /// The mesh of a solid that is one.
    pub get_mesh: &'a dyn Fn(u32) -> &'a Mesh,
}

/// What is computed for a piece when it first overlaps a subject, or is one.
pub(super) struct PieceView<'a> {
    pub(super) silhouette: Silhouette<'a>,
    /// The point of the view that `silhouette` is from.
    pub(super) centre: [f32; 2],
    pub(super) hull: ProjectedHull,
    /// For a shell: it, its mesh, and the mesh's solid.
    pub(super) shell: Option<&'a ShellView<'a>>,
    /// It is only a box around triangles, which masks cannot resolve.
    pub(super) is_bound: bool,
    /// If a ray can first hit it on a face that is turned away, as on a sheet or inside a cup: a bit
    /// for each of its axes that is the normal of no such face.
    pub(super) contact_axes: Option<u8>,
}

pub(super) struct ShellView<'a> {
    pub(super) solid: ProjectedSolid,
    pub(super) mesh: &'a Mesh,
    pub(super) shell: &'a Shell,
}

/// 16 pieces in the view.
pub(super) struct Leaf<'a> {
    pub(super) outlines: Outlines,
    pub(super) solids: [ProjectedSolid; LANES],
    arms: [[Lanes; 3]; 3],
    views: [Cell<Option<&'a PieceView<'a>>>; LANES],
}

impl<'a> Leaf<'a> {
    /// `None` until the piece in `slot` has been projected.
    #[inline(always)]
    pub(super) fn find_view(&self, slot: usize) -> Option<&'a PieceView<'a>> {
        self.views[slot % LANES].get()
    }
}

/// A [`PieceTree`] in one view. Its caches are in scratch memory.
pub(super) struct ProjectedTree<'a> {
    pub(super) source: PieceTree<'a>,
    view: View,
    scratch: &'a Bump,
    leaves: &'a [Cell<Option<&'a Leaf<'a>>>],
    nodes: &'a [Cell<Option<&'a Bounds>>],
    builder: &'a RefCell<PolygonBuilder>,
}

/// The most scratch that a piece takes in a cast, where its shell has that many `edge_batches`.
pub fn count_piece_scratch_bytes(edge_batches: usize) -> usize {
    let padded_shell = size_of::<ShellView>() + align_of::<ShellView>();
    size_of::<PieceView>() + padded_shell + Silhouette::count_scratch_bytes(edge_batches.max(1))
}

impl<'a> ProjectedTree<'a> {
    /// Besides [`count_piece_scratch_bytes`].
    pub(super) fn count_scratch_bytes(leaf_count: usize) -> usize {
        let overhead = size_of::<usize>() + align_of::<Lanes>();
        let node_count = Tree::from_leaf_count(leaf_count).get_node_count();
        leaf_count * (size_of::<Leaf>() + overhead)
            + node_count * (size_of::<Bounds>() + overhead)
            + size_of::<RefCell<PolygonBuilder>>()
    }

    pub(super) fn new(source: PieceTree<'a>, view: View, scratch: &'a Bump) -> Self {
        Self {
            source,
            view,
            scratch,
            leaves: scratch.alloc_slice_fill_default(source.batches.len()),
            nodes: scratch.alloc_slice_fill_default(source.nodes.len()),
            builder: scratch.alloc_with(|| RefCell::new(PolygonBuilder::new())),
        }
    }

    /// Projects every leaf, and fits the nodes to them, which is tighter than projecting the nodes.
    pub(super) fn project_all(&self, isa: Isa) {
        let nodes = self.scratch.alloc_slice_fill_copy(self.nodes.len(), Bounds::EMPTY);
        self.source.tree.fit(isa, nodes, &|leaf| self.find_leaf(isa, leaf).outlines.bounds);
        self.nodes.iter().zip(&*nodes).for_each(|(cached, node)| cached.set(Some(node)));
    }

    #[inline(always)]
    pub(super) fn get_node<S: Simd>(&self, simd: S, index: usize) -> &'a Bounds {
        if let Some(node) = self.nodes[index].get() {
            return node;
        }
        let (Bounds { low, high }, node) =
            (&self.source.nodes[index], self.scratch.alloc(Bounds::EMPTY));
        for (view_axis, row) in self.view.axes.iter().enumerate() {
            let (mut centre, mut half) = (splat(simd, 0.0), splat(simd, 0.0));
            for (axis, &factor) in row.iter().enumerate() {
                let (low, high) = (low[axis].load(simd) * 0.25, high[axis].load(simd) * 0.25);
                centre += (high + low) * factor as f32;
                half += (high - low) * factor.abs() as f32
                    + (high.abs() + low.abs() + 1.0) * NODE_SLACK;
            }
            node.low[view_axis] = Lanes::from_vector((centre - half) * 2.0);
            node.high[view_axis] = Lanes::from_vector((centre + half) * 2.0);
        }
        self.nodes[index].set(Some(node));
        node
    }

    /// As [`ProjectedTree::get_leaf`], from scalar code.
    #[inline(always)]
    pub(super) fn find_leaf(&self, isa: Isa, index: usize) -> &'a Leaf<'a> {
        self.leaves[index]
            .get()
            .unwrap_or_else(|| dispatch!(isa.0, simd => self.project_leaf(simd, index)))
    }

    #[inline(always)]
    pub(super) fn get_leaf<S: Simd>(&self, simd: S, index: usize) -> &'a Leaf<'a> {
        self.leaves[index].get().unwrap_or_else(|| self.project_leaf(simd, index))
    }

    #[inline(never)]
    fn project_leaf<S: Simd>(&self, simd: S, index: usize) -> &'a Leaf<'a> {
        simd.vectorize(
            #[inline(always)]
            || {
                let leaf = self.scratch.alloc_with(|| Leaf {
                    outlines: Zeroable::zeroed(),
                    solids: Zeroable::zeroed(),
                    arms: Zeroable::zeroed(),
                    views: Default::default(),
                });
                let solids = &self.source.batches[index];
                leaf.arms =
                    project_batch(simd, solids, &self.view, &mut leaf.outlines, &mut leaf.solids);
                self.leaves[index].set(Some(leaf));
                &*leaf
            },
        )
    }

    /// `leaf` holds the piece in `slot`.
    #[inline(always)]
    pub(super) fn get_view<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'a>,
        slot: usize,
    ) -> &'a PieceView<'a> {
        leaf.find_view(slot).unwrap_or_else(|| self.project_piece(simd, leaf, slot))
    }

    #[inline(never)]
    fn project_piece<S: Simd>(&self, simd: S, leaf: &Leaf<'a>, slot: usize) -> &'a PieceView<'a> {
        simd.vectorize(
            #[inline(always)]
            || {
                let view = self.scratch.alloc(self.build_view(simd, leaf, slot));
                leaf.views[slot % LANES].set(Some(view));
                &*view
            },
        )
    }

    #[inline(always)]
    fn build_view<S: Simd>(&self, simd: S, leaf: &Leaf<'a>, slot: usize) -> PieceView<'a> {
        let (lane, piece) = (slot % LANES, self.source.pieces[slot]);
        let (solid, memory) = (&leaf.solids[lane], (&mut *self.builder.borrow_mut(), self.scratch));
        let mut arms = [[0.0; 3]; 3];
        for (arm, [x, y, z]) in arms.iter_mut().zip(&leaf.arms) {
            *arm = [x.0[lane], y.0[lane], z.0[lane]];
        }
        let is_sheet = arms.iter().any(|[x, y, z]| x.abs() + y.abs() + z.abs() < 4.0 * TIE);
        let (mut centre, mut shell_view, mut contact_axes) =
            (solid.centre, None, is_sheet.then_some(0));
        let silhouette = if piece.shell != Piece::WHOLE {
            let (mesh, index) = ((self.source.get_mesh)(piece.solid), piece.shell as usize);
            let (shell, solid) =
                (&mesh.shells[index], solid.to_enclosing_mesh(&mesh.shell_boxes, index));
            centre = solid.centre;
            if !is_sheet && !shell.openings.is_empty() {
                contact_axes = Some(!shell.wall_axes & 0b111);
            }
            shell_view = Some(&*self.scratch.alloc(ShellView { solid, mesh, shell }));
            let is_opaque = mesh.is_shell_opaque(index, solid.compute_ray_direction());
            let projected = ProjectedMesh::new(&solid, [0.0; 2], Seal::Open);
            Silhouette::from_shell(simd, (shell, &projected), is_opaque, memory)
        } else if matches!(solid.get_kind(), Kind::Box | Kind::Mesh) {
            Silhouette::from_box(arms.map(|[x, y, _]| [x, y]), memory)
        } else {
            Silhouette::from_round_solid(solid, leaf.outlines.get_sides(lane))
        };
        PieceView {
            silhouette,
            centre: [centre[0], centre[1]],
            hull: ProjectedHull { centre: solid.centre, arms, hull: piece.hull },
            shell: shell_view,
            is_bound: shell_view.is_none() && solid.get_kind() == Kind::Mesh,
            contact_axes,
        }
    }
}
