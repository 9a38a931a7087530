/* The platform, its device, and the objects that only hold state. */
#include "null_driver.h"

#include <sys/mman.h>

atomic_long profiling_queues;
static struct object platform = {.dispatch = &dispatch}, device = {.dispatch = &dispatch};

/* Null, or address space for objects that each have a place of their own. */
static struct object *fresh;
static atomic_long fresh_used;

__attribute__((constructor)) static void reserve(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (getenv("NULL_DRIVER_FRESH")) fresh = mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE, flags, -1, 0);
}

void free_object(void *handle) {
    if (!fresh) free(handle);
}

void *new_object(cl_context context, cl_int *status) {
    struct object *object = fresh ? &fresh[fresh_used++] : malloc(sizeof *object);
    *object = (struct object){.dispatch = &dispatch, .references = 1, .context = context};
    if (status) *status = CL_SUCCESS;
    return object;
}

cl_int retain(void *handle) {
    OBJECT(handle)->references++;
    return CL_SUCCESS;
}

cl_int release(void *handle) {
    if (--OBJECT(handle)->references == 0) {
        if (OBJECT(handle)->destructor) OBJECT(handle)->destructor(handle, OBJECT(handle)->destructor_data);
        free(OBJECT(handle)->bytes);
        free_object(handle);
    }
    return CL_SUCCESS;
}

cl_int answer(const void *value, size_t length, size_t room, void *out, size_t *size) {
    if (out && room < length) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, length);
    if (size) *size = length;
    return CL_SUCCESS;
}

static cl_int list_one(void *handle, cl_uint room, void *out, cl_uint *count) {
    if (out && room) memcpy(out, &handle, sizeof handle);
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int platforms(cl_uint room, cl_platform_id *out, cl_uint *count) {
    return list_one(&platform, room, out, count);
}

static cl_int devices(cl_platform_id p, cl_device_type type, cl_uint room, cl_device_id *out,
                      cl_uint *count) {
    return list_one(&device, room, out, count);
}

static cl_int platform_info(cl_platform_id p, QUERY) {
    switch (name) {
    case CL_PLATFORM_VERSION: return ANSWER_TEXT("OpenCL 3.0 null");
    case CL_PLATFORM_PROFILE: return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT("cl_khr_icd");
    case CL_PLATFORM_NAME: return ANSWER_TEXT(getenv("NULL_DRIVER_NVIDIA") ? "NVIDIA CUDA" : "NULL");
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR: return ANSWER_TEXT("NULL");
    }
    return CL_INVALID_VALUE;
}

static cl_int device_info(cl_device_id d, QUERY) {
    bool is_gpu = getenv("NULL_DRIVER_GPU");
    switch (name) {
    case CL_DEVICE_NAME: return ANSWER_TEXT(getenv("NULL_DRIVER_DEVICE") ?: "Null device");
    case CL_DEVICE_VERSION: return ANSWER_TEXT("OpenCL 3.0 null");
    case CL_DRIVER_VERSION: return ANSWER_TEXT("1");
    case CL_DEVICE_EXTENSIONS: return ANSWER_TEXT("");
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, is_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ACCELERATOR);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return ANSWER(cl_bool, !is_gpu);
    case CL_DEVICE_PLATFORM: return ANSWER(void *, &platform);
    case CL_DEVICE_PARENT_DEVICE: return ANSWER(void *, NULL);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(cl_ulong, 1 << 30);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return ANSWER(size_t, 1);
    case CL_DEVICE_QUEUE_PROPERTIES: return ANSWER(cl_command_queue_properties, CL_QUEUE_PROFILING_ENABLE);
    }
    return CL_INVALID_VALUE;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *d,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *status) {
    return new_object(NULL, status);
}

static cl_int context_info(cl_context context, QUERY) {
    switch (name) {
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(cl_uint, 1);
    case CL_CONTEXT_DEVICES: return ANSWER(void *, &device);
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(cl_uint, OBJECT(context)->references);
    }
    return CL_INVALID_VALUE;
}

static cl_command_queue create_queue(cl_context context, cl_device_id d,
                                     cl_command_queue_properties properties, cl_int *status) {
    cl_command_queue queue = new_object(context, status);
    OBJECT(queue)->properties = properties;
    profiling_queues += !!(properties & CL_QUEUE_PROFILING_ENABLE);
    return queue;
}

