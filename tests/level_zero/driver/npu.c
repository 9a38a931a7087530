/* The two tables through which programs reach Intel's NPU. A kernel stands for a compiled network. */
#include "list.h"

static ze_result_t zeAppendGraphExecute(ze_command_list_handle_t list, ze_kernel_handle_t network,
                                        void *profiling, EVENT_PARAMETERS) {
    ENTER;
    LIVE(KERNEL, network);
    struct command *command = command_new(LAUNCH);
    command->launch = launch_copy(&network->state);
    command->launch.groups = (ze_group_count_t){1, 1, 1};
    return list_append(list, command, EVENTS);
}

static ze_result_t zeDriverGetExtension(ze_driver_handle_t driver, struct npu_extension *wanted) {
    ENTER;
    LIVE(DRIVER, driver);
    *wanted->table = npu_table(wanted->name);
    return *wanted->table ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

void *npu_table(const char *name) {
    static const struct npu_graph_table graphs = {.execute = zeAppendGraphExecute};
    static const struct npu_driver_table driver = {zeDriverGetExtension};
    if (!switches.npu)
        return NULL;
    if (!strcmp(name, "ZE_extension_graph"))
        return (void *)&graphs;
    return strcmp(name, "ZE_extension_driver_npu") ? NULL : (void *)&driver;
}
