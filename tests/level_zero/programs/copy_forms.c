/* A fill, then copies between every kind of memory: plain, from another context, and of a 2D and a 3D region.
 */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open(), other = gpu;
    other.context = new_context(gpu.driver);
    ze_command_list_handle_t list = immediate_list(&gpu);
    int *on_device = device_memory(&gpu, BYTES), *foreign = host_memory(&other, BYTES), *shared;
    CHECK(zeMemAllocShared(gpu.context,
                           &(ze_device_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC},
                           &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, BYTES, 64,
                           gpu.device, (void **)&shared));
    static int system[VALUES];
    for (int i = 0; i < VALUES; i++)
        system[i] = foreign[i] = i;

    CHECK(zeCommandListAppendMemoryFill(list, on_device, &(int){-1}, sizeof(int), BYTES, NO_EVENTS));
    CHECK(zeCommandListAppendMemoryCopy(list, on_device, system, 8 * sizeof(int), NO_EVENTS));
    CHECK(zeCommandListAppendMemoryCopy(list, shared, on_device, BYTES, NO_EVENTS));
    CHECK(
        zeCommandListAppendMemoryCopyFromContext(list, on_device, other.context, foreign, BYTES, NO_EVENTS));
    /* The values as 4 slices of 4 rows of 4. */
    enum { ROW = 4 * sizeof(int), SLICE = 4 * ROW };
    ze_copy_region_t flat_from = {4, 1, 0, 8, 2, 0}, flat_to = {0, 0, 0, 8, 2, 0};
    ze_copy_region_t deep_from = {0, 0, 1, 4, 3, 2}, deep_to = {12, 1, 2, 4, 3, 2};
    CHECK(zeCommandListAppendMemoryCopyRegion(list, gpu.values, &flat_to, ROW, 0, on_device, &flat_from, ROW,
                                              0, NO_EVENTS));
    CHECK(zeCommandListAppendMemoryCopyRegion(list, gpu.values, &deep_to, ROW, SLICE, on_device, &deep_from,
                                              ROW, SLICE, NO_EVENTS));
    drain(&gpu, list);

    for (int i = 0; i < VALUES; i++)
        EXPECT(shared[i] == (i < 8 ? i : -1));
    const int expected[VALUES] = {5,         6,         [4] = 9,   10,        [39] = 16,
                                  [43] = 20, [47] = 24, [55] = 32, [59] = 36, [63] = 40};
    EXPECT(!memcmp(gpu.values, expected, BYTES));

    CHECK(zeCommandListDestroy(list));
    CHECK(zeMemFree(gpu.context, on_device));
    CHECK(zeMemFree(gpu.context, shared));
    CHECK(zeMemFree(other.context, foreign));
    CHECK(zeContextDestroy(other.context));
    gpu_close(&gpu);
}
