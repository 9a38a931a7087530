/* Intel's own functions: a fill and a copy with parameters, the first way to make a counter-based event, and a
 * capture of `twice` that is paused while `increment` runs. The graph is replayed once. */
#include "gpu.h"

#define INTEL(name) ((__typeof__(name) *)extension(&gpu, #name))

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    void *on_device = device_memory(&gpu, BYTES);
    ze_event_handle_t counter;
    ze_event_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    CHECK(INTEL(zexCounterBasedEventCreate)(gpu.context, gpu.device, NULL, NULL, 0, &desc, &counter));

    CHECK(INTEL(zexCommandListAppendMemoryFillWithParameters)(list, on_device, &(int){5}, sizeof(int), BYTES,
                                                              NULL, NO_EVENTS));
    CHECK(INTEL(zexCommandListAppendMemoryCopyWithParameters)(list, gpu.values, on_device, BYTES, NULL, 0, NULL,
                                                              counter));
    CHECK(zeEventHostSynchronize(counter, FOREVER));
    EXPECT(all_equal(&gpu, 5));

    ze_graph_handle_t graph;
    ze_executable_graph_handle_t executable;
    CHECK(zeGraphCreateExt(gpu.context, NULL, &graph));
    CHECK(zeCommandListBeginCaptureIntoGraphExt(list, graph, NULL));
    CHECK(INTEL(zeGraphPauseCaptureExt)(graph));
    launch(list, gpu.increment, NULL);
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    EXPECT(all_equal(&gpu, 6));
    CHECK(INTEL(zeGraphResumeCaptureExt)(graph));
    launch(list, gpu.twice, NULL);
    CHECK(zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    CHECK(zeGraphInstantiateExt(graph, NULL, &executable));
    CHECK(zeCommandListAppendGraphExt(list, executable, NULL, NO_EVENTS));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    EXPECT(all_equal(&gpu, 12));

    CHECK(zeExecutableGraphDestroyExt(executable));
    CHECK(zeGraphDestroyExt(graph));
    CHECK(zeEventDestroy(counter));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeMemFree(gpu.context, on_device));
    gpu_close(&gpu);
}
