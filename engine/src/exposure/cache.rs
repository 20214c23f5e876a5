//! The areas cached for named directions: one entry for each part that has been queried.

use super::directions::Directions;
use super::{CastContext, Exposure, Lookup};
use crate::error::{Result, check_length, require};
use crate::ids::{DirectionKey, PartId};
use crate::model::{AreaQueries, CompileContext, PartRow, Parts, RowMigration};
use crate::storage::{Col, Row, Scratch, Table, state};
use bumpalo::collections::Vec as BumpVec;
use bytemuck::{Pod, Zeroable};

/// Whether an answer is up to date. Only [`crate::CastPolicy::casts_per_tick`] keeps one
/// from being so.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Freshness {
    /// The cap deferred a cast that the answer needed, so it is the last that was cast.
    pub out_of_date: bool,
    /// If it is out of date, the seconds since it was cast: infinite if it never was, and the area
    /// is then 0. Otherwise 0.
    pub age: f64,
}

impl Freshness {
    #[inline]
    pub(super) fn new(is_up_to_date: bool, cast_at: f64, time: f64) -> Self {
        Self { out_of_date: !is_up_to_date, age: if is_up_to_date { 0.0 } else { time - cast_at } }
    }
}

/// A part's exposure toward a named direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// Square metres.
    pub area: f64,
    /// The mean of the points hit, in the vessel's frame. `None` where the area is 0.
    pub centre: Option<[f64; 3]>,
    /// Whether it is up to date.
    pub freshness: Freshness,
}

/// The `cast_at` of what has never been cast.
pub(super) const NEVER: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CacheEntry {
    pub(super) part: PartId,
    pub(super) area: f64,
    pub(super) centre: [f64; 3],
    /// Seconds.
    pub(super) cast_at: f64,
    pub(super) stamp: u64,
    pub(super) key: DirectionKey,
    row: PartRow,
    /// A command needs it on every tick.
    queried: u8,
    /// The host has read it since it was cast, and so is likely to again: the next cast for the
    /// host includes it, and a loop over parts costs one cast.
    pub(super) watched: u8,
}

state! {
    pub(super) struct AreaCache {
        /// `slots` matches the vessel's parts and directions.
        is_layout_valid: bool,
        /// It has capacity for one in each slot.
        entries: Col<CacheEntry>,
        /// By direction and then by part: the index of its entry + 1, or 0.
        slots: Col<u32>,
        /// Entries that have migrated from other vessels since `slots` was built.
        migrated_count: usize,
    }
}

impl AreaCache {
    pub(super) fn invalidate_layout(&mut self) {
        self.is_layout_valid = false;
    }

    pub(super) fn get_entries(&self) -> &[CacheEntry] {
        &self.entries
    }

    pub(super) fn remove_direction(&mut self, key: DirectionKey) {
        self.invalidate_layout();
        self.entries.retain(|entry| entry.key != key);
    }

