/* Allocation, and lookup of an allocation by any address inside it. */
#include <search.h> /* first: it has an ENTER of its own */

#include "memory.h"
#include "engine.h"

struct allocation {
    char *base;
    size_t size;
    ze_memory_type_t type;
    ze_device_handle_t device;
    bool mapped; /* virtual memory or a module's variable, which zeMemFree does not take */
    uint64_t id;
};

static void *allocations;
static void **retired;
static size_t retired_count;

static int by_range(const void *left, const void *right) {
    const struct allocation *a = left, *b = right;
    return a->base + a->size <= b->base ? -1 : b->base + b->size <= a->base;
}

static struct allocation *find(const void *pointer) {
    struct allocation **found = tfind(&(struct allocation){(char *)pointer, 1}, &allocations, by_range);
    return found ? *found : NULL;
}

const char *memory_kind(const void *pointer) {
    static const char *const names[] = {[ZE_MEMORY_TYPE_HOST] = "host", [ZE_MEMORY_TYPE_DEVICE] = "device",
                                        [ZE_MEMORY_TYPE_SHARED] = "shared"};
    struct allocation *found = find(pointer);
    return found ? names[found->type] : "system";
}

bool memory_holds(const void *pointer, size_t size) {
    struct allocation *found = find(pointer);
    if (!found)
        return true;
    const char *end = found->base + found->size;
    for (struct allocation *next; found->mapped && (next = find(end)) && next->mapped;)
        end += next->size;
    return size <= (size_t)(end - (const char *)pointer);
}

void memory_count(ze_device_handle_t device, int64_t bytes) {
    if (!device)
        return;
    device = device->root ?: device;
    device->bytes_in_use += bytes;
    if (device->bytes_in_use <= device->peak_bytes)
        return;
    device->peak_bytes = device->bytes_in_use;
    log_record("peak", "\"device\":%d,\"bytes\":%ld", device->index, device->peak_bytes);
}

/* False if the range overlaps another. */
static bool remember(struct allocation wanted) {
    static uint64_t last_id;
    if (tfind(&wanted, &allocations, by_range))
        return false;
    wanted.id = ++last_id;
    tsearch(memcpy(malloc(sizeof wanted), &wanted, sizeof wanted), &allocations, by_range);
    return true;
}

bool memory_add_mapping(void *start, size_t size, ze_device_handle_t device) {
    return remember((struct allocation){start, size, ZE_MEMORY_TYPE_DEVICE, device, .mapped = true});
}

void memory_forget(const void *pointer) {
    struct allocation *found = find(pointer);
    tdelete(found, &allocations, by_range);
    free(found);
}

void memory_retire(void *block) {
    retired = reallocarray(retired, retired_count + 1, sizeof *retired);
    retired[retired_count++] = block;
    if (engines_idle())
        memory_free_retired();
}

void memory_free_retired(void) {
    while (retired_count)
        free(retired[--retired_count]);
}

static ze_result_t allocate(ze_context_handle_t context, ze_memory_type_t type, ze_device_handle_t device,
                            size_t size, size_t alignment, void **out) {
    LIVE(CONTEXT, context);
    REQUIRE(size, UNSUPPORTED_SIZE, "an allocation of no bytes");
    REQUIRE(!(alignment & (alignment - 1)), UNSUPPORTED_ALIGNMENT, "the alignment is not a power of two");
    REQUIRE(!posix_memalign(out, MAX(alignment, 4096), size), OUT_OF_DEVICE_MEMORY, "out of memory");
    remember((struct allocation){*out, size, type, device});
    memory_count(device, size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *device_desc,
                             const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
                             ze_device_handle_t device, void **out) {
    ENTER;
    return allocate(context, ZE_MEMORY_TYPE_SHARED, device, size, alignment, out);
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,
                             size_t alignment, ze_device_handle_t device, void **out) {
    ENTER;
    LIVE(DEVICE, device);
    return allocate(context, ZE_MEMORY_TYPE_DEVICE, device, size, alignment, out);
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size,
                           size_t alignment, void **out) {
    ENTER;
    return allocate(context, ZE_MEMORY_TYPE_HOST, NULL, size, alignment, out);
}

static ze_result_t release(ze_context_handle_t context, void *pointer) {
    LIVE(CONTEXT, context);
    struct allocation *found = find(pointer);
    REQUIRE(found && found->base == pointer && !found->mapped, INVALID_ARGUMENT,
            "not the start of an allocation");
    memory_count(found->device, -(int64_t)found->size);
    memory_forget(pointer);
    memory_retire(pointer);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemFree(ze_context_handle_t context, void *pointer) {
    ENTER;
    return release(context, pointer);
}

ze_result_t zeMemFreeExt(ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc, void *pointer) {
    ENTER;
    while (desc->freePolicy & ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE && !engines_idle())
        await_change(UINT64_MAX);
    return release(context, pointer);
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t context, const void *pointer,
                                    ze_memory_allocation_properties_t *out, ze_device_handle_t *device) {
    ENTER;
    LIVE(CONTEXT, context);
    const struct allocation *found = find(pointer) ?: &(struct allocation){.type = ZE_MEMORY_TYPE_UNKNOWN};
    ANSWER(out, .type = found->type, .id = found->id, .pageSize = 4096);
    if (device)
        *device = found->device;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t context, const void *pointer, void **base,
                                 size_t *size) {
    ENTER;
    LIVE(CONTEXT, context);
    struct allocation *found = find(pointer);
    if (!found)
        return ZE_RESULT_ERROR_UNKNOWN; /* an answer, not a refusal */
    if (base)
        *base = found->base;
    if (size)
        *size = found->size;
    return ZE_RESULT_SUCCESS;
}

/* Host memory is always resident, so there is only the address to check. */
static ze_result_t check_residency(ze_context_handle_t context, void *pointer) {
    LIVE(CONTEXT, context);
    REQUIRE(find(pointer), INVALID_ARGUMENT, "not inside an allocation");
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device, void *pointer,
                                        size_t size) {
    ENTER;
    return check_residency(context, pointer);
}

ze_result_t zeContextEvictMemory(ze_context_handle_t context, ze_device_handle_t device, void *pointer,
                                 size_t size) {
    ENTER;
    return check_residency(context, pointer);
}
