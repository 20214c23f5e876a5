//! Adding, changing and removing fittings.

use super::Pipes;
use super::defs::{Cover, FittingDef, FittingKind, Fluids, Head, MAX_ACCEPTED, Power, Side};
use super::pumps::validate_power;
use super::table::{Cell, Filter, FittingRecord, FittingRow, Shape};
use crate::error::{Error, Result, check_limit, require};
use crate::ids::{FittingId, PartId, ResourceId};
use crate::model::{Change, EditContext, PartRow, Parts};
use crate::storage::{Directory, Handle, Row, Table};

/// The result of an edit that leaves the rows as they are.
const SETTINGS_CHANGED: Change = Change::Fittings { needs_compaction: false };

/// Checks a definition, and that its handles are of the edited vessel.
fn validate_fitting(def: &FittingDef, context: &EditContext) -> Result<()> {
    def.validate()?;
    if let Some(part) = def.containers_of() {
        let is_local = context.directory.find(part)?.0 == context.vessel_index;
        require(is_local, "a tank or pipe end can only use containers of its own vessel")?;
    }
    if let FittingKind::Pump { power, .. } = def.kind {
        validate_power(power, context)?;
    }
    Ok(())
}

impl Pipes {
    /// Writes the heads of a fitting's nodes in the pressure model, unless they follow a request.
    pub(super) fn write_source_heads(&mut self, row: FittingRow) {
        let shape = self.fittings.shape[row];
        if shape.is_segment() {
            return;
        }
        for (slot, head) in self.fittings.get_source_heads(row, self.fittings.head[row]) {
            if shape.active != 0 && shape.powered == 0 {
                self.pressure.slots.heads[slot] = head;
            }
            if !self.needs_compile {
                self.pressure.invalidate_head(slot, shape.active != 0);
            }
        }
    }

    pub(crate) fn add_fitting(
        &mut self,
        (parts, part_row): (&Parts, PartRow),
        def: &FittingDef,
        context: &mut EditContext,
    ) -> Result<(FittingId, Change)> {
        validate_fitting(def, context)?;
        let (cell, mut shape) = (Cell::new(def.at), Shape::new(def));
        shape.segment = parts.uses_segments[part_row];
        self.check_cell_is_free((parts, part_row), (cell, shape), context)?;

        let slots = &mut self.pressure.slots;
        slots.reserve(context.arena, shape.count_nodes())?;
        let is_in_order = self.fittings.cell.last().is_none_or(|&last| last < cell);
        let id = context.insert_row(&mut self.fittings, |id| FittingRecord {
            id,
            part: parts.id[part_row],
            cell,
            shape,
            slots: slots.push(shape),
            capacity: def.capacity().unwrap_or(0),
            contents: [0; 2],
            head: def.get_head().unwrap_or_default(),
            containers_of: def.containers_of().unwrap_or_default(),
            powered_by: match def.kind {
                FittingKind::Pump { power: Power::Request(request), .. } => request,
                _ => Handle::null(),
            },
            filter: Filter::NONE,
            rate: FittingDef::PUMP_RATE,
            flow_rate: 0.0,
            user_data: def.user_data,
        })?;
        // The plan has no entries for the new slots.
        self.needs_compile = true;
        self.write_source_heads(Row::new(self.fittings.len() - 1));
        Ok((id, Change::Fittings { needs_compaction: !is_in_order }))
    }

    fn check_cell_is_free(
        &mut self,
        (parts, part_row): (&Parts, PartRow),
        (cell, shape): (Cell, Shape),
        context: &EditContext,
    ) -> Result<()> {
        let Self { fittings, cells, .. } = self;
        let get_key = |row: FittingRow| {
            let owner = context.directory.find_row_in(context.vessel_index, fittings.part[row])?;
            Some((fittings.cell[row], parts.grid[owner]))
        };
        let key = (cell, parts.grid[part_row]);
        for row in cells.find_rows(context.arena, key, fittings.len(), get_key)? {
            let other = fittings.shape[row];
            let are_ends = shape.kind == Shape::END && other.kind == Shape::END;
            require(are_ends, "two things are in one cell, which only pipe ends may share")?;
            let sides_differ = shape.get_side() != other.get_side();
            require(sides_differ, "two pipe ends are in one cell and on the same side")?;
        }
        Ok(())
    }

