//! The thread that Intel's driver starts for a callback on an unfinished command.
//!
//! At exit the driver frees what that thread uses, and does not stop it first. The program may have set no callback,
//! so the exit must not go on while the thread is working on one of ours.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use crate::sys::syscall::uncancelled;
use crate::sys::thread;

/// A callback may be behind a user event that is never set.
const TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct CallbackThread {
    /// Our callbacks that have yet to return.
    expected: AtomicUsize,
    /// Zero until it has made one.
    id: AtomicU32,
}

impl CallbackThread {
    pub fn expect_callback(&self) {
        self.expected.fetch_add(1, Relaxed);
    }

    /// `id` is the thread's, if it was this thread that made the callback.
    pub fn called_back(&self, id: Option<u32>) {
        if let Some(id) = id {
            self.id.store(id, Relaxed);
        }
        // Release: whoever finds no callback left also finds the id.
        self.expected.fetch_sub(1, Release);
    }

    /// The thread goes on working on an event after its callback. Only its falling asleep shows that it has finished.
    pub fn wait_until_idle(&self) {
        let is_busy = || match (self.expected.load(Acquire), self.id.load(Relaxed)) {
            (0, 0) => false,
            (0, id) => thread::is_awake(id),
            _ => true,
        };
        let since = Instant::now();
        while is_busy() && since.elapsed() < TIMEOUT {
            uncancelled(|| std::thread::sleep(Duration::from_micros(100)));
        }
    }
}
