//! Exposure, a file for each topic.

mod cast_policy;
mod colliders;
mod directions;
mod loads;
mod meshes;
mod tables;
