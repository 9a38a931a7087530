//! Where commands run: a command queue or an immediate list. Each is one track, with its pending commands.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::Record;

use super::Handle;
use super::abi::{Linked, QUEUE_IN_ORDER, QUEUE_SYNCHRONOUS, QueueDesc};
use super::completion;
use super::completion::Submitted;
use super::device::Device;
use super::entry_points::*;
use super::event_kind::Kind;
use super::event_pool::EventPool;
use super::sync;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::pending::Pending;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// What a queue or a list was made for.
#[derive(Clone, Copy)]
pub struct Placement {
    pub handle: Handle,
    pub context: Handle,
    pub event_pool: &'static EventPool,
    pub device: &'static Device,
    pub group: u32,
    /// Its engine in that group. A regular list has none, and this is zero.
    pub index: u32,
    /// The handle of the immediate list that last gave that engine work.
    pub last_on_engine: &'static AtomicUsize,
    /// Its engine cannot copy timestamps.
    pub copy_engine: bool,
    pub in_order: bool,
    /// A submission returns once its work has ended.
    pub synchronous: bool,
}

impl Placement {
    /// The driver has accepted both handles.
    pub fn new(
        scope: &CallScope,
        handle: Handle,
        context: Handle,
        device: Handle,
        (group, index): (u32, u32),
        in_order: bool,
    ) -> Option<Self> {
        let (device, event_pool) = (Device::find(scope, device)?, EventPool::of(scope, context, device));
        let engine = device.engine(group, index);
        let copy_engine = engine.is_none_or(|engine| engine.copy);
        let last_lists = &device.last_lists[usize::from(copy_engine)];
        Some(Self {
            handle,
            context,
            event_pool,
            device,
            group,
            index,
            last_on_engine: &last_lists[engine.map_or(0, |engine| engine.index as usize) % last_lists.len()],
            copy_engine,
            in_order,
            synchronous: false,
        })
    }

    /// Whether the list's next command may start before one that signals an event of this `kind` has ended. Where
    /// that signal flushes a cache, Intel's driver lets all earlier work end first.
    pub fn goes_on_past(&self, kind: Kind) -> bool {
        !(self.in_order || self.device.signals_flush && kind.signal != 0)
    }

    /// Whether its engine may then run the two at once.
    pub fn may_overlap(&self, kind: Kind) -> bool {
        self.goes_on_past(kind) && !self.copy_engine && !self.synchronous
    }

    /// Whether the device itself waits for each pool event that the list signals, as Intel's driver has it do to
    /// keep order. A reset between the signal and that wait would hang it.
    pub fn chains(&self) -> bool {
        self.in_order && !self.copy_engine
    }
}

#[derive(Default)]
pub struct Queue {
    /// In the order of their `submitted` times.
    pub pending: Pending<Submitted>,
    /// `None` once it is destroyed.
    pub placement: Mutex<Option<Placement>>,
    /// When it was last given anything, and up to when a wait has shown all of that to have ended. Relaxed: the
    /// program orders a wait before what it does on the strength of it.
    submitted: AtomicU64,
    ended: AtomicU64,
    /// It is among the process's busy queues. It changes under their lock. Relaxed: a queue that drops out as it is
    /// given a command is still read by a wait for it, and at exit.
    is_listed: AtomicBool,
}

/// A point in a queue: all that had been submitted to it by a time.
#[derive(Clone, Copy)]
pub struct Mark {
    pub queue: &'static Queue,
    pub time: Ticks,
}

impl Mark {
    /// The point just after a call that has submitted something.
    #[inline]
    pub fn after(queue: &'static Queue, time: Ticks) -> Self {
        queue.submitted.store(time.0, Relaxed);
        Self { queue, time }
    }

    pub fn note_ended(self) {
        self.queue.ended.fetch_max(self.time.0, Relaxed);
    }

    /// Whether a wait has shown that all up to here has ended.
    pub fn has_ended(self) -> bool {
        self.queue.ended.load(Relaxed) >= self.time.0
    }

    /// Takes out those of the commands submitted at this point that are `wanted`.
    pub fn withdraw(self, mut wanted: impl FnMut(&mut Submitted) -> bool) -> Vec<Submitted> {
        let mut taken = Vec::new();
        self.queue.pending.read(true, |pending| {
            let first = pending.partition_point(|command| command.submitted < self.time);
            let count = pending.range(first..).take_while(|command| command.submitted == self.time).count();
            for index in (first..first + count).rev() {
                if wanted(&mut pending[index]) {
                    taken.extend(pending.remove(index));
                }
            }
        });
        taken.reverse();
        taken
    }
}

