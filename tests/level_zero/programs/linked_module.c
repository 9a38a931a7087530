/* Builds one module from two SPIR-V inputs, and launches its `add_seven`. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open(), linked = gpu;
    ze_module_desc_t importer = read_spirv("importer"), exporter = read_spirv("exporter");
    ze_module_program_exp_desc_t both = {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, NULL, 2,
                                         (size_t[]){importer.inputSize, exporter.inputSize},
                                         (const uint8_t *[]){importer.pInputModule, exporter.pInputModule}};
    importer.pNext = &both;
    ze_module_build_log_handle_t log;
    ze_result_t built = zeModuleCreate(gpu.context, gpu.device, &importer, &linked.module, &log);
    size_t size = 0;
    CHECK(zeModuleBuildLogGetString(log, &size, NULL));
    char text[size + 1];
    CHECK(zeModuleBuildLogGetString(log, &size, text));
    CHECK(zeModuleBuildLogDestroy(log));
    fputs(text, stderr);
    CHECK(built);
    free((void *)importer.pInputModule);
    free((void *)exporter.pInputModule);

    ze_command_list_handle_t list = immediate_list(&gpu);
    ze_kernel_handle_t add_seven = kernel_named(&linked, "add_seven");
    launch(list, add_seven, NULL);
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, 7));

    CHECK(zeKernelDestroy(add_seven));
    CHECK(zeModuleDestroy(linked.module));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
