/* ending HOW [PROGRAM...]: waits for 100 launches, submits 5 more, and ends as told. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "queue.h"

int main(int argc, char **argv) {
    const char *how = argv[argc > 1];
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    struct queue *queue = queue_work(100);
    queue_launch_stuck(queue, DECREMENT);
    queue_launch(queue, DECREMENT, 4);

    if (!strcmp(how, "sigkill")) raise(SIGKILL);
    if (!strcmp(how, "sigterm")) raise(SIGTERM);
    if (!strcmp(how, "sigsegv")) *(volatile int *)NULL = 0;
    if (!strcmp(how, "abort")) abort();
    if (!strcmp(how, "exit")) exit(3);
    if (!strcmp(how, "_exit")) _exit(3);
    if (!strcmp(how, "exit_group")) syscall(SYS_exit_group, 3);
    if (!strcmp(how, "exec")) execv(argv[2], argv + 2);
    return 64;
}
