//! Pipes: fittings on a grid, and the two models that move fluids through them.

mod adjacency;
mod cells;
mod connections;
mod contents;
mod defs;
mod fittings;
mod joins;
mod pressure;
mod pumps;
mod segments;
mod switching;
mod table;

/// What the crate exports.
pub(crate) mod public {
    pub use super::connections::{Connection, Port};
    pub use super::defs::*;
    pub use super::joins::JoinDef;
}

use crate::error::{Result, check_limit};
use crate::ids::{PartId, ResourceId};
use crate::model::{
    Change, CompileContext, ContainerRow, Containers, Parts, RowMigration, sort_rows,
};
use crate::storage::{Arena, Col, Directory, Handle, Row, Table, state};
use bumpalo::Bump;
use cells::CellIndex;
use defs::PipeModel;
use joins::Joins;
use pressure::PressureModel;
use segments::SegmentModel;
use table::{Filter, FittingRow, Fittings};

state! {
    /// One vessel's pipes.
    pub(crate) struct Pipes {
        needs_compile: bool,
        pressure: PressureModel,
        pub(crate) segments: SegmentModel,
        fittings: Fittings,
        joins: Joins,
        /// The fittings' lists of accepted fluids, concatenated.
        accepted: Col<ResourceId>,
        cells: CellIndex,
    }
}

impl Pipes {
    /// Sends rows after their parts, and drops dead ones.
    pub(crate) fn migrate_rows<V: AsMut<Pipes>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<()> {
        if self.fittings.is_empty() {
            return Ok(());
        }
        for row in (0..self.fittings.len()).map(Row::new) {
            let Some(vessel_index) = migration.find_vessel(self.fittings.part[row]) else {
                continue;
            };
            let Fittings { containers_of, powered_by, .. } = &mut self.fittings;
            clear_unless_in_vessel(&mut containers_of[row], vessel_index, migration.directory);
            clear_unless_in_vessel(&mut powered_by[row], vessel_index, migration.directory);
            if vessel_index != migration.source {
                self.migrate_fitting(
                    row,
                    migration.vessels[vessel_index].as_mut(),
                    migration.arena,
                )?;
            }
        }
        if migration.migrate_table(&mut self.fittings, |system: &mut Pipes| &mut system.fittings)? {
            self.cells.clear();
        }
        self.joins.migrate_rows(migration)
    }

    /// Copies a fitting's contents and filter to the vessel that its row is about to move to.
    fn migrate_fitting(&mut self, row: FittingRow, target: &mut Self, arena: &Arena) -> Result<()> {
        let (fittings, slots) = (&mut self.fittings, &self.pressure.slots);
        let shape = fittings.shape[row];
        target.pressure.slots.reserve(arena, shape.count_nodes())?;
        fittings.filter[row] =
            target.add_filter(arena, fittings.filter[row].get_list(&self.accepted))?;
        if shape.is_segment() {
            let amounts = self.segments.iter_amounts(fittings, row);
            target.segments.reserve_entries(arena, amounts.len())?;
            fittings.contents[row] = target.segments.push_amounts(amounts);
            return Ok(());
        }
        let target_slots = &mut target.pressure.slots;
        let fluids = fittings.get_store_slot(row).map(|slot| slots.get_fluids(slot));
        let new = target_slots.push(shape);
        for (old, new) in std::mem::replace(&mut fittings.slots[row], new).into_iter().zip(new) {
            target_slots.heads[new as usize] = slots.heads[old as usize];
        }
        if let Some((slot, fluids)) = fittings.get_store_slot(row).zip(fluids) {
            target_slots.set_fluids(slot, &fluids);
        }
        Ok(())
    }

    fn add_filter(&mut self, arena: &Arena, sorted: Option<&[ResourceId]>) -> Result<Filter> {
        let Some(sorted) = sorted else { return Ok(Filter::NONE) };
        let start = self.accepted.len();
        check_limit("accepted fluids set between two ticks", start + sorted.len(), 1 << 30)?;
        self.accepted.extend(arena, sorted)?;
        Ok(Filter { start: start as u32, len: sorted.len() as u32 })
    }

    /// Drops the lists of accepted fluids that no fitting uses any more.
    fn compact_filters(&mut self, context: &CompileContext) -> Result<()> {
        let old = &*context.scratch.alloc_slice_copy(&self.accepted);
        self.accepted.clear();
        for filter in self.fittings.filter.iter_mut() {
            if let Some(list) = filter.get_list(old) {
                filter.start = self.accepted.len() as u32;
                self.accepted.extend(context.arena, list)?;
            }
        }
        Ok(())
    }

    fn uses_model(&self, model: PipeModel) -> bool {
        self.fittings.shape.iter().any(|shape| shape.is_segment() == (model == PipeModel::Segment))
    }

