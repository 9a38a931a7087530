/* Two regular lists, all of whose runs are submitted before any starts. The first launches `increment` on a
 * pool's event. The second resets that event, and launches `increment` on two counter-based events that are made
 * for both kinds of list, one of them with timestamps. It runs twice. */
#include "counter_event.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t first = regular_list(&gpu, NULL), second;
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .flags = ZE_COMMAND_LIST_FLAG_IN_ORDER};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &second));
    struct event gate = plain_event(&gpu), shared = timestamp_event(&gpu);
    ze_event_handle_t plain = sycl_event(&gpu, 0);
    ze_event_handle_t timed = sycl_event(&gpu, ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP);

    CHECK(zeCommandListAppendWaitOnEvents(first, 1, &gate.handle));
    launch(first, gpu.increment, shared.handle);
    CHECK(zeCommandListClose(first));
    CHECK(zeCommandListAppendEventReset(second, shared.handle));
    launch(second, gpu.increment, plain);
    launch(second, gpu.increment, timed);
    CHECK(zeCommandListClose(second));

    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &first, NULL));
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &second, NULL));
    CHECK(zeEventHostSignal(gate.handle));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    EXPECT(all_equal(&gpu, 5));

    CHECK(zeCommandListDestroy(first));
    CHECK(zeCommandListDestroy(second));
    CHECK(zeCommandQueueDestroy(queue));
    CHECK(zeEventDestroy(plain));
    CHECK(zeEventDestroy(timed));
    event_destroy(shared);
    event_destroy(gate);
    gpu_close(&gpu);
}
