// Makes the calls that stdin names, on the stand-ins, for scenes that no stream from a real GPU has. A line is a count
// and the commands to repeat that often, as in `10 launch scale 1 5000; sync 1`. Stream 0 is the default one.
//
//   device N                makes that device's context current
//   create S, adopt S       makes a stream in it, by a call that xpuprof follows or by one that it does not
//   launch NAME S NS        launches a kernel. With -1 it runs until `release`.
//   graph KERNELS NS        launches a graph that runs a fill, and so many kernels this time
//   unfollowed NAME         launches a kernel by a function that xpuprof does not follow
//   condition               puts the graph's kernels in a conditional node
//   instantiate FLAGS       instantiates the graph anew
//   linger N                has the next launch return only after so many flushes
//   fill S
//   copy BYTES, upload BYTES   within the device, or to it, at a byte a nanosecond
//   block S, join           has another thread make a fill whose call returns at `release`; waits for that thread
//   sync S, sync            waits for a stream, or for the context
//   manage, migrate BYTES   allocates managed memory; has the driver move some, after a fault on each side
//   start, stop             cudaProfilerStart and cudaProfilerStop
//   flushes N               waits until CUPTI has been flushed that often more
//   load FILE, unload       of guest.c as a library, to which `guest LINE` gives a line
//   signal PLACE            has SIGTERM come at that place of the stand-ins. Its handler calls `exit(3)`.
//   tell                    prints how many commands came while any kind of record was on
//   say                     prints its pid, and 0
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stand_in.h"

#define CALL(name, ...) stand_in_call(CUPTI_DRIVER_TRACE_CBID_##name, #name, __VA_ARGS__)
#define STREAMS 8

struct work {
    struct stand_in_stream *stream;
    const char *name;
    long fills, kernels, ns;
    CUpti_ActivityMemcpyKind copy;
};

static CUstream handle_of(long stream) { return (CUstream)(stream << 8); }
static struct stand_in_stream *stream_of(long stream) { return stand_in_stream(handle_of(stream)); }

static void add_record(void *record, size_t bytes, struct stand_in_stream *stream, long ns) {
    struct record_fields fields = stand_in_fields(record);
    uint64_t now = stand_in_now(), free_at = stand_in_end(stream->busy_until);
    *fields.start = free_at > now ? free_at : now;
    *fields.end = stream->busy_until = ns < 0 ? STAND_IN_HELD : *fields.start + ns;
    if (stand_in_tracer) stand_in_tracer->record(record, bytes);
}

static long lingering_flushes;

static void await_flushes(long count) {
    for (count += stand_in_flushes; stand_in_flushes < count;) usleep(1000);
}

static CUresult run(uint32_t correlation, void *user) {
    const struct work *work = user;
    for (long at = 0; at < work->fills; at++) {
        CUpti_ActivityMemset4 fill = {.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 4, .correlationId = correlation,
                                      .deviceId = work->stream->device, .streamId = work->stream->id};
        add_record(&fill, sizeof fill, work->stream, 100);
    }
    if (work->copy) {
        CUpti_ActivityMemcpy6 copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = work->copy, .bytes = work->ns,
                                      .deviceId = work->stream->device, .streamId = work->stream->id,
                                      .correlationId = correlation};
        add_record(&copy, sizeof copy, work->stream, work->ns);
    }
    for (long at = 0; at < work->kernels; at++) {
        CUpti_ActivityKernel10 kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = work->name,
                                         .deviceId = work->stream->device, .streamId = work->stream->id,
                                         .gridX = 1, .gridY = 1, .gridZ = 1, .blockX = 1, .blockY = 1, .blockZ = 1,
                                         .correlationId = correlation};
        add_record(&kernel, sizeof kernel, work->stream, work->ns);
    }
    await_flushes(lingering_flushes), lingering_flushes = 0;
    return CUDA_SUCCESS;
}

static CUresult wait_for(uint32_t correlation, void *only) {
    for (long at = 0; at < STREAMS; at++)
        if (only ? stream_of(at) == only : stream_of(at)->device == stand_in_device)
            while (cuStreamQuery(handle_of(at))) usleep(100);
    stand_in_reach("wait");
    return CUDA_SUCCESS;
}

static void migrate(long bytes) {
    const int kinds[] = {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
                         CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
                         CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD};
    // It is well clear of the calls on each side.
    usleep(1000);
    for (int at = 0; at < 3; at++) {
        CUpti_ActivityUnifiedMemoryCounter3 record = {.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                                                      .counterKind = kinds[at], .value = bytes};
        record.start = stand_in_now(), record.end = record.start + 1000;
        stand_in_tracer->record(&record, sizeof record);
    }
    usleep(1000);
}

static pthread_t blocked;
static _Atomic int is_blocked;

static CUresult run_until_released(uint32_t correlation, void *user) {
    for (is_blocked = 1; !stand_in_released_at;) usleep(100);
    return run(correlation, user);
}

static void *block(void *stream) {
    cuMemsetD8Async_params parameters = {1, 0, 4, handle_of((long)stream)};
    CALL(cuMemsetD8Async, &parameters, NULL, run_until_released, &(struct work){stream_of((long)stream), .fills = 1});
    return NULL;
}

// A kernel's name stays where it is, as CUPTI's do.
static const char *kept(const char *name) {
    static char *names[16], **at;
    for (at = names; *at; at++)
        if (!strcmp(*at, name)) return *at;
    return *at = strdup(name);
}

