//! The events of a run. Repeats are capped, so a request that oscillates on every tick takes
//! bounded memory.

use crate::inspect::{find_tiered, list_priorities};
use crate::text::{
    deduplicate, format_cause, format_duration, format_labels, format_range, group_by_key,
    select_plural,
};
use anyhow::Result;
use fxhash::{FxHashMap, FxHashSet};
use ullage_engine::{Cause, Event, EventKind, Limit, RequestId, ResourceId, VesselId, World};
use ullage_formats::Scenario;

/// The maximum events logged for one `RepeatKey`. A warp reports at least this many.
const MAX_LISTED_REPEATS: usize = 3;

/// A request that stops within this many seconds of starving is described once.
const SAME_SHORTAGE_SECONDS: f64 = 2.0;

/// Identifies an event that can repeat.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum RepeatKey {
    Starved(RequestId),
    Stopped(RequestId),
    Recovered(RequestId),
    Tier { vessel: VesselId, resource: ResourceId, priority: i32, full: bool },
}

#[derive(Default)]
pub struct EventLog {
    /// In order, less the repeats.
    pub events: Vec<Event>,
    occurrence_counts: FxHashMap<RepeatKey, usize>,
    /// The priorities that containers had at the start and have at the end.
    priorities: Vec<((VesselId, ResourceId), i32)>,
}

/// The key that events must share to be described in one sentence.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic {
    Staged,
    Split,
    Merged,
    NotDocked,
    NotUndocked,
    /// A tier ran empty or full. It is `named` by its priority if its resource has others.
    Tier {
        full: bool,
        named: bool,
    },
    Starved(Limit),
    Stopped(Limit),
    Recovered,
    TotalReached,
}

/// Events of one topic, in order.
pub struct EventGroup<'a> {
    topic: Topic,
    events: Vec<&'a Event>,
}

impl EventLog {
    #[inline]
    pub fn record(&mut self, events: &[Event]) {
        for event in events {
            let tier = |resource, priority, full| {
                Some(RepeatKey::Tier { vessel: event.vessel, resource, priority, full })
            };
            let repeat_key = match event.kind {
                EventKind::Starved { request, .. } => Some(RepeatKey::Starved(request)),
                EventKind::Stopped { request, .. } => Some(RepeatKey::Stopped(request)),
                EventKind::Recovered { request } => Some(RepeatKey::Recovered(request)),
                EventKind::TierEmpty { resource, priority } => tier(resource, priority, false),
                EventKind::TierFull { resource, priority } => tier(resource, priority, true),
                _ => None,
            };
            if let Some(repeat_key) = repeat_key {
                let times = self.occurrence_counts.entry(repeat_key).or_default();
                *times += 1;
                if *times > MAX_LISTED_REPEATS {
                    continue;
                }
            }
            self.events.push(*event);
        }
    }

    /// Records the current priority tiers. Call it at the start and at the end of the run.
    pub fn record_tiers(&mut self, world: &mut World) -> Result<()> {
        let vessels = world.vessels().to_vec();
        self.priorities.extend(list_priorities(world, &vessels)?);
        Ok(())
    }

    /// Returns a predicate: whether a vessel may have had several tiers of a resource during the
    /// run.
    fn build_tier_filter(&self) -> impl Fn(VesselId, ResourceId) -> bool {
        let in_vessel = find_tiered(self.priorities.iter().copied());
        // One that docked or split may have had, in between, any of the tiers that others had.
        let tiered_resources = find_tiered(
            self.priorities.iter().map(|&((_, resource), priority)| (resource, priority)),
        );
        let changes_topology = |event: &&Event| {
            matches!(event.kind, EventKind::Merged { .. } | EventKind::Split { .. })
        };
        let changed_vessels: FxHashSet<_> =
            self.events.iter().filter(changes_topology).map(|event| event.vessel).collect();
        move |vessel, resource| {
            in_vessel.contains(&(vessel, resource))
                || changed_vessels.contains(&vessel) && tiered_resources.contains(&resource)
        }
    }

