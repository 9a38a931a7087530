/* Runs a list of `increment` three times. The list copies the launch's timestamps on the device and then
 * resets the event. Prints each run's timestamps, and checks that they lie between two written global
 * timestamps. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t list = regular_list(&gpu, NULL);
    struct event timed = timestamp_event(&gpu);
    ze_kernel_timestamp_result_t *ticks = host_memory(&gpu, sizeof *ticks);
    uint64_t *around = host_memory(&gpu, 2 * sizeof *around);

    CHECK(zeCommandListAppendWriteGlobalTimestamp(list, &around[0], NO_EVENTS));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    launch(list, gpu.increment, timed.handle);
    CHECK(zeCommandListAppendQueryKernelTimestamps(list, 1, &timed.handle, ticks, NULL, NULL, 1,
                                                   &timed.handle));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    CHECK(zeCommandListAppendWriteGlobalTimestamp(list, &around[1], NO_EVENTS));
    CHECK(zeCommandListAppendEventReset(list, timed.handle));
    CHECK(zeCommandListClose(list));

    for (int i = 0; i < 3; i++) {
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
        CHECK(zeCommandQueueSynchronize(queue, FOREVER));
        print_ticks(*ticks);
        /* In 32 bits, which every device has. */
        EXPECT((uint32_t)(ticks->global.kernelEnd - around[0]) <= (uint32_t)(around[1] - around[0]));
    }
    EXPECT(all_equal(&gpu, 3));

    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
    event_destroy(timed);
    CHECK(zeMemFree(gpu.context, ticks));
    CHECK(zeMemFree(gpu.context, around));
    gpu_close(&gpu);
}