static cl_command_queue create_listed_queue(cl_context context, cl_device_id d,
                                            const cl_queue_properties *list, cl_int *status) {
    cl_command_queue_properties flags = 0;
    size_t length = 0;
    for (; list && list[length]; length += 2)
        if (list[length] == CL_QUEUE_PROPERTIES) flags = list[length + 1];
    cl_command_queue queue = create_queue(context, d, flags, status);
    if (!list || (!length && getenv("NULL_DRIVER_NVIDIA"))) return queue;
    size_t size = OBJECT(queue)->size = (length + 1) * sizeof *list;
    OBJECT(queue)->bytes = memcpy(malloc(size), list, size);
    return queue;
}

static cl_int queue_info(cl_command_queue queue, QUERY) {
    switch (name) {
    case CL_QUEUE_CONTEXT: return ANSWER(void *, OBJECT(queue)->context);
    case CL_QUEUE_DEVICE: return ANSWER(void *, &device);
    case CL_QUEUE_PROPERTIES: return ANSWER(cl_command_queue_properties, OBJECT(queue)->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return answer(OBJECT(queue)->bytes ?: "", OBJECT(queue)->size, room, out, size);
    case CL_QUEUE_REFERENCE_COUNT: return ANSWER(cl_uint, OBJECT(queue)->references);
    }
    return CL_INVALID_VALUE;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    delay("allocate");
    cl_mem buffer = new_object(context, status);
    OBJECT(buffer)->bytes = calloc(1, size);
    OBJECT(buffer)->size = size;
    if (host) memcpy(OBJECT(buffer)->bytes, host, size);
    return buffer;
}

static cl_int release_buffer(cl_mem buffer) {
    if (OBJECT(buffer)->references == 1) delay("free");
    return release(buffer);
}

static cl_int buffer_info(cl_mem buffer, QUERY) {
    switch (name) {
    case CL_MEM_TYPE: return ANSWER(cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_SIZE: return ANSWER(size_t, OBJECT(buffer)->size);
    case CL_MEM_CONTEXT: return ANSWER(void *, OBJECT(buffer)->context);
    case CL_MEM_REFERENCE_COUNT: return ANSWER(cl_uint, OBJECT(buffer)->references);
    }
    return CL_INVALID_VALUE;
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *status) {
    return new_object(context, status);
}

static cl_int program_info(cl_program program, QUERY) {
    return name == CL_PROGRAM_DEVICES ? ANSWER(void *, &device) : CL_INVALID_VALUE;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *d, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    delay("build");
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    cl_kernel kernel = new_object(OBJECT(program)->context, status);
    OBJECT(kernel)->bytes = strdup(name);
    return kernel;
}

static cl_int kernel_info(cl_kernel kernel, QUERY) {
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return ANSWER_TEXT(OBJECT(kernel)->bytes);
    case CL_KERNEL_CONTEXT: return ANSWER(void *, OBJECT(kernel)->context);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(cl_uint, OBJECT(kernel)->references);
    }
    return CL_INVALID_VALUE;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    OBJECT(kernel)->argument = (int *)OBJECT(*(const cl_mem *)value)->bytes;
    return CL_SUCCESS;
}

static void *look_up(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return platforms;
    return strcmp(name, "clGetPlatformInfo") ? NULL : platform_info;
}

void *clGetExtensionFunctionAddress(const char *name) { return look_up(name); }

static void *look_up_for(cl_platform_id p, const char *name) { return look_up(name); }

/* Entries that are not named here or in commands.c are NULL, as some are in real drivers. */
union long_table long_table = {{
    .clGetPlatformIDs = platforms,
    .clGetPlatformInfo = platform_info,
    .clGetExtensionFunctionAddress = look_up,
    .clGetExtensionFunctionAddressForPlatform = look_up_for,
    .clGetDeviceIDs = devices,
    .clGetDeviceInfo = device_info,
    .clCreateContext = create_context,
    .clRetainContext = (void *)retain,
    .clReleaseContext = (void *)release,
    .clGetContextInfo = context_info,
    .clCreateCommandQueue = create_queue,
    .clCreateCommandQueueWithProperties = create_listed_queue,
    .clRetainCommandQueue = (void *)retain,
    .clReleaseCommandQueue = (void *)release,
    .clGetCommandQueueInfo = queue_info,
    .clCreateBuffer = create_buffer,
    .clRetainMemObject = (void *)retain,
    .clReleaseMemObject = release_buffer,
    .clGetMemObjectInfo = buffer_info,
    .clCreateProgramWithSource = create_program,
    .clReleaseProgram = (void *)release,
    .clGetProgramInfo = program_info,
    .clBuildProgram = build,
    .clCreateKernel = create_kernel,
    .clRetainKernel = (void *)retain,
    .clReleaseKernel = (void *)release,
    .clGetKernelInfo = kernel_info,
    .clSetKernelArg = set_argument,
}};
extern cl_icd_dispatch dispatch __attribute__((alias("long_table")));
