//! SIMD kernels over plain slices. They know nothing of vessels and never allocate.
//!
//! Every kernel gives the same bits at every SIMD level.

pub mod flow;
mod isa;
pub mod pipes;
pub mod rays;

pub use isa::Isa;
