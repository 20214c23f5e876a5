//! Thrust, the staging rule, delta-v and auto-staging.

mod auto_staging;
mod delta_v;
mod fixture;
#[path = "../support/mod.rs"]
mod support;
mod thrust;
