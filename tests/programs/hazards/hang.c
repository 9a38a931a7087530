/* Waits for 10 launches, then for one that never ends. Prints its pid first. */
#include <unistd.h>

#include "queue.h"

int main(void) {
    struct queue *queue = queue_work(10);
    queue_launch_stuck(queue, DECREMENT);
    dprintf(1, "%d\n", getpid());
    queue_sync(queue);
}
