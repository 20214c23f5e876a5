//! What a host asks of one warp, and what it learns.

use crate::ids::{RequestId, VesselId};
use crate::model::{Event, EventKinds};

/// Reasons for a warp to end early. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WarpOptions {
    /// The call costs about as much as this many busy ticks of the world, at most. It always
    /// advances by at least one tick, and the next call goes on from what it has measured.
    pub max_work: Option<u64>,
    /// The call ends after the first tick that raises an event of one of these kinds.
    pub stop_at: EventKinds,
}

/// Whose events [`WarpOptions::stop_at`] applies to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum StopScope<'a> {
    /// Every vessel's.
    #[default]
    All,
    /// This vessel's or, while it is docked as a guest, its host's.
    Vessel(VesselId),
    /// These requests', in whichever vessel they are by then. No event of a tier or of staging counts.
    Requests(&'a [RequestId]),
}

/// How far a warp got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Warped {
    /// Ticks advanced.
    pub ticks: u64,
    /// Ticks asked for and not advanced. Pass them to [`World::warp_ticks`](crate::World::warp_ticks)
    /// to go on.
    pub ticks_left: u64,
    /// What it cost, in the units of [`WarpOptions::max_work`].
    pub work: u64,
    /// The first event of a kind in [`WarpOptions::stop_at`], if there was one.
    pub stopped_by: Option<Event>,
}
