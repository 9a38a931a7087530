/* random_work SEED STEPS: takes random, lawful steps with queues, events and buffers, which it often releases with
 * work pending. It waits for all of its work in the end, and prints how many launches it made. With
 * NEVER_POLLS set, it waits for an event before it asks about it. */
#include <sched.h>
#include <stdbool.h>

#include "setup.h"

enum { QUEUES = 3, EVENTS = 6, BYTES = 4096, LONG_BURST = 2100 };

static struct setup s;
static unsigned seed;
static cl_command_queue queues[QUEUES];
static cl_event events[EVENTS];
static cl_mem counter;
static cl_kernel increment;
static int launches;
/* The last launch of each released queue. */
static cl_event *leftovers;
static int leftover_count;

static int below(int limit) { return rand_r(&seed) % limit; }

static cl_command_queue open_queue(void) {
    cl_command_queue_properties order = below(4) ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return new_queue(s, order | (below(4) ? 0 : CL_QUEUE_PROFILING_ENABLE));
}

/* Any queue may wait for one of `events`, since its own queue has been flushed. */
static void keep(cl_command_queue queue, cl_event event) {
    cl_event *slot = &events[below(EVENTS)];
    if (*slot) CHECK(clReleaseEvent(*slot));
    *slot = event;
    CHECK(clFlush(queue));
}

static void launch_many(cl_command_queue queue, int count) {
    for (launches += count; count--;) launch(queue, increment, NULL, NULL);
}

static void launch_after(cl_command_queue queue, cl_event after) {
    cl_event event;
    launch(queue, increment, after, &event);
    launches++;
    keep(queue, event);
}

static void mark(cl_command_queue queue, cl_event after) {
    cl_event event;
    CHECK((below(2) ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(queue, !!after, after ? &after : NULL,
                                                                                  &event));
    keep(queue, event);
}

static void use_temporary(cl_command_queue queue) {
    static char in[BYTES], out[BYTES];
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, BYTES, NULL);
    switch (below(4)) {
    case 0: CHECK(clEnqueueWriteBuffer(queue, buffer, below(2), 0, BYTES, in, 0, NULL, NULL)); break;
    case 1: CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, out, 0, NULL, NULL)); break;
    case 2: CHECK(clEnqueueFillBuffer(queue, buffer, in, 4, 0, BYTES, 0, NULL, NULL)); break;
    default:;
        void *mapped = CREATE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL);
        CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    }
    CHECK(clReleaseMemObject(buffer));
}

static void await(cl_event event) {
    if (below(2) || getenv("NEVER_POLLS")) CHECK(clWaitForEvents(1, &event));
    while (status_of(event) != CL_COMPLETE) sched_yield();
}

static void replace(cl_command_queue *queue) {
    cl_command_queue_properties properties;
    CHECK(clGetCommandQueueInfo(*queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) CHECK(clFinish(*queue));
    launch(*queue, increment, NULL, &leftovers[leftover_count++]);
    launches++;
    CHECK(clReleaseCommandQueue(*queue));
    *queue = open_queue();
}

static void step(void) {
    cl_command_queue *queue = &queues[below(QUEUES)];
    cl_event event = events[below(EVENTS)];
    int choice = below(200);
    if (choice < 1) launch_many(*queue, LONG_BURST);
    else if (choice < 50) launch_many(*queue, 1 + below(30));
    else if (choice < 110) launch_after(*queue, below(2) ? event : NULL);
    else if (choice < 130) mark(*queue, below(2) ? event : NULL);
    else if (choice < 155) use_temporary(*queue);
    else if (choice < 180 && event) await(event);
    else if (choice < 190) CHECK(clFinish(*queue));
    else replace(queue);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    seed = atoi(argv[1]);
    int steps = atoi(argv[2]);
    leftovers = calloc(steps, sizeof *leftovers);
    s = set_up();
    counter = new_counter(s);
    increment = new_kernel(s, "increment", counter);
    for (int i = 0; i < QUEUES; i++) queues[i] = open_queue();
    while (steps--) step();
    for (int i = 0; i < QUEUES; i++) CHECK(clFinish(queues[i]));
    for (int i = 0; i < leftover_count; i++) CHECK(clWaitForEvents(1, &leftovers[i]));
    printf("launches %d\nresult %d\n", launches, read_counter(queues[0], counter));
}
