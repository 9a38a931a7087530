/* Starts with zeInitDrivers, never makes a context, and launches `increment` twice in the driver's default
 * one. */
#include "gpu.h"

int main(void) {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_init_driver_type_desc_t gpus = {ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC, NULL,
                                       ZE_INIT_DRIVER_TYPE_FLAG_GPU};
    CHECK(zeInitDrivers(&(uint32_t){1}, &driver, &gpus));
    CHECK(zeDeviceGet(driver, &(uint32_t){1}, &device));
    struct gpu gpu = gpu_on(driver, device, zeDriverGetDefaultContext(driver));

    ze_command_list_handle_t list = immediate_list(&gpu);
    launch(list, gpu.increment, NULL);
    launch(list, gpu.increment, NULL);
    CHECK(zeCommandListHostSynchronize(list, FOREVER));
    EXPECT(all_equal(&gpu, 2));
    CHECK(zeCommandListDestroy(list));
    gpu_release(&gpu);
}
