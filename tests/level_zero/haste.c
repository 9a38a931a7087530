/* Preloaded, this runs C++'s system clock 500 times as fast. With no hardware, Intel's driver spins for five
 * seconds by that clock at each query of timestamps that will never come. */
#include <stdint.h>
#include <time.h>

int64_t system_clock_now(void) __asm__("_ZNSt6chrono3_V212system_clock3nowEv");

int64_t system_clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * 1000000000ull + now.tv_nsec) * 500 % (1ull << 62);
}
