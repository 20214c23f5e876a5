//! Engines, their thrust, and stage policies.

use super::{World, WorldView};
use crate::error::Result;
use crate::ids::{RequestId, VesselId};
use crate::propulsion::public::{IspPoint, StagePolicy, StagingState, Thrust};
use crate::vessel::ThrustContext;

impl World {
    /// Sets the direction of an engine's thrust in its part's frame, which is +y unless set. A length
    /// below 1 scales the thrust, as canted nozzles do, and a length above 1 counts as 1. Only the
    /// first call for a request may allocate.
    pub fn set_thrust_direction(&mut self, request: RequestId, direction: [f64; 3]) -> Result<()> {
        let (index, row) = self.simulation.find(request)?;
        self.simulation.vessels[index].set_thrust_direction(&self.simulation.arena, row, direction)
    }

    /// The direction of an engine's thrust in its part's frame, as it was given.
    pub fn get_thrust_direction(&self, request: RequestId) -> Result<[f64; 3]> {
        let (vessel, row) = self.simulation.locate(request)?;
        Ok(vessel.propulsion.nozzles.get_direction(vessel.flow.get_nozzle(row)))
    }

    /// Makes a request an engine whose isp follows the ambient pressure: linear between the points,
    /// which go by rising pressure, and constant past the ends. Its `isp` then reads as the curve's
    /// highest, and [`World::set_isp`] removes the curve.
    pub fn set_isp_curve(&mut self, request: RequestId, curve: &[IspPoint]) -> Result<()> {
        let (index, row) = self.simulation.find(request)?;
        self.simulation.vessels[index].set_isp_curve(&self.simulation.arena, row, curve)
    }

    /// An engine's isp curve, which is empty if it has none.
    pub fn get_isp_curve(&self, request: RequestId) -> Result<&[IspPoint]> {
        let (vessel, row) = self.simulation.locate(request)?;
        Ok(vessel.propulsion.nozzles.get_curve(vessel.flow.get_nozzle(row)))
    }

    /// An engine's thrust at an ambient `pressure` in atmospheres, from its fraction in the last tick
    /// and its present throttle and rates. It is zero for a request that is no engine.
    pub fn compute_thrust(&mut self, request: RequestId, pressure: f64) -> Result<Thrust> {
        self.view_compiled()?.compute_thrust(request, pressure)
    }

    /// The sum of [`World::compute_thrust`] over a vessel's engines.
    pub fn compute_vessel_thrust(&mut self, vessel: VesselId, pressure: f64) -> Result<Thrust> {
        self.view_compiled()?.compute_vessel_thrust(vessel, pressure)
    }

    /// Reads [`World::compute_thrust`] for every request, in the order of [`World::requests`].
    pub fn read_thrusts(
        &mut self,
        vessel: VesselId,
        pressure: f64,
        thrusts: &mut [Thrust],
    ) -> Result<()> {
        self.view_compiled()?.read_thrusts(vessel, pressure, thrusts)
    }

    /// Replaces a vessel's stage policies, which may be in any order. A stage that is not listed is
    /// [`StageTrigger::Auto`](crate::StageTrigger::Auto). Firing a stage removes its policy.
    pub fn set_stage_policies(&mut self, vessel: VesselId, policies: &[StagePolicy]) -> Result<()> {
        self.simulation.set_stage_policies(vessel, policies)
    }

    /// A vessel's stage policies, in firing order.
    pub fn get_stage_policies(
        &self,
        vessel: VesselId,
    ) -> Result<impl ExactSizeIterator<Item = StagePolicy>> {
        Ok(self.simulation.locate(vessel)?.0.propulsion.stages.iter_policies())
    }

    /// Has each tick or warp fire the vessel's next stage when the staging rule says so, as a delta-v
    /// forecast does. An engine counts as burning while it has propellant, so a closed throttle fires
    /// nothing. Vessels that split off do not stage by themselves.
    pub fn set_auto_stage(&mut self, vessel: VesselId, auto_stage: bool) -> Result<()> {
        self.simulation.set_auto_stage(vessel, auto_stage)
    }

    /// Whether a vessel stages by itself, and when it last staged.
    pub fn get_staging_state(&self, vessel: VesselId) -> Result<StagingState> {
        Ok(self.simulation.locate(vessel)?.0.propulsion.stages.state)
    }

    /// Sets what [`World::get_staging_state`] returns, as when loading a save.
    pub fn restore_staging_state(&mut self, vessel: VesselId, state: &StagingState) -> Result<()> {
        self.simulation.restore_staging_state(vessel, *state)
    }
}

impl WorldView<'_> {
    fn make_thrust_context(&self, pressure: f64) -> Result<ThrustContext<'_>> {
        ThrustContext::new(self.get_directory(), &self.simulation.resources, pressure)
    }

    /// As [`World::compute_thrust`].
    pub fn compute_thrust(&self, request: RequestId, pressure: f64) -> Result<Thrust> {
        let (vessel, row) = self.locate(request)?;
        let engine = vessel.flow.find_engine(row);
        Ok(vessel.sum_thrust(engine.into_iter(), self.make_thrust_context(pressure)?))
    }

    /// As [`World::compute_vessel_thrust`].
    pub fn compute_vessel_thrust(&self, vessel: VesselId, pressure: f64) -> Result<Thrust> {
        let vessel = self.locate(vessel)?.0;
        Ok(vessel.sum_thrust(vessel.flow.iter_engines(), self.make_thrust_context(pressure)?))
    }

    /// As [`World::read_thrusts`].
    pub fn read_thrusts(
        &self,
        vessel: VesselId,
        pressure: f64,
        thrusts: &mut [Thrust],
    ) -> Result<()> {
        self.locate(vessel)?.0.read_thrusts(self.make_thrust_context(pressure)?, thrusts)
    }
}
