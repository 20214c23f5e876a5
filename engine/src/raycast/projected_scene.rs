//! A scene, projected toward one source.

use super::scene::MeshRef;
use super::surface::Surface;
use super::view_frame::ViewFrame;
use super::{Cast, Mesh, Sampling, Scene};
use bumpalo::Bump;
use bytemuck::Zeroable;
use ullage_kernels::Isa;
use ullage_kernels::rays::{
    self, Bounds, LANES, Outlines, ProjectedSolid, SceneTree, Summary, Tile, Tree, View,
};

/// Space for the padding before each of a cast's few allocations.
const PADDING: usize = 1024;

pub(super) struct ProjectedScene<'a> {
    pub(super) scene: &'a Scene,
    pub(super) scratch: &'a Bump,
    pub(super) isa: Isa,
    /// In the order of the solids.
    pub(super) outlines: &'a [Outlines],
    pub(super) projected_solids: &'a [ProjectedSolid],
    pub(super) summary: Summary,
    meshes: &'a [Mesh],
    mesh_refs: &'a [MeshRef],
    view: View,
}

impl<'a> ProjectedScene<'a> {
    pub(super) fn count_scratch_bytes(batches: usize) -> usize {
        batches * (size_of::<Outlines>() + LANES * size_of::<ProjectedSolid>())
            + Tree::from_leaf_count(batches).get_node_count() * size_of::<Bounds>()
            + size_of::<Tile>()
            + PADDING
    }

    pub(super) fn new(scene: &'a Scene, cast: Cast<'a>, frame: &ViewFrame) -> Self {
        let (isa, solids, scratch) = (Isa::current(), &*scene.solids, cast.scratch);
        let view = frame.to_view(cast.sampling != Sampling::Adaptive);
        let outlines = scratch.alloc_slice_fill_copy(solids.len(), Outlines::zeroed());
        let projected_solids =
            scratch.alloc_slice_fill_copy(solids.len() * LANES, ProjectedSolid::zeroed());
        let summary = rays::project(isa, solids, &view, outlines, projected_solids);
        Self {
            scene,
            scratch,
            isa,
            outlines,
            projected_solids,
            summary,
            meshes: cast.meshes,
            mesh_refs: &scene.mesh,
            view,
        }
    }

    /// Metres in the view's unit of length.
    #[inline]
    pub(super) fn get_unit(&self) -> f64 {
        self.view.frame.size
    }

    /// The triangles of a solid that is a mesh.
    #[inline]
    pub(super) fn get_surface(&self, solid: u32) -> &'a Surface {
        self.mesh_refs[solid as usize].get_surface(self.meshes)
    }

    /// Runs `work` on the solids, under a tree that keeps the order of `outlines`.
    pub(super) fn with_scene_tree(
        &self,
        outlines: &[Outlines],
        work: impl FnOnce(&SceneTree, &mut Tile),
    ) {
        let tree = Tree::from_leaf_count(outlines.len());
        let nodes = self.scratch.alloc_slice_fill_copy(tree.get_node_count(), Bounds::EMPTY);
        tree.fit(self.isa, nodes, &|leaf| outlines[leaf].bounds);
        let mesh = |solid| &self.get_surface(solid).mesh;
        let scene_tree = SceneTree {
            isa: self.isa,
            projected_solids: self.projected_solids,
            outlines,
            tree,
            nodes,
            mesh: &mesh,
        };
        work(&scene_tree, self.scratch.alloc_with(Tile::default));
    }
}
