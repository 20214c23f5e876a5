//! The progress of one vessel's subsystems, kept between the rounds and the calls of a warp.

use super::averages::SavedRun;
use crate::storage::{State, mix_hash};
use crate::vessel::Vessel;
use std::ops::Range;

#[derive(Clone, Default)]
struct Slot {
    run: Option<SavedRun>,
    /// In `bytes`. A subsystem keeps its range, as its variables never become more.
    range: Range<usize>,
}

#[derive(Default)]
pub(super) struct SavedProgress {
    /// By subsystem, up to the last that has saved a run.
    slots: Vec<Slot>,
    bytes: Vec<u8>,
    /// The world's tick at which the runs ended.
    pub(super) tick: u64,
    /// Between calls: see [`compute_input_checksum`].
    pub(super) checksum: u64,
}

/// A hash of all that decides a vessel's ticks. An edit that changes it voids the vessel's progress.
pub(super) fn compute_input_checksum(vessel: &mut Vessel) -> u64 {
    let checksums = [
        vessel.flow.compute_input_checksum(&vessel.containers),
        vessel.area_queries.area.compute_checksum(),
        vessel.pipes.compute_input_checksum(),
    ];
    checksums.into_iter().fold(0, mix_hash)
}

impl SavedProgress {
    pub(super) fn reserve(&mut self, subsystem_count: usize, byte_count: usize) {
        self.slots.reserve(subsystem_count.saturating_sub(self.slots.len()));
        self.bytes.reserve(byte_count.saturating_sub(self.bytes.len()));
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.bytes.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.slots.iter().all(|slot| slot.run.is_none())
    }

    /// Allocates only to hold more than it has capacity for.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.slots.clone_from(&other.slots);
        self.bytes.clone_from(&other.bytes);
        (self.tick, self.checksum) = (other.tick, other.checksum);
    }

    pub(super) fn get(&self, subsystem: usize) -> Option<SavedRun> {
        self.slots.get(subsystem)?.run
    }

    /// A visitor that fills each slice with the subsystem's next bytes.
    pub(super) fn read_bytes(&self, subsystem: usize) -> impl FnMut(&mut [u8]) {
        let mut unread = &self.bytes[self.slots[subsystem].range.clone()];
        move |target| {
            let source;
            (source, unread) = unread.split_at(target.len());
            target.copy_from_slice(source);
        }
    }

    /// Saves a run, and the bytes that `visit_state` passes to its visitor.
    pub(super) fn insert(
        &mut self,
        subsystem: usize,
        run: SavedRun,
        mut visit_state: impl FnMut(&mut dyn FnMut(&mut [u8])),
    ) {
        self.slots.resize(self.slots.len().max(subsystem + 1), Slot::default());
        let (slot, mut byte_count) = (&mut self.slots[subsystem], 0);
        visit_state(&mut |bytes| byte_count += bytes.len());
        if slot.range.len() < byte_count {
            slot.range = self.bytes.len()..self.bytes.len() + byte_count;
            self.bytes.resize(slot.range.end, 0);
        }
        let mut offset = slot.range.start;
        visit_state(&mut |bytes| {
            self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
            offset += bytes.len();
        });
        slot.run = Some(run);
    }

    pub(super) fn remove(&mut self, subsystem: usize) {
        if let Some(slot) = self.slots.get_mut(subsystem) {
            slot.run = None;
        }
    }

    /// Gives one subsystem the progress that it has in an earlier copy.
    pub(super) fn roll_back(&mut self, subsystem: usize, earlier: &Self) {
        let Some(Slot { run: Some(run), range }) = earlier.slots.get(subsystem) else {
            return self.remove(subsystem);
        };
        // The range that it has now is the same, or a longer one.
        let slot = &mut self.slots[subsystem];
        self.bytes[slot.range.start..][..range.len()]
            .copy_from_slice(&earlier.bytes[range.clone()]);
        slot.run = Some(*run);
    }
}
