/* Keeps a command running, from its callback, while it makes calls that must not wait for that command. */
#include <semaphore.h>
#include <time.h>

#include "setup.h"

static sem_t started, may_end, ended;

static void await(sem_t *semaphore, const char *what) {
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 30;
    check_at(sem_timedwait(semaphore, &limit), what, __LINE__);
}

static void CL_CALLBACK hold(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    sem_post(&started);
    await(&may_end, "the wait for the other calls");
}

static void CL_CALLBACK tell(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    sem_post(&ended);
}

static void fill(cl_command_queue queue, cl_mem buffer, cl_event *event) {
    CHECK(clEnqueueFillBuffer(queue, buffer, &(int){1}, sizeof(int), 0, sizeof(int), 0, NULL, event));
}

int main(void) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem buffer = new_counter(s);
    cl_event before, held, last;
    sem_init(&started, 0, 0), sem_init(&may_end, 0, 0), sem_init(&ended, 0, 0);
    fill(queue, buffer, &before);
    CHECK(clFlush(queue));
    fill(queue, buffer, &held);
    CHECK(clSetEventCallback(held, CL_RUNNING, hold, NULL));
    CHECK(clFlush(queue));
    await(&started, "the wait for the command to start");

    CHECK(clWaitForEvents(1, &before));
    for (int i = 0; i < 3000; i++) fill(queue, buffer, i == 2999 ? &last : NULL);
    CHECK(clSetEventCallback(last, CL_COMPLETE, tell, NULL));
    CHECK(clFlush(queue));

    sem_post(&may_end);
    await(&ended, "the wait for the last callback");
    CHECK(clFinish(queue));
}
