/* Unified shared memory. Every kind is host memory, remembered with the kind that was asked for. */
#pragma once
#include "device.h"

/* "device", "host" or "shared"; "system" for memory that the driver did not allocate. */
const char *memory_kind(const void *pointer);
/* False when the range starts inside one of the driver's allocations and runs past its end.
 * Mappings that lie end to end count as one. */
bool memory_holds(const void *pointer, size_t size);
/* Adds to the bytes in use on a device, which may be NULL, and logs each new peak. */
void memory_count(ze_device_handle_t, int64_t bytes);
/* Makes a range whose pages are the caller's an allocation of the device. False if a part is one already. */
bool memory_add_mapping(void *start, size_t size, ze_device_handle_t);
/* Ends the allocation that holds `pointer`, and leaves its pages to the caller. */
void memory_forget(const void *pointer);
/* Frees a block once no work is in flight, as a real driver keeps pages that the device may still touch. */
void memory_retire(void *block);
/* Called whenever no work is in flight. */
void memory_free_retired(void);
