/* scribble SEED: overwrites parts of the memory that it shares with the profiler, as a wild pointer would.
 * With EARLY set, it keeps the profiler, its parent, stopped until then. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "queue.h"

/* Only pages in use are worth hitting. Returns how many there were. */
static int scribble(unsigned char *start, unsigned char *end, int seed) {
    long page = sysconf(_SC_PAGESIZE);
    int hit = 0;
    for (unsigned char *at = start, used; at < end; at += page) {
        if (mincore(at, page, &used) || !(used & 1)) continue;
        hit++;
        if (seed < 2) memset(at, -seed, page);
        else
            for (int n = 1 << seed % 12; n--;) at[rand() % page] = rand();
    }
    return hit;
}

int main(int argc, char **argv) {
    if (argc != 2) return 64;
    int seed = atoi(argv[1]), hit = 0;
    srand(seed);
    if (getenv("EARLY")) kill(getppid(), SIGSTOP);
    struct queue *queue = queue_work(1000);
    queue_launch(queue, INCREMENT, 1000);

    FILE *maps = fopen("/proc/self/maps", "r");
    void *start, *end;
    char line[4096], access[5];
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:xpuprof") && sscanf(line, "%p-%p %4s", &start, &end, access) == 3 &&
            !strcmp(access, "rw-s"))
            hit += scribble(start, end, seed);
    if (getenv("EARLY")) kill(getppid(), SIGCONT);
    if (!hit) return 65;

    queue_launch(queue, INCREMENT, 100000);
    queue_sync(queue);
    printf("result %d\n", queue_result(queue));
}
