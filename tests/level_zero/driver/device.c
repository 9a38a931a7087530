/* The device tree and its properties. Devices carry Data Center Max's ids, so that SYCL treats them as one.
 */
#include "device.h"

#define MEMORY_BYTES (8ull << 30)

static ze_device_handle_t exposed[4 * MAX_TILES];
static uint32_t exposed_count;
static bool flat;

static ze_device_handle_t device_new(int index, int tile, ze_device_handle_t root) {
    ze_device_handle_t device = object_new(DEVICE, sizeof *device);
    device->index = index;
    device->tile = tile;
    device->root = root;
    return device;
}

void devices_create(void) {
    const char *hierarchy = getenv("ZE_FLAT_DEVICE_HIERARCHY") ?: "COMPOSITE";
    flat = !strcmp(hierarchy, "FLAT");
    bool expose_tiles = switches.tiles && (flat || !strcmp(hierarchy, "COMBINED"));
    for (int index = 0; index < switches.devices; index++) {
        ze_device_handle_t device = device_new(index, -1, NULL);
        if (!expose_tiles)
            exposed[exposed_count++] = device;
        for (int tile = 0; tile < switches.tiles; tile++) {
            device->tiles[tile] = device_new(index, tile, device);
            if (expose_tiles)
                exposed[exposed_count++] = device->tiles[tile];
        }
    }
}

