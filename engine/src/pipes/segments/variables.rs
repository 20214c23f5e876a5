//! What a warp needs of the segment model.
//!
//! While no store reaches a bound and no valve opens or closes, every flow is constant. So the own
//! stores are ordinary linear variables, and each segment's containers are one pool of the flow.

use super::SegmentModel;
use super::plan::kind;
use crate::ids::ResourceId;
use crate::model::{ContainerRow, THOUSANDTHS_PER_UNIT, convert_to_units};
use crate::pipes::table::Fittings;
use crate::storage::{Rollback, State, mix_hash, to_range};

/// The share of a capacity or rate up to which an amount or flow may be rounding error.
const NEGLIGIBLE_SHARE: f64 = 1e-9;

impl SegmentModel {
    /// The rows of the requests that power pumps, or beyond every row for a pump that is cut off.
    pub(in crate::pipes) fn iter_pump_requests(&self) -> impl Iterator<Item = usize> {
        let pumps = self.plan.edges.iter().filter(|edge| edge.kind == kind::POWERED_PUMP);
        pumps.map(|pump| pump.request.into())
    }

    /// For each valve that was closed in the last tick and has containers on both sides, one container
    /// behind it and one ahead.
    pub(crate) fn iter_closed_valves(&self) -> impl Iterator<Item = [ContainerRow; 2]> {
        let get_container = |segment: u32| {
            let containers = to_range(self.plan.segments[segment as usize].containers);
            self.plan.containers[containers].first().map(|pair| pair[0])
        };
        let edges = self.plan.edges.iter().zip(self.buffers.flows.iter());
        let closed = edges.filter(|(edge, flow)| edge.is_valve() && **flow == 0.0);
        closed.filter_map(move |(edge, _)| {
            Some([get_container(edge.ends[0])?, get_container(edge.ends[1])?])
        })
    }

    /// The fluid and the capacity in units of each own store.
    pub(crate) fn iter_linear_stores(&self) -> impl ExactSizeIterator<Item = (ResourceId, f64)> {
        let capacities = &*self.stores.capacity;
        let stores = self.plan.linear_stores.iter();
        stores.map(|store| (store.fluid, convert_to_units(capacities[store.store as usize])))
    }

    /// The units in the store at `index` of [`SegmentModel::iter_linear_stores`].
    #[inline]
    pub(crate) fn get_linear_store(&self, index: usize) -> f64 {
        convert_to_units(self.stores.amount[self.plan.linear_stores[index].store as usize])
    }

    pub(crate) fn set_linear_store(&mut self, index: usize, units: f64) {
        if units != self.get_linear_store(index) {
            let store = self.plan.linear_stores[index].store as usize;
            self.stores.amount[store] =
                (units * THOUSANDTHS_PER_UNIT).min(self.stores.capacity[store]);
        }
    }

    /// A hash of which own stores are empty or full, and of which pumps moved fluid in the last tick.
    pub(in crate::pipes) fn compute_regime_hash(&self, fittings: &Fittings) -> u64 {
        let (amounts, capacities) = (&*self.stores.amount, &*self.stores.capacity);
        let stores = self.plan.linear_stores.iter().map(|store| {
            let fill = amounts[store.store as usize] / capacities[store.store as usize];
            u64::from(fill > NEGLIGIBLE_SHARE) + u64::from(fill >= 1.0 - NEGLIGIBLE_SHARE)
        });
        let (flow_rates, rates) = (&*fittings.flow_rate, &*fittings.rate);
        let pumps = self.plan.pumps.iter();
        let pumps = pumps.map(|&row| u64::from(flow_rates[row] > NEGLIGIBLE_SHARE * rates[row]));
        stores.chain(pumps).fold(0, mix_hash)
    }

    /// A hash of every own store's amount.
    pub(in crate::pipes) fn compute_store_checksum(&self) -> u64 {
        self.stores.compute_checksum()
    }

    /// Visits the bytes of all that ticks write, but for the containers.
    pub(in crate::pipes) fn visit_rollback_state(
        &mut self,
        fittings: &mut Fittings,
        visit: &mut impl FnMut(&mut [u8]),
    ) {
        self.stores.visit_rollback_ranges(std::iter::once(0..self.stores.amount.len()), visit);
        self.buffers.visit_rollback_ranges(std::iter::once(0..self.plan.edges.len()), visit);
        let pumps = self.plan.pumps.iter().map(|row| row.index()..row.index() + 1);
        fittings.visit_rollback_ranges(pumps, visit);
    }

    pub(in crate::pipes) fn count_rollback_bytes(&self, fittings: &Fittings) -> usize {
        let bytes_per_row = fittings.count_rollback_bytes() / fittings.id.len().max(1);
        self.stores.count_rollback_bytes()
            + self.buffers.count_rollback_bytes()
            + bytes_per_row * self.plan.pumps.len()
    }
}
