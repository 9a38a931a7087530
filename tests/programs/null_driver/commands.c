/* Commands, their events, and the clock that stamps them. */
#include <time.h>
#include <unistd.h>

#include "null_driver.h"

static const char *clock_fault, *times, *delays;
atomic_long commands;
static atomic_long events, live_events, most_live_events, waits;

cl_ulong now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ul + time.tv_nsec;
}

void delay(const char *call) {
    const char *setting = delays ? strstr(delays, call) : NULL;
    if (!setting) return;
    cl_ulong until = now() + 1000 * atol(setting + strlen(call) + 1);
    while (now() < until) continue;
}

static bool clock_is(const char *fault) { return clock_fault && !strcmp(clock_fault, fault); }

static cl_ulong stamp(const struct object *event, bool is_end) {
    cl_ulong time = is_end ? event->end : event->start;
    if (clock_is("far")) return time + (1ul << 62);
    if (clock_is("fast")) return time + time / 5000;
    if (clock_is("slow")) return time - time / 5000;
    if (clock_is("zero")) return 0;
    if (clock_is("backwards")) return is_end ? event->start : event->end + 1;
    if (clock_is("endless")) return time + is_end * 600000000000ul;
    if (clock_is("overlapping") && is_end) return OBJECT(event->queue)->end + event->size;
    return time;
}

static cl_event new_event(cl_context context, cl_int *status) {
    events++;
    long live = ++live_events;
    if (live > most_live_events) most_live_events = live;
    return new_object(context, status);
}

static cl_int release_event(cl_event event) {
    if (--OBJECT(event)->references == 0) {
        live_events--;
        free_object(event);
    }
    return CL_SUCCESS;
}

cl_int submit(cl_command_queue queue, WAITS) {
    commands++;
    while (count--) OBJECT(queue)->stuck |= OBJECT(after[count])->stuck;
    if (event) {
        delay("event");
        *event = new_event(OBJECT(queue)->context, NULL);
        OBJECT(*event)->queue = queue;
        OBJECT(*event)->properties = OBJECT(queue)->properties;
        OBJECT(*event)->stuck = OBJECT(queue)->stuck;
        OBJECT(*event)->size = commands;
        OBJECT(*event)->start = now();
        OBJECT(*event)->end = now();
    }
    return CL_SUCCESS;
}

static cl_int wait_for(void *handle) {
    waits++;
    delay("wait");
    while (OBJECT(handle)->stuck) pause();
    if (clock_is("overlapping")) { /* every command ends, in order, during this wait */
        usleep(1000);
        OBJECT(handle)->end = now();
        usleep(1000);
    }
    return CL_SUCCESS;
}

/* Takes at least as long as NULL_DRIVER_TIMES says, and stamps the command as if the machine were idle. */
static void take_time(const char *name, cl_event *event) {
    size_t length = strlen(name);
    for (const char *at = times; at && event; at = strchr(at, ','), at += !!at) {
        if (strncmp(at, name, length) || at[length] != '=') continue;
        cl_ulong start = OBJECT(*event)->start, ns = atol(at + length + 1) * (980 + start % 41);
        usleep(ns / 1000 + 1);
        OBJECT(*event)->end = start + ns;
    }
}

static cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                         const size_t *global, const size_t *local, cl_uint count, const cl_event *after,
                         cl_event *event) {
    *OBJECT(kernel)->argument += strcmp(OBJECT(kernel)->bytes, "decrement") ? 1 : -1;
    submit(queue, count, after, event);
    take_time(OBJECT(kernel)->bytes, event);
    delay("launch");
    return CL_SUCCESS;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *out, cl_uint count, const cl_event *after, cl_event *event) {
    memcpy(out, OBJECT(buffer)->bytes + offset, size);
    submit(queue, count, after, event);
    take_time("read", event);
    delay("read");
    return blocking ? wait_for(queue) : CL_SUCCESS;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *in, cl_uint count, const cl_event *after,
                           cl_event *event) {
    delay("write");
    memcpy(OBJECT(buffer)->bytes + offset, in, size);
    submit(queue, count, after, event);
    return blocking ? wait_for(queue) : CL_SUCCESS;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint count, const cl_event *after, cl_event *event,
                        cl_int *status) {
    *status = submit(queue, count, after, event);
    return OBJECT(buffer)->bytes + offset;
}

static cl_int flush(cl_command_queue queue) { return CL_SUCCESS; }

static cl_int wait_for_events(cl_uint count, const cl_event *list) {
    while (count--) wait_for(list[count]);
    return CL_SUCCESS;
}

static cl_event create_user_event(cl_context context, cl_int *status) {
    cl_event event = new_event(context, status);
    OBJECT(event)->stuck = true;
    return event;
}

static cl_int event_info(cl_event event, QUERY) {
    switch (name) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(cl_int, OBJECT(event)->stuck ? CL_QUEUED : CL_COMPLETE);
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(void *, OBJECT(event)->queue);
    case CL_EVENT_CONTEXT: return ANSWER(void *, OBJECT(event)->context);
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(cl_uint, OBJECT(event)->references);
    }
    return CL_INVALID_VALUE;
}

static cl_int profiling_info(cl_event event, QUERY) {
    if (OBJECT(event)->stuck || !(OBJECT(event)->properties & CL_QUEUE_PROFILING_ENABLE) ||
        clock_is("absent"))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, stamp(OBJECT(event), name >= CL_PROFILING_COMMAND_END));
}

__attribute__((constructor)) static void load(void) {
    clock_fault = getenv("NULL_DRIVER_CLOCK");
    times = getenv("NULL_DRIVER_TIMES");
    delays = getenv("NULL_DRIVER_DELAYS");
    dispatch.clEnqueueNDRangeKernel = run_kernel;
    dispatch.clEnqueueReadBuffer = read_buffer;
    dispatch.clEnqueueWriteBuffer = write_buffer;
    dispatch.clEnqueueMapBuffer = map_buffer;
    dispatch.clFlush = flush;
    dispatch.clFinish = (void *)wait_for;
    dispatch.clWaitForEvents = wait_for_events;
    dispatch.clCreateUserEvent = create_user_event;
    dispatch.clRetainEvent = (void *)retain;
    dispatch.clReleaseEvent = release_event;
    dispatch.clGetEventInfo = event_info;
    dispatch.clGetEventProfilingInfo = profiling_info;
}

__attribute__((destructor)) static void unload(void) {
    if (!getenv("NULL_DRIVER_STATS")) return;
    printf("{\"commands\": %ld, \"waits\": %ld, \"profiling_queues\": %ld, \"events\": %ld, "
           "\"live_events\": %ld, \"most_live_events\": %ld}\n",
           commands, waits, profiling_queues, events, live_events, most_live_events);
}
