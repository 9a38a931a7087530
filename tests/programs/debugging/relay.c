/* A launch's callback, which runs on a thread of the driver's, launches again on the same queue. */
#include <semaphore.h>

#include "opencl/setup.h"

static cl_command_queue queue;
static cl_kernel kernel;

static void CL_CALLBACK relay(cl_event event, cl_int status, void *relayed) {
    (void)event;
    CHECK(status);
    launch(queue, kernel, NULL, NULL);
    sem_post(relayed);
}

int main(void) {
    struct setup s = set_up();
    cl_mem counter = new_counter(s);
    queue = new_queue(s, 0);
    kernel = new_kernel(s, "increment", counter);
    sem_t relayed;
    sem_init(&relayed, 0, 0);
    cl_event gate = CREATE(clCreateUserEvent, s.context), first;
    launch(queue, kernel, gate, &first);
    CHECK(clSetEventCallback(first, CL_COMPLETE, relay, &relayed));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&relayed);
    printf("result %d\n", read_counter(queue, counter));
}
