/* The part of Level Zero 1.17 that the tests use and Debian 12's headers lack, and Intel's own extensions.
 * With 1.17 headers only Intel's part is declared, so building against those checks the rest. */
#pragma once
#include <level_zero/ze_api.h>

#ifndef ZE_RECORD_REPLAY_GRAPH_EXT_NAME

enum {
    ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT = 0x1000f,
    ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES = 0x10013,
    ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC = 0x20014,
    ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_PROPERTIES = 0x20015,
    ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC = 0x20016,
    ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC = 0x20017,
    ZE_STRUCTURE_TYPE_MUTABLE_COMMANDS_EXP_DESC = 0x20018,
    ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC = 0x20019,
    ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC = 0x2001a,
    ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC = 0x2001b,
    ZE_STRUCTURE_TYPE_MUTABLE_GLOBAL_OFFSET_EXP_DESC = 0x2001c,
    ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x20021,
    ZE_STRUCTURE_TYPE_DRIVER_DDI_HANDLES_EXT_PROPERTIES = 0x20027,
    ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC = 0x20036,
    ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC = 0x2003a,
    ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_PROPERTIES = 0x20047,

    ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING = 0x78000028,

    ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1,
    ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED = 1,
    ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 2,
    ZE_COMMAND_LIST_FLAG_IN_ORDER = 8,
    ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP = 8,
    ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE = 1,
    ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE = 2,
    ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE = 1,
    ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE = 2,
    ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE = 4,
    ZE_EVENT_COUNTER_BASED_FLAG_IPC = 8,
    ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP = 16,
    ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP = 32,
    ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS = 1,
    ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT = 2,
    ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE = 4,
    ZE_MUTABLE_COMMAND_EXP_FLAG_GLOBAL_OFFSET = 8,
    ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT = 16,
    ZE_MUTABLE_COMMAND_EXP_FLAG_WAIT_EVENTS = 32,
    ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION = 64,
    ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH = 1,
};

typedef struct _ze_graph_handle_t *ze_graph_handle_t;
typedef struct _ze_executable_graph_handle_t *ze_executable_graph_handle_t;
typedef void (*ze_host_function_callback_t)(void *);
typedef void (*zex_mem_graph_free_callback_fn_t)(void *);
typedef struct {
    uint32_t groupSizeX, groupSizeY, groupSizeZ;
} ze_group_size_t;

#define ZE_CHAINED(name, ...)                                                                                \
    typedef struct {                                                                                         \
        uint32_t stype;                                                                                      \
        const void *pNext;                                                                                   \
        __VA_ARGS__;                                                                                         \
    } name
ZE_CHAINED(ze_init_driver_type_desc_t, uint32_t flags);
ZE_CHAINED(ze_driver_ddi_handles_ext_properties_t, uint32_t flags);
ZE_CHAINED(ze_device_ip_version_ext_t, uint32_t ipVersion);
ZE_CHAINED(ze_kernel_max_group_size_properties_ext_t, uint32_t maxGroupSize);
ZE_CHAINED(ze_event_pool_counter_based_exp_desc_t, uint32_t flags);
ZE_CHAINED(ze_event_counter_based_desc_t, uint32_t flags, signal, wait);
ZE_CHAINED(ze_command_list_append_launch_kernel_param_cooperative_desc_t, ze_bool_t isCooperative);
ZE_CHAINED(ze_record_replay_graph_ext_properties_t, uint32_t graphFlags);
ZE_CHAINED(ze_mutable_command_list_exp_properties_t, uint32_t mutableCommandListFlags, mutableCommandFlags);
ZE_CHAINED(ze_mutable_command_list_exp_desc_t, uint32_t flags);
ZE_CHAINED(ze_mutable_command_id_exp_desc_t, uint32_t flags);
ZE_CHAINED(ze_mutable_commands_exp_desc_t, uint32_t flags);
ZE_CHAINED(ze_mutable_kernel_argument_exp_desc_t, uint64_t commandId; uint32_t argIndex; size_t argSize;
           const void *pArgValue);
ZE_CHAINED(ze_mutable_group_count_exp_desc_t, uint64_t commandId; const ze_group_count_t *pGroupCount);
ZE_CHAINED(ze_mutable_group_size_exp_desc_t, uint64_t commandId; uint32_t groupSizeX, groupSizeY, groupSizeZ);
ZE_CHAINED(ze_mutable_global_offset_exp_desc_t, uint64_t commandId; uint32_t offsetX, offsetY, offsetZ);

