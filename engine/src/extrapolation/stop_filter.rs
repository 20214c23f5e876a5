//! The events that end a warp early.

use crate::ids::{RequestId, VesselId};
use crate::model::{Event, EventKind, EventKinds};
use crate::storage::{Directory, Handle, mix_hash};

/// Whose events count.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum StopTarget {
    #[default]
    All,
    /// This vessel's, or those of the one that it is docked to.
    Vessel(VesselId),
    /// Those of [`StopCondition::requests`].
    Requests,
}

#[derive(Default)]
pub(crate) struct StopCondition {
    pub(crate) kinds: EventKinds,
    pub(crate) target: StopTarget,
    /// Sorted by their bits.
    pub(super) requests: Vec<RequestId>,
}

impl StopCondition {
    pub(crate) fn set_requests(&mut self, requests: &[RequestId]) {
        requests.clone_into(&mut self.requests);
        self.requests.sort_unstable_by_key(|request| request.bits());
    }

    pub(crate) fn matches(&self, event: &Event, directory: &Directory) -> bool {
        self.get_filter(event.vessel, directory).matches(&event.kind)
    }

    /// The condition as it applies to one vessel's events.
    pub(super) fn get_filter(&self, vessel: VesselId, directory: &Directory) -> StopFilter<'_> {
        let find_index = |id: VesselId| directory.find(id).ok().map(|location| location.0);
        let is_excluded = matches!(self.target, StopTarget::Vessel(target)
            if find_index(target) != find_index(vessel));
        StopFilter {
            kinds: if is_excluded { EventKinds::NONE } else { self.kinds },
            requests: (self.target == StopTarget::Requests).then_some(&self.requests),
            is_forecast: false,
        }
    }

    pub(super) fn compute_checksum(&self) -> u64 {
        let target = match self.target {
            StopTarget::All => 0,
            StopTarget::Requests => 1,
            StopTarget::Vessel(vessel) => vessel.bits(),
        };
        let requests = self.requests.iter().map(|request| request.bits());
        requests.chain([target]).fold(self.kinds.to_bits().into(), mix_hash)
    }
}

#[derive(Clone, Copy)]
pub(super) struct StopFilter<'a> {
    kinds: EventKinds,
    requests: Option<&'a [RequestId]>,
    pub(super) is_forecast: bool,
}

impl StopFilter<'_> {
    /// Whether the first `Starved` or `Stopped` of a request is needed, however rare.
    #[inline]
    pub(super) fn needs_shortages(&self) -> bool {
        let shortages = EventKinds::STARVED | EventKinds::STOPPED;
        self.is_forecast || self.kinds.to_bits() & shortages.to_bits() != 0
    }

    #[inline]
    pub(super) fn matches(&self, kind: &EventKind) -> bool {
        self.kinds.contains(kind)
            && self.requests.is_none_or(|requests| match *kind {
                EventKind::Starved { request, .. }
                | EventKind::Stopped { request, .. }
                | EventKind::Recovered { request }
                | EventKind::TotalReached { request } => {
                    requests.binary_search_by_key(&request.bits(), |other| other.bits()).is_ok()
                }
                _ => false,
            })
    }
}
