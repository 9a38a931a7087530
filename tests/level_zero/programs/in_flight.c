/* in_flight SCENE: uses of events and lists while their work is held up behind a gate that only this thread
 * opens. A profiler that waits, or asks a question that Intel's driver answers by waiting, holds the program up. */
#include "counter_event.h"

/* More than a profiler lets pile up before it looks at them. */
enum { MANY = 600, FEW = 20 };

static struct gpu gpu;
static ze_command_list_handle_t list, other;
static struct event gate;

static void shut_gate(void) { CHECK(zeCommandListAppendWaitOnEvents(list, 1, &gate.handle)); }

/* A wait for other work comes first, which is when a profiler collects. */
static void open_gate(void) {
    drain(&gpu, other);
    CHECK(zeEventHostSignal(gate.handle));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
}

static ze_command_list_handle_t in_order_list(void) {
    ze_command_list_handle_t regular;
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .flags = ZE_COMMAND_LIST_FLAG_IN_ORDER};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &regular));
    return regular;
}

/* Launches on two events in turn, and once on a third that it destroys at once. Prints the last two launches. */
static int reuse(uint32_t flags, int launches) {
    ze_event_handle_t early = sycl_event(&gpu, flags), events[] = {sycl_event(&gpu, flags), sycl_event(&gpu, flags)};
    launch(list, gpu.increment, early);
    drain(&gpu, other); /* on the same engine, so the launch has ended */
    shut_gate();
    ze_event_handle_t dropped = sycl_event(&gpu, flags);
    launch(list, gpu.increment, dropped);
    CHECK(zeEventDestroy(dropped));
    for (int i = 0; i < launches; i++)
        launch(list, gpu.increment, events[i % 2]);
    open_gate();
    for (int i = 0; i < 2 && flags; i++)
        print_event(events[i]);
    CHECK(zeEventDestroy(early));
    CHECK(zeEventDestroy(events[0]));
    CHECK(zeEventDestroy(events[1]));
    return launches + 2;
}

/* As the v2 adapter of SYCL does, for a queue with profiling and for one without. */
static int profiling_queue(void) { return reuse(ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP, MANY); }
static int plain_queue(void) { return reuse(0, FEW); }
static int host_timestamps(void) { return reuse(ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP, FEW); }

/* Has a regular list copy a launch's timestamps out of an event that is reused afterwards. Prints them. */
static int copied_timestamps(void) {
    ze_event_handle_t event = sycl_event(&gpu, ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP);
    ze_kernel_timestamp_result_t *ticks = host_memory(&gpu, sizeof *ticks);
    ze_command_list_handle_t copying = regular_list(&gpu, NULL);
    ze_command_queue_handle_t queue = new_queue(&gpu);
    shut_gate();
    launch(list, gpu.increment, event);
    CHECK(zeCommandListAppendQueryKernelTimestamps(copying, 1, &event, ticks, NULL, NO_EVENTS));
    CHECK(zeCommandListClose(copying));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &copying, NULL));
    launch(list, gpu.increment, event);
    open_gate();
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    print_ticks(*ticks);
    for (int i = 0; i < 3; i++)
        launch(list, gpu.increment, event);
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &copying, NULL));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    print_ticks(*ticks);
    CHECK(zeCommandListDestroy(copying));
    CHECK(zeCommandQueueDestroy(queue));
    CHECK(zeEventDestroy(event));
    CHECK(zeMemFree(gpu.context, ticks));
    return 5;
}

/* A query of a regular list's event is held up, and the list is submitted again behind it. Prints the result. */
static int queried_then_run(void) {
    ze_event_handle_t event = sycl_event(&gpu, ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP);
    ze_kernel_timestamp_result_t *ticks = host_memory(&gpu, sizeof *ticks);
    ze_command_list_handle_t regular = in_order_list(), copying = regular_list(&gpu, NULL);
    launch(regular, gpu.increment, event);
    CHECK(zeCommandListClose(regular));
    CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NO_EVENTS));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    CHECK(zeCommandListAppendQueryKernelTimestamps(copying, 1, &event, ticks, NULL, NO_EVENTS));
    CHECK(zeCommandListClose(copying));
    shut_gate();
    CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &copying, NO_EVENTS));
    CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NO_EVENTS));
    open_gate();
    print_ticks(*ticks);
    CHECK(zeCommandListDestroy(regular));
    CHECK(zeCommandListDestroy(copying));
    CHECK(zeEventDestroy(event));
    CHECK(zeMemFree(gpu.context, ticks));
    return 2;
}

/* More events are alive, and more launches recorded, than may be unfinished at once. */
static int many_held(void) {
    enum { HELD = 66000 };
    static ze_event_handle_t events[HELD];
    ze_command_list_handle_t never_run = regular_list(&gpu, NULL);
    for (int i = 0; i < HELD; i++) {
        launch(never_run, gpu.increment, NULL);
        launch(list, gpu.increment, events[i] = sycl_event(&gpu, ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP));
        if (i % 1000 == 999)
            CHECK(zeCommandListHostSynchronize(list, FOREVER));
    }
    for (int i = 0; i < HELD; i++)
        CHECK(zeEventDestroy(events[i]));
    CHECK(zeCommandListDestroy(never_run));
    return HELD;
}

static int nested_in_a_capture(void) {
    ze_command_list_handle_t regular = regular_list(&gpu, NULL);
    ze_graph_handle_t graph;
    launch(regular, gpu.increment, NULL);
    CHECK(zeCommandListClose(regular));
    CHECK(zeCommandListBeginGraphCaptureExt(list, NULL));
    CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NO_EVENTS));
    CHECK(zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    CHECK(zeGraphDestroyExt(graph));
    CHECK(zeCommandListDestroy(regular));
    return 1;
}

