/* clock [MS]: prints "units TICKS_PER_SECOND NS_PER_TICK KERNEL_BITS DEVICE_BITS". Then it launches
 * `increment` again and again, each on an event whose timestamps it prints, until one is submitted over MS
 * milliseconds after zeInit. Before and after, it prints "pair HOST_NS TICKS". */
#include "gpu.h"
#include <time.h>

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void print_pair(const struct gpu *gpu) {
    uint64_t host, ticks;
    CHECK(zeDeviceGetGlobalTimestamps(gpu->device, &host, &ticks));
    printf("pair %lu %lu\n", host, ticks);
}

int main(int argc, char **argv) {
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    long until = now_ms() + (argc > 1 ? atol(argv[1]) : 0);
    struct gpu gpu = gpu_open();
    ze_device_properties_t current = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
    ze_device_properties_t older = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    CHECK(zeDeviceGetProperties(gpu.device, &current));
    CHECK(zeDeviceGetProperties(gpu.device, &older));
    printf("units %lu %lu %u %u\n", current.timerResolution, older.timerResolution,
           current.kernelTimestampValidBits, current.timestampValidBits);

    ze_command_list_handle_t list = immediate_list(&gpu);
    struct event timed = timestamp_event(&gpu);
    int launches = 0;
    print_pair(&gpu);
    for (bool last = false; !last; launches++) {
        last = now_ms() > until;
        launch(list, gpu.increment, timed.handle);
        print_event(timed.handle);
        CHECK(zeEventHostReset(timed.handle));
    }
    print_pair(&gpu);
    EXPECT(all_equal(&gpu, launches));

    event_destroy(timed);
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
