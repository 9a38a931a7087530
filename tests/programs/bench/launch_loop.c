/* launch_loop calibrate MICROSECONDS...: prints the device's name, then the spins that take each time.
 * launch_loop bare|floor LAUNCHES SPINS...: launches with a wait after every 100, and prints the nanoseconds
 * that each took. `floor` asks for an event for each launch on a profiling queue, and never reads it.
 * With several SPINS, kernels k0, k1 and k2 take turns with them, so the program is strictly periodic. */
#include <string.h>
#include <time.h>

#include "opencl/setup.h"

enum { BATCH = 100, NAMES = 3 };

static const char SOURCE[] = "#define SPIN(name) kernel void name(global uint *x, int spins) { \\\n"
                             "    uint y = get_global_id(0); \\\n"
                             "    for (int i = 0; i < spins; i++) y = (y ^ (y >> 7)) * 2654435761u + 1; \\\n"
                             "    if (y == 1) *x = y; }\n"
                             "SPIN(k0) SPIN(k1) SPIN(k2)\n";

static cl_kernel kernels[NAMES];

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static double loop(cl_command_queue queue, int with_events, long launches, const int *spins, int kinds) {
    cl_event events[BATCH];
    double start = now_ns();
    for (long done = 0; done < launches;) {
        for (int i = 0; i < BATCH; i++, done++) {
            cl_kernel kernel = kernels[done % kinds % NAMES];
            CHECK(clSetKernelArg(kernel, 1, sizeof *spins, &spins[done % kinds]));
            launch(queue, kernel, NULL, with_events ? &events[i] : NULL);
        }
        CHECK(clFinish(queue));
        for (int i = 0; with_events && i < BATCH; i++) CHECK(clReleaseEvent(events[i]));
    }
    return (now_ns() - start) / launches;
}

/* The fewest spins for which a launch takes `wanted_ns`. */
static int calibrate(cl_command_queue queue, double wanted_ns) {
    int low = 0, high = 64;
    while (loop(queue, 0, 5 * BATCH, &high, 1) < wanted_ns) low = high, high *= 2;
    while (high - low > 1 + high / 100) {
        int middle = (low + high) / 2;
        *(loop(queue, 0, 10 * BATCH, &middle, 1) < wanted_ns ? &low : &high) = middle;
    }
    return high;
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 3 && argc < 64);
    struct setup s = set_up();
    int with_events = !strcmp(argv[1], "floor"), spins[64] = {0};
    cl_command_queue queue = new_queue(s, with_events ? CL_QUEUE_PROFILING_ENABLE : 0);
    s.program = build_program(s.context, SOURCE);
    cl_mem counter = new_counter(s);
    for (int k = 0; k < NAMES; k++) kernels[k] = new_kernel(s, (char[]){'k', '0' + k, 0}, counter);

    if (!strcmp(argv[1], "calibrate")) {
        char name[256];
        CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof name, name, NULL));
        puts(name);
        loop(queue, 0, 50 * BATCH, spins, 1);
        for (int i = 2; i < argc; i++) printf("%d\n", calibrate(queue, 1000 * atof(argv[i])));
        return 0;
    }
    REQUIRE(argc > 3);
    for (int i = 3; i < argc; i++) spins[i - 3] = atoi(argv[i]);
    loop(queue, with_events, 10 * BATCH, spins, argc - 3);
    printf("%.1f\n", loop(queue, with_events, atol(argv[2]), spins, argc - 3));
}
