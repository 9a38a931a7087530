//! Reads commands' timestamps, and publishes one completion for each. It only polls, and never waits for the device.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::from_mut;
use std::sync::Arc;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Outcome, Record};

use super::Handle;
use super::abi::{NOT_READY, Timestamps};
use super::device::Device;
use super::entry_points::{
    zeEventHostReset, zeEventHostSynchronize, zeEventQueryKernelTimestamp, zeEventQueryStatus,
};
use super::event::{Event, EventState};
use super::event_pool::{EventFlags, PooledEvent, Returns};
use super::queue::Queue;
use super::snapshot::Snapshot;
use crate::features::sampling;
use crate::features::sampling::Sampler;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// A look at a queue goes past this many unfinished commands that nothing has waited for.
const MISSES: usize = 16;

/// Where a command's timestamps will be.
pub enum StampSource {
    /// In an event of ours, which serves this one run.
    Own(PooledEvent),
    /// The same, and the program's queries of its own event read it too.
    Lent(Arc<PooledEvent>),
    /// In an event of ours, which a regular list or a graph signals at each run.
    Recorded(Arc<PooledEvent>),
    /// In the program's event, for as long as the command claims it.
    Borrowed(&'static Event, Handle),
    /// In this cell of a snapshot.
    Copied(Arc<Snapshot>, usize),
    /// Nowhere: the command's outcome has been published.
    Spent,
}

impl StampSource {
    /// The event of ours that an immediate list itself signals for it. Intel's driver links such an event to the
    /// list until it is reset or seen to be signalled, and then writes to the list, freed or not.
    pub fn linked_event(&self) -> Option<Handle> {
        match self {
            Self::Own(pooled) => Some(pooled.event),
            Self::Lent(pooled) => Some(pooled.event),
            Self::Copied(snapshot, _) => snapshot.from_immediate.as_ref().map(|_| snapshot.done.event),
            _ => None,
        }
    }
}

pub struct Submitted {
    pub id: u64,
    pub stamp_source: StampSource,
    pub device: &'static Device,
    /// Under sampling, what to tell of its duration.
    pub kind: Option<&'static sampling::Kind>,
    /// When the call that put it in its queue returned.
    pub submitted: Ticks,
    /// It starts only when all before it in its queue have ended.
    pub in_order: bool,
    pub validity: Validity,
}

impl Submitted {
    /// The same command, once a device has been told to copy its timestamps.
    pub fn copied_to(self, snapshot: Arc<Snapshot>, cell: usize) -> Self {
        let validity = if let Validity::After(_) = self.validity { self.validity } else { Validity::Always };
        Self { stamp_source: StampSource::Copied(snapshot, cell), in_order: false, validity, ..self }
    }
}

/// When a command's event, being signalled, shows this command and not an earlier one.
#[derive(Clone)]
pub enum Validity {
    Always,
    /// Once the list that takes this snapshot has reset it.
    After(Arc<Snapshot>),
    /// Only once the command is known to have ended.
    WhenWaited,
}

impl Validity {
    pub fn unless(spent: bool) -> Self {
        if spent { Self::WhenWaited } else { Self::Always }
    }

