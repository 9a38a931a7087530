/* storm FILE: four threads launch until killed. FILE, 8 bytes long, counts the launches that a sync has
 * waited for. The pid is printed once there are some. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "queue.h"

static _Atomic uint64_t *synced;

static void *work(void *first_batch) {
    struct queue *queue = queue_open();
    for (long batch = (long)first_batch;; batch = batch * 7 % 61) {
        queue_launch(queue, INCREMENT, batch);
        queue_sync(queue);
        if (atomic_fetch_add(synced, batch) == 0) dprintf(1, "%d\n", getpid());
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) return 64;
    synced = mmap(NULL, sizeof *synced, PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    pthread_t thread;
    for (long i = 1; i < 4; i++) pthread_create(&thread, NULL, work, (void *)i);
    work((void *)4);
}
