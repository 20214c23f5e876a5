//! The world's memory: a few large slabs, split into 64-byte-aligned blocks that columns own.
//!
//! Block sizes are powers of two. A block that is dropped goes on its size's free list and is never
//! split or merged, so any set of blocks that the arena has held at once can be had again without
//! allocating. Restoring a snapshot and scheduled staging rely on that.

use crate::error::{Error, Result};
use bytes::BytesMut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Bytes. The alignment of every block, and the size of the smallest.
const CACHE_LINE: usize = 64;
/// Bytes. Slabs grow with the arena between these sizes, unless one block needs more.
const SLAB_SIZE_RANGE: (usize, usize) = (64 << 10, 16 << 20);

/// What a world's arena holds, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// Taken from the system. It is given back when the world is dropped.
    pub reserved: usize,
    /// Held by columns now.
    pub in_use: usize,
    /// The limit on `reserved`. See [`World::set_memory_ceiling`](crate::World::set_memory_ceiling).
    pub ceiling: Option<usize>,
}

#[derive(Default)]
struct BlockAllocator {
    /// The part of the newest slab that is in no block yet.
    slab_remainder: BytesMut,
    /// By the base-2 logarithm of their size. Each has capacity for every block of its size.
    free: Vec<FreeList>,
    memory: Memory,
    /// A block that the ceiling would refuse gets a slab of its own size.
    is_ceiling_suspended: bool,
}

#[derive(Default)]
struct FreeList {
    blocks: Vec<BytesMut>,
    block_count: usize,
}

impl BlockAllocator {
    /// Makes sure that `bytes` can be split off without allocating a slab.
    fn reserve(&mut self, bytes: usize) -> Result<()> {
        if self.slab_remainder.len() >= bytes {
            return Ok(());
        }
        let Memory { reserved, ceiling, .. } = self.memory;
        let ceiling = ceiling.unwrap_or(usize::MAX).min(isize::MAX as usize - CACHE_LINE);
        let headroom = ceiling.saturating_sub(reserved);
        if bytes > headroom && (!self.is_ceiling_suspended || bytes > isize::MAX as usize / 2) {
            return Err(Error::OutOfMemory { needed: bytes, ceiling });
        }
        let size =
            (reserved / 2).clamp(SLAB_SIZE_RANGE.0, SLAB_SIZE_RANGE.1).min(headroom).max(bytes);
        // A slab cannot be allocated fallibly, so ask the system first whether it has the memory.
        if Vec::<u8>::new().try_reserve_exact(size + CACHE_LINE).is_err() {
            return Err(Error::OutOfMemory { needed: bytes, ceiling: reserved });
        }
        while self.slab_remainder.len() >= CACHE_LINE {
            let size = 1 << self.slab_remainder.len().ilog2();
            let block = self.split_block(size);
            self.get_free_list(size).blocks.push(block);
        }
        let mut slab = BytesMut::zeroed(size + CACHE_LINE);
        let misalignment = slab.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        self.slab_remainder = slab.split_off(misalignment);
        self.slab_remainder.truncate(size);
        self.memory.reserved += size;
        Ok(())
    }

    fn get_free_list(&mut self, size: usize) -> &mut FreeList {
        if self.free.is_empty() {
            self.free.resize_with(usize::BITS as usize, FreeList::default);
        }
        &mut self.free[size.ilog2() as usize]
    }

    fn split_block(&mut self, size: usize) -> BytesMut {
        let list = self.get_free_list(size);
        list.block_count += 1;
        list.blocks.reserve(list.block_count - list.blocks.len());
        self.slab_remainder.split_to(size)
    }
}

/// The size of the block that holds `bytes`.
pub(super) fn get_block_size(bytes: usize) -> usize {
    bytes.max(CACHE_LINE).checked_next_power_of_two().unwrap_or(1 << (usize::BITS - 1))
}

/// A shared reference to one world's memory.
#[derive(Clone, Default)]
pub(crate) struct Arena(Arc<Mutex<BlockAllocator>>);

/// Tells one arena from all others, without keeping its slabs alive.
pub(crate) struct ArenaId(Weak<Mutex<BlockAllocator>>);

impl ArenaId {
    pub(crate) fn identifies(&self, arena: &Arena) -> bool {
        std::ptr::eq(self.0.as_ptr(), Arc::as_ptr(&arena.0))
    }
}

impl Arena {
    pub(crate) fn get_id(&self) -> ArenaId {
        ArenaId(Arc::downgrade(&self.0))
    }

    fn lock(&self) -> MutexGuard<'_, BlockAllocator> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A block of at least `bytes`, with whatever it last held.
    pub(super) fn allocate_block(&self, bytes: usize) -> Result<BytesMut> {
        let size = get_block_size(bytes);
        let mut allocator = self.lock();
        let block = match allocator.get_free_list(size).blocks.pop() {
            Some(block) => block,
            None => {
                allocator.reserve(size)?;
                allocator.split_block(size)
            }
        };
        allocator.memory.in_use += size;
        Ok(block)
    }

    pub(super) fn free_block(&self, block: BytesMut) {
        let mut allocator = self.lock();
        allocator.memory.in_use -= block.len();
        allocator.get_free_list(block.len()).blocks.push(block);
    }

    pub(crate) fn memory(&self) -> Memory {
        self.lock().memory
    }

    pub(crate) fn reserve(&self, bytes: usize) -> Result<()> {
        self.lock().reserve(bytes)
    }

    pub(crate) fn set_ceiling(&self, ceiling: Option<usize>) {
        self.lock().memory.ceiling = ceiling;
    }

    /// Returns the previous setting.
    pub(crate) fn suspend_ceiling(&self, is_suspended: bool) -> bool {
        std::mem::replace(&mut self.lock().is_ceiling_suspended, is_suspended)
    }

    /// Refuses ahead of time an edit that may need `bytes` and must not stop half way.
    pub(crate) fn check_headroom(&self, bytes: usize) -> Result<()> {
        let allocator = self.lock();
        match allocator.memory.ceiling.filter(|_| !allocator.is_ceiling_suspended) {
            Some(ceiling)
                if bytes
                    > allocator
                        .slab_remainder
                        .len()
                        .max(ceiling.saturating_sub(allocator.memory.reserved)) =>
            {
                Err(Error::OutOfMemory { needed: bytes, ceiling })
            }
            _ => Ok(()),
        }
    }
}
