//! What becomes of hits: they are either kept if nearest, or they clears rays that they shade.

use super::moments::{Vector, load_vector, select_vector, store_vector};
use super::sizes::BLOCKS;
use super::tile::Block;
use super::{Bits, LANES, Lanes, TIE, splat};
use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u16x32};

/// Tests of a block, after which it pays to find out which blocks are still lit.
const REFRESH_INTERVAL: u32 = 8;

/// Which of a block's rays hit something, and the greatest and least z at which they do.
#[derive(Clone, Copy)]
pub(super) struct Hits<S: Simd> {
    pub(super) mask: mask32x16<S>,
    pub(super) near: f32x16<S>,
    pub(super) far: f32x16<S>,
    /// At `near` and at `far`, of any length and sign. Inlining removes them where they are unused.
    pub(super) normals: [Vector<S>; 2],
}

pub(super) trait Test<S: Simd>: Fn(f32x16<S>, f32x16<S>) -> Hits<S> {}
impl<S: Simd, F: Fn(f32x16<S>, f32x16<S>) -> Hits<S>> Test<S> for F {}

pub(super) trait Sink {
    /// Only a shape that reaches above the first z, or below the second, can matter.
    fn get_depth_limits(&self) -> [f32; 2];

    /// The blocks in which a shape between these depths can matter.
    fn get_blocks(&self, low: f32, high: f32) -> u64;

    /// Announces the solid whose hits follow, and says whether they are needed.
    fn start_solid(&mut self, solid: u32) -> bool;

    /// Announces one of that solid's shells or triangles, and says whether its hits are needed.
    fn start_member(&mut self, member: u32) -> bool;

    /// Takes what `test` finds for the x and y of some blocks' rays.
    fn add_hits<S: Simd>(
        &mut self,
        simd: S,
        rays: &mut [Block; BLOCKS],
        blocks: u64,
        test: impl Test<S>,
    );

    /// Lets what has been taken narrow [`Sink::get_blocks`] and [`Sink::get_depth_limits`]. That waits for every
    /// test in flight, so it is done only now and then.
    fn refresh_bounds<S: Simd>(&mut self, _simd: S) {}

    /// Which of 16 ranges of depth can matter.
    #[inline(always)]
    fn within_depths<S: Simd>(&self, low: f32x16<S>, high: f32x16<S>) -> mask32x16<S> {
        let [floor, ceiling] = self.get_depth_limits();
        high.simd_ge(floor) | low.simd_le(ceiling)
    }
}

/// Keeps each ray's nearest and farthest hits. Solids must come in order, and the first wins a tie.
#[derive(Default)]
pub(super) struct NearestSink<const NORMALS: bool> {
    /// Whether to leave out the farthest hits.
    pub(super) one_sided: bool,
    /// The blocks that may have been hit.
    pub(super) touched: u64,
    pub(super) label: i32,
}

impl<const NORMALS: bool> Sink for NearestSink<NORMALS> {
    #[inline(always)]
    fn get_depth_limits(&self) -> [f32; 2] {
        [f32::NEG_INFINITY, f32::INFINITY]
    }

    #[inline(always)]
    fn get_blocks(&self, _: f32, _: f32) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn start_solid(&mut self, solid: u32) -> bool {
        self.label = (solid + LANES as u32) as i32;
        true
    }

    #[inline(always)]
    fn start_member(&mut self, _: u32) -> bool {
        true
    }

    // Labels only rise, so `max` can stand for a select, which AVX2 would store slowly.
    #[inline(always)]
    fn add_hits<S: Simd>(
        &mut self,
        simd: S,
        rays: &mut [Block; BLOCKS],
        blocks: u64,
        test: impl Test<S>,
    ) {
        let (label, none) = (i32x16::splat(simd, self.label), i32x16::splat(simd, 0));
        let one_sided = self.one_sided;
        self.touched |= blocks;
        for index in Bits(blocks) {
            let block = &mut rays[index];
            let hits = test(block.x.load(simd), block.y.load(simd));
            let near = hits.mask.select(hits.near, splat(simd, f32::NEG_INFINITY));
            let best = block.near.load(simd);
            let winner = near.simd_gt(best + TIE).select(label, none);
            if NORMALS {
                let normal = load_vector(simd, &block.normals[0]);
                block.normals[0] =
                    store_vector(select_vector(near.simd_gt(best + TIE), hits.normals[0], normal));
            }
            block.near = Lanes::from_vector(best.max(near));
            block.labels[0] = winner.max(i32x16::load_array(simd, block.labels[0])).to_array();
            if !one_sided {
                let far = hits.mask.select(hits.far, splat(simd, f32::INFINITY));
                let best = block.far.load(simd);
                let winner = far.simd_lt(best - TIE).select(label, none);
                if NORMALS {
                    let normal = load_vector(simd, &block.normals[1]);
                    block.normals[1] = store_vector(select_vector(
                        far.simd_lt(best - TIE),
                        hits.normals[1],
                        normal,
                    ));
                }
                block.far = Lanes::from_vector(best.min(far));
                block.labels[1] = winner.max(i32x16::load_array(simd, block.labels[1])).to_array();
            }
        }
    }

