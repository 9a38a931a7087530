//! When device times are read: whenever the program learns that work has ended, by a wait or a poll, and at
//! exit.
//!
//! What it waited for may have waited for any other queue, so every queue with pending commands is looked at.

use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::clock::Ticks;

use super::completion;
use super::completion::{Validity, Waited, collect};
use super::entry_points::*;
use super::event::{Event, EventState};
use super::queue::{Mark, Placement, Queue};
use super::{Handle, proxy, substitute};
use crate::intercept::driver::DRIVERS;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::{CallResult, CallScope};
use crate::sys::sync::lock;
use crate::transport::process::Process;

/// Collects from a queue whose commands up to `mark` had ended `by` then.
pub fn collect_until(scope: &CallScope, mark: Mark, by: Ticks) {
    mark.note_ended();
    collect(scope, mark.queue, Waited::Until { horizon: mark.time, by });
}

/// Reads a clock that only a submission can read, if the wait that has ended at `mark` leaves its device idle.
#[inline]
fn read_clock_if_idle(scope: &CallScope, mark: Mark, now: Ticks) {
    let Some(Placement { device, .. }) = *lock(&mark.queue.placement) else { return };
    if !device.clock.wants_idle_reading(now) {
        return;
    }
    mark.note_ended();
    let is_elsewhere =
        |queue: &Queue| lock(&queue.placement).is_none_or(|placement| placement.device.root != device.root);
    if scope
        .process()
        .level_zero()
        .queues
        .values()
        .all(|queue| queue.latest().has_ended() || is_elsewhere(queue))
    {
        device.clock.read(scope);
    }
}

/// Collects after a call that waited, for all up to `mark` and perhaps for more.
pub fn after_wait(scope: &CallScope, mark: Option<Mark>, answer: &CallResult) {
    if let Some(mark) = mark {
        if !answer.cheap {
            read_clock_if_idle(scope, mark, answer.end);
        }
        collect_until(scope, mark, answer.end);
    }
    for queue in Queue::busy(scope, mark.map(|mark| mark.queue)) {
        collect(scope, queue, Waited::Perhaps);
    }
    tidy_if_exiting(scope);
}

/// Gives the driver back what is not in use, once the process is ending. No program destroys a default
/// context.
pub fn tidy_if_exiting(scope: &CallScope) {
    let state = &scope.process().level_zero();
    // Relaxed: exit handlers run on the thread that sets it.
    if state.exiting.load(Relaxed) {
        state
            .event_pools
            .values()
            .flat_map(|event_pools| event_pools.values())
            .for_each(|event_pool| event_pool.destroy(scope, false));
    }
}

/// Exit handlers run newest first. This one is registered at the first submission, long after the loader's
/// and the driver's, so both are still whole when it runs.
#[inline]
pub fn finish_at_exit() {
    extern "C" fn at_exit() {
        let Some(scope) = Process::current().and_then(|_| CallScope::enter(&DRIVERS[0])) else { return };
        scope.guarded(|| {
            let state = &scope.process().level_zero();
            for queue in state.queues.values() {
                queue.pending.read(true, |pending| {
                    pending.retain_mut(|command| !completion::try_finish(&scope, command, None))
                });
            }
            state.exiting.store(true, Relaxed);
            tidy_if_exiting(&scope);
        });
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the library is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}

/// Makes a call that waits for up to `timeout`. Returns its answer too if the wait is over. With no time to
/// wait it is a poll, of which a program may make millions, so it is only tallied.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
#[inline(always)]
unsafe fn wait<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    args: R,
    timeout: u64,
) -> (i32, Option<CallResult>) {
    // SAFETY: the caller's promise.
    let (result, mut answer) = unsafe { scope.forward(args) };
    answer.cheap = timeout == 0;
    if answer.cheap {
        scope.record(answer)
    } else {
        _ = scope.guarded(|| scope.record(answer))
    }
    (result, (result == 0).then_some(answer))
}

#[inline(always)]
fn event_is_signalled(scope: &CallScope, handle: Handle, answer: &CallResult) {
    let event = Event::find(scope, handle);
    event.inspect(|event| proxy::note_wait(event));
    // A replay of a graph, or another process, may signal an event unseen: a real wait always collects.
    if !answer.cheap || event.is_some_and(|event| event.awaited.load(Relaxed)) {
        scope.guarded(|| after_event(scope, event, answer));
    }
}

