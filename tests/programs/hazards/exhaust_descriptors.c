/* exhaust_descriptors FREE: 40 threads start and launch 5 times each, while only FREE more descriptors can be opened. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "queue.h"

enum { THREADS = 40, LIMIT = 64 };

static pthread_barrier_t all_launched;

static void *work(void *queue) {
    queue_launch(queue, INCREMENT, 5);
    pthread_barrier_wait(&all_launched);
    queue_sync(queue);
    return (void *)(long)queue_result(queue);
}

int main(int argc, char **argv) {
    struct queue *queues[THREADS];
    for (int i = 0; i < THREADS; i++) queues[i] = queue_open();
    if (argc != 2 || setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT})) return 64;
    while (dup(STDIN_FILENO) >= 0) continue;
    for (int i = 1; i <= atoi(argv[1]); i++) close(LIMIT - i);

    pthread_t threads[THREADS];
    pthread_barrier_init(&all_launched, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, queues[i])) return 1;
    long total = 0;
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        total += (long)result;
    }
    printf("result %ld\n", total);
}
