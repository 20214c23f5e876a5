//! Time warp and forecasts, against single ticks and the rules.

mod allocations;
mod bounds;
mod compare;
mod delta_v;
mod differential;
mod examples;
mod fixture;
mod fleets;
mod forecasts;
mod irregular;
mod stops;
#[path = "../support/mod.rs"]
mod support;
