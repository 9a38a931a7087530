//! The functions, structs and constants of Level Zero that are used here. Those after 1.2 are optional.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use crate::device::Handle;
use crate::device::binding::{Unused, functions, optional_functions};

pub const NOT_READY: i32 = 1;
pub const UNINITIALIZED: i32 = 0x7800_0001;
pub const UNSUPPORTED_FEATURE: i32 = 0x7800_0003;
pub const INIT_GPU_ONLY: u32 = 1;
pub const DEVICE_TYPE_GPU: u32 = 1;
pub const GROUP_COMPUTES: u32 = 1;
pub const GROUP_COPIES: u32 = 2;
pub const GROUP_COOPERATES: u32 = 4;
pub const LIST_IN_ORDER: u32 = 8;
pub const QUEUE_IN_ORDER: u32 = 2;
pub const QUEUE_SYNCHRONOUS: u32 = 1;
pub const QUEUE_ASYNCHRONOUS: u32 = 2;
pub const POOL_HOST_VISIBLE: u32 = 1;
pub const POOL_TIMESTAMPS: u32 = 4;
pub const COUNTER_FOR_IMMEDIATE_LISTS: u32 = 1;
pub const COUNTER_FOR_REGULAR_LISTS: u32 = 2;
pub const COUNTER_HOST_VISIBLE: u32 = 4;
pub const COUNTER_TIMESTAMPS: u32 = 16;
pub const MUTABLE_ARGUMENTS: u32 = 1;
pub const MUTABLE_GROUP_COUNT: u32 = 2;
pub const SCOPE_HOST: u32 = 4;
pub const FOREVER: u64 = u64::MAX;
pub const NO_EVENT: Handle = std::ptr::null_mut();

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
    Fence = 0x12,
    DeviceMemory = 0x15,
    HostMemory = 0x16,
    Module = 0x1b,
    Kernel = 0x1d,
    /// The form that gives the clock's rate, and not its rounded period.
    DeviceProperties = 0x20006,
    CounterPool = 0x20014,
    MutableProperties = 0x20015,
    MutableList = 0x20016,
    MutableId = 0x20017,
    Mutations = 0x20018,
    MutableArgument = 0x20019,
    MutableGroupCount = 0x2001a,
    CoreCounterEvent = 0x2003a,
    GraphProperties = 0x20047,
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

