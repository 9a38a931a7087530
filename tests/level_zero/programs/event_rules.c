/* Makes the four calls that a driver refuses for a counter-based event, then launches `increment` once on an
 * event without timestamps, and prints the junk that a query of it gives. */
#include "counter_event.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t in_order = immediate_list(&gpu), out_of_order = list_on(&gpu, queue_desc(0, 0));
    struct event counter = counter_event(&gpu, "pool", false), plain = plain_event(&gpu);

    ze_result_t refusals[4];
    refusals[0] = zeEventHostReset(counter.handle);
    refusals[1] = zeEventHostSignal(counter.handle);
    refusals[2] = zeCommandListAppendEventReset(in_order, counter.handle);
    refusals[3] =
        zeCommandListAppendLaunchKernel(out_of_order, gpu.twice, &one_group, counter.handle, 0, NULL);
    for (int i = 0; i < 4; i++)
        EXPECT(refusals[i] != ZE_RESULT_SUCCESS);

    launch(in_order, gpu.increment, plain.handle);
    print_event(plain.handle);
    EXPECT(all_equal(&gpu, 1));

    event_destroy(counter);
    event_destroy(plain);
    CHECK(zeCommandListDestroy(in_order));
    CHECK(zeCommandListDestroy(out_of_order));
    gpu_close(&gpu);
}
