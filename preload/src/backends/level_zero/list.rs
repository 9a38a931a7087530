//! Tracks command lists and their contexts from creation to destruction.
//!
//! The API lets one thread at a time use a list. So a list's lock is held across driver calls that we make for that
//! list, though never across the program's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::Handle;
use super::abi::{LIST_IN_ORDER, Linked, ListDesc, QueueDesc};
use super::entry_points::*;
use super::event_pool::PooledEvent;
use super::overlap::Overlap;
use super::queue::{Mark, Placement, Queue};
use super::recording::Recording;
use super::{graph, sync};
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// `None` once the list is destroyed.
pub type Entry = Mutex<Option<List>>;

pub struct List {
    pub placement: Placement,
    pub form: Form,
    pub overlap: Overlap,
}

impl List {
    fn new(placement: Placement, form: Form) -> Self {
        Self { placement, form, overlap: Overlap::default() }
    }
}

pub enum Form {
    /// `capture` is the capture into a graph that it last took part in. It may yet read the events that it has
    /// `kept`, each up to a point.
    Immediate {
        queue: &'static Queue,
        capture: u64,
        kept: VecDeque<(Mark, Arc<PooledEvent>)>,
    },
    Regular(Box<Recording>),
}

#[inline]
pub fn find(scope: &CallScope, handle: Handle) -> Option<&'static Entry> {
    scope.process().level_zero().lists.get(handle)
}

/// Does `work` if `handle` is a regular list.
pub fn with_recording<T>(
    scope: &CallScope,
    handle: Handle,
    work: impl FnOnce(&Placement, &mut Recording) -> T,
) -> Option<T> {
    match lock(find(scope, handle)?).as_mut()? {
        List { placement, form: Form::Regular(recording), .. } => Some(work(placement, recording)),
        _ => None,
    }
}

/// Keeps events of ours, which the list has just been told to read, for as long as it may.
pub fn keep(scope: &CallScope, handle: Handle, events: Vec<Arc<PooledEvent>>) {
    let Some(entry) = find(scope, handle) else { return };
    match lock(entry).as_mut().map(|list| &mut list.form) {
        Some(Form::Regular(recording)) => recording.keep(events),
        Some(Form::Immediate { queue, capture, kept }) => match graph::of_capture(scope, *capture) {
            Some(graph) => lock(&graph).recording().keep(events),
            None => {
                kept.drain(..kept.partition_point(|(mark, _)| mark.has_ended()));
                kept.extend(events.into_iter().map(|event| (queue.latest(), event)));
            }
        },
        None => {}
    }
}

/// Makes a regular list for commands of our own, on an engine of `group`.
///
/// # Safety
/// Both handles are alive.
pub unsafe fn make_own(scope: &CallScope, hContext: Handle, hDevice: Handle, group: u32) -> Option<Handle> {
    let (desc, mut list) = (ListDesc { group, ..ListDesc::new() }, Handle::NULL);
    // SAFETY: the caller's promise, and the descriptor outlives the call.
    unsafe {
        scope.own_call(zeCommandListCreate {
            hContext,
            hDevice,
            desc: desc.as_in(),
            phCommandList: &mut list,
        })
    }?;
    Some(list)
}

fn define(scope: &CallScope, handle: Handle, list: Option<List>) {
    *lock(scope.process().level_zero().lists.entry(handle)) = list;
}

impl zeCommandListCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read and written what they point to.
        unsafe {
            scope.call_then(self, |_, _| {
                let placement = ListDesc::read(self.desc).and_then(|desc| {
                    Placement::new(
                        scope,
                        *self.phCommandList,
                        self.hContext,
                        self.hDevice,
                        (desc.group, 0),
                        desc.flags & LIST_IN_ORDER != 0,
                    )
                });
                define(
                    scope,
                    *self.phCommandList,
                    placement.map(|placement| List::new(placement, Form::Regular(Box::default()))),
                );
            })
        }
    }
}

impl zeCommandListCreateImmediate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read and written what they point to.
        unsafe {
            scope.call_then(self, |_, _| {
                let made = QueueDesc::read(self.altdesc).and_then(|desc| {
                    Queue::define(scope, *self.phCommandList, self.hContext, self.hDevice, desc)
                });
                let list = made.map(|(queue, placement)| {
                    List::new(placement, Form::Immediate { queue, capture: 0, kept: VecDeque::new() })
                });
                define(scope, *self.phCommandList, list);
            })
        }
    }
}

impl zeCommandListCreateCloneExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let cloned = |_, _| {
            // SAFETY: the driver has written the handle.
            let handle = unsafe { *self.phClonedCommandList };
            let twin = |placement: &Placement, recording: &mut Recording| {
                List::new(Placement { handle, ..*placement }, Form::Regular(Box::new(recording.twin())))
            };
            define(scope, handle, with_recording(scope, self.hCommandList, twin));
        };
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, cloned) }
    }
}

impl zeCommandListReset {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let emptied = |_, _| {
            let mut entry = find(scope, self.hCommandList).map(lock);
            if let Some(Some(List { form: Form::Regular(recording), overlap, .. })) = entry.as_deref_mut() {
                overlap.is_possible = false;
                std::mem::take(recording).retire(scope);
            }
        };
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, emptied) }
    }
}

impl zeCommandListDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        let list = find(scope, self.hCommandList).and_then(|entry| lock(entry).take());
        scope.process().level_zero().lists.remove(self.hCommandList);
        scope.guarded(|| graph::end(scope, self.hCommandList, Handle::NULL));
        // Intel's driver makes this very wait first, and with any other the program has.
        let wait = zeCommandListHostSynchronize { hCommandList: self.hCommandList, timeout: u64::MAX };
        // SAFETY: the program's arguments, and only an immediate list is waited for.
        let result =
            unsafe { Queue::destroy(scope, self, self.hCommandList, || scope.own_call(wait) == Some(0)) };
        scope.guarded(|| {
            if let Some(Form::Regular(recording)) = list.map(|list| list.form) {
                recording.retire(scope);
            }
            sync::tidy_if_exiting(scope);
        });
        result
    }
}

impl zeContextDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        scope.guarded(|| self.withdraw(scope));
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }

    /// The API has the program wait for all of a context's work before it destroys it.
    fn withdraw(self, scope: &CallScope) {
        let (state, now) = (&scope.process().level_zero(), scope.writer.clock.now_ordered());
        let Some(event_pools) = state.event_pools.get(self.hContext) else { return };
        for queue in state.queues.values() {
            if lock(&queue.placement).is_some_and(|placement| placement.context == self.hContext) {
                sync::collect_until(scope, Mark { queue, time: now }, now);
            }
        }
        for entry in state.lists.values() {
            if let Some(List { placement, form: Form::Regular(recording), .. }) = lock(entry).as_mut()
                && placement.context == self.hContext
            {
                std::mem::take(recording).retire(scope);
            }
        }
        graph::retire_context(scope, self.hContext);
        event_pools.values().for_each(|event_pool| event_pool.destroy(scope, true));
        state.event_pools.remove(self.hContext);
    }
}
