/* Four threads flush a queue each, 20 times. */
#include <pthread.h>

#include "opencl/setup.h"

static void *flush(void *queue) {
    for (int i = 0; i < 20; i++) CHECK(clFlush(queue));
    return NULL;
}

int main(void) {
    struct setup s = set_up();
    cl_command_queue queues[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) queues[i] = new_queue(s, 0);
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, flush, queues[i]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
