//! The compiled form of a vessel's pipes.
//!
//! A *network* is a set of fittings that are connected. A *zone* is a few whole networks, in adjacent
//! slots, that tick and sleep together. Networks that use the same part's
//! containers are always in one zone, so zones are independent of each other.

use super::container_stores::ContainerStores;
use super::fluid_count::FluidSet;
use crate::pipes::table::FittingRow;
use crate::storage::{Col, state, to_range};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use ullage_kernels::pipes::BLOCK;

/// Slots' traits, beside the kernels' flags. Its store is a part's containers.
pub(super) const CONTAINER_STORE: i32 = 4;
/// Its fitting has a list of the fluids that it accepts.
pub(super) const FILTERED: i32 = 8;
/// Its own store may reject a fluid of its network.
pub(super) const MAY_REJECT_FLUID: i32 = 16;
/// It is a pump's outlet, which receives nothing over its connection.
pub(super) const OUTLET: i32 = 32;

/// A range of some column.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub(super) fn to_range(self) -> Range<usize> {
        to_range([self.start, self.end])
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Zone {
    /// A hash of its state, or 0 if it has been ticked since that was taken.
    pub(super) fingerprint: u64,
    /// Whole blocks.
    pub(super) slots: Span,
    pub(super) networks: Span,
    pub(super) crossings: Span,
    pub(super) transfer_order: Span,
    /// It starts at half the start of its `transfer_order`, as a connection runs one way at a time.
    pub(super) listed: Span,
    pub(super) container_stores: Span,
    /// The most different fluids in one of its networks, from 1 to the most in a store.
    pub(super) depth: u16,
    /// Ticks since its fluids were counted, counted while it has mixed fluids and moves them.
    pub(super) ticks_since_count: u16,
    /// Which of the steps below it needs. It is asleep if it needs none.
    pub(super) needs: u16,
    /// Some listed connection has a part's containers on one side.
    pub(super) uses_containers: u16,
}

impl Zone {
    /// Its fluids have to be counted.
    pub(super) const FLUID_COUNT: u16 = 1;
    /// Its pressures have not converged.
    pub(super) const RELAXING: u16 = 2;
    /// The direction of each connection has to be recomputed.
    pub(super) const ROUTING: u16 = 4;
    /// Fluid may move.
    pub(super) const TRANSFER: u16 = 8;

    /// Its slots with the kernels' margins. Slots in its lists count from the start of this.
    #[inline]
    pub(super) fn get_window(&self) -> Range<usize> {
        self.slots.start as usize - BLOCK..self.slots.end as usize + BLOCK
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Network {
    pub(super) slots: Span,
    pub(super) fluid_set: FluidSet,
}

/// The pumps that follow one request.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PumpGroup {
    /// The power that they were last set to.
    pub(super) power: f64,
    pub(super) pumps: Span,
    /// Its row, or beyond every row for the pumps that are cut off.
    pub(super) request: u64,
}

state! {
    /// All that a tick needs besides the slots' own state.
    pub(super) struct Plan {
        pub(super) zones: Col<Zone>,
        pub(super) pump_groups: Col<PumpGroup>,
        /// The groups' pumps, each with its zone.
        pub(super) pumps: Col<[u16; 2]>,
        /// Every group has to set its pumps, whether or not its power has changed.
        pub(super) needs_pump_update: bool,
        /// The greatest depth that any zone has had since it was compiled.
        pub(super) max_depth: usize,
        pub(super) networks: Col<Network>,
        pub(super) container_stores: ContainerStores,

        /// By slot, from here to `link_ranks`. A slot that is padding has no row.
        pub(super) row: Col<FittingRow>,
        pub(super) capacity: Col<i32>,
        pub(super) traits: Col<i32>,
        /// Masks of 0 or −1.
        pub(super) passive: Col<i32>,
        pub(super) linked: Col<i32>,
        pub(super) slopes: Col<i32>,
        /// The indices in `transfer_order` of its link to the next slot, forward and backward.
        pub(super) link_ranks: Col<[u32; 2]>,

        /// The slots of the nodes of each connection that is no link, and its indices in
        /// `transfer_order`, forward and backward.
        pub(super) crossings: Col<[u32; 2]>,
        pub(super) crossing_ranks: Col<[u32; 2]>,
        /// Each connection in each direction, in the order of the rules, as the slots of the sending
        /// and the receiving store. They are equal if it never carries anything.
        pub(super) transfer_order: Col<[u32; 2]>,
        /// The transfers that run down the gradient now and that no stencil serves.
        pub(super) listed: Col<[u32; 2]>,

        /// Scratch for the largest zone: the kernels' planes, and a byte for each transfer.
        pub(super) scratch: Col<i32>,
        pub(super) marks: Col<[u8; 64]>,
    }
}

impl Plan {
    /// The zone of a slot that is not padding.
    pub(super) fn find_zone_mut(&mut self, slot: usize) -> &mut Zone {
        let zones = &mut *self.zones;
        &mut zones[zones.partition_point(|zone| zone.slots.end as usize <= slot)]
    }
}
