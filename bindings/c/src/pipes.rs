//! Pipes, pipe ends, pumps and tanks.

use crate::fittings::*;
use crate::prelude::*;

/// Adds an empty pipe, pipe end, pump or tank. It lies on its part's grid, and leaves with that part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_fitting(
    world: *mut World,
    part: PartId,
    def: *const FittingDef,
    fitting: *mut FittingId,
) -> Status {
    write_with_result(world, fitting, |world| {
        Ok(world.add_fitting(part.to_rust()?, &read_value(def)?)?)
    })
}

/// Removes a fitting with its joins, and hands back what its own store held.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_fitting(
    world: *mut World,
    fitting: FittingId,
    held: *mut Fluids,
) -> Status {
    write_with_result(world, held, |world| Ok(world.remove_fitting(fitting.to_rust()?)?))
}

/// A fitting's settings as they are now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fitting(
    world: *const World,
    fitting: FittingId,
    def: *mut FittingDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.fitting(fitting.to_rust()?)?))
}

/// The part that a fitting leaves with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fitting_part(
    world: *const World,
    fitting: FittingId,
    part: *mut PartId,
) -> Status {
    read_with_result(world, part, |world| Ok(world.fitting_part(fitting.to_rust()?)?))
}

/// A vessel's fittings by cell, grid and side: the order of every column by fitting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fittings(
    world: *mut World,
    vessel: VesselId,
    fittings: *mut FittingId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(fittings, capacity, count)?.copy(world.fittings(vessel.to_rust()?)?)
    })
}

/// Sets a pipe end's or a pump's pressure and suction, in place. Without them an end is passive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_head(
    world: *mut World,
    fitting: FittingId,
    head: Optional<Head>,
) -> Status {
    write_world(world, |world| Ok(world.set_head(fitting.to_rust()?, head.to_rust()?)?))
}

/// Has a request's fraction and throttle drive a pump or an active pipe end. With the null handle it
/// always has full power.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_power(
    world: *mut World,
    pump: FittingId,
    optional_request: RequestId,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_power(pump.to_rust()?, convert_power(optional_request)?)?)
    })
}

/// Leaves a pump or a pipe end with no power.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cut_power(world: *mut World, pump: FittingId) -> Status {
    write_world(world, |world| Ok(world.set_power(pump.to_rust()?, engine::Power::CutOff)?))
}

/// Puts a cover on one side of a pipe, pipe end or pump, or takes it off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_cover(
    world: *mut World,
    fitting: FittingId,
    side: MaybeUninit<Side>,
    cover: MaybeUninit<Cover>,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_cover(fitting.to_rust()?, side.to_rust()?, cover.to_rust()?)?)
    })
}

/// Lists the only fluids that a fitting takes in. One whose store is a part's containers also offers
/// only those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_accepts(
    world: *mut World,
    fitting: FittingId,
    fluids: *const ResourceId,
    fluid_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        Ok(world
            .set_accepts(fitting.to_rust()?, Some(read_slice(scratch, fluids, fluid_count)?))?)
    })
}

/// Lets a fitting take in any fluid, as it does at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_accept_all(world: *mut World, fitting: FittingId) -> Status {
    write_world(world, |world| Ok(world.set_accepts(fitting.to_rust()?, None)?))
}

/// The only fluids that a fitting accepts. If it accepts all, `all` says so and the list is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_accepts(
    world: *const World,
    fitting: FittingId,
    all: *mut bool,
    fluids: *mut ResourceId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_with_result(world, all, |world| {
        let only = world.accepts(fitting.to_rust()?)?;
        borrow_output_list(fluids, capacity, count)?
            .copy(only.unwrap_or_default())
            .map(|()| only.is_none())
    })
}

/// A fitting's pressure and suction. A pump has its outlet's pressure and its inlet's suction, and a
/// tank the highest among its nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_head(
    world: *const World,
    fitting: FittingId,
    head: *mut Head,
) -> Status {
    read_with_result(world, head, |world| Ok(world.head(fitting.to_rust()?)?))
}

/// The pressure and suction of the node on one side of a fitting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_head_at(
    world: *const World,
    fitting: FittingId,
    side: MaybeUninit<Side>,
    head: *mut Head,
) -> Status {
    read_with_result(world, head, |world| Ok(world.head_at(fitting.to_rust()?, side.to_rust()?)?))
}

/// Puts back what `ullage_head_at` gave, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_head_at(
    world: *mut World,
    fitting: FittingId,
    side: MaybeUninit<Side>,
    head: Head,
) -> Status {
    write_world(world, |world| {
        Ok(world.restore_head_at(fitting.to_rust()?, side.to_rust()?, head.to_rust()?)?)
    })
}

