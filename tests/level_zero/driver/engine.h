/* Asynchronous execution. A stream, which is a queue or an immediate list, runs its jobs in order on one
 * engine. An engine is a thread that runs one job at a time, and passes over streams that are waiting. */
#pragma once
#include "command.h"

struct stream {
    ze_device_handle_t device;
    uint32_t ordinal, index;
    bool synchronous;
    uint64_t submitted, finished;
    unsigned span_depth;
    uint64_t span_starts[8];
    /* The rest is the engine's. */
    struct engine *engine;
    struct stream *next;
    struct job *first, *last;
    struct signal *watched;
    bool closed;
};

/* One run of a command. */
struct job {
    struct job *next;
    struct command *command;
    const char *via; /* the call that submitted it */
    uint64_t order, submit_ns;
    uint64_t submission; /* the same for all that one call submitted */
    uint64_t wait_runs[];
};

ze_result_t stream_open(ze_device_handle_t, const ze_command_queue_desc_t *, struct stream **out);
/* Work in flight still runs. */
void stream_close(struct stream *);
void stream_submit(struct stream *, struct command *);
/* Waits for what has been submitted so far. */
ze_result_t stream_synchronise(struct stream *, uint64_t timeout);

bool engines_idle(void);
bool device_busy(ze_device_handle_t);
/* Waits until nothing runs and nothing can. Takes the lock itself. */
void engines_settle(void);
/* Under ZE_TEST_NO_THREADS, runs every job that is ready on the calling thread. */
void engines_run_here(void);

/* Does the work, logs it, then signals. Gives up the lock while the work runs. */
void job_run(struct stream *, const struct job *);
