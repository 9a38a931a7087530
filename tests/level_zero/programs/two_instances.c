/* two_instances SCENE: a graph of one launch and two instances of it, tied to events of the program's. */
#include "counter_event.h"

static struct gpu gpu;
static ze_command_list_handle_t lists[2];
static ze_graph_handle_t graph;
static ze_executable_graph_handle_t instances[2];

static void capture(ze_event_handle_t signal, ze_event_handle_t wait) {
    CHECK(zeCommandListBeginGraphCaptureExt(lists[0], NULL));
    CHECK(zeCommandListAppendLaunchKernel(lists[0], gpu.increment, &one_group, signal, wait != NULL, &wait));
    CHECK(zeCommandListEndGraphCaptureExt(lists[0], NULL, &graph));
    CHECK(zeGraphInstantiateExt(graph, NULL, &instances[0]));
}

static void destroy_graph(void) {
    for (int i = 0; i < 2; i++)
        CHECK(zeExecutableGraphDestroyExt(instances[i]));
    CHECK(zeGraphDestroyExt(graph));
}

/* The first instance waits for a signal that is held up, though its event has since been given to a finished command. */
static void outside_wait(void) {
    ze_command_list_handle_t held = immediate_list(&gpu);
    ze_event_handle_t outside = sycl_event(&gpu, 0);
    struct event gate = plain_event(&gpu);
    CHECK(zeCommandListAppendBarrier(held, outside, 1, &gate.handle));
    capture(NULL, outside);
    CHECK(zeCommandListAppendBarrier(lists[0], outside, 0, NULL));
    CHECK(zeEventHostSynchronize(outside, FOREVER));
    CHECK(zeGraphInstantiateExt(graph, NULL, &instances[1]));

    CHECK(zeCommandListAppendGraphExt(lists[1], instances[1], NULL, NULL, 1, &gate.handle));
    CHECK(zeCommandListAppendGraphExt(lists[0], instances[0], NULL, NO_EVENTS));
    EXPECT(zeCommandListHostSynchronize(lists[0], 300000000) == ZE_RESULT_NOT_READY);
    CHECK(zeEventHostSignal(gate.handle));
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListHostSynchronize(lists[i], FOREVER));
    EXPECT(all_equal(&gpu, 2));
    destroy_graph();
    CHECK(zeCommandListDestroy(held));
    CHECK(zeEventDestroy(outside));
    event_destroy(gate);
}

static void destroy_event(void *event) { CHECK(zeEventDestroy(event)); }

/* The graph owns its event. */
static void owned_event(void) {
    ze_event_handle_t owned = sycl_event(&gpu, 0);
    capture(owned, NULL);
    CHECK(zeGraphSetDestructionCallbackExt(graph, destroy_event, owned, NULL));
    CHECK(zeGraphInstantiateExt(graph, NULL, &instances[1]));
    destroy_graph();
}

int main(int argc, char **argv) {
    gpu = gpu_open();
    for (int i = 0; i < 2; i++)
        lists[i] = immediate_list(&gpu);
    if (!strcmp(argv[argc - 1], "outside_wait"))
        outside_wait();
    else if (!strcmp(argv[argc - 1], "owned_event"))
        owned_event();
    else
        return 64;
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListDestroy(lists[i]));
    gpu_close(&gpu);
}
