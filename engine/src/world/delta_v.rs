//! Delta-v.

use super::World;
use crate::error::Result;
use crate::forecast::public::{DeltaV, DeltaVOptions};
use crate::ids::VesselId;

impl World {
    /// [`World::compute_delta_v`] in vacuum, following the root.
    pub fn delta_v(&mut self, vessel: VesselId) -> Result<DeltaV<'_>> {
        self.compute_delta_v(vessel, &DeltaVOptions::default())
    }

    /// Forecasts each stage's burn, with engines at full throttle and stages fired by the staging rule
    /// and the vessel's [policies](World::set_stage_policies). It ignores the schedule and leaves the
    /// world as it is. An engine whose rates are 0 counts as off. A vessel with no engine, no masses
    /// or an engine with no propellant gets an error that says so. Repeating it allocates nothing.
    pub fn compute_delta_v(
        &mut self,
        vessel: VesselId,
        options: &DeltaVOptions,
    ) -> Result<DeltaV<'_>> {
        self.forecaster.compute_delta_v(&mut self.simulation, vessel, options)
    }
}
