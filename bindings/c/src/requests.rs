//! Requests, their commands, and how they fared.

use crate::prelude::*;
use crate::resources::FlowMode;

/// A request to add.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RequestDef {
    /// Whether it runs.
    pub active: MaybeUninit<bool>,
    /// The least fraction, from 0 to 1, at which it is accepted.
    pub minimum: f64,
    /// Higher runs first.
    pub priority: f64,
    /// Specific impulse in seconds, which makes it an engine.
    pub isp: Optional<f64>,
    /// It does not run until this stage fires, which also makes it active.
    pub ignition_stage: Optional<u16>,
    /// The host's key, for `ullage_request_by_key`. One part has each key once.
    pub key: Optional<u64>,
    /// Its place in the order of creation. Unless set, as by a save, it comes last.
    pub order: Optional<u64>,
    /// The host's own.
    pub user_data: u64,
    /// From 0 to 1. It scales all the request's rates, and the power of the pumps that it drives.
    pub throttle: f64,
    /// Set by the constructors. Leave it.
    /// Seconds for which a shortage has to keep its fraction at 0 before it raises `Stopped`.
    pub stop_delay: f64,
    pub seal: u32,
}
convert_struct!(sealed RequestDef: stop_delay, active, throttle, minimum, priority, isp, ignition_stage, key, order, user_data);

/// An active request with no minimum.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_request_def_default() -> RequestDef {
    engine::RequestDef::default().to_c()
}

/// What a command does with its resource.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Verb {
    /// Takes it from containers.
    Consume,
    /// Puts it in containers, and is held back when they are full.
    Produce,
    /// Puts it in containers, and throws away what does not fit.
    ProduceAndVent,
}
convert_enum!(Verb, engine::Verb, "a command's verb": Consume, Produce, ProduceAndVent);

/// One resource or recipe that a request consumes or produces.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Command {
    /// A resource or a recipe.
    pub resource: ResourceId,
    pub verb: MaybeUninit<Verb>,
    /// Units per second.
    pub rate: f64,
    /// Replaces the flow mode of the resource, or of all the recipe's ingredients.
    pub flow: Optional<MaybeUninit<FlowMode>>,
    /// The most units to move in all, after which the request turns inactive.
    pub total: Optional<f64>,
    /// Multiplies the rate by the square metres that the part shows that way.
    pub per_area_toward: Optional<DirectionKey>,
    /// What it consumes, such as intake air, adds no thrust and limits no delta-v forecast.
    pub ignore_for_isp: MaybeUninit<bool>,
}
convert!(
    Command,
    engine::Command<'static>,
    rust: |command| engine::Command {
        resource: command.resource.to_rust()?,
        verb: command.verb.to_rust()?,
        rate: command.rate,
        flow: command.flow.to_rust()?,
        total: command.total.to_rust()?,
        per_area_toward: command.per_area_toward.to_rust()?,
        ignore_for_isp: command.ignore_for_isp.to_rust()?,
        ingredients: &[],
    },
    c: |command| Command {
        resource: command.resource.to_c(),
        verb: command.verb.to_c(),
        rate: command.rate,
        flow: command.flow.to_c(),
        total: command.total.to_c(),
        per_area_toward: command.per_area_toward.to_c(),
        ignore_for_isp: command.ignore_for_isp.to_c(),
    },
);

/// Takes `rate` units per second.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_command_consume(resource: ResourceId, rate: f64) -> Command {
    Command { resource, rate, ..engine::Command::default().to_c() }
}

/// Makes `rate` units per second.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_command_produce(resource: ResourceId, rate: f64) -> Command {
    Command { verb: engine::Verb::Produce.to_c(), ..ullage_command_consume(resource, rate) }
}

/// A change to one ingredient of one command's recipe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct IngredientOverride {
    /// The command's place in its request, from 0.
    pub command: u32,
    /// An ingredient of its recipe.
    pub resource: ResourceId,
    /// Replaces the ingredient's share.
    pub share: Optional<f64>,
    /// Replaces its flow mode, and the command's.
    pub flow: Optional<MaybeUninit<FlowMode>>,
}
convert!(
    IngredientOverride,
    engine::IngredientOverride,
    rust: |IngredientOverride { resource, share, flow, .. }| {
        engine::IngredientOverride { resource: resource.to_rust()?, share: share.to_rust()?, flow: flow.to_rust()? }
    },
);
convert!(IngredientOverride, (usize, engine::IngredientOverride), c: |(command, change)| IngredientOverride {
    command: command as u32,
    resource: change.resource.to_c(),
    share: change.share.to_c(),
    flow: change.flow.to_c(),
});

