//! Links, fuel lines, and what each part reaches.

use super::{World, WorldView};
use crate::error::Result;
use crate::flow::public::{FlowRates, LinkDef, Routing};
use crate::ids::{LinkId, PartId, ResourceId, VesselId};
use crate::jobs::lock;
use crate::model::{Amount, FlowMode, Tree};
use crate::vessel::Vessel;

impl World {
    /// Adds a link or a fuel line.
    pub fn add_link(&mut self, def: &LinkDef) -> Result<LinkId> {
        self.simulation.edit(def.from, |vessel, _, context| vessel.flow.add_link(def, context))
    }

    /// Removes a link or a fuel line, and returns it.
    pub fn remove_link(&mut self, link: LinkId) -> Result<LinkDef> {
        self.simulation.edit(link, |vessel, row, context| Ok(vessel.flow.remove_link(row, context)))
    }

    /// A link or a fuel line.
    pub fn link(&self, link: LinkId) -> Result<LinkDef> {
        let (vessel, row) = self.simulation.locate(link)?;
        Ok(vessel.flow.get_link(row))
    }

    /// A vessel's links and fuel lines. Their order changes no result.
    pub fn links(&mut self, vessel: VesselId) -> Result<&[LinkId]> {
        self.view_compacted(vessel)?.links(vessel)
    }

    /// What a whole vessel's containers hold of a resource, locked or not.
    pub fn vessel_amount(&mut self, vessel: VesselId, resource: ResourceId) -> Result<Amount> {
        self.view_compiled()?.vessel_amount(vessel, resource)
    }

    /// What a request on `part` would reach of a resource, in `mode` or else the resource's own.
    pub fn reachable_amount(
        &mut self,
        part: PartId,
        resource: ResourceId,
        mode: Option<FlowMode>,
    ) -> Result<Amount> {
        self.view_compiled()?.reachable_amount(part, resource, mode)
    }

    /// Whether a request on `from` reaches the containers of `to` by crossfeed and fuel lines.
    pub fn crossfeeds(&mut self, from: PartId, to: PartId) -> Result<bool> {
        self.view_compiled()?.crossfeeds(from, to)
    }

    /// Reads each part's component and priority, in the order of [`World::parts`].
    pub fn read_routing(&mut self, vessel: VesselId, routing: &mut [Routing]) -> Result<()> {
        self.view_compiled()?.read_routing(vessel, routing)
    }

    /// How fast a vessel's requests move a resource, at their rates now and their fractions of the
    /// last tick. Pipes are not counted.
    pub fn flow_rates(&mut self, vessel: VesselId, resource: ResourceId) -> Result<FlowRates> {
        self.view_compiled()?.flow_rates(vessel, resource)
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::links`].
    pub fn links(&self, vessel: VesselId) -> Result<&'a [LinkId]> {
        Ok(self.locate(vessel)?.0.flow.get_link_ids())
    }

    /// As [`World::vessel_amount`].
    pub fn vessel_amount(&self, vessel: VesselId, resource: ResourceId) -> Result<Amount> {
        self.world.simulation.resources.get_plain(resource)?;
        let Vessel { flow, containers, .. } = self.locate(vessel)?.0;
        Ok(flow.sum_vessel_amount(containers, resource))
    }

    /// As [`World::reachable_amount`].
    pub fn reachable_amount(
        &self,
        part: PartId,
        resource: ResourceId,
        mode: Option<FlowMode>,
    ) -> Result<Amount> {
        let mode = mode.unwrap_or(self.world.simulation.resources.get_plain(resource)?.flow);
        let (Vessel { flow, containers, parts, .. }, row) = self.locate(part)?;
        Ok(flow.sum_reachable_amount(
            (parts, row),
            (containers, self.get_directory()),
            (resource, mode),
        ))
    }

    /// As [`World::crossfeeds`].
    pub fn crossfeeds(&self, from: PartId, to: PartId) -> Result<bool> {
        let ((vessel, from), (other, to)) = (self.locate(from)?, self.locate(to)?);
        Ok(vessel.id == other.id && vessel.flow.crossfeeds(from, to))
    }

    /// As [`World::read_routing`].
    pub fn read_routing(&self, vessel: VesselId, routing: &mut [Routing]) -> Result<()> {
        let (index, directory) = (self.world.simulation.find(vessel)?.0, self.get_directory());
        let Vessel { parts, flow, .. } = &self.world.simulation.vessels[index];
        let mut scratch = lock(&self.world.simulation.scratch);
        let scratch = scratch.reset();
        let tree = Tree::new(parts, directory, index, scratch);
        flow.read_routing(parts, tree.compute_stages(parts, directory, index, scratch), routing)
    }

    /// As [`World::flow_rates`].
    pub fn flow_rates(&self, vessel: VesselId, resource: ResourceId) -> Result<FlowRates> {
        self.world.simulation.resources.get_plain(resource)?;
        let Vessel { flow, area_queries, .. } = self.locate(vessel)?.0;
        Ok(flow.sum_flow_rates(resource, &area_queries.area, self.clock().tick))
    }
}
