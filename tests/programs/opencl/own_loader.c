/* What queue.c needs of libOpenCL, to be linked into the program in its place.
 *
 * With VENDOR_LIBRARY set it is an ICD loader without layers, as some Python wheels carry. Otherwise it
 * opens the system's loader at run time and looks each function up, as ctypes and OpenCV do.
 * OPEN_FLAGS are for dlopen. */
#include "setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_icd.h>
#include <dlfcn.h>

static void *system_loader;

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    const char *vendor = getenv("VENDOR_LIBRARY");
    void *library = dlopen(vendor ?: "libOpenCL.so.1", RTLD_NOW | OPEN_FLAGS);
    REQUIRE(library);
    if (!vendor) system_loader = library;
    void *(*look_up)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    __typeof__(&clGetPlatformIDs) list =
        vendor ? look_up("clIcdGetPlatformIDsKHR") : dlsym(library, "clGetPlatformIDs");
    return list(room, platforms, count);
}

#define FORWARD(name, handle, ...)                                                                   \
    return ((__typeof__(&name))(system_loader ? dlsym(system_loader, #name)                          \
                                              : (void *)(*(cl_icd_dispatch **)(handle))->name))(__VA_ARGS__)

cl_int clGetDeviceIDs(cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e) {
    FORWARD(clGetDeviceIDs, a, a, b, c, d, e);
}
cl_context clCreateContext(const cl_context_properties *a, cl_uint b, const cl_device_id *c,
                           void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *f) {
    FORWARD(clCreateContext, *c, a, b, c, d, e, f);
}
cl_program clCreateProgramWithSource(cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e) {
    FORWARD(clCreateProgramWithSource, a, a, b, c, d, e);
}
cl_int clBuildProgram(cl_program a, cl_uint b, const cl_device_id *c, const char *d,
                      void (*e)(cl_program, void *), void *f) {
    FORWARD(clBuildProgram, a, a, b, c, d, e, f);
}
cl_command_queue clCreateCommandQueue(cl_context a, cl_device_id b, cl_command_queue_properties c,
                                      cl_int *d) {
    FORWARD(clCreateCommandQueue, a, a, b, c, d);
}
cl_mem clCreateBuffer(cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e) {
    FORWARD(clCreateBuffer, a, a, b, c, d, e);
}
cl_kernel clCreateKernel(cl_program a, const char *b, cl_int *c) { FORWARD(clCreateKernel, a, a, b, c); }
cl_int clSetKernelArg(cl_kernel a, cl_uint b, size_t c, const void *d) {
    FORWARD(clSetKernelArg, a, a, b, c, d);
}
cl_int clEnqueueNDRangeKernel(cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e,
                              const size_t *f, cl_uint g, const cl_event *h, cl_event *i) {
    FORWARD(clEnqueueNDRangeKernel, a, a, b, c, d, e, f, g, h, i);
}
cl_int clEnqueueReadBuffer(cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, cl_uint g,
                           const cl_event *h, cl_event *i) {
    FORWARD(clEnqueueReadBuffer, a, a, b, c, d, e, f, g, h, i);
}
cl_int clGetEventInfo(cl_event a, cl_event_info b, size_t c, void *d, size_t *e) {
    FORWARD(clGetEventInfo, a, a, b, c, d, e);
}
cl_event clCreateUserEvent(cl_context a, cl_int *b) { FORWARD(clCreateUserEvent, a, a, b); }
cl_int clFlush(cl_command_queue a) { FORWARD(clFlush, a, a); }
cl_int clFinish(cl_command_queue a) { FORWARD(clFinish, a, a); }
cl_int clReleaseEvent(cl_event a) { FORWARD(clReleaseEvent, a, a); }
cl_int clReleaseKernel(cl_kernel a) { FORWARD(clReleaseKernel, a, a); }
cl_int clReleaseMemObject(cl_mem a) { FORWARD(clReleaseMemObject, a, a); }
cl_int clReleaseCommandQueue(cl_command_queue a) { FORWARD(clReleaseCommandQueue, a, a); }
