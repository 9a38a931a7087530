/* Every form of copy and fill between addresses. */
#include "list.h"
#include "memory.h"

static struct box box_at(const void *base, size_t offset, size_t row_pitch, size_t slice_pitch) {
    return (struct box){(char *)base + offset, row_pitch, slice_pitch, memory_kind(base)};
}

/* Intel's driver makes such a copy on the CPU, and so after a barrier it first waits for the list. */
static bool waits_for_barrier(ze_command_list_handle_t list, const void *to, const void *from, size_t size) {
    return list->stream && !list->in_order && !list->capture && list->has_barrier && size <= 4 << 20 &&
           !strcmp(memory_kind(from), "system") && !strcmp(memory_kind(to), "device");
}

static ze_result_t append_copy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                               EVENT_PARAMETERS) {
    REQUIRE(to && from, INVALID_NULL_POINTER, "a copy with a null end");
    REQUIRE(memory_holds(to, size) && memory_holds(from, size), INVALID_SIZE,
            "the copy runs past an allocation");
    LIVE(LIST, list);
    if (waits_for_barrier(list, to, from, size)) {
        list->has_barrier = false;
        STALL_UNTIL(stream_synchronise(list->stream, 0) == ZE_RESULT_SUCCESS);
    }
    struct command *command = command_new(COPY);
    command->copy = (__typeof__(command->copy)){box_at(to, 0, 0, 0), box_at(from, 0, 0, 0), size, 1, 1};
    return list_append(list, command, EVENTS);
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t size, EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, to, from, size, EVENTS);
}

ze_result_t zeCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t list, void *to,
                                                        const void *from, size_t size, const void *next,
                                                        EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, to, from, size, EVENTS);
}

ze_result_t zeCommandListAppendMemoryCopyFromContext(ze_command_list_handle_t list, void *to,
                                                     ze_context_handle_t context, const void *from,
                                                     size_t size, EVENT_PARAMETERS) {
    ENTER;
    LIVE(CONTEXT, context);
    return append_copy(list, to, from, size, EVENTS);
}

static struct box region_of(const void *base, const ze_copy_region_t *region, size_t row_pitch,
                            size_t slice_pitch) {
    size_t offset = region->originX + region->originY * row_pitch + region->originZ * slice_pitch;
    return box_at(base, offset, row_pitch, slice_pitch);
}

ze_result_t zeCommandListAppendMemoryCopyRegion(ze_command_list_handle_t list, void *to,
                                                const ze_copy_region_t *to_region, uint32_t to_pitch,
                                                uint32_t to_slice_pitch, const void *from,
                                                const ze_copy_region_t *region, uint32_t pitch,
                                                uint32_t slice_pitch, EVENT_PARAMETERS) {
    ENTER;
    REQUIRE(to_region->width == region->width && to_region->height == region->height &&
                to_region->depth == region->depth,
            INVALID_ARGUMENT, "the regions differ in size");
    struct command *command = command_new(COPY);
    command->copy = (__typeof__(command->copy)){region_of(to, to_region, to_pitch, to_slice_pitch),
                                                region_of(from, region, pitch, slice_pitch), region->width,
                                                region->height, MAX(region->depth, 1)}; /* depth 0 means 2D */
    return list_append(list, command, EVENTS);
}

static ze_result_t append_fill(ze_command_list_handle_t list, void *to, const void *pattern,
                               size_t pattern_size, size_t size, EVENT_PARAMETERS) {
    struct command *command;
    REQUIRE(pattern_size && pattern_size <= sizeof command->fill.pattern &&
                !(pattern_size & (pattern_size - 1)),
            INVALID_SIZE, "the pattern's size is not a power of two up to 128");
    REQUIRE(memory_holds(to, size), INVALID_SIZE, "the fill runs past an allocation");
    command = command_new(FILL);
    command->fill = (__typeof__(command->fill)){box_at(to, 0, 0, 0), size, pattern_size};
    memcpy(command->fill.pattern, pattern, pattern_size);
    return list_append(list, command, EVENTS);
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void *to, const void *pattern,
                                          size_t pattern_size, size_t size, EVENT_PARAMETERS) {
    ENTER;
    return append_fill(list, to, pattern, pattern_size, size, EVENTS);
}

ze_result_t zeCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t list, void *to,
                                                        const void *pattern, size_t pattern_size, size_t size,
                                                        const void *next, EVENT_PARAMETERS) {
    ENTER;
    return append_fill(list, to, pattern, pattern_size, size, EVENTS);
}

ze_result_t zexCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t list, void *to,
                                                         const void *from, size_t size, const void *next,
                                                         uint32_t wait_count, ze_event_handle_t *waits,
                                                         ze_event_handle_t signal) {
    ENTER;
    return append_copy(list, to, from, size, EVENTS);
}

ze_result_t zexCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t list, void *to,
                                                         const void *pattern, size_t pattern_size,
                                                         size_t size, const void *next, EVENT_PARAMETERS) {
    ENTER;
    return append_fill(list, to, pattern, pattern_size, size, EVENTS);
}

/* Hints: the memory is already where it has to be. */

ze_result_t zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t list, const void *pointer,
                                              size_t size) {
    ENTER;
    LIVE(LIST, list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendMemAdvise(ze_command_list_handle_t list, ze_device_handle_t device,
                                         const void *pointer, size_t size, ze_memory_advice_t advice) {
    ENTER;
    LIVE(LIST, list);
    return ZE_RESULT_SUCCESS;
}
