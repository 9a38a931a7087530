/* Launches `increment`, `twice` and `decrement`, each from a kernel and an event that are destroyed before
 * the next are made. Prints how many times the kernel's handle, and the event's, was the one before. */
#include "gpu.h"

int main(void) {
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    const char *names[] = {"increment", "twice", "decrement"};
    uintptr_t last_kernel = 0, last_event = 0;
    int same_kernel = 0, same_event = 0;
    for (int i = 0; i < 3; i++) {
        ze_kernel_handle_t kernel = kernel_named(&gpu, names[i]);
        struct event done = plain_event(&gpu);
        same_kernel += (uintptr_t)kernel == last_kernel;
        same_event += (uintptr_t)done.handle == last_event;
        last_kernel = (uintptr_t)kernel;
        last_event = (uintptr_t)done.handle;
        launch(list, kernel, done.handle);
        CHECK(zeEventHostSynchronize(done.handle, FOREVER));
        CHECK(zeKernelDestroy(kernel));
        event_destroy(done);
    }
    printf("%d %d\n", same_kernel, same_event);
    EXPECT(all_equal(&gpu, 1));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
