/* queue.h on OpenCL. */
#include "queue.h"

#include <pthread.h>
#include <sched.h>

#include "setup.h"

struct queue {
    cl_command_queue queue;
    cl_mem counter;
    cl_kernel kernels[2];
};

static struct setup shared;

static void set_up_shared(void) { shared = set_up(); }

struct queue *queue_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_shared);
    struct queue *q = malloc(sizeof *q);
    q->queue = new_queue(shared, 0);
    q->counter = new_counter(shared);
    q->kernels[INCREMENT] = new_kernel(shared, "increment", q->counter);
    q->kernels[DECREMENT] = new_kernel(shared, "decrement", q->counter);
    return q;
}

void queue_close(struct queue *q) {
    CHECK(clReleaseKernel(q->kernels[INCREMENT]));
    CHECK(clReleaseKernel(q->kernels[DECREMENT]));
    CHECK(clReleaseMemObject(q->counter));
    CHECK(clReleaseCommandQueue(q->queue));
    free(q);
}

void queue_launch(struct queue *q, enum kernel kernel, long count) {
    while (count-- > 0) launch(q->queue, q->kernels[kernel], NULL, NULL);
}

void queue_launch_and_poll(struct queue *q, enum kernel kernel) {
    cl_event event;
    launch(q->queue, q->kernels[kernel], NULL, &event);
    CHECK(clFlush(q->queue));
    while (status_of(event) != CL_COMPLETE) sched_yield();
    CHECK(clReleaseEvent(event));
}

void queue_launch_stuck(struct queue *q, enum kernel kernel) {
    launch(q->queue, q->kernels[kernel], CREATE(clCreateUserEvent, shared.context), NULL);
}

void queue_set_argument(struct queue *q, long count) {
    while (count-- > 0) CHECK(clSetKernelArg(q->kernels[INCREMENT], 0, sizeof q->counter, &q->counter));
}

void queue_sync(struct queue *q) { CHECK(clFinish(q->queue)); }

int queue_result(struct queue *q) { return read_counter(q->queue, q->counter); }
