/* What a Level Zero driver says: properties, handles, errors, logs, binaries and times. */
#include "ze_stage.h"

static void show_doubling(const char *label) {
    set_ramp(gpu.values, 1, 1);
    launch(list, kernel_on("twice", gpu.values), NULL);
    drain(&gpu, list);
    show_ramp(label, gpu.values, 2, 2);
}

static void queries(void) {
    ze_device_properties_t device = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
    CHECK(zeDeviceGetProperties(gpu.device, &device));
    EXPECT(device.name[0] && device.timerResolution == 19200000 && !device.pNext);
    printf("%s ticks at %lu Hz\n", device.name, device.timerResolution);

    uint32_t count = 0;
    ze_command_queue_group_properties_t groups[4];
    for (int i = 0; i < 4; i++)
        groups[i] = (ze_command_queue_group_properties_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    CHECK(zeDeviceGetCommandQueueGroupProperties(gpu.device, &count, NULL));
    EXPECT(count == 3);
    CHECK(zeDeviceGetCommandQueueGroupProperties(gpu.device, &(uint32_t){4}, groups));
    EXPECT(groups[0].numQueues == 2 && groups[1].numQueues == 1 && groups[3].numQueues == 0);

    ze_kernel_max_group_size_properties_ext_t limit = {
        ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES};
    ze_kernel_properties_t kernel = {ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES, &limit};
    CHECK(zeKernelGetProperties(gpu.twice, &kernel));
    EXPECT(kernel.pNext == &limit && kernel.numKernelArgs == 1 && limit.maxGroupSize);
    printf("%u queue groups, work groups of %u\n", count, limit.maxGroupSize);
}

static void handles(void) {
    char *memory = device_memory(&gpu, SIZE);
    ze_memory_allocation_properties_t properties = {ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t owner = NULL;
    CHECK(zeMemGetAllocProperties(gpu.context, memory + 9, &properties, &owner));
    EXPECT(owner == gpu.device && properties.type == ZE_MEMORY_TYPE_DEVICE);
    void *base = NULL;
    size_t size = 0;
    CHECK(zeMemGetAddressRange(gpu.context, memory + 9, &base, &size));
    EXPECT(base == memory && size == SIZE);
    printf("allocation %lu has %zu bytes\n", properties.id, size);

    ze_host_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CHECK(zeMemAllocHost(gpu.context, &desc, SIZE, 1 << 16, &base));
    EXPECT((uintptr_t)base % (1 << 16) == 0);
}

static void show_error(const char *what, ze_result_t result, ze_result_t expected) {
    printf("%s: %#x\n", what, result);
    EXPECT(result == expected);
}

static void errors(void) {
    ze_kernel_handle_t kernel = NULL;
    ze_kernel_desc_t absent = {ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, "absent"};
    show_error("no such kernel", zeKernelCreate(gpu.module, &absent, &kernel),
               ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
    show_error("no such argument", zeKernelSetArgumentValue(gpu.twice, 9, sizeof(int), &(int){0}),
               ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
    void *memory = NULL;
    ze_host_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    show_error("no bytes", zeMemAllocHost(gpu.context, &desc, 0, 64, &memory),
               ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    EXPECT(!kernel && !memory);
    show_error("a wait in vain", zeEventHostSynchronize(plain_event(&gpu).handle, 1000), ZE_RESULT_NOT_READY);
    show_doubling("after failed calls");
}

static void build_logs(void) {
    ze_module_desc_t desc = read_spirv("counting");
    for (int broken = 0; broken < 2; broken++) {
        *(uint8_t *)desc.pInputModule ^= broken;
        ze_module_handle_t module;
        ze_module_build_log_handle_t log;
        show_error("build", zeModuleCreate(gpu.context, gpu.device, &desc, &module, &log),
                   broken ? ZE_RESULT_ERROR_MODULE_BUILD_FAILURE : ZE_RESULT_SUCCESS);
        size_t size = 0;
        CHECK(zeModuleBuildLogGetString(log, &size, NULL));
        char *text = memset(malloc(size + 1), '#', size + 1);
        CHECK(zeModuleBuildLogGetString(log, &size, text));
        EXPECT(text[size] == '#' && !strcmp(text, broken ? "the module is not SPIR-V" : ""));
        printf("log: %s\n", text);
        CHECK(zeModuleBuildLogDestroy(log));
    }
}

static void binaries(void) {
    size_t size = 0;
    CHECK(zeModuleGetNativeBinary(gpu.module, &size, NULL));
    uint8_t *binary = calloc(size, 1);
    CHECK(zeModuleGetNativeBinary(gpu.module, &size, binary));
    EXPECT(memmem(binary, size, "twice", 5));
    printf("%zu bytes, checksum %u\n", size, checksum(binary, size));
    use_module(
        (ze_module_desc_t){ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_NATIVE, size, binary});
    show_doubling("from a binary");
}

static void kernel_names(void) {
    uint32_t count = 0;
    const char *names[4] = {0};
    CHECK(zeModuleGetKernelNames(gpu.module, &count, NULL));
    EXPECT(count == 4);
    CHECK(zeModuleGetKernelNames(gpu.module, &count, names));
    /* The names are the driver's own strings, which must outlast later calls. */
    for (uint32_t i = 0; i < count; i++) {
        char name[32] = "";
        CHECK(zeKernelGetName(kernel_on(names[i], gpu.values), &(size_t){sizeof name}, name));
        EXPECT(!strcmp(name, names[i]));
    }
    printf("%s %s %s %s\n", names[0], names[1], names[2], names[3]);
}

static void timestamps(void) {
    struct event timed = timestamp_event(&gpu);
    uint64_t before, after, host;
    CHECK(zeDeviceGetGlobalTimestamps(gpu.device, &host, &before));
    for (int i = 0; i < 2; i++) {
        ze_kernel_timestamp_result_t ticks = {0};
        launch(list, gpu.increment, timed.handle);
        CHECK(zeEventHostSynchronize(timed.handle, FOREVER));
        CHECK(zeEventQueryKernelTimestamp(timed.handle, &ticks));
        CHECK(zeDeviceGetGlobalTimestamps(gpu.device, &host, &after));
        /* The device's clock is read with fewer bits than a kernel's stamps have. */
        uint64_t bits = (1ull << 36) - 1;
        EXPECT(before <= (ticks.global.kernelStart & bits) && (ticks.global.kernelEnd & bits) <= after);
        print_ticks(ticks);
        printf("the clocks read %lu and %lu\n", host, before = after);
        CHECK(zeEventHostReset(timed.handle));
    }
}

static void two_drivers(void) {
    ze_driver_handle_t drivers[2];
    uint32_t count = 2;
    CHECK(zeDriverGet(&count, drivers));
    EXPECT(count == 2 && drivers[0] != drivers[1]);
    struct gpu gpus[2];
    ze_command_list_handle_t lists[2];
    for (int i = 0; i < 2; i++) {
        ze_device_handle_t device;
        CHECK(zeDeviceGet(drivers[i], &(uint32_t){1}, &device));
        gpus[i] = gpu_on(drivers[i], device, new_context(drivers[i]));
        set_ramp(gpus[i].values, 100 * i, 1);
        launch(lists[i] = immediate_list(&gpus[i]), gpus[i].twice, NULL);
    }
    for (int i = 0; i < 2; i++) {
        drain(&gpus[i], lists[i]);
        show_ramp("its result", gpus[i].values, 200 * i, 2);
    }
}

static void chatty(void) {
    use_module(read_spirv("chatting"));
    launch(list, kernel_on("chat", gpu.values), NULL);
    drain(&gpu, list);
}

int main(int argc, char **argv) {
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(queries), SCENE(handles), SCENE(errors), SCENE(build_logs),
                                           SCENE(binaries), SCENE(kernel_names), SCENE(timestamps),
                                           SCENE(two_drivers), SCENE(chatty), {0}});
}
