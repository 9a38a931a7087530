/* Uploads a table before each launch that reads it. In the near miss, the launch changes the table. */
#include "twins.h"

static const char SOURCE[] = "kernel void read_table(global int *table, global int *sum) { *sum += table[9]; }\n"
                             "kernel void change_table(global int *table, global int *sum) { *sum += table[9]++; }\n";

static void work(int count) {
    size_t bytes = bytes_or(16 << 20);
    cl_mem table = new_buffer(bytes);
    char *host = memset(malloc(bytes), 1, bytes);
    s.program = build_program(s.context, SOURCE);
    cl_kernel kernel = new_kernel(s, is("changed") ? "change_table" : "read_table", table);
    CHECK(clSetKernelArg(kernel, 1, sizeof counter, &counter));
    /* The first step is the same in every variant, and is not timed. */
    for (int step = 0; step <= count; step++) {
        if (step == 0 || !is("mended"))
            CHECK(clEnqueueWriteBuffer(queue, table, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
        launch(queue, kernel, NULL, NULL);
        read_counter(queue, counter);
        if (step == 0) started = now();
    }
}
