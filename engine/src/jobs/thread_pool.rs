//! The engine's own threads.
//!
//! Entering a rayon pool from outside allocates now and then. So one of its threads stays resident,
//! and the caller lends it the state of a job by swapping that with an empty one.

use super::{Executor, lock};
use crate::error::{Error, Result};
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

type Job<T> = fn(&mut T) -> Result<()>;

enum JobState<T> {
    Starting,
    Idle,
    Run(Job<T>),
    Done(std::thread::Result<Result<()>>),
    Quit,
}

struct JobChannel<T> {
    job_slot: Mutex<(JobState<T>, T)>,
    condvar: Condvar,
}

impl<T> JobChannel<T> {
    fn wait_until(&self, ready: impl Fn(&JobState<T>) -> bool) -> MutexGuard<'_, (JobState<T>, T)> {
        let waited = self.condvar.wait_while(lock(&self.job_slot), |job_slot| !ready(&job_slot.0));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn run_jobs(&self) {
        lock(&self.job_slot).0 = JobState::Idle;
        loop {
            self.condvar.notify_all();
            let mut job_slot =
                self.wait_until(|state| matches!(state, JobState::Run(_) | JobState::Quit));
            let JobState::Run(job) = job_slot.0 else { return };
            job_slot.0 = JobState::Done(catch_unwind(AssertUnwindSafe(|| job(&mut job_slot.1))));
        }
    }
}

/// Waits for threads to end, so that none outlives its world: a host may unload the library next.
#[derive(Default)]
struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // A job's panic has been passed to its caller already.
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

pub(crate) struct ThreadPool<T> {
    channel: Arc<JobChannel<T>>,
    // Fields drop in order: the pool tells its threads to end, and then they are joined.
    _pool: rayon::ThreadPool,
    _threads: JoinOnDrop,
}

impl<T: Default + Send + 'static> ThreadPool<T> {
    pub(crate) fn start(count: usize) -> Result<Self> {
        let mut threads = JoinOnDrop::default();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|worker| {
                let builder =
                    std::thread::Builder::new().name(format!("ullage-{}", worker.index()));
                threads.0.push(builder.spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|_| Error::Invalid("the system would not start that many threads"))?;
        // A thread allocates when it first looks for work, so have each do that now.
        pool.broadcast(|_| rayon::yield_now());
        let job_slot = Mutex::new((JobState::Starting, T::default()));
        let channel = Arc::new(JobChannel { job_slot, condvar: Condvar::new() });
        let resident = Arc::clone(&channel);
        pool.spawn(move || resident.run_jobs());
        drop(channel.wait_until(|state| matches!(state, JobState::Idle)));
        Ok(Self { channel, _pool: pool, _threads: threads })
    }

    pub(crate) fn run(&self, value: &mut T, job: Job<T>) -> Result<()> {
        let mut job_slot = lock(&self.channel.job_slot);
        std::mem::swap(value, &mut job_slot.1);
        job_slot.0 = JobState::Run(job);
        drop(job_slot);
        self.channel.condvar.notify_all();
        let mut job_slot = self.channel.wait_until(|state| matches!(state, JobState::Done(_)));
        std::mem::swap(value, &mut job_slot.1);
        match std::mem::replace(&mut job_slot.0, JobState::Idle) {
            JobState::Done(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
            _ => unreachable!("the wait ends only when the job is done"),
        }
    }
}

impl<T> Drop for ThreadPool<T> {
    fn drop(&mut self) {
        lock(&self.channel.job_slot).0 = JobState::Quit;
        self.channel.condvar.notify_all();
    }
}

/// Runs jobs on the pool that the calling thread belongs to. Outside one it runs none, which leaves
/// them all to the caller.
pub(crate) struct PoolExecutor;

impl Executor for PoolExecutor {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        if rayon::current_thread_index().is_some() {
            (0..count).into_par_iter().with_max_len(1).for_each(job);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering};

    static EXIT_COUNT: AtomicUsize = AtomicUsize::new(0);

    struct CountOnExit;

    impl Drop for CountOnExit {
        fn drop(&mut self) {
            // Long enough that a drop which does not join returns first.
            std::thread::sleep(std::time::Duration::from_millis(50));
            EXIT_COUNT.fetch_add(1, Ordering::SeqCst);
        }
    }

    thread_local!(static EXIT_GUARD: CountOnExit = const { CountOnExit });

    #[test]
    fn drop_waits_for_every_thread_to_exit() -> Result<()> {
        let pool = ThreadPool::<()>::start(3)?;
        pool.run(&mut (), |()| {
            rayon::broadcast(|_| EXIT_GUARD.with(|_| ()));
            Ok(())
        })?;
        drop(pool);
        assert_eq!(EXIT_COUNT.load(Ordering::SeqCst), 3);
        Ok(())
    }
}
