/* Gives each work item a launch of its own. In the near miss the host needs each result. */
#include "twins.h"

static void work(int count) {
    size_t items = is("mended") ? count : 1;
    for (int done = 0; done < count; done += items) {
        CHECK(clEnqueueNDRangeKernel(queue, increment, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (is("read-back")) read_counter(queue, counter);
    }
}
