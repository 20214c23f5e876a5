//! One tick: scheduled actions, exposure, flow, pipes.

use super::Simulation;
use crate::error::Result;
use crate::jobs::MIN_PARALLEL_NANOSECONDS;
use crate::vessel::public::TickStep;
use std::sync::atomic::{AtomicBool, Ordering};

/// Nanoseconds more for each vessel of a fleet, whose columns have left the nearest caches.
const COLD_VESSEL_NANOSECONDS: usize = 200;
/// Batches of vessels per thread: enough to even out their loads, and few enough to cost nothing.
const BATCHES_PER_THREAD: usize = 16;

impl Simulation {
    /// One tick with its own list of events. It calls `on_step` as each step ends.
    #[inline]
    pub(crate) fn tick(&mut self, on_step: impl FnMut(TickStep)) -> Result<()> {
        self.prepare_to_run()?;
        self.events.begin_tick();
        let result = self.step(on_step);
        self.events.end_tick();
        result
    }

    /// One tick of a prepared simulation, which adds to the events.
    #[inline]
    pub(crate) fn step(&mut self, mut on_step: impl FnMut(TickStep)) -> Result<()> {
        self.run_due_actions()?;
        self.run_auto_stages(None)?;
        on_step(TickStep::Events);
        self.update_areas()?;
        on_step(TickStep::Exposure);
        let (seconds, time) = (self.shared.clock.tick, self.shared.clock.time());
        let is_parallel = self.workers.count() > 1 && self.is_worth_threads();
        if is_parallel {
            self.run_with_workers(Self::tick_vessels_on_workers)?;
            on_step(TickStep::Flow);
        }
        if !is_parallel || self.events.has_uncollected {
            let (vessels, live_indices) = self.vessels.split_live();
            for &index in live_indices {
                let vessel = &mut vessels[index as usize];
                if !is_parallel {
                    vessel.tick(seconds, &mut on_step);
                }
                vessel.flow.drain_events(time, vessel.id, &mut self.events.list);
            }
        }
        self.shared.clock.ticks += 1;
        Ok(())
    }

    fn is_worth_threads(&self) -> bool {
        let vessel_count = self.vessels.get_live_ids().len();
        let nanoseconds = self.vessels.get_total_load().estimated_nanoseconds;
        vessel_count > 1
            && nanoseconds + COLD_VESSEL_NANOSECONDS * vessel_count > MIN_PARALLEL_NANOSECONDS
    }

    fn tick_vessels_on_workers(&mut self) -> Result<()> {
        let seconds = self.shared.clock.tick;
        let batch_size = self.vessels.len().div_ceil(self.workers.count() * BATCHES_PER_THREAD);
        let has_events = AtomicBool::new(false);
        self.workers.for_each(self.vessels.chunks_mut(batch_size), |vessels, _| {
            for vessel in vessels {
                vessel.tick(seconds, |_| ());
                if vessel.flow.has_events() {
                    has_events.store(true, Ordering::Relaxed);
                }
            }
        });
        self.events.has_uncollected = has_events.into_inner();
        Ok(())
    }
}
