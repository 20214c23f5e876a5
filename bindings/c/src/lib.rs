//! The engine as a C library. `include/ullage.h` and the C# declarations are generated from this
//! source: run `cargo run -p ullage-generator` after a change.
//!
//! The generator reads a parameter's role from its type and name:
//!
//! | Parameters | Role |
//! |---|---|
//! | `x: *const T, x_count: usize` | a list that is read |
//! | `x: *mut T, capacity: usize, count: *mut usize` | a list that is written |
//! | any other `*const T` or `*mut T` | one value that is read or written |
//! | `optional_x` | a string or a handle that may be null |
//!
//! # Safety
//!
//! Every `unsafe fn` here has one contract, which the header states: a pointer that is neither null
//! nor misaligned points to as many live values of its type as the call is told, a string ends in a
//! NUL, and nothing else touches that memory during the call. Only `ffi` and `convert` look
//! behind pointers or at raw bytes; the other modules pass their arguments there unchanged. Enums
//! and bools arrive as `MaybeUninit`, since C can put any byte in one.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

// In the order of the header.
mod status;

mod world;

mod resources;

mod vessels;

mod containers;

mod requests;

mod routes;

mod segments;
mod staging;

mod engines;

mod events;

mod warp;

mod fittings;
mod pipes;

mod colliders;

mod exposure;

mod tables;

mod loads;

mod jobs;

mod files;

mod abi;
mod convert;
mod ffi;
mod values;

/// What every module of calls needs.
mod prelude {
    pub(crate) use crate::convert::*;
    pub(crate) use crate::ffi::*;
    pub(crate) use crate::status::{FfiError, Result, Status};
    pub(crate) use crate::values::*;
    pub(crate) use crate::world::World;
    pub(crate) use std::mem::MaybeUninit;
    pub(crate) use ullage_engine as engine;
}
