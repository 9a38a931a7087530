/* Reads from a SPIR-V module what Level Zero's calls leave out and OpenCL's need. */
#pragma once
#include "call.h"

struct parameter {
    enum { BY_VALUE, POINTER, LOCAL_MEMORY } passed;
    size_t size,
        offset; /* within a block that holds all the kernel's arguments; LOCAL_MEMORY holds a size_t */
};

struct signature {
    char *name;
    uint32_t count;
    struct parameter *parameters;
    size_t block_size;
    uint32_t required_group[3], required_simd; /* 0 when free */
};

struct spirv {
    uint32_t kernel_count, constant_count;
    struct signature *kernels;
    struct constant { uint32_t id, size; } *constants; /* specialisation constants */
};

/* False when the bytes are not SPIR-V. */
bool spirv_read(const void *bytes, size_t size, struct spirv *out);
/* A copy of a module that `spirv_read` accepts, in which only that kernel is an entry point and nothing else
 * is exported, so that a compiler drops the other kernels. The caller frees it. */
void *spirv_only(const char *kernel, const void *bytes, size_t *size);
void spirv_free(struct spirv *);
