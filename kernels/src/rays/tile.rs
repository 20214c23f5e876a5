//! Windows of rays, and the tiles that they are cast in.

use super::scatter::{SCATTERED, hash};
use super::sizes::{BLOCK_SIDE, BLOCKS, Depths, TILE_BLOCKS, TILE_SIDE};
use super::{Bits, LANES, Lanes, SLACK, splat};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i32x16, prelude::*};

/// Each lane's column and row, in rows of `width` lanes.
const fn build_lane_grid(width: usize) -> [Lanes; 2] {
    let (mut positions, mut lane) = ([Lanes([0.0; LANES]); 2], 0);
    while lane < LANES {
        positions[0].0[lane] = (lane % width) as f32;
        positions[1].0[lane] = (lane / width) as f32;
        lane += 1;
    }
    positions
}

static REGULAR: [Lanes; 2] = build_lane_grid(BLOCK_SIDE);

/// The blocks in a range of columns, and those in a range of rows, by 8 × the first + the last.
static SPANS: [[u64; BLOCKS]; 2] = {
    let (mut spans, mut range) = ([[0; BLOCKS]; 2], 0);
    while range < BLOCKS {
        let mut line = range / TILE_BLOCKS;
        while line <= range % TILE_BLOCKS {
            spans[0][range] |= 0x0101_0101_0101_0101 << line;
            spans[1][range] |= 0xff << (line * TILE_BLOCKS);
            line += 1;
        }
        range += 1;
    }
    spans
};

/// A parallelogram of equal cells, each with one ray.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Rays' positions are kept from this point of the view, so they are most precise near it.
    pub anchor: [f32; 2],
    /// The middle of the window, from the anchor.
    pub middle: [f32; 2],
    /// Half of each side.
    pub sides: [[f32; 2]; 2],
    /// Cells along each side.
    pub cells: [u32; 2],
    /// With a seed, rays are scattered within their cells, and `cells` must be multiples of 4.
    /// Without, they are at the middles.
    pub scatter: Option<u32>,
}

impl Window {
    /// The column and row of each of its tiles' first cells.
    #[inline]
    pub fn iter_tiles(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let [columns, rows] = self.cells.map(|cells| cells.div_ceil(TILE_SIDE as u32));
        let corner = |column: u32, row: u32| [column, row].map(|tile| tile * TILE_SIDE as u32);
        (0..rows).flat_map(move |row| (0..columns).map(move |column| corner(column, row)))
    }

    /// Its area.
    #[inline]
    pub fn compute_area(&self) -> f64 {
        4.0 * self.compute_cross().abs()
    }

    #[inline(always)]
    fn compute_cross(&self) -> f64 {
        let [[a, b], [c, d]] = self.sides;
        f64::from(a) * f64::from(d) - f64::from(b) * f64::from(c)
    }
}

/// 4 × 4 rays, and what they have hit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    /// From the window's anchor.
    pub x: Lanes,
    /// From the window's anchor.
    pub y: Lanes,
    /// The z of the hit nearest the source.
    pub near: Lanes,
    /// The z of the hit farthest from it.
    pub far: Lanes,
    /// For the source and its opposite: 16 + the solid that is hit first. A miss holds its own lane,
    /// so that counting misses does not queue on one counter.
    pub labels: [[i32; LANES]; 2],
    /// At `near` and `far`, of any length and sign, in a cast that asks for them.
    pub normals: [[Lanes; 3]; 2],
}

/// Where a tile's rays lie.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub(super) anchor: [f32; 2],
    /// The first cell's middle, from the anchor.
    pub(super) first: [f32; 2],
    /// From one cell to the next, along each side.
    pub(super) steps: [[f32; 2]; 2],
    /// The column and the row of an offset from `first` are its products with these.
    pub(super) inverse: [[f32; 2]; 2],
    /// Cells along each side.
    pub(super) cells: [f32; 2],
    /// How far a ray may be from its cell's middle, in cells.
    pub(super) spread: f32,
    /// The middle of the tile, in the view.
    pub(super) middle: [f32; 2],
    /// Half of each side of the tile.
    pub(super) sides: [[f32; 2]; 2],
    /// The blocks in use.
    pub(super) blocks: u64,
}

