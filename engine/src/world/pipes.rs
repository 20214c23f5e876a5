//! Fittings, their contents, and joins.

use super::{World, WorldView};
use crate::error::Result;
use crate::ids::{FittingId, JoinId, PartId, ResourceId, VesselId};
use crate::jobs::lock;
use crate::model::CompileContext;
use crate::pipes::public::{
    Connection, Cover, FittingDef, Fluid, FluidAmount, Fluids, Head, JoinDef, PipeModel, Power,
    PumpInfo, Side,
};
use crate::vessel::Vessel;

impl World {
    /// Sets the model of all of a vessel's fittings, present and future. No fluid is lost.
    ///
    /// The pressure model holds whole thousandths, and its fluids share a store's capacity. What its
    /// stores cannot hold goes to the vessel's unlocked containers. The call is refused if those cannot
    /// take it, or if there is a check valve. Allocates.
    pub fn set_pipe_model(&mut self, vessel: VesselId, model: PipeModel) -> Result<()> {
        self.simulation.find_compacted(vessel)?;
        self.simulation.update(vessel, |Vessel { pipes, parts, containers, .. }, _, context| {
            pipes.set_model((parts, containers), (None, model), context)
        })
    }

    /// Like [`World::set_pipe_model`], for the grid of one part: each docked guest has its own.
    pub fn set_grid_pipe_model(&mut self, part: PartId, model: PipeModel) -> Result<()> {
        self.simulation.find_compacted(part)?;
        self.simulation.update(part, |Vessel { pipes, parts, containers, .. }, row, context| {
            let grid = parts.grid[row];
            pipes.set_model((parts, containers), (Some(grid), model), context)
        })
    }

    /// The model of the fittings on a part's grid.
    pub fn get_pipe_model(&self, part: PartId) -> Result<PipeModel> {
        let (vessel, row) = self.simulation.locate(part)?;
        Ok(if vessel.parts.uses_segments[row] == 0 {
            PipeModel::Pressure
        } else {
            PipeModel::Segment
        })
    }

