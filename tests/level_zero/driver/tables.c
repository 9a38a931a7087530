/* Everything through which a loader finds the entry points: the table getters, and the tables that handles
 * carry. A loader is given only the slots that its version has. Slots left empty make the loader
 * answer that the feature is unsupported. */
#include "list.h"
#include <level_zero/ze_ddi.h>
#include <stddef.h>

enum { TABLES = 32, SLOTS = 128 };

struct slot {
    unsigned index, since; /* the minor version that added it; 0 if Debian 12's headers have it */
    void *function;
};

/* The layout of ze_dditable_driver_t, and of the tools API's like it. */
static struct {
    uint32_t version;
    uint8_t valid;
    void **tables[TABLES];
} core = {ZE_MAKE_VERSION(1, 17), true}, tools = {ZE_MAKE_VERSION(1, 17), true}, absent;
static void *full_tables[TABLES][SLOTS], *tools_tables[TABLES][SLOTS];

static ze_result_t fill(void **table, ze_api_version_t version, const struct slot *slots, size_t count) {
    if (ZE_MAJOR_VERSION(version) != 1)
        return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
    for (size_t i = 0; i < count; i++)
        if (slots[i].since <= ZE_MINOR_VERSION(version))
            table[slots[i].index] = slots[i].function;
    return ZE_RESULT_SUCCESS;
}

void tables_attach(struct object *object) {
    if (!switches.ddi_handles)
        return;
    for (int i = 0; !core.tables[TABLES - 1]; i++) {
        tools.tables[i] = tools_tables[i];
        core.tables[i] = full_tables[i];
    }
    object->tables[0] = &core;
    object->tables[1] = &tools;
    object->tables[2] = object->tables[3] = &absent;
}

#define AT(table, name) (offsetof(ze_##table##_dditable_t, pfn##name) / sizeof(void *))

/* Defines a getter, under an assembler name because the header gives each a table type of its own.
 * `position` is the table's place in ze_dditable_driver_t. */
#define TABLE(name, position, ...) TABLE_OF(zeGet##name, full_tables, position, __VA_ARGS__)
#define TOOLS_TABLE(name, position, ...) TABLE_OF(zetGet##name, tools_tables, position, __VA_ARGS__)
#define TABLE_OF(name, tables, position, ...)                                                                \
    static const struct slot name##_slots[] = {__VA_ARGS__};                                                 \
    ze_result_t get_##name(ze_api_version_t, void **) __asm__(#name "ProcAddrTable");                        \
    ze_result_t get_##name(ze_api_version_t version, void **table) {                                         \
        return fill(table, version, name##_slots, COUNT(name##_slots));                                      \
    }                                                                                                        \
    __attribute__((constructor)) static void fill_##name(void) {                                             \
        fill(tables[position], core.version, name##_slots, COUNT(name##_slots));                             \
    }

/* Loader 1.8 drops a driver that lacks any getter. */
#define EMPTY_TABLE(prefix)                                                                                  \
    ze_result_t get_##prefix(void) __asm__(#prefix "ProcAddrTable");                                         \
    ze_result_t get_##prefix(void) { return ZE_RESULT_SUCCESS; }

TABLE(Global, 4,
      {AT(global, Init), 0, zeInit},
      {1, 10, zeInitDrivers})
TABLE(Driver, 5,
      {AT(driver, Get), 0, zeDriverGet},
      {AT(driver, GetApiVersion), 0, zeDriverGetApiVersion},
      {AT(driver, GetProperties), 0, zeDriverGetProperties},
      {AT(driver, GetIpcProperties), 0, zeDriverGetIpcProperties},
      {AT(driver, GetExtensionProperties), 0, zeDriverGetExtensionProperties},
      {AT(driver, GetExtensionFunctionAddress), 0, zeDriverGetExtensionFunctionAddress},
      {6, 6, zeDriverGetLastErrorDescription},
      {8, 14, zeDriverGetDefaultContext})
