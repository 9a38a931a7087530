/* Launches `increment` six times on the program's own pool events: three times on one without timestamps,
 * reset between uses, twice on one with timestamps, which it prints, and once on an IPC pool's. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);

    struct event plain = plain_event(&gpu);
    for (int i = 1; i <= 3; i++) {
        EXPECT(zeEventQueryStatus(plain.handle) == ZE_RESULT_NOT_READY);
        launch(list, gpu.increment, plain.handle);
        CHECK(zeEventHostSynchronize(plain.handle, FOREVER));
        EXPECT(all_equal(&gpu, i));
        CHECK(zeEventHostReset(plain.handle));
    }
    event_destroy(plain);

    struct event timed = timestamp_event(&gpu);
    for (int i = 0; i < 2; i++) {
        launch(list, gpu.increment, timed.handle);
        print_event(timed.handle);
        CHECK(zeEventHostReset(timed.handle));
    }
    event_destroy(timed);

    struct event shared = event_in_pool(&gpu, ZE_EVENT_POOL_FLAG_IPC, NULL);
    launch(list, gpu.increment, shared.handle);
    CHECK(zeEventHostSynchronize(shared.handle, FOREVER));
    event_destroy(shared);

    EXPECT(all_equal(&gpu, 6));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
