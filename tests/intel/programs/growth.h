/* Measures how the process's memory grows over 50,000 launches. */
#pragma once
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

/* A round is longer than the 256 commands after which xpuprof collects by itself. */
enum { LAUNCHES_IN_A_ROUND = 500, WARM_UP_ROUNDS = 10, MEASURED_ROUNDS = 100 };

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

/* Prints "grew BYTES". It stops at a gigabyte, before a leak harms the machine. */
static inline void measure_growth(void (*run_round)(void)) {
    long before = 0, grown = 0;
    for (int round = -WARM_UP_ROUNDS; round < MEASURED_ROUNDS && grown < 1 << 30; round++) {
        if (round == -WARM_UP_ROUNDS || round == 0)
            before = bytes_in_use();
        run_round();
        grown = bytes_in_use() - before;
    }
    printf("grew %ld\n", grown);
}