impl<T> Typed<T> {
    /// Chains an extension, which must outlive the result's use.
    pub fn and<U>(self, next: *const Typed<U>) -> Self {
        Self { next: next.cast(), ..self }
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

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Extension {
    pub name: [u8; 256],
    pub version: u32,
}

#[repr(C)]
pub struct MutableArgument {
    pub command: u64,
    pub index: u32,
    pub bytes: usize,
    pub value: *const u32,
}

#[repr(C)]
pub struct MutableGroupCount {
    pub command: u64,
    pub groups: *const [u32; 3],
}

/// A count or a size that is passed by value.
#[repr(C)]
pub struct Triple(pub [u32; 3]);

/// The events that a command waits for.
pub type Waits = *const Handle;

functions! {
    zeInit(u32) -> i32;
    zeDriverGet(*mut u32, *mut Handle) -> i32;
    zeDriverGetProperties(Handle, *mut Typed<DriverProperties>) -> i32;
    zeDriverGetExtensionFunctionAddress(Handle, *const c_char, *mut Handle) -> i32;
    zeDriverGetExtensionProperties(Handle, *mut u32, *mut Extension) -> i32;
    zeDriverGetApiVersion(Handle, *mut u32) -> i32;
    zeDeviceGet(Handle, *mut u32, *mut Handle) -> i32;
    zeDeviceGetProperties(Handle, *mut Typed<DeviceProperties>) -> i32;
    zeDeviceGetCommandQueueGroupProperties(Handle, *mut u32, *mut Typed<GroupProperties>) -> i32;
    zeContextCreate(Handle, Words<1>, *mut Handle) -> i32;
    zeModuleCreate(Handle, Handle, *const Typed<Module>, *mut Handle, Unused) -> i32;
    zeKernelCreate(Handle, *const Typed<NamedKernel>, *mut Handle) -> i32;
    zeKernelSetGroupSize(Handle, u32, u32, u32) -> i32;
    zeKernelSetArgumentValue(Handle, u32, usize, *const c_void) -> i32;
    zeMemAllocDevice(Handle, Words<2>, usize, usize, Handle, *mut Handle) -> i32;
    zeEventPoolCreate(Handle, Words<2>, u32, *const Handle, *mut Handle) -> i32;
    zeEventCreate(Handle, Words<3>, *mut Handle) -> i32;
    zeEventHostSynchronize(Handle, u64) -> i32;
    zeEventHostReset(Handle) -> i32;
    zeEventQueryKernelTimestamp(Handle, *mut [u64; 4]) -> i32;
    zeCommandListCreateImmediate(Handle, Handle, Words<5>, *mut Handle) -> i32;
    zeCommandListCreate(Handle, Handle, Words<2>, *mut Handle) -> i32;
    zeCommandListClose(Handle) -> i32;
    zeCommandListAppendBarrier(Handle, Handle, u32, Waits) -> i32;
    zeCommandListAppendLaunchKernel(Handle, Handle, *const [u32; 3], Handle, u32, Waits) -> i32;
    zeCommandListAppendMemoryCopy(Handle, *mut c_void, *const c_void, usize, Handle, u32, Waits) -> i32;
    zeCommandListAppendMemoryFill(Handle, Handle, *const c_void, usize, usize, Handle, u32, Waits) -> i32;
    zeCommandQueueCreate(Handle, Handle, Words<5>, *mut Handle) -> i32;
    zeCommandQueueExecuteCommandLists(Handle, u32, *const Handle, Handle) -> i32;
    zeCommandQueueSynchronize(Handle, u64) -> i32;
    zeCommandQueueDestroy(Handle) -> i32;
    zeMemAllocHost(Handle, Words<1>, usize, usize, *mut Handle) -> i32;
    zeEventHostSignal(Handle) -> i32;
    zeEventQueryStatus(Handle) -> i32;
    zeEventDestroy(Handle) -> i32;
    zeEventPoolDestroy(Handle) -> i32;
    zeFenceCreate(Handle, Words<1>, *mut Handle) -> i32;
    zeFenceHostSynchronize(Handle, u64) -> i32;
    zeFenceQueryStatus(Handle) -> i32;
    zeFenceReset(Handle) -> i32;
    zeFenceDestroy(Handle) -> i32;
    zeCommandListReset(Handle) -> i32;
    zeCommandListDestroy(Handle) -> i32;
    zeCommandListAppendWaitOnEvents(Handle, u32, Waits) -> i32;
    zeCommandListAppendEventReset(Handle, Handle) -> i32;
    zeCommandListAppendLaunchCooperativeKernel(Handle, Handle, *const [u32; 3], Handle, u32, Waits) -> i32;
    zeCommandListAppendLaunchKernelIndirect(Handle, Handle, *const [u32; 3], Handle, u32, Waits) -> i32;
}

optional_functions! {
    zeCommandListHostSynchronize(Handle, u64) -> i32;
    zeEventPoolGetFlags(Handle, *mut u32) -> i32;
    zeEventCounterBasedCreate(Handle, Handle, Words<3>, *mut Handle) -> i32;
    zexCounterBasedEventCreate2(Handle, Handle, Words<3>, *mut Handle) -> i32;
    zeCommandListAppendLaunchKernelWithParameters(
        Handle, Handle, *const [u32; 3], Unused, Handle, u32, Waits
    ) -> i32;
    zeCommandListAppendLaunchKernelWithArguments(
        Handle, Handle, Triple, Triple, *const *const c_void, Unused, Handle, u32, Waits
    ) -> i32;
    zeCommandListImmediateAppendCommandListsExp(Handle, u32, *const Handle, Handle, u32, Waits) -> i32;
    zeCommandListGetNextCommandIdExp(Handle, Words<1>, *mut u64) -> i32;
    zeCommandListUpdateMutableCommandsExp(Handle, Words<1>) -> i32;
    zeGraphCreateExt(Handle, Unused, *mut Handle) -> i32;
    zeCommandListBeginCaptureIntoGraphExt(Handle, Handle, Unused) -> i32;
    zeCommandListEndGraphCaptureExt(Handle, Unused, *mut Handle) -> i32;
    zeGraphInstantiateExt(Handle, Unused, *mut Handle) -> i32;
    zeCommandListAppendGraphExt(Handle, Handle, Unused, Handle, u32, Waits) -> i32;
    zeExecutableGraphDestroyExt(Handle) -> i32;
    zeGraphDestroyExt(Handle) -> i32;
    zeGraphCreateExp(Handle, *mut Handle, Unused) -> i32;
    zeCommandListBeginCaptureIntoGraphExp(Handle, Handle, Unused) -> i32;
    zeCommandListEndGraphCaptureExp(Handle, *mut Handle, Unused) -> i32;
    zeCommandListInstantiateGraphExp(Handle, *mut Handle, Unused) -> i32;
    zeCommandListAppendGraphExp(Handle, Handle, Unused, Handle, u32, Waits) -> i32;
    zeExecutableGraphDestroyExp(Handle) -> i32;
    zeGraphDestroyExp(Handle) -> i32;
}

/// Calls a function that gives an object through its last parameter.
macro_rules! create {
    ($ze:expr, $name:ident($($argument:expr),*)) => {{
        let mut object = std::ptr::null_mut();
        crate::device::binding::call!($ze, $name($($argument,)* &mut object)).map(|()| object)
    }};
}

/// Calls one of [`Optional`]. A loader has functions that its driver lacks, and answers for them itself.
macro_rules! call_optional {
    ($optional:expr, $name:ident($($argument:expr),*)) => {
        match crate::device::binding::invoke!($optional, $name?($($argument),*)) {
            Ok(UNINITIALIZED..=UNSUPPORTED_FEATURE) | Err(_) => {
                crate::device::self_test::require(false, stringify!($name))
            }
            Ok(status) => crate::device::binding::check(stringify!($name), status),
        }
    };
}

pub(super) use {call_optional, create};