#[inline(never)]
fn after_event(scope: &CallScope, event: Option<&Event>, answer: &CallResult) {
    let EventState { claim, covers, .. } = event.map(Event::now).unwrap_or_default();
    // Another thread may have given the event to a new command since the call began.
    let is_older = |mark: &Mark| mark.time <= answer.begin;
    if let Some(event) = event {
        event
            .awaited
            .store(covers.or(claim.map(|(mark, _)| mark)).is_some_and(|mark| !is_older(&mark)), Relaxed);
    }
    let covers = covers.filter(is_older);
    if let Some((mark, id)) = claim.filter(|(mark, _)| covers.is_none() && is_older(mark)) {
        mark.withdraw(|command| {
            command.id == id
                && !matches!(command.validity, Validity::WhenWaited)
                && completion::try_finish(scope, command, Some(answer.end))
        });
    }
    after_wait(scope, covers, answer);
}

fn fence_is_signalled(scope: &CallScope, fence: Handle, answer: &CallResult) {
    let entry = scope.process().level_zero().fences.get(fence);
    if let Some(mark) = entry.and_then(|entry| lock(entry).take_if(|mark| mark.time <= answer.begin)) {
        scope.guarded(|| after_wait(scope, Some(mark), answer));
    }
}

fn queue_is_idle(scope: &CallScope, queue: Handle, answer: &CallResult) {
    scope.guarded(|| {
        after_wait(scope, Queue::find(scope, queue).map(|queue| Mark { queue, time: answer.begin }), answer)
    });
}

fn device_is_idle(scope: &CallScope, device: Handle, answer: &CallResult) {
    scope.guarded(|| {
        for queue in scope.process().level_zero().queues.values() {
            if lock(&queue.placement).is_some_and(|placement| placement.device.handle == device) {
                collect_until(scope, Mark { queue, time: answer.begin }, answer.end);
            }
        }
        after_wait(scope, None, answer);
    });
}

/// Each line names an entry point, for how long it waits, and what its success says of which object.
macro_rules! waits {
    (|$args:ident| $($call:ident, $timeout:expr => $then:ident($object:ident),)*) => {$(
        impl $call {
            #[inline]
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let $args = self;
                // SAFETY: the program's arguments.
                let (result, answer) = unsafe { wait(scope, self, $timeout) };
                if let Some(answer) = answer {
                    $then(scope, $args.$object, &answer);
                }
                result
            }
        }
    )*};
}

waits! { |a|
    zeEventQueryStatus, 0 => event_is_signalled(hEvent),
    zeFenceHostSynchronize, a.timeout => fence_is_signalled(hFence),
    zeFenceQueryStatus, 0 => fence_is_signalled(hFence),
    zeCommandQueueSynchronize, a.timeout => queue_is_idle(hCommandQueue),
    zeCommandListHostSynchronize, a.timeout => queue_is_idle(hCommandList),
    zeDeviceSynchronize, u64::MAX => device_is_idle(hDevice),
}

impl zeEventHostSynchronize {
    #[inline]
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        if self.timeout != 0 {
            Event::find(scope, self.hEvent).inspect(|event| proxy::note_wait(event));
        }
        // SAFETY: the program's arguments.
        let (result, answer) = unsafe { wait(scope, self, self.timeout) };
        if let Some(answer) = answer {
            event_is_signalled(scope, self.hEvent, &answer);
        }
        result
    }
}

impl zeEventQueryKernelTimestamp {
    #[inline]
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        let (result, answer) = unsafe { wait(scope, self, 0) };
        if let Some(answer) = answer {
            event_is_signalled(scope, self.hEvent, &answer);
            if let Some(pooled) = substitute::of(scope, self.hEvent) {
                // SAFETY: the event is ours, and the driver has accepted the place for the answer.
                scope.guarded(|| unsafe { scope.own_call(Self { hEvent: pooled.event, ..self }) });
            }
        }
        result
    }
}

impl zeFenceDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let fences = &scope.process().level_zero().fences;
        if let Some(entry) = fences.get(self.hFence) {
            *lock(entry) = None;
            fences.remove(self.hFence);
        }
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}
