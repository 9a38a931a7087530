/* An OpenCL driver with no compiler and no device, for what real ones make slow or impossible:
 * millions of launches, any kernel name, a wrong clock, and use after fork.
 *
 * A command runs inside its enqueue call. A kernel adds 1 to the int in its first argument, or takes 1
 * if it is called "decrement". A user event never completes, nor does a queue that has waited for one.
 *
 * NULL_DRIVER_CLOCK   how the profiling clock misbehaves; see `stamp`
 * NULL_DRIVER_TIMES   as in "gemm=200,read=5": those kernels and reads take so many microseconds, give or take 2%
 * NULL_DRIVER_DELAYS  as in "launch=30,wait=5": so many microseconds that a launch, read, write, wait,
 *                     allocate, free or build call spins for, with the device idle; and for "event", any call
 *                     that makes one
 * NULL_DRIVER_FRESH   if set, no handle is used twice, and objects are not on the heap
 * NULL_DRIVER_GPU     if set, the device says that it is a GPU with memory of its own
 * NULL_DRIVER_NVIDIA  if set, the platform has the name of NVIDIA's, and like it keeps no empty property list
 * NULL_DRIVER_STATS   if set, what the driver was asked for is printed at exit */
#pragma once

#include "opencl/setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(hidden)

/* Every kind of handle points at one of these. */
struct object {
    cl_icd_dispatch *dispatch;
    atomic_int references;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue_properties properties;
    bool stuck;
    char *bytes; /* a buffer's contents, a kernel's name, or a queue's property list */
    size_t size; /* a buffer's length, or a command's number */
    int *argument;
    cl_ulong start, end;
    void (*destructor)(cl_mem, void *);
    void *destructor_data;
};

#define OBJECT(handle) ((struct object *)(handle))

/* The table has room for OpenCL 3.1's entry, which older headers lack. */
enum { ENTRY_OF_3_1 = 149 };
extern union long_table {
    cl_icd_dispatch named;
    void *entries[ENTRY_OF_3_1 + 1];
} long_table;
extern cl_icd_dispatch dispatch;
extern atomic_long profiling_queues, commands;

void *new_object(cl_context context, cl_int *status);
cl_int retain(void *handle);
cl_int release(void *handle);
void free_object(void *handle);
void delay(const char *call);
cl_ulong now(void);

/* The last parameters of an enqueue. */
#define WAITS cl_uint count, const cl_event *after, cl_event *event
cl_int submit(cl_command_queue queue, WAITS);

/* For the clGet*Info functions, whose last parameters are named `room`, `out` and `size`. */
cl_int answer(const void *value, size_t length, size_t room, void *out, size_t *size);
#define QUERY cl_uint name, size_t room, void *out, size_t *size
#define ANSWER(type, value) answer(&(type){value}, sizeof(type), room, out, size)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, out, size)

#pragma GCC visibility pop
