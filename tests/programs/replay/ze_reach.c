/* The ways in which a kernel can come by the address of host memory that it is not given. Each scene triples a
 * ramp there. No allocation is near another or in another's place, so only the way in question leads to it. */
#include <fcntl.h>
#include <sys/mman.h>

#include "ze_stage.h"

enum { ROOM = 64 << 10 };

/* The middle of a new allocation. */
static void *apart(void) { return (char *)host_memory(&gpu, ROOM) + ROOM / 2; }

static int *new_ramp(void) {
    int *values = apart();
    set_ramp(values, 500, 1);
    return values;
}

static ze_kernel_handle_t tripler(void *holder) {
    ze_kernel_handle_t kernel = kernel_on("triple_indirectly", holder);
    CHECK(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
    return kernel;
}

static void copy_bytes(ze_command_list_handle_t on, void *to, const void *from, size_t size) {
    CHECK(zeCommandListAppendMemoryCopy(on, to, from, size, NO_EVENTS));
}

static void triple_through(void *holder, const int *values) {
    launch(list, tripler(holder), NULL);
    drain(&gpu, list);
    show_ramp("tripled", values, 1500, 3);
}

static void uploaded(void) {
    int *values = new_ramp();
    void *holder = device_memory(&gpu, SIZE);
    copy_bytes(list, holder, &values, sizeof values);
    triple_through(holder, values);
}

static void unaligned(void) {
    int *values = new_ramp();
    char packed[SIZE] = {0}, *first = device_memory(&gpu, SIZE), *holder = device_memory(&gpu, SIZE);
    memcpy(packed + 13, &values, sizeof values);
    copy(list, first, packed);
    copy_bytes(list, holder, first + 13, sizeof values);
    triple_through(holder, values);
}

static void pattern(void) {
    int *values = new_ramp();
    void *holder = device_memory(&gpu, SIZE);
    CHECK(zeCommandListAppendMemoryFill(list, holder, &values, sizeof values, SIZE, NO_EVENTS));
    triple_through(holder, values);
}

/* A kernel moves the address from host memory to the device, and the host then wipes its own. */
static void kept_by_a_kernel(void) {
    int *values = new_ramp(), **table = apart();
    void *holder = device_memory(&gpu, SIZE);
    *table = values;
    ze_kernel_handle_t mover = kernel_on("scale", holder);
    CHECK(zeKernelSetArgumentValue(mover, 1, sizeof table, &table));
    CHECK(zeKernelSetArgumentValue(mover, 2, sizeof(int), &(int){1}));
    launch(list, mover, NULL);
    drain(&gpu, list);
    *table = NULL;
    triple_through(holder, values);
}

/* A regular list reads its source when it runs. */
static void stored_after_the_append(void) {
    int *values = new_ramp(), *source = NULL;
    void *holder = device_memory(&gpu, SIZE);
    ze_command_list_handle_t regular = regular_list(&gpu, NULL);
    ze_command_queue_handle_t queue = new_queue(&gpu);
    copy_bytes(regular, holder, &source, sizeof source);
    CHECK(zeCommandListClose(regular));
    source = values;
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    triple_through(holder, values);
}

/* The kernel is in flight, and is let go by the host or by another list. */
static void stored_behind_a_gate(bool by_host, bool is_uploaded) {
    int *values = new_ramp(), **table = apart();
    void *holder = is_uploaded ? device_memory(&gpu, SIZE) : table;
    struct event gate = plain_event(&gpu);
    CHECK(zeCommandListAppendWaitOnEvents(list, 1, &gate.handle));
    if (is_uploaded) copy_bytes(list, holder, table, sizeof *table);
    launch(list, tripler(holder), NULL);
    *table = values;
    CHECK(by_host ? zeEventHostSignal(gate.handle)
                  : zeCommandListAppendSignalEvent(immediate_list(&gpu), gate.handle));
    drain(&gpu, list);
    show_ramp("tripled", values, 1500, 3);
}

static void gated(void) {
    for (int way = 0; way < 4; way++) stored_behind_a_gate(way & 1, way & 2);
}

/* The kernel has found the address, and very likely ended, when the program first shows it to the driver. */
static void named_before_the_wait(void) {
    int *values = new_ramp(), **table = apart();
    void *holder = device_memory(&gpu, SIZE);
    struct event gate = plain_event(&gpu);
    CHECK(zeCommandListAppendWaitOnEvents(list, 1, &gate.handle));
    copy_bytes(list, holder, table, sizeof *table);
    launch(list, tripler(holder), NULL);
    *table = values;
    CHECK(zeEventHostSignal(gate.handle));
    usleep(100000);
    kernel_on("scale", values);
    drain(&gpu, list);
    show_ramp("tripled", values, 1500, 3);
}

static void launched_with_arguments(void) {
    int *values = new_ramp(), **table = apart();
    *table = values;
    CHECK(zeCommandListAppendLaunchKernelWithArguments(list, tripler(NULL), one_group,
                                                       (ze_group_size_t){COUNT, 1, 1}, (void *[]){&table}, NULL,
                                                       NO_EVENTS));
    drain(&gpu, list);
    show_ramp("tripled", values, 1500, 3);
}

/* Memory whose address no kernel has is not read at a launch, which would be a SIGSEGV here. It stays the program's
 * to give to the kernel of the operating system. */
static void staging(void) {
    enum { BIG = 16 << 20 };
    char *big = host_memory(&gpu, BIG);
    int *values = new_ramp(), **table = apart(), zero = open("/dev/zero", O_RDONLY);
    *table = values;
    EXPECT(read(zero, big, BIG) == BIG);
    copy(list, device_memory(&gpu, SIZE), big);
    drain(&gpu, list);
    EXPECT(!mprotect(big, BIG, PROT_NONE));
    triple_through(table, values);
    EXPECT(!mprotect(big, BIG, PROT_READ | PROT_WRITE) && read(zero, big, BIG) == BIG);
}

int main(int argc, char **argv) {
    open_stage();
    use_module(read_spirv("scaling"));
    return play(argv + 1, (struct scene[]){SCENE(uploaded), SCENE(unaligned), SCENE(pattern),
                                           SCENE(kept_by_a_kernel), SCENE(stored_after_the_append), SCENE(gated),
                                           SCENE(launched_with_arguments), SCENE(staging),
                                           SCENE(named_before_the_wait), {0}});
}