/// Why a request got less than its full rate.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Cause {
    /// The containers that it reaches hold too little.
    NoneLeft = 1,
    /// The containers that it reaches have too little room.
    NoRoom,
    /// It reaches no unlocked container of the resource.
    NoneReachable,
    /// A command's total ran out.
    Total,
}
convert_enum!(Cause, engine::Cause, "a cause": NoneLeft, NoRoom, NoneReachable, Total);

/// What held a request back.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Limit {
    /// The scarcest resource, or that of the command whose total ran out.
    pub resource: ResourceId,
    pub cause: MaybeUninit<Cause>,
}
convert_struct!(Limit: resource, cause);

/// How a request fared in the last tick, and so far.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RequestStatus {
    /// Whether it ran and met its minimum.
    pub accepted: MaybeUninit<bool>,
    /// The share of its full rate that it got, from 0 to 1.
    pub fraction: f64,
    /// What held it back, if anything did.
    pub limit: Optional<Limit>,
    /// Seconds of full-rate service in all.
    pub served: f64,
    /// Units thrown away in all.
    pub vented: f64,
    /// Whether it has raised `Stopped` and not run since.
    pub stopped: MaybeUninit<bool>,
    /// Seconds for which a shortage has kept its fraction at 0, until it has `stopped`; then 0.
    pub stalled_seconds: f64,
}
convert_struct!(RequestStatus: accepted, fraction, limit, served, vented, stopped, stalled_seconds);

/// Gives a part a request with these commands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_request(
    world: *mut World,
    part: PartId,
    def: *const RequestDef,
    commands: *const Command,
    command_count: usize,
    request: *mut RequestId,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        store_result(request, || {
            let commands = read_slice(scratch, commands, command_count)?;
            Ok(world.add_request(part.to_rust()?, &read_value(def)?, commands)?)
        })
    })
}

/// A part's request with that key, or the null handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_find_request(
    world: *const World,
    part: PartId,
    key: u64,
    request: *mut RequestId,
) -> Status {
    read_with_result(world, request, |world| Ok(world.find_request(part.to_rust()?, key)?))
}

/// A part's request with that key. If it has none, it gets an active one with no commands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request_by_key(
    world: *mut World,
    part: PartId,
    key: u64,
    request: *mut RequestId,
) -> Status {
    write_with_result(world, request, |world| Ok(world.request_by_key(part.to_rust()?, key)?))
}

/// Removes a request, and hands back its definition. A pump that it powered has no power.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_request(
    world: *mut World,
    request: RequestId,
    def: *mut RequestDef,
) -> Status {
    write_with_result(world, def, |world| Ok(world.remove_request(request.to_rust()?)?))
}

/// A request's settings as they are now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request(
    world: *const World,
    request: RequestId,
    def: *mut RequestDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.request(request.to_rust()?)?))
}

/// The part that a request belongs to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request_part(
    world: *const World,
    request: RequestId,
    part: *mut PartId,
) -> Status {
    read_with_result(world, part, |world| Ok(world.request_part(request.to_rust()?)?))
}

/// A vessel's requests in order of creation, which is the order of every column by request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_requests(
    world: *mut World,
    vessel: VesselId,
    requests: *mut RequestId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(requests, capacity, count)?.copy(world.requests(vessel.to_rust()?)?)
    })
}

/// Switches a request on or off, in place. One that waits for a stage goes on waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_active(
    world: *mut World,
    request: RequestId,
    active: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| Ok(world.set_active(request.to_rust()?, active.to_rust()?)?))
}

/// Has a request wait for a stage, or stop waiting, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_ignition_stage(
    world: *mut World,
    request: RequestId,
    stage: Optional<u16>,
) -> Status {
    write_world(world, |world| Ok(world.set_ignition_stage(request.to_rust()?, stage.to_rust()?)?))
}

/// Sets the least fraction at which a request is accepted, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_minimum(
    world: *mut World,
    request: RequestId,
    minimum: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_minimum(request.to_rust()?, minimum)?))
}

/// Sets a request's throttle from 0 to 1, in place. It scales all the request's rates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_throttle(
    world: *mut World,
    request: RequestId,
    throttle: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_throttle(request.to_rust()?, throttle)?))
}

/// Sets a request's `stop_delay` in seconds, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_stop_delay(
    world: *mut World,
    request: RequestId,
    seconds: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_stop_delay(request.to_rust()?, seconds)?))
}

/// Sets which requests run before others: higher first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_request_priority(
    world: *mut World,
    request: RequestId,
    priority: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_request_priority(request.to_rust()?, priority)?))
}

