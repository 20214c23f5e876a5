//! How one vessel is cast.

use super::Exposure;
use crate::error::{Result, check_limit, check_non_negative, check_number};
use crate::model::Change;
use crate::raycast::Sampling;

/// The most directions in a table.
pub const MAX_TABLE_DIRECTIONS: u32 = 65_536;

/// The most parts × directions that a table may be asked for with: 1 GiB of entries.
pub const MAX_TABLE_ENTRIES: usize = 1 << 29;

/// How one vessel is cast. A vessel that splits off starts with a copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExposureSettings {
    /// How rays are spread over it.
    pub sampling: Sampling,
    /// Metres that a point of a collider or occluder may move before cached areas go out of date. At
    /// the default, 0, any move counts.
    pub tolerance: f64,
    /// The size of its table, if it has one: an even number from 6 to [`MAX_TABLE_DIRECTIONS`].
    pub table_directions: u32,
    /// Seconds after which a complete table is cast again, which picks up the moves that stayed
    /// within tolerance. 0 is never.
    pub recast_interval: f64,
}

impl Default for ExposureSettings {
    fn default() -> Self {
        Self {
            sampling: Sampling::default(),
            tolerance: 0.0,
            table_directions: 2000,
            recast_interval: 180.0,
        }
    }
}

crate::storage::plain_state!(ExposureSettings);

impl ExposureSettings {
    fn check(&self) -> Result<()> {
        self.sampling.check()?;
        check_non_negative("the movement tolerance", self.tolerance)?;
        check_non_negative("the recast interval", self.recast_interval)?;
        let count = self.table_directions;
        check_limit("directions in a table", count as usize, MAX_TABLE_DIRECTIONS as usize)?;
        let expected = "even, since they come in opposite pairs, and at least 6";
        let is_valid = count >= 6 && count.is_multiple_of(2);
        check_number("the number of a table's directions", count.into(), is_valid, expected)
            .map(drop)
    }

    pub(super) fn check_table_size(&self, part_count: usize) -> Result<()> {
        let entries = part_count.saturating_mul(self.table_directions as usize);
        check_limit("entries (parts × directions) in a table", entries, MAX_TABLE_ENTRIES)
    }
}

impl Exposure {
    pub(crate) fn get_settings(&self) -> ExposureSettings {
        self.settings
    }

    pub(crate) fn set_settings(
        &mut self,
        settings: &ExposureSettings,
        part_count: usize,
    ) -> Result<Change> {
        settings.check()?;
        if self.has_table() {
            settings.check_table_size(part_count)?;
        }
        let previous = std::mem::replace(&mut self.settings, *settings);
        let mut change = Change::None;
        if previous.table_directions != settings.table_directions {
            self.table.invalidate_layout();
            change = Change::Directions;
        }
        if (previous.sampling, previous.tolerance) != (settings.sampling, settings.tolerance) {
            change = Change::Colliders { needs_compaction: false };
        }
        Ok(change)
    }
}
