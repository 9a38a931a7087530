/* SVM and Intel's USM: memory that an OpenCL device writes with no read to say so. */
#include "cl_stage.h"
/* After cl_stage.h, which chooses the API's version. */
#include <CL/cl_ext.h>
#include <semaphore.h>

#define INTEL(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(s.platform, #name))

static cl_int (*set_pointer)(cl_kernel, cl_uint, const void *);

static cl_kernel kernel_on(const char *name, void *pointer) {
    cl_kernel kernel = CREATE(clCreateKernel, s.program, name);
    CHECK(set_pointer(kernel, 0, pointer));
    return kernel;
}

static void run_and_wait(cl_command_queue on, const char *name, int *values, int number) {
    run_kernel(on, kernel_on(name, values), number, NULL, NULL);
    CHECK(clFinish(on));
}

static void *svm(cl_svm_mem_flags flags, size_t size) {
    set_pointer = clSetKernelArgSVMPointer;
    void *memory = clSVMAlloc(s.context, CL_MEM_READ_WRITE | flags, size, 0);
    REQUIRE(memory);
    return memory;
}

static void coarse_svm(void) {
    int *values = svm(0, SIZE), copy[COUNT] = {0};
    run_kernel(queue, kernel_on("ramp", values), 100, NULL, NULL);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, values, SIZE, NO_EVENTS));
    show_ramp("mapped", values, 100, 1);
    set_ramp(values, 5, 2);
    CHECK(clEnqueueSVMUnmap(queue, values, NO_EVENTS));

    run_kernel(queue, kernel_on("add", values), 200, NULL, NULL);
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, copy, values, SIZE, NO_EVENTS));
    CHECK(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, values, SIZE, NO_EVENTS));
    CHECK(clFinish(queue));
    show_ramp("copied", copy, 205, 2);
    show_ramp("mapped again", values, 205, 2);
    CHECK(clEnqueueSVMUnmap(queue, values, NO_EVENTS));
    CHECK(clFinish(queue));
    clSVMFree(s.context, values);
}

/* `values` has room for twice COUNT. */
static void take_turns_with_the_device(int *values) {
    set_ramp(values + COUNT, UNTOUCHED, 0);
    for (int round = 0; round < 3; round++) {
        set_ramp(values, 0, 0);
        run_and_wait(queue, "ramp", values, 300);
        show_ramp("the same result after a reset", values, 300, 1);
    }
    show_ramp("beside it", values + COUNT, UNTOUCHED, 0);

    cl_event gate = CREATE(clCreateUserEvent, s.context), done;
    set_ramp(values + COUNT, 1, 3);
    run_kernel(queue, kernel_on("add", values + COUNT), 400, gate, &done);
    CHECK(clFlush(queue));
    show_ramp("before the gate opens", values + COUNT, 1, 3);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &done));
    show_ramp("inside the allocation", values + COUNT, 401, 3);
}

static void fine_svm(void) {
    int *values = svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * SIZE);
    take_turns_with_the_device(values);
    CHECK(clEnqueueSVMMemFill(queue, values, &(int){6}, sizeof(int), SIZE, NO_EVENTS));
    CHECK(clFinish(queue));
    show_ramp("filled", values, 6, 0);
    clSVMFree(s.context, values);
}

static void indirect_svm(void) {
    int *values = svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE);
    int **holder = svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *holder);
    set_ramp(*holder = values, 0, 1);
    cl_kernel kernel = kernel_on("follow", holder);
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof values, &values));
    run_kernel(queue, kernel, 500, NULL, NULL);
    CHECK(clFinish(queue));
    REQUIRE(*holder == values);
    show_ramp("through a stored pointer", values, 500, 1);
}

/* The only wait is for a free, which follows the read in the queue. */
static void enqueued_free(void) {
    int values[COUNT] = {0};
    cl_event freed;
    CHECK(clEnqueueReadBuffer(queue, new_ramp(700), CL_FALSE, 0, SIZE, values, NO_EVENTS));
    CHECK(clEnqueueSVMFree(queue, 1, (void *[]){svm(0, SIZE)}, NULL, NULL, 0, NULL, &freed));
    CHECK(clWaitForEvents(1, &freed));
    show_ramp("before the free", values, 700, 1);
}

static int *sliced;

static void *work_on_a_slice(void *argument) {
    int index = (long)argument, *slice = sliced + index * COUNT;
    cl_command_queue own = new_queue(s, 0);
    for (int round = 0; round < 30; round++) {
        set_ramp(slice, round, index);
        run_and_wait(own, "add", slice, 1000 * index + 1);
        require_ramp("a thread's slice", slice, COUNT, 1000 * index + 1 + round, index);
    }
    return NULL;
}

