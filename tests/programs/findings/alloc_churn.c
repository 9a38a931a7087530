/* Takes a scratch buffer for each step, which one kernel writes and another reads.
 * In the near miss no two are of one size. */
#include "twins.h"

static void work(int count) {
    cl_mem scratch = NULL;
    for (int i = 0; i < count; i++) {
        if (!scratch) scratch = new_buffer(bytes_or(4 << 20) + (is("sizes") ? i : 0));
        CHECK(clSetKernelArg(increment, 0, sizeof scratch, &scratch));
        launch(queue, increment, NULL, NULL);
        launch(queue, increment, NULL, NULL);
        read_counter(queue, scratch);
        if (is("mended")) continue;
        CHECK(clReleaseMemObject(scratch));
        scratch = NULL;
    }
}
