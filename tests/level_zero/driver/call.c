/* The lock, refusals, and the argument conventions that many entry points share. */
#include "engine.h"
#include <errno.h>
#include <pthread.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool forked;
uint64_t calls_entered;
void (*_Atomic call_watcher)(const char *call);
_Thread_local const char *current_call, *last_refusal = "";

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }
void announce_change(void) { pthread_cond_broadcast(&changed); }

static uint64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

uint64_t deadline_after(uint64_t timeout_ns) {
    uint64_t now = monotonic_ns();
    return timeout_ns > UINT64_MAX - now ? UINT64_MAX : now + timeout_ns;
}

bool await_change(uint64_t deadline) {
    struct timespec until = {deadline / 1000000000, deadline % 1000000000};
    return monotonic_ns() < deadline &&
           pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}

static void in_forked_child(void) {
    forked = true;
    changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER; /* its waiters did not come along */
    unlock();
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(lock, unlock, in_forked_child); }

int enter(const char *call) {
    if (call_watcher)
        call_watcher(call);
    lock();
    current_call = call;
    calls_entered++;
    if (switches.log_calls)
        log_record("call", "\"call\":\"%s\"", call);
    if (forked)
        misuse(call, "called in a forked child");
    return 0;
}

void leave(int *entered) {
    engines_run_here();
    unlock();
}

ze_result_t refuse(ze_result_t result, const char *why) {
    last_refusal = why;
    log_record("refused", "\"call\":\"%s\",\"result\":%u,\"why\":\"%s\"", current_call, result, why);
    return result;
}

void misuse(const char *call, const char *why) {
    log_record("misuse", "\"call\":\"%s\",\"why\":\"%s\"", call, why);
}

void hazard(const char *kind) { log_record("hazard", "\"call\":\"%s\",\"kind\":\"%s\"", current_call, kind); }

void *chained(const void *next, uint32_t stype) {
    const ze_base_desc_t *link = next;
    while (link && link->stype != stype)
        link = link->pNext;
    return (void *)link;
}

uint32_t enumerate(uint32_t *count, const void *out, uint32_t available) {
    bool asking = *count == 0 || !out;
    *count = asking ? available : MIN(*count, available);
    return asking ? 0 : *count;
}

void copy_out(size_t *size, void *out, const void *bytes, size_t available) {
    if (out)
        memcpy(out, bytes, *size ? MIN(*size, available) : available);
    *size = available;
}
