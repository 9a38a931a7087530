/* Launches a sound kernel, then `stray` on no memory, and dies of that. `stray` works for some tenths of a second
 * first, on one core, so the program gets as far as `clFinish` unless something waits for each command. */
#include "opencl/setup.h"

static const char STRAY[] = "kernel void stray(global int *x) {\n"
                            "    uint y = get_global_id(0);\n"
                            "    for (int i = 0; i < 300000000; i++) y = (y ^ (y >> 7)) * 2654435761u + 1;\n"
                            "    atomic_add(x, y);\n"
                            "}\n";

int main(void) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_kernel sound = new_kernel(s, "increment", new_counter(s));
    s.program = build_program(s.context, STRAY);
    cl_kernel faulty = new_kernel(s, "stray", NULL);
    launch(queue, sound, NULL, NULL);
    launch(queue, faulty, NULL, NULL);
    CHECK(clFinish(queue));
}
