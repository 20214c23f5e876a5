//! Switching fittings from one model to the other, with all that they hold.

use super::Pipes;
use super::defs::{Fluid, FluidAmount, Fluids, PipeModel};
use super::table::FittingRow;
use crate::error::{Result, require};
use crate::ids::ResourceId;
use crate::model::{
    Change, ContainerRow, Containers, EditContext, Parts, THOUSANDTHS_PER_UNIT, convert_to_units,
};
use crate::storage::{Row, Table};
use std::collections::BTreeMap;

/// Thousandths by which an amount may differ from a whole number through rounding alone.
pub(super) const ROUNDING_THOUSANDTHS: f64 = 1e-6;

/// One fluid's unlocked containers, and what the fittings leave for them.
#[derive(Default)]
struct Remainder {
    containers: Vec<ContainerRow>,
    /// Units in those containers.
    stored: f64,
    /// Thousandths that no fitting has taken so far. It is negative after rounding up.
    carry: f64,
}

impl Pipes {
    /// Sets the model of one `grid`, or else of all. The vessel has no dead rows. Allocates.
    pub(crate) fn set_model(
        &mut self,
        (parts, containers): (&mut Parts, &mut Containers),
        (grid, model): (Option<u32>, PipeModel),
        context: &EditContext,
    ) -> Result<Change> {
        let is_segment = model == PipeModel::Segment;
        let is_selected = |own_grid: u32| grid.is_none_or(|grid| grid == own_grid);
        let will_switch = |row: FittingRow| {
            let part = context.directory.find_row_in(context.vessel_index, self.fittings.part[row]);
            self.fittings.shape[row].is_segment() != is_segment
                && part.is_some_and(|part| is_selected(parts.grid[part]))
        };
        for ends in self.joins.ends.iter() {
            let rows = ends.map(|end| context.directory.find_row_in(context.vessel_index, end));
            let switches = rows.map(|row| row.is_some_and(will_switch));
            require(switches[0] == switches[1], super::joins::MIXED_MODELS)?;
        }
        let rows: Vec<_> =
            (0..self.fittings.len()).map(Row::new).filter(|&row| will_switch(row)).collect();
        if is_segment {
            self.convert_to_segments(&rows, context)?;
        } else {
            self.convert_to_pressure(&rows, containers, context)?;
        }
        let flags = parts.uses_segments.iter_mut().zip(parts.grid.iter());
        flags
            .filter(|(_, grid)| is_selected(**grid))
            .for_each(|(flag, _)| *flag = is_segment.into());
        Ok(if rows.is_empty() {
            Change::None
        } else {
            Change::Fittings { needs_compaction: false }
        })
    }

    fn convert_to_segments(&mut self, rows: &[FittingRow], context: &EditContext) -> Result<()> {
        let entry_count = rows.iter().map(|&row| self.get_fluids(row).len()).sum();
        self.segments.reserve_entries(context.arena, entry_count)?;
        for &row in rows {
            let fluids = self.get_fluids(row);
            let amounts = fluids.iter().map(|&fluid| FluidAmount::from(fluid));
            self.fittings.contents[row] = self.segments.push_amounts(amounts);
            (self.fittings.shape[row].segment, self.fittings.slots[row]) = (1, [0; 6]);
        }
        Ok(())
    }

    /// The pressure model holds whole thousandths, of at most 8 fluids that share a capacity. What a
    /// fitting cannot hold passes to the next, and at last to the vessel's containers.
    fn convert_to_pressure(
        &mut self,
        rows: &[FittingRow],
        containers: &mut Containers,
        context: &EditContext,
    ) -> Result<()> {
        let has_valves = rows.iter().any(|&row| self.fittings.shape[row].check_valve != 0);
        require(!has_valves, "the pressure model has no check valves: remove them first")?;
        let mut remainders = BTreeMap::<ResourceId, Remainder>::new();
        let table = &containers.rows;
        for row in (0..table.len()).map(ContainerRow::new).filter(|&row| table.locked[row] == 0) {
            let remainder = remainders.entry(table.resource[row]).or_default();
            remainder.containers.push(row);
            remainder.stored += containers.get_amount(row).stored;
        }
        let contents: Vec<_> =
            rows.iter().map(|&row| self.round_contents(row, &mut remainders)).collect();
        let mut writes = Vec::new();
        for remainder in remainders.values() {
            remainder.plan_writes(containers, &mut writes)?;
        }
        let slot_count = rows.iter().map(|&row| self.fittings.shape[row].count_nodes()).sum();
        self.pressure.slots.reserve(context.arena, slot_count)?;

        self.needs_compile = true;
        writes.into_iter().for_each(|(row, stored)| containers.set_stored(row, stored));
        for (&row, fluids) in rows.iter().zip(contents) {
            self.fittings.shape[row].segment = 0;
            self.fittings.slots[row] = self.pressure.slots.push(self.fittings.shape[row]);
            (self.fittings.contents[row], self.fittings.flow_rate[row]) = ([0; 2], 0.0);
            if let Some(slot) = self.fittings.get_store_slot(row) {
                self.pressure.slots.set_fluids(slot, &fluids);
            }
            self.write_source_heads(row);
        }
        Ok(())
    }

    /// What a fitting holds in the pressure model. The difference goes to `remainders`.
    fn round_contents(
        &self,
        row: FittingRow,
        remainders: &mut BTreeMap<ResourceId, Remainder>,
    ) -> Fluids {
        let mut fluids = Fluids::default();
        for FluidAmount { resource, amount } in self.iter_amounts(row) {
            let remainder = remainders.entry(resource).or_default();
            remainder.carry += amount;
            // Pipes hold fluid when containers are full, so it is easier to take a fraction than to add one.
            let whole = match remainder.stored >= convert_to_units(1.0) {
                true => (remainder.carry - ROUNDING_THOUSANDTHS).ceil(),
                false => (remainder.carry + ROUNDING_THOUSANDTHS).floor(),
            };
            let amount = (whole as u32).min(self.fittings.capacity[row] - fluids.total());
            if fluids.add(Fluid { resource, amount }) {
                remainder.carry -= f64::from(amount);
            }
        }
        fluids
    }
}

impl Remainder {
    /// Lists the new amounts of the containers that take the carry.
    fn plan_writes(
        &self,
        containers: &Containers,
        writes: &mut Vec<(ContainerRow, f64)>,
    ) -> Result<()> {
        let mut units = convert_to_units(self.carry);
        for &row in &self.containers {
            let amount = containers.get_amount(row);
            let change = units.clamp(-amount.stored, amount.capacity - amount.stored);
            writes.push((row, (amount.stored + change).min(amount.capacity)));
            units -= change;
        }
        require(
            units.abs() * THOUSANDTHS_PER_UNIT <= 2.0 * ROUNDING_THOUSANDTHS,
            "the pipes hold fluid that fits neither the pressure model's stores nor the vessel's containers: drain it first",
        )
    }
}
