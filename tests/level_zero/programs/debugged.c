/* debugged chains: passes descriptors with chains, good and bad, and builds a module that is not SPIR-V.
 * debugged gate: runs a regular list that waits for the host, then prints whether a launch had ended.
 * debugged fault: launches `twice` on no memory, and dies of that. */
#include "gpu.h"

static void chains(struct gpu *gpu) {
    ze_base_desc_t unknown = {0x7654321, NULL};
    ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, &unknown,
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, &relaxed};
    void *memory;
    CHECK(zeMemAllocDevice(gpu->context, &desc, 256, 64, gpu->device, &memory));
    ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    CHECK(zeDeviceGetProperties(gpu->device, &properties));
    ze_command_list_handle_t list = immediate_list(gpu);
    launch(list, gpu->increment, NULL);
    drain(gpu, list);

    ze_module_desc_t text = {ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_IL_SPIRV, 32,
                             (const uint8_t[32]){"plain text"}, "-O2"};
    ze_module_handle_t module;
    EXPECT(zeModuleCreate(gpu->context, gpu->device, &text, &module, NULL) != ZE_RESULT_SUCCESS);

    ze_context_handle_t gone = new_context(gpu->driver);
    CHECK(zeContextDestroy(gone));
    relaxed.pNext = (void *)24;
    EXPECT(zeMemAllocDevice(gone, &desc, 256, 64, gpu->device, &memory) != ZE_RESULT_SUCCESS);
    relaxed.pNext = &relaxed;
    EXPECT(zeMemAllocDevice(gone, &desc, 256, 64, gpu->device, &memory) != ZE_RESULT_SUCCESS);
}

static void gate(struct gpu *gpu) {
    struct event gate = plain_event(gpu), done = plain_event(gpu);
    ze_command_queue_handle_t queue = new_queue(gpu);
    ze_command_list_handle_t held = regular_list(gpu, NULL), unheld = regular_list(gpu, NULL);
    CHECK(zeCommandListAppendWaitOnEvents(held, 1, &gate.handle));
    launch(held, gpu->increment, NULL);
    launch(unheld, gpu->twice, done.handle);
    CHECK(zeCommandListClose(held));
    CHECK(zeCommandListClose(unheld));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &held, NULL));
    CHECK(zeEventHostSignal(gate.handle));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &unheld, NULL));
    printf("ended %d\n", zeEventQueryStatus(done.handle) == ZE_RESULT_SUCCESS);
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    EXPECT(all_equal(gpu, 2));
}

static void fault(struct gpu *gpu) {
    ze_command_list_handle_t list = immediate_list(gpu);
    CHECK(zeKernelSetArgumentValue(gpu->twice, 0, sizeof(void *), &(void *){NULL}));
    launch(list, gpu->increment, NULL);
    launch(list, gpu->twice, NULL);
    drain(gpu, list);
}

int main(int argc, char **argv) {
    struct gpu gpu = gpu_open();
    EXPECT(argc == 2);
    (!strcmp(argv[1], "chains") ? chains : !strcmp(argv[1], "gate") ? gate : fault)(&gpu);
}
