//! Timestamps that a device copies out of events before it wipes them, when the host has not read them yet.
//!
//! What we append is ordered by barriers alone, since an event might never come. But Intel's driver has a query
//! wait for each counter-based event in it, so none is named before the command that signals it is submitted.
//!
//! That driver keeps 64 KB for each query until its list is reset. So none goes into an immediate list.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::abi::Timestamps;
use super::entry_points::*;
use super::event_pool::{Cells, EventFlags, ListLease, PooledEvent};
use super::queue::Placement;
use super::{Handle, list};
use crate::intercept::scope::CallScope;

pub struct Snapshot {
    pub cells: Cells,
    /// Signalled once the cells are written.
    pub done: PooledEvent,
    /// What takes it, if an immediate list then signals `done` itself.
    pub from_immediate: Option<Means>,
}

/// What must last until an immediate list has taken a snapshot.
#[expect(dead_code, reason = "each is only kept")]
pub enum Means {
    /// The list of ours that it runs once.
    List(ListLease),
    /// The snapshot that it copies.
    Original(Arc<Snapshot>),
}

/// What a list of ours is to copy, each into the cell of its index.
#[derive(Default)]
pub struct Sources {
    pub count: usize,
    pub events: Vec<(usize, Handle)>,
    pub cells: Vec<(usize, *mut Timestamps)>,
    /// Events of ours to reset afterwards.
    pub resets: Vec<Handle>,
}

/// Appends a barrier that signals `event`, unless that is null.
///
/// # Safety
/// The thread may append to `list`, and `event` is null or alive.
#[inline]
pub unsafe fn barrier(scope: &CallScope, list: Handle, event: Handle) -> Option<i32> {
    // SAFETY: the caller's promise.
    unsafe { scope.own_call(barrier_args(list, event)) }
}

#[inline]
pub fn barrier_args(hCommandList: Handle, hSignalEvent: Handle) -> zeCommandListAppendBarrier {
    zeCommandListAppendBarrier { hCommandList, hSignalEvent, numWaitEvents: 0, phWaitEvents: null_mut() }
}

/// Has an immediate list run a closed list of ours, after `waits`, and then signal `event` unless that is null.
///
/// # Safety
/// The thread may append to `immediate`, and the other handles are alive.
pub unsafe fn run_own(
    scope: &CallScope,
    immediate: Handle,
    mut list: Handle,
    event: Handle,
    waits: &[Handle],
) -> Option<i32> {
    // SAFETY: the caller's promise. The driver only reads the wait list.
    unsafe {
        scope.own_call(zeCommandListImmediateAppendCommandListsExp {
            hCommandListImmediate: immediate,
            numCommandLists: 1,
            phCommandLists: &mut list,
            hSignalEvent: event,
            numWaitEvents: waits.len() as u32,
            phWaitEvents: if waits.is_empty() { null_mut() } else { waits.as_ptr().cast_mut() },
        })
    }
}

/// Of a copy that neither waits for an event nor signals one.
pub fn copy_args(
    hCommandList: Handle,
    srcptr: *const c_void,
    dstptr: *mut c_void,
    size: usize,
) -> zeCommandListAppendMemoryCopy {
    zeCommandListAppendMemoryCopy {
        hCommandList,
        dstptr,
        srcptr,
        size,
        hSignalEvent: Handle::NULL,
        numWaitEvents: 0,
        phWaitEvents: null_mut(),
    }
}

impl Snapshot {
    fn new(scope: &CallScope, placement: &Placement, count: usize) -> Option<Self> {
        if placement.copy_engine || !scope.may_time() {
            return None;
        }
        Some(Self {
            done: placement.event_pool.pooled(scope, EventFlags::PUBLISHING)?,
            cells: placement.event_pool.cells(scope, count)?,
            from_immediate: None,
        })
    }

    /// Copies events into consecutive cells. It gives no offsets: Intel's driver does not copy them, and the
    /// device would read them at each run.
    ///
    /// # Safety
    /// The thread may append to `list`, and the events are alive.
    unsafe fn query(
        &self,
        scope: &CallScope,
        list: Handle,
        events: &[(usize, Handle)],
        signal: Handle,
    ) -> Option<i32> {
        let (first, _) = *events.first()?;
        let mut events: Vec<_> = events.iter().map(|&(_, event)| event).collect();
        // SAFETY: the caller's promise, and the snapshot has a cell for each index.
        unsafe {
            scope.own_call(zeCommandListAppendQueryKernelTimestamps {
                hCommandList: list,
                numEvents: events.len() as u32,
                phEvents: events.as_mut_ptr(),
                dstptr: self.cells.at(first).cast(),
                pOffsets: null(),
                hSignalEvent: signal,
                numWaitEvents: 0,
                phWaitEvents: null_mut(),
            })
        }
    }

