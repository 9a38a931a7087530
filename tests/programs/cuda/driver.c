// A stand-in for libcuda.so.1 with one device, or STAND_IN_DEVICES. It loads the tool that the environment names, makes
// CUPTI's callbacks, and answers the questions that a tool asks. It runs nothing.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "stand_in.h"

#define STREAMS 64
#define ADDRESSES 4

const struct tracer *stand_in_tracer;
int stand_in_device;
_Atomic uint64_t stand_in_released_at;
_Atomic long stand_in_flushes;
long stand_in_dear_commands;
const char *stand_in_signal_at;
static struct stand_in_stream streams[STREAMS];
static int stream_count;
static __thread struct {
    CUdeviceptr address;
    unsigned type;
} addresses[ADDRESSES];

uint64_t stand_in_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ull + time.tv_nsec;
}

uint64_t stand_in_end(uint64_t end) { return end >= STAND_IN_HELD && stand_in_released_at ? stand_in_released_at : end; }

void stand_in_reach(const char *place) {
    if (!stand_in_signal_at || strcmp(place, stand_in_signal_at) || gettid() != getpid()) return;
    // Meanwhile a tool's thread may come to wait for a lock that this one holds.
    usleep(60000);
    raise(SIGTERM);
}

struct stand_in_stream *stand_in_stream(CUstream handle) {
    if (handle == CU_STREAM_LEGACY) handle = NULL;
    for (int at = 0; at < stream_count; at++)
        if (streams[at].handle == handle) return &streams[at];
    if (stream_count == STREAMS) abort();
    streams[stream_count].handle = handle;
    return &streams[stream_count++];
}

void stand_in_set_memory_type(CUdeviceptr address, unsigned type) {
    memmove(addresses + 1, addresses, sizeof addresses - sizeof *addresses);
    addresses[0].address = address;
    addresses[0].type = type;
}

struct record_fields stand_in_fields(void *record) {
#define FIELDS(type, correlation) \
    (struct record_fields){record + offsetof(type, start), record + offsetof(type, end), correlation}
#define CORRELATED(type) FIELDS(type, record + offsetof(type, correlationId))
    switch (((CUpti_Activity *)record)->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return CORRELATED(CUpti_ActivityKernel10);
    case CUPTI_ACTIVITY_KIND_MEMCPY: return CORRELATED(CUpti_ActivityMemcpy6);
    case CUPTI_ACTIVITY_KIND_MEMSET: return CORRELATED(CUpti_ActivityMemset4);
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER: return FIELDS(CUpti_ActivityUnifiedMemoryCounter3, NULL);
    default: abort();
    }
}

CUresult stand_in_call(CUpti_CallbackId id, const char *name, const void *parameters, const char *symbol,
                       CUresult (*body)(uint32_t, void *), void *user) {
    static uint32_t correlations;
    uint64_t kept = 0;
    CUresult result = CUDA_ERROR_UNKNOWN;
    CUpti_CallbackData data = {
        CUPTI_API_ENTER, name, parameters, &result, symbol, (CUcontext)STAND_IN_CONTEXT(stand_in_device),
        STAND_IN_CONTEXT(stand_in_device), &kept, __atomic_add_fetch(&correlations, 1, __ATOMIC_RELAXED),
    };
    if (stand_in_tracer) stand_in_tracer->call_back(id, &data);
    result = body(data.correlationId, user);
    data.callbackSite = CUPTI_API_EXIT;
    if (stand_in_tracer) stand_in_tracer->call_back(id, &data);
    return result;
}

CUresult cuInit(unsigned flags) {
    static int has_started;
    const char *tool = getenv("CUDA_INJECTION64_PATH");
    void *library = tool && !has_started++ ? dlopen(tool, RTLD_NOW) : NULL;
    int (*start)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
    if (start) start();
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { return *version = 13000, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = atoi(getenv("STAND_IN_DEVICES") ?: "1"), CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int room, CUdevice device) { return snprintf(name, room, "Stand-in GPU"), CUDA_SUCCESS; }
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) { return memset(uuid, 7 + device, sizeof *uuid), CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { return *bytes = 80ull << 30, CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) { return *value = 0, CUDA_SUCCESS; }

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers, CUdeviceptr address) {
    if (count != 1 || *attributes != CU_POINTER_ATTRIBUTE_MEMORY_TYPE) abort();
    for (int at = 0; at < ADDRESSES; at++)
        if (addresses[at].address == address) return *(unsigned *)*answers = addresses[at].type, CUDA_SUCCESS;
    abort();
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    return *status = stand_in_stream(stream)->is_captured, CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
    return stand_in_now() < stand_in_end(stand_in_stream(stream)->busy_until) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}
