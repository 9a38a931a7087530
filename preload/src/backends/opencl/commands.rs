//! Describes each `clEnqueue*` call as the action that the CLI is told of: a launch, a copy, a fill, a map or no work.

use std::ffi::c_void;

use xpuprof_wire::record::Action;
use xpuprof_wire::record::Place::{self, Device};

use super::constants::*;
use super::entry_points::*;
use super::kernel::Name;
use super::query::Object;
use super::submit;
use super::submit::{Enqueue, Start};
use super::{Handle, array};
use crate::features::sampling::Choice;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;

/// The [`Enqueue`] of an entry point's arguments.
macro_rules! enqueue {
    ($args:ident $(, $blocking:ident)?) => {
        Enqueue {
            queue: $args.command_queue,
            event: $args.event,
            has_wait_list: $args.num_events_in_wait_list != 0,
            blocking: false $(|| $args.$blocking != 0)?,
            choice: $crate::features::sampling::Choice::ALWAYS,
        }
    };
}
pub(super) use enqueue;

/// Each line names an entry point, the parameter that makes it block, and its action. The action is worked out once
/// the driver has accepted the arguments, and `$before` ahead of the call.
macro_rules! commands {
    (|$scope:ident, $args:ident, $output:ident| $($call:ident $(($blocking:ident))? $([$before:stmt])? => $action:expr,)*) => {$(
        impl $call {
            #[inline(always)]
            #[allow(unused_variables, redundant_semicolons)]
            pub unsafe fn intercept(self, $scope: &CallScope) -> <Self as EntryPoint>::Output {
                let $args = self;
                $($before;)?
                // SAFETY: the program's arguments, whose pointers are read only if the driver took them.
                unsafe {
                    submit::command($scope, enqueue!($args $(, $blocking)?), Start::Own, |event| Self { event, ..self }, |$output| $action)
                }
            }
        }
    )*};
}

commands! { |scope, a, output|
    clEnqueueTask [let name = Name::of(scope, a.kernel)] =>
        Action::Kernel { kernel: name.announce_kernel(scope), global: [1; 3], local: [1; 3] },
    clEnqueueNativeKernel [let name = Name::of(scope, Handle(a.user_func))] =>
        Action::Kernel { kernel: name.announce(scope, || b"native kernel".into()), global: [0; 3], local: [0; 3] },

    clEnqueueReadBuffer(blocking_read) => copy(Device, host(a.ptr), size(a.size)),
    clEnqueueWriteBuffer(blocking_write) => copy(host(a.ptr), Device, size(a.size)),
    clEnqueueCopyBuffer => copy(Device, Device, size(a.size)),
    clEnqueueReadBufferRect(blocking_read) => copy(Device, host(a.ptr), volume(a.region)),
    clEnqueueWriteBufferRect(blocking_write) => copy(host(a.ptr), Device, volume(a.region)),
    clEnqueueCopyBufferRect => copy(Device, Device, volume(a.region)),
    clEnqueueReadImage(blocking_read) => copy(Device, host(a.ptr), pixels(scope, a.image, a.region)),
    clEnqueueWriteImage(blocking_write) => copy(host(a.ptr), Device, pixels(scope, a.image, a.region)),
    clEnqueueCopyImage => copy(Device, Device, pixels(scope, a.src_image, a.region)),
    clEnqueueCopyImageToBuffer => copy(Device, Device, pixels(scope, a.src_image, a.region)),
    clEnqueueCopyBufferToImage => copy(Device, Device, pixels(scope, a.dst_image, a.region)),
    clEnqueueSVMMemcpy(blocking_copy) => copy(at(a.src_ptr), at(a.dst_ptr), size(a.size)),
    clEnqueueMemcpyINTEL(blocking) => copy(at(a.src_ptr), at(a.dst_ptr), size(a.size)),

    clEnqueueFillBuffer => Action::Fill { bytes: size(a.size) },
    clEnqueueFillImage => Action::Fill { bytes: pixels(scope, a.image, a.region) },
    clEnqueueSVMMemFill => Action::Fill { bytes: size(a.size) },
    clEnqueueMemFillINTEL => Action::Fill { bytes: size(a.size) },
    clEnqueueMemsetINTEL => Action::Fill { bytes: size(a.size) },

    clEnqueueMapBuffer(blocking_map) => Action::Map { key: output as u64, bytes: size(a.size) },
    clEnqueueMapImage(blocking_map) => Action::Map { key: output as u64, bytes: pixels(scope, a.image, a.region) },
    clEnqueueUnmapMemObject => Action::Unmap { key: a.mapped_ptr as u64 },
}

