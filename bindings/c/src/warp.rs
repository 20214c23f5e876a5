//! Time warp and forecasts.

use crate::events::{EventKinds, VesselEvent};
use crate::prelude::*;
use crate::requests::Limit;

/// Reasons for a warp to end early.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WarpOptions {
    /// The call costs about this many busy ticks at most. It always makes one tick.
    pub max_work: Optional<u64>,
    /// The call ends after the first tick that raises one of these.
    pub stop_at: EventKinds,
}
convert!(WarpOptions, engine::WarpOptions, rust: |options| {
    engine::WarpOptions { max_work: options.max_work.to_rust()?, stop_at: options.stop_at.to_rust()? }
});

/// No reason to end early.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_warp_options_default() -> WarpOptions {
    WarpOptions::zeroed()
}

/// How far a warp got.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Warped {
    /// Ticks advanced.
    pub ticks: u64,
    /// Ticks asked for and not advanced. Pass them to `ullage_warp_ticks` to go on.
    pub ticks_left: u64,
    /// What it cost, in the units of `max_work`.
    pub work: u64,
    /// The first event of a kind in `stop_at`, if there was one.
    pub stopped_by: Optional<VesselEvent>,
}
convert_struct!(out Warped: ticks, ticks_left, work, stopped_by);

/// Advances to the state that single ticks would reach. What falls short of a whole tick is carried
/// to the next call. On a prepared world it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_warp(
    world: *mut World,
    seconds: f64,
    options: *const WarpOptions,
    warped: *mut Warped,
) -> Status {
    write_with_result(world, warped, |world| Ok(world.warp(seconds, &read_value(options)?)?))
}

/// As `ullage_warp`, by a number of ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_warp_ticks(
    world: *mut World,
    ticks: u64,
    options: *const WarpOptions,
    warped: *mut Warped,
) -> Status {
    write_with_result(world, warped, |world| Ok(world.warp_ticks(ticks, &read_value(options)?)?))
}

/// The scope of `requests`, or if there are none of `vessel`, or if that is null of all events.
fn to_stop_scope<'a>(
    world: &engine::World,
    vessel: VesselId,
    requests: &'a [engine::RequestId],
) -> Result<engine::StopScope<'a>> {
    let vessel: Option<engine::VesselId> = vessel.to_rust()?;
    vessel.map(|vessel| world.vessel(vessel)).transpose()?;
    Ok(match (vessel, requests) {
        (None, []) => engine::StopScope::All,
        (Some(vessel), []) => engine::StopScope::Vessel(vessel),
        _ => engine::StopScope::Requests(requests),
    })
}

/// As `ullage_warp`, but only the events of `requests` can end it or, if there are none, only those
/// of `optional_vessel`. If that is the null handle too, every event can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_warp_scoped(
    world: *mut World,
    seconds: f64,
    options: *const WarpOptions,
    optional_vessel: VesselId,
    requests: *const RequestId,
    request_count: usize,
    warped: *mut Warped,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        store_result(warped, || {
            let requests = read_slice(scratch, requests, request_count)?;
            let scope = to_stop_scope(world, optional_vessel, requests)?;
            Ok(world.warp_scoped(seconds, &read_value(options)?, scope)?)
        })
    })
}

/// As `ullage_warp_scoped`, by a number of ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_warp_ticks_scoped(
    world: *mut World,
    ticks: u64,
    options: *const WarpOptions,
    optional_vessel: VesselId,
    requests: *const RequestId,
    request_count: usize,
    warped: *mut Warped,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        store_result(warped, || {
            let requests = read_slice(scratch, requests, request_count)?;
            let scope = to_stop_scope(world, optional_vessel, requests)?;
            Ok(world.warp_ticks_scoped(ticks, &read_value(options)?, scope)?)
        })
    })
}

/// When a vessel's stock of a resource will run out or fill up, within the forecast's horizon.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ResourceForecast {
    pub resource: ResourceId,
    /// Seconds from now.
    pub empty_in: Optional<f64>,
    /// Seconds from now.
    pub full_in: Optional<f64>,
}
convert_struct!(out ResourceForecast: resource, empty_in, full_in);

/// When a request will first get less than its full rate, and when it will stop.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RequestForecast {
    pub request: RequestId,
    /// Seconds from now.
    pub starves_in: f64,
    /// What will hold it back.
    pub limit: Limit,
    /// Seconds until the first run of zeros that raises `Stopped` begins.
    pub stops_in: Optional<f64>,
    /// What it lacks then.
    pub stop_limit: Optional<Limit>,
}
convert_struct!(out RequestForecast: request, starves_in, limit, stops_in, stop_limit);

/// Looks up to `horizon` seconds ahead for a vessel, changing nothing, and gives how far it looked.
/// `ullage_resource_forecasts` and `ullage_request_forecasts` list what it saw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_forecast(
    world: *mut World,
    vessel: VesselId,
    horizon: f64,
    seconds: *mut f64,
) -> Status {
    write_state(world, |state| {
        store_result(seconds, || {
            let forecast = state.scenario.world.forecast(vessel.to_rust()?, horizon)?;
            forecast.resources.clone_into(&mut state.resource_forecasts);
            forecast.requests.clone_into(&mut state.request_forecasts);
            Ok(forecast.seconds)
        })
    })
}

/// The resources of the last forecast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_resource_forecasts(
    world: *const World,
    forecasts: *mut ResourceForecast,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |state| {
        borrow_output_list(forecasts, capacity, count)?.copy(&state.resource_forecasts)
    })
}

/// The requests that starve in the last forecast, soonest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request_forecasts(
    world: *const World,
    forecasts: *mut RequestForecast,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |state| {
        borrow_output_list(forecasts, capacity, count)?.copy(&state.request_forecasts)
    })
}
