//! The resources and meshes that generated vessels share.

use super::colliders::Meshes;
use ullage_engine::{FlowMode, Ingredient, ResourceDef, ResourceId, Result, World};

/// One world's resources and meshes for the generators. Propellants and ablator are in tonnes, water and gases in
/// kilograms.
#[derive(Clone, Copy, Debug)]
pub struct GeneratorResources {
    /// Flows by crossfeed.
    pub methane: ResourceId,
    /// Flows by crossfeed.
    pub oxidizer: ResourceId,
    /// The recipe of one part methane to four of oxidizer.
    pub methalox: ResourceId,
    /// Flows through the whole vessel, by priority.
    pub monopropellant: ResourceId,
    /// Flows through the whole vessel, by priority, and has no mass.
    pub charge: ResourceId,
    /// Stays in its part.
    pub ablator: ResourceId,
    /// Flows by crossfeed.
    pub water: ResourceId,
    /// Flows evenly through the whole vessel.
    pub oxygen: ResourceId,
    /// Flows by crossfeed.
    pub hydrogen: ResourceId,
    /// Flows evenly through the whole vessel.
    pub carbon_dioxide: ResourceId,
    pub(super) meshes: Meshes,
}

/// The share of methane in methalox.
pub(super) const METHANE_SHARE: f64 = 0.2;

impl GeneratorResources {
    /// Adds the resources and four small meshes to a world, once for any number of vessels.
    pub fn add_to(world: &mut World) -> Result<Self> {
        let mut add = |flow, density| world.add_resource(ResourceDef { flow, density });
        let methane = add(FlowMode::Crossfeed, 1000.0)?;
        let oxidizer = add(FlowMode::Crossfeed, 1000.0)?;
        Ok(Self {
            methane,
            oxidizer,
            monopropellant: add(FlowMode::Vessel, 1000.0)?,
            charge: add(FlowMode::Vessel, 0.0)?,
            ablator: add(FlowMode::Part, 1000.0)?,
            water: add(FlowMode::Crossfeed, 1.0)?,
            oxygen: add(FlowMode::VesselEven, 1.0)?,
            hydrogen: add(FlowMode::Crossfeed, 1.0)?,
            carbon_dioxide: add(FlowMode::VesselEven, 1.0)?,
            methalox: world.add_recipe(&[
                Ingredient { resource: methane, share: METHANE_SHARE },
                Ingredient { resource: oxidizer, share: 1.0 - METHANE_SHARE },
            ])?,
            meshes: Meshes::add_to(world)?,
        })
    }

    /// Each resource with its name, in the order that they were added.
    pub fn names(&self) -> [(ResourceId, &'static str); 10] {
        [
            (self.methane, "Methane"),
            (self.oxidizer, "Oxidizer"),
            (self.monopropellant, "Monopropellant"),
            (self.charge, "Charge"),
            (self.ablator, "Ablator"),
            (self.water, "Water"),
            (self.oxygen, "Oxygen"),
            (self.hydrogen, "Hydrogen"),
            (self.carbon_dioxide, "CarbonDioxide"),
            (self.methalox, "Methalox"),
        ]
    }
}
