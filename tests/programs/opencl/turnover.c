/* turnover ROUNDS: each round makes a queue, a program, a kernel and a buffer, launches once and releases them.
 * Prints by how many bytes the heap grew in the second half. */
#include <malloc.h>

#include "setup.h"

static long heap(void) {
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    struct setup s = set_up();
    long rounds = atol(argv[1]), halfway = 0;
    for (long round = 0; round < rounds; round++) {
        if (round == rounds / 2) halfway = heap();
        s.program = build_program(s.context, KERNELS);
        cl_command_queue queue = new_queue(s, 0);
        cl_mem counter = new_counter(s);
        cl_kernel kernel = new_kernel(s, "increment", counter);
        CHECK(clRetainKernel(kernel));
        CHECK(clReleaseKernel(kernel));
        launch(queue, kernel, NULL, NULL);
        if (round % 2) CHECK(clFinish(queue));
        CHECK(clReleaseKernel(kernel));
        CHECK(clReleaseMemObject(counter));
        CHECK(clReleaseCommandQueue(queue));
        CHECK(clReleaseProgram(s.program));
    }
    printf("%ld\n", heap() - halfway);
}
