//! Allocations and frees, from which the CLI keeps the memory counters and tells which way a copy went.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::record::{MemoryKind, Record};

use super::commands::enqueue;
use super::completion::Waited;
use super::constants::*;
use super::query::Object;
use super::rows::*;
use super::submit::{self, Enqueue};
use super::{Handle, array, callback, device, sync};
use crate::driver::DRIVERS;
use crate::scope::Scope;

/// Set in the keys of buffers, and in no address.
const BUFFER_KEY: u64 = 1 << 63;

/// Memory that has no `device` may be on any of its context's.
fn allocated(scope: &Scope, key: u64, bytes: u64, kind: MemoryKind, context: Handle, device: Handle) {
    let mut devices = match (kind, device) {
        (MemoryKind::Host, _) => Vec::new(),
        (_, Handle::NULL) => Object::context(scope, context).list(CL_CONTEXT_DEVICES),
        _ => vec![device],
    };
    devices.iter_mut().for_each(|device| *device = device::announce(scope, *device));
    let text: Vec<u8> = devices.iter().flat_map(|device| device.key().to_le_bytes()).collect();
    scope.outlet.define(Record::Allocation { key, bytes, kind }, &text);
}

/// Follows a new `cl_mem` to its end, which may come long after the program's last release. Returns its size.
fn follow_buffer(scope: &Scope, context: Handle, memobj: Handle) -> Option<u64> {
    extern "C" fn destroyed(_: Handle, key: u64) {
        // No driver is asked anything here.
        if let Some(scope) = Scope::aside(&DRIVERS[0]) {
            scope.contain(|| scope.outlet.define(Record::Free { key }, &[]));
        }
    }
    let info = Object::memory(scope, memobj);
    let bytes = info.get(CL_MEM_SIZE)?;
    let parent = info.get(CL_MEM_ASSOCIATED_MEMOBJECT).filter(|&parent| parent != Handle::NULL);
    let is_a_view = parent.inspect(|&parent| note_view(scope, parent)).is_some()
        || info.get(CL_MEM_USES_SVM_POINTER).is_some_and(|uses: u32| uses != 0);
    if !is_a_view && scope.is_open() {
        // Not the handle, which the driver may hand out again before the callback has run.
        let key = BUFFER_KEY | scope.process().next_id();
        let args = clSetMemObjectDestructorCallback {
            memobj,
            pfn_notify: destroyed as *const () as usize,
            user_data: key as _,
        };
        // SAFETY: the buffer is alive, and the callback has the right signature.
        if unsafe { scope.ask(args) }.is_some() {
            // Relaxed: the program shares a buffer with a synchronisation of its own.
            scope.process().opencl.buffers.entry(memobj).store(key, Relaxed);
            allocated(scope, key, bytes, MemoryKind::Buffer, context, Handle::NULL);
        }
    }
    Some(bytes)
}

/// A view keeps its buffer alive, and not every driver's reference count shows it.
fn note_view(scope: &Scope, buffer: Handle) {
    if let Some(key) = scope.process().opencl.buffers.get(buffer) {
        key.store(0, Relaxed);
    }
}

impl clCreateSubBuffer {
    pub unsafe fn intercept(self, scope: &Scope) -> Handle {
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, |_, _| note_view(scope, self.buffer)) }
    }
}

impl clReleaseMemObject {
    /// Some drivers call back from another thread, after the program has allocated again. So a buffer that
    /// nothing else can be using is counted as free at once. The last release may take as long
    /// as any free, and so is on the timeline.
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let (state, mut frees) = (&scope.process().opencl, false);
        if let Some(key) = state.buffers.get(self.memobj).filter(|key| key.load(Relaxed) != 0) {
            scope.contain(|| {
                frees = Object::memory(scope, self.memobj).get(CL_MEM_REFERENCE_COUNT) == Some(1_u32);
                let key = if frees { key.swap(0, Relaxed) } else { 0 };
                if key != 0 && state.queues.values().all(|queue| queue.pending.is_empty()) {
                    scope.outlet.define(Record::Free { key }, &[]);
                }
            });
        }
        // SAFETY: the program's arguments.
        let (code, mut answer) = unsafe { scope.forward(self) };
        if frees {
            answer.cheap = false;
            scope.contain(|| scope.record(answer));
        } else {
            scope.record(answer);
        }
        code
    }
}

/// Each entry is some rows, and what to do with the memory that they return; which gives its size.
macro_rules! allocations {
    (|$scope:ident, $args:ident, $memory:ident| $($($row:ident)|+ => $follow:expr,)*) => {$($(
        impl $row {
            pub unsafe fn intercept(self, $scope: &Scope) -> <Self as crate::row::Row>::Output {
                let $args = self;
                // SAFETY: the program's arguments.
                unsafe { $scope.call_sized(self, |$memory| $follow) }
            }
        }
    )+)*};
}

fn follow_pointer(
    scope: &Scope,
    memory: *mut c_void,
    size: usize,
    kind: MemoryKind,
    context: Handle,
    device: Handle,
) -> Option<u64> {
    allocated(scope, memory as u64, size as u64, kind, context, device);
    Some(size as u64)
}

allocations! { |scope, a, memory|
    clCreateBuffer | clCreateBufferWithProperties | clCreateBufferWithPropertiesINTEL | clCreatePipe
        | clCreateImage | clCreateImage2D | clCreateImage3D | clCreateImageWithProperties =>
        follow_buffer(scope, a.context, memory),
    clDeviceMemAllocINTEL | clSharedMemAllocINTEL => follow_pointer(scope, memory, a.size, MemoryKind::Device, a.context, a.device),
    clSVMAlloc => follow_pointer(scope, memory, a.size, MemoryKind::Device, a.context, Handle::NULL),
    clHostMemAllocINTEL => follow_pointer(scope, memory, a.size, MemoryKind::Host, a.context, Handle::NULL),
}

fn freed(scope: &Scope, pointer: *mut c_void) {
    scope.outlet.define(Record::Free { key: pointer as u64 }, &[]);
}

macro_rules! frees {
    ($($row:ident($pointer:ident) waits: $waits:literal,)*) => {$(
        impl $row {
            pub unsafe fn intercept(self, scope: &Scope) -> <Self as crate::row::Row>::Output {
                // Before the call, after which another thread may be given the same address.
                scope.contain(|| freed(scope, self.$pointer));
                // SAFETY: the program's arguments.
                let (output, mut answer) = unsafe { scope.forward(self) };
                answer.waited = $waits;
                scope.contain(|| {
                    scope.record(answer);
                    if $waits {
                        sync::collect_all(scope, Waited::Unknown, None);
                    }
                });
                output
            }
        }
    )*};
}

frees! {
    clSVMFree(svm_pointer) waits: false,
    clMemFreeINTEL(ptr) waits: false,
    clMemBlockingFreeINTEL(ptr) waits: true,
}

impl clEnqueueSVMFree {
    pub unsafe fn intercept(mut self, scope: &Scope) -> i32 {
        // With a function of the program's, it is that which frees.
        if self.pfn_free_func == 0 {
            // SAFETY: the program's arguments. Once the driver has them, the addresses may be reused.
            let pointers = unsafe { array(self.svm_pointers, self.num_svm_pointers) };
            scope.contain(|| pointers.iter().for_each(|&pointer| freed(scope, pointer)));
        }
        callback::wrap_svm_free(scope, &mut self.pfn_free_func, &mut self.user_data);
        // SAFETY: the program's arguments, and a callback that calls its own.
        unsafe { submit::marker(scope, enqueue!(self), self) }
    }
}
