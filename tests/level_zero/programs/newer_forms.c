/* The forms that loader 1.8 lacks: a fill and a copy with parameters, `increment` with parameters, plain and
 * then cooperative, and `reverse` with arguments of every kind. */
#include "reverse.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    void *on_device = device_memory(&gpu, BYTES);
    ze_command_list_append_launch_kernel_param_cooperative_desc_t cooperative = {
        ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC, NULL, true};

    CHECK(zeCommandListAppendMemoryFillWithParameters(list, on_device, &(int){5}, sizeof(int), BYTES, NULL,
                                                      NO_EVENTS));
    CHECK(zeCommandListAppendMemoryCopyWithParameters(list, gpu.values, on_device, BYTES, NULL, NO_EVENTS));
    CHECK(zeCommandListAppendLaunchKernelWithParameters(list, gpu.increment, &one_group, NULL, NO_EVENTS));
    CHECK(zeCommandListAppendLaunchKernelWithParameters(list, gpu.increment, &one_group, &cooperative,
                                                        NO_EVENTS));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    EXPECT(all_equal(&gpu, 7));

    count_up(&gpu);
    ze_kernel_handle_t reverse = kernel_named(&gpu, "reverse");
    void *arguments[] = {&gpu.values, &(size_t){BYTES}, &line, &extra};
    CHECK(zeCommandListAppendLaunchKernelWithArguments(
        list, reverse, one_group, (ze_group_size_t){VALUES, 1, 1}, arguments, NULL, NO_EVENTS));
    CHECK(zeDeviceSynchronize(gpu.device));
    expect_reversed(&gpu);

    CHECK(zeKernelDestroy(reverse));
    CHECK(zeCommandListDestroy(list));
    CHECK(zeMemFree(gpu.context, on_device));
    gpu_close(&gpu);
}
