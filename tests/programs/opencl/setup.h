/* The opening moves of every OpenCL test program. Any failure ends the process with status 70. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_at(cl_int status, const char *what, int line) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "line %d: %s gave %d\n", line, what, status);
        _Exit(70);
    }
}

#define CHECK(call) check_at(call, #call, __LINE__)
#define REQUIRE(condition) check_at(!(condition), "not " #condition, __LINE__)

/* Calls a function whose last parameter receives the status, and gives its result. */
#define CREATE(function, ...)                                                                        \
    ({                                                                                               \
        cl_int status_;                                                                              \
        __auto_type result_ = function(__VA_ARGS__, &status_);                                       \
        check_at(status_, #function, __LINE__);                                                      \
        result_;                                                                                     \
    })

static const char KERNELS[] = "kernel void increment(global int *x) { atomic_inc(x); }\n"
                              "kernel void decrement(global int *x) { atomic_dec(x); }\n"
                              "kernel void churn(global int *x) {\n"
                              "    uint y = get_global_id(0);\n"
                              "    for (int i = 0; i < 200000; i++) y = (y ^ (y >> 7)) * 2654435761u + 1;\n"
                              "    atomic_add(x, 1 + (y == 1));\n"
                              "}\n";

struct setup {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_program program;
};

static inline cl_program build_program(cl_context context, const char *source) {
    cl_program program = CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return program;
}

static inline struct setup set_up_device(cl_platform_id platform, cl_device_id device) {
    cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
    return (struct setup){platform, device, context, build_program(context, KERNELS)};
}

/* The first device of the first platform, with KERNELS built for it. */
static inline struct setup set_up(void) {
    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    return set_up_device(platform, device);
}

static inline cl_command_queue new_queue(struct setup s, cl_command_queue_properties properties) {
    return CREATE(clCreateCommandQueue, s.context, s.device, properties);
}

static inline cl_mem new_counter(struct setup s) {
    int zero = 0;
    return CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero);
}

static inline int read_counter(cl_command_queue queue, cl_mem counter) {
    int value;
    CHECK(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

static inline cl_kernel new_kernel(struct setup s, const char *name, cl_mem counter) {
    cl_kernel kernel = CREATE(clCreateKernel, s.program, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    return kernel;
}

/* One work item. `after` and `event` may be NULL. */
static inline void launch(cl_command_queue queue, cl_kernel kernel, cl_event after, cl_event *event) {
    size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, !!after, after ? &after : NULL, event));
}

static inline cl_int status_of(cl_event event) {
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}
