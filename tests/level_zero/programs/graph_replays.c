/* graph_replays [waited]: captures `increment`, a copy and `twice` on counter-based events, as SYCL does, and
 * instantiates that twice. The graph is destroyed, and each instance is replayed three times. All but the last
 * replays are held up behind a gate, and the timestamps of the last `twice` are printed. With `waited`, each replay
 * is waited for instead, and `twice` has no event. */
#include "counter_event.h"

int main(int argc, char **argv) {
    bool waited = argc > 1;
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
    launch(list, gpu.twice, waited ? NULL : timed.handle);
    CHECK(zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    for (int i = 0; i < 2; i++)
        CHECK(zeGraphInstantiateExt(graph, NULL, &instances[i]));
    CHECK(zeGraphDestroyExt(graph));

    for (int i = 0; i < 4; i++) {
        CHECK(zeCommandListAppendGraphExt(list, instances[i % 2], NULL, NULL, !waited, &gate.handle));
        if (waited)
            CHECK(zeCommandListHostSynchronize(list, FOREVER));
    }
    CHECK(zeEventHostSignal(gate.handle));
    for (int i = 0; i < 2; i++) {
        CHECK(zeCommandListAppendGraphExt(list, instances[i], NULL, NO_EVENTS));
        CHECK(zeCommandListHostSynchronize(list, FOREVER));
        CHECK(zeExecutableGraphDestroyExt(instances[i]));
    }
    if (!waited)
        print_event(timed.handle);
    EXPECT(all_equal(&gpu, 126));

    event_destroy(plain);
    event_destroy(timed);
    event_destroy(gate);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeMemFree(gpu.context, on_device));
    gpu_close(&gpu);
}
