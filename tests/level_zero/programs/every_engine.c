/* On each engine of each sub-device and device of each driver: launches `increment` if the engine computes,
 * and otherwise copies. Prints "device" or "sub-device" for each, by what it says of itself. */
#include "gpu.h"

enum { MOST = 16 };

static void use_engines(ze_driver_handle_t driver, ze_device_handle_t device) {
    struct gpu gpu = gpu_on(driver, device, new_context(driver));
    ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    CHECK(zeDeviceGetProperties(device, &properties));
    puts(properties.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE ? "sub-device" : "device");

    void *on_device = device_memory(&gpu, BYTES);
    ze_command_queue_group_properties_t groups[MOST];
    uint32_t group_count = MOST;
    for (int i = 0; i < MOST; i++)
        groups[i] = (ze_command_queue_group_properties_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    CHECK(zeDeviceGetCommandQueueGroupProperties(device, &group_count, groups));
    int launches = 0;
    for (uint32_t ordinal = 0; ordinal < group_count; ordinal++) {
        bool computes = groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        for (ze_command_queue_desc_t desc = queue_desc(ordinal, 0); desc.index < groups[ordinal].numQueues;
             desc.index++) {
            ze_command_list_handle_t list = list_on(&gpu, desc);
            if (computes)
                launch(list, gpu.increment, NULL);
            else
                CHECK(zeCommandListAppendMemoryCopy(list, on_device, gpu.values, BYTES, NO_EVENTS));
            launches += computes;
            drain(&gpu, list);
            CHECK(zeCommandListDestroy(list));
        }
    }
    EXPECT(launches && all_equal(&gpu, launches));
    CHECK(zeMemFree(gpu.context, on_device));
    gpu_close(&gpu);
}

int main(void) {
    ze_driver_handle_t drivers[MOST];
    uint32_t driver_count = MOST;
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&driver_count, drivers));
    for (uint32_t i = 0; i < driver_count; i++) {
        ze_device_handle_t devices[MOST], tiles[MOST];
        uint32_t device_count = MOST;
        CHECK(zeDeviceGet(drivers[i], &device_count, devices));
        for (uint32_t j = 0; j < device_count; j++) {
            use_engines(drivers[i], devices[j]);
            uint32_t tile_count = MOST;
            CHECK(zeDeviceGetSubDevices(devices[j], &tile_count, tiles));
            for (uint32_t k = 0; k < tile_count; k++)
                use_engines(drivers[i], tiles[k]);
        }
    }
}
