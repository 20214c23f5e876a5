//! Threads: the engine's own, or the host's job system.

use crate::prelude::*;
use crate::status::catch_errors;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

/// A host's job system. It calls `ullage_run_job(world, i)` for each `i` below `count`, in any order
/// and on any threads, and returns when those calls have. It must not throw or jump out.
pub type Executor =
    Option<unsafe extern "C" fn(context: *mut c_void, world: *const World, count: usize)>;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// The work that a world has handed to the host's job system.
#[derive(Default)]
pub(crate) struct JobState {
    /// The job and how many of it there are. Each call of it holds the lock for reading.
    active_job: RwLock<Option<(Job<'static>, usize)>>,
    panicked: AtomicBool,
}

impl JobState {
    fn set(&self, active_job: Option<(Job<'static>, usize)>) {
        *self.active_job.write().unwrap_or_else(PoisonError::into_inner) = active_job;
    }
}

struct HostExecutor {
    executor: unsafe extern "C" fn(*mut c_void, *const World, usize),
    context: *mut c_void,
    world: *const World,
    jobs: Arc<JobState>,
}

// SAFETY: the pointers are only handed back to the host, on the thread of the host's own call.
unsafe impl Send for HostExecutor {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostExecutor {}

impl engine::Executor for HostExecutor {
    fn run(&self, count: usize, job: Job) {
        // SAFETY: clearing `open` waits for the calls of `job` that are under way and refuses later
        // ones, so none outlives this borrow even if the host returns early. The executor cannot
        // unwind past that, and the host keeps it and its context valid while it is set.
        unsafe {
            self.jobs.set(Some((std::mem::transmute::<Job, Job<'static>>(job), count)));
            (self.executor)(self.context, self.world, count);
            self.jobs.set(None);
        }
        assert!(!self.jobs.panicked.load(Ordering::Relaxed), "a job panicked");
    }
}

/// Uses threads of the engine's own for large ticks and the exposure budget, in place of any
/// executor. 1, the default, keeps all work on the caller's. Results do not depend on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_threads(world: *mut World, threads: usize) -> Status {
    write_world(world, |engine_world| Ok(engine_world.set_threads(threads)?))
}

/// Has the host's job system run large ticks and the exposure budget, split into `jobs` jobs. The
/// executor is called on the thread of the call that has the work. Results do not depend on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_executor(
    world: *mut World,
    jobs: usize,
    executor: Executor,
    context: *mut c_void,
) -> Status {
    write_world(world, |engine_world| {
        let executor =
            executor.ok_or(FfiError::Other(Status::BadPointer, "the executor", "is null"))?;
        let host = HostExecutor {
            executor,
            context,
            world,
            jobs: borrow_pointer(world, "the world")?.jobs.clone(),
        };
        Ok(engine_world.set_executor(jobs, Box::new(host))?)
    })
}

/// Runs one of the jobs that an executor has been handed, on any thread. Jobs share one queue of
/// work and never wait for each other; what they leave undone, the calling thread does afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_run_job(world: *const World, index: usize) -> Status {
    catch_errors(|| {
        let jobs = &borrow_pointer(world, "the world")?.jobs;
        let active_job = jobs.active_job.try_read().ok();
        let Some((job, _)) = active_job
            .as_deref()
            .and_then(|active_job| active_job.filter(|active_job| index < active_job.1))
        else {
            return Err(engine::Error::Invalid("the world has no such job to run now").into());
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(index))).map_err(|panic| {
            jobs.panicked.store(true, Ordering::Relaxed);
            std::panic::resume_unwind(panic)
        })
    })
}