    /// A pump's or a pipe end's rate and power, and what it moved in the last tick.
    pub fn get_pump(&self, fitting: FittingId) -> Result<PumpInfo> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        vessel.pipes.get_pump(row, self.get_directory())
    }

    /// Sets the units per second that a pump or an active pipe end moves of each fluid at full power,
    /// in place. The pressure model keeps it, but does not use it.
    pub fn set_pump_rate(&mut self, fitting: FittingId, rate: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(fitting)?;
        vessel.pipes.set_pump_rate(row, rate)
    }

    /// Makes a pump of the segment model a check valve, or a pump of the default rate again. Its
    /// power must be [`Power::Always`].
    pub fn set_check_valve(&mut self, pump: FittingId, is_valve: bool) -> Result<()> {
        self.simulation.update(pump, |vessel, row, _| vessel.pipes.set_check_valve(row, is_valve))
    }

    /// Restores [`PumpInfo::flow_rate`], as when loading a save.
    pub fn restore_flow_rate(&mut self, fitting: FittingId, flow_rate: f64) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(fitting)?;
        vessel.pipes.restore_flow_rate(row, flow_rate)
    }

    /// Whether a fitting of the segment model pumps nothing because its two sides are one segment.
    pub fn is_pump_bypassed(&mut self, fitting: FittingId) -> Result<bool> {
        self.view_compiled()?.is_pump_bypassed(fitting)
    }

    /// Every fluid in a fitting's own store, with its exact amount: oldest first in the pressure
    /// model, and in order of resource in the segment model.
    pub fn get_fluid_amounts(
        &self,
        fitting: FittingId,
    ) -> Result<impl Iterator<Item = FluidAmount>> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.iter_amounts(row))
    }

    /// Like [`World::set_fluids`], for what [`World::get_fluid_amounts`] gave.
    pub fn set_fluid_amounts(&mut self, fitting: FittingId, fluids: &[FluidAmount]) -> Result<()> {
        self.simulation
            .update(fitting, |vessel, row, context| vessel.pipes.set_fluids(row, fluids, context))
    }

    /// A fitting's pressure and suction. A pump has its outlet's pressure and its inlet's suction,
    /// and a tank the highest among its nodes. Both are 0 in the segment model.
    pub fn head(&self, fitting: FittingId) -> Result<Head> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.get_head(row))
    }

    /// The pressure and suction of the node on one side of a tank or a pump. A pipe or a pipe end
    /// has the same node on every side.
    pub fn head_at(&self, fitting: FittingId, side: Side) -> Result<Head> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.get_side_head(row, side))
    }

    /// Restores what [`World::head_at`] gave, as when loading a save. An active node keeps its
    /// own, but for a pump with a request, which reads as this until the next tick.
    pub fn restore_head_at(&mut self, fitting: FittingId, side: Side, head: Head) -> Result<()> {
        let (vessel, row) = self.simulation.locate_mut(fitting)?;
        vessel.pipes.restore_head(row, side, head)
    }

    /// What a fitting's own store holds, oldest first. It is empty if the fitting has none. In the
    /// segment model it is the first 8 of [`World::get_fluid_amounts`], rounded down.
    pub fn fluids(&self, fitting: FittingId) -> Result<Fluids> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.get_fluids(row))
    }

    /// Replaces what a fitting's own store holds, oldest first, whatever the fitting accepts.
    /// Amounts of 0 are left out. In the segment model it is an edit of structure, and the compile
    /// spreads the amounts over the segment.
    pub fn set_fluids(&mut self, fitting: FittingId, fluids: &[Fluid]) -> Result<()> {
        self.simulation
            .update(fitting, |vessel, row, context| vessel.pipes.set_fluids(row, fluids, context))
    }

    /// Adds a fluid to a fitting's own store, as if it had arrived by pipe. Returns the
    /// thousandths taken: none if it is refused or would be a ninth, and no more than fit.
    pub fn fill(&mut self, fitting: FittingId, fluid: Fluid) -> Result<u32> {
        self.simulation
            .edit(fitting, |vessel, row, context| vessel.pipes.fill_store(row, fluid, context))
    }

    /// Takes up to `amount` thousandths out of a fitting's own store and returns them: of `only`
    /// that fluid if one is named, and otherwise oldest first.
    pub fn drain(
        &mut self,
        fitting: FittingId,
        only: Option<ResourceId>,
        amount: u32,
    ) -> Result<Fluids> {
        self.simulation.edit(fitting, |vessel, row, context| {
            vessel.pipes.drain_store(row, (only, amount), context)
        })
    }

    /// Reads every fitting's [`World::head`], in the order of [`World::fittings`].
    pub fn read_heads(&mut self, vessel: VesselId, heads: &mut [Head]) -> Result<()> {
        self.view_compacted(vessel)?.read_heads(vessel, heads)
    }

    /// Reads every fitting's [`World::fluids`], in the order of [`World::fittings`].
    pub fn read_fluids(&mut self, vessel: VesselId, fluids: &mut [Fluids]) -> Result<()> {
        self.view_compacted(vessel)?.read_fluids(vessel, fluids)
    }

    /// Adds an empty pipe, pipe end, pump or tank. It lies on its part's grid, and leaves with that
    /// part.
    pub fn add_fitting(&mut self, part: PartId, def: &FittingDef) -> Result<FittingId> {
        self.simulation.edit(part, |vessel, row, context| {
            vessel.pipes.add_fitting((&vessel.parts, row), def, context)
        })
    }

    /// Removes a fitting with its joins, and returns its [`World::fluids`].
    pub fn remove_fitting(&mut self, fitting: FittingId) -> Result<Fluids> {
        self.simulation
            .edit(fitting, |vessel, row, context| Ok(vessel.pipes.remove_fitting(row, context)))
    }

    /// A fitting's settings as they are now.
    pub fn fitting(&self, fitting: FittingId) -> Result<FittingDef> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.get_fitting(row, self.get_directory()))
    }

    /// The part that a fitting leaves with.
    pub fn fitting_part(&self, fitting: FittingId) -> Result<PartId> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.get_fitting_part(row))
    }

    /// A vessel's fittings by cell (x, then y, then z), grid and side: the order of every column by
    /// fitting. It does not depend on the order in which they were added.
    pub fn fittings(&mut self, vessel: VesselId) -> Result<&[FittingId]> {
        self.view_compacted(vessel)?.fittings(vessel)
    }

    /// Sets a pipe end's or a pump's pressure and suction, in place. `None` makes an end passive,
    /// and what it had then fades like any other node's. In the segment model only an end's direction
    /// counts, and changing it is an edit of structure.
    pub fn set_head(&mut self, fitting: FittingId, head: Option<Head>) -> Result<()> {
        self.simulation
            .update(fitting, |vessel, row, context| vessel.pipes.set_head(row, head, context))
    }

    /// Sets what drives a pump, or a pipe end while it is active.
    pub fn set_power(&mut self, pump: FittingId, power: Power) -> Result<()> {
        self.simulation
            .update(pump, |vessel, row, context| vessel.pipes.set_power(row, power, context))
    }

    /// Puts a cover on one side of a pipe, pipe end or pump, or takes it off.
    pub fn set_cover(&mut self, fitting: FittingId, side: Side, cover: Cover) -> Result<()> {
        self.simulation.update(fitting, |vessel, row, context| {
            vessel.pipes.set_cover(row, (side, cover), context)
        })
    }

    /// Lists the only fluids that a fitting takes in; `None` lets in all. One whose store is a
    /// part's containers also offers only those. What it already holds stays.
    pub fn set_accepts(&mut self, fitting: FittingId, fluids: Option<&[ResourceId]>) -> Result<()> {
        self.simulation.update(fitting, |vessel, row, context| {
            vessel.pipes.set_accepted_fluids(row, fluids, context)
        })
    }

    /// The only fluids that a fitting accepts, in order of resource; `None` if it accepts all.
    pub fn accepts(&self, fitting: FittingId) -> Result<Option<&[ResourceId]>> {
        let (vessel, row) = self.simulation.locate(fitting)?;
        Ok(vessel.pipes.get_accepted_fluids(row))
    }

    /// Joins two pipe ends. Joining the same two again makes no second connection.
    pub fn add_join(&mut self, def: &JoinDef) -> Result<JoinId> {
        self.simulation.edit(def.ends[0], |vessel, _, context| vessel.pipes.add_join(def, context))
    }

    /// Removes a join, and returns it.
    pub fn remove_join(&mut self, join: JoinId) -> Result<JoinDef> {
        self.simulation.edit(join, |vessel, row, context| vessel.pipes.remove_join(row, context))
    }

    /// A join. It is gone once either of its ends is.
    pub fn pipe_join(&self, join: JoinId) -> Result<JoinDef> {
        let (vessel, row) = self.simulation.locate(join)?;
        vessel.pipes.get_join(row, self.get_directory())
    }

    /// A vessel's joins. Their order changes no result.
    pub fn pipe_joins(&mut self, vessel: VesselId) -> Result<&[JoinId]> {
        self.view_compacted(vessel)?.pipe_joins(vessel)
    }

    /// A vessel's connections, each once, with the pressures that they settle at. Allocates.
    pub fn connections(&mut self, vessel: VesselId) -> Result<Vec<Connection>> {
        self.view_compiled()?.connections(vessel)
    }
}