TABLE(Device, 7,
      {AT(device, Get), 0, zeDeviceGet},
      {AT(device, GetSubDevices), 0, zeDeviceGetSubDevices},
      {AT(device, GetProperties), 0, zeDeviceGetProperties},
      {AT(device, GetComputeProperties), 0, zeDeviceGetComputeProperties},
      {AT(device, GetModuleProperties), 0, zeDeviceGetModuleProperties},
      {AT(device, GetCommandQueueGroupProperties), 0, zeDeviceGetCommandQueueGroupProperties},
      {AT(device, GetMemoryProperties), 0, zeDeviceGetMemoryProperties},
      {AT(device, GetMemoryAccessProperties), 0, zeDeviceGetMemoryAccessProperties},
      {AT(device, GetCacheProperties), 0, zeDeviceGetCacheProperties},
      {AT(device, GetImageProperties), 0, zeDeviceGetImageProperties},
      {AT(device, GetExternalMemoryProperties), 0, zeDeviceGetExternalMemoryProperties},
      {AT(device, GetP2PProperties), 0, zeDeviceGetP2PProperties},
      {AT(device, CanAccessPeer), 0, zeDeviceCanAccessPeer},
      {AT(device, GetStatus), 0, zeDeviceGetStatus},
      {AT(device, GetGlobalTimestamps), 0, zeDeviceGetGlobalTimestamps},
      {AT(device, PciGetPropertiesExt), 0, zeDevicePciGetPropertiesExt},
      {18, 7, zeDeviceGetRootDevice},
      {22, 14, zeDeviceSynchronize})
TABLE(Context, 9,
      {AT(context, Create), 0, zeContextCreate},
      {AT(context, Destroy), 0, zeContextDestroy},
      {AT(context, GetStatus), 0, zeContextGetStatus},
      {AT(context, MakeMemoryResident), 0, zeContextMakeMemoryResident},
      {AT(context, EvictMemory), 0, zeContextEvictMemory},
      {AT(context, CreateEx), 0, zeContextCreateEx})
TABLE(CommandQueue, 10,
      {AT(command_queue, Create), 0, zeCommandQueueCreate},
      {AT(command_queue, Destroy), 0, zeCommandQueueDestroy},
      {AT(command_queue, ExecuteCommandLists), 0, zeCommandQueueExecuteCommandLists},
      {AT(command_queue, Synchronize), 0, zeCommandQueueSynchronize},
      {4, 9, zeCommandQueueGetOrdinal},
      {5, 9, zeCommandQueueGetIndex})
TABLE(CommandList, 11, {AT(command_list, Create), 0, zeCommandListCreate},
      {AT(command_list, CreateImmediate), 0, zeCommandListCreateImmediate},
      {AT(command_list, Destroy), 0, zeCommandListDestroy}, {AT(command_list, Close), 0, zeCommandListClose},
      {AT(command_list, Reset), 0, zeCommandListReset},
      {AT(command_list, AppendWriteGlobalTimestamp), 0, zeCommandListAppendWriteGlobalTimestamp},
      {AT(command_list, AppendBarrier), 0, zeCommandListAppendBarrier},
      {AT(command_list, AppendMemoryRangesBarrier), 0, zeCommandListAppendMemoryRangesBarrier},
      {AT(command_list, AppendMemoryCopy), 0, zeCommandListAppendMemoryCopy},
      {AT(command_list, AppendMemoryFill), 0, zeCommandListAppendMemoryFill},
      {AT(command_list, AppendMemoryCopyRegion), 0, zeCommandListAppendMemoryCopyRegion},
      {AT(command_list, AppendMemoryCopyFromContext), 0, zeCommandListAppendMemoryCopyFromContext},
      {AT(command_list, AppendImageCopy), 0, zeCommandListAppendImageCopy},
      {AT(command_list, AppendImageCopyRegion), 0, zeCommandListAppendImageCopyRegion},
      {AT(command_list, AppendImageCopyToMemory), 0, zeCommandListAppendImageCopyToMemory},
      {AT(command_list, AppendImageCopyFromMemory), 0, zeCommandListAppendImageCopyFromMemory},
      {AT(command_list, AppendMemoryPrefetch), 0, zeCommandListAppendMemoryPrefetch},
      {AT(command_list, AppendMemAdvise), 0, zeCommandListAppendMemAdvise},
      {AT(command_list, AppendSignalEvent), 0, zeCommandListAppendSignalEvent},
      {AT(command_list, AppendWaitOnEvents), 0, zeCommandListAppendWaitOnEvents},
      {AT(command_list, AppendEventReset), 0, zeCommandListAppendEventReset},
      {AT(command_list, AppendQueryKernelTimestamps), 0, zeCommandListAppendQueryKernelTimestamps},
      {AT(command_list, AppendLaunchKernel), 0, zeCommandListAppendLaunchKernel},
      {AT(command_list, AppendLaunchCooperativeKernel), 0, zeCommandListAppendLaunchCooperativeKernel},
      {AT(command_list, AppendLaunchKernelIndirect), 0, zeCommandListAppendLaunchKernelIndirect},
      {AT(command_list, AppendLaunchMultipleKernelsIndirect), 0,
       zeCommandListAppendLaunchMultipleKernelsIndirect},
      {AT(command_list, AppendImageCopyToMemoryExt), 0, zeCommandListAppendImageCopyToMemoryExt},
      {AT(command_list, AppendImageCopyFromMemoryExt), 0, zeCommandListAppendImageCopyFromMemoryExt},
      {28, 6, zeCommandListHostSynchronize}, {29, 9, zeCommandListGetDeviceHandle},
      {30, 9, zeCommandListGetContextHandle}, {31, 9, zeCommandListGetOrdinal},
      {32, 9, zeCommandListImmediateGetIndex}, {33, 9, zeCommandListIsImmediate},
      {36, 14, zeCommandListAppendLaunchKernelWithParameters},
      {37, 14, zeCommandListAppendLaunchKernelWithArguments},
      {38, 16, zeCommandListAppendMemoryCopyWithParameters},
      {39, 16, zeCommandListAppendMemoryFillWithParameters},
      {40, 16, zeCommandListImmediateAppendCommandListsWithParameters},
      {45, 17, zeCommandListBeginGraphCaptureExt}, {46, 17, zeCommandListBeginCaptureIntoGraphExt},
      {47, 17, zeCommandListIsGraphCaptureEnabledExt}, {48, 17, zeCommandListEndGraphCaptureExt},
      {49, 17, zeCommandListGetGraphExt}, {50, 17, zeCommandListAppendGraphExt},
      {51, 17, zeCommandListAppendHostFunction},
      {SLOTS - 1, 99, zeCommandListAppendLaunchKernel}) /* of a version that no profiler knows */
