/* Loads the runtime at the first build. Each thread that runs kernels has a queue of its own. */
#include "opencl.h"
#include "engine.h"
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

cl_int clGetDeviceGlobalVariablePointerINTEL(cl_device_id, cl_program, const char *, size_t *, void **);

#define FUNCTIONS(X)                                                                                         \
    X(GetPlatformIDs) X(GetDeviceIDs) X(CreateContext) X(CreateCommandQueueWithProperties)                   \
    X(CreateProgramWithIL) X(SetProgramSpecializationConstant) X(BuildProgram) X(CompileProgram)             \
    X(LinkProgram) X(GetProgramBuildInfo) X(ReleaseProgram) X(CreateKernel) X(ReleaseKernel)                 \
    X(GetKernelWorkGroupInfo) X(GetKernelSubGroupInfo) X(SetKernelArg) X(SetKernelArgMemPointerINTEL)        \
    X(EnqueueNDRangeKernel) X(Finish) X(GetDeviceGlobalVariablePointerINTEL)
#define DECLARE(name) __typeof__(cl##name) *name;
#define LOAD(name) cl.name = symbol(library, "cl" #name);

static struct { FUNCTIONS(DECLARE) } cl;
static cl_device_id device;
static cl_context context;

static void check(cl_int error, const char *what) {
    if (error == CL_SUCCESS)
        return;
    fprintf(stderr, "test driver: OpenCL error %d in %s\n", error, what);
    abort();
}

static void *symbol(void *library, const char *name) {
    void *address = library ? dlsym(library, name) : NULL;
    if (!address) {
        fprintf(stderr, "test driver: %s; set ZE_TEST_OPENCL to Intel's libintelocl.so\n", dlerror());
        _Exit(2);
    }
    return address;
}

static void load(void) {
    void *library = dlopen(getenv("ZE_TEST_OPENCL") ?: "libintelocl.so", RTLD_NOW | RTLD_LOCAL);
    FUNCTIONS(LOAD)
    cl_platform_id platform;
    cl_int error;
    check(cl.GetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "clGetDeviceIDs");
    context = cl.CreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
}

static cl_program program_from(const struct source *source) {
    cl_program program = cl.CreateProgramWithIL(context, source->bytes, source->size, NULL);
    const ze_module_constants_t *given = source->constants;
    for (uint32_t i = 0; program && given && i < given->numConstants; i++)
        for (uint32_t j = 0; j < source->spirv.constant_count; j++)
            if (source->spirv.constants[j].id == given->pConstantIds[i])
                check(cl.SetProgramSpecializationConstant(program, given->pConstantIds[i],
                                                          source->spirv.constants[j].size,
                                                          given->pConstantValues[i]),
                      "clSetProgramSpecializationConstant");
    return program;
}

static char *build_log(cl_program program) {
    size_t size = 0;
    if (!program || cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return strdup("the OpenCL runtime rejected the module");
    char *log = calloc(size + 1, 1);
    cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

/* Passes on a program that came through a step, and otherwise trades it for its log. */
static cl_program kept_if(bool succeeded, cl_program program, char **log) {
    if (succeeded)
        return program;
    *log = build_log(program);
    opencl_release_program(program);
    return NULL;
}

static cl_program compile_and_link(const struct source *sources, uint32_t count, char **log) {
    cl_program parts[count], linked = NULL;
    uint32_t compiled = 0;
    for (; compiled < count; compiled++) {
        cl_program part = program_from(&sources[compiled]);
        parts[compiled] =
            kept_if(part && !cl.CompileProgram(part, 1, &device, "", 0, NULL, NULL, NULL, NULL), part, log);
        if (!parts[compiled])
            break;
    }
    if (compiled == count) {
        cl_int error;
        linked = cl.LinkProgram(context, 1, &device, "", count, parts, NULL, NULL, &error);
        linked = kept_if(!error, linked, log);
    }
    while (compiled)
        cl.ReleaseProgram(parts[--compiled]);
    return linked;
}

/* Exit handlers run last first, so this one keeps the runtime's from running under a kernel. */
static void settle_before_exit(void) { atexit(engines_settle); }

cl_program opencl_build(const struct source *sources, uint32_t count, char **log) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT, built = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    cl_program program;
    if (count == 1) {
        program = program_from(sources);
        program = kept_if(program && !cl.BuildProgram(program, 1, &device, "", NULL, NULL), program, log);
    } else {
        program = compile_and_link(sources, count, log);
    }
    pthread_once(&built, settle_before_exit);
    return program;
}

static uint32_t bytes_of(cl_kernel kernel, cl_kernel_work_group_info what) {
    cl_ulong bytes;
    check(cl.GetKernelWorkGroupInfo(kernel, device, what, sizeof bytes, &bytes, NULL),
          "clGetKernelWorkGroupInfo");
    return bytes;
}

cl_kernel opencl_kernel(cl_program program, const char *name, struct kernel_needs *needs) {
    cl_int error;
    cl_kernel kernel = cl.CreateKernel(program, name, &error);
    check(error, name);
    size_t group = 64, simd;
    check(cl.GetKernelSubGroupInfo(kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group,
                                   &group, sizeof simd, &simd, NULL),
          "clGetKernelSubGroupInfo");
    *needs = (struct kernel_needs){simd, bytes_of(kernel, CL_KERNEL_LOCAL_MEM_SIZE),
                                   bytes_of(kernel, CL_KERNEL_PRIVATE_MEM_SIZE)};
    return kernel;
}

bool opencl_global(cl_program program, const char *name, size_t *size, void **address) {
    return !cl.GetDeviceGlobalVariablePointerINTEL(device, program, name, size, address);
}

void opencl_release_kernel(cl_kernel kernel) {
    if (kernel)
        cl.ReleaseKernel(kernel);
}

void opencl_release_program(cl_program program) {
    if (program)
        cl.ReleaseProgram(program);
}

static cl_int set_argument(cl_kernel kernel, uint32_t index, const struct parameter *parameter,
                           const void *value) {
    switch (parameter->passed) {
    case POINTER:
        return cl.SetKernelArgMemPointerINTEL(kernel, index, *(void *const *)value);
    case LOCAL_MEMORY:
        return cl.SetKernelArg(kernel, index, MAX(*(const size_t *)value, 1), NULL);
    default:
        return cl.SetKernelArg(kernel, index, parameter->size, value);
    }
}

void opencl_run(cl_kernel kernel, const struct signature *signature, const char *arguments,
                const size_t offset[3], const size_t global[3], const size_t local[3]) {
    static pthread_mutex_t setting_arguments = PTHREAD_MUTEX_INITIALIZER; /* engines share cl_kernels */
    static _Thread_local cl_command_queue queue;
    cl_int error = CL_SUCCESS;
    if (!queue)
        queue = cl.CreateCommandQueueWithProperties(context, device, NULL, &error);
    check(error, "clCreateCommandQueueWithProperties");
    pthread_mutex_lock(&setting_arguments);
    for (uint32_t i = 0; i < signature->count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        check(set_argument(kernel, i, parameter, arguments + parameter->offset), signature->name);
    }
    check(cl.EnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, 0, NULL, NULL), signature->name);
    pthread_mutex_unlock(&setting_arguments);
    check(cl.Finish(queue), signature->name);
}
