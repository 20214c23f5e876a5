//! Casting: areas and centres from one direction, against the reference model.

mod adaptive;
mod builder;
mod determinism;
mod grid;
mod loads;
mod meshes;
#[path = "../support/mod.rs"]
mod support;
mod surfaces;