impl Layout {
    #[inline(always)]
    fn new(window: &Window, corner: [u32; 2]) -> Self {
        let mut layout = Self {
            anchor: window.anchor,
            first: window.middle,
            spread: if window.scatter.is_some() { 0.5 } else { 0.0 },
            blocks: u64::MAX,
            ..Self::default()
        };
        let inverse_cross = (0.5 / window.compute_cross()) as f32;
        for side in 0..2 {
            let all = window.cells[side] as f32;
            let cells = (window.cells[side] - corner[side]).min(TILE_SIDE as u32);
            layout.cells[side] = cells as f32;
            layout.blocks &= SPANS[side][(cells as usize - 1) / BLOCK_SIDE % BLOCKS];
            let [x, y] = window.sides[1 - side];
            let scale = if side == 0 { all } else { -all } * inverse_cross;
            layout.inverse[side] = [y * scale, -x * scale];
            let stride = 2.0 / all;
            for axis in 0..2 {
                let step = window.sides[side][axis] * stride;
                layout.steps[side][axis] = step;
                layout.sides[side][axis] = step * (0.5 * cells as f32);
                layout.first[axis] += step * (corner[side] as f32 + 0.5 - 0.5 * all);
                layout.middle[axis] += step * (0.5 * cells as f32 - 0.5);
            }
        }
        for axis in 0..2 {
            layout.middle[axis] += layout.first[axis] + window.anchor[axis];
        }
        layout
    }

    /// How many cells along each side a shape must be widened by, to be sure of all its rays.
    #[inline(always)]
    pub(super) fn compute_margins(&self, slack: f32) -> [f32; 2] {
        let [[a, b], [c, d]] = self.inverse;
        let slack = 2.0 * slack;
        [self.spread + slack * (a.abs() + b.abs()), self.spread + slack * (c.abs() + d.abs())]
    }

    /// The blocks that are not wholly outside any of some edges. Each is the factors of a ray's x
    /// and y and the constant of a function that is not below 0 inside.
    #[inline(always)]
    pub(super) fn find_blocks_within<S: Simd, const N: usize>(
        &self,
        simd: S,
        edges: [[f32; 3]; N],
    ) -> u64 {
        const POSITIONS: [Lanes; 2] = build_lane_grid(TILE_BLOCKS);
        const MIDDLE: f32 = (BLOCK_SIDE - 1) as f32 / 2.0;
        let (columns, rows) = (POSITIONS[0].load(simd), POSITIONS[1].load(simd));
        let mut min = [splat(simd, f32::MAX); 4];
        for [a, b, constant] in edges {
            let [across, up] = self.steps;
            let (across, up) = (a * across[0] + b * across[1], a * up[0] + b * up[1]);
            let best = (a * self.first[0] + b * self.first[1] + constant)
                + ((across + up) * MIDDLE
                    + (across.abs() + up.abs()) * (MIDDLE + self.spread + 0.01));
            let (across, up) = (across * BLOCK_SIDE as f32, up * BLOCK_SIDE as f32);
            let mut value = columns * across + rows * up + best;
            for min in &mut min {
                *min = min.min(value);
                value += 2.0 * up;
            }
        }
        let mut blocks = 0;
        for (quarter, min) in min.into_iter().enumerate() {
            blocks |= min.simd_ge(0.0).to_bitmask() << (quarter * LANES);
        }
        blocks
    }