    /// Whether any event reached `MAX_LISTED_REPEATS`, so that repeats may be missing.
    pub fn has_repeats(&self) -> bool {
        self.occurrence_counts.values().any(|&times| times >= MAX_LISTED_REPEATS)
    }

    /// A sentence on the repeats, if there were any.
    pub fn describe_repeats(&self, scenario: &Scenario) -> Option<String> {
        let repeated_request = |event: &Event| match event.kind {
            EventKind::Starved { request, .. } => {
                (self.occurrence_counts[&RepeatKey::Starved(request)] >= MAX_LISTED_REPEATS)
                    .then_some(request)
            }
            _ => None,
        };
        let requests = deduplicate(self.events.iter().filter_map(repeated_request));
        let subject = match requests.len() {
            0 => "Some tiers reached their ends".into(),
            _ => format!("{} fell short", format_labels(&requests, 3, scenario)),
        };
        self.has_repeats()
            .then(|| format!("{subject} again and again; only a few of the times are listed."))
    }

    /// An entry for each tick and topic, with tiers before the requests that they hold back.
    pub fn group_events(&self) -> Vec<EventGroup<'_>> {
        let has_tiers = self.build_tier_filter();
        let mut starved_times = FxHashMap::default();
        let is_informative = |event: &&Event| match event.kind {
            EventKind::Starved { request, .. } => {
                starved_times.insert(request, event.time);
                true
            }
            EventKind::Stopped { request, .. } => starved_times
                .get(&request)
                .is_none_or(|time| event.time - time > SAME_SHORTAGE_SECONDS),
            _ => true,
        };
        let keyed = self.events.iter().filter(is_informative).map(|event| {
            let tier =
                |full, resource| Topic::Tier { full, named: has_tiers(event.vessel, resource) };
            let vessel_key = |topic, number| (topic, Some(event.vessel), number);
            let (topic, vessel, number) = match event.kind {
                EventKind::Staged { stage } => vessel_key(Topic::Staged, stage.into()),
                EventKind::Split { .. } => vessel_key(Topic::Split, 0),
                EventKind::Merged { .. } => vessel_key(Topic::Merged, 0),
                EventKind::NotDocked { .. } => vessel_key(Topic::NotDocked, 0),
                EventKind::NotUndocked { .. } => vessel_key(Topic::NotUndocked, 0),
                EventKind::TierEmpty { resource, priority } => {
                    vessel_key(tier(false, resource), priority)
                }
                EventKind::TierFull { resource, priority } => {
                    vessel_key(tier(true, resource), priority)
                }
                EventKind::Starved { limit, .. } => (Topic::Starved(limit), None, 0),
                EventKind::Stopped { limit, .. } => (Topic::Stopped(limit), None, 0),
                EventKind::Recovered { .. } => (Topic::Recovered, None, 0),
                EventKind::TotalReached { .. } => (Topic::TotalReached, None, 0),
            };
            ((topic, event.time.to_bits(), vessel, number), event)
        });
        let entry = |((topic, _, _, _), events)| EventGroup { topic, events };
        let mut entries: Vec<_> = group_by_key(keyed).into_iter().map(entry).collect();
        let rank = |group: &EventGroup| match group.topic {
            Topic::Staged
            | Topic::Split
            | Topic::Merged
            | Topic::NotDocked
            | Topic::NotUndocked => 0,
            Topic::Tier { .. } => 1,
            _ => 2,
        };
        entries.sort_by(|a, b| a.get_time().total_cmp(&b.get_time()).then(rank(a).cmp(&rank(b))));
        entries
    }

    /// Summarizes the run in at most `max_count` groups if possible, by merging groups of one topic
    /// in growing windows.
    pub fn summarize<'a>(&'a self, max_count: usize) -> Vec<EventGroup<'a>> {
        let entries = self.group_events();
        let mut window_size = 1_usize;
        loop {
            let keyed = entries
                .iter()
                .enumerate()
                .map(|(index, group)| ((index / window_size, group.topic), group));
            let groups = group_by_key(keyed);
            if groups.len() <= max_count || window_size >= entries.len() {
                let merge = |((_, topic), entries): (_, Vec<&EventGroup<'a>>)| EventGroup {
                    topic,
                    events: entries.iter().flat_map(|group| group.events.iter().copied()).collect(),
                };
                return groups.into_iter().map(merge).collect();
            }
            window_size = (window_size * 3).div_ceil(2).max(entries.len() / max_count);
        }
    }
}

