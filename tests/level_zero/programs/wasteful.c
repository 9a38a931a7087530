/* Five steps, each of which copies an array to the device and back. The argument says what the array is in:
 * "pageable", "pinned" or "imported" memory. With "again", "options" or "constants" each step builds the module
 * too: as it was first built, or with its own options or specialisation constant. */
#include "gpu.h"

enum { STEPS = 5, SIZE = 1 << 18 };

static const char *variant;

static bool is(const char *name) { return !strcmp(variant, name); }

static void build(const struct gpu *gpu, int step) {
    char options[20];
    ze_module_handle_t module;
    ze_module_desc_t spirv = read_spirv("counting");
    ze_module_constants_t constants = {1, &(uint32_t){0}, &(const void *){&step}};
    snprintf(options, sizeof options, "-DSTEP=%d", step);
    spirv.pBuildFlags = is("options") ? options : "";
    spirv.pConstants = is("constants") ? &constants : NULL;
    CHECK(zeModuleCreate(gpu->context, gpu->device, &spirv, &module, NULL));
    CHECK(zeModuleDestroy(module));
    free((void *)spirv.pInputModule);
}

int main(int argc, char **argv) {
    variant = argv[1];
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    char *device = device_memory(&gpu, SIZE);
    char *host = is("pageable") || is("imported") ? calloc(2, SIZE) : host_memory(&gpu, 2 * SIZE);
    if (is("imported")) {
        ze_result_t (*import)(ze_driver_handle_t, void *, size_t) =
            extension(&gpu, "zexDriverImportExternalPointer");
        CHECK(import(gpu.driver, host, 2 * SIZE));
    }
    for (int step = 0; step < STEPS; step++) {
        if (is("again") || is("options") || is("constants"))
            build(&gpu, step);
        CHECK(zeCommandListAppendMemoryCopy(list, device, host + SIZE, SIZE, NO_EVENTS));
        CHECK(zeCommandListAppendMemoryCopy(list, host + SIZE, device, SIZE, NO_EVENTS));
        drain(&gpu, list);
    }
}
