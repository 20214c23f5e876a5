//! Rockets and stations of any size. The same [`VesselConfig`] gives the same vessel on every platform.
//!
//! ```
//! use ullage_bench_data::vessels::{GeneratorResources, Staging, VesselConfig, add_rocket};
//!
//! let mut world = ullage_engine::World::new();
//! let supplies = GeneratorResources::add_to(&mut world)?;
//! let vessel = add_rocket(&mut world, &supplies, Staging::Asparagus, VesselConfig::new(84, 1))?;
//! assert_eq!(world.parts(vessel)?.len(), 84);
//! # Ok::<(), ullage_engine::Error>(())
//! ```

mod builder;
mod colliders;
mod rocket;
mod role;
mod station;
mod supplies;

pub use rocket::{Staging, add_rocket};
pub use role::Role;
pub use station::add_station;
pub use supplies::GeneratorResources;

use std::ops::RangeInclusive;
use ullage_engine::DirectionKey;

/// The part counts that the generators take.
pub const PARTS: RangeInclusive<usize> = 10..=60_000;

/// The direction that stations' solar panels draw their power from.
pub const SUN: DirectionKey = DirectionKey(0);

/// The name of a direction that the generators set.
pub fn get_direction_name(key: DirectionKey) -> Option<&'static str> {
    (key == SUN).then_some("sun")
}

/// Which vessel to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VesselConfig {
    /// Exactly this many parts, within [`PARTS`].
    pub parts: usize,
    /// Each seed gives another vessel.
    pub seed: u64,
    /// Whether parts have colliders. Without them the vessel is the same, but all its solar panels
    /// have fixed rates.
    pub colliders: bool,
}

impl VesselConfig {
    /// A vessel with colliders.
    pub const fn new(parts: usize, seed: u64) -> Self {
        Self { parts, seed, colliders: true }
    }

    /// The same vessel with no colliders.
    pub const fn without_colliders(self) -> Self {
        Self { colliders: false, ..self }
    }
}
