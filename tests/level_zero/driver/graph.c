/* Graph capture and replay, in the core form and in Intel's earlier one. A list that waits for a captured
 * event joins the capture. The order of capture respects every dependency, so a replay runs in that order. */
#include "list.h"
#include <stdio.h>

struct _ze_graph_handle_t {
    struct object object;
    struct sequence captured;
    ze_command_list_handle_t *lists; /* those capturing into it, the first of which began */
    size_t list_count;
    struct callback { zex_mem_graph_free_callback_fn_t function; void *data; } *callbacks;
    size_t callback_count;
};

struct _ze_executable_graph_handle_t {
    struct object object;
    struct sequence commands;
};

static void join(ze_command_list_handle_t list, ze_graph_handle_t graph) {
    graph->lists = reallocarray(graph->lists, graph->list_count + 1, sizeof list);
    graph->lists[graph->list_count++] = list;
    list->capture = graph;
}

static void stop_capturing(ze_graph_handle_t graph) {
    for (; graph->list_count; graph->list_count--)
        if (graph->lists[graph->list_count - 1]->capture == graph)
            graph->lists[graph->list_count - 1]->capture = NULL;
    for (size_t i = 0; i < graph->captured.count; i++)
        if (graph->captured.commands[i]->signal)
            graph->captured.commands[i]->signal->capture = NULL;
}

bool graph_capture(ze_command_list_handle_t list, struct command *command) {
    for (uint32_t i = 0; !list->capture && i < command->wait_count; i++)
        if (command->waits[i]->capture)
            join(list, command->waits[i]->capture);
    if (!list->capture)
        return false;
    /* Each instance has a counter of its own, which the order of a replay satisfies. */
    for (uint32_t i = 0; i < command->wait_count && i < 64; i++)
        if (command->waits[i]->counter_based && command->waits[i]->capture == list->capture)
            command->implied_waits |= 1ull << i;
    if (command->signal)
        command->signal->capture = list->capture;
    sequence_add(&list->capture->captured, command);
    return true;
}

