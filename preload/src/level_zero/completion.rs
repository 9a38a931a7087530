//! Reads commands' timestamps, and publishes what became of each, once. It only ever asks, and never waits.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::from_mut;
use std::sync::Arc;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Outcome, Record};

use super::Handle;
use super::abi::{NOT_READY, Timestamps};
use super::device::Device;
use super::event::{Event, EventState};
use super::queue::Queue;
use super::rows::{
    zeEventHostReset, zeEventHostSynchronize, zeEventQueryKernelTimestamp, zeEventQueryStatus,
};
use super::snapshot::Snapshot;
use super::stock::{Lease, Purpose, Returns};
use crate::process::lock;
use crate::sampler;
use crate::scope::Scope;

/// A look at a queue goes past this many unfinished commands that nothing has waited for.
const MISSES: usize = 16;

/// Where a command's timestamps will be.
pub enum Probe {
    /// In an event of ours, which serves this one run.
    Own(Lease),
    /// The same, and the program's queries of its own event read it too.
    Lent(Arc<Lease>),
    /// In an event of ours, which a regular list or a graph signals at each run.
    Recorded(Arc<Lease>),
    /// In the program's event, for as long as the command claims it.
    Borrowed(&'static Event, Handle),
    /// In this cell of a snapshot.
    Copied(Arc<Snapshot>, usize),
    /// Nowhere: the command's outcome has been published.
    Spent,
}

impl Probe {
    /// The event of ours that an immediate list itself signals for it. Intel's driver links such an event to the
    /// list until it is reset or seen to be signalled, and then writes to the list, freed or not.
    pub fn linked_event(&self) -> Option<Handle> {
        match self {
            Self::Own(lease) => Some(lease.event),
            Self::Lent(lease) => Some(lease.event),
            Self::Copied(snapshot, _) => snapshot.from_immediate.as_ref().map(|_| snapshot.done.event),
            _ => None,
        }
    }
}

pub struct Submitted {
    pub id: u64,
    pub probe: Probe,
    pub device: &'static Device,
    /// Under sampling, what to tell of its duration.
    pub kind: Option<&'static sampler::Kind>,
    /// When the call that put it in its queue returned.
    pub submitted: Ticks,
    /// It starts only when all before it in its queue have ended.
    pub in_order: bool,
    pub trust: Trust,
}

impl Submitted {
    /// The same command, once a device has been told to copy its timestamps.
    pub fn copied_to(self, snapshot: Arc<Snapshot>, cell: usize) -> Self {
        let trust = if let Trust::After(_) = self.trust { self.trust } else { Trust::Always };
        Self { probe: Probe::Copied(snapshot, cell), in_order: false, trust, ..self }
    }
}

/// When a command's event, being signalled, shows this command and not an earlier one.
#[derive(Clone)]
pub enum Trust {
    Always,
    /// Once the list that takes this snapshot has reset it.
    After(Arc<Snapshot>),
    /// Only once the command is known to have ended.
    WhenWaited,
}

impl Trust {
    pub fn unless(spent: bool) -> Self {
        if spent { Self::WhenWaited } else { Self::Always }
    }

