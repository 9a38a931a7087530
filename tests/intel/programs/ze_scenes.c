/* ze_scenes SCENE: uses of Level Zero in which Intel's driver would treat a program differently, had a
 * profiler added a flag to its objects, asked about them too early, or too late. */
#include "../../level_zero/programs/counter_event.h"

static struct gpu gpu;
static ze_command_list_handle_t list;

/* More than the 256 commands after which xpuprof collects by itself. */
enum { MANY = 300 };

static void finish(void) { CHECK(zeCommandListHostSynchronize(list, FOREVER)); }

/* Polls do not wait, whatever they find. */
static void poll_pool_event(void) {
    struct event event = plain_event(&gpu);
    launch(list, gpu.increment, event.handle);
    zeEventQueryStatus(event.handle);
    zeEventHostSynchronize(event.handle, 0);
    zeCommandListHostSynchronize(list, 0);
    while (zeEventQueryStatus(event.handle) == ZE_RESULT_NOT_READY)
        ;
}

/* The driver gives no address for an event with timestamps. */
static void event_address(void) {
    ze_result_t (*get)(ze_event_handle_t, uint64_t *, uint64_t *) =
        extension(&gpu, "zexEventGetDeviceAddress");
    uint64_t value, address;
    struct event event = plain_event(&gpu);
    get(event.handle, &value, &address);
    launch(list, gpu.increment, event.handle);
    get(event.handle, &value, &address);
    finish();
}

/* Timestamps live in memory that goes with their list. */
static void destroy_busy_list(void) {
    for (int round = 0; round < 2; round++) {
        launch(list, gpu.increment, NULL);
        CHECK(zeCommandListDestroy(list));
        list = immediate_list(&gpu);
    }
    launch(list, gpu.increment, NULL);
    finish();
}

/* A SYCL profiling queue on adapter v2. The driver spins in a poll of its events until their work ends. */
static void profiling_queue(void) {
    ze_command_list_handle_t other = immediate_list(&gpu);
    struct event events[MANY], earlier = counter_event(&gpu, "intel", false);
    launch(other, gpu.twice, earlier.handle);
    for (int i = 0; i < MANY; i++) {
        events[i] = counter_event(&gpu, "intel", true);
        launch(list, gpu.increment, events[i].handle);
    }
    CHECK(zeEventHostSynchronize(earlier.handle, FOREVER));
    launch(other, gpu.twice, events[MANY - 2].handle);
    event_destroy(events[MANY - 1]);
    print_event(events[MANY - 3].handle);
    finish();
    CHECK(zeCommandListHostSynchronize(other, FOREVER));
}

/* Two SYCL queues on adapter v2, which take turns to launch eight kernels each. */
static void two_queues_with(struct event (*make)(const struct gpu *)) {
    ze_command_list_handle_t lists[] = {list, immediate_list(&gpu)};
    for (int i = 0; i < 16; i++)
        launch(lists[i % 2], gpu.increment, make ? make(&gpu).handle : NULL);
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListHostSynchronize(lists[i], FOREVER));
}

static struct event timestamp_counter(const struct gpu *gpu) { return counter_event(gpu, "intel", true); }
static void two_queues(void) { two_queues_with(NULL); }
static void two_queues_pool_timestamps(void) { two_queues_with(timestamp_event); }
static void two_queues_counter_timestamps(void) { two_queues_with(timestamp_counter); }

/* The program ends with such events in flight. */
static void leave_busy(void) {
    launch(list, gpu.increment, counter_event(&gpu, "intel", true).handle);
    launch(list, gpu.increment, plain_event(&gpu).handle);
    launch(list, gpu.increment, NULL);
}

/* A kernel that writes to host memory and signals for the host gets a fence to system memory. */
static void host_scope(void) {
    struct event events[] = {counter_event(&gpu, "intel", false), plain_event(&gpu),
                             event_in_pool(&gpu, ZE_EVENT_POOL_FLAG_IPC, NULL)};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        launch(list, gpu.increment, events[i].handle);
        CHECK(zeEventHostSynchronize(events[i].handle, FOREVER));
    }
}

