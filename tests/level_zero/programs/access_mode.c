/* access_mode wasteful|mended|changed COUNT: two devices take turns at one table, COUNT times each, and it is moved as
 * SYCL moves a buffer: before every turn if its accessor is `read_write`, and only once if that is `read_only`. In the
 * near miss the kernels change it. Prints how many nanoseconds the turns took. It needs the current loader. */
#include "gpu.h"
#include <time.h>

enum { TABLE = 16 << 20 };

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000l + time.tv_nsec;
}

int main(int argc, char **argv) {
    struct gpu gpus[2] = {gpu_open()};
    ze_device_handle_t devices[2];
    CHECK(zeDeviceGet(gpus->driver, &(uint32_t){2}, devices));
    gpus[1] = gpu_on(gpus->driver, devices[1], gpus->context);
    ze_command_queue_desc_t blocking = queue_desc(1, 0);
    blocking.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    ze_command_list_handle_t mover = list_on(gpus, blocking), lists[2];
    ze_kernel_handle_t kernels[2][2];
    void *tables[2];
    for (int side = 0; side < 2; side++) {
        lists[side] = immediate_list(&gpus[side]);
        tables[side] = device_memory(&gpus[side], TABLE);
        for (int second = 0; second < 2; second++) {
            bool undoes = second && strcmp(argv[1], "changed");
            ze_kernel_handle_t kernel = kernel_named(&gpus[side], undoes ? "decrement" : "increment");
            CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof *tables, &tables[side]));
            CHECK(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
            kernels[side][second] = kernel;
        }
    }
    CHECK(zeCommandListAppendMemoryCopy(mover, tables[0], host_memory(gpus, TABLE), TABLE, NO_EVENTS));

    long start = now();
    for (int turn = 0; turn < 2 * atoi(argv[2]); turn++) {
        int side = turn % 2;
        if (turn == 1 || (turn > 1 && strcmp(argv[1], "mended")))
            CHECK(zeCommandListAppendMemoryCopy(mover, tables[side], tables[!side], TABLE, NO_EVENTS));
        launch(lists[side], kernels[side][0], NULL);
        launch(lists[side], kernels[side][1], NULL);
        CHECK(zeCommandListHostSynchronize(lists[side], FOREVER));
    }
    printf("%ld\n", now() - start);
}
