/* Forks with launches pending. The child launches on the queue it inherited and on one of its own. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue.h"

int main(void) {
    struct queue *queue = queue_open();
    queue_launch(queue, INCREMENT, 10);
    if (fork() == 0) {
        queue_launch(queue, DECREMENT, 3);
        queue_sync(queue);
        queue_close(queue_work(20));
        exit(0);
    }
    int status;
    wait(&status);
    queue_launch(queue, INCREMENT, 5);
    queue_sync(queue);
    printf("result %d\n", queue_result(queue));
    return status != 0;
}
