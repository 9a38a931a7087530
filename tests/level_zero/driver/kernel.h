/* Modules, kernels and launches. A launch holds its code and a copy of its arguments, so the kernel and the
 * module may be changed or destroyed as soon as it is appended. */
#pragma once
#include "device.h"
#include "opencl.h"

/* One kernel's compiled code, shared by every handle to it. */
struct function {
    struct binary *binary;
    const struct signature *signature;
    uint32_t source;    /* which of the module's inputs has it */
    cl_program program; /* its own, if the module's kernels are built one by one */
    cl_kernel code;     /* NULL until first asked for */
    struct kernel_needs needs;
};

struct launch {
    struct function *function;
    char *arguments;
    uint32_t group_size[3], offset[3];
    ze_group_count_t groups;
    const ze_group_count_t *indirect_groups; /* read when it runs */
    const uint32_t *indirect_count;          /* it runs only if this is then above `position` */
    uint32_t position;
};

struct _ze_kernel_handle_t {
    struct object object;
    struct launch state;
    ze_kernel_indirect_access_flags_t indirect_access;
};

/* The named function, retained, or NULL. */
struct function *module_function(ze_module_handle_t, const char *name);
void binary_retain(struct binary *);
void binary_release(struct binary *);

struct launch launch_copy(const struct launch *);
void launch_free(struct launch *);
ze_result_t launch_set_argument(struct launch *, uint32_t index, size_t size, const void *value);
ze_result_t launch_set_group_size(struct launch *, uint32_t x, uint32_t y, uint32_t z);