    #[inline]
    fn holds(&self, scope: &Scope) -> bool {
        match self {
            Self::Always => true,
            Self::After(snapshot) => {
                // SAFETY: the event is ours.
                unsafe { scope.ask(zeEventQueryStatus { hEvent: snapshot.done.event }) == Some(0) }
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
fn read(scope: &Scope, command: &Submitted, has_ended: bool) -> Option<Outcome> {
    let (hEvent, cell, for_kernel) = match &command.probe {
        Probe::Own(lease) => (lease.event, None, lease.purpose.is(Purpose::FOR_KERNEL)),
        Probe::Lent(lease) | Probe::Recorded(lease) => {
            (lease.event, None, lease.purpose.is(Purpose::FOR_KERNEL))
        }
        Probe::Borrowed(_, event) => (*event, None, false),
        Probe::Copied(snapshot, index) => (snapshot.done.event, Some(snapshot.cells.at(*index)), false),
        Probe::Spent => return None,
    };
    let mut stamps = Timestamps::default();
    // SAFETY: an event is alive while a probe names it, and a snapshot's cells are written before its event.
    let result = unsafe {
        let status = match command.probe {
            _ if has_ended && cell.is_none() => Some(0),
            Probe::Borrowed(event, _) => poll_theirs(scope, command.device, event),
            _ => scope.ask(zeEventQueryStatus { hEvent }),
        };
        if for_kernel && status == Some(0) {
            // Intel's driver writes out a kernel's `printf` in a wait for the event that the kernel signals.
            scope.ask(zeEventHostSynchronize { hEvent, timeout: 0 });
        }
        match (status, cell) {
            (Some(0), _) if !command.device.clock.keeps_time() => return Some(Outcome::NoStamps),
            (Some(0), Some(cell)) => status.inspect(|_| stamps = cell.read_volatile()),
            (Some(0), None) => {
                scope.ask(zeEventQueryKernelTimestamp { hEvent, dstptr: from_mut(&mut stamps).cast() })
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
unsafe fn poll_theirs(scope: &Scope, device: &Device, event: &Event) -> Option<i32> {
    let EventState { kind, handle: hEvent, .. } = event.now();
    // SAFETY: the caller's promise.
    unsafe {
        match kind?.counter_based {
            true => Some(NOT_READY),
            false if device.signals_flush => scope.ask(zeEventQueryStatus { hEvent }),
            false => scope.ask(zeEventHostSynchronize { hEvent, timeout: 0 }),
        }
    }
}

/// Publishes the command's outcome if it has one, as it has if it is known to have ended `by` some time.
/// Returns whether nothing is left to do for it.
pub fn try_finish(scope: &Scope, command: &mut Submitted, by: Option<Ticks>) -> bool {
    scope.with_driver(command.device.driver, |scope| attempt(scope, command, by))
}

/// As [`try_finish`], with the command's driver as the one to ask.
#[inline(always)]
fn attempt(scope: &Scope, command: &mut Submitted, by: Option<Ticks>) -> bool {
    let is_lost = match command.probe {
        Probe::Spent => return true,
        // Its claim may have been ended while another thread had the queue.
        Probe::Borrowed(event, _) => lock(&event.state).claim.is_none_or(|(_, id)| id != command.id),
        _ => false,
    };
    // The poll comes first, even where a wait makes it needless: it ends the event's link to its list.
    let is_readable = (command.trust.holds(scope) || by.is_some()) && !is_lost;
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
fn teach_sampler(scope: &Scope, command: &Submitted, start: u64, end: u64) {
    if let Some(kind) = command.kind
        && let Some(sampler) = &scope.process().sampler
    {
        sampler.learn(kind, command.device.clock.duration_ns(start, end));
    }
}

/// Publishes what the command's event holds now, which is all that it ever will for us.
pub fn finish_now(scope: &Scope, command: &mut Submitted) {
    let outcome = scope.with_driver(command.device.driver, |scope| read(scope, command, false));
    publish_any(scope, command, None, outcome.unwrap_or(Outcome::NoStamps));
}

/// Publishes that the command's timestamps are about to be lost.
pub fn give_up(scope: &Scope, mut command: Submitted) {
    publish_any(scope, &mut command, None, Outcome::NoStamps);
}

#[cold]
fn publish_any(scope: &Scope, command: &mut Submitted, by: Option<Ticks>, outcome: Outcome) {
    scope.with_driver(command.device.driver, |scope| {
        let is_unread = by.is_some() && !matches!(outcome, Outcome::Counts { .. });
        if let Some(hEvent) = command.probe.linked_event().filter(|_| is_unread) {
            // SAFETY: the event is ours, and its command has ended.
            unsafe { scope.ask(zeEventHostReset { hEvent }) };
        }
        publish(scope, command, by, outcome)
    });
}

/// Gives up all of the queue's commands, and never again touches the events that its list is to signal.
pub fn abandon(scope: &Scope, queue: &Queue) {
    queue.pending.read(true, |pending| {
        for command in pending.drain(..).filter(|command| !matches!(command.probe, Probe::Spent)) {
            if command.probe.linked_event().is_some() || matches!(command.trust, Trust::After(_)) {
                let (id, now) = (command.id, scope.outlet.clock.now_ordered());
                // Its loans never end.
                std::mem::forget(command);
                scope.outlet.publish(now, Record::Completion { id, by: now, outcome: Outcome::NoStamps });
            } else {
                give_up(scope, command);
            }
        }
    });
}

#[inline(always)]
fn publish(scope: &Scope, command: &mut Submitted, by: Option<Ticks>, outcome: Outcome) {
    let (id, now) = (command.id, scope.outlet.clock.now_ordered());
    command.device.clock.refresh(scope, now);
    match std::mem::replace(&mut command.probe, Probe::Spent) {
        Probe::Spent => return,
        Probe::Own(lease) => drop(lease),
        Probe::Borrowed(event, _) => _ = lock(&event.state).claim.take_if(|(_, claimant)| *claimant == id),
        _ => {}
    }
    scope.outlet.publish(now, Record::Completion { id, by: by.unwrap_or(now), outcome });
}

/// Publishes what has become of those of the queue's commands that have ended.
pub fn collect(scope: &Scope, queue: &Queue, waited: Waited) {
    queue.pending.read(!matches!(waited, Waited::Backlog), |pending| {
        if let Waited::Until { horizon, by } = waited {
            sweep(scope, pending, horizon, by);
        }
        if let Some(horizon) = sift(scope, pending, waited) {
            sift(scope, pending, Waited::Until { horizon, by: scope.outlet.clock.now_ordered() });
        }
    });
}

/// Does as [`sift`] would, at less cost, for the usual commands at the front: waited for, with events of their own.
#[inline(never)]
fn sweep(scope: &Scope, pending: &mut VecDeque<Submitted>, horizon: Ticks, by: Ticks) {
    let mut count = 0;
    for command in pending.iter_mut() {
        let is_usual = matches!(command, Submitted { probe: Probe::Own(_), trust: Trust::Always, .. });
        if !is_usual || command.submitted > horizon || !std::ptr::eq(scope.driver, command.device.driver) {
            break;
        }
        match read(scope, command, true) {
            Some(outcome @ Outcome::Counts { start, end, .. }) => {
                teach_sampler(scope, command, start, end);
                let now = scope.outlet.clock.now_ordered();
                command.device.clock.refresh(scope, now);
                scope.outlet.publish(now, Record::Completion { id: command.id, by, outcome });
            }
            other => publish_any(scope, command, Some(by), other.unwrap_or(Outcome::NoStamps)),
        }
        count += 1;
    }
    let mut returns = Returns::default();
    // A lease is all that such a command may own.
    for command in pending.drain(..count).map(ManuallyDrop::new) {
        if let Probe::Own(lease) = &command.probe {
            returns.add(lease);
        }
    }
}

/// Returns a time up to which all commands have ended, if it passed over some that had not said so.
fn sift(scope: &Scope, pending: &mut VecDeque<Submitted>, waited: Waited) -> Option<Ticks> {
    let (mut seen, mut kept, mut misses, mut overtaken) = (0, 0, 0, None);
    while let Some(command) = pending.get_mut(seen).filter(|_| misses < MISSES) {
        let by = match waited {
            Waited::Until { horizon, by } if command.submitted <= horizon => Some(by),
            _ => None,
        };
        let (is_ours, in_order) = (matches!(command.probe, Probe::Own(_) | Probe::Lent(_)), command.in_order);
        let is_near = std::ptr::eq(scope.driver, command.device.driver);
        let ended = if is_near { attempt(scope, command, by) } else { try_finish(scope, command, by) };
        if ended {
            overtaken = if kept > 0 && in_order && is_ours { Some(command.submitted) } else { overtaken };
        } else {
            misses += match waited {
                Waited::Backlog => usize::from(in_order),
                _ if in_order && matches!(command.trust, Trust::Always) => MISSES,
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
