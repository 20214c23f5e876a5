//! Exposure through the world's calls: colliders, named directions, the table and the scheduler.

mod allocations;
mod budget;
mod edits;
mod fixture;
mod generators;
mod invalid_input;
mod loads;
mod named_directions;
mod occluders;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod vessels;
