/* launches COUNT [STATUS]: the plainest GPU program. */
#include <stdlib.h>

#include "queue.h"

int main(int argc, char **argv) {
    queue_close(queue_work(argc > 1 ? atol(argv[1]) : 10));
    return argc > 2 ? atoi(argv[2]) : 0;
}
