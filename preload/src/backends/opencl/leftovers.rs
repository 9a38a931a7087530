//! The commands that are still pending at the program's last release of their queue. Our events may keep the queue and
//! its context alive, and no sync is coming.
//!
//! Where the release itself waits for them, it is their sync. Otherwise a [`Marker`] is sent after them. One must not be
//! sent needlessly: the release would wait for that too, behind the work of other queues.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::clock::Ticks;

use super::Handle;
use super::completion::{Waited, collect};
use super::entry_points::{clCreateUserEvent, clSetUserEventStatus};
use super::marker::Marker;
use super::queue::Queue;
use super::sync::collect_after_sync;
use crate::intercept::scope::CallScope;

/// How many user events the program has made and not set. No release waits for a queue that one holds up. Relaxed: the
/// program orders an event's creation before the commands that wait for it.
#[derive(Default)]
pub struct UnsetEvents(AtomicUsize);

#[must_use]
pub enum Leftovers {
    /// The release will wait for all that was in the queue at this time.
    Awaited(&'static Queue, Ticks),
    Marked(&'static Queue, Marker),
}

impl Leftovers {
    /// Collects what has ended, before the release. `None` if nothing more can be done.
    pub fn of(scope: &CallScope, handle: Handle, queue: &'static Queue) -> Option<Self> {
        collect(scope, queue, Waited::Nothing);
        if queue.pending.is_empty() {
            None
        } else if queue.details().quirks.release_waits
            && scope.process().opencl().unset_events.0.load(Relaxed) == 0
        {
            Some(Self::Awaited(queue, scope.writer.clock.now_ordered()))
        } else {
            Some(Self::Marked(queue, Marker::enqueue(scope, handle, queue)?))
        }
    }

    /// After the release. If that has waited after all, a callback that is set only now needs no thread of the driver's.
    pub fn collect(self, scope: &CallScope) {
        match self {
            Self::Awaited(queue, at) => {
                collect_after_sync(scope, queue, Waited::Queue { at, by: scope.writer.clock.now_ordered() })
            }
            Self::Marked(queue, marker) => match collect(scope, queue, Waited::Nothing) {
                Some(0) => marker.discard(scope),
                _ => marker.collect_when_ended(scope),
            },
        }
    }
}

impl clCreateUserEvent {
    pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
        let unset = &scope.process().opencl().unset_events.0;
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, |_, _| _ = unset.fetch_add(1, Relaxed)) }
    }
}

impl clSetUserEventStatus {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let unset = &scope.process().opencl().unset_events.0;
        // SAFETY: the program's arguments.
        unsafe {
            scope.call_then(self, |_, _| {
                _ = unset.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1))
            })
        }
    }
}
