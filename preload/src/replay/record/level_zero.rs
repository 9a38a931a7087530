//! What Level Zero's calls mean for the recording.

use std::ffi::CStr;

use xpuprof_api::level_zero::{FIRST, FUNCTIONS};
use xpuprof_api::{Class, Handle};
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{MemoryKind, NewMemory};

use super::meaning::{Change, Command, Intent, Outcome, words};
use crate::level_zero::abi::*;
use crate::level_zero::hook;
use crate::level_zero::rows::*;
use crate::scope::Scope;
use crate::watch::{Arguments, by_row};

const NPU: &str = "the work of an NPU";
const FORKS: &str =
    "Of a graph that forks to other lists, replay gives back only what the first list writes to the host.";

pub fn intent(scope: &Scope, arguments: Arguments) -> Intent {
    let roles = arguments.roles();
    // A command's first argument is its list or its queue.
    let command = || Command {
        waits: arguments.unchecked_handles(roles.waits),
        signal: Handle(roles.event.map_or(0, |at| arguments.word(at))),
        scripts: arguments.unchecked_handles(roles.lists),
        ..Command::on(Handle(arguments.word(0)))
    };
    Intent::Command(by_row! { arguments, |a|
        zeEventHostSynchronize | zeEventQueryStatus | zeEventQueryKernelTimestamp | zeFenceHostSynchronize | zeFenceQueryStatus =>
            Command::wait(&[Handle(arguments.word(0))]),
        zeCommandQueueSynchronize | zeCommandListHostSynchronize => Command::finish(Handle(arguments.word(0))),
        zeDeviceSynchronize => return Intent::AwaitDevice(a.hDevice),
        zeCommandQueueExecuteCommandLists => Command { signal: a.hFence, after_all: true, ..command() },
        zeCommandListAppendGraphExt | zeCommandListAppendGraphExp => Command { scripts: vec![a.hGraph], ..command() },
        // The specification promises this only with no wait list. Intel's driver always does it, and programs count on that.
        zeCommandListAppendBarrier | zeCommandListAppendMemoryRangesBarrier =>
            Command { after_all: true, before_all: true, ..command() },
        zeCommandListAppendSignalEvent => Command { after_all: true, ..command() },
        zeCommandListAppendWaitOnEvents => Command { before_all: true, ..command() },
        zeCommandListAppendEventReset => Command { reset: a.hEvent, ..command() },
        zeCommandListAppendQueryKernelTimestamps =>
            Command { waits: Arguments::probe_words(a.phWaitEvents.cast(), a.numWaitEvents), ..command() },
        zexCommandListAppendWriteToMemory => Command { pointers: vec![a.data], ..command() },
        zexCommandListAppendWaitOnMemory | zexCommandListAppendWaitOnMemory64 =>
            Command { before_all: true, polls_memory: true, ..command() },
        zeCommandListAppendHostFunction => Command { calls_back: true, ..command() },
        zeCommandListAppendLaunchKernel
        | zeCommandListAppendLaunchCooperativeKernel
        | zeCommandListAppendLaunchKernelIndirect
        | zeCommandListAppendLaunchKernelWithParameters => Command { kernels: vec![a.hKernel], ..command() },
        zeCommandListAppendLaunchMultipleKernelsIndirect =>
            Command { kernels: Arguments::probe_words(a.phKernels.cast(), a.numKernels), ..command() },
        zeCommandListAppendLaunchKernelWithArguments => {
            let is_blind = scope.process().watch.sizes.of(a.hKernel).is_none_or(|sizes| sizes.contains(&0));
            Command { kernels: vec![a.hKernel], is_blind, ..command() }
        },
        zeEventHostSignal => return Intent::Signal(a.hEvent),
        zeEventDestroy | zeFenceDestroy | zeKernelDestroy | zeCommandListDestroy | zeCommandQueueDestroy
        | zeGraphDestroyExt | zeGraphDestroyExp | zeExecutableGraphDestroyExt | zeExecutableGraphDestroyExp =>
            return Intent::Release(Handle(arguments.word(0))),
        zeMemFree | zeMemFreeExt | zeMemCloseIpcHandle | zeVirtualMemFree => return Intent::Free(a.ptr as u64),
        ; if roles.class == Class::Submit { command() } else { return Intent::Nothing }
    })
}

