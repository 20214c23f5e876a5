//! Lists of what a vessel has, gathered from the engine's columns.

mod containers;
mod exposure;
mod flow_graph;
mod idle;
mod pipe_graph;

pub use containers::{
    ContainerInfo, find_tiered, list_containers, list_priorities, read_routing_by_part,
};
pub use exposure::{cast_all_parts, find_parts_without_colliders, measure_mesh_size};
pub use flow_graph::{Component, FlowGraph, Joint, JointKind};
pub use idle::IdleReason;
pub use pipe_graph::{PipeGraph, format_fitting, get_segment_pump};
