//! Finds a moment at which no thread is in a call that may give the device work.
//!
//! CUPTI crashes, or makes records with no times, if a kind of record is switched on or off during such a call. A call may
//! block for long, even until this thread has gone on, so the wait for that moment is short and may fail.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

use xpuprof_wire::clock::monotonic_ns;

use crate::sys::syscall::uncancelled;

const STOPPING: u32 = 1 << 31;
/// By [`Urgency`], how long to wait for other threads' calls.
const PATIENCE_NS: [u64; 2] = [200_000, 20_000_000];
/// After a wait in vain there is none for this many times as long.
const BACKOFF: u64 = 100;
/// A call goes ahead after this long. The thread that has stopped it may be running a signal's handler, which waits for it.
const LONGEST_STOP_NS: u64 = 2_000_000_000;
/// A longer wait than this sleeps.
const SPIN_NS: u64 = 50_000;

#[derive(Clone, Copy, Default)]
pub enum Urgency {
    /// An estimate can stand for what a failure loses.
    #[default]
    Routine,
    Urgent,
}

#[derive(Default)]
pub struct Safepoint {
    /// [`STOPPING`], and the number of threads in such calls. Acquire and Release, as for a readers-writer lock.
    state: AtomicU32,
    /// By [`Urgency`], on the monotonic clock. Relaxed: it only limits waiting.
    next_wait_ns: [AtomicU64; 2],
}

thread_local! {
    /// The thread is counted in the state.
    static IS_IN_A_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Keeps calls from beginning, until it is dropped.
pub struct Stopped<'a>(&'a Safepoint);

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        self.0.state.fetch_and(!STOPPING, Release);
    }
}

#[cold]
fn wait_until(is_done: impl Fn(u64) -> bool) {
    let started = monotonic_ns();
    for waited_ns in std::iter::repeat_with(|| monotonic_ns() - started).take_while(|&ns| !is_done(ns)) {
        match waited_ns {
            ..SPIN_NS => std::thread::yield_now(),
            _ => uncancelled(|| std::thread::sleep(Duration::from_nanos(SPIN_NS))),
        }
    }
}

impl Safepoint {
    /// Comes just before such a call. Records are not switched from here to [`Self::leave`].
    #[inline]
    pub fn enter(&self) {
        let try_to_enter = |is_overdue: bool| {
            let add = |state| (state & STOPPING == 0 || is_overdue).then_some(state + 1);
            self.state.fetch_update(Acquire, Relaxed, add).is_ok()
        };
        if !try_to_enter(false) {
            wait_until(|waited_ns| try_to_enter(waited_ns >= LONGEST_STOP_NS));
        }
        IS_IN_A_CALL.set(true);
    }

    /// Does nothing if the thread has not entered.
    #[inline]
    pub fn leave(&self) {
        if IS_IN_A_CALL.replace(false) {
            self.state.fetch_sub(1, Release);
        }
    }

    /// `None` if some call goes on for too long, or another thread has stopped them.
    #[cold]
    pub fn stop(&self, urgency: Urgency) -> Option<Stopped<'_>> {
        let stopped = (self.state.fetch_or(STOPPING, Acquire) & STOPPING == 0).then(|| Stopped(self))?;
        let is_quiet = || self.state.load(Acquire) == STOPPING;
        let (next_wait_ns, patience_ns) =
            (&self.next_wait_ns[urgency as usize], PATIENCE_NS[urgency as usize]);
        if !is_quiet() && monotonic_ns() >= next_wait_ns.load(Relaxed) {
            wait_until(|waited_ns| is_quiet() || waited_ns >= patience_ns);
            if !is_quiet() {
                next_wait_ns.store(monotonic_ns() + BACKOFF * patience_ns, Relaxed);
            }
        }
        is_quiet().then_some(stopped)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn calls_cannot_be_stopped_while_one_lasts_and_go_on_after_the_attempt() {
        let (safepoint, barrier) = (Safepoint::default(), Barrier::new(2));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                safepoint.enter();
                barrier.wait();
                barrier.wait();
                safepoint.leave();
            });
            barrier.wait();
            let has_stopped = safepoint.stop(Urgency::Routine).is_some();
            safepoint.enter();
            safepoint.leave();
            barrier.wait();
            assert!(!has_stopped);
        });
        safepoint.leave();
        let stopped = safepoint.stop(Urgency::Routine);
        assert!(stopped.is_some() && safepoint.stop(Urgency::Urgent).is_none());
    }
}
