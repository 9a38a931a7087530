/* Finds writes after free, by the driver, xpuprof or the GPU. A freed block is filled with poison and held
 * back, and the poison is checked when the block is let go or the program ends. A read after free gets
 * poison. */
#include "witness.h"
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POISONED = 128 << 10, MOST_BLOCKS = 1 << 20, MOST_BYTES = 512 << 20 };

void __libc_free(void *);

static struct block {
    unsigned char *start;
    size_t size;
} blocks[MOST_BLOCKS];
static size_t oldest, newest, bytes_held;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_on;

static size_t poisoned(struct block block) { return block.size < MOST_POISONED ? block.size : MOST_POISONED; }

static void check(struct block block) {
    if (block.start[0] == POISON && !memcmp(block.start, block.start + 1, poisoned(block) - 1))
        return;
    size_t offset = 0;
    while (block.start[offset] == POISON)
        offset++;
    note("write after free, at byte %zu of %zu", offset, block.size);
}

EXPORTED void free(void *start) {
    if (!is_on || !start)
        return __libc_free(start);
    struct block freed = {start, malloc_usable_size(start)};
    memset(start, POISON, poisoned(freed));
    pthread_mutex_lock(&lock);
    while (newest - oldest == MOST_BLOCKS || bytes_held > MOST_BYTES) {
        struct block released = blocks[oldest++ % MOST_BLOCKS];
        check(released);
        bytes_held -= released.size;
        __libc_free(released.start);
    }
    blocks[newest++ % MOST_BLOCKS] = freed;
    bytes_held += freed.size;
    pthread_mutex_unlock(&lock);
}

void quarantine_report(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = oldest; i < newest; i++)
        check(blocks[i % MOST_BLOCKS]);
    pthread_mutex_unlock(&lock);
    note("total quarantined %zu", newest);
}

static void hold_lock(void) { pthread_mutex_lock(&lock); }
static void release_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void start(void) {
    is_on = getenv("INTEL_TEST_QUARANTINE");
    pthread_atfork(hold_lock, release_lock, release_lock);
}
