//! Reading and writing what fittings hold, in either model.

use super::Pipes;
use super::defs::{Fluid, FluidAmount, Fluids, Head, MAX_FLUIDS, Side};
use super::switching::ROUNDING_THOUSANDTHS;
use super::table::FittingRow;
use crate::error::{Error, Result, check_length, check_limit, check_number, require};
use crate::ids::ResourceId;
use crate::model::{Change, EditContext};
use crate::storage::{Row, Table};

const NO_STORE: Error = Error::Invalid(
    "a tank, or a pipe end on a part's containers, has no store of its own to hold fluids",
);

fn find_max_head(heads: &[Head], slots: &[u32; 6]) -> Head {
    slots.iter().fold(Head::default(), |max, &slot| max.max_by_field(heads[slot as usize]))
}

/// The whole thousandths in an amount of the segment model.
fn round_down(thousandths: f64) -> u32 {
    (thousandths + ROUNDING_THOUSANDTHS) as u32
}

impl Pipes {
    fn write_fluids(&mut self, slot: usize, fluids: &Fluids) {
        self.pressure.slots.set_fluids(slot, fluids);
        if !self.needs_compile {
            self.pressure.invalidate_fluids(slot, fluids);
        }
    }

    pub(crate) fn get_head(&self, row: FittingRow) -> Head {
        if self.fittings.shape[row].is_segment() {
            return Head::default();
        }
        find_max_head(&self.pressure.slots.heads, &self.fittings.slots[row])
    }

    pub(crate) fn get_side_head(&self, row: FittingRow, side: Side) -> Head {
        if self.fittings.shape[row].is_segment() {
            return Head::default();
        }
        self.pressure.slots.heads[self.fittings.slots[row][side as usize] as usize]
    }

    pub(crate) fn restore_head(&mut self, row: FittingRow, side: Side, head: Head) -> Result<()> {
        head.validate()?;
        let (shape, slot) = (self.fittings.shape[row], self.fittings.slots[row][side as usize]);
        if !shape.is_segment() && (shape.active == 0 || shape.powered != 0) {
            self.pressure.slots.heads[slot as usize] = head;
            if !self.needs_compile {
                self.pressure.invalidate_head(slot as usize, shape.active != 0);
            }
        }
        Ok(())
    }

    /// The fluids that a fitting's own store has any of.
    #[inline]
    pub(crate) fn iter_amounts(&self, row: FittingRow) -> impl Iterator<Item = FluidAmount> {
        let slot = self.fittings.get_store_slot(row);
        let pressure = slot.into_iter().flat_map(|slot| self.pressure.slots.iter_fluids(slot));
        let segments = self.segments.iter_amounts(&self.fittings, row);
        pressure.map(FluidAmount::from).chain(segments.filter(|fluid| fluid.amount > 0.0))
    }

    #[inline]
    pub(crate) fn get_fluids(&self, row: FittingRow) -> Fluids {
        if let Some(slot) = self.fittings.get_store_slot(row) {
            return self.pressure.slots.get_fluids(slot);
        }
        let mut fluids = Fluids::default();
        for FluidAmount { resource, amount } in self.segments.iter_amounts(&self.fittings, row) {
            fluids.add(Fluid { resource, amount: round_down(amount) });
        }
        fluids
    }

    pub(crate) fn set_fluids(
        &mut self,
        row: FittingRow,
        fluids: &[impl Into<FluidAmount> + Copy],
        context: &EditContext,
    ) -> Result<Change> {
        let (shape, capacity) = (self.fittings.shape[row], f64::from(self.fittings.capacity[row]));
        if !shape.is_segment() {
            check_limit("fluids in one store", fluids.len(), MAX_FLUIDS)?;
        }
        let amounts = fluids.iter().map(|&fluid| -> FluidAmount { fluid.into() });
        let is_sorted = amounts.clone().is_sorted_by(|a, b| a.resource < b.resource);
        for (index, FluidAmount { resource, amount }) in amounts.clone().enumerate() {
            context.resources.get_plain(resource)?;
            let is_new =
                is_sorted || amounts.clone().take(index).all(|other| other.resource != resource);
            require(is_new, "a store lists the same fluid twice")?;
            if !shape.has_own_store() {
                return Err(NO_STORE);
            }
            let (is_valid, expected) = match shape.is_segment() {
                true => ((0.0..=capacity).contains(&amount), "from 0 to the store's capacity"),
                false => (
                    amount >= 0.0 && amount.fract() == 0.0,
                    "a whole number of at least 0 in the pressure model",
                ),
            };
            check_number("a fluid's amount in thousandths", amount, is_valid, expected)?;
        }
        if let Some(slot) = self.fittings.get_store_slot(row) {
            let total: f64 = amounts.clone().map(|fluid| fluid.amount).sum();
            check_number(
                "the total of a store's fluids",
                total,
                total <= capacity,
                "at most its capacity",
            )?;
            let mut stored = Fluids::default();
            amounts.for_each(|FluidAmount { resource, amount }| {
                _ = stored.add(Fluid { resource, amount: amount as u32 })
            });
            self.write_fluids(slot, &stored);
        } else if shape.has_own_store() {
            self.segments.set_amounts((&mut self.fittings, row), amounts, context.arena)?;
            return Ok(Change::Fittings { needs_compaction: false });
        }
        Ok(Change::None)
    }

