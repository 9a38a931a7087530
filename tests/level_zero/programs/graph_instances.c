/* graph_instances SCENE: replays two instances of one graph on two in-order lists, three times each. The graph holds
 * `increment`, a fill and `increment`, on counter-based events as SYCL makes them.
 *
 * together: the lists have an engine each, where the device has two, and one event releases both.
 * branched: the same, and the fill is on a branch.
 * overtaking: the first list is held up until the second has ended. */
#include "counter_event.h"

int main(int argc, char **argv) {
    if (argc != 2)
        return 64;
    bool overtakes = !strcmp(argv[1], "overtaking");
    struct gpu gpu = gpu_open();
    ze_command_queue_group_properties_t group = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    CHECK(zeDeviceGetCommandQueueGroupProperties(gpu.device, &(uint32_t){1}, &group));
    ze_command_queue_desc_t second = queue_desc(0, ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
    second.index = group.numQueues > 1;
    ze_command_list_handle_t lists[] = {immediate_list(&gpu), list_on(&gpu, second)};
    ze_command_list_handle_t branch = immediate_list(&gpu);
    ze_event_handle_t forked = sycl_event(&gpu, 0), joined = sycl_event(&gpu, 0);
    struct event gate = plain_event(&gpu);
    void *on_device = device_memory(&gpu, BYTES);

    ze_graph_handle_t graph;
    ze_executable_graph_handle_t instances[2];
    CHECK(zeCommandListBeginGraphCaptureExt(lists[0], NULL));
    launch(lists[0], gpu.increment, forked);
    CHECK(zeCommandListAppendMemoryFill(strcmp(argv[1], "branched") ? lists[0] : branch, on_device, &(int){7},
                                        sizeof(int), BYTES, joined, 1, &forked));
    CHECK(zeCommandListAppendLaunchKernel(lists[0], gpu.increment, &one_group, NULL, 1, &joined));
    CHECK(zeCommandListEndGraphCaptureExt(lists[0], NULL, &graph));
    for (int i = 0; i < 2; i++)
        CHECK(zeGraphInstantiateExt(graph, NULL, &instances[i]));

    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 2; i++)
            CHECK(zeCommandListAppendGraphExt(lists[i], instances[(i + round) % 2], NULL, NULL, !(i && overtakes),
                                              &gate.handle));
        if (overtakes)
            CHECK(zeCommandListHostSynchronize(lists[1], FOREVER));
        CHECK(zeEventHostSignal(gate.handle));
        for (int i = 0; i < 2; i++)
            CHECK(zeCommandListHostSynchronize(lists[i], FOREVER));
        CHECK(zeEventHostReset(gate.handle));
    }
    EXPECT(!overtakes || all_equal(&gpu, 12));

    for (int i = 0; i < 2; i++)
        CHECK(zeExecutableGraphDestroyExt(instances[i]));
    CHECK(zeGraphDestroyExt(graph));
    CHECK(zeEventDestroy(forked));
    CHECK(zeEventDestroy(joined));
    event_destroy(gate);
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListDestroy(lists[i]));
    CHECK(zeCommandListDestroy(branch));
    CHECK(zeMemFree(gpu.context, on_device));
    gpu_close(&gpu);
}