    /// Compiles the pipes if an edit has invalidated them. Their heads and fluids are kept. Returns
    /// whether [`Pipes::get_container_groups`] has changed.
    pub(crate) fn prepare(
        &mut self,
        context: &CompileContext,
        containers: &Containers,
    ) -> Result<bool> {
        if !self.needs_compile {
            return Ok(false);
        }
        let old_groups = &*context.scratch.alloc_slice_copy(self.get_container_groups());
        self.compact_filters(context)?;
        if self.uses_model(PipeModel::Pressure) {
            let adjacency = self.find_adjacency(context, containers, PipeModel::Pressure);
            self.pressure.compile(context, (&mut self.fittings, &adjacency), containers)?;
        } else if !self.pressure.slots.heads.is_empty() {
            self.pressure = PressureModel::default();
        }
        if self.uses_model(PipeModel::Segment) {
            let adjacency = self.find_adjacency(context, containers, PipeModel::Segment);
            let inputs = (&mut self.fittings, &*self.accepted, &adjacency);
            self.segments.compile(context, inputs, containers)?;
        } else if !self.segments.is_empty() {
            self.segments = SegmentModel::default();
        }
        if self.fittings.is_empty() && self.fittings.id.capacity() > 0 {
            *self = Self::default();
        }
        self.needs_compile = false;
        Ok(old_groups != self.get_container_groups())
    }

    /// The containers that requests use as one: each of a segment, paired with that segment's first.
    pub(crate) fn get_container_groups(&self) -> &[[ContainerRow; 2]] {
        self.segments.get_container_groups()
    }

    /// Visits every container that a tank or a pipe end can read or write.
    pub(crate) fn for_each_container(&self, mut visit: impl FnMut(ContainerRow)) {
        self.get_container_groups().iter().for_each(|pair| visit(pair[0]));
        self.for_each_pressure_container(visit);
    }

    /// Visits the bytes of all that the segment model's ticks write, but for the containers.
    pub(crate) fn visit_segment_rollback_state(&mut self, visit: &mut impl FnMut(&mut [u8])) {
        self.segments.visit_rollback_state(&mut self.fittings, visit);
    }

    /// `get_power` gives this tick's power of a request's row: from 0 to 1, and 0 beyond the last row.
    #[inline]
    pub(crate) fn tick(
        &mut self,
        containers: &mut Containers,
        get_power: impl Fn(usize) -> f64,
        seconds: f64,
    ) {
        if !self.is_empty() {
            self.pressure.tick((&self.fittings, &self.accepted), containers, &get_power);
            self.segments.tick((&mut self.fittings, containers), &get_power, seconds);
        }
    }

    /// Sorts the fittings after rows were added or removed.
    pub(crate) fn sort(
        &mut self,
        directory: &mut Directory,
        vessel_index: usize,
        parts: &Parts,
        scratch: &Bump,
    ) {
        if self.fittings.cell.is_sorted_by(|a, b| a < b) {
            return;
        }
        if sort_rows(
            &mut self.fittings,
            directory,
            vessel_index,
            scratch,
            |table, directory, row| {
                let grid = directory
                    .find_row_in(vessel_index, table.part[row])
                    .map_or(0, |part| parts.grid[part]);
                (table.cell[row], grid, table.shape[row].get_side())
            },
        ) {
            self.cells.clear();
        }
    }

    /// Refuses a docking that would pass a limit. Neither side has dead rows.
    pub(crate) fn check_merge(&self, guest: &Self) -> Result<()> {
        self.fittings.check_merge(&guest.fittings)?;
        self.joins.check_merge(&guest.joins)
    }

    /// Asserts that handles match rows, and that each store of the segment model is within bounds.
    pub(crate) fn check_invariants(&self, directory: &Directory, vessel_index: usize) {
        directory.check_invariants(vessel_index, &self.fittings.id);
        directory.check_invariants(vessel_index, &self.joins.id);
        self.segments.check_invariants();
    }

    pub(crate) fn invalidate(&mut self, change: Change) {
        match change {
            Change::Parts
            | Change::Grids
            | Change::Containers
            | Change::RequestRows
            | Change::Fittings { .. } => self.needs_compile = true,
            Change::None
            | Change::NewPart { .. }
            | Change::Docks
            | Change::Routing { .. }
            | Change::Requests { .. }
            | Change::Colliders { .. }
            | Change::Directions => {}
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fittings.is_empty()
    }

    /// Roughly the nanoseconds of a busy tick. It is 0 only if there are no fittings.
    pub(crate) fn estimate_tick_nanoseconds(&self) -> usize {
        let pressure = self.fittings.len().min(self.pressure.slots.heads.len());
        (pressure + self.segments.estimate_tick_nanoseconds()).max(self.fittings.len().min(1))
    }

    /// Visits the thousandths of each fluid in each fitting's own store, with the fitting's part.
    pub(crate) fn for_each_fluid(&self, mut visit: impl FnMut(PartId, ResourceId, f64)) {
        for (row, &part) in self.fittings.part.iter().enumerate() {
            if part.some().is_some() {
                let fluids = self.iter_amounts(Row::new(row));
                fluids.for_each(|fluid| visit(part, fluid.resource, fluid.amount));
            }
        }
    }
}

/// Nulls `handle` unless its row is in vessel `vessel_index`, so that docking does not restore it.
fn clear_unless_in_vessel<H: Handle>(handle: &mut H, vessel_index: usize, directory: &Directory) {
    if handle.some().is_some() && directory.find_row_in(vessel_index, *handle).is_none() {
        *handle = H::null();
    }
}