/// # Safety
/// The driver has just answered the call with `code`.
pub unsafe fn outcome(scope: &Scope, arguments: Arguments, code: i32, outcome: &mut Outcome) -> Option<()> {
    outcome.succeeded = code == 0;
    if code != 0 {
        return None;
    }
    // SAFETY: the caller's promise: the driver has read or written all that is followed here.
    unsafe {
        let made = |place: *mut *mut std::ffi::c_void, bytes: usize, kind| {
            let address = *place.cast::<u64>().as_ref()?;
            Some(NewMemory { address, bytes: bytes as u64, kind })
        };
        let queue = |handle, device, desc, is_list: bool| {
            let desc = QueueDesc::read(desc)?;
            let in_order = is_list && desc.flags & QUEUE_IN_ORDER != 0;
            Some(Change::Queue { handle, device, in_order, synchronous: desc.mode == QUEUE_SYNCHRONOUS })
        };
        let answer = |place: *mut u8, bytes: usize| vec![Region::run(place as u64, bytes as u64)];
        by_row! { arguments, |a|
            zeInit | zeInitDrivers | zeDriverGet => {
                let rows = (FIRST..FIRST + FUNCTIONS.len() as u16).filter(|&row| scope.driver.function(row) != 0);
                outcome.change = Some(Change::Tables(rows.collect()))
            },
            zeDriverGetExtensionFunctionAddress => if !(*a.ppFunctionAddress).is_null() {
                let name = CStr::from_ptr(a.name.cast());
                outcome.found = hook::row_named(name);
                // The NPU's extensions are tables of functions.
                match name.to_bytes().starts_with(b"ZE_extension_") {
                    true => outcome.lacks(true, NPU),
                    false => outcome.looked_up(name),
                }
            },
            zeDriverGetExtension | zeAppendGraphInitialize | zeAppendGraphExecute => outcome.lacks(true, NPU),
            zeCommandQueueCreate => outcome.change = queue(*a.phCommandQueue, a.hDevice, a.desc, false),
            zeCommandListCreateImmediate => outcome.change = queue(*a.phCommandList, a.hDevice, a.altdesc, true),
            zeCommandListCreate => {
                let in_order = ListDesc::read(a.desc)?.flags & LIST_IN_ORDER != 0;
                outcome.change = Some(Change::Script { handle: *a.phCommandList, in_order, queue: Handle::NULL })
            },
            zeCommandListReset => outcome.change = Some(Change::ClearScript(a.hCommandList)),
            zeCommandListCreateCloneExp =>
                outcome.change = Some(Change::CopyScript { from: a.hCommandList, to: *a.phClonedCommandList }),
            zeCommandListBeginGraphCaptureExt | zeCommandListBeginGraphCaptureExp => {
                outcome.change = Some(Change::BeginCapture { queue: a.hCommandList, graph: Handle::NULL });
                outcome.notice = Some(FORKS.into())
            },
            zeCommandListBeginCaptureIntoGraphExt | zeCommandListBeginCaptureIntoGraphExp => {
                outcome.change = Some(Change::BeginCapture { queue: a.hCommandList, graph: a.hGraph });
                outcome.notice = Some(FORKS.into())
            },
            zeCommandListGetGraphExt | zeCommandListGetGraphExp =>
                outcome.change = Some(Change::NameCapture { queue: a.hCommandList, graph: *a.phGraph.as_ref()? }),
            zeGraphPauseCaptureExt => outcome.change = Some(Change::PauseCapture(a.hGraph)),
            zeGraphResumeCaptureExt => outcome.change = Some(Change::ResumeCapture(a.hGraph)),
            zeCommandListEndGraphCaptureExt | zeCommandListEndGraphCaptureExp =>
                outcome.change = Some(Change::EndCapture { queue: a.hCommandList, graph: *a.phGraph.as_ref()? }),
            zeGraphInstantiateExt | zeCommandListInstantiateGraphExp =>
                outcome.change = Some(Change::CopyScript { from: a.hGraph, to: *a.phExecutableGraph }),
            zeCommandListUpdateMutableCommandsExp | zeCommandListUpdateMutableCommandKernelsExp =>
                outcome.change = Some(Change::LoosenScript(a.hCommandList)),
            zeCommandListUpdateMutableCommandSignalEventExp | zeCommandListUpdateMutableCommandWaitEventsExp =>
                outcome.notice = Some("A mutable list's events were changed. Results that only such an event tells of are not recorded.".into()),
            zexCommandListAppendWaitOnMemory | zexCommandListAppendWaitOnMemory64 =>
                outcome.notice = Some("A list waits for a value in memory. Results of another list that only this wait tells of are not recorded.".into()),
            zeEventHostReset | zeFenceReset => outcome.change = Some(Change::ResetEvent(Handle(arguments.word(0)))),
            zeKernelSetArgumentValue => {
                let words = words(a.pArgValue, a.argSize);
                outcome.change = Some(Change::Argument { kernel: a.hKernel, index: a.argIndex, words, is_pointer: false })
            },
            zeKernelSetIndirectAccess =>
                outcome.change = (a.flags & INDIRECT_HOST_OR_SHARED != 0).then_some(Change::Indirect(a.hKernel)),
            zeMemAllocDevice | zeVirtualMemReserve => outcome.made = made(a.pptr, a.size, MemoryKind::Device),
            zeMemAllocHost => outcome.made = made(a.pptr, a.size, MemoryKind::Shared),
            zeMemAllocShared => (outcome.made, outcome.migrates) = (made(a.pptr, a.size, MemoryKind::Shared), true),
            zeModuleGetGlobalPointer => {
                let mut bytes = 0;
                scope.ask(zeModuleGetGlobalPointer { pSize: &mut bytes, pptr: std::ptr::null_mut(), ..a });
                outcome.made = made(a.pptr, bytes.max(1), MemoryKind::Device)
            },
            zeMemOpenIpcHandle => {
                let (mut base, mut bytes) = (std::ptr::null_mut(), 0);
                scope.ask(zeMemGetAddressRange { hContext: a.hContext, ptr: *a.pptr, pBase: &mut base, pSize: &mut bytes });
                outcome.made = made(a.pptr, bytes, MemoryKind::Device);
                outcome.notice = Some("Memory that another process shares is recorded only where it is copied to the host.".into())
            },
            zeModuleGetNativeBinary => outcome.answers = answer(a.pModuleNativeBinary, *a.pSize),
            zeKernelGetBinaryExp => outcome.answers = answer(a.pKernelBinary, *a.pSize),
            zeDeviceGetRuntimeRequirements => outcome.answers = answer(a.pRequirements, *a.pSize),
            zeKernelGetSourceAttributes => outcome.answers = answer(*a.pString.as_ref()?, *a.pSize as usize),
            zeCommandListAppendImageCopyToMemory | zeCommandListAppendImageCopyToMemoryExt =>
                outcome.lacks(scope.process().replay.images.of(a.hSrcImage).is_none(), "the pixels of an image whose format is unknown"),
            zeRTASBuilderBuildExt | zeRTASBuilderBuildExp => outcome.lacks(true, "a ray tracing structure that the host builds"),
            zeEventQueryKernelTimestampsExt => outcome.lacks(!a.pResults.is_null(), "the results of zeEventQueryKernelTimestampsExt"),
            zeDeviceGetRuntimeRequirementsKey => outcome.lacks(true, "the result of zeDeviceGetRuntimeRequirementsKey"),
            ; {}
        }
    }
    Some(())
}
