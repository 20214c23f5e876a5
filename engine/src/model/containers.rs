//! Containers: what each part holds.

use super::{Change, EditContext, PartRow, Parts, RowMigration, part_owned, sort_rows};
use crate::error::{Result, check_length, check_limit, check_non_negative, check_number, require};
use crate::ids::{ContainerId, PartId, ResourceId};
use crate::storage::{Arena, Col, Directory, Handle, Row, Table, handle, state, table};
use bumpalo::Bump;

handle!(ContainerId, ContainerRows, "container");

/// The most containers in one part. Look-ups and pipes go through a part's one by one.
pub const MAX_PART_CONTAINERS: usize = 1024;

pub(crate) type ContainerRow = Row<ContainerRows>;

table! {
    /// By part, and within a part in the order listed.
    pub(crate) struct ContainerRows(ContainerRecord, "containers in one vessel") {
        id: ContainerId => handle,
        part: PartId,
        resource: ResourceId,
        locked: u8,
        /// Where its amounts are.
        slot: u32,
        /// The part's next container.
        next: ContainerId,
        user_data: u64,
    }
}
part_owned!(ContainerRows, part, id);

state! {
    /// A vessel's containers. Flow lays the amounts out in pools, so they go by slot and not by row.
    pub(crate) struct Containers {
        pub(crate) stored: Col<f64> => rollback,
        pub(crate) capacity: Col<f64>,
        /// Slots that something other than flow has written since flow last looked. When it is
        /// full, any slot may have been.
        pub(crate) written: Col<u32>,
        pub(crate) rows: ContainerRows,
    }
}

impl Containers {
    #[inline]
    pub(crate) fn get_amount(&self, row: ContainerRow) -> Amount {
        let slot = self.rows.slot[row] as usize;
        Amount { stored: self.stored[slot], capacity: self.capacity[slot] }
    }

    /// Writes an amount from 0 to the capacity, and lets flow know if it differs.
    #[inline]
    pub(crate) fn set_stored(&mut self, row: ContainerRow, stored: f64) {
        let slot = self.rows.slot[row];
        if std::mem::replace(&mut self.stored[slot as usize], stored) != stored {
            self.mark_written(slot);
        }
    }

    #[inline]
    fn mark_written(&mut self, slot: u32) {
        if self.written.len() < self.written.capacity() {
            self.written.push(slot);
        }
    }

    fn reserve_slot(&mut self, arena: &Arena) -> Result<()> {
        self.stored.reserve(arena, 1)?;
        self.capacity.reserve(arena, 1)
    }

    fn push_slot(&mut self, amount: Amount) -> u32 {
        self.stored.push(amount.stored);
        self.capacity.push(amount.capacity);
        self.stored.len() as u32 - 1
    }

    pub(crate) fn migrate_rows<V: AsMut<Self>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<bool> {
        for row in (0..self.rows.len()).map(Row::new) {
            let vessel_index = migration
                .find_vessel(self.rows.part[row])
                .filter(|&vessel_index| vessel_index != migration.source);
            if let Some(vessel_index) = vessel_index {
                let target = migration.vessels[vessel_index].as_mut();
                target.reserve_slot(migration.arena)?;
                self.rows.slot[row] = target.push_slot(self.get_amount(row));
            }
        }
        let lost = migration
            .migrate_table(&mut self.rows, |containers: &mut Self| &mut containers.rows)?;
        // Flow frees lost rows' slots when it compiles, which a host may put off for any time.
        if lost && self.stored.len() > 8 * self.rows.len() {
            let amounts = (0..self.rows.len()).map(|row| self.get_amount(Row::new(row)));
            let amounts = &*migration.scratch.alloc_slice_fill_iter(amounts);
            self.stored.clear();
            self.capacity.clear();
            for (row, &amount) in amounts.iter().enumerate() {
                self.rows.slot[row] = self.push_slot(amount);
            }
        }
        Ok(lost)
    }

    pub(crate) fn sort(
        &mut self,
        directory: &mut Directory,
        vessel: usize,
        scratch: &Bump,
    ) -> bool {
        sort_rows(&mut self.rows, directory, vessel, scratch, |rows, directory, row| {
            directory.find_row_in(vessel, rows.part[row]).map(|part| part.0)
        })
    }
}

/// Units stored and the most that fit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Amount {
    /// Units held.
    pub stored: f64,
    /// Units that fit.
    pub capacity: f64,
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |sum, one| Self {
            stored: sum.stored + one.stored,
            capacity: sum.capacity + one.capacity,
        })
    }
}

/// A container to add.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContainerDef {
    /// A plain resource.
    pub resource: ResourceId,
    /// Units that fit.
    pub capacity: f64,
    /// Units held.
    pub stored: f64,
    /// Hides it from requests, pipes and reachability.
    pub locked: bool,
    /// The host's own.
    pub user_data: u64,
}

impl ContainerDef {
    /// A full container.
    pub fn full(resource: ResourceId, capacity: f64) -> Self {
        Self { resource, capacity, stored: capacity, ..Self::default() }
    }

    /// An empty container.
    pub fn empty(resource: ResourceId, capacity: f64) -> Self {
        Self { resource, capacity, ..Self::default() }
    }

    /// How many of `units` can move to `target`, and what the two then hold.
    pub(crate) fn plan_transfer(&self, target: &Self, units: f64) -> Result<(f64, [f64; 2])> {
        require(self.resource == target.resource, "the two containers hold different resources")?;
        let room = target.capacity - target.stored;
        let moved = units.min(self.stored).min(room);
        let filled = if moved == room { target.capacity } else { target.stored + moved };
        Ok((moved, [self.stored - moved, filled.min(target.capacity)]))
    }
}

