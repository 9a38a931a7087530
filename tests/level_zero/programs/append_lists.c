/* Runs two regular lists, of `increment` and of `twice`, from an immediate list: twice by the experimental
 * call, and once by the call with parameters, on an event whose timestamps it prints. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t immediate = immediate_list(&gpu), lists[2];
    struct event timed = timestamp_event(&gpu);
    for (int i = 0; i < 2; i++) {
        lists[i] = regular_list(&gpu, NULL);
        launch(lists[i], i ? gpu.twice : gpu.increment, NULL);
        CHECK(zeCommandListAppendBarrier(lists[i], NO_EVENTS));
        CHECK(zeCommandListClose(lists[i]));
    }

    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListImmediateAppendCommandListsExp(immediate, 2, lists, NO_EVENTS));
    CHECK(zeCommandListHostSynchronize(immediate, FOREVER));
    EXPECT(all_equal(&gpu, 6));
    CHECK(zeCommandListImmediateAppendCommandListsWithParameters(immediate, 2, lists, NULL, timed.handle, 0,
                                                                 NULL));
    print_event(timed.handle);
    EXPECT(all_equal(&gpu, 14));

    event_destroy(timed);
    CHECK(zeCommandListDestroy(immediate));
    for (int i = 0; i < 2; i++)
        CHECK(zeCommandListDestroy(lists[i]));
    gpu_close(&gpu);
}
