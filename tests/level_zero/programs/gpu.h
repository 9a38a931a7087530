/* What every program here starts with: a device, a context, the kernels of counting.cl and values to count
 * in. A failed call or a wrong result ends the program with status 1. ZE_TEST_KERNELS names the folder of
 * SPIR-V. ZE_TEST_NO_HARDWARE=1 skips the checks of results, for a driver that runs nothing. */
#pragma once
#include "../ze_newer.h"
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef FAILURE_STATUS
#define FAILURE_STATUS 1
#endif
#define FOREVER UINT64_MAX
#define NO_EVENTS NULL, 0, NULL
enum { VALUES = 64, BYTES = VALUES * sizeof(int) };

#define CHECK(call) check(call, #call, __FILE__, __LINE__)
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

static inline void check(ze_result_t result, const char *call, const char *file, int line) {
    if (result == ZE_RESULT_SUCCESS)
        return;
    fprintf(stderr, "%s:%d: %s gave %#x\n", file, line, call, result);
    exit(FAILURE_STATUS);
}

static inline void expect(bool holds, const char *condition, const char *file, int line) {
    if (holds || getenv("ZE_TEST_NO_HARDWARE"))
        return;
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(FAILURE_STATUS);
}

struct gpu {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_module_handle_t module;
    ze_kernel_handle_t increment, twice; /* both set to work on `values` */
    int *values;                         /* VALUES zeros in host memory */
};

static const ze_group_count_t one_group = {1, 1, 1};

static inline ze_module_desc_t read_spirv(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.spv", getenv("ZE_TEST_KERNELS") ?: "$ZE_TEST_KERNELS", name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(FAILURE_STATUS);
    }
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(size);
    size = fread(bytes, 1, size, file);
    fclose(file);
    return (ze_module_desc_t){
        ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_IL_SPIRV, size, bytes, ""};
}

static inline void *host_memory(const struct gpu *gpu, size_t size) {
    void *memory;
    ze_host_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CHECK(zeMemAllocHost(gpu->context, &desc, size, 64, &memory));
    explicit_bzero(memory, size);
    return memory;
}

static inline void *device_memory(const struct gpu *gpu, size_t size) {
    void *memory;
    ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    CHECK(zeMemAllocDevice(gpu->context, &desc, size, 64, gpu->device, &memory));
    return memory;
}

/* A kernel of the module, with `values` as its first argument and one work item for each of them. */
static inline ze_kernel_handle_t kernel_named(const struct gpu *gpu, const char *name) {
    ze_kernel_handle_t kernel;
    CHECK(zeKernelCreate(gpu->module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, name},
                         &kernel));
    CHECK(zeKernelSetGroupSize(kernel, VALUES, 1, 1));
    CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof gpu->values, &gpu->values));
    return kernel;
}

static inline ze_context_handle_t new_context(ze_driver_handle_t driver) {
    ze_context_handle_t context;
    CHECK(zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    return context;
}

static inline struct gpu gpu_on(ze_driver_handle_t driver, ze_device_handle_t device,
                                ze_context_handle_t context) {
    struct gpu gpu = {driver, device, context};
    ze_module_desc_t spirv = read_spirv("counting");
    CHECK(zeModuleCreate(context, device, &spirv, &gpu.module, NULL));
    free((void *)spirv.pInputModule);
    gpu.values = host_memory(&gpu, BYTES);
    gpu.increment = kernel_named(&gpu, "increment");
    gpu.twice = kernel_named(&gpu, "twice");
    return gpu;
}

/* The first device of the first driver, in a new context. */
static inline struct gpu gpu_open(void) {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&(uint32_t){1}, &driver));
    CHECK(zeDeviceGet(driver, &(uint32_t){1}, &device));
    return gpu_on(driver, device, new_context(driver));
}

static inline void gpu_release(struct gpu *gpu) {
    CHECK(zeKernelDestroy(gpu->increment));
    CHECK(zeKernelDestroy(gpu->twice));
    CHECK(zeModuleDestroy(gpu->module));
    CHECK(zeMemFree(gpu->context, gpu->values));
}

