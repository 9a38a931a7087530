//! What OpenCL's calls mean for the recording.

use std::ffi::CStr;
use std::ptr::null_mut;

use xpuprof_api::{Class, Handle, opencl};
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::Invocation;
use xpuprof_replay_wire::entry::{MemoryKind, NewMemory};

use crate::backends::opencl::constants::*;
use crate::backends::opencl::entry_points::*;
use crate::backends::opencl::query::{Object, devices_of};
use crate::backends::opencl::{OpenCl, icd, id};
use crate::features::replay::image::formats;
use crate::features::replay::invocation::probed;
use crate::features::replay::invocation::source_bytes;
use crate::features::replay::record;
use crate::features::replay::record::semantics::{Change, Command, Intent, Outcome, words};
use crate::features::replay::record::semantics::{Returned, Semantics};
use crate::features::spirv;
use crate::intercept::arguments::{Arguments, match_call};
use crate::intercept::driver::{DRIVERS, Driver};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::transport::process::Process;

impl Semantics for OpenCl {
    fn intent(&self, _: &Process, arguments: Arguments) -> Intent {
        intent(arguments)
    }

    unsafe fn outcome(
        &self,
        scope: &CallScope,
        arguments: Arguments,
        returned: &Returned,
        found: &mut Outcome,
    ) {
        // SAFETY: the caller's promise.
        unsafe { outcome(scope, arguments, returned.code, returned.output, found) };
    }

    fn has_printf(&self, invocation: &Invocation) -> bool {
        match invocation.function {
            id::clCreateProgramWithSource => source_bytes(invocation).any(mentions_printf),
            id::clCreateProgramWithIL | id::clCreateProgramWithILKHR => {
                source_bytes(invocation).any(spirv::calls_printf)
            }
            _ => false,
        }
    }
}

fn mentions_printf(text: &[u8]) -> bool {
    let after = |at: usize| text[at..].strip_prefix(b"printf");
    (0..text.len()).filter_map(after).any(|rest| rest.trim_ascii_start().starts_with(b"("))
}

fn intent(arguments: Arguments) -> Intent {
    let roles = arguments.roles();
    // A command's first argument is its queue, or its command buffer.
    let command = || Command {
        waits: arguments.unchecked_handles(roles.waits),
        blocks: roles.blocking.is_some_and(|at| arguments.count(at) != 0),
        ..Command::on(Handle(arguments.word(0)))
    };
    Intent::Command(match_call! { arguments, |a|
        clFinish => Command::finish(a.command_queue),
        clWaitForEvents => Command::wait(&Arguments::probe_words(a.event_list.cast(), a.num_events)),
        clGetEventInfo | clGetEventProfilingInfo => match a.param_name {
            CL_EVENT_COMMAND_EXECUTION_STATUS | CL_PROFILING_COMMAND_START | CL_PROFILING_COMMAND_END => Command::wait(&[a.event]),
            _ => return Intent::Nothing,
        },
        clEnqueueNDRangeKernel | clEnqueueNDCountKernelINTEL | clEnqueueTask | clCommandNDRangeKernelKHR =>
            Command { kernels: vec![a.kernel], ..command() },
        clEnqueueSVMMap => Command { maps: true, ..command() },
        clEnqueueUnmapMemObject => Command { unmaps: a.mapped_ptr as u64, ..command() },
        clEnqueueSVMUnmap => Command { unmaps: a.svm_ptr as u64, ..command() },
        clEnqueueMarker => Command { after_all: true, ..command() },
        clEnqueueBarrier => Command { after_all: true, before_all: true, ..command() },
        clEnqueueMarkerWithWaitList => Command { after_all: a.num_events_in_wait_list == 0, ..command() },
        clEnqueueBarrierWithWaitList => Command { after_all: a.num_events_in_wait_list == 0, before_all: true, ..command() },
        clEnqueueWaitForEvents => Command { waits: Arguments::probe_words(a.event_list.cast(), a.num_events), before_all: true, ..command() },
        clEnqueueCommandBufferKHR => {
            let queue = Arguments::probe_words(a.queues.cast(), a.num_queues).first().copied().unwrap_or_default();
            Command { queue, lists: vec![a.command_buffer], ..command() }
        },
        clCommandSVMMemcpyKHR | clCommandSVMMemcpyKHR_0 | clCommandSVMMemFillKHR | clCommandSVMMemFillKHR_0 => command(),
        clEnqueueSVMFree => match a.pfn_free_func {
            0 => Command { frees: probed(a.svm_pointers, a.num_svm_pointers), ..command() },
            _ => Command { calls_back: true, ..command() },
        },
        clSetUserEventStatus => return Intent::Signal(a.event),
        clSetEventCallback => return Intent::NotifyOn(a.event),
        clReleaseEvent | clReleaseKernel | clReleaseCommandQueue | clReleaseCommandBufferKHR =>
            return Intent::Release(Handle(arguments.word(0))),
        clSVMFree => return Intent::Free(a.svm_pointer as u64),
        clMemFreeINTEL | clMemBlockingFreeINTEL => return Intent::Free(a.ptr as u64),
        ; if roles.class == Class::Submit { command() } else { return Intent::Nothing }
    })
}