impl EventGroup<'_> {
    /// Seconds, of its first event.
    pub fn get_time(&self) -> f64 {
        self.events[0].time
    }

    /// The stage that fired first.
    pub fn get_stage(&self) -> Option<u16> {
        match self.events[0].kind {
            EventKind::Staged { stage } => Some(stage),
            _ => None,
        }
    }

    /// The resource that requests starved for.
    pub fn get_starved_resource(&self) -> Option<ResourceId> {
        match self.topic {
            Topic::Starved(limit) if limit.cause != Cause::NoRoom => Some(limit.resource),
            _ => None,
        }
    }

    /// The table cells: time range and description.
    pub fn format_cells(&self, scenario: &Scenario) -> [String; 2] {
        let times = [self.get_time(), self.events[self.events.len() - 1].time];
        [format_range(times.map(format_duration)), self.describe(scenario)]
    }

    fn describe(&self, scenario: &Scenario) -> String {
        let (mut requests, mut resources, mut others) = (vec![], vec![], vec![]);
        let (mut numbers, mut ports) = (vec![], vec![]);
        for event in &self.events {
            match event.kind {
                EventKind::Starved { request, .. }
                | EventKind::Stopped { request, .. }
                | EventKind::Recovered { request }
                | EventKind::TotalReached { request } => requests.push(request),
                EventKind::TierEmpty { resource, priority }
                | EventKind::TierFull { resource, priority } => {
                    resources.push(resource);
                    numbers.push(priority);
                }
                EventKind::Split { piece: other } | EventKind::Merged { guest: other } => {
                    others.push(other);
                }
                EventKind::Staged { stage } => numbers.push(stage.into()),
                EventKind::NotDocked { part } | EventKind::NotUndocked { part } => ports.push(part),
            }
        }
        let (requests, mut numbers) = (deduplicate(requests), deduplicate(numbers));
        numbers.sort_unstable();
        let (subject, others) = (
            format_labels(&requests, 2, scenario),
            format_labels(&deduplicate(others), 2, scenario),
        );
        let vessels =
            format_labels(&deduplicate(self.events.iter().map(|event| event.vessel)), 1, scenario);
        let range = || {
            format_range([numbers[numbers.len() - 1], numbers[0]].map(|number| number.to_string()))
        };
        match self.topic {
            Topic::Staged => {
                format!(
                    "{vessels} fired {} {}",
                    select_plural(&numbers, "stage", "stages"),
                    range()
                )
            }
            Topic::Split => format!("{others} split from {vessels}"),
            Topic::Merged => format!("{others} docked to {vessels}"),
            Topic::NotDocked => format!(
                "{} could not dock: already in the host's vessel, or past a limit with it",
                format_labels(&deduplicate(ports), 2, scenario)
            ),
            Topic::NotUndocked => format!(
                "{} could not undock: not at just one docking joint",
                format_labels(&deduplicate(ports), 2, scenario)
            ),
            Topic::Tier { full, named } => {
                let tier = format!(
                    " at {} {}",
                    select_plural(&numbers, "priority", "priorities"),
                    range()
                );
                format!(
                    "{}{} {} in {vessels}",
                    format_labels(&deduplicate(resources), 3, scenario),
                    if named { &tier } else { "" },
                    if full { "filled up" } else { "ran empty" },
                )
            }
            Topic::Starved(limit) => {
                let verb = if limit.cause == Cause::NoRoom { "held back" } else { "starved" };
                format!("{subject} {verb}: {}", format_cause(limit, scenario))
            }
            Topic::Stopped(limit) => {
                format!("{subject} stopped: {}", format_cause(limit, scenario))
            }
            Topic::Recovered => format!("{subject} recovered"),
            Topic::TotalReached => {
                format!(
                    "{subject} reached {}",
                    select_plural(&requests, "its total", "their totals")
                )
            }
        }
    }
}
