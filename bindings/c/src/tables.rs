//! Tables of areas, and sharing out the casts.

use crate::exposure::Freshness;
use crate::prelude::*;
use engine::Budget;
use std::time::Duration;

/// How complete a table is, in directions.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TableStatus {
    /// All of them.
    pub directions: u64,
    /// Those that a look-up would not cast.
    pub up_to_date: u64,
    /// Those that a budget would: the rest, and any that wait for the periodic recast.
    pub to_cast: u64,
}
convert_struct!(out TableStatus: directions, up_to_date, to_cast);

/// Gives a vessel a table with nothing cast yet, unless it has one. The first look-up does the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_keep_table(world: *mut World, vessel: VesselId) -> Status {
    write_world(world, |world| Ok(world.keep_table(vessel.to_rust()?)?))
}

/// Frees a vessel's table, if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_drop_table(world: *mut World, vessel: VesselId) -> Status {
    write_world(world, |world| Ok(world.drop_table(vessel.to_rust()?)?))
}

/// Whether a vessel has a table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_has_table(
    world: *const World,
    vessel: VesselId,
    has_table: *mut bool,
) -> Status {
    read_with_result(world, has_table, |world| Ok(world.has_table(vessel.to_rust()?)?))
}

/// How complete a vessel's table is. All is 0 if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_table_status(
    world: *mut World,
    vessel: VesselId,
    status: *mut TableStatus,
) -> Status {
    write_with_result(world, status, |world| Ok(world.table_status(vessel.to_rust()?)?))
}

/// The unit vector of one of a table's directions, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_table_direction(
    world: *mut World,
    vessel: VesselId,
    direction: usize,
    toward: *mut Vec3,
) -> Status {
    write_with_result(world, toward, |world| {
        Ok(world.table_direction(vessel.to_rust()?, direction)?)
    })
}

/// Fills a column by part from a vessel's table.
pub(crate) fn fill_table_column(
    world: &mut engine::World,
    vessel: engine::VesselId,
    areas: OutputList<f64>,
    read: impl FnOnce(&mut engine::World, &mut [f64]) -> engine::Result<engine::Freshness>,
) -> Result<engine::Freshness> {
    let mut freshness = engine::Freshness::default();
    areas.fill(world.parts(vessel)?.len(), |column| {
        read(world, column).map(|freshness_value| freshness = freshness_value)
    })?;
    Ok(freshness)
}

/// Every part's square metres for one of a table's directions, unblended and in the order of
/// `ullage_parts`. It is cast if it has to be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_table_entries(
    world: *mut World,
    vessel: VesselId,
    direction: usize,
    freshness: *mut Freshness,
    areas: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_result(world, freshness, |world| {
        let (vessel, areas) = (vessel.to_rust()?, borrow_output_list(areas, capacity, count)?);
        fill_table_column(world, vessel, areas, |world, column| {
            world.table_entries(vessel, direction, column)
        })
    })
}

/// An estimate of a part's square metres toward any direction: interpolated in its vessel's table,
/// with one cast if that is out of date. It blurs narrow shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_estimate_area(
    world: *mut World,
    part: PartId,
    toward: Vec3,
    freshness: *mut Freshness,
    area: *mut f64,
) -> Status {
    write_with_result(world, area, |world| {
        let freshness = borrow_output(freshness)?;
        let (area, freshness_value) = world.estimate_area(part.to_rust()?, toward.to_rust()?)?;
        freshness.write(freshness_value.to_c());
        Ok(area)
    })
}

/// As `ullage_estimate_area` for every part, in the order of `ullage_parts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_estimate_areas(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    freshness: *mut Freshness,
    areas: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_result(world, freshness, |world| {
        let (vessel, toward, areas) =
            (vessel.to_rust()?, toward.to_rust()?, borrow_output_list(areas, capacity, count)?);
        fill_table_column(world, vessel, areas, |world, column| {
            world.estimate_areas(vessel, toward, column)
        })
    })
}

fn create_time_budget(seconds: f64) -> Result<Budget> {
    let to_error = |_| FfiError::bad_number("a budget's seconds", "from 0 to 1e19", seconds);
    Duration::try_from_secs_f64(seconds).map(Budget::Time).map_err(to_error)
}

/// Casts up to that many directions for the tables of the whole world, the active vessel's first, and
/// gives how many it cast. They go in opposite pairs. It uses the world's threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_ahead(
    world: *mut World,
    directions: usize,
    cast: *mut usize,
) -> Status {
    write_with_result(world, cast, |world| Ok(world.cast_ahead(Budget::Directions(directions))?))
}

/// As `ullage_cast_ahead`, but starts no cast after that many seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_ahead_for(
    world: *mut World,
    seconds: f64,
    cast: *mut usize,
) -> Status {
    write_with_result(world, cast, |world| Ok(world.cast_ahead(create_time_budget(seconds)?)?))
}

/// Casts up to that many directions of one vessel's table, which it makes if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_table(
    world: *mut World,
    vessel: VesselId,
    directions: usize,
    status: *mut TableStatus,
) -> Status {
    write_with_result(world, status, |world| {
        Ok(world.cast_table(vessel.to_rust()?, Budget::Directions(directions))?)
    })
}

/// As `ullage_cast_table`, but starts no cast after that many seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_table_for(
    world: *mut World,
    vessel: VesselId,
    seconds: f64,
    status: *mut TableStatus,
) -> Status {
    write_with_result(world, status, |world| {
        Ok(world.cast_table(vessel.to_rust()?, create_time_budget(seconds)?)?)
    })
}

/// How a world shares out its casts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CastPolicy {
    /// A cap on the casts of a tick and of the look-ups up to the next.
    pub casts_per_tick: Optional<u32>,
    /// The vessel whose table is cast ahead first, or null.
    pub active_vessel: VesselId,
    /// The share of that budget, from 0 to 1, which is kept for the other vessels.
    pub others_share: f64,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}
convert_struct!(sealed CastPolicy: casts_per_tick, active_vessel, others_share);

/// No cap, no active vessel, and a quarter for the others.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_cast_policy_default() -> CastPolicy {
    engine::CastPolicy::default().to_c()
}

/// How the world shares out its casts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_policy(
    world: *const World,
    policy: *mut CastPolicy,
) -> Status {
    read_with_result(world, policy, |world| Ok(world.cast_policy()))
}

/// Sets how the world shares out its casts, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_cast_policy(
    world: *mut World,
    policy: *const CastPolicy,
) -> Status {
    write_world(world, |world| Ok(world.set_cast_policy(&read_value(policy)?)?))
}

/// The casts that the cap still allows before the next tick, if there is a cap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_casts_left(
    world: *const World,
    casts: *mut Optional<u32>,
) -> Status {
    read_with_result(world, casts, |world| Ok(world.casts_left()))
}

/// Sets the casts that the cap still allows, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_casts_left(world: *mut World, casts: u32) -> Status {
    write_world(world, |world| {
        world.set_casts_left(casts);
        Ok(())
    })
}

/// How many casts the world has made for any reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast_count(world: *const World, casts: *mut u64) -> Status {
    read_with_result(world, casts, |world| Ok(world.cast_count()))
}
