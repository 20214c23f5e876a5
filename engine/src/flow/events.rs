//! The events that one vessel's flow raises in a tick, kept until the world collects them.

use super::Flow;
use super::requests::RequestRow;
use super::status::Outcome;
use crate::error::Result;
use crate::ids::{ResourceId, VesselId};
use crate::model::{Cause, Event, EventKind};
use crate::storage::{Arena, Col, Row, state};
use bytemuck::{Pod, Zeroable};

const STARVED: u16 = 0;
const RECOVERED: u16 = 1;
const TOTAL_REACHED: u16 = 2;
const TIER_EMPTY: u16 = 3;
const TIER_FULL: u16 = 4;
const STOPPED: u16 = 5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PendingEvent {
    kind: u16,
    /// A request's row, or a resource.
    subject: u16,
    /// A tier's.
    priority: i32,
}

state! {
    pub(super) struct EventBuffer {
        list: Col<PendingEvent>,
        /// Two for each request, and one for each level.
        max_count: usize,
    }
}

impl EventBuffer {
    pub(super) fn reserve_capacity(&mut self, arena: &Arena, max_count: usize) -> Result<()> {
        self.max_count = max_count;
        self.list.reserve(arena, max_count)
    }

    /// A request's outcome has changed.
    #[cold]
    pub(super) fn push_outcome_change(&mut self, row: RequestRow, before: Outcome, now: Outcome) {
        let is_shortage =
            |outcome: Outcome| outcome.limit().is_some_and(|limit| limit.cause != Cause::Total);
        if is_shortage(now) && !is_shortage(before) {
            self.list.push(PendingEvent { kind: STARVED, subject: row.0, priority: 0 });
        } else if is_shortage(before) && now == Outcome::FULL {
            self.list.push(PendingEvent { kind: RECOVERED, subject: row.0, priority: 0 });
        }
    }

    pub(super) fn push_stopped(&mut self, row: RequestRow) {
        self.list.push(PendingEvent { kind: STOPPED, subject: row.0, priority: 0 });
    }

    pub(super) fn push_total_reached(&mut self, row: RequestRow) {
        self.list.push(PendingEvent { kind: TOTAL_REACHED, subject: row.0, priority: 0 });
    }

    pub(super) fn push_tier_spent(&mut self, resource: ResourceId, priority: i32, full: bool) {
        let kind = if full { TIER_FULL } else { TIER_EMPTY };
        self.list.push(PendingEvent { kind, subject: resource.0, priority });
    }
}

impl Flow {
    /// The most events that one tick can raise.
    pub(crate) fn get_max_events(&self) -> usize {
        self.event_buffer.max_count
    }

    #[inline]
    pub(crate) fn has_events(&self) -> bool {
        !self.event_buffer.list.is_empty()
    }

    /// Moves the last tick's events to the world's list. It has to follow every tick.
    #[inline]
    pub(crate) fn drain_events(&mut self, time: f64, vessel: VesselId, events: &mut Vec<Event>) {
        if self.has_events() {
            events.extend(self.events().map(|kind| Event { time, vessel, kind }));
            self.clear_events();
        }
    }

    pub(crate) fn clear_events(&mut self) {
        self.event_buffer.list.clear();
    }

    /// The last tick's events.
    #[inline]
    pub(crate) fn events(&self) -> impl Iterator<Item = EventKind> {
        self.event_buffer.list.iter().filter_map(|pending| self.decode_event(pending))
    }

    #[inline]
    fn decode_event(
        &self,
        &PendingEvent { kind, subject, priority }: &PendingEvent,
    ) -> Option<EventKind> {
        let (row, resource): (RequestRow, _) = (Row::new(subject.into()), ResourceId(subject));
        Some(match kind {
            STARVED => {
                let limit = Outcome(self.requests.outcome[row]).limit()?;
                EventKind::Starved { request: self.requests.id[row], limit }
            }
            STOPPED => {
                let limit = Outcome(self.requests.outcome[row]).limit()?;
                EventKind::Stopped { request: self.requests.id[row], limit }
            }
            RECOVERED => EventKind::Recovered { request: self.requests.id[row] },
            TOTAL_REACHED => EventKind::TotalReached { request: self.requests.id[row] },
            TIER_EMPTY => EventKind::TierEmpty { resource, priority },
            _ => EventKind::TierFull { resource, priority },
        })
    }

    /// How many things events can be about: each request, and each tier's emptying and filling.
    pub(crate) fn count_event_subjects(&self) -> usize {
        self.requests.id.len() + 2 * self.pools.levels.len()
    }

    /// The last tick's events, each after the index of what it is about.
    #[inline]
    pub(crate) fn events_by_subject(&self) -> impl Iterator<Item = (usize, EventKind)> {
        self.event_buffer.list.iter().filter_map(|pending| {
            let mut subject = pending.subject.into();
            if matches!(pending.kind, TIER_EMPTY | TIER_FULL) {
                let supply = self.pools.supply(ResourceId(pending.subject))?;
                let above = self
                    .pools
                    .get_levels(supply)
                    .partition_point(|level| level.priority > pending.priority);
                let level = usize::from(supply.levels[0]) + above;
                subject =
                    self.requests.id.len() + 2 * level + usize::from(pending.kind == TIER_FULL);
            }
            Some((subject, self.decode_event(pending)?))
        })
    }
}
