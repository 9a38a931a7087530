/* proxied SCENE: events without timestamps that an out-of-order list signals, and that also go somewhere else. Every
 * wait is bounded, so a signal that goes astray fails the program. */
#include "gpu.h"
#include "scene.h"
#include <dlfcn.h>
#include <level_zero/zet_api.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#define PATIENCE 5000000000ull

ze_result_t zetMetricTracerCreateExp(ze_context_handle_t, ze_device_handle_t, uint32_t, void **, void *,
                                     ze_event_handle_t, void **);

static struct gpu gpu;
static ze_command_list_handle_t list, in_order;
static ze_event_handle_t first, second;

static void await(ze_event_handle_t event) {
    CHECK(zeEventHostSynchronize(event, PATIENCE));
    CHECK(zeEventHostReset(event));
}

/* Under xpuprof this gives the event a proxy, if it can have one. */
static void use(ze_event_handle_t event) {
    launch(list, gpu.increment, event);
    await(event);
}

/* The test driver does not look at metric objects, so any handle of its serves as one. */
static void end_query(ze_event_handle_t signal, ze_event_handle_t wait) {
    CHECK(zetCommandListAppendMetricQueryEnd(in_order, (void *)gpu.module, signal, 1, &wait));
}

static void metric_query(void) {
    use(first);
    use(second);
    end_query(second, first);
    launch(list, gpu.increment, first);
    await(second);
}

static void metric_query_first(void) {
    end_query(second, first);
    launch(list, gpu.increment, first);
    await(second);
}

static void metric_streamer(void) {
    use(first);
    CHECK(zetMetricStreamerOpen(gpu.context, gpu.device, (void *)gpu.module, &(zet_metric_streamer_desc_t){0}, first,
                                &(zet_metric_streamer_handle_t){0}));
    await(first);
}

static void metric_tracer(void) {
    use(first);
    CHECK(zetMetricTracerCreateExp(gpu.context, gpu.device, 1, &(void *){gpu.module}, &(ze_base_desc_t){0}, first,
                                   &(void *){0}));
    await(first);
}

/* A mutable list of one launch, which signals or waits for an event that may be swapped. */
struct swappable {
    ze_command_list_handle_t list;
    uint64_t id;
    bool waits;
};

static struct swappable record(ze_event_handle_t event, bool waits, ze_command_list_flags_t flags) {
    struct swappable made = {.waits = waits};
    ze_mutable_command_list_exp_desc_t mutable = {ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC};
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, &mutable, .flags = flags};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &made.list));
    ze_mutable_command_id_exp_desc_t wanted = {
        ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC, NULL,
        waits ? ZE_MUTABLE_COMMAND_EXP_FLAG_WAIT_EVENTS : ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT};
    CHECK(zeCommandListGetNextCommandIdExp(made.list, &wanted, &made.id));
    CHECK(zeCommandListAppendLaunchKernel(made.list, gpu.twice, &one_group, waits ? NULL : event, waits, &event));
    return made;
}

/* Prints "refused" if the swap is. */
static void swap_and_run(struct swappable launch, ze_event_handle_t event) {
    ze_result_t result = launch.waits
                             ? zeCommandListUpdateMutableCommandWaitEventsExp(launch.list, launch.id, 1, &event)
                             : zeCommandListUpdateMutableCommandSignalEventExp(launch.list, launch.id, event);
    if (result == ZE_RESULT_SUCCESS) {
        CHECK(zeCommandListClose(launch.list));
        CHECK(zeCommandListImmediateAppendCommandListsExp(in_order, 1, &launch.list, NO_EVENTS));
        if (launch.waits)
            CHECK(zeEventHostSignal(event));
        CHECK(zeCommandListHostSynchronize(in_order, PATIENCE));
        await(event);
    } else {
        puts("refused");
    }
    CHECK(zeCommandListDestroy(launch.list));
}

static void swap_out(bool waits) {
    use(first);
    swap_and_run(record(first, waits, ZE_COMMAND_LIST_FLAG_IN_ORDER), second);
}

static void swap_in(bool waits, ze_command_list_flags_t flags) {
    use(second);
    swap_and_run(record(first, waits, flags), second);
}

static void signal_swapped_out(void) { swap_out(false); }
static void wait_swapped_out(void) { swap_out(true); }
static void signal_swapped_in(void) { swap_in(false, 0); }
static void wait_swapped_in(void) { swap_in(true, 0); }
static void swapped_into_an_in_order_list(void) { swap_in(false, ZE_COMMAND_LIST_FLAG_IN_ORDER); }

