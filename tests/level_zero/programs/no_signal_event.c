/* no_signal_event [COUNT]: launches `increment` on an immediate list, with no event on any launch. */
#include "gpu.h"

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 5;
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    for (int i = 0; i < count; i++)
        launch(list, gpu.increment, NULL);
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, count));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
