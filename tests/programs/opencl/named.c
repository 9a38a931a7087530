/* named NAME...: launches a kernel of each name once. Only the null driver takes any name. */
#include "setup.h"

int main(int argc, char **argv) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    for (int i = 1; i < argc; i++) launch(queue, new_kernel(s, argv[i], counter), NULL, NULL);
    CHECK(clFinish(queue));
}
