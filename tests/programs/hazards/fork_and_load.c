/* Forks children that each load a library, while another thread makes calls without pause. A child that was born
 * with the dynamic linker's lock taken would hang. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue.h"

static atomic_int is_over;

static void *keep_calling(void *queue) {
    while (!is_over) queue_sync(queue);
    return NULL;
}

int main(void) {
    pthread_t caller;
    if (pthread_create(&caller, NULL, keep_calling, queue_work(1))) return 70;
    int status = 0, loaded = 0;
    while (loaded < 1000) {
        pid_t child = fork();
        if (!child) {
            alarm(10);
            _exit(!dlopen("libanl.so.1", RTLD_NOW));
        }
        if (waitpid(child, &status, 0) != child || status) break;
        loaded++;
    }
    is_over = 1;
    pthread_join(caller, NULL);
    printf("%d children loaded it\n", loaded);
}
