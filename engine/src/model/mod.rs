//! The data that the systems share: parts, containers, resources, time and events.

mod area_queries;
mod change;
mod clock;
mod containers;
mod context;
mod event_kinds;
mod events;
mod graph;
mod migration;
mod parts;
mod pose;
mod reflectance;
mod resources;
mod tree;

/// What the crate exports.
pub(crate) mod public {
    pub use super::clock::Clock;
    pub use super::containers::{Amount, ContainerDef, MAX_PART_CONTAINERS};
    pub use super::event_kinds::EventKinds;
    pub use super::events::{Cause, Event, EventKind, Limit};
    pub use super::parts::{PartDef, PartPlace};
    pub use super::pose::Pose;
    pub use super::reflectance::Reflectance;
    pub use super::resources::{FlowMode, Ingredient, MAX_INGREDIENTS, Resource, ResourceDef};
}

pub(crate) use area_queries::AreaQueries;
pub(crate) use change::Change;
pub(crate) use clock::{MAX_CLOCK_TICKS, MAX_WARP_TICKS};
pub(crate) use containers::{ContainerRow, Containers};
pub(crate) use context::{CompileContext, EditContext};
pub(crate) use events::EventLog;
pub(crate) use graph::visit_strong_components;
pub(crate) use migration::{PartOwned, RowMigration, part_owned, sort_rows};
pub(crate) use parts::{NO_STAGE, PartRow, Parts, compute_container_priority, encode_stage};
pub(crate) use public::*;
pub(crate) use resources::{Resources, THOUSANDTHS_PER_UNIT, convert_to_units};
pub(crate) use tree::Tree;
