/* Reads the ZE_TEST_* switches. A value that makes no sense ends the process: a test must not run on defaults
 * that it did not ask for. */
#include "call.h"
#include <stdio.h>

struct switches switches;

static long number(const char *name, long unset, long least, long most) {
    const char *text = getenv(name);
    if (!text)
        return unset;
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most) {
        fprintf(stderr, "test driver: %s=%s: give a whole number from %ld to %ld\n", name, text, least, most);
        _Exit(2);
    }
    return value;
}

__attribute__((constructor)) static void read_switches(void) {
    switches = (struct switches){
        .devices = number("ZE_TEST_DEVICES", 1, 1, 4),
        .tiles = number("ZE_TEST_TILES", 0, 0, 4),
        .ddi_handles = number("ZE_TEST_DDI_HANDLES", 0, 0, 1),
        .experimental_graphs = number("ZE_TEST_EXPERIMENTAL_GRAPHS", 0, 0, 1),
        .no_graph_visits = number("ZE_TEST_NO_GRAPH_VISITS", 0, 0, 1),
        .wrap_ms = number("ZE_TEST_WRAP_MS", 0, 0, 300000),
        .drift_ppm = number("ZE_TEST_DRIFT_PPM", 0, -500000, 500000),
        .min_duration_us = number("ZE_TEST_MIN_DURATION_US", 0, 0, 60000000),
        .junk_timestamps = number("ZE_TEST_JUNK_TIMESTAMPS", 0, 0, INT32_MAX),
        .never_signal = number("ZE_TEST_NEVER_SIGNAL", 0, 0, INT32_MAX),
        .never_ready = number("ZE_TEST_NEVER_READY", 0, 0, INT32_MAX),
        .lost_after = number("ZE_TEST_LOST_AFTER", 0, 0, INT32_MAX),
        .lunar_lake = number("ZE_TEST_LUNAR_LAKE", 0, 0, 1),
        .xe3p = number("ZE_TEST_XE3P", 0, 0, 1),
        .npu = number("ZE_TEST_NPU", 0, 0, 1),
        .virtual_function = number("ZE_TEST_VIRTUAL_FUNCTION", 0, 0, 1),
        .spill_bytes = number("ZE_TEST_SPILL_BYTES", 0, 0, INT32_MAX),
        .built_in = number("ZE_TEST_BUILT_IN", 0, 0, 1),
        .no_threads = number("ZE_TEST_NO_THREADS", 0, 0, 1),
        .log_calls = number("ZE_TEST_LOG_CALLS", 0, 0, 1),
    };
}
