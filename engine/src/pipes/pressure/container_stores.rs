//! Parts' containers as stores. A *container store* is one part's unlocked containers, and a
//! *balance* is one of them, counted in thousandths for the length of a tick.

use super::plan::{CONTAINER_STORE, Span, Zone};
use crate::error::Result;
use crate::ids::ResourceId;
use crate::model::{
    CompileContext, ContainerRow, Containers, PartRow, THOUSANDTHS_PER_UNIT, convert_to_units,
};
use crate::pipes::adjacency::needs_listing;
use crate::pipes::table::FittingRow;
use crate::storage::{Col, Row, Table, state};
use bytemuck::{Pod, Zeroable};

/// Thousandths: the limit on a container's stored amount or free capacity as pipes read it. The sum
/// over any part's containers fits an `i64`, and each is exact as an `f64`.
const MAX_THOUSANDTHS: i64 = 10_000_000_000_000;

/// The whole thousandths in an amount.
#[inline]
fn convert_to_thousandths(units: f64) -> i64 {
    ((units * THOUSANDTHS_PER_UNIT + 1e-6) as i64).min(MAX_THOUSANDTHS)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ContainerStore {
    pub(super) balances: Span,
    pub(super) share: i64,
}

/// Its amounts are those of the last tick in which its zone was awake.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ContainerBalance {
    /// When the tick began.
    pub(super) stored: i64,
    pub(super) free_capacity: i64,
    pub(super) sent: i64,
    pub(super) received: i64,
    pub(super) container: ContainerRow,
    pub(super) resource: ResourceId,
    /// 1 if it is offered only through a fitting that lists its resource.
    pub(super) needs_listing: u32,
}

state! {
    /// In the order of their zones.
    pub(super) struct ContainerStores {
        pub(super) stores: Col<ContainerStore>,
        pub(super) balances: Col<ContainerBalance>,
        /// By slot. It means something only where the slot has the trait [`CONTAINER_STORE`].
        pub(super) index_by_slot: Col<u16>,
    }
}

impl ContainerStores {
    /// `parts` is by fitting, and `rows` and `traits` are by slot.
    pub(super) fn compile(
        &mut self,
        context: &CompileContext,
        containers: &Containers,
        parts: &[PartRow],
        rows: &[FittingRow],
        traits: &[i32],
        zones: &mut [Zone],
    ) -> Result<()> {
        self.stores.clear();
        self.balances.clear();
        self.index_by_slot.reset(context.arena, rows.len(), 0)?;
        let (table, index_by_part) =
            (&containers.rows, context.scratch.alloc_slice_fill_copy(context.parts.len(), None));
        for zone in zones {
            let first_store = self.stores.len();
            for slot in zone.slots.to_range().filter(|&slot| traits[slot] & CONTAINER_STORE != 0) {
                let part = parts[rows[slot]];
                self.index_by_slot[slot] =
                    *index_by_part[part].get_or_insert(self.stores.len() as u16);
                if usize::from(self.index_by_slot[slot]) < self.stores.len() {
                    continue;
                }
                let (first_balance, id) = (self.balances.len(), context.parts.id[part]);
                let first = table.part.partition_point(|&owner| context.find_row(owner) < part);
                let own = (first..table.part.len()).take_while(|&row| table.part[row] == id);
                for row in own.filter(|&row| table.locked[row] == 0) {
                    let (container, resource) = (Row::new(row), table.resource[row]);
                    self.balances.append(
                        context.arena,
                        ContainerBalance {
                            container,
                            resource,
                            needs_listing: needs_listing(context, resource).into(),
                            ..ContainerBalance::zeroed()
                        },
                    )?;
                }
                let balances = Span::new(first_balance, self.balances.len());
                self.stores.append(
                    context.arena,
                    ContainerStore { balances, ..ContainerStore::zeroed() },
                )?;
            }
            zone.container_stores = Span::new(first_store, self.stores.len());
        }
        Ok(())
    }

    /// The resources that the container store of `slot` offers, before any filter is applied.
    pub(super) fn iter_resources(
        &self,
        slot: usize,
        is_filtered: bool,
    ) -> impl Iterator<Item = ResourceId> {
        let balances = self.stores[usize::from(self.index_by_slot[slot])].balances;
        let balances = self.balances[balances.to_range()].iter();
        let offered = balances.filter(move |balance| is_filtered || balance.needs_listing == 0);
        offered.map(|balance| balance.resource)
    }

    fn get_zone_balances(&self, zone: &Zone) -> &[ContainerBalance] {
        match &self.stores[zone.container_stores.to_range()] {
            [] => &[],
            all @ [first, ..] => {
                &self.balances
                    [first.balances.start as usize..all[all.len() - 1].balances.end as usize]
            }
        }
    }

    /// Fixes the share of each of a zone's stores, and reads their containers into the balances.
    pub(super) fn read_balances(&mut self, zone: &Zone, containers: &Containers) {
        let balances = &mut *self.balances;
        for store in &mut self.stores[zone.container_stores.to_range()] {
            let mut total = 0;
            for balance in &mut balances[store.balances.to_range()] {
                let (stored, free_capacity) = read_thousandths(containers, balance.container);
                *balance =
                    ContainerBalance { stored, free_capacity, sent: 0, received: 0, ..*balance };
                total += stored;
            }
            store.share = (total + 2) / 3;
        }
    }

    /// Writes back what has moved, and returns whether anything has.
    pub(super) fn write_balances(&self, zone: &Zone, containers: &mut Containers) -> bool {
        let mut moved = false;
        for balance in self.get_zone_balances(zone) {
            moved |= balance.sent > 0 || balance.received > 0;
            if balance.sent != balance.received {
                // Whole thousandths are added as integers, so that rounding errors cannot accumulate.
                let amount = containers.get_amount(balance.container);
                let residue = amount.stored - convert_to_units(balance.stored as f64);
                let whole =
                    convert_to_units((balance.stored + balance.received - balance.sent) as f64);
                let new_stored = if residue < 1e-9 { whole } else { whole + residue };
                containers.set_stored(balance.container, new_stored.min(amount.capacity));
            }
        }
        moved
    }

    /// Whether a container of a sleeping zone has become or stopped being empty or full. Nothing
    /// else about it can start fluid moving.
    pub(super) fn needs_wake(&self, zone: &Zone, containers: &Containers) -> bool {
        self.get_zone_balances(zone).iter().any(|balance| {
            let (stored, free_capacity) = read_thousandths(containers, balance.container);
            (stored > 0, free_capacity > 0) != (balance.stored > 0, balance.free_capacity > 0)
        })
    }
}

#[inline]
fn read_thousandths(containers: &Containers, row: ContainerRow) -> (i64, i64) {
    let amount = containers.get_amount(row);
    (convert_to_thousandths(amount.stored), convert_to_thousandths(amount.capacity - amount.stored))
}