    /// Adds `change` to a store of the segment model.
    fn add_amount(
        &mut self,
        row: FittingRow,
        change: FluidAmount,
        context: &EditContext,
    ) -> Result<Change> {
        let state = (context.arena, !self.needs_compile);
        let is_new_fluid = self.segments.add_amount((&mut self.fittings, row), change, state)?;
        Ok(if is_new_fluid { Change::Fittings { needs_compaction: false } } else { Change::None })
    }

    /// Returns the thousandths that the store accepted.
    pub(crate) fn fill_store(
        &mut self,
        row: FittingRow,
        fluid: Fluid,
        context: &EditContext,
    ) -> Result<(u32, Change)> {
        context.resources.get_plain(fluid.resource)?;
        if !self.fittings.shape[row].has_own_store() {
            return Err(NO_STORE);
        } else if !self.fittings.filter[row].accepts(&self.accepted, fluid.resource) {
            return Ok((0, Change::None));
        }
        let capacity = self.fittings.capacity[row];
        let Some(slot) = self.fittings.get_store_slot(row) else {
            let stored = self.iter_amounts(row).find(|stored| stored.resource == fluid.resource);
            let free_capacity = f64::from(capacity) - stored.map_or(0.0, |stored| stored.amount);
            let amount = fluid.amount.min(round_down(free_capacity));
            return Ok((amount, self.add_amount(row, Fluid { amount, ..fluid }.into(), context)?));
        };
        let mut stored = self.pressure.slots.get_fluids(slot);
        let amount = fluid.amount.min(capacity - stored.total());
        if amount == 0 || !stored.add(Fluid { amount, ..fluid }) {
            return Ok((0, Change::None));
        }
        self.write_fluids(slot, &stored);
        Ok((amount, Change::None))
    }

    /// Removes up to `amount` thousandths, of `only` or else in the store's order, and returns them.
    pub(crate) fn drain_store(
        &mut self,
        row: FittingRow,
        (only, mut amount): (Option<ResourceId>, u32),
        context: &EditContext,
    ) -> Result<(Fluids, Change)> {
        only.map(|resource| context.resources.get_plain(resource)).transpose()?;
        if !self.fittings.shape[row].has_own_store() {
            return Err(NO_STORE);
        }
        let (mut drained, mut remaining) = (Fluids::default(), Fluids::default());
        for stored in self.iter_amounts(row) {
            let (resource, available) = (stored.resource, round_down(stored.amount));
            let removed =
                if only.is_none_or(|only| only == resource) { amount.min(available) } else { 0 };
            amount -= removed;
            drained.add(Fluid { resource, amount: removed });
            remaining.add(Fluid { resource, amount: available - removed });
        }
        match self.fittings.get_store_slot(row) {
            Some(_) if drained.is_empty() => {}
            Some(slot) => self.write_fluids(slot, &remaining),
            None => {
                for &Fluid { resource, amount } in drained.iter() {
                    let change = FluidAmount { resource, amount: -f64::from(amount) };
                    // The store has an entry for each fluid that it held, so nothing needs a compile.
                    _ = self.add_amount(row, change, context)?;
                }
            }
        }
        Ok((drained, Change::None))
    }

    pub(crate) fn read_heads(&self, heads: &mut [Head]) -> Result<()> {
        check_length(self.fittings.len(), heads.len())?;
        let (by_slot, shapes) = (&*self.pressure.slots.heads, self.fittings.shape.iter());
        for ((head, slots), shape) in heads.iter_mut().zip(self.fittings.slots.iter()).zip(shapes) {
            *head =
                if shape.is_segment() { Head::default() } else { find_max_head(by_slot, slots) };
        }
        Ok(())
    }

    pub(crate) fn read_fluids(&self, fluids: &mut [Fluids]) -> Result<()> {
        check_length(self.fittings.len(), fluids.len())?;
        fluids
            .iter_mut()
            .enumerate()
            .for_each(|(row, stored)| *stored = self.get_fluids(Row::new(row)));
        Ok(())
    }
}
