// Written by `generator/generate.py level_zero`. Change the overlay, not this file.

/// Hands every entry point to the macro `$then`.
#[macro_export]
macro_rules! level_zero_entry_points { ($then:ident) => { $then! {
zeRTASBuilderCreateExt "zeRTASBuilderCreateExt" Other [Member(0, 0)] (hDriver: Handle; pDescriptor: *const c_void; phBuilder: *mut Handle;) -> i32, returned;
zeRTASBuilderGetBuildPropertiesExt "zeRTASBuilderGetBuildPropertiesExt" Cheap [Member(0, 1)] (hBuilder: Handle; pBuildOpDescriptor: *const c_void; pProperties: *mut c_void;) -> i32, returned;
zeRTASBuilderBuildExt "zeRTASBuilderBuildExt" Other [Member(0, 2)] (hBuilder: Handle; pBuildOpDescriptor: *const c_void; pScratchBuffer: *mut c_void; scratchBufferSizeBytes: usize; pRtasBuffer: *mut c_void; rtasBufferSizeBytes: usize; hParallelOperation: Handle; pBuildUserPtr: *mut c_void; pBounds: *mut c_void; pRtasBufferSizeBytes: *mut usize;) -> i32, returned;
zeRTASBuilderCommandListAppendCopyExt "zeRTASBuilderCommandListAppendCopyExt" Submit [Member(0, 3)] (hCommandList: Handle; dstptr: *mut c_void; srcptr: *const c_void; size: usize; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeRTASBuilderDestroyExt "zeRTASBuilderDestroyExt" Other [Member(0, 4)] (hBuilder: Handle;) -> i32, returned;
zeRTASBuilderCreateExp "zeRTASBuilderCreateExp" Other [Member(1, 0)] (hDriver: Handle; pDescriptor: *const c_void; phBuilder: *mut Handle;) -> i32, returned;
zeRTASBuilderGetBuildPropertiesExp "zeRTASBuilderGetBuildPropertiesExp" Cheap [Member(1, 1)] (hBuilder: Handle; pBuildOpDescriptor: *const c_void; pProperties: *mut c_void;) -> i32, returned;
zeRTASBuilderBuildExp "zeRTASBuilderBuildExp" Other [Member(1, 2)] (hBuilder: Handle; pBuildOpDescriptor: *const c_void; pScratchBuffer: *mut c_void; scratchBufferSizeBytes: usize; pRtasBuffer: *mut c_void; rtasBufferSizeBytes: usize; hParallelOperation: Handle; pBuildUserPtr: *mut c_void; pBounds: *mut c_void; pRtasBufferSizeBytes: *mut usize;) -> i32, returned;
zeRTASBuilderDestroyExp "zeRTASBuilderDestroyExp" Other [Member(1, 3)] (hBuilder: Handle;) -> i32, returned;
zeRTASParallelOperationCreateExt "zeRTASParallelOperationCreateExt" Other [Member(2, 0)] (hDriver: Handle; phParallelOperation: *mut Handle;) -> i32, returned;
zeRTASParallelOperationGetPropertiesExt "zeRTASParallelOperationGetPropertiesExt" Cheap [Member(2, 1)] (hParallelOperation: Handle; pProperties: *mut c_void;) -> i32, returned;
zeRTASParallelOperationJoinExt "zeRTASParallelOperationJoinExt" Other [Member(2, 2)] (hParallelOperation: Handle;) -> i32, returned;
zeRTASParallelOperationDestroyExt "zeRTASParallelOperationDestroyExt" Other [Member(2, 3)] (hParallelOperation: Handle;) -> i32, returned;
zeRTASParallelOperationCreateExp "zeRTASParallelOperationCreateExp" Other [Member(3, 0)] (hDriver: Handle; phParallelOperation: *mut Handle;) -> i32, returned;
zeRTASParallelOperationGetPropertiesExp "zeRTASParallelOperationGetPropertiesExp" Cheap [Member(3, 1)] (hParallelOperation: Handle; pProperties: *mut c_void;) -> i32, returned;
zeRTASParallelOperationJoinExp "zeRTASParallelOperationJoinExp" Other [Member(3, 2)] (hParallelOperation: Handle;) -> i32, returned;
zeRTASParallelOperationDestroyExp "zeRTASParallelOperationDestroyExp" Other [Member(3, 3)] (hParallelOperation: Handle;) -> i32, returned;
zeInit "zeInit" Other [Member(4, 0)] (flags: u32;) -> i32, returned;
zeInitDrivers "zeInitDrivers" Other [Member(4, 1)] (pCount: *mut u32; phDrivers: *mut Handle; desc: *mut c_void;) -> i32, returned;
zeDriverGet "zeDriverGet" Cheap [Member(5, 0)] (pCount: *mut u32; phDrivers: *mut Handle;) -> i32, returned;
zeDriverGetApiVersion "zeDriverGetApiVersion" Cheap [Member(5, 1)] (hDriver: Handle; version: *mut u32;) -> i32, returned;
zeDriverGetProperties "zeDriverGetProperties" Cheap [Member(5, 2)] (hDriver: Handle; pDriverProperties: *mut c_void;) -> i32, returned;
zeDriverGetIpcProperties "zeDriverGetIpcProperties" Cheap [Member(5, 3)] (hDriver: Handle; pIpcProperties: *mut c_void;) -> i32, returned;
zeDriverGetExtensionProperties "zeDriverGetExtensionProperties" Cheap [Member(5, 4)] (hDriver: Handle; pCount: *mut u32; pExtensionProperties: *mut c_void;) -> i32, returned;
zeDriverGetExtensionFunctionAddress "zeDriverGetExtensionFunctionAddress" Cheap [Member(5, 5)] (hDriver: Handle; name: *const u8; ppFunctionAddress: *mut *mut c_void;) -> i32, returned;
zeDriverGetLastErrorDescription "zeDriverGetLastErrorDescription" Cheap [Member(5, 6)] (hDriver: Handle; ppString: *const *const u8;) -> i32, returned;
zeDriverRTASFormatCompatibilityCheckExt "zeDriverRTASFormatCompatibilityCheckExt" Other [Member(5, 7)] (hDriver: Handle; rtasFormatA: u32; rtasFormatB: u32;) -> i32, returned;
zeDriverGetDefaultContext "zeDriverGetDefaultContext" Cheap [Member(5, 8)] (hDriver: Handle;) -> Handle, never_fails;
zeDriverRTASFormatCompatibilityCheckExp "zeDriverRTASFormatCompatibilityCheckExp" Other [Member(6, 0)] (hDriver: Handle; rtasFormatA: u32; rtasFormatB: u32;) -> i32, returned;
zeDeviceGet "zeDeviceGet" Cheap [Member(7, 0)] (hDriver: Handle; pCount: *mut u32; phDevices: *mut Handle;) -> i32, returned;
zeDeviceGetSubDevices "zeDeviceGetSubDevices" Cheap [Member(7, 1)] (hDevice: Handle; pCount: *mut u32; phSubdevices: *mut Handle;) -> i32, returned;
zeDeviceGetProperties "zeDeviceGetProperties" Cheap [Member(7, 2)] (hDevice: Handle; pDeviceProperties: *mut c_void;) -> i32, returned;
zeDeviceGetComputeProperties "zeDeviceGetComputeProperties" Cheap [Member(7, 3)] (hDevice: Handle; pComputeProperties: *mut c_void;) -> i32, returned;
zeDeviceGetModuleProperties "zeDeviceGetModuleProperties" Cheap [Member(7, 4)] (hDevice: Handle; pModuleProperties: *mut c_void;) -> i32, returned;
zeDeviceGetCommandQueueGroupProperties "zeDeviceGetCommandQueueGroupProperties" Cheap [Member(7, 5)] (hDevice: Handle; pCount: *mut u32; pCommandQueueGroupProperties: *mut c_void;) -> i32, returned;
zeDeviceGetMemoryProperties "zeDeviceGetMemoryProperties" Cheap [Member(7, 6)] (hDevice: Handle; pCount: *mut u32; pMemProperties: *mut c_void;) -> i32, returned;
zeDeviceGetMemoryAccessProperties "zeDeviceGetMemoryAccessProperties" Cheap [Member(7, 7)] (hDevice: Handle; pMemAccessProperties: *mut c_void;) -> i32, returned;
zeDeviceGetCacheProperties "zeDeviceGetCacheProperties" Cheap [Member(7, 8)] (hDevice: Handle; pCount: *mut u32; pCacheProperties: *mut c_void;) -> i32, returned;
zeDeviceGetImageProperties "zeDeviceGetImageProperties" Cheap [Member(7, 9)] (hDevice: Handle; pImageProperties: *mut c_void;) -> i32, returned;
zeDeviceGetExternalMemoryProperties "zeDeviceGetExternalMemoryProperties" Cheap [Member(7, 10)] (hDevice: Handle; pExternalMemoryProperties: *mut c_void;) -> i32, returned;
zeDeviceGetP2PProperties "zeDeviceGetP2PProperties" Cheap [Member(7, 11)] (hDevice: Handle; hPeerDevice: Handle; pP2PProperties: *mut c_void;) -> i32, returned;
zeDeviceCanAccessPeer "zeDeviceCanAccessPeer" Cheap [Member(7, 12)] (hDevice: Handle; hPeerDevice: Handle; value: *mut u8;) -> i32, returned;
zeDeviceGetStatus "zeDeviceGetStatus" Cheap [Member(7, 13)] (hDevice: Handle;) -> i32, returned;
zeDeviceGetGlobalTimestamps "zeDeviceGetGlobalTimestamps" Cheap [Member(7, 14)] (hDevice: Handle; hostTimestamp: *mut u64; deviceTimestamp: *mut u64;) -> i32, returned;
zeDeviceReserveCacheExt "zeDeviceReserveCacheExt" Other [Member(7, 15)] (hDevice: Handle; cacheLevel: usize; cacheReservationSize: usize;) -> i32, returned;
zeDeviceSetCacheAdviceExt "zeDeviceSetCacheAdviceExt" Other [Member(7, 16)] (hDevice: Handle; ptr: *mut c_void; regionSize: usize; cacheRegion: u32;) -> i32, returned;
zeDevicePciGetPropertiesExt "zeDevicePciGetPropertiesExt" Cheap [Member(7, 17)] (hDevice: Handle; pPciProperties: *mut c_void;) -> i32, returned;
zeDeviceGetRootDevice "zeDeviceGetRootDevice" Cheap [Member(7, 18)] (hDevice: Handle; phRootDevice: *mut Handle;) -> i32, returned;
zeDeviceImportExternalSemaphoreExt "zeDeviceImportExternalSemaphoreExt" Other [Member(7, 19)] (hDevice: Handle; desc: *const c_void; phSemaphore: *mut Handle;) -> i32, returned;
zeDeviceReleaseExternalSemaphoreExt "zeDeviceReleaseExternalSemaphoreExt" Other [Member(7, 20)] (hSemaphore: Handle;) -> i32, returned;
zeDeviceGetVectorWidthPropertiesExt "zeDeviceGetVectorWidthPropertiesExt" Cheap [Member(7, 21)] (hDevice: Handle; pCount: *mut u32; pVectorWidthProperties: *mut c_void;) -> i32, returned;
zeDeviceSynchronize "zeDeviceSynchronize" Sync [Member(7, 22)] (hDevice: Handle;) -> i32, answers;
zeDeviceGetAggregatedCopyOffloadIncrementValue "zeDeviceGetAggregatedCopyOffloadIncrementValue" Cheap [Member(7, 23)] (hDevice: Handle; incrementValue: *mut u32;) -> i32, returned;
zeDeviceGetRuntimeRequirements "zeDeviceGetRuntimeRequirements" Cheap [Member(7, 24)] (hDevice: Handle; pObjDesc: *const c_void; pSize: *mut usize; pRequirements: *mut u8;) -> i32, returned;
zeDeviceGetRuntimeRequirementsKey "zeDeviceGetRuntimeRequirementsKey" Cheap [Member(7, 25)] (hDevice: Handle; pKey: *const *const u8;) -> i32, returned;
zeDeviceValidateRuntimeRequirements "zeDeviceValidateRuntimeRequirements" Other [Member(7, 26)] (hDevice: Handle; pRequirements: *const u8; pOut: *mut c_void;) -> i32, returned;
zeDeviceGetCounterBasedEventMaxValue "zeDeviceGetCounterBasedEventMaxValue" Cheap [Member(7, 27)] (hDevice: Handle; maxValue: *mut u64;) -> i32, returned;
zeDeviceGetFabricVertexExp "zeDeviceGetFabricVertexExp" Cheap [Member(8, 0)] (hDevice: Handle; phVertex: *mut Handle;) -> i32, returned;
zeContextCreate "zeContextCreate" Other [Member(9, 0)] (hDriver: Handle; desc: *const c_void; phContext: *mut Handle;) -> i32, returned;
zeContextDestroy "zeContextDestroy" Other [Member(9, 1)] (hContext: Handle;) -> i32, returned;
zeContextGetStatus "zeContextGetStatus" Cheap [Member(9, 2)] (hContext: Handle;) -> i32, returned;
zeContextSystemBarrier "zeContextSystemBarrier" Other [Member(9, 3)] (hContext: Handle; hDevice: Handle;) -> i32, returned;
zeContextMakeMemoryResident "zeContextMakeMemoryResident" Other [Member(9, 4)] (hContext: Handle; hDevice: Handle; ptr: *mut c_void; size: usize;) -> i32, returned;
zeContextEvictMemory "zeContextEvictMemory" Other [Member(9, 5)] (hContext: Handle; hDevice: Handle; ptr: *mut c_void; size: usize;) -> i32, returned;
zeContextMakeImageResident "zeContextMakeImageResident" Other [Member(9, 6)] (hContext: Handle; hDevice: Handle; hImage: Handle;) -> i32, returned;
zeContextEvictImage "zeContextEvictImage" Other [Member(9, 7)] (hContext: Handle; hDevice: Handle; hImage: Handle;) -> i32, returned;
zeContextCreateEx "zeContextCreateEx" Other [Member(9, 8)] (hDriver: Handle; desc: *const c_void; numDevices: u32; phDevices: *mut Handle; phContext: *mut Handle;) -> i32, returned;
zeCommandQueueCreate "zeCommandQueueCreate" Other [Member(10, 0)] (hContext: Handle; hDevice: Handle; desc: *const c_void; phCommandQueue: *mut Handle;) -> i32, returned;
zeCommandQueueDestroy "zeCommandQueueDestroy" Other [Member(10, 1)] (hCommandQueue: Handle;) -> i32, returned;
zeCommandQueueExecuteCommandLists "zeCommandQueueExecuteCommandLists" Submit [Member(10, 2)] (hCommandQueue: Handle; numCommandLists: u32; phCommandLists: *mut Handle; hFence: Handle;) -> i32, returned;
zeCommandQueueSynchronize "zeCommandQueueSynchronize" Sync [Member(10, 3)] (hCommandQueue: Handle; timeout: u64;) -> i32, answers;
zeCommandQueueGetOrdinal "zeCommandQueueGetOrdinal" Cheap [Member(10, 4)] (hCommandQueue: Handle; pOrdinal: *mut u32;) -> i32, returned;
zeCommandQueueGetIndex "zeCommandQueueGetIndex" Cheap [Member(10, 5)] (hCommandQueue: Handle; pIndex: *mut u32;) -> i32, returned;
zeCommandQueueGetFlags "zeCommandQueueGetFlags" Cheap [Member(10, 6)] (hCmdQueue: Handle; pFlags: *mut u32;) -> i32, returned;
zeCommandQueueGetMode "zeCommandQueueGetMode" Cheap [Member(10, 7)] (hCmdQueue: Handle; pMode: *mut u32;) -> i32, returned;
zeCommandQueueGetPriority "zeCommandQueueGetPriority" Cheap [Member(10, 8)] (hCmdQueue: Handle; pPriority: *mut u32;) -> i32, returned;
zeCommandListCreate "zeCommandListCreate" Other [Member(11, 0)] (hContext: Handle; hDevice: Handle; desc: *const c_void; phCommandList: *mut Handle;) -> i32, returned;
zeCommandListCreateImmediate "zeCommandListCreateImmediate" Other [Member(11, 1)] (hContext: Handle; hDevice: Handle; altdesc: *const c_void; phCommandList: *mut Handle;) -> i32, returned;
zeCommandListDestroy "zeCommandListDestroy" Other [Member(11, 2)] (hCommandList: Handle;) -> i32, returned;
zeCommandListClose "zeCommandListClose" Other [Member(11, 3)] (hCommandList: Handle;) -> i32, returned;
zeCommandListReset "zeCommandListReset" Other [Member(11, 4)] (hCommandList: Handle;) -> i32, returned;
zeCommandListAppendWriteGlobalTimestamp "zeCommandListAppendWriteGlobalTimestamp" Submit [Member(11, 5)] (hCommandList: Handle; dstptr: *mut u64; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendBarrier "zeCommandListAppendBarrier" Submit [Member(11, 6)] (hCommandList: Handle; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryRangesBarrier "zeCommandListAppendMemoryRangesBarrier" Submit [Member(11, 7)] (hCommandList: Handle; numRanges: u32; pRangeSizes: *const usize; pRanges: *const *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryCopy "zeCommandListAppendMemoryCopy" Submit [Member(11, 8)] (hCommandList: Handle; dstptr: *mut c_void; srcptr: *const c_void; size: usize; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryFill "zeCommandListAppendMemoryFill" Submit [Member(11, 9)] (hCommandList: Handle; ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryCopyRegion "zeCommandListAppendMemoryCopyRegion" Submit [Member(11, 10)] (hCommandList: Handle; dstptr: *mut c_void; dstRegion: *const c_void; dstPitch: u32; dstSlicePitch: u32; srcptr: *const c_void; srcRegion: *const c_void; srcPitch: u32; srcSlicePitch: u32; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryCopyFromContext "zeCommandListAppendMemoryCopyFromContext" Submit [Member(11, 11)] (hCommandList: Handle; dstptr: *mut c_void; hContextSrc: Handle; srcptr: *const c_void; size: usize; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendImageCopy "zeCommandListAppendImageCopy" Submit [Member(11, 12)] (hCommandList: Handle; hDstImage: Handle; hSrcImage: Handle; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendImageCopyRegion "zeCommandListAppendImageCopyRegion" Submit [Member(11, 13)] (hCommandList: Handle; hDstImage: Handle; hSrcImage: Handle; pDstRegion: *const c_void; pSrcRegion: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendImageCopyToMemory "zeCommandListAppendImageCopyToMemory" Submit [Member(11, 14)] (hCommandList: Handle; dstptr: *mut c_void; hSrcImage: Handle; pSrcRegion: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendImageCopyFromMemory "zeCommandListAppendImageCopyFromMemory" Submit [Member(11, 15)] (hCommandList: Handle; hDstImage: Handle; srcptr: *const c_void; pDstRegion: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryPrefetch "zeCommandListAppendMemoryPrefetch" Submit [Member(11, 16)] (hCommandList: Handle; ptr: *const c_void; size: usize;) -> i32, returned;
zeCommandListAppendMemAdvise "zeCommandListAppendMemAdvise" Cheap [Member(11, 17)] (hCommandList: Handle; hDevice: Handle; ptr: *const c_void; size: usize; advice: u32;) -> i32, returned;
zeCommandListAppendSignalEvent "zeCommandListAppendSignalEvent" Cheap [Member(11, 18)] (hCommandList: Handle; hEvent: Handle;) -> i32, returned;
zeCommandListAppendWaitOnEvents "zeCommandListAppendWaitOnEvents" Cheap [Member(11, 19)] (hCommandList: Handle; numEvents: u32; phEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendEventReset "zeCommandListAppendEventReset" Cheap [Member(11, 20)] (hCommandList: Handle; hEvent: Handle;) -> i32, returned;
zeCommandListAppendQueryKernelTimestamps "zeCommandListAppendQueryKernelTimestamps" Submit [Member(11, 21)] (hCommandList: Handle; numEvents: u32; phEvents: *mut Handle; dstptr: *mut c_void; pOffsets: *const usize; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendLaunchKernel "zeCommandListAppendLaunchKernel" Submit [Member(11, 22)] (hCommandList: Handle; hKernel: Handle; pLaunchFuncArgs: *const Triple; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendLaunchCooperativeKernel "zeCommandListAppendLaunchCooperativeKernel" Submit [Member(11, 23)] (hCommandList: Handle; hKernel: Handle; pLaunchFuncArgs: *const Triple; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendLaunchKernelIndirect "zeCommandListAppendLaunchKernelIndirect" Submit [Member(11, 24)] (hCommandList: Handle; hKernel: Handle; pLaunchArgumentsBuffer: *const Triple; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendLaunchMultipleKernelsIndirect "zeCommandListAppendLaunchMultipleKernelsIndirect" Submit [Member(11, 25)] (hCommandList: Handle; numKernels: u32; phKernels: *mut Handle; pCountBuffer: *const u32; pLaunchArgumentsBuffer: *const Triple; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendImageCopyToMemoryExt "zeCommandListAppendImageCopyToMemoryExt" Submit [Member(11, 26)] (hCommandList: Handle; dstptr: *mut c_void; hSrcImage: Handle; pSrcRegion: *const c_void; destRowPitch: u32; destSlicePitch: u32; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendImageCopyFromMemoryExt "zeCommandListAppendImageCopyFromMemoryExt" Submit [Member(11, 27)] (hCommandList: Handle; hDstImage: Handle; srcptr: *const c_void; pDstRegion: *const c_void; srcRowPitch: u32; srcSlicePitch: u32; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListHostSynchronize "zeCommandListHostSynchronize" Sync [Member(11, 28)] (hCommandList: Handle; timeout: u64;) -> i32, answers;
zeCommandListGetDeviceHandle "zeCommandListGetDeviceHandle" Cheap [Member(11, 29)] (hCommandList: Handle; phDevice: *mut Handle;) -> i32, returned;
zeCommandListGetContextHandle "zeCommandListGetContextHandle" Cheap [Member(11, 30)] (hCommandList: Handle; phContext: *mut Handle;) -> i32, returned;
zeCommandListGetOrdinal "zeCommandListGetOrdinal" Cheap [Member(11, 31)] (hCommandList: Handle; pOrdinal: *mut u32;) -> i32, returned;
zeCommandListImmediateGetIndex "zeCommandListImmediateGetIndex" Cheap [Member(11, 32)] (hCommandListImmediate: Handle; pIndex: *mut u32;) -> i32, returned;
zeCommandListIsImmediate "zeCommandListIsImmediate" Cheap [Member(11, 33)] (hCommandList: Handle; pIsImmediate: *mut u8;) -> i32, returned;
zeCommandListAppendSignalExternalSemaphoreExt "zeCommandListAppendSignalExternalSemaphoreExt" Submit [Member(11, 34)] (hCommandList: Handle; numSemaphores: u32; phSemaphores: *mut Handle; signalParams: *mut c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendWaitExternalSemaphoreExt "zeCommandListAppendWaitExternalSemaphoreExt" Submit [Member(11, 35)] (hCommandList: Handle; numSemaphores: u32; phSemaphores: *mut Handle; waitParams: *mut c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendLaunchKernelWithParameters "zeCommandListAppendLaunchKernelWithParameters" Submit [Member(11, 36)] (hCommandList: Handle; hKernel: Handle; pGroupCounts: *const Triple; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendLaunchKernelWithArguments "zeCommandListAppendLaunchKernelWithArguments" Submit [Member(11, 37)] (hCommandList: Handle; hKernel: Handle; groupCounts: Triple; groupSizes: Triple; pArguments: *mut *mut c_void; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryCopyWithParameters "zeCommandListAppendMemoryCopyWithParameters" Submit [Member(11, 38)] (hCommandList: Handle; dstptr: *mut c_void; srcptr: *const c_void; size: usize; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendMemoryFillWithParameters "zeCommandListAppendMemoryFillWithParameters" Submit [Member(11, 39)] (hCommandList: Handle; ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListImmediateAppendCommandListsWithParameters "zeCommandListImmediateAppendCommandListsWithParameters" Submit [Member(11, 40)] (hCommandListImmediate: Handle; numCommandLists: u32; phCommandLists: *mut Handle; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListGetFlags "zeCommandListGetFlags" Cheap [Member(11, 41)] (hCommandList: Handle; pFlags: *mut u32;) -> i32, returned;
zeCommandListImmediateGetFlags "zeCommandListImmediateGetFlags" Cheap [Member(11, 42)] (hCommandList: Handle; pFlags: *mut u32;) -> i32, returned;
zeCommandListImmediateGetMode "zeCommandListImmediateGetMode" Cheap [Member(11, 43)] (hCommandList: Handle; pMode: *mut u32;) -> i32, returned;
zeCommandListImmediateGetPriority "zeCommandListImmediateGetPriority" Cheap [Member(11, 44)] (hCommandList: Handle; pPriority: *mut u32;) -> i32, returned;
zeCommandListBeginGraphCaptureExt "zeCommandListBeginGraphCaptureExt" Other [Member(11, 45)] (hCommandList: Handle; pNext: *const c_void;) -> i32, returned;
zeCommandListBeginCaptureIntoGraphExt "zeCommandListBeginCaptureIntoGraphExt" Other [Member(11, 46)] (hCommandList: Handle; hGraph: Handle; pNext: *const c_void;) -> i32, returned;
zeCommandListIsGraphCaptureEnabledExt "zeCommandListIsGraphCaptureEnabledExt" Cheap [Member(11, 47)] (hCommandList: Handle;) -> i32, answers;
zeCommandListEndGraphCaptureExt "zeCommandListEndGraphCaptureExt" Other [Member(11, 48)] (hCommandList: Handle; pNext: *const c_void; phGraph: *mut Handle;) -> i32, returned;
zeCommandListGetGraphExt "zeCommandListGetGraphExt" Cheap [Member(11, 49)] (hCommandList: Handle; phGraph: *mut Handle;) -> i32, returned;
zeCommandListAppendGraphExt "zeCommandListAppendGraphExt" Submit [Member(11, 50)] (hCommandList: Handle; hGraph: Handle; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListAppendHostFunction "zeCommandListAppendHostFunction" Submit [Member(11, 51)] (hCommandList: Handle; pfnHostFunction: usize; pUserData: *mut c_void; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListCreateCloneExp "zeCommandListCreateCloneExp" Other [Member(12, 0)] (hCommandList: Handle; phClonedCommandList: *mut Handle;) -> i32, returned;
zeCommandListImmediateAppendCommandListsExp "zeCommandListImmediateAppendCommandListsExp" Submit [Member(12, 1)] (hCommandListImmediate: Handle; numCommandLists: u32; phCommandLists: *mut Handle; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListGetNextCommandIdExp "zeCommandListGetNextCommandIdExp" Cheap [Member(12, 2)] (hCommandList: Handle; desc: *const c_void; pCommandId: *mut u64;) -> i32, returned;
zeCommandListUpdateMutableCommandsExp "zeCommandListUpdateMutableCommandsExp" Cheap [Member(12, 3)] (hCommandList: Handle; desc: *const c_void;) -> i32, returned;
zeCommandListUpdateMutableCommandSignalEventExp "zeCommandListUpdateMutableCommandSignalEventExp" Cheap [Member(12, 4)] (hCommandList: Handle; commandId: u64; hSignalEvent: Handle;) -> i32, returned;
zeCommandListUpdateMutableCommandWaitEventsExp "zeCommandListUpdateMutableCommandWaitEventsExp" Cheap [Member(12, 5)] (hCommandList: Handle; commandId: u64; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeCommandListGetNextCommandIdWithKernelsExp "zeCommandListGetNextCommandIdWithKernelsExp" Cheap [Member(12, 6)] (hCommandList: Handle; desc: *const c_void; numKernels: u32; phKernels: *mut Handle; pCommandId: *mut u64;) -> i32, returned;
zeCommandListUpdateMutableCommandKernelsExp "zeCommandListUpdateMutableCommandKernelsExp" Cheap [Member(12, 7)] (hCommandList: Handle; numKernels: u32; pCommandId: *mut u64; phKernels: *mut Handle;) -> i32, returned;
zeCommandListIsMutableExp "zeCommandListIsMutableExp" Cheap [Member(12, 8)] (hCommandList: Handle; pIsMutable: *mut u8;) -> i32, returned;
zeImageGetProperties "zeImageGetProperties" Cheap [Member(13, 0)] (hDevice: Handle; desc: *const c_void; pImageProperties: *mut c_void;) -> i32, returned;
zeImageCreate "zeImageCreate" Allocate [Member(13, 1)] (hContext: Handle; hDevice: Handle; desc: *const c_void; phImage: *mut Handle;) -> i32, returned;
zeImageDestroy "zeImageDestroy" Free [Member(13, 2)] (hImage: Handle;) -> i32, returned;
zeImageGetAllocPropertiesExt "zeImageGetAllocPropertiesExt" Cheap [Member(13, 3)] (hContext: Handle; hImage: Handle; pImageAllocProperties: *mut c_void;) -> i32, returned;
zeImageViewCreateExt "zeImageViewCreateExt" Other [Member(13, 4)] (hContext: Handle; hDevice: Handle; desc: *const c_void; hImage: Handle; phImageView: *mut Handle;) -> i32, returned;
zeImageGetMemoryPropertiesExp "zeImageGetMemoryPropertiesExp" Cheap [Member(14, 0)] (hImage: Handle; pMemoryProperties: *mut c_void;) -> i32, returned;
zeImageViewCreateExp "zeImageViewCreateExp" Other [Member(14, 1)] (hContext: Handle; hDevice: Handle; desc: *const c_void; hImage: Handle; phImageView: *mut Handle;) -> i32, returned;
zeImageGetDeviceOffsetExp "zeImageGetDeviceOffsetExp" Cheap [Member(14, 2)] (hImage: Handle; pDeviceOffset: *mut u64;) -> i32, returned;
zeMemAllocShared "zeMemAllocShared" Allocate [Member(15, 0)] (hContext: Handle; device_desc: *const c_void; host_desc: *const c_void; size: usize; alignment: usize; hDevice: Handle; pptr: *mut *mut c_void;) -> i32, returned;
zeMemAllocDevice "zeMemAllocDevice" Allocate [Member(15, 1)] (hContext: Handle; device_desc: *const c_void; size: usize; alignment: usize; hDevice: Handle; pptr: *mut *mut c_void;) -> i32, returned;
zeMemAllocHost "zeMemAllocHost" Allocate [Member(15, 2)] (hContext: Handle; host_desc: *const c_void; size: usize; alignment: usize; pptr: *mut *mut c_void;) -> i32, returned;
zeMemFree "zeMemFree" Free [Member(15, 3)] (hContext: Handle; ptr: *mut c_void;) -> i32, returned;
zeMemGetAllocProperties "zeMemGetAllocProperties" Cheap [Member(15, 4)] (hContext: Handle; ptr: *const c_void; pMemAllocProperties: *mut c_void; phDevice: *mut Handle;) -> i32, returned;
zeMemGetAddressRange "zeMemGetAddressRange" Cheap [Member(15, 5)] (hContext: Handle; ptr: *const c_void; pBase: *mut *mut c_void; pSize: *mut usize;) -> i32, returned;
zeMemGetIpcHandle "zeMemGetIpcHandle" Cheap [Member(15, 6)] (hContext: Handle; ptr: *const c_void; pIpcHandle: *mut IpcHandle;) -> i32, returned;
zeMemOpenIpcHandle "zeMemOpenIpcHandle" Other [Member(15, 7)] (hContext: Handle; hDevice: Handle; handle: IpcHandle; flags: u32; pptr: *mut *mut c_void;) -> i32, returned;
zeMemCloseIpcHandle "zeMemCloseIpcHandle" Other [Member(15, 8)] (hContext: Handle; ptr: *const c_void;) -> i32, returned;
zeMemFreeExt "zeMemFreeExt" Free [Member(15, 9)] (hContext: Handle; pMemFreeDesc: *const c_void; ptr: *mut c_void;) -> i32, returned;
zeMemPutIpcHandle "zeMemPutIpcHandle" Other [Member(15, 10)] (hContext: Handle; handle: IpcHandle;) -> i32, returned;
zeMemGetPitchFor2dImage "zeMemGetPitchFor2dImage" Cheap [Member(15, 11)] (hContext: Handle; hDevice: Handle; imageWidth: usize; imageHeight: usize; elementSizeInBytes: u32; rowPitch: *mut usize;) -> i32, returned;
zeMemGetIpcHandleWithProperties "zeMemGetIpcHandleWithProperties" Cheap [Member(15, 12)] (hContext: Handle; ptr: *const c_void; pNext: *mut c_void; pIpcHandle: *mut IpcHandle;) -> i32, returned;
zeMemGetIpcHandleFromFileDescriptorExp "zeMemGetIpcHandleFromFileDescriptorExp" Cheap [Member(16, 0)] (hContext: Handle; handle: u64; pIpcHandle: *mut IpcHandle;) -> i32, returned;
zeMemGetFileDescriptorFromIpcHandleExp "zeMemGetFileDescriptorFromIpcHandleExp" Cheap [Member(16, 1)] (hContext: Handle; ipcHandle: IpcHandle; pHandle: *mut u64;) -> i32, returned;
zeMemSetAtomicAccessAttributeExp "zeMemSetAtomicAccessAttributeExp" Other [Member(16, 2)] (hContext: Handle; hDevice: Handle; ptr: *const c_void; size: usize; attr: u32;) -> i32, returned;
zeMemGetAtomicAccessAttributeExp "zeMemGetAtomicAccessAttributeExp" Cheap [Member(16, 3)] (hContext: Handle; hDevice: Handle; ptr: *const c_void; size: usize; pAttr: *mut u32;) -> i32, returned;
zeFenceCreate "zeFenceCreate" Other [Member(17, 0)] (hCommandQueue: Handle; desc: *const c_void; phFence: *mut Handle;) -> i32, returned;
zeFenceDestroy "zeFenceDestroy" Other [Member(17, 1)] (hFence: Handle;) -> i32, returned;
zeFenceHostSynchronize "zeFenceHostSynchronize" Sync [Member(17, 2)] (hFence: Handle; timeout: u64;) -> i32, answers;
zeFenceQueryStatus "zeFenceQueryStatus" Cheap [Member(17, 3)] (hFence: Handle;) -> i32, answers;
zeFenceReset "zeFenceReset" Cheap [Member(17, 4)] (hFence: Handle;) -> i32, returned;
zeEventPoolCreate "zeEventPoolCreate" Other [Member(18, 0)] (hContext: Handle; desc: *const c_void; numDevices: u32; phDevices: *mut Handle; phEventPool: *mut Handle;) -> i32, returned;
zeEventPoolDestroy "zeEventPoolDestroy" Other [Member(18, 1)] (hEventPool: Handle;) -> i32, returned;
zeEventPoolGetIpcHandle "zeEventPoolGetIpcHandle" Cheap [Member(18, 2)] (hEventPool: Handle; phIpc: *mut IpcHandle;) -> i32, returned;
zeEventPoolOpenIpcHandle "zeEventPoolOpenIpcHandle" Other [Member(18, 3)] (hContext: Handle; hIpc: IpcHandle; phEventPool: *mut Handle;) -> i32, returned;
zeEventPoolCloseIpcHandle "zeEventPoolCloseIpcHandle" Other [Member(18, 4)] (hEventPool: Handle;) -> i32, returned;
zeEventPoolPutIpcHandle "zeEventPoolPutIpcHandle" Other [Member(18, 5)] (hContext: Handle; hIpc: IpcHandle;) -> i32, returned;
zeEventPoolGetContextHandle "zeEventPoolGetContextHandle" Cheap [Member(18, 6)] (hEventPool: Handle; phContext: *mut Handle;) -> i32, returned;
zeEventPoolGetFlags "zeEventPoolGetFlags" Cheap [Member(18, 7)] (hEventPool: Handle; pFlags: *mut u32;) -> i32, returned;
zeEventCreate "zeEventCreate" Cheap [Member(19, 0)] (hEventPool: Handle; desc: *const c_void; phEvent: *mut Handle;) -> i32, returned;
zeEventDestroy "zeEventDestroy" Cheap [Member(19, 1)] (hEvent: Handle;) -> i32, returned;
zeEventHostSignal "zeEventHostSignal" Cheap [Member(19, 2)] (hEvent: Handle;) -> i32, returned;
zeEventHostSynchronize "zeEventHostSynchronize" Sync [Member(19, 3)] (hEvent: Handle; timeout: u64;) -> i32, answers;
zeEventQueryStatus "zeEventQueryStatus" Cheap [Member(19, 4)] (hEvent: Handle;) -> i32, answers;
zeEventHostReset "zeEventHostReset" Cheap [Member(19, 5)] (hEvent: Handle;) -> i32, returned;
zeEventQueryKernelTimestamp "zeEventQueryKernelTimestamp" Cheap [Member(19, 6)] (hEvent: Handle; dstptr: *mut c_void;) -> i32, answers;
zeEventQueryKernelTimestampsExt "zeEventQueryKernelTimestampsExt" Cheap [Member(19, 7)] (hEvent: Handle; hDevice: Handle; pCount: *mut u32; pResults: *mut c_void;) -> i32, answers;
zeEventGetEventPool "zeEventGetEventPool" Cheap [Member(19, 8)] (hEvent: Handle; phEventPool: *mut Handle;) -> i32, returned;
zeEventGetSignalScope "zeEventGetSignalScope" Cheap [Member(19, 9)] (hEvent: Handle; pSignalScope: *mut u32;) -> i32, returned;
zeEventGetWaitScope "zeEventGetWaitScope" Cheap [Member(19, 10)] (hEvent: Handle; pWaitScope: *mut u32;) -> i32, returned;
zeEventCounterBasedCreate "zeEventCounterBasedCreate" Cheap [Member(19, 11)] (hContext: Handle; hDevice: Handle; desc: *const c_void; phEvent: *mut Handle;) -> i32, returned;
zeEventCounterBasedGetIpcHandle "zeEventCounterBasedGetIpcHandle" Cheap [Member(19, 12)] (hEvent: Handle; phIpc: *mut IpcHandle;) -> i32, returned;
zeEventCounterBasedOpenIpcHandle "zeEventCounterBasedOpenIpcHandle" Other [Member(19, 13)] (hContext: Handle; hIpc: IpcHandle; phEvent: *mut Handle;) -> i32, returned;
zeEventCounterBasedCloseIpcHandle "zeEventCounterBasedCloseIpcHandle" Other [Member(19, 14)] (hEvent: Handle;) -> i32, returned;
zeEventCounterBasedGetDeviceAddress "zeEventCounterBasedGetDeviceAddress" Cheap [Member(19, 15)] (hEvent: Handle; completionValue: *mut u64; deviceAddress: *mut u64;) -> i32, returned;
zeEventGetCounterBasedFlags "zeEventGetCounterBasedFlags" Cheap [Member(19, 16)] (hEvent: Handle; pFlags: *mut u32;) -> i32, returned;
zeEventQueryTimestampsExp "zeEventQueryTimestampsExp" Cheap [Member(20, 0)] (hEvent: Handle; hDevice: Handle; pCount: *mut u32; pTimestamps: *mut c_void;) -> i32, answers;
zeModuleCreate "zeModuleCreate" Build [Member(21, 0)] (hContext: Handle; hDevice: Handle; desc: *const c_void; phModule: *mut Handle; phBuildLog: *mut Handle;) -> i32, returned;
zeModuleDestroy "zeModuleDestroy" Other [Member(21, 1)] (hModule: Handle;) -> i32, returned;
zeModuleDynamicLink "zeModuleDynamicLink" Build [Member(21, 2)] (numModules: u32; phModules: *mut Handle; phLinkLog: *mut Handle;) -> i32, returned;
zeModuleGetNativeBinary "zeModuleGetNativeBinary" Cheap [Member(21, 3)] (hModule: Handle; pSize: *mut usize; pModuleNativeBinary: *mut u8;) -> i32, returned;
zeModuleGetGlobalPointer "zeModuleGetGlobalPointer" Cheap [Member(21, 4)] (hModule: Handle; pGlobalName: *const u8; pSize: *mut usize; pptr: *mut *mut c_void;) -> i32, returned;
zeModuleGetKernelNames "zeModuleGetKernelNames" Cheap [Member(21, 5)] (hModule: Handle; pCount: *mut u32; pNames: *const *const u8;) -> i32, returned;
zeModuleGetProperties "zeModuleGetProperties" Cheap [Member(21, 6)] (hModule: Handle; pModuleProperties: *mut c_void;) -> i32, returned;
zeModuleGetFunctionPointer "zeModuleGetFunctionPointer" Cheap [Member(21, 7)] (hModule: Handle; pFunctionName: *const u8; pfnFunction: *mut *mut c_void;) -> i32, returned;
zeModuleInspectLinkageExt "zeModuleInspectLinkageExt" Other [Member(21, 8)] (pInspectDesc: *mut c_void; numModules: u32; phModules: *mut Handle; phLog: *mut Handle;) -> i32, returned;
zeModuleBuildLogDestroy "zeModuleBuildLogDestroy" Other [Member(22, 0)] (hModuleBuildLog: Handle;) -> i32, returned;
zeModuleBuildLogGetString "zeModuleBuildLogGetString" Cheap [Member(22, 1)] (hModuleBuildLog: Handle; pSize: *mut usize; pBuildLog: *mut u8;) -> i32, returned;
zeKernelCreate "zeKernelCreate" Other [Member(23, 0)] (hModule: Handle; desc: *const c_void; phKernel: *mut Handle;) -> i32, returned;
zeKernelDestroy "zeKernelDestroy" Other [Member(23, 1)] (hKernel: Handle;) -> i32, returned;
zeKernelSetCacheConfig "zeKernelSetCacheConfig" Cheap [Member(23, 2)] (hKernel: Handle; flags: u32;) -> i32, returned;
zeKernelSetGroupSize "zeKernelSetGroupSize" Cheap [Member(23, 3)] (hKernel: Handle; groupSizeX: u32; groupSizeY: u32; groupSizeZ: u32;) -> i32, returned;
zeKernelSuggestGroupSize "zeKernelSuggestGroupSize" Cheap [Member(23, 4)] (hKernel: Handle; globalSizeX: u32; globalSizeY: u32; globalSizeZ: u32; groupSizeX: *mut u32; groupSizeY: *mut u32; groupSizeZ: *mut u32;) -> i32, returned;
zeKernelSuggestMaxCooperativeGroupCount "zeKernelSuggestMaxCooperativeGroupCount" Cheap [Member(23, 5)] (hKernel: Handle; totalGroupCount: *mut u32;) -> i32, returned;
zeKernelSetArgumentValue "zeKernelSetArgumentValue" Cheap [Member(23, 6)] (hKernel: Handle; argIndex: u32; argSize: usize; pArgValue: *const c_void;) -> i32, returned;
zeKernelSetIndirectAccess "zeKernelSetIndirectAccess" Cheap [Member(23, 7)] (hKernel: Handle; flags: u32;) -> i32, returned;
zeKernelGetIndirectAccess "zeKernelGetIndirectAccess" Cheap [Member(23, 8)] (hKernel: Handle; pFlags: *mut u32;) -> i32, returned;
zeKernelGetSourceAttributes "zeKernelGetSourceAttributes" Cheap [Member(23, 9)] (hKernel: Handle; pSize: *mut u32; pString: *mut *mut u8;) -> i32, returned;
zeKernelGetProperties "zeKernelGetProperties" Cheap [Member(23, 10)] (hKernel: Handle; pKernelProperties: *mut c_void;) -> i32, returned;
zeKernelGetName "zeKernelGetName" Cheap [Member(23, 11)] (hKernel: Handle; pSize: *mut usize; pName: *mut u8;) -> i32, returned;
zeKernelSetGlobalOffsetExp "zeKernelSetGlobalOffsetExp" Cheap [Member(24, 0)] (hKernel: Handle; offsetX: u32; offsetY: u32; offsetZ: u32;) -> i32, returned;
zeKernelSchedulingHintExp "zeKernelSchedulingHintExp" Cheap [Member(24, 1)] (hKernel: Handle; pHint: *mut c_void;) -> i32, returned;
zeKernelGetBinaryExp "zeKernelGetBinaryExp" Cheap [Member(24, 2)] (hKernel: Handle; pSize: *mut usize; pKernelBinary: *mut u8;) -> i32, returned;
zeKernelGetAllocationPropertiesExp "zeKernelGetAllocationPropertiesExp" Cheap [Member(24, 3)] (hKernel: Handle; pCount: *mut u32; pAllocationProperties: *mut c_void;) -> i32, returned;
zeSamplerCreate "zeSamplerCreate" Other [Member(25, 0)] (hContext: Handle; hDevice: Handle; desc: *const c_void; phSampler: *mut Handle;) -> i32, returned;
zeSamplerDestroy "zeSamplerDestroy" Other [Member(25, 1)] (hSampler: Handle;) -> i32, returned;
zePhysicalMemCreate "zePhysicalMemCreate" Allocate [Member(26, 0)] (hContext: Handle; hDevice: Handle; desc: *mut c_void; phPhysicalMemory: *mut Handle;) -> i32, returned;
zePhysicalMemDestroy "zePhysicalMemDestroy" Free [Member(26, 1)] (hContext: Handle; hPhysicalMemory: Handle;) -> i32, returned;
zePhysicalMemGetProperties "zePhysicalMemGetProperties" Cheap [Member(26, 2)] (hContext: Handle; hPhysicalMem: Handle; pMemProperties: *mut c_void;) -> i32, returned;
zeVirtualMemReserve "zeVirtualMemReserve" Other [Member(27, 0)] (hContext: Handle; pStart: *const c_void; size: usize; pptr: *mut *mut c_void;) -> i32, returned;
zeVirtualMemFree "zeVirtualMemFree" Other [Member(27, 1)] (hContext: Handle; ptr: *const c_void; size: usize;) -> i32, returned;
zeVirtualMemQueryPageSize "zeVirtualMemQueryPageSize" Cheap [Member(27, 2)] (hContext: Handle; hDevice: Handle; size: usize; pagesize: *mut usize;) -> i32, returned;
zeVirtualMemMap "zeVirtualMemMap" Other [Member(27, 3)] (hContext: Handle; ptr: *const c_void; size: usize; hPhysicalMemory: Handle; offset: usize; access: u32;) -> i32, returned;
zeVirtualMemUnmap "zeVirtualMemUnmap" Other [Member(27, 4)] (hContext: Handle; ptr: *const c_void; size: usize;) -> i32, returned;
zeVirtualMemSetAccessAttribute "zeVirtualMemSetAccessAttribute" Other [Member(27, 5)] (hContext: Handle; ptr: *const c_void; size: usize; access: u32;) -> i32, returned;
zeVirtualMemGetAccessAttribute "zeVirtualMemGetAccessAttribute" Cheap [Member(27, 6)] (hContext: Handle; ptr: *const c_void; size: usize; access: *mut u32; outSize: *mut usize;) -> i32, returned;
zeFabricVertexGetExp "zeFabricVertexGetExp" Cheap [Member(28, 0)] (hDriver: Handle; pCount: *mut u32; phVertices: *mut Handle;) -> i32, returned;
zeFabricVertexGetSubVerticesExp "zeFabricVertexGetSubVerticesExp" Cheap [Member(28, 1)] (hVertex: Handle; pCount: *mut u32; phSubvertices: *mut Handle;) -> i32, returned;
zeFabricVertexGetPropertiesExp "zeFabricVertexGetPropertiesExp" Cheap [Member(28, 2)] (hVertex: Handle; pVertexProperties: *mut c_void;) -> i32, returned;
zeFabricVertexGetDeviceExp "zeFabricVertexGetDeviceExp" Cheap [Member(28, 3)] (hVertex: Handle; phDevice: *mut Handle;) -> i32, returned;
zeFabricEdgeGetExp "zeFabricEdgeGetExp" Cheap [Member(29, 0)] (hVertexA: Handle; hVertexB: Handle; pCount: *mut u32; phEdges: *mut Handle;) -> i32, returned;
zeFabricEdgeGetVerticesExp "zeFabricEdgeGetVerticesExp" Cheap [Member(29, 1)] (hEdge: Handle; phVertexA: *mut Handle; phVertexB: *mut Handle;) -> i32, returned;
zeFabricEdgeGetPropertiesExp "zeFabricEdgeGetPropertiesExp" Cheap [Member(29, 2)] (hEdge: Handle; pEdgeProperties: *mut c_void;) -> i32, returned;
zeGraphCreateExt "zeGraphCreateExt" Other [Member(30, 0)] (hContext: Handle; pNext: *const c_void; phGraph: *mut Handle;) -> i32, returned;
zeGraphGetPrimaryCommandListExt "zeGraphGetPrimaryCommandListExt" Cheap [Member(30, 1)] (hGraph: Handle; phCommandList: *mut Handle;) -> i32, returned;
zeGraphSetDestructionCallbackExt "zeGraphSetDestructionCallbackExt" Other [Member(30, 2)] (hGraph: Handle; pfnCallback: usize; pUserData: *mut c_void; pNext: *const c_void;) -> i32, returned;
zeGraphInstantiateExt "zeGraphInstantiateExt" Other [Member(30, 3)] (hGraph: Handle; pNext: *const c_void; phExecutableGraph: *mut Handle;) -> i32, returned;
zeGraphIsEmptyExt "zeGraphIsEmptyExt" Cheap [Member(30, 4)] (hGraph: Handle;) -> i32, answers;
zeGraphDumpContentsExt "zeGraphDumpContentsExt" Other [Member(30, 5)] (hGraph: Handle; filePath: *const u8; pNext: *const c_void;) -> i32, returned;
zeGraphDestroyExt "zeGraphDestroyExt" Other [Member(30, 6)] (hGraph: Handle;) -> i32, returned;
zeExecutableGraphGetSourceGraphExt "zeExecutableGraphGetSourceGraphExt" Cheap [Member(31, 0)] (hGraph: Handle; phSourceGraph: *mut Handle;) -> i32, returned;
zeExecutableGraphDestroyExt "zeExecutableGraphDestroyExt" Other [Member(31, 1)] (hGraph: Handle;) -> i32, returned;
zeCommandListBeginGraphCaptureExp "zeCommandListBeginGraphCaptureExp" Other [Lookup] (hCommandList: Handle; pNext: *const c_void;) -> i32, returned;
zeCommandListBeginCaptureIntoGraphExp "zeCommandListBeginCaptureIntoGraphExp" Other [Lookup] (hCommandList: Handle; hGraph: Handle; pNext: *const c_void;) -> i32, returned;
zeCommandListIsGraphCaptureEnabledExp "zeCommandListIsGraphCaptureEnabledExp" Cheap [Lookup] (hCommandList: Handle;) -> i32, answers;
zeCommandListGetGraphExp "zeCommandListGetGraphExp" Cheap [Lookup] (hCommandList: Handle; phGraph: *mut Handle;) -> i32, returned;
zeCommandListAppendGraphExp "zeCommandListAppendGraphExp" Submit [Lookup] (hCommandList: Handle; hGraph: Handle; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeGraphSetDestructionCallbackExp "zeGraphSetDestructionCallbackExp" Other [Lookup] (hGraph: Handle; pfnCallback: usize; pUserData: *mut c_void; pNext: *const c_void;) -> i32, returned;
zeGraphIsEmptyExp "zeGraphIsEmptyExp" Cheap [Lookup] (hGraph: Handle;) -> i32, answers;
zeGraphDumpContentsExp "zeGraphDumpContentsExp" Other [Lookup] (hGraph: Handle; filePath: *const u8; pNext: *const c_void;) -> i32, returned;
zeGraphDestroyExp "zeGraphDestroyExp" Other [Lookup] (hGraph: Handle;) -> i32, returned;
zeExecutableGraphDestroyExp "zeExecutableGraphDestroyExp" Other [Lookup] (hGraph: Handle;) -> i32, returned;
zexCounterBasedEventCreate2 "zexCounterBasedEventCreate2" Cheap [Lookup] (hContext: Handle; hDevice: Handle; desc: *const c_void; phEvent: *mut Handle;) -> i32, returned;
zexDriverImportExternalPointer "zexDriverImportExternalPointer" Other [Lookup] (hDriver: Handle; ptr: *mut c_void; size: usize;) -> i32, returned;
zexDriverReleaseImportedPointer "zexDriverReleaseImportedPointer" Other [Lookup] (hDriver: Handle; ptr: *mut c_void;) -> i32, returned;
zeIntelGetDriverVersionString "zeIntelGetDriverVersionString" Cheap [Lookup] (hDriver: Handle; pDriverVersion: *mut u8; pVersionSize: *mut usize;) -> i32, returned;
zeGraphCreateExp "zeGraphCreateExp" Other [Lookup] (hContext: Handle; phGraph: *mut Handle; pNext: *mut c_void;) -> i32, returned;
zeCommandListEndGraphCaptureExp "zeCommandListEndGraphCaptureExp" Other [Lookup] (hCommandList: Handle; phGraph: *mut Handle; pNext: *mut c_void;) -> i32, returned;
zeCommandListInstantiateGraphExp "zeCommandListInstantiateGraphExp" Other [Lookup] (hGraph: Handle; phExecutableGraph: *mut Handle; pNext: *mut c_void;) -> i32, returned;
zeGraphPauseCaptureExt "zeGraphPauseCaptureExt" Other [Lookup] (hGraph: Handle;) -> i32, returned;
zeGraphResumeCaptureExt "zeGraphResumeCaptureExt" Other [Lookup] (hGraph: Handle;) -> i32, returned;
zexCounterBasedEventCreate "zexCounterBasedEventCreate" Cheap [Lookup] (hContext: Handle; hDevice: Handle; deviceAddress: *mut c_void; hostAddress: *mut c_void; completionValue: u64; desc: *const c_void; phEvent: *mut Handle;) -> i32, returned;
zexCommandListAppendMemoryCopyWithParameters "zexCommandListAppendMemoryCopyWithParameters" Submit [Lookup] (hCommandList: Handle; dstptr: *mut c_void; srcptr: *const c_void; size: usize; pNext: *const c_void; numWaitEvents: u32; phWaitEvents: *mut Handle; hSignalEvent: Handle;) -> i32, returned;
zexCommandListAppendMemoryFillWithParameters "zexCommandListAppendMemoryFillWithParameters" Submit [Lookup] (hCommandList: Handle; ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; pNext: *const c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zexCommandListAppendWaitOnMemory "zexCommandListAppendWaitOnMemory" Submit [Lookup] (hCommandList: Handle; desc: *mut c_void; ptr: *mut c_void; data: u32; hSignalEvent: Handle;) -> i32, returned;
zexCommandListAppendWaitOnMemory64 "zexCommandListAppendWaitOnMemory64" Submit [Lookup] (hCommandList: Handle; desc: *mut c_void; ptr: *mut c_void; data: u64; hSignalEvent: Handle;) -> i32, returned;
zexCommandListAppendWriteToMemory "zexCommandListAppendWriteToMemory" Submit [Lookup] (hCommandList: Handle; desc: *mut c_void; ptr: *mut c_void; data: u64;) -> i32, returned;
zexDriverGetHostPointerBaseAddress "zexDriverGetHostPointerBaseAddress" Cheap [Lookup] (hDriver: Handle; ptr: *mut c_void; baseAddress: *mut *mut c_void;) -> i32, returned;
zexEventGetDeviceAddress "zexEventGetDeviceAddress" Cheap [Lookup] (hEvent: Handle; pValue: *mut u64; pAddress: *mut u64;) -> i32, returned;
zexKernelGetArgumentSize "zexKernelGetArgumentSize" Cheap [Lookup] (hKernel: Handle; argIndex: u32; pArgSize: *mut u32;) -> i32, returned;
zexKernelGetBaseAddress "zexKernelGetBaseAddress" Cheap [Lookup] (hKernel: Handle; baseAddress: *mut u64;) -> i32, returned;
zeDriverGetExtension "zeDriverGetExtension" Cheap [Lookup] (hDriver: Handle; pExtension: *mut c_void;) -> i32, returned;
zeAppendGraphInitialize "zeAppendGraphInitialize" Submit [Lookup] (hCommandList: Handle; hGraph: *mut c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
zeAppendGraphExecute "zeAppendGraphExecute" Submit [Lookup] (hCommandList: Handle; hGraph: *mut c_void; hProfilingQuery: *mut c_void; hSignalEvent: Handle; numWaitEvents: u32; phWaitEvents: *mut Handle;) -> i32, returned;
} }; }

pub const ERRORS: &[(i32, &str)] = &[
    (1, "ZE_RESULT_NOT_READY"),
    (1879048193, "ZE_RESULT_ERROR_DEVICE_LOST"),
    (1879048194, "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY"),
    (1879048195, "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"),
    (1879048196, "ZE_RESULT_ERROR_MODULE_BUILD_FAILURE"),
    (1879048197, "ZE_RESULT_ERROR_MODULE_LINK_FAILURE"),
    (1879048198, "ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET"),
    (1879048199, "ZE_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE"),
    (2146435073, "ZE_RESULT_EXP_ERROR_DEVICE_IS_NOT_VERTEX"),
    (2146435074, "ZE_RESULT_EXP_ERROR_VERTEX_IS_NOT_DEVICE"),
    (2146435075, "ZE_RESULT_EXP_ERROR_REMOTE_DEVICE"),
    (2146435076, "ZE_RESULT_EXP_ERROR_OPERANDS_INCOMPATIBLE"),
    (2146435077, "ZE_RESULT_EXP_RTAS_BUILD_RETRY"),
    (2146435078, "ZE_RESULT_EXP_RTAS_BUILD_DEFERRED"),
    (1879113728, "ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS"),
    (1879113729, "ZE_RESULT_ERROR_NOT_AVAILABLE"),
    (1879179264, "ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE"),
    (1879179265, "ZE_RESULT_WARNING_DROPPED_DATA"),
    (2013265921, "ZE_RESULT_ERROR_UNINITIALIZED"),
    (2013265922, "ZE_RESULT_ERROR_UNSUPPORTED_VERSION"),
    (2013265923, "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE"),
    (2013265924, "ZE_RESULT_ERROR_INVALID_ARGUMENT"),
    (2013265925, "ZE_RESULT_ERROR_INVALID_NULL_HANDLE"),
    (2013265926, "ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE"),
    (2013265927, "ZE_RESULT_ERROR_INVALID_NULL_POINTER"),
    (2013265928, "ZE_RESULT_ERROR_INVALID_SIZE"),
    (2013265929, "ZE_RESULT_ERROR_UNSUPPORTED_SIZE"),
    (2013265930, "ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT"),
    (2013265931, "ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT"),
    (2013265932, "ZE_RESULT_ERROR_INVALID_ENUMERATION"),
    (2013265933, "ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION"),
    (2013265934, "ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT"),
    (2013265935, "ZE_RESULT_ERROR_INVALID_NATIVE_BINARY"),
    (2013265936, "ZE_RESULT_ERROR_INVALID_GLOBAL_NAME"),
    (2013265937, "ZE_RESULT_ERROR_INVALID_KERNEL_NAME"),
    (2013265938, "ZE_RESULT_ERROR_INVALID_FUNCTION_NAME"),
    (2013265939, "ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION"),
    (2013265940, "ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION"),
    (2013265941, "ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX"),
    (2013265942, "ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE"),
    (2013265943, "ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE"),
    (2013265944, "ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED"),
    (2013265945, "ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE"),
    (2013265946, "ZE_RESULT_ERROR_OVERLAPPING_REGIONS"),
    (2013265947, "ZE_RESULT_WARNING_ACTION_REQUIRED"),
    (2013265948, "ZE_RESULT_ERROR_INVALID_KERNEL_HANDLE"),
    (2013265949, "ZE_RESULT_EXT_RTAS_BUILD_RETRY"),
    (2013265950, "ZE_RESULT_EXT_RTAS_BUILD_DEFERRED"),
    (2013265951, "ZE_RESULT_EXT_ERROR_OPERANDS_INCOMPATIBLE"),
    (2013265952, "ZE_RESULT_ERROR_SURVIVABILITY_MODE_DETECTED"),
    (2013265953, "ZE_RESULT_ERROR_ADDRESS_NOT_FOUND"),
    (2013265954, "ZE_RESULT_QUERY_TRUE"),
    (2013265955, "ZE_RESULT_QUERY_FALSE"),
    (2013265956, "ZE_RESULT_ERROR_INVALID_GRAPH"),
    (2013265957, "ZE_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED"),
    (2013265958, "ZE_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED"),
    (2013265959, "ZE_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT"),
    (2013265960, "ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING"),
    (2013265961, "ZE_RESULT_ERROR_GRAPH_UNJOINED_FORKS"),
    (2013265962, "ZE_RESULT_ERROR_GRAPH_INTERNAL_EVENT"),
    (2147483646, "ZE_RESULT_ERROR_UNKNOWN"),
    (2147418112, "ZE_RESULT_QUERY_TRUE"),
    (2147418113, "ZE_RESULT_QUERY_FALSE"),
];

/// The dispatch tables, in the order in which a driver's handles carry them.
pub const TABLES: [&str; 32] = [
    "RTASBuilder",
    "RTASBuilderExp",
    "RTASParallelOperation",
    "RTASParallelOperationExp",
    "Global",
    "Driver",
    "DriverExp",
    "Device",
    "DeviceExp",
    "Context",
    "CommandQueue",
    "CommandList",
    "CommandListExp",
    "Image",
    "ImageExp",
    "Mem",
    "MemExp",
    "Fence",
    "EventPool",
    "Event",
    "EventExp",
    "Module",
    "ModuleBuildLog",
    "Kernel",
    "KernelExp",
    "Sampler",
    "PhysicalMem",
    "VirtualMem",
    "FabricVertexExp",
    "FabricEdgeExp",
    "Graph",
    "ExecutableGraph",
];
