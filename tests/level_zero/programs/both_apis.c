/* Takes turns, twice: `increment` three times on Level Zero, then `decrement` twice on OpenCL. */
#include "gpu.h"
#include "queue.h"

int main(void) {
    struct queue *opencl = queue_open();
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < 3; i++)
            launch(list, gpu.increment, NULL);
        drain(&gpu, list);
        queue_launch(opencl, DECREMENT, 2);
        queue_sync(opencl);
    }
    EXPECT(all_equal(&gpu, 6) && queue_result(opencl) == -4);
    queue_close(opencl);
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
