//! When device times are read: whenever the program learns that work has ended, whether by a wait, a poll or
//! a callback; when a queue goes; and at exit.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ptr::from_ref;
use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::completion::{Submitted, Waited, collect, release};
use super::constants::*;
use super::query::Object;
use super::queue::Queue;
use super::rows::{clFinish, clGetEventInfo, clRetainEvent, clSetEventCallback, clWaitForEvents};
use super::{Handle, array, timing_cost};
use crate::driver::{DRIVERS, Driver};
use crate::process::{Process, lock};
use crate::scope::{Answer, Scope};

/// Collects from every queue but `except`, whichever its driver. Returns whether any has commands left.
pub fn collect_all(scope: &Scope, waited: Waited, except: Option<&Queue>) -> bool {
    let wanted = |queue: &&Queue| {
        !queue.pending.is_empty() && except.is_none_or(|except| !std::ptr::eq(except, *queue))
    };
    scope.process().opencl.queues.values().filter(wanted).fold(false, |left, queue| {
        let driver = *lock(&queue.driver);
        scope.with_driver(driver.unwrap_or(scope.driver), |scope| collect(scope, queue, waited));
        left || !queue.pending.is_empty()
    })
}

/// Collects after a call that waited on `queue`, and so perhaps for other queues' events.
pub fn collect_after_sync(scope: &Scope, queue: &Queue, waited: Waited) {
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

/// Collects from a callback that says that `event` has ended.
pub fn collect_in_callback(driver: &'static Driver, event: Handle) {
    let Some(scope) = Scope::aside(driver) else { return };
    scope.contain(|| {
        Queue::of_event(&scope, event).map(|queue| collect_after_sync(&scope, queue, Waited::Unknown))
    });
}

/// Our events may keep a released queue and its context alive, and no sync is coming. So the driver is asked
/// to say when they end. That costs too much to do for every command.
pub fn collect_released(scope: &Scope, queue: &Queue) {
    extern "C" fn ended(event: Handle, _status: i32, driver: &'static Driver) {
        collect_in_callback(driver, event);
    }
    collect(scope, queue, Waited::Nothing);
    let last_to_end = |pending: &mut VecDeque<Submitted>| {
        let events = pending.iter().rev().take(if queue.is_in_order() { 1 } else { usize::MAX });
        // SAFETY: we hold a reference to each. Another keeps it alive once the list is unlocked.
        let kept = |&event: &Handle| unsafe { scope.ask(clRetainEvent { event }) }.is_some();
        events.map(|command| command.event).filter(kept).collect::<Vec<_>>()
    };
    for event in queue.pending.read(true, last_to_end).unwrap_or_default() {
        let (pfn_notify, user_data) = (ended as *const () as usize, from_ref(scope.driver) as _);
        // SAFETY: the event is alive, and the callback has the right signature.
        unsafe {
            scope.ask(clSetEventCallback {
                event,
                command_exec_callback_type: CL_COMPLETE,
                pfn_notify,
                user_data,
            })
        };
        release(scope, event);
    }
}

/// Exit handlers run newest first. This one is registered at the first submission, when the driver has
/// long registered its own, so the driver is still whole when it runs.
#[inline]
pub fn collect_at_exit() {
    extern "C" fn at_exit() {
        if let Some(scope) = Process::current().and_then(|_| Scope::enter(&DRIVERS[0])) {
            scope.contain(|| collect_all(&scope, Waited::Exit, None));
        }
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the library is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}

fn collect_events(scope: &Scope, events: &[Handle], answer: &Answer) {
    let mut sorted = Cow::Borrowed(events);
    if !events.is_sorted() {
        sorted.to_mut().sort_unstable();
    }
    // A wait that failed says nothing of which events have ended.
    let waited = if answer.error == 0 { Waited::Events(&sorted, answer) } else { Waited::Unknown };
    let mut last = std::ptr::null();
    for queue in events.iter().filter_map(|&event| Queue::of_event(scope, event)) {
        if !std::ptr::eq(std::mem::replace(&mut last, queue), queue) {
            collect_after_sync(scope, queue, waited);
        }
    }
}

impl clFinish {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let finished = |_, answer| {
            if let Some(queue) = Queue::known(scope, self.command_queue) {
                collect_after_sync(scope, queue, Waited::Queue(&answer));
                timing_cost::after_sync(scope, self.command_queue, queue);
            }
        };
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, finished) }
    }
}

impl clWaitForEvents {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments.
        let (code, answer) = unsafe { scope.forward(self) };
        scope.contain(|| {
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
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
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
                    scope.contain(|| collect_events(scope, &[self.event], &answer));
                }
                CL_EVENT_REFERENCE_COUNT => {
                    scope.contain(|| {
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
    fn references_but_ours(self, scope: &Scope) -> Option<i32> {
        let count = || Object::event(scope, self.event).get::<i32>(CL_EVENT_REFERENCE_COUNT);
        let but_ours = |pending: &mut VecDeque<Submitted>| {
            Some(count()? - i32::from(pending.iter().rev().any(|command| command.event == self.event)))
        };
        Queue::of_event(scope, self.event)?.pending.read(true, but_ours).unwrap_or_else(count)
    }
}
