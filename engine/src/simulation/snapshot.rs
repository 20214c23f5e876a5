//! Copies of a world's state in memory, for rollback and what-if runs.

use super::{SharedState, Simulation};
use crate::error::{Result, require};
use crate::exposure::Assets;
use crate::extrapolation::WarpProgress;
use crate::model::Event;
use crate::storage::{Arena, ArenaId, State};
use crate::vessel::VesselSet;

/// A world's state at one moment. It shares the meshes. Resources and thread settings are not part
/// of it.
#[derive(Default)]
pub struct Snapshot {
    /// The arena of the world that it was taken from, which tells that world from others.
    source_arena: Option<ArenaId>,
    arena: Arena,
    shared: SharedState,
    vessels: VesselSet,
    assets: Assets,
    /// The events that the next tick lists first.
    pending_events: Vec<Event>,
    warp_progress: WarpProgress,
}

fn copy_state(
    (shared, vessels): (&mut SharedState, &mut VesselSet),
    (source_shared, source_vessels): (&SharedState, &VesselSet),
    arena: &Arena,
) -> Result<()> {
    shared.release_mismatched_blocks(source_shared);
    vessels.release_mismatched_blocks(source_vessels);
    shared.copy_from(source_shared, arena)?;
    vessels.copy_from(source_vessels, arena)
}

impl Simulation {
    pub(crate) fn take_snapshot(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        self.prepare()?;
        self.events.get_pending().clone_into(&mut snapshot.pending_events);
        self.warp_buffers.save_progress(&mut snapshot.warp_progress);
        self.save_state(snapshot)
    }

    pub(crate) fn restore_snapshot(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.restore_state(snapshot)?;
        self.warp_buffers.restore_progress(&snapshot.warp_progress);
        self.events.clear();
        // The list never shrinks, and it has held these before.
        self.events.list.extend_from_slice(&snapshot.pending_events);
        Ok(())
    }

    /// Copies the state as it is, prepared or not.
    pub(crate) fn save_state(&self, snapshot: &mut Snapshot) -> Result<()> {
        snapshot.source_arena = None;
        let target = (&mut snapshot.shared, &mut snapshot.vessels);
        copy_state(target, (&self.shared, &self.vessels), &snapshot.arena)?;
        snapshot.assets.copy_from(&self.assets);
        snapshot.source_arena = Some(self.arena.get_id());
        Ok(())
    }

    /// Becomes a copy of another simulation's vessels, shared state and meshes.
    pub(crate) fn copy_state_from(&mut self, source: &Self) -> Result<()> {
        self.assets.copy_from(&source.assets);
        let target = (&mut self.shared, &mut self.vessels);
        copy_state(target, (&source.shared, &source.vessels), &self.arena)
    }

    /// Leaves the events as they are.
    pub(crate) fn restore_state(&mut self, snapshot: &Snapshot) -> Result<()> {
        let is_own = snapshot.source_arena.as_ref().is_some_and(|id| id.identifies(&self.arena));
        require(is_own, "the snapshot was not taken from this world")?;
        self.assets.copy_from(&snapshot.assets);
        let target = (&mut self.shared, &mut self.vessels);
        copy_state(target, (&snapshot.shared, &snapshot.vessels), &self.arena)
    }
}
