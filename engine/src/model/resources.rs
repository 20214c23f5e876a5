//! The world's resources and recipes.

use crate::error::{Error, Result, check_limit, check_non_negative, require};
use crate::ids::ResourceId;
use crate::storage::MAX_ROWS;

/// Pipes hold whole thousandths of a unit.
pub(crate) const THOUSANDTHS_PER_UNIT: f64 = 1000.0;

/// Units in an amount that pipes hold.
#[inline]
pub(crate) fn convert_to_units(thousandths: f64) -> f64 {
    thousandths / THOUSANDTHS_PER_UNIT
}

/// Which containers a request reaches, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum FlowMode {
    /// The request's own part. KSP's `NO_FLOW`.
    Part,
    /// What the part reaches by crossfeed and fuel lines, highest priority first.
    #[default]
    Crossfeed,
    /// The whole vessel, highest priority first.
    Vessel,
    /// The whole vessel, as one tier.
    VesselEven,
}

impl FlowMode {
    /// The inverse of `as u8`; `None` for any other number.
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        [Self::Part, Self::Crossfeed, Self::Vessel, Self::VesselEven]
            .get(usize::from(code))
            .copied()
    }

    pub(crate) fn code(mode: Option<Self>) -> u8 {
        mode.map_or(u8::MAX, |mode| mode as u8)
    }
}

/// A plain resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ResourceDef {
    /// How it flows unless a command says otherwise.
    pub flow: FlowMode,
    /// Kilograms per unit.
    pub density: f64,
}

/// One resource of a recipe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ingredient {
    /// A plain resource.
    pub resource: ResourceId,
    /// Its units per unit of the recipe.
    pub share: f64,
}

/// What a [`ResourceId`] stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    /// Something that containers and pipes hold.
    Plain(ResourceDef),
    /// A fixed mix of plain resources.
    Recipe(Box<[Ingredient]>),
}

/// The most ingredients in one recipe.
pub const MAX_INGREDIENTS: usize = 256;

/// Definitions only ever get added, so they are not part of a snapshot.
#[derive(Default)]
pub(crate) struct Resources(Vec<Resource>);

impl Resources {
    pub(crate) fn all(&self) -> &[Resource] {
        &self.0
    }

    pub(crate) fn get(&self, id: ResourceId) -> Result<&Resource> {
        self.0.get(id.index()).ok_or(Error::StaleHandle { kind: "resource" })
    }

    pub(crate) fn get_plain(&self, id: ResourceId) -> Result<ResourceDef> {
        match self.get(id)? {
            Resource::Plain(def) => Ok(*def),
            Resource::Recipe(_) => Err(Error::Invalid("a plain resource is needed, not a recipe")),
        }
    }

    /// Kilograms per unit of a plain resource.
    pub(crate) fn get_density(&self, id: ResourceId) -> f64 {
        self.get_plain(id).map_or(0.0, |def| def.density)
    }

    /// Adds a plain resource.
    pub(crate) fn add_plain(&mut self, def: ResourceDef) -> Result<ResourceId> {
        check_non_negative("a density", def.density)?;
        self.add(Resource::Plain(def))
    }

    /// Adds a fixed mix of plain resources.
    pub(crate) fn add_recipe(&mut self, ingredients: &[Ingredient]) -> Result<ResourceId> {
        require(!ingredients.is_empty(), "a recipe needs at least one ingredient")?;
        check_limit("ingredients in a recipe", ingredients.len(), MAX_INGREDIENTS)?;
        for (index, ingredient) in ingredients.iter().enumerate() {
            let is_plain = matches!(self.get(ingredient.resource)?, Resource::Plain(_));
            require(
                is_plain,
                "a recipe's ingredient must be a plain resource, not another recipe",
            )?;
            check_non_negative("an ingredient's share", ingredient.share)?;
            let is_new =
                ingredients[..index].iter().all(|seen| seen.resource != ingredient.resource);
            require(is_new, "a recipe lists the same ingredient twice")?;
        }
        self.add(Resource::Recipe(ingredients.into()))
    }

    fn add(&mut self, resource: Resource) -> Result<ResourceId> {
        check_limit("resources", self.0.len() + 1, MAX_ROWS)?;
        self.0.push(resource);
        Ok(ResourceId(self.0.len() as u16 - 1))
    }
}
