//! KSP2's resources, which exports refer to by number.

use crate::error::{Context, Error, Result, bail, check_limit};
use crate::json::{self, UnknownKeys};
use crate::names::check_name;
use crate::scenario::{Flow, Resource};
use fxhash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use ullage_engine::MAX_INGREDIENTS;

/// In the order of the game's enum, since a number may stand for a name.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Mode {
    #[default]
    Null,
    NoFlow,
    AllVessel,
    StagePriorityFlow,
    StackPrioritySearch,
    StageStackFlowBalance,
}

impl Mode {
    pub(super) fn to_flow(self) -> Option<Flow> {
        match self {
            Self::Null => None,
            Self::NoFlow => Some(Flow::Part),
            Self::AllVessel | Self::StagePriorityFlow => Some(Flow::Vessel),
            Self::StackPrioritySearch | Self::StageStackFlowBalance => Some(Flow::Crossfeed),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ResourceList {
    resources: Vec<Definition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Definition {
    resource_id: u16,
    name: String,
    #[serde(default)]
    is_recipe: bool,
    resource_properties: Option<Properties>,
    recipe_properties: Option<Recipe>,
    #[serde(default, rename = "Abbreviation")]
    _abbreviation: IgnoredAny,
    #[serde(default, rename = "IsRecipeInDatabase")]
    _in_database: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Properties {
    flow_mode: Mode,
    #[serde(default, rename = "TransferMode")]
    _transfer_mode: IgnoredAny,
    #[serde(default, rename = "NonStageable")]
    _non_stageable: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Recipe {
    ingredients: Vec<Ingredient>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Ingredient {
    resource_id: u16,
    units: f64,
}

/// Resources as a scenario has them, and the index of each `ResourceId` among them.
pub(super) struct ResourceCatalog {
    pub(super) resources: Vec<Resource>,
    indices: FxHashMap<u16, usize>,
}

impl ResourceCatalog {
    /// The game's stock resources, which are numbered from 1.
    pub(super) fn from_stock() -> Self {
        let plain = |name: &str, flow| Resource {
            name: name.into(),
            flow: Some(flow),
            ..Resource::default()
        };
        let recipe = |name: &str, ingredients: [(&str, f64); 2]| Resource {
            name: name.into(),
            recipe: Some(
                ingredients.into_iter().map(|(name, share)| (name.into(), share)).collect(),
            ),
            ..Resource::default()
        };
        let resources = vec![
            plain("MonoPropellant", Flow::Vessel),
            plain("SolidFuel", Flow::Part),
            plain("IntakeAir", Flow::Vessel),
            plain("TestRocks", Flow::Vessel),
            plain("EVAPropellant", Flow::Vessel),
            plain("Hydrogen", Flow::Crossfeed),
            plain("Methane", Flow::Crossfeed),
            plain("Oxidizer", Flow::Crossfeed),
            recipe("Methalox", [("Methane", 0.2), ("Oxidizer", 0.8)]),
            recipe("MethaneAir", [("Methane", 1.0), ("IntakeAir", 1.0)]),
            plain("Uranium", Flow::Vessel),
            plain("ElectricCharge", Flow::Vessel),
            plain("Xenon", Flow::Vessel),
            recipe("XenonEC", [("Xenon", 1.0), ("ElectricCharge", 1.0)]),
            plain("Ablator", Flow::Crossfeed),
        ];
        Self { indices: (1..).zip(0..resources.len()).collect(), resources }
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self> {
        let list: ResourceList = json::parse(&json::decode_text(bytes)?, UnknownKeys::Reject)?;
        let mut catalog = Self { resources: Vec::new(), indices: FxHashMap::default() };
        for (index, Definition { resource_id, name, .. }) in list.resources.iter().enumerate() {
            check_name(name)?;
            if catalog.indices.insert(*resource_id, index).is_some() {
                bail!("the ResourceId {resource_id} is repeated");
            }
            catalog.resources.push(Resource { name: name.clone(), ..Resource::default() });
        }
        // A recipe may precede its ingredients, so every name is listed first.
        for (index, definition) in list.resources.iter().enumerate() {
            catalog.resources[index] =
                catalog.convert(definition).with_item("resource", &definition.name)?;
        }
        Ok(catalog)
    }

    fn convert(&self, definition: &Definition) -> Result<Resource> {
        let mut resource = Resource { name: definition.name.clone(), ..Resource::default() };
        match (definition.is_recipe, &definition.resource_properties, &definition.recipe_properties)
        {
            (false, Some(properties), _) => resource.flow = properties.flow_mode.to_flow(),
            (true, _, Some(recipe)) => {
                check_limit("ingredients in a recipe", recipe.ingredients.len(), MAX_INGREDIENTS)?;
                let share = |ingredient: &Ingredient| {
                    Ok((self.get_name(ingredient.resource_id)?, ingredient.units))
                };
                resource.recipe =
                    Some(recipe.ingredients.iter().map(share).collect::<Result<_>>()?);
            }
            (false, None, _) => bail!("it is no recipe, so it needs ResourceProperties"),
            (true, _, None) => bail!("it is a recipe, so it needs RecipeProperties"),
        }
        Ok(resource)
    }

    pub(super) fn get_name(&self, number: u16) -> Result<String> {
        Ok(self.get_resource(number)?.name.clone())
    }

    pub(super) fn get_resource(&self, number: u16) -> Result<&Resource> {
        self.indices.get(&number).map(|&index| &self.resources[index]).ok_or_else(|| {
            Error::invalid(format_args!(
                "resource {number} is not in the list of resources; --resources FILE reads another list"
            ))
        })
    }
}
