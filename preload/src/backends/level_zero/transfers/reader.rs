//! Reads allocations back on immediate lists of our own, which last for one call of the program's, or until
//! their work has ended.

use std::ptr::null_mut;
use std::time::{Duration, Instant};

use crate::backends::level_zero::abi::{
    EventDesc, Linked, POOL_HOST_VISIBLE, PoolDesc, QueueDesc, SCOPE_HOST,
};
use crate::backends::level_zero::entry_points::*;
use crate::backends::level_zero::event::Event;
use crate::backends::level_zero::queue::Placement;
use crate::backends::level_zero::snapshot::{barrier_args, copy_args};
use crate::backends::level_zero::{Handle, id};
use crate::features::transfers::{Fetched, MemoryRef, Reader, Unfinished};
use crate::intercept::scope::CallScope;

pub struct Beside {
    /// Where the program's copy goes: a queue, or an immediate list.
    placement: Placement,
    is_queue: bool,
    /// By device.
    lists: Vec<(Handle, Handle)>,
}

/// An event that we did not see made is not asked about.
pub fn has_happened(scope: &CallScope, hEvent: Handle, timeout: u64) -> bool {
    let is_known = Event::find(scope, hEvent).is_some_and(|event| event.now().kind.is_some());
    // SAFETY: the event is alive.
    is_known && unsafe { scope.own_call(zeEventHostSynchronize { hEvent, timeout }) } == Some(0)
}

/// A wait for the work that an immediate list has so far.
struct Drain {
    list: Handle,
    /// The pool and the event of a barrier, for loaders before Level Zero 1.6, which cannot wait for a list.
    barrier: Option<(Handle, Handle)>,
}

impl Drain {
    /// # Safety
    /// The list is in `hContext`, is this thread's to use, and outlives the result.
    unsafe fn new(scope: &CallScope, hContext: Handle, list: Handle) -> Option<Self> {
        if scope.driver.function(id::zeCommandListHostSynchronize) != 0 {
            return Some(Self { list, barrier: None });
        }
        let pool = PoolDesc { flags: POOL_HOST_VISIBLE, count: 1, ..PoolDesc::new() };
        let event = EventDesc { signal: SCOPE_HOST, wait: SCOPE_HOST, ..EventDesc::new() };
        let (mut hEventPool, mut hEvent) = (Handle::NULL, Handle::NULL);
        // SAFETY: the caller's promise, and there is room for the handles.
        unsafe {
            let (desc, phEventPool) = (pool.as_in(), &raw mut hEventPool);
            scope.own_call(zeEventPoolCreate {
                hContext,
                desc,
                numDevices: 0,
                phDevices: null_mut(),
                phEventPool,
            })?;
            scope.own_call(zeEventCreate { hEventPool, desc: event.as_in(), phEvent: &raw mut hEvent })?;
            scope.own_call(barrier_args(list, hEvent))?;
        }
        Some(Self { list, barrier: Some((hEventPool, hEvent)) })
    }

    /// Returns whether the work has ended, after which it must not be called again.
    fn wait(&self, scope: &CallScope, timeout: u64) -> bool {
        // SAFETY: the promise made to `new`. An event that the list has yet to signal is never destroyed.
        unsafe {
            let Some((hEventPool, hEvent)) = self.barrier else {
                return scope.own_call(zeCommandListHostSynchronize { hCommandList: self.list, timeout })
                    == Some(0);
            };
            let has_ended = scope.own_call(zeEventHostSynchronize { hEvent, timeout }) == Some(0);
            if has_ended {
                scope.own_call(zeEventDestroy { hEvent });
                scope.own_call(zeEventPoolDestroy { hEventPool });
            }
            has_ended
        }
    }
}

/// A list of ours with a read-back in it. With no `Drain`, there is no telling when that ends.
struct Busy(Option<Drain>);

impl Unfinished for Busy {
    fn has_ended(&self, scope: &CallScope) -> bool {
        let Some(drain) = self.0.as_ref().filter(|drain| drain.wait(scope, 0)) else { return false };
        // SAFETY: the list is ours, and idle.
        unsafe { scope.own_call(zeCommandListDestroy { hCommandList: drain.list }) };
        true
    }
}

impl Beside {
    pub fn new(placement: Placement, is_queue: bool) -> Self {
        Self { placement, is_queue, lists: Vec::new() }
    }

    fn list(&mut self, scope: &CallScope, hDevice: Handle) -> Option<Handle> {
        if let Some(&(_, list)) = self.lists.iter().find(|(device, _)| *device == hDevice) {
            return Some(list);
        }
        // The program's engine has just been seen to run, and any other may be held up. Another device need not
        // have that engine, but each has a first.
        let Placement { device, group, index, .. } = self.placement;
        let (group, index) = if hDevice == device.handle { (group, index) } else { (0, 0) };
        let (desc, mut list) = (QueueDesc { group, index, ..QueueDesc::new() }, Handle::NULL);
        let (hContext, altdesc) = (self.placement.context, desc.as_in());
        // SAFETY: the context has memory on this device, and there is room for the handle.
        unsafe {
            scope.own_call(zeCommandListCreateImmediate {
                hContext,
                hDevice,
                altdesc,
                phCommandList: &raw mut list,
            })
        }?;
        self.lists.push((hDevice, list));
        Some(list)
    }
}

impl Reader for Beside {
    fn settle(&mut self, scope: &CallScope, waits: &[Handle], limit: Duration) -> bool {
        let (target, since) = (self.placement.handle, Instant::now());
        let left = || limit.saturating_sub(since.elapsed()).as_nanos() as u64;
        // SAFETY: the program is about to submit there.
        let is_idle = || unsafe {
            match self.is_queue {
                true => {
                    scope.own_call(zeCommandQueueSynchronize { hCommandQueue: target, timeout: left() })
                        == Some(0)
                }
                false => Drain::new(scope, self.placement.context, target)
                    .is_some_and(|drain| drain.wait(scope, left())),
            }
        };
        // Until the queue is idle, an event may still have an earlier signal, which a command there will reset.
        (self.placement.synchronous || is_idle())
            && waits.iter().all(|&event| has_happened(scope, event, left()))
    }

    fn fetch(
        &mut self,
        scope: &CallScope,
        from: MemoryRef,
        device: Handle,
        into: &mut [u8],
        limit: Duration,
    ) -> Fetched {
        let device = if device == Handle::NULL { self.placement.device.handle } else { device };
        let Some(hCommandList) = self.list(scope, device) else {
            return Fetched::Refused;
        };
        let copy = copy_args(hCommandList, from.at as _, into.as_mut_ptr().cast(), into.len());
        // SAFETY: the bytes are within a live allocation, and `into` lasts until they have come.
        let Some(drain) = (unsafe {
            scope.own_call(copy).map(|_| Drain::new(scope, self.placement.context, hCommandList))
        }) else {
            return Fetched::Refused;
        };
        if drain.as_ref().is_some_and(|drain| drain.wait(scope, limit.as_nanos() as u64)) {
            return Fetched::Done;
        }
        // A list with work in it must not be destroyed.
        self.lists.retain(|&(_, list)| list != hCommandList);
        Fetched::Pending(Box::new(Busy(drain)))
    }

    fn close(&mut self, scope: &CallScope) {
        for (_, hCommandList) in self.lists.drain(..) {
            // SAFETY: the list is ours, and idle.
            unsafe { scope.own_call(zeCommandListDestroy { hCommandList }) };
        }
    }
}