    /// Which of 16 ranges of columns and rows hold a ray, and the blocks that each touches.
    #[inline(always)]
    pub(super) fn find_touched<S: Simd>(&self, ranges: [[f32x16<S>; 2]; 2]) -> (u64, Spans) {
        let simd = ranges[0][0].simd;
        let (mut any, mut spans) = (u64::MAX, i32x16::splat(simd, 0));
        for (&[low, high], &cells) in ranges.iter().zip(&self.cells) {
            // Truncating rounds down, since both are clamped to 0 or more.
            let from_end: i32x16<S> = (splat(simd, cells) - low).max(0.0).min(cells).to_int();
            let first = i32x16::splat(simd, cells as i32) - from_end;
            let last = (high + 1.0).max(0.0).min(cells).to_int::<i32x16<S>>() - 1;
            any &= first.simd_le(last).to_bitmask();
            spans = (spans << 8) | ((first >> 2) << 3) | ((last >> 2) & 7);
        }
        (any, Spans(spans.to_array()))
    }
}

/// 16 rectangles of blocks.
pub(super) struct Spans([i32; LANES]);

impl Spans {
    #[inline(always)]
    pub(super) fn get_blocks(&self, lane: usize) -> u64 {
        let span = self.0[lane % LANES] as usize;
        SPANS[0][(span >> 8) % BLOCKS] & SPANS[1][span % BLOCKS]
    }
}

/// Up to 32 × 32 rays of a window.
pub struct Tile {
    /// Row by row, 8 to a row.
    pub blocks: [Block; BLOCKS],
    pub(super) layout: Layout,
    /// Space for the mesh that is being cast.
    pub(super) depths: Depths,
}

impl Default for Tile {
    #[inline]
    fn default() -> Self {
        Self { blocks: Zeroable::zeroed(), layout: Layout::default(), depths: Zeroable::zeroed() }
    }
}

impl Tile {
    /// The column and row, within the tile, of a block's lane.
    #[inline]
    pub fn locate_cell(block: usize, lane: usize) -> [usize; 2] {
        [
            block % TILE_BLOCKS * BLOCK_SIDE + lane % BLOCK_SIDE,
            block / TILE_BLOCKS * BLOCK_SIDE + lane / BLOCK_SIDE,
        ]
    }

    /// Initializes the rays for the window's tile that starts at `corner`.
    #[inline(always)]
    pub(super) fn init_rays<S: Simd>(&mut self, simd: S, window: &Window, corner: [u32; 2]) {
        let layout = Layout::new(window, corner);
        let Layout { first, steps: [across, up], cells, .. } = layout;
        let shift = window.scatter.map(|seed| hash(seed ^ (corner[0] << 12) ^ (corner[1] << 20)));
        let misses = std::array::from_fn(|lane| lane as i32);
        let (open, closed) = (splat(simd, f32::NEG_INFINITY), splat(simd, f32::INFINITY));
        for index in Bits(layout.blocks) {
            let positions = match shift {
                Some(shift) => &SCATTERED[(index ^ shift as usize) % BLOCKS],
                None => &REGULAR,
            };
            let [column, row] = Self::locate_cell(index, 0);
            let (column, row) =
                (positions[0].load(simd) + column as f32, positions[1].load(simd) + row as f32);
            // Nothing can be nearer than infinity, so lanes past the window's edge hit nothing.
            let inside = column.simd_lt(cells[0] - 0.5) & row.simd_lt(cells[1] - 0.5);
            let near = inside.select(open, closed);
            let block = &mut self.blocks[index];
            block.x = Lanes::from_vector(column * across[0] + row * up[0] + first[0]);
            block.y = Lanes::from_vector(column * across[1] + row * up[1] + first[1]);
            (block.near, block.far) = (Lanes::from_vector(near), Lanes::from_vector(-near));
            block.labels = [misses; 2];
        }
        self.layout = layout;
    }

    /// The least and greatest x and y of its rays, in the view.
    #[inline(always)]
    pub(super) fn compute_bounds(&self) -> [[f32; 2]; 2] {
        let Layout { middle: [x, y], sides: [a, b], .. } = self.layout;
        let half = [a[0].abs() + b[0].abs() + 2.0 * SLACK, a[1].abs() + b[1].abs() + 2.0 * SLACK];
        [[x - half[0], y - half[1]], [x + half[0], y + half[1]]]
    }
}
