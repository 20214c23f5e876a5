//! Stagings, dockings and undockings that happen at a set time.

use super::snapshot::Snapshot;
use super::{Simulation, reset_scratch};
use crate::error::{Error, Result, check_non_negative, require};
use crate::ids::{PartId, VesselId};
use crate::jobs::lock;
use crate::model::{Clock, EventKind, Pose};
use crate::storage::{Arena, Col, Directory, Handle, state};
use bytemuck::{Pod, Zeroable};

/// Which vessel a scheduled stage fires on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// This one.
    Vessel(VesselId),
    /// Whichever holds this part by then, which may be one that has yet to split off.
    Holding(PartId),
}

impl Target {
    /// The index of the vessel that it names now.
    pub(crate) fn find_vessel(self, directory: &Directory) -> Result<usize> {
        match self {
            Self::Vessel(vessel) => Ok(directory.find(vessel)?.0),
            Self::Holding(part) => Ok(directory.find(part)?.0),
        }
    }
}

/// Something to do at a set time. It is dropped when its vessel or part is removed. A docking
/// or undocking that fails for another reason raises an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// As [`World::fire_stage`](crate::World::fire_stage).
    Stage {
        /// The vessel.
        target: Target,
        /// The stage.
        stage: u16,
    },
    /// As [`World::dock`](crate::World::dock).
    Dock {
        /// The host's part.
        host_part: PartId,
        /// The guest's part.
        guest_part: PartId,
        /// The guest's frame in the host's.
        pose: Pose,
    },
    /// As [`World::undock`](crate::World::undock).
    Undock {
        /// A part at the joint.
        part: PartId,
    },
}

/// An [`Action`] as plain data. Which of its handles are null tells its kind.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    time: f64,
    /// Breaks ties within a tick.
    order: u64,
    vessel: VesselId,
    part: PartId,
    guest_part: PartId,
    stage: i64,
    pose: Pose,
}

impl Action {
    /// The indices of its vessels: the same twice, unless it is a docking.
    pub(crate) fn find_vessels(self, directory: &Directory) -> Result<[usize; 2]> {
        Ok(match self {
            Self::Stage { target, .. } => [target.find_vessel(directory)?; 2],
            Self::Dock { host_part, guest_part, .. } => {
                [directory.find(host_part)?.0, directory.find(guest_part)?.0]
            }
            Self::Undock { part } => [directory.find(part)?.0; 2],
        })
    }
}

impl Entry {
    fn get_action(&self) -> Action {
        match (u16::try_from(self.stage), self.guest_part.some()) {
            (Ok(stage), _) => {
                let target = self.part.some().map_or(Target::Vessel(self.vessel), Target::Holding);
                Action::Stage { target, stage }
            }
            (_, Some(guest_part)) => {
                Action::Dock { host_part: self.part, guest_part, pose: self.pose }
            }
            _ => Action::Undock { part: self.part },
        }
    }
}

state! {
    /// What is still to happen.
    pub(crate) struct Schedule {
        /// The next is last, unless `unsorted`.
        entries: Col<Entry>,
        unsorted: bool,
        added: u64,
        /// Edits may have used up the memory that the last dry run reserved.
        needs_dry_run: bool,
    }
}

impl Schedule {
    fn add(&mut self, time: f64, action: Action, arena: &Arena) -> Result<()> {
        let time = check_non_negative("an event's time", time)?;
        let mut entry = Entry { time, order: self.added, stage: -1, ..Entry::zeroed() };
        match action {
            Action::Stage { target, stage } => {
                entry.stage = stage.into();
                match target {
                    Target::Vessel(vessel) => entry.vessel = vessel,
                    Target::Holding(part) => entry.part = part,
                }
            }
            Action::Dock { host_part, guest_part, pose } => {
                require(host_part != guest_part, "a vessel cannot dock to itself")?;
                (entry.part, entry.guest_part, entry.pose) =
                    (host_part, guest_part, pose.checked()?);
            }
            Action::Undock { part } => {
                entry.part = part;
            }
        }
        self.entries.append(arena, entry)?;
        self.added += 1;
        (self.unsorted, self.needs_dry_run) = (true, true);
        Ok(())
    }

    /// Each action with its time, the next first once it is sorted.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (f64, Action)> {
        self.entries.iter().rev().map(|entry| (entry.time, entry.get_action()))
    }

    /// The action at `position` in [`Schedule::iter`].
    pub(crate) fn get(&self, position: usize) -> Option<(f64, Action)> {
        let entry = self.entries.iter().nth_back(position)?;
        Some((entry.time, entry.get_action()))
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
    }

    /// Drops the actions whose vessel or part has been removed.
    pub(super) fn remove_stale(&mut self, directory: &Directory) {
        self.entries.retain(|entry| entry.get_action().find_vessels(directory).is_ok());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn is_sorted(&self) -> bool {
        !self.unsorted
    }

    pub(crate) fn sort(&mut self, clock: &Clock) {
        let key = |entry: &Entry| std::cmp::Reverse((clock.tick_at(entry.time), entry.order));
        if !self.entries.is_sorted_by_key(key) {
            self.entries.sort_unstable_by_key(key);
            self.needs_dry_run = true;
        }
    }

    /// Something may have used the memory that the last dry run reserved.
    pub(crate) fn invalidate_reservation(&mut self) {
        self.needs_dry_run = true;
    }
}

