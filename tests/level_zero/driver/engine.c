/* Streams, and the threads that drain them. Of the jobs that are ready, an engine takes the oldest. */
#include "engine.h"
#include "memory.h"
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

struct engine {
    pid_t process;
};

static struct stream *streams; /* those that have a job */
static uint64_t jobs_submitted, jobs_finished;
static unsigned jobs_running;

bool engines_idle(void) { return jobs_finished == jobs_submitted; }

static bool ready(const struct job *job) {
    for (uint32_t i = 0; job && i < job->command->wait_count; i++)
        if (!(i < 64 && job->command->implied_waits >> i & 1) &&
            !signal_reached(job->command->waits[i], job->wait_runs[i]))
            return false;
    return job;
}

/* Of any engine, if none is given. */
static struct stream *next_ready(const struct engine *engine) {
    struct stream *best = NULL;
    for (struct stream *stream = streams; stream; stream = stream->next)
        if ((!engine || stream->engine == engine) && ready(stream->first) &&
            (!best || stream->first->order < best->first->order))
            best = stream;
    return best;
}

static void free_if_done(struct stream *stream) {
    if (stream->closed && !stream->first)
        free(stream);
}

static void unlink_stream(struct stream *stream) {
    struct stream **link = &streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
}

/* An in-order list waits for each pool event that it signals, until its next command starts. */
static void watch(struct stream *stream, struct signal *signal) {
    if (stream->watched)
        stream->watched->watched = false;
    signal_release(stream->watched);
    stream->watched = signal ? signal_retain(signal) : NULL;
    if (signal)
        signal->watched = true;
}

static void run_first(struct stream *stream) {
    struct job *job = stream->first;
    jobs_running++;
    watch(stream, NULL);
    job_run(stream, job);
    if (job->command->chains && job->next && job->next->submission == job->submission)
        watch(stream, job->command->signal);
    jobs_running--;
    jobs_finished++;
    stream->finished++;
    stream->first = job->next;
    job->command->in_flight--;
    command_release(job->command);
    free(job);
    if (!stream->first)
        unlink_stream(stream);
    free_if_done(stream);
    if (engines_idle())
        memory_free_retired();
    announce_change();
}

void engines_run_here(void) {
    if (!switches.no_threads)
        return;
    for (struct stream *stream; !engines_idle() && !jobs_running && (stream = next_ready(NULL));)
        run_first(stream);
}

static void *drain(void *engine) {
    lock();
    for (;;) {
        struct stream *stream = next_ready(engine);
        if (stream)
            run_first(stream);
        else
            await_change(UINT64_MAX);
    }
    return NULL;
}

static struct engine *engine_start(void) {
    struct engine *engine = malloc(sizeof *engine);
    engine->process = getpid();
    if (switches.no_threads)
        return engine;
    sigset_t all, previous; /* the program's signals belong to the program's threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    if (pthread_create(&thread, NULL, drain, engine))
        abort();
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return engine;
}

static bool unsettled(void) {
    for (struct stream *stream = streams; stream; stream = stream->next)
        if (stream->engine->process == getpid() && (jobs_running || ready(stream->first)))
            return true;
    return false;
}

void engines_settle(void) {
    lock();
    while (unsettled())
        await_change(UINT64_MAX);
    unlock();
}

ze_result_t stream_open(ze_device_handle_t device, const ze_command_queue_desc_t *desc, struct stream **out) {
    LIVE(DEVICE, device);
    REQUIRE(desc->index < engines_in_group(desc->ordinal), INVALID_ARGUMENT, "the device has no such engine");
    struct engine **engine = &device->engines[desc->ordinal][desc->index];
    if (!*engine)
        *engine = engine_start();
    *out = malloc(sizeof **out);
    **out = (struct stream){device,
                            desc->ordinal,
                            desc->index,
                            desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
                            .engine = *engine};
    return ZE_RESULT_SUCCESS;
}

void stream_close(struct stream *stream) {
    stream->closed = true;
    free_if_done(stream);
}

void stream_submit(struct stream *stream, struct command *command) {
    struct job *job = malloc(sizeof *job + command->wait_count * sizeof *job->wait_runs);
    *job = (struct job){NULL, command, current_call, ++jobs_submitted, host_ns(), calls_entered};
    for (uint32_t i = 0; i < command->wait_count; i++)
        job->wait_runs[i] = signal_latest_run(command->waits[i]);
    if (command->signal)
        command->signal->submitted++;
    command->references++;
    command->in_flight++;
    if (!stream->first) {
        stream->next = streams;
        streams = stream;
    }
    *(stream->first ? &stream->last->next : &stream->first) = job;
    stream->last = job;
    stream->submitted++;
    announce_change();
}

ze_result_t stream_synchronise(struct stream *stream, uint64_t timeout) {
    uint64_t submitted = stream->submitted;
    if (switches.lost_after && submitted > (uint64_t)switches.lost_after)
        return ZE_RESULT_ERROR_DEVICE_LOST;
    engines_run_here();
    RETURN_WHEN(stream->finished >= submitted, timeout);
}

bool device_busy(ze_device_handle_t device) {
    for (struct stream *stream = streams; stream; stream = stream->next)
        if (stream->first && (stream->device == device || stream->device->root == device))
            return true;
    return false;
}

ze_result_t zeDeviceSynchronize(ze_device_handle_t device) {
    ENTER;
    LIVE(DEVICE, device);
    RETURN_WHEN(!device_busy(device), UINT64_MAX);
}