/// # Safety
/// The driver has just answered the call, with `code` and `output`.
unsafe fn outcome(
    scope: &CallScope,
    arguments: Arguments,
    code: i32,
    output: u64,
    outcome: &mut Outcome,
) -> Option<()> {
    let (roles, handle) = (arguments.roles(), Handle(output as usize));
    // A wait that ends with a command's failure has still seen the end.
    outcome.succeeded =
        code == 0 || code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && roles.class == Class::Sync;
    if code != 0 {
        return None;
    }
    let made = |bytes: u64, kind| (output != 0).then_some(NewMemory { address: output, bytes, kind });
    let mapped = |object, bytes| {
        let lent = Object::memory(scope, object).get::<usize>(CL_MEM_HOST_PTR).unwrap_or(0) as u64;
        let size = Object::memory(scope, object).get::<u64>(CL_MEM_SIZE).unwrap_or(0).max(bytes);
        let flags = Object::memory(scope, object).get::<u64>(CL_MEM_FLAGS).unwrap_or(0);
        let is_lent = flags & CL_MEM_USE_HOST_PTR != 0 && output.wrapping_sub(lent) < size;
        made(bytes, if is_lent { MemoryKind::Lent } else { MemoryKind::Mapped })
    };
    // SAFETY: the caller's promise: the driver has read or written all that is followed here.
    unsafe {
        if let Some(at) = roles.event {
            outcome.event = (arguments.word(at) as *const Handle).as_ref().copied().unwrap_or_default();
        }
        match_call! { arguments, |a|
            clGetEventInfo => outcome.succeeded = *a.param_value.cast::<i32>().as_ref().unwrap_or(&1) <= CL_COMPLETE,
            clCreateCommandQueue | clCreateCommandQueueWithProperties | clCreateCommandQueueWithPropertiesKHR
            | clCreatePerfCountersCommandQueueINTEL => {
                let properties = Object::queue(scope, handle).get::<u64>(CL_QUEUE_PROPERTIES)?;
                let in_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
                outcome.change = Some(Change::Queue { handle, device: a.device, in_order, synchronous: false })
            },
            clCreateCommandBufferKHR =>
                outcome.change = Some(Change::List { handle, in_order: true, queue: *array(a.queues, a.num_queues).first()? }),
            clCreateUserEvent => outcome.change = Some(Change::UserEvent(handle)),
            clRetainEvent | clRetainKernel | clRetainCommandQueue | clRetainCommandBufferKHR =>
                outcome.change = Some(Change::Retain(Handle(arguments.word(0)))),
            clCloneKernel => outcome.change = Some(Change::Kernel { handle, like: a.source_kernel }),
            clSetKernelArg => {
                let words = words(a.arg_value, a.arg_size);
                outcome.change = Some(Change::Argument { kernel: a.kernel, index: a.arg_index, words, is_pointer: false })
            },
            clSetKernelArgSVMPointer | clSetKernelArgMemPointerINTEL => {
                let words = vec![a.arg_value as u64];
                outcome.change = Some(Change::Argument { kernel: a.kernel, index: a.arg_index, words, is_pointer: true })
            },
            clSetKernelExecInfo => outcome.change = Some(Change::Indirect(a.kernel)),
            clSVMAlloc => {
                let is_fine = a.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0;
                outcome.made = made(a.size as u64, if is_fine { MemoryKind::Shared } else { MemoryKind::Device })
            },
            clDeviceMemAllocINTEL => outcome.made = made(a.size as u64, MemoryKind::Device),
            clHostMemAllocINTEL => outcome.made = made(a.size as u64, MemoryKind::Shared),
            clSharedMemAllocINTEL => (outcome.made, outcome.migrates) = (made(a.size as u64, MemoryKind::Shared), true),
            clEnqueueSVMMap => outcome.written_map = (a.flags != CL_MAP_READ).then(|| Region::run(a.svm_ptr as u64, a.size as u64)),
            clEnqueueMapBuffer => {
                outcome.made = mapped(a.buffer, a.size as u64);
                outcome.written_map = (a.map_flags != CL_MAP_READ).then(|| Region::run(output, a.size as u64))
            },
            clEnqueueMapImage => {
                let pitches = [a.image_row_pitch, a.image_slice_pitch].map(|pitch| *pitch.as_ref().unwrap_or(&0) as u64);
                let format = formats(scope.process()).of(a.image);
                let pixels = format.map(|format| format.region(output, *a.region.cast(), pitches));
                outcome.made = pixels.and_then(|pixels| mapped(a.image, pixels.span()));
                outcome.written_map = pixels.filter(|_| a.map_flags != CL_MAP_READ);
                outcome.lacks(format.is_none(), UNKNOWN_IMAGE)
            },
            clEnqueueReadImage => outcome.lacks(formats(scope.process()).of(a.image).is_none(), UNKNOWN_IMAGE),
            clGetProgramInfo => if a.param_name == CL_PROGRAM_BINARIES {
                let places = array(a.param_value.cast::<u64>(), (a.param_value_size / 8) as u32);
                let sizes = Object::program(scope, a.program).list::<u64>(CL_PROGRAM_BINARY_SIZES);
                outcome.answers = places.iter().zip(sizes).map(|(&place, size)| Region::run(place, size)).collect()
            },
            clGetExtensionFunctionAddress | clGetExtensionFunctionAddressForPlatform => if output != 0 {
                let entry_points = opencl::FIRST..opencl::FIRST + opencl::FUNCTIONS.len() as u16;
                outcome.found = entry_points.into_iter().find(|&entry_point| (0..DRIVERS.len()).any(|slot| thunk(entry_point, slot) as u64 == output));
                let name = CStr::from_ptr(a.func_name.cast());
                if !icd::is_for_loaders(name) { outcome.looked_up(name) }
            },
            clEnqueueNativeKernel =>
                outcome.notice = Some("Replay does not run the host function that clEnqueueNativeKernel was given.".into()),
            ; {}
        }
    }
    Some(())
}

