/* plugins LIBRARY...: loads each in turn, runs it once after a user event, and unloads it, so that they tend
 * to share addresses and their events handles. One named `doomed.so` is deleted once it is loaded, and
 * `spare.so` takes its name. In the end the program kills itself. */
#include "stage.h"
#include <signal.h>
#include <string.h>

int main(int argc, char **argv) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    /* The driver loads the kernel as a library, which would otherwise take the first one's place. */
    launch(queue, new_kernel(s, "increment", counter), NULL, NULL);
    CHECK(clFinish(queue));
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        stage *run = stage_of(library);
        if (strstr(argv[i], "doomed.so"))
            REQUIRE(rename("spare.so", argv[i]) == 0);
        cl_event start = CREATE(clCreateUserEvent, s.context);
        CHECK(clSetUserEventStatus(start, CL_COMPLETE));
        cl_event done = run(s, queue, counter, start);
        CHECK(clFinish(queue));
        CHECK(clReleaseEvent(done));
        printf("%p\n", (void *)run);
        REQUIRE(dlclose(library) == 0);
    }
    fflush(stdout);
    raise(SIGKILL);
}
