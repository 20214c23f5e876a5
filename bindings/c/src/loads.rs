//! Forces and torques from a source, and areas toward a cone.

use crate::exposure::Freshness;
use crate::prelude::*;
use crate::tables::fill_table_column;

/// The shares of incoming light or gas that a part reflects: at most 1 together. It absorbs the rest.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Reflectance {
    /// Reflected as by a mirror.
    pub specular: f64,
    /// Scattered by Lambert's law.
    pub diffuse: f64,
}
convert_struct!(Reflectance: specular, diffuse);

/// How a part reflects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_reflectance(
    world: *const World,
    part: PartId,
    reflectance: *mut Reflectance,
) -> Status {
    read_with_result(world, reflectance, |world| Ok(world.reflectance(part.to_rust()?)?))
}

/// Sets how a part reflects, in place. It changes loads, and no area.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_reflectance(
    world: *mut World,
    part: PartId,
    reflectance: Reflectance,
) -> Status {
    write_world(world, |world| Ok(world.set_reflectance(part.to_rust()?, reflectance.to_rust()?)?))
}

/// The push of a source on a part or a vessel. Multiply `force` and `torque` by a pressure.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SurfaceLoad {
    /// The exposed area, in square metres.
    pub area: f64,
    /// Square metres, in the vessel's frame.
    pub force: Vec3,
    /// Cubic metres, about the vessel's origin.
    pub torque: Vec3,
}
convert_struct!(out SurfaceLoad: area, force, torque);

/// As `ullage_cast`, for every part's load. It also gives their `total`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_loads(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    total: *mut SurfaceLoad,
    loads: *mut SurfaceLoad,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (vessel, toward, total) = (vessel.to_rust()?, toward.to_rust()?, borrow_output(total)?);
        borrow_output_list(loads, capacity, count)?.convert(
            scratch,
            world.parts(vessel)?.len(),
            engine::SurfaceLoad::default(),
            |column| {
                total.write(world.cast_loads(vessel, toward, column)?.to_c());
                Ok(())
            },
        )
    })
}

/// A vessel's load from one of its named directions. It is cast if it has to be, and cached. Only
/// the first such read for a vessel allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_vessel_load(
    world: *mut World,
    vessel: VesselId,
    key: DirectionKey,
    load: *mut SurfaceLoad,
) -> Status {
    write_with_result(
        world,
        load,
        |world| Ok(world.vessel_load(vessel.to_rust()?, key.to_rust()?)?),
    )
}

/// As `ullage_vessel_load` for every part, in the order of `ullage_parts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_loads(
    world: *mut World,
    vessel: VesselId,
    key: DirectionKey,
    loads: *mut SurfaceLoad,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(loads, capacity, count)?
            .copy(world.part_loads(vessel.to_rust()?, key.to_rust()?)?)
    })
}

/// As `ullage_keep_table`, and the table also holds the vessel's load for each direction. A table
/// that had no loads is emptied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_keep_load_table(world: *mut World, vessel: VesselId) -> Status {
    write_world(world, |world| Ok(world.keep_load_table(vessel.to_rust()?)?))
}

/// As `ullage_estimate_area` for a vessel's load. The first calls `ullage_keep_load_table`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_estimate_load(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    freshness: *mut Freshness,
    load: *mut SurfaceLoad,
) -> Status {
    write_with_result(world, load, |world| {
        let freshness = borrow_output(freshness)?;
        let (load, freshness_value) = world.estimate_load(vessel.to_rust()?, toward.to_rust()?)?;
        freshness.write(freshness_value.to_c());
        Ok(load)
    })
}

/// Every part's square metres, averaged over the directions within `cone_angle` radians of `toward`,
/// in the order of `ullage_parts`. It makes up to 192 direct casts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_view_areas(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    cone_angle: f64,
    areas: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        let (vessel, toward) = (vessel.to_rust()?, toward.to_rust()?);
        borrow_output_list(areas, capacity, count)?.fill(world.parts(vessel)?.len(), |column| {
            world.cast_view_areas(vessel, toward, cone_angle, column)
        })
    })
}

/// As `ullage_cast_view_areas`, with a look-up in the vessel's table in place of each cast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_estimate_view_areas(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    cone_angle: f64,
    freshness: *mut Freshness,
    areas: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_result(world, freshness, |world| {
        let (vessel, toward, areas) =
            (vessel.to_rust()?, toward.to_rust()?, borrow_output_list(areas, capacity, count)?);
        fill_table_column(world, vessel, areas, |world, column| {
            world.estimate_view_areas(vessel, toward, cone_angle, column)
        })
    })
}