/// Sets an engine's specific impulse in seconds, in place. Without one it is no engine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_isp(
    world: *mut World,
    request: RequestId,
    isp: Optional<f64>,
) -> Status {
    write_world(world, |world| Ok(world.set_isp(request.to_rust()?, isp.to_rust()?)?))
}

/// Replaces a request's commands. If only rates and totals differ, that is done in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_commands(
    world: *mut World,
    request: RequestId,
    commands: *const Command,
    command_count: usize,
) -> Status {
    ullage_set_commands_with_overrides(world, request, commands, command_count, std::ptr::null(), 0)
}

/// As `ullage_set_commands`, with changes to their recipes, which must be in order of command.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_commands_with_overrides(
    world: *mut World,
    request: RequestId,
    commands: *const Command,
    command_count: usize,
    overrides: *const IngredientOverride,
    override_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let commands: &mut [engine::Command] =
            scratch.alloc_slice_copy(read_slice(scratch, commands, command_count)?);
        let mut remaining = borrow_slice(overrides, override_count)?;
        for (index, command) in (0..).zip(commands.iter_mut()) {
            let own_count = remaining.iter().take_while(|change| change.command == index).count();
            command.ingredients = read_slice(scratch, remaining.as_ptr(), own_count)?;
            remaining = &remaining[own_count..];
        }
        if !remaining.is_empty() {
            let rule = "overrides must name commands of the list, in order";
            return Err(engine::Error::Invalid(rule).into());
        }
        Ok(world.set_commands(request.to_rust()?, commands)?)
    })
}

/// A request's commands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_commands(
    world: *const World,
    request: RequestId,
    commands: *mut Command,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(commands, capacity, count)?.collect(world.commands(request.to_rust()?)?)
    })
}

/// The changes that one of a request's commands, counted from 0, makes to its recipe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_ingredient_overrides(
    world: *const World,
    request: RequestId,
    command: usize,
    overrides: *mut IngredientOverride,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        let changes = world.ingredient_overrides(request.to_rust()?, command)?;
        borrow_output_list(overrides, capacity, count)?
            .collect(changes.map(|change| (command, change)))
    })
}

/// Sets the rate of one of a request's commands, counted from 0, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_rate(
    world: *mut World,
    request: RequestId,
    command: usize,
    rate: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_rate(request.to_rust()?, command, rate)?))
}

/// The rate of every command of a vessel, by request in the order of `ullage_requests`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_rates(
    world: *mut World,
    vessel: VesselId,
    rates: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(rates, capacity, count)?.copy(world.rates(vessel.to_rust()?)?)
    })
}

/// Sets the rate of every command of a vessel in place, in the order of `ullage_read_rates`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_rates(
    world: *mut World,
    vessel: VesselId,
    rates: *const f64,
    rate_count: usize,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_rates(vessel.to_rust()?, borrow_slice(rates, rate_count)?)?)
    })
}

/// The units that a command has still to move, if it has a total.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_total_left(
    world: *const World,
    request: RequestId,
    command: usize,
    units: *mut Optional<f64>,
) -> Status {
    read_with_result(world, units, |world| Ok(world.total_left(request.to_rust()?, command)?))
}

/// Sets the units that a command with a total has still to move, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_total_left(
    world: *mut World,
    request: RequestId,
    command: usize,
    units: f64,
) -> Status {
    write_world(world, |world| Ok(world.set_total_left(request.to_rust()?, command, units)?))
}

/// How a request fared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request_status(
    world: *const World,
    request: RequestId,
    status: *mut RequestStatus,
) -> Status {
    read_with_result(world, status, |world| Ok(world.status(request.to_rust()?)?))
}

/// Sets how a request has fared, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_request_status(
    world: *mut World,
    request: RequestId,
    status: *const RequestStatus,
) -> Status {
    write_world(world, |world| Ok(world.restore_status(request.to_rust()?, &read_value(status)?)?))
}

/// Every request's fraction of the last tick, in the order of `ullage_requests`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_fractions(
    world: *mut World,
    vessel: VesselId,
    fractions: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(fractions, capacity, count)?.copy(world.fractions(vessel.to_rust()?)?)
    })
}

/// Every request's seconds of full-rate service, in the order of `ullage_requests`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_served(
    world: *mut World,
    vessel: VesselId,
    served: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(served, capacity, count)?.copy(world.served(vessel.to_rust()?)?)
    })
}

/// Whether each request was accepted in the last tick, in the order of `ullage_requests`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_accepted(
    world: *mut World,
    vessel: VesselId,
    accepted: *mut bool,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let vessel = vessel.to_rust()?;
        borrow_output_list(accepted, capacity, count)?.convert(
            scratch,
            world.requests(vessel)?.len(),
            false,
            |column| world.read_accepted(vessel, column),
        )
    })
}
