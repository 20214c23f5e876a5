//! Named directions, direct casts, and how a vessel is cast.

use crate::prelude::*;

/// How rays are spread over a vessel.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Sampling {
    /// Each part gets rays to suit its own size.
    Adaptive,
    /// One grid over the vessel's outline. Parts smaller than a cell may read 0.
    Grid,
}
convert_enum!(Sampling, Sampling, "a sampling": Adaptive, Grid);

/// How one vessel is cast.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ExposureSettings {
    pub sampling: MaybeUninit<Sampling>,
    /// Along each side of a grid.
    pub rays: u32,
    /// Metres. A grid gets fewer rays where they would be closer than this.
    pub min_spacing: f64,
    /// Metres that a collider may move before kept areas go out of date.
    pub tolerance: f64,
    /// The size of its table, if it has one: an even number from 6 up.
    pub table_directions: u32,
    /// Seconds after which a complete table is cast again. 0 is never.
    pub recast_interval: f64,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}
convert!(
    ExposureSettings,
    engine::ExposureSettings,
    rust: |ExposureSettings { sampling, rays, min_spacing, tolerance, table_directions, recast_interval, seal }| {
        check_seal(seal, "ExposureSettings")?;
        let sampling = match sampling.to_rust()? {
            Sampling::Adaptive => engine::Sampling::Adaptive,
            Sampling::Grid => engine::Sampling::Grid { rays, min_spacing },
        };
        engine::ExposureSettings { sampling, tolerance, table_directions, recast_interval }
    },
    c: |engine::ExposureSettings { sampling, tolerance, table_directions, recast_interval }| {
        // Adaptive settings carry the usual grid, for a host that changes `sampling` alone.
        let (kind, rays, min_spacing) = match (sampling, engine::Sampling::GRID) {
            (engine::Sampling::Grid { rays, min_spacing }, _) => (Sampling::Grid, rays, min_spacing),
            (_, engine::Sampling::Grid { rays, min_spacing }) => (Sampling::Adaptive, rays, min_spacing),
            _ => unreachable!("the usual grid is a grid"),
        };
        let (sampling, seal) = (kind.to_c(), SEAL);
        ExposureSettings { sampling, rays, min_spacing, tolerance, table_directions, recast_interval, seal }
    },
);

/// Adaptive sampling with no tolerance, and a table of 2,000 directions that is recast every 180 s.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_exposure_settings_default() -> ExposureSettings {
    engine::ExposureSettings::default().to_c()
}

/// How a vessel is cast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_exposure_settings(
    world: *const World,
    vessel: VesselId,
    settings: *mut ExposureSettings,
) -> Status {
    read_with_result(world, settings, |world| Ok(world.exposure_settings(vessel.to_rust()?)?))
}

/// Sets how a vessel is cast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_exposure_settings(
    world: *mut World,
    vessel: VesselId,
    settings: *const ExposureSettings,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_exposure_settings(vessel.to_rust()?, &read_value(settings)?)?)
    })
}

/// A named direction, as it was set.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Direction {
    pub key: DirectionKey,
    pub toward: Vec3,
}
convert!(Direction, (engine::DirectionKey, [f64; 3]), c: |(key, toward)| Direction { key: key.to_c(), toward: toward.to_c() });

/// Points a vessel's named direction toward the source, in the vessel's frame and with any length.
/// Once the key exists it is written in place, and may be set on every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_direction(
    world: *mut World,
    vessel: VesselId,
    key: DirectionKey,
    toward: Vec3,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_direction(vessel.to_rust()?, key.to_rust()?, toward.to_rust()?)?)
    })
}

/// A named direction, as it was set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_direction(
    world: *const World,
    vessel: VesselId,
    key: DirectionKey,
    toward: *mut Vec3,
) -> Status {
    read_with_result(world, toward, |world| Ok(world.direction(vessel.to_rust()?, key.to_rust()?)?))
}

/// A vessel's named directions, in order of key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_directions(
    world: *const World,
    vessel: VesselId,
    directions: *mut Direction,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(directions, capacity, count)?
            .collect(world.directions(vessel.to_rust()?)?)
    })
}

/// Removes a named direction that none of the vessel's commands uses, and hands it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_direction(
    world: *mut World,
    vessel: VesselId,
    key: DirectionKey,
    toward: *mut Vec3,
) -> Status {
    write_with_result(world, toward, |world| {
        Ok(world.remove_direction(vessel.to_rust()?, key.to_rust()?)?)
    })
}

/// Whether an answer is up to date. Only a cap on the casts of a tick keeps one from being so.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Freshness {
    /// The cap held back a cast that the answer needed.
    pub out_of_date: MaybeUninit<bool>,
    /// If so, the seconds since it was cast, and infinite if it never was. Otherwise 0.
    pub age: f64,
}
convert_struct!(out Freshness: out_of_date, age);

/// A part's exposure toward a named direction.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Reading {
    /// Square metres.
    pub area: f64,
    /// The mean of the points hit, in the vessel's frame; 0 where the area is.
    pub centre: Vec3,
    pub freshness: Freshness,
}
convert_struct!(out Reading: area, centre, freshness);

/// A part's exposure toward one of its vessel's named directions. It is cast if it has to be, and kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_exposure(
    world: *mut World,
    part: PartId,
    key: DirectionKey,
    reading: *mut Reading,
) -> Status {
    write_with_result(world, reading, |world| Ok(world.exposure(part.to_rust()?, key.to_rust()?)?))
}

