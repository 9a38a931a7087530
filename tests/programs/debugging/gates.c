/* Commands behind user events: one that this thread sets later, and one that another thread sets while this
 * one is in a blocking read. Then prints whether a launch had ended when it returned. */
#include <pthread.h>

#include "opencl/setup.h"

static cl_event gate, behind;

static void *open_gate(void *unused) {
    REQUIRE(status_of(behind) > CL_COMPLETE);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return unused;
}

int main(void) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_kernel kernel = new_kernel(s, "increment", counter);

    gate = CREATE(clCreateUserEvent, s.context);
    launch(queue, kernel, gate, NULL);
    for (int i = 0; i < 99; i++) launch(queue, kernel, NULL, NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));

    gate = CREATE(clCreateUserEvent, s.context);
    launch(queue, kernel, gate, &behind);
    pthread_t thread;
    pthread_create(&thread, NULL, open_gate, NULL);
    printf("result %d\n", read_counter(queue, counter));
    pthread_join(thread, NULL);

    cl_event last;
    cl_kernel slow = new_kernel(s, "churn", counter);
    CHECK(clEnqueueNDRangeKernel(queue, slow, 1, NULL, &(size_t){256}, NULL, 0, NULL, &last));
    printf("ended %d\n", status_of(last) == CL_COMPLETE);
    CHECK(clFinish(queue));
}