TABLE(CommandListExp, 12,
      {1, 9, zeCommandListImmediateAppendCommandListsExp},
      {2, 9, zeCommandListGetNextCommandIdExp},
      {3, 9, zeCommandListUpdateMutableCommandsExp},
      {4, 9, zeCommandListUpdateMutableCommandSignalEventExp},
      {5, 9, zeCommandListUpdateMutableCommandWaitEventsExp},
      {6, 10, zeCommandListGetNextCommandIdWithKernelsExp},
      {7, 10, zeCommandListUpdateMutableCommandKernelsExp})
TABLE(Image, 13,
      {AT(image, Create), 0, zeImageCreate},
      {AT(image, Destroy), 0, zeImageDestroy})
TABLE(Mem, 15,
      {AT(mem, AllocShared), 0, zeMemAllocShared},
      {AT(mem, AllocDevice), 0, zeMemAllocDevice},
      {AT(mem, AllocHost), 0, zeMemAllocHost},
      {AT(mem, Free), 0, zeMemFree},
      {AT(mem, GetAllocProperties), 0, zeMemGetAllocProperties},
      {AT(mem, GetAddressRange), 0, zeMemGetAddressRange},
      {AT(mem, FreeExt), 0, zeMemFreeExt})
TABLE(Fence, 17,
      {AT(fence, Create), 0, zeFenceCreate},
      {AT(fence, Destroy), 0, zeFenceDestroy},
      {AT(fence, HostSynchronize), 0, zeFenceHostSynchronize},
      {AT(fence, QueryStatus), 0, zeFenceQueryStatus},
      {AT(fence, Reset), 0, zeFenceReset})
TABLE(EventPool, 18,
      {AT(event_pool, Create), 0, zeEventPoolCreate},
      {AT(event_pool, Destroy), 0, zeEventPoolDestroy},
      {6, 9, zeEventPoolGetContextHandle},
      {7, 9, zeEventPoolGetFlags})
TABLE(Event, 19,
      {AT(event, Create), 0, zeEventCreate},
      {AT(event, Destroy), 0, zeEventDestroy},
      {AT(event, HostSignal), 0, zeEventHostSignal},
      {AT(event, HostSynchronize), 0, zeEventHostSynchronize},
      {AT(event, QueryStatus), 0, zeEventQueryStatus},
      {AT(event, HostReset), 0, zeEventHostReset},
      {AT(event, QueryKernelTimestamp), 0, zeEventQueryKernelTimestamp},
      {8, 9, zeEventGetEventPool},
      {11, 15, zeEventCounterBasedCreate},
      {16, 17, zeEventGetCounterBasedFlags})
TABLE(Module, 21,
      {AT(module, Create), 0, zeModuleCreate},
      {AT(module, Destroy), 0, zeModuleDestroy},
      {AT(module, DynamicLink), 0, zeModuleDynamicLink},
      {AT(module, GetNativeBinary), 0, zeModuleGetNativeBinary},
      {AT(module, GetGlobalPointer), 0, zeModuleGetGlobalPointer},
      {AT(module, GetKernelNames), 0, zeModuleGetKernelNames},
      {AT(module, GetProperties), 0, zeModuleGetProperties})
