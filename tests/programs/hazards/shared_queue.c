/* Four threads launch on one OpenCL queue and wait for it, as the API allows. */
#include <pthread.h>

#include "opencl/setup.h"

enum { THREADS = 4, WAITS = 10, LAUNCHES = 10 };

static cl_command_queue queue;

static void *work(void *kernel) {
    for (int i = 1; i <= WAITS * LAUNCHES; i++) {
        launch(queue, kernel, NULL, NULL);
        if (i % LAUNCHES == 0) CHECK(clFinish(queue));
    }
    return NULL;
}

int main(void) {
    struct setup s = set_up();
    queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, work, new_kernel(s, "increment", counter)));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    printf("result %d\n", read_counter(queue, counter));
}
