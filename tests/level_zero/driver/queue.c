/* Command queues and their fences. */
#include "list.h"

struct _ze_command_queue_handle_t {
    struct object object;
    struct stream *stream;
};

struct _ze_fence_handle_t {
    struct object object;
    ze_command_queue_handle_t queue;
    struct signal *signal;
};

ze_result_t zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *out) {
    ENTER;
    LIVE(CONTEXT, context);
    struct stream *stream;
    TRY(stream_open(device, desc, &stream));
    *out = object_new(QUEUE, sizeof **out);
    (*out)->stream = stream;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t queue) {
    ENTER;
    LIVE(QUEUE, queue);
    stream_close(queue->stream);
    object_destroy(QUEUE, queue);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t queue, uint32_t count,
                                              ze_command_list_handle_t *lists, ze_fence_handle_t fence) {
    ENTER;
    LIVE(QUEUE, queue);
    REQUIRE(!fence || (object_is(FENCE, fence) && fence->queue == queue), INVALID_SYNCHRONIZATION_OBJECT,
            "not a fence of this queue");
    struct sequence gathered = {0};
    TRY(lists_gather(queue->stream, count, lists, &gathered));
    for (size_t i = 0; i < gathered.count; i++)
        stream_submit(queue->stream, gathered.commands[i]);
    sequence_clear(&gathered);
    if (fence) {
        struct command *command = command_new(SYNCHRONISE);
        command->signal = signal_retain(fence->signal);
        fence->signal->set = false; /* as on Intel's driver, a fence follows its latest submission */
        stream_submit(queue->stream, command);
        command_release(command);
    }
    return queue->stream->synchronous ? stream_synchronise(queue->stream, UINT64_MAX) : ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t queue, uint64_t timeout) {
    ENTER;
    LIVE(QUEUE, queue);
    return stream_synchronise(queue->stream, timeout);
}

ze_result_t zeCommandQueueGetOrdinal(ze_command_queue_handle_t queue, uint32_t *ordinal) {
    ENTER;
    LIVE(QUEUE, queue);
    *ordinal = queue->stream->ordinal;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueGetIndex(ze_command_queue_handle_t queue, uint32_t *index) {
    ENTER;
    LIVE(QUEUE, queue);
    *index = queue->stream->index;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceCreate(ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
                          ze_fence_handle_t *out) {
    ENTER;
    LIVE(QUEUE, queue);
    ze_fence_handle_t fence = *out = object_new(FENCE, sizeof *fence);
    fence->queue = queue;
    fence->signal = signal_new(false, false);
    fence->signal->set = desc->flags & ZE_FENCE_FLAG_SIGNALED;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceDestroy(ze_fence_handle_t fence) {
    ENTER;
    LIVE(FENCE, fence);
    signal_release(fence->signal);
    object_destroy(FENCE, fence);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t await_fence(ze_fence_handle_t fence, uint64_t timeout) {
    LIVE(FENCE, fence);
    RETURN_WHEN(fence->signal->set && fence->signal->finished == fence->signal->submitted, timeout);
}

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout) {
    ENTER;
    return await_fence(fence, timeout);
}

ze_result_t zeFenceQueryStatus(ze_fence_handle_t fence) {
    ENTER;
    return await_fence(fence, 0);
}

ze_result_t zeFenceReset(ze_fence_handle_t fence) {
    ENTER;
    LIVE(FENCE, fence);
    signal_reset(fence->signal);
    return ZE_RESULT_SUCCESS;
}
