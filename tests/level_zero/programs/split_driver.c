/* A driver that has one table getter of its own, and leaves the others to the library that it is linked with. */
#include <dlfcn.h>
#include <level_zero/ze_ddi.h>

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t *table) {
    ze_pfnGetCommandListProcAddrTable_t get = dlsym(RTLD_NEXT, "zeGetCommandListProcAddrTable");
    return get(version, table);
}