const UNKNOWN_IMAGE: &str = "the pixels of an image that another API made, or whose format is unknown";

/// Records a platform, with all that any loader asks of one, since another loader may replay.
pub fn note_platform(mut platform: Handle, driver: &'static Driver) {
    /// The list of platforms has been filled already.
    unsafe fn ask<R: EntryPoint<Output = i32>>(driver: &'static Driver, mut args: R) {
        let (args, function) = (&raw mut args, driver.function(R::ID));
        // SAFETY: it is the entry point's struct. The caller's promise that the arguments are fit for the function.
        unsafe {
            let is_answered = R::ID == clIcdGetPlatformIDsKHR::ID;
            let mut forward = || if is_answered { 0 } else { (*args).call(function).0 as u64 };
            if is_answered || function != 0 {
                record::call(&OpenCl, Arguments::new(R::ID, args.cast()), driver, true, &mut forward);
            }
        }
    }
    let (Some(scope), mut count) = (CallScope::internal(driver), 1) else { return };
    // SAFETY: the platform is this driver's, and each pointer goes with its size.
    unsafe {
        ask(
            driver,
            clIcdGetPlatformIDsKHR { num_entries: 1, platforms: &mut platform, num_platforms: &mut count },
        );
        for param_name in (CL_PLATFORM_PROFILE..=CL_PLATFORM_EXTENSIONS).chain([CL_PLATFORM_ICD_SUFFIX_KHR]) {
            let mut text = Object::platform(&scope, platform).list::<u8>(param_name);
            text.push(0);
            let (param_value_size, param_value) = (text.len(), text.as_mut_ptr().cast());
            ask(
                driver,
                clGetPlatformInfo {
                    platform,
                    param_name,
                    param_value_size,
                    param_value,
                    param_value_size_ret: null_mut(),
                },
            );
        }
        let mut devices = vec![Handle::NULL; devices_of(&scope, platform).len().max(1)];
        for device_type in [CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU] {
            let (num_entries, devices) = (devices.len() as u32, devices.as_mut_ptr());
            ask(
                driver,
                clGetDeviceIDs { platform, device_type, num_entries, devices, num_devices: &mut count },
            );
        }
    }
}
