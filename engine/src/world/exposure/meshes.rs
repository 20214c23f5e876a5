//! Meshes.

use crate::error::Result;
use crate::ids::MeshId;
use crate::raycast::Mesh;
use crate::simulation::Simulation;
use crate::world::World;

impl World {
    /// Adds a mesh, which any number of colliders and occluders can then share. Allocates.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId> {
        self.simulation.assets.add_mesh(mesh)
    }

    /// A mesh, as it was added.
    pub fn mesh(&self, mesh: MeshId) -> Result<&Mesh> {
        self.simulation.assets.get_mesh(mesh)
    }

    /// Every mesh of the world.
    pub fn meshes(&self) -> impl Iterator<Item = MeshId> {
        self.simulation.assets.iter_ids()
    }

    /// Removes a mesh that no collider or occluder uses, and returns it. It looks through the
    /// whole world, so [`World::remove_unused_meshes`] is the way to remove many. Allocates.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<Mesh> {
        self.simulation.prepare_to_cast()?;
        let Simulation { assets, vessels, .. } = &mut self.simulation;
        assets.remove_mesh(mesh, vessels.iter().map(|vessel| &vessel.exposure))
    }

    /// Removes every mesh that no collider or occluder uses, and returns how many. Allocates.
    pub fn remove_unused_meshes(&mut self) -> Result<usize> {
        self.simulation.prepare_to_cast()?;
        let Simulation { assets, vessels, .. } = &mut self.simulation;
        Ok(assets.remove_unused_meshes(vessels.iter().map(|vessel| &vessel.exposure)))
    }
}