impl<'a> WorldView<'a> {
    /// As [`World::is_pump_bypassed`].
    pub fn is_pump_bypassed(&self, fitting: FittingId) -> Result<bool> {
        let (vessel, row) = self.locate(fitting)?;
        Ok(vessel.pipes.is_pump_bypassed(row))
    }

    /// As [`World::read_heads`].
    pub fn read_heads(&self, vessel: VesselId, heads: &mut [Head]) -> Result<()> {
        self.locate(vessel)?.0.pipes.read_heads(heads)
    }

    /// As [`World::read_fluids`].
    pub fn read_fluids(&self, vessel: VesselId, fluids: &mut [Fluids]) -> Result<()> {
        self.locate(vessel)?.0.pipes.read_fluids(fluids)
    }

    /// As [`World::fittings`].
    pub fn fittings(&self, vessel: VesselId) -> Result<&'a [FittingId]> {
        Ok(self.locate(vessel)?.0.pipes.get_fitting_ids())
    }

    /// As [`World::pipe_joins`].
    pub fn pipe_joins(&self, vessel: VesselId) -> Result<&'a [JoinId]> {
        Ok(self.locate(vessel)?.0.pipes.get_join_ids())
    }

    /// As [`World::connections`].
    pub fn connections(&self, vessel: VesselId) -> Result<Vec<Connection>> {
        let simulation = &self.world.simulation;
        let index = simulation.find(vessel)?.0;
        let Vessel { parts, containers, pipes, .. } = &simulation.vessels[index];
        let mut scratch = lock(&simulation.scratch);
        let memory = (&simulation.arena, scratch.reset());
        let shared = (self.get_directory(), &simulation.resources);
        Ok(pipes
            .collect_connections(&CompileContext::new(memory, shared, index, parts), containers))
    }
}
