// Kernels whose results say how often, and in what order, they ran.

kernel void increment(global int *values) { values[get_global_id(0)] += 1; }

kernel void decrement(global int *values) { values[get_global_id(0)] -= 1; }

kernel void twice(global int *values) { values[get_global_id(0)] *= 2; }

typedef struct {
    char scale;
    long offset;
} line;

// Takes each kind of argument, and has 256 bytes of local memory of its own.
__attribute__((reqd_work_group_size(64, 1, 1), intel_reqd_sub_group_size(16)))
kernel void reverse(global int *values, local int *scratch, line by, short extra) {
    local int mirrored[64];
    size_t i = get_local_id(0);
    scratch[i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    mirrored[63 - i] = scratch[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[i] = mirrored[i] * by.scale + by.offset + extra;
}