    pub(super) fn clear_watched(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.watched = 0);
    }

    /// A queried part keeps its last area, which is used until the cap allows a cast. The capacity
    /// that this takes does not depend on what the host has read, so a dry run reserves it.
    pub(super) fn migrate_rows<V: AsMut<Exposure>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<()> {
        for entry in self.entries.iter().filter(|entry| entry.queried != 0) {
            if let Some(vessel_index) = migration.find_vessel(entry.part)
                && vessel_index != migration.source
            {
                let target = &mut migration.vessels[vessel_index].as_mut().cache;
                target.migrated_count += 1;
                let additional = target.slots.len() + target.migrated_count - target.entries.len();
                target.entries.reserve(migration.arena, additional)?;
                target.entries.push(CacheEntry { stamp: 0, ..*entry });
            }
        }
        self.entries.retain(|entry| migration.find_vessel(entry.part) == Some(migration.source));
        Ok(())
    }

    pub(super) fn prepare(
        &mut self,
        context: &CompileContext,
        directions: &Directions,
        area_queries: &AreaQueries,
    ) -> Result<()> {
        let part_count = context.parts.len();
        if !self.is_layout_valid {
            let slot_count = directions.len() * part_count;
            self.entries.reserve(context.arena, slot_count.saturating_sub(self.entries.len()))?;
            self.slots.reset(context.arena, slot_count, 0)?;
            for (index, entry) in self.entries.iter_mut().enumerate() {
                entry.row = context.find_row(entry.part);
                self.slots[directions.find_index(entry.key)? * part_count + entry.row.index()] =
                    index as u32 + 1;
            }
            (self.is_layout_valid, self.migrated_count) = (true, 0);
        }
        self.entries.iter_mut().for_each(|entry| entry.queried = 0);
        for (&row, &key) in area_queries.part.iter().zip(area_queries.toward.iter()) {
            // A forecast's copy of a vessel has queries, but no directions.
            if let Ok(index) = directions.find_index(key) {
                self.get_entry(context.parts, (index, key), row).queried = 1;
            }
        }
        Ok(())
    }

    /// The entry of the part in `row` for the direction with that index and key, created if missing.
    #[inline]
    pub(super) fn get_entry(
        &mut self,
        parts: &Parts,
        (direction_index, key): (usize, DirectionKey),
        row: PartRow,
    ) -> &mut CacheEntry {
        let slot = &mut self.slots[direction_index * parts.len() + row.index()];
        if *slot == 0 {
            let part = parts.id[row];
            self.entries.push(CacheEntry { part, cast_at: NEVER, key, row, ..Zeroable::zeroed() });
            *slot = self.entries.len() as u32;
        }
        &mut self.entries[*slot as usize - 1]
    }
}

impl Exposure {
    /// Resets every entry, as if it had never been cast or read.
    pub(crate) fn reset_cache(&mut self) {
        for entry in self.cache.entries.iter_mut() {
            let CacheEntry { part, key, row, queried, .. } = *entry;
            *entry = CacheEntry { part, key, row, queried, cast_at: NEVER, ..Zeroable::zeroed() };
        }
    }

    /// The least stamp that is up to date for a named direction.
    #[inline]
    pub(super) fn get_min_valid_stamp(&self, direction_index: usize) -> u64 {
        self.stamps.invalidated_at.max(self.directions.get(direction_index).changed_at)
    }

    pub(super) fn is_up_to_date(&self, entry: &CacheEntry) -> bool {
        let index = self.directions.find_index(entry.key);
        index.is_ok_and(|index| entry.stamp >= self.get_min_valid_stamp(index))
    }

    /// Of the entries that commands need and that are out of date, the one cast longest ago.
    fn find_oldest_stale_entry(&self) -> Option<&CacheEntry> {
        let queried = self.cache.entries.iter().filter(|entry| entry.queried != 0);
        let stale = queried.filter(|entry| !self.is_up_to_date(entry));
        stale.min_by(|a, b| a.cast_at.total_cmp(&b.cast_at).then(a.key.cmp(&b.key)))
    }

    /// The time in seconds of the cast of the oldest out-of-date area that a command needs.
    pub(crate) fn find_oldest_stale_time(&self) -> Option<f64> {
        self.find_oldest_stale_entry().map(|entry| entry.cast_at)
    }

    /// One cast, for those of a direction's out-of-date entries that `is_selected` accepts.
    fn cast_entries(
        &mut self,
        (parts, context): (&Parts, CastContext),
        scratch: &mut Scratch,
        direction_index: usize,
        is_selected: fn(&CacheEntry) -> bool,
    ) {
        self.fill_scene(parts, context, scratch);
        let scratch = scratch.reset();
        let direction = self.directions.get(direction_index);
        let min_stamp = self.get_min_valid_stamp(direction_index);
        let is_due = |entry: &CacheEntry| {
            entry.key == direction.key && entry.stamp < min_stamp && is_selected(entry)
        };
        let mut rows = BumpVec::with_capacity_in(parts.len(), scratch);
        rows.extend(self.cache.entries.iter().filter(|entry| is_due(entry)).map(|entry| entry.row));
        let caster = self.scene.get_caster(context.meshes, self.settings.sampling);
        let results = caster.cast_rows(direction.to_unit_vector(), &rows, scratch);
        let entries = self.cache.entries.iter_mut().filter(|entry| is_due(entry));
        for (entry, &result) in entries.zip(results) {
            (entry.area, entry.centre) = result;
            (entry.cast_at, entry.stamp, entry.watched) = (context.time, self.stamps.now, 0);
        }
    }

