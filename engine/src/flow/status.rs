//! Each request's results.

use super::Flow;
use super::fast_path::shortcut;
use super::requests::RequestRow;
use crate::error::{Result, check_length, check_non_negative, check_number};
use crate::ids::ResourceId;
use crate::model::{Cause, Limit, Resources};

/// A request's results of the last tick, and its sums. Before its first tick it is all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RequestStatus {
    /// Whether it ran and met its minimum.
    pub accepted: bool,
    /// The share of its full rate that it got, from 0 to 1.
    pub fraction: f64,
    /// What held it back, if anything did.
    pub limit: Option<Limit>,
    /// Seconds of full-rate service in all.
    pub served: f64,
    /// Units thrown away in all.
    pub vented: f64,
    /// Whether it has raised [`EventKind::Stopped`](crate::EventKind::Stopped) and not run since.
    pub stopped: bool,
    /// Seconds for which a shortage has kept its fraction at 0, until it has `stopped`; then 0.
    pub stalled_seconds: f64,
}

/// Fractions up to here are no more than rounding.
const ZERO_FRACTION: f64 = 1e-9;

/// Flags in the lowest byte, the cause in the next byte and its resource in the high half.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outcome(pub(super) u32);

impl Outcome {
    pub(super) const IDLE: Self = Self(0);
    pub(super) const FULL: Self = Self(1);

    /// A shortage keeps the fraction at 0.
    const STALLED: u32 = 1 << 1;
    /// It is stalled, and its `stop_delay` has not passed yet.
    const TIMING: u32 = 1 << 2;

    #[inline]
    pub(super) fn new(accepted: bool, fraction: f64, limit: Option<Limit>) -> Self {
        let limit = limit.map_or(0, |Limit { resource, cause }| {
            let is_stalled = fraction <= ZERO_FRACTION && cause != Cause::Total;
            let flags = if is_stalled { Self::STALLED } else { 0 };
            flags | (cause as u32) << 8 | u32::from(resource.0) << 16
        });
        Self(limit | u32::from(accepted))
    }

    pub(super) fn is_stalled(self) -> bool {
        self.0 & Self::STALLED != 0
    }

    pub(super) fn is_timing(self) -> bool {
        self.0 & Self::TIMING != 0
    }

    pub(super) fn is_stopped(self) -> bool {
        self.is_stalled() && !self.is_timing()
    }

    pub(super) fn with_timing(self) -> Self {
        Self(self.0 | Self::TIMING)
    }

    /// Only whether it was accepted, and its limit.
    pub(super) fn without_stop_state(self) -> Self {
        Self(self.0 & !(Self::STALLED | Self::TIMING))
    }

    pub(super) fn accepted(self) -> bool {
        self.0 & 1 != 0
    }

    pub(super) fn limit(self) -> Option<Limit> {
        let causes = [Cause::NoneLeft, Cause::NoRoom, Cause::NoneReachable, Cause::Total];
        let cause = causes.into_iter().find(|&cause| cause as u8 == (self.0 >> 8) as u8)?;
        Some(Limit { resource: ResourceId((self.0 >> 16) as u16), cause })
    }
}

impl Flow {
    #[inline]
    pub(crate) fn get_status(&self, row: RequestRow) -> RequestStatus {
        let requests = &self.requests;
        let outcome = Outcome(requests.outcome[row]);
        RequestStatus {
            accepted: outcome.accepted(),
            fraction: requests.fraction[row],
            limit: outcome.limit(),
            served: requests.served[row],
            vented: requests.vented[row],
            stopped: outcome.is_stopped(),
            stalled_seconds: requests.stalled_seconds[row],
        }
    }

    pub(crate) fn restore_status(
        &mut self,
        row: RequestRow,
        status: &RequestStatus,
        resources: &Resources,
    ) -> Result<()> {
        let RequestStatus { accepted, fraction, limit, served, vented, stopped, stalled_seconds } =
            *status;
        check_non_negative("a request's stalled_seconds", stalled_seconds)?;
        check_number("a fraction", fraction, (0.0..=1.0).contains(&fraction), "from 0 to 1")?;
        // Sums may grow past the limit on a single number.
        for (what, sum) in [("the seconds served", served), ("the units vented", vented)] {
            let is_valid = (0.0..f64::INFINITY).contains(&sum);
            check_number(what, sum, is_valid, "a finite number of 0 or more")?;
        }
        limit.map(|limit| resources.get(limit.resource)).transpose()?;
        let requests = &mut self.requests;
        let outcome = Outcome::new(accepted, fraction, limit);
        (requests.outcome[row], requests.stalled_seconds[row]) =
            match outcome.is_stalled() && !stopped {
                true => (outcome.with_timing().0, stalled_seconds),
                false => (outcome.0, 0.0),
            };
        (requests.fraction[row], requests.served[row], requests.vented[row]) =
            (fraction, served, vented);
        self.invalidate_fast_path(row);
        Ok(())
    }

    pub(crate) fn read_accepted(&self, accepted: &mut [bool]) -> Result<()> {
        let outcomes = &*self.requests.outcome;
        check_length(outcomes.len(), accepted.len())?;
        accepted.iter_mut().zip(outcomes).for_each(|(to, &from)| *to = Outcome(from).accepted());
        Ok(())
    }

    /// Has every request start with nothing served and nothing holding it back.
    pub(crate) fn clear_statuses(&mut self) {
        self.requests.served.fill(0.0);
        self.requests.stalled_seconds.fill(0.0);
        self.requests.outcome.fill(Outcome::IDLE.0);
        self.steps.shortcut.fill(shortcut::NONE);
        self.invalidate_rates();
    }

    /// By request row: seconds of full-rate service.
    pub(crate) fn get_served(&self) -> &[f64] {
        &self.requests.served
    }
}
