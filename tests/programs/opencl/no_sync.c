/* no_sync SCENE: learns that its launches have ended by some way other than waiting on their queue, and then
 * leaves with no exit handler. */
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "setup.h"

static struct setup s;
static cl_command_queue queue;
static cl_mem counter;
static cl_kernel increment;
static sem_t told;

static void CL_CALLBACK completed(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    sem_post(&told);
}

static void CL_CALLBACK destroyed(cl_context context, void *unused) {
    (void)context, (void)unused;
    sem_post(&told);
}

static cl_event launch_ten(cl_event after) {
    cl_event last;
    for (int i = 0; i < 10; i++) launch(queue, increment, i == 0 ? after : NULL, i == 9 ? &last : NULL);
    CHECK(clFlush(queue));
    return last;
}

static void callback(void) {
    CHECK(clSetEventCallback(launch_ten(NULL), CL_COMPLETE, completed, NULL));
    sem_wait(&told);
}

/* Another queue's barrier waits for them, and an older event of that queue is waited for in between. */
static void barrier(void) {
    cl_command_queue other = new_queue(s, 0);
    cl_event gate = CREATE(clCreateUserEvent, s.context), older;
    CHECK(clEnqueueMarkerWithWaitList(other, 0, NULL, &older));
    cl_event last = launch_ten(gate);
    CHECK(clEnqueueBarrierWithWaitList(other, 1, &last, NULL));
    CHECK(clWaitForEvents(1, &older));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(other));
}

/* Everything is released while they are held up. The context goes only if nobody keeps their events. */
static void context(void) {
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    CHECK(clSetContextDestructorCallback(s.context, destroyed, NULL));
    CHECK(clReleaseEvent(launch_ten(gate)));
    CHECK(clReleaseKernel(increment));
    CHECK(clReleaseProgram(s.program));
    CHECK(clReleaseMemObject(counter));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(s.context));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    sem_wait(&told);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    sem_init(&told, 0, 0);
    s = set_up();
    queue = new_queue(s, 0);
    counter = new_counter(s);
    increment = new_kernel(s, "increment", counter);
    if (!strcmp(argv[1], "callback")) callback();
    if (!strcmp(argv[1], "barrier")) barrier();
    if (!strcmp(argv[1], "context")) context();
    _exit(0);
}
