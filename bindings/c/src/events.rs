//! What happened in a tick or a warp.

use crate::prelude::*;
use crate::requests::Limit;

/// What happened. Each kind is one bit, so that they can be joined into a set.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum EventKind {
    /// `request` now gets less than its full rate, because of `limit`.
    Starved = 1,
    /// `request` runs at its full rate again.
    Recovered = 2,
    /// A command of `request` has moved its total.
    TotalReached = 4,
    /// All unlocked containers of `resource` and `priority` are now empty.
    TierEmpty = 8,
    /// All unlocked containers of `resource` and `priority` are now full.
    TierFull = 16,
    /// `stage` fired.
    Staged = 32,
    /// Some parts left, and are now the vessel `other`.
    Split = 64,
    /// The vessel `other` docked.
    Merged = 128,
    /// The scheduled docking of `part` did not happen: it was in the host's vessel already, or the
    /// whole would have passed a limit.
    NotDocked = 256,
    /// The scheduled undocking of `part` did not happen: it was at no docking joint, or at several.
    NotUndocked = 512,
    /// `limit` has kept the fraction of `request` at 0 for its `stop_delay`.
    Stopped = 1024,
}

/// Kinds of event, joined with `|`.
pub type EventKinds = u32;

convert!(EventKinds, engine::EventKinds, rust: |bits| {
    let unknown = FfiError::bad_number("a set of events", "values of EventKind", bits.into());
    engine::EventKinds::from_bits(bits).ok_or(unknown)?
});

/// Something that happened. The fields that its kind does not name are 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct VesselEvent {
    /// Seconds, at the start of the tick in which or before which it happened.
    pub time: f64,
    /// Where it happened.
    pub vessel: VesselId,
    pub kind: MaybeUninit<EventKind>,
    pub priority: i32,
    pub request: RequestId,
    pub other: VesselId,
    pub part: PartId,
    pub limit: Limit,
    pub resource: ResourceId,
    pub stage: u16,
}
convert!(VesselEvent, engine::Event, c: |engine::Event { time, vessel, kind }| {
    use engine::EventKind::*;
    let vessel = vessel.to_c();
    let with_kind = |kind| VesselEvent { time, vessel, kind: MaybeUninit::new(kind), ..Zeroable::zeroed() };
    let with_request = |kind, request: engine::RequestId| VesselEvent { request: request.to_c(), ..with_kind(kind) };
    let with_tier = |kind, resource: engine::ResourceId, priority| {
        VesselEvent { resource: resource.to_c(), priority, ..with_kind(kind) }
    };
    match kind {
        Starved { request, limit } => {
            VesselEvent { limit: limit.to_c(), ..with_request(EventKind::Starved, request) }
        }
        Stopped { request, limit } => {
            VesselEvent { limit: limit.to_c(), ..with_request(EventKind::Stopped, request) }
        }
        Recovered { request } => with_request(EventKind::Recovered, request),
        TotalReached { request } => with_request(EventKind::TotalReached, request),
        TierEmpty { resource, priority } => with_tier(EventKind::TierEmpty, resource, priority),
        TierFull { resource, priority } => with_tier(EventKind::TierFull, resource, priority),
        Staged { stage } => VesselEvent { stage, ..with_kind(EventKind::Staged) },
        Split { piece } => VesselEvent { other: piece.to_c(), ..with_kind(EventKind::Split) },
        Merged { guest } => VesselEvent { other: guest.to_c(), ..with_kind(EventKind::Merged) },
        NotDocked { part } => VesselEvent { part: part.to_c(), ..with_kind(EventKind::NotDocked) },
        NotUndocked { part } => VesselEvent { part: part.to_c(), ..with_kind(EventKind::NotUndocked) },
    }
});

/// What happened in the last tick or warp, in order, with the stagings, splits and merges made by
/// calls just before it and since. So a call's events are listed at once, and again after the next
/// tick: read the list once after each tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_events(
    world: *const World,
    events: *mut VesselEvent,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| borrow_output_list(events, capacity, count)?.copy(world.events()))
}
