//! A vessel's table: every part's area from each of many directions, in two bytes.

use super::cache::NEVER;
use super::directions::MAX_NAMED_DIRECTIONS;
use super::octahedral_grid::{Neighbour, OctahedralGrid};
use super::scene_cache::Caster;
use super::settings::ExposureSettings;
use super::{CastContext, Exposure, Stamps, normalize_direction};
use crate::error::Result;
use crate::jobs::Workers;
use crate::model::{Parts, Reflectance};
use crate::raycast::{CastRequest, Mesh, SurfaceLoad};
use crate::storage::{Arena, Col, Scratch, Table, plain_state, state};
use bumpalo::collections::Vec as BumpVec;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// An entry is a float with no sign, 7 bits of exponent and 9 of fraction: those of an `f32` from
/// this bit up, in units of [`CODE_UNIT`]. It is within 0.1% of any area from 1e-19 to 1e19 m², so
/// no part needs a scale of its own that a move could exceed.
const CODE_SHIFT: u32 = 14;
/// Square metres.
const CODE_UNIT: f32 = (1_u64 << 63) as f32;
/// Lower codes are subnormal numbers, which are slow.
const MIN_CODE: u32 = 1 << (23 - CODE_SHIFT);
/// How many look-up directions are remembered, to cast near them first.
const RECENT_DIRECTION_COUNT: usize = 4;
/// Extra directions, which hold direct casts for the first look-ups after an invalidation. Even.
const SPARE_DIRECTION_COUNT: usize = 4;

fn encode_area(area: f64) -> u16 {
    let bits = ((area / f64::from(CODE_UNIT)) as f32).to_bits();
    let code = ((bits + (1 << (CODE_SHIFT - 1))) >> CODE_SHIFT).clamp(MIN_CODE, u16::MAX.into());
    if area > 0.0 { code as u16 } else { 0 }
}

/// `weight` × the area in square metres.
#[inline]
pub(super) fn decode_area(code: u16, weight: f32) -> f32 {
    f32::from_bits(u32::from(code) << CODE_SHIFT) * (weight * CODE_UNIT)
}

state! {
    /// Rows of equal length. The arena's blocks are powers of two, so one column could be half
    /// empty. Each of these but the last is the largest that the remaining rows fill.
    struct Rows {
        row_length: usize,
        columns: [Col<u16>; 8],
    }
}

impl Rows {
    /// The contents are unspecified.
    fn resize(&mut self, arena: &Arena, row_count: usize, row_length: usize) -> Result<()> {
        self.row_length = row_length;
        let mut remaining = row_count * row_length;
        let [full @ .., last] = &mut self.columns;
        for column in full {
            let block_length = remaining.checked_ilog2().map_or(0, |power| 1 << power);
            let capacity = block_length.max(column.capacity());
            let length = capacity.min(remaining) / row_length * row_length;
            column.resize_unfilled(arena, length)?;
            remaining -= length;
        }
        last.resize_unfilled(arena, remaining)
    }

    #[inline]
    fn get(&self, row: usize) -> &[u16] {
        let (mut start, mut column) = (row * self.row_length, 0);
        while let Some(next_start) = start.checked_sub(self.columns[column].len()) {
            (start, column) = (next_start, column + 1);
        }
        &self.columns[column][start..start + self.row_length]
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut [u16]> + Send {
        self.columns.iter_mut().flat_map(|column| column.chunks_exact_mut(self.row_length))
    }
}

/// Two opposite directions, which one cast gives.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    pub(super) stamp: u64,
    /// Seconds, or [`NEVER`], in which case its entries are unspecified.
    pub(super) cast_at: f64,
    /// 1 if it is to be cast in this round.
    selected: u64,
}

impl Pair {
    const NEVER_CAST: Self = Self { stamp: 0, cast_at: NEVER, selected: 0 };
}

/// One of the table's spare directions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SpareDirection {
    /// As the look-up gave it.
    toward: [f64; 3],
    cast: Pair,
}

/// The directions of recent look-ups.
#[derive(Clone, Copy, Default)]
struct RecentLookups {
    /// Unit vectors, or 0.
    directions: [DVec3; RECENT_DIRECTION_COUNT],
    oldest_index: usize,
    /// The last as it was given, with its neighbours: a loop over parts searches once.
    last: Option<([f64; 3], [Neighbour; 3])>,
}

