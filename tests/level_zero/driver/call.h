/* What every entry point shares: the driver's one lock, refusals, handles, the switches and the log.
 * All of the driver's state is read and written under that lock. */
#pragma once
#include "../ze_newer.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* The ZE_TEST_* variables that README.md lists. Fixed once the library is loaded. */
extern struct switches {
    long devices, tiles, ddi_handles, experimental_graphs, wrap_ms, drift_ppm, min_duration_us;
    long junk_timestamps, never_signal, never_ready, spill_bytes, log_calls, built_in, no_threads;
    long lost_after, lunar_lake, npu, virtual_function, no_graph_visits, xe3p;
} switches;

/* The library's file name, which tells two copies of the driver apart. */
extern const char *driver_name;

void lock(void);
void unlock(void);
/* Wakes every thread that is in await_change. */
void announce_change(void);
/* Gives up the lock until a change. Returns false once the deadline has passed. */
bool await_change(uint64_t deadline);
uint64_t deadline_after(uint64_t timeout_ns);

/* Returns from the entry point when `done` holds or the timeout passes. */
#define RETURN_WHEN(done, timeout_ns)                                                                        \
    for (uint64_t deadline = deadline_after(timeout_ns); !(done);)                                           \
        if (!await_change(deadline) && !(done))                                                              \
            return ZE_RESULT_NOT_READY;                                                                      \
    return ZE_RESULT_SUCCESS

/* Opens an entry point: names the call and holds the lock until it returns. */
#define ENTER __attribute__((cleanup(leave), unused)) int entered = enter(__func__)
int enter(const char *call);
void leave(int *entered);
extern _Thread_local const char *current_call, *last_refusal;
extern uint64_t calls_entered;
/* If set, is told of each call as it starts, with no lock held. */
extern void (*_Atomic call_watcher)(const char *call);

/* Logs that the current call is refused, and returns `result`. */
ze_result_t refuse(ze_result_t result, const char *why);
/* Logs something that a real driver would let pass, with undefined results. */
void misuse(const char *call, const char *why);
/* Logs that a lawful call would go wrong on Intel's driver, in one of the ways that README.md names. */
void hazard(const char *kind);

/* Waits for `done` inside a call that should not wait. Intel's driver gives up after five seconds. */
#define STALL_UNTIL(done)                                                                                    \
    do {                                                                                                     \
        if (!(done))                                                                                         \
            hazard("stall");                                                                                 \
        for (uint64_t deadline = deadline_after(1000000000); !(done) && await_change(deadline);)             \
            ;                                                                                                \
    } while (0)

/* Applies the switches that choose a product. */
void product_describe(ze_device_properties_t *);
/* NULL for a name that is no table's. */
void *npu_table(const char *name);

#define REQUIRE(condition, error, why)                                                                       \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return refuse((ze_result_t)ZE_RESULT_ERROR_##error, why);                                        \
    } while (0)
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        ze_result_t tried = (call);                                                                          \
        if (tried != ZE_RESULT_SUCCESS)                                                                      \
            return tried;                                                                                    \
    } while (0)

enum kind {
    DRIVER, DEVICE, CONTEXT, QUEUE, LIST, FENCE, POOL, EVENT, MODULE, BUILD_LOG, KERNEL, IMAGE, GRAPH,
    EXECUTABLE_GRAPH, KINDS
};

/* The start of every handle. A destroyed handle's address goes to the next object of its kind. */
struct object {
    const void *tables[4]; /* core, tools, sysman, runtime: where a loader looks under ZE_TEST_DDI_HANDLES */
    uint64_t tag;
    struct object *next_free;
    unsigned id; /* from 1 within its kind, never reused */
};
void *object_new(enum kind, size_t size);
void object_destroy(enum kind, void *handle);
bool object_is(enum kind, const void *handle);
void tables_attach(struct object *);
#define LIVE(kind, handle)                                                                                   \
    REQUIRE(object_is(kind, handle), INVALID_NULL_HANDLE, "not a live " #kind " handle")

/* The structure of that type in a pNext chain, or NULL. */
void *chained(const void *next, uint32_t stype);
/* The two-step count protocol: sets *count, and returns how many elements of `out` to fill. */
uint32_t enumerate(uint32_t *count, const void *out, uint32_t available);
/* The same for a block of bytes. */
void copy_out(size_t *size, void *out, const void *bytes, size_t available);
/* Fills a properties structure, and keeps its stype and pNext. */
#define ANSWER(out, ...)                                                                                     \
    (*(out) = (__typeof__(*(out))){.stype = (out)->stype, .pNext = (out)->pNext, __VA_ARGS__})

bool log_is_open(void);
/* Appends one line to the log. `fields` gives JSON members, without braces. */
__attribute__((format(printf, 2, 3))) void log_record(const char *type, const char *fields, ...);
/* `text` as a JSON string, to be freed by the caller. */
char *json_string(const char *text);
