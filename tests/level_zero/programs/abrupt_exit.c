/* abrupt_exit [misuse]: launches `increment` once, and once more behind an event that is never signalled.
 * Forks a child that exits, after a call to the driver if `misuse` is given. Then exits, having destroyed
 * nothing. */
#include "gpu.h"
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    launch(list, gpu.increment, NULL);
    drain(&gpu, list);
    struct event never = plain_event(&gpu);
    CHECK(zeCommandListAppendLaunchKernel(list, gpu.increment, &one_group, NULL, 1, &never.handle));

    if (fork() == 0) {
        if (argc > 1)
            zeEventQueryStatus(never.handle);
        exit(0);
    }
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
    EXPECT(all_equal(&gpu, 1));
}
