/* Uploads a ramp, triples it and prints "result: 3 to 192", unless CHANGE says otherwise. */
#include "changes.h"
#include "opencl/setup.h"

static void *work(void *unused) {
    struct setup s;
    for (int times = query_rounds(); times > 0; times--) {
        char name[256];
        CHECK(clGetPlatformIDs(1, &s.platform, NULL));
        CHECK(clGetPlatformInfo(s.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
        CHECK(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
        CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    }
    s.context = CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL);
    char source[] = "kernel void scale(global int *to, global int *from, int by) {\n"
                    "    to[get_global_id(0)] = from[get_global_id(0)] * by;\n"
                    "}\n";
    /* Far enough in that the call log's excerpts of both sources are the same. */
    if (changed("source")) *strrchr(source, '*') = '+';
    s.program = build_program(s.context, source);
    cl_kernel kernel = CREATE(clCreateKernel, s.program, "scale");
    cl_command_queue queue = new_queue(s, 0);
    NOTE("built");

    int by = changed("scalar") ? 4 : 3, *input = malloc(SIZE);
    set_ramp(input, 1, 1);
    input[COUNT / 2] += changed("data");
    cl_mem from = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, SIZE, NULL);
    cl_mem to = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, changed("size") ? 2 * SIZE : SIZE, NULL);
    CHECK(clEnqueueWriteBuffer(queue, from, CL_TRUE, 0, SIZE, input, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof to, changed("swap") ? &from : &to));
    CHECK(clSetKernelArg(kernel, 1, sizeof to, changed("swap") ? &to : &from));
    CHECK(clSetKernelArg(kernel, 2, sizeof by, &by));
    for (int times = changed("extra_launch") ? 2 : 1; times > 0; times--)
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    for (int times = changed("extra_wait") ? 2 : 1; times > 0; times--) CHECK(clFinish(queue));
    NOTE("launched");
    if (changed("early_exit")) exit(0);

    size_t size = changed("short_read") ? SIZE / 2 : SIZE;
    int *result = at_the_edge(size);
    CHECK(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, size, result, 0, NULL, NULL));
    show_ramp("result", result, 3, 3);

    bool reordered = changed("release_order");
    if (reordered) CHECK(clReleaseKernel(kernel));
    CHECK(clRetainMemObject(reordered ? to : from));
    CHECK(clRetainMemObject(reordered ? from : to));
    for (int i = 0; i < 4; i++) CHECK(clReleaseMemObject(i % 2 == reordered ? from : to));
    if (!reordered) CHECK(clReleaseKernel(kernel));
    if (changed("late_call")) CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, SIZE, NULL);
    puts("done");
    return unused;
}

int main(void) { return work_somewhere(work); }
