/* `increment`, a copy and `twice` follow each other's events across three lists. Then the host resets the
 * first event and signals it itself, so the last launch waits for no command. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    int *copied = host_memory(&gpu, BYTES);
    ze_command_list_handle_t first = immediate_list(&gpu), last = immediate_list(&gpu);
    ze_command_list_handle_t copier = list_on(&gpu, queue_desc(1, 0));
    ze_event_handle_t incremented = plain_event(&gpu).handle, saved = plain_event(&gpu).handle;

    launch(first, gpu.increment, incremented);
    CHECK(zeCommandListAppendMemoryCopy(copier, copied, gpu.values, BYTES, saved, 1, &incremented));
    CHECK(zeCommandListAppendLaunchKernel(last, gpu.twice, &one_group, NULL, 1, &saved));
    drain(&gpu, last);

    CHECK(zeEventHostReset(incremented));
    CHECK(zeEventHostSignal(incremented));
    CHECK(zeCommandListAppendLaunchKernel(last, gpu.twice, &one_group, NULL, 1, &incremented));
    drain(&gpu, last);
    EXPECT(copied[0] == 1 && all_equal(&gpu, 4));
}
