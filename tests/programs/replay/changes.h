/* For the programs that depart from their usual calls in the one way that CHANGE names. */
#pragma once

#include <sys/mman.h>

#include "scenes.h"

/* A build with -DVERBOSE prints more, and allocates more, so that its addresses differ. */
#ifdef VERBOSE
#define NOTE(text) printf("note: %s, %p\n", text, malloc(100000))
#else
#define NOTE(text)
#endif

static inline bool changed(const char *name) { return !strcmp(getenv("CHANGE") ?: "", name); }

static inline int query_rounds(void) { return 2 + changed("more_queries") - changed("fewer_queries"); }

/* Memory after which any access faults. */
static inline int *at_the_edge(size_t size) {
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE)) _Exit(70);
    return (int *)(pages + page - size);
}

/* Runs `work` on the main thread, or with ON_A_THREAD=1 on another. */
static inline int work_somewhere(void *(*work)(void *)) {
    setlinebuf(stdout);
    if (setting("ON_A_THREAD", 0)) return pthread_join(start_thread(work, NULL), NULL);
    work(NULL);
    return 0;
}
