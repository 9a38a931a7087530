/* ze_launches WAY: launches `increment` in rounds, and prints the growth of memory. It waits after each
 * round, unless NEVER_WAITS is set and the way of launching can do without. */
#include "../../level_zero/programs/counter_event.h"
#include "growth.h"

static struct gpu gpu;
static ze_command_list_handle_t list, regular;
static ze_command_queue_handle_t queue;
static ze_event_handle_t events[LAUNCHES_IN_A_ROUND];

static void end_round(void) {
    if (!getenv("NEVER_WAITS"))
        CHECK(zeCommandListHostSynchronize(list, FOREVER));
}

static void without_events(int launches) {
    for (int i = 0; i < launches; i++)
        launch(list, gpu.increment, NULL);
    end_round();
}

/* As SYCL's adapter v1: an event each, reset once it has been waited for. */
static void with_pool_events(int launches) {
    for (int i = 0; i < launches; i++)
        launch(list, gpu.increment, events[i]);
    CHECK(zeEventHostSynchronize(events[launches - 1], FOREVER));
    for (int i = 0; i < launches; i++)
        CHECK(zeEventHostReset(events[i]));
}

/* As adapter v2: an event that nobody holds any more is used again at once, while its last command is in
 * flight. */
static void with_counter_events(int launches) {
    for (int i = 0; i < launches; i++)
        CHECK(zeCommandListAppendLaunchKernelWithArguments(
            list, gpu.increment, one_group, (ze_group_size_t){VALUES, 1, 1}, (void *[]){&gpu.values}, NULL,
            events[i % 2], 0, NULL));
    end_round();
}

enum { LAUNCHES_IN_A_LIST = 10 };

static void from_a_regular_list(int launches) {
    for (int i = 0; i < launches / LAUNCHES_IN_A_LIST; i++) {
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
        CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    }
}

/* As adapter v2 runs a SYCL graph. */
static void from_an_appended_list(int launches) {
    for (int i = 0; i < launches / LAUNCHES_IN_A_LIST; i++) {
        CHECK(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, events[0], 0, NULL));
        CHECK(zeEventHostSynchronize(events[0], FOREVER));
    }
}

static void make_pool_events(void) {
    ze_event_pool_handle_t pool;
    ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL, ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                 LAUNCHES_IN_A_ROUND};
    CHECK(zeEventPoolCreate(gpu.context, &desc, 0, NULL, &pool));
    for (int i = 0; i < LAUNCHES_IN_A_ROUND; i++) {
        ze_event_desc_t event = {ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, i, ZE_EVENT_SCOPE_FLAG_HOST};
        CHECK(zeEventCreate(pool, &event, &events[i]));
    }
}

static void make_counter_events(bool timestamps) {
    for (int i = 0; i < 2; i++) {
        ze_event_counter_based_desc_t desc = {
            .stype = (ze_structure_type_t)ZEX_STRUCTURE_COUNTER_BASED_EVENT_DESC,
            .flags = ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE |
                     ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE |
                     (timestamps ? ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP : 0),
            .signal = ZE_EVENT_SCOPE_FLAG_HOST};
        __typeof__(zexCounterBasedEventCreate2) *create = extension(&gpu, "zexCounterBasedEventCreate2");
        CHECK(create(gpu.context, gpu.device, &desc, &events[i]));
    }
}

static void make_regular_list(ze_command_list_flags_t flags) {
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .flags = flags};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &regular));
    for (int i = 0; i < LAUNCHES_IN_A_LIST; i++)
        launch(regular, gpu.increment, NULL);
    CHECK(zeCommandListClose(regular));
}

int main(int argc, char **argv) {
    const char *way = argv[argc - 1];
    gpu = gpu_open();
    list = immediate_list(&gpu);
    if (!strcmp(way, "no_event")) {
        measure_growth(without_events);
    } else if (!strcmp(way, "pool_events")) {
        make_pool_events();
        measure_growth(with_pool_events);
    } else if (!strcmp(way, "counter_events") || !strcmp(way, "counter_timestamps")) {
        make_counter_events(!strcmp(way, "counter_timestamps"));
        measure_growth(with_counter_events);
    } else if (!strcmp(way, "regular_list")) {
        queue = new_queue(&gpu);
        make_regular_list(0);
        measure_growth(from_a_regular_list);
    } else if (!strcmp(way, "appended_list")) {
        make_counter_events(false);
        make_regular_list(ZE_COMMAND_LIST_FLAG_IN_ORDER);
        measure_growth(from_an_appended_list);
    } else {
        return 2;
    }
}
