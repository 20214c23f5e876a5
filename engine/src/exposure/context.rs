//! What a cast borrows from outside one vessel's exposure.

use super::Exposure;
use crate::jobs::Workers;
use crate::model::Parts;
use crate::raycast::Mesh;
use crate::storage::{Arena, Directory, state};

/// What casting for a vessel reads from the rest of the world.
#[derive(Clone, Copy)]
pub(crate) struct CastContext<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) directory: &'a Directory,
    pub(crate) meshes: &'a [Mesh],
    /// Seconds.
    pub(crate) time: f64,
    pub(crate) ticks: u64,
}

state! {
    /// Counts a world's casts, and enforces the cap on those of one tick.
    pub(crate) struct CastCounter {
        is_capped: bool,
        /// Of the cap, until the next tick.
        remaining: u32,
        total: u64,
    }
}

impl CastCounter {
    /// Starts a new allowance of `cap` casts, or an unlimited one.
    #[inline]
    pub(crate) fn reset_cap(&mut self, cap: Option<u32>) {
        (self.is_capped, self.remaining) = (cap.is_some(), cap.unwrap_or(0));
    }

    /// `None` if there is no cap.
    pub(crate) fn get_remaining(&self) -> Option<u32> {
        self.is_capped.then_some(self.remaining)
    }

    pub(crate) fn set_remaining(&mut self, cast_count: u32) {
        self.remaining = cast_count;
    }

    /// How many more casts the cap allows.
    pub(crate) fn get_allowance(&self) -> u64 {
        self.get_remaining().map_or(u64::MAX, u64::from)
    }

    pub(crate) fn get_total(&self) -> u64 {
        self.total
    }

    /// Counts casts to which the cap does not apply.
    pub(crate) fn add_uncapped(&mut self, cast_count: u64) {
        self.total += cast_count;
    }

    /// Counts casts against the cap.
    pub(crate) fn add_capped(&mut self, cast_count: u64) {
        self.total += cast_count;
        self.remaining = u64::from(self.remaining).saturating_sub(cast_count) as u32;
    }

    /// Counts one cast against the cap, if it allows one.
    pub(super) fn try_acquire(&mut self) -> bool {
        let is_allowed = self.get_allowance() > 0;
        self.add_capped(is_allowed.into());
        is_allowed
    }
}

/// One compiled vessel with up-to-date occluders, borrowed for a read that may cast.
pub(crate) struct Lookup<'a> {
    pub(crate) exposure: &'a mut Exposure,
    pub(crate) parts: &'a Parts,
    pub(crate) vessel_index: usize,
    pub(crate) context: CastContext<'a>,
    pub(crate) workers: &'a Workers,
    pub(crate) counter: &'a mut CastCounter,
}
