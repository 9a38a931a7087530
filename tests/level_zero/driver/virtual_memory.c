/* Reserved address ranges, and physical memory to map into them. Physical memory is a file in memory, so what
 * it holds outlasts a mapping. The rules are those of Intel's driver. */
#include "memory.h"
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL_PAGE = 64 << 10, LARGE_PAGE = 2 << 20 };

struct _ze_physical_mem_handle_t {
    ze_physical_mem_handle_t next;
    ze_device_handle_t device;
    size_t size;
    int file;
    char *mapped_at; /* device memory backs one range at a time */
    size_t mapped_size;
};

struct reservation {
    struct reservation *next;
    char *base;
    size_t size;
    ze_memory_access_attribute_t access; /* the last that was given to any part of it */
};

static ze_physical_mem_handle_t physicals;
static struct reservation *reservations;

static size_t page_for(size_t size) { return size >= LARGE_PAGE ? LARGE_PAGE : SMALL_PAGE; }
static bool whole_pages(size_t size) { return size && size % page_for(size) == 0; }

static struct reservation **reservation_around(const char *start, size_t size) {
    struct reservation **link = &reservations;
    while (*link && (start < (*link)->base || start + size > (*link)->base + (*link)->size))
        link = &(*link)->next;
    return link;
}

static ze_physical_mem_handle_t *link_to(ze_physical_mem_handle_t physical) {
    ze_physical_mem_handle_t *link = &physicals;
    while (*link && *link != physical)
        link = &(*link)->next;
    return link;
}

static char *inaccessible(const void *at, size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
    return mmap((void *)at, size, PROT_NONE, flags, -1, 0);
}

static void unmap(ze_physical_mem_handle_t physical) {
    memory_forget(physical->mapped_at);
    inaccessible(physical->mapped_at, physical->mapped_size);
    physical->mapped_at = NULL;
}

/* A mapping that is only partly inside the range stays. */
static void unmap_all_within(const char *start, size_t size) {
    for (ze_physical_mem_handle_t one = physicals; one; one = one->next)
        if (one->mapped_at && one->mapped_at >= start && one->mapped_at + one->mapped_size <= start + size)
            unmap(one);
}

ze_result_t zeVirtualMemQueryPageSize(ze_context_handle_t context, ze_device_handle_t device, size_t size,
                                      size_t *page_size) {
    ENTER;
    *page_size = page_for(size);
    return ZE_RESULT_SUCCESS;
}

