/* Leaves a daemon behind that has launched 10 times. At the end of stdin it launches a million more. */
#include <unistd.h>

#include "queue.h"

int main(void) {
    int ready[2];
    if (pipe(ready)) return 1;
    if (fork() != 0) return close(ready[1]) || read(ready[0], &(char){0}, 1) != 1;
    if (daemon(1, 1)) return 1;
    queue_work(10);
    if (write(ready[1], "", 1) != 1) return 1;
    while (getchar() != EOF) continue;
    queue_work(1000000);
}
