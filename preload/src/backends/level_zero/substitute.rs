//! Has a command signal an event of ours in place of the program's, without the program noticing.
//!
//! Right after the command, the list signals the program's event. That event's timestamps are then not the
//! command's, so the program's queries for them go to the substitute.

use std::ptr::{from_ref, null_mut};
use std::sync::Arc;

use super::append::append;
use super::entry_points::*;
use super::event::Event;
use super::event_kind::Kind;
use super::event_pool::{EventFlags, PooledEvent, SCRATCH_BYTES};
use super::plan::{Append, Role};
use super::queue::Placement;
use super::snapshot::barrier_args;
use super::{Handle, id, list};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::sys::sync::lock;

fn signals_flush(placement: &Placement) -> bool {
    placement.device.signals_flush && !placement.copy_engine
}

/// The substitute for an event of this `kind`. It has that event's scope, on which it depends whether the command's
/// writes to system memory are fenced. But where a scope means a flush, the program's event brings that about.
pub fn purpose(placement: &Placement, kind: Kind, role: Role) -> EventFlags {
    let signal = if signals_flush(placement) { 0 } else { kind.signal.into() };
    let is_kernel = role != Role::Work(Handle::NULL);
    EventFlags::signalling(signal)
        .with(EventFlags::MAPPED, kind.mapped)
        .with(EventFlags::FOR_KERNEL, is_kernel)
}

/// How the list signals the program's event.
#[derive(Clone, Copy)]
pub enum Relay {
    Barrier,
    /// By filling this address on the device. A barrier would flush a cache that the command does not, and a fill
    /// is a kernel, so the driver signals for it as it would have for the command.
    Fill(usize),
    /// By writing the time to this address, which on Intel's driver waits for all before it. After a barrier on an
    /// out-of-order immediate list, that driver would hold up the host in the program's next small copy.
    Timestamp(usize),
    /// The same, unless the driver has made the copy on the CPU, within the call. The host then signals, as it
    /// would have.
    HostOrTimestamp(usize),
}

impl Relay {
    /// `submits` tells whether what is appended runs at once.
    pub fn new(scope: &CallScope, placement: &Placement, kind: Kind, role: Role, submits: bool) -> Self {
        if submits && !placement.in_order && placement.device.is_intels {
            // A device may have been quick, and a flush that is due must then still come.
            let may_use_host =
                role == Role::Work(Handle::NULL) && !(signals_flush(placement) && kind.signal != 0);
            let relay = if may_use_host { Self::HostOrTimestamp } else { Self::Timestamp };
            return placement.event_pool.scratch_word(scope).map_or(Self::Barrier, relay);
        }
        let would_flush = signals_flush(placement) && kind.counter_based && kind.signal != 0;
        would_flush.then(|| placement.event_pool.scratch(scope)).flatten().map_or(Self::Barrier, Self::Fill)
    }

    /// Returns as [`EntryPoint::call`] does.
    ///
    /// # Safety
    /// The thread is appending to `list`, which may signal `event`, and has just been given `substitute`.
    pub unsafe fn append(
        self,
        scope: &CallScope,
        list: Handle,
        substitute: Handle,
        event: Handle,
    ) -> (i32, i32) {
        let pattern = 0_u32;
        let fill = |address| zeCommandListAppendMemoryFill {
            hCommandList: list,
            ptr: address as _,
            pattern: from_ref(&pattern).cast(),
            pattern_size: size_of_val(&pattern),
            size: SCRATCH_BYTES,
            hSignalEvent: event,
            numWaitEvents: 0,
            phWaitEvents: null_mut(),
        };
        let timestamp = |address| zeCommandListAppendWriteGlobalTimestamp {
            hCommandList: list,
            dstptr: address as _,
            hSignalEvent: event,
            numWaitEvents: 0,
            phWaitEvents: null_mut(),
        };
        // SAFETY: the caller's promise, and the memory is ours. Every driver has barriers.
        unsafe {
            match self {
                Self::Fill(address) if scope.own_call(fill(address)).is_some() => (0, 0),
                Self::HostOrTimestamp(_)
                    if scope.own_call(zeEventQueryStatus { hEvent: substitute }) == Some(0)
                        && scope.own_call(zeEventHostSignal { hEvent: event }).is_some() =>
                {
                    (0, 0)
                }
                Self::Timestamp(address) | Self::HostOrTimestamp(address)
                    if scope.own_call(timestamp(address)).is_some() =>
                {
                    (0, 0)
                }
                _ => barrier_args(list, event).call(scope.driver.function(id::zeCommandListAppendBarrier)),
            }
        }
    }
}

/// The event of ours that has the timestamps which the program expects of this one.
#[inline]
pub fn of(scope: &CallScope, event: Handle) -> Option<Arc<PooledEvent>> {
    lock(&Event::find(scope, event)?.substitute).clone().filter(|pooled| pooled.is_alive())
}

macro_rules! host_queries {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let substitute = of(scope, self.hEvent);
                let hEvent = substitute.as_ref().map_or(self.hEvent, |pooled| pooled.event);
                // SAFETY: the program's arguments, with an event of ours that is like its own.
                let result = unsafe { scope.call(Self { hEvent, ..self }) };
                scope.guarded(|| drop(substitute));
                result
            }
        }
    )*};
}
host_queries!(zeEventQueryTimestampsExp, zeEventQueryKernelTimestampsExt);

/// A query on the device, with substitutes in place of the events that have them.
struct Redirected {
    events: Vec<Handle>,
    /// The driver has a query wait for its counter-based events, and ours are not.
    waits: Vec<Handle>,
    substitutes: Vec<Arc<PooledEvent>>,
}

impl zeCommandListAppendQueryKernelTimestamps {
    /// # Safety
    /// As for [`EntryPoint::intercept`].
    unsafe fn redirect(self, scope: &CallScope) -> Option<Redirected> {
        // SAFETY: the caller's promise.
        let (events, waits) =
            unsafe { (array(self.phEvents, self.numEvents), array(self.phWaitEvents, self.numWaitEvents)) };
        let mut query =
            Redirected { events: events.to_vec(), waits: waits.to_vec(), substitutes: Vec::new() };
        for event in &mut query.events {
            if let Some(pooled) = of(scope, *event) {
                query.waits.push(std::mem::replace(event, pooled.event));
                query.substitutes.push(pooled);
            }
        }
        (!query.substitutes.is_empty()).then_some(query)
    }

    pub unsafe fn intercept(mut self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments, and the same with arrays that outlive the call.
        unsafe {
            let mut query = scope.guarded(|| self.redirect(scope)).flatten();
            if let Some(Redirected { events, waits, .. }) = &mut query {
                (self.phEvents, self.phWaitEvents) = (events.as_mut_ptr(), waits.as_mut_ptr());
                self.numWaitEvents = waits.len() as u32;
            }
            let (list, event) = (self.hCommandList, self.hSignalEvent);
            let shared = Append {
                list,
                event,
                waits: self.phWaitEvents,
                wait_count: self.numWaitEvents,
                role: Role::Other,
            };
            let result = append(scope, shared, |_| self, || None);
            scope.guarded(|| query.map(|query| list::keep(scope, list, query.substitutes)));
            result
        }
    }
}
