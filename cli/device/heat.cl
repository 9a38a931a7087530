// The kernels of `demo` and `doctor`, on a square plate whose side is the launch's width. Each reads one
// buffer and writes another. heat.spv is this file as SPIR-V: see docs/internals/extending.md.

kernel void add_heat(global const float *heaters, global float *plate) {
    size_t cell = get_global_id(1) * get_global_size(0) + get_global_id(0);
    plate[cell] += heaters[cell];
}

kernel void diffuse(global const float *before, global float *after) {
    uint x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    uint left = (x ? x : side) - 1, right = x + 1 < side ? x + 1 : 0;
    uint up = (y ? y : side) - 1, down = y + 1 < side ? y + 1 : 0;
    float around = before[y * side + left] + before[y * side + right] + before[up * side + x] +
                   before[down * side + x];
    after[y * side + x] = 0.5f * before[y * side + x] + 0.125f * around;
}

kernel void sum_rows(global const float *plate, global float *sums) {
    uint y = get_global_id(0), side = get_global_size(0);
    float sum = 0.0f;
    for (uint x = 0; x < side; x++)
        sum += plate[y * side + x];
    sums[y] = sum;
}
