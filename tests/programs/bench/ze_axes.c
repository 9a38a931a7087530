/* The axes of a Level Zero program, on the test driver. An axis that ends in "-live" keeps what it makes. */
#include "../../level_zero/programs/gpu.h"
#include "axes.h"

enum { BIG = 256 << 20, ANY_MEMORY = 7 };

static struct gpu gpu;
static ze_command_list_handle_t list;
static ze_command_queue_handle_t queue;

static ze_command_list_handle_t launch_and_wait(ze_command_list_handle_t on, ze_kernel_handle_t kernel) {
    launch(on, kernel, NULL);
    CHECK(zeCommandListHostSynchronize(on, FOREVER));
    return on;
}

static void plain(long n) {
    EACH(i, n) {
        launch(list, gpu.increment, NULL);
        if (i % 100 == 99) CHECK(zeCommandListHostSynchronize(list, FOREVER));
    }
}

static ze_command_list_handle_t used_list(void) { return launch_and_wait(immediate_list(&gpu), gpu.increment); }
static void lists(long n) { EACH(i, n) CHECK(zeCommandListDestroy(used_list())); }
static void lists_live(long n) { EACH(i, n) used_list(); }

static ze_command_list_handle_t executed_list(long launches, int times) {
    ze_command_list_handle_t regular = regular_list(&gpu, NULL);
    EACH(i, launches) launch(regular, gpu.increment, NULL);
    CHECK(zeCommandListClose(regular));
    EACH(i, times) CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
    CHECK(zeCommandQueueSynchronize(queue, FOREVER));
    return regular;
}

static void regular(long n) { EACH(i, n) CHECK(zeCommandListDestroy(executed_list(1, 1))); }
static void regular_live(long n) { EACH(i, n) executed_list(1, 1); }

static void long_list(long n) {
    executed_list(n / 2, 2);
    executed_list(n % 2, 1);
}

static struct event awaited_event(void) {
    struct event event = plain_event(&gpu);
    launch(list, gpu.increment, event.handle);
    CHECK(zeEventHostSynchronize(event.handle, FOREVER));
    return event;
}

static void events(long n) { EACH(i, n) event_destroy(awaited_event()); }
static void events_live(long n) { EACH(i, n) awaited_event(); }

static void contexts(long n) {
    EACH(i, n) {
        struct gpu other = gpu_on(gpu.driver, gpu.device, new_context(gpu.driver));
        CHECK(zeCommandListDestroy(launch_and_wait(immediate_list(&other), other.increment)));
        EACH(k, VALUES) gpu.values[k] += other.values[k];
        gpu_close(&other);
    }
}

static void *filled_device_memory(void) {
    void *memory = device_memory(&gpu, BYTES);
    CHECK(zeCommandListAppendMemoryCopy(list, memory, gpu.values, BYTES, NO_EVENTS));
    launch_and_wait(list, gpu.increment);
    return memory;
}

static void memory(long n) { EACH(i, n) CHECK(zeMemFree(gpu.context, filled_device_memory())); }
static void memory_live(long n) { EACH(i, n) filled_device_memory(); }

static void host_live(long n) {
    EACH(i, n) {
        host_memory(&gpu, BYTES);
        launch_and_wait(list, gpu.increment);
    }
}

/* As every SYCL kernel does. */
static void allow_indirect_access(void) { CHECK(zeKernelSetIndirectAccess(gpu.increment, ANY_MEMORY)); }

static void host_big(long n) {
    allow_indirect_access();
    host_memory(&gpu, BIG);
    EACH(i, n) launch_and_wait(list, gpu.increment);
}

static void host_indirect(long n) {
    allow_indirect_access();
    host_live(n);
}

static void device_indirect(long n) {
    allow_indirect_access();
    memory_live(n);
}

/* Each allocation has been a kernel's argument, so any later kernel may have a pointer to it. */
static void host_exposed(long n) {
    allow_indirect_access();
    EACH(i, n) {
        int *values = host_memory(&gpu, BYTES);
        CHECK(zeKernelSetArgumentValue(gpu.increment, 0, sizeof values, &values));
        launch_and_wait(list, gpu.increment);
        EACH(k, VALUES) gpu.values[k] += values[k];
    }
}

static const struct axis AXES[] = {
    {"plain", plain},
    {"lists", lists},
    {"lists-live", lists_live},
    {"regular", regular},
    {"regular-live", regular_live},
    {"long-list", long_list},
    {"events", events},
    {"events-live", events_live},
    {"contexts", contexts},
    {"memory", memory},
    {"memory-live", memory_live},
    {"host-live", host_live},
    {"host-big", host_big},
    {"host-indirect", host_indirect},
    {"device-indirect", device_indirect},
    {"host-exposed", host_exposed},
    {NULL, NULL},
};

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    const struct axis *axis = axis_named(AXES, argv[1]);
    gpu = gpu_open();
    list = immediate_list(&gpu);
    queue = new_queue(&gpu);
    axis->grow(atol(argv[2]));
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    EXPECT(all_equal(&gpu, atol(argv[2])));
    print_peak();
}
