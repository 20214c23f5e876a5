//! An embeddable engine for a vessel's systems: the flow of fuel and power, pipes, and exposure.
//!
//! Everything goes through a [`World`]. Describe vessels with its `add_*` calls, then call
//! [`World::tick`] every frame and read the answers.
//!
//! - An edit is checked at once. A bad one returns an [`Error`] and changes nothing.
//! - Rates, amounts, pressures and poses are written in place. A change of structure is compiled by
//!   the next [`World::prepare`], tick or query, once however many edits there were.
//! - A tick on a prepared world allocates nothing.
//! - The same calls give the same bits on every run, thread count and SIMD level.

mod cast_scheduler;
mod error;
mod exposure;
mod extrapolation;
mod flow;
mod forecast;
mod ids;
mod jobs;
mod model;
mod pipes;
mod propulsion;
mod raycast;
mod simulation;
mod storage;
mod vessel;
mod warp;
mod world;

pub use cast_scheduler::public::*;
pub use error::{Error, MAX_NUMBER, Result};
pub use exposure::public::*;
pub use flow::public::*;
pub use forecast::public::*;
pub use ids::*;
pub use jobs::{Executor, MAX_THREADS};
pub use model::public::*;
pub use pipes::public::*;
pub use propulsion::public::*;
pub use simulation::public::*;
pub use storage::{MAX_ROWS, Memory};
pub use vessel::public::*;
pub use warp::public::*;
pub use world::{World, WorldView};
