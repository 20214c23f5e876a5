//! Whether an event means that a whole resource has run out or filled up, for forecasts.

use super::Flow;
use crate::ids::ResourceId;
use crate::model::{Cause, EventKind};
use crate::storage::to_range;

/// A resource that may have run out, or filled up.
#[derive(Clone, Copy)]
pub(crate) struct Shortage {
    pub(crate) resource: ResourceId,
    pub(crate) is_full: bool,
    /// Twice the index of its supply, plus 1 if `is_full`.
    pub(crate) index: usize,
    /// A request has starved of it, so less than one tick's demand counts as none.
    is_starved: bool,
}

impl Flow {
    /// Adds to `demands`, by [`Shortage::index`], the units that running requests ask for in a tick.
    pub(crate) fn sum_demands(&self, areas: &[f64], seconds: f64, demands: &mut [f64]) {
        let running = self.steps.run_order.iter().filter(|request| self.is_running(request.row));
        for step in running.flat_map(|request| to_range(request.steps)) {
            let route = &self.steps.route[step];
            demands[2 * usize::from(route.supply) + usize::from(route.fills())] +=
                self.compute_step_amount(step, areas, seconds);
        }
    }

    /// The shortage that an event reports, if it reports one.
    pub(crate) fn find_shortage(&self, kind: &EventKind) -> Option<Shortage> {
        let (resource, is_full, is_starved) = match *kind {
            EventKind::TierEmpty { resource, .. } => (resource, false, false),
            EventKind::TierFull { resource, .. } => (resource, true, false),
            EventKind::Starved { limit, .. } | EventKind::Stopped { limit, .. }
                if limit.cause != Cause::NoneReachable =>
            {
                (limit.resource, limit.cause == Cause::NoRoom, true)
            }
            _ => return None,
        };
        let supply = self.pools.supplies.iter().position(|supply| supply.resource == resource)?;
        Some(Shortage { resource, is_full, index: 2 * supply + usize::from(is_full), is_starved })
    }

    /// Whether the shortage holds in all of the vessel's unlocked containers.
    pub(crate) fn is_exhausted(&self, shortage: Shortage, demands: &[f64]) -> bool {
        let pools = self.get_pool_range(&self.pools.supplies[shortage.index / 2..][..1]);
        let mut allowance = if shortage.is_starved { demands[shortage.index] } else { 0.0 };
        let mut pools = self.pools.stored[pools.clone()].iter().zip(&self.pools.capacity[pools]);
        pools.all(|(&stored, capacity)| {
            allowance -= if shortage.is_full { capacity - stored } else { stored };
            allowance >= 0.0
        })
    }
}
