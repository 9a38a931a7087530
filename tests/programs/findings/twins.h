/* A program `NAME VARIANT COUNT [BYTES]`, whose variants do the same work: "wasteful", "mended", and any near
 * misses. It defines `work`, and this prints how many nanoseconds that took. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "opencl/setup.h"

static const char *variant;
static struct setup s;
static cl_command_queue queue;
static cl_mem counter;
static cl_kernel increment;
static size_t given_bytes;
/* `work` sets it again if it has first to prepare what a real program would do once. */
static long started;

static inline bool is(const char *name) { return !strcmp(variant, name); }

static inline size_t bytes_or(size_t usual) { return given_bytes ?: usual; }

static inline cl_mem new_buffer(size_t bytes) { return CREATE(clCreateBuffer, s.context, 0, bytes, NULL); }

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000l + time.tv_nsec;
}

static void work(int count);

int main(int argc, char **argv) {
    REQUIRE(argc == 3 || argc == 4);
    variant = argv[1];
    given_bytes = argc == 4 ? atol(argv[3]) : 0;
    s = set_up();
    queue = new_queue(s, is("out-of-order") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    counter = new_counter(s);
    increment = new_kernel(s, "increment", counter);
    /* Drivers put off some work until the first launch. */
    launch(queue, increment, NULL, NULL);
    read_counter(queue, counter);

    started = now();
    work(atoi(argv[2]));
    CHECK(clFinish(queue));
    printf("%ld\n", now() - started);
}
