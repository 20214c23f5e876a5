//! An allocator that counts, to show that an operation allocates nothing.
//!
//! A program opts in with `#[global_allocator] static A: CountingAllocator = CountingAllocator;`.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

static PROCESS_COUNT: AtomicU64 = AtomicU64::new(0);
thread_local!(static THREAD_COUNT: Cell<u64> = const { Cell::new(0) });

/// The system allocator, with each allocation and reallocation counted.
pub struct CountingAllocator;

fn record_allocation() {
    PROCESS_COUNT.fetch_add(1, Ordering::Relaxed);
    THREAD_COUNT.set(THREAD_COUNT.get() + 1);
}

// SAFETY: every call goes to `System` with its arguments unchanged. Counting neither allocates nor
// unwinds: the thread-local is constant-initialised and has no destructor.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_allocation();
        // SAFETY: the caller upholds `alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record_allocation();
        // SAFETY: the caller upholds `alloc_zeroed`'s contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record_allocation();
        // SAFETY: the caller upholds `realloc`'s contract, and `block` came from `System`.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds `dealloc`'s contract, and `block` came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Counts the allocations of `operation` on the calling thread. Other threads may run meanwhile.
pub fn count_allocations(operation: impl FnOnce()) -> u64 {
    let before = THREAD_COUNT.get();
    operation();
    THREAD_COUNT.get() - before
}

/// How many times any thread of the process has allocated so far.
pub fn get_allocation_count() -> u64 {
    PROCESS_COUNT.load(Ordering::Relaxed)
}

/// How many times any thread of the process allocates while `operation` runs.
pub fn count_allocations_on_all_threads(operation: impl FnOnce()) -> u64 {
    let before = PROCESS_COUNT.load(Ordering::SeqCst);
    operation();
    PROCESS_COUNT.load(Ordering::SeqCst) - before
}
