// What the stand-ins for CUDA's driver and for CUPTI offer each other, and the player.
#pragma once
#include <cuda.h>
#include <cupti.h>

// CUPTI's stand-in gives these to the driver's once it is loaded.
struct tracer {
    void (*call_back)(CUpti_CallbackId id, CUpti_CallbackData *data);
    // A record's times are in nanoseconds of CLOCK_MONOTONIC. It is complete once its end has passed.
    void (*record)(const void *record, size_t bytes);
};
extern const struct tracer *stand_in_tracer;

// What the driver answers about a stream or an address. The player sets both before each call.
struct stand_in_stream {
    CUstream handle;
    uint32_t id;
    int is_captured, device;
    // When its last command ends.
    uint64_t busy_until;
};
struct stand_in_stream *stand_in_stream(CUstream handle);
void stand_in_set_memory_type(CUdeviceptr address, unsigned type);

// Makes a call between CUPTI's two callbacks. `body` gets the call's correlation id, and gives its result.
CUresult stand_in_call(CUpti_CallbackId id, const char *name, const void *parameters, const char *symbol,
                       CUresult (*body)(uint32_t correlation, void *user), void *user);

// The device whose context is current. Each has one, whose handle is its id.
extern int stand_in_device;
#define STAND_IN_CONTEXT(device) ((device) + 1ul)

// A command that ends at STAND_IN_HELD runs until `stand_in_released_at` is set.
#define STAND_IN_HELD (1ull << 62)
extern _Atomic uint64_t stand_in_released_at;
uint64_t stand_in_end(uint64_t end);

extern _Atomic long stand_in_flushes;
// How many commands have come while any kind of record was on. The real CUPTI makes each of those dearer.
extern long stand_in_dear_commands;

// The main thread raises SIGTERM when it reaches the place of this name.
extern const char *stand_in_signal_at;
void stand_in_reach(const char *place);

uint64_t stand_in_now(void);
// A guest's clock runs this much faster than that one, as the timestamp counter does.
#define STAND_IN_TICKS_PER_NS 3

// Where a record of any kind that the stand-in knows keeps these. A migration has no correlation id.
struct record_fields {
    uint64_t *start, *end;
    uint32_t *correlation;
};
struct record_fields stand_in_fields(void *record);
