//! Worlds: their life, clock, memory and snapshots.

use crate::jobs::JobState;
use crate::prelude::*;
use std::ffi::c_void;
use std::sync::{Arc, RwLock};
use ullage_formats::Scenario;

/// Any number of vessels, and everything that they need.
pub struct World {
    /// Only ever tried, so that calls which overlap are refused and never race.
    pub(crate) state: RwLock<State>,
    pub(crate) jobs: Arc<JobState>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) scenario: Scenario,
    pub(crate) scratch: bumpalo::Bump,
    // Lists from calls that cannot be repeated, or only at a cost, if a buffer turns out short.
    pub(crate) removed: engine::Removed,
    pub(crate) resource_forecasts: Vec<engine::ResourceForecast>,
    pub(crate) request_forecasts: Vec<engine::RequestForecast>,
}

impl World {
    pub(crate) fn from_scenario(scenario: Scenario) -> Self {
        Self { state: RwLock::new(State { scenario, ..State::default() }), jobs: Arc::default() }
    }
}

/// Makes an empty world with a tick of 0.02 s, on one thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_world_create(created: *mut *mut World) -> Status {
    create_object(created, || Ok(World::from_scenario(Scenario::default())))
}

/// Frees a world. Its pointer must not be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_world_destroy(world: *mut World) -> Status {
    destroy_object(world, "the world", |world| {
        check_lock(world.state.try_write(), "the world").map(drop)
    })
}

/// Compiles what edits have outdated, so that ticks allocate nothing until the next change of
/// structure. Ticks and queries do so by themselves; this only chooses the moment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_prepare(world: *mut World) -> Status {
    write_world(world, |world| Ok(world.prepare()?))
}

/// Advances every vessel by one tick. On a prepared world it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_tick(world: *mut World) -> Status {
    write_world(world, |world| Ok(world.tick()?))
}

/// One of the things that a tick does, in the order that it does them.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum TickStep {
    /// Scheduled stagings and dockings.
    Events,
    /// The casts that commands need.
    Exposure,
    /// One vessel's requests, or the flow and pipes of all vessels where threads share them.
    Flow,
    /// One vessel's pipes.
    Pipes,
}
convert_enum!(TickStep, engine::TickStep, "a step": Events, Exposure, Flow, Pipes);

/// A host's profiler. It must not throw or jump out.
pub type Observer = Option<unsafe extern "C" fn(context: *mut c_void, step: MaybeUninit<TickStep>)>;

/// As `ullage_tick`, and calls the observer on the calling thread as each step ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_tick_observed(
    world: *mut World,
    observer: Observer,
    context: *mut c_void,
) -> Status {
    write_world(world, |world| {
        let observer =
            observer.ok_or(FfiError::Other(Status::BadPointer, "the observer", "is null"))?;
        Ok(world.tick_observed(|step| observer(context, step.to_c()))?)
    })
}

/// A world's time, counted in ticks so that it does not drift.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Clock {
    /// Seconds in one tick.
    pub tick: f64,
    /// Ticks run so far.
    pub ticks: u64,
    /// The time less `ticks * tick`: 0 unless the tick's length has changed.
    pub offset: f64,
    /// Seconds short of a whole tick that the last warp left for the next.
    pub carry: f64,
}
convert_struct!(Clock: tick, ticks, offset, carry);

/// Seconds since the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_time(world: *const World, seconds: *mut f64) -> Status {
    read_with_result(world, seconds, |world| Ok(world.time()))
}

/// The tick's length and how many have run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_clock(world: *const World, clock: *mut Clock) -> Status {
    read_with_result(world, clock, |world| Ok(world.clock()))
}

/// Sets the whole clock, as when loading a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_clock(world: *mut World, clock: *const Clock) -> Status {
    write_world(world, |world| Ok(world.set_clock(read_value(clock)?)?))
}

/// Sets the seconds in a tick from now on. It may change on every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_tick_length(world: *mut World, seconds: f64) -> Status {
    write_world(world, |world| Ok(world.set_tick_length(seconds)?))
}

/// What a world's arena holds, in bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Memory {
    /// Taken from the system, until the world is destroyed.
    pub reserved: u64,
    /// Held by columns now.
    pub in_use: u64,
    /// The most that `reserved` may become.
    pub ceiling: Optional<u64>,
}
convert_struct!(out Memory: reserved, in_use, ceiling);

/// What the arena holds. Scratch, events, meshes, names and about 17 kB a vessel are outside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_memory(world: *const World, memory: *mut Memory) -> Status {
    read_with_result(world, memory, |world| Ok(world.memory()))
}

/// Takes memory from the system now, for the arena to grow into.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_reserve_memory(world: *mut World, bytes: u64) -> Status {
    write_world(world, |world| Ok(world.reserve_memory(bytes.to_rust()?)?))
}

/// Refuses any addition, staging or docking that, with its compile, may grow the arena past a
/// ceiling, if one is set. The world then still ticks, saves and shrinks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_memory_ceiling(
    world: *mut World,
    bytes: Optional<u64>,
) -> Status {
    write_world(world, |world| bytes.to_rust().map(|bytes| world.set_memory_ceiling(bytes)))
}

/// A world's state at one moment, without its resources, names and thread settings.
pub struct Snapshot(RwLock<engine::Snapshot>);

/// Makes an empty snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_snapshot_create(created: *mut *mut Snapshot) -> Status {
    create_object(created, || Ok(Snapshot(RwLock::default())))
}

/// Frees a snapshot, before or after its world. Its pointer must not be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_snapshot_destroy(snapshot: *mut Snapshot) -> Status {
    destroy_object(snapshot, "the snapshot", |snapshot| {
        check_lock(snapshot.0.try_write(), "the snapshot").map(drop)
    })
}

/// Prepares the world and copies its state over a snapshot. It allocates nothing if the snapshot has
/// held as much before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_take_snapshot(
    world: *mut World,
    snapshot: *mut Snapshot,
) -> Status {
    write_world(world, |world| {
        let mut snapshot =
            check_lock(borrow_pointer(snapshot, "the snapshot")?.0.try_write(), "the snapshot")?;
        Ok(world.snapshot_into(&mut snapshot)?)
    })
}

/// Goes back to a snapshot of this world, without allocating. Handles that were valid then are valid
/// again, and those made since are stale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore(world: *mut World, snapshot: *const Snapshot) -> Status {
    write_world(world, |world| {
        let snapshot =
            check_lock(borrow_pointer(snapshot, "the snapshot")?.0.try_read(), "the snapshot")?;
        Ok(world.restore(&snapshot)?)
    })
}
