/* transfer_hazards CASE: uses of memory and events that `--check-transfers` could trip over, or take for waste. */
#include "gpu.h"
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 4096, COPIES = 50 };

static struct gpu gpu;
static ze_command_list_handle_t now, recorded;
static ze_command_queue_handle_t queue;
static struct event go, ready;
static char host[SIZE], *buffer;

static void copy_now(void *to, const void *from) {
    CHECK(zeCommandListAppendMemoryCopy(now, to, from, SIZE, NO_EVENTS));
    drain(&gpu, now);
}

static void execute(void) { CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &recorded, NULL)); }

static void finish(void) { CHECK(zeCommandQueueSynchronize(queue, FOREVER)); }

static void upload_after_go(ze_command_list_handle_t list) {
    CHECK(zeCommandListAppendMemoryCopy(list, buffer, host, SIZE, NULL, 1, &go.handle));
    CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
}

/* The list resets an event that was signalled, and waits for it. The host changes the data before it signals again. */
static void handshake(void) {
    copy_now(buffer, host);
    CHECK(zeEventHostSignal(go.handle));
    CHECK(zeCommandListAppendEventReset(recorded, go.handle));
    CHECK(zeCommandListAppendBarrier(recorded, ready.handle, 0, NULL));
    upload_after_go(recorded);
    CHECK(zeCommandListClose(recorded));
    execute();
    CHECK(zeEventHostSynchronize(ready.handle, FOREVER));
    host[0]++;
    CHECK(zeEventHostSignal(go.handle));
    finish();
}

/* The list uses up each signal, which the host gives only after it has submitted the list. */
static void turnstile(void) {
    copy_now(buffer, host);
    upload_after_go(recorded);
    CHECK(zeCommandListAppendEventReset(recorded, go.handle));
    CHECK(zeCommandListClose(recorded));
    for (int round = 0; round < 3; round++) {
        execute();
        CHECK(zeEventHostSignal(go.handle));
        finish();
    }
}

/* Two engines take turns: a kernel changes the buffer, and an upload restores it. The host runs ahead of both. */
static void pipeline(void) {
    ze_command_list_handle_t copier = list_on(&gpu, queue_desc(1, ZE_COMMAND_QUEUE_FLAG_IN_ORDER));
    CHECK(zeKernelSetArgumentValue(gpu.increment, 0, sizeof buffer, &buffer));
    CHECK(zeEventHostSignal(go.handle));
    for (int round = 0; round < 3; round++) {
        CHECK(zeCommandListAppendWaitOnEvents(now, 1, &go.handle));
        CHECK(zeCommandListAppendEventReset(now, go.handle));
        launch(now, gpu.twice, NULL);
        launch(now, gpu.increment, ready.handle);
        CHECK(zeCommandListAppendMemoryCopy(copier, buffer, host, SIZE, NULL, 1, &ready.handle));
        CHECK(zeCommandListAppendEventReset(copier, ready.handle));
        CHECK(zeCommandListAppendSignalEvent(copier, go.handle));
    }
    drain(&gpu, copier);
    buffer = NULL;
}

/* A needless upload on an engine that is not the first of its group. */
static void second_engine(void) {
    ze_command_queue_desc_t desc = queue_desc(0, ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
    desc.index = 1;
    now = list_on(&gpu, desc);
    copy_now(buffer, host);
    copy_now(buffer, host);
}

static void wait_for(void *semaphore) { sem_wait(semaphore); }

/* A kernel is submitted before the upload that it reads, behind a host function that waits for that. */
static void held_reader(void) {
    static sem_t uploaded;
    sem_init(&uploaded, 0, 0);
    CHECK(zeKernelSetArgumentValue(gpu.increment, 0, sizeof buffer, &buffer));
    CHECK(zeCommandListAppendHostFunction(now, wait_for, &uploaded, NULL, NO_EVENTS));
    launch(now, gpu.increment, NULL);
    ze_command_list_handle_t copier = list_on(&gpu, queue_desc(1, 0));
    CHECK(zeCommandListAppendMemoryCopy(copier, buffer, host, SIZE, NO_EVENTS));
    drain(&gpu, copier);
    sem_post(&uploaded);
    drain(&gpu, now);
}

/* A list of needless uploads, each of which waits for an event that has been signalled. */
static void long_list(void) {
    char *buffers[COPIES];
    for (int i = 0; i < COPIES; i++) {
        CHECK(zeCommandListAppendMemoryCopy(now, buffers[i] = device_memory(&gpu, SIZE), host, SIZE, NO_EVENTS));
        CHECK(zeCommandListAppendMemoryCopy(recorded, buffers[i], host, SIZE, NULL, 1, &go.handle));
    }
    drain(&gpu, now);
    CHECK(zeCommandListClose(recorded));
    CHECK(zeEventHostSignal(go.handle));
    execute();
    finish();
}

/* With another list held up and slow copies, a read-back of `buffer` is still running when the program frees that. */
static void early_free(void) {
    char *others[] = {device_memory(&gpu, SIZE), device_memory(&gpu, SIZE)};
    ze_command_list_handle_t held = list_on(&gpu, queue_desc(1, 0));
    CHECK(zeCommandListAppendWaitOnEvents(held, 1, &go.handle));
    copy_now(host, buffer);
    for (int i = 0; i < 2; i++) {
        ze_command_list_handle_t list = immediate_list(&gpu);
        CHECK(zeCommandListAppendMemoryCopy(list, others[i], host, SIZE, NO_EVENTS));
        if (i) CHECK(zeMemFree(gpu.context, buffer));
    }
    CHECK(zeEventHostSignal(go.handle));
    drain(&gpu, held);
    buffer = NULL;
}

/* A pointer argument at the very end of readable memory, with sizes that the driver ignores. */
static void argument_size(void) {
    size_t page = sysconf(_SC_PAGESIZE), sizes[] = {0, 1 << 20};
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(!mprotect(pages + page, page, PROT_NONE));
    char **last = (char **)(pages + page) - 1;
    *last = buffer;
    for (int i = 0; i < 2; i++) {
        host[0] += 9;
        copy_now(buffer, host);
        CHECK(zeKernelSetArgumentValue(gpu.increment, 0, sizes[i], last));
        launch(now, gpu.increment, NULL);
    }
    drain(&gpu, now);
}

/* The host reads an upload through a function that has no wrapper. */
static void unseen_reader(void) {
    ze_result_t (*map)(ze_context_handle_t, const void *, void **, void *) =
        extension(&gpu, "zeIntelMemMapDeviceMemToHost");
    char *mapped;
    host[0] = 5;
    copy_now(buffer, host);
    CHECK(map(gpu.context, buffer, (void **)&mapped, NULL));
    EXPECT(mapped[0] == 5);
}

int main(int argc, char **argv) {
    gpu = gpu_open();
    now = immediate_list(&gpu), recorded = regular_list(&gpu, NULL), queue = new_queue(&gpu);
    go = plain_event(&gpu), ready = plain_event(&gpu);
    buffer = device_memory(&gpu, SIZE);
#define CASE(name) if (argc == 2 && !strcmp(argv[1], #name)) name(); else
    CASE(handshake) CASE(turnstile) CASE(pipeline) CASE(second_engine) CASE(held_reader) CASE(long_list)
    CASE(early_free) CASE(argument_size) CASE(unseen_reader) return 2;
    if (buffer) CHECK(zeMemFree(gpu.context, buffer));
}
