//! What each fitting's own store holds.
//!
//! Ticks keep one total for all the pipes of a segment. A fitting's amount is derived from that total
//! on demand, in such a way that the amounts add up to it exactly: a recompile or a save changes no
//! bit.

use super::SegmentModel;
use crate::error::{Result, check_limit};
use crate::ids::ResourceId;
use crate::pipes::defs::FluidAmount;
use crate::pipes::table::{FittingRow, Fittings};
use crate::storage::{Arena, to_range};
use bytemuck::{Pod, Zeroable};

/// The most pairs of a fitting and a fluid of its network: 64 fluids in the largest vessel.
pub(super) const MAX_ENTRIES: usize = 1 << 22;
pub(super) const ENTRIES: &str =
    "fittings × the fluids of their networks, in one vessel's segments";

/// One fluid in one fitting. A fitting's entries are in order of resource.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// Thousandths: the capacity of the fittings before it in `store`, or its amount if detached.
    pub(super) value: f64,
    /// An index into `Stores`, or [`Entry::DETACHED`].
    pub(super) store: u32,
    pub(super) fluid: ResourceId,
    padding: u16,
}

impl Entry {
    /// It is part of no segment's total: it awaits a compile, or its fitting rejects the fluid.
    pub(super) const DETACHED: u32 = u32::MAX;

    pub(super) fn new_detached(FluidAmount { resource, amount }: FluidAmount) -> Self {
        Self { value: amount, store: Self::DETACHED, fluid: resource, padding: 0 }
    }
}

/// The part of `total` that lies between two offsets into a store of `capacity`.
///
/// Each part is a multiple of the last bit of `total`, so every sum of parts is exact. Above half
/// full the free capacity is divided instead, so that rounding cannot overfill a part.
fn compute_share(total: f64, capacity: f64, offsets: [f64; 2]) -> f64 {
    let divide = |whole: f64| {
        let [start, end] = offsets.map(|offset| match offset == capacity {
            true => whole,
            false => ((whole * (offset / capacity) + total) - total).min(whole),
        });
        end - start
    };
    if total <= 0.5 * capacity {
        divide(total)
    } else {
        (offsets[1] - offsets[0]) - divide(capacity - total)
    }
}

impl SegmentModel {
    fn get_amount(&self, entry: &Entry, capacity: u32) -> f64 {
        if entry.store == Entry::DETACHED {
            return entry.value;
        }
        let (store, end) = (entry.store as usize, entry.value + f64::from(capacity));
        compute_share(self.stores.amount[store], self.stores.capacity[store], [entry.value, end])
    }

    /// A fitting's fluids in order of resource, including those of its network that it has none of.
    pub(in crate::pipes) fn iter_amounts(
        &self,
        fittings: &Fittings,
        row: FittingRow,
    ) -> impl ExactSizeIterator<Item = FluidAmount> + use<'_> {
        let capacity = fittings.capacity[row];
        self.entries[to_range(fittings.contents[row])].iter().map(move |entry| FluidAmount {
            resource: entry.fluid,
            amount: self.get_amount(entry, capacity),
        })
    }

    /// Reserves capacity for [`SegmentModel::push_amounts`].
    pub(in crate::pipes) fn reserve_entries(&mut self, arena: &Arena, count: usize) -> Result<()> {
        // A compile drops the entries that were replaced since the last.
        check_limit(ENTRIES, self.entries.len() + count, 4 * MAX_ENTRIES)?;
        self.entries.reserve(arena, count)
    }

    /// Appends detached entries into reserved capacity, and returns their span.
    pub(in crate::pipes) fn push_amounts(
        &mut self,
        amounts: impl Iterator<Item = FluidAmount>,
    ) -> [u32; 2] {
        let start = self.entries.len();
        amounts.for_each(|amount| self.entries.push(Entry::new_detached(amount)));
        self.entries[start..].sort_unstable_by_key(|entry| entry.fluid);
        [start as u32, self.entries.len() as u32]
    }

    fn find_entry(&self, fittings: &Fittings, row: FittingRow, fluid: ResourceId) -> Option<usize> {
        let span = to_range(fittings.contents[row]);
        let offset = self.entries[span.clone()].binary_search_by_key(&fluid, |entry| entry.fluid);
        offset.ok().map(|offset| span.start + offset)
    }

    /// Replaces a fitting's contents with `amounts`, which has no repeats. A compile must follow.
    pub(in crate::pipes) fn set_amounts(
        &mut self,
        (fittings, row): (&mut Fittings, FittingRow),
        amounts: impl ExactSizeIterator<Item = FluidAmount> + Clone,
        arena: &Arena,
    ) -> Result<()> {
        let span = to_range(fittings.contents[row]);
        if amounts.len() > span.len() {
            self.reserve_entries(arena, amounts.len())?;
            fittings.contents[row] = self.push_amounts(amounts);
            return Ok(());
        }
        let entries = &mut self.entries[span.start..][..amounts.len()];
        entries.iter_mut().zip(amounts).for_each(|(entry, new)| *entry = Entry::new_detached(new));
        entries.sort_unstable_by_key(|entry| entry.fluid);
        fittings.contents[row][1] = (span.start + entries.len()) as u32;
        Ok(())
    }

    /// Adds `change`, which may be negative, to a fitting's amount. While the plan `is_compiled`, it
    /// spreads over the segment's stores in place. Returns whether a compile must follow.
    pub(in crate::pipes) fn add_amount(
        &mut self,
        (fittings, row): (&mut Fittings, FittingRow),
        change: FluidAmount,
        (arena, is_compiled): (&Arena, bool),
    ) -> Result<bool> {
        let capacity = fittings.capacity[row];
        let Some(index) = self.find_entry(fittings, row, change.resource) else {
            let span = to_range(fittings.contents[row]);
            self.reserve_entries(arena, span.len() + 1)?;
            let start = self.entries.len();
            span.for_each(|index| self.entries.push(self.entries[index]));
            self.entries.push(Entry::new_detached(change));
            self.entries[start..].sort_unstable_by_key(|entry| entry.fluid);
            fittings.contents[row] = [start as u32, self.entries.len() as u32];
            return Ok(true);
        };
        let entry = self.entries[index];
        if is_compiled && entry.store != Entry::DETACHED {
            let total = &mut self.stores.amount[entry.store as usize];
            *total =
                (*total + change.amount).clamp(0.0, self.stores.capacity[entry.store as usize]);
        } else {
            let amount =
                (self.get_amount(&entry, capacity) + change.amount).clamp(0.0, capacity.into());
            self.entries[index] = Entry::new_detached(FluidAmount { amount, ..change });
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::compute_share;

    #[test]
    fn compute_share_at_any_fill_sums_exactly_within_capacities() {
        let sizes = [500.0, 0.0, 1.0, 125.0, 1e9, 7.0, 500.0];
        let capacity: f64 = sizes.iter().sum();
        let fills = (0..=1000).map(|step| f64::from(step) / 1000.0);
        for fill in fills.chain([1e-300, 1e-17, 1.0 - f64::EPSILON, 0.5 + f64::EPSILON]) {
            let (total, mut offset, mut sum) = (fill * capacity, 0.0, 0.0);
            for size in sizes {
                let share = compute_share(total, capacity, [offset, offset + size]);
                assert!((0.0..=size).contains(&share), "{share} of {size} at fill {fill}");
                assert!((share - fill * size).abs() <= 1e-15 * total);
                (offset, sum) = (offset + size, sum + share);
            }
            assert_eq!(sum, total);
        }
    }
}
