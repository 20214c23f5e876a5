//! What each node holds: its pressure, its suction and the fluids of its store.

use crate::error::Result;
use crate::ids::ResourceId;
use crate::model::CompileContext;
use crate::pipes::defs::{Fluid, Fluids, Head, MAX_FLUIDS};
use crate::pipes::table::Shape;
use crate::storage::{Arena, Col, state};
use ullage_kernels::pipes::{BLOCK, PLANES, amount_plane, fluid_plane};

state! {
    /// The pipes' own state. Compiling makes runs of pipes contiguous, so it is indexed by slot and
    /// not by row. A new fitting takes slots at the end, and a compile drops a removed one's.
    pub(in crate::pipes) struct Slots {
        pub(in crate::pipes) heads: Col<Head> => rollback,
        /// For each age from the oldest, a plane of amounts and a plane of resources. A store's
        /// fluids end at its first amount of 0, and the resources from there on mean nothing.
        pub(super) planes: Col<i32> => rollback,
        /// The length of a plane.
        pub(super) stride: usize,
    }
}

impl Slots {
    /// A stride of at least `slot_count`. It is an odd number of blocks, which keeps the planes from
    /// competing for the same sets of the cache.
    pub(super) fn compute_stride(slot_count: usize) -> usize {
        (slot_count.div_ceil(BLOCK) | 1) * BLOCK
    }

    pub(in crate::pipes) fn reserve(&mut self, arena: &Arena, additional: usize) -> Result<()> {
        let len = self.heads.len();
        if len + additional > self.stride {
            let stride = Self::compute_stride((len + additional).max(2 * len));
            let mut planes = Col::default();
            planes.reset(arena, PLANES * stride, 0)?;
            for (plane, new) in planes.chunks_mut(stride).enumerate() {
                new[..len].copy_from_slice(&self.planes[plane * self.stride..][..len]);
            }
            (self.planes, self.stride) = (planes, stride);
        }
        self.heads.reserve(arena, additional)
    }

    /// Appends a fitting's empty slots into reserved capacity, and returns them by side. One of
    /// the segment model has none.
    pub(in crate::pipes) fn push(&mut self, shape: Shape) -> [u32; 6] {
        if shape.is_segment() {
            return [0; 6];
        }
        let first = self.heads.len() as u32;
        (0..shape.count_nodes()).for_each(|_| self.heads.push(Head::default()));
        shape.assign_slots(first, first + 1)
    }

    /// Becomes `len` slots, which are empty but for those that `moves` fills: each is a fitting's
    /// old slots and its new ones. On an error nothing has changed.
    pub(super) fn rearrange<'a>(
        &mut self,
        context: &CompileContext,
        moves: impl Iterator<Item = (&'a [u32; 6], &'a [u32; 6])>,
        len: usize,
    ) -> Result<()> {
        let (stride, old_len) = (Self::compute_stride(len), self.heads.len());
        self.heads.reserve(context.arena, len.saturating_sub(old_len))?;
        self.planes.reserve(context.arena, (PLANES * stride).saturating_sub(self.planes.len()))?;
        let sources = context.scratch.alloc_slice_fill_copy(len, u32::MAX);
        for (old, new) in moves {
            old.iter().zip(new).for_each(|(&old, &new)| sources[new as usize] = old);
        }
        fn gather<T: Copy + Default>(old: &[T], sources: &[u32], new: &mut [T]) {
            for (new, &source) in new.iter_mut().zip(sources) {
                *new = old.get(source as usize).copied().unwrap_or_default();
            }
        }
        let plane = |plane: usize| &self.planes[plane * self.stride..][..old_len];
        let in_use =
            |&age: &usize| plane(amount_plane(age)).iter().fold(0, |any, amount| any | amount) != 0;
        let used = amount_plane((0..MAX_FLUIDS).take_while(in_use).count());
        let planes = context.scratch.alloc_slice_fill_copy(used * stride, 0);
        for (index, new) in planes.chunks_mut(stride).enumerate() {
            gather(plane(index), sources, new);
        }
        self.planes.reset(context.arena, PLANES * stride, 0)?;
        self.planes[..planes.len()].copy_from_slice(planes);
        self.stride = stride;
        let heads = context.scratch.alloc_slice_fill_default(len);
        gather(&self.heads, sources, heads);
        self.heads.assign(context.arena, heads)
    }

    /// A store's fluids, oldest first.
    #[inline]
    pub(in crate::pipes) fn iter_fluids(&self, slot: usize) -> impl Iterator<Item = Fluid> {
        let (planes, stride) = (&self.planes[slot..], self.stride);
        (0..MAX_FLUIDS).map_while(move |age| {
            let amount = planes[amount_plane(age) * stride] as u32;
            let resource = || ResourceId(planes[fluid_plane(age) * stride] as u16);
            (amount > 0).then(|| Fluid { resource: resource(), amount })
        })
    }

    pub(in crate::pipes) fn get_fluids(&self, slot: usize) -> Fluids {
        let mut fluids = Fluids::default();
        self.iter_fluids(slot).for_each(|fluid| _ = fluids.add(fluid));
        fluids
    }

    pub(in crate::pipes) fn set_fluids(&mut self, slot: usize, fluids: &[Fluid]) {
        let (planes, stride) = (&mut self.planes[slot..], self.stride);
        for age in 0..MAX_FLUIDS {
            let amount = &mut planes[amount_plane(age) * stride];
            match fluids.get(age) {
                Some(fluid) => {
                    *amount = fluid.amount as i32;
                    planes[fluid_plane(age) * stride] = fluid.resource.0.into();
                }
                None if *amount == 0 => break,
                None => *amount = 0,
            }
        }
    }
}
