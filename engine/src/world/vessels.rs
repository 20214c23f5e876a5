//! Vessels, and their masses.

use super::{World, WorldView};
use crate::error::Result;
use crate::ids::{PartId, VesselId};
use crate::model::PartDef;
use crate::simulation::public::Removed;
use crate::vessel::public::{Mass, VesselInfo};

impl World {
    /// Adds a vessel of one part, its root.
    pub fn add_vessel(&mut self, root: &PartDef) -> Result<(VesselId, PartId)> {
        self.simulation.add_vessel(root)
    }

    /// The vessels, in order of creation. A docked guest is not listed.
    pub fn vessels(&self) -> &[VesselId] {
        self.simulation.vessels.get_live_ids()
    }

    /// A vessel's root, origin and user data.
    pub fn vessel(&self, vessel: VesselId) -> Result<VesselInfo> {
        Ok(self.simulation.locate(vessel)?.0.get_info())
    }

    /// Sets a vessel's user data.
    pub fn set_vessel_user_data(&mut self, vessel: VesselId, user_data: u64) -> Result<()> {
        self.simulation.locate_mut(vessel)?.0.user_data = user_data;
        Ok(())
    }

    /// Sets [`VesselInfo::origin`], as when loading a save.
    pub fn restore_origin(&mut self, vessel: VesselId, origin: PartId) -> Result<()> {
        self.simulation.find(origin)?;
        self.simulation.locate_mut(vessel)?.0.origin = origin;
        Ok(())
    }

    /// Removes a vessel with all its parts and docked guests. Allocates what it returns.
    pub fn remove_vessel(&mut self, vessel: VesselId) -> Result<Removed> {
        self.simulation.remove_vessel(vessel)
    }

    /// A vessel's mass and centre of mass.
    pub fn mass(&mut self, vessel: VesselId) -> Result<Mass> {
        self.view_compacted(vessel)?.mass(vessel)
    }

    /// Reads the kilograms of every part with what it holds, in the order of [`World::parts`].
    pub fn read_masses(&mut self, vessel: VesselId, masses: &mut [f64]) -> Result<()> {
        self.view_compacted(vessel)?.read_masses(vessel, masses)
    }

    /// Kilograms of a part with what its containers and pipes hold. It looks through all of the vessel's
    /// pipes, so for many parts use [`World::read_masses`].
    pub fn part_mass(&mut self, part: PartId) -> Result<f64> {
        self.view_compacted(part)?.part_mass(part)
    }
}

impl WorldView<'_> {
    /// As [`World::mass`].
    pub fn mass(&self, vessel: VesselId) -> Result<Mass> {
        Ok(self
            .locate(vessel)?
            .0
            .compute_mass(self.get_directory(), &self.world.simulation.resources))
    }

    /// As [`World::read_masses`].
    pub fn read_masses(&self, vessel: VesselId, masses: &mut [f64]) -> Result<()> {
        self.locate(vessel)?.0.read_masses(
            self.get_directory(),
            &self.world.simulation.resources,
            masses,
        )
    }

    /// As [`World::part_mass`].
    pub fn part_mass(&self, part: PartId) -> Result<f64> {
        let (vessel, row) = self.locate(part)?;
        Ok(vessel.compute_part_mass(row, self.get_directory(), &self.world.simulation.resources))
    }
}
