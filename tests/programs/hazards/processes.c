/* processes COUNT: forks children that launch 10 times, wait until all have, and launch 10 more. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue.h"

int main(int argc, char **argv) {
    if (argc != 2) return 64;
    int count = atoi(argv[1]), failures = 0, status;
    pthread_barrier_t *all =
        mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(all, &shared, count);
    while (count--) {
        if (fork() != 0) continue;
        queue_work(10);
        pthread_barrier_wait(all);
        queue_work(10);
        return 0;
    }
    while (wait(&status) > 0) failures += status != 0;
    return failures;
}
