/* Plays a tool that turns the loader's tracing layer on and off. It launches `increment` twice in each of
 * five phases, traces the second and fourth, and prints after each how many launches its tracer has seen. */
#include "gpu.h"
#include <level_zero/layers/zel_tracing_api.h>
#include <level_zero/layers/zel_tracing_register_cb.h>

ze_result_t zelEnableTracingLayer(void), zelDisableTracingLayer(void);

static void count(ze_command_list_append_launch_kernel_params_t *params, ze_result_t result, void *seen,
                  void **instance) {
    ++*(int *)seen;
}

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    int seen = 0;
    for (int phase = 0; phase < 5; phase++) {
        zel_tracer_handle_t tracer = NULL;
        if (phase % 2) {
            CHECK(zelEnableTracingLayer());
            zel_tracer_desc_t desc = {ZEL_STRUCTURE_TYPE_TRACER_DESC, NULL, &seen};
            CHECK(zelTracerCreate(&desc, &tracer));
            CHECK(
                zelTracerCommandListAppendLaunchKernelRegisterCallback(tracer, ZEL_REGISTER_PROLOGUE, count));
            CHECK(zelTracerSetEnabled(tracer, true));
        }
        launch(list, gpu.increment, NULL);
        launch(list, gpu.increment, NULL);
        drain(&gpu, list);
        if (tracer) {
            CHECK(zelTracerSetEnabled(tracer, false));
            CHECK(zelTracerDestroy(tracer));
            CHECK(zelDisableTracingLayer());
        }
        printf("%d\n", seen);
    }
    EXPECT(all_equal(&gpu, 10));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
