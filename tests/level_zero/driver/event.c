/* Event pools, the ways to make a counter-based event, and the ends of their lives. */
#include "event.h"

struct _ze_event_pool_handle_t {
    struct object object;
    ze_context_handle_t context;
    ze_device_handle_t device;
    ze_event_pool_flags_t flags;
    uint32_t counter_flags, capacity, alive;
    bool *taken;
};

struct signal *signal_new(bool counter_based, bool has_timestamps) {
    struct signal *signal = malloc(sizeof *signal);
    *signal = (struct signal){1, counter_based, has_timestamps};
    signal_reset(signal);
    return signal;
}

struct signal *signal_retain(struct signal *signal) {
    signal->references++;
    return signal;
}

void signal_release(struct signal *signal) {
    if (signal && --signal->references == 0)
        free(signal);
}

void signal_reset(struct signal *signal) {
    signal->set = signal->never_ready = signal->spins = false;
    signal->timestamps = (ze_kernel_timestamp_result_t){{1, 1}, {1, 1}}; /* a reset wipes them */
}

uint64_t signal_latest_run(const struct signal *signal) { return MAX(signal->submitted, 1); }

bool signal_reached(const struct signal *signal, uint64_t run) {
    return signal->counter_based ? signal->finished >= run : signal->set;
}

ze_kernel_timestamp_result_t signal_timestamps(const struct signal *signal) {
    static const ze_kernel_timestamp_result_t junk = {{0x2badf00d, 0x7badf00d}, {2, 0}};
    return signal->has_timestamps ? signal->timestamps : junk;
}

struct signal *event_bind(ze_event_handle_t event) {
    if (event->counter_flags) {
        struct signal *earlier = event->signal;
        event->signal = signal_new(true, earlier->has_timestamps);
        event->signal->scope = earlier->scope;
        event->unbound = false;
        signal_release(earlier);
    }
    return signal_retain(event->signal);
}

