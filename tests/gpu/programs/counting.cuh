// Kernels that count their own launches on the device, so that a program knows what really ran.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#define CHECK(call)                                                                 \
    do {                                                                            \
        if (cudaError_t error = (call)) {                                           \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(error));  \
            exit(1);                                                                \
        }                                                                           \
    } while (0)

// Their header is not part of every installation of the toolkit.
extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);

typedef unsigned long long Count;

__global__ void before(Count *count) { atomicAdd(count, 1ULL); }
__global__ void inside(Count *count) { atomicAdd(count, 100ULL); }
__global__ void after(Count *count) { atomicAdd(count, 10000ULL); }

static Count *counter;

inline Count counted() {
    Count count;
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&count, counter, sizeof count, cudaMemcpyDeviceToHost));
    return count;
}

inline void print_count() { printf("{\"count\": %llu}\n", counted()); }

inline long long now_ns(clockid_t clock = CLOCK_MONOTONIC) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

inline cudaStream_t new_stream() {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    return stream;
}

inline void launch_many(long launches, cudaStream_t stream = 0) {
    for (long i = 0; i < launches; i++) before<<<1, 1, 0, stream>>>(counter);
}

inline void start_counting() {
    CHECK(cudaMalloc(&counter, sizeof *counter));
    CHECK(cudaMemset(counter, 0, sizeof *counter));
    CHECK(cudaDeviceSynchronize());
}
