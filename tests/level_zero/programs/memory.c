/* tests/programs/transfers/memory.h on Level Zero. The kinds are "immediate", "regular" (a list for each command)
 * and "batched" (a list for all commands up to a wait). The only trait is "shared". It needs the current loader. */
#include "transfers/memory.h"
#include "gpu.h"

static const char *kind;
static struct gpu gpus[2], *gpu = gpus;
static uint32_t count = 2;
static ze_command_queue_handle_t queue;
static ze_command_list_handle_t list, submitted[64];
static int in_flight;
static struct event gate;
static char *pointers[BUFFERS];

static bool is(const char *name) { return !strcmp(kind, name); }

static void start(void) {
    list = is("immediate") ? immediate_list(gpu) : regular_list(gpu, NULL);
    queue = new_queue(gpu);
}

static void stop(void) {
    memory_wait();
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
}

static void submit(void) {
    EXPECT(in_flight < 64);
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    submitted[in_flight++] = list;
    list = regular_list(gpu, NULL);
}

static void appended(bool blocks) {
    if (!is("immediate")) CHECK(zeCommandListAppendBarrier(list, NO_EVENTS));
    if (blocks || in_flight == 60) memory_wait();
    else if (is("regular")) submit();
}

void memory_open(const char *name) {
    ze_device_handle_t devices[2];
    kind = name;
    gpus[0] = gpu_open();
    CHECK(zeDeviceGet(gpu->driver, &count, devices));
    if (count > 1) gpus[1] = gpu_on(gpu->driver, devices[1], gpu->context);
    gate = plain_event(gpu);
    start();
}

void memory_close(void) {
    stop();
    event_destroy(gate);
    if (count > 1) gpu_release(&gpus[1]);
    gpu_close(gpus);
}

void memory_wait(void) {
    if (is("immediate")) return CHECK(zeCommandListHostSynchronize(list, FOREVER));
    submit();
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    while (in_flight) CHECK(zeCommandListDestroy(submitted[--in_flight]));
}

void memory_use(int device) {
    stop();
    gpu = &gpus[device];
    start();
}

void memory_new(int buffer, const char *trait) {
    ze_device_mem_alloc_desc_t device = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    if (!*trait) pointers[buffer] = device_memory(gpu, SIZE);
    else CHECK(zeMemAllocShared(gpu->context, &device, &host, SIZE, 0, gpu->device, (void **)&pointers[buffer]));
}

void memory_free(int buffer) {
    memory_wait();
    CHECK(zeMemFree(gpu->context, pointers[buffer]));
}

static char *at(struct range range) { return pointers[range.buffer] + range.offset; }

static void copy(void *to, const void *from, size_t bytes, bool blocks) {
    CHECK(zeCommandListAppendMemoryCopy(list, to, from, bytes, NO_EVENTS));
    appended(blocks);
}

void memory_up(struct range to, const void *from, bool blocks) { copy(at(to), from, to.bytes, blocks); }

void memory_down(void *to, struct range from, bool blocks) { copy(to, at(from), from.bytes, blocks); }

void memory_copy(struct range to, struct range from) { copy(at(to), at(from), to.bytes, false); }

void memory_fill(struct range to) {
    CHECK(zeCommandListAppendMemoryFill(list, at(to), &(char){0}, 1, to.bytes, NO_EVENTS));
    appended(false);
}

void memory_peek(void *to, int buffer) {
    ze_copy_region_t one = {0, 0, 0, 1, 1, 0};
    CHECK(zeCommandListAppendMemoryCopyRegion(list, to, &one, 1, 0, pointers[buffer], &one, 1, 0, NO_EVENTS));
    appended(true);
}

void memory_map(int buffer) { EXPECT(!"Level Zero has maps"); }

/* Kernels last until the process ends, since their launches may be in flight. */
void memory_launch(const char *name, int buffer, bool indirect) {
    ze_kernel_handle_t kernel = kernel_named(gpu, name);
    CHECK(zeKernelSetGroupSize(kernel, 1, 1, 1));
    CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof *pointers, &pointers[buffer]));
    CHECK(zeKernelSetIndirectAccess(kernel, indirect ? ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE : 0));
    launch(list, kernel, NULL);
    appended(false);
}

void memory_shut_gate(void) {
    CHECK(zeCommandListAppendWaitOnEvents(list, 1, &gate.handle));
    appended(false);
}

void memory_open_gate(void) { CHECK(zeEventHostSignal(gate.handle)); }