static int plain_poll(void) {
    struct event plain = plain_event(&gpu);
    __typeof__(zexEventGetDeviceAddress) *address_of = extension(&gpu, "zexEventGetDeviceAddress");
    CHECK(address_of(plain.handle, &(uint64_t){0}, &(uint64_t){0}));
    shut_gate();
    launch(list, gpu.increment, plain.handle);
    EXPECT(zeEventQueryStatus(plain.handle) == ZE_RESULT_NOT_READY);
    open_gate();
    event_destroy(plain);
    return 1;
}

/* As the v1 adapter does for a queue with profiling. Prints the last launch. */
static int timestamp_pool(void) {
    struct event events[MANY];
    shut_gate();
    for (int i = 0; i < MANY; i++)
        launch(list, gpu.increment, (events[i] = timestamp_event(&gpu)).handle);
    open_gate();
    print_event(events[MANY - 1].handle);
    for (int i = 0; i < MANY; i++)
        event_destroy(events[i]);
    return MANY;
}

static int reset_by_the_list(void) {
    struct event timed = timestamp_event(&gpu);
    for (int round = 0; round < 8; round++) {
        shut_gate();
        for (int i = 0; i < FEW; i++) {
            launch(list, gpu.increment, timed.handle);
            CHECK(zeCommandListAppendEventReset(list, timed.handle));
        }
        open_gate();
        CHECK(zeEventHostReset(gate.handle));
    }
    event_destroy(timed);
    return 8 * FEW;
}

/* As the v1 adapter does for an out-of-order queue: an upload need not wait for the launch before it. */
static int upload_behind_a_launch(void) {
    ze_command_list_handle_t any_order = list_on(&gpu, queue_desc(0, 0));
    struct event launched = plain_event(&gpu);
    int *on_device = device_memory(&gpu, sizeof(int)), value = 1;
    CHECK(zeCommandListAppendLaunchKernel(any_order, gpu.increment, &one_group, launched.handle, 1, &gate.handle));
    CHECK(zeCommandListAppendMemoryCopy(any_order, on_device, &value, sizeof value, NO_EVENTS));
    open_gate();
    CHECK(zeEventHostSynchronize(launched.handle, FOREVER));
    CHECK(zeCommandListHostSynchronize(any_order, FOREVER));
    event_destroy(launched);
    CHECK(zeCommandListDestroy(any_order));
    CHECK(zeMemFree(gpu.context, on_device));
    return 1;
}

/* The driver waits for a list that is destroyed. */
static int destroyed_list(void) {
    for (int i = 0; i < 3; i++) {
        ze_command_list_handle_t brief = immediate_list(&gpu);
        launch(brief, gpu.increment, NULL);
        CHECK(zeCommandListDestroy(brief));
    }
    return 3;
}

/* An in-order regular list is submitted again when its launch has ended and the list has not. */
static int run_again(void) {
    ze_command_list_handle_t regular = in_order_list();
    launch(regular, gpu.increment, NULL);
    CHECK(zeCommandListAppendWaitOnEvents(regular, 1, &gate.handle));
    CHECK(zeCommandListClose(regular));
    for (int i = 0; i < 2; i++) {
        CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NO_EVENTS));
        drain(&gpu, other);
    }
    open_gate();
    CHECK(zeCommandListDestroy(regular));
    return 2;
}

/* Far more runs of a list are in flight than a profiler can afford a list of its own for. */
static int run_often(void) {
    ze_command_list_handle_t regular = regular_list(&gpu, NULL);
    launch(regular, gpu.increment, NULL);
    CHECK(zeCommandListClose(regular));
    shut_gate();
    for (int i = 0; i < MANY; i++)
        CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NO_EVENTS));
    open_gate();
    CHECK(zeCommandListDestroy(regular));
    return MANY;
}

static int queue_often(void) {
    ze_command_list_handle_t regular = regular_list(&gpu, NULL);
    ze_command_queue_handle_t queue = new_queue(&gpu);
    CHECK(zeCommandListAppendLaunchKernel(regular, gpu.increment, &one_group, NULL, 1, &gate.handle));
    CHECK(zeCommandListClose(regular));
    for (int i = 0; i < MANY; i++)
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
    open_gate();
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    CHECK(zeCommandListDestroy(regular));
    CHECK(zeCommandQueueDestroy(queue));
    return MANY;
}

int main(int argc, char **argv) {
#define SCENE(name) {#name, name}
    static const struct {
        const char *name;
        int (*play)(void); /* returns its number of launches */
    } scenes[] = {SCENE(profiling_queue),   SCENE(plain_queue),    SCENE(host_timestamps),
                  SCENE(copied_timestamps), SCENE(plain_poll),     SCENE(timestamp_pool),
                  SCENE(reset_by_the_list), SCENE(destroyed_list), SCENE(run_again),
                  SCENE(run_often),         SCENE(queue_often),    SCENE(queried_then_run),
                  SCENE(many_held),         SCENE(nested_in_a_capture), SCENE(upload_behind_a_launch)};
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name))
            continue;
        gpu = gpu_open();
        list = immediate_list(&gpu);
        other = immediate_list(&gpu);
        gate = plain_event(&gpu);
        EXPECT(all_equal(&gpu, scenes[i].play()));
        event_destroy(gate);
        CHECK(zeCommandListDestroy(list));
        CHECK(zeCommandListDestroy(other));
        gpu_close(&gpu);
        return 0;
    }
    return 64;
}