static void obey(const char *command) {
    static void *guest;
    char word[4096];
    long a, b;
    struct work nothing = {0};
    if (sscanf(command, "launch %s %ld %ld", word, &a, &b) == 3) {
        const char *name = kept(word);
        cuLaunchKernel_params parameters = {(CUfunction)name, 1, 1, 1, 1, 1, 1, 0, handle_of(a), NULL, NULL};
        CALL(cuLaunchKernel, &parameters, name, run, &(struct work){stream_of(a), name, .kernels = 1, .ns = b});
    } else if (sscanf(command, "graph %ld %ld", &a, &b) == 2) {
        CALL(cuGraphLaunch, &(cuGraphLaunch_params){(CUgraphExec)1, NULL}, NULL, run, &(struct work){stream_of(0), "node", 1, a, .ns = b});
    } else if (sscanf(command, "unfollowed %s", word) == 1) {
        CALL(cuLaunchGridAsync, &(cuLaunchGridAsync_params){(CUfunction)kept(word), 1, 1, NULL}, kept(word), run,
             &(struct work){stream_of(0), kept(word), .kernels = 1, .ns = 1000});
    } else if (!strcmp(command, "condition")) {
        CALL(cuGraphConditionalHandleCreate, &(cuGraphConditionalHandleCreate_params){.flags = 0}, NULL, run, &nothing);
    } else if (sscanf(command, "instantiate %ld", &a) == 1) {
        CALL(cuGraphInstantiateWithFlags, &(cuGraphInstantiateWithFlags_params){&(CUgraphExec){(CUgraphExec)1}, NULL, a}, NULL, run, &nothing);
    } else if (sscanf(command, "fill %ld", &a) == 1) {
        CALL(cuMemsetD8Async, &(cuMemsetD8Async_params){1, 0, 4, handle_of(a)}, NULL, run, &(struct work){stream_of(a), .fills = 1});
    } else if (sscanf(command, "copy %ld", &a) == 1) {
        CALL(cuMemcpyDtoDAsync_v2, &(cuMemcpyDtoDAsync_v2_params){1, 2, a, NULL}, NULL, run,
             &(struct work){stream_of(0), .ns = a, .copy = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD});
    } else if (sscanf(command, "upload %ld", &a) == 1) {
        stand_in_set_memory_type((CUdeviceptr)word, 0);
        CALL(cuMemcpyHtoDAsync_v2, &(cuMemcpyHtoDAsync_v2_params){1, word, a, NULL}, NULL, run,
             &(struct work){stream_of(0), .ns = a, .copy = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD});
    } else if (sscanf(command, "sync %ld", &a) == 1) {
        CALL(cuStreamSynchronize, &(cuStreamSynchronize_params){handle_of(a)}, NULL, wait_for, stream_of(a));
    } else if (!strcmp(command, "sync")) {
        CALL(cuCtxSynchronize, NULL, NULL, wait_for, NULL);
    } else if (sscanf(command, "create %ld", &a) == 1 || sscanf(command, "adopt %ld", &a) == 1) {
        stream_of(a)->id = 10 + a, stream_of(a)->device = stand_in_device;
        if (*command == 'c') CALL(cuStreamCreate, &(cuStreamCreate_params){&stream_of(a)->handle, 0}, NULL, run, &nothing);
    } else if (sscanf(command, "device %ld", &a) == 1) {
        stand_in_device = a;
    } else if (!strcmp(command, "release")) {
        stand_in_released_at = stand_in_now();
    } else if (!strcmp(command, "manage")) {
        CALL(cuMemAllocManaged, &(cuMemAllocManaged_params){&(CUdeviceptr){4096}, 4096, 1}, NULL, run, &nothing);
    } else if (sscanf(command, "migrate %ld", &a) == 1) {
        migrate(a);
    } else if (!strcmp(command, "start")) {
        CALL(cuProfilerStart, NULL, NULL, run, &nothing);
    } else if (!strcmp(command, "stop")) {
        CALL(cuProfilerStop, NULL, NULL, run, &nothing);
    } else if (sscanf(command, "flushes %ld", &a) == 1) {
        await_flushes(a);
    } else if (sscanf(command, "linger %ld", &a) == 1) {
        lingering_flushes = a;
    } else if (sscanf(command, "block %ld", &a) == 1) {
        pthread_create(&blocked, NULL, block, (void *)a);
        while (!is_blocked) usleep(100);
    } else if (!strcmp(command, "join")) {
        pthread_join(blocked, NULL);
    } else if (sscanf(command, "load %[^\n]", word) == 1) {
        guest = dlopen(word, RTLD_NOW);
    } else if (!strcmp(command, "unload")) {
        dlclose(guest);
    } else if (sscanf(command, "guest %[^\n]", word) == 1) {
        ((void (*)(const char *))dlsym(guest, "play_guest"))(word);
    } else if (sscanf(command, "signal %s", word) == 1) {
        stand_in_signal_at = kept(word);
    } else if (!strcmp(command, "say")) {
        dprintf(1, "%d 0\n", getpid());
    } else if (!strcmp(command, "tell")) {
        dprintf(1, "%ld\n", stand_in_dear_commands);
    } else {
        abort();
    }
}

static void leave(int signal) { exit(3); }

int main(void) {
    size_t room = 0;
    signal(SIGTERM, leave);
    cuInit(0);
    for (char *line = NULL, *rest; getline(&line, &room, stdin) > 0;) {
        char *commands[64];
        long times = strtol(line, &rest, 10), count = 0;
        if (rest == line) times = 1;
        for (char *command; (command = strtok(count ? NULL : rest, ";\n"));) commands[count++] = command + strspn(command, " ");
        for (long at = 0; at < times * count; at++) obey(commands[at % count]);
    }
}
