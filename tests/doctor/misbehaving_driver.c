/* Linked against another OpenCL driver, it is that driver with one fault in its launches.
 *
 * FAULT names one of `faults`. FAULT_WHEN=profiled keeps it to runs under xpuprof, and FAULT_ONCE=FILE to the
 * first such process, which makes that file. */
#include "opencl/setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_icd.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum fault { NONE, SKIP, ANSWER, UNSEEN, SHORTEN, STALL, LEAK, MAP, REFUSE, CRASH, FAULTS };
static const char *const faults[FAULTS] = {
    [SKIP] = "skip",       /* the hundredth launch runs nothing */
    [ANSWER] = "answer",   /* a queue has a property that nobody asked for */
    [UNSEEN] = "unseen",   /* launches go round the profiler */
    [SHORTEN] = "shorten", /* the profiler is told that a command took a tenth less time */
    [STALL] = "stall",     /* a launch waits for its wait list */
    [LEAK] = "leak",       /* each launch keeps 200 bytes of the heap */
    [MAP] = "map",         /* each launch keeps a page of address space, and never touches it */
    [REFUSE] = "refuse",   /* a launch with a wait list and an out-of-order queue fails */
    [CRASH] = "crash",     /* the same launch crashes */
};

static enum fault fault;
static cl_icd_dispatch *dispatch, real;
static void *volatile leaked;

static bool is_out_of_order(cl_command_queue queue) {
    cl_command_queue_properties properties;
    CHECK(real.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                      cl_event *event) {
    static int launches;
    if (fault == SKIP && ++launches == 100)
        return real.clEnqueueMarkerWithWaitList(queue, count, waits, event);
    if (fault == STALL && count) CHECK(real.clWaitForEvents(count, waits));
    if (fault == LEAK) leaked = malloc(200);
    if (fault == MAP) leaked = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fault == REFUSE && count && is_out_of_order(queue)) return CL_OUT_OF_RESOURCES;
    if (fault == CRASH && count && is_out_of_order(queue)) abort();
    return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

static cl_int about_queue(cl_command_queue queue, cl_uint name, size_t size, void *value, size_t *needed) {
    cl_int status = real.clGetCommandQueueInfo(queue, name, size, value, needed);
    if (fault == ANSWER && name == CL_QUEUE_PROPERTIES && value) *(cl_ulong *)value |= 0x40;
    return status;
}

static cl_int about_times(cl_event event, cl_uint name, size_t size, void *value, size_t *needed) {
    cl_int status = real.clGetEventProfilingInfo(event, name, size, value, needed);
    /* The program never asks when a command was queued, and xpuprof does so before it asks for the end. */
    static _Thread_local bool is_profiler;
    cl_ulong start, *end = value;
    if (fault == SHORTEN && name == CL_PROFILING_COMMAND_END && is_profiler && !status) {
        CHECK(real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        *end -= (*end - start) / 10;
    }
    is_profiler = name == CL_PROFILING_COMMAND_QUEUED || (is_profiler && name != CL_PROFILING_COMMAND_END);
    return status;
}

/* By now a profiler has patched the table, and this is no process that only lists devices. */
static cl_kernel new_kernel_and_fault(cl_program program, const char *name, cl_int *status) {
    const char *once = getenv("FAULT_ONCE");
    if (!getenv("FAULT_WHEN") || getenv("XPUPROF_COLLECTOR"))
        for (enum fault each = SKIP; each < FAULTS; each++)
            if (!strcmp(getenv("FAULT"), faults[each]) && (!once || open(once, O_CREAT | O_EXCL, 0600) >= 0))
                fault = each;
    if (fault == UNSEEN) dispatch->clEnqueueNDRangeKernel = enqueue;
    return real.clCreateKernel(program, name, status);
}

__attribute__((constructor)) static void install(void) {
    cl_platform_id platform;
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR");
    CHECK(list(1, &platform, NULL));
    dispatch = *(cl_icd_dispatch **)platform;
    real = *dispatch;
    dispatch->clCreateKernel = new_kernel_and_fault;
    dispatch->clEnqueueNDRangeKernel = enqueue;
    dispatch->clGetCommandQueueInfo = about_queue;
    dispatch->clGetEventProfilingInfo = about_times;
}
