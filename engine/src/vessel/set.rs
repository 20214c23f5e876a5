//! All of a world's vessels, with the queue of those that need compiling.

use super::Vessel;
use crate::error::Result;
use crate::ids::VesselId;
use crate::model::{Change, RowMigration};
use crate::storage::{Arena, Col, Directory, Handle, Row, State, plain_state, state};
use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use std::ops::{Deref, DerefMut};

/// What the ticks and warps of one compiled vessel need, or the sum over several.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Load {
    /// The most events that one tick's flow can raise.
    pub(crate) max_events: usize,
    /// Roughly the duration of a busy tick.
    pub(crate) estimated_nanoseconds: usize,
    /// How many requests and tiers events can be about.
    pub(crate) event_subjects: usize,
    /// The most subsystems that a warp advances.
    pub(crate) subsystems: usize,
    pub(crate) rollback_bytes: usize,
    /// How many vessels are under auto-staging.
    pub(crate) auto_staged: usize,
}

plain_state!(Load);

impl Load {
    fn from_vessel(vessel: &Vessel) -> Self {
        let Vessel { flow, pipes, .. } = vessel;
        let estimated_nanoseconds =
            flow.estimate_tick_nanoseconds() + pipes.estimate_tick_nanoseconds();
        Self {
            max_events: flow.get_max_events(),
            estimated_nanoseconds: vessel.id.some().map_or(0, |_| estimated_nanoseconds),
            event_subjects: flow.count_event_subjects(),
            subsystems: flow.get_sizes().groups + usize::from(!pipes.is_empty()),
            rollback_bytes: vessel.count_rollback_bytes(),
            auto_staged: vessel.propulsion.stages.state.auto_stage.into(),
        }
    }

    /// Replaces one term of a sum.
    fn replace_term(&mut self, old: Self, new: Self) {
        type Counts = [usize; size_of::<Load>() / size_of::<usize>()];
        let [old, new]: [Counts; 2] = bytemuck::cast([old, new]);
        let totals: &mut Counts = bytemuck::cast_mut(self);
        (0..totals.len()).for_each(|index| totals[index] = totals[index] + new[index] - old[index]);
    }
}

/// What the set keeps for each index, whether or not a vessel is there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct IndexEntry {
    /// Its term of the total load.
    load: Load,
    /// 1 while it is in the compile queue.
    is_queued: usize,
}

state! {
    struct VesselLists {
        /// The vessels in order of creation, and the index of each.
        live_ids: Col<VesselId>,
        live_indices: Col<u32>,
        /// Indices whose vessel has gone. It and the queue have capacity for every index.
        free_indices: Col<u32>,
        compile_queue: Col<u32>,
        /// One for each index that has been used.
        entries: Col<IndexEntry>,
        total_load: Load,
    }
}

/// It dereferences to the vessels by index, as the directory has them. Unused ones are empty.
#[derive(Default)]
pub(crate) struct VesselSet {
    /// It never shrinks, so after a restore it may be longer than `lists.entries`.
    vessels: Vec<Vessel>,
    lists: VesselLists,
}

impl Deref for VesselSet {
    type Target = [Vessel];

    #[inline]
    fn deref(&self) -> &[Vessel] {
        &self.vessels
    }
}

impl DerefMut for VesselSet {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Vessel] {
        &mut self.vessels
    }
}

impl VesselSet {
    /// In order of creation.
    #[inline]
    pub(crate) fn get_live_ids(&self) -> &[VesselId] {
        &self.lists.live_ids
    }

    /// In order of creation.
    #[inline]
    pub(crate) fn get_live_indices(&self) -> &[u32] {
        &self.lists.live_indices
    }

    /// The vessels by index, and the live indices in order of creation.
    #[inline]
    pub(crate) fn split_live(&mut self) -> (&mut [Vessel], &[u32]) {
        (&mut self.vessels, &self.lists.live_indices)
    }

    /// How many indices have been used.
    pub(crate) fn get_index_count(&self) -> usize {
        self.lists.entries.len()
    }

    #[inline]
    pub(crate) fn get_total_load(&self) -> &Load {
        &self.lists.total_load
    }

    pub(crate) fn get_vessel_pair_mut(&mut self, indices: [usize; 2]) -> [&mut Vessel; 2] {
        self.vessels.get_disjoint_mut(indices).expect("callers pass two different vessels")
    }

