//! A tree of boxes with 16 children a node, over leaves that are already in order.

use super::{LANES, Lanes};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

/// Enough for 2^28 leaves.
const MAX_LEVELS: usize = 7;

/// 16 boxes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The least x, y and z of each.
    pub low: [Lanes; 3],
    /// The greatest.
    pub high: [Lanes; 3],
}

impl Bounds {
    /// Boxes that hold nothing.
    pub const EMPTY: Self =
        Self { low: [Lanes([f32::MAX; LANES]); 3], high: [Lanes([f32::MIN; LANES]); 3] };

    /// The middle and the half sizes of one box.
    #[inline(always)]
    pub fn get_centre_and_half(&self, lane: usize) -> [[f32; 3]; 2] {
        let mut result = [[0.0; 3]; 2];
        for axis in 0..3 {
            let (low, high) = (self.low[axis].0[lane], self.high[axis].0[lane]);
            (result[0][axis], result[1][axis]) = (0.5 * (high + low), 0.5 * (high - low));
        }
        result
    }

    /// The boxes that overlap a rectangle, and reach above `floor` or below `ceiling`.
    #[inline(always)]
    pub(super) fn find_overlapping<S: Simd>(
        &self,
        simd: S,
        [[left, bottom], [right, top]]: [[f32; 2]; 2],
        [floor, ceiling]: [f32; 2],
    ) -> u64 {
        let mut mask =
            self.high[2].load(simd).simd_ge(floor) | self.low[2].load(simd).simd_le(ceiling);
        mask &= self.high[0].load(simd).simd_ge(left) & self.low[0].load(simd).simd_le(right);
        mask &= self.high[1].load(simd).simd_ge(bottom) & self.low[1].load(simd).simd_le(top);
        mask.to_bitmask()
    }

    #[inline(always)]
    fn enclose<S: Simd>(&mut self, simd: S, lane: usize, boxes: &Self) {
        for axis in 0..3 {
            self.low[axis].0[lane] = boxes.low[axis].load(simd).reduce_min();
            self.high[axis].0[lane] = boxes.high[axis].load(simd).reduce_max();
        }
    }
}

/// The shape of a tree whose nodes lie in one slice, level by level from the leaves up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tree {
    /// Where each level's nodes start.
    starts: [u32; MAX_LEVELS],
    /// How many children each level's nodes have in all.
    children: [u32; MAX_LEVELS],
    levels: u32,
    nodes: u32,
}

impl Tree {
    /// The tree over so many leaves. A lone leaf needs no node.
    pub fn from_leaf_count(leaves: usize) -> Self {
        let mut tree = Self::default();
        let mut children = leaves as u32;
        tree.children[0] = children;
        while children > 1 {
            tree.starts[tree.levels as usize] = tree.nodes;
            tree.children[tree.levels as usize] = children;
            children = children.div_ceil(LANES as u32);
            tree.nodes += children;
            tree.levels += 1;
        }
        tree
    }

    /// How many nodes it has.
    pub fn get_node_count(&self) -> usize {
        self.nodes as usize
    }

    /// Fills `nodes`, which must start [`Bounds::EMPTY`], from the boxes that each leaf holds.
    pub fn fit(&self, isa: crate::Isa, nodes: &mut [Bounds], leaf: &dyn Fn(usize) -> Bounds) {
        fearless_simd::dispatch!(isa.0, simd => {
            for level in 0..self.levels as usize {
                for child in 0..self.children[level] as usize {
                    let boxes = match level.checked_sub(1) {
                        Some(below) => nodes[self.starts[below] as usize + child],
                        None => leaf(child),
                    };
                    let node = &mut nodes[self.starts[level] as usize + child / LANES];
                    node.enclose(simd, child % LANES, &boxes);
                }
            }
        });
    }

    #[inline(always)]
    pub(super) fn walk<'a>(&'a self, nodes: &'a [Bounds]) -> Walk<'a> {
        let level = self.levels as usize;
        let mut pending = [0; MAX_LEVELS + 1];
        pending[level] = u32::from(self.children[0] > 0);
        Walk { tree: self, nodes, pending, level, parent: 0 }
    }
}

/// A visit to some of a tree's leaves, in order.
pub(super) struct Walk<'a> {
    tree: &'a Tree,
    nodes: &'a [Bounds],
    /// At each level, the children still to be visited. The root is the only child of the top one.
    pending: [u32; MAX_LEVELS + 1],
    level: usize,
    parent: usize,
}

impl Walk<'_> {
    /// The next leaf under nodes that `choose` picks, as a mask of their boxes.
    #[inline(always)]
    pub(super) fn next(&mut self, choose: impl Fn(&Bounds) -> u64) -> Option<usize> {
        let nodes = self.nodes;
        self.next_by_index(
            #[inline(always)]
            |index| choose(&nodes[index]),
        )
    }

    /// As [`Walk::next`], where `choose` takes the index of a node.
    #[inline(always)]
    pub(super) fn next_by_index(&mut self, choose: impl Fn(usize) -> u64) -> Option<usize> {
        loop {
            let pending = self.pending[self.level];
            if pending == 0 {
                if self.level == self.tree.levels as usize {
                    return None;
                }
                self.level += 1;
                self.parent /= LANES;
                continue;
            }
            self.pending[self.level] = pending & (pending - 1);
            let child = self.parent * LANES + pending.trailing_zeros() as usize;
            if self.level == 0 {
                return Some(child);
            }
            self.level -= 1;
            self.parent = child;
            let present = (self.tree.children[self.level] as usize - child * LANES).min(LANES);
            let chosen = choose(self.tree.starts[self.level] as usize + child);
            self.pending[self.level] = chosen as u32 & ((1 << present) - 1);
        }
    }
}
