/* Initialisation, the driver's properties and extensions, and contexts. */
#include "device.h"

static ze_driver_handle_t the_driver;
static ze_context_handle_t default_context;

static void initialise(void) {
    if (the_driver)
        return;
    the_driver = object_new(DRIVER, sizeof *the_driver);
    default_context = object_new(CONTEXT, sizeof *default_context);
    clock_start();
    devices_create();
}

ze_result_t zeInit(ze_init_flags_t flags) {
    ENTER;
    if (flags && !(flags & ZE_INIT_FLAG_GPU_ONLY))
        return ZE_RESULT_ERROR_UNINITIALIZED;
    initialise();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t list_drivers(uint32_t *count, ze_driver_handle_t *drivers, bool wanted) {
    if (wanted)
        initialise();
    if (enumerate(count, drivers, wanted))
        *drivers = the_driver;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeInitDrivers(uint32_t *count, ze_driver_handle_t *drivers, ze_init_driver_type_desc_t *desc) {
    ENTER;
    return list_drivers(count, drivers, desc->flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU);
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
    ENTER;
    return list_drivers(count, drivers, true);
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t *version) {
    ENTER;
    LIVE(DRIVER, driver);
    *version = ZE_MAKE_VERSION(1, 17);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t *out) {
    ENTER;
    LIVE(DRIVER, driver);
    /* 1.15.38000: Unified Runtime chooses its calls by Intel's version numbers. */
    ANSWER(out, .driverVersion = 1 << 24 | 15 << 16 | 38000);
    memcpy(out->uuid.id, driver_name, MIN(strlen(driver_name), sizeof out->uuid.id));
    ze_driver_ddi_handles_ext_properties_t *handles =
        chained(out->pNext, ZE_STRUCTURE_TYPE_DRIVER_DDI_HANDLES_EXT_PROPERTIES);
    if (handles)
        handles->flags = switches.ddi_handles ? ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED : 0;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetIpcProperties(ze_driver_handle_t driver, ze_driver_ipc_properties_t *out) {
    ENTER;
    LIVE(DRIVER, driver);
    ANSWER(out, .flags = 0);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t *count,
                                           ze_driver_extension_properties_t *out) {
    ENTER;
    LIVE(DRIVER, driver);
    ze_driver_extension_properties_t offered[10] = {
        {"ZE_extension_float_atomics", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_global_offset", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_module_program", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_event_pool_counter_based", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_immediate_command_list_append", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_mutable_command_list", ZE_MAKE_VERSION(1, 1)},
        {"ZE_experimental_record_replay_graph", ZE_MAKE_VERSION(1, 0)},
        {"ZEX_counter_based_event", ZE_MAKE_VERSION(1, 0)},
    };
    uint32_t total = 8;
    if (!switches.experimental_graphs)
        offered[total++] = (__typeof__(*out)){"ZE_extension_record_replay_graph", ZE_MAKE_VERSION(1, 0)};
    if (switches.ddi_handles)
        offered[total++] = (__typeof__(*out)){"ZE_extension_driver_ddi_handles", ZE_MAKE_VERSION(1, 0)};
    for (uint32_t i = enumerate(count, out, total); i--;)
        out[i] = offered[i];
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t driver, const char **text) {
    ENTER;
    *text = last_refusal;
    return ZE_RESULT_SUCCESS;
}

ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t driver) {
    ENTER;
    return default_context;
}

static ze_result_t create_context(ze_driver_handle_t driver, ze_context_handle_t *out) {
    LIVE(DRIVER, driver);
    *out = object_new(CONTEXT, sizeof **out);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                            ze_context_handle_t *out) {
    ENTER;
    return create_context(driver, out);
}

ze_result_t zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t count,
                              ze_device_handle_t *devices, ze_context_handle_t *out) {
    ENTER;
    return create_context(driver, out);
}

ze_result_t zeContextDestroy(ze_context_handle_t context) {
    ENTER;
    LIVE(CONTEXT, context);
    REQUIRE(context != default_context, INVALID_ARGUMENT, "the default context belongs to the driver");
    object_destroy(CONTEXT, context);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextGetStatus(ze_context_handle_t context) {
    ENTER;
    LIVE(CONTEXT, context);
    return ZE_RESULT_SUCCESS;
}
