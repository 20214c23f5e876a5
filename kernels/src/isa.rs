//! Choosing the instruction set at run time.

use fearless_simd::Level;
use std::cell::Cell;

thread_local!(static OVERRIDE: Cell<Option<Isa>> = const { Cell::new(None) });

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Level);

impl Isa {
    /// The best one, unless [`Isa::scope`] has chosen another on this thread.
    pub fn current() -> Self {
        OVERRIDE.get().unwrap_or_else(|| Self(Level::new()))
    }

    /// Every one that the kernels can use here, with its name, the best first.
    pub fn available() -> impl Iterator<Item = (&'static str, Self)> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("SSE2", best.as_sse2().map(Level::Sse2)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("native", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?))))
    }

    /// Runs `operation` with this as the calling thread's instruction set, for tests and benchmarks.
    pub fn scope<T>(self, operation: impl FnOnce() -> T) -> T {
        let previous = OVERRIDE.replace(Some(self));
        let result = operation();
        OVERRIDE.set(previous);
        result
    }
}
