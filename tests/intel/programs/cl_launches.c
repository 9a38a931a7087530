/* cl_launches no_event|events: launches `increment` in rounds, and prints the growth of memory. It waits
 * after each round, unless NEVER_WAITS is set. */
#include "growth.h"
#include "opencl/setup.h"
#include <string.h>

static cl_command_queue queue;
static cl_kernel increment;

static void without_events(int launches) {
    for (int i = 0; i < launches; i++)
        launch(queue, increment, NULL, NULL);
    if (!getenv("NEVER_WAITS"))
        CHECK(clFinish(queue));
}

/* Each launch follows the event of the one before, which is then released. */
static void with_events(int launches) {
    cl_event last = NULL, next;
    for (int i = 0; i < launches; i++, last = next) {
        launch(queue, increment, last, &next);
        if (last)
            CHECK(clReleaseEvent(last));
    }
    if (!getenv("NEVER_WAITS"))
        CHECK(clWaitForEvents(1, &last));
    CHECK(clReleaseEvent(last));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 && (!strcmp(argv[1], "events") || !strcmp(argv[1], "no_event")));
    struct setup s = set_up();
    queue = new_queue(s, 0);
    increment = new_kernel(s, "increment", new_counter(s));
    measure_growth(!strcmp(argv[1], "events") ? with_events : without_events);
}
