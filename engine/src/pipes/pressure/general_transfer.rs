//! Transferring over one connection in the general case: containers, filters and the fluid limit.

use super::container_stores::{ContainerBalance, ContainerStore};
use super::plan::{CONTAINER_STORE, FILTERED};
use crate::ids::ResourceId;
use crate::pipes::table::{Filters, FittingRow};
use ullage_kernels::pipes::Transfer;

/// What such connections need of one zone. Slices by slot are of its window.
pub(super) struct GeneralTransfer<'a> {
    pub(super) depth: usize,
    pub(super) traits: &'a [i32],
    pub(super) rows: &'a [FittingRow],
    pub(super) filters: Filters<'a>,
    pub(super) store_index_by_slot: &'a [u16],
    pub(super) container_stores: &'a mut [ContainerStore],
    pub(super) balances: &'a mut [ContainerBalance],
}

impl GeneralTransfer<'_> {
    #[inline]
    fn accepts(&self, slot: usize, fluid: ResourceId) -> bool {
        self.traits[slot] & FILTERED == 0 || self.filters.accepts(self.rows[slot], fluid)
    }

    #[inline]
    fn find_container_store(&self, slot: usize) -> Option<usize> {
        (self.traits[slot] & CONTAINER_STORE != 0).then(|| self.store_index_by_slot[slot].into())
    }

    /// Transfers up to one share from one slot's store to another's.
    #[inline]
    pub(super) fn transfer_share(&mut self, stores: &mut Transfer, from: usize, to: usize) {
        let Some(store_index) = self.find_container_store(from) else {
            let mut remaining = i64::from(stores.get_share(from));
            for age in 0..self.depth {
                let (fluid, available) = stores.get_layer(from, age);
                let offered = remaining.min(available.into());
                if offered > 0 {
                    let taken = self.offer_fluid(stores, to, ResourceId(fluid as u16), offered);
                    stores.remove_fluid(from, age, taken as i32);
                    remaining -= taken;
                }
            }
            return;
        };
        let ContainerStore { balances, share: mut remaining } = self.container_stores[store_index];
        for index in balances.to_range() {
            let ContainerBalance { resource, stored, sent, needs_listing, .. } =
                self.balances[index];
            let offered = remaining.min(stored - sent);
            let may_offer = needs_listing == 0 || self.traits[from] & FILTERED != 0;
            if offered > 0 && may_offer && self.accepts(from, resource) {
                let taken = self.offer_fluid(stores, to, resource, offered);
                self.balances[index].sent += taken;
                remaining -= taken;
            }
        }
    }

    /// Returns the thousandths of `fluid` that the store in slot `to` accepts.
    #[inline(always)]
    fn offer_fluid(
        &mut self,
        stores: &mut Transfer,
        to: usize,
        fluid: ResourceId,
        offered: i64,
    ) -> i64 {
        if !self.accepts(to, fluid) {
            return 0;
        }
        let Some(store_index) = self.find_container_store(to) else {
            let taken = offered.min(stores.get_free_capacity(to, fluid.0.into()).into());
            if taken > 0 {
                stores.add_fluid(to, fluid.0.into(), taken as i32);
            }
            return taken;
        };
        let balances = &mut self.balances[self.container_stores[store_index].balances.to_range()];
        balances.iter_mut().find(|balance| balance.resource == fluid).map_or(0, |balance| {
            let taken = offered.min(balance.free_capacity - balance.received);
            balance.received += taken;
            taken
        })
    }
}
