//! Values that last as long as a thread does.
//!
//! A thread may make GPU calls up to its last instruction, after all of its destructors. So its value is freed by a
//! later thread, once the kernel says that it has gone. There is no lock, which a fork could leave held.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

use super::thread::tid;

const UNBORN: u32 = 0;
const CANCELLED: u32 = u32::MAX;
/// The fewest additions between two sweeps.
const BATCH: usize = 16;

pub struct ThreadOwnedList<T> {
    first: AtomicPtr<ThreadOwned<T>>,
    /// Relaxed: it only spaces the sweeps.
    until_sweep: AtomicUsize,
}

pub struct ThreadOwned<T> {
    value: T,
    tid: AtomicU32,
    /// Relaxed: only whoever has the value out of the list touches it, and `first` orders that.
    next: AtomicPtr<Self>,
}

impl<T> ThreadOwned<T> {
    /// Gives the value to the calling thread.
    pub fn begin(&self) -> &T {
        // Relaxed: the kernel orders the thread's end before the answer that it has gone.
        self.tid.store(tid(), Relaxed);
        &self.value
    }

    /// No thread will have it, and the caller is done with it.
    pub fn cancel(&self) {
        // Release: pairs with the load in `is_over`.
        self.tid.store(CANCELLED, Release);
    }

    fn is_over(&self) -> bool {
        match self.tid.load(Acquire) {
            UNBORN => false,
            CANCELLED => true,
            tid => {
                // SAFETY: signal 0 is not sent.
                let failed = unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), tid, 0) } != 0;
                failed && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
            }
        }
    }
}

impl<T: 'static> ThreadOwnedList<T> {
    pub const fn new() -> Self {
        Self { first: AtomicPtr::new(null_mut()), until_sweep: AtomicUsize::new(BATCH) }
    }

    /// The result lasts until it is cancelled, or the thread that begins it has ended.
    pub fn add(&self, value: T) -> &ThreadOwned<T> {
        if self.until_sweep.fetch_sub(1, Relaxed) == 0 {
            self.sweep();
        }
        let (tid, next) = (AtomicU32::new(UNBORN), AtomicPtr::default());
        let owned = Box::into_raw(Box::new(ThreadOwned { value, tid, next }));
        // SAFETY: it has just been made, and no sweep frees one that is unborn.
        unsafe {
            self.push(owned);
            &*owned
        }
    }

    /// For a forked child, whose one thread may still be using a value under its parent's tid.
    pub fn abandon(&self) {
        // Relaxed: there is one thread.
        self.first.store(null_mut(), Relaxed);
        self.until_sweep.store(BATCH, Relaxed);
    }

    /// # Safety
    /// It is a box's, and not in the list.
    unsafe fn push(&self, owned: *mut ThreadOwned<T>) {
        // Release: pairs with the swap in `sweep`.
        let _ = self.first.fetch_update(Release, Relaxed, |first| {
            // SAFETY: the caller's promise.
            unsafe { (*owned).next.store(first, Relaxed) };
            Some(owned)
        });
    }

    fn sweep(&self) {
        let _errno = crate::sys::errno::SavedErrno::new();
        let (mut rest, mut kept) = (self.first.swap(null_mut(), Acquire), 0);
        while !rest.is_null() {
            // SAFETY: the swap has given us the whole list. Nothing uses a value that is over.
            unsafe {
                let owned = rest;
                rest = (*owned).next.load(Relaxed);
                if (*owned).is_over() {
                    drop(Box::from_raw(owned));
                } else {
                    self.push(owned);
                    kept += 1;
                }
            }
        }
        self.until_sweep.store(BATCH.max(kept), Relaxed);
    }
}
