/* Events, and the signals behind them. Commands hold signals, never events. A pool event keeps one signal for
 * life. A counter-based event takes a new one at each append, so it may be reused or destroyed in flight. */
#pragma once
#include "device.h"

struct signal {
    unsigned references;
    bool counter_based, has_timestamps;
    bool set;                     /* when not counter-based */
    uint64_t submitted, finished; /* when counter-based: runs of the command that signals it */
    bool never_ready;             /* waits succeed, yet queries say not ready */
    bool spins;                   /* a poll waits for the command */
    bool watched;                 /* an in-order list has yet to see it set */
    unsigned chained_runs;        /* commands that are running now, and whose lists go on once it is set */
    ze_event_scope_flags_t scope;
    bool orphaned;                /* its pool event is destroyed */
    ze_graph_handle_t capture;    /* the graph that its command was last captured into */
    ze_kernel_timestamp_result_t timestamps;
};

struct _ze_event_handle_t {
    struct object object;
    ze_context_handle_t context;
    ze_device_handle_t device;   /* NULL unless its pool is for one device */
    ze_event_pool_handle_t pool; /* NULL when made without one */
    uint32_t index;
    uint32_t counter_flags; /* 0 unless counter-based */
    bool unbound;           /* counter-based, and never yet a signal event */
    bool stays_plain;       /* a pool event that is never made counter-based */
    struct signal *signal;
    /* The immediate list that was last told to signal it, until the host has seen it set, and that list's id. */
    ze_command_list_handle_t list;
    unsigned list_id;
};

struct signal *signal_new(bool counter_based, bool has_timestamps);
struct signal *signal_retain(struct signal *);
void signal_release(struct signal *);
void signal_reset(struct signal *);
/* The run that a wait submitted now is for. */
uint64_t signal_latest_run(const struct signal *);
bool signal_reached(const struct signal *, uint64_t run);
/* Junk when the event was made without timestamps, as on Intel's driver. */
ze_kernel_timestamp_result_t signal_timestamps(const struct signal *);

/* The signal, retained, that a command appended now sets for this event. */
struct signal *event_bind(ze_event_handle_t);
