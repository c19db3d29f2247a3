//! Holds a target to a worker's memory. libFuzzer's own limit on allocations works only under a sanitizer.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static HELD: AtomicUsize = AtomicUsize::new(0);
static CEILING: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Runs `work`, and aborts if it comes to hold more than the default limit.
pub(crate) fn limited(work: impl FnOnce()) {
    CEILING.store(HELD.load(Relaxed) + sieva_core::Limits::default().memory as usize, Relaxed);
    work();
    CEILING.store(usize::MAX, Relaxed);
}

fn take(bytes: usize) {
    if HELD.fetch_add(bytes, Relaxed).saturating_add(bytes) > CEILING.load(Relaxed) {
        // The report allocates too.
        CEILING.store(usize::MAX, Relaxed);
        eprintln!("{bytes} more bytes pass the memory limit\n{}", std::backtrace::Backtrace::force_capture());
        std::process::abort();
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` with its arguments unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        HELD.fetch_sub(layout.size(), Relaxed);
        take(size);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}
