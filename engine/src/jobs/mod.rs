//! Sharing work between threads: the engine's own, or a host's.

#[cfg(feature = "rayon")]
mod thread_pool;
mod workers;

#[cfg(feature = "rayon")]
pub(crate) use thread_pool::{PoolExecutor, ThreadPool};
pub use workers::{Executor, MAX_THREADS};
pub(crate) use workers::{MIN_PARALLEL_NANOSECONDS, Workers, check_thread_count, lock};
