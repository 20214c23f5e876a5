//! A scene's solids as convex pieces under a tree, for coverage masks.
//!
//! The pieces' order is chosen when the scene is rebuilt. A move only refits the tree's boxes.

use super::surface::sort_spatially;
use crate::error::Result;
use crate::storage::{Arena, Col, state};
use bumpalo::{Bump, collections::Vec as BumpVec};
use bytemuck::Zeroable;
use glam::{DMat3, DVec3, Vec3};
use std::ops::Range;
use ullage_kernels::Isa;
use ullage_kernels::rays::{
    self, Bounds, CoverageCaster, Frame, Hull, Kind, LANES, Piece, PieceTree, Solid, Solids, Tree,
};

state! {
    pub(super) struct Pieces {
        /// In spatial order.
        batches: Col<Solids>,
        /// By slot: 16 × its batch + its lane.
        pieces: Col<Piece>,
        /// The slots of the pieces of each solid in turn.
        slots: Col<u32>,
        /// Each solid's first index in `slots`, then their count.
        first_of_solid: Col<u32>,
        nodes: Col<Bounds>,
        /// The most that a cast or a rebuild takes.
        scratch_bytes: usize,
    }
}

/// Sizes that add up over a scene's solids.
#[derive(Clone, Copy, Default)]
pub(super) struct PieceSizes {
    solid_count: usize,
    piece_count: usize,
    scratch_bytes: usize,
}

impl PieceSizes {
    /// `mesh` is the solid's, if it is one.
    pub(super) fn add_solid(&mut self, mesh: Option<&rays::Mesh>) {
        let shells = mesh.map_or(&[][..], |mesh| &mesh.shells);
        let edge_batches = shells.iter().map(|shell| shell.edges.len()).max().unwrap_or(0);
        self.solid_count += 1;
        self.piece_count += shells.len().max(1);
        self.scratch_bytes += shells.len().max(1) * rays::count_piece_scratch_bytes(edge_batches);
    }
}

/// Each piece of the `solid` at `index`, with its own solid. `mesh` is the solid's, if it is one.
fn split_solid(
    index: usize,
    solid: Solid,
    mesh: Option<&rays::Mesh>,
) -> impl Iterator<Item = (Piece, Solid)> {
    let shell_count = mesh.map_or(0, |mesh| mesh.shells.len());
    (0..shell_count.max(1)).map(move |shell| {
        let mut hull = match solid.kind {
            Kind::Cylinder | Kind::Cone => Hull { radius: 1.0, sphericity: 0.0, half_length: 1.0 },
            Kind::Sphere | Kind::Capsule => {
                Hull { radius: 1.0, sphericity: 1.0, half_length: solid.radii[0] }
            }
            Kind::Box | Kind::Mesh | Kind::Absent => {
                Hull { radius: 2.0, sphericity: 0.0, half_length: 1.0 }
            }
        };
        let Some(mesh) = mesh.filter(|_| shell_count > 0) else {
            return (Piece { solid: index as u32, shell: Piece::WHOLE, hull }, solid);
        };
        hull.radius = mesh.shells[shell].radius;
        let [middle, half] =
            mesh.shell_boxes.get_centre_and_half(shell).map(|v| Vec3::from(v).as_dvec3());
        let axes = DMat3::from_cols_array_2d(&solid.axes.map(|axis| axis.map(f64::from)));
        let centre = DVec3::from(solid.centre) + axes * (middle * DVec3::from(solid.half));
        let half = half * DVec3::from(solid.half);
        let piece = Piece { solid: index as u32, shell: shell as u32, hull };
        (piece, Solid { centre: centre.into(), half: half.into(), fill: 1.0, ..solid })
    })
}

impl Pieces {
    /// Empties it, and reserves the memory for a rebuild with these `sizes`.
    pub(super) fn reserve(&mut self, arena: &Arena, sizes: PieceSizes) -> Result<()> {
        let leaf_count = sizes.piece_count.div_ceil(LANES);
        self.batches.resize_unfilled(arena, leaf_count)?;
        self.pieces.resize_unfilled(arena, sizes.piece_count)?;
        self.slots.resize_unfilled(arena, sizes.piece_count)?;
        self.first_of_solid.resize_unfilled(arena, sizes.solid_count + 1)?;
        self.nodes.resize_unfilled(arena, Tree::from_leaf_count(leaf_count).get_node_count())?;
        self.scratch_bytes = sizes.scratch_bytes + CoverageCaster::count_scratch_bytes(leaf_count);
        Ok(())
    }

    pub(super) fn get_scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Fills it with the `solids` that it was reserved for, each with its mesh if it is one.
    pub(super) fn rebuild<'a>(
        &mut self,
        solids: impl Iterator<Item = (Solid, Option<&'a rays::Mesh>)> + Clone,
        scratch: &Bump,
    ) {
        let (mut order, mut origin) = (BumpVec::with_capacity_in(self.pieces.len(), scratch), None);
        for (index, (solid, mesh)) in solids.clone().enumerate() {
            self.first_of_solid[index] = order.len() as u32;
            let origin = *origin.get_or_insert(DVec3::from(solid.centre));
            for (_, solid) in split_solid(index, solid, mesh) {
                order.push(((DVec3::from(solid.centre) - origin).as_vec3(), order.len() as u32));
            }
        }
        let solid_count = self.first_of_solid.len() - 1;
        self.first_of_solid[solid_count] = order.len() as u32;
        sort_spatially(&mut order);
        let slots = &mut *self.slots;
        order.iter().zip(0..).for_each(|(&(_, piece), slot)| slots[piece as usize] = slot);
        self.batches.last_mut().into_iter().for_each(|batch| *batch = Solids::zeroed());
        solids.enumerate().for_each(|(index, (solid, mesh))| self.update_solid(index, solid, mesh));
    }

    pub(super) fn update_solid(&mut self, index: usize, solid: Solid, mesh: Option<&rays::Mesh>) {
        let slots = &self.slots[self.first_of_solid[index] as usize..];
        for ((piece, solid), &slot) in split_solid(index, solid, mesh).zip(slots) {
            self.pieces[slot as usize] = piece;
            self.batches[slot as usize / LANES].set(slot as usize % LANES, &solid);
        }
    }

    /// Fits the tree's boxes to the pieces, in the coordinates of `frame`.
    pub(super) fn refit(&mut self, frame: Frame) {
        let (isa, batches) = (Isa::current(), &*self.batches);
        self.nodes.fill(Bounds::EMPTY);
        let get_bounds = |leaf: usize| rays::compute_bounds(isa, &batches[leaf], frame);
        Tree::from_leaf_count(batches.len()).fit(isa, &mut self.nodes, &get_bounds);
    }

    /// The slots of the pieces of `solids`.
    #[inline]
    pub(super) fn get_slots(&self, solids: Range<u32>) -> &[u32] {
        let first = &*self.first_of_solid;
        &self.slots[first[solids.start as usize] as usize..first[solids.end as usize] as usize]
    }

    pub(super) fn get_tree<'a>(
        &'a self,
        get_mesh: &'a dyn Fn(u32) -> &'a rays::Mesh,
    ) -> PieceTree<'a> {
        let tree = Tree::from_leaf_count(self.batches.len());
        PieceTree {
            batches: &self.batches,
            pieces: &self.pieces,
            tree,
            nodes: &self.nodes,
            get_mesh,
        }
    }
}
