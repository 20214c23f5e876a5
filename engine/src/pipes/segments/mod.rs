//! The segment model: connected stores level at once, and pumps move fluid between them at a rate.
//!
//! Each fluid is solved separately. Its *segments* are the nodes of a graph whose *edges* are pumps,
//! active pipe ends and check valves. A segment's pipes are one number, so a tick never visits them.

mod compile;
mod contents;
mod order;
mod plan;
mod routing;
mod solver;
mod tick;
mod topology;
mod valves;
mod variables;

use crate::model::ContainerRow;
use crate::pipes::table::FittingRow;
use crate::storage::{Col, state};

state! {
    /// The own stores of each segment: its pipe ends' at index `2 × segment`, then its pipes' and
    /// pumps'. Both columns are in thousandths.
    struct Stores {
        amount: Col<f64> => rollback,
        capacity: Col<f64>,
    }
}

state! {
    /// What the fittings of the segment model hold, and the plan compiled from them.
    pub(crate) struct SegmentModel {
        stores: Stores,
        /// Each fitting's span of these is in `Fittings::contents`.
        entries: Col<contents::Entry>,
        plan: plan::Plan,
        buffers: solver::Buffers,
    }
}

impl SegmentModel {
    /// Each container of a segment, paired with that segment's first.
    pub(super) fn get_container_groups(&self) -> &[[ContainerRow; 2]] {
        &self.plan.containers
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.plan.segments.is_empty() && self.plan.pumps.is_empty()
    }

    /// The pumps and active ends that move nothing because their two sides are one segment.
    pub(super) fn get_bypassed_pumps(&self) -> &[FittingRow] {
        &self.plan.bypassed_pumps
    }

    pub(super) fn check_invariants(&self) {
        for (amount, &capacity) in self.stores.amount.iter().zip(self.stores.capacity.iter()) {
            assert!((0.0..=capacity).contains(amount), "amount {amount} of capacity {capacity}");
        }
    }

    /// Roughly the nanoseconds of a tick.
    pub(super) fn estimate_tick_nanoseconds(&self) -> usize {
        40 * self.plan.segments.len() + 10 * (self.plan.edges.len() + self.plan.containers.len())
    }
}
