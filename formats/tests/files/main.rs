//! Tests of reading and writing files, as users bring them.

mod atomic_write;
mod compatibility;
mod fuzz;
mod gltf;
mod gltf_compression;
mod gltf_deformation;
mod invalid_input;
mod ksp1;
mod ksp2;
mod lenient_input;
mod limits;
mod meshes;
mod names;
mod saves;
mod support;
