//! Flow and live vessels, against the reference model and the rules.

mod allocations;
mod differential;
mod docking;
mod edits;
mod fixture;
mod fleets;
mod invalid_input;
mod memory_ceiling;
mod queries;
mod replay;
mod stops;
#[path = "../support/mod.rs"]
mod support;
mod view;
