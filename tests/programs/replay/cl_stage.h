/* The device, the queue and the kernels that the OpenCL scenes play on. */
#pragma once

#include "opencl/setup.h"
#include "scenes.h"

#define NO_EVENTS 0, NULL, NULL
#define INFO(type, function, ...)                                                                    \
    ({                                                                                               \
        type value_;                                                                                 \
        CHECK(function(__VA_ARGS__, sizeof value_, &value_, NULL));                                  \
        value_;                                                                                      \
    })

static const char SOURCE[] =
    "kernel void ramp(global int *x, int first) { x[get_global_id(0)] = first + get_global_id(0); }\n"
    "kernel void add(global int *x, int more) { x[get_global_id(0)] += more; }\n"
    "kernel void follow(global ulong *x, int more) { ((global int *)*x)[get_global_id(0)] += more; }\n";

static struct setup s;
static cl_command_queue queue;

static inline void open_stage_on(cl_platform_id platform) {
    s.platform = platform;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    s.context = CREATE(clCreateContext, properties, 1, &s.device, NULL, NULL);
    s.program = build_program(s.context, SOURCE);
    queue = new_queue(s, CL_QUEUE_PROFILING_ENABLE);
}

static inline void open_stage(void) {
    CHECK(clGetPlatformIDs(1, &s.platform, NULL));
    open_stage_on(s.platform);
}

/* Gives the kernel its second argument, launches COUNT items, and releases it. */
static inline void run_kernel(cl_command_queue on, cl_kernel kernel, int number, cl_event after,
                              cl_event *done) {
    size_t items = COUNT;
    CHECK(clSetKernelArg(kernel, 1, sizeof number, &number));
    CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, !!after, after ? &after : NULL, done));
    CHECK(clReleaseKernel(kernel));
}

static inline void run(const char *name, cl_mem buffer, int number) {
    run_kernel(queue, new_kernel(s, name, buffer), number, NULL, NULL);
}

/* A buffer that the device is about to fill with first, first + 1 and so on. */
static inline cl_mem new_ramp(int first) {
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, SIZE, NULL);
    run("ramp", buffer, first);
    return buffer;
}

static inline void show_buffer(const char *label, cl_mem buffer, int first) {
    int values[COUNT] = {0};
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, values, NO_EVENTS));
    show_ramp(label, values, first, 1);
}

/* A read of a ramp that cannot start before `gate` is opened. */
struct gated_read {
    cl_event gate, done;
    int values[COUNT];
};

static inline void start_gated_read(struct gated_read *read, int first) {
    cl_mem buffer = new_ramp(first);
    set_ramp(read->values, UNTOUCHED, 0);
    read->gate = CREATE(clCreateUserEvent, s.context);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, read->values, 1, &read->gate, &read->done));
    CHECK(clFlush(queue));
}

static inline void open_gate(struct gated_read *read) {
    require_ramp("before the gate opens", read->values, COUNT, UNTOUCHED, 0);
    CHECK(clSetUserEventStatus(read->gate, CL_COMPLETE));
}
