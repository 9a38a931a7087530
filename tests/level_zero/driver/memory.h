/* Unified shared memory. Every kind is host memory, remembered with the kind that was asked for. */
#pragma once
#include "device.h"

/* "device", "host" or "shared"; "system" for memory that the driver did not allocate. */
const char *memory_kind(const void *pointer);
/* False when the range starts inside one of the driver's allocations and runs past its end. */
bool memory_holds(const void *pointer, size_t size);
/* Frees a block once no work is in flight, as a real driver keeps pages that the device may still touch. */
void memory_retire(void *block);
/* Called whenever no work is in flight. */
void memory_free_retired(void);
