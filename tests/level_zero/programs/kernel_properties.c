/* Launches `reverse`, and prints its "SIMD LOCAL SPILL" properties. */
#include "reverse.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    ze_kernel_handle_t reverse = kernel_named(&gpu, "reverse");
    ze_kernel_properties_t properties = {ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    CHECK(zeKernelGetProperties(reverse, &properties));
    printf("%u %u %u\n", properties.maxSubgroupSize, properties.localMemSize, properties.spillMemSize);
    EXPECT(properties.numKernelArgs == 4 && properties.requiredGroupSizeX == VALUES);

    count_up(&gpu);
    CHECK(zeKernelSetArgumentValue(reverse, 1, BYTES, NULL));
    CHECK(zeKernelSetArgumentValue(reverse, 2, sizeof line, &line));
    CHECK(zeKernelSetArgumentValue(reverse, 3, sizeof extra, &extra));
    launch(list, reverse, NULL);
    drain(&gpu, list);
    expect_reversed(&gpu);

    CHECK(zeKernelDestroy(reverse));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
