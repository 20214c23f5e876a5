//! Docking joints, and what docking and undocking do to the tree and frame of a vessel.

use super::Vessel;
use crate::error::{Error, Result, require};
use crate::ids::{PartId, VesselId};
use crate::model::{Change, EditContext, NO_STAGE, PartRow, Parts, Pose, part_owned};
use crate::storage::{Arena, Directory, Handle, Row, Table, table};
use bumpalo::Bump;

table! {
    /// The joints that docking made. The guest's handle leads to its row here until it undocks.
    pub(crate) struct Docks(DockRecord, "dockings in one vessel") {
        guest: VesselId => handle,
        guest_part: PartId,
        host_part: PartId,
        /// What the guest gets back.
        root: PartId,
        origin: PartId,
        user_data: u64,
        /// The guest's frame in the vessel's.
        pose: Pose,
    }
}
part_owned!(Docks, guest_part, guest);

/// Two vessels joined by docking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Docking {
    /// The guest's handle, which is its own again when it undocks.
    pub guest: VesselId,
    /// The host's part at the joint.
    pub host_part: PartId,
    /// The guest's part at the joint.
    pub guest_part: PartId,
    /// The root that the guest gets back.
    pub guest_root: PartId,
    /// The [`VesselInfo::origin`](crate::VesselInfo::origin) that the guest gets back.
    pub origin: Option<PartId>,
    /// The frame that the guest gets back, in the frame of the whole.
    pub pose: Pose,
    /// The user data that the guest gets back.
    pub user_data: u64,
}

/// Which of two parts is the other's child, if they share a joint in that vessel.
fn find_child_end(
    parts: &Parts,
    directory: &Directory,
    index: usize,
    ends: [PartId; 2],
) -> Option<PartRow> {
    let rows = [directory.find_row_in(index, ends[0])?, directory.find_row_in(index, ends[1])?];
    (0..2).find(|&end| parts.parent[rows[end]] == ends[1 - end]).map(|end| rows[end])
}

impl Docks {
    /// Keeps each guest below its host, with a root that is still in the vessel. Removes the rows
    /// whose joint is gone, and returns whether there were any.
    fn remove_broken(&mut self, parts: &Parts, directory: &mut Directory, index: usize) -> bool {
        let mut any_removed = false;
        for row in 0..self.len() {
            let ends = [self.guest_part[row], self.host_part[row]];
            if let Some(lower) = find_child_end(parts, directory, index, ends) {
                (self.guest_part[row], self.host_part[row]) =
                    (parts.id[lower], parts.parent[lower]);
                if directory.find_row_in(index, self.root[row]).is_none() {
                    self.root[row] = parts.id[lower];
                }
            } else if ends[0].some().is_some() {
                directory.retire(self.guest[row]);
                self.guest_part[row] = PartId::null();
                any_removed = true;
            }
        }
        any_removed
    }
}

impl Vessel {
    /// Makes `part` the root, by reversing each joint on its path to the old one.
    pub(super) fn reroot(&mut self, part: PartId, directory: &Directory, index: usize) {
        let parts = &mut self.parts;
        let (mut below, mut joint_below, mut next) = (PartId::null(), 1, part);
        while let Some(row) = directory.find_row_in(index, next) {
            let above = std::mem::replace(&mut parts.parent[row], below);
            joint_below = std::mem::replace(&mut parts.joint_crossfeed[row], joint_below);
            if parts.stage[row] != NO_STAGE {
                let other_end = parts.cuts[row].some().or(above.some()).unwrap_or(next);
                parts.cuts[row] = if other_end == below { PartId::null() } else { other_end };
            }
            (below, next) = (next, above);
        }
        self.root = part;
    }

    /// Puts everything in another frame, in which the present one lies at `pose`.
    fn change_frame(&mut self, pose: &Pose) {
        if *pose != Pose::default() {
            let poses = self.parts.pose.iter_mut().chain(self.docks.pose.iter_mut());
            poses.for_each(|inner| *inner = pose.compose(inner));
        }
    }

    /// Numbers its grids from `first`, in the order that they have, so that numbers stay small.
    fn renumber_grids(&mut self, first: u32, scratch: &Bump) {
        let grids = scratch.alloc_slice_copy(&self.parts.grid);
        grids.sort_unstable();
        let distinct = grids.chunk_by(u32::eq).map(|same| same[0]);
        let distinct = bumpalo::collections::Vec::from_iter_in(distinct, scratch);
        for grid in self.parts.grid.iter_mut() {
            *grid = first + distinct.partition_point(|other| other < grid) as u32;
        }
    }

    /// Refuses a docking that would pass a limit. Neither side has dead rows.
    pub(crate) fn check_merge(&self, guest: &Self) -> Result<()> {
        self.parts.check_merge(&guest.parts)?;
        self.containers.rows.check_merge(&guest.containers.rows)?;
        self.flow.check_merge(&guest.flow)?;
        self.pipes.check_merge(&guest.pipes)?;
        self.exposure.check_merge(&guest.exposure)
    }

