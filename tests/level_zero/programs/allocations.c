/* Holds 1, 3, 2, 6, 2 and 0 MB of device memory in turn, and 8 MB of host memory. One request fails. */
#include "gpu.h"

enum { MB = 1000000 };

int main(void) {
    struct gpu gpu = gpu_open();
    void *on_host = host_memory(&gpu, 8 * MB), *never;
    void *first = device_memory(&gpu, MB), *second = device_memory(&gpu, 2 * MB);
    CHECK(zeMemFree(gpu.context, first));
    ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    EXPECT(zeMemAllocDevice(gpu.context, &desc, 50 * MB, 3, gpu.device, &never) != ZE_RESULT_SUCCESS);
    CHECK(zeMemFree(gpu.context, device_memory(&gpu, 4 * MB)));
    CHECK(zeMemFree(gpu.context, second));
    CHECK(zeMemFree(gpu.context, on_host));
    gpu_close(&gpu);
}
