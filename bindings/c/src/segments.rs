//! The segment model of pipes: choosing it, pumps' rates, check valves and fractional amounts.

use crate::prelude::*;

/// How fluid moves through the fittings of a grid.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum PipeModel {
    /// Pressure and suction spread from cell to cell, and fluid follows them.
    Pressure,
    /// Connected stores level at once, and pumps move fluid between them in units per second.
    Segment,
}
convert_enum!(PipeModel, engine::PipeModel, "a pipe model": Pressure, Segment);

/// Some of one fluid, in an amount that the segment model may leave fractional.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FluidAmount {
    /// A plain resource.
    pub resource: ResourceId,
    pub thousandths: f64,
}
convert!(
    FluidAmount,
    engine::FluidAmount,
    rust: |fluid| engine::FluidAmount { resource: fluid.resource.to_rust()?, amount: fluid.thousandths },
    c: |fluid| FluidAmount { resource: fluid.resource.to_c(), thousandths: fluid.amount },
);

/// How a pump or a pipe end moves fluid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PumpInfo {
    /// Units per second of each fluid, at full power. Only the segment model uses it.
    pub rate: f64,
    /// Units per second that it moved in the last tick, over all fluids. 0 in the pressure model.
    pub flow_rate: f64,
    /// The request that powers it, or the null handle.
    pub powered_by: RequestId,
    /// It has no power: its request was removed, or has left the vessel.
    pub is_cut_off: MaybeUninit<bool>,
    /// It is a check valve, and so uses neither a rate nor power.
    pub is_check_valve: MaybeUninit<bool>,
}
convert!(PumpInfo, engine::PumpInfo, c: |pump| PumpInfo {
    rate: pump.rate,
    flow_rate: pump.flow_rate,
    powered_by: match pump.power {
        engine::Power::Request(request) => request.to_c(),
        _ => engine::RequestId::default().to_c(),
    },
    is_cut_off: (pump.power == engine::Power::CutOff).to_c(),
    is_check_valve: pump.is_check_valve.to_c(),
});

/// Sets the model of all of a vessel's fittings, present and future. No fluid is lost: what the
/// pressure model's stores cannot hold goes to the vessel's containers, or the call is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_pipe_model(
    world: *mut World,
    vessel: VesselId,
    model: MaybeUninit<PipeModel>,
) -> Status {
    write_world(world, |world| Ok(world.set_pipe_model(vessel.to_rust()?, model.to_rust()?)?))
}

/// Like `ullage_set_pipe_model`, for the grid of one part: each docked guest has its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_grid_pipe_model(
    world: *mut World,
    part: PartId,
    model: MaybeUninit<PipeModel>,
) -> Status {
    write_world(world, |world| Ok(world.set_grid_pipe_model(part.to_rust()?, model.to_rust()?)?))
}

/// The model of the fittings on a part's grid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_pipe_model(
    world: *const World,
    part: PartId,
    model: *mut MaybeUninit<PipeModel>,
) -> Status {
    read_with_result(world, model, |world| Ok(world.get_pipe_model(part.to_rust()?)?))
}

/// A pump's or a pipe end's rate and power, and what it moved in the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_pump(
    world: *const World,
    fitting: FittingId,
    info: *mut PumpInfo,
) -> Status {
    read_with_result(world, info, |world| Ok(world.get_pump(fitting.to_rust()?)?))
}

/// Sets the units per second that a pump or an active pipe end moves of each fluid at full power in
/// the segment model, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_pump_rate(
    world: *mut World,
    fitting: FittingId,
    rate: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_pump_rate(fitting.to_rust()?, rate)?))
}

/// Makes a pump of the segment model a check valve, or a pump of the default rate again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_check_valve(
    world: *mut World,
    pump: FittingId,
    is_valve: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| Ok(world.set_check_valve(pump.to_rust()?, is_valve.to_rust()?)?))
}

/// Restores the flow rate that `ullage_get_pump` gave, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_flow_rate(
    world: *mut World,
    fitting: FittingId,
    flow_rate: f64,
) -> Status {
    write_world(world, |world| Ok(world.restore_flow_rate(fitting.to_rust()?, flow_rate)?))
}

/// Whether a fitting of the segment model pumps nothing because its two sides are one segment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_is_pump_bypassed(
    world: *mut World,
    fitting: FittingId,
    is_bypassed: *mut bool,
) -> Status {
    write_with_result(world, is_bypassed, |world| Ok(world.is_pump_bypassed(fitting.to_rust()?)?))
}

/// Every fluid in a fitting's own store, with its exact amount.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_fluid_amounts(
    world: *const World,
    fitting: FittingId,
    fluids: *mut FluidAmount,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(fluids, capacity, count)?
            .collect(world.get_fluid_amounts(fitting.to_rust()?)?)
    })
}

/// Like `ullage_set_fluids`, for what `ullage_get_fluid_amounts` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_fluid_amounts(
    world: *mut World,
    fitting: FittingId,
    fluids: *const FluidAmount,
    fluid_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        Ok(world
            .set_fluid_amounts(fitting.to_rust()?, read_slice(scratch, fluids, fluid_count)?)?)
    })
}
