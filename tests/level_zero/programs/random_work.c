/* random_work SEED STEPS THREADS: each thread takes random, lawful steps with immediate lists, regular lists, a
 * graph, and events of every kind, for which other lists wait. It checks that an event is signalled only after its
 * launch. It prints the timestamps of each launch of `decrement`, and of no other.
 *
 * WAITS_BEFORE_RERUNS   if set, it never submits a regular list that is still running
 * NEVER_POLLS           if set, it waits for an event before it asks about it */
#include "counter_event.h"
#include <pthread.h>
#include <sched.h>

enum { IN_ORDER_LISTS = 2, LISTS = 3, SLOTS = 8, BATCHES = 3, COPY_BYTES = 1 << 16 };
enum kind { PLAIN, TIMESTAMPS, COUNTER, COUNTER_TIMESTAMPS, KINDS };

/* An event, and values that only its launches touch. */
struct slot {
    enum kind kind;
    struct event event;
    int *values, expected, list;
    bool busy, was_waited_for;
    /* Its command waits for this one's event, which must stay as it is until then. */
    struct slot *after;
};

/* A regular list. With `resets` it resets its own event, and may run again before it has been waited for. */
struct batch {
    ze_command_list_handle_t list;
    ze_fence_handle_t fence;
    struct slot slot;
    bool resets, fenced;
};

static struct gpu shared;
static int steps;
static _Thread_local struct gpu gpu;
static _Thread_local unsigned seed;
static _Thread_local ze_kernel_handle_t decrement;
static _Thread_local ze_command_list_handle_t lists[LISTS];
static _Thread_local ze_command_queue_handle_t queue;
static _Thread_local struct slot slots[SLOTS];
static _Thread_local char *scratch;

static int below(int limit) { return rand_r(&seed) % limit; }
static bool has_timestamps(const struct slot *slot) { return slot->kind & 1; }
static bool counts(const struct slot *slot) { return slot->kind >= COUNTER; }

static void open_list(int which) {
    ze_command_queue_desc_t desc = queue_desc(0, which < IN_ORDER_LISTS ? ZE_COMMAND_QUEUE_FLAG_IN_ORDER : 0);
    ze_command_queue_group_properties_t group = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    CHECK(zeDeviceGetCommandQueueGroupProperties(gpu.device, &(uint32_t){1}, &group));
    desc.index = below(2) % group.numQueues;
    lists[which] = list_on(&gpu, desc);
}

static void open_slot(struct slot *slot, enum kind kind) {
    *slot = (struct slot){kind, .values = host_memory(&gpu, BYTES)};
    slot->event = counts(slot) ? counter_event(&gpu, below(2) ? "pool" : "intel", has_timestamps(slot))
                  : has_timestamps(slot) ? timestamp_event(&gpu)
                                         : plain_event(&gpu);
}

static void close_slot(struct slot *slot) {
    event_destroy(slot->event);
    CHECK(zeMemFree(gpu.context, slot->values));
}

static void launch_on(ze_command_list_handle_t list, struct slot *slot, bool to_print) {
    ze_kernel_handle_t kernel = to_print ? decrement : gpu.twice;
    if (slot && !to_print)
        kernel = gpu.increment;
    if (slot)
        CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof slot->values, &slot->values));
    ze_event_handle_t *after = slot && slot->after ? &slot->after->event.handle : NULL;
    CHECK(zeCommandListAppendLaunchKernel(list, kernel, &one_group, slot ? slot->event.handle : NULL, !!after, after));
}

/* Nothing reads what these write. */
static void move_data(struct slot *slot) {
    ze_event_handle_t event = slot->event.handle, *after = slot->after ? &slot->after->event.handle : NULL;
    ze_command_list_handle_t list = lists[slot->list];
    size_t bytes = below(2) ? 64 : COPY_BYTES;
    if (below(2))
        CHECK(zeCommandListAppendMemoryCopy(list, scratch, scratch + COPY_BYTES, bytes, event, !!after, after));
    else
        CHECK(zeCommandListAppendMemoryFill(list, scratch, &(int){1}, sizeof(int), bytes, event, !!after, after));
}

