/* One thread launches on an OpenCL queue and another waits for it, as the API allows. They take turns by a relaxed
 * atomic, which orders nothing for ThreadSanitizer. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "opencl/setup.h"

enum { ROUNDS = 10, LAUNCHES = 10 };

static cl_command_queue queue;
static atomic_int turn;

static void await_turn(int wanted) {
    while (atomic_load_explicit(&turn, memory_order_relaxed) != wanted) sched_yield();
}

static void *finish_rounds(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        await_turn(2 * round + 1);
        CHECK(clFinish(queue));
        atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
    }
    return unused;
}

int main(void) {
    struct setup s = set_up();
    queue = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_kernel kernel = new_kernel(s, "increment", counter);
    pthread_t waiter;
    REQUIRE(!pthread_create(&waiter, NULL, finish_rounds, NULL));
    for (int round = 0; round < ROUNDS; round++) {
        await_turn(2 * round);
        for (int i = 0; i < LAUNCHES; i++) launch(queue, kernel, NULL, NULL);
        atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
    }
    pthread_join(waiter, NULL);
    printf("result %d\n", read_counter(queue, counter));
}