#define ZE_LIST ze_command_list_handle_t
#define ZE_EVENTS ze_event_handle_t, uint32_t, ze_event_handle_t *
ze_result_t zeInitDrivers(uint32_t *, ze_driver_handle_t *, ze_init_driver_type_desc_t *);
ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t, const char **);
ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t);
ze_result_t zeDeviceGetRootDevice(ze_device_handle_t, ze_device_handle_t *);
ze_result_t zeDeviceSynchronize(ze_device_handle_t);
ze_result_t zeCommandQueueGetOrdinal(ze_command_queue_handle_t, uint32_t *);
ze_result_t zeCommandQueueGetIndex(ze_command_queue_handle_t, uint32_t *);
ze_result_t zeCommandListHostSynchronize(ZE_LIST, uint64_t);
ze_result_t zeCommandListGetDeviceHandle(ZE_LIST, ze_device_handle_t *);
ze_result_t zeCommandListGetContextHandle(ZE_LIST, ze_context_handle_t *);
ze_result_t zeCommandListGetOrdinal(ZE_LIST, uint32_t *);
ze_result_t zeCommandListImmediateGetIndex(ZE_LIST, uint32_t *);
ze_result_t zeCommandListIsImmediate(ZE_LIST, ze_bool_t *);
ze_result_t zeCommandListAppendLaunchKernelWithParameters(ZE_LIST, ze_kernel_handle_t,
                                                          const ze_group_count_t *, const void *, ZE_EVENTS);
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ZE_LIST, ze_kernel_handle_t, ze_group_count_t,
                                                         ze_group_size_t, void **, const void *, ZE_EVENTS);
ze_result_t zeCommandListAppendMemoryCopyWithParameters(ZE_LIST, void *, const void *, size_t, const void *,
                                                        ZE_EVENTS);
ze_result_t zeCommandListAppendMemoryFillWithParameters(ZE_LIST, void *, const void *, size_t, size_t,
                                                        const void *, ZE_EVENTS);
ze_result_t zeCommandListAppendHostFunction(ZE_LIST, ze_host_function_callback_t, void *, const void *,
                                            ZE_EVENTS);
ze_result_t zeCommandListImmediateAppendCommandListsExp(ZE_LIST, uint32_t, ZE_LIST *, ZE_EVENTS);
ze_result_t zeCommandListImmediateAppendCommandListsWithParameters(ZE_LIST, uint32_t, ZE_LIST *, const void *,
                                                                   ZE_EVENTS);
ze_result_t zeCommandListGetNextCommandIdExp(ZE_LIST, const ze_mutable_command_id_exp_desc_t *, uint64_t *);
ze_result_t zeCommandListGetNextCommandIdWithKernelsExp(ZE_LIST, const ze_mutable_command_id_exp_desc_t *,
                                                        uint32_t, ze_kernel_handle_t *, uint64_t *);
ze_result_t zeCommandListUpdateMutableCommandsExp(ZE_LIST, const ze_mutable_commands_exp_desc_t *);
ze_result_t zeCommandListUpdateMutableCommandSignalEventExp(ZE_LIST, uint64_t, ze_event_handle_t);
ze_result_t zeCommandListUpdateMutableCommandWaitEventsExp(ZE_LIST, uint64_t, uint32_t, ze_event_handle_t *);
ze_result_t zeCommandListUpdateMutableCommandKernelsExp(ZE_LIST, uint32_t, uint64_t *, ze_kernel_handle_t *);
ze_result_t zeEventCounterBasedCreate(ze_context_handle_t, ze_device_handle_t,
                                      const ze_event_counter_based_desc_t *, ze_event_handle_t *);
