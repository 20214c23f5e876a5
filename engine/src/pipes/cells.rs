//! Finding the fittings in a cell, for edits.

use super::table::{Cell, FittingRow};
use crate::error::Result;
use crate::storage::{Arena, Col, Row, state};
use std::hash::{BuildHasher, BuildHasherDefault};

/// A cell and its grid.
type GridCell = (Cell, u32);

/// The hasher of integer keys.
type IntegerHash = BuildHasherDefault<fxhash::FxHasher64>;

state! {
    /// An open-addressed table of rows, at most half full. It is cleared when rows move, and
    /// indexes new rows on the next lookup. A row's grid changes only as it moves to another vessel.
    pub(super) struct CellIndex {
        buckets: Col<FittingRow>,
        /// The number of leading rows that are indexed.
        row_count: usize,
    }
}

/// The linear probe sequence of `key`, which wraps around. `len` is a power of two.
fn iter_probe_sequence(key: GridCell, len: usize) -> impl Iterator<Item = usize> {
    // One multiplication leaves regular grids in clusters; a second spreads them.
    let hash = IntegerHash::default().hash_one(key);
    let hash = IntegerHash::default().hash_one(hash ^ hash >> 32);
    ((hash >> 40) as usize..).map(move |bucket| bucket & (len - 1))
}

impl CellIndex {
    pub(super) fn clear(&mut self) {
        self.buckets.clear();
        self.row_count = 0;
    }

    /// The rows, among the first `row_count`, that have `key`. `get_key` is `None` for a dead row.
    pub(super) fn find_rows(
        &mut self,
        arena: &Arena,
        key: GridCell,
        row_count: usize,
        get_key: impl Fn(FittingRow) -> Option<GridCell>,
    ) -> Result<impl Iterator<Item = FittingRow>> {
        if 2 * row_count >= self.buckets.len() {
            self.clear();
            self.buckets.reset(arena, (2 * row_count + 32).next_power_of_two(), Row::NONE)?;
        }
        let buckets = &mut *self.buckets;
        for row in (std::mem::replace(&mut self.row_count, row_count)..row_count).map(Row::new) {
            let Some(key) = get_key(row) else { continue };
            // Reusing a dead row's bucket bounds the probe length when one cell is replaced repeatedly.
            let is_free = |&bucket: &usize| buckets[bucket].some().and_then(&get_key).is_none();
            if let Some(free) = iter_probe_sequence(key, buckets.len()).find(is_free) {
                buckets[free] = row;
            }
        }
        let candidates =
            iter_probe_sequence(key, buckets.len()).map_while(|bucket| buckets[bucket].some());
        Ok(candidates.filter(move |&row| get_key(row) == Some(key)))
    }
}