static void recorded_and_swapped_in(void) {
    use(second);
    struct swappable holder = record(second, false, 0);
    swapped_into_an_in_order_list();
    CHECK(zeCommandListDestroy(holder.list));
}

static void mutable_first(void) {
    struct swappable launch = record(first, true, ZE_COMMAND_LIST_FLAG_IN_ORDER);
    use(second);
    swap_and_run(launch, second);
}

static void launch_by_unknown_function(ze_event_handle_t event) {
    __typeof__(zeCommandListAppendLaunchKernel) *append;
    if (zeDriverGetExtensionFunctionAddress(gpu.driver, "zexCommandListAppendNovelty", (void **)&append)) {
        EXPECT(!append);
        puts("refused");
        return;
    }
    CHECK(append(list, gpu.increment, &one_group, event, 0, NULL));
    await(event);
}

static void late_lookup(void) {
    use(first);
    launch_by_unknown_function(first);
}

static void lookup_after_destruction(void) {
    struct event passing = plain_event(&gpu);
    use(passing.handle);
    event_destroy(passing);
    launch_by_unknown_function(first);
}

/* Asks the test driver for its table as a later loader would. The last entry is one that no profiler knows. */
static void late_loader(void) {
    use(first);
    void *table[128] = {0}, *driver = dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW);
    ze_result_t (*get)(ze_api_version_t, void **) = dlsym(driver, "zeGetCommandListProcAddrTable");
    CHECK(get(ZE_MAKE_VERSION(1, 99), table));
    if (!table[127])
        puts("refused");
}

/* On Intel's driver the address is the GPU's. */
static bool holds(uint64_t address, uint64_t value) {
    return !getenv("ZE_TEST_NO_HARDWARE") && *(volatile uint8_t *)address == value;
}

/* Prints "refused" if it is. */
static bool get_address(uint64_t *signalled, uint64_t *address) {
    __typeof__(zexEventGetDeviceAddress) *get = extension(&gpu, "zexEventGetDeviceAddress");
    bool is_given = get(first, signalled, address) == ZE_RESULT_SUCCESS;
    if (!is_given)
        puts("refused");
    return is_given;
}

/* If the address is given, checks that the event has the `status`, and signals there. */
static void follow_address(ze_result_t status) {
    uint64_t signalled, address;
    if (!get_address(&signalled, &address))
        return;
    if (status == ZE_RESULT_SUCCESS)
        await(first);
    EXPECT(zeEventQueryStatus(first) == ZE_RESULT_NOT_READY && !holds(address, signalled));
    launch(in_order, gpu.increment, first);
    CHECK(zeEventHostSynchronize(first, PATIENCE));
    EXPECT(holds(address, signalled));
}

static void late_address(void) {
    use(first);
    follow_address(ZE_RESULT_NOT_READY);
}

static void address_in_flight(void) {
    launch(list, gpu.increment, first);
    follow_address(ZE_RESULT_SUCCESS);
}

static void ask_for_address(void) { get_address(&(uint64_t){0}, &(uint64_t){0}); }

static void address_of_a_gate(void) {
    use(first);
    CHECK(zeCommandListAppendBarrier(list, second, 1, &first));
    ask_for_address();
    CHECK(zeEventHostSignal(first));
    await(second);
}

static void launch_behind_the_gate(void) {
    CHECK(zeCommandListAppendLaunchKernel(list, gpu.increment, &one_group, first, 1, &second));
}

static void address_after_an_early_reset(void) {
    launch_behind_the_gate();
    CHECK(zeEventHostReset(first));
    ask_for_address();
    CHECK(zeEventHostSignal(second));
    await(first);
}

static void address_before_a_second_signal(void) {
    launch(list, gpu.increment, first);
    CHECK(zeEventHostSynchronize(first, PATIENCE));
    launch_behind_the_gate();
    ask_for_address();
    CHECK(zeEventHostReset(first));
    CHECK(zeEventHostSignal(second));
    await(first);
}

