/* Takes a buffer to the host and back between launches. In the near miss, the host changes its last byte. */
#include "twins.h"

static void work(int count) {
    size_t bytes = bytes_or(16 << 20);
    char *host = memset(malloc(bytes), 1, bytes);
    cl_mem state = new_buffer(bytes);
    CHECK(clEnqueueWriteBuffer(queue, state, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
    CHECK(clSetKernelArg(increment, 0, sizeof state, &state));
    launch(queue, increment, NULL, NULL);
    CHECK(clFinish(queue));
    started = now();
    for (int step = 0; step < count; step++) {
        if (!is("mended")) {
            CHECK(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
            host[bytes - 1] += is("changed");
            CHECK(clEnqueueWriteBuffer(queue, state, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
        }
        launch(queue, increment, NULL, NULL);
    }
    REQUIRE(read_counter(queue, state) == 0x01010101 + 1 + count);
}
