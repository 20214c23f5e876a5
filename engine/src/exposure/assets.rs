//! The world's meshes.

use super::Exposure;
use crate::error::{Error, Result, check_limit, require};
use crate::ids::MeshId;
use crate::raycast::{Mesh, Shape};
use crate::storage::allocate_generation;

/// Meshes are immutable and shared, so a snapshot holds them without copying their triangles.
#[derive(Default)]
pub(crate) struct Assets {
    /// By slot. A free slot has a null handle and no triangles.
    ids: Vec<MeshId>,
    meshes: Vec<Mesh>,
    free_slots: Vec<u32>,
    /// A generation, allocated at each change.
    version: u32,
}

impl Assets {
    /// By slot.
    #[inline]
    pub(crate) fn get_meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    pub(crate) fn get_mesh(&self, id: MeshId) -> Result<&Mesh> {
        let is_live = id != MeshId::default() && self.ids.get(id.slot()) == Some(&id);
        if is_live { Ok(&self.meshes[id.slot()]) } else { Err(Error::StaleHandle { kind: "mesh" }) }
    }

    pub(crate) fn iter_ids(&self) -> impl Iterator<Item = MeshId> {
        self.ids.iter().copied().filter(|&id| id != MeshId::default())
    }

    /// Refuses invalid sizes, and a mesh that this world does not hold.
    pub(crate) fn check_shape(&self, shape: Shape) -> Result<()> {
        if let Shape::Mesh { mesh, .. } = shape {
            self.get_mesh(mesh)?;
        }
        shape.check()
    }

    pub(crate) fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId> {
        let slot = self.free_slots.pop().map_or(self.ids.len(), |slot| slot as usize);
        check_limit("meshes", slot + 1, u32::MAX as usize)?;
        self.version = allocate_generation();
        let id = MeshId::from_bits(u64::from(self.version) << 32 | slot as u64);
        if slot == self.ids.len() {
            self.ids.push(id);
            self.meshes.push(mesh);
        } else {
            (self.ids[slot], self.meshes[slot]) = (id, mesh);
        }
        Ok(id)
    }

    /// `users` are all the world's vessels, compiled.
    pub(crate) fn remove_mesh<'a>(
        &mut self,
        id: MeshId,
        users: impl Iterator<Item = &'a Exposure>,
    ) -> Result<Mesh> {
        self.get_mesh(id)?;
        let is_unused = !self.find_used_slots(users)[id.slot()];
        require(is_unused, "the mesh is in use: remove its colliders and occluders first")?;
        Ok(self.free_slot(id.slot()))
    }

    /// Returns how many meshes it removed. `users` are all the world's vessels, compiled.
    pub(crate) fn remove_unused_meshes<'a>(
        &mut self,
        users: impl Iterator<Item = &'a Exposure>,
    ) -> usize {
        let is_used = self.find_used_slots(users);
        let unused: Vec<_> = self.iter_ids().filter(|id| !is_used[id.slot()]).collect();
        for id in &unused {
            self.free_slot(id.slot());
        }
        unused.len()
    }

    fn find_used_slots<'a>(&self, users: impl Iterator<Item = &'a Exposure>) -> Vec<bool> {
        let mut is_used = vec![false; self.ids.len()];
        for shape in users.flat_map(Exposure::iter_shapes) {
            if let Shape::Mesh { mesh, .. } = shape {
                is_used[mesh.slot()] = true;
            }
        }
        is_used
    }

    fn free_slot(&mut self, slot: usize) -> Mesh {
        self.version = allocate_generation();
        self.ids[slot] = MeshId::default();
        self.free_slots.push(slot as u32);
        std::mem::take(&mut self.meshes[slot])
    }

    /// Allocates only to hold more than it ever has.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        if self.version != other.version {
            self.ids.clone_from(&other.ids);
            self.meshes.clone_from(&other.meshes);
            self.free_slots.clear();
            self.free_slots.extend(&other.free_slots);
            self.version = other.version;
        }
    }
}
