/* counter_events pool|intel|core: launches `increment` three times on one counter-based event, which it
 * reuses and destroys in flight, then `twice` on another list, on an event whose timestamps it prints. */
#include "counter_event.h"

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "pool";
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t first = immediate_list(&gpu), second = immediate_list(&gpu);
    struct event gate = plain_event(&gpu);
    struct event reused = counter_event(&gpu, way, false), timed = counter_event(&gpu, way, true);
    EXPECT(zeEventQueryStatus(reused.handle) == ZE_RESULT_SUCCESS);

    CHECK(zeCommandListAppendWaitOnEvents(first, 1, &gate.handle));
    for (int i = 0; i < 3; i++)
        launch(first, gpu.increment, reused.handle);
    EXPECT(zeEventQueryStatus(reused.handle) == ZE_RESULT_NOT_READY);
    CHECK(zeCommandListAppendLaunchKernel(second, gpu.twice, &one_group, timed.handle, 1, &reused.handle));
    event_destroy(reused);

    CHECK(zeEventHostSignal(gate.handle));
    print_event(timed.handle);
    EXPECT(all_equal(&gpu, 6));

    event_destroy(timed);
    event_destroy(gate);
    CHECK(zeCommandListDestroy(first));
    CHECK(zeCommandListDestroy(second));
    gpu_close(&gpu);
}
