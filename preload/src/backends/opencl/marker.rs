//! Markers of ours, for a queue whose commands no sync may come for. When one ends the driver calls back, and all that
//! was ahead of it is collected. That costs too much to do often.
//!
//! To set a callback asks about its event. A new marker is neither running nor ahead of other commands, so the
//! question does not wait for them.

use std::ptr::null;

use xpuprof_wire::clock::Ticks;

use super::Handle;
use super::callback_thread::CallbackThread;
use super::completion::{Waited, collect, release};
use super::constants::*;
use super::entry_points::{clEnqueueMarker, clEnqueueMarkerWithWaitList, clSetEventCallback};
use super::queue::Queue;
use super::sync::collect_after_sync;
use crate::intercept::driver::Driver;
use crate::intercept::scope::CallScope;
use crate::sys::thread;
use crate::transport::writer::Thread;

/// Where we may not ask whether commands have ended, a marker is sent after them once this many are pending.
const BACKLOG: usize = 2048;

/// Collects in an enqueue, when many commands have had no sync.
pub fn collect_backlog(scope: &CallScope, handle: Handle, queue: &'static Queue) {
    let left = collect(scope, queue, Waited::Nothing);
    if queue.queries_wait()
        && left >= Some(BACKLOG)
        && let Some(marker) = Marker::enqueue(scope, handle, queue)
    {
        marker.collect_when_ended(scope);
    }
}

#[must_use]
pub struct Marker {
    event: Handle,
    driver: &'static Driver,
    queue: &'static Queue,
    at: Ticks,
    thread: Option<&'static CallbackThread>,
}

impl Marker {
    /// Enqueues one on a queue that the program holds.
    pub fn enqueue(scope: &CallScope, command_queue: Handle, queue: &'static Queue) -> Option<Self> {
        let (at, mut event) = (scope.writer.clock.now_ordered(), Handle::NULL);
        let marker = clEnqueueMarkerWithWaitList {
            command_queue,
            num_events_in_wait_list: 0,
            event_wait_list: null(),
            event: &raw mut event,
        };
        // SAFETY: the program holds the queue until its call returns.
        unsafe {
            scope
                .own_call(marker)
                .or_else(|| scope.own_call(clEnqueueMarker { command_queue, event: marker.event }))?;
        }
        let is_unstopped = queue.details().quirks.unloads_under_callbacks;
        let thread = is_unstopped.then(|| &scope.process().opencl().callback_thread);
        Some(Self { event, driver: scope.driver, queue, at, thread })
    }

    pub fn discard(self, scope: &CallScope) {
        release(scope, self.event);
    }

    pub fn collect_when_ended(self, scope: &CallScope) {
        self.thread.inspect(|thread| thread.expect_callback());
        let (event, marker) = (self.event, Box::into_raw(Box::new(self)));
        let callback = clSetEventCallback {
            event,
            command_exec_callback_type: CL_COMPLETE,
            pfn_notify: ended as *const () as usize,
            user_data: marker.cast(),
        };
        // SAFETY: our reference keeps the event alive. The callback has the right signature, and takes the box if
        // the driver takes the callback.
        unsafe {
            if scope.own_call(callback).is_none() {
                Box::from_raw(marker).thread.inspect(|thread| thread.called_back(None));
            }
        }
        release(scope, event);
    }
}

extern "C" fn ended(_: Handle, status: i32, marker: Box<Marker>) {
    // The driver may also call back from inside a call, as it does for a marker that has ended.
    let thread_id = (!Thread::current().inside.get()).then(thread::tid);
    if let Some(scope) = CallScope::internal(marker.driver) {
        let all = Waited::Queue { at: marker.at, by: scope.writer.clock.now_ordered() };
        let waited = if status == CL_COMPLETE { all } else { Waited::Unknown };
        scope.guarded(|| collect_after_sync(&scope, marker.queue, waited));
    }
    marker.thread.inspect(|thread| thread.called_back(thread_id));
}
