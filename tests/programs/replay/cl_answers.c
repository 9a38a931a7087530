/* What an OpenCL driver says: properties, handles, errors, logs, binaries and times. */
#include "cl_stage.h"

#define SHOW_TEXT(function, ...)                                                                     \
    ({                                                                                               \
        size_t size_;                                                                                \
        CHECK(function(__VA_ARGS__, 0, NULL, &size_));                                               \
        char *text_ = memset(malloc(size_ + 1), '#', size_ + 1);                                     \
        CHECK(function(__VA_ARGS__, size_, text_, NULL));                                            \
        REQUIRE(size_ > 1 && text_[size_ - 1] == 0 && text_[size_] == '#');                          \
        printf("%s: %s\n", #function, text_);                                                        \
        text_;                                                                                       \
    })

static void queries(void) {
    SHOW_TEXT(clGetPlatformInfo, s.platform, CL_PLATFORM_NAME);
    SHOW_TEXT(clGetPlatformInfo, s.platform, CL_PLATFORM_VERSION);
    SHOW_TEXT(clGetPlatformInfo, s.platform, CL_PLATFORM_EXTENSIONS);
    SHOW_TEXT(clGetDeviceInfo, s.device, CL_DEVICE_NAME);
    SHOW_TEXT(clGetDeviceInfo, s.device, CL_DEVICE_EXTENSIONS);
    cl_uint units = INFO(cl_uint, clGetDeviceInfo, s.device, CL_DEVICE_MAX_COMPUTE_UNITS);
    cl_kernel kernel = CREATE(clCreateKernel, s.program, "add");
    size_t group = INFO(size_t, clGetKernelWorkGroupInfo, kernel, s.device, CL_KERNEL_WORK_GROUP_SIZE);
    cl_uint count;
    cl_image_format formats[256];
    CHECK(clGetSupportedImageFormats(s.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 256, formats,
                                     &count));
    REQUIRE(units && group && count && count <= 256);
    printf("%u units, groups of %zu, formats %u\n", units, group, checksum(formats, count * sizeof *formats));
    REQUIRE(!clGetExtensionFunctionAddressForPlatform(s.platform, "clNoSuchFunctionEXT"));
}

static void handles(void) {
    cl_mem buffer = new_ramp(10);
    cl_buffer_region half = {0, SIZE / 2};
    cl_mem part = CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
    cl_kernel kernel = new_kernel(s, "add", buffer);
    REQUIRE(INFO(void *, clGetDeviceInfo, s.device, CL_DEVICE_PLATFORM) == s.platform);
    REQUIRE(INFO(void *, clGetContextInfo, s.context, CL_CONTEXT_DEVICES) == s.device);
    REQUIRE(INFO(void *, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == s.device);
    REQUIRE(INFO(void *, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) == s.context);
    REQUIRE(INFO(void *, clGetProgramInfo, s.program, CL_PROGRAM_DEVICES) == s.device);
    REQUIRE(INFO(void *, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM) == s.program);
    REQUIRE(INFO(void *, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT) == buffer);
    REQUIRE(INFO(void *, clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT) == NULL);
    cl_context_properties properties[3];
    CHECK(clGetContextInfo(s.context, CL_CONTEXT_PROPERTIES, sizeof properties, properties, NULL));
    REQUIRE(properties[1] == (cl_context_properties)s.platform);

    cl_event done;
    run_kernel(queue, kernel, 5, NULL, &done);
    queue = INFO(cl_command_queue, clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE);
    show_buffer("on the event's queue", buffer, 15);
}

static void show_error(const char *what, cl_int status, cl_int expected) {
    printf("%s: %d\n", what, status);
    REQUIRE(status == expected);
}

static void errors(void) {
    cl_int status;
    cl_mem buffer = new_ramp(20);
    REQUIRE(!clCreateKernel(s.program, "absent", &status));
    show_error("no such kernel", status, CL_INVALID_KERNEL_NAME);
    REQUIRE(!clCreateKernel(s.program, "absent", NULL));
    REQUIRE(!clCreateBuffer(s.context, 0, 0, NULL, &status));
    show_error("no bytes", status, CL_INVALID_BUFFER_SIZE);
    cl_kernel kernel = new_kernel(s, "add", buffer);
    show_error("no such argument", clSetKernelArg(kernel, 9, sizeof buffer, &buffer), CL_INVALID_ARG_INDEX);
    status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, NO_EVENTS);
    show_error("an unset argument", status, CL_INVALID_KERNEL_ARGS);

    int values[COUNT];
    set_ramp(values, UNTOUCHED, 0);
    status = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4, SIZE, values, NO_EVENTS);
    show_error("a read past the end", status, CL_INVALID_VALUE);
    status = clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 1, values, NULL);
    show_error("no room", status, CL_INVALID_VALUE);
    show_ramp("after failed calls", values, UNTOUCHED, 0);
    show_buffer("after a good one", buffer, 20);
}

