/* Uploads a buffer's old contents, and clears it before each launch. In the near miss, a launch comes between. */
#include "twins.h"

static void work(int count) {
    size_t bytes = bytes_or(16 << 20);
    char *host = memset(malloc(bytes), 1, bytes);
    cl_mem sums = new_buffer(bytes);
    CHECK(clSetKernelArg(increment, 0, sizeof sums, &sums));
    launch(queue, increment, NULL, NULL);
    CHECK(clFinish(queue));
    started = now();
    for (int step = 0; step < count; step++) {
        if (!is("mended")) CHECK(clEnqueueWriteBuffer(queue, sums, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
        if (is("read")) launch(queue, increment, NULL, NULL);
        CHECK(clEnqueueFillBuffer(queue, sums, &(int){0}, sizeof(int), 0, bytes, 0, NULL, NULL));
        launch(queue, increment, NULL, NULL);
    }
    REQUIRE(read_counter(queue, sums) == 1);
}
