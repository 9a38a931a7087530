/* Modules of one or several SPIR-V inputs. A module's native binary is its SPIR-V. */
#include "kernel.h"
#include "memory.h"
#include <stdio.h>

struct binary {
    unsigned references;
    cl_program program;
    uint32_t source_count, function_count;
    struct source *sources;
    struct function *functions;
    uint32_t global_count;
    void **globals; /* the variables whose addresses were asked for */
};

struct _ze_module_handle_t {
    struct object object;
    struct binary *binary;
    ze_device_handle_t device;
};

struct _ze_module_build_log_handle_t {
    struct object object;
    char *text;
};

void binary_retain(struct binary *binary) { binary->references++; }

void binary_release(struct binary *binary) {
    if (--binary->references)
        return;
    for (uint32_t i = 0; i < binary->function_count; i++) {
        opencl_release_kernel(binary->functions[i].code);
        opencl_release_program(binary->functions[i].program);
    }
    while (binary->global_count)
        memory_forget(binary->globals[--binary->global_count]);
    opencl_release_program(binary->program);
    for (uint32_t i = 0; i < binary->source_count; i++) {
        spirv_free(&binary->sources[i].spirv);
        free((void *)binary->sources[i].bytes);
    }
    free(binary->sources);
    free(binary->functions);
    free(binary->globals);
    free(binary);
}

static bool add_source(struct binary *binary, const void *bytes, size_t size,
                       const ze_module_constants_t *constants) {
    struct source *source = &binary->sources[binary->source_count++];
    *source = (struct source){memcpy(malloc(size), bytes, size), size, constants};
    if (!spirv_read(bytes, size, &source->spirv))
        return false;
    for (uint32_t i = 0; i < source->spirv.kernel_count; i++) {
        binary->functions =
            reallocarray(binary->functions, binary->function_count + 1, sizeof *binary->functions);
        binary->functions[binary->function_count++] =
            (struct function){binary, &source->spirv.kernels[i], binary->source_count - 1};
    }
    return true;
}

/* llama.cpp runs a few kernels from modules of hundreds, which take minutes to build whole. */
static bool built_by_kernel(struct binary *binary) {
    if (!getenv("ZE_TEST_BUILD_BY_KERNEL") || binary->function_count < 2)
        return false;
    for (uint32_t i = 0; i < binary->source_count; i++) /* their values are gone once the call returns */
        if (binary->sources[i].constants && binary->sources[i].constants->numConstants)
            return false;
    return true;
}

/* It is too late to refuse the module, so a failure ends the process. */
static cl_program build_alone(const struct function *function) {
    const struct binary *binary = function->binary;
    const char *name = function->signature->name;
    struct source parts[binary->source_count];
    for (uint32_t i = 0; i < binary->source_count; i++)
        parts[i] = (struct source){binary->sources[i].bytes, binary->sources[i].size};
    struct source *own = &parts[function->source];
    own->bytes = spirv_only(name, own->bytes, &own->size);
    char *log = NULL;
    cl_program program = opencl_build(parts, binary->source_count, &log);
    free((void *)own->bytes);
    if (log) {
        fprintf(stderr, "test driver: %s does not build: %s\n", name, log);
        abort();
    }
    return program;
}

/* Gives up the lock while it builds, or the kernels that are running would seem to last as long. */
static cl_program program_of(struct function *function) {
    if (function->binary->program)
        return function->binary->program;
    unlock();
    cl_program program = build_alone(function);
    lock();
    if (function->program) /* another thread was quicker */
        opencl_release_program(program);
    else
        function->program = program;
    return function->program;
}

