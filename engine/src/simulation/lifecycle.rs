//! Adding, splitting and removing vessels.

use super::{Simulation, reset_scratch};
use crate::error::Result;
use crate::ids::{PartId, ResourceId, VesselId};
use crate::model::{Change, EventKind, PartDef, PartRow, Pose, Tree};
use crate::storage::{Handle, Row, Table};
use crate::vessel::Vessel;

/// What removing a part or a vessel returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Removed {
    /// Units of each resource that its containers and pipes held, in order of resource.
    pub contents: Vec<(ResourceId, f64)>,
    /// The new vessels made of its children's subtrees.
    pub pieces: Vec<VesselId>,
}

impl Simulation {
    pub(crate) fn add_vessel(&mut self, root: &PartDef) -> Result<(VesselId, PartId)> {
        root.check()?;
        let index = self.vessels.open(&self.arena, &mut self.shared.directory, None)?;
        let id = self.vessels[index].id;
        match self.edit(id, |vessel, _, context| vessel.parts.add(None, root, context)) {
            Ok(root) => {
                self.vessels[index].root = root;
                Ok((id, root))
            }
            Err(error) => {
                self.shared.directory.retire(id);
                self.close_vessel(index);
                Err(error)
            }
        }
    }

    pub(crate) fn remove_vessel(&mut self, vessel: VesselId) -> Result<Removed> {
        let index = self.find(vessel)?.0;
        self.compact_rows(index)?;
        let contents = self.vessels[index].collect_contents(|_| true);
        let Vessel { id, parts, .. } = &mut self.vessels[index];
        parts.id.iter().for_each(|&part| self.shared.directory.retire(part));
        parts.truncate(0);
        self.shared.directory.retire(*id);
        self.migrate_rows(index)?;
        self.close_vessel(index);
        self.shared.schedule.remove_stale(&self.shared.directory);
        self.shared.schedule.invalidate_reservation();
        Ok(Removed { contents, pieces: Vec::new() })
    }

    pub(crate) fn remove_part(&mut self, part: PartId) -> Result<Removed> {
        let removed = self.run_past_ceiling(|this| this.split_and_remove_part(part))?;
        self.shared.schedule.remove_stale(&self.shared.directory);
        Ok(removed)
    }

    fn split_and_remove_part(&mut self, part: PartId) -> Result<Removed> {
        let (vessel, row) = self.find_compacted(part)?;
        let children = (0..vessel.parts.len()).filter(|&child| vessel.parts.parent[child] == part);
        let children: Vec<PartRow> = children.map(Row::new).collect();
        let index = self.find(part)?.0;
        self.events.begin_call();
        let contents = self.vessels[index].collect_contents(|owner| owner == part);
        let first_piece = self.vessels.get_live_ids().len();
        for child in children {
            let origin = self.vessels[index].parts.id[child];
            self.detach_subtree(index, child, origin, None)?;
        }
        let pieces = self.vessels.get_live_ids()[first_piece..].to_vec();
        self.shared.directory.retire(part);
        self.vessels[index].parts.id[row] = PartId::null();
        self.migrate_subtrees(index, first_piece)?;
        if self.vessels[index].root == part {
            self.shared.directory.retire(self.vessels[index].id);
            self.close_vessel(index);
        }
        Ok(Removed { contents, pieces })
    }

    pub(crate) fn reattach_part(&mut self, part: PartId, parent: PartId) -> Result<()> {
        self.update(part, |vessel, row, context| vessel.parts.reattach(row, parent, context))?;
        self.repair_joints(self.find(part)?.0);
        Ok(())
    }

    /// Takes a vessel off the lists, and frees its blocks.
    pub(crate) fn close_vessel(&mut self, index: usize) {
        self.borrow_for_cast().unregister_vessel(index);
        self.vessels.close(index);
    }

    /// Cuts the joint above `top`, and opens the vessel that [`Simulation::migrate_subtrees`] will
    /// fill. For a guest that undocks, `guest` is its handle and the pose of the old vessel's frame
    /// in its own.
    pub(super) fn detach_subtree(
        &mut self,
        index: usize,
        top: PartRow,
        origin: PartId,
        guest: Option<(VesselId, &Pose)>,
    ) -> Result<usize> {
        let (id, frame) = guest.unzip();
        let piece = self.vessels.open(&self.arena, &mut self.shared.directory, id)?;
        let [old, new] = self.vessels.get_vessel_pair_mut([index, piece]);
        old.parts.parent[top] = PartId::null();
        (new.root, new.origin) = (old.parts.id[top], origin);
        let (old_id, new_id) = (old.id, new.id);
        new.exposure.inherit(&self.arena, &old.exposure, frame, true)?;
        self.raise_event(old_id, EventKind::Split { piece: new_id });
        Ok(piece)
    }

    /// Moves the subtree below the root of each vessel from position `first_piece` on in the list.
    pub(super) fn migrate_subtrees(&mut self, index: usize, first_piece: usize) -> Result<()> {
        let scratch = reset_scratch(&mut self.scratch);
        let (directory, parts) = (&mut self.shared.directory, &self.vessels[index].parts);
        let tree = Tree::new(parts, directory, index, scratch);
        let targets = scratch.alloc_slice_fill_copy(parts.len(), index as u32);
        for &piece in &self.vessels.get_live_indices()[first_piece..] {
            targets[directory.find(self.vessels[piece as usize].root)?.1] = piece;
        }
        for &part in tree.topological_order {
            if let Some(parent) = tree.parent[part].some() {
                targets[part] = targets[parent];
            }
            if targets[part] as usize != index {
                directory.relocate(parts.id[part], targets[part] as usize, 0);
            }
        }
        self.migrate_rows(index)?;
        self.finish_migration(index);
        for position in first_piece..self.vessels.get_live_ids().len() {
            let piece = self.vessels.get_live_indices()[position] as usize;
            self.finish_migration(piece);
            let [old, new] = self.vessels.get_vessel_pair_mut([index, piece]);
            new.inherit_staging(&self.arena, old)?;
        }
        Ok(())
    }

    /// Finishes with a vessel that has gained or lost parts, and whose rows are in order.
    pub(super) fn finish_migration(&mut self, index: usize) {
        self.vessels[index].index_requests(&self.shared.directory);
        self.vessels[index].check_invariants(&self.shared.directory, index);
        self.repair_joints(index);
        self.vessels.apply_change(index, Change::Parts);
    }

    pub(super) fn repair_joints(&mut self, index: usize) {
        let change = self.vessels[index].repair_joints(&mut self.shared.directory, index);
        if change == Change::Docks {
            self.shared.schedule.remove_stale(&self.shared.directory);
        }
        self.vessels.apply_change(index, change);
    }
}
