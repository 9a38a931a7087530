/* Does not link the loader: opens it privately, finds each call with dlsym, and launches `increment` three
 * times. */
#include "gpu.h"
#include <dlfcn.h>

#define CALL(name, ...) CHECK(((__typeof__(name) *)dlsym(loader, #name))(__VA_ARGS__))

int main(void) {
    void *loader = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!loader) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    struct gpu gpu;
    CALL(zeInit, ZE_INIT_FLAG_GPU_ONLY);
    CALL(zeDriverGet, &(uint32_t){1}, &gpu.driver);
    CALL(zeDeviceGet, gpu.driver, &(uint32_t){1}, &gpu.device);
    CALL(zeContextCreate, gpu.driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &gpu.context);
    ze_module_desc_t spirv = read_spirv("counting");
    CALL(zeModuleCreate, gpu.context, gpu.device, &spirv, &gpu.module, NULL);
    free((void *)spirv.pInputModule);
    ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CALL(zeMemAllocHost, gpu.context, &host, BYTES, 64, (void **)&gpu.values);
    memset(gpu.values, 0, BYTES);

    ze_kernel_desc_t increment = {ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, "increment"};
    CALL(zeKernelCreate, gpu.module, &increment, &gpu.increment);
    CALL(zeKernelSetGroupSize, gpu.increment, VALUES, 1, 1);
    CALL(zeKernelSetArgumentValue, gpu.increment, 0, sizeof gpu.values, &gpu.values);
    ze_command_list_handle_t list;
    ze_command_queue_desc_t blocking = queue_desc(0, 0);
    blocking.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    CALL(zeCommandListCreateImmediate, gpu.context, gpu.device, &blocking, &list);
    for (int i = 1; i <= 3; i++) {
        CALL(zeCommandListAppendLaunchKernel, list, gpu.increment, &one_group, NO_EVENTS);
        EXPECT(all_equal(&gpu, i));
    }

    CALL(zeCommandListDestroy, list);
    CALL(zeKernelDestroy, gpu.increment);
    CALL(zeModuleDestroy, gpu.module);
    CALL(zeMemFree, gpu.context, gpu.values);
    CALL(zeContextDestroy, gpu.context);
    return dlclose(loader);
}