impl Simulation {
    pub(crate) fn schedule(&mut self, time: f64, action: Action) -> Result<()> {
        let indices = action.find_vessels(&self.shared.directory)?;
        self.check_migration_headroom(&indices[..1 + usize::from(indices[0] != indices[1])], 1)?;
        self.shared.schedule.add(time, action, &self.arena)
    }

    /// The tick at whose start the next action happens, in a simulation that is prepared to run.
    #[inline]
    pub(crate) fn get_next_due_tick(&self) -> Option<u64> {
        self.shared.schedule.entries.last().map(|entry| self.shared.clock.tick_at(entry.time))
    }

    /// Like `prepare`, at the cost of two comparisons where there is nothing to do.
    #[inline]
    pub(crate) fn prepare_to_run(&mut self) -> Result<()> {
        let is_ready = self.vessels.is_compiled() && !self.shared.schedule.needs_dry_run;
        if is_ready { Ok(()) } else { self.prepare() }
    }

    /// Does what is due at the start of this tick, and compiles the outcome.
    #[inline]
    pub(crate) fn run_due_actions(&mut self) -> Result<()> {
        if self.get_next_due_tick().is_none_or(|due| due > self.shared.clock.ticks) {
            return Ok(());
        }
        self.run_past_ceiling(|this| this.run_actions_until(this.shared.clock.ticks))
    }

    /// Fires the stages that are due under auto-staging, in memory that the dry run reserved.
    #[inline]
    pub(crate) fn run_auto_stages(&mut self, only_vessel: Option<usize>) -> Result<()> {
        if !self.has_auto_staging() {
            return Ok(());
        }
        let needs_dry_run = self.shared.schedule.needs_dry_run;
        self.run_past_ceiling(|this| match only_vessel {
            Some(index) => this.fire_vessel_auto_stages(index, false),
            None => this.fire_auto_stages(false),
        })?;
        self.shared.schedule.needs_dry_run = needs_dry_run;
        Ok(())
    }

    fn run_actions_until(&mut self, tick: u64) -> Result<()> {
        let needs_dry_run = self.shared.schedule.needs_dry_run;
        while self.get_next_due_tick().is_some_and(|due| due <= tick)
            && let Some(entry) = self.shared.schedule.entries.pop()
        {
            let result = self.run_action(entry.get_action());
            result.inspect_err(|_| self.shared.schedule.entries.push(entry))?;
            // After each, so that the memory needed does not depend on which share a tick.
            self.compile_pending()?;
        }
        self.shared.schedule.needs_dry_run = needs_dry_run;
        Ok(())
    }

    /// It fails only for lack of memory. Any other failure raises an event, or is dropped.
    pub(crate) fn run_action(&mut self, action: Action) -> Result<()> {
        let result = match action {
            Action::Stage { target, stage } => {
                let index = target.find_vessel(&self.shared.directory);
                index.and_then(|index| self.fire_stage(index, stage))
            }
            Action::Dock { host_part, guest_part, pose } => self.dock(host_part, guest_part, pose),
            Action::Undock { part } => self.undock_part(part).map(drop),
        };
        let (part, kind) = match (result, action) {
            (Err(error @ Error::OutOfMemory { .. }), _) => return Err(error),
            (Ok(()) | Err(Error::StaleHandle { .. }), _) | (_, Action::Stage { .. }) => {
                return Ok(());
            }
            (_, Action::Dock { guest_part: part, .. }) => (part, EventKind::NotDocked { part }),
            (_, Action::Undock { part }) => (part, EventKind::NotUndocked { part }),
        };
        self.raise_event(self.locate(part)?.0.id, kind);
        Ok(())
    }

    /// Runs the whole schedule and all automatic stages, and rolls back. That leaves the arena, the
    /// scratch and the lists with exactly the capacity that it takes, with no estimate to keep in
    /// step with each system. Where there are both, either may come first, so it runs both orders.
    pub(super) fn dry_run_schedule(&mut self) -> Result<()> {
        if self.shared.schedule.needs_dry_run {
            self.shared.schedule.sort(&self.shared.clock);
            self.warp_buffers.reserve_schedule(self.shared.schedule.entries.len());
            if !self.shared.schedule.entries.is_empty() {
                self.dry_run(false)?;
            }
            if self.has_auto_staging() {
                self.dry_run(true)?;
            }
        }
        (self.shared.schedule.unsorted, self.shared.schedule.needs_dry_run) = (false, false);
        Ok(())
    }

    fn dry_run(&mut self, are_stages_first: bool) -> Result<()> {
        let mut before = Snapshot::default();
        self.save_state(&mut before)?;
        let event_count = self.events.list.len();
        let usual_scratch = std::mem::take(&mut self.scratch);
        let mut result = if are_stages_first { self.fire_auto_stages(true) } else { Ok(()) };
        while let (Some(due), Ok(())) = (self.get_next_due_tick(), result) {
            result = self.run_actions_until(due);
        }
        result = result.and_then(|()| self.fire_auto_stages(true));
        self.events.list.truncate(event_count);
        // Scratch is the one thing that ticks in between can change the need for, by a little.
        let scratch_bytes = reset_scratch(&mut self.scratch).allocated_bytes();
        self.scratch = usual_scratch;
        lock(&self.scratch).reserve(2 * scratch_bytes);
        self.restore_state(&before)?;
        result
    }
}
