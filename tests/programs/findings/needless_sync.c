/* Waits after each launch. In the near misses the wait guards something. */
#include "twins.h"

static void work(int count) {
    int copy;
    volatile int *seen = &copy;
    cl_command_queue queues[] = {queue, is("two-queues") ? new_queue(s, 0) : queue};
    if (is("mapped")) {
        seen = CREATE(clEnqueueMapBuffer, queue, new_counter(s), CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL);
    } else if (is("shared")) {
        seen = clSVMAlloc(s.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0);
        CHECK(clSetKernelArgSVMPointer(increment, 0, (void *)seen));
    }
    /* BYTES lengthens the kernel: it has a work item for each. */
    size_t items = bytes_or(1);
    for (int i = 0; i < count; i++) {
        if (is("read-back")) CHECK(clEnqueueReadBuffer(queue, counter, CL_FALSE, 0, 4, &copy, 0, NULL, NULL));
        CHECK(clEnqueueNDRangeKernel(queues[i % 2], increment, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (is("mapped-each-step")) {
            seen = CREATE(clEnqueueMapBuffer, queue, counter, CL_FALSE, CL_MAP_READ, 0, 4, 0, NULL, NULL);
        }
        if (!is("mended")) CHECK(clFinish(queues[i % 2]));
        (void)*seen;
        if (is("mapped-each-step"))
            CHECK(clEnqueueUnmapMemObject(queue, counter, (void *)seen, 0, NULL, NULL));
    }
}
