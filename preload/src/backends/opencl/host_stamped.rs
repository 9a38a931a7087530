//! Migrations and SVM maps. A driver that [stamps them on the host](super::quirks::Quirks) gives no device time
//! for them, so there they are counted and left untimed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use xpuprof_wire::record::Action;

use super::commands::{enqueue, size};
use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::queue::Queue;
use super::submit;
use super::submit::{Enqueue, Start};
use super::{Handle, array, device};
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// The open maps that such a driver has copied to the host, by address, and whether it will copy each back.
#[derive(Default)]
pub struct CopiedMaps(Mutex<BTreeMap<usize, bool>>);

impl CopiedMaps {
    /// A program may free memory that is mapped.
    pub fn forget(&self, address: usize) {
        lock(&self.0).remove(&address);
    }
}

fn stamps_on_host(scope: &CallScope, queue: Handle) -> bool {
    Queue::find(scope, queue).is_some_and(|queue| queue.details().quirks.stamps_on_host)
}

fn start(is_on_host: bool) -> Start<'static> {
    if is_on_host { Start::Unknown } else { Start::Own }
}

/// Whether SVM is in a device's own memory, as it is in a context of one discrete device.
fn has_own_svm(scope: &CallScope, queue: Handle) -> Option<bool> {
    let context = Object::queue(scope, queue).get(CL_QUEUE_CONTEXT)?;
    let devices = Object::context(scope, context).list(CL_CONTEXT_DEVICES);
    let mut roots = devices.into_iter().map(|device| device::announce(scope, device));
    let root = roots.next()?;
    let is_discrete = Object::device(scope, root).get(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(0_u32);
    Some(is_discrete && roots.all(|other| other == root))
}

impl clEnqueueSVMMap {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let (maps, address) = (&scope.process().opencl().copied_maps.0, self.svm_ptr as usize);
        let is_quirky = stamps_on_host(scope, self.command_queue);
        let is_first_copy =
            || has_own_svm(scope, self.command_queue) == Some(true) && !lock(maps).contains_key(&address);
        let copies = is_quirky && scope.guarded(is_first_copy) == Some(true);
        let action = |_| Action::Map { key: address as u64, bytes: size(self.size) };
        let (enqueue, with_event) = (enqueue!(self, blocking_map), |event| Self { event, ..self });
        // SAFETY: the program's arguments.
        let code =
            unsafe { submit::command(scope, enqueue, start(is_quirky && !copies), with_event, action) };
        if code == 0 && copies {
            scope.guarded(|| lock(maps).insert(address, self.flags != CL_MAP_READ));
        }
        code
    }
}

impl clEnqueueSVMUnmap {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let (maps, address) = (&scope.process().opencl().copied_maps.0, self.svm_ptr as usize);
        let is_on_host =
            stamps_on_host(scope, self.command_queue) && lock(maps).remove(&address) != Some(true);
        let (action, with_event) =
            (|_| Action::Unmap { key: address as u64 }, |event| Self { event, ..self });
        // SAFETY: the program's arguments.
        unsafe { submit::command(scope, enqueue!(self), start(is_on_host), with_event, action) }
    }
}

fn migrate(flags: u64, bytes: Option<u64>) -> Action {
    let bytes = bytes.filter(|_| flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0);
    Action::Migrate { to_host: flags & CL_MIGRATE_MEM_OBJECT_HOST != 0, bytes }
}

/// Each line names an entry point, and how many bytes it asks to move.
macro_rules! migrations {
    (|$scope:ident, $args:ident| $($call:ident => $bytes:expr,)*) => {$(
        impl $call {
            pub unsafe fn intercept(self, $scope: &CallScope) -> i32 {
                let ($args, start) = (self, start(stamps_on_host($scope, self.command_queue)));
                // SAFETY: the program's arguments, whose pointers are read only if the driver took them.
                unsafe {
                    let action = |_| migrate(self.flags, $bytes);
                    submit::command($scope, enqueue!(self), start, |event| Self { event, ..self }, action)
                }
            }
        }
    )*};
}

migrations! { |scope, a|
    clEnqueueMigrateMemObjects =>
        array(a.mem_objects, a.num_mem_objects).iter().map(|&memory| Object::memory(scope, memory).get::<u64>(CL_MEM_SIZE)).sum(),
    // No size, or one of zero, means the whole allocation.
    clEnqueueSVMMigrateMem =>
        array(a.sizes, a.num_svm_pointers).iter().map(|&bytes| size(bytes).filter(|_| bytes != 0)).sum::<Option<u64>>().filter(|&sum| sum != 0),
    // Intel's driver gives this the stamps of a marker.
    clEnqueueMigrateMemINTEL => size(a.size),
}
