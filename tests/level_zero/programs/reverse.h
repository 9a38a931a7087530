/* The arguments of the kernel `reverse`, and its result. */
#pragma once
#include "gpu.h"

static struct {
    char scale;
    int64_t offset;
} line = {3, 100};
static short extra = 20;

static inline void count_up(const struct gpu *gpu) {
    for (int i = 0; i < VALUES; i++)
        gpu->values[i] = i;
}

static inline void expect_reversed(const struct gpu *gpu) {
    for (int i = 0; i < VALUES; i++)
        EXPECT(gpu->values[i] == (VALUES - 1 - i) * line.scale + line.offset + extra);
}
