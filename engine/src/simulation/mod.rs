//! All vessels and the state that they share: edits, compiling, ticks and changes to the tree.

mod auto_staging;
mod casting;
mod ceiling;
mod docking;
mod lifecycle;
mod prepare;
mod schedule;
mod snapshot;
mod staging;
mod staging_policy;
mod threads;
mod tick;

/// What the crate exports.
pub(crate) mod public {
    pub use super::lifecycle::Removed;
    pub use super::schedule::{Action, Target};
    pub use super::snapshot::Snapshot;
}

pub(crate) use auto_staging::MIN_BURNING_FRACTION;
pub(crate) use staging_policy::{NextStage, StagingBlocker};

use crate::cast_scheduler::CastScheduler;
use crate::error::{Error, Result};
use crate::exposure::Assets;
use crate::extrapolation::WarpBuffers;
use crate::ids::{ContainerId, VesselId};
use crate::jobs::Workers;
use crate::model::{Change, Clock, EditContext, Event, EventKind, EventLog, Resources};
use crate::storage::{Arena, Directory, Handle, Row, Scratch, state};
use crate::vessel::{Vessel, VesselSet};
use schedule::Schedule;
use std::sync::{Mutex, PoisonError};

state! {
    /// The state that belongs to no one vessel, and that a snapshot holds.
    pub(crate) struct SharedState {
        pub(crate) clock: Clock,
        pub(crate) directory: Directory,
        /// The position, in the order of creation, of the next part or request.
        next_order: u64,
        pub(crate) schedule: Schedule,
        pub(crate) scheduler: CastScheduler,
    }
}

/// A world, but for its forecasts.
#[derive(Default)]
pub(crate) struct Simulation {
    pub(crate) arena: Arena,
    pub(crate) shared: SharedState,
    pub(crate) vessels: VesselSet,
    pub(crate) resources: Resources,
    pub(crate) assets: Assets,
    pub(crate) events: EventLog,
    /// For compiling. Only reads through `&self` have to lock it.
    pub(crate) scratch: Mutex<Scratch>,
    pub(crate) workers: Workers,
    pub(crate) warp_buffers: WarpBuffers,
    ceiling: ceiling::Ceiling,
    #[cfg(feature = "rayon")]
    thread_pool: Option<crate::jobs::ThreadPool<Self>>,
}

/// Empties and borrows [`Simulation::scratch`], leaving the other fields free to borrow.
pub(crate) fn reset_scratch(scratch: &mut Mutex<Scratch>) -> &bumpalo::Bump {
    scratch.get_mut().unwrap_or_else(PoisonError::into_inner).reset()
}

impl Simulation {
    /// The index of the handle's vessel, and its row there.
    #[inline]
    pub(crate) fn find<H: Handle>(&self, handle: H) -> Result<(usize, Row<H::Table>)> {
        self.shared.directory.find(handle)
    }

    /// The handle's vessel, and its row there.
    #[inline]
    pub(crate) fn locate<H: Handle>(&self, handle: H) -> Result<(&Vessel, Row<H::Table>)> {
        let (index, row) = self.find(handle)?;
        Ok((&self.vessels[index], row))
    }

    /// Like [`Simulation::locate`], for a write in place.
    #[inline]
    pub(crate) fn locate_mut<H: Handle>(
        &mut self,
        handle: H,
    ) -> Result<(&mut Vessel, Row<H::Table>)> {
        let (index, row) = self.find(handle)?;
        Ok((&mut self.vessels[index], row))
    }

    /// Runs an edit of structure on the handle's vessel and row, and applies the change that it
    /// returns. An edit that fails must change nothing: if it met a limit while the vessel had dead
    /// rows, it is run again without them.
    #[inline]
    pub(crate) fn edit<H: Handle, T>(
        &mut self,
        handle: H,
        edit: impl Fn(&mut Vessel, Row<H::Table>, &mut EditContext) -> Result<(T, Change)>,
    ) -> Result<T> {
        let admission = self.admit_edit(self.find(handle)?.0);
        loop {
            let (vessel_index, row) = self.find(handle)?;
            let SharedState { directory, next_order, .. } = &mut self.shared;
            let (arena, resources) = (&self.arena, &self.resources);
            let mut context =
                EditContext { arena, directory, resources, vessel_index, next_order, admission };
            match edit(&mut self.vessels[vessel_index], row, &mut context) {
                Ok((value, change)) => {
                    self.vessels.apply_change(vessel_index, change);
                    return Ok(value);
                }
                Err(Error::Limit { .. }) if self.vessels[vessel_index].needs_compaction() => {
                    self.compact_rows(vessel_index)?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Like [`Simulation::edit`], for an edit that returns only its change.
    #[inline]
    pub(crate) fn update<H: Handle>(
        &mut self,
        handle: H,
        edit: impl Fn(&mut Vessel, Row<H::Table>, &mut EditContext) -> Result<Change>,
    ) -> Result<()> {
        self.edit(handle, |vessel, row, context| Ok(((), edit(vessel, row, context)?)))
    }

    pub(crate) fn set_clock(&mut self, clock: Clock) -> Result<()> {
        clock.check()?;
        if clock.tick != self.shared.clock.tick {
            self.vessels.iter_mut().for_each(|vessel| vessel.flow.invalidate_rates());
        }
        self.shared.clock = clock;
        self.shared.schedule.sort(&clock);
        Ok(())
    }

    /// Moves up to `units` between two containers, and returns the units moved.
    pub(crate) fn transfer(&mut self, ends: [ContainerId; 2], units: f64) -> Result<f64> {
        let [source, target] = [self.find(ends[0])?, self.find(ends[1])?];
        let defs = [source, target].map(|(index, row)| self.vessels[index].containers.get_def(row));
        let units = crate::error::check_non_negative("an amount to move", units)?;
        let message = "an amount cannot be moved from a container to itself";
        crate::error::require(ends[0] != ends[1], message)?;
        let (moved, amounts) = defs[0].plan_transfer(&defs[1], units)?;
        for ((index, row), stored) in [source, target].into_iter().zip(amounts) {
            self.vessels[index].containers.set_stored(row, stored);
        }
        Ok(moved)
    }

    /// Adds an event of staging or docking to the list.
    fn raise_event(&mut self, vessel: VesselId, kind: EventKind) {
        self.events.list.reserve(1 + self.vessels.get_total_load().max_events);
        // This uses capacity in the list that the schedule was counting on.
        self.shared.schedule.invalidate_reservation();
        self.events.list.push(Event { time: self.shared.clock.time(), vessel, kind });
    }
}
