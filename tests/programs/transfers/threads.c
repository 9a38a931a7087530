/* Four threads each upload an array twice and take it to the host and back, 50 times, on out-of-order queues and
 * between copies that the driver must refuse. Prints the error codes of those. */
#include <pthread.h>
#include <string.h>

#include "opencl/setup.h"

enum { THREADS = 4, ROUNDS = 50, SIZE = 8192 };

static struct setup s;

/* One thread waits at a time. On Intel's CPU runtime a waiting thread joins the workers. If they have no room for it,
 * its wait becomes a task, which may be run on top of the very work that it waits for, and then never ends. */
static void finish(cl_command_queue queue) {
    static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
    CHECK(clFlush(queue));
    pthread_mutex_lock(&waiting);
    CHECK(clFinish(queue));
    pthread_mutex_unlock(&waiting);
}

static void *work(void *codes) {
    cl_command_queue queue = new_queue(s, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    char host[SIZE];
    for (int round = 0; round < ROUNDS; round++) {
        cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, SIZE, NULL);
        cl_kernel increment = new_kernel(s, "increment", buffer);
        cl_event events[4];
        memset(host, round, SIZE);
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, 0, NULL, &events[0]));
        sprintf(codes, "%d %d %d %d", clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, NULL, 0, NULL, NULL),
                clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 8, SIZE, host, 0, NULL, NULL),
                clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, 1, NULL, NULL),
                clEnqueueReadBuffer(queue, NULL, CL_FALSE, 0, SIZE, host, 0, NULL, NULL));
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, 1, &events[0], &events[1]));
        launch(queue, increment, events[1], &events[2]);
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, 1, &events[2], &events[3]));
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, 1, &events[3], NULL));
        finish(queue);
        REQUIRE(host[0] == round + 1);
        for (int i = 0; i < 4; i++) CHECK(clReleaseEvent(events[i]));
        CHECK(clReleaseKernel(increment));
        CHECK(clReleaseMemObject(buffer));
    }
    return NULL;
}

int main(void) {
    s = set_up();
    pthread_t threads[THREADS];
    char codes[THREADS][64];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, codes[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL), puts(codes[i]);
}
