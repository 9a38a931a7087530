/* Threads on either API. Each waits for its turn before its first step: in the order of their creation, or
 * with BACKWARDS=1 in the opposite one. After that they race. */
#include <semaphore.h>

#include "queue.h"
#include "scenes.h"

enum { ROUNDS = 10 };

static sem_t turns[THREADS];
static int results[THREADS];
static struct queue *shared;

static void in_turn(long index, void (*step)(long)) {
    sem_wait(&turns[index]);
    step(index);
    long next = setting("BACKWARDS", 0) ? index - 1 : index + 1;
    if (next >= 0 && next < THREADS) sem_post(&turns[next]);
}

static void race(void *(*body)(void *)) {
    memset(results, 0, sizeof results);
    sem_post(&turns[setting("BACKWARDS", 0) ? THREADS - 1 : 0]);
    on_threads(body);
    require_ramp("the threads' results", results, THREADS, ROUNDS, ROUNDS);
    for (int i = 0; i < THREADS; i++) printf("thread %d counted %d\n", i, results[i]);
}

static struct queue *queues[THREADS];

static void step_on_own_queue(long index) {
    if (!queues[index]) queues[index] = queue_open();
    queue_launch(queues[index], INCREMENT, index + 1);
    results[index] = queue_result(queues[index]);
}

static void *finish_on_own_queue(void *argument) {
    long index = (long)argument;
    for (int round = 1; round < ROUNDS; round++) step_on_own_queue(index);
    queue_close(queues[index]);
    queues[index] = NULL;
    return NULL;
}

static void *use_own_queue(void *index) {
    in_turn((long)index, step_on_own_queue);
    return finish_on_own_queue(index);
}

static void own_queues(void) { race(use_own_queue); }

static void *step_once(void *index) {
    step_on_own_queue((long)index);
    return NULL;
}

static void step_on_a_new_thread(long index) { pthread_join(start_thread(step_once, (void *)index), NULL); }

static void *delegate(void *index) {
    in_turn((long)index, step_on_a_new_thread);
    return finish_on_own_queue(index);
}

/* The first steps are taken by threads of the threads, so the order of creation itself changes. */
static void nested_threads(void) { race(delegate); }

static void step_on_shared_queue(long index) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    int before = queue_result(shared);
    queue_launch(shared, INCREMENT, index + 1);
    queue_sync(shared);
    results[index] += queue_result(shared) - before;
    pthread_mutex_unlock(&mutex);
}

static void *use_shared_queue(void *index) {
    in_turn((long)index, step_on_shared_queue);
    for (int round = 1; round < ROUNDS; round++) step_on_shared_queue((long)index);
    return NULL;
}

static void shared_queue(void) {
    race(use_shared_queue);
    int total = queue_result(shared);
    require_ramp("the total", &total, 1, ROUNDS * THREADS * (THREADS + 1) / 2, 0);
    printf("in all %d\n", total);
}

int main(int argc, char **argv) {
    if (argc < 2) return 64;
    for (int i = 0; i < THREADS; i++) sem_init(&turns[i], 0, 0);
    /* The first queue sets up the device, which must not fall to whichever thread comes first. */
    shared = queue_open();
    return play(argv + 1,
                (struct scene[]){SCENE(own_queues), SCENE(nested_threads), SCENE(shared_queue), {0}});
}
