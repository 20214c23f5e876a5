//! Engines, their thrust, stage policies and delta-v.

use crate::prelude::*;

/// The most points in an isp curve.
pub const ULLAGE_MAX_ISP_POINTS: usize = 16;
const _: () = assert!(ULLAGE_MAX_ISP_POINTS == engine::MAX_ISP_POINTS);

/// One point of an engine's isp curve.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct IspPoint {
    /// Ambient pressure in atmospheres.
    pub pressure: f64,
    /// Specific impulse in seconds.
    pub isp: f64,
}
convert_struct!(IspPoint: pressure, isp);

/// The thrust of one engine or of a vessel, in the vessel's frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Thrust {
    /// Newtons.
    pub force: Vec3,
    /// Newton-metres about the frame's origin, with each force at its part's position.
    pub torque: Vec3,
}
convert_struct!(out Thrust: force, torque);

/// Sets the direction of an engine's thrust in its part's frame, which is +y unless set. A length
/// below 1 scales the thrust, and a length above 1 counts as 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_thrust_direction(
    world: *mut World,
    request: RequestId,
    direction: Vec3,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_thrust_direction(request.to_rust()?, direction.to_rust()?)?)
    })
}

/// The direction of an engine's thrust in its part's frame, as it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_thrust_direction(
    world: *const World,
    request: RequestId,
    direction: *mut Vec3,
) -> Status {
    read_with_result(world, direction, |world| Ok(world.get_thrust_direction(request.to_rust()?)?))
}

/// Makes a request an engine whose isp follows the ambient pressure: linear between the points, which
/// go by rising pressure, and constant past the ends. `ullage_set_isp` removes the curve.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_isp_curve(
    world: *mut World,
    request: RequestId,
    points: *const IspPoint,
    point_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        Ok(world.set_isp_curve(request.to_rust()?, read_slice(scratch, points, point_count)?)?)
    })
}

/// An engine's isp curve, which is empty if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_isp_curve(
    world: *const World,
    request: RequestId,
    points: *mut IspPoint,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(points, capacity, count)?.copy(world.get_isp_curve(request.to_rust()?)?)
    })
}

/// An engine's thrust at an ambient pressure in atmospheres, from its fraction in the last tick and
/// its present throttle and rates. It is zero for a request that is no engine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_compute_thrust(
    world: *mut World,
    request: RequestId,
    pressure: f64,
    thrust: *mut Thrust,
) -> Status {
    write_with_result(
        world,
        thrust,
        |world| Ok(world.compute_thrust(request.to_rust()?, pressure)?),
    )
}

/// The sum of `ullage_compute_thrust` over a vessel's engines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_compute_vessel_thrust(
    world: *mut World,
    vessel: VesselId,
    pressure: f64,
    thrust: *mut Thrust,
) -> Status {
    write_with_result(world, thrust, |world| {
        Ok(world.compute_vessel_thrust(vessel.to_rust()?, pressure)?)
    })
}

/// `ullage_compute_thrust` for every request, in the order of `ullage_requests`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_thrusts(
    world: *mut World,
    vessel: VesselId,
    pressure: f64,
    thrusts: *mut Thrust,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let vessel = vessel.to_rust()?;
        borrow_output_list(thrusts, capacity, count)?.convert(
            scratch,
            world.requests(vessel)?.len(),
            engine::Thrust::default(),
            |column| world.read_thrusts(vessel, pressure, column),
        )
    })
}

/// What fires a stage while an engine still burns. Any stage fires once nothing burns.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum StageTrigger {
    /// It fires as soon as what it drops is spent, unless that is a payload.
    Auto,
    /// Nothing: it waits until no engine burns.
    Burnout,
    /// It fires `seconds` after the stage before it.
    After,
}
convert_enum!(StageTrigger, StageTrigger, "a stage's trigger": Auto, Burnout, After);

/// When one stage fires, in a delta-v forecast and under auto-staging.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct StagePolicy {
    /// The stage. It is pending until it fires, even with nothing to cut or to ignite.
    pub stage: u16,
    pub trigger: MaybeUninit<StageTrigger>,
    /// The delay of the trigger `After`. The others ignore it.
    pub seconds: f64,
}
convert!(
    StagePolicy,
    engine::StagePolicy,
    rust: |policy| {
        let when = match policy.trigger.to_rust()? {
            StageTrigger::Auto => engine::StageTrigger::Auto,
            StageTrigger::Burnout => engine::StageTrigger::Burnout,
            StageTrigger::After => engine::StageTrigger::After(policy.seconds),
        };
        engine::StagePolicy { stage: policy.stage, when }
    },
    c: |policy| {
        let (trigger, seconds) = match policy.when {
            engine::StageTrigger::Auto => (StageTrigger::Auto, 0.0),
            engine::StageTrigger::Burnout => (StageTrigger::Burnout, 0.0),
            engine::StageTrigger::After(seconds) => (StageTrigger::After, seconds),
        };
        StagePolicy { stage: policy.stage, trigger: trigger.to_c(), seconds }
    },
);

