/* Device counters: a pure function of the host clock, so that the log can give both exactly. */
#include "engine.h"
#include <errno.h>
#include <time.h>

static uint64_t origin_ns;

void clock_start(void) {
    origin_ns = host_ns();
    log_record("init", "\"ns\":%lu,\"ticks_per_second\":%lu,\"kernel_bits\":%u,\"device_bits\":%u", origin_ns,
               clock_hz(), clock_kernel_bits(), clock_device_bits());
}

uint64_t host_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

/* Data Center Max's counter under ZE_TEST_WRAP_MS, and otherwise Battlemage's. */
uint64_t clock_hz(void) { return switches.wrap_ms ? 12000000 : 19200000; }
unsigned clock_device_bits(void) { return switches.wrap_ms ? 36 : 64; }
unsigned clock_kernel_bits(void) { return switches.wrap_ms ? 32 : 64; }

uint64_t low_bits(uint64_t ticks, unsigned bits) { return ticks & UINT64_MAX >> (64 - bits); }

uint64_t clock_ticks(ze_device_handle_t device, uint64_t ns) {
    /* Devices disagree by hours, or by a tenth of a second when all are about to wrap. */
    uint64_t at_origin = switches.wrap_ms
                             ? (1ull << 36) - (switches.wrap_ms + 100 * device->index) * (clock_hz() / 1000)
                             : (device->index + 1) * 123456789012ull;
    unsigned __int128 scaled =
        (unsigned __int128)(ns - origin_ns) * clock_hz() * (1000000 + switches.drift_ppm);
    return at_origin + (uint64_t)(scaled / 1000000000000000);
}

ze_result_t zeDeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t *host, uint64_t *ticks) {
    ENTER;
    LIVE(DEVICE, device);
    if (switches.virtual_function) { /* the kernel refuses, so the driver submits a command and waits */
        STALL_UNTIL(!device_busy(device));
        errno = EOPNOTSUPP;
    }
    *host = host_ns();
    /* The kernel gives 36 bits, however many the device is said to have. */
    *ticks = low_bits(clock_ticks(device, *host), 36);
    return ZE_RESULT_SUCCESS;
}