/* An in-order regular list is submitted again, with and without a wait between. */
static void in_order_list_again(void) {
    ze_command_list_handle_t regular;
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .flags = ZE_COMMAND_LIST_FLAG_IN_ORDER};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &regular));
    launch(regular, gpu.increment, NULL);
    launch(regular, gpu.twice, NULL);
    CHECK(zeCommandListClose(regular));
    for (int run = 0; run < 4; run++) {
        CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NO_EVENTS));
        if (run != 2)
            finish();
    }
    CHECK(zeCommandListDestroy(regular));
}

/* The driver makes small copies on the CPU, within the call, and first waits for whatever else is in the
 * list. */
static void cpu_copies(void) {
    ze_command_list_handle_t out_of_order = list_on(&gpu, queue_desc(0, 0));
    void *memory = device_memory(&gpu, BYTES);
    int pageable[VALUES] = {0};
    for (int i = 0; i < 2; i++) {
        struct event copied = plain_event(&gpu);
        CHECK(zeCommandListAppendMemoryCopy(out_of_order, memory, pageable, BYTES, copied.handle, 0, NULL));
        CHECK(zeEventHostSynchronize(copied.handle, FOREVER));
    }
}

/* Work that arrives through functions which are only looked up by name. */
static void intel_extensions(void) {
    ze_result_t (*copy)(ze_command_list_handle_t, void *, const void *, size_t, const void *, uint32_t,
                        ze_event_handle_t *, ze_event_handle_t) =
        extension(&gpu, "zexCommandListAppendMemoryCopyWithParameters");
    ze_result_t (*fill)(ze_command_list_handle_t, void *, const void *, size_t, size_t, const void *,
                        ze_event_handle_t, uint32_t, ze_event_handle_t *) =
        extension(&gpu, "zexCommandListAppendMemoryFillWithParameters");
    void *first = device_memory(&gpu, BYTES), *second = device_memory(&gpu, BYTES);
    CHECK(fill(list, first, &(int){7}, sizeof(int), BYTES, NULL, NO_EVENTS));
    CHECK(copy(list, second, first, BYTES, NULL, 0, NULL, NULL));
    finish();
}

/* While a capture is paused, a launch runs at once and is no part of the graph. */
static void paused_capture(void) {
    ze_result_t (*pause)(ze_graph_handle_t) = extension(&gpu, "zeGraphPauseCaptureExt");
    ze_result_t (*resume)(ze_graph_handle_t) = extension(&gpu, "zeGraphResumeCaptureExt");
    ze_graph_handle_t graph;
    ze_executable_graph_handle_t executable;
    CHECK(zeGraphCreateExt(gpu.context, NULL, &graph));
    CHECK(zeCommandListBeginCaptureIntoGraphExt(list, graph, NULL));
    launch(list, gpu.increment, NULL);
    CHECK(pause(graph));
    launch(list, gpu.twice, NULL);
    CHECK(resume(graph));
    launch(list, gpu.increment, NULL);
    CHECK(zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    CHECK(zeGraphInstantiateExt(graph, NULL, &executable));
    for (int replay = 0; replay < 2; replay++) {
        CHECK(zeCommandListAppendGraphExt(list, executable, NULL, NO_EVENTS));
        finish();
    }
    CHECK(zeExecutableGraphDestroyExt(executable));
    CHECK(zeGraphDestroyExt(graph));
}

int main(int argc, char **argv) {
    gpu = gpu_open();
    list = immediate_list(&gpu);
#define SCENE(name)                                                                                          \
    if (!strcmp(argv[argc - 1], #name))                                                                      \
    return name(), 0
    SCENE(poll_pool_event);
    SCENE(event_address);
    SCENE(destroy_busy_list);
    SCENE(profiling_queue);
    SCENE(two_queues);
    SCENE(two_queues_pool_timestamps);
    SCENE(two_queues_counter_timestamps);
    SCENE(leave_busy);
    SCENE(host_scope);
    SCENE(in_order_list_again);
    SCENE(cpu_copies);
    SCENE(intel_extensions);
    SCENE(paused_capture);
    return 2;
}
