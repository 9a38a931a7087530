/* What the host may do with an event, and what Intel's driver does besides. */
#include "list.h"

static bool list_is_alive(ze_event_handle_t event) {
    return object_is(LIST, event->list) && event->list->object.id == event->list_id;
}

/* Intel's driver writes to the list here, whether or not it has been freed. */
static void forget_list(ze_event_handle_t event) {
    if (event->list && !list_is_alive(event))
        hazard("freed_list");
    event->list = NULL;
}

ze_result_t zeEventHostSignal(ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    REQUIRE(!event->counter_flags, UNSUPPORTED_FEATURE, "the host cannot signal a counter-based event");
    event->signal->set = true;
    forget_list(event);
    announce_change();
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostReset(ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    REQUIRE(!event->counter_flags, UNSUPPORTED_FEATURE, "the host cannot reset a counter-based event");
    if (event->signal->watched)
        hazard("racing_reset");
    signal_reset(event->signal);
    forget_list(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t await_signal(const struct signal *signal, uint64_t timeout) {
    uint64_t run = signal_latest_run(signal);
    RETURN_WHEN(signal_reached(signal, run), timeout);
}

/* With `spins`, a poll is answered only once the command has ended. */
static ze_result_t await_event(ze_event_handle_t event, uint64_t timeout, bool spins) {
    struct signal *signal = signal_retain(event->signal);
    if (spins)
        STALL_UNTIL(signal_reached(signal, signal_latest_run(signal)));
    ze_result_t result = await_signal(signal, timeout);
    if (result == ZE_RESULT_SUCCESS && event->signal == signal)
        forget_list(event);
    signal_release(signal);
    return result;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout) {
    ENTER;
    LIVE(EVENT, event);
    bool flushes = switches.lunar_lake && event->counter_flags;
    TRY(await_event(event, timeout, false));
    /* The flush that makes results visible goes behind all that has been submitted. */
    if (flushes && !timeout)
        STALL_UNTIL(engines_idle());
    return ZE_RESULT_SUCCESS;
}

static ze_result_t status(ze_event_handle_t event, bool spins) {
    return event->signal->never_ready ? ZE_RESULT_NOT_READY : await_event(event, 0, spins);
}

ze_result_t zeEventQueryStatus(ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    return status(event, event->signal->spins);
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *out) {
    ENTER;
    LIVE(EVENT, event);
    TRY(status(event, event->signal->spins || (event->counter_flags && event->signal->has_timestamps)));
    *out = signal_timestamps(event->signal);
    return ZE_RESULT_SUCCESS;
}
