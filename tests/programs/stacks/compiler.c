/* A library that copies the counter to a buffer of its own, launches `churn` after that, and hands back a
 * marker's event. */
#include "stage.h"

__attribute__((always_inline)) static inline cl_event save(cl_command_queue queue, cl_mem from, cl_mem to,
                                                           cl_event after) {
    cl_event done;
    CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, sizeof(int), 1, &after, &done)); /* SITE save */
    return done;
}

cl_event run_stage(struct setup s, cl_command_queue queue, cl_mem counter, cl_event after) {
    cl_mem scratch = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, 4096, NULL);
    cl_kernel kernel = new_kernel(s, "churn", counter);
    cl_event saved = save(queue, counter, scratch, after), churned, done;
    launch(queue, kernel, saved, &churned);
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &churned, &done));
    CHECK(clReleaseEvent(after));
    CHECK(clReleaseEvent(saved));
    CHECK(clReleaseEvent(churned));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(scratch));
    return done;
}
