/* What the programs here share. Each takes the names of scenes, and plays them in turn. A scene checks what
 * the device gave it and prints it, so a replay that delivers nothing ends with status 70. Environment
 * variables change a program's pace or its calls, so that its command line is the same in both runs. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scene.h"

enum { COUNT = 64, SIZE = COUNT * sizeof(int), UNTOUCHED = -77, THREADS = 4 };

/* `scenes` ends with an empty entry. */
static inline int play(char **names, const struct scene *scenes) {
    setlinebuf(stdout);
    for (; *names; names++) {
        scene_named(*names, scenes).play();
        printf("played %s\n", *names);
    }
    return 0;
}

static inline void set_ramp(int *values, int first, int step) {
    for (int i = 0; i < COUNT; i++) values[i] = first + i * step;
}

static inline void require_ramp(const char *label, const int *values, int count, int first, int step) {
    for (int i = 0; i < count; i++) {
        if (values[i] == first + i * step) continue;
        fprintf(stderr, "%s: value %d is %d, not %d\n", label, i, values[i], first + i * step);
        _Exit(70);
    }
}

static inline void show_ramp(const char *label, const int *values, int first, int step) {
    require_ramp(label, values, COUNT, first, step);
    printf("%s: %d to %d\n", label, values[0], values[COUNT - 1]);
}

static inline unsigned checksum(const void *bytes, size_t size) {
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 33 + ((const unsigned char *)bytes)[i];
    return sum;
}

static inline long setting(const char *name, long otherwise) {
    return getenv(name) ? atol(getenv(name)) : otherwise;
}

/* With SLOW=1, gives the other threads the time to overtake this one, if anything lets them. */
static inline void dawdle(void) { usleep(setting("SLOW", 0) * 100000); }

static inline pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, argument)) _Exit(70);
    return thread;
}

/* Runs `body` on THREADS threads at once. Its argument is the thread's index. */
static inline void on_threads(void *(*body)(void *)) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) threads[i] = start_thread(body, (void *)i);
    for (long i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
