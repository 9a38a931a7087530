/* The stand-in GPU: its address space, and the batches that its engines have yet to run. It allocates
 * nothing, so it adds nothing to the growth of memory. */
#include "witness.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_REGIONS = 1 << 18, MOST_BATCHES = 1 << 18, MOST_ENGINES = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_slow;
static uint64_t running_ns;

/* In order of address, and apart. */
static struct region {
    uint64_t start, end;
    char *memory;
} regions[MOST_REGIONS];
static size_t region_count;

static struct {
    const void *receiver;
    struct engine state;
} engines[MOST_ENGINES];

/* A ring, in order of submission. One that has ended has no `start`. */
static struct batch {
    uint64_t start, call;
    unsigned engine;
} batches[MOST_BATCHES];
static size_t oldest, newest;

uint64_t host_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

/* The driver's tick with no hardware is 83.333 ns. */
uint64_t gpu_ticks(uint64_t ns) { return (unsigned __int128)ns * 1000 / 83333; }

/* Commands hold 48 bits of an address, or more, with or without the sign extended. */
static uint64_t low_bits(uint64_t address) { return address & ((1ull << 48) - 1); }

static size_t first_ending_after(uint64_t address) {
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Nothing is unmapped until its address is used again, so a command that outlives its memory writes after
 * free. */
void gpu_map(uint64_t gpu_address, size_t size, void *memory) {
    struct region new = {low_bits(gpu_address), low_bits(gpu_address) + size, memory};
    if (!size || !memory)
        return;
    pthread_mutex_lock(&lock);
    size_t first = first_ending_after(new.start), past = first;
    while (past < region_count && regions[past].start < new.end)
        past++;
    const struct region *old = &regions[first];
    bool is_mapped = past > first && old->start <= new.start && new.end <= old->end &&
                     old->memory + (new.start - old->start) == new.memory;
    if (!is_mapped) {
        if (region_count == MOST_REGIONS)
            give_up("too many allocations");
        memmove(&regions[first + 1], &regions[past], (region_count - past) * sizeof *regions);
        region_count += 1 - (past - first);
        regions[first] = new;
    }
    pthread_mutex_unlock(&lock);
}

void *gpu_memory(uint64_t gpu_address) {
    uint64_t address = low_bits(gpu_address);
    size_t i = first_ending_after(address);
    if (i == region_count || regions[i].start > address)
        give_up("GPU page fault at %#lx", gpu_address);
    return regions[i].memory + (address - regions[i].start);
}

void gpu_submit(const void *receiver, uint64_t start, bool wide_timestamps) {
    pthread_mutex_lock(&lock);
    unsigned e = 0;
    while (engines[e].receiver && engines[e].receiver != receiver)
        if (++e == MOST_ENGINES)
            give_up("too many engines");
    engines[e].receiver = receiver;
    engines[e].state.wide_timestamps = wide_timestamps;
    if (newest - oldest == MOST_BATCHES)
        give_up("too many unfinished batches");
    batches[newest++ % MOST_BATCHES] = (struct batch){start, program_call(), e};
    pthread_mutex_unlock(&lock);
    gpu_keep_pace();
}

bool gpu_step(void) {
    pthread_mutex_lock(&lock);
    uint64_t began = host_ns(), held_engines = 0, call = 0;
    bool ran = false;
    for (size_t i = oldest; i < newest; i++) {
        struct batch *batch = &batches[i % MOST_BATCHES];
        if (!batch->start || held_engines >> batch->engine & 1)
            continue;
        if (ran && batch->call != call)
            break;
        struct engine *engine = &engines[batch->engine].state;
        engine->next = engine->next ?: batch->start;
        if (run_commands(engine))
            ran = true, call = batch->call;
        if (engine->next)
            held_engines |= 1ull << batch->engine;
        else
            batch->start = 0;
    }
    while (oldest < newest && !batches[oldest % MOST_BATCHES].start)
        oldest++;
    for (unsigned e = 0; oldest == newest && e < MOST_ENGINES; e++)
        engines[e].state.is_computing = false;
    running_ns += ran ? host_ns() - began : 0;
    pthread_mutex_unlock(&lock);
    return ran;
}

uint64_t gpu_oldest_call(void) {
    pthread_mutex_lock(&lock);
    uint64_t call = oldest < newest ? batches[oldest % MOST_BATCHES].call : UINT64_MAX;
    pthread_mutex_unlock(&lock);
    return call;
}

bool gpu_is_busy(void) { return gpu_oldest_call() != UINT64_MAX; }

void gpu_keep_pace(void) {
    while (!is_slow && gpu_step())
        ;
}

void gpu_report(void) {
    note("total gpu_ns %lu", running_ns);
    note("total system_memory_fences %lu", system_memory_fences);
    note("total cache_flushes %lu", cache_flushes);
    note("total overlapping_kernels %lu", overlapping_kernels);
}

__attribute__((constructor)) static void choose_pace(void) {
    is_slow = !strcmp(getenv("INTEL_TEST_PACE") ?: "", "slow");
}