static void await_slot(struct slot *slot) {
    if (!slot->busy)
        return;
    for (struct slot *waiter = slots; waiter < slots + SLOTS; waiter++)
        if (waiter->after == slot)
            await_slot(waiter);
    if (below(2) || getenv("NEVER_POLLS"))
        CHECK(zeEventHostSynchronize(slot->event.handle, FOREVER));
    while (zeEventQueryStatus(slot->event.handle) == ZE_RESULT_NOT_READY)
        sched_yield();
    EXPECT(abs(slot->values[0]) == slot->expected);
    if (has_timestamps(slot))
        print_event(slot->event.handle);
    slot->busy = false;
    slot->after = NULL;
    if (!counts(slot))
        CHECK(zeEventHostReset(slot->event.handle));
}

static void step_slot(struct slot *slot) {
    bool reuse_in_flight = slot->busy && slot->kind == COUNTER && below(2);
    if (!reuse_in_flight) {
        await_slot(slot);
        if (!below(4)) {
            close_slot(slot);
            open_slot(slot, below(KINDS));
        }
        /* A plain event that a list has waited for may get no proxy, and so no time on an out-of-order list. */
        bool needs_order = counts(slot) || (slot->kind == PLAIN && slot->was_waited_for);
        slot->list = below(needs_order ? IN_ORDER_LISTS : LISTS);
        struct slot *other = &slots[below(SLOTS)];
        slot->after = other->busy && below(2) ? other : NULL;
        other->was_waited_for |= slot->after != NULL;
    }
    slot->busy = true;
    if (!has_timestamps(slot) && !below(4))
        return move_data(slot);
    launch_on(lists[slot->list], slot, has_timestamps(slot));
    slot->expected++;
}

static void record(struct batch *batch) {
    batch->resets = below(2);
    open_slot(&batch->slot, below(2) ? TIMESTAMPS : PLAIN);
    for (int i = below(3); i > 0; i--)
        launch_on(batch->list, NULL, false);
    launch_on(batch->list, &batch->slot, has_timestamps(&batch->slot) && !batch->resets);
    CHECK(zeCommandListAppendBarrier(batch->list, NO_EVENTS));
    if (batch->resets)
        CHECK(zeCommandListAppendEventReset(batch->list, batch->slot.event.handle));
    CHECK(zeCommandListClose(batch->list));
}

static void await_batch(struct batch *batch) {
    if (batch->fenced) {
        CHECK(zeFenceHostSynchronize(batch->fence, FOREVER));
        CHECK(zeFenceReset(batch->fence));
    } else {
        CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    }
    batch->fenced = false;
    await_slot(&batch->slot);
    EXPECT(abs(batch->slot.values[0]) == batch->slot.expected);
}

static bool may_rerun(const struct batch *batch) { return batch->resets && !getenv("WAITS_BEFORE_RERUNS"); }

static void step_batch(struct batch *batch) {
    if (!below(6)) {
        await_batch(batch);
        CHECK(zeCommandListReset(batch->list));
        close_slot(&batch->slot);
        record(batch);
    } else if (batch->fenced || !may_rerun(batch) || !below(4)) {
        await_batch(batch);
    }
    int times = may_rerun(batch) ? 1 + below(2) : 1;
    ze_command_list_handle_t again[] = {batch->list, batch->list};
    batch->fenced = !below(3);
    CHECK(zeCommandQueueExecuteCommandLists(queue, times, again, batch->fenced ? batch->fence : NULL));
    batch->slot.busy = !batch->resets;
    batch->slot.expected += times;
}

