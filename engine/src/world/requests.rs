//! Requests and their results.

use super::{World, WorldView};
use crate::error::Result;
use crate::flow::public::{Command, RequestDef, RequestStatus};
use crate::ids::{PartId, RequestId, VesselId};

impl World {
    /// Gives a part a request with these commands.
    pub fn add_request(
        &mut self,
        part: PartId,
        def: &RequestDef,
        commands: &[Command],
    ) -> Result<RequestId> {
        self.simulation
            .edit(part, |vessel, row, context| vessel.add_request(row, (def, commands), context))
    }

    /// Removes a request, and returns its definition. A pump that it powered has no power.
    pub fn remove_request(&mut self, request: RequestId) -> Result<RequestDef> {
        self.simulation.edit(request, |vessel, row, context| {
            vessel.flow.remove_request(row, &mut vessel.parts, context)
        })
    }

    /// A request's settings as they are now, with `order` set.
    pub fn request(&self, request: RequestId) -> Result<RequestDef> {
        let (vessel, row) = self.simulation.locate(request)?;
        Ok(vessel.flow.get_request(row))
    }

    /// The part that a request belongs to.
    pub fn request_part(&self, request: RequestId) -> Result<PartId> {
        let (vessel, row) = self.simulation.locate(request)?;
        Ok(vessel.flow.get_request_part(row))
    }

    /// A vessel's requests in order of creation, which is the order of every column by request.
    pub fn requests(&mut self, vessel: VesselId) -> Result<&[RequestId]> {
        self.view_compacted(vessel)?.requests(vessel)
    }

    /// A part's request with that key, if it has one.
    pub fn find_request(&self, part: PartId, key: u64) -> Result<Option<RequestId>> {
        let (vessel, row) = self.simulation.locate(part)?;
        Ok(vessel.flow.find_slot((&vessel.parts, row), key, self.get_directory())?.1)
    }

    /// A part's request with that key. If it has none, it gets an active one with no commands.
    pub fn request_by_key(&mut self, part: PartId, key: u64) -> Result<RequestId> {
        let def = RequestDef { key: Some(key), ..RequestDef::default() };
        self.find_request(part, key)?.map_or_else(|| self.add_request(part, &def, &[]), Ok)
    }

    /// Switches a request on or off, in place. One that waits for a stage goes on waiting.
    #[inline]
    pub fn set_active(&mut self, request: RequestId, active: bool) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_active(row, active);
        Ok(())
    }

    /// Has a request wait for a stage, or stop waiting, in place.
    pub fn set_ignition_stage(&mut self, request: RequestId, stage: Option<u16>) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_ignition_stage(row, stage);
        Ok(())
    }

    /// Sets the least fraction at which a request is accepted, in place.
    pub fn set_minimum(&mut self, request: RequestId, minimum: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_minimum(row, minimum)
    }

    /// Sets a request's throttle from 0 to 1, in place. It scales all the request's rates, and
    /// `fraction` and `served` are relative to the scaled rates.
    #[inline]
    pub fn set_throttle(&mut self, request: RequestId, throttle: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_throttle(row, throttle)
    }

    /// Sets a request's [`RequestDef::stop_delay`] in seconds, in place.
    pub fn set_stop_delay(&mut self, request: RequestId, seconds: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_stop_delay(row, seconds)
    }

    /// Sets which requests run before others: higher first.
    pub fn set_request_priority(&mut self, request: RequestId, priority: f64) -> Result<()> {
        self.simulation.update(request, |vessel, row, _| vessel.flow.set_priority(row, priority))
    }

    /// Sets an engine's specific impulse in seconds, in place, and removes its isp curve. `None`
    /// makes it no engine.
    pub fn set_isp(&mut self, request: RequestId, isp: Option<f64>) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.set_isp(row, isp)
    }

    /// A request's results.
    #[inline]
    pub fn status(&self, request: RequestId) -> Result<RequestStatus> {
        let (vessel, row) = self.simulation.locate(request)?;
        Ok(vessel.flow.get_status(row))
    }

    /// Sets a request's results, as when loading a save.
    pub fn restore_status(&mut self, request: RequestId, status: &RequestStatus) -> Result<()> {
        let (index, row) = self.simulation.find(request)?;
        self.simulation.vessels[index].flow.restore_status(row, status, &self.simulation.resources)
    }

    /// Every request's fraction of the last tick, in the order of [`World::requests`].
    pub fn fractions(&mut self, vessel: VesselId) -> Result<&[f64]> {
        self.view_compacted(vessel)?.fractions(vessel)
    }

    /// Every request's seconds of full-rate service, in the order of [`World::requests`].
    pub fn served(&mut self, vessel: VesselId) -> Result<&[f64]> {
        self.view_compacted(vessel)?.served(vessel)
    }

    /// Reads whether each request was accepted in the last tick, in the order of [`World::requests`].
    pub fn read_accepted(&mut self, vessel: VesselId, accepted: &mut [bool]) -> Result<()> {
        self.view_compacted(vessel)?.read_accepted(vessel, accepted)
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::requests`].
    pub fn requests(&self, vessel: VesselId) -> Result<&'a [RequestId]> {
        Ok(self.locate(vessel)?.0.flow.get_request_ids())
    }

    /// As [`World::fractions`].
    pub fn fractions(&self, vessel: VesselId) -> Result<&'a [f64]> {
        Ok(self.locate(vessel)?.0.flow.fractions())
    }

    /// As [`World::served`].
    pub fn served(&self, vessel: VesselId) -> Result<&'a [f64]> {
        Ok(self.locate(vessel)?.0.flow.get_served())
    }

    /// As [`World::read_accepted`].
    pub fn read_accepted(&self, vessel: VesselId, accepted: &mut [bool]) -> Result<()> {
        self.locate(vessel)?.0.flow.read_accepted(accepted)
    }
}
