/* Launches `churn`, then `decrement` on no memory, and dies of that. The faulty kernel is still to run when
 * its launch returns, so the program gets as far as `clFinish`, unless something waits for each command. */
#include "opencl/setup.h"

int main(void) {
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_kernel slow = new_kernel(s, "churn", counter), faulty = new_kernel(s, "decrement", NULL);
    CHECK(clEnqueueNDRangeKernel(queue, slow, 1, NULL, &(size_t){2048}, NULL, 0, NULL, NULL));
    launch(queue, faulty, NULL, NULL);
    CHECK(clFinish(queue));
}