static ze_result_t create(ze_context_handle_t context, ze_graph_handle_t *out) {
    LIVE(CONTEXT, context);
    *out = object_new(GRAPH, sizeof **out);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphCreateExt(ze_context_handle_t context, const void *next, ze_graph_handle_t *out) {
    ENTER;
    return create(context, out);
}

ze_result_t zeGraphCreateExp(ze_context_handle_t context, ze_graph_handle_t *out, void *next) {
    ENTER;
    return create(context, out);
}

static ze_result_t begin(ze_command_list_handle_t list, ze_graph_handle_t graph) {
    LIVE(LIST, list);
    REQUIRE(list->stream && !list->capture, INVALID_ARGUMENT, "not an immediate list, or already capturing");
    if (!graph)
        TRY(create(list->context, &graph));
    REQUIRE(!graph->captured.count && !graph->list_count, INVALID_ARGUMENT, "the graph is not empty");
    join(list, graph);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListBeginGraphCaptureExt(ze_command_list_handle_t list, const void *next) {
    ENTER;
    return begin(list, NULL);
}

ze_result_t zeCommandListBeginCaptureIntoGraphExt(ze_command_list_handle_t list, ze_graph_handle_t graph,
                                                  const void *next) {
    ENTER;
    LIVE(GRAPH, graph);
    return begin(list, graph);
}

/* While a capture is paused, what its lists are given runs at once. */
static ze_result_t set_capturing(ze_graph_handle_t graph, bool capturing) {
    LIVE(GRAPH, graph);
    REQUIRE(graph->list_count, COMMAND_LIST_NOT_CAPTURING, "the graph is not being captured");
    REQUIRE(!graph->lists[0]->capture == capturing, INVALID_ARGUMENT, "the capture is in that state already");
    for (size_t i = 0; i < graph->list_count; i++)
        graph->lists[i]->capture = capturing ? graph : NULL;
    for (size_t i = 0; i < graph->captured.count; i++)
        if (graph->captured.commands[i]->signal)
            graph->captured.commands[i]->signal->capture = capturing ? graph : NULL;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphPauseCaptureExt(ze_graph_handle_t graph) {
    ENTER;
    return set_capturing(graph, false);
}

ze_result_t zeGraphResumeCaptureExt(ze_graph_handle_t graph) {
    ENTER;
    return set_capturing(graph, true);
}

static ze_result_t end(ze_command_list_handle_t list, ze_graph_handle_t *out) {
    LIVE(LIST, list);
    REQUIRE(list->capture && list->capture->lists[0] == list, COMMAND_LIST_NOT_CAPTURING,
            "the list did not begin a capture");
    if (out)
        *out = list->capture;
    stop_capturing(list->capture);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListEndGraphCaptureExt(ze_command_list_handle_t list, const void *next,
                                            ze_graph_handle_t *out) {
    ENTER;
    return end(list, out);
}

ze_result_t zeCommandListEndGraphCaptureExp(ze_command_list_handle_t list, ze_graph_handle_t *out,
                                            void *next) {
    ENTER;
    return end(list, out);
}

/* Intel's driver answers with the values of its earlier extension, even through the core calls. */
static ze_result_t truth(bool holds) { return holds ? 0x7fff0000 : 0x7fff0001; }

ze_result_t zeCommandListIsGraphCaptureEnabledExt(ze_command_list_handle_t list) {
    ENTER;
    LIVE(LIST, list);
    return truth(list->capture);
}

ze_result_t zeGraphIsEmptyExt(ze_graph_handle_t graph) {
    ENTER;
    LIVE(GRAPH, graph);
    return truth(!graph->captured.count);
}

ze_result_t zeCommandListGetGraphExt(ze_command_list_handle_t list, ze_graph_handle_t *out) {
    ENTER;
    LIVE(LIST, list);
    *out = list->capture;
    return *out ? ZE_RESULT_SUCCESS : (ze_result_t)ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING;
}

static ze_result_t instantiate(ze_graph_handle_t graph, ze_executable_graph_handle_t *out) {
    LIVE(GRAPH, graph);
    REQUIRE(!graph->list_count, INVALID_ARGUMENT, "the graph is still being captured");
    *out = object_new(EXECUTABLE_GRAPH, sizeof **out);
    for (size_t i = 0; i < graph->captured.count; i++) {
        struct command *command = graph->captured.commands[i];
        sequence_add(&(*out)->commands, command);
        /* Intel's driver appends the commands only now, and that binds their counter-based events. */
        if (object_is(EVENT, command->event) && command->event->counter_flags && command->signal->counter_based) {
            signal_release(command->event->signal);
            command->event->signal = signal_retain(command->signal);
        }
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphInstantiateExt(ze_graph_handle_t graph, const void *next,
                                  ze_executable_graph_handle_t *out) {
    ENTER;
    return instantiate(graph, out);
}

ze_result_t zeCommandListInstantiateGraphExp(ze_graph_handle_t graph, ze_executable_graph_handle_t *out,
                                             void *next) {
    ENTER;
    return instantiate(graph, out);
}

ze_result_t zeCommandListAppendGraphExt(ze_command_list_handle_t list, ze_executable_graph_handle_t graph,
                                        const void *next, EVENT_PARAMETERS) {
    ENTER;
    LIVE(EXECUTABLE_GRAPH, graph);
    return list_append_span(list, &graph->commands, EVENTS);
}

/* Intel's: shows each command's events to a callback, which may change them, and can append it to another list. */
ze_result_t zeGraphVisitExt(ze_graph_handle_t graph, const struct graph_visit *visit) {
    ENTER;
    LIVE(GRAPH, graph);
    REQUIRE(visit->stype == 0x30032 && !visit->pNext && !visit->after && (visit->list || !visit->appends_again),
            UNSUPPORTED_FEATURE, "only a callback before each command and a target list are implemented");
    for (size_t i = 0; i < graph->captured.count; i++) {
        const struct command *command = graph->captured.commands[i];
        uint32_t wait_count = command->wait_count;
        ze_event_handle_t signal = command->event, *waits = command->wait_events;
        visit->before(command->call, visit->data, &wait_count, &waits, &signal);
        if (visit->appends_again)
            TRY(list_append(visit->list, command_copy(command), EVENTS));
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphDumpContentsExt(ze_graph_handle_t graph, const char *path, const void *next) {
    ENTER;
    LIVE(GRAPH, graph);
    FILE *file = fopen(path, "we");
    REQUIRE(file, INVALID_ARGUMENT, "cannot write the file");
    fputs("digraph {\n", file);
    for (size_t i = 0; i < graph->captured.count; i++)
        fprintf(file, "  %zu [label=%s]\n", i, graph->captured.commands[i]->call);
    fputs("}\n", file);
    fclose(file);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphSetDestructionCallbackExt(ze_graph_handle_t graph,
                                             zex_mem_graph_free_callback_fn_t function, void *data,
                                             const void *next) {
    ENTER;
    LIVE(GRAPH, graph);
    graph->callbacks = reallocarray(graph->callbacks, graph->callback_count + 1, sizeof *graph->callbacks);
    graph->callbacks[graph->callback_count++] = (struct callback){function, data};
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphDestroyExt(ze_graph_handle_t graph) {
    ENTER;
    LIVE(GRAPH, graph);
    /* Intel's driver writes to each event that the graph signals, and then calls back. */
    for (size_t i = 0; i < graph->captured.count; i++)
        if (graph->captured.commands[i]->event && !object_is(EVENT, graph->captured.commands[i]->event))
            hazard("freed_event");
    unlock(); /* callbacks may call the driver */
    for (size_t i = 0; i < graph->callback_count; i++)
        graph->callbacks[i].function(graph->callbacks[i].data);
    lock();
    stop_capturing(graph);
    sequence_clear(&graph->captured);
    free(graph->lists);
    free(graph->callbacks);
    object_destroy(GRAPH, graph);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeExecutableGraphDestroyExt(ze_executable_graph_handle_t graph) {
    ENTER;
    LIVE(EXECUTABLE_GRAPH, graph);
    sequence_clear(&graph->commands);
    object_destroy(EXECUTABLE_GRAPH, graph);
    return ZE_RESULT_SUCCESS;
}
