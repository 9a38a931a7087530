/* The three ways to make a counter-based event. */
#pragma once
#include "gpu.h"

/* `way` is "pool", "intel" or "core". */
static inline struct event counter_event(const struct gpu *gpu, const char *way, bool timestamps) {
    if (!strcmp(way, "pool")) {
        ze_event_pool_counter_based_exp_desc_t desc = {ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC,
                                                       NULL, ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE};
        return event_in_pool(gpu, timestamps ? ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP : 0, &desc);
    }
    struct event event = {0};
    ze_event_counter_based_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC,
        .flags = ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE |
                 (timestamps ? ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP : 0),
        .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    if (!strcmp(way, "core")) {
        CHECK(zeEventCounterBasedCreate(gpu->context, gpu->device, &desc, &event.handle));
        return event;
    }
    __typeof__(zexCounterBasedEventCreate2) *create = extension(gpu, "zexCounterBasedEventCreate2");
    desc.stype = (ze_structure_type_t)ZEX_STRUCTURE_COUNTER_BASED_EVENT_DESC;
    CHECK(create(gpu->context, gpu->device, &desc, &event.handle));
    return event;
}

/* As the v2 adapter of SYCL makes them: for both kinds of list. `flags` may ask for timestamps. */
static inline ze_event_handle_t sycl_event(const struct gpu *gpu, uint32_t flags) {
    ze_event_counter_based_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC,
        .flags = ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE |
                 ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE | flags,
        .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_handle_t event;
    CHECK(zeEventCounterBasedCreate(gpu->context, gpu->device, &desc, &event));
    return event;
}
