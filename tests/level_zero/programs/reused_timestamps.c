/* Launches `increment` three times on one counter-based event with timestamps, which it reuses in flight. It
 * polls nothing. */
#include "counter_event.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    struct event gate = plain_event(&gpu), reused = counter_event(&gpu, "intel", true);

    CHECK(zeCommandListAppendWaitOnEvents(list, 1, &gate.handle));
    for (int i = 0; i < 3; i++)
        launch(list, gpu.increment, reused.handle);
    CHECK(zeEventHostSignal(gate.handle));
    print_event(reused.handle);
    EXPECT(all_equal(&gpu, 3));

    event_destroy(reused);
    event_destroy(gate);
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
