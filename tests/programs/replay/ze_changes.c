/* cl_changes.c on Level Zero. It prints the same. */
#include "changes.h"
#include "ze_stage.h"

static void *work(void *unused) {
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    for (int times = query_rounds(); times > 0; times--) {
        ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
        CHECK(zeDriverGet(&(uint32_t){1}, &gpu.driver));
        CHECK(zeDeviceGet(gpu.driver, &(uint32_t){1}, &gpu.device));
        CHECK(zeDeviceGetProperties(gpu.device, &properties));
    }
    gpu.context = new_context(gpu.driver);
    ze_module_desc_t spirv = read_spirv("scaling");
    ((uint8_t *)spirv.pInputModule)[spirv.inputSize / 2] ^= changed("source");
    use_module(spirv);
    ze_kernel_handle_t kernel = kernel_on("scale", NULL);
    list = immediate_list(&gpu);
    struct event done = plain_event(&gpu);
    NOTE("built");

    int by = changed("scalar") ? 4 : 3, *input = malloc(SIZE);
    set_ramp(input, 1, 1);
    input[COUNT / 2] += changed("data");
    int *from = device_memory(&gpu, SIZE), *to = device_memory(&gpu, changed("size") ? 2 * SIZE : SIZE);
    copy(list, from, input);
    CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof to, changed("swap") ? &from : &to));
    CHECK(zeKernelSetArgumentValue(kernel, 1, sizeof to, changed("swap") ? &to : &from));
    CHECK(zeKernelSetArgumentValue(kernel, 2, sizeof by, &by));
    for (int times = changed("extra_launch") ? 2 : 1; times > 0; times--) launch(list, kernel, NULL);
    for (int times = changed("extra_wait") ? 2 : 1; times > 0; times--)
        CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    NOTE("launched");
    if (changed("early_exit")) exit(0);

    size_t size = changed("short_read") ? SIZE / 2 : SIZE;
    int *result = at_the_edge(size);
    CHECK(zeCommandListAppendMemoryCopy(list, result, to, size, done.handle, 0, NULL));
    CHECK(zeEventHostSynchronize(done.handle, FOREVER));
    show_ramp("result", result, 3, 3);

    bool reordered = changed("release_order");
    if (reordered) CHECK(zeKernelDestroy(kernel));
    CHECK(zeCommandListDestroy(list));
    event_destroy(done);
    if (!reordered) CHECK(zeKernelDestroy(kernel));
    if (changed("late_call")) device_memory(&gpu, SIZE);
    puts("done");
    return unused;
}

int main(void) { return work_somewhere(work); }
