// The least that a CUPTI profiler can cost: it asks for kernels' activity records, and only counts them. Name it in
// CUDA_INJECTION64_PATH. It uses the program's CUPTI, or else the file FLOOR_CUPTI.
//
// With FLOOR_MODE set, it has a callback on each launch that does nothing. As `callbacks` it asks for no records. As
// `sampled` it has them on for one early window, and so costs the least that a sampler can between its windows.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONCURRENT_KERNEL = 10, DRIVER_API = 1, LAUNCH = 307, LAUNCH_EX = 652, BUFFER_BYTES = 1 << 20 };

static int (*next_record)(uint8_t *, size_t, void **);
static int (*flush_all)(uint32_t);
static int (*enable)(int), (*disable)(int);
static int is_sampled;
static atomic_long records;
static long callbacks;

static void on_launch(void *user, int domain, uint32_t id, const void *data) {
    (void)user, (void)domain, (void)id, (void)data;
    callbacks++;
    if (is_sampled && callbacks == 2000) enable(CONCURRENT_KERNEL);
    if (is_sampled && callbacks == 4000) disable(CONCURRENT_KERNEL);
}

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *bytes = BUFFER_BYTES;
    *most_records = 0;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used) {
    (void)context, (void)stream, (void)bytes;
    long count = 0;
    for (void *record = NULL; next_record(buffer, used, &record) == 0;) count++;
    records += count;
    free(buffer);
}

static void print_count(void) {
    flush_all(0);
    printf("floor: %ld records, %ld callbacks\n", (long)records, callbacks);
    fflush(stdout);
}

int InitializeInjection(void) {
    void *cupti = dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
    if (!cupti) cupti = dlopen("libcupti.so.12", RTLD_NOW | RTLD_NOLOAD);
    if (!cupti) cupti = dlopen(getenv("FLOOR_CUPTI"), RTLD_NOW);
    if (!cupti) {
        fprintf(stderr, "floor: %s\n", dlerror());
        exit(1);
    }
    int (*register_callbacks)(void *, void *) = dlsym(cupti, "cuptiActivityRegisterCallbacks");
    enable = dlsym(cupti, "cuptiActivityEnable");
    next_record = dlsym(cupti, "cuptiActivityGetNextRecord");
    flush_all = dlsym(cupti, "cuptiActivityFlushAll");
    int (*subscribe)(void **, void *, void *) = dlsym(cupti, "cuptiSubscribe");
    int (*call_back)(uint32_t, void *, int, uint32_t) = dlsym(cupti, "cuptiEnableCallback");
    disable = dlsym(cupti, "cuptiActivityDisable");
    void *subscriber;
    const char *mode = getenv("FLOOR_MODE");
    is_sampled = mode && !strcmp(mode, "sampled");
    int error = register_callbacks(give_buffer, take_buffer) || (!mode && enable(CONCURRENT_KERNEL));
    if (mode)
        error |= subscribe(&subscriber, on_launch, NULL) || call_back(1, subscriber, DRIVER_API, LAUNCH) ||
                 call_back(1, subscriber, DRIVER_API, LAUNCH_EX);
    if (error) {
        fprintf(stderr, "floor: CUPTI refused\n");
        exit(1);
    }
    atexit(print_count);
    return 1;
}
