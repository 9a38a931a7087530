/* stream STEPS BYTES fresh|same: each step has the device make noise, which is new or as before, reads it,
 * checks it and prints a line. Then it prints "done", and waits for the end of stdin.
 * KILLED_AT=N ends it with SIGKILL before step N. */
#include <signal.h>

#include "opencl/setup.h"
#include "scenes.h"

#define MIX x = (x ^ x >> 16) * 0x7feb352d; x = (x ^ x >> 15) * 0x846ca68b; x ^= x >> 16;
#define QUOTED(...) #__VA_ARGS__
#define TEXT(...) QUOTED(__VA_ARGS__)

static cl_uint noise(cl_uint x) {
    MIX;
    return x;
}

int main(int argc, char **argv) {
    if (argc != 4) return 64;
    setlinebuf(stdout);
    size_t size = atol(argv[2]), count = size / sizeof(cl_uint);
    struct setup s = set_up();
    s.program = build_program(s.context, TEXT(kernel void noise(global uint *words, uint first) {
        uint x = first + get_global_id(0);
        MIX words[get_global_id(0)] = x;
    }));
    cl_command_queue queue = new_queue(s, 0);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, size, NULL);
    cl_kernel kernel = new_kernel(s, "noise", buffer);
    cl_uint *words = malloc(size);

    for (long step = 0; step < atol(argv[1]); step++) {
        if (step == setting("KILLED_AT", -1)) raise(SIGKILL);
        cl_uint first = strcmp(argv[3], "fresh") ? 0 : step * count, wrong = 0;
        CHECK(clSetKernelArg(kernel, 1, sizeof first, &first));
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, memset(words, 0, size), 0, NULL, NULL));
        for (size_t i = 0; i < count; i++) wrong |= words[i] ^ noise(first + i);
        REQUIRE(!wrong);
        printf("step %ld: %u\n", step, words[count - 1]);
    }
    puts("done");
    while (getchar() != EOF) continue;
}
