//! The few structs and constants of CUDA and CUPTI that the library uses.
//!
//! Activity records only grow at the end, so these prefixes serve CUPTI 11.8 to 13. `tests/cuda/test_headers.py` reads
//! this file, and has a compiler check it against NVIDIA's headers: each item's comment starts with its name there.
#![allow(non_snake_case, reason = "fields have the names that the headers give them")]

use std::ffi::{c_char, c_void};

use xpuprof_api::Handle;

/// `CUPTI_ERROR_INVALID_PARAMETER`
pub const INVALID_PARAMETER: u32 = 1;
/// `CUPTI_ERROR_NOT_INITIALIZED`
pub const NOT_INITIALIZED: u32 = 15;
/// `CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED`
pub const ALREADY_SUBSCRIBED: u32 = 39;
/// `CUPTI_CB_DOMAIN_DRIVER_API`
pub const DRIVER_DOMAIN: u32 = 1;
/// `CUPTI_API_ENTER`
pub const ENTER: u32 = 0;
/// `CUPTI_ACTIVITY_FLAG_FLUSH_FORCED`
pub const FORCED: u32 = 1;
/// `CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER`
pub const BUFFERS_COME_ZEROED: u32 = 5;
/// `CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER`, since 12.3
pub const BUFFERS_PER_THREAD: u32 = 9;

/// `CUPTI_ACTIVITY_KIND_MEMCPY`
pub const COPY: u32 = 1;
/// `CUPTI_ACTIVITY_KIND_MEMSET`
pub const FILL: u32 = 2;
/// `CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL`
pub const KERNEL: u32 = 10;
/// `CUPTI_ACTIVITY_KIND_MEMCPY2`
pub const PEER_COPY: u32 = 22;
/// `CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER`
pub const MANAGED: u32 = 25;

/// `CUPTI_ACTIVITY_MEMCPY_KIND_HTOD`
pub const HOST_TO_DEVICE: u8 = 1;
/// `CUPTI_ACTIVITY_MEMCPY_KIND_DTOH`
pub const DEVICE_TO_HOST: u8 = 2;
/// `CUPTI_ACTIVITY_MEMCPY_KIND_HTOA`
pub const HOST_TO_ARRAY: u8 = 3;
/// `CUPTI_ACTIVITY_MEMCPY_KIND_ATOH`
pub const ARRAY_TO_HOST: u8 = 4;
/// `CUPTI_ACTIVITY_MEMCPY_KIND_HTOH`
pub const HOST_TO_HOST: u8 = 9;
/// `CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE`
pub const PAGEABLE: u8 = 1;
/// `CUPTI_ACTIVITY_MEMORY_KIND_PINNED`
pub const PINNED: u8 = 2;

/// `CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES`
pub const ALL_DEVICES: u32 = 2;
/// `CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD`
pub const MOVED_TO_DEVICE: u32 = 1;
/// `CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH`
pub const MOVED_TO_HOST: u32 = 2;
/// `CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT`
pub const HOST_FAULT: u32 = 3;
/// `CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT`
pub const DEVICE_FAULTS: u32 = 4;
/// `CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD`
pub const MOVED_BETWEEN_DEVICES: u32 = 8;

/// `CU_STREAM_PER_THREAD`
pub const THREADS_STREAM: usize = 2;
/// `CU_POINTER_ATTRIBUTE_MEMORY_TYPE`
pub const MEMORY_TYPE: u32 = 2;
/// `CU_MEMORYTYPE_HOST`
pub const ON_HOST: u32 = 1;
/// `CU_MEMORYTYPE_UNIFIED`
pub const BY_ADDRESS: u32 = 4;
/// `CU_MEM_LOCATION_TYPE_DEVICE`
pub const LOCATED_ON_DEVICE: u32 = 1;
/// `CU_DEVICE_ATTRIBUTE_INTEGRATED`
pub const INTEGRATED: u32 = 18;
/// `CUDA_ERROR_STREAM_CAPTURE_INVALIDATED`
pub const CAPTURE_INVALIDATED: i32 = 901;
/// `CUDA_ERROR_STREAM_CAPTURE_UNJOINED`
pub const CAPTURE_UNJOINED: i32 = 904;

