//! A reference model of the rules: flat arrays, one request, pipe and ray at a time.
//!
//! It checks the engine's answers and is the baseline for its speed.

pub mod delta_v;
pub mod description;
pub mod flow;
#[cfg(doctest)]
mod manual;
pub mod pipes;
pub mod rays;