    /// Has the program's regular list, or the graph that it captures, copy one event's timestamps: after all that
    /// it holds and before all that follows.
    ///
    /// # Safety
    /// The program is appending to that list, on this thread, and `event` is alive.
    #[cold]
    pub unsafe fn append(scope: &CallScope, placement: &Placement, event: Handle) -> Option<Arc<Self>> {
        let snapshot = Self::new(scope, placement, 1)?;
        // SAFETY: the caller's promise.
        unsafe {
            let order =
                || if placement.in_order { Some(0) } else { barrier(scope, placement.handle, Handle::NULL) };
            order()?;
            snapshot.query(scope, placement.handle, &[(0, event)], snapshot.done.event)?;
            order();
        }
        Some(Arc::new(snapshot))
    }

    /// As [`Self::append`], for an immediate list, which runs a list of ours.
    ///
    /// # Safety
    /// As for [`Self::append`].
    #[cold]
    pub unsafe fn take_once(scope: &CallScope, placement: &Placement, event: Handle) -> Option<Arc<Self>> {
        let (snapshot, once) =
            (Self::new(scope, placement, 1)?, placement.event_pool.list(scope, placement.group)?);
        let hCommandList = once.list;
        // SAFETY: the caller's promise, and the other list is ours.
        unsafe {
            barrier(scope, hCommandList, Handle::NULL)?;
            snapshot.query(scope, hCommandList, &[(0, event)], Handle::NULL)?;
            barrier(scope, hCommandList, Handle::NULL)?;
            scope.own_call(zeCommandListClose { hCommandList })?;
            run_own(scope, placement.handle, hCommandList, snapshot.done.event, &[])?;
        }
        Some(Arc::new(Self { from_immediate: Some(Means::List(once)), ..snapshot }))
    }

    /// Has an in-order immediate list take this snapshot of `count` cells by running its `list`, after `waits`, and
    /// then copy it. So one list serves any number of runs in flight.
    ///
    /// # Safety
    /// The program is appending to the list of `placement`, on this thread, with these `waits`.
    #[cold]
    pub unsafe fn take_and_copy(
        self: &Arc<Self>,
        scope: &CallScope,
        placement: &Placement,
        list: Handle,
        count: usize,
        waits: &[Handle],
    ) -> Option<Arc<Self>> {
        let copy = Self::new(scope, placement, count)?;
        let (from, to, bytes) =
            (self.cells.at(0).cast(), copy.cells.at(0).cast(), count * size_of::<Timestamps>());
        // SAFETY: the caller's promise, and both snapshots have that many cells.
        unsafe {
            run_own(scope, placement.handle, list, Handle::NULL, waits)?;
            scope.own_call(zeCommandListAppendMemoryCopy {
                hSignalEvent: copy.done.event,
                ..copy_args(placement.handle, from, to, bytes)
            })?;
        }
        Some(Arc::new(Self { from_immediate: Some(Means::Original(self.clone())), ..copy }))
    }

    /// A snapshot, and a closed list of ours that takes it, for an engine like `placement`'s.
    ///
    /// # Safety
    /// All of `sources` outlive the list's runs.
    #[cold]
    pub unsafe fn with_list(
        scope: &CallScope,
        placement: &Placement,
        sources: &Sources,
    ) -> Option<(Arc<Self>, Handle)> {
        let snapshot = Self::new(scope, placement, sources.count)?;
        // SAFETY: the caller's promise, and the list is ours.
        unsafe {
            let hCommandList =
                list::make_own(scope, placement.context, placement.device.handle, placement.group)?;
            if snapshot.fill(scope, hCommandList, sources).is_none() {
                scope.own_call(zeCommandListDestroy { hCommandList });
                return None;
            }
            Some((Arc::new(snapshot), hCommandList))
        }
    }

    unsafe fn fill(&self, scope: &CallScope, hCommandList: Handle, sources: &Sources) -> Option<i32> {
        // SAFETY: as for `with_list`.
        unsafe {
            barrier(scope, hCommandList, Handle::NULL)?;
            for run in sources.events.chunk_by(|(one, _), (next, _)| one + 1 == *next) {
                self.query(scope, hCommandList, run, Handle::NULL)?;
            }
            for &(index, cell) in &sources.cells {
                let (from, to) = (cell.cast(), self.cells.at(index).cast());
                scope.own_call(copy_args(hCommandList, from, to, size_of::<Timestamps>()))?;
            }
            barrier(scope, hCommandList, Handle::NULL)?;
            for &hEvent in &sources.resets {
                scope.own_call(zeCommandListAppendEventReset { hCommandList, hEvent })?;
            }
            barrier(scope, hCommandList, self.done.event)?;
            scope.own_call(zeCommandListClose { hCommandList })
        }
    }
}
