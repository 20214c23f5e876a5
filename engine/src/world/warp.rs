//! Warps and forecasts.

use super::World;
use crate::error::Result;
use crate::forecast::public::Forecast;
use crate::ids::VesselId;
use crate::warp::public::{StopScope, WarpOptions, Warped};

impl World {
    /// Advances by `seconds`, to within 0.5% of the state that single ticks would reach. What falls
    /// short of a whole tick is carried to the next call. On a prepared world it allocates nothing.
    pub fn warp(&mut self, seconds: f64, options: &WarpOptions) -> Result<Warped> {
        self.warp_scoped(seconds, options, StopScope::All)
    }

    /// Like [`World::warp`], but by a number of ticks.
    pub fn warp_ticks(&mut self, ticks: u64, options: &WarpOptions) -> Result<Warped> {
        self.simulation.warp_ticks(ticks, options)
    }

    /// Like [`World::warp`], but only the events in `scope` can end it.
    pub fn warp_scoped(
        &mut self,
        seconds: f64,
        options: &WarpOptions,
        scope: StopScope,
    ) -> Result<Warped> {
        self.simulation.warp(seconds, options, scope)
    }

    /// Like [`World::warp_ticks`], but only the events in `scope` can end it.
    pub fn warp_ticks_scoped(
        &mut self,
        ticks: u64,
        options: &WarpOptions,
        scope: StopScope,
    ) -> Result<Warped> {
        self.simulation.warp_ticks_scoped(ticks, options, scope)
    }

    /// Looks up to `horizon` seconds ahead for one vessel, by warping a copy. Its scheduled stages,
    /// dockings and undockings count, with the shade that they add or remove. It leaves the world as
    /// it is, and repeating it allocates nothing.
    pub fn forecast(&mut self, vessel: VesselId, horizon: f64) -> Result<Forecast<'_>> {
        self.forecaster.forecast(&mut self.simulation, vessel, horizon)
    }
}
