//! Memory that lasts for one compile or one cast.

use bumpalo::Bump;

/// A bump allocator that merges its chunks on reset, so that repeated work allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch(Bump);

impl Scratch {
    /// Frees its contents, and returns the allocator.
    pub(crate) fn reset(&mut self) -> &Bump {
        self.reserve(self.0.allocated_bytes());
        &self.0
    }

    /// Frees its contents, and ensures that `bytes` fit.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.0.reset();
        if self.0.allocated_bytes() < bytes {
            self.0 = Bump::with_capacity(bytes);
        }
    }
}
