//! What Level Zero's calls mean for the recording.

use std::ffi::CStr;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use xpuprof_api::level_zero::{FIRST, FUNCTIONS};
use xpuprof_api::{Class, Handle};
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::Invocation;
use xpuprof_replay_wire::entry::{MemoryKind, NewMemory};

use crate::backends::level_zero::abi::*;
use crate::backends::level_zero::entry_points::*;
use crate::backends::level_zero::hook;
use crate::backends::level_zero::{LevelZero, id};
use crate::features::replay::image::formats;
use crate::features::replay::invocation::source_bytes;
use crate::features::replay::record::semantics::{Change, Command, Intent, Outcome, words};
use crate::features::replay::record::semantics::{Returned, Semantics};
use crate::features::spirv;
use crate::intercept::arguments::{Arguments, match_call};
use crate::intercept::scope::CallScope;
use crate::transport::process::Process;

const NPU: &str = "the work of an NPU";
const FORKS: &str =
    "Of a graph that forks to other lists, replay gives back only what the first list writes to the host.";

/// The version of Level Zero's tables that the loader asked for. Relaxed: the loader's own start orders it.
static TABLE_VERSION: AtomicU32 = AtomicU32::new(0);

pub fn note_table_version(version: u32) {
    TABLE_VERSION.store(version, Relaxed);
}

impl Semantics for LevelZero {
    fn intent(&self, process: &Process, arguments: Arguments) -> Intent {
        intent(process, arguments)
    }

    unsafe fn outcome(
        &self,
        scope: &CallScope,
        arguments: Arguments,
        returned: &Returned,
        found: &mut Outcome,
    ) {
        // SAFETY: the caller's promise.
        unsafe { outcome(scope, arguments, returned.code, found) };
        // A driver may tell of more bytes than it was given room for.
        for (answer, room) in found.answers.iter_mut().zip(&returned.targets) {
            *answer = Region::run(answer.address, answer.bytes().min(room.bytes()));
        }
        if let Some(kind) = returned.unknown_link.filter(|_| returned.code == 0) {
            found.notice = Some(format!(
                "The program asks for Level Zero properties of type {kind:#x}, which xpuprof does not know. Replay leaves them unfilled."
            ));
        }
    }

    fn has_printf(&self, invocation: &Invocation) -> bool {
        invocation.function == id::zeModuleCreate && source_bytes(invocation).any(spirv::calls_printf)
    }
}

fn intent(process: &Process, arguments: Arguments) -> Intent {
    let roles = arguments.roles();
    // A command's first argument is its list or its queue.
    let command = || Command {
        waits: arguments.unchecked_handles(roles.waits),
        signal: Handle(roles.event.map_or(0, |at| arguments.word(at))),
        lists: arguments.unchecked_handles(roles.lists),
        ..Command::on(Handle(arguments.word(0)))
    };
    Intent::Command(match_call! { arguments, |a|
        zeEventHostSynchronize | zeEventQueryStatus | zeEventQueryKernelTimestamp | zeFenceHostSynchronize | zeFenceQueryStatus =>
            Command::wait(&[Handle(arguments.word(0))]),
        zeCommandQueueSynchronize | zeCommandListHostSynchronize => Command::finish(Handle(arguments.word(0))),
        zeDeviceSynchronize => return Intent::AwaitDevice(a.hDevice),
        zeCommandQueueExecuteCommandLists => Command { signal: a.hFence, after_all: true, ..command() },
        zeCommandListAppendGraphExt | zeCommandListAppendGraphExp => Command { lists: vec![a.hGraph], ..command() },
        // The specification promises this only with no wait list. Intel's driver always does it, and programs count
        // on that.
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
            let has_unknown_arguments = process.level_zero().sizes.of(a.hKernel).is_none_or(|sizes| sizes.contains(&0));
            Command { kernels: vec![a.hKernel], has_unknown_arguments, ..command() }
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
unsafe fn outcome(scope: &CallScope, arguments: Arguments, code: i32, outcome: &mut Outcome) -> Option<()> {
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
        match_call! { arguments, |a|
            zeInit | zeInitDrivers | zeDriverGet => {
                let entry_points = (FIRST..FIRST + FUNCTIONS.len() as u16).filter(|&entry_point| scope.driver.function(entry_point) != 0);
                outcome.change = Some(Change::Tables { version: TABLE_VERSION.load(Relaxed), entry_points: entry_points.collect() })
            },
            zeDriverGetExtensionFunctionAddress => if !(*a.ppFunctionAddress).is_null() {
                let name = CStr::from_ptr(a.name.cast());
                outcome.found = hook::entry_point_named(name);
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
                outcome.change = Some(Change::List { handle: *a.phCommandList, in_order, queue: Handle::NULL })
            },
            zeCommandListReset => outcome.change = Some(Change::ClearList(a.hCommandList)),
            zeCommandListCreateCloneExp =>
                outcome.change = Some(Change::CopyList { from: a.hCommandList, to: *a.phClonedCommandList }),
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
                outcome.change = Some(Change::CopyList { from: a.hGraph, to: *a.phExecutableGraph }),
            zeCommandListUpdateMutableCommandsExp | zeCommandListUpdateMutableCommandKernelsExp =>
                outcome.change = Some(Change::MutateList(a.hCommandList)),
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
                scope.own_call(zeModuleGetGlobalPointer { pSize: &mut bytes, pptr: std::ptr::null_mut(), ..a });
                outcome.made = made(a.pptr, bytes.max(1), MemoryKind::Device)
            },
            zeMemOpenIpcHandle => {
                let (mut base, mut bytes) = (std::ptr::null_mut(), 0);
                scope.own_call(zeMemGetAddressRange { hContext: a.hContext, ptr: *a.pptr, pBase: &mut base, pSize: &mut bytes });
                outcome.made = made(a.pptr, bytes, MemoryKind::Device);
                outcome.notice = Some("Memory that another process shares is recorded only where it is copied to the host.".into())
            },
            zeModuleGetNativeBinary => outcome.answers = answer(a.pModuleNativeBinary, *a.pSize),
            zeKernelGetBinaryExp => outcome.answers = answer(a.pKernelBinary, *a.pSize),
            zeDeviceGetRuntimeRequirements => outcome.answers = answer(a.pRequirements, *a.pSize),
            zeKernelGetSourceAttributes => outcome.answers = answer(*a.pString.as_ref()?, *a.pSize as usize),
            zeCommandListAppendImageCopyToMemory | zeCommandListAppendImageCopyToMemoryExt =>
                outcome.lacks(formats(scope.process()).of(a.hSrcImage).is_none(), "the pixels of an image whose format is unknown"),
            zeRTASBuilderBuildExt | zeRTASBuilderBuildExp => outcome.lacks(true, "a ray tracing structure that the host builds"),
            zeEventQueryKernelTimestampsExt => outcome.lacks(!a.pResults.is_null(), "the results of zeEventQueryKernelTimestampsExt"),
            zeDeviceGetRuntimeRequirementsKey => outcome.lacks(true, "the result of zeDeviceGetRuntimeRequirementsKey"),
            ; {}
        }
    }
    Some(())
}
