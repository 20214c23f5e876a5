//! The clock, ticks and events.

use super::World;
use crate::error::Result;
use crate::model::{Clock, Event};
use crate::vessel::public::TickStep;

impl World {
    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.clock().time()
    }

    /// The tick's length and how many have run.
    pub fn clock(&self) -> Clock {
        self.simulation.shared.clock
    }

    /// Sets the whole clock, as when loading a save.
    pub fn set_clock(&mut self, clock: Clock) -> Result<()> {
        self.simulation.set_clock(clock)
    }

    /// Sets the seconds in a tick from now on, and keeps the time. It may change on every tick.
    pub fn set_tick_length(&mut self, tick: f64) -> Result<()> {
        self.set_clock(self.clock().with_tick_length(tick))
    }

    /// Compiles whatever edits have outdated, and sets memory aside for what is scheduled. After it,
    /// ticks allocate nothing until the next change of structure. Ticks and queries compile by
    /// themselves if they have to, so this only chooses the moment.
    pub fn prepare(&mut self) -> Result<()> {
        self.simulation.prepare()
    }

    /// Advances every vessel by one tick. On a prepared world it cannot fail and allocates nothing.
    pub fn tick(&mut self) -> Result<()> {
        self.simulation.tick(|_| ())
    }

    /// Like [`World::tick`], and calls `done` as each step ends, for a profiler. Where several threads
    /// share the vessels, all their flow and pipes are reported as one [`TickStep::Flow`].
    pub fn tick_observed(&mut self, done: impl FnMut(TickStep)) -> Result<()> {
        self.simulation.tick(done)
    }

    /// What happened in the last tick or warp, in order, with the stagings, splits and merges made
    /// by calls just before it and since. So a call's events are listed at once, and again after the
    /// next tick: read the list once after each tick. Of those calls' events, at least the latest
    /// 1,024 are kept.
    pub fn events(&self) -> &[Event] {
        &self.simulation.events.list
    }
}