    #[inline]
    fn holds(&self, scope: &CallScope) -> bool {
        match self {
            Self::Always => true,
            Self::After(snapshot) => {
                // SAFETY: the event is ours.
                unsafe { scope.own_call(zeEventQueryStatus { hEvent: snapshot.done.event }) == Some(0) }
            }
            Self::WhenWaited => false,
        }
    }
}

/// What is known of a queue's commands.
#[derive(Clone, Copy)]
pub enum Waited {
    /// Those submitted up to `horizon` had ended `by` then.
    Until { horizon: Ticks, by: Ticks },
    /// A wait has returned, which may have been for any of them.
    Perhaps,
    /// Nothing, and there are many.
    Backlog,
}

/// `None` while the command has not ended.
///
/// Intel's driver spins for seconds when it is asked for timestamps that are not there. So it is asked only
/// once the command `has_ended` or its event says so, and never on a device that keeps no time.
#[inline(always)]
fn read(scope: &CallScope, command: &Submitted, has_ended: bool) -> Option<Outcome> {
    let (hEvent, cell, for_kernel) = match &command.stamp_source {
        StampSource::Own(pooled) => (pooled.event, None, pooled.purpose.is(EventFlags::FOR_KERNEL)),
        StampSource::Lent(pooled) | StampSource::Recorded(pooled) => {
            (pooled.event, None, pooled.purpose.is(EventFlags::FOR_KERNEL))
        }
        StampSource::Borrowed(_, event) => (*event, None, false),
        StampSource::Copied(snapshot, index) => (snapshot.done.event, Some(snapshot.cells.at(*index)), false),
        StampSource::Spent => return None,
    };
    let mut stamps = Timestamps::default();
    // SAFETY: an event is alive while a stamp source names it, and a snapshot's cells are written before its event.
    let result = unsafe {
        let status = match command.stamp_source {
            _ if has_ended && cell.is_none() => Some(0),
            StampSource::Borrowed(event, _) => poll_theirs(scope, command.device, event),
            _ => scope.own_call(zeEventQueryStatus { hEvent }),
        };
        if for_kernel && status == Some(0) {
            // Intel's driver writes out a kernel's `printf` in a wait for the event that the kernel signals.
            scope.own_call(zeEventHostSynchronize { hEvent, timeout: 0 });
        }
        match (status, cell) {
            (Some(0), _) if !command.device.clock.keeps_time() => return Some(Outcome::NoStamps),
            (Some(0), Some(cell)) => status.inspect(|_| stamps = cell.read_volatile()),
            (Some(0), None) => {
                scope.own_call(zeEventQueryKernelTimestamp { hEvent, dstptr: from_mut(&mut stamps).cast() })
            }
            _ => status,
        }
    };
    let [start, end] = stamps.global;
    match result {
        Some(0) => Some(Outcome::Counts { counter: command.device.handle.key(), start, end }),
        Some(NOT_READY) => None,
        _ => Some(Outcome::Failed),
    }
}

/// Polls an event of the program's that has timestamps, in a way that does not wait.
///
/// Intel's driver spins in `zeEventQueryStatus` if the event is counter-based, as it may have made any pool's where
/// signals do not flush. Where they do, `zeEventHostSynchronize` may wait for a flush, even with no time to wait.
/// So an event that the program made counter-based is never polled.
///
/// # Safety
/// The event is alive.
#[cold]
unsafe fn poll_theirs(scope: &CallScope, device: &Device, event: &Event) -> Option<i32> {
    let EventState { kind, handle: hEvent, .. } = event.now();
    // SAFETY: the caller's promise.
    unsafe {
        match kind?.counter_based {
            true => Some(NOT_READY),
            false if device.signals_flush => scope.own_call(zeEventQueryStatus { hEvent }),
            false => scope.own_call(zeEventHostSynchronize { hEvent, timeout: 0 }),
        }
    }
}

/// Publishes the command's outcome if it has one, as it has if it is known to have ended `by` some time.
/// Returns whether nothing is left to do for it.
pub fn try_finish(scope: &CallScope, command: &mut Submitted, by: Option<Ticks>) -> bool {
    scope.with_driver(command.device.driver, |scope| attempt(scope, command, by))
}

/// As [`try_finish`], with the command's driver as the one to ask.
#[inline(always)]
fn attempt(scope: &CallScope, command: &mut Submitted, by: Option<Ticks>) -> bool {
    let is_lost = match command.stamp_source {
        StampSource::Spent => return true,
        // Its claim may have been ended while another thread had the queue.
        StampSource::Borrowed(event, _) => lock(&event.state).claim.is_none_or(|(_, id)| id != command.id),
        _ => false,
    };
    // The poll comes first, even where a wait makes it needless: it ends the event's link to its list.
    let is_readable = (command.validity.holds(scope) || by.is_some()) && !is_lost;
    match if is_readable { read(scope, command, by.is_some()) } else { None } {
        Some(counts @ Outcome::Counts { start, end, .. }) => {
            teach_sampler(scope, command, start, end);
            publish(scope, command, by, counts);
        }
        None if by.is_none() && !is_lost => return false,
        other => publish_any(scope, command, by, other.unwrap_or(Outcome::NoStamps)),
    }
    true
}

#[inline(always)]
fn teach_sampler(scope: &CallScope, command: &Submitted, start: u64, end: u64) {
    if let Some(kind) = command.kind
        && let Some(sampler) = Sampler::of(scope)
    {
        sampler.learn(kind, command.device.clock.duration_ns(start, end));
    }
}

/// Publishes what the command's event holds now, which is all that it ever will for us.
pub fn finish_now(scope: &CallScope, command: &mut Submitted) {
    let outcome = scope.with_driver(command.device.driver, |scope| read(scope, command, false));
    publish_any(scope, command, None, outcome.unwrap_or(Outcome::NoStamps));
}

/// Publishes that the command's timestamps are about to be lost.
pub fn give_up(scope: &CallScope, mut command: Submitted) {
    publish_any(scope, &mut command, None, Outcome::NoStamps);
}

#[cold]
fn publish_any(scope: &CallScope, command: &mut Submitted, by: Option<Ticks>, outcome: Outcome) {
    scope.with_driver(command.device.driver, |scope| {
        let is_unread = by.is_some() && !matches!(outcome, Outcome::Counts { .. });
        if let Some(hEvent) = command.stamp_source.linked_event().filter(|_| is_unread) {
            // SAFETY: the event is ours, and its command has ended.
            unsafe { scope.own_call(zeEventHostReset { hEvent }) };
        }
        publish(scope, command, by, outcome)
    });
}

/// Gives up all of the queue's commands, and never again touches the events that its list is to signal.
pub fn abandon(scope: &CallScope, queue: &Queue) {
    queue.pending.read(true, |pending| {
        for command in pending.drain(..).filter(|command| !matches!(command.stamp_source, StampSource::Spent))
        {
            if command.stamp_source.linked_event().is_some() || matches!(command.validity, Validity::After(_))
            {
                let (id, now) = (command.id, scope.writer.clock.now_ordered());
                // Its loans never end.
                std::mem::forget(command);
                scope.writer.publish(now, Record::Completion { id, by: now, outcome: Outcome::NoStamps });
            } else {
                give_up(scope, command);
            }
        }
    });
}

#[inline(always)]
fn publish(scope: &CallScope, command: &mut Submitted, by: Option<Ticks>, outcome: Outcome) {
    let (id, now) = (command.id, scope.writer.clock.now_ordered());
    command.device.clock.refresh(scope, now);
    match std::mem::replace(&mut command.stamp_source, StampSource::Spent) {
        StampSource::Spent => return,
        StampSource::Own(pooled) => drop(pooled),
        StampSource::Borrowed(event, _) => {
            _ = lock(&event.state).claim.take_if(|(_, claimant)| *claimant == id)
        }
        _ => {}
    }
    scope.writer.publish(now, Record::Completion { id, by: by.unwrap_or(now), outcome });
}

/// Publishes what has become of those of the queue's commands that have ended.
pub fn collect(scope: &CallScope, queue: &Queue, waited: Waited) {
    queue.pending.read(!matches!(waited, Waited::Backlog), |pending| {
        if let Waited::Until { horizon, by } = waited {
            collect_waited(scope, pending, horizon, by);
        }
        if let Some(horizon) = collect_ended(scope, pending, waited) {
            collect_ended(scope, pending, Waited::Until { horizon, by: scope.writer.clock.now_ordered() });
        }
    });
}

/// Does as [`collect_ended`] would, at less cost, for the usual commands at the front: waited for, with events of
/// their own.
#[inline(never)]
fn collect_waited(scope: &CallScope, pending: &mut VecDeque<Submitted>, horizon: Ticks, by: Ticks) {
    let mut count = 0;
    for command in pending.iter_mut() {
        let is_usual = matches!(
            command,
            Submitted { stamp_source: StampSource::Own(_), validity: Validity::Always, .. }
        );
        if !is_usual || command.submitted > horizon || !std::ptr::eq(scope.driver, command.device.driver) {
            break;
        }
        match read(scope, command, true) {
            Some(outcome @ Outcome::Counts { start, end, .. }) => {
                teach_sampler(scope, command, start, end);
                let now = scope.writer.clock.now_ordered();
                command.device.clock.refresh(scope, now);
                scope.writer.publish(now, Record::Completion { id: command.id, by, outcome });
            }
            other => publish_any(scope, command, Some(by), other.unwrap_or(Outcome::NoStamps)),
        }
        count += 1;
    }
    let mut returns = Returns::default();
    // A pooled event is all that such a command may own.
    for command in pending.drain(..count).map(ManuallyDrop::new) {
        if let StampSource::Own(pooled) = &command.stamp_source {
            returns.add(pooled);
        }
    }
}

/// Returns a time up to which all commands have ended, if it passed over some that had not said so.
fn collect_ended(scope: &CallScope, pending: &mut VecDeque<Submitted>, waited: Waited) -> Option<Ticks> {
    let (mut seen, mut kept, mut misses, mut overtaken) = (0, 0, 0, None);
    while let Some(command) = pending.get_mut(seen).filter(|_| misses < MISSES) {
        let by = match waited {
            Waited::Until { horizon, by } if command.submitted <= horizon => Some(by),
            _ => None,
        };
        let (is_ours, in_order) =
            (matches!(command.stamp_source, StampSource::Own(_) | StampSource::Lent(_)), command.in_order);
        let is_near = std::ptr::eq(scope.driver, command.device.driver);
        let ended = if is_near { attempt(scope, command, by) } else { try_finish(scope, command, by) };
        if ended {
            overtaken = if kept > 0 && in_order && is_ours { Some(command.submitted) } else { overtaken };
        } else {
            misses += match waited {
                Waited::Backlog => usize::from(in_order),
                _ if in_order && matches!(command.validity, Validity::Always) => MISSES,
                _ => 1,
            };
            pending.swap(kept, seen);
            kept += 1;
        }
        seen += 1;
    }
    pending.drain(kept..seen);
    overtaken
}