plain_state!(RecentLookups);

state! {
    pub(super) struct AreaTable {
        /// The host has requested it.
        is_enabled: bool,
        /// Its rows match the vessel's parts and settings.
        is_layout_valid: bool,
        pub(super) grid: OctahedralGrid,
        pub(super) pairs: Col<Pair>,
        /// By pair: every part's entry toward its first direction, then toward its second. The spare
        /// directions follow the grid's.
        rows: Rows,
        spares: Col<SpareDirection>,
        /// The host has requested `loads`.
        has_loads: bool,
        /// The vessel's, by direction, or empty.
        pub(super) loads: Col<SurfaceLoad>,
        recent: RecentLookups,
        /// The stamp at which the periodic recast started.
        recast_stamp: u64,
        /// How many pairs have a stamp below `counted_stamp`.
        due_count: usize,
        counted_stamp: u64,
        /// Seconds.
        last_cast_at: f64,
    }
}

/// A cast that writes table rows, on any thread.
pub(crate) struct TableJob<'a> {
    caster: Caster<'a>,
    toward: DVec3,
    /// Every part's entry toward the source and, for a pair, toward its opposite.
    entries: &'a mut [u16],
    part_count: usize,
    /// By part, and the vessel's load for each side, if the table has loads.
    loads: Option<(&'a [Reflectance], &'a mut [SurfaceLoad])>,
    /// Where to record the cast.
    pair: &'a mut Pair,
    stamp: u64,
}

impl TableJob<'_> {
    /// `time` is the world's, in seconds.
    pub(crate) fn run(self, scratch: &mut Scratch, time: f64) {
        let Self { caster, toward, entries, part_count, mut loads, pair, stamp } = self;
        entries.fill(0);
        loads.iter_mut().for_each(|(_, totals)| totals.fill(SurfaceLoad::default()));
        let (front, back) = entries.split_at_mut(part_count);
        let reflectances = loads.as_ref().map(|loads| loads.0);
        let request =
            CastRequest { has_opposite: !back.is_empty(), reflectances, ..Default::default() };
        caster.cast(toward, request, scratch.reset(), |part, result| {
            front[part] = encode_area(result.get_area(0));
            if let Some(entry) = back.get_mut(part) {
                *entry = encode_area(result.get_area(1));
            }
            if let Some((reflectances, totals)) = &mut loads {
                for (side, total) in totals.iter_mut().enumerate() {
                    total.add_scaled(&result.compute_load(side, reflectances[part]), 1.0);
                }
            }
        });
        *pair = Pair { stamp, cast_at: time, selected: 0 };
    }
}

impl AreaTable {
    pub(super) fn invalidate_layout(&mut self) {
        self.is_layout_valid = false;
    }

    /// Puts a table with loads out of date.
    pub(super) fn invalidate_loads(&mut self) {
        if self.has_loads {
            self.pairs.iter_mut().for_each(|pair| pair.stamp = 0);
            self.spares.fill(SpareDirection::zeroed());
            self.counted_stamp = 0;
        }
    }

    pub(super) fn prepare(
        &mut self,
        arena: &Arena,
        part_count: usize,
        settings: &ExposureSettings,
        workers: &mut Workers,
    ) -> Result<()> {
        if self.is_enabled && !self.is_layout_valid {
            let pair_count = settings.table_directions as usize / 2;
            let direction_count = 2 * pair_count + SPARE_DIRECTION_COUNT;
            self.rows.resize(arena, direction_count / 2, 2 * part_count)?;
            self.loads.reset(
                arena,
                direction_count * usize::from(self.has_loads),
                Zeroable::zeroed(),
            )?;
            self.spares.reset(arena, SPARE_DIRECTION_COUNT, SpareDirection::zeroed())?;
            self.grid.generate_points(arena, pair_count)?;
            self.pairs.reset(arena, pair_count, Pair::NEVER_CAST)?;
            workers.reserve_scratch(pair_count * size_of::<u64>() + 256);
            (self.is_layout_valid, self.counted_stamp, self.recent.last) = (true, 0, None);
        }
        Ok(())
    }

    /// Every part's entry for one direction.
    #[inline]
    pub(super) fn get_entries(&self, direction: usize) -> &[u16] {
        let part_count = self.rows.row_length / 2;
        &self.rows.get(direction / 2)[direction % 2 * part_count..][..part_count]
    }

