/* Launches where a tool's own state may be gone: in a thread's destructor and in an exit handler. */
#include <pthread.h>
#include <stdlib.h>

#include "queue.h"

static struct queue *queue;
static pthread_key_t key;

static void work(void) {
    queue_launch(queue, INCREMENT, 10);
    printf("result %d\n", queue_result(queue));
}

static void at_thread_exit(void *unused __attribute__((unused))) { work(); }

static void *thread_main(void *unused) {
    pthread_setspecific(key, queue);
    work();
    return unused;
}

int main(void) {
    queue = queue_work(10);
    atexit(work);
    pthread_key_create(&key, at_thread_exit);
    pthread_t thread;
    return pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL);
}