fn check_stored(stored: f64, capacity: f64) -> Result<f64> {
    let stored = check_non_negative("a stored amount", stored)?;
    check_number("a stored amount", stored, stored <= capacity, "at most the capacity")
}

impl Containers {
    pub(crate) fn add(
        &mut self,
        (parts, part_row): (&mut Parts, PartRow),
        def: &ContainerDef,
        context: &mut EditContext,
    ) -> Result<(ContainerId, Change)> {
        context.resources.get_plain(def.resource)?;
        let capacity = check_non_negative("a capacity", def.capacity)?;
        let stored = check_stored(def.stored, capacity)?;
        let first = parts.containers[part_row];
        let is_new = self.find_row(first, def.resource, context.directory).is_none();
        require(is_new, "a part holds at most one container of a resource")?;
        let count = self.iter_list(first, context.directory).count() + 1;
        check_limit("containers in one part", count, MAX_PART_CONTAINERS)?;

        self.reserve_slot(context.arena)?;
        let id = context.insert_row(&mut self.rows, |id| ContainerRecord {
            id,
            part: parts.id[part_row],
            resource: def.resource,
            locked: def.locked.into(),
            slot: self.stored.len() as u32,
            next: first,
            user_data: def.user_data,
        })?;
        self.push_slot(Amount { stored, capacity });
        parts.containers[part_row] = id;
        Ok((id, Change::Containers))
    }

    pub(crate) fn remove(
        &mut self,
        row: ContainerRow,
        parts: &mut Parts,
        context: &mut EditContext,
    ) -> Result<(ContainerDef, Change)> {
        let (def, id) = (self.get_def(row), self.rows.id[row]);
        let first = &mut parts.containers[context.directory.find(self.rows.part[row])?.1];
        let previous =
            self.iter_list(*first, context.directory).find(|&other| self.rows.next[other] == id);
        match previous {
            Some(previous) => self.rows.next[previous] = self.rows.next[row],
            None => *first = self.rows.next[row],
        }
        self.rows.part[row] = PartId::null();
        context.directory.retire(id);
        Ok((def, Change::Containers))
    }

    /// One part's containers, the newest first. `first` is its entry in `Parts::containers`.
    fn iter_list(
        &self,
        first: ContainerId,
        directory: &Directory,
    ) -> impl Iterator<Item = ContainerRow> {
        let find_row = |id: ContainerId| directory.find(id).ok().map(|location| location.1);
        std::iter::successors(find_row(first), move |&row| find_row(self.rows.next[row]))
    }

    /// The container of `resource` in the part's list that starts with `first`.
    pub(crate) fn find_row(
        &self,
        first: ContainerId,
        resource: ResourceId,
        directory: &Directory,
    ) -> Option<ContainerRow> {
        self.iter_list(first, directory).find(|&row| self.rows.resource[row] == resource)
    }

    /// Each resource in the part's list that starts with `first`, and the units stored.
    pub(crate) fn iter_contents(
        &self,
        first: ContainerId,
        directory: &Directory,
    ) -> impl Iterator<Item = (ResourceId, f64)> {
        let rows = self.iter_list(first, directory);
        rows.map(|row| (self.rows.resource[row], self.get_amount(row).stored))
    }

    #[inline]
    pub(crate) fn get_def(&self, row: ContainerRow) -> ContainerDef {
        let Amount { stored, capacity } = self.get_amount(row);
        let ContainerRows { resource, locked, user_data, .. } = &self.rows;
        let (resource, locked, user_data) = (resource[row], locked[row] != 0, user_data[row]);
        ContainerDef { resource, capacity, stored, locked, user_data }
    }

    /// Reads a column by slot, `stored` or `capacity`, in the order of the rows.
    pub(crate) fn read_by_row(&self, by_slot: &[f64], by_row: &mut [f64]) -> Result<()> {
        check_length(self.rows.len(), by_row.len())?;
        let slots = self.rows.slot.iter();
        by_row.iter_mut().zip(slots).for_each(|(value, &slot)| *value = by_slot[slot as usize]);
        Ok(())
    }

    /// Like [`Containers::set_stored`], for an amount that a host gives.
    pub(crate) fn try_set_stored(&mut self, row: ContainerRow, stored: f64) -> Result<()> {
        self.set_stored(row, check_stored(stored, self.get_amount(row).capacity)?);
        Ok(())
    }

    /// Returns the units that no longer fit.
    pub(crate) fn set_capacity(&mut self, row: ContainerRow, capacity: f64) -> Result<f64> {
        let capacity = check_non_negative("a capacity", capacity)?;
        let (slot, stored) = (self.rows.slot[row], self.get_amount(row).stored);
        self.capacity[slot as usize] = capacity;
        self.stored[slot as usize] = stored.min(capacity);
        self.mark_written(slot);
        Ok((stored - capacity).max(0.0))
    }

    pub(crate) fn set_locked(&mut self, row: ContainerRow, locked: bool) -> Change {
        let was_locked = std::mem::replace(&mut self.rows.locked[row], locked.into()) != 0;
        if was_locked == locked { Change::None } else { Change::Containers }
    }

    /// Asserts that handles match rows, and that each amount is within its capacity.
    pub(crate) fn check_invariants(&self, directory: &Directory, vessel_index: usize) {
        directory.check_invariants(vessel_index, &self.rows.id);
        for row in (0..self.rows.len()).map(Row::new) {
            let Amount { stored, capacity } = self.get_amount(row);
            assert!((0.0..=capacity).contains(&stored), "stored {stored} of capacity {capacity}");
        }
    }
}
