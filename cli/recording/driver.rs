//! Advancing a world in slices, with a progress bar.

use crate::output::Progress;
use anyhow::{Result, ensure};
use ullage_engine::{Event, WarpOptions, World};

/// Ticks between progress updates.
const TICKS_PER_UPDATE: u64 = 16;
/// The first slice of a warp may cost this many ticks of one part or pipe: a few seconds at most.
const SLICE_WORK: u64 = 1 << 28;
/// Ticks of work that a warp needs in order to average an irregular cycle.
const MIN_SLICE_WORK: u64 = 1 << 17;
const MAX_FIRST_SLICE_WORK: u64 = 1 << 22;
/// A warp discards its cycle averages at each slice boundary, so each exhausted slice doubles the
/// next, up to this many ticks of work.
const MAX_SLICE_WORK: u64 = 1 << 23;
/// Up to here a count of ticks is exact as a float.
const MAX_TICKS: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy)]
pub enum AdvanceMode {
    Ticks,
    Warp,
}

pub struct Driver {
    mode: AdvanceMode,
    /// Depends on the world's size, not on wall time, because slice boundaries affect a warp's
    /// result bits.
    slice: WarpOptions,
    first_tick: u64,
    progress: Progress,
}

impl Driver {
    pub fn new(world: &mut World, mode: AdvanceMode, progress: Progress) -> Result<Self> {
        let mut size = 1;
        for vessel in world.vessels().to_vec() {
            size += world.parts(vessel)?.len() + world.fittings(vessel)?.len();
        }
        let max_work = Some((SLICE_WORK / size as u64).clamp(MIN_SLICE_WORK, MAX_FIRST_SLICE_WORK));
        let slice = WarpOptions { max_work, ..WarpOptions::default() };
        Ok(Self { mode, slice, first_tick: world.clock().ticks, progress })
    }

    /// Warps for one slice of `seconds`, and returns the ticks that are left of them.
    pub fn begin_warp(
        &self,
        world: &mut World,
        seconds: f64,
        mut on_events: impl FnMut(&[Event]),
    ) -> Result<u64> {
        let max_seconds = MAX_TICKS * world.clock().tick;
        ensure!(
            seconds < max_seconds,
            "the longest run is 2^53 ticks, or {}",
            crate::text::format_duration(max_seconds)
        );
        let remaining_ticks = world.warp(seconds, &self.slice)?.ticks_left;
        on_events(world.events());
        Ok(remaining_ticks)
    }

    /// Advances to tick `stop`. `end` is the final tick, for the progress bar.
    pub fn advance(
        &mut self,
        world: &mut World,
        stop: u64,
        end: u64,
        mut on_events: impl FnMut(&[Event]),
    ) -> Result<()> {
        while let remaining_ticks @ 1.. = stop.saturating_sub(world.clock().ticks) {
            let done = world.clock().ticks - self.first_tick;
            self.progress.set_fraction(done as f64 / (end - self.first_tick) as f64);
            match self.mode {
                AdvanceMode::Ticks => {
                    for _ in 0..remaining_ticks.min(TICKS_PER_UPDATE) {
                        world.tick()?;
                        on_events(world.events());
                    }
                }
                AdvanceMode::Warp => {
                    if world.warp_ticks(remaining_ticks, &self.slice)?.ticks_left > 0 {
                        let double = |work: u64| (2 * work).min(MAX_SLICE_WORK);
                        self.slice.max_work = self.slice.max_work.map(double);
                    }
                    on_events(world.events());
                }
            }
        }
        Ok(())
    }
}
