//! The sizes of blocks, tiles and their buffers.

use super::{LANES, Lanes};
use bytemuck::{Pod, Zeroable};

/// Rays along a side of a block.
pub(super) const BLOCK_SIDE: usize = 4;
/// Blocks along a side of a tile, so that a set of blocks is a `u64`.
pub(super) const TILE_BLOCKS: usize = 8;
pub(super) const TILE_SIDE: usize = BLOCK_SIDE * TILE_BLOCKS;
pub(super) const BLOCKS: usize = TILE_BLOCKS * TILE_BLOCKS;

/// The most slabs in all of one mesh's shells. Beyond this, its triangles are cheaper.
pub const MAX_SLABS: usize = 128;

/// Slabs in a view: the factors of a ray's x and y in their depths, and the constants of their near
/// and far sides.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Depths(pub(super) [[Lanes; MAX_SLABS / LANES]; 4]);
