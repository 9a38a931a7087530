/* Launches `increment` six times, each on an event with timestamps that it does not rely on. Once the list is
 * done it prints, for each, its timestamps, or "never signalled", or "never ready" if only a wait succeeds.
 */
#include "gpu.h"

enum { LAUNCHES = 6 };

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    struct event events[LAUNCHES];
    for (int i = 0; i < LAUNCHES; i++) {
        events[i] = timestamp_event(&gpu);
        launch(list, gpu.increment, events[i].handle);
    }
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, LAUNCHES));

    for (int i = 0; i < LAUNCHES; i++) {
        if (zeEventHostSynchronize(events[i].handle, 1000000) != ZE_RESULT_SUCCESS)
            puts("never signalled");
        else if (zeEventQueryStatus(events[i].handle) != ZE_RESULT_SUCCESS)
            puts("never ready");
        else
            print_event(events[i].handle);
        event_destroy(events[i]);
    }
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
