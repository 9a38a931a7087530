/* A plug-in that launches 10 times in `work`, and also as it is loaded if EAGER is set. */
#include <stdlib.h>

#include "queue.h"

void work(void) { queue_close(queue_work(10)); }

__attribute__((constructor)) static void loaded(void) {
    if (getenv("EAGER")) work();
}