/* Counter-based events are for immediate lists unless their flags say otherwise. */
static uint32_t with_default_use(uint32_t flags) {
    return flags & ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE ? flags
                                                             : flags | ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE;
}

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t count,
                              ze_device_handle_t *devices, ze_event_pool_handle_t *out) {
    ENTER;
    LIVE(CONTEXT, context);
    for (uint32_t i = 0; i < count; i++)
        LIVE(DEVICE, devices[i]);
    REQUIRE(desc->count, INVALID_SIZE, "a pool of no events");
    if (desc->flags & ZE_EVENT_POOL_FLAG_IPC && desc->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP)
        misuse(current_call, "an IPC pool with timestamps");
    ze_event_pool_counter_based_exp_desc_t *counter =
        chained(desc->pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
    ze_event_pool_handle_t pool = *out = object_new(POOL, sizeof *pool);
    pool->context = context;
    pool->device = count == 1 ? devices[0] : NULL;
    pool->flags = desc->flags;
    pool->counter_flags = counter ? with_default_use(counter->flags) : 0;
    pool->capacity = desc->count;
    pool->taken = calloc(desc->count, sizeof *pool->taken);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool) {
    ENTER;
    LIVE(POOL, pool);
    REQUIRE(!pool->alive, HANDLE_OBJECT_IN_USE, "the pool still has events");
    if (!object_is(CONTEXT, pool->context))
        misuse(current_call, "the pool outlived its context");
    free(pool->taken);
    object_destroy(POOL, pool);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolGetContextHandle(ze_event_pool_handle_t pool, ze_context_handle_t *context) {
    ENTER;
    LIVE(POOL, pool);
    *context = pool->context;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolGetFlags(ze_event_pool_handle_t pool, ze_event_pool_flags_t *flags) {
    ENTER;
    LIVE(POOL, pool);
    *flags = pool->flags;
    return ZE_RESULT_SUCCESS;
}

static ze_event_handle_t event_new(ze_context_handle_t context, uint32_t counter_flags, bool has_timestamps) {
    ze_event_handle_t event = object_new(EVENT, sizeof *event);
    event->context = context;
    event->counter_flags = counter_flags;
    event->unbound = counter_flags;
    event->signal = signal_new(counter_flags, has_timestamps);
    event->signal->submitted = event->signal->finished = 1; /* a counter-based event starts signalled */
    return event;
}

ze_result_t zeEventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *desc, ze_event_handle_t *out) {
    ENTER;
    LIVE(POOL, pool);
    REQUIRE(desc->index < pool->capacity, INVALID_ARGUMENT, "the index is outside the pool");
    if (pool->taken[desc->index])
        misuse(current_call, "two live events share a slot of the pool");
    *out = event_new(pool->context, pool->counter_flags,
                     pool->flags &
                         (ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP));
    (*out)->signal->scope = desc->signal;
    (*out)->stays_plain = switches.lunar_lake || pool->flags & ZE_EVENT_POOL_FLAG_IPC;
    (*out)->pool = pool;
    (*out)->device = pool->device;
    (*out)->index = desc->index;
    pool->taken[desc->index] = true;
    pool->alive++;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_counter_based(ze_context_handle_t context, ze_device_handle_t device,
                                        const ze_event_counter_based_desc_t *desc, ze_event_handle_t *out) {
    LIVE(CONTEXT, context);
    LIVE(DEVICE, device);
    uint32_t both = ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP | ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP;
    uint32_t timestamps = desc->flags & both;
    REQUIRE(timestamps != both, INVALID_ARGUMENT, "the two timestamp flags exclude each other");
    REQUIRE(!(timestamps && desc->flags & ZE_EVENT_COUNTER_BASED_FLAG_IPC), INVALID_ARGUMENT,
            "an IPC event cannot have timestamps");
    REQUIRE(!desc->pNext, UNSUPPORTED_FEATURE, "external counters are not implemented");
    *out = event_new(context, with_default_use(desc->flags), timestamps);
    (*out)->signal->scope = desc->signal;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventCounterBasedCreate(ze_context_handle_t context, ze_device_handle_t device,
                                      const ze_event_counter_based_desc_t *desc, ze_event_handle_t *out) {
    ENTER;
    return create_counter_based(context, device, desc, out);
}

ze_result_t zexCounterBasedEventCreate2(ze_context_handle_t context, ze_device_handle_t device,
                                        const ze_event_counter_based_desc_t *desc, ze_event_handle_t *out) {
    ENTER;
    return create_counter_based(context, device, desc, out);
}

ze_result_t zexCounterBasedEventCreate(ze_context_handle_t context, ze_device_handle_t device,
                                       uint64_t *device_counter, uint64_t *host_counter, uint64_t value,
                                       const ze_event_desc_t *desc, ze_event_handle_t *out) {
    ENTER;
    REQUIRE(!device_counter, UNSUPPORTED_FEATURE, "external counters are not implemented");
    uint32_t any_list = ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;
    return create_counter_based(
        context, device, &(ze_event_counter_based_desc_t){.flags = any_list, .signal = desc->signal}, out);
}

ze_result_t zeEventDestroy(ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    if (event->pool) {
        event->pool->taken[event->index] = false;
        event->pool->alive--;
    }
    event->signal->orphaned = !event->counter_flags;
    signal_release(event->signal);
    object_destroy(EVENT, event);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventGetEventPool(ze_event_handle_t event, ze_event_pool_handle_t *pool) {
    ENTER;
    LIVE(EVENT, event);
    *pool = event->pool;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventGetCounterBasedFlags(ze_event_handle_t event, uint32_t *flags) {
    ENTER;
    LIVE(EVENT, event);
    *flags = event->counter_flags;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zexEventGetDeviceAddress(ze_event_handle_t event, uint64_t *value, uint64_t *address) {
    ENTER;
    LIVE(EVENT, event);
    REQUIRE(event->counter_flags || !event->signal->has_timestamps, INVALID_ARGUMENT,
            "a pool event with timestamps has no address");
    *value = 1;
    *address = (uintptr_t)&event->signal->set;
    return ZE_RESULT_SUCCESS;
}
