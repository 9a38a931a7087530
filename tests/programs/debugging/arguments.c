/* Calls with every form of argument, then calls that fail. Prints what it is told of its queue. */
#include <string.h>
#include <sys/mman.h>

#include "opencl/setup.h"

static void CL_CALLBACK ask_again(cl_program program, void *unused) {
    (void)unused;
    cl_uint count;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL));
}

static void fail_with_bad_pointers(struct setup s, cl_kernel kernel) {
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = page + 4096;
    memset(page, 'x', 4096);
    REQUIRE(mprotect(guard, 4096, PROT_NONE) == 0);
    cl_command_queue queue = new_queue(s, 0);
    cl_int status;
    REQUIRE(clEnqueueNDRangeKernel(queue, kernel, 99, (size_t *)8, (size_t *)guard, (size_t *)(guard - 8),
                                   ~0u, (cl_event *)-8L, (cl_event *)16) < 0);
    REQUIRE(clSetKernelArg(kernel, 99, ~0ul, guard - 3) < 0);
    clCreateProgramWithSource(s.context, 0, (const char **)guard, NULL, &status);
    REQUIRE(clBuildProgram(s.program, 1, NULL, guard - 3, NULL, NULL) < 0);
}

int main(void) {
    struct setup s = set_up();
    cl_queue_properties wanted[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    clReleaseCommandQueue(CREATE(clCreateCommandQueueWithProperties, s.context, s.device, wanted));
    cl_command_queue queue = new_queue(s, 0);
    cl_command_queue_properties told;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof told, &told, NULL));
    printf("properties %lu\n", told);

    cl_mem counter = new_counter(s);
    cl_kernel kernel = new_kernel(s, "increment", counter);
    cl_event event;
    launch(queue, kernel, NULL, &event);
    launch(queue, kernel, event, NULL);
    printf("result %d\n", read_counter(queue, counter));
    char name[64];
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 2};
    CREATE(clCreateImage, s.context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, &format, &desc, NULL);
    const char *source = KERNELS;
    cl_program second = CREATE(clCreateProgramWithSource, s.context, 1, &source, &(size_t){0});
    CHECK(clBuildProgram(second, 0, NULL, "", ask_again, NULL));

    REQUIRE(!clCreateKernel(s.program, "a\"\n\033[2J", NULL));
    source = "kernel void broken() { no_such_variable; }";
    cl_program broken = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    REQUIRE(clBuildProgram(broken, 1, &s.device, "-DX=1", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    fail_with_bad_pointers(s, kernel);
}
