/* The functions that a program finds by name. */
#include "call.h"

/* Engines are threads, which reach any memory as it is. */
static ze_result_t zexDriverImportExternalPointer(ze_driver_handle_t driver, void *pointer, size_t size) {
    ENTER;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t zexDriverReleaseImportedPointer(ze_driver_handle_t driver, void *pointer) {
    ENTER;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t zeIntelMemMapDeviceMemToHost(ze_context_handle_t context, const void *pointer, void **out,
                                                void *next) {
    ENTER;
    *out = (void *)pointer;
    return ZE_RESULT_SUCCESS;
}

/* Lets a program hold up a call that a profiler makes. */
static void zexTestWatchCalls(void (*watcher)(const char *call)) { call_watcher = watcher; }

#define NAMED(function) {#function, function}
#define RENAMED(stem) {#stem "Exp", stem##Ext}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char *name, void **out) {
    static const struct {
        const char *name;
        void *function;
    } extensions[] = {
        NAMED(zexCounterBasedEventCreate2),
        NAMED(zexCounterBasedEventCreate),
        NAMED(zexEventGetDeviceAddress),
        NAMED(zexCommandListAppendMemoryCopyWithParameters),
        NAMED(zexCommandListAppendMemoryFillWithParameters),
        {"zexCommandListAppendNovelty", zeCommandListAppendLaunchKernel}, /* no profiler knows this one */
        NAMED(zexTestWatchCalls),
        NAMED(zeGraphPauseCaptureExt),
        NAMED(zeGraphResumeCaptureExt),
        NAMED(zeGraphVisitExt),
        NAMED(zexDriverImportExternalPointer),
        NAMED(zexDriverReleaseImportedPointer),
        NAMED(zeIntelMemMapDeviceMemToHost),
        NAMED(zeCommandListAppendHostFunction),
        NAMED(zeGraphCreateExp),
        NAMED(zeCommandListEndGraphCaptureExp),
        NAMED(zeCommandListInstantiateGraphExp),
        RENAMED(zeCommandListBeginGraphCapture),
        RENAMED(zeCommandListBeginCaptureIntoGraph),
        RENAMED(zeCommandListIsGraphCaptureEnabled),
        RENAMED(zeCommandListGetGraph),
        RENAMED(zeCommandListAppendGraph),
        RENAMED(zeGraphIsEmpty),
        RENAMED(zeGraphDumpContents),
        RENAMED(zeGraphSetDestructionCallback),
        RENAMED(zeGraphDestroy),
        RENAMED(zeExecutableGraphDestroy),
    };
    ENTER;
    LIVE(DRIVER, driver);
    *out = npu_table(name);
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (!strcmp(name, extensions[i].name))
            *out = extensions[i].function;
    if (*out == zeGraphVisitExt && switches.no_graph_visits)
        *out = NULL;
    return *out ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT; /* an answer, not a refusal */
}
