//! Collects commands that no sync may come for: a long backlog, and what a released queue leaves behind. Our events
//! would otherwise pile up, or keep the queue and its context alive.

use std::ptr::null;

use super::Handle;
use super::completion::{Waited, collect};
use super::entry_points::{clEnqueueMarker, clEnqueueMarkerWithWaitList, clRetainEvent};
use super::own_callback::when_ended;
use super::queue::Queue;
use super::sync::collect_after_sync;
use crate::intercept::scope::CallScope;

/// Where we may not ask whether commands have ended, a marker is sent after them once this many are pending.
const MARKER_BACKLOG: usize = 2048;

/// Collects in an enqueue, when many commands have had no sync.
pub fn collect_backlog(scope: &CallScope, handle: Handle, queue: &'static Queue) {
    let left = collect(scope, queue, Waited::Nothing);
    if queue.queries_wait() && left >= Some(MARKER_BACKLOG) {
        collect_at_marker(scope, handle, queue);
    }
}

/// Before the program's last release of a queue. Returns whether [`collect_after_release`] is to follow.
///
/// A release that waits must not be given a marker: it would wait for that too, behind the work of other queues.
pub fn collect_before_release(scope: &CallScope, handle: Handle, queue: &'static Queue) -> bool {
    collect(scope, queue, Waited::Nothing);
    let (is_busy, release_waits) = (!queue.pending.is_empty(), queue.details().quirks.release_waits);
    if is_busy && !release_waits {
        collect_at_marker(scope, handle, queue);
    }
    is_busy && release_waits
}

/// The release has not waited if a user event held up the queue's last enqueue. This then runs again when the newest
/// command has ended.
pub fn collect_after_release(scope: &CallScope, queue: &'static Queue) {
    if queue.is_released() {
        collect_after_sync(scope, queue, Waited::Released);
    }
    let newest = queue.pending.read(true, |pending| {
        let event = pending.back().filter(|_| queue.is_released())?.event;
        // SAFETY: the pending command keeps the event alive.
        unsafe { scope.own_call(clRetainEvent { event }) }.map(|_| event)
    });
    if let Some(event) = newest.flatten() {
        when_ended(scope, event, queue.details().quirks, move |scope, _| collect_after_release(scope, queue));
    }
}

/// Has the driver call back when all that is now in the queue has ended. That costs too much to do often.
///
/// The callback is on a marker of ours. A new marker is neither running nor ahead of other commands, so to ask about it
/// does not wait for them.
fn collect_at_marker(scope: &CallScope, command_queue: Handle, queue: &'static Queue) {
    let (at, mut event) = (scope.writer.clock.now_ordered(), Handle::NULL);
    let marker = clEnqueueMarkerWithWaitList {
        command_queue,
        num_events_in_wait_list: 0,
        event_wait_list: null(),
        event: &raw mut event,
    };
    // SAFETY: the program holds the queue until its call returns.
    let sent = unsafe {
        scope
            .own_call(marker)
            .or_else(|| scope.own_call(clEnqueueMarker { command_queue, event: marker.event }))
    };
    if sent.is_some() {
        when_ended(scope, event, queue.details().quirks, move |scope, has_succeeded| {
            let all = Waited::Queue { at, by: scope.writer.clock.now_ordered() };
            collect_after_sync(scope, queue, if has_succeeded { all } else { Waited::Unknown });
        });
    }
}
