//! Reads commands' timestamps, and publishes what became of each, once. It only ever asks, and never waits.

use std::collections::VecDeque;
use std::ptr::from_mut;
use std::sync::Arc;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Outcome, Record};

use super::Handle;
use super::abi::{NOT_READY, Timestamps};
use super::device::Device;
use super::event::Event;
use super::queue::Queue;
use super::rows::{zeEventDestroy, zeEventQueryKernelTimestamp, zeEventQueryStatus};
use super::snapshot::Snapshot;
use super::stock::Lease;
use crate::process::lock;
use crate::scope::Scope;

/// A look at a queue goes past this many unfinished commands that nothing has waited for.
const MISSES: usize = 16;

/// Where a command's timestamps will be.
pub enum Probe {
    /// In an event of ours, which serves this one run.
    Own(Lease),
    /// In an event of ours, which a regular list signals at each run.
    Recorded(Arc<Lease>),
    /// In the program's event, for as long as the command claims it.
    Borrowed(&'static Event, Handle),
    /// In an event that the program has given up, and that we must destroy.
    Adopted(Handle),
    /// In this cell of a snapshot.
    Copied(Arc<Snapshot>, usize),
    /// Nowhere: the command's outcome has been published.
    Spent,
}

pub struct Submitted {
    pub id: u64,
    pub probe: Probe,
    pub device: &'static Device,
    /// When the call that put it in its queue returned.
    pub submitted: Ticks,
    /// It starts only when all before it in its queue have ended.
    pub in_order: bool,
    /// Its event may show an earlier command, so it is read only once it is known to have ended.
    pub doubtful: bool,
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
#[inline]
fn read(scope: &Scope, probe: &Probe, counter: u64) -> Option<Outcome> {
    let mut stamps = Timestamps::default();
    // SAFETY: each event is alive while a probe names it, and a snapshot's cells are written before its event.
    let result = unsafe {
        let mut query =
            |hEvent| scope.ask(zeEventQueryKernelTimestamp { hEvent, dstptr: from_mut(&mut stamps).cast() });
        match probe {
            Probe::Own(lease) => query(lease.event),
            Probe::Recorded(lease) => query(lease.event),
            Probe::Borrowed(_, event) | Probe::Adopted(event) => query(*event),
            Probe::Copied(snapshot, index) => scope
                .ask(zeEventQueryStatus { hEvent: snapshot.done.event })
                .inspect(|_| stamps = snapshot.cells.at(*index).read_volatile()),
            Probe::Spent => None,
        }
    };
    let [start, end] = stamps.global;
    match result {
        Some(0) => Some(Outcome::Counts { counter, start, end }),
        Some(NOT_READY) => None,
        _ => Some(Outcome::Failed),
    }
}

/// Publishes the command's outcome if it has one, as it has if it is known to have ended `by` some time.
/// Returns whether nothing is left to do for it.
#[inline]
pub fn try_finish(scope: &Scope, command: &mut Submitted, by: Option<Ticks>) -> bool {
    let claimed = |event: &Event| lock(&event.state).claim.is_some_and(|(_, id)| id == command.id);
    let outcome = match command.probe {
        Probe::Spent => return true,
        // Its claim was ended while another thread had the queue.
        Probe::Borrowed(event, _) if !claimed(event) => Some(Outcome::NoStamps),
        _ if command.doubtful && by.is_none() => None,
        _ => with_its_driver(scope, command.device, |scope| {
            read(scope, &command.probe, command.device.handle.key())
        }),
    };
    let outcome = outcome.or(by.map(|_| Outcome::NoStamps));
    outcome.map(|outcome| publish(scope, command, by, outcome)).is_some()
}

/// Publishes what the command's event holds now, which is all that it ever will for us.
pub fn finish_now(scope: &Scope, command: &mut Submitted) {
    let counter = command.device.handle.key();
    let outcome = with_its_driver(scope, command.device, |scope| read(scope, &command.probe, counter));
    publish(scope, command, None, outcome.unwrap_or(Outcome::NoStamps));
}

/// Publishes that the command's timestamps are about to be lost.
pub fn give_up(scope: &Scope, mut command: Submitted) {
    publish(scope, &mut command, None, Outcome::NoStamps);
}

#[inline(always)]
fn with_its_driver<T>(scope: &Scope, device: &Device, work: impl FnOnce(&Scope) -> T) -> T {
    scope.with_driver(device.driver, work)
}

fn publish(scope: &Scope, command: &mut Submitted, by: Option<Ticks>, outcome: Outcome) {
    let (id, now) = (command.id, scope.outlet.clock.now_ordered());
    with_its_driver(scope, command.device, |scope| {
        command.device.keep_time(scope, now);
        match std::mem::replace(&mut command.probe, Probe::Spent) {
            Probe::Spent => return,
            Probe::Borrowed(event, _) => {
                _ = lock(&event.state).claim.take_if(|(_, claimant)| *claimant == id)
            }
            // SAFETY: the program asked for this, and has forgotten the event.
            Probe::Adopted(hEvent) => _ = unsafe { scope.ask(zeEventDestroy { hEvent }) },
            _ => {}
        }
        scope.outlet.publish(now, Record::Completion { id, by: by.unwrap_or(now), outcome });
    });
}

/// Publishes what has become of those of the queue's commands that have ended.
pub fn collect(scope: &Scope, queue: &Queue, waited: Waited) {
    queue.pending.read(!matches!(waited, Waited::Backlog), |pending| {
        if let Some(horizon) = sift(scope, pending, waited) {
            sift(scope, pending, Waited::Until { horizon, by: scope.outlet.clock.now_ordered() });
        }
    });
}

/// Returns a time up to which all commands have ended, if it passed over some that had not said so.
fn sift(scope: &Scope, pending: &mut VecDeque<Submitted>, waited: Waited) -> Option<Ticks> {
    let (mut seen, mut kept, mut misses, mut overtaken) = (0, 0, 0, None);
    while let Some(command) = pending.get_mut(seen).filter(|_| misses < MISSES) {
        let by = match waited {
            Waited::Until { horizon, by } if command.submitted <= horizon => Some(by),
            _ => None,
        };
        let (is_ours, in_order) = (matches!(command.probe, Probe::Own(_)), command.in_order);
        if try_finish(scope, command, by) {
            overtaken = if kept > 0 && in_order && is_ours { Some(command.submitted) } else { overtaken };
        } else {
            misses += match waited {
                Waited::Backlog => usize::from(in_order),
                _ if in_order && !command.doubtful => MISSES,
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