/* The start is only a hint, and is not taken. */
ze_result_t zeVirtualMemReserve(ze_context_handle_t context, const void *start, size_t size, void **out) {
    ENTER;
    LIVE(CONTEXT, context);
    REQUIRE(size && size % 4096 == 0, UNSUPPORTED_SIZE, "not a whole number of pages");
    char *wide = inaccessible(NULL, size + LARGE_PAGE);
    REQUIRE(wide != MAP_FAILED, OUT_OF_HOST_MEMORY, "out of addresses");
    size_t before = -(uintptr_t)wide % LARGE_PAGE;
    munmap(wide, before);
    munmap(wide + before + size, LARGE_PAGE - before);
    struct reservation *reservation = malloc(sizeof *reservation);
    *reservation = (struct reservation){reservations, wide + before, size, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE};
    reservations = reservation;
    *out = reservation->base;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemFree(ze_context_handle_t context, const void *start, size_t size) {
    ENTER;
    LIVE(CONTEXT, context);
    struct reservation **link = reservation_around(start, size), *reservation = *link;
    REQUIRE(reservation && reservation->size == size, INVALID_ARGUMENT, "not a whole reservation");
    unmap_all_within(start, size);
    munmap(reservation->base, size);
    *link = reservation->next;
    free(reservation);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zePhysicalMemCreate(ze_context_handle_t context, ze_device_handle_t device,
                                ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *out) {
    ENTER;
    LIVE(CONTEXT, context);
    LIVE(DEVICE, device);
    REQUIRE(whole_pages(desc->size), UNSUPPORTED_SIZE, "not a whole number of pages");
    int file = memfd_create("physical memory", MFD_CLOEXEC);
    REQUIRE(file >= 0 && !ftruncate(file, desc->size), OUT_OF_DEVICE_MEMORY, "out of memory");
    *out = malloc(sizeof **out);
    **out = (struct _ze_physical_mem_handle_t){physicals, device, desc->size, file};
    physicals = *out;
    memory_count(device, desc->size);
    return ZE_RESULT_SUCCESS;
}

/* Intel's driver frees the pages at once, also if they are mapped. */
ze_result_t zePhysicalMemDestroy(ze_context_handle_t context, ze_physical_mem_handle_t physical) {
    ENTER;
    LIVE(CONTEXT, context);
    ze_physical_mem_handle_t *link = link_to(physical);
    REQUIRE(*link, INVALID_ARGUMENT, "not live physical memory");
    if (physical->mapped_at)
        unmap(physical);
    close(physical->file);
    memory_count(physical->device, -(int64_t)physical->size);
    *link = physical->next;
    free(physical);
    return ZE_RESULT_SUCCESS;
}

/* Engines are threads of the program, so the pages are writable whatever `access` says. */
ze_result_t zeVirtualMemMap(ze_context_handle_t context, const void *start, size_t size,
                            ze_physical_mem_handle_t physical, size_t offset,
                            ze_memory_access_attribute_t access) {
    ENTER;
    LIVE(CONTEXT, context);
    REQUIRE(*link_to(physical), INVALID_ARGUMENT, "not live physical memory");
    REQUIRE(whole_pages(size), UNSUPPORTED_SIZE, "not a whole number of pages");
    REQUIRE((uintptr_t)start % page_for(size) == 0 && (!offset || whole_pages(offset)), UNSUPPORTED_ALIGNMENT,
            "not at the start of a page");
    REQUIRE(offset <= physical->size && size <= physical->size - offset, INVALID_ARGUMENT,
            "past the end of the physical memory");
    REQUIRE(!physical->mapped_at, INVALID_ARGUMENT, "the physical memory is mapped already");
    struct reservation *reservation = *reservation_around(start, size);
    REQUIRE(reservation, INVALID_ARGUMENT, "not inside a reservation");
    REQUIRE(memory_add_mapping((void *)start, size, physical->device), INVALID_ARGUMENT,
            "the range is mapped already");
    physical->mapped_at =
        mmap((void *)start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, physical->file, offset);
    if (physical->mapped_at == MAP_FAILED)
        abort();
    physical->mapped_size = size;
    reservation->access = access;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemUnmap(ze_context_handle_t context, const void *start, size_t size) {
    ENTER;
    LIVE(CONTEXT, context);
    REQUIRE(whole_pages(size), UNSUPPORTED_SIZE, "not a whole number of pages");
    REQUIRE((uintptr_t)start % page_for(size) == 0, UNSUPPORTED_ALIGNMENT, "not at the start of a page");
    unmap_all_within(start, size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemSetAccessAttribute(ze_context_handle_t context, const void *start, size_t size,
                                           ze_memory_access_attribute_t access) {
    ENTER;
    struct reservation *reservation = *reservation_around(start, size);
    REQUIRE(reservation, INVALID_ARGUMENT, "not inside a reservation");
    reservation->access = access;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeVirtualMemGetAccessAttribute(ze_context_handle_t context, const void *start, size_t size,
                                           ze_memory_access_attribute_t *access, size_t *alike_size) {
    ENTER;
    struct reservation *reservation = *reservation_around(start, size);
    REQUIRE(reservation, INVALID_ARGUMENT, "not inside a reservation");
    *access = reservation->access;
    *alike_size = reservation->size;
    return ZE_RESULT_SUCCESS;
}
