/* Each of the six image copies once, on 8 by 8 images of 4-byte pixels. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    ze_image_desc_t desc = {ZE_STRUCTURE_TYPE_IMAGE_DESC, .type = ZE_IMAGE_TYPE_2D,
                            .format = {ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_SINT},
                            .width = 8, .height = 8, .depth = 1};
    ze_image_handle_t first, second;
    CHECK(zeImageCreate(gpu.context, gpu.device, &desc, &first));
    CHECK(zeImageCreate(gpu.context, gpu.device, &desc, &second));
    int *source = host_memory(&gpu, BYTES), *pitched = host_memory(&gpu, BYTES);
    for (int i = 0; i < VALUES; i++)
        source[i] = i;
    const ze_image_region_t top_left = {0, 0, 0, 2, 2, 1}, bottom_right = {6, 6, 0, 2, 2, 1};
    const ze_image_region_t column = {3, 0, 0, 1, 2, 1};

    CHECK(zeCommandListAppendImageCopyFromMemory(list, first, source, NULL, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopy(list, second, first, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopyRegion(list, second, first, &top_left, &bottom_right, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopyFromMemoryExt(list, second, source + 20, &column, 64, 128, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopyToMemory(list, gpu.values, second, NULL, NO_EVENTS));
    CHECK(zeCommandListAppendImageCopyToMemoryExt(list, pitched, second, &top_left, 16, 32, NO_EVENTS));
    drain(&gpu, list);

    const int changed[VALUES] = {54, 55, [3] = 20, [8] = 62, 63, [11] = 36};
    for (int i = 0; i < VALUES; i++)
        EXPECT(gpu.values[i] == (changed[i] ?: i));
    EXPECT(!memcmp(pitched, (int[VALUES]){54, 55, [4] = 62, 63}, BYTES));

    CHECK(zeCommandListDestroy(list));
    CHECK(zeImageDestroy(first));
    CHECK(zeImageDestroy(second));
    CHECK(zeMemFree(gpu.context, source));
    CHECK(zeMemFree(gpu.context, pitched));
    gpu_close(&gpu);
}
