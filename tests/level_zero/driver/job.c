/* Runs one job. Its log line is written before its event is signalled, and holds the very ticks that the
 * event gets unless a switch spoils them. */
#include "engine.h"
#include <stdio.h>
#include <time.h>

enum fault { NO_FAULT, JUNK_TIMESTAMPS, NEVER_SIGNAL, NEVER_READY };

struct run {
    uint64_t start_ns, end_ns;
    ze_kernel_timestamp_data_t ticks;
    ze_group_count_t groups;
    enum fault fault;
};

/* The counting kernels of kernels/counting.cl, in C. */
static void run_built_in(const struct launch *launch, size_t items) {
    static const struct {
        const char *name;
        int times, plus;
    } kernels[] = {{"increment", 1, 1}, {"decrement", 1, -1}, {"twice", 2, 0}};
    const struct signature *signature = launch->function->signature;
    for (size_t k = 0; k < COUNT(kernels); k++) {
        if (strcmp(kernels[k].name, signature->name))
            continue;
        int *values = *(int **)(launch->arguments + signature->parameters[0].offset) + launch->offset[0];
        for (size_t i = 0; i < items; i++)
            values[i] = values[i] * kernels[k].times + kernels[k].plus;
        return;
    }
    fprintf(stderr, "test driver: %s is not built in; unset ZE_TEST_BUILT_IN\n", signature->name);
    _Exit(2);
}

static void launch_kernel(const struct launch *launch, ze_group_count_t groups) {
    const uint32_t counts[3] = {groups.groupCountX, groups.groupCountY, groups.groupCountZ};
    size_t offset[3], global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = launch->offset[axis];
        local[axis] = launch->group_size[axis];
        global[axis] = local[axis] * counts[axis];
    }
    if (switches.built_in)
        run_built_in(launch, global[0]);
    else if (global[0] && global[1] && global[2])
        opencl_run(launch->function->code, launch->function->signature, launch->arguments, offset, global,
                   local);
}

static char *row(const struct box *box, size_t y, size_t z) {
    return box->start + y * box->row_pitch + z * box->slice_pitch;
}

/* The work that takes time. It reads only the command, which cannot change in flight. */
static void work(const struct command *command, struct run *run) {
    for (uint64_t end = run->start_ns + switches.min_duration_us * 1000, now; (now = host_ns()) < end;)
        nanosleep(&(struct timespec){(end - now) / 1000000000, (end - now) % 1000000000}, NULL);
    if (command->action == LAUNCH) {
        run->groups = *(command->launch.indirect_groups ?: &command->launch.groups);
        launch_kernel(&command->launch, run->groups);
    } else if (command->action == COPY) {
        for (size_t z = 0; z < command->copy.depth; z++)
            for (size_t y = 0; y < command->copy.height; y++)
                memmove(row(&command->copy.to, y, z), row(&command->copy.from, y, z), command->copy.width);
    } else {
        for (size_t at = 0; at < command->fill.size; at += command->fill.pattern_size)
            memcpy(command->fill.to.start + at, command->fill.pattern,
                   MIN(command->fill.pattern_size, command->fill.size - at));
    }
}

static struct signal *touch(const struct command *command, struct signal *signal) {
    if (signal->orphaned)
        misuse(command->call, "ran after its pool event was destroyed");
    return signal;
}

/* Where timestamp queries have written. */
static const char **query_results;
static size_t query_result_count;

static bool holds_timestamps(const char *start, size_t size) {
    for (size_t i = 0; i < query_result_count; i++)
        if (start <= query_results[i] && query_results[i] < start + size)
            return true;
    return false;
}

static void note_query(const char *to) {
    if (holds_timestamps(to, 1))
        return;
    query_results = reallocarray(query_results, query_result_count + 1, sizeof to);
    query_results[query_result_count++] = to;
}

/* False when the command turns out not to run. */
static bool perform(struct stream *stream, const struct command *command, struct run *run) {
    switch (command->action) {
    case LAUNCH:
        if (command->launch.indirect_count && *command->launch.indirect_count <= command->launch.position)
            return false;
        /* fall through */
    case COPY:
    case FILL:
        if (!switches.no_threads) /* or another caller would take up the same job */
            unlock();
        work(command, run);
        if (!switches.no_threads)
            lock();
        break;
    case HOST_FUNCTION:
        unlock();
        command->host.function(command->host.data);
        lock();
        break;
    case WRITE_TIMESTAMP:
        *command->timestamp = low_bits(clock_ticks(stream->device, run->start_ns), clock_device_bits());
        break;
    case QUERY_TIMESTAMPS:
        note_query(command->queries.to);
        for (uint32_t i = 0; i < command->queries.count; i++) {
            ze_kernel_timestamp_result_t found =
                signal_timestamps(touch(command, command->queries.signals[i]));
            size_t offset = command->queries.offsets ? command->queries.offsets[i] : i * sizeof found;
            memcpy(command->queries.to + offset, &found, sizeof found);
        }
        break;
    case RESET_EVENT:
        signal_reset(touch(command, command->reset));
        break;
    case SPAN_BEGIN:
        stream->span_starts[stream->span_depth++ % COUNT(stream->span_starts)] = run->start_ns;
        return false;
    case SPAN_END:
        run->start_ns = stream->span_starts[--stream->span_depth % COUNT(stream->span_starts)];
        break;
    case SYNCHRONISE:
        break;
    }
    return true;
}

static enum fault next_kernel_fault(void) {
    static uint64_t kernels;
    const long periods[] = {[JUNK_TIMESTAMPS] = switches.junk_timestamps,
                            [NEVER_SIGNAL] = switches.never_signal,
                            [NEVER_READY] = switches.never_ready};
    kernels++;
    for (enum fault fault = JUNK_TIMESTAMPS; fault <= NEVER_READY; fault++)
        if (periods[fault] && kernels % periods[fault] == 0)
            return fault;
    return NO_FAULT;
}

