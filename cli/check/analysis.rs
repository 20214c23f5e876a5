//! The analyses of one vessel that the checks share.

use super::fluid_graph::FluidGraph;
use super::supply_state::SupplyState;
use super::usage::Usage;
use crate::inspect::FlowGraph;

/// The analyses of one vessel.
#[derive(Clone, Copy)]
pub struct VesselAnalysis<'a> {
    pub flow_graph: &'a FlowGraph,
    pub usage: &'a Usage,
    pub fluid_graph: &'a FluidGraph<'a>,
    pub supply_state: &'a SupplyState,
}
