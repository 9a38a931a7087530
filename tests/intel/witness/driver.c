/* All that depends on the insides of Intel's driver. With no hardware it throws each batch buffer away and
 * its clocks read zero. This replaces four of its virtual functions, in this process only, so that the
 * batches go to gpu.c, the clocks run, and it waits as on hardware. The names and layouts are those of
 * intel/compute-runtime. */
#include "witness.h"
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct GraphicsAllocation {
    void *virtual_table, *prev, *next, *usageInfos[3];
    uint64_t gpuBaseAddress, gpuAddress, allocationOffset;
    size_t size;
    void *cpuPtr;
};

struct BatchBuffer {
    uint64_t pagingFenceSemInfo[2];
    const struct GraphicsAllocation *commandBufferAllocation;
    void *allocationsForResidency, *chainedBatchBuffer, *stream, *endCmdPtr;
    size_t startOffset, chainedBatchBufferStartOffset, usedSize;
};

struct ResidencyContainer {
    const struct GraphicsAllocation **begin, **end;
};

struct TimeStampData {
    uint64_t gpuTimeStamp, cpuTimeinNS;
};

static uint64_t map(const struct GraphicsAllocation *allocation) {
    uint64_t address = allocation->gpuAddress + allocation->allocationOffset;
    gpu_map(address, allocation->size, allocation->cpuPtr);
    return address;
}

static int flush(const void *receiver, const struct BatchBuffer *batch,
                 const struct ResidencyContainer *resident, bool wide_timestamps) {
    const struct GraphicsAllocation *commands = batch->commandBufferAllocation;
    if (!commands || batch->startOffset > batch->usedSize || batch->usedSize > commands->size ||
        !commands->cpuPtr)
        give_up("the driver's BatchBuffer or GraphicsAllocation is no longer as in %s", __FILE__);
    for (const struct GraphicsAllocation **each = resident->begin; each < resident->end; each++)
        map(*each);
    gpu_submit(receiver, map(commands) + batch->startOffset, wide_timestamps);
    return 0;
}

static int flush_before_xe2(const void *receiver, const void *batch, const void *resident) {
    return flush(receiver, batch, resident, false);
}

static int flush_xe2(const void *receiver, const void *batch, const void *resident) {
    return flush(receiver, batch, resident, true);
}

/* As a simulator's receiver, it would end every wait at once and never use a timestamp's memory again. */
static int getType(const void *receiver) {
    enum { HARDWARE };
    return HARDWARE;
}

static bool getCpuTime(const void *self, uint64_t *ns) {
    *ns = host_ns();
    return true;
}

static int getGpuCpuTimeImpl(const void *self, struct TimeStampData *now) {
    now->cpuTimeinNS = host_ns();
    now->gpuTimeStamp = gpu_ticks(now->cpuTimeinNS);
    return 0;
}

/* Level Zero's library and OpenCL's. */
static struct dl_phdr_info drivers[2];
static size_t drivers_loaded;

static bool holds(const struct dl_phdr_info *library, const void *address) {
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD &&
            (uintptr_t)address - library->dlpi_addr - part->p_vaddr < part->p_memsz)
            return true;
    return false;
}

bool is_in_driver(const void *address) { return holds(&drivers[0], address) || holds(&drivers[1], address); }

static void *find(const struct dl_phdr_info *library, int permissions, const void *bytes, size_t size) {
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
         part++) {
        void *start = (void *)(library->dlpi_addr + part->p_vaddr), *found;
        if (part->p_type == PT_LOAD && (int)part->p_flags == permissions &&
            (found = memmem(start, part->p_filesz, bytes, size)))
            return found;
    }
    return NULL;
}

void overwrite(void **slot, void *function) {
    if (*slot == function)
        return;
    mprotect((void *)((uintptr_t)slot & -4096), 4096, PROT_READ | PROT_WRITE);
    *slot = function;
}

/* A class's virtual functions after its two destructors. The driver is stripped, but a class's mangled name
 * leads to its type_info, and that to its virtual table. */
static void **virtual_functions(const struct dl_phdr_info *library, const char *class, const char *family) {
    char mangled[100];
    size_t size =
        snprintf(mangled, sizeof mangled, family ? "N3NEO%sINS_%sEEE" : "N3NEO%sE", class, family) + 1;
    const char *name = find(library, PF_R, mangled, size);
    void **name_in_type = name ? find(library, PF_R | PF_W, &name, sizeof name) : NULL;
    void **table = name_in_type ? find(library, PF_R | PF_W, (void *[]){NULL, name_in_type - 1}, 16) : NULL;
    if (!table)
        give_up("the driver has no class %s", mangled);
    return table + 4;
}

/* Whether the code is `mov $value, %eax; ret`, with or without an `endbr64` before it. */
static bool only_returns(const void *function, unsigned char value) {
    const unsigned char code[] = {0xb8, value, 0, 0, 0, 0xc3};
    return !memcmp(function, code, sizeof code) || !memcmp(function + 4, code, sizeof code);
}

static void take_over_receiver(const struct dl_phdr_info *library, const char *family, void *flush) {
    enum { AUB = 1, TBX = 2, MOST_FUNCTIONS = 40 };
    void **aub = virtual_functions(library, "26AUBCommandStreamReceiverHw", family);
    void **tbx = virtual_functions(library, "26TbxCommandStreamReceiverHw", family);
    overwrite(&aub[0], flush);
    for (int i = 1; i < MOST_FUNCTIONS; i++)
        if (only_returns(aub[i], AUB) && only_returns(tbx[i], TBX))
            return overwrite(&aub[i], getType);
    give_up("cannot find the driver's CommandStreamReceiver::getType");
}

static int take_over(struct dl_phdr_info *library, size_t size, void *address) {
    if (!holds(library, address))
        return 0;
    if (drivers_loaded == sizeof drivers / sizeof *drivers)
        give_up("a third copy of the driver was loaded");
    drivers[drivers_loaded++] = *library;
    /* Its addresses stay the driver's until the end. */
    dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    take_over_receiver(library, "15XeHpgCoreFamily", flush_before_xe2);
    take_over_receiver(library, "15XeHpcCoreFamily", flush_before_xe2);
    take_over_receiver(library, "16Xe2HpgCoreFamily", flush_xe2);
    overwrite(virtual_functions(library, "6OSTime", NULL), getCpuTime);
    overwrite(virtual_functions(library, "10DeviceTime", NULL), getGpuCpuTimeImpl);
    return 1;
}

void take_over_driver(const void *any_address_in_it) {
    if (!is_in_driver(any_address_in_it))
        dl_iterate_phdr(take_over, (void *)any_address_in_it);
}