    /// What a look-up interpolates. The direction is recorded as one in use.
    #[inline]
    pub(super) fn find_neighbours(&mut self, toward: [f64; 3]) -> Result<[Neighbour; 3]> {
        /// A direction within this cosine of a recent one replaces it.
        const SAME_SOURCE_COSINE: f64 = 0.98;
        let recent = &mut self.recent;
        if let Some((_, neighbours)) = recent.last.filter(|last| last.0 == toward) {
            return Ok(neighbours);
        }
        let unit = normalize_direction(toward)?;
        let similar =
            recent.directions.iter().position(|other| other.dot(unit) > SAME_SOURCE_COSINE);
        let index = similar.unwrap_or_else(|| {
            let next = (recent.oldest_index + 1) % RECENT_DIRECTION_COUNT;
            std::mem::replace(&mut recent.oldest_index, next)
        });
        recent.directions[index] = unit;
        Ok(recent.last.insert((toward, self.grid.find_neighbours(unit))).1)
    }

    /// The least stamp of a pair that a budget need not cast.
    fn get_min_current_stamp(&self, stamps: &Stamps) -> u64 {
        stamps.invalidated_at.max(self.recast_stamp)
    }
}

impl Exposure {
    #[inline]
    pub(crate) fn has_table(&self) -> bool {
        self.table.is_enabled
    }

    /// Allocates a table, with nothing cast, for a compiled vessel.
    pub(crate) fn create_table(
        &mut self,
        arena: &Arena,
        part_count: usize,
        workers: &mut Workers,
    ) -> Result<()> {
        self.settings.check_table_size(part_count)?;
        let mut table = AreaTable { is_enabled: true, ..AreaTable::default() };
        table.prepare(arena, part_count, &self.settings, workers)?;
        self.table = table;
        Ok(())
    }

    #[inline]
    pub(crate) fn has_load_table(&self) -> bool {
        self.table.has_loads
    }

    /// Adds the vessel's loads to its table, which is then empty.
    pub(crate) fn enable_table_loads(&mut self, arena: &Arena) -> Result<()> {
        let table = &mut self.table;
        let direction_count = 2 * table.pairs.len() + SPARE_DIRECTION_COUNT;
        table.loads.reset(arena, direction_count, SurfaceLoad::default())?;
        table.has_loads = true;
        table.pairs.fill(Pair::NEVER_CAST);
        table.invalidate_loads();
        Ok(())
    }

    /// The spare direction that holds an up-to-date cast `toward`, or else one that is free.
    pub(super) fn find_spare(&self, toward: [f64; 3]) -> Option<(usize, bool)> {
        let is_current = |spare: &SpareDirection| spare.cast.stamp >= self.stamps.invalidated_at;
        let spares = &*self.table.spares;
        let matching = spares.iter().position(|spare| is_current(spare) && spare.toward == toward);
        let index = matching.or_else(|| spares.iter().position(|spare| !is_current(spare)))?;
        Some((2 * self.table.pairs.len() + index, matching.is_some()))
    }