impl Queue {
    #[inline]
    pub fn find(scope: &CallScope, handle: Handle) -> Option<&'static Self> {
        scope.process().level_zero().queues.get(handle)
    }

    /// The point after all that it has been given.
    pub fn latest(&'static self) -> Mark {
        Mark { queue: self, time: Ticks(self.submitted.load(Relaxed)) }
    }

    /// Tells the CLI of a queue or an immediate list that the driver has just made.
    pub fn define(
        scope: &CallScope,
        handle: Handle,
        context: Handle,
        device: Handle,
        desc: QueueDesc,
    ) -> Option<(&'static Self, Placement)> {
        let in_order = desc.flags & QUEUE_IN_ORDER != 0;
        let placement = Placement::new(scope, handle, context, device, (desc.group, desc.index), in_order)?;
        let placement = Placement { synchronous: desc.mode == QUEUE_SYNCHRONOUS, ..placement };
        let (device, tile, engine) = (
            placement.device.root.key(),
            placement.device.tile,
            placement.device.engine(desc.group, desc.index),
        );
        scope.writer.define(Record::Queue { handle: handle.key(), device, in_order, tile, engine }, &[]);
        let queue = scope.process().level_zero().queues.entry(handle);
        *lock(&queue.placement) = Some(placement);
        Some((queue, placement))
    }

    #[inline(always)]
    pub fn push(&'static self, scope: &CallScope, command: Submitted) {
        let is_due = self.pending.push(command);
        if !self.is_listed.load(Relaxed) {
            self.list_as_busy(scope);
        }
        if is_due {
            completion::collect(scope, self, completion::Waited::Backlog);
        }
    }

    #[cold]
    fn list_as_busy(&'static self, scope: &CallScope) {
        sync::finish_at_exit();
        let mut busy = lock(&scope.process().level_zero().busy);
        if !self.is_listed.swap(true, Relaxed) {
            busy.push(self);
        }
    }

    /// The queues that have pending commands, but for one.
    pub fn busy(scope: &CallScope, except: Option<&Self>) -> Vec<&'static Self> {
        let is_other = |queue: &Self| except.is_none_or(|except| !std::ptr::eq(except, queue));
        let mut busy = lock(&scope.process().level_zero().busy);
        busy.retain(|queue| {
            let stays = !is_other(queue) || !queue.pending.is_empty();
            queue.is_listed.store(stays, Relaxed);
            stays
        });
        busy.iter().copied().filter(|queue| is_other(queue)).collect()
    }

    /// Destroys a queue or a list, once `wait` has said whether its work has ended. Its commands are read first:
    /// afterwards, Intel's driver would write to the freed list.
    ///
    /// # Safety
    /// As for [`EntryPoint::intercept`].
    pub unsafe fn destroy<R: EntryPoint<Output = i32>>(
        scope: &CallScope,
        args: R,
        handle: Handle,
        wait: impl FnOnce() -> bool,
    ) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        let queue = Self::find(scope, handle).filter(|queue| lock(&queue.placement).take().is_some());
        let (result, answer) = scope.time::<R>(|| {
            if let Some(queue) = queue {
                scope.guarded(|| completion::collect(scope, queue, completion::Waited::Perhaps));
                let has_ended = queue.pending.is_empty() || wait();
                scope.guarded(|| queue.close(scope, handle, has_ended));
            }
            // SAFETY: the caller's promise.
            unsafe { args.call(scope.driver.function(R::ID)) }
        });
        scope.guarded(|| {
            scope.record(answer);
            if result == 0 {
                sync::after_wait(scope, None, &answer);
            }
        });
        result
    }

    fn close(&'static self, scope: &CallScope, handle: Handle, has_ended: bool) {
        let now = scope.writer.clock.now_ordered();
        if has_ended {
            sync::collect_until(scope, Mark { queue: self, time: now }, now);
        }
        completion::abandon(scope, self);
        scope.process().level_zero().queues.remove(handle);
        scope.writer.define(Record::Released { handle: handle.key() }, &[]);
    }
}

impl zeCommandQueueCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read and written what they point to.
        unsafe {
            scope.call_then(self, |_, _| {
                if let Some(desc) = QueueDesc::read(self.desc) {
                    Queue::define(scope, *self.phCommandQueue, self.hContext, self.hDevice, desc);
                }
            })
        }
    }
}

impl zeCommandQueueDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. The API has the program wait for the queue first.
        unsafe { Queue::destroy(scope, self, self.hCommandQueue, || true) }
    }
}
