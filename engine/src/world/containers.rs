//! Containers.

use super::{World, WorldView};
use crate::error::Result;
use crate::ids::{ContainerId, PartId, ResourceId, VesselId};
use crate::model::{Amount, ContainerDef};

impl World {
    /// Gives a part a container of a resource that it has none of.
    pub fn add_container(&mut self, part: PartId, def: &ContainerDef) -> Result<ContainerId> {
        self.simulation.edit(part, |vessel, row, context| {
            vessel.containers.add((&mut vessel.parts, row), def, context)
        })
    }

    /// Removes a container, and returns it with what it held.
    pub fn remove_container(&mut self, container: ContainerId) -> Result<ContainerDef> {
        self.simulation.edit(container, |vessel, row, context| {
            vessel.containers.remove(row, &mut vessel.parts, context)
        })
    }

    /// A part's container of a resource, if it has one.
    pub fn find_container(
        &self,
        part: PartId,
        resource: ResourceId,
    ) -> Result<Option<ContainerId>> {
        self.simulation.resources.get_plain(resource)?;
        let (vessel, row) = self.simulation.locate(part)?;
        let row = vessel.containers.find_row(
            vessel.parts.containers[row],
            resource,
            self.get_directory(),
        );
        Ok(row.map(|row| vessel.containers.rows.id[row]))
    }

    /// A container as it is now.
    #[inline]
    pub fn container(&self, container: ContainerId) -> Result<ContainerDef> {
        let (vessel, row) = self.simulation.locate(container)?;
        Ok(vessel.containers.get_def(row))
    }

    /// The part that holds a container.
    pub fn container_part(&self, container: ContainerId) -> Result<PartId> {
        let (vessel, row) = self.simulation.locate(container)?;
        Ok(vessel.containers.rows.part[row])
    }

    /// A vessel's containers, by part and then as added: the order of every column by container.
    pub fn containers(&mut self, vessel: VesselId) -> Result<&[ContainerId]> {
        self.view_compacted(vessel)?.containers(vessel)
    }

    /// Reads what every container holds, in the order of [`World::containers`].
    pub fn read_stored(&mut self, vessel: VesselId, stored: &mut [f64]) -> Result<()> {
        self.view_compacted(vessel)?.read_stored(vessel, stored)
    }

    /// Reads every container's capacity, in the order of [`World::containers`].
    pub fn read_capacities(&mut self, vessel: VesselId, capacities: &mut [f64]) -> Result<()> {
        self.view_compacted(vessel)?.read_capacities(vessel, capacities)
    }

    /// Sets what a container holds, in place.
    pub fn set_stored(&mut self, container: ContainerId, stored: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(container)?;
        vessel.containers.try_set_stored(row, stored)
    }

    /// Sets a container's capacity in place, and returns the units that no longer fit.
    pub fn set_capacity(&mut self, container: ContainerId, capacity: f64) -> Result<f64> {
        let (vessel, row) = self.simulation.locate_mut(container)?;
        vessel.containers.set_capacity(row, capacity)
    }

    /// Hides a container from requests, pipes and reachability, or shows it again.
    pub fn set_locked(&mut self, container: ContainerId, locked: bool) -> Result<()> {
        self.simulation
            .update(container, |vessel, row, _| Ok(vessel.containers.set_locked(row, locked)))
    }

    /// Moves up to `units` between two containers of one resource, whatever their vessels, routes
    /// and locks. Returns the units moved, which what is stored and the room may limit.
    pub fn transfer(&mut self, from: ContainerId, to: ContainerId, units: f64) -> Result<f64> {
        self.simulation.transfer([from, to], units)
    }

    /// What one part holds of a resource, locked or not.
    pub fn part_amount(&self, part: PartId, resource: ResourceId) -> Result<Amount> {
        let Some(container) = self.find_container(part, resource)? else {
            return Ok(Amount::default());
        };
        let (vessel, row) = self.simulation.locate(container)?;
        Ok(vessel.containers.get_amount(row))
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::containers`].
    pub fn containers(&self, vessel: VesselId) -> Result<&'a [ContainerId]> {
        Ok(&self.locate(vessel)?.0.containers.rows.id)
    }

    /// As [`World::read_stored`].
    pub fn read_stored(&self, vessel: VesselId, stored: &mut [f64]) -> Result<()> {
        let containers = &self.locate(vessel)?.0.containers;
        containers.read_by_row(&containers.stored, stored)
    }

    /// As [`World::read_capacities`].
    pub fn read_capacities(&self, vessel: VesselId, capacities: &mut [f64]) -> Result<()> {
        let containers = &self.locate(vessel)?.0.containers;
        containers.read_by_row(&containers.capacity, capacities)
    }
}