/* Sets *log only if the build failed. Touches nothing shared. */
static struct binary *build(const ze_module_desc_t *desc, char **log) {
    const ze_module_program_exp_desc_t *parts =
        chained(desc->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    struct binary *binary = malloc(sizeof *binary);
    *binary = (struct binary){1, .sources = calloc(parts ? parts->count : 1, sizeof *binary->sources)};
    bool readable =
        parts ? parts->count : add_source(binary, desc->pInputModule, desc->inputSize, desc->pConstants);
    for (uint32_t i = 0; parts && i < parts->count; i++)
        readable &= add_source(binary, parts->pInputModules[i], parts->inputSizes[i],
                               parts->pConstants ? parts->pConstants[i] : NULL);
    if (!readable)
        *log = strdup("the module is not SPIR-V");
    else if (!switches.built_in && !built_by_kernel(binary))
        binary->program = opencl_build(binary->sources, binary->source_count, log);
    return binary;
}

static void hand_over_log(ze_module_build_log_handle_t *out, char *text) {
    if (!out) {
        free(text);
        return;
    }
    *out = object_new(BUILD_LOG, sizeof **out);
    (*out)->text = text ?: strdup("");
}

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t *desc, ze_module_handle_t *out,
                           ze_module_build_log_handle_t *log_out) {
    ENTER;
    LIVE(CONTEXT, context);
    LIVE(DEVICE, device);
    char *log = NULL;
    uint64_t start = host_ns();
    unlock();
    struct binary *binary = build(desc, &log);
    lock();
    bool failed = log;
    hand_over_log(log_out, log);
    if (failed) {
        binary_release(binary);
        return refuse(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "the module does not build");
    }
    *out = object_new(MODULE, sizeof **out);
    (*out)->binary = binary;
    (*out)->device = device;
    log_record("module", "\"inputs\":%u,\"kernels\":%u,\"start_ns\":%lu,\"end_ns\":%lu", binary->source_count,
               binary->function_count, start, host_ns());
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t module) {
    ENTER;
    LIVE(MODULE, module);
    binary_release(module->binary);
    object_destroy(MODULE, module);
    return ZE_RESULT_SUCCESS;
}

struct function *module_function(ze_module_handle_t module, const char *name) {
    struct binary *binary = module->binary;
    for (uint32_t i = 0; i < binary->function_count; i++) {
        struct function *function = &binary->functions[i];
        if (strcmp(function->signature->name, name))
            continue;
        binary_retain(binary);
        if (switches.built_in) {
            function->needs = (struct kernel_needs){.simd = 1};
        } else if (!function->code) {
            cl_program program = program_of(function);
            function->code = function->code ?: opencl_kernel(program, name, &function->needs);
        }
        return function;
    }
    return NULL;
}

/* A module with imports does not build, so every module that exists is already linked. */
ze_result_t zeModuleDynamicLink(uint32_t count, ze_module_handle_t *modules,
                                ze_module_build_log_handle_t *log) {
    ENTER;
    for (uint32_t i = 0; i < count; i++)
        LIVE(MODULE, modules[i]);
    hand_over_log(log, NULL);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetProperties(ze_module_handle_t module, ze_module_properties_t *out) {
    ENTER;
    LIVE(MODULE, module);
    ANSWER(out, .flags = 0);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t module, size_t *size, uint8_t *out) {
    ENTER;
    LIVE(MODULE, module);
    REQUIRE(module->binary->source_count == 1, UNSUPPORTED_FEATURE, "a linked module has no native binary");
    copy_out(size, out, module->binary->sources->bytes, module->binary->sources->size);
    return ZE_RESULT_SUCCESS;
}

/* As on Intel's driver, a global variable is in device memory. */
ze_result_t zeModuleGetGlobalPointer(ze_module_handle_t module, const char *name, size_t *size,
                                     void **address) {
    ENTER;
    LIVE(MODULE, module);
    struct binary *binary = module->binary;
    size = size ?: &(size_t){0};
    address = address ?: &(void *){0};
    REQUIRE(binary->program && opencl_global(binary->program, name, size, address), INVALID_ARGUMENT,
            "no such global variable");
    if (*size && memory_add_mapping(*address, *size, module->device)) {
        binary->globals = reallocarray(binary->globals, binary->global_count + 1, sizeof *binary->globals);
        binary->globals[binary->global_count++] = *address;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t module, uint32_t *count, const char **names) {
    ENTER;
    LIVE(MODULE, module);
    for (uint32_t i = enumerate(count, names, module->binary->function_count); i--;)
        names[i] = module->binary->functions[i].signature->name;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t *size, char *out) {
    ENTER;
    LIVE(BUILD_LOG, log);
    copy_out(size, out, log->text, strlen(log->text) + 1);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log) {
    ENTER;
    LIVE(BUILD_LOG, log);
    free(log->text);
    object_destroy(BUILD_LOG, log);
    return ZE_RESULT_SUCCESS;
}
