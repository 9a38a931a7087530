//! Describes each `zeCommandListAppend*` call as the action that the CLI is told of: a launch, a copy, a fill or no
//! work.

use std::ffi::c_void;

use xpuprof_api::level_zero::Triple;
use xpuprof_wire::record::{Action, Place};

use super::Handle;
use super::append::append;
use super::entry_points::*;
use super::kernel;
use super::kernel::Launch;
use super::memory::{image_bytes, volume};
use super::plan::{Append, Role};
use crate::intercept::batch::Launches;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;

/// Each line names entry points that signal and wait for events, their role, what to find out before the call, and
/// the action once the driver has accepted it.
macro_rules! appends {
    (|$scope:ident, $args:ident, $before:ident|
        $($($(#[$hint:meta])? $call:ident)|+ as $role:expr, $prepare:expr => $action:expr,)*) => {$($(
        impl $call {
            #[allow(unused_variables, clippy::let_unit_value)]
            $(#[$hint])?
            pub unsafe fn intercept(self, $scope: &CallScope) -> i32 {
                let $args = self;
                let (list, event) = (self.hCommandList, self.hSignalEvent);
                // SAFETY: the program's arguments.
                unsafe {
                    let $before = $prepare;
                    let shared =
                        Append { list, event, waits: self.phWaitEvents, wait_count: self.numWaitEvents, role: $role };
                    append($scope, shared, |hSignalEvent| Self { hSignalEvent, ..self }, || $action)
                }
            }
        }
    )+)*};
}

/// Work that is no kernel.
const TRANSFER: Role = Role::Work(Handle::NULL);

fn at(pointer: *const c_void) -> Place {
    Place::Pointer { address: pointer as u64 }
}

fn copy(from: Place, to: Place, bytes: Option<u64>) -> Option<Action> {
    Some(Action::Copy { from, to, bytes })
}

/// # Safety
/// The driver has accepted `groups`, in host memory.
#[inline]
unsafe fn launched(launch: Launch, groups: *const Triple) -> Option<Action> {
    // SAFETY: the caller's promise.
    Some(launch.action(unsafe { groups.as_ref() }.map_or([0; 3], |groups| groups.0)))
}

/// The device decides how many of the kernels run, and has one event for them all.
fn name_of_many(scope: &CallScope, kernels: &[Handle]) -> u64 {
    let mut launches = Launches::default();
    kernels.iter().for_each(|&handle| launches.add(kernel::name_of(scope, handle)));
    kernel::key(scope, launches.name("indirect batch"), None)
}

appends! { |scope, a, before|
    #[inline(always)]
    zeCommandListAppendLaunchKernel | zeCommandListAppendLaunchCooperativeKernel
        as Role::Work(a.hKernel), kernel::launch(scope, a.hKernel) => launched(before, a.pLaunchFuncArgs),
    zeCommandListAppendLaunchKernelWithParameters
        as Role::Work(a.hKernel), kernel::launch(scope, a.hKernel) => launched(before, a.pGroupCounts),
    #[inline(always)]
    zeCommandListAppendLaunchKernelWithArguments as Role::Work(a.hKernel), kernel::launch(scope, a.hKernel)
        => Some(Launch { group_size: a.groupSizes.0, ..before }.action(a.groupCounts.0)),
    zeCommandListAppendLaunchKernelIndirect
        as Role::Work(a.hKernel), kernel::launch(scope, a.hKernel) => Some(before.action([0; 3])),
    zeCommandListAppendLaunchMultipleKernelsIndirect as TRANSFER,
        scope.guarded(|| name_of_many(scope, array(a.phKernels, a.numKernels)))
        => Some(Action::Batch { name: before.unwrap_or(0) }),
    zeAppendGraphExecute as TRANSFER, scope.guarded(|| kernel::key(scope, b"NPU graph".into(), None))
        => Some(Action::Batch { name: before.unwrap_or(0) }),

    zeCommandListAppendMemoryCopy | zeCommandListAppendMemoryCopyWithParameters
        | zeCommandListAppendMemoryCopyFromContext | zeRTASBuilderCommandListAppendCopyExt
        | zexCommandListAppendMemoryCopyWithParameters
        as TRANSFER, () => copy(at(a.srcptr), at(a.dstptr), Some(a.size as u64)),
    zeCommandListAppendMemoryCopyRegion
        as TRANSFER, () => copy(at(a.srcptr), at(a.dstptr), volume(a.srcRegion)),
    zeCommandListAppendMemoryFill | zeCommandListAppendMemoryFillWithParameters
        | zexCommandListAppendMemoryFillWithParameters
        as TRANSFER, () => Some(Action::Fill { bytes: Some(a.size as u64) }),
    zeCommandListAppendImageCopy
        as TRANSFER, ()
        => copy(Place::Device, Place::Device, image_bytes(scope, a.hSrcImage, std::ptr::null())),
    zeCommandListAppendImageCopyRegion
        as TRANSFER, () => copy(Place::Device, Place::Device, image_bytes(scope, a.hSrcImage, a.pSrcRegion)),
    zeCommandListAppendImageCopyToMemory | zeCommandListAppendImageCopyToMemoryExt
        as TRANSFER, () => copy(Place::Device, at(a.dstptr), image_bytes(scope, a.hSrcImage, a.pSrcRegion)),
    zeCommandListAppendImageCopyFromMemory | zeCommandListAppendImageCopyFromMemoryExt
        as TRANSFER, () => copy(at(a.srcptr), Place::Device, image_bytes(scope, a.hDstImage, a.pDstRegion)),

    zeCommandListAppendBarrier as if a.numWaitEvents == 0 { Role::Barrier } else { Role::Other }, () => None,
    zeCommandListAppendMemoryRangesBarrier | zeCommandListAppendWriteGlobalTimestamp
        | zeCommandListAppendHostFunction | zeAppendGraphInitialize
        | zeCommandListAppendSignalExternalSemaphoreExt | zeCommandListAppendWaitExternalSemaphoreExt
        as Role::Other, () => None,
}

/// Each line names an entry point that is no work: the one that it changes, those that it waits for, its role.
macro_rules! event_appends {
    (|$args:ident| $($call:ident => $event:expr, $waits:expr, $count:expr, $role:expr;)*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let $args = self;
                let shared =
                    Append { list: self.hCommandList, event: $event, waits: $waits, wait_count: $count, role: $role };
                // SAFETY: the program's arguments.
                unsafe { append(scope, shared, |_| self, || None) }
            }
        }
    )*};
}

event_appends! { |a|
    zeCommandListAppendSignalEvent => a.hEvent, std::ptr::null(), 0, Role::Other;
    zeCommandListAppendEventReset => a.hEvent, std::ptr::null(), 0, Role::Reset;
    zeCommandListAppendWaitOnEvents => Handle::NULL, a.phEvents, a.numEvents, Role::Other;
    zexCommandListAppendWaitOnMemory => a.hSignalEvent, std::ptr::null(), 0, Role::Other;
    zexCommandListAppendWaitOnMemory64 => a.hSignalEvent, std::ptr::null(), 0, Role::Other;
}
