//! Vessels and their parts.

use crate::prelude::*;

/// A part to add.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PartDef {
    /// Dry, in kilograms.
    pub mass: f64,
    /// In the vessel's frame.
    pub pose: Pose,
    /// Makes it a decoupler, which that stage cuts from its parent.
    pub decoupler_stage: Optional<u16>,
    /// Whether resources pass through it. Unless set, they do for all but a decoupler.
    pub crossfeed: Optional<MaybeUninit<bool>>,
    /// Whether the joint to its parent allows crossfeed.
    pub parent_crossfeed: MaybeUninit<bool>,
    /// Added to 10 times its stage to give its containers' priority.
    pub priority: i32,
    /// Its place in the order of creation. Unless set, as by a save, it comes last.
    pub order: Optional<u64>,
    /// The host's own.
    pub user_data: u64,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}
convert_struct!(sealed PartDef: mass, pose, decoupler_stage, crossfeed, parent_crossfeed, priority, order, user_data);

/// A part at the origin that weighs nothing and allows crossfeed.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_part_def_default() -> PartDef {
    engine::PartDef::default().to_c()
}

/// What tells a vessel from others.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct VesselInfo {
    /// The vessel itself, or the one that it is docked to as a guest.
    pub id: VesselId,
    /// The part with no parent.
    pub root: PartId,
    /// If it split off, the decoupler or the part that lost its parent; else null.
    pub origin: PartId,
    /// The host's own: 0 in a vessel that has just split off.
    pub user_data: u64,
}
convert_struct!(out VesselInfo: id, root, origin, user_data);

/// Where a part is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PartPlace {
    /// The vessel that holds it.
    pub vessel: VesselId,
    /// Null for the root.
    pub parent: PartId,
    /// For a decoupler that docking has turned round, the part that it cuts off; else null.
    pub cuts: PartId,
    /// Which grid its pipes are on: 0, but for the parts of a docked guest.
    pub grid: u32,
}
convert_struct!(out PartPlace: vessel, parent, cuts, grid);

/// What a vessel weighs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mass {
    /// Kilograms, with all that it holds.
    pub total: f64,
    /// Kilograms of the parts alone.
    pub dry: f64,
    /// Metres in the vessel's frame.
    pub centre: Vec3,
}
convert_struct!(out Mass: total, dry, centre);

/// Some of a resource that a removal handed back.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Content {
    pub resource: ResourceId,
    pub units: f64,
}
convert!(Content, (engine::ResourceId, f64), c: |(resource, units)| Content { resource: resource.to_c(), units });

/// Adds a vessel of one part, its root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_vessel(
    world: *mut World,
    def: *const PartDef,
    root: *mut PartId,
    vessel: *mut VesselId,
) -> Status {
    write_with_result(world, vessel, |world| {
        let root = borrow_output(root)?;
        let (vessel, part) = world.add_vessel(&read_value(def)?)?;
        root.write(part.to_c());
        Ok(vessel)
    })
}

/// The vessels, in order of creation. A docked guest is not listed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_vessels(
    world: *const World,
    vessels: *mut VesselId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| borrow_output_list(vessels, capacity, count)?.copy(world.vessels()))
}

/// A vessel's root, origin and user data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_vessel(
    world: *const World,
    vessel: VesselId,
    info: *mut VesselInfo,
) -> Status {
    read_with_result(world, info, |world| Ok(world.vessel(vessel.to_rust()?)?))
}

/// Sets a vessel's user data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_vessel_user_data(
    world: *mut World,
    vessel: VesselId,
    user_data: u64,
) -> Status {
    write_world(world, |world| Ok(world.set_vessel_user_data(vessel.to_rust()?, user_data)?))
}

/// Sets a vessel's origin, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_origin(
    world: *mut World,
    vessel: VesselId,
    origin: PartId,
) -> Status {
    write_world(world, |world| Ok(world.restore_origin(vessel.to_rust()?, origin.to_rust()?)?))
}

/// Removes a vessel with its parts and docked guests. `ullage_removed_contents` lists what it held.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_vessel(world: *mut World, vessel: VesselId) -> Status {
    write_state(world, |state| {
        state.removed = state.scenario.world.remove_vessel(vessel.to_rust()?)?;
        Ok(())
    })
}

/// Adds a part below another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_part(
    world: *mut World,
    parent: PartId,
    def: *const PartDef,
    part: *mut PartId,
) -> Status {
    write_with_result(
        world,
        part,
        |world| Ok(world.add_part(parent.to_rust()?, &read_value(def)?)?),
    )
}

