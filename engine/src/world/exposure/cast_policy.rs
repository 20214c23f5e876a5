//! The cap on a tick's casts, and the priority of tables.

use crate::cast_scheduler::public::CastPolicy;
use crate::error::Result;
use crate::world::World;

impl World {
    /// How the world distributes its casts. An active vessel that is gone reads as `None`.
    pub fn cast_policy(&self) -> CastPolicy {
        self.simulation.shared.scheduler.get_policy(self.get_directory())
    }

    /// Sets how the world distributes its casts. A new cap starts with all its casts left. Where there
    /// was none before, all cached areas are dropped and those that commands need are cast at once.
    pub fn set_cast_policy(&mut self, policy: &CastPolicy) -> Result<()> {
        self.simulation.set_cast_policy(policy)
    }

    /// The casts that the cap still allows before the next tick, if there is a cap.
    pub fn casts_left(&self) -> Option<u32> {
        self.simulation.shared.scheduler.get_counter().get_remaining()
    }

    /// Sets [`World::casts_left`], as when loading a save, or in an editor that never ticks.
    pub fn set_casts_left(&mut self, casts: u32) {
        self.simulation.shared.scheduler.set_remaining_casts(casts);
    }

    /// How many casts the world has made for any reason. One cast gives a table two directions.
    pub fn cast_count(&self) -> u64 {
        self.simulation.shared.scheduler.get_counter().get_total()
    }
}
