//! Reads the device times of a queue's commands that have ended. It never waits for the device: where a question
//! [may do so](QueryWaits), it asks only about commands that are known to have ended.

use std::collections::VecDeque;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Outcome, Record};

use super::Handle;
use super::constants::*;
use super::entry_points::clReleaseEvent;
use super::query::Object;
use super::queue::Queue;
use super::quirks::QueryWaits;
use crate::features::sampling::Kind;
use crate::features::sampling::Sampler;
use crate::intercept::scope::{CallResult, CallScope};

/// A sync on an out-of-order queue asks after this many unfinished commands that it did not wait for.
const OUT_OF_ORDER_MISSES: usize = 64;

/// In an in-order queue, a waited-for event is looked for this near to either end. One that is not found
/// is still reached, by asking after each command from the oldest.
const NEAR_AN_END: usize = 32;

/// The same where we may not ask. One that is not found waits for a later sync.
const NEAR_AN_END_UNASKED: usize = 4096;

/// A command whose event we hold a reference to.
#[derive(Clone, Copy)]
pub struct Submitted {
    pub event: Handle,
    /// Null, or the event of a marker whose end is the command's start. We hold a reference to that too.
    pub opener: Handle,
    /// Under sampling, what to tell of its duration.
    pub kind: Option<&'static Kind>,
    /// `None` for a marker or an untimed command, which is kept to know what a wait for it has waited for.
    pub id: Option<u64>,
    /// When the call that submitted it began and returned.
    pub begin: Ticks,
    pub end: Ticks,
}

/// What the program has just been told is complete.
#[derive(Clone, Copy)]
pub enum Waited<'a> {
    Nothing,
    /// Nothing, and the process is ending. If `alone`, no other queue has commands pending.
    Exit {
        alone: bool,
    },
    /// Perhaps some commands, but we cannot say which.
    Unknown,
    /// The same, and the process has no other command in flight than this queue's.
    Alone,
    /// Most likely all, by the last release of their queue.
    Released,
    /// All that was in the queue `at` the first time, and `by` the second.
    Queue {
        at: Ticks,
        by: Ticks,
    },
    /// These, sorted, and what an in-order queue had before them, by this time.
    Events(&'a [Handle], Ticks),
}

impl Waited<'_> {
    /// By a call that waited for its whole queue.
    pub fn by_finish(answer: &CallResult) -> Self {
        Self::Queue { at: answer.begin, by: answer.end }
    }
}

/// Publishes what has become of those of the queue's commands that have ended. Returns how many are left, unless
/// none was pending or another thread is at it.
pub fn collect(scope: &CallScope, queue: &Queue, waited: Waited) -> Option<usize> {
    let left = queue.pending.read(!matches!(waited, Waited::Nothing), |pending| {
        // Read here, where the commands keep the entry from passing to another queue.
        let (details, in_order) = (queue.details(), queue.is_in_order());
        scope.with_driver(details.driver.unwrap_or(scope.driver), |scope| {
            let may_ask = match (details.quirks.query_waits, waited) {
                (QueryWaits::Never, _) => true,
                // Once the newest has ended, there are no later ones to wait for.
                (
                    QueryWaits::ForLaterCommands,
                    Waited::Exit { alone: true } | Waited::Alone | Waited::Released,
                ) => pending.back().is_some_and(|newest| status(scope, newest.event) <= Some(CL_COMPLETE)),
                _ => false,
            };
            remove_ended(scope, pending, waited, in_order, may_ask);
        });
        pending.len()
    });
    queue.retire_if_done(scope);
    left
}