static void build_logs(void) {
    const char *source = "kernel void broken(global int *x) { *x = never_declared; }";
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    show_error("build", clBuildProgram(program, 0, NULL, "-DONE=1", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cl_int status = INFO(cl_int, clGetProgramBuildInfo, program, s.device, CL_PROGRAM_BUILD_STATUS);
    char *complaint = SHOW_TEXT(clGetProgramBuildInfo, program, s.device, CL_PROGRAM_BUILD_LOG);
    REQUIRE(status == CL_BUILD_ERROR && strstr(complaint, "never_declared"));

    char log[4096] = "unwritten";
    CHECK(clGetProgramBuildInfo(s.program, s.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    REQUIRE(strcmp(log, "unwritten"));
    printf("a good build: %s\n", log);
}

static void binaries(void) {
    size_t size = INFO(size_t, clGetProgramInfo, s.program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *const room = calloc(size, 1), *binary = room;
    CHECK(clGetProgramInfo(s.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    REQUIRE(binary == room && memmem(binary, size, "follow", 6));
    printf("%zu bytes, checksum %u\n", size, checksum(binary, size));

    cl_int loaded = UNTOUCHED;
    s.program = CREATE(clCreateProgramWithBinary, s.context, 1, &s.device, &size,
                       (const unsigned char **)&binary, &loaded);
    CHECK(loaded);
    CHECK(clBuildProgram(s.program, 0, NULL, "", NULL, NULL));
    show_buffer("from a binary", new_ramp(30), 30);
}

static void kernel_names(void) {
    REQUIRE(strstr(SHOW_TEXT(clGetProgramInfo, s.program, CL_PROGRAM_KERNEL_NAMES), "follow"));
    cl_kernel kernels[8] = {0};
    cl_uint count;
    CHECK(clCreateKernelsInProgram(s.program, 8, kernels, &count));
    REQUIRE(count == 3 && !kernels[3]);
    for (cl_uint i = 0; i < count; i++)
        REQUIRE(strstr(SOURCE, SHOW_TEXT(clGetKernelInfo, kernels[i], CL_KERNEL_FUNCTION_NAME)));
}

static void timestamps(void) {
    cl_event done[2];
    cl_mem buffer = new_ramp(0);
    for (int i = 0; i < 2; i++) run_kernel(queue, new_kernel(s, "add", buffer), 1, NULL, &done[i]);
    CHECK(clWaitForEvents(2, done));
    cl_ulong before = 1;
    for (int i = 0; i < 2; i++) {
        for (int stamp = CL_PROFILING_COMMAND_START; stamp <= CL_PROFILING_COMMAND_END; stamp++) {
            cl_ulong ns = INFO(cl_ulong, clGetEventProfilingInfo, done[i], stamp);
            printf("launch %d at %lu ns\n", i, ns);
            REQUIRE(ns >= before);
            before = ns;
        }
    }
}

static void two_drivers(void) {
    cl_platform_id platforms[2];
    cl_uint count;
    CHECK(clGetPlatformIDs(2, platforms, &count));
    REQUIRE(count == 2);
    struct gated_read reads[2];
    for (int i = 0; i < 2; i++) {
        if (platforms[i] != s.platform) open_stage_on(platforms[i]);
        SHOW_TEXT(clGetPlatformInfo, platforms[i], CL_PLATFORM_NAME);
        start_gated_read(&reads[i], 100 * i);
    }
    for (int i = 0; i < 2; i++) {
        open_gate(&reads[i]);
        CHECK(clWaitForEvents(1, &reads[i].done));
        show_ramp("its result", reads[i].values, 100 * i, 1);
    }
}

static void CL_CALLBACK do_nothing(void *arguments) { (void)arguments; }

static void native(void) {
    CHECK(clEnqueueNativeKernel(queue, do_nothing, &(int){0}, sizeof(int), 0, NULL, NULL, NO_EVENTS));
    CHECK(clFinish(queue));
}

static void chatty(void) {
    cl_program program = build_program(s.context, "kernel void chat() { printf (\"from the device\\n\"); }");
    launch(queue, CREATE(clCreateKernel, program, "chat"), NULL, NULL);
    CHECK(clFinish(queue));
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(queries), SCENE(handles), SCENE(errors), SCENE(build_logs),
                                           SCENE(binaries), SCENE(kernel_names), SCENE(timestamps),
                                           SCENE(two_drivers), SCENE(native), SCENE(chatty), {0}});
}