TABLE(ModuleBuildLog, 22,
      {AT(module_build_log, Destroy), 0, zeModuleBuildLogDestroy},
      {AT(module_build_log, GetString), 0, zeModuleBuildLogGetString})
TABLE(Kernel, 23,
      {AT(kernel, Create), 0, zeKernelCreate},
      {AT(kernel, Destroy), 0, zeKernelDestroy},
      {AT(kernel, SetCacheConfig), 0, zeKernelSetCacheConfig},
      {AT(kernel, SetGroupSize), 0, zeKernelSetGroupSize},
      {AT(kernel, SuggestGroupSize), 0, zeKernelSuggestGroupSize},
      {AT(kernel, SuggestMaxCooperativeGroupCount), 0, zeKernelSuggestMaxCooperativeGroupCount},
      {AT(kernel, SetArgumentValue), 0, zeKernelSetArgumentValue},
      {AT(kernel, SetIndirectAccess), 0, zeKernelSetIndirectAccess},
      {AT(kernel, GetIndirectAccess), 0, zeKernelGetIndirectAccess},
      {AT(kernel, GetProperties), 0, zeKernelGetProperties},
      {AT(kernel, GetName), 0, zeKernelGetName})
TABLE(KernelExp, 24,
      {AT(kernel_exp, SetGlobalOffsetExp), 0, zeKernelSetGlobalOffsetExp})
TABLE(PhysicalMem, 26,
      {AT(physical_mem, Create), 0, zePhysicalMemCreate},
      {AT(physical_mem, Destroy), 0, zePhysicalMemDestroy})
TABLE(VirtualMem, 27,
      {AT(virtual_mem, Reserve), 0, zeVirtualMemReserve},
      {AT(virtual_mem, Free), 0, zeVirtualMemFree},
      {AT(virtual_mem, QueryPageSize), 0, zeVirtualMemQueryPageSize},
      {AT(virtual_mem, Map), 0, zeVirtualMemMap},
      {AT(virtual_mem, Unmap), 0, zeVirtualMemUnmap},
      {AT(virtual_mem, SetAccessAttribute), 0, zeVirtualMemSetAccessAttribute},
      {AT(virtual_mem, GetAccessAttribute), 0, zeVirtualMemGetAccessAttribute})
TABLE(Graph, 30,
      {0, 17, zeGraphCreateExt},
      {2, 17, zeGraphSetDestructionCallbackExt},
      {3, 17, zeGraphInstantiateExt},
      {4, 17, zeGraphIsEmptyExt},
      {5, 17, zeGraphDumpContentsExt},
      {6, 17, zeGraphDestroyExt})
TABLE(ExecutableGraph, 31,
      {1, 17, zeExecutableGraphDestroyExt})

TOOLS_TABLE(MetricTracerExp, 1, {0, 11, metric_tracer_create})
TOOLS_TABLE(CommandList, 6, {2, 0, metric_query_end})
TOOLS_TABLE(MetricStreamer, 14, {0, 0, metric_streamer_open})

EMPTY_TABLE(zeGetDeviceExp) EMPTY_TABLE(zeGetImageExp) EMPTY_TABLE(zeGetEventExp) EMPTY_TABLE(zeGetSampler)
EMPTY_TABLE(zeGetFabricVertexExp) EMPTY_TABLE(zeGetFabricEdgeExp)
EMPTY_TABLE(zetGetDevice) EMPTY_TABLE(zetGetContext) EMPTY_TABLE(zetGetModule)
EMPTY_TABLE(zetGetKernel) EMPTY_TABLE(zetGetMetricGroup) EMPTY_TABLE(zetGetMetricGroupExp)
EMPTY_TABLE(zetGetMetric) EMPTY_TABLE(zetGetMetricQueryPool)
EMPTY_TABLE(zetGetMetricQuery) EMPTY_TABLE(zetGetTracerExp) EMPTY_TABLE(zetGetDebug) EMPTY_TABLE(zesGetDriver)
EMPTY_TABLE(zesGetDevice) EMPTY_TABLE(zesGetScheduler) EMPTY_TABLE(zesGetPerformanceFactor)
EMPTY_TABLE(zesGetPower) EMPTY_TABLE(zesGetFrequency) EMPTY_TABLE(zesGetEngine) EMPTY_TABLE(zesGetStandby)
EMPTY_TABLE(zesGetFirmware) EMPTY_TABLE(zesGetMemory) EMPTY_TABLE(zesGetFabricPort)
EMPTY_TABLE(zesGetTemperature) EMPTY_TABLE(zesGetPsu) EMPTY_TABLE(zesGetFan) EMPTY_TABLE(zesGetLed)
EMPTY_TABLE(zesGetRas) EMPTY_TABLE(zesGetDiagnostics)
