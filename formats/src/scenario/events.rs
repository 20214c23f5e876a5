//! Scheduled events.

use super::record::{Position, Rotation, is_default, make_pose, record, split_pose};
use super::{Loader, Saver, Vessel};
use crate::error::{Context, Result, bail, check_limit, quote};
use crate::limits::MAX_EVENT_ROWS;
use fxhash::FxHashMap;
use std::collections::HashMap;
use ullage_engine::{Action, PartId, Target};

record! {
    /// A staging, a docking or an undocking.
    #[derive(Default)]
    Event {
        /// Seconds. It happens at the start of tick round(at / tick), counted from 0.
        at: f64,
        /// The name of the vessel to stage. One that an earlier event splits off is named by its
        /// decoupler's id.
        vessel: Option<String> = default,
        /// In place of a vessel, the id of a part: whichever vessel holds it by then is staged.
        holding: Option<String> = default,
        /// The stage to fire.
        stage: Option<u16> = default,
        /// Joins two vessels.
        dock: Option<Dock> = default,
        /// The id of a part at the docking joint to cut.
        undock: Option<String> = default,
    }
}

record! {
    /// Joins the vessel of one part to that of another.
    Dock {
        /// The id of the host's part.
        host: String,
        /// The id of the guest's part, which becomes its child.
        guest: String,
        /// Of the guest's frame, in the host's.
        position: Position = default,
        /// Of the guest's frame, in the host's: a quaternion x, y, z, w.
        rotation: Rotation = default,
    }
}

/// Rejects events that would take minutes to prepare. `rows` is by vessel.
pub(super) fn check_cost(events: &[Event], vessels: &[Vessel], mut rows: Vec<usize>) -> Result<()> {
    if rows.iter().sum::<usize>().saturating_mul(events.len()) <= MAX_EVENT_ROWS {
        return Ok(());
    }
    let (mut by_name, mut by_part) = (HashMap::new(), HashMap::new());
    for (index, vessel) in vessels.iter().enumerate() {
        by_name.insert(&vessel.name, index);
        by_name.extend(vessel.dockings.iter().map(|docking| (&docking.name, index)));
        by_part.extend(vessel.parts.iter().map(|part| (&part.id, index)));
    }
    // Vessels that ever dock count as one: union-find, by size.
    let mut parents: Vec<_> = (0..vessels.len()).collect();
    let find_root = |parents: &[usize], index: Option<&usize>| {
        let parent = |&index: &usize| Some(parents[index]).filter(|&parent| parent != index);
        std::iter::successors(index.copied(), parent).last()
    };
    for Dock { host, guest, .. } in events.iter().filter_map(|event| event.dock.as_ref()) {
        if let [Some(a), Some(b)] = [host, guest].map(|end| find_root(&parents, by_part.get(end)))
            && a != b
        {
            let (large, small) = if rows[a] < rows[b] { (b, a) } else { (a, b) };
            (parents[small], rows[large]) = (large, rows[a] + rows[b]);
        }
    }
    let cost = |event: &Event| {
        let host = event.dock.as_ref().map(|dock| &dock.host);
        let part = [&event.vessel, &event.holding, &event.undock]
            .into_iter()
            .flatten()
            .chain(host)
            .next()?;
        let named = event.vessel.as_ref().and_then(|name| by_name.get(name));
        Some(rows[find_root(&parents, named.or(by_part.get(part)))?])
    };
    let description = "events, times the parts, requests and fittings of each one's vessel";
    check_limit(description, events.iter().filter_map(cost).sum(), MAX_EVENT_ROWS)
}

/// When each stage is first fired on any vessel: the time, and then the event's index in the list.
type FirstStagings = FxHashMap<u16, (f64, usize)>;

impl Loader<'_> {
    pub(super) fn add_events(&mut self, events: &[Event]) -> Result<()> {
        let mut stagings = FirstStagings::default();
        for (index, event) in events.iter().enumerate() {
            if let Some(stage) = event.stage {
                let first = stagings.entry(stage).or_insert((event.at, index));
                if event.at < first.0 {
                    *first = (event.at, index);
                }
            }
        }
        for (index, event) in events.iter().enumerate() {
            self.build_action(event, index, &stagings)
                .and_then(|action| Ok(self.world.schedule(event.at, action)?))
                .with_context(|| format!("event {} (at {:?} s)", index + 1, event.at))?;
        }
        Ok(())
    }

    fn build_action(
        &self,
        event: &Event,
        index: usize,
        stagings: &FirstStagings,
    ) -> Result<Action> {
        Ok(match (event.stage, &event.vessel, &event.holding, &event.dock, &event.undock) {
            (Some(stage), Some(vessel), None, None, None) => Action::Stage {
                target: self.resolve_target(vessel, (event.at, index), stagings)?,
                stage,
            },
            (Some(stage), None, Some(part), None, None) => {
                Action::Stage { target: Target::Holding(self.names.find(part)?), stage }
            }
            (None, None, None, Some(dock), None) => Action::Dock {
                host_part: self.names.find(&dock.host)?,
                guest_part: self.names.find(&dock.guest)?,
                pose: make_pose(dock.position, dock.rotation),
            },
            (None, None, None, None, Some(part)) => Action::Undock { part: self.names.find(part)? },
            _ => bail!(
                "an event needs just one of: \"stage\" with \"vessel\", \"stage\" with \"holding\", \
                 \"dock\" and \"undock\""
            ),
        })
    }

    fn resolve_target(
        &self,
        name: &str,
        when: (f64, usize),
        stagings: &FirstStagings,
    ) -> Result<Target> {
        if let Some(vessel) = self.names.find_handle(name) {
            return Ok(Target::Vessel(vessel));
        }
        if let Some(part) = self.names.find_handle::<PartId>(name)
            && let Some(stage) = self.world.part(part)?.decoupler_stage
        {
            // Until it is detached, the stage would fire on the vessel that carries it.
            if !stagings.get(&stage).is_some_and(|&first| first < when) {
                let name = quote(name);
                bail!(
                    "there is no vessel {name} until stage {stage} fires, and no earlier event fires it"
                );
            }
            return Ok(Target::Holding(self.world.part_place(part)?.cuts.unwrap_or(part)));
        }
        self.names.find(name).map(Target::Vessel)
    }
}

impl Saver<'_> {
    /// Omits events whose vessel or part has been removed.
    pub(super) fn describe_events(&mut self) -> Vec<Event> {
        let scheduled: Vec<_> = self.world.scheduled().collect();
        scheduled.into_iter().filter_map(|(at, action)| self.describe_event(at, action)).collect()
    }

    fn describe_event(&self, at: f64, action: Action) -> Option<Event> {
        let mut event = Event { at, ..Event::default() };
        match action {
            Action::Stage { target: Target::Vessel(vessel), stage } => {
                (event.vessel, event.stage) = (Some(self.get_live_name(vessel)?), Some(stage));
            }
            Action::Stage { target: Target::Holding(part), stage } => {
                (event.holding, event.stage) = (Some(self.get_live_name(part)?), Some(stage));
            }
            Action::Dock { host_part, guest_part, pose } => {
                let (host, guest) =
                    (self.get_live_name(host_part)?, self.get_live_name(guest_part)?);
                let (position, rotation) = split_pose(pose);
                event.dock = Some(Dock { host, guest, position, rotation });
            }
            Action::Undock { part } => event.undock = Some(self.get_live_name(part)?),
        }
        Some(event)
    }
}
