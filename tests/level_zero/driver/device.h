/* The driver's devices, their engines and their clocks. Devices live as long as the process. */
#pragma once
#include "call.h"

enum { ENGINE_GROUPS = 3, MAX_ENGINES = 2, MAX_TILES = 4, MAX_GROUP_SIZE = 1024 };

struct _ze_driver_handle_t {
    struct object object;
};

struct _ze_context_handle_t {
    struct object object;
};

struct _ze_device_handle_t {
    struct object object;
    int index, tile; /* tile is -1 for a whole device */
    ze_device_handle_t root, tiles[MAX_TILES];
    int64_t bytes_in_use, peak_bytes; /* of a whole device: its allocations and physical memory */
    struct engine *engines[ENGINE_GROUPS][MAX_ENGINES];
};

void devices_create(void);
/* Group 0 computes and copies; the others only copy. */
uint32_t engines_in_group(uint32_t ordinal);

void clock_start(void);
/* CLOCK_MONOTONIC_RAW, which Intel's driver pairs with its ticks. */
uint64_t host_ns(void);
/* The device's counter at a host time, before it is cut to its valid bits. */
uint64_t clock_ticks(ze_device_handle_t, uint64_t ns);
uint64_t clock_hz(void);
unsigned clock_device_bits(void);
unsigned clock_kernel_bits(void);
uint64_t low_bits(uint64_t ticks, unsigned bits);
