/* How what a Level Zero device wrote reaches the host. */
#include "ze_stage.h"

/* `values` has room for twice COUNT. */
static void take_turns_with_the_device(int *values) {
    ze_kernel_handle_t increment = kernel_on("increment", values);
    set_ramp(values + COUNT, UNTOUCHED, 0);
    for (int round = 0; round < 3; round++) {
        set_ramp(values, 0, 1);
        launch(list, increment, NULL);
        drain(&gpu, list);
        show_ramp("the same result after a reset", values, 1, 1);
    }
    show_ramp("beside it", values + COUNT, UNTOUCHED, 0);

    launch(list, kernel_on("twice", values + COUNT), NULL);
    CHECK(zeCommandListAppendMemoryFill(list, values, &(int){6}, sizeof(int), SIZE, NO_EVENTS));
    drain(&gpu, list);
    show_ramp("inside the allocation", values + COUNT, 2 * UNTOUCHED, 0);
    show_ramp("filled", values, 6, 0);
    CHECK(zeMemFree(gpu.context, values));
}

static void host(void) { take_turns_with_the_device(host_memory(&gpu, 2 * SIZE)); }

static void shared(void) { take_turns_with_the_device(shared_memory(2 * SIZE)); }

static void device(void) {
    int *values = device_memory(&gpu, SIZE), input[COUNT], *heap = calloc(1, SIZE);
    set_ramp(input, 100, 1);
    copy(list, values, input);
    launch(list, kernel_on("twice", values), NULL);
    copy(list, heap, values);
    launch(list, kernel_on("increment", values), NULL);
    copy(list, gpu.values, values);
    drain(&gpu, list);
    show_ramp("to the heap", heap, 200, 2);
    show_ramp("to host memory", gpu.values, 201, 2);

    /* A copy is delivered once. */
    set_ramp(heap, UNTOUCHED, 0);
    drain(&gpu, list);
    show_ramp("reused by the host", heap, UNTOUCHED, 0);
}

/* What the gaps hold differs from run to run, so a replay that restores them shows. */
static void regions(void) {
    enum { SIDE = 8, ROW = SIDE * sizeof(int) };
    int *values = device_memory(&gpu, SIZE), input[COUNT], output[COUNT], gap = -getpid();
    set_ramp(input, 300, 1);
    set_ramp(output, gap, 0);
    copy(list, values, input);
    ze_copy_region_t from = {8, 4, 0, 12, 2, 1}, to = {4, 1, 0, 12, 2, 1};
    CHECK(zeCommandListAppendMemoryCopyRegion(list, output, &to, ROW, SIZE, values, &from, ROW, SIZE,
                                              NO_EVENTS));
    drain(&gpu, list);
    for (int y = 0; y < 2; y++) {
        int *row = output + (1 + y) * SIDE + 1;
        require_ramp("a row", row, 3, 300 + (4 + y) * SIDE + 2, 1);
        printf("row %d: %d to %d\n", y, row[0], row[2]);
        row[0] = row[1] = row[2] = gap;
    }
    require_ramp("the gaps", output, COUNT, gap, 0);
}

/* The list reads its input anew at each run, and writes both an allocation and the stack. */
static void regular_lists(void) {
    ze_command_queue_handle_t queue = new_queue(&gpu);
    ze_command_list_handle_t regular = regular_list(&gpu, NULL);
    int *values = shared_memory(SIZE), output[COUNT];
    copy(regular, values, gpu.values);
    CHECK(zeCommandListAppendBarrier(regular, NO_EVENTS));
    launch(regular, kernel_on("twice", values), NULL);
    CHECK(zeCommandListAppendBarrier(regular, NO_EVENTS));
    copy(regular, output, values);
    CHECK(zeCommandListClose(regular));
    ze_fence_handle_t fence;
    CHECK(zeFenceCreate(queue, &(ze_fence_desc_t){ZE_STRUCTURE_TYPE_FENCE_DESC}, &fence));

    for (int run = 0; run < 6; run++) {
        int first = 400 + run / 2, way = run % 3;
        set_ramp(gpu.values, first, 1);
        set_ramp(values, 0, 0);
        set_ramp(output, 0, 0);
        CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, way ? fence : NULL));
        if (way == 0) CHECK(zeCommandQueueSynchronize(queue, FOREVER));
        if (way == 1) CHECK(zeFenceHostSynchronize(fence, FOREVER));
        while (way == 2 && zeFenceQueryStatus(fence) == ZE_RESULT_NOT_READY) sched_yield();
        show_ramp("shared", values, 2 * first, 2);
        show_ramp("copied", output, 2 * first, 2);
        CHECK(zeFenceReset(fence));
    }
}

static void indirect(void) {
    ze_module_handle_t counting = gpu.module;
    use_module(read_spirv("scaling"));
    int **holder = shared_memory(sizeof *holder), *targets[] = {shared_memory(SIZE), host_memory(&gpu, SIZE)};
    ze_kernel_handle_t kernel = kernel_on("triple_indirectly", holder);
    CHECK(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED));
    for (int i = 0; i < 2; i++) {
        set_ramp(*holder = targets[i], 500, 1);
        launch(list, kernel, NULL);
        drain(&gpu, list);
        EXPECT(*holder == targets[i]);
        show_ramp("through a stored pointer", targets[i], 1500, 3);
    }
    gpu.module = counting;
}

static int *sliced;

static void *work_on_a_slice(void *argument) {
    int index = (long)argument, *slice = sliced + index * COUNT;
    ze_command_list_handle_t own = immediate_list(&gpu);
    ze_kernel_handle_t twice = kernel_on("twice", slice);
    for (int round = 1; round <= 30; round++) {
        set_ramp(slice, round, index);
        launch(own, twice, NULL);
        drain(&gpu, own);
        require_ramp("a thread's slice", slice, COUNT, 2 * round, 2 * index);
    }
    return NULL;
}

static void slices(void) {
    sliced = shared_memory(THREADS * SIZE);
    on_threads(work_on_a_slice);
    for (int i = 0; i < THREADS; i++) show_ramp("slice", sliced + i * COUNT, 60, 2 * i);
}

int main(int argc, char **argv) {
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(host), SCENE(shared), SCENE(device), SCENE(regions),
                                           SCENE(regular_lists), SCENE(indirect), SCENE(slices), {0}});
}
