//! What happened during a tick, read as an array after it.

use crate::ids::{PartId, RequestId, ResourceId, VesselId};

/// Why a request got less than its full rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// What held a request back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limit {
    /// The scarcest resource, or that of the command whose total ran out.
    pub resource: ResourceId,
    /// What was wrong with it.
    pub cause: Cause,
}

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Seconds, at the start of the tick in which or before which it happened.
    pub time: f64,
    /// Where it happened.
    pub vessel: VesselId,
    /// What happened.
    pub kind: EventKind,
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    /// A request that nothing held back now gets less than its full rate.
    Starved {
        /// The request.
        request: RequestId,
        /// What holds it back.
        limit: Limit,
    },
    /// A lack of supply or room has kept a request's fraction at 0 for its `stop_delay`, whether or
    /// not it was short before. Being switched off or throttled is no stop.
    Stopped {
        /// The request.
        request: RequestId,
        /// What it lacks.
        limit: Limit,
    },
    /// A request that was held back runs at its full rate.
    Recovered {
        /// The request.
        request: RequestId,
    },
    /// A command has moved its total, and its request has turned inactive.
    TotalReached {
        /// The request.
        request: RequestId,
    },
    /// All of the vessel's unlocked containers of one resource and priority are now empty.
    TierEmpty {
        /// The resource.
        resource: ResourceId,
        /// The containers' priority.
        priority: i32,
    },
    /// All of the vessel's unlocked containers of one resource and priority are now full.
    TierFull {
        /// The resource.
        resource: ResourceId,
        /// The containers' priority.
        priority: i32,
    },
    /// A stage fired.
    Staged {
        /// Its number.
        stage: u16,
    },
    /// Some parts left, by staging, undocking or the loss of their parent.
    Split {
        /// The vessel that they now are.
        piece: VesselId,
    },
    /// Another vessel docked and is now part of this one.
    Merged {
        /// The vessel that docked.
        guest: VesselId,
    },
    /// A scheduled docking did not happen: its parts were in one vessel, or the whole would have
    /// passed a limit.
    NotDocked {
        /// The guest's part.
        part: PartId,
    },
    /// A scheduled undocking did not happen: its part was at no docking joint, or at several.
    NotUndocked {
        /// That part.
        part: PartId,
    },
}

/// How many events of calls made since the last tick are kept, in a world that is not ticking.
const KEPT_BETWEEN_TICKS: usize = 1024;

/// Output, not state: a snapshot keeps only the pending events.
#[derive(Default)]
pub(crate) struct EventLog {
    pub(crate) list: Vec<Event>,
    /// How many were in the list when the last tick ended.
    seen: usize,
    /// Some vessel that the workers ticked has events to collect.
    pub(crate) has_uncollected: bool,
}

impl EventLog {
    pub(crate) fn begin_tick(&mut self) {
        self.list.drain(..self.seen);
        self.seen = 0;
    }

    pub(crate) fn end_tick(&mut self) {
        self.seen = self.list.len();
    }

    pub(crate) fn begin_call(&mut self) {
        let excess = (self.list.len() - self.seen).saturating_sub(KEPT_BETWEEN_TICKS);
        self.list.drain(self.seen..self.seen + excess);
    }

    /// The events of calls that no tick has followed yet.
    pub(crate) fn get_pending(&self) -> &[Event] {
        &self.list[self.seen..]
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.seen = 0;
    }
}
