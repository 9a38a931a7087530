//! Callbacks of ours, on commands that no sync may come for.
//!
//! Intel's driver starts a thread for a callback on an unfinished command. At exit it frees what that thread uses, and
//! does not stop it first. The program may have set no callback, so the exit waits while the thread works on one of ours.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use super::Handle;
use super::completion::release;
use super::constants::CL_COMPLETE;
use super::entry_points::clSetEventCallback;
use super::quirks::Quirks;
use crate::intercept::driver::Driver;
use crate::intercept::scope::CallScope;
use crate::sys::syscall::uncancelled;
use crate::sys::thread;
use crate::transport::writer::Thread;

/// A callback may be behind a user event that is never set.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// A thread that sleeps for less may only be waiting for a lock.
const SETTLING: Duration = Duration::from_millis(2);

/// The thread of a driver that [does not stop it](Quirks::unloads_under_callbacks). The flags are `Relaxed`: a program
/// that exits while it submits work is racing with the driver anyway.
#[derive(Default)]
pub struct CallbackThread {
    is_used: AtomicBool,
    is_exiting: AtomicBool,
    /// Our callbacks that have yet to return.
    expected: AtomicUsize,
    /// Zero until it has made one.
    id: AtomicU32,
}

impl CallbackThread {
    /// Waits until it is idle, and gives it no more work. It goes on working on an event after the callback.
    pub fn quiesce(&self) {
        self.is_exiting.store(true, Relaxed);
        // Acquire: whoever finds no callback left also finds the id.
        let is_busy = || {
            let (expected, id) = (self.expected.load(Acquire), self.id.load(Relaxed));
            id != thread::tid() && (expected != 0 || thread::is_awake(id))
        };
        let (since, mut last_busy) = (Instant::now(), Instant::now());
        while self.is_used.load(Relaxed) && last_busy.elapsed() < SETTLING && since.elapsed() < EXIT_TIMEOUT {
            uncancelled(|| std::thread::sleep(Duration::from_micros(100)));
            if is_busy() {
                last_busy = Instant::now();
            }
        }
    }
}

struct Callback<F> {
    driver: &'static Driver,
    thread: Option<&'static CallbackThread>,
    work: F,
}

/// Does `work` when the command of `event` has ended, and tells it whether the command succeeded. It takes over a
/// reference to the event. To set a callback is to ask about the event, which may wait on some drivers.
pub fn when_ended<F: FnOnce(&CallScope, bool)>(scope: &CallScope, event: Handle, quirks: Quirks, work: F) {
    let thread = quirks.unloads_under_callbacks.then(|| &scope.process().opencl().callback_thread);
    if let Some(thread) = thread {
        if thread.is_exiting.load(Relaxed) {
            return release(scope, event);
        }
        thread.is_used.store(true, Relaxed);
        thread.expected.fetch_add(1, Relaxed);
    }
    let callback = Box::into_raw(Box::new(Callback { driver: scope.driver, thread, work }));
    let args = clSetEventCallback {
        event,
        command_exec_callback_type: CL_COMPLETE,
        pfn_notify: ended::<F> as *const () as usize,
        user_data: callback.cast(),
    };
    // SAFETY: our reference keeps the event alive. The callback has the right signature, and takes the box if the driver
    // takes the callback.
    unsafe {
        if scope.own_call(args).is_none() {
            Box::from_raw(callback).thread.inspect(|thread| _ = thread.expected.fetch_sub(1, Release));
        }
    }
    release(scope, event);
}

extern "C" fn ended<F: FnOnce(&CallScope, bool)>(_: Handle, status: i32, callback: Box<Callback<F>>) {
    let Callback { driver, thread, work } = *callback;
    // The driver may also call back from inside one of the program's calls.
    if let Some(thread) = thread.filter(|_| !Thread::current().inside.get()) {
        thread.id.store(thread::tid(), Relaxed);
    }
    if let Some(scope) = CallScope::internal(driver) {
        scope.guarded(|| work(&scope, status == CL_COMPLETE));
    }
    thread.inspect(|thread| _ = thread.expected.fetch_sub(1, Release));
}
