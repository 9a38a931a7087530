/* Appends that order work, or that read and write events and clocks. */
#include "list.h"
#include "memory.h"

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, EVENT_PARAMETERS) {
    ENTER;
    LIVE(LIST, list);
    list->has_barrier = true;
    struct command *command = command_new(SYNCHRONISE);
    command->is_barrier = true;
    return list_append(list, command, EVENTS);
}

ze_result_t zeCommandListAppendMemoryRangesBarrier(ze_command_list_handle_t list, uint32_t count,
                                                   const size_t *sizes, const void **ranges,
                                                   EVENT_PARAMETERS) {
    ENTER;
    return list_append(list, command_new(SYNCHRONISE), EVENTS);
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t list, ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    return list_append(list, command_new(SYNCHRONISE), event, 0, NULL);
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t list, uint32_t count,
                                            ze_event_handle_t *events) {
    ENTER;
    return list_append(list, command_new(SYNCHRONISE), NULL, count, events);
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t list, ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    REQUIRE(!event->counter_flags, INVALID_ARGUMENT, "a list cannot reset a counter-based event");
    struct command *command = command_new(RESET_EVENT);
    event->stays_plain = true;
    command->reset = signal_retain(event->signal);
    return list_append(list, command, NULL, 0, NULL);
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t list, uint64_t *to,
                                                    EVENT_PARAMETERS) {
    ENTER;
    struct command *command = command_new(WRITE_TIMESTAMP);
    command->timestamp = to;
    return list_append(list, command, EVENTS);
}

/* Copies whatever the events hold when it runs. As on Intel's driver, it reads the offsets only then, and
 * waits for those of the events that are counter-based. */
ze_result_t zeCommandListAppendQueryKernelTimestamps(ze_command_list_handle_t list, uint32_t count,
                                                     ze_event_handle_t *events, void *to,
                                                     const size_t *offsets, EVENT_PARAMETERS) {
    ENTER;
    const size_t size = sizeof(ze_kernel_timestamp_result_t);
    for (uint32_t i = 0; i < count; i++) {
        LIVE(EVENT, events[i]);
        REQUIRE(!events[i]->unbound, INVALID_ARGUMENT, "a query of an unused counter-based event");
        REQUIRE(memory_holds(to, (offsets ? offsets[i] : i * size) + size), INVALID_SIZE,
                "the results run past an allocation");
    }
    struct command *command = command_new(QUERY_TIMESTAMPS);
    command->queries.count = count;
    command->queries.to = to;
    command->queries.offsets = offsets;
    command->queries.signals = calloc(count, sizeof *command->queries.signals);
    ze_event_handle_t *awaited = calloc(wait_count + count, sizeof *awaited);
    uint32_t awaited_count = 0;
    for (uint32_t i = 0; waits && i < wait_count; i++)
        awaited[awaited_count++] = waits[i];
    for (uint32_t i = 0; i < count; i++) {
        command->queries.signals[i] = signal_retain(events[i]->signal);
        if (events[i]->counter_flags)
            awaited[awaited_count++] = events[i];
    }
    ze_result_t result = list_append(list, command, signal, awaited_count, awaited);
    free(awaited);
    return result;
}

ze_result_t zeCommandListAppendHostFunction(ze_command_list_handle_t list,
                                            ze_host_function_callback_t function, void *data,
                                            const void *next, EVENT_PARAMETERS) {
    ENTER;
    struct command *command = command_new(HOST_FUNCTION);
    command->host.function = function;
    command->host.data = data;
    return list_append(list, command, EVENTS);
}