pub type Callback = unsafe extern "C-unwind" fn(*mut c_void, u32, u32, *const c_void);
pub type GiveBuffer = unsafe extern "C" fn(*mut *mut u8, *mut usize, *mut usize);
pub type TakeBuffer = unsafe extern "C" fn(Handle, u32, *mut u8, usize, usize);
pub type ReadClock = unsafe extern "C" fn() -> u64;

/// `CUpti_CallbackData`
#[repr(C)]
pub struct CallbackData {
    pub callbackSite: u32,
    pub functionName: *const c_char,
    pub functionParams: *const u8,
    pub functionReturnValue: *const i32,
    pub symbolName: *const c_char,
    pub context: Handle,
    pub contextUid: u32,
    pub correlationData: *mut u64,
    pub correlationId: u32,
}

/// `CUpti_ActivityKernel5`, `CUpti_ActivityKernel9`
#[repr(C)]
pub struct KernelRecord {
    pub kind: u32,
    pub cacheConfig: u8,
    pub sharedMemoryConfig: u8,
    pub registersPerThread: u16,
    pub partitionedGlobalCacheRequested: u32,
    pub partitionedGlobalCacheExecuted: u32,
    pub start: u64,
    pub end: u64,
    pub completed: u64,
    pub deviceId: u32,
    pub contextId: u32,
    pub streamId: u32,
    pub gridX: u32,
    pub gridY: u32,
    pub gridZ: u32,
    pub blockX: u32,
    pub blockY: u32,
    pub blockZ: u32,
    pub staticSharedMemory: u32,
    pub dynamicSharedMemory: u32,
    pub localMemoryPerThread: u32,
    pub localMemoryTotal: u32,
    pub correlationId: u32,
    pub gridId: u64,
    pub name: *const c_char,
}

/// `CUpti_ActivityMemcpy5`
#[repr(C)]
pub struct CopyRecord {
    pub kind: u32,
    pub copyKind: u8,
    pub srcKind: u8,
    pub dstKind: u8,
    pub flags: u8,
    pub bytes: u64,
    pub start: u64,
    pub end: u64,
    pub deviceId: u32,
    pub contextId: u32,
    pub streamId: u32,
    pub correlationId: u32,
}

/// `CUpti_ActivityMemcpyPtoP4`
#[repr(C)]
pub struct PeerCopyRecord {
    pub kind: u32,
    pub bytes: u64,
    pub start: u64,
    pub end: u64,
    pub deviceId: u32,
    pub contextId: u32,
    pub streamId: u32,
    pub srcDeviceId: u32,
    pub srcContextId: u32,
    pub dstDeviceId: u32,
    pub dstContextId: u32,
    pub correlationId: u32,
}

/// `CUpti_ActivityMemset4`
#[repr(C)]
pub struct FillRecord {
    pub kind: u32,
    pub bytes: u64,
    pub start: u64,
    pub end: u64,
    pub deviceId: u32,
    pub contextId: u32,
    pub streamId: u32,
    pub correlationId: u32,
}

/// `CUpti_ActivityUnifiedMemoryCounter2`
#[repr(C)]
pub struct ManagedRecord {
    pub kind: u32,
    pub counterKind: u32,
    pub value: u64,
    pub start: u64,
    pub end: u64,
    pub address: u64,
    pub srcId: u32,
    pub dstId: u32,
}

/// `CUpti_ActivityUnifiedMemoryCounterConfig`
#[repr(C, align(8))]
pub struct ManagedCounter {
    pub scope: u32,
    pub kind: u32,
    pub deviceId: u32,
    pub enable: u32,
}

/// `CUlaunchConfig`
#[repr(C)]
pub struct LaunchConfig {
    pub gridDimX: u32,
    pub gridDimY: u32,
    pub gridDimZ: u32,
    pub blockDimX: u32,
    pub blockDimY: u32,
    pub blockDimZ: u32,
    pub sharedMemBytes: u32,
    pub hStream: Handle,
}

/// `CUDA_GRAPH_INSTANTIATE_PARAMS`
#[repr(C)]
pub struct InstantiateParameters {
    pub flags: u64,
}

/// `CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH`
pub const DEVICE_LAUNCH: u64 = 4;

/// `CUmemAllocationProp`
#[repr(C)]
pub struct AllocationProperties {
    pub r#type: u32,
    pub requestedHandleTypes: u32,
    /// Its type and its id.
    pub location: [u32; 2],
}
