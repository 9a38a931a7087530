/* Makes calls that the driver refuses, among some that succeed, and prints each status. */
#include "setup.h"

int main(void) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_kernel kernel = new_kernel(s, "increment", counter);
    size_t one = 1;
    cl_event untouched = NULL;
    for (int i = 0; i < 3; i++) {
        printf("%d\n",
               clEnqueueNDRangeKernel(queue, kernel, 0, NULL, &one, NULL, 0, NULL, i ? &untouched : NULL));
        launch(queue, kernel, NULL, NULL);
    }
    printf("%d\n", clEnqueueNDRangeKernel(queue, CREATE(clCreateKernel, s.program, "decrement"), 1, NULL,
                                          &one, NULL, 0, NULL, NULL));
    printf("%d\n", clEnqueueWriteBuffer(queue, counter, CL_TRUE, 64, 4, &one, 0, NULL, NULL));
    printf("%d\n", clSetKernelArg(kernel, 9, sizeof counter, &counter));
    printf("%p\n", (void *)clCreateBuffer(s.context, 0, 0, NULL, NULL));
    cl_int status;
    clCreateKernel(s.program, "absent", &status);
    printf("%d\n%p\nresult %d\n", status, (void *)untouched, read_counter(queue, counter));
}
