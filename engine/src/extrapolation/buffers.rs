//! The memory that a warp needs, which the simulation reserves when it compiles.

use super::extrapolator::Extrapolator;
use super::pipe_drift::PipeDrift;
use super::saved_progress::{SavedProgress, compute_input_checksum};
use super::statistics::WindowStatistics;
use super::{RoundSettings, StopCondition, VesselWarp, Workspace, journal};
use crate::flow::Variables;
use crate::model::Event;
use crate::storage::mix_hash;
use crate::vessel::{Load, Vessel};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Events: a call with no more than this many keeps them all.
pub(crate) const FEW_EVENTS: usize = 256;

/// The most containers in pools that pipes use.
fn count_piped_containers(vessel: &Vessel) -> usize {
    if vessel.pipes.is_empty() {
        0
    } else {
        vessel.containers.stored.len() + vessel.pipes.segments.iter_linear_stores().len() + 1
    }
}

/// The most supplies, stocks and flows of all of a vessel's subsystems.
pub(super) fn count_variables(vessel: &Vessel) -> usize {
    let sizes = vessel.flow.get_sizes();
    sizes.supplies + sizes.pools + count_piped_containers(vessel) + sizes.requests + sizes.vents
}

/// The scratch that a vessel takes.
pub(crate) fn count_scratch_bytes(vessel: &Vessel) -> usize {
    /// For the alignment of each subsystem's lists.
    const BYTES_PER_GROUP: usize = 512;
    let sizes = vessel.flow.get_sizes();
    let per_variable = 2 * Extrapolator::BYTES_PER_VARIABLE
        + WindowStatistics::BYTES_PER_VARIABLE
        + 3 * size_of::<f64>();
    let lists = Variables::count_max_bytes(&sizes, count_piped_containers(vessel))
        + 2 * sizes.steps
        + BYTES_PER_GROUP * (sizes.groups + 2);
    let probe = vessel.count_rollback_bytes()
        + PipeDrift::BYTES_PER_BYTE * vessel.pipes.count_rollback_bytes();
    Workspace::count_bytes(vessel) + count_variables(vessel) * per_variable + lists + probe
}

/// A vessel that waits at a tick for an action.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pause {
    pub(crate) tick: u64,
    /// That of its first part. It breaks ties, as indices differ after a load.
    order: Option<u64>,
    pub(crate) index: usize,
}

impl Pause {
    pub(crate) fn new(tick: u64, index: usize, vessels: &[Vessel]) -> Reverse<Self> {
        Reverse(Self { tick, order: vessels[index].parts.order.first().copied(), index })
    }
}

/// A snapshot's copy of the progress of a warp that `max_work` cut short.
#[derive(Default)]
pub(crate) struct WarpProgress {
    /// By vessel index.
    vessels: Vec<SavedProgress>,
    has_progress: bool,
    ticks_per_work: Option<f64>,
}

#[derive(Default)]
pub(crate) struct WarpBuffers {
    /// By vessel index. It never shrinks.
    pub(crate) vessels: Vec<VesselWarp>,
    /// The arguments of the round under way.
    pub(crate) settings: RoundSettings,
    pub(crate) stop: StopCondition,
    /// The index of the vessel and the tick of each of the round's actions, sorted.
    pub(crate) action_ticks: Vec<(u32, u64)>,
    /// The vessels that have paused for an action, the earliest first.
    pub(crate) paused: BinaryHeap<Reverse<Pause>>,
    /// For sorting and thinning the events.
    pub(crate) order: Vec<u32>,
    /// The length of the event list at which it is thinned next.
    pub(crate) thinning_threshold: usize,
    /// Some vessel may have saved progress.
    pub(crate) has_progress: bool,
    /// The pace of the last round, once a round of this warp has had to replay.
    pub(crate) ticks_per_work: Option<f64>,
}

impl WarpBuffers {
    /// Reserves what a warp of vessels with that total `load` may need.
    pub(crate) fn reserve(&mut self, load: &Load, events: &mut Vec<Event>) {
        // What thinning leaves, what comes before it thins again, and one more vessel's. A request's
        // stops are a second subject.
        let max_events = FEW_EVENTS + (2 * journal::KEPT + 1) * 2 * load.event_subjects;
        // As much again for calls' events. A staging compiles in mid-warp, when the list is in use.
        events.reserve((2 * max_events).saturating_sub(events.len()));
        self.order.clear();
        self.order.reserve(events.capacity());
        let requests = &mut self.stop.requests;
        requests.reserve(load.event_subjects.saturating_sub(requests.len()));
    }

    /// Reserves what a warp of one compiled vessel may need.
    pub(crate) fn reserve_vessel(&mut self, index: usize, vessel: &Vessel) {
        self.vessels.resize_with(self.vessels.len().max(index + 1), VesselWarp::default);
        self.vessels[index].reserve(vessel);
        // A piece may take the index of a guest that is still listed.
        self.paused.reserve((2 * self.vessels.len()).saturating_sub(self.paused.len()));
    }

    pub(crate) fn reserve_schedule(&mut self, action_count: usize) {
        self.action_ticks.clear();
        self.action_ticks.reserve(2 * action_count);
    }

    pub(crate) fn discard_progress(&mut self) {
        if std::mem::take(&mut self.has_progress) {
            self.vessels.iter_mut().for_each(VesselWarp::discard_progress);
        }
        self.ticks_per_work = None;
    }

    /// Visits each vessel's progress with a hash of all that it depends on, then notes what is left.
    fn visit_progress(
        &mut self,
        (vessels, tick_seconds): (&mut [Vessel], f64),
        visit: impl Fn(&mut SavedProgress, u64),
    ) {
        if self.has_progress {
            let arguments = mix_hash(self.stop.compute_checksum(), tick_seconds.to_bits());
            let warps =
                self.vessels.iter_mut().zip(vessels).filter(|(warp, _)| warp.has_progress());
            for (warp, vessel) in warps {
                visit(&mut warp.progress, mix_hash(arguments, compute_input_checksum(vessel)));
            }
        }
        if !self.has_progress || !self.vessels.iter().any(VesselWarp::has_progress) {
            self.discard_progress();
        }
    }

    /// Keeps the vessels' progress for the next call.
    pub(crate) fn suspend_progress(&mut self, vessels: &mut [Vessel], tick_seconds: f64) {
        self.visit_progress((vessels, tick_seconds), |progress, hash| progress.checksum = hash);
    }

    /// Discards the progress of each vessel that has changed since it was suspended.
    pub(crate) fn resume_progress(&mut self, vessels: &mut [Vessel], tick_seconds: f64) {
        self.visit_progress((vessels, tick_seconds), |progress, hash| {
            if progress.checksum != hash {
                progress.clear();
            }
        });
    }

    pub(crate) fn save_progress(&self, copy: &mut WarpProgress) {
        (copy.has_progress, copy.ticks_per_work) = (self.has_progress, self.ticks_per_work);
        if self.has_progress {
            copy.vessels.resize_with(self.vessels.len(), SavedProgress::default);
            let pairs = copy.vessels.iter_mut().zip(&self.vessels);
            pairs.for_each(|(copy, warp)| copy.copy_from(&warp.progress));
        }
    }

    pub(crate) fn restore_progress(&mut self, copy: &WarpProgress) {
        self.discard_progress();
        (self.has_progress, self.ticks_per_work) = (copy.has_progress, copy.ticks_per_work);
        if copy.has_progress {
            let pairs = self.vessels.iter_mut().zip(&copy.vessels);
            pairs.for_each(|(warp, copy)| warp.progress.copy_from(copy));
        }
    }
}
