//! The world's memory, threads and snapshots.

use super::World;
use crate::error::Result;
use crate::jobs::Executor;
use crate::simulation::public::Snapshot;
use crate::storage::Memory;

impl World {
    /// What the arena holds. Scratch, the list of events, meshes and about 17 kB a vessel are
    /// outside it.
    pub fn memory(&self) -> Memory {
        self.simulation.arena.memory()
    }

    /// Takes `bytes` from the system now, for the arena to grow into.
    pub fn reserve_memory(&mut self, bytes: usize) -> Result<()> {
        self.simulation.arena.reserve(bytes)
    }

    /// Refuses any addition, staging or docking that, with its compile, may grow the arena past
    /// `bytes`. The world then still ticks, saves and shrinks: removals, scheduled actions and the
    /// compiling of accepted edits are not refused, and pass the ceiling if they have to. Edits from
    /// before this call compile only if they fit, so [`World::prepare`] first.
    pub fn set_memory_ceiling(&mut self, bytes: Option<usize>) {
        self.simulation.set_memory_ceiling(bytes);
    }

    /// Has the host's own job system run large ticks and the exposure budget, as `jobs` jobs, in
    /// place of the engine's threads. Results do not depend on it. Allocates.
    pub fn set_executor(&mut self, jobs: usize, executor: Box<dyn Executor>) -> Result<()> {
        self.simulation.set_executor(jobs, executor)
    }

    /// Uses `count` threads of the engine's own for large ticks and the exposure budget; 1, the
    /// default, keeps all work on the caller's. Results do not depend on it. More than 1 needs the
    /// `rayon` feature. Allocates.
    pub fn set_threads(&mut self, count: usize) -> Result<()> {
        self.simulation.set_threads(count)
    }

    /// Prepares the world and copies its state. Allocates.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot)?;
        Ok(snapshot)
    }

    /// Like [`World::snapshot`], but reuses the memory of an earlier one. It allocates nothing
    /// unless the world has grown since.
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        self.simulation.take_snapshot(snapshot)
    }

    /// Goes back to a snapshot of this world, without allocating. Handles that were valid then are
    /// valid again, and those made since are stale. The events are those of calls that no tick had
    /// followed then, so the next tick lists what it did the first time.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.simulation.restore_snapshot(snapshot)
    }
}
