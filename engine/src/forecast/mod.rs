//! Forecasts, which run on a copy of one vessel and leave the simulation as it is.

mod delta_v;
mod depletion;
mod plan;
mod sandbox;

/// What the crate exports.
pub(crate) mod public {
    pub use super::delta_v::{DeltaV, DeltaVOptions, StageBurn};
    pub use super::depletion::{Forecast, RequestForecast, ResourceForecast};
}

/// The sandbox and the latest results. It keeps their memory, so that a repeat allocates nothing.
#[derive(Default)]
pub(crate) struct Forecaster {
    sandbox: Option<Box<sandbox::Sandbox>>,
    /// For a vessel that docks with others, or that their staging unshades.
    fleet_sandbox: Option<Box<sandbox::Sandbox>>,
    plan: plan::ForecastPlan,
    depletion: depletion::DepletionResults,
    delta_v: delta_v::Buffers,
}
