/* tests/programs/queue.h on in-order immediate lists. It needs the current loader. */
#define FAILURE_STATUS 70
#include "queue.h"
#include "gpu.h"
#include <pthread.h>
#include <sched.h>

struct queue {
    struct gpu gpu; /* the shared one, with values of its own */
    ze_command_list_handle_t list;
    ze_kernel_handle_t kernels[2];
    struct event done;
    int *result;
};

static struct gpu shared;

static void open_shared(void) { shared = gpu_open(); }

struct queue *queue_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_shared);
    struct queue *q = malloc(sizeof *q);
    q->gpu = shared;
    q->gpu.values = host_memory(&shared, BYTES);
    q->result = host_memory(&shared, sizeof *q->result);
    q->list = immediate_list(&shared);
    q->kernels[INCREMENT] = kernel_named(&q->gpu, "increment");
    q->kernels[DECREMENT] = kernel_named(&q->gpu, "decrement");
    q->done = plain_event(&shared);
    return q;
}

void queue_close(struct queue *q) {
    CHECK(zeCommandListDestroy(q->list));
    CHECK(zeKernelDestroy(q->kernels[INCREMENT]));
    CHECK(zeKernelDestroy(q->kernels[DECREMENT]));
    event_destroy(q->done);
    CHECK(zeMemFree(shared.context, q->gpu.values));
    CHECK(zeMemFree(shared.context, q->result));
    free(q);
}

void queue_launch(struct queue *q, enum kernel kernel, long count) {
    while (count-- > 0)
        launch(q->list, q->kernels[kernel], NULL);
}

void queue_launch_and_poll(struct queue *q, enum kernel kernel) {
    launch(q->list, q->kernels[kernel], q->done.handle);
    while (zeEventQueryStatus(q->done.handle) == ZE_RESULT_NOT_READY)
        sched_yield();
    CHECK(zeEventHostReset(q->done.handle));
}

void queue_launch_stuck(struct queue *q, enum kernel kernel) {
    struct event never = plain_event(&shared);
    CHECK(zeCommandListAppendLaunchKernel(q->list, q->kernels[kernel], &one_group, NULL, 1, &never.handle));
}

void queue_set_argument(struct queue *q, long count) {
    while (count-- > 0)
        CHECK(zeKernelSetArgumentValue(q->kernels[INCREMENT], 0, sizeof q->gpu.values, &q->gpu.values));
}

void queue_sync(struct queue *q) {
    CHECK(zeCommandListAppendBarrier(q->list, q->done.handle, 0, NULL));
    CHECK(zeEventHostSynchronize(q->done.handle, FOREVER));
    CHECK(zeEventHostReset(q->done.handle));
}

int queue_result(struct queue *q) {
    CHECK(zeCommandListAppendMemoryCopy(q->list, q->result, q->gpu.values, sizeof *q->result, NO_EVENTS));
    CHECK(zeCommandListHostSynchronize(q->list, FOREVER));
    return *q->result;
}
