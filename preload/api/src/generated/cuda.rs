// Written by `generator/generate.py cuda`. Change the overlay, not this file.

/// Hands every entry point to the macro `$then`.
#[macro_export]
macro_rules! cuda_entry_points { ($then:ident) => { $then! {
cuCtxSynchronize "cuCtxSynchronize" Sync [Callback(17, 0)] () -> i32, returned;
cuModuleLoad "cuModuleLoad" Build [Callback(18, 0)] (module: *mut c_void; fname: *mut c_void;) -> i32, returned;
cuModuleLoadData "cuModuleLoadData" Build [Callback(19, 0)] (module: *mut c_void; image: *mut c_void;) -> i32, returned;
cuModuleLoadDataEx "cuModuleLoadDataEx" Build [Callback(20, 0)] (module: *mut c_void; image: *mut c_void; numOptions: u32; options: *mut c_void; optionValues: *mut c_void;) -> i32, returned;
cuModuleLoadFatBinary "cuModuleLoadFatBinary" Build [Callback(21, 0)] (module: *mut c_void; fatCubin: *mut c_void;) -> i32, returned;
cuModuleUnload "cuModuleUnload" Other [Callback(22, 0)] (hmod: Handle;) -> i32, returned;
cuModuleGetFunction "cuModuleGetFunction" Other [Callback(23, 0)] (hfunc: *mut c_void; hmod: Handle; name: *mut c_void;) -> i32, returned;
cuMemFreeHost "cuMemFreeHost" Free [Callback(38, 0)] (p: *mut c_void;) -> i32, returned;
cuMemHostAlloc "cuMemHostAlloc" Allocate [Callback(39, 0)] (pp: *mut c_void; bytesize: u64; Flags: u32;) -> i32, returned;
cuEventCreate "cuEventCreate" Cheap [Callback(118, 0)] (phEvent: *mut c_void; Flags: u32;) -> i32, returned;
cuEventRecord "cuEventRecord" Cheap [Callback(119, 441)] (hEvent: Handle; hStream: Handle;) -> i32, returned;
cuEventQuery "cuEventQuery" Cheap [Callback(120, 0)] (hEvent: Handle;) -> i32, returned;
cuEventSynchronize "cuEventSynchronize" Sync [Callback(121, 0)] (hEvent: Handle;) -> i32, returned;
cuStreamCreate "cuStreamCreate" Other [Callback(124, 0)] (phStream: *mut c_void; Flags: u32;) -> i32, returned;
cuStreamQuery "cuStreamQuery" Cheap [Callback(125, 439)] (hStream: Handle;) -> i32, returned;
cuStreamSynchronize "cuStreamSynchronize" Sync [Callback(126, 440)] (hStream: Handle;) -> i32, returned;
cuMemsetD8Async "cuMemsetD8Async" Submit [Callback(216, 428)] (dstDevice: usize; uc: u8; N: u64; hStream: Handle;) -> i32, returned;
cuMemsetD16Async "cuMemsetD16Async" Submit [Callback(218, 429)] (dstDevice: usize; us: u16; N: u64; hStream: Handle;) -> i32, returned;
cuMemsetD32Async "cuMemsetD32Async" Submit [Callback(220, 430)] (dstDevice: usize; ui: u32; N: u64; hStream: Handle;) -> i32, returned;
cuMemsetD2D8Async "cuMemsetD2D8Async" Submit [Callback(222, 431)] (dstDevice: usize; dstPitch: u64; uc: u8; Width: u64; Height: u64; hStream: Handle;) -> i32, returned;
cuMemsetD2D16Async "cuMemsetD2D16Async" Submit [Callback(224, 432)] (dstDevice: usize; dstPitch: u64; us: u16; Width: u64; Height: u64; hStream: Handle;) -> i32, returned;
cuMemsetD2D32Async "cuMemsetD2D32Async" Submit [Callback(226, 433)] (dstDevice: usize; dstPitch: u64; ui: u32; Width: u64; Height: u64; hStream: Handle;) -> i32, returned;
cuCtxCreate "cuCtxCreate" Other [Callback(235, 0)] (pctx: *mut c_void; flags: u32; dev: i32;) -> i32, returned;
cuMemAlloc "cuMemAlloc" Allocate [Callback(243, 0)] (dptr: *mut c_void; bytesize: u64;) -> i32, returned;
cuMemAllocPitch "cuMemAllocPitch" Allocate [Callback(244, 0)] (dptr: *mut c_void; pPitch: *mut c_void; WidthInBytes: u64; Height: u64; ElementSizeBytes: u32;) -> i32, returned;
cuMemFree "cuMemFree" Free [Callback(245, 0)] (dptr: usize;) -> i32, returned;
cuMemsetD8 "cuMemsetD8" Submit [Callback(249, 411)] (dstDevice: usize; uc: u8; N: u64;) -> i32, returned;
cuMemsetD16 "cuMemsetD16" Submit [Callback(250, 412)] (dstDevice: usize; us: u16; N: u64;) -> i32, returned;
cuMemsetD32 "cuMemsetD32" Submit [Callback(251, 413)] (dstDevice: usize; ui: u32; N: u64;) -> i32, returned;
cuMemsetD2D8 "cuMemsetD2D8" Submit [Callback(252, 414)] (dstDevice: usize; dstPitch: u64; uc: u8; Width: u64; Height: u64;) -> i32, returned;
cuMemsetD2D16 "cuMemsetD2D16" Submit [Callback(253, 415)] (dstDevice: usize; dstPitch: u64; us: u16; Width: u64; Height: u64;) -> i32, returned;
cuMemsetD2D32 "cuMemsetD2D32" Submit [Callback(254, 416)] (dstDevice: usize; dstPitch: u64; ui: u32; Width: u64; Height: u64;) -> i32, returned;
cuMemcpyHtoD "cuMemcpyHtoD" Submit [Callback(276, 397)] (dstDevice: usize; srcHost: *mut c_void; ByteCount: u64;) -> i32, returned;
cuMemcpyHtoDAsync "cuMemcpyHtoDAsync" Submit [Callback(277, 421)] (dstDevice: usize; srcHost: *mut c_void; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuMemcpyDtoH "cuMemcpyDtoH" Submit [Callback(278, 398)] (dstHost: *mut c_void; srcDevice: usize; ByteCount: u64;) -> i32, returned;
cuMemcpyDtoHAsync "cuMemcpyDtoHAsync" Submit [Callback(279, 422)] (dstHost: *mut c_void; srcDevice: usize; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuMemcpyDtoD "cuMemcpyDtoD" Submit [Callback(280, 399)] (dstDevice: usize; srcDevice: usize; ByteCount: u64;) -> i32, returned;
cuMemcpyDtoDAsync "cuMemcpyDtoDAsync" Submit [Callback(281, 423)] (dstDevice: usize; srcDevice: usize; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuMemcpyAtoH "cuMemcpyAtoH" Submit [Callback(282, 403)] (dstHost: *mut c_void; srcArray: Handle; srcOffset: u64; ByteCount: u64;) -> i32, returned;
cuMemcpyAtoHAsync "cuMemcpyAtoHAsync" Submit [Callback(283, 420)] (dstHost: *mut c_void; srcArray: Handle; srcOffset: u64; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuMemcpyAtoD "cuMemcpyAtoD" Submit [Callback(284, 401)] (dstDevice: usize; srcArray: Handle; srcOffset: u64; ByteCount: u64;) -> i32, returned;
cuMemcpyDtoA "cuMemcpyDtoA" Submit [Callback(285, 400)] (dstArray: Handle; dstOffset: u64; srcDevice: usize; ByteCount: u64;) -> i32, returned;
cuMemcpyAtoA "cuMemcpyAtoA" Submit [Callback(286, 404)] (dstArray: Handle; dstOffset: u64; srcArray: Handle; srcOffset: u64; ByteCount: u64;) -> i32, returned;
cuMemcpy2D "cuMemcpy2D" Submit [Callback(287, 405)] (pCopy: *mut c_void;) -> i32, returned;
cuMemcpy2DUnaligned "cuMemcpy2DUnaligned" Submit [Callback(288, 406)] (pCopy: *mut c_void;) -> i32, returned;
cuMemcpy2DAsync "cuMemcpy2DAsync" Submit [Callback(289, 424)] (pCopy: *mut c_void; hStream: Handle;) -> i32, returned;
cuMemcpy3D "cuMemcpy3D" Submit [Callback(290, 407)] (pCopy: *mut c_void;) -> i32, returned;
cuMemcpy3DAsync "cuMemcpy3DAsync" Submit [Callback(291, 425)] (pCopy: *mut c_void; hStream: Handle;) -> i32, returned;
cuMemcpyHtoA "cuMemcpyHtoA" Submit [Callback(292, 402)] (dstArray: Handle; dstOffset: u64; srcHost: *mut c_void; ByteCount: u64;) -> i32, returned;
cuMemcpyHtoAAsync "cuMemcpyHtoAAsync" Submit [Callback(293, 419)] (dstArray: Handle; dstOffset: u64; srcHost: *mut c_void; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuMemAllocHost "cuMemAllocHost" Allocate [Callback(294, 0)] (pp: *mut c_void; bytesize: u64;) -> i32, returned;
cuStreamWaitEvent "cuStreamWaitEvent" Cheap [Callback(295, 436)] (hStream: Handle; hEvent: Handle; Flags: u32;) -> i32, returned;
cuMemHostUnregister "cuMemHostUnregister" Other [Callback(302, 0)] (p: *mut c_void;) -> i32, returned;
cuMemcpy "cuMemcpy" Submit [Callback(305, 408)] (dst: usize; src: usize; ByteCount: u64;) -> i32, returned;
cuMemcpyAsync "cuMemcpyAsync" Submit [Callback(306, 418)] (dst: usize; src: usize; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuLaunchKernel "cuLaunchKernel" Submit [Callback(307, 442)] (f: Handle; gridDimX: u32; gridDimY: u32; gridDimZ: u32; blockDimX: u32; blockDimY: u32; blockDimZ: u32; sharedMemBytes: u32; hStream: Handle; kernelParams: *mut c_void; extra: *mut c_void;) -> i32, returned;
cuProfilerStart "cuProfilerStart" Other [Callback(308, 0)] () -> i32, returned;
cuProfilerStop "cuProfilerStop" Other [Callback(309, 0)] () -> i32, returned;
cuMemcpyPeer "cuMemcpyPeer" Submit [Callback(318, 409)] (dstDevice: usize; dstContext: Handle; srcDevice: usize; srcContext: Handle; ByteCount: u64;) -> i32, returned;
cuMemcpyPeerAsync "cuMemcpyPeerAsync" Submit [Callback(319, 426)] (dstDevice: usize; dstContext: Handle; srcDevice: usize; srcContext: Handle; ByteCount: u64; hStream: Handle;) -> i32, returned;
cuMemcpy3DPeer "cuMemcpy3DPeer" Submit [Callback(320, 410)] (pCopy: *mut c_void;) -> i32, returned;
cuMemcpy3DPeerAsync "cuMemcpy3DPeerAsync" Submit [Callback(321, 427)] (pCopy: *mut c_void; hStream: Handle;) -> i32, returned;
cuCtxDestroy "cuCtxDestroy" Other [Callback(322, 0)] (ctx: Handle;) -> i32, returned;
cuEventDestroy "cuEventDestroy" Cheap [Callback(325, 0)] (hEvent: Handle;) -> i32, returned;
cuStreamDestroy "cuStreamDestroy" Other [Callback(326, 0)] (hStream: Handle;) -> i32, returned;
cuLinkComplete "cuLinkComplete" Build [Callback(365, 0)] (state: Handle; cubinOut: *mut c_void; sizeOut: *mut c_void;) -> i32, returned;
cuStreamCreateWithPriority "cuStreamCreateWithPriority" Other [Callback(367, 0)] (phStream: *mut c_void; flags: u32; priority: i32;) -> i32, returned;
cuMemAllocManaged "cuMemAllocManaged" Allocate [Callback(371, 0)] (dptr: *mut c_void; bytesize: u64; flags: u32;) -> i32, returned;
cuMemHostRegister "cuMemHostRegister" Other [Callback(379, 0)] (p: *mut c_void; bytesize: u64; Flags: u32;) -> i32, returned;
cuLinkAddData "cuLinkAddData" Build [Callback(382, 0)] (state: Handle; type: u32; data: *mut c_void; size: u64; name: *mut c_void; numOptions: u32; options: *mut c_void; optionValues: *mut c_void;) -> i32, returned;
cuLinkAddFile "cuLinkAddFile" Build [Callback(383, 0)] (state: Handle; type: u32; path: *mut c_void; numOptions: u32; options: *mut c_void; optionValues: *mut c_void;) -> i32, returned;
cuDevicePrimaryCtxRetain "cuDevicePrimaryCtxRetain" Other [Callback(386, 0)] (pctx: *mut c_void; dev: i32;) -> i32, returned;
cuMemPrefetchAsync "cuMemPrefetchAsync" Other [Callback(467, 468)] (devPtr: usize; count: u64; dstDevice: i32; hStream: Handle;) -> i32, returned;
cuLaunchCooperativeKernel "cuLaunchCooperativeKernel" Submit [Callback(477, 478)] (f: Handle; gridDimX: u32; gridDimY: u32; gridDimZ: u32; blockDimX: u32; blockDimY: u32; blockDimZ: u32; sharedMemBytes: u32; hStream: Handle; kernelParams: *mut c_void;) -> i32, returned;
cuStreamEndCapture "cuStreamEndCapture" Other [Callback(497, 498)] (hStream: Handle; phGraph: *mut c_void;) -> i32, returned;
cuGraphLaunch "cuGraphLaunch" Submit [Callback(514, 515)] (hGraph: Handle; hStream: Handle;) -> i32, returned;
cuGraphExecDestroy "cuGraphExecDestroy" Other [Callback(516, 0)] (hGraphExec: Handle;) -> i32, returned;
cuLaunchHostFunc "cuLaunchHostFunc" Other [Callback(527, 528)] (hStream: Handle; fn: usize; userData: *mut c_void;) -> i32, returned;
cuGraphExecKernelNodeSetParams "cuGraphExecKernelNodeSetParams" Other [Callback(538, 0)] (hGraphExec: Handle; hNode: Handle; nodeParams: *mut c_void;) -> i32, returned;
cuStreamBeginCapture "cuStreamBeginCapture" Other [Callback(539, 540)] (hStream: Handle; mode: u32;) -> i32, returned;
cuDevicePrimaryCtxRelease "cuDevicePrimaryCtxRelease" Other [Callback(544, 0)] (dev: i32;) -> i32, returned;
cuDevicePrimaryCtxReset "cuDevicePrimaryCtxReset" Other [Callback(545, 0)] (dev: i32;) -> i32, returned;
cuMemCreate "cuMemCreate" Allocate [Callback(549, 0)] (handle: *mut c_void; size: u64; prop: *mut c_void; flags: u64;) -> i32, returned;
cuMemRelease "cuMemRelease" Free [Callback(550, 0)] (handle: usize;) -> i32, returned;
cuMemMap "cuMemMap" Other [Callback(551, 0)] (ptr: usize; size: u64; offset: u64; handle: usize; flags: u64;) -> i32, returned;
cuMemUnmap "cuMemUnmap" Other [Callback(552, 0)] (ptr: usize; size: u64;) -> i32, returned;
cuMemSetAccess "cuMemSetAccess" Other [Callback(553, 0)] (ptr: usize; size: u64; desc: *mut c_void; count: u64;) -> i32, returned;
cuGraphExecUpdate "cuGraphExecUpdate" Other [Callback(561, 0)] (hGraphExec: Handle; hGraph: Handle; hErrorNode_out: *mut c_void; updateResult_out: *mut c_void;) -> i32, returned;
cuGraphExecMemcpyNodeSetParams "cuGraphExecMemcpyNodeSetParams" Other [Callback(562, 0)] (hGraphExec: Handle; hNode: Handle; copyParams: *mut c_void; ctx: Handle;) -> i32, returned;
cuGraphExecMemsetNodeSetParams "cuGraphExecMemsetNodeSetParams" Other [Callback(563, 0)] (hGraphExec: Handle; hNode: Handle; memsetParams: *mut c_void; ctx: Handle;) -> i32, returned;
cuMemRetainAllocationHandle "cuMemRetainAllocationHandle" Other [Callback(565, 0)] (handle: *mut c_void; addr: *mut c_void;) -> i32, returned;
cuGraphUpload "cuGraphUpload" Other [Callback(580, 581)] (hGraph: Handle; hStream: Handle;) -> i32, returned;
cuGraphExecChildGraphNodeSetParams "cuGraphExecChildGraphNodeSetParams" Other [Callback(586, 0)] (hGraphExec: Handle; hNode: Handle; childGraph: Handle;) -> i32, returned;
cuEventRecordWithFlags "cuEventRecordWithFlags" Cheap [Callback(587, 588)] (hEvent: Handle; hStream: Handle; flags: u32;) -> i32, returned;
cuMemAllocAsync "cuMemAllocAsync" Allocate [Callback(598, 599)] (dptr: *mut c_void; bytesize: u64; hStream: Handle;) -> i32, returned;
cuMemFreeAsync "cuMemFreeAsync" Free [Callback(600, 601)] (dptr: usize; hStream: Handle;) -> i32, returned;
cuMemAllocFromPoolAsync "cuMemAllocFromPoolAsync" Allocate [Callback(611, 612)] (dptr: *mut c_void; bytesize: u64; pool: Handle; hStream: Handle;) -> i32, returned;
cuGraphInstantiateWithFlags "cuGraphInstantiateWithFlags" Other [Callback(643, 0)] (phGraphExec: *mut c_void; hGraph: Handle; flags: u64;) -> i32, returned;
cuCtxCreate_v3 "cuCtxCreate_v3" Other [Callback(645, 0)] (pctx: *mut c_void; paramsArray: *mut c_void; numParams: i32; flags: u32; dev: i32;) -> i32, returned;
cuGraphNodeSetEnabled "cuGraphNodeSetEnabled" Other [Callback(650, 0)] (hGraphExec: Handle; hNode: Handle; isEnabled: u32;) -> i32, returned;
cuLaunchKernelEx "cuLaunchKernelEx" Submit [Callback(652, 653)] (config: *mut c_void; f: Handle; kernelParams: *mut c_void; extra: *mut c_void;) -> i32, returned;
cuGraphInstantiateWithParams "cuGraphInstantiateWithParams" Other [Callback(656, 657)] (phGraphExec: *mut c_void; hGraph: Handle; instantiateParams: *mut c_void;) -> i32, returned;
cuLibraryLoadData "cuLibraryLoadData" Build [Callback(678, 0)] (library: *mut c_void; code: *mut c_void; jitOptions: *mut c_void; jitOptionsValues: *mut c_void; numJitOptions: u32; libraryOptions: *mut c_void; libraryOptionValues: *mut c_void; numLibraryOptions: u32;) -> i32, returned;
cuLibraryLoadFromFile "cuLibraryLoadFromFile" Build [Callback(679, 0)] (library: *mut c_void; fileName: *mut c_void; jitOptions: *mut c_void; jitOptionsValues: *mut c_void; numJitOptions: u32; libraryOptions: *mut c_void; libraryOptionValues: *mut c_void; numLibraryOptions: u32;) -> i32, returned;
cuLibraryUnload "cuLibraryUnload" Other [Callback(680, 0)] (library: Handle;) -> i32, returned;
cuLibraryGetKernel "cuLibraryGetKernel" Other [Callback(681, 0)] (pKernel: *mut c_void; library: Handle; name: *mut c_void;) -> i32, returned;
cuLibraryGetModule "cuLibraryGetModule" Other [Callback(682, 0)] (pMod: *mut c_void; library: Handle;) -> i32, returned;
cuGraphExecKernelNodeSetParams_v2 "cuGraphExecKernelNodeSetParams_v2" Other [Callback(692, 0)] (hGraphExec: Handle; hNode: Handle; nodeParams: *mut c_void;) -> i32, returned;
cuGraphExecUpdate_v2 "cuGraphExecUpdate_v2" Other [Callback(696, 0)] (hGraphExec: Handle; hGraph: Handle; resultInfo: *mut c_void;) -> i32, returned;
cuGraphExecNodeSetParams "cuGraphExecNodeSetParams" Other [Callback(714, 0)] (hGraphExec: Handle; hNode: Handle; nodeParams: *mut c_void;) -> i32, returned;
cuMemPrefetchAsync_v2 "cuMemPrefetchAsync_v2" Other [Callback(716, 717)] (devPtr: usize; count: u64; location: CUmemLocation; flags: u32; hStream: Handle;) -> i32, returned;
cuStreamBeginCaptureToGraph "cuStreamBeginCaptureToGraph" Other [Callback(720, 721)] (hStream: Handle; hGraph: Handle; dependencies: *mut c_void; dependencyData: *mut c_void; numDependencies: u64; mode: u32;) -> i32, returned;
cuGraphConditionalHandleCreate "cuGraphConditionalHandleCreate" Other [Callback(722, 0)] (pHandle_out: *mut c_void; hGraph: Handle; ctx: Handle; defaultLaunchValue: u32; flags: u32;) -> i32, returned;
cuFuncLoad "cuFuncLoad" Build [Callback(742, 0)] (function: Handle;) -> i32, returned;
cuCtxCreate_v4 "cuCtxCreate_v4" Other [Callback(757, 0)] (pctx: *mut c_void; ctxCreateParams: *mut c_void; flags: u32; dev: i32;) -> i32, returned;
cuMemcpyBatchAsync "cuMemcpyBatchAsync" Submit [Callback(776, 777)] (dsts: *mut c_void; srcs: *mut c_void; sizes: *mut c_void; count: u64; attrs: *mut c_void; attrsIdxs: *mut c_void; numAttrs: u64; failIdx: *mut c_void; hStream: Handle;) -> i32, returned;
cuMemcpy3DBatchAsync "cuMemcpy3DBatchAsync" Submit [Callback(778, 779)] (numOps: u64; opList: *mut c_void; failIdx: *mut c_void; flags: u64; hStream: Handle;) -> i32, returned;
cuMemcpyBatchAsync_v2 "cuMemcpyBatchAsync_v2" Submit [Callback(796, 797)] (dsts: *mut c_void; srcs: *mut c_void; sizes: *mut c_void; count: u64; attrs: *mut c_void; attrsIdxs: *mut c_void; numAttrs: u64; hStream: Handle;) -> i32, returned;
cuMemcpy3DBatchAsync_v2 "cuMemcpy3DBatchAsync_v2" Submit [Callback(798, 799)] (numOps: u64; opList: *mut c_void; flags: u64; hStream: Handle;) -> i32, returned;
cuCtxSynchronize_v2 "cuCtxSynchronize_v2" Sync [Callback(800, 0)] (ctx: Handle;) -> i32, returned;
} }; }

pub const ERRORS: &[(i32, &str)] = &[
    (1129644033, "CUDA_ERROR_INVALID_VALUE"),
    (1129644034, "CUDA_ERROR_OUT_OF_MEMORY"),
    (1129644035, "CUDA_ERROR_NOT_INITIALIZED"),
    (1129644036, "CUDA_ERROR_DEINITIALIZED"),
    (1129644037, "CUDA_ERROR_PROFILER_DISABLED"),
    (1129644038, "CUDA_ERROR_PROFILER_NOT_INITIALIZED"),
    (1129644039, "CUDA_ERROR_PROFILER_ALREADY_STARTED"),
    (1129644040, "CUDA_ERROR_PROFILER_ALREADY_STOPPED"),
    (1129644066, "CUDA_ERROR_STUB_LIBRARY"),
    (1129644068, "CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER"),
    (1129644078, "CUDA_ERROR_DEVICE_UNAVAILABLE"),
    (1129644132, "CUDA_ERROR_NO_DEVICE"),
    (1129644133, "CUDA_ERROR_INVALID_DEVICE"),
    (1129644134, "CUDA_ERROR_DEVICE_NOT_LICENSED"),
    (1129644232, "CUDA_ERROR_INVALID_IMAGE"),
    (1129644233, "CUDA_ERROR_INVALID_CONTEXT"),
    (1129644234, "CUDA_ERROR_CONTEXT_ALREADY_CURRENT"),
    (1129644237, "CUDA_ERROR_MAP_FAILED"),
    (1129644238, "CUDA_ERROR_UNMAP_FAILED"),
    (1129644239, "CUDA_ERROR_ARRAY_IS_MAPPED"),
    (1129644240, "CUDA_ERROR_ALREADY_MAPPED"),
    (1129644241, "CUDA_ERROR_NO_BINARY_FOR_GPU"),
    (1129644242, "CUDA_ERROR_ALREADY_ACQUIRED"),
    (1129644243, "CUDA_ERROR_NOT_MAPPED"),
    (1129644244, "CUDA_ERROR_NOT_MAPPED_AS_ARRAY"),
    (1129644245, "CUDA_ERROR_NOT_MAPPED_AS_POINTER"),
    (1129644246, "CUDA_ERROR_ECC_UNCORRECTABLE"),
    (1129644247, "CUDA_ERROR_UNSUPPORTED_LIMIT"),
    (1129644248, "CUDA_ERROR_CONTEXT_ALREADY_IN_USE"),
    (1129644249, "CUDA_ERROR_PEER_ACCESS_UNSUPPORTED"),
    (1129644250, "CUDA_ERROR_INVALID_PTX"),
    (1129644251, "CUDA_ERROR_INVALID_GRAPHICS_CONTEXT"),
    (1129644252, "CUDA_ERROR_NVLINK_UNCORRECTABLE"),
    (1129644253, "CUDA_ERROR_JIT_COMPILER_NOT_FOUND"),
    (1129644254, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"),
    (1129644255, "CUDA_ERROR_JIT_COMPILATION_DISABLED"),
    (1129644256, "CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY"),
    (1129644257, "CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC"),
    (1129644258, "CUDA_ERROR_CONTAINED"),
    (1129644332, "CUDA_ERROR_INVALID_SOURCE"),
    (1129644333, "CUDA_ERROR_FILE_NOT_FOUND"),
    (1129644334, "CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND"),
    (1129644335, "CUDA_ERROR_SHARED_OBJECT_INIT_FAILED"),
    (1129644336, "CUDA_ERROR_OPERATING_SYSTEM"),
    (1129644432, "CUDA_ERROR_INVALID_HANDLE"),
    (1129644433, "CUDA_ERROR_ILLEGAL_STATE"),
    (1129644434, "CUDA_ERROR_LOSSY_QUERY"),
    (1129644532, "CUDA_ERROR_NOT_FOUND"),
    (1129644632, "CUDA_ERROR_NOT_READY"),
    (1129644732, "CUDA_ERROR_ILLEGAL_ADDRESS"),
    (1129644733, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"),
    (1129644734, "CUDA_ERROR_LAUNCH_TIMEOUT"),
    (1129644735, "CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING"),
    (1129644736, "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"),
    (1129644737, "CUDA_ERROR_PEER_ACCESS_NOT_ENABLED"),
    (1129644740, "CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE"),
    (1129644741, "CUDA_ERROR_CONTEXT_IS_DESTROYED"),
    (1129644742, "CUDA_ERROR_ASSERT"),
    (1129644743, "CUDA_ERROR_TOO_MANY_PEERS"),
    (1129644744, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED"),
    (1129644745, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED"),
    (1129644746, "CUDA_ERROR_HARDWARE_STACK_ERROR"),
    (1129644747, "CUDA_ERROR_ILLEGAL_INSTRUCTION"),
    (1129644748, "CUDA_ERROR_MISALIGNED_ADDRESS"),
    (1129644749, "CUDA_ERROR_INVALID_ADDRESS_SPACE"),
    (1129644750, "CUDA_ERROR_INVALID_PC"),
    (1129644751, "CUDA_ERROR_LAUNCH_FAILED"),
    (1129644752, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE"),
    (1129644753, "CUDA_ERROR_TENSOR_MEMORY_LEAK"),
    (1129644832, "CUDA_ERROR_NOT_PERMITTED"),
    (1129644833, "CUDA_ERROR_NOT_SUPPORTED"),
    (1129644834, "CUDA_ERROR_SYSTEM_NOT_READY"),
    (1129644835, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"),
    (1129644836, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE"),
    (1129644837, "CUDA_ERROR_MPS_CONNECTION_FAILED"),
    (1129644838, "CUDA_ERROR_MPS_RPC_FAILURE"),
    (1129644839, "CUDA_ERROR_MPS_SERVER_NOT_READY"),
    (1129644840, "CUDA_ERROR_MPS_MAX_CLIENTS_REACHED"),
    (1129644841, "CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED"),
    (1129644842, "CUDA_ERROR_MPS_CLIENT_TERMINATED"),
    (1129644843, "CUDA_ERROR_CDP_NOT_SUPPORTED"),
    (1129644844, "CUDA_ERROR_CDP_VERSION_MISMATCH"),
    (1129644932, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"),
    (1129644933, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED"),
    (1129644934, "CUDA_ERROR_STREAM_CAPTURE_MERGE"),
    (1129644935, "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED"),
    (1129644936, "CUDA_ERROR_STREAM_CAPTURE_UNJOINED"),
    (1129644937, "CUDA_ERROR_STREAM_CAPTURE_ISOLATION"),
    (1129644938, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT"),
    (1129644939, "CUDA_ERROR_CAPTURED_EVENT"),
    (1129644940, "CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD"),
    (1129644941, "CUDA_ERROR_TIMEOUT"),
    (1129644942, "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE"),
    (1129644943, "CUDA_ERROR_EXTERNAL_DEVICE"),
    (1129644944, "CUDA_ERROR_INVALID_CLUSTER_SIZE"),
    (1129644945, "CUDA_ERROR_FUNCTION_NOT_LOADED"),
    (1129644946, "CUDA_ERROR_INVALID_RESOURCE_TYPE"),
    (1129644947, "CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION"),
    (1129644948, "CUDA_ERROR_KEY_ROTATION"),
    (1129645031, "CUDA_ERROR_UNKNOWN"),
];
