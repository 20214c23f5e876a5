//! Adaptive sampling by coverage masks, for parts whose colliders and occluders are convex pieces.
//!
//! Each piece starts with one tile of samples over its own outline, and gets more while the
//! differences between its rows say that its error is too great. The outline's area is known, so
//! samples only find the share of it that is exposed.

use super::accuracy::{Shares, compute_outline_area, compute_window_area};
use super::pieces::Pieces;
use super::sums::{PartSum, SideSum};
use std::ops::Range;
use ullage_kernels::rays::{CoverageCaster, Reflection, SampleCounts};

/// The standard error allowed to a part, as a share of its outline.
const PART_ERROR: f32 = 0.03;
/// The variance of a count of samples for each unit of [`SampleCounts::row_variation`]. It is 1/6
/// for an edge along the rows, and 1/2 for rows that are lit at random.
const VARIANCE_PER_VARIATION: f32 = 0.22;
/// Tiles along a side of a piece that is the whole vessel. Smaller pieces start with fewer.
const VESSEL_TILES: f32 = 5.0;
const MAX_TILES: u32 = 48;
/// The most that the tiles along a side grow by at once.
const MAX_REFINEMENT: f32 = 6.0;
/// Of a tile's 512 samples. A shell with fewer lies slantwise in its box, and is left to rays.
const MIN_INSIDE_PER_TILE: u32 = 64;
/// Fewer hits than this say too little about the error, as on a tube seen nearly end-on.
const MIN_HITS: u32 = 48;
/// A piece with too few hits at this many tiles along a side has next to no area.
const MAX_SEARCH_TILES: u32 = 9;

pub(super) struct MaskSampler<'a> {
    pub(super) caster: CoverageCaster<'a>,
    pub(super) pieces: &'a Pieces,
    /// Roughly, that of the vessel's outline.
    pub(super) vessel_area: f32,
}

impl MaskSampler<'_> {
    /// What reaches the part that has these `solids`, or `None` if that takes rays.
    #[inline]
    pub(super) fn measure_part(
        &mut self,
        solids: Range<u32>,
        reflection: Option<Reflection>,
    ) -> Option<PartSum> {
        let (slots, mut sum) = (self.pieces.get_slots(solids), PartSum::default());
        let part_area =
            (slots.len() > 1).then(|| slots.iter().map(|&slot| self.estimate_area(slot)).sum());
        for &slot in slots {
            let area = self.estimate_area(slot);
            if area > 0.0 {
                let shares = Shares::new(area, part_area.unwrap_or(area), self.vessel_area);
                let counts = self.refine(slot as usize, shares, reflection)?;
                if counts.exposed != [0; 2] {
                    sum += self.to_part_sum(slot as usize, &counts);
                }
            }
        }
        Some(sum)
    }

    /// That of a piece's outline; 0 if there is nothing to measure.
    #[inline]
    fn estimate_area(&self, slot: u32) -> f32 {
        let (solid, sides) = self.caster.get_piece(slot as usize);
        compute_window_area(solid, sides) as f32 * solid.cover
    }

    #[inline]
    fn refine(
        &mut self,
        slot: usize,
        shares: Shares,
        reflection: Option<Reflection>,
    ) -> Option<SampleCounts> {
        let mut tile_count = (VESSEL_TILES * shares.of_vessel.sqrt()) as u32 + 1;
        loop {
            let counts = self.caster.sample_piece(slot, tile_count, reflection)?;
            if counts.inside < MIN_INSIDE_PER_TILE * tile_count * tile_count {
                return None;
            }
            let [front, back] = counts.row_variation;
            let variance = VARIANCE_PER_VARIATION * if front > back { front } else { back };
            let max_variance =
                shares.compute_max_variance(PART_ERROR) * (counts.hits as f32).powi(2);
            let refinement = if counts.hits < MIN_HITS {
                if tile_count < MAX_SEARCH_TILES { 2.9 } else { return Some(counts) }
            } else if variance > max_variance && tile_count < MAX_TILES {
                // The error falls as the number of tiles along a side to a power from 1 to 1.5.
                let excess = (variance / max_variance).sqrt();
                (excess * excess.sqrt()).sqrt().min(MAX_REFINEMENT)
            } else {
                return Some(counts);
            };
            tile_count = ((tile_count as f32 * refinement) as u32 + 1).min(MAX_TILES);
        }
    }

    #[inline]
    fn to_part_sum(&self, slot: usize, counts: &SampleCounts) -> PartSum {
        let (solid, sides) = self.caster.get_piece(slot);
        let shell_area = self.caster.compute_shell_area(slot);
        let outline_area = shell_area.map_or_else(|| compute_outline_area(solid, sides), f64::from);
        let (anchor, sample_area) =
            ([solid.centre[0], solid.centre[1]], outline_area / f64::from(counts.inside));
        PartSum([0, 1].map(|side| {
            SideSum::from_rays(
                counts.exposed[side].into(),
                &counts.moments[side],
                anchor,
                sample_area,
            )
        }))
    }
}