    /// Lists an empty vessel, under a new handle or under `id`, and returns its index.
    pub(crate) fn open(
        &mut self,
        arena: &Arena,
        directory: &mut Directory,
        id: Option<VesselId>,
    ) -> Result<usize> {
        let lists = &mut self.lists;
        directory.reserve(arena, 1)?;
        lists.live_ids.reserve(arena, 1)?;
        lists.live_indices.reserve(arena, 1)?;
        let index = if let Some(index) = lists.free_indices.pop() {
            index as usize
        } else {
            let count = lists.entries.len() + 1;
            lists.free_indices.reserve(arena, count)?;
            lists.compile_queue.reserve(arena, count - lists.compile_queue.len())?;
            lists.entries.append(arena, IndexEntry::zeroed())?;
            if self.vessels.len() < count {
                self.vessels.push(Vessel::default());
            }
            count - 1
        };
        let id = id.unwrap_or_else(|| directory.issue(index, Row::NONE));
        directory.relocate(id, index, Row::<()>::NONE.index());
        lists.live_ids.push(id);
        lists.live_indices.push(index as u32);
        self.vessels[index].id = id;
        Ok(index)
    }

    /// Takes a vessel off the lists, and frees its blocks.
    pub(crate) fn close(&mut self, index: usize) {
        self.vessels[index] = Vessel::default();
        self.update_load(index);
        let VesselLists { live_ids, live_indices, free_indices, .. } = &mut self.lists;
        if let Some(position) = live_indices.iter().rposition(|&live| live as usize == index) {
            live_ids.copy_within(position + 1.., position);
            live_indices.copy_within(position + 1.., position);
            live_ids.pop();
            live_indices.pop();
        }
        free_indices.push(index as u32);
    }

    /// Invalidates what `change` affects in a vessel, and queues it for the next compile.
    pub(crate) fn apply_change(&mut self, index: usize, change: Change) {
        if change != Change::None {
            let vessel = &mut self.vessels[index];
            vessel.invalidate(change);
            vessel.needs_compaction |= change.needs_compaction();
            if std::mem::replace(&mut self.lists.entries[index].is_queued, 1) == 0 {
                self.lists.compile_queue.push(index as u32);
            }
        }
    }

    /// The vessel to compile next. It stays queued until [`VesselSet::dequeue`].
    #[inline]
    pub(crate) fn peek_queue(&self) -> Option<usize> {
        self.lists.compile_queue.last().map(|&index| index as usize)
    }

    #[inline]
    pub(crate) fn is_compiled(&self) -> bool {
        self.lists.compile_queue.is_empty()
    }

    pub(crate) fn dequeue(&mut self) {
        if let Some(index) = self.lists.compile_queue.pop() {
            self.lists.entries[index as usize].is_queued = 0;
        }
    }

    /// Brings the total load up to date with one vessel.
    pub(crate) fn update_load(&mut self, index: usize) {
        let new = Load::from_vessel(&self.vessels[index]);
        let old = std::mem::replace(&mut self.lists.entries[index].load, new);
        self.lists.total_load.replace_term(old, new);
    }

    /// Sends every row of a vessel after its part, and drops dead rows.
    pub(crate) fn migrate_rows(
        &mut self,
        source: usize,
        (arena, scratch): (&Arena, &Bump),
        directory: &mut Directory,
    ) -> Result<()> {
        let mut vessel = std::mem::take(&mut self.vessels[source]);
        let vessels = &mut self.vessels;
        let result =
            vessel.migrate_rows(&mut RowMigration { arena, directory, scratch, source, vessels });
        self.vessels[source] = vessel;
        result
    }

    /// Overwrites the first vessel with a copy of `original`, which is compiled, and lists it under
    /// that one's handle.
    pub(crate) fn replace_first(&mut self, original: &Vessel, arena: &Arena) -> Result<()> {
        self.lists.live_ids[0] = original.id;
        self.vessels[0].copy_from(original, arena)?;
        self.update_load(0);
        Ok(())
    }

    /// As [`State::release_mismatched_blocks`]. Call it before [`VesselSet::copy_from`].
    pub(crate) fn release_mismatched_blocks(&mut self, source: &Self) {
        let count = source.get_index_count();
        if self.vessels.len() < count {
            self.vessels.resize_with(count, Vessel::default);
        }
        let end = self.get_index_count().max(count);
        self.vessels[count..end].fill_with(Vessel::default);
        self.lists.release_mismatched_blocks(&source.lists);
        for (vessel, original) in self.vessels.iter_mut().zip(&source.vessels[..count]) {
            vessel.release_mismatched_blocks(original);
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self, arena: &Arena) -> Result<()> {
        self.lists.copy_from(&source.lists, arena)?;
        let mut pairs = self.vessels.iter_mut().zip(&source.vessels[..source.get_index_count()]);
        pairs.try_for_each(|(vessel, original)| vessel.copy_from(original, arena))
    }
}
