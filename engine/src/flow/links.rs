//! Extra joints and fuel lines.

use super::Flow;
use crate::error::{Result, require};
use crate::ids::{LinkId, PartId};
use crate::model::{Change, EditContext, RowMigration, part_owned};
use crate::storage::{Handle, Row, Table, handle, table};

handle!(LinkId, Links, "link");

table! {
    pub(crate) struct Links(LinkRecord, "links and fuel lines in one vessel") {
        id: LinkId => handle,
        from: PartId,
        to: PartId,
        fuel_line: u8,
        user_data: u64,
    }
}
part_owned!(Links, from, id);

/// A way for resources between two parts of a vessel, besides the joints of its tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkDef {
    /// One end: where a fuel line draws from.
    pub from: PartId,
    /// The other: what a fuel line feeds.
    pub to: PartId,
    /// A fuel line passes resources one way, whatever its parts allow. Any other link passes them
    /// both ways, if both its parts allow crossfeed.
    pub fuel_line: bool,
    /// The host's own.
    pub user_data: u64,
}

impl LinkDef {
    /// A fuel line, by which `to` reaches whatever `from` reaches.
    pub fn fuel_line(from: PartId, to: PartId) -> Self {
        Self { from, to, fuel_line: true, user_data: 0 }
    }

    /// A further joint that allows crossfeed.
    pub fn joint(from: PartId, to: PartId) -> Self {
        Self { from, to, fuel_line: false, user_data: 0 }
    }
}

impl Flow {
    /// Links across a cut are gone.
    pub(super) fn migrate_links<V: AsMut<Self>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<bool> {
        let Links { id, from, to, .. } = &mut self.links;
        for ((&id, from), &to) in id.iter().zip(from.iter_mut()).zip(to.iter()) {
            if from.some().is_some() && migration.find_vessel(*from) != migration.find_vessel(to) {
                migration.directory.retire(id);
                *from = PartId::null();
            }
        }
        migration.migrate_table(&mut self.links, |flow: &mut Self| &mut flow.links)
    }

    /// `def.from` is a part of this vessel.
    pub(crate) fn add_link(
        &mut self,
        def: &LinkDef,
        context: &mut EditContext,
    ) -> Result<(LinkId, Change)> {
        let LinkDef { from, to, fuel_line, user_data } = *def;
        let is_same_vessel = context.directory.find(to)?.0 == context.vessel_index;
        require(is_same_vessel, "a link or fuel line cannot join two vessels")?;
        require(from != to, "a link or fuel line cannot join a part to itself")?;
        let make_record = |id| LinkRecord { id, from, to, fuel_line: fuel_line.into(), user_data };
        let id = context.insert_row(&mut self.links, make_record)?;
        Ok((id, Change::Routing { needs_compaction: false }))
    }

    pub(crate) fn remove_link(
        &mut self,
        row: Row<Links>,
        context: &mut EditContext,
    ) -> (LinkDef, Change) {
        let def = self.get_link(row);
        self.links.from[row] = PartId::null();
        context.directory.retire(self.links.id[row]);
        (def, Change::Routing { needs_compaction: true })
    }

    pub(crate) fn get_link(&self, row: Row<Links>) -> LinkDef {
        let LinkRecord { from, to, fuel_line, user_data, .. } = self.links.get(row);
        LinkDef { from, to, fuel_line: fuel_line != 0, user_data }
    }

    pub(crate) fn get_link_ids(&self) -> &[LinkId] {
        &self.links.id
    }
}
