/* overlapping SCENE: kernels on out-of-order lists, which signal events without timestamps and may run side by side.
 * Each kernel counts in values of its own. */
#include "gpu.h"
#include "scene.h"
#include <dlfcn.h>

enum { WIDTH = 3, ROUNDS = 2 };

static struct gpu gpu;
static ze_command_list_handle_t list;
static ze_kernel_handle_t kernels[WIDTH];
static int *values[WIDTH];
static struct event events[WIDTH];

static void launch_all(ze_command_list_handle_t to) {
    for (int i = 0; i < WIDTH; i++)
        launch(to, kernels[i], events[i].handle);
}

static void await_all(void) {
    for (int i = 0; i < WIDTH; i++) {
        CHECK(zeEventHostSynchronize(events[i].handle, FOREVER));
        CHECK(zeEventHostReset(events[i].handle));
        EXPECT(zeEventQueryStatus(events[i].handle) == ZE_RESULT_NOT_READY);
    }
}

/* As a SYCL queue does on adapter v1. */
static void immediate(void) {
    for (int round = 0; round < ROUNDS; round++) {
        launch_all(list);
        await_all();
    }
}

/* The events first serve copies, on the first copy engine. */
static void recycled(void) {
    ze_command_list_handle_t copying = list_on(&gpu, queue_desc(1, 0));
    void *memory = device_memory(&gpu, BYTES);
    for (int i = 0; i < WIDTH; i++)
        CHECK(zeCommandListAppendMemoryCopy(copying, memory, values[i], BYTES, events[i].handle, 0, NULL));
    await_all();
    immediate();
    CHECK(zeCommandListDestroy(copying));
    CHECK(zeMemFree(gpu.context, memory));
}

/* The events first stand for nothing to do, as adapter v1 has them: the host signals each, and the list waits. */
static void signalled_first(void) {
    for (int i = 0; i < WIDTH; i++) {
        CHECK(zeEventHostSignal(events[i].handle));
        CHECK(zeCommandListAppendWaitOnEvents(list, 1, &events[i].handle));
    }
    drain(&gpu, list);
    await_all();
    immediate();
}

/* As a SYCL graph does on adapter v1: one list resets the events, and another signals them. */
static void regular(void) {
    ze_command_list_handle_t lists[] = {regular_list(&gpu, NULL), regular_list(&gpu, NULL)};
    ze_command_queue_handle_t queue = new_queue(&gpu);
    launch_all(lists[1]);
    for (int i = 0; i < WIDTH; i++)
        CHECK(zeCommandListAppendEventReset(lists[0], events[i].handle));
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListClose(lists[i]));
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(zeCommandQueueExecuteCommandLists(queue, 2, lists, NULL));
        CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    }
    await_all();
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListDestroy(lists[i]));
    CHECK(zeCommandQueueDestroy(queue));
}

/* An in-order list waits for the events, and then signals them itself. The driver still knows each event's pool. */
static void shared_with_another_list(void) {
    ze_command_list_handle_t other = immediate_list(&gpu);
    launch_all(list);
    for (int i = 0; i < WIDTH; i++)
        CHECK(zeCommandListAppendWaitOnEvents(other, 1, &events[i].handle));
    drain(&gpu, other);
    await_all();
    launch_all(other);
    await_all();
    for (int i = 0; i < WIDTH; i++) {
        ze_event_pool_handle_t pool;
        CHECK(zeEventGetEventPool(events[i].handle, &pool));
        EXPECT(pool == events[i].pool);
    }
    CHECK(zeCommandListDestroy(other));
}

/* The program never resets its one event, and waits for the list. */
static void one_event(void) {
    for (int round = 0; round < ROUNDS; round++) {
        struct event gate = plain_event(&gpu);
        CHECK(zeCommandListAppendWaitOnEvents(list, 1, &gate.handle));
        for (int i = 0; i < WIDTH; i++)
            launch(list, kernels[i], events[0].handle);
        CHECK(zeEventHostSignal(gate.handle));
        drain(&gpu, list);
        event_destroy(gate);
    }
}

