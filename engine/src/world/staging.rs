//! Staging, docking and the schedule.

use super::{World, WorldView};
use crate::error::Result;
use crate::ids::{PartId, VesselId};
use crate::model::Pose;
use crate::simulation::public::Action;
use crate::vessel::public::Docking;

impl World {
    /// Fires a stage: lights the requests that wait for it, then cuts its decouplers. Returns the
    /// new vessels, in the order of their decouplers.
    pub fn fire_stage(&mut self, vessel: VesselId, stage: u16) -> Result<&[VesselId]> {
        let (index, first_piece) = (self.simulation.find(vessel)?.0, self.vessels().len());
        self.simulation.events.begin_call();
        self.simulation.fire_stage(index, stage)?;
        Ok(&self.vessels()[first_piece..])
    }

    /// The highest stage that still has a decoupler to cut or a request to light.
    pub fn next_stage(&mut self, vessel: VesselId) -> Result<Option<u16>> {
        self.view_compacted(vessel)?.next_stage(vessel)
    }

    /// Joins the vessel of `guest_part` to that of `host_part`, with the guest's frame at `pose` in
    /// the host's. The guest is re-rooted at its part, which becomes a child of the host's through a
    /// joint that allows crossfeed. Where both have a direction of one name, the host's holds.
    pub fn dock(&mut self, host_part: PartId, guest_part: PartId, pose: Pose) -> Result<()> {
        self.simulation.events.begin_call();
        self.simulation.dock(host_part, guest_part, pose)
    }

    /// Cuts a docking joint, named by its guest's part or else its host's. The guest gets its handle,
    /// root and frame back, and is returned.
    pub fn undock(&mut self, part: PartId) -> Result<VesselId> {
        self.simulation.events.begin_call();
        self.simulation.undock_part(part)
    }

    /// The docking joints in a vessel.
    pub fn dockings(&mut self, vessel: VesselId) -> Result<impl Iterator<Item = Docking>> {
        self.view_compacted(vessel)?.dockings(vessel)
    }

    /// Marks a joint that is already there as a docking, as when loading a save. It ignores
    /// `docking.guest`, and returns the guest's new handle.
    pub fn restore_docking(&mut self, docking: &Docking) -> Result<VesselId> {
        self.simulation.edit(docking.guest_part, |vessel, row, context| {
            vessel.restore_docking(row, docking, context)
        })
    }

    /// Does something at the start of tick round(`time` / tick), or of the next tick if that has
    /// passed. The next [`World::prepare`] or tick sets its memory aside, so the tick in which it
    /// happens allocates nothing.
    pub fn schedule(&mut self, time: f64, action: Action) -> Result<()> {
        self.simulation.schedule(time, action)
    }

    /// What is still to happen, with its time, in the order that it will.
    pub fn scheduled(&mut self) -> impl Iterator<Item = (f64, Action)> {
        self.view_sorted().scheduled()
    }

    /// Forgets all that is still to happen.
    pub fn clear_schedule(&mut self) {
        self.simulation.shared.schedule.clear();
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::next_stage`].
    pub fn next_stage(&self, vessel: VesselId) -> Result<Option<u16>> {
        Ok(self.locate(vessel)?.0.find_next_stage())
    }

    /// As [`World::dockings`].
    pub fn dockings(&self, vessel: VesselId) -> Result<impl Iterator<Item = Docking> + use<'a>> {
        Ok(self.locate(vessel)?.0.iter_dockings())
    }

    /// As [`World::scheduled`].
    pub fn scheduled(&self) -> impl Iterator<Item = (f64, Action)> + use<'a> {
        self.world.simulation.shared.schedule.iter()
    }
}
