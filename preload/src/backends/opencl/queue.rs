//! Tracks each queue from its creation until the program has released it and its commands' times have been read.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use xpuprof_wire::record::Record;

use super::completion::Submitted;
use super::constants::*;
use super::entry_points::{clReleaseCommandQueue, clRetainCommandQueue};
use super::query::Object;
use super::quirks::{QueryWaits, Quirks};
use super::{Handle, device, serialize, unsynced};
use crate::intercept::driver::Driver;
use crate::intercept::pending::Pending;
use crate::intercept::scope::CallScope;
use crate::sys::handle_map::HandleMap;
use crate::sys::sync::lock;

/// Of the released queues whose profiling was hidden, at least this many are remembered.
const REMEMBERED: usize = 1 << 14;

#[derive(Default)]
pub struct Queues {
    all: HandleMap<Queue, 64>,
    /// Every queue that has commands pending, and some that no longer do.
    busy: Mutex<Vec<&'static Queue>>,
    /// Released queues whose profiling was hidden, as their events may outlive them: the newer ones, and the older.
    /// Its lock is held while an entry of `all` is made or removed.
    gone: Mutex<[BTreeSet<Handle>; 2]>,
}

/// Its flags are `Relaxed`: they change when the queue is made, before the program can share it.
///
/// Once retired it serves another queue, so a reference that outlasts the program's may only be used to collect.
#[derive(Default)]
pub struct Queue {
    pub pending: Pending<Submitted>,
    details: Mutex<Details>,
    /// Since the last sync, a command has waited for events, which may be other queues'.
    pub has_waited: AtomicBool,
    /// The CLI has its definition, and the program has not released it.
    defined: AtomicBool,
    /// It is to be retired when nothing is pending.
    released: AtomicBool,
    /// It is among the busy ones. The lock of `pending` orders this with its commands.
    listed: AtomicBool,
    queries_wait: AtomicBool,
    /// The program's references. Zero for a queue that it has released, or that we did not see it make.
    references: AtomicU64,
    /// As the driver has them.
    properties: AtomicU64,
    /// Profiling is on, and the program did not ask for it.
    pub hidden: AtomicBool,
    /// The property list that the program gave, where we gave another.
    pub given: Mutex<Option<Vec<u64>>>,
}

#[derive(Clone, Copy, Default)]
pub struct Details {
    pub handle: Handle,
    /// For when its commands are collected in a call to another driver.
    pub driver: Option<&'static Driver>,
    pub quirks: Quirks,
}

impl Queues {
    /// Those that have commands pending.
    pub fn busy(&self) -> Vec<&'static Queue> {
        let mut busy = lock(&self.busy);
        busy.retain(|queue| queue.stays_listed());
        busy.clone()
    }

    pub fn are_idle(&self) -> bool {
        let mut busy = lock(&self.busy);
        while busy.pop_if(|queue| !queue.stays_listed()).is_some() {}
        busy.is_empty()
    }

    /// Whether the program takes the queue, which it may have released, for one with no profiling.
    pub fn is_hidden(&self, handle: Handle) -> bool {
        // An entry is read again under the lock, since it may have been retired meanwhile.
        if self.all.get(handle).is_some_and(|queue| queue.is_defined() && !queue.is_hidden()) {
            return false;
        }
        let gone = lock(&self.gone);
        self.all.get(handle).map_or_else(|| gone.iter().any(|set| set.contains(&handle)), Queue::is_hidden)
    }
}

