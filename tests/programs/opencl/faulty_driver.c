/* Linked against another driver, it is that driver with one fault.
 *
 * -DWHEN=   at_load, in_build, in_traced_build (only under xpuprof) or at_exit
 * -DWHAT=   hang, crash or quit */
#include "setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_icd.h>
#include <unistd.h>

enum when { at_load, in_build, in_traced_build, at_exit };
enum what { hang, crash, quit };

static cl_int fail(void) {
    fputs("\033[2Jlast words\n", stderr);
    if (WHAT == crash) *(volatile int *)NULL = 0;
    if (WHAT == quit) _exit(0);
    for (;;) pause();
}

__attribute__((constructor)) static void install(void) {
    if (WHEN == at_load) fail();
    cl_platform_id platform;
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR");
    CHECK(list(1, &platform, NULL));
    cl_icd_dispatch *dispatch = *(cl_icd_dispatch **)platform;
    if (WHEN == in_build || (WHEN == in_traced_build && getenv("XPUPROF_COLLECTOR")))
        dispatch->clBuildProgram = (void *)fail;
}

__attribute__((destructor)) static void leave(void) {
    if (WHEN == at_exit) fail();
}
