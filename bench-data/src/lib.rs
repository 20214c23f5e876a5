//! Seeded generators of realistic vessels, shared by the tests, the benchmarks and the demo.

pub mod counting;
pub mod digest;
pub mod long_warp;
pub mod plumbing;
pub mod random_vessel;
pub mod scenes;
pub mod vessels;
pub mod warp_scenario;