static void address_before_a_late_wait(void) {
    launch(list, gpu.increment, first);
    CHECK(zeEventHostSynchronize(first, PATIENCE));
    CHECK(zeCommandListAppendBarrier(in_order, NULL, 1, &second));
    CHECK(zeCommandListAppendBarrier(in_order, NULL, 1, &first));
    CHECK(zeEventHostReset(first));
    ask_for_address();
    CHECK(zeEventHostSignal(first));
    CHECK(zeEventHostSignal(second));
    CHECK(zeCommandListHostSynchronize(in_order, PATIENCE));
}

static void address_of_a_recorded_event(void) {
    ze_command_list_handle_t recorded = regular_list(&gpu, NULL);
    launch(recorded, gpu.increment, first);
    follow_address(ZE_RESULT_NOT_READY);
    CHECK(zeCommandListDestroy(recorded));
}

/* A visitor is shown the events that the driver has, and may put others in their place. */
static void visitor(void) {
    extension(&gpu, "zeGraphVisitExt");
    use(first);
}

static void watch_calls(void (*watcher)(const char *call)) {
    __typeof__(watch_calls) *set = extension(&gpu, "zexTestWatchCalls");
    set(watcher);
}

static void wait_for_first(const char *call) {
    if (!strcmp(call, "zeContextGetStatus"))
        CHECK(zeCommandListAppendBarrier(in_order, second, 1, &first));
}

/* xpuprof does not trace a call from inside another, just as it cannot those of a thread for which it has no memory. */
static void untraced_wait(void) {
    watch_calls(wait_for_first);
    CHECK(zeContextGetStatus(gpu.context));
    launch(list, gpu.increment, first);
    await(second);
}

static sem_t may_start, has_ended;
static bool is_racing;

/* Holds up the making of an event while the other thread runs. If that has to wait for this, it goes on after a while. */
static void let_the_rival_in(const char *call) {
    if (strcmp(call, "zeEventCreate") || !is_racing)
        return;
    is_racing = false;
    sem_post(&may_start);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    sem_timedwait(&has_ended, &deadline);
}

static void *rival(void *by_list) {
    sem_wait(&may_start);
    if (by_list)
        launch(in_order, gpu.increment, first);
    else
        CHECK(zeEventHostSignal(first));
    sem_post(&has_ended);
    return NULL;
}

/* One thread records a wait for the event, and another signals it meanwhile. Prints "raced" if they met. */
static void race(bool by_list) {
    ze_command_list_handle_t recorded = regular_list(&gpu, NULL);
    pthread_t thread;
    sem_init(&may_start, 0, 0);
    sem_init(&has_ended, 0, 0);
    watch_calls(let_the_rival_in);
    is_racing = true;
    pthread_create(&thread, NULL, rival, by_list ? &thread : NULL);
    CHECK(zeCommandListAppendWaitOnEvents(recorded, 1, &first));
    puts(is_racing ? "took turns" : "raced");
    is_racing = false;
    sem_post(&may_start);
    pthread_join(thread, NULL);
    await(first);
    CHECK(zeCommandListDestroy(recorded));
}

static void racing_host(void) { race(false); }
static void racing_list(void) { race(true); }

int main(int argc, char **argv) {
    static const struct scene scenes[] = {
        SCENE(metric_query), SCENE(metric_query_first), SCENE(metric_streamer), SCENE(metric_tracer),
        SCENE(signal_swapped_out), SCENE(wait_swapped_out), SCENE(signal_swapped_in), SCENE(wait_swapped_in),
        SCENE(mutable_first), SCENE(swapped_into_an_in_order_list), SCENE(late_lookup),
        SCENE(lookup_after_destruction), SCENE(late_address), SCENE(visitor), SCENE(racing_host),
        SCENE(racing_list), SCENE(untraced_wait), SCENE(late_loader),
        SCENE(address_in_flight), SCENE(address_of_a_gate), SCENE(address_of_a_recorded_event),
        SCENE(address_after_an_early_reset), SCENE(address_before_a_second_signal),
        SCENE(address_before_a_late_wait), SCENE(recorded_and_swapped_in), {}};
    struct scene scene = scene_named(argc == 2 ? argv[1] : "", scenes);
    gpu = gpu_open();
    list = list_on(&gpu, queue_desc(0, 0));
    in_order = immediate_list(&gpu);
    struct event events[] = {plain_event(&gpu), plain_event(&gpu)};
    first = events[0].handle, second = events[1].handle;
    scene.play();
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandListDestroy(in_order));
    event_destroy(events[0]);
    event_destroy(events[1]);
    gpu_close(&gpu);
}