static _Thread_local ze_graph_handle_t graph;
static _Thread_local ze_executable_graph_handle_t instance;
/* The in-order list that was last given the graph. */
static _Thread_local int graph_list;

static void capture(void) {
    ze_command_list_handle_t list = lists[below(IN_ORDER_LISTS)];
    CHECK(zeGraphCreateExt(gpu.context, NULL, &graph));
    CHECK(zeCommandListBeginCaptureIntoGraphExt(list, graph, NULL));
    for (int i = 1 + below(4); i > 0; i--)
        launch_on(list, NULL, false);
    CHECK(zeCommandListEndGraphCaptureExt(list, NULL, &graph));
    CHECK(zeGraphInstantiateExt(graph, NULL, &instance));
}

static void destroy_graph(void) {
    CHECK(zeCommandListHostSynchronize(lists[graph_list], FOREVER));
    CHECK(zeExecutableGraphDestroyExt(instance));
    CHECK(zeGraphDestroyExt(graph));
}

static void step_graph(void) {
    if (!below(5)) {
        destroy_graph();
        capture();
    } else if (!below(3)) {
        CHECK(zeCommandListHostSynchronize(lists[graph_list], FOREVER));
        graph_list = below(IN_ORDER_LISTS);
    }
    CHECK(zeCommandListAppendGraphExt(lists[graph_list], instance, NULL, NO_EVENTS));
}

static void close_list(int which) {
    drain(&gpu, lists[which]);
    CHECK(zeCommandListDestroy(lists[which]));
}

static void *work(void *first_seed) {
    seed = (uintptr_t)first_seed;
    gpu = gpu_on(shared.driver, shared.device, shared.context);
    decrement = kernel_named(&gpu, "decrement");
    queue = new_queue(&gpu);
    scratch = host_memory(&gpu, 2 * COPY_BYTES);
    struct batch batches[BATCHES] = {0};
    for (int i = 0; i < LISTS; i++)
        open_list(i);
    for (int i = 0; i < SLOTS; i++)
        open_slot(&slots[i], below(KINDS));
    for (struct batch *batch = batches; batch < batches + BATCHES; batch++) {
        batch->list = regular_list(&gpu, NULL);
        CHECK(zeFenceCreate(queue, &(ze_fence_desc_t){ZE_STRUCTURE_TYPE_FENCE_DESC}, &batch->fence));
        record(batch);
    }
    capture();

    for (int step = 0; step < steps; step++) {
        int choice = below(22), list = below(LISTS);
        if (choice < 9) {
            step_slot(&slots[below(SLOTS)]);
        } else if (choice < 14) {
            step_batch(&batches[below(BATCHES)]);
        } else if (choice < 19) {
            launch_on(lists[list], NULL, false);
        } else if (choice < 21) {
            step_graph();
        } else {
            /* Intel's driver would write to the freed list in a later wait for one of its events. */
            for (int i = 0; i < SLOTS; i++)
                if (slots[i].list == list)
                    await_slot(&slots[i]);
            close_list(list);
            open_list(list);
        }
    }

    destroy_graph();
    for (struct batch *batch = batches; batch < batches + BATCHES; batch++) {
        await_batch(batch);
        CHECK(zeCommandListDestroy(batch->list));
        CHECK(zeFenceDestroy(batch->fence));
        close_slot(&batch->slot);
    }
    for (int i = 0; i < SLOTS; i++) {
        await_slot(&slots[i]);
        close_slot(&slots[i]);
    }
    for (int i = 0; i < LISTS; i++)
        close_list(i);
    CHECK(zeCommandQueueDestroy(queue));
    CHECK(zeKernelDestroy(decrement));
    CHECK(zeMemFree(gpu.context, scratch));
    gpu_release(&gpu);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 64;
    steps = atoi(argv[2]);
    int count = atoi(argv[3]);
    shared = gpu_open();
    pthread_t threads[count];
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)(atol(argv[1]) * count + i));
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    gpu_close(&shared);
}