/// Each line names an entry point, its parameter that gives the launch's extent, and the work items that this makes
/// in one dimension.
macro_rules! launches {
    ($($call:ident.$extent:ident => $items:expr,)*) => {$(
        impl $call {
            #[inline(always)]
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let name = Name::of(scope, self.kernel);
                // SAFETY: the program's arguments. Only sampling reads the sizes ahead of the driver, and not if
                // their number is one that it would refuse.
                unsafe {
                    let dimensions = if self.work_dim <= 3 { self.work_dim } else { 0 };
                    let shape = || {
                        let (extent, local) = (sizes(self.$extent, dimensions), sizes(self.local_work_size, dimensions));
                        let global = std::array::from_fn(|axis| $items(extent[axis], local[axis]));
                        (global, local.map(|size| size as u32))
                    };
                    let action = |_| {
                        let (global, local) = shape();
                        Action::Kernel { kernel: name.announce_kernel(scope), global, local }
                    };
                    let enqueue = Enqueue { choice: name.choose(scope, shape), ..enqueue!(self) };
                    submit::command(scope, enqueue, Start::Own, |event| Self { event, ..self }, action)
                }
            }
        }
    )*};
}

launches! {
    clEnqueueNDRangeKernel.global_work_size => |items, _| items,
    clEnqueueNDCountKernelINTEL.work_group_count => u64::saturating_mul,
}

macro_rules! markers {
    (|$args:ident| $($($call:ident)|+ => $enqueue:expr,)*) => {$($(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let $args = self;
                // SAFETY: the program's arguments.
                unsafe { submit::marker(scope, $enqueue, self) }
            }
        }
    )+)*};
}

markers! { |a|
    clEnqueueMarkerWithWaitList | clEnqueueBarrierWithWaitList | clEnqueueMemAdviseINTEL
        | clEnqueueAcquireGLObjects | clEnqueueReleaseGLObjects
        | clEnqueueAcquireExternalMemObjectsKHR | clEnqueueReleaseExternalMemObjectsKHR
        | clEnqueueAcquireVA_APIMediaSurfacesINTEL | clEnqueueReleaseVA_APIMediaSurfacesINTEL
        | clEnqueueAcquireEGLObjectsKHR | clEnqueueReleaseEGLObjectsKHR => enqueue!(a),
    clEnqueueMarker => Enqueue { queue: a.command_queue, event: a.event, has_wait_list: false, blocking: false, choice: Choice::ALWAYS },
    clEnqueueWaitForEvents =>
        Enqueue { queue: a.command_queue, event: std::ptr::null_mut(), has_wait_list: true, blocking: false, choice: Choice::ALWAYS },
}

fn copy(from: Place, to: Place, bytes: Option<u64>) -> Action {
    Action::Copy { from, to, bytes }
}

fn host(pointer: *const c_void) -> Place {
    Place::Host { address: pointer as u64 }
}

fn at(pointer: *const c_void) -> Place {
    Place::Pointer { address: pointer as u64 }
}

pub fn size(bytes: usize) -> Option<u64> {
    Some(bytes as u64)
}

/// Zeroes if none were given.
///
/// # Safety
/// Here and below: as for [`array`].
#[inline]
unsafe fn sizes(first: *const usize, dimensions: u32) -> [u64; 3] {
    // SAFETY: the caller's promise.
    let given = unsafe { array(first, dimensions) };
    std::array::from_fn(|axis| given.get(axis).map_or(u64::from(!given.is_empty()), |&size| size as u64))
}

unsafe fn volume(region: *const usize) -> Option<u64> {
    // SAFETY: the caller's promise.
    unsafe { sizes(region, 3) }.into_iter().try_fold(1, u64::checked_mul)
}

/// The bytes in a region of an image.
unsafe fn pixels(scope: &CallScope, image: Handle, region: *const usize) -> Option<u64> {
    // SAFETY: the caller's promise.
    unsafe { volume(region) }?.checked_mul(Object::image(scope, image).get(CL_IMAGE_ELEMENT_SIZE)?)
}
