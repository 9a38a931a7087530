/* graph core|intel: captures `increment`, and `twice` on a second list that forks from the first and joins it
 * again. Replays that three times, the last on an event whose timestamps it prints. Then launches
 * `increment`. */
#include "gpu.h"

static bool intel;
static struct gpu gpu;

/* A call that Intel's earlier extension has with the same parameters, and one of its own. */
#define SAME(stem, ...)                                                                                      \
    (intel ? ((__typeof__(stem##Ext) *)extension(&gpu, #stem "Exp"))(__VA_ARGS__) : stem##Ext(__VA_ARGS__))
#define INTEL(name) ((__typeof__(name) *)extension(&gpu, #name))

int main(int argc, char **argv) {
    intel = argc > 1 && !strcmp(argv[1], "intel");
    gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu), fork = immediate_list(&gpu);
    struct event forked = plain_event(&gpu), joined = plain_event(&gpu), timed = timestamp_event(&gpu);

    ze_graph_handle_t graph;
    ze_executable_graph_handle_t executable;
    CHECK(intel ? INTEL(zeGraphCreateExp)(gpu.context, &graph, NULL)
                : zeGraphCreateExt(gpu.context, NULL, &graph));
    CHECK(SAME(zeCommandListBeginCaptureIntoGraph, list, graph, NULL));
    launch(list, gpu.increment, forked.handle);
    CHECK(zeCommandListAppendLaunchKernel(fork, gpu.twice, &one_group, joined.handle, 1, &forked.handle));
    CHECK(zeCommandListAppendWaitOnEvents(list, 1, &joined.handle));
    CHECK(zeCommandListAppendEventReset(list, forked.handle));
    CHECK(zeCommandListAppendEventReset(list, joined.handle));
    CHECK(intel ? INTEL(zeCommandListEndGraphCaptureExp)(list, &graph, NULL)
                : zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    CHECK(intel ? INTEL(zeCommandListInstantiateGraphExp)(graph, &executable, NULL)
                : zeGraphInstantiateExt(graph, NULL, &executable));
    drain(&gpu, list);
    drain(&gpu, fork);
    EXPECT(all_equal(&gpu, 0));

    for (int i = 1; i <= 3; i++)
        CHECK(SAME(zeCommandListAppendGraph, list, executable, NULL, i == 3 ? timed.handle : NULL, 0, NULL));
    print_event(timed.handle);
    launch(list, gpu.increment, NULL);
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, 15));

    CHECK(SAME(zeExecutableGraphDestroy, executable));
    CHECK(SAME(zeGraphDestroy, graph));
    event_destroy(forked);
    event_destroy(joined);
    event_destroy(timed);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandListDestroy(fork));
    gpu_close(&gpu);
}
