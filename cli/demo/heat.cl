// The demo's kernels. Each reads one buffer and writes another. SIDE is defined when they are built.

kernel void add_heat(global const float *heaters, global float *plate) {
    size_t cell = get_global_id(0);
    plate[cell] += heaters[cell];
}

kernel void diffuse(global const float *before, global float *after) {
    uint x = get_global_id(0), y = get_global_id(1);
    float around = before[y * SIDE + (x + 1) % SIDE] + before[y * SIDE + (x + SIDE - 1) % SIDE] +
                   before[(y + 1) % SIDE * SIDE + x] + before[(y + SIDE - 1) % SIDE * SIDE + x];
    after[y * SIDE + x] = 0.5f * before[y * SIDE + x] + 0.125f * around;
}

kernel void sum_rows(global const float *plate, global float *sums) {
    uint y = get_global_id(0);
    float sum = 0.0f;
    for (uint x = 0; x < SIDE; x++)
        sum += plate[y * SIDE + x];
    sums[y] = sum;
}
