/* Mutable lists. A launch changes only in the ways that its id was asked for, and only while it is not in
 * flight. The list has to be closed again before it runs. */
#include "list.h"

static ze_result_t next_id(ze_command_list_handle_t list, const ze_mutable_command_id_exp_desc_t *desc,
                           uint64_t *id) {
    LIVE(LIST, list);
    REQUIRE(list->is_mutable && !list->closed, INVALID_ARGUMENT, "not an open mutable list");
    /* No flags means all but swapping the kernel. */
    list->next_mutable_flags = desc->flags ?: ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION - 1;
    *id = ++list->last_mutable_id;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListGetNextCommandIdExp(ze_command_list_handle_t list,
                                             const ze_mutable_command_id_exp_desc_t *desc, uint64_t *id) {
    ENTER;
    return next_id(list, desc, id);
}

ze_result_t zeCommandListGetNextCommandIdWithKernelsExp(ze_command_list_handle_t list,
                                                        const ze_mutable_command_id_exp_desc_t *desc,
                                                        uint32_t count, ze_kernel_handle_t *kernels,
                                                        uint64_t *id) {
    ENTER;
    for (uint32_t i = 0; i < count; i++)
        LIVE(KERNEL, kernels[i]);
    return next_id(list, desc, id);
}

static ze_result_t find(ze_command_list_handle_t list, uint64_t id, uint32_t flag, struct command **out) {
    LIVE(LIST, list);
    *out = NULL;
    for (size_t i = 0; i < list->recorded.count; i++)
        if (list->recorded.commands[i]->mutable_id == id)
            *out = list->recorded.commands[i];
    REQUIRE(*out && (*out)->mutable_flags & flag, INVALID_ARGUMENT,
            "no launch of that id allows this change");
    REQUIRE(!(*out)->in_flight, HANDLE_OBJECT_IN_USE, "the launch is in flight");
    list->closed = false;
    return ZE_RESULT_SUCCESS;
}
#define FIND(id, change) TRY(find(list, id, ZE_MUTABLE_COMMAND_EXP_FLAG_##change, &command))

static ze_result_t apply(ze_command_list_handle_t list, const ze_base_desc_t *change) {
    struct command *command;
    switch ((uint32_t)change->stype) {
    case ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC: {
        const ze_mutable_kernel_argument_exp_desc_t *argument = (const void *)change;
        FIND(argument->commandId, KERNEL_ARGUMENTS);
        return launch_set_argument(&command->launch, argument->argIndex, argument->argSize,
                                   argument->pArgValue);
    }
    case ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC: {
        const ze_mutable_group_size_exp_desc_t *size = (const void *)change;
        FIND(size->commandId, GROUP_SIZE);
        return launch_set_group_size(&command->launch, size->groupSizeX, size->groupSizeY, size->groupSizeZ);
    }
    case ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC: {
        const ze_mutable_group_count_exp_desc_t *count = (const void *)change;
        FIND(count->commandId, GROUP_COUNT);
        command->launch.groups = *count->pGroupCount;
        return ZE_RESULT_SUCCESS;
    }
    case ZE_STRUCTURE_TYPE_MUTABLE_GLOBAL_OFFSET_EXP_DESC: {
        const ze_mutable_global_offset_exp_desc_t *offset = (const void *)change;
        FIND(offset->commandId, GLOBAL_OFFSET);
        memcpy(command->launch.offset, (uint32_t[]){offset->offsetX, offset->offsetY, offset->offsetZ},
               sizeof command->launch.offset);
        return ZE_RESULT_SUCCESS;
    }
    default:
        return refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "an unknown kind of change");
    }
}

ze_result_t zeCommandListUpdateMutableCommandsExp(ze_command_list_handle_t list,
                                                  const ze_mutable_commands_exp_desc_t *desc) {
    ENTER;
    for (const ze_base_desc_t *change = desc->pNext; change; change = change->pNext)
        TRY(apply(list, change));
    return ZE_RESULT_SUCCESS;
}

/* Intel's driver changes only an address. The launch then writes, or waits for, the wrong word of the event. */
static void check_swap(const struct signal *old, ze_event_handle_t new) {
    if (old->has_timestamps != new->signal->has_timestamps)
        misuse(current_call, "only one of the two events has timestamps");
}

ze_result_t zeCommandListUpdateMutableCommandSignalEventExp(ze_command_list_handle_t list, uint64_t id,
                                                            ze_event_handle_t event) {
    ENTER;
    LIVE(EVENT, event);
    TRY(list_check_events(list, event, 0, NULL));
    struct command *command;
    FIND(id, SIGNAL_EVENT);
    REQUIRE(command->signal, INVALID_ARGUMENT, "the launch was appended with no signal event");
    check_swap(command->signal, event);
    signal_release(command->signal);
    command->signal = event_bind(event);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListUpdateMutableCommandWaitEventsExp(ze_command_list_handle_t list, uint64_t id,
                                                           uint32_t count, ze_event_handle_t *events) {
    ENTER;
    TRY(list_check_events(list, NULL, count, events));
    struct command *command;
    FIND(id, WAIT_EVENTS);
    REQUIRE(count == command->wait_count, INVALID_SIZE,
            "the launch was appended with another number of waits");
    for (uint32_t i = 0; i < count; i++)
        check_swap(command->waits[i], events[i]);
    command_set_waits(command, count, events);
    return ZE_RESULT_SUCCESS;
}

/* The new kernel starts with no arguments: the program has to give them all again. */
ze_result_t zeCommandListUpdateMutableCommandKernelsExp(ze_command_list_handle_t list, uint32_t count,
                                                        uint64_t *ids, ze_kernel_handle_t *kernels) {
    ENTER;
    for (uint32_t i = 0; i < count; i++) {
        LIVE(KERNEL, kernels[i]);
        struct command *command;
        FIND(ids[i], KERNEL_INSTRUCTION);
        struct launch swapped = launch_copy(&kernels[i]->state);
        memset(swapped.arguments, 0, swapped.function->signature->block_size);
        swapped.groups = command->launch.groups;
        launch_free(&command->launch);
        command->launch = swapped;
    }
    return ZE_RESULT_SUCCESS;
}
