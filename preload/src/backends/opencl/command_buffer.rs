//! `cl_khr_command_buffer`. A run of a buffer has one event, so it is timed as one, and named for its kernels.

use std::cell::Cell;
use std::sync::Mutex;

use xpuprof_api::Class;
use xpuprof_wire::record::Action;

use super::constants::*;
use super::entry_points::*;
use super::kernel;
use super::kernel::Name;
use super::objects::retains;
use super::query::{Object, devices_of};
use super::queue::Queue;
use super::submit;
use super::submit::{Enqueue, Start};
use super::{Handle, array, completion};
use crate::features::sampling::Choice;
use crate::intercept::batch::Launches;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

pub type CommandBuffer = Mutex<Contents>;

#[derive(Default)]
pub struct Contents {
    /// Where it runs, unless it is told otherwise.
    queue: Handle,
    launches: Launches,
}

/// The extension's major, minor and patch version on a platform, if a device has it.
pub fn version(scope: &CallScope, platform: Handle) -> Option<[u32; 3]> {
    /// The size of a `cl_name_version`: a packed version, then a name.
    const ENTRY: usize = 4 + 64;
    devices_of(scope, platform).into_iter().find_map(|device| {
        let list = Object::device(scope, device).list::<u8>(CL_DEVICE_EXTENSIONS_WITH_VERSION);
        let entry =
            list.chunks_exact(ENTRY).find(|entry| entry[4..].starts_with(b"cl_khr_command_buffer\0"))?;
        let packed = u32::from_ne_bytes(*entry.first_chunk()?);
        Some([packed >> 22, packed >> 12 & 0x3ff, packed & 0xfff])
    })
}

/// Which signatures the functions that record commands have, if we know.
pub fn revision(scope: &CallScope, platform: Handle) -> Option<u8> {
    match version(scope, platform)? {
        [0, 9, 0..=4] => Some(0),
        // Intel's CPU runtime calls all its extensions 1.0.0.
        [0, 9, 5..=8] | [1, 0, _] => Some(1),
        _ => None,
    }
}

fn contents(scope: &CallScope, buffer: Handle) -> &'static CommandBuffer {
    scope.process().opencl().command_buffers.entry(buffer)
}

impl clCreateCommandBufferKHR {
    pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
        // SAFETY: the program's arguments; the list is read once the driver has accepted it.
        unsafe {
            scope.call_then(self, |buffer, _| {
                let queue = array(self.queues, self.num_queues).first().copied().unwrap_or_default();
                *lock(contents(scope, buffer)) = Contents { queue, ..Contents::default() };
                // This entry counts its references.
                scope.process().opencl().named.entry(buffer);
                kernel::forget(scope, buffer);
            })
        }
    }
}

retains!(clRetainCommandBufferKHR.command_buffer in named);

impl clReleaseCommandBufferKHR {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        if kernel::release(scope, self.command_buffer) {
            scope.guarded(|| {
                *lock(contents(scope, self.command_buffer)) = Contents::default();
                scope.process().opencl().command_buffers.remove(self.command_buffer);
            });
        }
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}

impl clCommandNDRangeKernelKHR {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let recorded = |_, _| {
            let name = kernel::name_of(scope, self.kernel);
            lock(contents(scope, self.command_buffer)).launches.add(name);
        };
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, recorded) }
    }
}

/// A run, after a marker of ours that waits for the same events. The marker's end is the run's start: PoCL and
/// Intel's CPU runtime both stamp the run's own event as if it were a marker after the commands.
#[derive(Clone, Copy)]
struct Opened<'a> {
    scope: &'a CallScope,
    marker: clEnqueueMarkerWithWaitList,
    run: clEnqueueCommandBufferKHR,
}

impl EntryPoint for Opened<'_> {
    type Output = i32;
    const ID: u16 = clEnqueueCommandBufferKHR::ID;
    const CLASS: Class = clEnqueueCommandBufferKHR::CLASS;

    unsafe fn call(self, address: usize) -> (i32, i32) {
        // SAFETY: the caller's promise.
        unsafe {
            self.scope.own_call(self.marker);
            self.run.call(address)
        }
    }
}

impl clEnqueueCommandBufferKHR {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let name = Name::of(scope, self.command_buffer);
        let unseen = CommandBuffer::default();
        let contents = scope.process().opencl().command_buffers.get(self.command_buffer).unwrap_or(&unseen);
        // SAFETY: the program's arguments.
        unsafe {
            let queue =
                array(self.queues, self.num_queues).first().copied().unwrap_or_else(|| lock(contents).queue);
            let has_wait_list = self.num_events_in_wait_list != 0;
            let enqueue =
                Enqueue { queue, event: self.event, has_wait_list, blocking: false, choice: Choice::ALWAYS };
            let action = |_| Action::Batch {
                name: name.announce(scope, || lock(contents).launches.name("command buffer")),
            };
            let run = |event| Self { event, ..self };
            // Out of order, a marker would also wait for commands that the run does not.
            let in_order = Queue::known(scope, queue).is_some_and(Queue::is_in_order);
            if !(in_order && scope.capturing() && scope.may_time()) {
                return submit::command(scope, enqueue, Start::Unknown, run, action);
            }
            let opener = Cell::new(Handle::NULL);
            let Self { num_events_in_wait_list, event_wait_list, .. } = self;
            let marker = clEnqueueMarkerWithWaitList {
                command_queue: queue,
                num_events_in_wait_list,
                event_wait_list,
                event: opener.as_ptr(),
            };
            let opened = |event| Opened { scope, marker, run: run(event) };
            let code = submit::command(scope, enqueue, Start::Opener(&opener), opened, action);
            // It is still here if the run was refused.
            completion::release(scope, opener.get());
            code
        }
    }
}