/* As SYCL's queues on adapter v2. The first list is still busy when the others are given kernels, if it is `gated`. */
static void on_in_order_lists(bool gated) {
    ze_command_list_handle_t lists[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        lists[i] = immediate_list(&gpu);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < WIDTH; i++) {
            CHECK(zeCommandListAppendLaunchKernel(lists[i], kernels[i], &one_group, NULL, gated && !i, &events[0].handle));
            if (!gated)
                CHECK(zeCommandListHostSynchronize(lists[i], FOREVER));
        }
        CHECK(zeEventHostSignal(events[0].handle));
        CHECK(zeCommandListHostSynchronize(lists[0], FOREVER));
        CHECK(zeEventHostReset(events[0].handle));
    }
    for (int i = 0; i < WIDTH; i++)
        CHECK(zeCommandListDestroy(lists[i]));
}

static void lists_at_once(void) { on_in_order_lists(true); }
static void lists_in_turn(void) { on_in_order_lists(false); }

/* In the remaining scenes, something other than the list must see the very events that the program made. */

static void awaited_first(void) {
    ze_command_list_handle_t other = list_on(&gpu, queue_desc(1, 0));
    for (int i = 0; i < WIDTH; i++)
        CHECK(zeCommandListAppendWaitOnEvents(other, 1, &events[i].handle));
    launch_all(list);
    drain(&gpu, other);
    await_all();
    launch_all(list);
    await_all();
    CHECK(zeCommandListDestroy(other));
}

static void addressed(void) {
    __typeof__(zexEventGetDeviceAddress) *get = extension(&gpu, "zexEventGetDeviceAddress");
    immediate();
    for (int i = 0; i < WIDTH; i++)
        CHECK(get(events[i].handle, &(uint64_t){0}, &(uint64_t){0}));
}

static void through(__typeof__(zeCommandListAppendLaunchKernel) *append) {
    launch_all(list);
    await_all();
    for (int i = 0; i < WIDTH; i++)
        CHECK(append(list, kernels[i], &one_group, events[i].handle, 0, NULL));
    await_all();
}

static void unknown_extension(void) { through(extension(&gpu, "zexCommandListAppendNovelty")); }

/* Asks the test driver for its table as a later loader would, and finds a launch at the end of it. */
static void later_api(void) {
    void *table[128] = {0}, *driver = dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW);
    ze_result_t (*get)(ze_api_version_t, void **) = dlsym(driver, "zeGetCommandListProcAddrTable");
    CHECK(get(ZE_MAKE_VERSION(1, 99), table));
    through(table[127]);
}

int main(int argc, char **argv) {
    static const struct scene scenes[] = {
        SCENE(immediate), SCENE(recycled), SCENE(regular), SCENE(shared_with_another_list),
        SCENE(signalled_first), SCENE(one_event), SCENE(lists_at_once), SCENE(lists_in_turn),
        SCENE(awaited_first), SCENE(unknown_extension), SCENE(addressed), SCENE(later_api), {}};
    struct scene scene = scene_named(argc == 2 ? argv[1] : "", scenes);
    gpu = gpu_open();
    list = list_on(&gpu, queue_desc(0, 0));
    for (int i = 0; i < WIDTH; i++) {
        kernels[i] = kernel_named(&gpu, "increment");
        values[i] = host_memory(&gpu, BYTES);
        CHECK(zeKernelSetArgumentValue(kernels[i], 0, sizeof *values, &values[i]));
        events[i] = plain_event(&gpu);
    }
    scene.play();
    CHECK(zeCommandListDestroy(list));
    for (int i = 0; i < WIDTH; i++) {
        EXPECT(values[i][0] == ROUNDS);
        event_destroy(events[i]);
        CHECK(zeKernelDestroy(kernels[i]));
        CHECK(zeMemFree(gpu.context, values[i]));
    }
    gpu_close(&gpu);
}
