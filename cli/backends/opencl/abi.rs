//! The functions and constants of OpenCL that are used here. Those after 1.2 are optional.

use std::ffi::{c_char, c_void};

use crate::device::Handle;
use crate::device::binding::{Unused, functions, optional_functions};

pub const DEVICE_NOT_FOUND: i32 = -1;
pub const PLATFORM_NOT_FOUND: i32 = -1001;
pub const DEVICE_TYPE_CPU: u8 = 1 << 1;
pub const DEVICE_TYPE_GPU: u8 = 1 << 2;
pub const DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
pub const DEVICE_TYPE: u32 = 0x1000;
pub const DEVICE_VENDOR_ID: u32 = 0x1001;
pub const DEVICE_NAME: u32 = 0x102B;
pub const DRIVER_VERSION: u32 = 0x102D;
pub const DEVICE_QUEUE_PROPERTIES: u32 = 0x102A;
pub const DEVICE_VERSION: u32 = 0x102F;
pub const DEVICE_EXTENSIONS: u32 = 0x1030;
pub const DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES: u32 = 0x12AA;
pub const QUEUE_PROPERTIES: u32 = 0x1093;
pub const QUEUE_PROPERTIES_ARRAY: u32 = 0x1098;
pub const EVENT_STATUS: u32 = 0x11D3;
pub const COMPLETE: i32 = 0;
pub const QUEUE_OUT_OF_ORDER: u64 = 1;
pub const MEM_READ_WRITE: u64 = 1;
pub const QUEUE_PROFILING_ENABLE: u64 = 2;
pub const PROFILING_COMMAND_START: u32 = 0x1282;
pub const PROFILING_COMMAND_END: u32 = 0x1283;

/// The events that a command waits for.
pub type Waits = *const Handle;
/// One for each dimension.
pub type Sizes = *const usize;
pub type Callback = extern "C" fn(Handle, i32, *mut c_void);
pub type ListPlatforms = unsafe extern "C" fn(u32, *mut Handle, *mut u32) -> i32;

functions! {
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clCreateContext(Unused, u32, *const Handle, Unused, Unused, *mut i32) -> Handle;
    clCreateCommandQueue(Handle, Handle, u64, *mut i32) -> Handle;
    clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;
    clBuildProgram(Handle, u32, *const Handle, *const c_char, Unused, Unused) -> i32;
    clCreateKernel(Handle, *const c_char, *mut i32) -> Handle;
    clCreateBuffer(Handle, u64, usize, Unused, *mut i32) -> Handle;
    clSetKernelArg(Handle, u32, usize, *const c_void) -> i32;
    clEnqueueNDRangeKernel(Handle, Handle, u32, Unused, Sizes, Sizes, u32, Waits, *mut Handle) -> i32;
    clEnqueueFillBuffer(Handle, Handle, *const c_void, usize, usize, usize, u32, Waits, *mut Handle) -> i32;
    clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const c_void, u32, Waits, *mut Handle) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut c_void, u32, Waits, *mut Handle) -> i32;
    clGetEventProfilingInfo(Handle, u32, usize, *mut u64, Unused) -> i32;
    clFinish(Handle) -> i32;
    clFlush(Handle) -> i32;
    clEnqueueCopyBuffer(Handle, Handle, Handle, usize, usize, usize, u32, Waits, *mut Handle) -> i32;
    clCreateUserEvent(Handle, *mut i32) -> Handle;
    clSetUserEventStatus(Handle, i32) -> i32;
    clSetEventCallback(Handle, i32, Callback, Unused) -> i32;
    clWaitForEvents(u32, Waits) -> i32;
    clGetEventInfo(Handle, u32, usize, *mut i32, Unused) -> i32;
    clGetCommandQueueInfo(Handle, u32, usize, *mut u64, *mut usize) -> i32;
    clGetExtensionFunctionAddressForPlatform(Handle, *const c_char) -> Handle;
    clReleaseEvent(Handle) -> i32;
    clReleaseCommandQueue(Handle) -> i32;
}

optional_functions! {
    clCreateCommandQueueWithProperties(Handle, Handle, *const u64, *mut i32) -> Handle;
    clCreateCommandBufferKHR(u32, *const Handle, Unused, *mut i32) -> Handle;
    clCommandNDRangeKernelKHR(
        Handle, Unused, Unused, Handle, u32, Unused, Sizes, Sizes, u32, *const u32, *mut u32, Unused
    ) -> i32;
    clFinalizeCommandBufferKHR(Handle) -> i32;
    clEnqueueCommandBufferKHR(u32, Unused, Handle, u32, Waits, *mut Handle) -> i32;
    clReleaseCommandBufferKHR(Handle) -> i32;
}

/// Calls a function that returns an object, and its status through a last parameter.
macro_rules! create {
    ($cl:expr, $name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let object = crate::device::binding::invoke!($cl, $name($($argument,)* &mut status));
        crate::device::binding::check(stringify!($name), status).map(|()| object)
    }};
}

/// Calls one of [`Optional`] that returns its status.
macro_rules! call_optional {
    ($optional:expr, $name:ident($($argument:expr),*)) => {
        crate::device::binding::invoke!($optional, $name?($($argument),*))
            .map_err(anyhow::Error::from)
            .and_then(|status| crate::device::binding::check(stringify!($name), status))
    };
}

pub(super) use {call_optional, create};
