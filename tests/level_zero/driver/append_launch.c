/* Every form of kernel launch. */
#include "list.h"

static struct command *launch_of(ze_kernel_handle_t kernel) {
    struct command *command = command_new(LAUNCH);
    command->launch = launch_copy(&kernel->state);
    return command;
}

static ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                 const ze_group_count_t *groups, bool cooperative, EVENT_PARAMETERS) {
    LIVE(KERNEL, kernel);
    REQUIRE(groups, INVALID_NULL_POINTER, "no group count");
    REQUIRE(!cooperative || (groups->groupCountX | groups->groupCountY | groups->groupCountZ) <= 1,
            INVALID_ARGUMENT, "more groups than can cooperate");
    struct command *command = launch_of(kernel);
    command->launch.groups = *groups;
    return list_append(list, command, EVENTS);
}

static bool asks_to_cooperate(const void *next) {
    const ze_command_list_append_launch_kernel_param_cooperative_desc_t *desc =
        chained(next, ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC);
    return desc && desc->isCooperative;
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                            const ze_group_count_t *groups, EVENT_PARAMETERS) {
    ENTER;
    return append_launch(list, kernel, groups, false, EVENTS);
}

ze_result_t zeCommandListAppendLaunchCooperativeKernel(ze_command_list_handle_t list,
                                                       ze_kernel_handle_t kernel,
                                                       const ze_group_count_t *groups, EVENT_PARAMETERS) {
    ENTER;
    return append_launch(list, kernel, groups, true, EVENTS);
}

ze_result_t zeCommandListAppendLaunchKernelWithParameters(ze_command_list_handle_t list,
                                                          ze_kernel_handle_t kernel,
                                                          const ze_group_count_t *groups, const void *next,
                                                          EVENT_PARAMETERS) {
    ENTER;
    return append_launch(list, kernel, groups, asks_to_cooperate(next), EVENTS);
}

/* As on Intel's driver, the group size and the arguments stay set on the kernel. */
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t list,
                                                         ze_kernel_handle_t kernel, ze_group_count_t groups,
                                                         ze_group_size_t size, void **arguments,
                                                         const void *next, EVENT_PARAMETERS) {
    ENTER;
    LIVE(KERNEL, kernel);
    const struct signature *signature = kernel->state.function->signature;
    REQUIRE(arguments || !signature->count, INVALID_NULL_POINTER, "no arguments");
    TRY(launch_set_group_size(&kernel->state, size.groupSizeX, size.groupSizeY, size.groupSizeZ));
    for (uint32_t i = 0; i < signature->count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        size_t bytes = parameter->passed == LOCAL_MEMORY ? *(size_t *)arguments[i] : parameter->size;
        TRY(launch_set_argument(&kernel->state, i, bytes, arguments[i]));
    }
    return append_launch(list, kernel, &groups, asks_to_cooperate(next), EVENTS);
}

ze_result_t zeCommandListAppendLaunchKernelIndirect(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                                    const ze_group_count_t *groups, EVENT_PARAMETERS) {
    ENTER;
    LIVE(KERNEL, kernel);
    struct command *command = launch_of(kernel);
    command->launch.indirect_groups = groups;
    return list_append(list, command, EVENTS);
}

ze_result_t zeCommandListAppendLaunchMultipleKernelsIndirect(ze_command_list_handle_t list, uint32_t count,
                                                             ze_kernel_handle_t *kernels,
                                                             const uint32_t *how_many,
                                                             const ze_group_count_t *groups,
                                                             EVENT_PARAMETERS) {
    ENTER;
    LIVE(LIST, list);
    for (uint32_t i = 0; i < count; i++)
        LIVE(KERNEL, kernels[i]);
    struct sequence launches = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct command *command = launch_of(kernels[i]);
        command->list = list->object.id;
        command->launch.indirect_groups = &groups[i];
        command->launch.indirect_count = how_many;
        command->launch.position = i;
        sequence_add(&launches, command);
        command_release(command);
    }
    ze_result_t result = list_append_span(list, &launches, EVENTS);
    sequence_clear(&launches);
    return result;
}
