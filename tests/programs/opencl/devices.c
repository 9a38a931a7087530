/* devices [split]: the Nth device of all platforms gets 10 N launches, in turns with the others, and its
 * name is printed. With `split`, the devices are the single compute units of the first. */
#include "setup.h"

enum { MOST = 1024 };

int main(int argc, char **argv __attribute__((unused))) {
    cl_platform_id platforms[8];
    cl_device_id devices[MOST];
    cl_uint platform_count, count = 0, found;
    CHECK(clGetPlatformIDs(8, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count; p++, count += found)
        CHECK(clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST - count, devices + count, &found));
    if (argc > 1) {
        cl_device_partition_property singly[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
        CHECK(clCreateSubDevices(devices[0], singly, MOST, devices, &count));
        REQUIRE(count >= 2);
        count = 2;
    }

    cl_command_queue queues[count];
    cl_mem counters[count];
    cl_kernel kernels[count];
    for (cl_uint d = 0; d < count; d++) {
        struct setup s = set_up_device(NULL, devices[d]);
        queues[d] = new_queue(s, 0);
        counters[d] = new_counter(s);
        kernels[d] = new_kernel(s, "increment", counters[d]);
    }
    for (int round = 0; round < 10; round++)
        for (cl_uint d = 0; d < count; d++)
            for (cl_uint n = 0; n <= d; n++) launch(queues[d], kernels[d], NULL, NULL);
    for (cl_uint d = 0; d < count; d++) {
        char name[256];
        CHECK(clFinish(queues[d]));
        CHECK(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
        printf("%d %s\n", read_counter(queues[d], counters[d]), name);
    }
}
