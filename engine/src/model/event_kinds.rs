//! Sets of kinds of event.

use super::EventKind;

/// A set of kinds of event. Join them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EventKinds(u32);

impl EventKinds {
    /// No kind.
    pub const NONE: Self = Self(0);
    /// [`EventKind::Starved`].
    pub const STARVED: Self = Self(1);
    /// [`EventKind::Recovered`].
    pub const RECOVERED: Self = Self(1 << 1);
    /// [`EventKind::TotalReached`].
    pub const TOTAL_REACHED: Self = Self(1 << 2);
    /// [`EventKind::TierEmpty`].
    pub const TIER_EMPTY: Self = Self(1 << 3);
    /// [`EventKind::TierFull`].
    pub const TIER_FULL: Self = Self(1 << 4);
    /// [`EventKind::Staged`].
    pub const STAGED: Self = Self(1 << 5);
    /// [`EventKind::Split`].
    pub const SPLIT: Self = Self(1 << 6);
    /// [`EventKind::Merged`].
    pub const MERGED: Self = Self(1 << 7);
    /// [`EventKind::NotDocked`].
    pub const NOT_DOCKED: Self = Self(1 << 8);
    /// [`EventKind::NotUndocked`].
    pub const NOT_UNDOCKED: Self = Self(1 << 9);
    /// [`EventKind::Stopped`].
    pub const STOPPED: Self = Self(1 << 10);
    /// Every kind.
    pub const ALL: Self = Self((1 << 11) - 1);

    /// The set as an integer, with one bit for each kind in the order above.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The set that `to_bits` gave, or `None` if a bit stands for no kind.
    pub const fn from_bits(bits: u32) -> Option<Self> {
        if bits <= Self::ALL.0 { Some(Self(bits)) } else { None }
    }

    /// Whether an event is of one of these kinds.
    pub fn contains(self, kind: &EventKind) -> bool {
        self.0 & Self::from_kind(kind).0 != 0
    }

    fn from_kind(kind: &EventKind) -> Self {
        match kind {
            EventKind::Starved { .. } => Self::STARVED,
            EventKind::Stopped { .. } => Self::STOPPED,
            EventKind::Recovered { .. } => Self::RECOVERED,
            EventKind::TotalReached { .. } => Self::TOTAL_REACHED,
            EventKind::TierEmpty { .. } => Self::TIER_EMPTY,
            EventKind::TierFull { .. } => Self::TIER_FULL,
            EventKind::Staged { .. } => Self::STAGED,
            EventKind::Split { .. } => Self::SPLIT,
            EventKind::Merged { .. } => Self::MERGED,
            EventKind::NotDocked { .. } => Self::NOT_DOCKED,
            EventKind::NotUndocked { .. } => Self::NOT_UNDOCKED,
        }
    }
}

impl std::ops::BitOr for EventKinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
