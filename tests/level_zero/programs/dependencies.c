/* Submits `twice`, a copy and `increment` to three lists, against the order of their events and behind an
 * event that only the host signals. So it finishes only if appends do not block, and is right only in
 * dependency order. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    int *copied = host_memory(&gpu, BYTES);
    ze_command_list_handle_t last = immediate_list(&gpu), first = immediate_list(&gpu);
    ze_command_list_handle_t copier = list_on(&gpu, queue_desc(1, 0));
    struct event gate = plain_event(&gpu), incremented = plain_event(&gpu), saved = plain_event(&gpu);

    CHECK(zeCommandListAppendLaunchKernel(last, gpu.twice, &one_group, NULL, 1, &saved.handle));
    CHECK(zeCommandListAppendMemoryCopy(copier, copied, gpu.values, BYTES, saved.handle, 1,
                                        &incremented.handle));
    CHECK(zeCommandListAppendLaunchKernel(first, gpu.increment, &one_group, incremented.handle, 1,
                                          &gate.handle));
    EXPECT(zeEventHostSynchronize(incremented.handle, 1000000) == ZE_RESULT_NOT_READY);
    EXPECT(all_equal(&gpu, 0));

    CHECK(zeEventHostSignal(gate.handle));
    drain(&gpu, last);
    EXPECT(copied[0] == 1 && all_equal(&gpu, 2));

    event_destroy(gate);
    event_destroy(incremented);
    event_destroy(saved);
    CHECK(zeCommandListDestroy(last));
    CHECK(zeCommandListDestroy(first));
    CHECK(zeCommandListDestroy(copier));
    CHECK(zeMemFree(gpu.context, copied));
    gpu_close(&gpu);
}
