/* cl_exact.c on Level Zero: the values of a launch are no longer than their types, and answers go to unset memory. */
#include "ze_stage.h"

int main(void) {
    open_stage();
    ze_device_properties_t *properties = malloc(sizeof *properties);
    properties->stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES;
    properties->pNext = NULL;
    CHECK(zeDeviceGetProperties(gpu.device, properties));
    printf("%u\n", properties->subdeviceId);
    free(properties);

    size_t size;
    CHECK(zeModuleGetNativeBinary(gpu.module, &size, NULL));
    /* The second half is never set. */
    int *values;
    ze_host_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CHECK(zeMemAllocHost(gpu.context, &desc, 2 * SIZE, 64, (void **)&values));
    set_ramp(values, 1, 1);
    ze_kernel_handle_t twice = kernel_on("twice", values);
    CHECK(zeKernelSetIndirectAccess(twice, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
    launch(list, twice, NULL);
    drain(&gpu, list);
    show_ramp("doubled", values, 2, 2);

    /* Nothing runs this list, so the driver needs no compiler. */
    int *by = malloc(sizeof *by);
    *by = 3;
    ze_module_desc_t scaling = read_spirv("scaling");
    use_module(scaling);
    CHECK(zeCommandListAppendLaunchKernelWithArguments(regular_list(&gpu, NULL), kernel_on("scale", NULL),
                                                       one_group, (ze_group_size_t){COUNT, 1, 1},
                                                       (void *[]){&values, &values, by}, NULL, NO_EVENTS));
    free(by);
    free((void *)scaling.pInputModule);
}
