/* For a program that grows along one axis: PROGRAM AXIS N makes N launches, checks that they ran,
 * and prints its own peak memory in KiB. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(i, n) for (long i = 0; i < (n); i++)

struct axis {
    const char *name;
    void (*grow)(long n);
};

/* `axes` ends with an entry that has no name. */
static const struct axis *axis_named(const struct axis *axes, const char *name) {
    for (; axes->name; axes++)
        if (!strcmp(axes->name, name)) return axes;
    fprintf(stderr, "there is no axis called %s\n", name);
    exit(2);
}

static void print_peak(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6)) printf("%ld\n", atol(line + 6));
    if (status) fclose(status);
}