    /// Writes the areas of `queries`, after at most `max_casts` casts, and returns how many it made.
    pub(crate) fn write_queried_areas(
        &mut self,
        (parts, context): (&Parts, CastContext),
        queries: &mut AreaQueries,
        scratch: &mut Scratch,
        max_casts: u64,
    ) -> u64 {
        let mut cast_count = 0;
        while cast_count < max_casts
            && let Some(entry) = self.find_oldest_stale_entry()
            && let Ok(index) = self.directions.find_index(entry.key)
        {
            self.cast_entries((parts, context), scratch, index, |entry| entry.queried != 0);
            cast_count += 1;
        }
        let keys = queries.part.iter().zip(queries.toward.iter());
        for ((&row, &key), area) in keys.zip(queries.area.iter_mut()) {
            if let Ok(index) = self.directions.find_index(key) {
                let cached = self.cache.get_entry(parts, (index, key), row).area;
                queries.changed |= std::mem::replace(area, cached) != cached;
            }
        }
        cast_count
    }
}

impl Lookup<'_> {
    #[inline]
    pub(crate) fn read_area(&mut self, key: DirectionKey, row: PartRow) -> Result<Reading> {
        let mut readings = [Reading::default()];
        self.read_rows(key, |_| row, &mut readings)?;
        Ok(readings[0])
    }

    /// `part_ids` and `readings` have the same length.
    pub(crate) fn read_part_areas(
        &mut self,
        key: DirectionKey,
        part_ids: &[PartId],
        readings: &mut [Reading],
    ) -> Result<()> {
        let (directory, vessel_index) = (self.context.directory, self.vessel_index);
        for &part in part_ids {
            let is_own = directory.find(part)?.0 == vessel_index;
            require(is_own, "the parts must all be in one vessel")?;
        }
        let get_row = |index: usize| {
            directory.find_row_in(vessel_index, part_ids[index]).unwrap_or(Row::NONE)
        };
        self.read_rows(key, get_row, readings)
    }

    pub(crate) fn read_all_areas(
        &mut self,
        key: DirectionKey,
        readings: &mut [Reading],
    ) -> Result<()> {
        check_length(self.parts.len(), readings.len())?;
        self.read_rows(key, Row::new, readings)
    }

    /// Fills each of `readings` for the part that `get_row` gives for its index.
    #[inline]
    fn read_rows(
        &mut self,
        key: DirectionKey,
        get_row: impl Fn(usize) -> PartRow,
        readings: &mut [Reading],
    ) -> Result<()> {
        let (exposure, parts, context) = (&mut *self.exposure, self.parts, self.context);
        let direction_index = exposure.directions.find_index(key)?;
        let min_stamp = exposure.get_min_valid_stamp(direction_index);
        let mut copy_readings = |cache: &mut AreaCache| {
            let mut are_all_up_to_date = true;
            for (index, reading) in readings.iter_mut().enumerate() {
                let entry = cache.get_entry(parts, (direction_index, key), get_row(index));
                entry.watched = 1;
                let is_up_to_date = entry.stamp >= min_stamp;
                are_all_up_to_date &= is_up_to_date;
                *reading = Reading {
                    area: entry.area,
                    centre: (entry.area > 0.0).then_some(entry.centre),
                    freshness: Freshness::new(is_up_to_date, entry.cast_at, context.time),
                };
            }
            are_all_up_to_date
        };
        if !copy_readings(&mut exposure.cache) && self.counter.try_acquire() {
            let is_selected = |entry: &CacheEntry| entry.watched != 0 || entry.queried != 0;
            let scratch = &mut self.workers.lock_scratch();
            exposure.cast_entries((parts, context), scratch, direction_index, is_selected);
            copy_readings(&mut exposure.cache);
        }
        Ok(())
    }
}
