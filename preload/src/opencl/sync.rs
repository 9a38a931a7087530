//! Reads commands' device times: at each sync, when many are pending, when their queue goes, and at exit.
//!
//! It only ever asks. Nothing here waits for the device, or flushes a queue.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Outcome, Record};

use super::constants::*;
use super::query::Object;
use super::queue::Queue;
use super::rows::{clFinish, clGetEventInfo, clReleaseContext, clReleaseEvent, clWaitForEvents};
use super::{Handle, array};
use crate::driver::DRIVERS;
use crate::process::{Process, lock};
use crate::scope::{Answer, Scope};

/// A sync on an out-of-order queue looks at this many unfinished commands that it did not wait for.
const OUT_OF_ORDER_MISSES: usize = 64;

/// A command whose event we hold a reference to.
#[derive(Clone, Copy)]
pub struct Submitted {
    pub event: Handle,
    /// `None` for a marker, which is kept to know what a wait for it has waited for.
    pub id: Option<u64>,
    /// When the call that submitted it began and returned.
    pub begin: Ticks,
    pub end: Ticks,
}

/// What the program has just been told is complete.
#[derive(Clone, Copy)]
pub enum Waited<'a> {
    Nothing,
    /// Nothing, and the process is ending.
    Exit,
    /// All that was in the queue when the call began.
    Queue(&'a Answer),
    /// These, sorted, and what an in-order queue had before them.
    Events(&'a [Handle], &'a Answer),
}

/// Publishes what has become of those of the queue's commands that have ended.
pub fn collect(scope: &Scope, queue: &Queue, waited: Waited) {
    let in_order = queue.is_in_order();
    queue.pending.read(!matches!(waited, Waited::Nothing), |pending| {
        // Commands whose calls had returned by `horizon` were waited for, as were `events`.
        let (events, horizon, by, reach) = match waited {
            Waited::Nothing | Waited::Exit => (&[][..], Ticks(0), Ticks(0), 0),
            Waited::Queue(answer) => (&[][..], answer.begin, answer.end, 0),
            Waited::Events(events, answer) => {
                let (reach, begin) = latest_of(pending, events);
                (events, if in_order { begin } else { Ticks(0) }, answer.end, reach)
            }
        };
        let allowed_misses = match waited {
            Waited::Events(..) if !in_order => OUT_OF_ORDER_MISSES,
            Waited::Nothing | Waited::Events(..) if in_order => 1,
            _ => usize::MAX,
        };
        let stamp = scope.outlet.clock.now_ordered();
        let (mut seen, mut kept) = (0, 0);
        while let Some(&command) = pending.get(seen).filter(|_| seen < reach || kept < allowed_misses) {
            let was_waited_for = command.end <= horizon || events.binary_search(&command.event).is_ok();
            let ended = (was_waited_for || kept < allowed_misses)
                && finish(scope, command, was_waited_for.then_some(by), stamp);
            if !ended {
                pending[kept] = command;
                kept += 1;
            } else if !matches!(waited, Waited::Exit) {
                // SAFETY: this is the reference that we held.
                unsafe { scope.ask(clReleaseEvent { event: command.event }) };
            }
            seen += 1;
        }
        pending.drain(kept..seen);
    });
}

/// How far into `pending` the last of `events` is, and when the last was submitted.
fn latest_of(pending: &VecDeque<Submitted>, events: &[Handle]) -> (usize, Ticks) {
    let found =
        pending.iter().enumerate().filter(|(_, command)| events.binary_search(&command.event).is_ok());
    found
        .take(events.len())
        .fold((0, Ticks(0)), |(_, begin), (index, command)| (index + 1, begin.max(command.begin)))
}

/// Publishes a command's outcome if it has one. `by` is when a sync that waited for it returned.
#[inline]
fn finish(scope: &Scope, command: Submitted, by: Option<Ticks>, stamp: Ticks) -> bool {
    let stamps = || {
        let info = Object::stamps(scope, command.event);
        let (end, start) = (info.get(CL_PROFILING_COMMAND_END)?, info.get(CL_PROFILING_COMMAND_START)?);
        Some(Outcome::Stamps { queued: info.get(CL_PROFILING_COMMAND_QUEUED), start, end })
    };
    let ask_first = || {
        let status = Object::event(scope, command.event).get(CL_EVENT_COMMAND_EXECUTION_STATUS);
        let by = scope.outlet.clock.now_ordered();
        match status {
            Some(CL_COMPLETE) => Some((by, command.id.and_then(|_| stamps()).unwrap_or(Outcome::NoStamps))),
            Some(1..) => None,
            _ => Some((by, Outcome::Failed)),
        }
    };
    let Some((by, outcome)) =
        by.filter(|_| command.id.is_some()).and_then(|by| Some((by, stamps()?))).or_else(ask_first)
    else {
        return false;
    };
    if let Some(id) = command.id {
        scope.outlet.publish(stamp.max(by), Record::Completion { id, by, outcome });
    }
    true
}

/// Collects from every queue that is `wanted`, whichever its driver.
fn collect_from(scope: &Scope, waited: Waited, wanted: impl Fn(&Queue) -> bool) {
    for queue in
        scope.process().opencl.queues.values().filter(|queue| !queue.pending.is_empty() && wanted(queue))
    {
        let driver = *lock(&queue.driver);
        scope.with_driver(driver.unwrap_or(scope.driver), |scope| collect(scope, queue, waited));
    }
}

/// Collects after a call that waited on `queue`, and so perhaps for other queues' events.
pub fn collect_after_sync(scope: &Scope, queue: &Queue, waited: Waited) {
    collect(scope, queue, waited);
    // Relaxed: a sync sees the flag of each command that the program submitted before it.
    if queue.has_waited.load(Relaxed) {
        queue.has_waited.store(!queue.pending.is_empty(), Relaxed);
        collect_from(scope, Waited::Nothing, |other| !std::ptr::eq(other, queue));
    }
}

pub fn collect_finished(scope: &Scope, queue: &Queue) {
    collect(scope, queue, Waited::Nothing);
}

/// Our events may keep a queue and its context alive, so those of a released queue are let go early.
pub fn collect_released(scope: &Scope, queue: &Queue) {
    collect_finished(scope, queue);
    if !queue.pending.is_empty() {
        scope.process().opencl.orphans.store(true, Relaxed);
    }
}

#[inline]
pub fn collect_orphans(scope: &Scope) {
    // Relaxed: a flag that is missed only puts the collection off.
    let state = &scope.process().opencl;
    if state.orphans.load(Relaxed) {
        state.orphans.store(false, Relaxed);
        collect_from(scope, Waited::Nothing, Queue::is_released);
        if state.queues.values().any(|queue| queue.is_released() && !queue.pending.is_empty()) {
            state.orphans.store(true, Relaxed);
        }
    }
}

/// Exit handlers run newest first. This one is registered at the first submission, when the driver has
/// long registered its own, so the driver is still whole when it runs.
#[inline]
pub fn collect_at_exit() {
    extern "C" fn at_exit() {
        if let Some(scope) = Process::current().and_then(|_| Scope::enter(&DRIVERS[0])) {
            scope.contain(|| collect_from(&scope, Waited::Exit, |_| true));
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
    let waited = Waited::Events(if answer.error == 0 { &sorted } else { &[] }, answer);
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
            }
            collect_orphans(scope);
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

impl clReleaseContext {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        scope.contain(|| collect_orphans(scope));
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}
