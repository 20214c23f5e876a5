//! What an edit has changed, which tells each system what to invalidate.

/// The result of an edit of structure. Writes in place need none.
///
/// `needs_compaction` means that the edit left dead rows, or rows out of order.
#[derive(Clone, Copy, PartialEq)]
#[must_use = "pass it to VesselSet::apply_change"]
pub(crate) enum Change {
    /// The edit wrote the value that was there.
    None,
    /// One part was added, which owns nothing yet.
    NewPart { needs_compaction: bool },
    /// Parts came or went with all that they own, moved row, or are in a new frame.
    Parts,
    /// A part is on another grid, and may cut another joint.
    Grids,
    /// A docking joint was removed.
    Docks,
    /// Containers came, went, moved row or changed their lock.
    Containers,
    /// Links, crossfeed, stages or priorities.
    Routing { needs_compaction: bool },
    /// Requests or their commands.
    Requests { needs_compaction: bool },
    /// Compaction moved or dropped rows of requests.
    RequestRows,
    /// Fittings or joins.
    Fittings { needs_compaction: bool },
    /// Colliders, or how they are sampled.
    Colliders { needs_compaction: bool },
    /// The set of named directions, the occluders or the size of the table.
    Directions,
}

impl Change {
    /// Whether the vessel's tables have to be compacted before they are read in order.
    pub(crate) fn needs_compaction(self) -> bool {
        match self {
            Self::NewPart { needs_compaction }
            | Self::Routing { needs_compaction }
            | Self::Requests { needs_compaction }
            | Self::Fittings { needs_compaction }
            | Self::Colliders { needs_compaction } => needs_compaction,
            Self::Containers | Self::Docks => true,
            Self::None | Self::Parts | Self::Grids | Self::RequestRows | Self::Directions => false,
        }
    }

    /// Writes a value that routes depend on, and reports a change only if it differs.
    pub(crate) fn write_routing<T: PartialEq + Copy>(target: &mut T, value: T) -> Self {
        let is_same = std::mem::replace(target, value) == value;
        if is_same { Self::None } else { Self::Routing { needs_compaction: false } }
    }
}
