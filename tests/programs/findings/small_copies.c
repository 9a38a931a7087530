/* Reads a buffer back in pieces. In the near misses they are large, or a kernel runs between them. */
#include "twins.h"

static void work(int count) {
    size_t piece = is("large") ? (16 << 10) + 1 : bytes_or(256), all = piece * count;
    cl_mem buffer = new_buffer(all);
    char *host = memset(malloc(all), 1, all);
    CHECK(clSetKernelArg(increment, 0, sizeof buffer, &buffer));
    launch(queue, increment, NULL, NULL);
    CHECK(clFinish(queue));
    started = now();
    if (is("mended")) piece = all;
    for (size_t at = 0; at < all; at += piece) {
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, at, piece, host + at, 0, NULL, NULL));
        if (is("interleaved")) launch(queue, increment, NULL, NULL);
    }
}
