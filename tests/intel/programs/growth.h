/* Measures how the process's memory grows over 50,000 launches. */
#pragma once
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

/* A round is longer than the 256 commands after which xpuprof collects by itself. */
enum { LAUNCHES_IN_A_ROUND = 500, MEASURED_ROUNDS = 100 };

/* Bytes that malloc has handed out, which with no hardware include the GPU's memory, and all other private
 * memory that can be written. Unlike the resident set, it does not depend on what was touched or on free
 * lists. */
static inline long bytes_in_use(void) {
    long kilobytes = -1;
    char line[200];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        sscanf(line, "VmData: %ld", &kilobytes);
    fclose(status);
    if (kilobytes < 0)
        abort();
    return kilobytes * 1024 - mallinfo2().fordblks;
}

typedef void round_of(int launches);

static inline long run_round(round_of *launch, int launches) {
    launch(launches);
    long bytes = bytes_in_use();
    /* Before a leak harms the machine. */
    if (bytes > 1 << 30) {
        puts("stopped, as it holds a gigabyte");
        exit(1);
    }
    return bytes;
}

/* Prints "held BYTES" and "grew BYTES". There are 58,000 launches in all. */
static inline void measure_growth(round_of *launch) {
    /* What is set up once, after many waits or many launches, is set up here. */
    for (int i = 0; i < 100; i++)
        run_round(launch, 10);
    for (int i = 0; i < 4; i++)
        run_round(launch, LAUNCHES_IN_A_ROUND);
    /* Commands that have yet to be collected come and go, so this runs from a peak to a trough. */
    long before = 0, after = LONG_MAX;
    for (int i = -5; i < MEASURED_ROUNDS + 5; i++) {
        long bytes = run_round(launch, LAUNCHES_IN_A_ROUND);
        if (i < 0 && bytes > before)
            before = bytes;
        if (i >= MEASURED_ROUNDS && bytes < after)
            after = bytes;
    }
    printf("held %ld\ngrew %ld\n", before, after - before);
}
