//! Where commands run: a command queue or an immediate list. Each is one track, with its pending commands.

use std::sync::Mutex;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::Record;

use super::Handle;
use super::abi::{Linked, QUEUE_IN_ORDER, QUEUE_SYNCHRONOUS, QueueDesc};
use super::completion::{self, Submitted};
use super::device::Device;
use super::rows::*;
use super::stock::Stock;
use super::sync;
use crate::pending::Pending;
use crate::process::lock;
use crate::row::Row;
use crate::scope::Scope;

/// What a queue or a list was made for.
#[derive(Clone, Copy)]
pub struct Site {
    pub handle: Handle,
    pub context: Handle,
    pub stock: &'static Stock,
    pub device: &'static Device,
    pub group: u32,
    /// Its engine in that group. A regular list has none, and this is zero.
    pub index: u32,
    /// Its engine cannot copy timestamps.
    pub copy_engine: bool,
    pub in_order: bool,
    /// A submission returns once its work has ended.
    pub synchronous: bool,
}

impl Site {
    /// The driver has accepted both handles.
    pub fn new(
        scope: &Scope,
        handle: Handle,
        context: Handle,
        device: Handle,
        group: u32,
        in_order: bool,
    ) -> Option<Self> {
        let (device, stock) = (Device::find(scope, device)?, Stock::of(scope, context, device));
        let copy_engine = device.engine(group, 0).is_none_or(|engine| engine.copy);
        Some(Self {
            handle,
            context,
            stock,
            device,
            group,
            index: 0,
            copy_engine,
            in_order,
            synchronous: false,
        })
    }
}

#[derive(Default)]
pub struct Queue {
    /// In the order of their `submitted` times.
    pub pending: Pending<Submitted>,
    /// `None` once it is destroyed.
    pub site: Mutex<Option<Site>>,
}

/// A point in a queue: all that had been submitted to it by a time.
#[derive(Clone, Copy)]
pub struct Mark {
    pub queue: &'static Queue,
    pub time: Ticks,
}

impl Mark {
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
    pub fn find(scope: &Scope, handle: Handle) -> Option<&'static Self> {
        scope.process().level_zero.queues.get(handle)
    }

    /// Tells the CLI of a queue or an immediate list that the driver has just made.
    pub fn define(
        scope: &Scope,
        handle: Handle,
        context: Handle,
        device: Handle,
        desc: QueueDesc,
    ) -> Option<(&'static Self, Site)> {
        let in_order = desc.flags & QUEUE_IN_ORDER != 0;
        let site = Site::new(scope, handle, context, device, desc.group, in_order)?;
        let site = Site { index: desc.index, synchronous: desc.mode == QUEUE_SYNCHRONOUS, ..site };
        let (device, tile, engine) =
            (site.device.root.key(), site.device.tile, site.device.engine(desc.group, desc.index));
        scope.outlet.define(Record::Queue { handle: handle.key(), device, in_order, tile, engine }, &[]);
        let queue = scope.process().level_zero.queues.entry(handle);
        *lock(&queue.site) = Some(site);
        Some((queue, site))
    }

    #[inline(always)]
    pub fn push(&self, scope: &Scope, command: Submitted) {
        let is_due = self.pending.push(command);
        sync::finish_at_exit();
        if is_due {
            completion::collect(scope, self, completion::Waited::Backlog);
        }
    }

    /// Destroys a queue or a list. The API has the program wait for its work first, or the driver does.
    ///
    /// # Safety
    /// As for [`Row::intercept`].
    pub unsafe fn destroy<R: Row<Output = i32>>(scope: &Scope, args: R, handle: Handle) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        let queue = Self::find(scope, handle).filter(|queue| lock(&queue.site).take().is_some());
        // SAFETY: the caller's promise.
        unsafe {
            scope.call_then(args, |_, answer| {
                sync::after_wait(scope, queue.map(|queue| Mark { queue, time: answer.begin }), &answer)
            })
        }
    }
}

impl zeCommandQueueCreate {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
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
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { Queue::destroy(scope, self, self.hCommandQueue) }
    }
}
