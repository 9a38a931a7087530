/* A correct program that gives the API no byte more than it must, and leaves unset all that it may. For the null
 * driver, under a checker of memory. */
#include <pthread.h>
#include <string.h>

#include "opencl/setup.h"

static struct setup s;

static void *exactly(const void *bytes, size_t size) { return memcpy(malloc(size), bytes, size); }

static void *work(void *unused) {
    /* Two texts have lengths and no NUL, and one has a NUL and no length. */
    size_t *lengths = exactly((size_t[]){12, 0, 3}, 3 * sizeof *lengths);
    char *texts[] = {exactly("kernel void ", 12), exactly("k()", 4), exactly(" {}", 3)};
    CHECK(clReleaseProgram(CREATE(clCreateProgramWithSource, s.context, 3, (const char **)texts, lengths)));
    for (int i = 0; i < 3; i++) free(texts[i]);
    free(lengths);

    char *name = malloc(200);
    size_t length;
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, 200, name, NULL));
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, 200, name, &length));
    printf("%s %zu\n", name, length);
    free(name);

    /* Only the first value is set. The result is zero, as fresh memory is. */
    int *values = malloc(64), *result = malloc(sizeof *result);
    *values = -1;
    cl_command_queue queue = new_queue(s, 0);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, 64, values);
    cl_kernel kernel = new_kernel(s, "increment", buffer);
    launch(queue, kernel, NULL, NULL);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof *result, result, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, values, 0, NULL, NULL));
    printf("%d\n", *result);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    free(values);
    free(result);
    return unused;
}

int main(void) {
    pthread_t thread;
    s = set_up();
    REQUIRE(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
    CHECK(clReleaseProgram(s.program));
    CHECK(clReleaseContext(s.context));
}