static void slices(void) {
    sliced = memset(svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, THREADS * SIZE), 0, THREADS * SIZE);
    on_threads(work_on_a_slice);
    for (int i = 0; i < THREADS; i++) show_ramp("slice", sliced + i * COUNT, 1000 * i + 30, i);
}

static sem_t turns[2];

/* Orders a bystander and the main thread, unless SLOW=1 lets the main one run ahead. */
static void await_turn(int turn) {
    if (!setting("SLOW", 0)) sem_wait(&turns[turn]);
}

static void *stand_by(void *unused) {
    cl_command_queue own = new_queue(s, 0);
    run_and_wait(own, "ramp", sliced + COUNT, 800);
    sem_post(&turns[0]);
    await_turn(1);
    dawdle();
    require_ramp("the bystander's result", sliced + COUNT, COUNT, 800, 1);
    set_ramp(sliced + COUNT, 5, 1);
    sem_post(&turns[0]);
    await_turn(1);
    run_and_wait(own, "add", sliced + COUNT, 900);
    return unused;
}

/* A thread writes its slice, with no call, while another's kernel is in flight. */
static void bystander(void) {
    sliced = memset(svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * SIZE), 0, 2 * SIZE);
    for (int i = 0; i < 2; i++) sem_init(&turns[i], 0, 0);
    pthread_t other = start_thread(stand_by, NULL);
    sem_wait(&turns[0]);
    run_kernel(queue, kernel_on("ramp", sliced), 100, NULL, NULL);
    sem_post(&turns[1]);
    await_turn(0);
    CHECK(clFinish(queue));
    sem_post(&turns[1]);
    pthread_join(other, NULL);
    show_ramp("the first slice", sliced, 100, 1);
    show_ramp("the second", sliced + COUNT, 905, 1);
}

static void *clear_and_fill(void *unused) {
    cl_command_queue own = new_queue(s, 0);
    int *slice = sliced + COUNT;
    run_and_wait(own, "ramp", slice, 800);
    sem_post(&turns[0]);
    sem_wait(&turns[1]);
    memset(slice, 0, SIZE);
    sem_post(&turns[0]);
    await_turn(1);
    set_ramp(slice, 0x500, 0);
    run_and_wait(own, "add", slice, 9);
    return unused;
}

/* The other's wait finds the slice half made, and the owner's kernel leaves some of its bytes alone. */
static void hesitant_bystander(void) {
    sliced = memset(svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * SIZE), 0, 2 * SIZE);
    for (int i = 0; i < 2; i++) sem_init(&turns[i], 0, 0);
    pthread_t other = start_thread(clear_and_fill, NULL);
    sem_wait(&turns[0]);
    run_kernel(queue, kernel_on("ramp", sliced), 100, NULL, NULL);
    sem_post(&turns[1]);
    sem_wait(&turns[0]);
    CHECK(clFinish(queue));
    sem_post(&turns[1]);
    pthread_join(other, NULL);
    show_ramp("the second slice", sliced + COUNT, 0x509, 0);
}

static void use_usm(int *values) {
    set_pointer = INTEL(clSetKernelArgMemPointerINTEL);
    take_turns_with_the_device(values);
    REQUIRE(INFO(void *, INTEL(clGetMemAllocInfoINTEL), s.context, values + 9, CL_MEM_ALLOC_BASE_PTR_INTEL) ==
            values);

    int *device = CREATE(INTEL(clDeviceMemAllocINTEL), s.context, s.device, NULL, SIZE, 0), copy[COUNT] = {0};
    run_kernel(queue, kernel_on("ramp", device), 600, NULL, NULL);
    CHECK(INTEL(clEnqueueMemcpyINTEL)(queue, CL_FALSE, values, device, SIZE, NO_EVENTS));
    CHECK(INTEL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, copy, device, SIZE, NO_EVENTS));
    show_ramp("from the device", values, 600, 1);
    show_ramp("to the stack", copy, 600, 1);
    CHECK(INTEL(clMemBlockingFreeINTEL)(s.context, device));
    CHECK(INTEL(clMemBlockingFreeINTEL)(s.context, values));
}

static void host_usm(void) { use_usm(CREATE(INTEL(clHostMemAllocINTEL), s.context, NULL, 2 * SIZE, 0)); }

static void shared_usm(void) {
    use_usm(CREATE(INTEL(clSharedMemAllocINTEL), s.context, s.device, NULL, 2 * SIZE, 0));
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(coarse_svm), SCENE(fine_svm), SCENE(indirect_svm),
                                           SCENE(enqueued_free), SCENE(slices), SCENE(host_usm),
                                           SCENE(bystander), SCENE(hesitant_bystander), SCENE(shared_usm), {0}});
}
