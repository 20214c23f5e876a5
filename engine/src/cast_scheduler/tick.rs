//! Which vessels a tick casts for, and in what order under a cap.

use super::{CastBorrows, CastScheduler, Execution};
use crate::error::Result;
use crate::jobs::MIN_PARALLEL_NANOSECONDS;
use crate::storage::{Arena, Col, state};
use crate::vessel::Vessel;
use bytemuck::{Pod, Zeroable};
use std::sync::atomic::{AtomicU64, Ordering};

/// A vessel whose commands may lack an up-to-date area.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PendingVessel {
    /// Its sort key under a cap: when its oldest area was cast, then its first part's `order`.
    oldest_time: f64,
    order: u64,
    index: u64,
}

state! {
    pub(super) struct PendingVessels {
        /// It has capacity for every vessel that `is_queued` has an entry for.
        queue: Col<PendingVessel>,
        /// By vessel index.
        is_queued: Col<u8>,
        /// The cap may defer some of this tick's casts.
        is_capped: bool,
    }
}

impl PendingVessels {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Has the next tick update a vessel's areas. One that is not compiled yet is queued then.
    #[inline]
    pub(super) fn enqueue(&mut self, index: usize, vessel: &Vessel) {
        if !vessel.area_queries.part.is_empty()
            && let Some(flag @ 0) = self.is_queued.get_mut(index)
        {
            *flag = 1;
            self.queue.push(PendingVessel { index: index as u64, ..Zeroable::zeroed() });
        }
    }

    pub(super) fn reserve(&mut self, arena: &Arena, index: usize, vessel: &Vessel) -> Result<()> {
        if !vessel.area_queries.part.is_empty() && self.is_queued.len() <= index {
            self.queue.reserve(arena, index + 1 - self.queue.len())?;
            while self.is_queued.len() <= index {
                self.is_queued.append(arena, 0)?;
            }
        }
        Ok(())
    }
}

impl CastScheduler {
    /// The index of the vessel at `position` among those whose areas the next tick may write.
    pub(crate) fn get_pending_vessel(&self, position: usize) -> Option<usize> {
        self.pending.queue.get(position).map(|pending| pending.index as usize)
    }

    /// Renews the cap's allowance, at the start of a tick.
    #[inline]
    pub(crate) fn begin_tick(&mut self) {
        self.counter.reset_cap(self.policy.casts_per_tick);
    }
}

impl CastBorrows<'_> {
    /// Resets every vessel's cached areas. The world is compiled.
    pub(crate) fn reset_caches(&mut self) {
        for (index, vessel) in self.vessels.iter_mut().enumerate() {
            vessel.exposure.reset_cache();
            self.scheduler.pending.enqueue(index, vessel);
        }
    }

    /// Plans the casts that a tick's commands need. Occluders are up to date.
    pub(crate) fn plan_tick(&mut self) -> Execution {
        let PendingVessels { queue, is_capped, .. } = &mut self.scheduler.pending;
        let (mut max_casts, mut nanoseconds) = (0, 0);
        for pending in queue.iter_mut() {
            let Vessel { exposure, parts, .. } = &self.vessels[pending.index as usize];
            let oldest_time = exposure.find_oldest_stale_time();
            pending.oldest_time = oldest_time.unwrap_or(f64::INFINITY);
            pending.order = parts.order.first().copied().unwrap_or(0);
            if oldest_time.is_some() {
                max_casts += exposure.iter_directions().len() as u64;
                nanoseconds += exposure.estimate_cast_nanoseconds();
            }
        }
        *is_capped = max_casts > self.scheduler.counter.get_allowance();
        if *is_capped {
            queue.sort_unstable_by(|a, b| {
                a.oldest_time.total_cmp(&b.oldest_time).then(a.order.cmp(&b.order))
            });
        }
        let is_long = nanoseconds > MIN_PARALLEL_NANOSECONDS;
        match queue.len() {
            0 => Execution::Skip,
            2.. if !*is_capped && self.workers.count() > 1 && is_long => Execution::Parallel,
            _ => Execution::Serial,
        }
    }

    /// Casts what [`CastBorrows::plan_tick`] planned, and writes the vessels' `area_queries`.
    pub(crate) fn write_queried_areas(&mut self, execution: Execution) {
        let Self { context, vessels, workers, scheduler } = self;
        let CastScheduler { counter, pending, .. } = scheduler;
        let write_areas = |vessel: &mut Vessel, scratch: &mut _, max_casts| {
            let Vessel { exposure, parts, area_queries, .. } = vessel;
            exposure.write_queried_areas((parts, *context), area_queries, scratch, max_casts)
        };
        if execution == Execution::Parallel {
            let cast_count = AtomicU64::new(0);
            let queued =
                vessels.iter_mut().zip(pending.is_queued.iter()).filter(|pair| *pair.1 != 0);
            workers.for_each(queued, |(vessel, _), scratch| {
                cast_count.fetch_add(write_areas(vessel, scratch, u64::MAX), Ordering::Relaxed);
            });
            counter.add_capped(cast_count.into_inner());
        } else {
            let mut scratch = workers.lock_scratch();
            for &PendingVessel { index, .. } in pending.queue.iter() {
                let max_casts = counter.get_allowance();
                counter.add_capped(write_areas(
                    &mut vessels[index as usize],
                    &mut scratch,
                    max_casts,
                ));
            }
        }
        let PendingVessels { queue, is_queued, is_capped } = pending;
        queue.retain(|pending| {
            let index = pending.index as usize;
            let is_stale = *is_capped && vessels[index].exposure.find_oldest_stale_time().is_some();
            is_queued[index] = is_stale.into();
            is_stale
        });
    }
}
