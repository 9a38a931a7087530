/* Launches in every way that the core API has: four shapes, a task, a clone, and a native kernel. */
#include "setup.h"

static void native(void *argument) { **(int **)argument = 1; }

int main(void) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_kernel kernel = new_kernel(s, "increment", counter);
    const size_t global[] = {24, 10, 6}, local[] = {4, 5, 3}, offset[] = {7, 7, 7};
    for (cl_uint dimensions = 1; dimensions <= 3; dimensions++)
        CHECK(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, global, NULL, 0, NULL, NULL));
    CHECK(clReleaseKernel(kernel));

    /* A new kernel may get the address of the old one, and must not get its name. */
    kernel = new_kernel(s, "decrement", counter);
    CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    launch(queue, CREATE(clCloneKernel, kernel), NULL, NULL);

    int ran = 0, *pointer = &ran;
    CHECK(clEnqueueNativeKernel(queue, native, &pointer, sizeof pointer, 0, NULL, NULL, 0, NULL, NULL));
    CHECK(clFinish(queue));
    printf("result %d, native %d\n", read_counter(queue, counter), ran);
}
