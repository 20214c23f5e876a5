//! The events of a warp. A request may flicker for a year, so only some are kept: the first two and
//! the last of each *subject*, which is a request's shortages, its stops, a tier's emptying or a
//! tier's filling.

use crate::ids::RequestId;
use crate::model::{Event, EventKind};
use crate::storage::{Directory, Handle};
use crate::vessel::Vessel;
use bumpalo::{Bump, collections::Vec as BumpVec};

/// The priority of no real tier. In a forecast, it stands for all of a resource's tiers.
pub(crate) const EXHAUSTED_PRIORITY: i32 = i32::MIN;

const FIRST_KEPT: usize = 2;
/// Events kept of one subject.
pub(crate) const KEPT: usize = FIRST_KEPT + 1;
/// Entries of one subject, with those of two nested checkpoints.
const MAX_ENTRIES: usize = 3 * KEPT;

#[derive(Clone, Copy)]
struct Entry {
    tick: u64,
    kind: EventKind,
    subject: u32,
    /// How many entries its subject has before it, and the last of them + 1.
    rank: u32,
    previous: u32,
}

/// One vessel's events. Those since a checkpoint can be rolled back.
pub(crate) struct Journal<'a> {
    entries: BumpVec<'a, Entry>,
    /// By subject, its last entry + 1.
    latest: &'a mut [u32],
    /// Where the entries since the innermost checkpoint start.
    checkpoint: usize,
}

impl<'a> Journal<'a> {
    pub(crate) fn count_bytes(subjects: usize) -> usize {
        subjects * (MAX_ENTRIES * size_of::<Entry>() + size_of::<u32>())
    }

    pub(crate) fn new(subjects: usize, scratch: &'a Bump) -> Self {
        let entries = BumpVec::with_capacity_in(subjects * MAX_ENTRIES, scratch);
        Self { entries, latest: scratch.alloc_slice_fill_copy(subjects, 0), checkpoint: 0 }
    }

    pub(crate) fn record(&mut self, tick: u64, subject: usize, kind: EventKind) {
        let end = self.write_entry(self.entries.len(), tick, subject, kind);
        debug_assert_eq!(end, self.entries.len());
    }

    /// Records an event among the first `end` entries, and returns how many they are then.
    fn write_entry(&mut self, end: usize, tick: u64, subject: usize, kind: EventKind) -> usize {
        let previous = self.latest[subject];
        let last = self.entries.get_mut((previous as usize).wrapping_sub(1));
        let rank = last.as_ref().map_or(0, |last| last.rank + 1);
        if let Some(last) =
            last.filter(|_| rank as usize >= KEPT && previous as usize > self.checkpoint)
        {
            (last.tick, last.kind) = (tick, kind);
            return end;
        }
        let entry = Entry { tick, kind, subject: subject as u32, rank, previous };
        match self.entries.get_mut(end) {
            Some(slot) => *slot = entry,
            None => self.entries.push(entry),
        }
        self.latest[subject] = end as u32 + 1;
        end + 1
    }

    /// Opens a checkpoint, and returns what [`Journal::end_checkpoint`] needs.
    pub(crate) fn begin_checkpoint(&mut self) -> usize {
        std::mem::replace(&mut self.checkpoint, self.entries.len())
    }

    pub(crate) fn end_checkpoint(&mut self, outer: usize, keep: bool) {
        let start = std::mem::replace(&mut self.checkpoint, outer);
        for entry in self.entries[start..].iter().rev() {
            self.latest[entry.subject as usize] = entry.previous;
        }
        let mut end = start;
        for index in (start..self.entries.len()).filter(|_| keep) {
            let Entry { tick, kind, subject, .. } = self.entries[index];
            end = self.write_entry(end, tick, subject as usize, kind);
        }
        self.entries.truncate(end);
    }

    pub(crate) fn has_subject(&self, subject: usize) -> bool {
        self.latest[subject] != 0
    }

    /// Drains the events, each with its tick, in no order.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (u64, EventKind)> {
        self.entries.iter().for_each(|entry| self.latest[entry.subject as usize] = 0);
        self.entries.drain(..).map(|entry| (entry.tick, entry.kind))
    }
}