/// What a fitting's own store holds. In the segment model it is the first 8 fluids, rounded down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fluids(
    world: *const World,
    fitting: FittingId,
    fluids: *mut Fluids,
) -> Status {
    read_with_result(world, fluids, |world| Ok(world.fluids(fitting.to_rust()?)?))
}

/// Replaces what a fitting's own store holds, oldest first, whatever the fitting accepts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_fluids(
    world: *mut World,
    fitting: FittingId,
    fluids: *const Fluid,
    fluid_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        Ok(world.set_fluids(fitting.to_rust()?, read_slice(scratch, fluids, fluid_count)?)?)
    })
}

/// Pours a fluid into a fitting's own store as if by pipe, and gives the thousandths taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fill(
    world: *mut World,
    fitting: FittingId,
    fluid: Fluid,
    taken: *mut u32,
) -> Status {
    write_with_result(world, taken, |world| Ok(world.fill(fitting.to_rust()?, fluid.to_rust()?)?))
}

/// Takes up to `thousandths` out of a fitting's own store: of `only` that fluid, or oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_drain(
    world: *mut World,
    fitting: FittingId,
    only: Optional<ResourceId>,
    thousandths: u32,
    drained: *mut Fluids,
) -> Status {
    write_with_result(world, drained, |world| {
        Ok(world.drain(fitting.to_rust()?, only.to_rust()?, thousandths)?)
    })
}

/// Every fitting's pressure and suction, in the order of `ullage_fittings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_heads(
    world: *mut World,
    vessel: VesselId,
    heads: *mut Head,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (vessel, initial_value) = (vessel.to_rust()?, engine::Head::default());
        borrow_output_list(heads, capacity, count)?.convert(
            scratch,
            world.fittings(vessel)?.len(),
            initial_value,
            |column| world.read_heads(vessel, column),
        )
    })
}

/// What every fitting's own store holds, in the order of `ullage_fittings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_fluids(
    world: *mut World,
    vessel: VesselId,
    fluids: *mut Fluids,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (vessel, initial_value) = (vessel.to_rust()?, engine::Fluids::default());
        borrow_output_list(fluids, capacity, count)?.convert(
            scratch,
            world.fittings(vessel)?.len(),
            initial_value,
            |column| world.read_fluids(vessel, column),
        )
    })
}

/// A connection between two pipe ends of a vessel, wherever they are.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct JoinDef {
    pub first: FittingId,
    pub second: FittingId,
    /// The host's own.
    pub user_data: u64,
}
convert!(
    JoinDef,
    engine::JoinDef,
    rust: |def| engine::JoinDef { ends: [def.first.to_rust()?, def.second.to_rust()?], user_data: def.user_data },
    c: |def| JoinDef { first: def.ends[0].to_c(), second: def.ends[1].to_c(), user_data: def.user_data },
);

/// Joins two pipe ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_join(
    world: *mut World,
    def: *const JoinDef,
    join: *mut JoinId,
) -> Status {
    write_with_result(world, join, |world| Ok(world.add_join(&read_value(def)?)?))
}

/// Removes a join, and hands it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_join(
    world: *mut World,
    join: JoinId,
    def: *mut JoinDef,
) -> Status {
    write_with_result(world, def, |world| Ok(world.remove_join(join.to_rust()?)?))
}

/// A join. It is gone once either of its ends is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_pipe_join(
    world: *const World,
    join: JoinId,
    def: *mut JoinDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.pipe_join(join.to_rust()?)?))
}

/// A vessel's joins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_pipe_joins(
    world: *mut World,
    vessel: VesselId,
    joins: *mut JoinId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(joins, capacity, count)?.copy(world.pipe_joins(vessel.to_rust()?)?)
    })
}

/// One of a connection's two nodes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Port {
    /// The fitting that has the node.
    pub fitting: FittingId,
    /// The side that the connection uses, or a joined end's own side.
    pub side: MaybeUninit<Side>,
    /// What the node settles at if every pump that is not cut off has full power.
    pub settled: Head,
}
convert_struct!(out Port: fitting, side, settled);

/// Two nodes that are connected.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Connection {
    pub first: Port,
    pub second: Port,
    /// It is a join, and not a shared face.
    pub is_joined: MaybeUninit<bool>,
    /// It is a join or has a tank on one side, and so is served before the others.
    pub is_internal: MaybeUninit<bool>,
}
convert!(Connection, engine::Connection, c: |engine::Connection { ports: [first, second], joined, internal }| {
    Connection { first: first.to_c(), second: second.to_c(), is_joined: joined.to_c(), is_internal: internal.to_c() }
});

/// A vessel's connections, each once. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_connections(
    world: *mut World,
    vessel: VesselId,
    connections: *mut Connection,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(connections, capacity, count)?
            .copy(&world.connections(vessel.to_rust()?)?)
    })
}
