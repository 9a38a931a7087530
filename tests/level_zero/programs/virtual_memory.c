/* Grows a pool as llama.cpp does: reserves a range, and maps two pieces of 2 MiB into it, end to end. Counts in
 * values that straddle the two, and finds them again after the second piece was unmapped and mapped anew. */
#include "gpu.h"

static char *pool;

static void map(const struct gpu *gpu, ze_physical_mem_handle_t piece, size_t at, size_t size) {
    CHECK(zeVirtualMemMap(gpu->context, pool + at, size, piece, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
}

int main(void) {
    struct gpu gpu = gpu_open();
    size_t page;
    CHECK(zeVirtualMemQueryPageSize(gpu.context, gpu.device, 2 << 20, &page));
    CHECK(zeVirtualMemReserve(gpu.context, NULL, 512 * page, (void **)&pool));
    ze_physical_mem_handle_t pieces[2];
    for (int i = 0; i < 2; i++) {
        ze_physical_mem_desc_t desc = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = page};
        CHECK(zePhysicalMemCreate(gpu.context, gpu.device, &desc, &pieces[i]));
        map(&gpu, pieces[i], i * page, page);
    }

    char *values = pool + page - BYTES / 2;
    ze_command_list_handle_t list = immediate_list(&gpu);
    CHECK(zeKernelSetArgumentValue(gpu.increment, 0, sizeof values, &values));
    CHECK(zeCommandListAppendMemoryCopy(list, values, gpu.values, BYTES, NO_EVENTS));
    launch(list, gpu.increment, NULL);
    drain(&gpu, list);
    CHECK(zeVirtualMemUnmap(gpu.context, pool + page, page));
    map(&gpu, pieces[1], page, page);
    CHECK(zeCommandListAppendMemoryCopy(list, gpu.values, values, BYTES, NO_EVENTS));
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, 1));

    CHECK(zeVirtualMemUnmap(gpu.context, pool, 2 * page));
    for (int i = 0; i < 2; i++)
        CHECK(zePhysicalMemDestroy(gpu.context, pieces[i]));
    CHECK(zeVirtualMemFree(gpu.context, pool, 512 * page));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
