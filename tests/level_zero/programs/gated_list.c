/* Submits a regular list of `increment` three times behind an event that the host signals only afterwards. So
 * it finishes only if no submission waits for the one before. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t list = regular_list(&gpu, NULL);
    struct event gate = plain_event(&gpu);
    CHECK(zeCommandListAppendLaunchKernel(list, gpu.increment, &one_group, NULL, 1, &gate.handle));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    CHECK(zeCommandListClose(list));

    for (int i = 0; i < 3; i++)
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    EXPECT(zeCommandQueueSynchronize(queue, 0) == ZE_RESULT_NOT_READY && all_equal(&gpu, 0));
    CHECK(zeEventHostSignal(gate.handle));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    EXPECT(all_equal(&gpu, 3));

    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
    event_destroy(gate);
    gpu_close(&gpu);
}
