/* One function appends `increment` to a regular list, another appends `twice` behind its event, and a third
 * runs the list twice. */
#include "gpu.h"

__attribute__((noinline)) static void record_increment(struct gpu *gpu, ze_command_list_handle_t list,
                                                       ze_event_handle_t done) {
    CHECK(zeCommandListAppendLaunchKernel(list, gpu->increment, &one_group, done, 0, NULL));
}

__attribute__((noinline)) static void record_twice(struct gpu *gpu, ze_command_list_handle_t list,
                                                   ze_event_handle_t after) {
    CHECK(zeCommandListAppendWaitOnEvents(list, 1, &after));
    CHECK(zeCommandListAppendLaunchKernel(list, gpu->twice, &one_group, NO_EVENTS));
}

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t list = regular_list(&gpu, NULL);
    struct event incremented = plain_event(&gpu);
    record_increment(&gpu, list, incremented.handle);
    record_twice(&gpu, list, incremented.handle);
    CHECK(zeCommandListClose(list));
    for (int run = 0; run < 2; run++) {
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
        CHECK(zeCommandQueueSynchronize(queue, FOREVER));
        CHECK(zeEventHostReset(incremented.handle));
    }
    EXPECT(all_equal(&gpu, 6));
    event_destroy(incremented);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
    gpu_close(&gpu);
}
