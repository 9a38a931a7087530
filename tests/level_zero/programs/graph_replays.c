/* Captures `increment`, a copy and `twice` on counter-based events, as SYCL does, and instantiates that twice. The
 * graph is destroyed. Each instance is replayed twice behind a gate, and then once with a wait after it. Prints
 * the timestamps of the last `twice`. */
#include "counter_event.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    struct event gate = plain_event(&gpu);
    struct event plain = {.handle = sycl_event(&gpu, 0)};
    struct event timed = {.handle = sycl_event(&gpu, ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP)};
    void *on_device = device_memory(&gpu, BYTES);

    ze_graph_handle_t graph;
    ze_executable_graph_handle_t instances[2];
    CHECK(zeCommandListBeginGraphCaptureExt(list, NULL));
    launch(list, gpu.increment, plain.handle);
    CHECK(zeCommandListAppendMemoryCopy(list, on_device, gpu.values, BYTES, NO_EVENTS));
    launch(list, gpu.twice, timed.handle);
    CHECK(zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    for (int i = 0; i < 2; i++)
        CHECK(zeGraphInstantiateExt(graph, NULL, &instances[i]));
    CHECK(zeGraphDestroyExt(graph));

    for (int i = 0; i < 4; i++)
        CHECK(zeCommandListAppendGraphExt(list, instances[i % 2], NULL, NULL, 1, &gate.handle));
    CHECK(zeEventHostSignal(gate.handle));
    for (int i = 0; i < 2; i++) {
        CHECK(zeCommandListAppendGraphExt(list, instances[i], NULL, NO_EVENTS));
        CHECK(zeCommandListHostSynchronize(list, FOREVER));
        CHECK(zeExecutableGraphDestroyExt(instances[i]));
    }
    print_event(timed.handle);
    EXPECT(all_equal(&gpu, 126));

    event_destroy(plain);
    event_destroy(timed);
    event_destroy(gate);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeMemFree(gpu.context, on_device));
    gpu_close(&gpu);
}
