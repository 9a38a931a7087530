/* threads WAVES WIDTH LAUNCHES: starts WIDTH threads at a time, each with a queue of its own. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "queue.h"

static long launches;
static atomic_long total;
static pthread_barrier_t all_started;

static void *work(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    struct queue *queue = queue_open();
    pthread_barrier_wait(&all_started);
    queue_launch(queue, INCREMENT, launches);
    queue_sync(queue);
    total += queue_result(queue);
    queue_close(queue);
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 4) return 64;
    int waves = atoi(argv[1]), width = atoi(argv[2]);
    launches = atol(argv[3]);
    pthread_barrier_init(&all_started, NULL, width);
    pthread_t threads[width];
    while (waves--) {
        for (int i = 0; i < width; i++)
            if (pthread_create(&threads[i], NULL, work, NULL)) return 1;
        for (int i = 0; i < width; i++) pthread_join(threads[i], NULL);
    }
    printf("result %ld\n", total);
}
