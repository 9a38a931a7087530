/* Runs a regular list of two copies three times on a copy engine, which cannot query timestamps, and waits
 * after each run. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    int *on_device = device_memory(&gpu, BYTES), *back = host_memory(&gpu, BYTES);
    ze_command_queue_handle_t queue;
    ze_command_queue_desc_t copier = queue_desc(1, 0);
    CHECK(zeCommandQueueCreate(gpu.context, gpu.device, &copier, &queue));
    ze_command_list_handle_t list;
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, NULL, copier.ordinal};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &list));
    CHECK(zeCommandListAppendMemoryCopy(list, on_device, gpu.values, BYTES, NO_EVENTS));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    CHECK(zeCommandListAppendMemoryCopy(list, back, on_device, BYTES, NO_EVENTS));
    CHECK(zeCommandListClose(list));

    for (int run = 1; run <= 3; run++) {
        gpu.values[0] = run;
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
        CHECK(zeCommandQueueSynchronize(queue, FOREVER));
        EXPECT(back[0] == run);
    }

    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
    CHECK(zeMemFree(gpu.context, on_device));
    CHECK(zeMemFree(gpu.context, back));
    gpu_close(&gpu);
}
