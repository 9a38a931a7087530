//! The library's allocator, which never aborts the program and which no checker sees.
//!
//! The first allocation that fails stops tracing. It and those that follow are served from a reserve, so that the
//! work in hand can finish. One that the reserve cannot serve unwinds with [`OutOfMemory`], as a panic would, to the
//! `CallScope::guarded` or [`guarded`] that all work of ours runs in.
//!
//! Memory comes from `malloc`, but under a [checker](crate::sys::sanitizers) straight from the kernel: the checker
//! would take our blocks for the program's, and report them as leaked or raced for.

mod pool;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use self::pool::{Mapped, Reserve};
use super::errno::SavedErrno;
use super::sanitizers;
use super::sanitizers::SanitizerPause;

#[global_allocator]
static HEAP: Heap = Heap;

static PRIVATE: Mapped = Mapped::new();
static RESERVE: Reserve<{ 1 << 20 }> = Reserve::new();
/// For unwinding, and for telling of it. Nothing else may use this up.
static LAST_RESORT: Reserve<{ 384 << 10 }> = Reserve::new();

/// Where memory comes from. Relaxed, like every atomic here: each stands alone, and all threads choose alike.
static SOURCE: AtomicU8 = AtomicU8::new(UNCHOSEN);
const UNCHOSEN: u8 = 0;
const MALLOC: u8 = 1;
const KERNEL: u8 = 2;
/// For tests: `malloc`, until [`COUNTDOWN`] has run out. Then nothing, and not the reserve either.
const FAILING: u8 = 3;

static COUNTDOWN: AtomicU64 = AtomicU64::new(0);
/// The process in which an allocation has failed. A forked child starts afresh.
static FAILED_IN: AtomicU32 = AtomicU32::new(0);

/// Called when an allocation fails. It must not allocate or take a lock.
pub static ON_FAILURE: OnceLock<fn()> = OnceLock::new();

thread_local! {
    /// How many [`OutOfMemory`] the thread holds.
    static REFUSALS: Cell<u32> = const { Cell::new(0) };
}

/// What a failed allocation unwinds with. Until it is dropped, its thread can still make small allocations.
pub struct OutOfMemory(());

impl Drop for OutOfMemory {
    fn drop(&mut self) {
        REFUSALS.set(REFUSALS.get() - 1);
    }
}

#[cfg_attr(not(alloc_error_hook), expect(dead_code))]
fn unwind(_: Layout) {
    REFUSALS.set(REFUSALS.get() + 1);
    std::panic::resume_unwind(Box::new(OutOfMemory(())));
}

/// Does work of our own outside any call, keeping `errno`. `None` if it ran out of memory, or panicked.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let (_errno, _pause) = (SavedErrno::new(), SanitizerPause::begin());
    catch_unwind(AssertUnwindSafe(work)).ok()
}

pub fn has_failed() -> bool {
    FAILED_IN.load(Relaxed) == std::process::id()
}

/// For tests: lets `allocations` more succeed.
pub fn fail_after(allocations: u64) {
    if source() == MALLOC {
        COUNTDOWN.store(allocations, Relaxed);
        SOURCE.store(FAILING, Relaxed);
    }
}

#[inline(always)]
fn source() -> u8 {
    #[cold]
    fn choose() -> u8 {
        let source = if sanitizers::track_the_heap() { KERNEL } else { MALLOC };
        SOURCE.compare_exchange(UNCHOSEN, source, Relaxed, Relaxed).err().unwrap_or(source)
    }
    match SOURCE.load(Relaxed) {
        UNCHOSEN => choose(),
        source => source,
    }
}

#[cold]
fn from_reserve(layout: Layout) -> *mut u8 {
    // The only way to unwind from a failed allocation; see the build script.
    #[cfg(alloc_error_hook)]
    std::alloc::set_alloc_error_hook(unwind);
    FAILED_IN.store(std::process::id(), Relaxed);
    ON_FAILURE.get().inspect(|report| report());
    let block = if source() == FAILING { null_mut() } else { RESERVE.take(layout) };
    let is_unwinding = REFUSALS.get() != 0 || std::thread::panicking();
    if block.is_null() && is_unwinding { LAST_RESORT.take(layout) } else { block }
}

fn is_reserved(block: *mut u8) -> bool {
    RESERVE.holds(block) || LAST_RESORT.holds(block)
}

struct Heap;

// SAFETY: each block goes back to where it came from. The reserves know theirs by address, and `SOURCE` never changes
// between `malloc` and the kernel. Nothing here unwinds.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = match source() {
            KERNEL => PRIVATE.take(layout),
            FAILING if COUNTDOWN.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err() => {
                null_mut()
            }
            // SAFETY: the caller's promise.
            _ => unsafe { System.alloc(layout) },
        };
        if block.is_null() { from_reserve(layout) } else { block }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise that the block is ours, and has this layout.
        unsafe {
            match source() {
                _ if RESERVE.holds(block) => RESERVE.give_back(block, layout),
                _ if LAST_RESORT.holds(block) => LAST_RESORT.give_back(block, layout),
                KERNEL => PRIVATE.give_back(block, layout),
                _ => System.dealloc(block, layout),
            }
        }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, and a new block has the layout's size.
        unsafe {
            let zeroed = if source() == MALLOC { System.alloc_zeroed(layout) } else { null_mut() };
            let block = if zeroed.is_null() { self.alloc(layout) } else { return zeroed };
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise. The old block stays whole unless there is a new one.
        unsafe {
            let is_mallocs = source() == MALLOC && !is_reserved(old);
            let resized = if is_mallocs { System.realloc(old, layout, size) } else { null_mut() };
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            let block = if resized.is_null() { self.alloc(wanted) } else { return resized };
            if !block.is_null() {
                block.copy_from_nonoverlapping(old, size.min(layout.size()));
                self.dealloc(old, layout);
            }
            block
        }
    }
}
