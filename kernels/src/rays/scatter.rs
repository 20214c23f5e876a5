//! Where scattered rays lie within their cells.
//!
//! The 1,024 positions of a tile are a scrambled Sobol net: there is one in each cell, and one in every
//! aligned rectangle of a cell's area, however thin. So an edge along a row of cells is measured far
//! more finely than the cells' size, and no regular pattern of struts can beat against the rays.

use super::sizes::{BLOCK_SIDE, BLOCKS, TILE_BLOCKS, TILE_SIDE};
use super::{LANES, Lanes};

const POINTS: u32 = (TILE_SIDE * TILE_SIDE) as u32;
const DIGITS: u32 = POINTS.ilog2();

/// For each block of a tile, its rays' positions across and up from its first cell's middle, in cells.
pub(super) static SCATTERED: [[Lanes; 2]; BLOCKS] = {
    let mut blocks = [[Lanes([0.0; LANES]); 2]; BLOCKS];
    let mut index = 0;
    while index < POINTS {
        let across = scramble(index.reverse_bits() >> (32 - DIGITS), 1) as usize;
        let up = scramble(compute_sobol_y(index), 2) as usize;
        let (column, row) = (across / TILE_SIDE, up / TILE_SIDE);
        let block = row / BLOCK_SIDE * TILE_BLOCKS + column / BLOCK_SIDE;
        let lane = row % BLOCK_SIDE * BLOCK_SIDE + column % BLOCK_SIDE;
        blocks[block][0].0[lane] = to_block_offset(across, 0.4);
        blocks[block][1].0[lane] = to_block_offset(up, 0.53);
        index += 1;
    }
    blocks
};

/// Each axis has its own `shift` within a step, which keeps rays off the cells' diagonals.
const fn to_block_offset(step: usize, shift: f32) -> f32 {
    ((step % (BLOCK_SIDE * TILE_SIDE)) as f32 + shift) / TILE_SIDE as f32 - 0.5
}

const fn compute_sobol_y(mut index: u32) -> u32 {
    let (mut value, mut direction) = (0, POINTS / 2);
    while index != 0 {
        value ^= direction * (index & 1);
        direction ^= direction >> 1;
        index >>= 1;
    }
    value
}

/// Flips each binary digit by a hash of those above it, which keeps a net a net.
const fn scramble(value: u32, seed: u32) -> u32 {
    let (mut flips, mut digit) = (0, 0);
    while digit < DIGITS {
        let above = (value | POINTS) >> (digit + 1);
        flips |= (hash(above + seed * POINTS) & 1) << digit;
        digit += 1;
    }
    value ^ flips
}

pub(super) const fn hash(value: u32) -> u32 {
    let mixed = value.wrapping_mul(0x9e37_79b9);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    mixed >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_rays_lie_in_own_cells_and_distinct_columns() {
        let mut columns = Vec::new();
        for (block, [across, up]) in SCATTERED.iter().enumerate() {
            for lane in 0..LANES {
                assert!((across.0[lane] - (lane % 4) as f32).abs() < 0.5);
                assert!((up.0[lane] - (lane / 4) as f32).abs() < 0.5);
                columns.push(across.0[lane] + (block % TILE_BLOCKS * 4) as f32);
            }
        }
        columns.sort_by(f32::total_cmp);
        assert!(columns.windows(2).all(|pair| (pair[1] - pair[0] - 1.0 / 32.0).abs() < 1e-5));
    }
}