    /// The job that casts `toward`, which has been checked, into a spare `direction`.
    pub(super) fn build_spare_job<'a>(
        &'a mut self,
        (parts, meshes): (&'a Parts, &'a [Mesh]),
        direction: usize,
        toward: [f64; 3],
    ) -> Option<TableJob<'a>> {
        let AreaTable { pairs, rows, spares, loads, .. } = &mut self.table;
        let spare = &mut spares[direction - 2 * pairs.len()];
        spare.toward = toward;
        Some(TableJob {
            caster: self.scene.get_caster(meshes, self.settings.sampling),
            toward: normalize_direction(toward).ok()?,
            entries: rows
                .iter_mut()
                .nth(direction / 2)?
                .chunks_mut(parts.len())
                .nth(direction % 2)?,
            part_count: parts.len(),
            loads: loads.get_mut(direction..=direction).map(|total| (&*parts.reflectance, total)),
            pair: &mut spare.cast,
            stamp: self.stamps.now,
        })
    }

    /// Frees its table, and returns whether it had one.
    pub(crate) fn drop_table(&mut self) -> bool {
        std::mem::take(&mut self.table).is_enabled
    }

    /// How many pairs are missing, out of date, or due for the periodic recast, which this starts.
    pub(crate) fn count_due_pairs(&mut self, time: f64) -> usize {
        let (table, interval) = (&mut self.table, self.settings.recast_interval);
        let is_counted = |table: &AreaTable, stamps: &Stamps| {
            table.counted_stamp == table.get_min_current_stamp(stamps)
        };
        let is_complete = table.due_count == 0 && is_counted(table, &self.stamps);
        if is_complete && interval > 0.0 && time - table.last_cast_at >= interval {
            table.recast_stamp = self.stamps.advance();
        }
        // Every cast is followed by a count, so if the least stamp has risen since, all are due.
        if is_counted(table, &self.stamps) { table.due_count } else { table.pairs.len() }
    }

    /// Counts the pairs that are still due, after some may have been cast at `time`.
    pub(crate) fn recount_due_pairs(&mut self, time: f64) -> usize {
        let table = &mut self.table;
        let min_stamp = table.get_min_current_stamp(&self.stamps);
        table.due_count = table.pairs.iter().filter(|pair| pair.stamp < min_stamp).count();
        (table.counted_stamp, table.last_cast_at) = (min_stamp, time);
        table.due_count
    }

    /// Fills the scene, and selects the `count` due pairs nearest to the directions in use.
    pub(crate) fn select_pairs(
        &mut self,
        (parts, context): (&Parts, CastContext),
        count: usize,
        scratch: &mut Scratch,
    ) {
        self.fill_scene(parts, context, scratch);
        let table = &mut self.table;
        let min_stamp = table.get_min_current_stamp(&self.stamps);
        let mut in_use = [DVec3::ZERO; RECENT_DIRECTION_COUNT + MAX_NAMED_DIRECTIONS];
        let recent = table.recent.directions.into_iter().filter(|&toward| toward != DVec3::ZERO);
        let sources = recent.chain(self.directions.iter_unit_vectors());
        let len = in_use.iter_mut().zip(sources).map(|(target, source)| *target = source).count();

        let (pairs, points) = (&mut *table.pairs, &*table.grid.points);
        let mut ranks = BumpVec::with_capacity_in(pairs.len(), scratch.reset());
        for (index, (pair, &point)) in pairs.iter_mut().zip(points).enumerate() {
            pair.selected = 0;
            if pair.stamp < min_stamp {
                let cosines = in_use[..len].iter().map(|toward| toward.dot(point.into()).abs());
                let max_cosine = cosines.fold(0.0, f64::max) as f32;
                ranks.push(u64::from(!max_cosine.to_bits()) << 32 | index as u64);
            }
        }
        if count < ranks.len() {
            ranks.select_nth_unstable(count);
        }
        ranks.iter().take(count).for_each(|&rank| pairs[rank as u32 as usize].selected = 1);
    }

    /// A job for each pair that [`Exposure::select_pairs`] selected.
    pub(crate) fn iter_selected_jobs<'a>(
        &'a mut self,
        inputs: (&'a Parts, &'a [Mesh]),
    ) -> impl Iterator<Item = TableJob<'a>> + Send {
        self.iter_jobs(inputs, |_, pair| pair.selected != 0)
    }

    /// A job for each pair that `is_selected` accepts, given its index. The scene is filled.
    pub(super) fn iter_jobs<'a>(
        &'a mut self,
        (parts, meshes): (&'a Parts, &'a [Mesh]),
        is_selected: impl Fn(usize, &Pair) -> bool + Send,
    ) -> impl Iterator<Item = TableJob<'a>> + Send {
        let (caster, stamp) =
            (self.scene.get_caster(meshes, self.settings.sampling), self.stamps.now);
        let AreaTable { grid, pairs, rows, loads, .. } = &mut self.table;
        let (reflectances, mut totals) =
            (&*parts.reflectance, loads.as_chunks_mut::<2>().0.iter_mut());
        let all = pairs.iter_mut().zip(rows.iter_mut()).zip(grid.points.iter()).enumerate();
        all.filter_map(move |(index, ((pair, entries), &point))| {
            let loads = totals.next().map(|totals| (reflectances, &mut totals[..]));
            let (toward, part_count) = (point.into(), reflectances.len());
            let job = TableJob { caster, toward, entries, part_count, loads, pair, stamp };
            is_selected(index, job.pair).then_some(job)
        })
    }
}