/// As `ullage_exposure` for some parts of one vessel, with one cast at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_exposures_of(
    world: *mut World,
    parts: *const PartId,
    part_count: usize,
    key: DirectionKey,
    readings: *mut Reading,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (parts, key) = (read_slice(scratch, parts, part_count)?, key.to_rust()?);
        let initial_value = engine::Reading::default();
        borrow_output_list(readings, capacity, count)?.convert(
            scratch,
            part_count,
            initial_value,
            |column| world.exposures_of(parts, key, column),
        )
    })
}

/// As `ullage_exposure` for every part, in the order of `ullage_parts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_exposures(
    world: *mut World,
    vessel: VesselId,
    key: DirectionKey,
    readings: *mut Reading,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (vessel, key, initial_value) =
            (vessel.to_rust()?, key.to_rust()?, engine::Reading::default());
        borrow_output_list(readings, capacity, count)?.convert(
            scratch,
            world.parts(vessel)?.len(),
            initial_value,
            |column| world.exposures(vessel, key, column),
        )
    })
}

/// Puts all of a vessel's kept areas out of date, and those of the vessels that it shades.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_invalidate_exposure(world: *mut World, vessel: VesselId) -> Status {
    write_world(world, |world| Ok(world.invalidate_exposure(vessel.to_rust()?)?))
}

/// A part's exposure in one direct cast.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PartArea {
    /// Square metres.
    pub area: f64,
    /// The mean of the points hit, in the vessel's frame; 0 where the area is.
    pub centre: Vec3,
    /// How many of its colliders are switched on.
    pub colliders: u32,
}
convert_struct!(out PartArea: area, centre, colliders);

/// Casts any direction, unrounded and whatever the cap, for every part in the order of `ullage_parts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_cast(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    areas: *mut PartArea,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (vessel, toward, initial_value) =
            (vessel.to_rust()?, toward.to_rust()?, engine::PartArea::default());
        borrow_output_list(areas, capacity, count)?.convert(
            scratch,
            world.parts(vessel)?.len(),
            initial_value,
            |column| world.cast(vessel, toward, column),
        )
    })
}

/// Where one ray of an image meets a part.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pixel {
    /// The part's place in `ullage_parts`.
    pub part: u16,
    /// Metres toward the source, from an arbitrary plane.
    pub height: f32,
}
convert_struct!(out Pixel: part, height);

/// The vessel as the source sees it: a square of `side` pixels each way, row by row from the top.
/// Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_exposure_image(
    world: *mut World,
    vessel: VesselId,
    toward: Vec3,
    side: usize,
    pixels: *mut Optional<Pixel>,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(pixels, capacity, count)?.copy(&world.exposure_image(
            vessel.to_rust()?,
            toward.to_rust()?,
            side,
        )?)
    })
}

/// The last area cast for a part toward a named direction.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KeptArea {
    pub part: PartId,
    pub toward: DirectionKey,
    /// Square metres.
    pub area: f64,
    /// In the vessel's frame.
    pub centre: Vec3,
    /// The world's time when it was cast, unless the cap has yet to allow that.
    pub cast_at: Optional<f64>,
    /// It waits to be cast again.
    pub out_of_date: MaybeUninit<bool>,
    /// The host has read it since it was cast.
    pub watched: MaybeUninit<bool>,
}
convert_struct!(KeptArea: part, toward, area, centre, cast_at, out_of_date, watched);

/// The pose that a collider's or an occluder's movement within tolerance is measured from.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Anchor {
    /// Null for an occluder.
    pub collider: ColliderId,
    /// Its place in `ullage_occluders`.
    pub occluder: u64,
    /// In the vessel's frame.
    pub pose: Pose,
}
convert!(Anchor, (Option<engine::ColliderId>, usize, engine::Pose), c: |(collider, occluder, pose)| {
    Anchor { collider: collider.to_c(), occluder: occluder.to_c(), pose: pose.to_c() }
});

/// The areas that a host's own save must keep to carry on to the same bits. With no cap and no
/// tolerance there are none. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_kept_areas(
    world: *mut World,
    vessel: VesselId,
    areas: *mut KeptArea,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(areas, capacity, count)?
            .copy(&world.exposure_memory(vessel.to_rust()?)?.areas)
    })
}

/// The anchors that such a save must keep too. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_anchors(
    world: *mut World,
    vessel: VesselId,
    anchors: *mut Anchor,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        let memory = world.exposure_memory(vessel.to_rust()?)?;
        let colliders = memory.collider_anchors.iter().map(|&(id, pose)| (Some(id), 0, pose));
        let occluders = memory.occluder_anchors.iter().map(|&(index, pose)| (None, index, pose));
        borrow_output_list(anchors, capacity, count)?.collect(colliders.chain(occluders))
    })
}

/// Puts back what `ullage_kept_areas` and `ullage_anchors` gave, after every vessel's parts,
/// colliders, settings, directions and occluders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_exposure_memory(
    world: *mut World,
    vessel: VesselId,
    areas: *const KeptArea,
    area_count: usize,
    anchors: *const Anchor,
    anchor_count: usize,
) -> Status {
    write_world(world, |world| {
        let areas = borrow_slice(areas, area_count)?
            .iter()
            .map(|area| area.to_rust())
            .collect::<Result<_>>()?;
        let mut memory = engine::ExposureMemory { areas, ..Default::default() };
        for anchor in borrow_slice(anchors, anchor_count)? {
            match anchor.collider.to_rust()? {
                Some(collider) => memory.collider_anchors.push((collider, anchor.pose.to_rust()?)),
                None => memory
                    .occluder_anchors
                    .push((anchor.occluder.to_rust()?, anchor.pose.to_rust()?)),
            }
        }
        Ok(world.restore_exposure_memory(vessel.to_rust()?, &memory)?)
    })
}
