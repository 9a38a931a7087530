/* The device and the list that the Level Zero scenes play on. */
#pragma once

#define FAILURE_STATUS 70
#include "../../level_zero/programs/gpu.h"
#include "scenes.h"

static struct gpu gpu;
static ze_command_list_handle_t list;

static inline void open_stage(void) {
    gpu = gpu_open();
    list = immediate_list(&gpu);
}

static inline void *shared_memory(size_t size) {
    void *memory;
    ze_device_mem_alloc_desc_t device = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CHECK(zeMemAllocShared(gpu.context, &device, &host, size, 64, gpu.device, &memory));
    explicit_bzero(memory, size);
    return memory;
}

static inline ze_kernel_handle_t kernel_on(const char *name, void *values) {
    struct gpu own = gpu;
    own.values = values;
    return kernel_named(&own, name);
}

/* Makes this the module that `kernel_on` looks in. */
static inline void use_module(ze_module_desc_t desc) {
    CHECK(zeModuleCreate(gpu.context, gpu.device, &desc, &gpu.module, NULL));
}

static inline void copy(ze_command_list_handle_t on, void *to, const void *from) {
    CHECK(zeCommandListAppendMemoryCopy(on, to, from, SIZE, NO_EVENTS));
}
