//! The compiled form of the segment model.
//!
//! A *cluster* is a set of segments that check valves connect, usually one. A *component* is a
//! strongly connected set of clusters. A *system* is the components of one fluid in one network of
//! fittings, upstream first. Each is a contiguous range of the one before.

use crate::ids::ResourceId;
use crate::model::ContainerRow;
use crate::pipes::table::FittingRow;
use crate::storage::{Col, state};
use bytemuck::{Pod, Zeroable};

/// The index of an edge's upstream end, and of what concerns it: stored amounts, outgoing pumps.
pub(super) const SOURCE: usize = 0;
/// The index of an edge's downstream end, and of what concerns it: free capacity, incoming pumps.
pub(super) const TARGET: usize = 1;

/// The offsets in `Stores` of a segment's two own stores.
pub(super) const END_STORE: usize = 0;
pub(super) const PIPE_STORE: usize = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Segment {
    /// A range of `Plan::containers`.
    pub(super) containers: [u32; 2],
    /// The bounds of three ranges of `Plan::incident`: outgoing pumps, incoming pumps, and valves.
    pub(super) incident: [u32; 4],
}

/// The values of [`Edge::kind`].
pub(super) mod kind {
    pub(in crate::pipes::segments) const PUMP: u16 = 0;
    /// Its power is that of `Edge::request`.
    pub(in crate::pipes::segments) const POWERED_PUMP: u16 = 1;
    pub(in crate::pipes::segments) const CHECK_VALVE: u16 = 2;
    /// A check valve with no fitting of its own, into a container that does not offer the fluid.
    pub(in crate::pipes::segments) const CONTAINER_INLET: u16 = 3;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    /// The segments at [`SOURCE`] and [`TARGET`].
    pub(super) ends: [u32; 2],
    pub(super) fitting: FittingRow,
    /// A request's row, or beyond every row if the pump is cut off.
    pub(super) request: u16,
    pub(super) kind: u16,
    pub(super) padding: u16,
}

impl Edge {
    #[inline]
    pub(super) fn is_valve(&self) -> bool {
        self.kind >= kind::CHECK_VALVE
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Component {
    pub(super) clusters: [u32; 2],
    /// 1 if a pump leads from one of its segments to another.
    pub(super) is_cyclic: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct System {
    pub(super) components: [u32; 2],
    pub(super) clusters: [u32; 2],
    pub(super) segments: [u32; 2],
    pub(super) edges: [u32; 2],
}

/// An own store with a capacity above 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LinearStore {
    /// An index into `Stores`.
    pub(super) store: u32,
    pub(super) fluid: ResourceId,
    pub(super) padding: u16,
}

state! {
    pub(super) struct Plan {
        pub(super) systems: Col<System>,
        pub(super) components: Col<Component>,
        /// Ranges of `segments`.
        pub(super) clusters: Col<[u32; 2]>,
        pub(super) segments: Col<Segment>,
        pub(super) edges: Col<Edge>,
        /// Indices into `edges`.
        pub(super) incident: Col<u32>,
        /// Each container of a segment, paired with that segment's first.
        pub(super) containers: Col<[ContainerRow; 2]>,
        pub(super) linear_stores: Col<LinearStore>,
        /// The pumps and active ends, in row order.
        pub(super) pumps: Col<FittingRow>,
        /// Those that move nothing because their two sides are one segment, in row order.
        pub(super) bypassed_pumps: Col<FittingRow>,
    }
}