    /// Records a docking, puts `guest` below `host_part` in this vessel's frame, and points the
    /// handles of its parts at this vessel. The caller then migrates its rows.
    pub(crate) fn attach_guest(
        &mut self,
        guest: &mut Self,
        ([host_part, guest_part], pose): ([PartId; 2], Pose),
        (arena, scratch): (&Arena, &Bump),
        directory: &mut Directory,
    ) -> Result<()> {
        let (index, (guest_index, port)) =
            (directory.find(host_part)?.0, directory.find(guest_part)?);
        self.docks.reserve(arena, 1)?;
        self.merge_staging(arena, guest)?;
        self.exposure.inherit(arena, &guest.exposure, Some(&pose), false)?;
        let &mut Self { id, root, origin, user_data, .. } = guest;
        let record = DockRecord { guest: id, guest_part, host_part, root, origin, user_data, pose };
        directory.relocate(id, index, self.docks.push(record).index());
        guest.reroot(guest_part, directory, guest_index);
        guest.change_frame(&pose);
        guest.renumber_grids(self.parts.grid.iter().max().map_or(0, |last| last + 1), scratch);
        let parts = &mut guest.parts;
        (parts.parent[port], parts.joint_crossfeed[port]) = (host_part, 1);
        if parts.stage[port] != NO_STAGE && parts.cuts[port].some().is_none() {
            parts.cuts[port] = guest_part;
        }
        parts.id.iter().for_each(|&part| directory.relocate(part, index, 0));
        Ok(())
    }

    /// A vessel that docks through one of its own guests reverses that guest's joint, and its own
    /// side is now below it. Each such joint takes over the handle, root and frame of the side that
    /// undocking it would detach, and passes its own to the joint above.
    pub(crate) fn reassign_guests(
        &mut self,
        guest: VesselId,
        directory: &mut Directory,
        index: usize,
    ) {
        let Self { parts, docks, .. } = self;
        let Some(newest) = directory.find_row_in(index, guest) else { return };
        let (port, mut next) = (docks.guest_part[newest], docks.root[newest]);
        while let Some(row) = directory.find_row_in(index, next).filter(|_| next != port) {
            let above = parts.parent[row];
            let is_reversed =
                |&dock: &usize| docks.host_part[dock] == next && docks.guest_part[dock] == above;
            if let Some(dock) = (0..docks.len()).find(is_reversed) {
                docks.guest.swap(dock, newest.index());
                docks.root.swap(dock, newest.index());
                docks.origin.swap(dock, newest.index());
                docks.user_data.swap(dock, newest.index());
                docks.pose.swap(dock, newest.index());
                directory.relocate(docks.guest[dock], index, dock);
                directory.relocate(docks.guest[newest], index, newest.index());
            }
            next = above;
        }
    }

    /// The row of the docking joint that has `part` as its guest's part, or else as its host's.
    pub(crate) fn find_docking(&self, part: PartId) -> Result<Row<Docks>> {
        for ends in [&self.docks.guest_part, &self.docks.host_part] {
            let mut rows = (0..ends.len()).filter(|&row| ends[row] == part);
            if let Some(row) = rows.next() {
                let is_unique = rows.next().is_none();
                require(is_unique, "that part is in several docking joints: name the other end")?;
                return Ok(Row::new(row));
            }
        }
        Err(Error::Invalid("that part is not at a docking joint"))
    }

    fn get_docking(&self, row: Row<Docks>) -> Docking {
        let DockRecord { guest, guest_part, host_part, root, origin, user_data, pose } =
            self.docks.get(row);
        let origin = origin.some();
        Docking { guest, host_part, guest_part, guest_root: root, origin, pose, user_data }
    }

    pub(crate) fn iter_dockings(&self) -> impl Iterator<Item = Docking> {
        (0..self.docks.len()).map(|row| self.get_docking(Row::new(row)))
    }

    /// Leaves a docking's row dead for the next migration, and the guest's handle live.
    pub(crate) fn remove_docking(&mut self, row: Row<Docks>) -> Docking {
        let docking = self.get_docking(row);
        self.docks.guest_part[row] = PartId::null();
        docking
    }

    /// Gives a guest that has just undocked its own frame, grids, root and user data back.
    pub(crate) fn restore_guest(
        &mut self,
        docking: &Docking,
        (directory, index): (&Directory, usize),
        scratch: &Bump,
    ) {
        self.user_data = docking.user_data;
        self.change_frame(&docking.pose.inverse());
        self.renumber_grids(0, scratch);
        if directory.find_row_in(index, docking.guest_root).is_some() {
            self.reroot(docking.guest_root, directory, index);
        }
    }

    /// Marks the joint above the part in `row` as a docking, and returns the guest's new handle.
    pub(crate) fn restore_docking(
        &mut self,
        row: PartRow,
        docking: &Docking,
        context: &mut EditContext,
    ) -> Result<(VesselId, Change)> {
        let Docking { host_part, guest_part, guest_root, origin, pose, user_data, .. } = *docking;
        context.directory.find(host_part)?;
        let is_joined = self.parts.parent[row] == host_part;
        require(is_joined, "a docking's guest part must be a child of its host part")?;
        require(!self.docks.guest_part.contains(&guest_part), "that joint is a docking already")?;
        let (pose, root, origin) = (pose.checked()?, guest_root, origin.unwrap_or_default());
        let make_record =
            |guest| DockRecord { guest, guest_part, host_part, root, origin, user_data, pose };
        Ok((context.insert_row(&mut self.docks, make_record)?, Change::None))
    }

    /// Removes the decouplers' stages and the dockings whose joints no longer exist.
    pub(crate) fn repair_joints(&mut self, directory: &mut Directory, index: usize) -> Change {
        self.parts.repair_decouplers(directory, index);
        let any_removed = self.docks.remove_broken(&self.parts, directory, index);
        if any_removed { Change::Docks } else { Change::None }
    }
}
