/* stuck STEPS: prints the count after each of so many launches, and then waits for ever on the null driver. */
#include "opencl/setup.h"

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    setlinebuf(stdout);
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_kernel kernel = new_kernel(s, "increment", counter);
    for (int step = atoi(argv[1]); step > 0; step--) {
        launch(queue, kernel, NULL, NULL);
        printf("%d\n", read_counter(queue, counter));
    }
    launch(queue, kernel, CREATE(clCreateUserEvent, s.context), NULL);
    CHECK(clFinish(queue));
}
