/* two_phases FIRST SECOND: increments FIRST times, waits for a line or the end of stdin, then
 * decrements SECOND times. */
#include <stdlib.h>

#include "queue.h"

int main(int argc, char **argv) {
    if (argc != 3) return 64;
    struct queue *queue = queue_work(atol(argv[1]));
    getchar();
    queue_launch(queue, DECREMENT, atol(argv[2]));
    queue_sync(queue);
    printf("result %d\n", queue_result(queue));
}
