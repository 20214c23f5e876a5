//! The public interface. Each method documents a call, resolves its handles and delegates it.

mod commands;
mod containers;
mod delta_v;
mod engines;
mod exposure;
mod memory;
mod parts;
mod pipes;
mod requests;
mod resources;
mod routing;
mod staging;
mod time;
mod vessels;
mod warp;

use crate::error::Result;
use crate::forecast::Forecaster;
use crate::simulation::Simulation;
use crate::storage::{Directory, Handle, Row};
use crate::vessel::Vessel;

/// Any number of vessels, and everything that they need.
///
/// A world is `Send` and `Sync`. Reads that take `&mut self`, such as [`World::parts`], first compile
/// any pending edits. [`World::get_view`] offers the same reads through a shared reference.
#[derive(Default)]
pub struct World {
    pub(crate) simulation: Simulation,
    forecaster: Forecaster,
}

/// A world with no pending edits, whose reads take `&self`, so that threads can share it. It
/// dereferences to the [`World`] for the reads that never compile.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    world: &'a World,
}

impl World {
    /// An empty world with a tick of 0.02 s, on one thread.
    pub fn new() -> Self {
        Self::default()
    }

    /// A view for reading, or `None` while edits await [`World::prepare`] or a tick.
    pub fn get_view(&self) -> Option<WorldView<'_>> {
        self.simulation.is_prepared().then_some(WorldView { world: self })
    }

    /// A view that is good for reading the rows of the handle's vessel.
    #[inline]
    fn view_compacted(&mut self, handle: impl Handle) -> Result<WorldView<'_>> {
        self.simulation.find_compacted(handle)?;
        Ok(WorldView { world: self })
    }

    /// A view that is good for every read but of the schedule.
    #[inline]
    fn view_compiled(&mut self) -> Result<WorldView<'_>> {
        self.simulation.compile_pending()?;
        Ok(WorldView { world: self })
    }

    /// A view that is good for reading the schedule.
    fn view_sorted(&mut self) -> WorldView<'_> {
        let shared = &mut self.simulation.shared;
        shared.schedule.sort(&shared.clock);
        WorldView { world: self }
    }

    fn get_directory(&self) -> &Directory {
        &self.simulation.shared.directory
    }
}

impl<'a> WorldView<'a> {
    /// The handle's vessel, and its row there.
    #[inline]
    fn locate<H: Handle>(&self, handle: H) -> Result<(&'a Vessel, Row<H::Table>)> {
        self.world.simulation.locate(handle)
    }
}

impl std::ops::Deref for WorldView<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}
