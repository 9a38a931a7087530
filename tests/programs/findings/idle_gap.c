/* Prepares each step for 20 ms, and only then submits it. The twin submits its steps ahead, and prepares while the
 * device has them. An event holds them, so that however slow the machine, no launch comes late but the first. */
#include <unistd.h>

#include "twins.h"

static void work(int count) {
    cl_event prepared = is("mended") ? CREATE(clCreateUserEvent, s.context) : NULL;
    for (int i = 0; i < count; i++) {
        if (!prepared) usleep(20000);
        launch(queue, increment, prepared, NULL);
        if (!prepared) CHECK(clFinish(queue));
    }
    if (prepared) usleep(20000 * count);
    if (prepared) CHECK(clSetUserEventStatus(prepared, CL_COMPLETE));
}