/// Removes a part with all that it owns. Each of its children becomes the root of a new vessel: see
/// `ullage_pieces` and `ullage_removed_contents`. If it was the root, its own vessel is gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_part(world: *mut World, part: PartId) -> Status {
    write_state(world, |state| {
        state.removed = state.scenario.world.remove_part(part.to_rust()?)?;
        Ok(())
    })
}

/// What the containers and pipes of the last part or vessel removed held, in order of resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_removed_contents(
    world: *const World,
    contents: *mut Content,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |state| {
        borrow_output_list(contents, capacity, count)?.copy(&state.removed.contents)
    })
}

/// The new vessels made by the last call of `ullage_fire_stage`, `ullage_remove_part` or
/// `ullage_remove_vessel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_pieces(
    world: *const World,
    pieces: *mut VesselId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |state| {
        borrow_output_list(pieces, capacity, count)?.copy(&state.removed.pieces)
    })
}

/// A part as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part(
    world: *const World,
    part: PartId,
    def: *mut PartDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.part(part.to_rust()?)?))
}

/// A part's vessel and parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_place(
    world: *const World,
    part: PartId,
    place: *mut PartPlace,
) -> Status {
    read_with_result(world, place, |world| Ok(world.part_place(part.to_rust()?)?))
}

/// A vessel's parts in order of creation, which is the order of every column by part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_parts(
    world: *mut World,
    vessel: VesselId,
    parts: *mut PartId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(parts, capacity, count)?.copy(world.parts(vessel.to_rust()?)?)
    })
}

/// Sets a part's dry mass, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_part_mass(
    world: *mut World,
    part: PartId,
    kilograms: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_part_mass(part.to_rust()?, kilograms)?))
}

/// Moves a part and its colliders in the vessel's frame, in place. Its children stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_part_pose(
    world: *mut World,
    part: PartId,
    pose: *const Pose,
) -> Status {
    write_world(world, |world| Ok(world.set_part_pose(part.to_rust()?, read_value(pose)?)?))
}

/// Sets whether resources pass through a part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_crossfeed(
    world: *mut World,
    part: PartId,
    allow: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| Ok(world.set_crossfeed(part.to_rust()?, allow.to_rust()?)?))
}

/// Sets whether the joint to a part's parent allows crossfeed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_parent_crossfeed(
    world: *mut World,
    part: PartId,
    allow: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| Ok(world.set_parent_crossfeed(part.to_rust()?, allow.to_rust()?)?))
}

/// Sets the offset to the priority of a part's containers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_part_priority(
    world: *mut World,
    part: PartId,
    priority: i32,
) -> Status {
    write_world(world, |world| Ok(world.set_part_priority(part.to_rust()?, priority)?))
}

/// Makes a part a decoupler of a stage, or no decoupler. Its crossfeed stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_decoupler_stage(
    world: *mut World,
    part: PartId,
    stage: Optional<u16>,
) -> Status {
    write_world(world, |world| Ok(world.set_decoupler_stage(part.to_rust()?, stage.to_rust()?)?))
}

/// Puts back `cuts` and `grid` of `ullage_part_place` when loading a save, after the vessel's parts
/// and before its pipes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_part_place(
    world: *mut World,
    part: PartId,
    optional_cuts: PartId,
    grid: u32,
) -> Status {
    write_world(world, |world| {
        Ok(world.restore_part_place(part.to_rust()?, optional_cuts.to_rust()?, grid)?)
    })
}

/// Moves a part, with all below it, to another parent in the same vessel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_reattach_part(
    world: *mut World,
    part: PartId,
    parent: PartId,
) -> Status {
    write_world(world, |world| Ok(world.reattach_part(part.to_rust()?, parent.to_rust()?)?))
}

/// A vessel's mass and centre of mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_mass(
    world: *mut World,
    vessel: VesselId,
    mass: *mut Mass,
) -> Status {
    write_with_result(world, mass, |world| Ok(world.mass(vessel.to_rust()?)?))
}

/// Kilograms of a part with what its containers and pipes hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_mass(
    world: *mut World,
    part: PartId,
    kilograms: *mut f64,
) -> Status {
    write_with_result(world, kilograms, |world| Ok(world.part_mass(part.to_rust()?)?))
}

/// Every part's kilograms with what it holds, in the order of `ullage_parts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_masses(
    world: *mut World,
    vessel: VesselId,
    masses: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        let vessel = vessel.to_rust()?;
        borrow_output_list(masses, capacity, count)?
            .fill(world.parts(vessel)?.len(), |column| world.read_masses(vessel, column))
    })
}