    pub(crate) fn remove_fitting(
        &mut self,
        row: FittingRow,
        context: &mut EditContext,
    ) -> (Fluids, Change) {
        self.fittings.part[row] = PartId::null();
        context.directory.retire(self.fittings.id[row]);
        (self.get_fluids(row), Change::Fittings { needs_compaction: true })
    }

    pub(crate) fn get_fitting(&self, row: FittingRow, directory: &Directory) -> FittingDef {
        let mut def = self.fittings.get_def(row);
        if let FittingKind::Pump { power, .. } = &mut def.kind {
            *power = self.get_power(row, directory);
        }
        def
    }

    pub(crate) fn get_fitting_part(&self, row: FittingRow) -> PartId {
        self.fittings.part[row]
    }

    pub(crate) fn get_fitting_ids(&self) -> &[FittingId] {
        &self.fittings.id
    }

    /// Writes in place, unless it changes the direction in which an end of the segment model pumps.
    pub(crate) fn set_head(
        &mut self,
        row: FittingRow,
        head: Option<Head>,
        context: &EditContext,
    ) -> Result<Change> {
        let shape = self.fittings.shape[row];
        let directions = [(shape.active != 0).then_some(self.fittings.head[row]), head]
            .map(|head| head.map(|head| head.effective().signum()));
        let is_redirected =
            shape.is_segment() && shape.kind == Shape::END && directions[0] != directions[1];
        let change = if is_redirected { SETTINGS_CHANGED } else { Change::None };
        self.update_fitting(row, change, context, |def| {
            match (&mut def.kind, head) {
                (FittingKind::End { head: old, .. }, _) => *old = head,
                (FittingKind::Pump { head: old, .. }, Some(head)) => *old = head,
                (FittingKind::Pump { .. }, None) => {
                    Err(Error::Invalid("a pump cannot be passive"))?
                }
                _ => Err(Error::Invalid("only a pipe end or a pump can be given a pressure"))?,
            }
            Ok(())
        })
    }

    pub(crate) fn set_cover(
        &mut self,
        row: FittingRow,
        (side, cover): (Side, Cover),
        context: &EditContext,
    ) -> Result<Change> {
        self.update_fitting(row, SETTINGS_CHANGED, context, |def| {
            def.covers[side as usize] = cover;
            Ok(())
        })
    }

    /// Validates and writes `update`. Returns `change`, unless the settings are unchanged.
    fn update_fitting(
        &mut self,
        row: FittingRow,
        change: Change,
        context: &EditContext,
        update: impl FnOnce(&mut FittingDef) -> Result<()>,
    ) -> Result<Change> {
        let old = self.get_fitting(row, context.directory);
        let mut def = old;
        update(&mut def)?;
        if def == old {
            return Ok(Change::None);
        }
        validate_fitting(&def, context)?;
        self.fittings.write_settings(row, &def);
        self.write_source_heads(row);
        Ok(change)
    }

    pub(crate) fn set_accepted_fluids(
        &mut self,
        row: FittingRow,
        fluids: Option<&[ResourceId]>,
        context: &EditContext,
    ) -> Result<Change> {
        let listed = fluids.unwrap_or_default();
        check_limit("fluids that one fitting accepts", listed.len(), MAX_ACCEPTED)?;
        let sorted = &mut [ResourceId::default(); MAX_ACCEPTED][..listed.len()];
        sorted.copy_from_slice(listed);
        sorted.sort_unstable();
        sorted.iter().try_for_each(|&fluid| context.resources.get_plain(fluid).map(drop))?;
        require(sorted.is_sorted_by(|a, b| a < b), "the accepted fluids list one fluid twice")?;
        let sorted = fluids.map(|_| &*sorted);
        if self.get_accepted_fluids(row) == sorted {
            return Ok(Change::None);
        }
        self.fittings.filter[row] = self.add_filter(context.arena, sorted)?;
        Ok(SETTINGS_CHANGED)
    }

    pub(crate) fn get_accepted_fluids(&self, row: FittingRow) -> Option<&[ResourceId]> {
        self.fittings.filter[row].get_list(&self.accepted)
    }
}
