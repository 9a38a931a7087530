/* uploads new|same COUNT BYTES: uploads an array, changed each time or not, and prints the CPU seconds that took. */
#include <string.h>
#include <time.h>

#include "opencl/setup.h"

int main(int argc, char **argv) {
    REQUIRE(argc == 4);
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    size_t bytes = atol(argv[3]);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, bytes, NULL);
    char *host = memset(malloc(bytes), 1, bytes);
    clock_t start = 0;
    for (int step = 0; step <= atoi(argv[2]); step++) {
        host[0] += !strcmp(argv[1], "new");
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
        if (step == 0) start = clock();
    }
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
}
