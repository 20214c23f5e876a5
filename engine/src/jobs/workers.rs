//! A queue of work items, shared between an executor's jobs.

use crate::error::{Result, check_limit, require};
use crate::storage::Scratch;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The most threads or jobs that one world's work is split into.
pub const MAX_THREADS: usize = 256;

/// Nanoseconds of work below which waking other threads costs more than it saves.
pub(crate) const MIN_PARALLEL_NANOSECONDS: usize = 300_000;

/// A host's job system, for [`World::set_executor`](crate::World::set_executor).
pub trait Executor: Send + Sync {
    /// Calls `job(0)` to `job(count - 1)`, in any order and on any threads, and returns when all of
    /// those calls have returned. The jobs share one queue of work and never wait for each other.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Who runs the jobs, and each job's scratch memory.
pub(crate) struct Workers {
    executor: Option<Box<dyn Executor>>,
    scratch: Vec<Mutex<Scratch>>,
    scratch_bytes: usize,
}

impl Default for Workers {
    fn default() -> Self {
        Self { executor: None, scratch: vec![Mutex::default()], scratch_bytes: 0 }
    }
}

impl Workers {
    pub(crate) fn count(&self) -> usize {
        self.scratch.len()
    }

    /// Makes sure that every job can take `bytes` of scratch without allocating.
    pub(crate) fn reserve_scratch(&mut self, bytes: usize) {
        if bytes > self.scratch_bytes {
            self.scratch_bytes = bytes;
            self.scratch.iter().for_each(|scratch| lock(scratch).reserve(bytes));
        }
    }

    /// The first job's scratch, for work on the calling thread.
    pub(crate) fn lock_scratch(&self) -> MutexGuard<'_, Scratch> {
        lock(&self.scratch[0])
    }

    /// Does `work` on every item, sharing them between the jobs. Call it inside
    /// `Simulation::run_with_workers`.
    pub(crate) fn for_each<I: Iterator + Send>(
        &self,
        items: I,
        work: impl Fn(I::Item, &mut Scratch) + Sync,
    ) {
        let queue = Mutex::new(items);
        let job = |index: usize| {
            let mut scratch = lock(&self.scratch[index % self.count()]);
            loop {
                let Some(item) = lock(&queue).next() else { break };
                work(item, &mut scratch);
            }
        };
        if let Some(executor) = &self.executor {
            executor.run(self.count(), &job);
        }
        // Whatever a host's executor left undone is done here.
        job(0);
    }

    pub(crate) fn replace(&mut self, jobs: usize, executor: Option<Box<dyn Executor>>) {
        self.executor = executor;
        self.scratch.resize_with(jobs, Mutex::default);
        let bytes = std::mem::take(&mut self.scratch_bytes);
        self.reserve_scratch(bytes);
    }
}

pub(crate) fn check_thread_count(count: usize) -> Result<()> {
    require(count > 0, "the number of threads must be at least 1")?;
    check_limit("threads", count, MAX_THREADS)
}