/// What an event of flow is about. `None` for staging and docking.
#[derive(Clone, Copy)]
enum Subject {
    /// With 1 for its stops, and 0 for its other events.
    Request(RequestId, u64),
    Tier(u64),
}

fn get_subject(kind: &EventKind) -> Option<Subject> {
    let tier = |resource: u16, priority: i32, full: u64| {
        Subject::Tier(
            u64::from(resource) << 33 | u64::from(i32::MAX.abs_diff(priority)) << 1 | full,
        )
    };
    match *kind {
        EventKind::Starved { request, .. }
        | EventKind::Recovered { request }
        | EventKind::TotalReached { request } => Some(Subject::Request(request, 0)),
        EventKind::Stopped { request, .. } => Some(Subject::Request(request, 1)),
        EventKind::TierEmpty { resource, priority } => Some(tier(resource.0, priority, 0)),
        EventKind::TierFull { resource, priority } => Some(tier(resource.0, priority, 1)),
        EventKind::Staged { .. }
        | EventKind::Split { .. }
        | EventKind::Merged { .. }
        | EventKind::NotDocked { .. }
        | EventKind::NotUndocked { .. } => None,
    }
}

/// Puts events in order of time. Within a tick, stagings and dockings stay first and in their order.
/// The rest go by the order of creation, so that neither threads nor the bits of handles decide.
/// `order` is scratch.
pub(crate) fn sort_events(
    events: &mut [Event],
    order: &mut Vec<u32>,
    (directory, vessels): (&Directory, &[Vessel]),
) {
    let get_tie_breaker = |event: &Event| {
        let within = match get_subject(&event.kind)? {
            Subject::Request(id, key) => {
                (0, directory.find(id).map_or(0, |location| u64::from(location.1.0) << 1 | key))
            }
            Subject::Tier(key) => (1, key),
        };
        let index = directory.find(event.vessel).map_or(0, |location| location.0);
        Some((vessels[index].parts.order.first().copied(), within))
    };
    order.clear();
    order.extend(0..events.len() as u32);
    order.sort_unstable_by(|&a, &b| {
        let (first, second) = (&events[a as usize], &events[b as usize]);
        let compare_ties = || get_tie_breaker(first).cmp(&get_tie_breaker(second));
        first.time.total_cmp(&second.time).then_with(compare_ties).then(a.cmp(&b))
    });
    // Applies the permutation in place, one cycle at a time.
    for start in 0..events.len() {
        let mut index = start;
        while let source = std::mem::replace(&mut order[index], index as u32) as usize
            && source != start
            && source != index
        {
            events.swap(index, source);
            index = source;
        }
    }
}

/// Marks an event for [`remove_discarded`].
fn discard_event(event: &mut Event) {
    event.time = f64::NAN;
}

fn remove_discarded(events: &mut Vec<Event>) {
    events.retain(|event| !event.time.is_nan());
}

/// Thins a list that is longer than `threshold`, and raises that so that the cost stays linear.
#[inline]
pub(crate) fn thin_events_above(
    events: &mut Vec<Event>,
    order: &mut Vec<u32>,
    threshold: &mut usize,
) {
    if events.len() > *threshold {
        thin_events(events, order);
        *threshold = super::FEW_EVENTS + events.len() + events.len() / 4;
    }
}

/// Drops all but the events that are kept of each subject. `order` is scratch.
fn thin_events(events: &mut Vec<Event>, order: &mut Vec<u32>) {
    let key = |event: &Event| {
        get_subject(&event.kind).map(|subject| match subject {
            Subject::Request(id, key) => (id.bits(), key),
            Subject::Tier(key) => (event.vessel.bits(), key),
        })
    };
    order.clear();
    order.extend((0..events.len() as u32).filter(|&index| key(&events[index as usize]).is_some()));
    order.sort_unstable_by_key(|&index| (key(&events[index as usize]), index));
    let mut rest = &order[..];
    while let Some(&first) = rest.first() {
        let first_key = key(&events[first as usize]);
        let (same_subject, after) =
            rest.split_at(rest.partition_point(|&index| key(&events[index as usize]) == first_key));
        let middle = same_subject.get(FIRST_KEPT..same_subject.len() - 1).unwrap_or_default();
        middle.iter().for_each(|&index| discard_event(&mut events[index as usize]));
        rest = after;
    }
    remove_discarded(events);
}