static inline void gpu_close(struct gpu *gpu) {
    gpu_release(gpu);
    CHECK(zeContextDestroy(gpu->context));
}

static inline bool all_equal(const struct gpu *gpu, int expected) {
    for (int i = 0; i < VALUES; i++)
        if (gpu->values[i] != expected)
            return false;
    return true;
}

static inline ze_command_queue_desc_t queue_desc(uint32_t ordinal, uint32_t flags) {
    return (ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, NULL, ordinal, 0, flags,
                                     ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
}

static inline ze_command_list_handle_t list_on(const struct gpu *gpu, ze_command_queue_desc_t desc) {
    ze_command_list_handle_t list;
    CHECK(zeCommandListCreateImmediate(gpu->context, gpu->device, &desc, &list));
    return list;
}

/* In order, on the first compute engine. */
static inline ze_command_list_handle_t immediate_list(const struct gpu *gpu) {
    return list_on(gpu, queue_desc(0, ZE_COMMAND_QUEUE_FLAG_IN_ORDER));
}

static inline ze_command_list_handle_t regular_list(const struct gpu *gpu, const void *next) {
    ze_command_list_handle_t list;
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, next};
    CHECK(zeCommandListCreate(gpu->context, gpu->device, &desc, &list));
    return list;
}

static inline ze_command_queue_handle_t new_queue(const struct gpu *gpu) {
    ze_command_queue_handle_t queue;
    ze_command_queue_desc_t desc = queue_desc(0, 0);
    CHECK(zeCommandQueueCreate(gpu->context, gpu->device, &desc, &queue));
    return queue;
}

static inline void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                          ze_event_handle_t signal) {
    CHECK(zeCommandListAppendLaunchKernel(list, kernel, &one_group, signal, 0, NULL));
}

/* A host-visible event, alone in a pool of its own. */
struct event {
    ze_event_pool_handle_t pool;
    ze_event_handle_t handle;
};

static inline struct event event_in_pool(const struct gpu *gpu, ze_event_pool_flags_t flags,
                                         const void *next) {
    struct event event;
    ze_event_pool_desc_t pool = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, next,
                                 flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
    CHECK(zeEventPoolCreate(gpu->context, &pool, 0, NULL, &event.pool));
    ze_event_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, 0, ZE_EVENT_SCOPE_FLAG_HOST,
                            ZE_EVENT_SCOPE_FLAG_HOST};
    CHECK(zeEventCreate(event.pool, &desc, &event.handle));
    return event;
}

static inline struct event plain_event(const struct gpu *gpu) { return event_in_pool(gpu, 0, NULL); }

static inline struct event timestamp_event(const struct gpu *gpu) {
    return event_in_pool(gpu, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL);
}

static inline void event_destroy(struct event event) {
    CHECK(zeEventDestroy(event.handle));
    if (event.pool)
        CHECK(zeEventPoolDestroy(event.pool));
}

/* Waits for an immediate list in a way that every loader has. */
static inline void drain(const struct gpu *gpu, ze_command_list_handle_t list) {
    struct event done = plain_event(gpu);
    CHECK(zeCommandListAppendBarrier(list, done.handle, 0, NULL));
    CHECK(zeEventHostSynchronize(done.handle, FOREVER));
    event_destroy(done);
}

static inline void print_ticks(ze_kernel_timestamp_result_t ticks) {
    printf("ticks %lu %lu\n", ticks.global.kernelStart, ticks.global.kernelEnd);
}

/* Waits for the event, and prints "ticks START END". */
static inline void print_event(ze_event_handle_t event) {
    ze_kernel_timestamp_result_t ticks = {0};
    CHECK(zeEventHostSynchronize(event, FOREVER));
    EXPECT(zeEventQueryKernelTimestamp(event, &ticks) == ZE_RESULT_SUCCESS);
    print_ticks(ticks);
}

static inline void *extension(const struct gpu *gpu, const char *name) {
    void *function;
    CHECK(zeDriverGetExtensionFunctionAddress(gpu->driver, name, &function));
    return function;
}
