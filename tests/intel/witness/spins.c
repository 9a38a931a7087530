/* Notices that the driver is waiting, logs it, and lets the GPU move on. Every wait in the driver is a loop
 * that reads a C++ clock or yields, so a wait is a count of turns, whatever the machine's load. */
#include "witness.h"
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A call that does not wait takes a few turns. A loop tests its condition many times between two steps of the
 * GPU, so the GPU runs no further than the wait needs. */
enum { TURNS_OF_A_WAIT = 256, TURNS_PER_STEP = 32 };
/* When nothing can run, a wait's clock leaps, so that a time-out of five seconds passes in milliseconds. */
enum { LEAP_NS = 5000000 };

PER_THREAD struct spin *current_spin;

void waited_for_gpu(struct spin *spin) {
    if (!spin->noted && spin->within)
        note("waited in %s, added in %s", spin->call, spin->within);
    else if (!spin->noted)
        note("waited in %s", spin->call);
    spin->noted = true;
    if (!gpu_step()) {
        if (!spin->skipped_ns && spin == current_spin)
            note("spun in %s, with nothing that the GPU could run", spin->call);
        spin->skipped_ns += LEAP_NS;
        /* Another thread may be about to release it. */
        syscall(SYS_sched_yield);
    }
}

/* The driver also waits in its destructors, and on threads of its own, which holds up no call. A pause ends
 * such a wait. */
static struct spin *spin_outside_calls(void) {
    static PER_THREAD struct spin spin;
    static PER_THREAD uint64_t last_turn_ns;
    uint64_t now = host_ns();
    if (now - last_turn_ns > 5000000 || !gpu_is_busy())
        spin = (struct spin){.noted = true};
    last_turn_ns = now;
    return &spin;
}

static void take_turn(const void *caller) {
    if (!is_in_driver(caller))
        return;
    struct spin *spin = current_spin ?: spin_outside_calls();
    if (++spin->turns >= TURNS_OF_A_WAIT && spin->turns % TURNS_PER_STEP == 0)
        waited_for_gpu(spin);
}

static int64_t read_clock(clockid_t clock, const void *caller) {
    take_turn(caller);
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec + (current_spin ? current_spin->skipped_ns : 0);
}

EXPORTED int64_t system_clock_now(void) __asm__("_ZNSt6chrono3_V212system_clock3nowEv");
EXPORTED int64_t steady_clock_now(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");

int64_t system_clock_now(void) { return read_clock(CLOCK_REALTIME, __builtin_return_address(0)); }
int64_t steady_clock_now(void) { return read_clock(CLOCK_MONOTONIC, __builtin_return_address(0)); }

EXPORTED int sched_yield(void) {
    const void *caller = __builtin_return_address(0);
    take_turn(caller);
    return current_spin && is_in_driver(caller) ? 0 : syscall(SYS_sched_yield);
}
