//! Docking and undocking.

use super::{Simulation, reset_scratch};
use crate::error::{Result, require};
use crate::ids::{PartId, VesselId};
use crate::model::{EventKind, Pose};

impl Simulation {
    pub(crate) fn dock(&mut self, host_part: PartId, guest_part: PartId, pose: Pose) -> Result<()> {
        let (index, guest_index) = (self.find(host_part)?.0, self.find(guest_part)?.0);
        require(index != guest_index, "a vessel cannot dock to itself")?;
        let pose = pose.checked()?;
        self.compact_rows(index)?;
        self.compact_rows(guest_index)?;
        self.vessels[index].check_merge(&self.vessels[guest_index])?;
        self.check_migration_headroom(&[index, guest_index], 1)?;

        let memory = (&self.arena, reset_scratch(&mut self.scratch));
        let [host, guest] = self.vessels.get_vessel_pair_mut([index, guest_index]);
        let (host_id, guest_id) = (host.id, guest.id);
        let joint = ([host_part, guest_part], pose);
        host.attach_guest(guest, joint, memory, &mut self.shared.directory)?;
        self.migrate_rows(guest_index)?;
        self.close_vessel(guest_index);
        self.vessels[index].reassign_guests(guest_id, &mut self.shared.directory, index);
        self.sort_rows(index);
        self.finish_migration(index);
        self.raise_event(host_id, EventKind::Merged { guest: guest_id });
        Ok(())
    }

    /// Cuts the docking joint at `part`, and returns the guest.
    pub(crate) fn undock_part(&mut self, part: PartId) -> Result<VesselId> {
        let row = self.find_compacted(part)?.0.find_docking(part)?;
        let index = self.find(part)?.0;
        self.check_migration_headroom(&[index], 1)?;

        let docking = self.vessels[index].remove_docking(row);
        let (top, origin) = (self.find(docking.guest_part)?.1, docking.origin.unwrap_or_default());
        let first_piece = self.vessels.get_live_ids().len();
        let guest = (docking.guest, &docking.pose.inverse());
        let piece = self.detach_subtree(index, top, origin, Some(guest))?;
        self.migrate_subtrees(index, first_piece)?;

        let scratch = reset_scratch(&mut self.scratch);
        self.vessels[piece].restore_guest(&docking, (&self.shared.directory, piece), scratch);
        self.repair_joints(piece);
        Ok(docking.guest)
    }
}
