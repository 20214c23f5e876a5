//! Resources and recipes.

use super::record::{is_default, keywords, omit_default, record};
use super::{Loader, Saver};
use crate::error::{Context, Result, bail, quote};
use crate::json::Entries;
use ullage_engine::{self as engine, FlowMode, Ingredient, ResourceDef, ResourceId};

keywords! {
    /// Which containers a request reaches.
    Flow = FlowMode { Part, Crossfeed, Vessel, VesselEven }
}

record! {
    /// A plain resource, or a recipe.
    #[derive(Default)]
    Resource {
        /// Unique among resources.
        name: String,
        /// crossfeed unless set.
        flow: Option<Flow> = default,
        /// Kilograms per unit.
        density: f64 = default,
        /// Makes it a fixed mix: the units of each plain resource in one unit of it.
        recipe: Option<Entries<f64>> = default,
    }
}

impl Loader<'_> {
    /// In the file's order, which gives the ids, except that a recipe is deferred until its ingredients exist.
    pub(super) fn add_resources(&mut self, resources: &[Resource]) -> Result<()> {
        let mut deferred = Vec::new();
        for resource in resources {
            let mut ingredients = resource.recipe.iter().flat_map(|recipe| &recipe.0);
            if ingredients.all(|(name, _)| self.names.find_handle::<ResourceId>(name).is_some()) {
                self.add_resource(resource, &[]).with_item("resource", &resource.name)?;
            } else {
                deferred.push(resource);
            }
        }
        deferred.iter().try_for_each(|resource| {
            self.add_resource(resource, &deferred).with_item("resource", &resource.name)
        })
    }

    fn add_resource(&mut self, resource: &Resource, deferred: &[&Resource]) -> Result<()> {
        let id = match &resource.recipe {
            None => self.world.add_resource(ResourceDef {
                flow: resource.flow.map(Into::into).unwrap_or_default(),
                density: resource.density,
            })?,
            Some(_) if resource.flow.is_some() || resource.density != 0.0 => {
                bail!("a recipe has no \"flow\" or \"density\": its ingredients have their own")
            }
            Some(recipe) => {
                let ingredient = |(name, share): &(String, f64)| match self.names.find(name) {
                    Err(_) if deferred.iter().any(|recipe| recipe.name == *name) => {
                        bail!("its ingredient {} is a recipe, not a plain resource", quote(name))
                    }
                    resource => Ok(Ingredient { resource: resource?, share: *share }),
                };
                self.world
                    .add_recipe(&recipe.0.iter().map(ingredient).collect::<Result<Vec<_>>>()?)?
            }
        };
        self.set_name(id, &resource.name)
    }
}

impl Saver<'_> {
    pub(super) fn describe_resources(&self) -> Vec<Resource> {
        let describe = |(resource, id): (&engine::Resource, u16)| {
            let named = Resource { name: self.get_name(ResourceId(id)), ..Resource::default() };
            match resource {
                &engine::Resource::Plain(ResourceDef { flow, density }) => Resource {
                    flow: omit_default(FlowMode::default(), flow).map(Into::into),
                    density,
                    ..named
                },
                engine::Resource::Recipe(ingredients) => {
                    let shares = ingredients
                        .iter()
                        .map(|ingredient| (self.get_name(ingredient.resource), ingredient.share));
                    Resource { recipe: Some(shares.collect()), ..named }
                }
            }
        };
        self.world.resources().iter().zip(0..=u16::MAX).map(describe).collect()
    }
}
