/* Making lists, the rules for appending to them, and running regular lists from an immediate one. */
#include "list.h"

static ze_command_list_handle_t list_new(ze_context_handle_t context, ze_device_handle_t device,
                                         uint32_t ordinal) {
    ze_command_list_handle_t list = object_new(LIST, sizeof *list);
    list->context = context;
    list->device = device;
    list->ordinal = ordinal;
    return list;
}

ze_result_t zeCommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_list_desc_t *desc, ze_command_list_handle_t *out) {
    ENTER;
    LIVE(CONTEXT, context);
    LIVE(DEVICE, device);
    REQUIRE(engines_in_group(desc->commandQueueGroupOrdinal), INVALID_ARGUMENT,
            "the device has no such group");
    *out = list_new(context, device, desc->commandQueueGroupOrdinal);
    (*out)->in_order = desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER;
    (*out)->is_mutable = chained(desc->pNext, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *desc, ze_command_list_handle_t *out) {
    ENTER;
    LIVE(CONTEXT, context);
    struct stream *stream;
    TRY(stream_open(device, desc, &stream));
    *out = list_new(context, device, desc->ordinal);
    (*out)->in_order = desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
    (*out)->stream = stream;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list) {
    ENTER;
    LIVE(LIST, list);
    if (list->stream) {
        stream_synchronise(list->stream, UINT64_MAX);
        stream_close(list->stream);
    }
    sequence_clear(&list->recorded);
    list->capture = NULL;
    object_destroy(LIST, list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListClose(ze_command_list_handle_t list) {
    ENTER;
    LIVE(LIST, list);
    list->closed = !list->stream;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t list) {
    ENTER;
    LIVE(LIST, list);
    sequence_clear(&list->recorded);
    list->closed = false;
    list->undrained = 0;
    list->next_mutable_flags = 0;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t list, uint64_t timeout) {
    ENTER;
    LIVE(LIST, list);
    REQUIRE(list->stream, INVALID_ARGUMENT, "not an immediate list");
    REQUIRE(!list->capture, UNSUPPORTED_FEATURE, "the list is capturing a graph");
    return stream_synchronise(list->stream, timeout);
}

#define GETTER(name, type, value)                                                                            \
    ze_result_t name(ze_command_list_handle_t list, type *out) {                                             \
        ENTER;                                                                                               \
        LIVE(LIST, list);                                                                                    \
        *out = value;                                                                                        \
        return ZE_RESULT_SUCCESS;                                                                            \
    }
GETTER(zeCommandListGetDeviceHandle, ze_device_handle_t, list->device)
GETTER(zeCommandListGetContextHandle, ze_context_handle_t, list->context)
GETTER(zeCommandListGetOrdinal, uint32_t, list->ordinal)
GETTER(zeCommandListIsImmediate, ze_bool_t, list->stream != NULL)

ze_result_t zeCommandListImmediateGetIndex(ze_command_list_handle_t list, uint32_t *index) {
    ENTER;
    LIVE(LIST, list);
    REQUIRE(list->stream, INVALID_ARGUMENT, "not an immediate list");
    *index = list->stream->index;
    return ZE_RESULT_SUCCESS;
}

ze_result_t list_check_events(ze_command_list_handle_t list, EVENT_PARAMETERS) {
    LIVE(LIST, list);
    REQUIRE(waits || !wait_count, INVALID_SIZE, "a count of wait events, but no events");
    for (uint32_t i = 0; i < wait_count; i++) {
        LIVE(EVENT, waits[i]);
        REQUIRE(!waits[i]->unbound, INVALID_ARGUMENT, "a wait for an unused counter-based event");
    }
    if (!signal)
        return ZE_RESULT_SUCCESS;
    LIVE(EVENT, signal);
    if (signal->context != list->context)
        misuse(current_call, "the signal event belongs to another context");
    if (signal->device && signal->device != list->device && signal->signal->has_timestamps)
        misuse(current_call, "the signal event has another device's clock");
    if (!signal->counter_flags)
        return ZE_RESULT_SUCCESS;
    REQUIRE(list->in_order, INVALID_ARGUMENT, "an out-of-order list cannot signal a counter-based event");
    uint32_t use =
        list->stream ? ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE : ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;
    REQUIRE(signal->counter_flags & use, INVALID_ARGUMENT, "the event was made for the other kind of list");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t check_append(ze_command_list_handle_t list, const struct command *command,
                                EVENT_PARAMETERS) {
    TRY(list_check_events(list, EVENTS));
    if (list->closed)
        misuse(current_call, "the list is closed");
    if (list->ordinal) {
        REQUIRE(command->action != LAUNCH, INVALID_ARGUMENT, "a copy engine cannot run a kernel");
        REQUIRE(command->action != QUERY_TIMESTAMPS, UNSUPPORTED_FEATURE,
                "a copy engine cannot query timestamps");
        REQUIRE(command->action != FILL || command->fill.pattern_size == 1, INVALID_SIZE,
                "a copy engine fills with single bytes");
    }
    return ZE_RESULT_SUCCESS;
}

static void place(ze_command_list_handle_t list, struct command *command) {
    if (!list->stream)
        sequence_add(&list->recorded, command);
    else if (!graph_capture(list, command))
        stream_submit(list->stream, command);
}

/* Where Intel's driver can, it counts an in-order immediate list's signals in place of writing them. */
static void note_signal(ze_command_list_handle_t list, struct command *command, ze_event_handle_t event) {
    bool runs_now = list->stream && !list->capture;
    event->stays_plain |= !runs_now || !list->in_order;
    bool counted = event->counter_flags || !event->stays_plain;
    command->signal->spins = counted && command->signal->has_timestamps && command_is_work(command);
    command->chains =
        !switches.xe3p && list->in_order && !runs_now && !list->ordinal && !counted && command_is_work(command);
    if (runs_now) {
        event->list = list;
        event->list_id = list->object.id;
    }
}

static void place_new(ze_command_list_handle_t list, struct command *command, EVENT_PARAMETERS) {
    command->list = list->object.id;
    command_set_waits(command, wait_count, waits); /* before the bind: a command may wait for its own event */
    command->event = signal;
    command->signal = signal ? event_bind(signal) : NULL;
    if (signal)
        note_signal(list, command, signal);
    command->alongside = list->undrained;
    bool drains = list->in_order || list->ordinal || product_drains(command);
    list->undrained = drains ? 0 : list->undrained + command_is_work(command);
    if (command->action == LAUNCH && list->next_mutable_flags) {
        command->mutable_id = list->last_mutable_id;
        command->mutable_flags = list->next_mutable_flags;
        list->next_mutable_flags = 0;
    }
    place(list, command);
    command_release(command);
}

static ze_result_t finish_append(ze_command_list_handle_t list) {
    bool blocks = list->stream && list->stream->synchronous;
    return blocks ? stream_synchronise(list->stream, UINT64_MAX) : ZE_RESULT_SUCCESS;
}

ze_result_t list_append(ze_command_list_handle_t list, struct command *command, EVENT_PARAMETERS) {
    ze_result_t result = check_append(list, command, EVENTS);
    if (result != ZE_RESULT_SUCCESS) {
        command_release(command);
        return result;
    }
    if (command->action == QUERY_TIMESTAMPS && list->stream && !list->capture)
        hazard("kept_memory");
    place_new(list, command, EVENTS);
    return finish_append(list);
}

ze_result_t list_append_span(ze_command_list_handle_t list, const struct sequence *inner, EVENT_PARAMETERS) {
    LIVE(LIST, list);
    for (size_t i = 0; i < inner->count; i++)
        TRY(check_append(list, inner->commands[i], NULL, 0, NULL));
    TRY(check_append(list, &(struct command){SPAN_END}, EVENTS));
    place_new(list, command_new(SPAN_BEGIN), NULL, wait_count, waits);
    for (size_t i = 0; i < inner->count; i++)
        place(list, inner->commands[i]);
    place_new(list, command_new(SPAN_END), signal, 0, NULL);
    return finish_append(list);
}

ze_result_t lists_gather(const struct stream *stream, uint32_t count, ze_command_list_handle_t *lists,
                         struct sequence *out) {
    REQUIRE(count, INVALID_SIZE, "no lists to run");
    for (uint32_t i = 0; i < count; i++) {
        LIVE(LIST, lists[i]);
        REQUIRE(lists[i]->closed, INVALID_ARGUMENT, "not a closed regular list");
        REQUIRE(!lists[i]->ordinal == !stream->ordinal, INVALID_COMMAND_LIST_TYPE,
                "the list is for another kind of engine");
    }
    for (uint32_t i = 0; i < count; i++)
        for (size_t j = 0; j < lists[i]->recorded.count; j++)
            sequence_add(out, lists[i]->recorded.commands[j]);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t append_lists(ze_command_list_handle_t list, uint32_t count,
                                ze_command_list_handle_t *lists, EVENT_PARAMETERS) {
    LIVE(LIST, list);
    REQUIRE(list->stream, INVALID_ARGUMENT, "not an immediate list");
    struct sequence gathered = {0};
    TRY(lists_gather(list->stream, count, lists, &gathered));
    ze_graph_handle_t capture = list->capture; /* Intel's driver does not capture this call */
    list->capture = NULL;
    ze_result_t result = list_append_span(list, &gathered, EVENTS);
    list->capture = capture ?: list->capture;
    sequence_clear(&gathered);
    return result;
}

ze_result_t zeCommandListImmediateAppendCommandListsExp(ze_command_list_handle_t list, uint32_t count,
                                                        ze_command_list_handle_t *lists, EVENT_PARAMETERS) {
    ENTER;
    return append_lists(list, count, lists, EVENTS);
}

ze_result_t zeCommandListImmediateAppendCommandListsWithParameters(ze_command_list_handle_t list,
                                                                   uint32_t count,
                                                                   ze_command_list_handle_t *lists,
                                                                   const void *next, EVENT_PARAMETERS) {
    ENTER;
    return append_lists(list, count, lists, EVENTS);
}
