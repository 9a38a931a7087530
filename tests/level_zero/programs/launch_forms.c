/* Launches `increment` in the plain, cooperative and indirect forms. Then a multiple indirect launch offers
 * `increment`, `twice` and `increment`, of which the count in memory lets the first two run. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    struct event gate = plain_event(&gpu);
    ze_group_count_t *groups = host_memory(&gpu, 3 * sizeof *groups);
    uint32_t *how_many = host_memory(&gpu, sizeof *how_many);
    ze_kernel_handle_t kernels[] = {gpu.increment, gpu.twice, gpu.increment};

    launch(list, gpu.increment, NULL);
    CHECK(zeCommandListAppendLaunchCooperativeKernel(list, gpu.increment, &one_group, NO_EVENTS));
    CHECK(zeCommandListAppendLaunchKernelIndirect(list, gpu.increment, groups, NULL, 1, &gate.handle));
    CHECK(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 3, kernels, how_many, groups, NO_EVENTS));
    /* The counts are known only after the appends. */
    groups[0] = groups[1] = groups[2] = one_group;
    *how_many = 2;
    CHECK(zeEventHostSignal(gate.handle));
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, 8));

    event_destroy(gate);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeMemFree(gpu.context, groups));
    CHECK(zeMemFree(gpu.context, how_many));
    gpu_close(&gpu);
}
