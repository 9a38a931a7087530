/* Sends an array from malloc to a kernel, and fetches it again. The twin keeps it within a buffer that the driver
 * has pinned. In the near misses the array is small, or is SVM. */
#include "twins.h"

static void work(int count) {
    size_t bytes = is("small") ? 4096 : bytes_or(1 << 20);
    cl_mem buffer = new_buffer(bytes);
    char *host = is("svm") ? clSVMAlloc(s.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0)
                           : malloc(bytes);
    if (is("mended")) {
        cl_mem pinned = CREATE(clCreateBuffer, s.context, CL_MEM_ALLOC_HOST_PTR, 2 * bytes, NULL);
        cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE;
        host = CREATE(clEnqueueMapBuffer, queue, pinned, CL_TRUE, both, 0, 2 * bytes, 0, NULL, NULL);
        host += bytes;
    }
    memset(host, 1, bytes);
    CHECK(clSetKernelArg(increment, 0, sizeof buffer, &buffer));
    launch(queue, increment, NULL, NULL);
    read_counter(queue, buffer);

    started = now();
    for (int i = 0; i < count; i++) {
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, NULL));
        launch(queue, increment, NULL, NULL);
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
    }
}
