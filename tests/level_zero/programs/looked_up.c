/* looked_up NAME: runs `increment` twice through what it looks up by that name: a function with the parameters of
 * a launch, or one of the two tables of Intel's NPU. */
#include "gpu.h"

int main(int argc, char **argv) {
    if (argc != 2)
        return 64;
    struct gpu gpu = gpu_open();
    ze_command_list_handle_t list = immediate_list(&gpu);
    void *found = extension(&gpu, argv[1]);
    if (!strcmp(argv[1], "ZE_extension_driver_npu")) {
        const struct npu_driver_table *table = found;
        CHECK(table->extension(gpu.driver, &(struct npu_extension){1, NULL, "ZE_extension_graph", 1, &found}));
    }
    for (int i = 0; i < 2; i++) {
        if (strncmp(argv[1], "ZE_", 3))
            CHECK(((__typeof__(zeCommandListAppendLaunchKernel) *)found)(list, gpu.increment, &one_group,
                                                                         NO_EVENTS));
        else
            CHECK(((struct npu_graph_table *)found)->execute(list, gpu.increment, NULL, NO_EVENTS));
    }
    drain(&gpu, list);
    EXPECT(all_equal(&gpu, 2));
    CHECK(zeCommandListDestroy(list));
    gpu_close(&gpu);
}
