//! Choosing the threads that share a simulation's work, and entering them.

use super::Simulation;
use crate::error::Result;
use crate::jobs::{Executor, check_thread_count};

impl Simulation {
    pub(crate) fn set_executor(&mut self, jobs: usize, executor: Box<dyn Executor>) -> Result<()> {
        check_thread_count(jobs)?;
        self.set_threads(1)?;
        self.workers.replace(jobs, Some(executor));
        Ok(())
    }

    pub(crate) fn set_threads(&mut self, count: usize) -> Result<()> {
        check_thread_count(count)?;
        #[cfg(feature = "rayon")]
        {
            use crate::jobs::{PoolExecutor, ThreadPool};
            self.thread_pool = (count > 1).then(|| ThreadPool::start(count)).transpose()?;
            self.workers.replace(count, (count > 1).then(|| Box::new(PoolExecutor) as _));
        }
        #[cfg(not(feature = "rayon"))]
        {
            let message = "more than one thread needs the engine's rayon feature";
            crate::error::require(count == 1, message)?;
            self.workers.replace(1, None);
        }
        Ok(())
    }

    /// Runs `job` where `Workers::for_each` can use the other threads without allocating. Its
    /// arguments and results go through the simulation's fields. Waking the threads takes about
    /// 100 µs, so small work should not come here.
    pub(crate) fn run_with_workers(&mut self, job: fn(&mut Self) -> Result<()>) -> Result<()> {
        #[cfg(feature = "rayon")]
        if let Some(pool) = self.thread_pool.take() {
            let result = pool.run(self, job);
            self.thread_pool = Some(pool);
            return result;
        }
        job(self)
    }
}
