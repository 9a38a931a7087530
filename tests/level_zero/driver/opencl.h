/* Intel's CPU OpenCL runtime, which compiles and runs the kernels. It is called directly, with no ICD loader,
 * so a tool that watches the program's OpenCL calls sees none of these. Builds and runs go without the lock.
 */
#pragma once
#define CL_TARGET_OPENCL_VERSION 300
#include "spirv.h"
#include <CL/cl.h>

struct source {
    const void *bytes;
    size_t size;
    const ze_module_constants_t *constants;
    struct spirv spirv;
};

struct kernel_needs {
    uint32_t simd, local_bytes, private_bytes;
};

/* Compiles and links. On failure returns NULL, with the reason in *log, which the caller frees. */
cl_program opencl_build(const struct source *sources, uint32_t count, char **log);
cl_kernel opencl_kernel(cl_program, const char *name, struct kernel_needs *needs);
bool opencl_global(cl_program, const char *name, size_t *size, void **address);
void opencl_release_kernel(cl_kernel);
void opencl_release_program(cl_program);
/* Returns when the kernel has ended. Ends the process if it cannot run. */
void opencl_run(cl_kernel, const struct signature *, const char *arguments, const size_t offset[3],
                const size_t global[3], const size_t local[3]);
