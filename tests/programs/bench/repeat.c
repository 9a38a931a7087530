/* repeat cheap|launch COUNT: makes a cheap call, or a launch with a wait after every 100, COUNT times. */
#include <stdlib.h>
#include <string.h>

#include "queue.h"

int main(int argc, char **argv) {
    if (argc != 3) return 64;
    struct queue *queue = queue_work(1000);
    for (long left = atol(argv[2]); left > 0; left -= 100) {
        if (!strcmp(argv[1], "cheap")) {
            queue_set_argument(queue, 100);
        } else {
            queue_launch(queue, INCREMENT, 100);
            queue_sync(queue);
        }
    }
    queue_close(queue);
}
