//! What every enqueue has in common: it gets an event if the program gave it none, and we keep a reference to the
//! event until its device times are read.

use std::cell::Cell;
use std::sync::atomic::Ordering::Release;

use xpuprof_wire::record::{Action, Expect, Place};

use super::Handle;
use super::completion::{Submitted, Waited};
use super::entry_points::clRetainEvent;
use super::queue::Queue;
use super::{sync, timing_cost, unsynced};
use crate::features::sampling::Choice;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::{CallResult, CallScope};

/// The arguments that enqueues share.
#[derive(Clone, Copy)]
pub struct Enqueue {
    pub queue: Handle,
    /// Where the program wants the event; null if it wants none.
    pub event: *mut Handle,
    pub has_wait_list: bool,
    pub blocking: bool,
    pub choice: Choice,
}

/// Where a command's start is to be had.
pub enum Start<'a> {
    Own,
    /// From the end of a marker, whose event the call leaves here for us to keep.
    Opener(&'a Cell<Handle>),
    Unknown,
}

/// Enqueues a command that the device works on. `with_event` gives the program's arguments with another
/// place for the event, and `action` describes the command once the driver has accepted it.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
#[inline(always)]
pub unsafe fn command<R: EntryPoint>(
    scope: &CallScope,
    enqueue: Enqueue,
    start: Start,
    with_event: impl FnOnce(*mut Handle) -> R,
    action: impl FnOnce(R::Output) -> Action,
) -> R::Output {
    let queue = Queue::find(scope, enqueue.queue);
    let expect = match queue {
        _ if scope.process().settings.host_only => Expect::HostOnly,
        Some(queue) if queue.is_profiled() && !matches!(start, Start::Unknown) => enqueue.choice.expect(),
        _ => Expect::NoStamps,
    };
    let timed = scope.capturing() && expect.one_in().is_some();
    let mut ours = Handle::NULL;
    let event = if timed && enqueue.event.is_null() { &raw mut ours } else { enqueue.event };
    // SAFETY: the caller's promise, and `event` is the program's or ours.
    let (output, mut answer) = unsafe { scope.forward(with_event(event)) };
    answer.waited = enqueue.blocking;
    scope.guarded(|| {
        scope.record(answer);
        let Some(queue) = queue.filter(|_| answer.error == 0) else { return };
        let event = match timed {
            // SAFETY: the driver has written the event.
            true => unsafe { *event },
            // SAFETY: the driver has accepted the call.
            false if queue.queries_wait() => unsafe { event_to_wait_on(queue, enqueue) },
            false => Handle::NULL,
        };
        let expect = if timed && event == Handle::NULL { Expect::NoStamps } else { expect };
        let action = scope.capturing().then(|| action(output));
        let id = action.map(|action| scope.submit(&answer, enqueue.queue.key(), expect, action));
        if let Some(Action::Copy { bytes: Some(bytes), .. }) = action {
            timing_cost::note_copy(scope, bytes);
        }
        let opener =
            if let (Start::Opener(opener), true) = (start, timed) { opener.take() } else { Handle::NULL };
        let id = id.filter(|_| timed);
        follow(
            scope,
            queue,
            enqueue,
            Submitted { event, opener, kind: enqueue.choice.kind, id, begin: answer.begin, end: answer.end },
        );
        if enqueue.blocking {
            // A blocking write may return once the data is copied, with the command yet to run.
            let is_write = matches!(action, Some(Action::Copy { from: Place::Host { .. }, .. }));
            let events = [event];
            let waited = match queue.queries_wait() {
                false if is_write => Waited::Unknown,
                // On these drivers a write waits too. All that they may be asked about is what it waited for.
                true if event == Handle::NULL && queue.is_in_order() => Waited::by_finish(&answer),
                _ => Waited::Events(&events, answer.end),
            };
            sync::collect_after_sync(scope, queue, waited);
            timing_cost::after_sync(scope, enqueue.queue, queue);
        }
    });
    output
}

/// Enqueues a command that is no work, such as a barrier.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
pub unsafe fn marker<R: EntryPoint>(scope: &CallScope, enqueue: Enqueue, args: R) -> R::Output {
    let submitted = |_, CallResult { begin, end, .. }| {
        let Some(queue) = Queue::known(scope, enqueue.queue) else { return };
        // SAFETY: the driver has accepted the call.
        let event = unsafe { event_to_wait_on(queue, enqueue) };
        follow(
            scope,
            queue,
            enqueue,
            Submitted { event, opener: Handle::NULL, kind: None, id: None, begin, end },
        );
    };
    // SAFETY: the caller's promise.
    unsafe { scope.call_then(args, submitted) }
}

/// The program's event for a command that is not timed, if a wait for it is a wait for commands that are. Else null.
///
/// # Safety
/// The driver has written the event, if it was given a place.
unsafe fn event_to_wait_on(queue: &Queue, enqueue: Enqueue) -> Handle {
    let stands_for_others = queue.is_in_order() && !queue.pending.is_empty();
    // SAFETY: the caller's promise.
    unsafe { enqueue.event.as_ref() }.filter(|_| stands_for_others).copied().unwrap_or_default()
}

/// Keeps the command's event, unless that is null, and collects if many are pending.
fn follow(scope: &CallScope, queue: &'static Queue, enqueue: Enqueue, command: Submitted) {
    if enqueue.has_wait_list {
        // Release: a sync that clears the flag then finds the commands that this one waits for.
        queue.has_waited.store(true, Release);
    }
    if command.event == Handle::NULL {
        return;
    }
    if !enqueue.event.is_null() {
        // SAFETY: the event is the program's, which cannot release it before this call returns.
        unsafe { scope.own_call(clRetainEvent { event: command.event }) };
    }
    sync::collect_at_exit();
    if queue.push(scope, command) {
        unsynced::collect_backlog(scope, enqueue.queue, queue);
    }
}
