/* ze_arguments FACTOR: a launch that takes its arguments along, as SYCL's v2 adapter makes them. */
#include "ze_stage.h"

int main(int count, char **words) {
    EXPECT(count == 2);
    gpu = gpu_open();
    use_module(read_spirv("scaling"));
    ze_kernel_handle_t kernel = kernel_on("scale", NULL);
    list = immediate_list(&gpu);
    int by = atoi(words[1]), *from = device_memory(&gpu, SIZE), *to = device_memory(&gpu, SIZE);
    void *arguments[] = {&from, &to, &by};
    CHECK(zeCommandListAppendLaunchKernelWithArguments(
        list, kernel, (ze_group_count_t){1, 1, 1}, (ze_group_size_t){COUNT, 1, 1}, arguments, NULL, NO_EVENTS));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    return 0;
}
