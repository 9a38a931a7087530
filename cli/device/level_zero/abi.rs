//! The functions, structs and constants of Level Zero 1.2 that the queue needs.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use crate::device::Handle;
use crate::device::binding::{Unused, functions};

pub const UNINITIALIZED: i32 = 0x7800_0001;
pub const INIT_GPU_ONLY: u32 = 1;
pub const DEVICE_TYPE_GPU: u32 = 1;
pub const GROUP_COMPUTES: u32 = 1;
pub const QUEUE_IN_ORDER: u32 = 2;
pub const QUEUE_ASYNCHRONOUS: u32 = 2;
pub const POOL_HOST_VISIBLE: u32 = 1;
pub const POOL_TIMESTAMPS: u32 = 4;
pub const COUNTER_FOR_IMMEDIATE_LISTS: u32 = 1;
pub const COUNTER_HOST_VISIBLE: u32 = 4;
pub const SCOPE_HOST: u32 = 4;
pub const FOREVER: u64 = u64::MAX;

/// Each struct's `stype`.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Kind {
    DriverProperties = 0x1,
    GroupProperties = 0x6,
    Context = 0xd,
    Queue = 0xe,
    List = 0xf,
    Pool = 0x10,
    Event = 0x11,
    DeviceMemory = 0x15,
    Module = 0x1b,
    Kernel = 0x1d,
    /// The form that gives the clock's rate, and not its rounded period.
    DeviceProperties = 0x20006,
    /// Of Intel's extension.
    CounterEvent = 0x3001c,
}

/// A descriptor or a set of properties.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Typed<T> {
    kind: u32,
    next: Unused,
    pub fields: T,
}

impl Kind {
    pub fn with<T>(self, fields: T) -> Typed<T> {
        Typed { kind: self as u32, next: null(), fields }
    }
}

/// A descriptor whose fields are all 32 bits wide.
pub type Words<const N: usize> = *const Typed<[u32; N]>;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct DriverProperties {
    uuid: [u8; 16],
    pub version: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct DeviceProperties {
    pub device_type: u32,
    pub vendor_id: u32,
    model: [u32; 4],
    largest_allocation: u64,
    geometry: [u32; 7],
    pub ticks_per_second: u64,
    device_bits: u32,
    pub kernel_bits: u32,
    uuid: [u8; 16],
    /// 256 bytes, in a shape that has a default.
    pub name: [[u8; 32]; 8],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct GroupProperties {
    pub flags: u32,
    longest_pattern: usize,
    engines: u32,
}

#[repr(C)]
pub struct Module {
    /// Zero is SPIR-V.
    pub format: u32,
    pub bytes: usize,
    pub code: *const u8,
    pub options: *const c_char,
    pub constants: Unused,
}

#[repr(C)]
pub struct NamedKernel {
    pub flags: u32,
    pub name: *const c_char,
}

pub type CreateCounterEvent = unsafe extern "C" fn(Handle, Handle, Words<3>, *mut Handle) -> i32;

functions! {
    zeInit(u32) -> i32;
    zeDriverGet(*mut u32, *mut Handle) -> i32;
    zeDriverGetProperties(Handle, *mut Typed<DriverProperties>) -> i32;
    zeDriverGetExtensionFunctionAddress(Handle, *const c_char, *mut Option<CreateCounterEvent>) -> i32;
    zeDeviceGet(Handle, *mut u32, *mut Handle) -> i32;
    zeDeviceGetProperties(Handle, *mut Typed<DeviceProperties>) -> i32;
    zeDeviceGetCommandQueueGroupProperties(Handle, *mut u32, *mut Typed<GroupProperties>) -> i32;
    zeContextCreate(Handle, Words<1>, *mut Handle) -> i32;
    zeModuleCreate(Handle, Handle, *const Typed<Module>, *mut Handle, Unused) -> i32;
    zeKernelCreate(Handle, *const Typed<NamedKernel>, *mut Handle) -> i32;
    zeKernelSetGroupSize(Handle, u32, u32, u32) -> i32;
    zeKernelSetArgumentValue(Handle, u32, usize, *const Handle) -> i32;
    zeMemAllocDevice(Handle, Words<2>, usize, usize, Handle, *mut Handle) -> i32;
    zeEventPoolCreate(Handle, Words<2>, u32, *const Handle, *mut Handle) -> i32;
    zeEventCreate(Handle, Words<3>, *mut Handle) -> i32;
    zeEventHostSynchronize(Handle, u64) -> i32;
    zeEventHostReset(Handle) -> i32;
    zeEventQueryKernelTimestamp(Handle, *mut [u64; 4]) -> i32;
    zeCommandListCreateImmediate(Handle, Handle, Words<5>, *mut Handle) -> i32;
    zeCommandListCreate(Handle, Handle, Words<2>, *mut Handle) -> i32;
    zeCommandListClose(Handle) -> i32;
    zeCommandListAppendBarrier(Handle, Handle, u32, Unused) -> i32;
    zeCommandListAppendLaunchKernel(Handle, Handle, *const [u32; 3], Handle, u32, Unused) -> i32;
    zeCommandListAppendMemoryCopy(Handle, *mut c_void, *const c_void, usize, Handle, u32, Unused) -> i32;
    zeCommandListAppendMemoryFill(Handle, Handle, *const f32, usize, usize, Handle, u32, Unused) -> i32;
    zeCommandQueueCreate(Handle, Handle, Words<5>, *mut Handle) -> i32;
    zeCommandQueueExecuteCommandLists(Handle, u32, *const Handle, Unused) -> i32;
    zeCommandQueueSynchronize(Handle, u64) -> i32;
}