ze_result_t zeEventGetCounterBasedFlags(ze_event_handle_t, uint32_t *);
ze_result_t zeEventGetEventPool(ze_event_handle_t, ze_event_pool_handle_t *);
ze_result_t zeEventPoolGetContextHandle(ze_event_pool_handle_t, ze_context_handle_t *);
ze_result_t zeEventPoolGetFlags(ze_event_pool_handle_t, ze_event_pool_flags_t *);
ze_result_t zeGraphCreateExt(ze_context_handle_t, const void *, ze_graph_handle_t *);
ze_result_t zeCommandListBeginGraphCaptureExt(ZE_LIST, const void *);
ze_result_t zeCommandListBeginCaptureIntoGraphExt(ZE_LIST, ze_graph_handle_t, const void *);
ze_result_t zeCommandListIsGraphCaptureEnabledExt(ZE_LIST);
ze_result_t zeCommandListEndGraphCaptureExt(ZE_LIST, const void *, ze_graph_handle_t *);
ze_result_t zeCommandListGetGraphExt(ZE_LIST, ze_graph_handle_t *);
ze_result_t zeCommandListAppendGraphExt(ZE_LIST, ze_executable_graph_handle_t, const void *, ZE_EVENTS);
ze_result_t zeGraphInstantiateExt(ze_graph_handle_t, const void *, ze_executable_graph_handle_t *);
ze_result_t zeGraphSetDestructionCallbackExt(ze_graph_handle_t, zex_mem_graph_free_callback_fn_t, void *,
                                             const void *);
ze_result_t zeGraphIsEmptyExt(ze_graph_handle_t);
ze_result_t zeGraphDumpContentsExt(ze_graph_handle_t, const char *, const void *);
ze_result_t zeGraphDestroyExt(ze_graph_handle_t);
ze_result_t zeExecutableGraphDestroyExt(ze_executable_graph_handle_t);

#endif

/* Intel's extensions, found with zeDriverGetExtensionFunctionAddress. Its counter-based event descriptor
 * has the layout and the flags of the core one. Its graph calls take pNext last. */
enum { ZEX_STRUCTURE_COUNTER_BASED_EVENT_DESC = 0x3001c };
ze_result_t zexCounterBasedEventCreate2(ze_context_handle_t, ze_device_handle_t,
                                        const ze_event_counter_based_desc_t *, ze_event_handle_t *);
ze_result_t zeGraphCreateExp(ze_context_handle_t, ze_graph_handle_t *, void *);
ze_result_t zeCommandListEndGraphCaptureExp(ze_command_list_handle_t, ze_graph_handle_t *, void *);
ze_result_t zeCommandListInstantiateGraphExp(ze_graph_handle_t, ze_executable_graph_handle_t *, void *);
ze_result_t zexCounterBasedEventCreate(ze_context_handle_t, ze_device_handle_t, uint64_t *, uint64_t *,
                                       uint64_t, const ze_event_desc_t *, ze_event_handle_t *);
ze_result_t zexEventGetDeviceAddress(ze_event_handle_t, uint64_t *, uint64_t *);
ze_result_t zeGraphPauseCaptureExt(ze_graph_handle_t);
ze_result_t zeGraphResumeCaptureExt(ze_graph_handle_t);
struct graph_visit {
    uint32_t stype;
    const void *pNext;
    void *data;
    ze_command_list_handle_t list;
    void (*before)(const char *call, void *data, uint32_t *wait_count, ze_event_handle_t **waits,
                   ze_event_handle_t *signal);
    uint32_t appends_again;
    void *after;
};
ze_result_t zeGraphVisitExt(ze_graph_handle_t, const struct graph_visit *);
ze_result_t zexCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t, void *, const void *,
                                                         size_t, const void *, uint32_t, ze_event_handle_t *,
                                                         ze_event_handle_t);
ze_result_t zexCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t, void *, const void *,
                                                         size_t, size_t, const void *, ze_event_handle_t,
                                                         uint32_t, ze_event_handle_t *);

/* Intel's NPU hands out tables of functions. These are their first entries. */
struct npu_extension {
    uint32_t stype;
    const void *pNext;
    const char *name;
    uint32_t version;
    void **table;
};
struct npu_driver_table {
    ze_result_t (*extension)(ze_driver_handle_t, struct npu_extension *);
};
struct npu_graph_table {
    void *others[6];
    ze_result_t (*execute)(ze_command_list_handle_t, ze_kernel_handle_t, void *, ze_event_handle_t, uint32_t,
                           ze_event_handle_t *);
};