impl Queue {
    /// A queue that the program is about to use. One that was made where we could not see, as before a
    /// fork, is taken as it is.
    #[inline]
    pub fn find(scope: &CallScope, handle: Handle) -> Option<&'static Self> {
        match Self::known(scope, handle) {
            // Acquire: a command on this queue is stamped after its definition.
            Some(queue) if queue.defined.load(Acquire) => Some(queue),
            _ => scope.guarded(|| Self::define(scope, handle)).flatten(),
        }
    }

    #[inline]
    pub fn known(scope: &CallScope, handle: Handle) -> Option<&'static Self> {
        scope.process().opencl().queues.all.get(handle)
    }

    pub fn of_event(scope: &CallScope, event: Handle) -> Option<&'static Self> {
        Self::known(scope, Object::event(scope, event).get(CL_EVENT_COMMAND_QUEUE)?)
    }

    /// Enters a queue that the program has just made.
    pub fn created(scope: &CallScope, handle: Handle, hidden: bool, given: Option<Vec<u64>>) {
        if let Some(queue) = Self::define(scope, handle) {
            queue.references.store(1, Relaxed);
            queue.hidden.store(hidden, Relaxed);
            *lock(&queue.given) = given;
        }
    }

    #[cold]
    pub fn define(scope: &CallScope, handle: Handle) -> Option<&'static Self> {
        let (queues, info) = (&scope.process().opencl().queues, Object::queue(scope, handle));
        let root = device::announce(scope, info.get(CL_QUEUE_DEVICE)?);
        let quirks = device::quirks(scope, root);
        let mut gone = lock(&queues.gone);
        let queue = queues.all.entry(handle);
        queue.released.store(false, Relaxed);
        // The program may have it back from one of its events.
        if gone.iter_mut().any(|set| set.remove(&handle)) {
            queue.hidden.store(true, Relaxed);
        }
        drop(gone);
        queue.properties.store(info.get(CL_QUEUE_PROPERTIES).unwrap_or(0), Relaxed);
        queue.queries_wait.store(quirks.query_waits != QueryWaits::Never, Relaxed);
        *lock(&queue.details) = Details { handle, driver: Some(scope.driver), quirks };
        let (device, in_order) = (root.key(), queue.is_in_order());
        let record = Record::Queue { handle: handle.key(), device, in_order, tile: None, engine: None };
        queue.defined.store(scope.writer.define(record, &[]), Release);
        Some(queue)
    }

    /// Gives up its entry, if the program has released it and nothing is pending.
    #[inline]
    pub fn retire_if_done(&self, scope: &CallScope) {
        if self.is_released() {
            self.retire(&scope.process().opencl().queues);
        }
    }

    #[cold]
    fn retire(&self, queues: &Queues) {
        let mut gone = lock(&queues.gone);
        if !self.pending.is_empty() || !self.released.swap(false, Relaxed) {
            return;
        }
        let (handle, hidden) = (self.details().handle, self.hidden.swap(false, Relaxed));
        *lock(&self.given) = None;
        queues.all.remove(handle);
        if hidden && gone[0].insert(handle) && gone[0].len() == REMEMBERED {
            gone[1] = std::mem::take(&mut gone[0]);
        }
    }

    /// Adds a command to those that are pending. Returns whether it is time to collect some.
    #[inline(always)]
    pub fn push(&'static self, scope: &CallScope, command: Submitted) -> bool {
        let is_due = self.pending.push(command);
        if !self.listed.load(Relaxed) {
            self.list(&scope.process().opencl().queues);
        }
        is_due
    }

    #[cold]
    fn list(&'static self, queues: &Queues) {
        let mut busy = lock(&queues.busy);
        if !self.listed.swap(true, Relaxed) {
            busy.push(self);
        }
    }

    /// The caller holds the list's lock, and takes the queue off it if this returns false.
    fn stays_listed(&self) -> bool {
        !(self.pending.is_empty() && self.pending.if_empty(|| self.listed.store(false, Relaxed)))
    }

    pub fn details(&self) -> Details {
        *lock(&self.details)
    }

    /// Whether the program holds it.
    pub fn is_defined(&self) -> bool {
        self.defined.load(Relaxed)
    }

    /// Whether the program has released it, and it has yet to be retired.
    pub fn is_released(&self) -> bool {
        self.released.load(Relaxed)
    }

    /// Whether its driver may be asked only about commands that are known to have ended.
    #[inline]
    pub fn queries_wait(&self) -> bool {
        self.queries_wait.load(Relaxed)
    }

    #[inline]
    pub fn is_in_order(&self) -> bool {
        self.properties.load(Relaxed) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    #[inline]
    pub fn is_profiled(&self) -> bool {
        self.properties.load(Relaxed) & CL_QUEUE_PROFILING_ENABLE != 0
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden.load(Relaxed)
    }
}

impl clRetainCommandQueue {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        let code = unsafe { scope.call(self) };
        let is_counted = |queue: &&Queue| code == 0 && queue.references.load(Relaxed) != 0;
        if let Some(queue) = Queue::known(scope, self.command_queue).filter(is_counted) {
            queue.references.fetch_add(1, Relaxed);
        }
        code
    }
}

impl clReleaseCommandQueue {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        let last = |queue: &&Queue| {
            queue.references.fetch_update(AcqRel, Acquire, |count| count.checked_sub(1)) == Ok(1)
        };
        let busy = Queue::known(scope, self.command_queue).filter(last).and_then(|queue| {
            scope.guarded(|| {
                queue.defined.store(false, Relaxed);
                serialize::forget_queue(scope, self.command_queue);
                let is_busy = unsynced::collect_before_release(scope, self.command_queue, queue);
                scope.writer.define(Record::Released { handle: self.command_queue.key() }, &[]);
                // A collection that ends after this lock sees the flag, and one that ended before has emptied the
                // queue.
                queue.pending.between_readings(|| queue.released.store(true, Relaxed));
                queue.retire_if_done(scope);
                is_busy.then_some(queue)
            })?
        });
        // SAFETY: the program's arguments.
        let code = unsafe { scope.call(self) };
        if let Some(queue) = busy {
            scope.guarded(|| unsynced::collect_after_release(scope, queue));
        }
        code
    }
}
