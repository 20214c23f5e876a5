//! Propulsion: how an engine's mass flow becomes thrust, and when a vessel's stages fire.

mod nozzles;
mod stages;

/// What the crate exports.
pub(crate) mod public {
    pub use super::nozzles::{IspPoint, MAX_ISP_POINTS, STANDARD_GRAVITY, Thrust};
    pub use super::stages::{StagePolicy, StageTrigger, StagingState};
}

pub(crate) use nozzles::{Nozzles, check_pressure};
pub(crate) use stages::Stages;

use crate::storage::state;

state! {
    /// One vessel's nozzles and stage policies. Nothing in it is compiled.
    pub(crate) struct Propulsion {
        pub(crate) nozzles: Nozzles,
        pub(crate) stages: Stages,
    }
}
