//! Whole worlds of generated vessels. Each function also returns the world's first vessel.

use crate::vessels::{GeneratorResources, Staging, VesselConfig, add_rocket, add_station};
use ullage_engine::{Result, VesselId, World};

/// A family of generated vessels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VesselKind {
    /// See [`add_rocket`].
    Rocket(Staging),
    /// See [`add_station`].
    Station,
}

impl VesselKind {
    /// A rocket with [`Staging::Star`].
    pub const STAR: Self = Self::Rocket(Staging::Star);
    /// A rocket with [`Staging::Asparagus`].
    pub const ASPARAGUS: Self = Self::Rocket(Staging::Asparagus);
}

/// Builds a world of one vessel.
pub fn build_vessel(kind: VesselKind, design: VesselConfig) -> Result<(World, VesselId)> {
    build_fleet(kind, design, 1)
}

/// Builds a world of `vessel_count` vessels, with consecutive seeds from `design.seed`.
///
/// # Panics
/// If `vessel_count` is 0.
pub fn build_fleet(
    kind: VesselKind,
    design: VesselConfig,
    vessel_count: u64,
) -> Result<(World, VesselId)> {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world)?;
    for index in 0..vessel_count {
        let design = VesselConfig { seed: design.seed + index, ..design };
        match kind {
            VesselKind::Rocket(staging) => add_rocket(&mut world, &supplies, staging, design)?,
            VesselKind::Station => add_station(&mut world, &supplies, design)?,
        };
    }
    let first_vessel = world.vessels()[0];
    Ok((world, first_vessel))
}

/// Builds a world of one station with colliders.
pub fn build_station(part_count: usize, seed: u64) -> Result<(World, VesselId)> {
    build_vessel(VesselKind::Station, VesselConfig::new(part_count, seed))
}
