/* timestamps [ROUNDS]: times its own kernels with events, on the first device, and prints JSON. */
#include "setup.h"

enum { KINDS = 3 };

static cl_ulong stamp(cl_event event, cl_profiling_info which) {
    cl_ulong time;
    CHECK(clGetEventProfilingInfo(event, which, sizeof time, &time, NULL));
    return time;
}

int main(int argc, char **argv) {
    int rounds = argc > 1 ? atoi(argv[1]) : 100;
    const char *names[KINDS] = {"increment", "decrement", "churn"};
    const size_t sizes[KINDS] = {4096, 256, 2};
    struct setup s = set_up();
    cl_command_queue queue = new_queue(s, CL_QUEUE_PROFILING_ENABLE);
    cl_mem counter = new_counter(s);
    cl_kernel kernels[KINDS];
    for (int k = 0; k < KINDS; k++) kernels[k] = new_kernel(s, names[k], counter);

    unsigned long counts[KINDS] = {0}, totals[KINDS] = {0};
    while (rounds--) {
        const int order[] = {0, 1, 0, 2, 0, 1};
        cl_event events[6];
        for (int i = 0; i < 6; i++)
            CHECK(clEnqueueNDRangeKernel(queue, kernels[order[i]], 1, NULL, &sizes[order[i]], NULL, 0, NULL,
                                         &events[i]));
        CHECK(clFinish(queue));
        for (int i = 0; i < 6; i++) {
            counts[order[i]]++;
            totals[order[i]] +=
                stamp(events[i], CL_PROFILING_COMMAND_END) - stamp(events[i], CL_PROFILING_COMMAND_START);
            CHECK(clReleaseEvent(events[i]));
        }
    }

    char device[256];
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof device, device, NULL));
    printf("{\"device\": \"%s\", \"result\": %d, \"kernels\": {", device, read_counter(queue, counter));
    for (int k = 0; k < KINDS; k++)
        printf("%s\n  \"%s\": {\"count\": %lu, \"total_ns\": %lu}", k ? "," : "", names[k], counts[k],
               totals[k]);
    puts("}}");
}
