/* Kernel handles: their arguments, group size and properties. */
#include "kernel.h"

struct launch launch_copy(const struct launch *original) {
    struct launch copy = *original;
    size_t size = copy.function->signature->block_size;
    copy.arguments = memcpy(malloc(size + 1), original->arguments, size);
    binary_retain(copy.function->binary);
    return copy;
}

void launch_free(struct launch *launch) {
    free(launch->arguments);
    binary_release(launch->function->binary);
}

ze_result_t launch_set_argument(struct launch *launch, uint32_t index, size_t size, const void *value) {
    const struct signature *signature = launch->function->signature;
    REQUIRE(index < signature->count, INVALID_KERNEL_ARGUMENT_INDEX, "the kernel has no such argument");
    const struct parameter *parameter = &signature->parameters[index];
    char *place = memset(launch->arguments + parameter->offset, 0, parameter->size);
    if (parameter->passed == LOCAL_MEMORY)
        memcpy(place, &size, sizeof size);
    else if (value) /* Intel's driver cuts a value that is too large, and oneMKL passes such values. */
        memcpy(place, value, parameter->passed == POINTER ? sizeof(void *) : MIN(size, parameter->size));
    return ZE_RESULT_SUCCESS;
}

ze_result_t launch_set_group_size(struct launch *launch, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t size[3] = {x, y, z}, *required = launch->function->signature->required_group;
    REQUIRE(x && y && z && (double)x * y * z <= MAX_GROUP_SIZE, INVALID_GROUP_SIZE_DIMENSION,
            "the group is empty or too large");
    REQUIRE(!required[0] || !memcmp(size, required, sizeof size), INVALID_GROUP_SIZE_DIMENSION,
            "the kernel requires another group size");
    memcpy(launch->group_size, size, sizeof size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t *desc, ze_kernel_handle_t *out) {
    ENTER;
    LIVE(MODULE, module);
    struct function *function = module_function(module, desc->pKernelName);
    REQUIRE(function, INVALID_KERNEL_NAME, "the module has no such kernel");
    ze_kernel_handle_t kernel = *out = object_new(KERNEL, sizeof *kernel);
    kernel->state = (struct launch){function, calloc(function->signature->block_size + 1, 1)};
    for (int axis = 0; axis < 3; axis++)
        kernel->state.group_size[axis] = function->signature->required_group[axis] ?: 1;
    char *name = json_string(desc->pKernelName);
    log_record("kernel",
               "\"name\":%s,\"simd\":%u,\"local_bytes\":%u,\"private_bytes\":%u,\"spill_bytes\":%ld", name,
               function->needs.simd, function->needs.local_bytes, function->needs.private_bytes,
               switches.spill_bytes);
    free(name);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t kernel) {
    ENTER;
    LIVE(KERNEL, kernel);
    launch_free(&kernel->state);
    object_destroy(KERNEL, kernel);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                     const void *value) {
    ENTER;
    LIVE(KERNEL, kernel);
    return launch_set_argument(&kernel->state, index, size, value);
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
    ENTER;
    LIVE(KERNEL, kernel);
    return launch_set_group_size(&kernel->state, x, y, z);
}

ze_result_t zeKernelSetGlobalOffsetExp(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
    ENTER;
    LIVE(KERNEL, kernel);
    memcpy(kernel->state.offset, (uint32_t[]){x, y, z}, sizeof kernel->state.offset);
    return ZE_RESULT_SUCCESS;
}

static uint32_t largest_divisor(uint32_t of, uint32_t at_most) {
    while (of % at_most)
        at_most--;
    return at_most;
}

ze_result_t zeKernelSuggestGroupSize(ze_kernel_handle_t kernel, uint32_t width, uint32_t height,
                                     uint32_t depth, uint32_t *x, uint32_t *y, uint32_t *z) {
    ENTER;
    LIVE(KERNEL, kernel);
    const uint32_t *required = kernel->state.function->signature->required_group;
    *x = required[0] ?: largest_divisor(width, MAX_GROUP_SIZE);
    *y = required[1] ?: largest_divisor(height, MAX_GROUP_SIZE / *x);
    *z = required[2] ?: largest_divisor(depth, MAX_GROUP_SIZE / *x / *y);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t kernel, uint32_t *count) {
    ENTER;
    LIVE(KERNEL, kernel);
    *count = 1; /* nothing makes the CPU run two groups at once */
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
    ENTER;
    LIVE(KERNEL, kernel);
    kernel->indirect_access = flags;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetIndirectAccess(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t *flags) {
    ENTER;
    LIVE(KERNEL, kernel);
    *flags = kernel->indirect_access;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetCacheConfig(ze_kernel_handle_t kernel, ze_cache_config_flags_t hint) {
    ENTER;
    LIVE(KERNEL, kernel);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetProperties(ze_kernel_handle_t kernel, ze_kernel_properties_t *out) {
    ENTER;
    LIVE(KERNEL, kernel);
    const struct signature *signature = kernel->state.function->signature;
    const struct kernel_needs *needs = &kernel->state.function->needs;
    ANSWER(out, .numKernelArgs = signature->count, .requiredGroupSizeX = signature->required_group[0],
           .requiredGroupSizeY = signature->required_group[1],
           .requiredGroupSizeZ = signature->required_group[2],
           .requiredSubgroupSize = signature->required_simd, .maxSubgroupSize = needs->simd,
           .maxNumSubgroups = MAX_GROUP_SIZE / needs->simd, .localMemSize = needs->local_bytes,
           .privateMemSize = needs->private_bytes, .spillMemSize = switches.spill_bytes);
    ze_kernel_max_group_size_properties_ext_t *limit =
        chained(out->pNext, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES);
    if (limit)
        limit->maxGroupSize = MAX_GROUP_SIZE;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetName(ze_kernel_handle_t kernel, size_t *size, char *out) {
    ENTER;
    LIVE(KERNEL, kernel);
    const char *name = kernel->state.function->signature->name;
    copy_out(size, out, name, strlen(name) + 1);
    return ZE_RESULT_SUCCESS;
}