/* In turn: zeros, an end before the start, and a span two minutes in the future. */
static ze_kernel_timestamp_data_t spoiled(ze_kernel_timestamp_data_t ticks) {
    static unsigned turn;
    uint64_t later = 120 * clock_hz();
    const ze_kernel_timestamp_data_t junk[] = {{0, 0},
                                               {ticks.kernelEnd + 1000, ticks.kernelStart},
                                               {ticks.kernelStart + later, ticks.kernelEnd + later}};
    return junk[turn++ % COUNT(junk)];
}

static ze_kernel_timestamp_data_t in_kernel_bits(uint64_t start, uint64_t end) {
    return (ze_kernel_timestamp_data_t){low_bits(start, clock_kernel_bits()),
                                        low_bits(end, clock_kernel_bits())};
}

static void complete(struct signal *signal, const struct run *run) {
    if (run->fault == NEVER_SIGNAL)
        return;
    ze_kernel_timestamp_data_t ticks = run->fault == JUNK_TIMESTAMPS ? spoiled(run->ticks) : run->ticks;
    const uint64_t context_lead = 987654321; /* the context's counter has an origin of its own */
    signal->timestamps.global = in_kernel_bits(ticks.kernelStart, ticks.kernelEnd);
    signal->timestamps.context =
        in_kernel_bits(ticks.kernelStart + context_lead, ticks.kernelEnd + context_lead);
    signal->never_ready = run->fault == NEVER_READY;
    signal->set = true;
    signal->finished++;
}

static void describe(FILE *text, const struct command *command, const struct run *run) {
    if (command->action == LAUNCH) {
        const uint32_t *size = command->launch.group_size;
        char *name = json_string(command->launch.function->signature->name);
        fprintf(text, ",\"name\":%s,\"groups\":[%u,%u,%u],\"group_size\":[%u,%u,%u]", name,
                run->groups.groupCountX, run->groups.groupCountY, run->groups.groupCountZ, size[0], size[1],
                size[2]);
        free(name);
    } else if (command->action == COPY) {
        fprintf(text, ",\"bytes\":%zu,\"from\":\"%s\",\"to\":\"%s\"",
                command->copy.width * command->copy.height * command->copy.depth, command->copy.from.memory,
                command->copy.to.memory);
        if (holds_timestamps(command->copy.from.start, command->copy.width))
            fputs(",\"of_timestamps\":true", text);
    } else if (command->action == FILL) {
        fprintf(text, ",\"bytes\":%zu,\"to\":\"%s\"", command->fill.size, command->fill.to.memory);
    }
}

static void log_run(const struct stream *stream, const struct job *job, const struct run *run) {
    static const char *const kinds[] = {
        [LAUNCH] = "kernel", [COPY] = "copy", [FILL] = "fill", [WRITE_TIMESTAMP] = "write_timestamp",
        [QUERY_TIMESTAMPS] = "query_timestamps", [RESET_EVENT] = "reset", [HOST_FUNCTION] = "host_function",
        [SYNCHRONISE] = "sync", [SPAN_END] = "span"};
    static const char *const faults[] = {"null", "\"junk_timestamps\"", "\"never_signal\"",
                                         "\"never_ready\""};
    const struct command *command = job->command;
    char *details, tile[12] = "null";
    size_t length;
    FILE *text = open_memstream(&details, &length);
    describe(text, command, run);
    fclose(text);
    if (stream->device->root)
        sprintf(tile, "%d", stream->device->tile);
    log_record(
        "run",
        "\"kind\":\"%s\"%s,\"call\":\"%s\",\"via\":\"%s\",\"list\":%u,\"device\":%d,\"tile\":%s,"
        "\"engine\":\"%s\",\"ordinal\":%u,\"index\":%u,\"submit_ns\":%lu,\"start_ns\":%lu,\"end_ns\":%lu,"
        "\"start_ticks\":%lu,\"end_ticks\":%lu,\"timestamped\":%s,\"fault\":%s,\"scope\":%u,"
        "\"flushes\":%s,\"alongside\":%u",
        kinds[command->action], details, command->call, job->via, command->list, stream->device->index, tile,
        stream->ordinal ? "copy" : "compute", stream->ordinal, stream->index, job->submit_ns, run->start_ns,
        run->end_ns, run->ticks.kernelStart, run->ticks.kernelEnd,
        command->signal && command->signal->has_timestamps ? "true" : "false", faults[run->fault],
        command->signal ? command->signal->scope : 0, product_flushes(command) ? "true" : "false",
        command->alongside);
    free(details);
}

void job_run(struct stream *stream, const struct job *job) {
    const struct command *command = job->command;
    struct run run = {host_ns()};
    /* Either list would take the other's signal for the end of its own command, and go on too early. */
    if (command->chains && command->signal->chained_runs++)
        log_record("hazard", "\"call\":\"%s\",\"kind\":\"shared_signal\"", job->via);
    bool has_run = perform(stream, command, &run);
    if (command->chains)
        command->signal->chained_runs--;
    if (!has_run)
        return;
    run.ticks.kernelStart = clock_ticks(stream->device, run.start_ns);
    do { /* nothing on a device takes no time, and Unified Runtime reads equal ticks as a full wrap */
        run.end_ns = host_ns();
        run.ticks.kernelEnd = clock_ticks(stream->device, run.end_ns);
    } while (run.ticks.kernelEnd == run.ticks.kernelStart);
    if (command->action == LAUNCH)
        run.fault = next_kernel_fault();
    if (log_is_open())
        log_run(stream, job, &run);
    if (command->signal)
        complete(touch(command, command->signal), &run);
}
