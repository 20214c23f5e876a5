//! A private simulation with a copy of one vessel or of several, in which forecasts run and fire stages.

use crate::error::{Error, Result};
use crate::model::EventKinds;
use crate::simulation::Simulation;
use crate::storage::State;

/// What a sandbox holds of the source.
#[derive(Clone, Copy)]
pub(super) enum CopyScope<'a> {
    /// The vessel at this index, with its areas fixed. It costs in proportion to that vessel alone.
    Vessel(usize),
    /// The same with its colliders, so that its areas follow its parts. No other vessel shades it.
    VesselWithExposure(usize),
    /// The vessels whose flags are set, at their own indices. It costs a copy of all vessels, and
    /// needs a cache that the other scopes do not use.
    Vessels(&'a [bool]),
}

/// The index of the copy.
pub(super) const VESSEL_INDEX: usize = 0;

#[derive(Default)]
pub(super) struct Sandbox {
    pub(super) simulation: Simulation,
    /// The handles that its directory has been given.
    handles: Vec<u64>,
    /// Scratch: the areas of the original.
    areas: Vec<f64>,
}

impl Sandbox {
    /// Runs `job` on a copy of a compiled vessel, in the sandbox that `cache` keeps. It costs in
    /// proportion to that vessel alone.
    pub(super) fn run_on_copy<T>(
        cache: &mut Option<Box<Self>>,
        (source, index): (&mut Simulation, usize),
        job: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        Self::run_on_scope(cache, (source, CopyScope::Vessel(index)), |sandbox| {
            sandbox.simulation.vessels[VESSEL_INDEX].flow.clear_statuses();
            job(sandbox)
        })
    }

    /// Runs `job` on a copy of some of a compiled simulation, without its schedule.
    pub(super) fn run_on_scope<T>(
        cache: &mut Option<Box<Self>>,
        (source, scope): (&mut Simulation, CopyScope),
        job: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut sandbox = cache.take().unwrap_or_default();
        match scope {
            CopyScope::Vessel(index) => sandbox.copy_vessel(source, index, false)?,
            CopyScope::VesselWithExposure(index) => sandbox.copy_vessel(source, index, true)?,
            CopyScope::Vessels(is_included) => sandbox.copy_vessels(source, is_included)?,
        }
        sandbox.simulation.events.clear();
        sandbox.simulation.warp_buffers.discard_progress();
        sandbox.simulation.warp_buffers.stop.kinds = EventKinds::NONE;
        std::mem::swap(&mut source.resources, &mut sandbox.simulation.resources);
        let result = job(&mut sandbox);
        std::mem::swap(&mut source.resources, &mut sandbox.simulation.resources);
        // One that has run out of memory may be half way through a staging.
        if !matches!(result, Err(Error::OutOfMemory { .. })) {
            *cache = Some(sandbox);
        }
        result
    }

    fn copy_vessels(&mut self, source: &Simulation, is_included: &[bool]) -> Result<()> {
        let simulation = &mut self.simulation;
        simulation.copy_state_from(source)?;
        simulation.shared.schedule.clear();
        for &index in source.vessels.get_live_indices().iter().rev() {
            match is_included[index as usize] {
                true => simulation.reserve_for_warp(index as usize),
                false => simulation.close_vessel(index as usize),
            }
        }
        simulation.compile_pending()
    }

    fn copy_vessel(
        &mut self,
        source: &mut Simulation,
        index: usize,
        has_exposure: bool,
    ) -> Result<()> {
        self.close_pieces();
        self.areas.resize(source.vessels[index].area_queries.part.len(), 0.0);
        source.read_queried_areas(index, &mut self.areas)?;
        let Simulation { arena, shared, vessels, assets, .. } = &mut self.simulation;
        let original = &mut source.vessels[index];
        let (id, directory) = (original.id, &mut shared.directory);
        self.handles.drain(..).for_each(|bits| directory.import_handle(bits, None));
        directory.mirror_length(arena, &source.shared.directory)?;
        if vessels.get_live_ids().is_empty() {
            vessels.open(arena, directory, Some(id))?;
        }
        let exposure = (!has_exposure).then(|| std::mem::take(&mut original.exposure));
        let copied = vessels.replace_first(original, arena);
        if let Some(exposure) = exposure {
            original.exposure = exposure;
        }
        copied?;
        let copy = &mut vessels[VESSEL_INDEX];
        self.handles.push(id.to_bits());
        copy.for_each_handle(&mut |bits| self.handles.push(bits));
        for &bits in &self.handles {
            directory.import_handle(bits, Some((&source.shared.directory, VESSEL_INDEX)));
        }
        shared.clock = source.shared.clock;
        shared.scheduler = Default::default();
        if has_exposure {
            assets.copy_from(&source.assets);
            shared.scheduler.register_compiled(arena, VESSEL_INDEX, copy)?;
        }
        self.simulation.reserve_for_warp(VESSEL_INDEX);
        self.simulation.vessels[VESSEL_INDEX].area_queries.area.copy_from_slice(&self.areas);
        Ok(())
    }

    /// Closes the vessels that have left the copy of one vessel.
    pub(super) fn close_pieces(&mut self) {
        while let [_, .., piece] = *self.simulation.vessels.get_live_indices() {
            self.simulation.close_vessel(piece as usize);
        }
    }

    /// The most work of one forecast: about a second's.
    pub(super) fn get_max_work(&self) -> u64 {
        let nanoseconds = self.simulation.vessels.get_total_load().estimated_nanoseconds;
        ((1 << 30) / (nanoseconds as u64 + 64)).max(1 << 17)
    }
}
