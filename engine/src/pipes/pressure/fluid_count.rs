//! Counting the different fluids that each network may carry. That chooses its zone's kernels and
//! never changes a result.

use super::PressureModel;
use super::plan::{CONTAINER_STORE, FILTERED, MAY_REJECT_FLUID, OUTLET, Plan, Zone};
use crate::ids::ResourceId;
use crate::pipes::defs::{Fluid, MAX_FLUIDS};
use crate::pipes::table::Filters;
use bytemuck::{Pod, Zeroable};
use ullage_kernels::pipes::{RECEIVES, amount_plane, fluid_plane};

/// The fluids that a network holds or is offered. It stops counting at one more than a store holds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FluidSet {
    len: u16,
    fluids: [ResourceId; MAX_FLUIDS + 1],
}

impl FluidSet {
    pub(super) const EMPTY: Self = Self { len: 0, fluids: [ResourceId(0); MAX_FLUIDS + 1] };

    fn as_slice(&self) -> &[ResourceId] {
        &self.fluids[..self.len.into()]
    }

    fn is_saturated(&self) -> bool {
        usize::from(self.len) > MAX_FLUIDS
    }

    fn may_contain(&self, fluid: ResourceId) -> bool {
        self.is_saturated() || self.as_slice().contains(&fluid)
    }

    fn add(&mut self, fluid: ResourceId) {
        if !self.may_contain(fluid) {
            self.fluids[usize::from(self.len)] = fluid;
            self.len += 1;
        }
    }
}

impl PressureModel {
    /// Finds a zone's depth, and which of its stores may reject a fluid.
    pub(super) fn count_fluids(&mut self, zone: &mut Zone, filters: Filters) {
        let Plan { networks, container_stores, row, traits, .. } = &mut self.plan;
        let (rows, traits) = (&**row, &mut **traits);
        let (planes, stride) = (&mut *self.slots.planes, self.slots.stride);
        let mut depth = 1;
        for network in &mut networks[zone.networks.to_range()] {
            let (slots, mut fluid_set) = (network.slots.to_range(), FluidSet::EMPTY);
            for age in 0..MAX_FLUIDS {
                let [amounts, fluids] = [amount_plane(age), fluid_plane(age)]
                    .map(|plane| &planes[plane * stride..][slots.clone()]);
                let mut last = None;
                for (_, &fluid) in amounts.iter().zip(fluids).filter(|layer| *layer.0 > 0) {
                    if last.replace(fluid) != Some(fluid) {
                        fluid_set.add(ResourceId(fluid as u16));
                    }
                }
                if last.is_none() {
                    break;
                }
            }
            for slot in slots.clone().filter(|&slot| traits[slot] & CONTAINER_STORE != 0) {
                let is_filtered = traits[slot] & FILTERED != 0;
                let offered = container_stores.iter_resources(slot, is_filtered);
                let offered = offered.filter(|&fluid| filters.accepts(rows[slot], fluid));
                offered.for_each(|fluid| fluid_set.add(fluid));
            }
            for (traits, &row) in traits[slots.clone()].iter_mut().zip(&rows[slots.clone()]) {
                let is_rejected = |&fluid: &ResourceId| !filters.accepts(row, fluid);
                let may_reject = fluid_set.is_saturated()
                    || *traits & FILTERED != 0 && fluid_set.as_slice().iter().any(is_rejected);
                // `RECEIVES` takes a link into the slot from the stencils, which accept everything.
                let flags = match (may_reject, *traits & OUTLET != 0) {
                    (true, _) => MAY_REJECT_FLUID | RECEIVES,
                    (false, true) => RECEIVES,
                    (false, false) => 0,
                };
                *traits = *traits & !(MAY_REJECT_FLUID | RECEIVES) | flags;
            }
            // The kernels for one fluid never write its number, so it is written to every store here.
            if let [only] = fluid_set.as_slice() {
                planes[fluid_plane(0) * stride..][slots].fill(only.0.into());
            }
            network.fluid_set = fluid_set;
            depth = depth.max(fluid_set.as_slice().len().min(MAX_FLUIDS));
        }
        (zone.depth, zone.ticks_since_count) = (depth as u16, 0);
        self.plan.max_depth = self.plan.max_depth.max(depth);
    }

    /// Wakes the zone of `slot`, to which the host has written `fluids`. The plan is up to date.
    pub(in crate::pipes) fn invalidate_fluids(&mut self, slot: usize, fluids: &[Fluid]) {
        let networks = &*self.plan.networks;
        let index = networks.partition_point(|network| network.slots.end as usize <= slot);
        let are_counted =
            fluids.iter().all(|fluid| networks[index].fluid_set.may_contain(fluid.resource));
        self.plan.find_zone_mut(slot).needs |=
            if are_counted { Zone::TRANSFER } else { Zone::FLUID_COUNT };
    }
}
