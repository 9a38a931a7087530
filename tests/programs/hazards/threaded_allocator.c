/* An allocator that starts a thread at its first use, as jemalloc can. That use may be the profiler's, before main. */
#include <pthread.h>
#include <stdio.h>

extern void *__libc_malloc(size_t size);

static void *background(void *unused) { return unused; }

void *malloc(size_t size) {
    static int started;
    if (!started++) pthread_create(&(pthread_t){0}, NULL, background, NULL);
    return __libc_malloc(size);
}

int main(void) { return puts("ran") < 0; }
