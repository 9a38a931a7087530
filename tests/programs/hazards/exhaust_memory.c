/* Launches 10 times, takes all the memory that a limit allows, and launches again from the main thread and
 * from 20 others, which make their first calls only then. The driver lives on a little that is kept for it. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "queue.h"

enum { LATE = 20 };

static struct queue *queue;
static pthread_barrier_t all;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *launch_later(void *unused) {
    pthread_barrier_wait(&all);
    pthread_mutex_lock(&turn);
    queue_launch(queue, INCREMENT, 1);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&all);
    return unused;
}

/* Frees a list of blocks, each of which begins with the address of the next. */
static void free_all(void **block) {
    for (void **next; block; block = next) next = *block, free(block);
}

static void **take(void **list, size_t size, long most) {
    for (void **block; most-- > 0 && (block = malloc(size)); list = block) *block = list;
    return list;
}

int main(void) {
    queue = queue_work(10);
    pthread_t late[LATE];
    pthread_barrier_init(&all, NULL, LATE + 1);
    for (int i = 0; i < LATE; i++)
        if (pthread_create(&late[i], NULL, launch_later, NULL)) return 1;
    /* Crumbs between blocks that stay can serve only the driver's small objects. */
    enum { CRUMBS = 2000, CRUMB = 500 };
    static void *crumbs[CRUMBS];
    void **hoard = NULL;
    for (int i = 0; i < CRUMBS; i++) crumbs[i] = malloc(CRUMB), hoard = take(hoard, CRUMB, 1);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){0, RLIM_INFINITY})) return 1;
    for (size_t size = 1 << 20; size >= CRUMB; size /= 2) hoard = take(hoard, size, 1 << 30);
    for (int i = 0; i < CRUMBS; i++) free(crumbs[i]);

    queue_launch(queue, INCREMENT, 400);
    pthread_barrier_wait(&all);
    pthread_barrier_wait(&all);
    for (int i = 0; i < LATE; i++) pthread_join(late[i], NULL);
    free_all(hoard);
    queue_sync(queue);
    printf("result %d\n", queue_result(queue));
}
