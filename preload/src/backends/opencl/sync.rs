//! When device times are read: whenever the program learns that work has ended, whether by a wait, a poll or
//! a callback; and at exit. [`unsynced`](super::unsynced) covers a program that never does.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ptr::null;
use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::completion::{Submitted, Waited, collect};
use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::queue::Queue;
use super::{Handle, array, timing_cost};
use crate::features::sampling::Sampler;
use crate::intercept::driver::{DRIVERS, Driver};
use crate::intercept::scope::{CallResult, CallScope};
use crate::transport::process::Process;

/// If not, a command may be in flight though none is pending.
pub fn times_every_command(scope: &CallScope) -> bool {
    scope.capturing() && scope.may_time() && Sampler::of(scope).is_none()
}

/// Collects from every queue but `except`, whichever its driver. Returns whether any has commands left.
pub fn collect_all(scope: &CallScope, waited: Waited, except: Option<&Queue>) -> bool {
    let wanted = |queue: &&Queue| except.is_none_or(|except| !std::ptr::eq(except, *queue));
    let busy = scope.process().opencl().queues.busy();
    let waited = match (waited, &busy[..]) {
        (Waited::Unknown, [only]) if only.is_in_order() && times_every_command(scope) => Waited::Alone,
        (Waited::Exit { .. }, [_]) => Waited::Exit { alone: true },
        _ => waited,
    };
    busy.into_iter().filter(wanted).fold(false, |left, queue| {
        collect(scope, queue, waited);
        left || !queue.pending.is_empty()
    })
}

/// Collects after a call that waited on `queue`, and so perhaps for other queues' events.
pub fn collect_after_sync(scope: &CallScope, queue: &Queue, waited: Waited) {
    collect(scope, queue, waited);
    // SeqCst: the flag is cleared before the others are looked at, so a command that sets it meanwhile is not
    // forgotten. It stays set while they have anything that this queue may be waiting for.
    if queue.has_waited.load(Relaxed)
        && queue.has_waited.swap(false, SeqCst)
        && collect_all(scope, Waited::Unknown, Some(queue))
    {
        queue.has_waited.store(true, Relaxed);
    }
}

/// Collects from a callback that says that `event` has ended, with this `status`.
pub fn collect_in_callback(driver: &'static Driver, event: Handle, status: i32) {
    let Some(scope) = CallScope::internal(driver) else { return };
    scope.guarded(|| {
        let (events, now) = ([event], scope.writer.clock.now_ordered());
        let waited = if status == CL_COMPLETE { Waited::Events(&events, now) } else { Waited::Unknown };
        Queue::of_event(&scope, event).map(|queue| collect_after_sync(&scope, queue, waited))
    });
}

/// Exit handlers run newest first. This one is registered at the first submission, when the driver has
/// long registered its own, so the driver is still whole when it runs.
#[inline]
pub fn collect_at_exit() {
    extern "C" fn at_exit() {
        if let Some(scope) = Process::current().and_then(|_| CallScope::enter(&DRIVERS[0])) {
            scope.guarded(|| {
                scope.process().opencl().callback_thread.quiesce();
                collect_all(&scope, Waited::Exit { alone: false }, None)
            });
        }
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the library is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}

fn collect_events(scope: &CallScope, events: &[Handle], answer: &CallResult) {
    let mut sorted = Cow::Borrowed(events);
    if !events.is_sorted() {
        sorted.to_mut().sort_unstable();
    }
    // A wait that failed says nothing of which events have ended.
    let waited = if answer.error == 0 { Waited::Events(&sorted, answer.end) } else { Waited::Unknown };
    let mut last = null();
    for queue in events.iter().filter_map(|&event| Queue::of_event(scope, event)) {
        if !std::ptr::eq(std::mem::replace(&mut last, queue), queue) {
            collect_after_sync(scope, queue, waited);
        }
    }
}

impl clFinish {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let finished = |_, answer| {
            if let Some(queue) = Queue::known(scope, self.command_queue) {
                collect_after_sync(scope, queue, Waited::by_finish(&answer));
                timing_cost::after_sync(scope, self.command_queue, queue);
            }
        };
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, finished) }
    }
}

impl clWaitForEvents {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        let (code, answer) = unsafe { scope.forward(self) };
        scope.guarded(|| {
            scope.record(answer);
            if matches!(code, 0 | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
                // SAFETY: the driver has accepted the list.
                collect_events(scope, unsafe { array(self.event_list, self.num_events) }, &answer);
            }
        });
        code
    }
}

impl clGetEventInfo {
    #[inline]
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        let (code, answer) = unsafe { scope.forward(self) };
        scope.record(answer);
        let value = self.param_value.cast::<i32>();
        // SAFETY: the driver has just written four bytes there, for both of these queries.
        unsafe {
            match self.param_name {
                _ if code != 0 || value.is_null() => {}
                // A poll that finds the command complete is a sync.
                CL_EVENT_COMMAND_EXECUTION_STATUS if value.read_unaligned() == CL_COMPLETE => {
                    scope.guarded(|| collect_events(scope, &[self.event], &answer));
                }
                CL_EVENT_REFERENCE_COUNT => {
                    scope.guarded(|| {
                        value.write_unaligned(
                            self.references_but_ours(scope).unwrap_or(value.read_unaligned()),
                        )
                    });
                }
                _ => {}
            }
        }
        code
    }

    /// Asks again, at a moment when no other thread can be releasing our reference.
    fn references_but_ours(self, scope: &CallScope) -> Option<i32> {
        let count = || Object::event(scope, self.event).get::<i32>(CL_EVENT_REFERENCE_COUNT);
        let but_ours = |pending: &mut VecDeque<Submitted>| {
            Some(count()? - i32::from(pending.iter().rev().any(|command| command.event == self.event)))
        };
        Queue::of_event(scope, self.event)?.pending.read(true, but_ours).unwrap_or_else(count)
    }
}