/// Replaces a vessel's stage policies, which may be in any order. A stage that is not listed has the
/// trigger `Auto`. Firing a stage removes its policy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_stage_policies(
    world: *mut World,
    vessel: VesselId,
    policies: *const StagePolicy,
    policy_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let policies = read_slice(scratch, policies, policy_count)?;
        Ok(world.set_stage_policies(vessel.to_rust()?, policies)?)
    })
}

/// A vessel's stage policies, in firing order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_stage_policies(
    world: *const World,
    vessel: VesselId,
    policies: *mut StagePolicy,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(policies, capacity, count)?
            .collect(world.get_stage_policies(vessel.to_rust()?)?)
    })
}

/// A vessel's staging, apart from its policies.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct StagingState {
    /// Whether ticks fire its stages.
    pub auto_stage: MaybeUninit<bool>,
    /// The time from which the trigger `After` counts: that of its last stage, or else the time when
    /// auto-staging was switched on.
    pub staged_at: Optional<f64>,
}
convert_struct!(StagingState: auto_stage, staged_at);

/// Whether a vessel stages by itself, and when it last staged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_staging_state(
    world: *const World,
    vessel: VesselId,
    state: *mut StagingState,
) -> Status {
    read_with_result(world, state, |world| Ok(world.get_staging_state(vessel.to_rust()?)?))
}

/// Sets what `ullage_get_staging_state` gives, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_staging_state(
    world: *mut World,
    vessel: VesselId,
    state: *const StagingState,
) -> Status {
    write_world(world, |world| {
        Ok(world.restore_staging_state(vessel.to_rust()?, &read_value(state)?)?)
    })
}

/// Has each tick or warp fire the vessel's next stage when the staging rule says so. An engine counts
/// as burning while it has propellant, so a closed throttle fires nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_auto_stage(
    world: *mut World,
    vessel: VesselId,
    auto_stage: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| Ok(world.set_auto_stage(vessel.to_rust()?, auto_stage.to_rust()?)?))
}

/// The conditions of a delta-v forecast.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DeltaVOptions {
    /// The ambient pressure in atmospheres.
    pub pressure: f64,
    /// Metres per second squared, for thrust-to-weight ratios.
    pub gravity: f64,
    /// The part whose vessel is followed through the stages, or null for the root.
    pub follow: PartId,
    /// All that an engine consumes or produces limits it, and not only its propellants.
    pub limit_power: MaybeUninit<bool>,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}
convert_struct!(sealed DeltaVOptions: pressure, gravity, follow, limit_power);

/// In vacuum and standard gravity, following the root.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_delta_v_options_default() -> DeltaVOptions {
    engine::DeltaVOptions::default().to_c()
}

/// One stage of a delta-v forecast.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct StageBurn {
    pub stage: u32,
    /// From its firing to the next.
    pub seconds: f64,
    /// Kilograms.
    pub start_mass: f64,
    /// Kilograms.
    pub end_mass: f64,
    /// Newtons, at its start.
    pub thrust: f64,
    /// Metres per second.
    pub delta_v: f64,
    /// The thrust-to-weight ratio at its start.
    pub twr: f64,
    /// The highest thrust-to-weight ratio during it.
    pub max_twr: f64,
}
convert_struct!(out StageBurn: stage, seconds, start_mass, end_mass, thrust, delta_v, twr, max_twr);

/// Each stage's burn, in firing order. `endless` gets an engine that never stops, which cuts the
/// last stage short, or else the null handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_delta_v(
    world: *mut World,
    vessel: VesselId,
    endless: *mut RequestId,
    stages: *mut StageBurn,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_result(world, endless, |world| {
        let stages = borrow_output_list(stages, capacity, count)?;
        let forecast = world.delta_v(vessel.to_rust()?)?;
        stages.copy(forecast.stages).map(|()| forecast.endless)
    })
}

/// As `ullage_delta_v`, under other conditions than the default ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_compute_delta_v(
    world: *mut World,
    vessel: VesselId,
    options: *const DeltaVOptions,
    endless: *mut RequestId,
    stages: *mut StageBurn,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_result(world, endless, |world| {
        let stages = borrow_output_list(stages, capacity, count)?;
        let forecast = world.compute_delta_v(vessel.to_rust()?, &read_value(options)?)?;
        stages.copy(forecast.stages).map(|()| forecast.endless)
    })
}