#[inline(always)]
fn remove_ended(
    scope: &CallScope,
    pending: &mut VecDeque<Submitted>,
    waited: Waited,
    in_order: bool,
    may_ask: bool,
) {
    // Commands whose calls had returned by `horizon` were waited for, as were `events`.
    let (events, horizon, by, reach) = match waited {
        Waited::Nothing | Waited::Exit { .. } | Waited::Unknown | Waited::Alone | Waited::Released => {
            (&[][..], Ticks(0), Ticks(0), 0)
        }
        Waited::Queue { at, by } => (&[][..], at, by, pending.len()),
        Waited::Events(events, by) => {
            let near = match (in_order, may_ask) {
                (true, true) => NEAR_AN_END + events.len(),
                (true, false) => NEAR_AN_END_UNASKED + events.len(),
                (false, _) => usize::MAX,
            };
            let (reach, begin) = latest_of(pending, events, near);
            (events, if in_order { begin } else { Ticks(0) }, by, reach)
        }
    };
    let allowed_misses = match waited {
        _ if !may_ask => 0,
        Waited::Exit { .. } | Waited::Released | Waited::Queue { .. } => usize::MAX,
        _ if in_order => 1,
        Waited::Nothing => usize::MAX,
        Waited::Unknown | Waited::Alone | Waited::Events(..) => OUT_OF_ORDER_MISSES,
    };
    let stamp = scope.writer.clock.now_ordered();
    let (mut seen, mut kept) = (0, 0);
    while let Some(&command) = pending.get(seen).filter(|_| seen < reach || kept < allowed_misses) {
        let was_waited_for = command.end <= horizon || events.binary_search(&command.event).is_ok();
        let ended = (was_waited_for || kept < allowed_misses)
            && finish(scope, command, was_waited_for.then_some(by), stamp);
        if !ended {
            pending[kept] = command;
            kept += 1;
        } else if !matches!(waited, Waited::Exit { .. }) {
            release(scope, command.event);
            release(scope, command.opener);
        }
        seen += 1;
    }
    pending.drain(kept..seen);
}

fn status(scope: &CallScope, event: Handle) -> Option<i32> {
    Object::event(scope, event).get(CL_EVENT_COMMAND_EXECUTION_STATUS)
}

/// Gives up a reference of ours, unless `event` is null.
#[inline]
pub fn release(scope: &CallScope, event: Handle) {
    if event != Handle::NULL {
        // SAFETY: the reference has kept the event alive.
        unsafe { scope.own_call(clReleaseEvent { event }) };
    }
}

/// How far into `pending` the last of `events` is, and when the last was submitted. Only those `near` an end count.
fn latest_of(pending: &VecDeque<Submitted>, events: &[Handle], near: usize) -> (usize, Ticks) {
    let near = near.min(pending.len());
    let places = (0..near).chain((pending.len() - near).max(near)..pending.len());
    let found =
        places.filter(|&index| events.binary_search(&pending[index].event).is_ok()).take(events.len());
    found.fold((0, Ticks(0)), |(_, begin), index| (index + 1, begin.max(pending[index].begin)))
}

/// Publishes a command's outcome if it has one. `by` is when a sync that waited for it returned.
#[inline]
fn finish(scope: &CallScope, command: Submitted, by: Option<Ticks>, stamp: Ticks) -> bool {
    if command.id.is_none() && by.is_some() {
        return true;
    }
    let stamps = || {
        let info = Object::stamps(scope, command.event);
        let end = info.get(CL_PROFILING_COMMAND_END)?;
        let start = match command.opener {
            Handle::NULL => info.get(CL_PROFILING_COMMAND_START)?,
            opener => Object::stamps(scope, opener).get(CL_PROFILING_COMMAND_END)?,
        };
        Some(Outcome::Stamps {
            queued: Object::stamps(
                scope,
                if command.opener == Handle::NULL { command.event } else { command.opener },
            )
            .get(CL_PROFILING_COMMAND_QUEUED),
            start,
            end,
        })
    };
    let ask_first = || {
        let status = status(scope, command.event);
        let by = scope.writer.clock.now_ordered();
        match status {
            Some(CL_COMPLETE) => Some((by, command.id.and_then(|_| stamps()).unwrap_or(Outcome::NoStamps))),
            Some(1..) => None,
            _ => Some((by, Outcome::Failed)),
        }
    };
    let Some((by, outcome)) = by.and_then(|by| Some((by, stamps()?))).or_else(ask_first) else {
        return false;
    };
    if let (Some(kind), Some(sampler), Outcome::Stamps { start, end, .. }) =
        (command.kind, Sampler::of(scope), outcome)
    {
        sampler.learn(kind, end.saturating_sub(start));
    }
    if let Some(id) = command.id {
        scope.writer.publish(stamp.max(by), Record::Completion { id, by, outcome });
    }
    true
}
