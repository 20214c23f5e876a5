//! Explicit connections between pipe ends.

use super::Pipes;
use super::table::Shape;
use crate::error::{Error, Result, require};
use crate::ids::{FittingId, JoinId, PartId};
use crate::model::{Change, EditContext, RowMigration, part_owned};
use crate::storage::{Directory, Handle, Row, Table, handle, table};

pub(super) const MIXED_MODELS: &str =
    "a pipe join cannot join the pressure model to the segment model";

handle!(JoinId, Joins, "pipe join");

table! {
    pub(crate) struct Joins(JoinRecord, "pipe joins in one vessel") {
        id: JoinId => handle,
        /// That of its first end.
        part: PartId,
        ends: [FittingId; 2],
        user_data: u64,
    }
}
part_owned!(Joins, part, id);

/// A connection between two pipe ends of a vessel, wherever they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JoinDef {
    /// In either order.
    pub ends: [FittingId; 2],
    /// The host's own.
    pub user_data: u64,
}

impl Joins {
    /// Drops joins across a cut, and those of a removed end. The fittings have migrated already.
    pub(super) fn migrate_rows<V: AsMut<Pipes>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<()> {
        for ((&id, part), ends) in self.id.iter().zip(self.part.iter_mut()).zip(self.ends.iter()) {
            let [first, second] =
                ends.map(|end| migration.directory.find(end).ok().map(|location| location.0));
            if part.some().is_some() && (first.is_none() || first != second) {
                migration.directory.retire(id);
                *part = PartId::null();
            }
        }
        migration.migrate_table(self, |system: &mut Pipes| &mut system.joins).map(drop)
    }
}

impl Pipes {
    /// `def.ends[0]` is a fitting of this vessel.
    pub(crate) fn add_join(
        &mut self,
        def: &JoinDef,
        context: &mut EditContext,
    ) -> Result<(JoinId, Change)> {
        let JoinDef { ends, user_data } = *def;
        for end in ends {
            let (vessel_index, row) = context.directory.find(end)?;
            require(vessel_index == context.vessel_index, "a pipe join cannot join two vessels")?;
            require(self.fittings.shape[row].kind == Shape::END, "only pipe ends can be joined")?;
        }
        require(ends[0] != ends[1], "a pipe end cannot be joined to itself")?;
        let rows = [context.directory.find(ends[0])?.1, context.directory.find(ends[1])?.1];
        let [first, second] = rows.map(|row| self.fittings.shape[row].is_segment());
        require(first == second, MIXED_MODELS)?;
        let part = self.fittings.part[rows[0]];
        let make_record = |id| JoinRecord { id, part, ends, user_data };
        let id = context.insert_row(&mut self.joins, make_record)?;
        Ok((id, Change::Fittings { needs_compaction: false }))
    }

    pub(crate) fn remove_join(
        &mut self,
        row: Row<Joins>,
        context: &mut EditContext,
    ) -> Result<(JoinDef, Change)> {
        let def = self.get_join(row, context.directory)?;
        self.joins.part[row] = PartId::null();
        context.directory.retire(self.joins.id[row]);
        Ok((def, Change::Fittings { needs_compaction: true }))
    }

    /// A join is stale as soon as either end is, although its row remains until compaction.
    pub(crate) fn get_join(&self, row: Row<Joins>, directory: &Directory) -> Result<JoinDef> {
        let JoinRecord { ends, user_data, .. } = self.joins.get(row);
        if ends.iter().any(|&end| directory.find(end).is_err()) {
            return Err(Error::StaleHandle { kind: JoinId::NAME });
        }
        Ok(JoinDef { ends, user_data })
    }

    pub(crate) fn get_join_ids(&self) -> &[JoinId] {
        &self.joins.id
    }
}
