/* checked clean|race|leak|unreleased|overflow: threads launch on queues that other threads have used.
 * Unless it is clean, the program also has that one fault of its own. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "queue.h"

enum { THREADS = 4, ROUNDS = 3, LAUNCHES = 25 };

static struct queue *queues[THREADS];
static pthread_barrier_t round_over;
static const char *fault;
static volatile long unguarded;
static char *volatile block;

static void *work(void *index) {
    for (int round = 0; round < ROUNDS; round++) {
        struct queue *queue = queues[((long)index + round) % THREADS];
        queue_launch(queue, INCREMENT, LAUNCHES);
        if (round == ROUNDS - 1) queue_sync(queue);
        pthread_barrier_wait(&round_over);
    }
    if (!strcmp(fault, "race")) unguarded++;
    if (!strcmp(fault, "leak")) block = malloc(1234), block = NULL;
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) return 64;
    fault = argv[1];
    pthread_t threads[THREADS];
    pthread_barrier_init(&round_over, NULL, THREADS);
    for (long i = 0; i < THREADS; i++) queues[i] = queue_open();
    for (long i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i)) return 1;
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    int total = 0;
    for (int i = 0; i < THREADS; i++) {
        total += queue_result(queues[i]);
        if (strcmp(fault, "unreleased")) queue_close(queues[i]);
        queues[i] = NULL;
    }
    printf("result %d\n", total);
    fflush(stdout);
    if (!strcmp(fault, "overflow")) {
        block = malloc(strlen(fault));
        block[strlen(fault)] = 0;
        free(block);
    }
}
