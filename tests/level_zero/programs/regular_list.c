/* regular_list [RUNS]: a list of `increment`, on an event that the list itself resets, and `increment` with
 * no event. It runs RUNS times with no wait between, and twice more behind a fence. Then the list is reset
 * and runs `twice`. */
#include "gpu.h"

int main(int argc, char **argv) {
    int runs = argc > 1 ? atoi(argv[1]) : 4;
    struct gpu gpu = gpu_open();
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t list = regular_list(&gpu, NULL);
    struct event inner = plain_event(&gpu);

    launch(list, gpu.increment, inner.handle);
    CHECK(zeCommandListAppendLaunchKernel(list, gpu.increment, &one_group, NULL, 1, &inner.handle));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    CHECK(zeCommandListAppendEventReset(list, inner.handle));
    CHECK(zeCommandListClose(list));
    EXPECT(all_equal(&gpu, 0));

    for (int i = 0; i < runs; i++)
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    EXPECT(all_equal(&gpu, 2 * runs));
    EXPECT(zeEventQueryStatus(inner.handle) == ZE_RESULT_NOT_READY);

    ze_fence_handle_t fence;
    CHECK(zeFenceCreate(queue, &(ze_fence_desc_t){ZE_STRUCTURE_TYPE_FENCE_DESC}, &fence));
    for (int i = 1; i <= 2; i++) {
        EXPECT(zeFenceQueryStatus(fence) == ZE_RESULT_NOT_READY);
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
        CHECK(zeFenceHostSynchronize(fence, FOREVER));
        EXPECT(all_equal(&gpu, 2 * (runs + i)));
        CHECK(zeFenceReset(fence));
    }

    CHECK(zeCommandListReset(list));
    launch(list, gpu.twice, NULL);
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    EXPECT(all_equal(&gpu, 4 * (runs + 2)));

    CHECK(zeFenceDestroy(fence));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
    event_destroy(inner);
    gpu_close(&gpu);
}
