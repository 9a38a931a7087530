/* Records a fill, two launches and a copy, and runs them three times. The extension's signatures have
 * changed, so this is built against headers of the driver's own age. */
#define CL_ENABLE_BETA_EXTENSIONS
#include "setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_ext.h>

#define LOOK_UP(name) name##_fn name = (name##_fn)clGetExtensionFunctionAddressForPlatform(s.platform, #name)

#ifdef CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION
#define NO_QUEUE_OR_PROPERTIES NULL, NULL
#else
#define NO_QUEUE_OR_PROPERTIES NULL
#endif

int main(void) {
    struct setup s = set_up();
    LOOK_UP(clCreateCommandBufferKHR);
    LOOK_UP(clCommandFillBufferKHR);
    LOOK_UP(clCommandNDRangeKernelKHR);
    LOOK_UP(clCommandCopyBufferKHR);
    LOOK_UP(clFinalizeCommandBufferKHR);
    LOOK_UP(clEnqueueCommandBufferKHR);
    LOOK_UP(clReleaseCommandBufferKHR);
    cl_command_queue queue = new_queue(s, 0);
    cl_mem counter = new_counter(s), copy = new_counter(s);
    cl_kernel kernel = new_kernel(s, "churn", counter);

    cl_command_buffer_khr commands = CREATE(clCreateCommandBufferKHR, 1, &queue, NULL);
    cl_sync_point_khr points[4];
    size_t eight = 8;
    CHECK(clCommandFillBufferKHR(commands, NO_QUEUE_OR_PROPERTIES, counter, &(int){100}, 4, 0, 4, 0, NULL,
                                 points, NULL));
    for (int i = 0; i < 2; i++)
        CHECK(clCommandNDRangeKernelKHR(commands, NULL, NULL, kernel, 1, NULL, &eight, NULL, 1, &points[i],
                                        &points[i + 1], NULL));
    CHECK(clCommandCopyBufferKHR(commands, NO_QUEUE_OR_PROPERTIES, counter, copy, 0, 0, 4, 1, &points[2],
                                 &points[3], NULL));
    CHECK(clFinalizeCommandBufferKHR(commands));
    for (int i = 0; i < 3; i++) {
        CHECK(clEnqueueCommandBufferKHR(i % 2, i % 2 ? &queue : NULL, commands, 0, NULL, NULL));
        CHECK(clFinish(queue));
    }
    printf("result %d\n", read_counter(queue, copy));
    CHECK(clReleaseCommandBufferKHR(commands));
}
