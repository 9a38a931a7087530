/* Command lists. An append goes to the graph being captured, or else to an immediate list's stream, or else
 * to a regular list's sequence. A refused append changes nothing. */
#pragma once
#include "engine.h"

struct _ze_command_list_handle_t {
    struct object object;
    ze_context_handle_t context;
    ze_device_handle_t device;
    uint32_t ordinal;
    bool in_order, closed, is_mutable;
    bool has_barrier; /* since the last copy that waited for one */
    unsigned undrained; /* how much work it has been given since a command that drains the engine */
    struct stream *stream; /* NULL for a regular list */
    struct sequence recorded;
    ze_graph_handle_t capture;
    uint64_t last_mutable_id;
    uint32_t next_mutable_flags; /* not 0 when the next launch takes last_mutable_id */
};

/* The three parameters that end nearly every append. */
#define EVENT_PARAMETERS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define EVENTS signal, wait_count, waits

/* Whether this list may signal and wait for these events. */
ze_result_t list_check_events(ze_command_list_handle_t, EVENT_PARAMETERS);
/* Takes over the caller's reference to the command. */
ze_result_t list_append(ze_command_list_handle_t, struct command *, EVENT_PARAMETERS);
/* Appends existing commands, with one wait before them all and one signal that spans them. */
ze_result_t list_append_span(ze_command_list_handle_t, const struct sequence *, EVENT_PARAMETERS);
/* Checks that regular lists may run on the stream, and adds their commands to `out`. */
ze_result_t lists_gather(const struct stream *, uint32_t count, ze_command_list_handle_t *,
                         struct sequence *out);

/* The tools API, under names that are not the loader's. */
ze_result_t metric_query_end(ze_command_list_handle_t, void *query, EVENT_PARAMETERS);
ze_result_t metric_streamer_open(ze_context_handle_t, ze_device_handle_t, void *group, void *desc, ze_event_handle_t,
                                 void **out);
ze_result_t metric_tracer_create(ze_context_handle_t, ze_device_handle_t, uint32_t count, void **groups, void *desc,
                                 ze_event_handle_t, void **out);

/* Takes the command if the list is capturing, or joins a capture by waiting for it. */
bool graph_capture(ze_command_list_handle_t, struct command *);
