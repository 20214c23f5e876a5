//! A vessel's stage policies, and whether it fires its stages by itself.

use crate::error::{Result, check_finite, check_non_negative, check_number};
use crate::storage::{Arena, Col, plain_state, state};
use bytemuck::{Pod, Zeroable};

/// What fires a stage while an engine still burns. Any stage fires once nothing burns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum StageTrigger {
    /// It fires as soon as what it drops is spent, unless that is a payload.
    #[default]
    Auto,
    /// Nothing: it waits until no engine burns.
    Burnout,
    /// It fires this many seconds after the stage before it.
    After(f64),
}

/// When one stage fires, in a delta-v forecast and under auto-staging.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StagePolicy {
    /// The stage. It is pending until it fires, even with nothing to cut or to ignite.
    pub stage: u16,
    /// What fires it.
    pub when: StageTrigger,
}

/// A vessel's staging, apart from its policies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StagingState {
    /// Whether ticks fire its stages.
    pub auto_stage: bool,
    /// The time from which [`StageTrigger::After`] counts: that of its last stage, or else the time
    /// when auto-staging was switched on.
    pub staged_at: Option<f64>,
}

plain_state!(StagingState);

/// A [`StagePolicy`] as plain data.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Seconds for `After`, infinity for `Burnout`, and negative for `Auto`.
    delay: f64,
    stage: u64,
}

impl Entry {
    fn from_policy(&StagePolicy { stage, when }: &StagePolicy) -> Result<Self> {
        let delay = match when {
            StageTrigger::Auto => -1.0,
            StageTrigger::Burnout => f64::INFINITY,
            StageTrigger::After(seconds) => check_non_negative("a stage's delay", seconds)?,
        };
        Ok(Self { delay, stage: stage.into() })
    }

    fn to_policy(self) -> StagePolicy {
        let when = match self.delay {
            ..0.0 => StageTrigger::Auto,
            f64::INFINITY => StageTrigger::Burnout,
            seconds => StageTrigger::After(seconds),
        };
        StagePolicy { stage: self.stage as u16, when }
    }
}

state! {
    pub(crate) struct Stages {
        /// By rising stage, so that the next to fire is last.
        entries: Col<Entry>,
        pub(crate) state: StagingState,
    }
}

impl Stages {
    /// In firing order.
    pub(crate) fn iter_policies(&self) -> impl ExactSizeIterator<Item = StagePolicy> {
        self.entries.iter().rev().map(|entry| entry.to_policy())
    }

    pub(crate) fn set_policies(&mut self, arena: &Arena, policies: &[StagePolicy]) -> Result<()> {
        let mut entries = policies.iter().map(Entry::from_policy).collect::<Result<Vec<_>>>()?;
        entries.sort_unstable_by_key(|entry| entry.stage);
        for [entry, next] in entries.array_windows() {
            let is_unique = entry.stage != next.stage;
            check_number("a listed stage", entry.stage as f64, is_unique, "one not listed before")?;
        }
        self.entries.reserve(arena, entries.len().saturating_sub(self.entries.len()))?;
        self.entries.assign(arena, &entries)
    }

    pub(crate) fn restore_state(&mut self, state: StagingState) -> Result<()> {
        state.staged_at.map(|time| check_finite("the time of the last stage", time)).transpose()?;
        self.state = state;
        Ok(())
    }

    fn find_entry(&self, stage: u16) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&stage.into(), |entry| entry.stage)
    }

    pub(crate) fn get_trigger(&self, stage: u16) -> StageTrigger {
        self.find_entry(stage).map(|index| self.entries[index].to_policy().when).unwrap_or_default()
    }

    /// Notes that `stage` fired at `time`, which ends its policy.
    pub(crate) fn record_firing(&mut self, stage: u16, time: f64) {
        self.state.staged_at = Some(time);
        if let Ok(index) = self.find_entry(stage) {
            self.entries.copy_within(index + 1.., index);
            self.entries.pop();
        }
    }

    /// Copies the policies that `source` has for `stages`, where it has none of its own.
    pub(crate) fn inherit_policies(
        &mut self,
        arena: &Arena,
        source: &Self,
        stages: impl Iterator<Item = u16>,
    ) -> Result<()> {
        if source.entries.is_empty() {
            return Ok(());
        }
        for stage in stages {
            if let (Ok(source_index), Err(index)) =
                (source.find_entry(stage), self.find_entry(stage))
            {
                self.entries.append(arena, source.entries[source_index])?;
                self.entries[index..].rotate_right(1);
            }
        }
        Ok(())
    }
}
