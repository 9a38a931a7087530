/* long_run sync|poll|never COUNT: launches COUNT times, and waits every 100, only polls, or does neither.
 * COUNT is a multiple of 100. It prints its result, then stays until the end of stdin to be measured. */
#include <stdlib.h>
#include <string.h>

#include "queue.h"

int main(int argc, char **argv) {
    if (argc != 3) return 64;
    struct queue *queue = queue_open();
    for (long left = atol(argv[2]); left > 0; left -= 100) {
        queue_launch(queue, INCREMENT, 99);
        if (!strcmp(argv[1], "poll")) queue_launch_and_poll(queue, INCREMENT);
        else queue_launch(queue, INCREMENT, 1);
        if (!strcmp(argv[1], "sync")) queue_sync(queue);
    }
    printf("result %d\n", queue_result(queue));
    fflush(stdout);
    while (getchar() != EOF) continue;
    queue_close(queue);
}
