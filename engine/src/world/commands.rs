//! What requests consume and produce.

use super::{World, WorldView};
use crate::error::Result;
use crate::flow::public::{Command, IngredientOverride};
use crate::ids::{RequestId, VesselId};

impl World {
    /// Replaces a request's commands. If only rates and totals differ, that is done in place, with no
    /// allocation or compile, and an active request goes on counting toward a total that is the same.
    #[inline]
    pub fn set_commands(&mut self, request: RequestId, commands: &[Command]) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        if vessel.flow.has_shape(row, commands) {
            return vessel.flow.write_commands(row, commands);
        }
        self.simulation
            .update(request, |vessel, row, context| vessel.replace_commands(row, commands, context))
    }

    /// Sets the rate of one of a request's commands, counted from 0, in place.
    #[inline]
    pub fn set_rate(&mut self, request: RequestId, command: usize, rate: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_rate(row, command, rate)
    }

    /// The rate of every command of a vessel, by request in the order of [`World::requests`].
    pub fn rates(&mut self, vessel: VesselId) -> Result<&[f64]> {
        self.view_compacted(vessel)?.rates(vessel)
    }

    /// Sets the rate of every command of a vessel in place, in the order of [`World::rates`].
    pub fn set_rates(&mut self, vessel: VesselId, rates: &[f64]) -> Result<()> {
        self.simulation.find_compacted(vessel)?.0.flow.set_rates(rates)
    }

    /// A request's commands. Their `ingredients` are left empty: see [`World::ingredient_overrides`].
    pub fn commands(
        &self,
        request: RequestId,
    ) -> Result<impl ExactSizeIterator<Item = Command<'static>>> {
        let (vessel, row) = self.simulation.locate(request)?;
        Ok(vessel.flow.iter_commands(row))
    }

    /// The changes that one of a request's commands makes to its recipe.
    pub fn ingredient_overrides(
        &self,
        request: RequestId,
        command: usize,
    ) -> Result<impl ExactSizeIterator<Item = IngredientOverride>> {
        let (vessel, row) = self.simulation.locate(request)?;
        vessel.flow.iter_overrides(row, command)
    }

    /// The units that a command with a total has still to move.
    pub fn total_left(&self, request: RequestId, command: usize) -> Result<Option<f64>> {
        let (vessel, row) = self.simulation.locate(request)?;
        vessel.flow.get_total_left(row, command)
    }

    /// Sets the units that a command with a total has still to move, in place.
    pub fn set_total_left(&mut self, request: RequestId, command: usize, left: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(request)?;
        vessel.flow.set_total_left(row, command, left)
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::rates`].
    pub fn rates(&self, vessel: VesselId) -> Result<&'a [f64]> {
        Ok(self.locate(vessel)?.0.flow.get_rates())
    }
}
