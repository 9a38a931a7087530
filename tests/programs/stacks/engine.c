/* A library that launches `increment` from a function that it does not export. */
#include "stage.h"

__attribute__((noinline)) static cl_event infer(cl_command_queue queue, cl_kernel kernel, cl_event after) {
    cl_event done;
    size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &after, &done)); /* SITE infer */
    return done;
}

cl_event run_stage(struct setup s, cl_command_queue queue, cl_mem counter, cl_event after) {
    cl_kernel kernel = new_kernel(s, "increment", counter);
    cl_event done = infer(queue, kernel, after);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseEvent(after));
    return done;
}
