//! Containers and what they hold.

use crate::prelude::*;

/// A container to add.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ContainerDef {
    /// A plain resource.
    pub resource: ResourceId,
    /// Units that fit.
    pub capacity: f64,
    /// Units held.
    pub stored: f64,
    /// Hides it from requests, pipes and reachability.
    pub locked: MaybeUninit<bool>,
    /// The host's own.
    pub user_data: u64,
}
convert_struct!(ContainerDef: resource, capacity, stored, locked, user_data);

/// An unlocked container of the first resource, with no room.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_container_def_default() -> ContainerDef {
    engine::ContainerDef::default().to_c()
}

/// A full container.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_container_def_full(resource: ResourceId, capacity: f64) -> ContainerDef {
    ContainerDef { stored: capacity, ..ullage_container_def_empty(resource, capacity) }
}

/// An empty container.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_container_def_empty(resource: ResourceId, capacity: f64) -> ContainerDef {
    ContainerDef { resource, capacity, ..ullage_container_def_default() }
}

/// Units held, and the most that fit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Amount {
    pub stored: f64,
    pub capacity: f64,
}
convert_struct!(out Amount: stored, capacity);

/// Gives a part a container of a resource that it has none of.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_container(
    world: *mut World,
    part: PartId,
    def: *const ContainerDef,
    container: *mut ContainerId,
) -> Status {
    write_with_result(world, container, |world| {
        Ok(world.add_container(part.to_rust()?, &read_value(def)?)?)
    })
}

/// Removes a container, and hands it back with what it held.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_container(
    world: *mut World,
    container: ContainerId,
    def: *mut ContainerDef,
) -> Status {
    write_with_result(world, def, |world| Ok(world.remove_container(container.to_rust()?)?))
}

/// A part's container of a resource, or the null handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_find_container(
    world: *const World,
    part: PartId,
    resource: ResourceId,
    container: *mut ContainerId,
) -> Status {
    read_with_result(world, container, |world| {
        crate::resources::find_resource(world, resource)?;
        Ok(world.find_container(part.to_rust()?, resource.to_rust()?)?)
    })
}

/// A container as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_container(
    world: *const World,
    container: ContainerId,
    def: *mut ContainerDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.container(container.to_rust()?)?))
}

/// The part that holds a container.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_container_part(
    world: *const World,
    container: ContainerId,
    part: *mut PartId,
) -> Status {
    read_with_result(world, part, |world| Ok(world.container_part(container.to_rust()?)?))
}

/// A vessel's containers, by part and then as added: the order of every column by container.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_containers(
    world: *mut World,
    vessel: VesselId,
    containers: *mut ContainerId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(containers, capacity, count)?.copy(world.containers(vessel.to_rust()?)?)
    })
}

/// What every container holds, in the order of `ullage_containers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_stored(
    world: *mut World,
    vessel: VesselId,
    stored: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        let vessel = vessel.to_rust()?;
        borrow_output_list(stored, capacity, count)?
            .fill(world.containers(vessel)?.len(), |column| world.read_stored(vessel, column))
    })
}

/// Every container's capacity, in the order of `ullage_containers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_capacities(
    world: *mut World,
    vessel: VesselId,
    capacities: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        let vessel = vessel.to_rust()?;
        borrow_output_list(capacities, capacity, count)?
            .fill(world.containers(vessel)?.len(), |column| world.read_capacities(vessel, column))
    })
}

/// Sets what a container holds, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_stored(
    world: *mut World,
    container: ContainerId,
    units: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_stored(container.to_rust()?, units)?))
}

/// Sets a container's capacity in place, and hands back the units that no longer fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_capacity(
    world: *mut World,
    container: ContainerId,
    units: f64,
    spilled: *mut f64,
) -> Status {
    write_with_result(world, spilled, |world| Ok(world.set_capacity(container.to_rust()?, units)?))
}

/// Hides a container from requests, pipes and reachability, or shows it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_locked(
    world: *mut World,
    container: ContainerId,
    locked: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| Ok(world.set_locked(container.to_rust()?, locked.to_rust()?)?))
}

/// Moves up to `units` between two containers of one resource, whatever their vessels, routes and
/// locks, and gives the units moved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_transfer(
    world: *mut World,
    from: ContainerId,
    to: ContainerId,
    units: f64,
    moved: *mut f64,
) -> Status {
    write_with_result(world, moved, |world| {
        Ok(world.transfer(from.to_rust()?, to.to_rust()?, units)?)
    })
}

/// What one part holds of a resource, locked or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_amount(
    world: *const World,
    part: PartId,
    resource: ResourceId,
    amount: *mut Amount,
) -> Status {
    read_with_result(world, amount, |world| {
        Ok(world.part_amount(part.to_rust()?, resource.to_rust()?)?)
    })
}

/// What a whole vessel's containers hold of a resource, locked or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_vessel_amount(
    world: *mut World,
    vessel: VesselId,
    resource: ResourceId,
    amount: *mut Amount,
) -> Status {
    write_with_result(world, amount, |world| {
        Ok(world.vessel_amount(vessel.to_rust()?, resource.to_rust()?)?)
    })
}
