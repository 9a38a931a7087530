/* Runs a mutable list's one launch as `increment`, then swaps its kernel for `twice` and its signal event for
 * another, and runs it again. Prints both events' timestamps. */
#include "gpu.h"

static void run(ze_command_queue_handle_t queue, ze_command_list_handle_t list) {
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
}

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t list = regular_list(
        &gpu, &(ze_mutable_command_list_exp_desc_t){ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC});
    struct event first = timestamp_event(&gpu), second = timestamp_event(&gpu);

    uint64_t id;
    ze_mutable_command_id_exp_desc_t wanted = {
        ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC, NULL,
        ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS | ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT |
            ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE | ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT |
            ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION};
    ze_kernel_handle_t kernels[] = {gpu.increment, gpu.twice};
    CHECK(zeCommandListGetNextCommandIdWithKernelsExp(list, &wanted, 2, kernels, &id));
    launch(list, gpu.increment, first.handle);
    run(queue, list);
    print_event(first.handle);
    CHECK(zeEventHostReset(first.handle));

    ze_mutable_group_size_exp_desc_t size = {
        ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC, NULL, id, VALUES / 2, 1, 1};
    ze_mutable_group_count_exp_desc_t count = {ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC, &size, id,
                                               &(ze_group_count_t){2, 1, 1}};
    ze_mutable_kernel_argument_exp_desc_t argument = {
        ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC, &count, id, 0, sizeof gpu.values, &gpu.values};
    CHECK(zeCommandListUpdateMutableCommandKernelsExp(list, 1, &id, &gpu.twice));
    CHECK(zeCommandListUpdateMutableCommandsExp(
        list, &(ze_mutable_commands_exp_desc_t){ZE_STRUCTURE_TYPE_MUTABLE_COMMANDS_EXP_DESC, &argument}));
    CHECK(zeCommandListUpdateMutableCommandSignalEventExp(list, id, second.handle));
    run(queue, list);
    print_event(second.handle);
    EXPECT(zeEventQueryStatus(first.handle) == ZE_RESULT_NOT_READY);
    EXPECT(all_equal(&gpu, 2));

    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
    event_destroy(first);
    event_destroy(second);
    gpu_close(&gpu);
}
