//! Scheduling casts across vessels: a tick's cap, the budget for tables, and occluders.
//!
//! It plans the work and says whether threads are worth waking. `simulation` enters the thread pool.

mod budget;
mod occluders;
mod tick;

/// What the crate exports.
pub(crate) mod public {
    pub use super::CastPolicy;
    pub use super::budget::Budget;
}

use crate::error::{Result, check_number, require};
use crate::exposure::{CastContext, CastCounter, Invalidation, Lookup};
use crate::ids::VesselId;
use crate::jobs::Workers;
use crate::storage::{Arena, Col, Directory, plain_state, state};
use crate::vessel::{Vessel, VesselSet};
use budget::TableQueue;
use tick::PendingVessels;

/// How a world distributes its casts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CastPolicy {
    /// The most casts that a tick and the look-ups up to the next tick make together, from 1 up. Commands'
    /// areas come first, the longest out of date before the others. Unless set, there is no cap and
    /// every answer is up to date.
    pub casts_per_tick: Option<u32>,
    /// The vessel whose table [`World::cast_ahead`](crate::World::cast_ahead) casts first.
    pub active_vessel: Option<VesselId>,
    /// The share of that budget, from 0 to 1, which is reserved for the other vessels, round-robin.
    pub others_share: f64,
}

impl Default for CastPolicy {
    fn default() -> Self {
        Self { casts_per_tick: None, active_vessel: None, others_share: 0.25 }
    }
}

plain_state!(CastPolicy);

impl CastPolicy {
    fn check(&self, directory: &Directory) -> Result<()> {
        let is_valid = (0.0..=1.0).contains(&self.others_share);
        check_number("the other vessels' share", self.others_share, is_valid, "from 0 to 1")?;
        require(self.casts_per_tick != Some(0), "a cap must allow at least 1 cast a tick")?;
        self.active_vessel.map(|vessel| directory.find(vessel)).transpose().map(drop)
    }
}

state! {
    /// The world's state of casting.
    pub(crate) struct CastScheduler {
        policy: CastPolicy,
        counter: CastCounter,
        pending: PendingVessels,
        /// The indices, in order, of the vessels that have had occluders.
        occluded_vessels: Col<u32>,
        /// One of those may be out of date with its occluders.
        have_occluders_moved: bool,
        tables: TableQueue,
    }
}

/// Where planned casts should run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Execution {
    /// There are none.
    Skip,
    Serial,
    Parallel,
}

/// The parts of a simulation that casting needs, borrowed together.
pub(crate) struct CastBorrows<'a> {
    pub(crate) context: CastContext<'a>,
    pub(crate) vessels: &'a mut VesselSet,
    pub(crate) workers: &'a mut Workers,
    pub(crate) scheduler: &'a mut CastScheduler,
}

impl CastScheduler {
    /// An active vessel that has been removed reads as `None`.
    pub(crate) fn get_policy(&self, directory: &Directory) -> CastPolicy {
        let active_vessel = self.policy.active_vessel.filter(|&id| directory.find(id).is_ok());
        CastPolicy { active_vessel, ..self.policy }
    }

    /// Refuses an invalid `policy`, and otherwise returns whether it sets a cap where none was.
    pub(crate) fn check_policy(&self, policy: &CastPolicy, directory: &Directory) -> Result<bool> {
        policy.check(directory)?;
        Ok(policy.casts_per_tick.is_some() && self.policy.casts_per_tick.is_none())
    }

    /// `policy` has been checked.
    pub(crate) fn set_policy(&mut self, policy: &CastPolicy) {
        if self.policy.casts_per_tick != policy.casts_per_tick {
            self.counter.reset_cap(policy.casts_per_tick);
        }
        self.policy = *policy;
    }

    pub(crate) fn get_counter(&self) -> &CastCounter {
        &self.counter
    }

    pub(crate) fn set_remaining_casts(&mut self, cast_count: u32) {
        self.counter.set_remaining(cast_count);
    }

    /// Queues the work that `invalidation` of the vessel at `index` calls for.
    #[inline]
    pub(crate) fn notify(&mut self, index: usize, vessel: &Vessel, invalidation: Invalidation) {
        if invalidation == Invalidation::Colliders {
            self.have_occluders_moved |= vessel.exposure.occludes_others();
        }
        if invalidation != Invalidation::None {
            self.pending.enqueue(index, vessel);
        }
    }

    /// Call it when the vessel at `index` has been compiled.
    pub(crate) fn register_compiled(
        &mut self,
        arena: &Arena,
        index: usize,
        vessel: &Vessel,
    ) -> Result<()> {
        self.pending.reserve(arena, index, vessel)?;
        self.notify(index, vessel, Invalidation::Colliders);
        Ok(())
    }

    /// Whether, in a compiled world, ticks will leave every area in every vessel's `area_queries`
    /// unchanged until the next edit or scheduled action.
    #[inline]
    pub(crate) fn are_areas_final(&self) -> bool {
        self.pending.is_empty() && !self.have_occluders_moved
    }
}

impl<'a> CastBorrows<'a> {
    /// The world is compiled, and its occluders are up to date.
    #[inline]
    pub(crate) fn into_lookup(self, vessel_index: usize) -> Lookup<'a> {
        let Self { context, vessels, workers, scheduler } = self;
        let Vessel { exposure, parts, .. } = &mut vessels[vessel_index];
        Lookup { exposure, parts, vessel_index, context, workers, counter: &mut scheduler.counter }
    }

    /// Reads the area that each of a compiled vessel's `area_queries` would get with no cap.
    pub(crate) fn read_queried_areas(self, vessel_index: usize, areas: &mut [f64]) {
        let Self { context, vessels, workers, scheduler } = self;
        let Vessel { exposure, parts, area_queries, .. } = &mut vessels[vessel_index];
        Lookup { exposure, parts, vessel_index, context, workers, counter: &mut scheduler.counter }
            .read_queried_areas(area_queries, areas);
    }

    /// Call it before the vessel at `index` is closed, after which its index may be reused.
    pub(crate) fn unregister_vessel(&mut self, index: usize) {
        self.remove_from_occluders(index);
        self.drop_table(index);
    }
}
