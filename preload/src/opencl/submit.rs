//! What every enqueue has in common: it is given an event, and we keep a reference to that.

use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::record::{Action, Expect};

use super::Handle;
use super::queue::Queue;
use super::rows::clRetainEvent;
use super::sync::{self, Submitted, Waited};
use crate::row::Row;
use crate::scope::{Answer, Scope};

/// The arguments that enqueues share.
#[derive(Clone, Copy)]
pub struct Enqueue {
    pub queue: Handle,
    /// Where the program wants the event; null if it wants none.
    pub event: *mut Handle,
    pub has_wait_list: bool,
    pub blocking: bool,
}

/// Enqueues a command that the device works on. `with_event` gives the program's arguments with another
/// place for the event, and `action` describes the command once the driver has accepted it.
///
/// # Safety
/// As for [`Row::intercept`].
#[inline(always)]
pub unsafe fn command<R: Row>(
    scope: &Scope,
    enqueue: Enqueue,
    with_event: impl FnOnce(*mut Handle) -> R,
    action: impl FnOnce(R::Output) -> Action,
) -> R::Output {
    let queue = scope.contain(|| Queue::find(scope, enqueue.queue)).flatten();
    let expect = match queue {
        _ if scope.process().settings.host_only => Expect::HostOnly,
        Some(queue) if queue.is_profiled() => Expect::Completion,
        _ => Expect::NoStamps,
    };
    let timed = scope.capturing() && expect == Expect::Completion;
    let mut ours = Handle::NULL;
    let event = if timed && enqueue.event.is_null() { &raw mut ours } else { enqueue.event };
    // SAFETY: the caller's promise, and `event` is the program's or ours.
    let (output, mut answer) = unsafe { scope.forward(with_event(event)) };
    answer.waited = enqueue.blocking;
    scope.contain(|| {
        scope.record(answer);
        let Some(queue) = queue.filter(|_| answer.error == 0) else { return };
        // SAFETY: the driver has written the event, if it was given a place.
        let event = if timed { unsafe { *event } } else { Handle::NULL };
        let expect = if timed && event == Handle::NULL { Expect::NoStamps } else { expect };
        let id =
            scope.capturing().then(|| scope.submit(&answer, enqueue.queue.key(), expect, action(output)));
        follow(scope, queue, enqueue, event, id, &answer);
    });
    output
}

/// Enqueues a command that is no work, such as a barrier.
///
/// # Safety
/// As for [`Row::intercept`].
pub unsafe fn marker<R: Row>(scope: &Scope, enqueue: Enqueue, args: R) -> R::Output {
    let submitted = |_, answer| {
        let Some(queue) = Queue::known(scope, enqueue.queue) else { return };
        // Its event matters only as a way to wait for the commands before it.
        let stands_for_others = queue.is_in_order() && !queue.pending.is_empty();
        // SAFETY: the driver has written the event, if it was given a place.
        let event = unsafe { enqueue.event.as_ref() }.filter(|_| stands_for_others);
        follow(scope, queue, enqueue, event.copied().unwrap_or_default(), None, &answer);
    };
    // SAFETY: the caller's promise.
    unsafe { scope.call_then(args, submitted) }
}

/// Keeps `event`, unless it is null, and collects if it is time to.
fn follow(scope: &Scope, queue: &Queue, enqueue: Enqueue, event: Handle, id: Option<u64>, answer: &Answer) {
    if enqueue.has_wait_list {
        // Relaxed: see its load.
        queue.has_waited.store(true, Relaxed);
    }
    let mut many = false;
    if event != Handle::NULL {
        if !enqueue.event.is_null() {
            // SAFETY: the event is the program's, which cannot release it before this call returns.
            unsafe { scope.ask(clRetainEvent { event }) };
        }
        sync::collect_at_exit();
        many = queue.pending.push(Submitted { event, id, begin: answer.begin, end: answer.end });
    }
    // A blocking write may return once the data is copied, with the command yet to run. So it is asked.
    if enqueue.blocking {
        sync::collect_after_sync(scope, queue, Waited::Events(&[], answer));
    } else if many {
        sync::collect_finished(scope, queue);
    }
}
