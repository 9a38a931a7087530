/* Commands: what an append leaves behind. One command may be in a list, in graphs and in flight at once. */
#pragma once
#include "event.h"
#include "kernel.h"

/* A box of bytes in memory or in an image. */
struct box {
    char *start;
    size_t row_pitch, slice_pitch;
    const char *memory; /* as memory_kind gives it, or "image" */
};

struct command {
    enum action {
        LAUNCH, COPY, FILL, WRITE_TIMESTAMP, QUERY_TIMESTAMPS, RESET_EVENT, HOST_FUNCTION,
        SYNCHRONISE,          /* only waits and signals */
        SPAN_BEGIN, SPAN_END, /* bracket several commands that share one signal event */
    } action;
    const char *call;
    unsigned references, in_flight;
    unsigned list; /* id of the list that it was appended to */
    struct signal *signal, **waits;
    uint32_t wait_count;
    ze_event_handle_t event, *wait_events; /* those behind the signals, which may since have been destroyed */
    uint64_t implied_waits; /* a bit for each that need not be looked at */
    bool is_barrier;
    bool chains; /* its list goes on only once it has seen the signal */
    unsigned alongside; /* how much earlier work of its list may still run when it starts, its waits aside */
    uint64_t mutable_id;
    uint32_t mutable_flags;
    union {
        struct launch launch;
        struct { struct box to, from; size_t width, height, depth; } copy;
        struct { struct box to; size_t size, pattern_size; char pattern[128]; } fill;
        struct { uint32_t count; struct signal **signals; char *to; const size_t *offsets; } queries;
        struct { ze_host_function_callback_t function; void *data; } host;
        uint64_t *timestamp;
        struct signal *reset;
    };
};

struct sequence {
    struct command **commands;
    size_t count;
};

/* A command of the current call, with one reference. */
struct command *command_new(enum action);
/* The same action, with no signal or waits. */
struct command *command_copy(const struct command *);
void command_release(struct command *);
/* A launch, a copy or a fill. */
bool command_is_work(const struct command *);
/* Whether its signal flushes the device's last cache. */
bool product_flushes(const struct command *);
/* Whether a compute engine lets all earlier work end before it goes on past this command. */
bool product_drains(const struct command *);
void command_set_waits(struct command *, uint32_t count, ze_event_handle_t *events);
void sequence_add(struct sequence *, struct command *);
void sequence_clear(struct sequence *);
