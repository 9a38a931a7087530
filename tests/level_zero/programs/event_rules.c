/* Makes six calls that a driver refuses for a counter-based event, then launches `increment` once on an event
 * without timestamps, and prints the junk that a query of it gives. */
#include "counter_event.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t in_order = immediate_list(&gpu), out_of_order = list_on(&gpu, queue_desc(0, 0));
    ze_command_list_handle_t regular;
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .flags = ZE_COMMAND_LIST_FLAG_IN_ORDER};
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &regular));
    struct event counter = counter_event(&gpu, "pool", false), plain = plain_event(&gpu);

    ze_result_t refusals[6];
    refusals[0] = zeEventHostReset(counter.handle);
    refusals[1] = zeEventHostSignal(counter.handle);
    refusals[2] = zeCommandListAppendEventReset(in_order, counter.handle);
    refusals[3] =
        zeCommandListAppendLaunchKernel(out_of_order, gpu.twice, &one_group, counter.handle, 0, NULL);
    refusals[4] = zeCommandListAppendWaitOnEvents(in_order, 1, &counter.handle); /* never yet used */
    refusals[5] = zeCommandListAppendLaunchKernel(regular, gpu.twice, &one_group, counter.handle, 0, NULL);
    for (int i = 0; i < 6; i++)
        CHECK(refusals[i] == ZE_RESULT_SUCCESS ? ZE_RESULT_ERROR_UNKNOWN : ZE_RESULT_SUCCESS);

    launch(in_order, gpu.increment, plain.handle);
    print_event(plain.handle);
    EXPECT(all_equal(&gpu, 1));

    event_destroy(counter);
    event_destroy(plain);
    CHECK(zeCommandListDestroy(in_order));
    CHECK(zeCommandListDestroy(out_of_order));
    CHECK(zeCommandListDestroy(regular));
    gpu_close(&gpu);
}