uint32_t engines_in_group(uint32_t ordinal) { return ordinal >= ENGINE_GROUPS ? 0 : ordinal == 1 ? 1 : 2; }

ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out) {
    ENTER;
    LIVE(DRIVER, driver);
    for (uint32_t i = enumerate(count, out, exposed_count); i--;)
        out[i] = exposed[i];
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetSubDevices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *out) {
    ENTER;
    LIVE(DEVICE, device);
    for (uint32_t i = enumerate(count, out, device->root ? 0 : switches.tiles); i--;)
        out[i] = device->tiles[i];
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetRootDevice(ze_device_handle_t device, ze_device_handle_t *root) {
    ENTER;
    LIVE(DEVICE, device);
    *root = flat ? NULL : device->root;
    return ZE_RESULT_SUCCESS;
}

/* A different PCI bus for each device of each copy of the driver. */
static uint32_t bus_of(ze_device_handle_t device) {
    uint32_t sum = 0;
    for (const char *c = driver_name; *c; c++)
        sum += (unsigned char)*c;
    return sum % 64 * 4 + device->index;
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *out) {
    ENTER;
    LIVE(DEVICE, device);
    bool sub_device = device->root && !flat;
    bool in_hertz = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    ANSWER(out, .type = ZE_DEVICE_TYPE_GPU, .vendorId = 0x8086, .deviceId = 0x0bd5,
           .flags = sub_device ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0,
           .subdeviceId = sub_device ? device->tile : 0, .coreClockRate = 1600,
           .maxMemAllocSize = MEMORY_BYTES / 2, .maxHardwareContexts = 65536, .numThreadsPerEU = 8,
           .physicalEUSimdWidth = 16, .numEUsPerSubslice = 8, .numSubslicesPerSlice = 2, .numSlices = 1,
           .timerResolution = in_hertz ? clock_hz() : 1000000000 / clock_hz(),
           .timestampValidBits = clock_device_bits(), .kernelTimestampValidBits = clock_kernel_bits(),
           .uuid = {{0x86, 0x80, 0xd5, 0x0b, [8] = bus_of(device), [15] = device->tile + 1}},
           .name = "Level Zero test device");
    ze_device_ip_version_ext_t *ip = chained(out->pNext, ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
    if (ip)
        ip->ipVersion = 0x030f0007;
    ze_mutable_command_list_exp_properties_t *mutations =
        chained(out->pNext, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_PROPERTIES);
    if (mutations)
        ANSWER(mutations, .mutableCommandFlags = 2 * ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION - 1);
    ze_record_replay_graph_ext_properties_t *graphs =
        chained(out->pNext, ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_PROPERTIES);
    if (graphs)
        graphs->graphFlags = ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH;
    product_describe(out);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t device, ze_device_module_properties_t *out) {
    ENTER;
    LIVE(DEVICE, device);
    ze_device_fp_flags_t ieee = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
                                ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_FMA;
    ANSWER(out, .spirvVersionSupported = ZE_MAKE_VERSION(1, 4),
           .flags =
               ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
           .fp16flags = ieee, .fp32flags = ieee, .fp64flags = ieee, .maxArgumentsSize = 2048,
           .printfBufferSize = 1 << 20);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                                   ze_command_queue_group_properties_t *out) {
    ENTER;
    LIVE(DEVICE, device);
    uint32_t compute = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                       ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    for (uint32_t i = enumerate(count, out, ENGINE_GROUPS); i--;)
        ANSWER(out + i, .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | (i ? 0 : compute),
               .maxMemoryFillPatternSize = i ? 1 : 128, .numQueues = engines_in_group(i));
    return ZE_RESULT_SUCCESS;
}

/* Defines a query with one fixed answer, and one with a list of one. */
#define FIXED_QUERY(name, type, ...)                                                                         \
    ze_result_t name(ze_device_handle_t device, type *out) {                                                 \
        ENTER;                                                                                               \
        LIVE(DEVICE, device);                                                                                \
        ANSWER(out, __VA_ARGS__);                                                                            \
        return ZE_RESULT_SUCCESS;                                                                            \
    }
#define FIXED_LIST(name, type, ...)                                                                          \
    ze_result_t name(ze_device_handle_t device, uint32_t *count, type *out) {                                \
        ENTER;                                                                                               \
        LIVE(DEVICE, device);                                                                                \
        if (enumerate(count, out, 1))                                                                        \
            ANSWER(out, __VA_ARGS__);                                                                        \
        return ZE_RESULT_SUCCESS;                                                                            \
    }

enum { ACCESS = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC };

FIXED_QUERY(zeDeviceGetComputeProperties, ze_device_compute_properties_t, .maxTotalGroupSize = MAX_GROUP_SIZE,
            .maxGroupSizeX = MAX_GROUP_SIZE, .maxGroupSizeY = MAX_GROUP_SIZE, .maxGroupSizeZ = MAX_GROUP_SIZE,
            .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
            .maxSharedLocalMemory = 32768, .numSubGroupSizes = 2, .subGroupSizes = {16, 32})
FIXED_QUERY(zeDeviceGetMemoryAccessProperties, ze_device_memory_access_properties_t,
            .hostAllocCapabilities = ACCESS, .deviceAllocCapabilities = ACCESS,
            .sharedSingleDeviceAllocCapabilities = ACCESS, .sharedCrossDeviceAllocCapabilities = ACCESS)
FIXED_QUERY(zeDeviceGetImageProperties, ze_device_image_properties_t, .maxImageDims1D = 16384,
            .maxImageDims2D = 16384, .maxImageDims3D = 2048)
FIXED_QUERY(zeDeviceGetExternalMemoryProperties, ze_device_external_memory_properties_t,
            .imageImportTypes = 0)
FIXED_QUERY(zeDevicePciGetPropertiesExt, ze_pci_ext_properties_t, .address.bus = bus_of(device),
            .maxSpeed = {-1, -1, -1})
FIXED_LIST(zeDeviceGetMemoryProperties, ze_device_memory_properties_t, .maxClockRate = 1600,
           .maxBusWidth = 64, .totalSize = MEMORY_BYTES, .name = "DDR")
FIXED_LIST(zeDeviceGetCacheProperties, ze_device_cache_properties_t, .cacheSize = 4 << 20)

ze_result_t zeDeviceGetP2PProperties(ze_device_handle_t device, ze_device_handle_t peer,
                                     ze_device_p2p_properties_t *out) {
    ENTER;
    ANSWER(out, .flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *can) {
    ENTER;
    *can = object_is(DEVICE, device) && object_is(DEVICE, peer);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetStatus(ze_device_handle_t device) {
    ENTER;
    LIVE(DEVICE, device);
    return ZE_RESULT_SUCCESS;
}
