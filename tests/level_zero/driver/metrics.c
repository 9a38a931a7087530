/* The three functions of the tools API that take events. They measure nothing: a query's end only waits and signals,
 * and a streamer or a tracer has data at once. */
#include "list.h"

ze_result_t metric_query_end(ze_command_list_handle_t list, void *query, EVENT_PARAMETERS) {
    ENTER;
    return list_append(list, command_new(SYNCHRONISE), EVENTS);
}

static ze_result_t notify(ze_event_handle_t event, void **out) {
    LIVE(EVENT, event);
    event->signal->set = true;
    announce_change();
    *out = event;
    return ZE_RESULT_SUCCESS;
}

ze_result_t metric_streamer_open(ze_context_handle_t context, ze_device_handle_t device, void *group, void *desc,
                                 ze_event_handle_t event, void **out) {
    ENTER;
    return notify(event, out);
}

ze_result_t metric_tracer_create(ze_context_handle_t context, ze_device_handle_t device, uint32_t count,
                                 void **groups, void *desc, ze_event_handle_t event, void **out) {
    ENTER;
    return notify(event, out);
}