    #[inline(always)]
    fn within_depths<S: Simd>(&self, low: f32x16<S>, _: f32x16<S>) -> mask32x16<S> {
        mask32x16::splat(low.simd, true)
    }
}

/// Clears the rays on which something lies beyond the hits that the tile holds. Any order of
/// solids gives the same result.
pub(super) struct OcclusionSink {
    /// For the source and its opposite, the rays of each block that still reach the subject.
    pub(super) lit: [[u16; BLOCKS]; 2],
    /// The blocks that had any when it last settled, and how many it has tested since.
    pub(super) live: [u64; 2],
    pub(super) tests_since_refresh: u32,
    /// The lowest of the subject's nearest hits and the highest of its farthest, widened by a tie.
    pub(super) depths: [f32; 2],
    pub(super) solid: u32,
    pub(super) member: Option<u32>,
    /// Whether the present solid is the subject's own.
    pub(super) within: bool,
    /// How far beyond the subject the present shape must be: less than 0 if it wins a tie.
    pub(super) depth_bias: f32,
}

impl Sink for OcclusionSink {
    #[inline(always)]
    fn get_depth_limits(&self) -> [f32; 2] {
        [
            if self.live[0] == 0 { f32::INFINITY } else { self.depths[0] },
            if self.live[1] == 0 { f32::NEG_INFINITY } else { self.depths[1] },
        ]
    }

    #[inline(always)]
    fn get_blocks(&self, low: f32, high: f32) -> u64 {
        let all_if = |reaches: bool| u64::from(reaches).wrapping_neg();
        (self.live[0] & all_if(high >= self.depths[0]))
            | (self.live[1] & all_if(low <= self.depths[1]))
    }

    #[inline(always)]
    fn start_solid(&mut self, solid: u32) -> bool {
        self.depth_bias = [TIE, -TIE][usize::from(solid < self.solid)];
        self.within = solid == self.solid;
        !self.within || self.member.is_some()
    }

    #[inline(always)]
    fn start_member(&mut self, member: u32) -> bool {
        if self.within {
            self.depth_bias = [TIE, -TIE][usize::from(Some(member) < self.member)];
        }
        !self.within || Some(member) != self.member
    }

    #[inline(always)]
    fn add_hits<S: Simd>(
        &mut self,
        simd: S,
        rays: &mut [Block; BLOCKS],
        blocks: u64,
        test: impl Test<S>,
    ) {
        let depth_bias = splat(simd, self.depth_bias);
        self.tests_since_refresh += blocks.count_ones();
        for index in Bits(blocks) {
            let block = &rays[index];
            let hits = test(block.x.load(simd), block.y.load(simd));
            let shaded = [
                hits.mask & hits.near.simd_gt(block.near.load(simd) + depth_bias),
                hits.mask & hits.far.simd_lt(block.far.load(simd) - depth_bias),
            ];
            for (lit, shaded) in self.lit.iter_mut().zip(shaded) {
                lit[index] &= !(shaded.to_bitmask() as u16);
            }
        }
    }

    #[inline(always)]
    fn refresh_bounds<S: Simd>(&mut self, simd: S) {
        if self.tests_since_refresh >= REFRESH_INTERVAL {
            self.live = [
                find_occupied_blocks(simd, &self.lit[0]),
                find_occupied_blocks(simd, &self.lit[1]),
            ];
            self.tests_since_refresh = 0;
        }
    }
}

/// The blocks that have any ray.
#[inline(always)]
pub(super) fn find_occupied_blocks<S: Simd>(simd: S, masks: &[u16; BLOCKS]) -> u64 {
    let (first, second) = masks.split_at(BLOCKS / 2);
    let first = u16x32::from_slice(simd, first).simd_gt(0).to_bitmask();
    first | u16x32::from_slice(simd, second).simd_gt(0).to_bitmask() << (BLOCKS / 2)
}
