//! Whether pipes that never repeat exactly only fluctuate, or are still filling or draining.
//!
//! An average holds the pipes' own state as it is. So each word of that state is sampled in a
//! window's first and last block, and one whose two ranges do not meet is drifting.

use super::statistics::BLOCKS;
use super::tuning::PIPE_SAMPLES;
use crate::pipes::Pipes;
use crate::storage::finalize_hash;
use bumpalo::Bump;
use bytemuck::{cast_slice, cast_slice_mut};

/// Flags: a sample of the last block was no higher than the first block's range, or no lower.
const NOT_ABOVE: u8 = 1;
const NOT_BELOW: u8 = 2;

pub(super) struct PipeDrift<'a> {
    /// By word.
    first_ranges: &'a mut [[i32; 2]],
    flags: &'a mut [u8],
}

impl<'a> PipeDrift<'a> {
    /// Its size, per byte of the pipes' rollback state, rounded up.
    pub(super) const BYTES_PER_BYTE: usize = 3;

    /// Without `pipes` it has no words and never drifts.
    pub(super) fn new(pipes: Option<&mut Pipes>, scratch: &'a Bump) -> Self {
        let mut word_count = 0;
        if let Some(pipes) = pipes {
            pipes.visit_rollback_state(|bytes| word_count += bytes.len() / size_of::<i32>());
        }
        Self {
            first_ranges: scratch.alloc_slice_fill_default(word_count),
            flags: scratch.alloc_slice_fill_default(word_count),
        }
    }

    /// Ticks from the start of a block to its sample `index`. They are uneven, so that no period
    /// can put all of them at one phase.
    pub(super) fn get_sample_offset(index: u64, block: usize, block_ticks: u64) -> u64 {
        let spacing = block_ticks / PIPE_SAMPLES;
        index * spacing + finalize_hash(index + PIPE_SAMPLES * block as u64 + 1) % spacing.max(1)
    }

    /// How many samples a block takes.
    pub(super) fn count_samples(&self, block: usize) -> u64 {
        let is_sampled = !self.flags.is_empty() && (block == 0 || block == BLOCKS - 1);
        if is_sampled { PIPE_SAMPLES } else { 0 }
    }

    pub(super) fn restart(&mut self) {
        self.first_ranges.fill([i32::MAX, i32::MIN]);
        self.flags.fill(0);
    }

    pub(super) fn add_sample(&mut self, pipes: &mut Pipes, block: usize) {
        let mut entries = self.first_ranges.iter_mut().zip(&mut *self.flags);
        pipes.visit_rollback_state(|bytes| {
            for (&word, ([low, high], flags)) in
                cast_slice::<_, [u8; 4]>(bytes).iter().zip(&mut entries)
            {
                let value = i32::from_ne_bytes(word);
                if block == 0 {
                    (*low, *high) = (value.min(*low), value.max(*high));
                } else {
                    *flags |= (u8::from(value <= *high) * NOT_ABOVE)
                        | (u8::from(value >= *low) * NOT_BELOW);
                }
            }
        });
    }

    pub(super) fn is_drifting(&self) -> bool {
        self.flags.iter().any(|&flags| flags != NOT_ABOVE | NOT_BELOW)
    }

    pub(super) fn visit_state(&mut self, visit: &mut impl FnMut(&mut [u8])) {
        visit(cast_slice_mut(self.first_ranges));
        visit(self.flags);
    }
}
