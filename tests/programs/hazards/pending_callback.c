/* Ends with a callback still to come, whose data only the driver holds. */
#include <pthread.h>

#include "../opencl/setup.h"

static struct setup s;
static cl_mem buffer;

static void released(cl_mem memory, void *data) {
    (void)memory;
    free(data);
}

/* On a thread of its own, so that no stack keeps the address. */
static void *set_callback(void *unused) {
    CHECK(clSetMemObjectDestructorCallback(buffer, released, malloc(12345)));
    return unused;
}

int main(void) {
    pthread_t thread;
    s = set_up();
    buffer = CREATE(clCreateBuffer, s.context, 0, 64, NULL);
    return pthread_create(&thread, NULL, set_callback, NULL) || pthread_join(thread, NULL);
}
