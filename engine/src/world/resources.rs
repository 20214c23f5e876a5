//! Resources and recipes.

use super::World;
use crate::error::Result;
use crate::ids::ResourceId;
use crate::model::{Ingredient, Resource, ResourceDef};

impl World {
    /// Adds a plain resource.
    pub fn add_resource(&mut self, def: ResourceDef) -> Result<ResourceId> {
        self.simulation.resources.add_plain(def)
    }

    /// Adds a fixed mix of plain resources.
    pub fn add_recipe(&mut self, ingredients: &[Ingredient]) -> Result<ResourceId> {
        self.simulation.resources.add_recipe(ingredients)
    }

    /// Every resource and recipe, indexed by [`ResourceId`].
    pub fn resources(&self) -> &[Resource] {
        self.simulation.resources.all()
    }
}
