// Works in three contexts on each device: its primary one, one of the program's own, and a green one. Each gets work
// while it is current, and again while another is. Device N runs 3 * (N + 3) kernels. Prints its result as JSON.
#include <cuda.h>

#include <vector>

#include "counting.cuh"

#define DRIVER(call) CHECK(cudaError_t(call))

struct Place {
    int device;
    CUcontext context;
    CUstream stream;
    Count *count;
};

// In the current context, unless it is given a stream.
static Place settle(int device, CUstream stream = nullptr) {
    Place place = {device, nullptr, stream ? stream : new_stream(), nullptr};
    DRIVER(cuCtxGetCurrent(&place.context));
    CHECK(cudaMalloc(&place.count, 2 * sizeof(Count)));
    return place;
}

static CUstream green_stream(int device) {
    CUdevResource all, part;
    CUdevResourceDesc description;
    CUgreenCtx context;
    CUstream stream;
    unsigned parts = 1;
    DRIVER(cuDeviceGetDevResource(device, &all, CU_DEV_RESOURCE_TYPE_SM));
    DRIVER(cuDevSmResourceSplitByCount(&part, &parts, &all, nullptr, 0, 8));
    DRIVER(cuDevResourceGenerateDesc(&description, &part, 1));
    DRIVER(cuGreenCtxCreate(&context, description, device, CU_GREEN_CTX_DEFAULT_STREAM));
    DRIVER(cuGreenCtxStreamCreate(&stream, context, CU_STREAM_NON_BLOCKING, 0));
    return stream;
}

int main() {
    int devices;
    CHECK(cudaGetDeviceCount(&devices));
    std::vector<Place> places;
    for (int device = 0; device < devices; device++) {
        CUcontext own;
        CHECK(cudaSetDevice(device));
        places.push_back(settle(device));
        places.push_back(settle(device, green_stream(device)));
        DRIVER(cuCtxCreate(&own, nullptr, 0, device));
        places.push_back(settle(device));
    }
    Count total = 0;
    for (size_t at = 0; at < places.size(); at++) {
        const Place &place = places[at], &other = places[(at + 2) % places.size()];
        DRIVER(cuCtxSetCurrent(other.context));
        DRIVER(cuMemsetD8Async(CUdeviceptr(place.count), 0, sizeof(Count), place.stream));
        DRIVER(cuCtxSetCurrent(place.context));
        for (int i = 0; i < place.device + 3; i++) before<<<1, 1, 0, place.stream>>>(place.count);
        CHECK(cudaGetLastError());
        DRIVER(cuCtxSetCurrent(other.context));
        DRIVER(cuMemcpyPeerAsync(CUdeviceptr(other.count + 1), other.context, CUdeviceptr(place.count), place.context,
                                 sizeof(Count), place.stream));
        DRIVER(cuStreamSynchronize(place.stream));
        Count count;
        DRIVER(cuMemcpyDtoH(&count, CUdeviceptr(other.count + 1), sizeof count));
        total += count;
    }
    printf("{\"devices\": %d, \"count\": %llu}\n", devices, total);
}
