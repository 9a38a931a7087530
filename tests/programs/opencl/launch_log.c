/* A layer for the ICD loader (OPENCL_LAYERS) that appends each launched kernel's name to $LAUNCH_LOG.
 * It gives a count of a program's launches that owes nothing to the profiler. */
#include "setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_layer.h>
#include <string.h>

static cl_icd_dispatch layer;
static const cl_icd_dispatch *next;
static FILE *log_file;

static cl_int logged(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint count, const cl_event *after,
                     cl_event *event) {
    cl_int status =
        next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, after, event);
    if (status != CL_SUCCESS) return status;
    char name[16384];
    CHECK(next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
    fprintf(log_file, "%s\n", name);
    return status;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *out, size_t *size) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (out && room < sizeof version)) return CL_INVALID_VALUE;
    if (out) memcpy(out, &version, sizeof version);
    if (size) *size = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count __attribute__((unused)), const cl_icd_dispatch *target, cl_uint *own_count,
                   const cl_icd_dispatch **own) {
    REQUIRE(log_file = fopen(getenv("LAUNCH_LOG"), "a"));
    setlinebuf(log_file);
    next = target;
    layer.clEnqueueNDRangeKernel = logged;
    *own = &layer;
    *own_count = sizeof layer / sizeof(void *);
    return CL_SUCCESS;
}
